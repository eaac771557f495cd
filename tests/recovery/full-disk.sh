#!/bin/bash
# full-disk.sh SITE: run as root in a mount namespace of its own, beside the binaries. SITE is the login site.
set -euo pipefail
site=$1
PATH=$(dirname "$0"):/usr/bin:/bin
HOME=$(mktemp -d /tmp/vt-disk-XXXXXX)
export HOME VIBIUM_HOME=$HOME VIBIUM_POOL_SPARE=0 VIBIUM_HEALTH_LISTEN=127.0.0.1:0
export VIBIUM_CHROME_ARGS="'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'"
mount -t tmpfs -o size=100m tmpfs "$HOME"
trap 'rm -f "$HOME/filler"; vibium stop; vibium service stop; umount -l "$HOME"; rmdir "$HOME"' EXIT

fill_disk() { cat /dev/zero >>"$HOME/filler" 2>/dev/null || true; }

# expect PART TEXT
expect() {
    [[ $2 == *"$1"* ]] || { echo "\"$1\" is not in: $2" >&2; exit 1; }
}

# The restart has the browser write the login into its profile too.
log_in() {
    vibium batch "go $site/home" "eval \"document.cookie = 'user=ann; max-age=9999'; localStorage.token = 'ann'\""
    vibium service restart
    vibium reload
    expect "Welcome, ann" "$(vibium text h1)"
}

wake() {
    vibium service stop
    rm "$HOME/filler"
    vibium batch "go $site/home" "text h1" "eval \"'token ' + localStorage.token\"" 2>&1
}

echo "A file that cannot be written leaves the old one, and readiness tells why."
log_in
echo old >"$HOME/shot.png"
fill_disk
expect "No space left" "$(vibium screenshot -o "$HOME/shot.png" 2>&1 || true)"
expect old "$(cat "$HOME/shot.png")"
health=$(vibium service status | grep -o 'http://[0-9.:]*')
expect "disk" "$(curl -s "$health/readyz")"

echo "A reset stays done."
vibium reset
woken=$(wake)
expect "Welcome, nobody" "$woken"
expect "token undefined" "$woken"

echo "A logout whose checkpoint has no room stays done, with a notice."
log_in
fill_disk
vibium eval "document.cookie = 'user=; max-age=0'; localStorage.clear(); sessionStorage.large = 'x'.repeat(4e6); 0"
woken=$(wake)
expect "Welcome, nobody" "$woken"
expect "token undefined" "$woken"
expect "had no room" "$woken"

vibium stop
trap 'vibium service stop >/dev/null; umount -l "$HOME"; rmdir "$HOME"' EXIT
echo "all checks passed"
