#!/bin/bash
# Installs the last commit with cargo and without Node, and reads a page with what it installed.
set -euo pipefail
cd "$(dirname "$0")/../.."
checkout=$PWD
stage=$(mktemp -d /tmp/vt-cargo-XXXXXX)
trap 'rm -rf "$stage"' EXIT
cd /

mkdir "$stage/no-node"
for name in node npm npx; do ln -s /bin/false "$stage/no-node/$name"; done
# Unoptimized, and with the checkout's build directory, which spares building every dependency again.
PATH=$stage/no-node:$PATH cargo install --quiet --locked --debug --git "file://$checkout" \
    --rev "$(git -C "$checkout" rev-parse HEAD)" --root "$stage/cargo" --target-dir "$checkout/target"
page=file://$checkout/demo/login.html
[[ $(VIBIUM_HOME=$stage/home "$stage/cargo/bin/vibe-check" --oneshot text "$page" h1) == "Sign in" ]]

echo "cargo install: 1 passed, 0 failed"
