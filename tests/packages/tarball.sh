#!/bin/bash
# tarball.sh PAGE: an unprivileged user installs, upgrades under the running service, and uninstalls.
# shellcheck source=tests/systemd/checks.sh
source "$(dirname "$0")/checks.sh"
PATH=$HOME/.local/bin:$PATH

tar -xzf "$(dirname "$0")"/vibium-*.tar.gz --strip-components 1
./install.sh
"$(dirname "$0")/licences.sh" .local/share/doc/vibium
vibium service install
vibium batch "go $1" 'fill input ann@example.test' 'click button' 'wait text Welcome'

pid=$(unit MainPID)
./install.sh
[[ $(unit MainPID) == "$pid" && $(readlink "/proc/$pid/exe") == *"(deleted)" ]]
says Welcome vibium text h1
[[ $(vibium --session started-by-the-old-binary text "$1" h1) == "Sign in" ]]
vibium service restart
[[ $(readlink "/proc/$(unit MainPID)/exe") == "$HOME/.local/bin/vibiumd" ]]
says "Welcome, ann@example.test" vibium text h1

./install.sh --uninstall
[[ -z $(find .local/bin .local/share .config/systemd -type f -name '*vibium*') ]]
