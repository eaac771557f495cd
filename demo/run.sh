#!/bin/bash
# run.sh BIN_DIR: drives login.html through the core loop, in an instance of its own, and prints each step.
set -euo pipefail
PATH=$(cd "$1" && pwd):$PATH
VIBIUM_HOME=$(mktemp -d)
export VIBIUM_HOME

coproc server { exec python3 -u -m http.server 0 --bind 127.0.0.1 --directory "$(dirname "$0")" 2>/dev/null; }
trap 'kill $!; vibium service stop >/dev/null; rm -rf "$VIBIUM_HOME"' EXIT
read -r -u "${server[0]}" _ _ _ _ _ port _
page=http://127.0.0.1:$port/login.html

step() {
    printf '\n$ vibium'
    printf ' %q' "$@"
    echo
    vibium "$@"
}

step go "$page"
step snapshot
step fill @e1 ann@example.test --diff
step find role button --name "Sign in"
step click @e1
step wait text Welcome
step screenshot -o "${SHOT:-$1/shot.png}"
step --session other go "$page"
step --session other text h1
step sessions
step --session other stop
step stop
