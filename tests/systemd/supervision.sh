#!/bin/bash
# supervision.sh SITE: run by with-user-systemd.sh, beside the binaries. SITE has the tests' login.
PATH=$(dirname "$0"):$PATH
# shellcheck source=tests/systemd/checks.sh
source "$(dirname "$0")/checks.sh"
site=$1

# The whole PID namespace is this test's own, so names are safe to look for here.
browsers() { pgrep -u "$UID" -f '^/usr/lib/chromium|^vibium-keeper'; }
no_browsers() { ! browsers >/dev/null; }
gone() { ! ps -o stat= -p "$1" | grep -qv Z; }
logged_in() { [[ $(vibium text h1 2>/dev/null) == "Welcome, ann" ]]; }
restarted() { [[ $(unit MainPID) != "$1" && $(unit SubState) == running ]]; }

mkdir -p .config/vibium
printf '[pool]\nspare = false\n' >.config/vibium/config.toml

echo "A forked service hands its sessions over to the installed one."
vibium batch "go $site/login?token=hush" 'fill input ann@example.test' 'click button'
says enable-linger vibium service install
systemd-analyze --user --man=no verify .config/systemd/user/vibium.{service,socket}
systemctl --user is-enabled vibium.service vibium.socket
logged_in
says "pid:      $(unit MainPID)" vibium service status
eventually says "1 session: 1 ready" unit StatusText
health readyz
[[ $(stat -c %a "$XDG_RUNTIME_DIR/vibium" "$XDG_RUNTIME_DIR/vibium/vibium.sock" | xargs) == "700 600" ]]
says "ok    sandbox    on" vibium doctor

echo "The browser is sandboxed, in a cgroup of its own below the unit's, without the manager's variables."
renderer=$(pgrep -n -u "$UID" -f -- --type=renderer)
grep -q '^Seccomp:.2' "/proc/$renderer/status"
for pid in $(pgrep -u "$UID" -f ^/usr/lib/chromium); do
    grep -q '^0::.*/vibium.service/vibium-' "/proc/$pid/cgroup" || gone "$pid"
done
if grep -qzE '^(NOTIFY_SOCKET|LISTEN_|WATCHDOG_)' "/proc/$(pgrep -u "$UID" -x vibium-keeper)/environ"; then false; fi

echo "An upgrade keeps the process, the socket unit and the page."
pid=$(unit MainPID)
vibium fill input draft
says "Still running: default" vibium service upgrade
[[ $(unit MainPID) == "$pid" && $(vibium value input) == draft ]]
health readyz

echo "A restart keeps the session."
systemctl --user restart vibium
no_browsers
logged_in

echo "So does SIGKILL, with the browser frozen."
pid=$(unit MainPID)
browsers | xargs kill -STOP
kill -KILL "$pid"
eventually no_browsers
eventually restarted "$pid"
logged_in

echo "The watchdog is fed while the service answers, and only then."
mkdir .config/systemd/user/vibium.service.d
printf '[Service]\nWatchdogSec=4\n' >.config/systemd/user/vibium.service.d/quick.conf
systemctl --user daemon-reload
vibium service restart
vibium service upgrade
pid=$(unit MainPID)
fed=$(unit WatchdogTimestampMonotonic)
fed_for_long() { (($(unit WatchdogTimestampMonotonic) > fed + 4500000)); }
eventually fed_for_long
[[ $(unit MainPID) == "$pid" ]]
kill -STOP "$pid"
eventually restarted "$pid"
rm -r .config/systemd/user/vibium.service.d
systemctl --user daemon-reload

echo "Reloading reads the settings, and the journal has the session as a field and no secrets."
printf '[pool]\nspare = false\nmax_browsers = 3\n' >.config/vibium/config.toml
systemctl --user reload vibium
eventually says "of 3" vibium service status
eventually says "browser ready" journalctl --user SESSION=default
says "]: settings reloaded" vibium service logs
if journalctl --user --output verbose | grep -E 'hush|ann@'; then false; fi

echo "The socket starts the service, but not for a question."
systemctl --user stop vibium.service 2>/dev/null
says "not running" vibium daemon status
[[ $(unit ActiveState) == inactive ]]
logged_in
[[ $(unit ActiveState) == active ]]

echo "With both units stopped, a command starts them, even from cron's environment."
vibium service stop
no_browsers
says inactive systemctl --user is-active vibium.socket
env -u XDG_RUNTIME_DIR -u DBUS_SESSION_BUS_ADDRESS vibium stop
env -u XDG_RUNTIME_DIR -u DBUS_SESSION_BUS_ADDRESS vibium start
[[ $(unit ActiveState) == active ]]
vibium stop

echo "Bad settings are reported, through the socket and through the manager."
systemctl --user stop vibium.service 2>/dev/null
echo 'colour = 1' >.config/vibium/config.toml
says 'unknown setting "colour"' vibium title
vibium service stop
says 'unknown setting "colour"' vibium title
rm .config/vibium/config.toml

vibium service uninstall
[[ $(unit LoadState) == not-found && -z $(find .config/systemd -name 'vibium*') ]]
no_browsers
echo "all checks passed"
