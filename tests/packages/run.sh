#!/bin/bash
# Installs the .deb and the tarball as a user would, away from the checkout. They are in target/packages/.
set -euo pipefail
cd "$(dirname "$0")/../.."
stage=$(mktemp -d /tmp/vt-packages-XXXXXX)
chmod 755 "$stage"
coproc server { exec python3 -u -m http.server 0 --bind 127.0.0.1 --directory demo 2>/dev/null; }
trap 'kill $!; rm -rf "$stage"' EXIT
read -r -u "${server[0]}" _ _ _ _ _ port _
page=http://127.0.0.1:$port/login.html

cp target/packages/*.deb target/packages/vibium-*-linux-*.tar.gz tests/packages/*.sh tests/systemd/*.sh "$stage/"
chmod -R a+rX "$stage"
root=(sudo)
((EUID)) || root=()
cd /

echo "== .deb"
"${root[@]}" unshare --mount "$stage/deb.sh" "$page"

echo "== tarball"
"${root[@]}" "$stage/with-user-systemd.sh" "$stage/tarball.sh" "$page"

echo "packages: 2 passed, 0 failed"
