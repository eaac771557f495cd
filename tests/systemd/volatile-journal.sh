#!/bin/bash
# Run by with-user-systemd.sh, beside the binaries, with a journal that is kept only in memory.
PATH=$(dirname "$0"):$PATH
# shellcheck source=tests/systemd/checks.sh
source "$(dirname "$0")/checks.sh"

# The other test under systemd has the same uid, and so the same health port.
mkdir -p .config/vibium
printf '[pool]\nspare = false\n[health]\nlisten = "off"\n' >.config/vibium/config.toml

vibium service install
[[ $(unit ActiveState) == active ]]
if says "listens on" journalctl --user; then false; fi
says "listens on" vibium service logs
echo "all checks passed"
