#!/bin/bash
# Run as root, beside the binaries. Ann and Bob are bare uids with homes that anyone may enter.
set -euo pipefail
bin=$(dirname "$0")
homes=$(mktemp -d /tmp/vt-users-XXXXXX)
chmod 755 "$homes"
ann=42431 bob=42432

# as UID [NAME=VALUE]... COMMAND...
as() {
    setpriv --reuid "$1" --regid "$1" --clear-groups env -i "HOME=$homes/$1" "PATH=$bin:/usr/bin:/bin" \
        VIBIUM_POOL_SPARE=0 "VIBIUM_CHROME_ARGS='--host-resolver-rules=MAP * ~NOTFOUND'" "${@:2}"
}
trap 'as $ann vibium service stop >/dev/null; as $bob vibium service stop >/dev/null; rm -rf "$homes"' EXIT
trap 'echo "failed at line $LINENO" >&2' ERR

# refused WORDS UID COMMAND...: the command fails, with these words.
refused() {
    local said
    if said=$(as "${@:2}" 2>&1); then echo "not refused: ${*:3}" >&2 && false; fi
    [[ $said == *"$1"* ]] || { echo "$said" >&2 && false; }
}

for uid in $ann $bob; do
    install -d -m 755 -o "$uid" -g "$uid" "$homes/$uid"
    as "$uid" vibium eval "window.owner = $uid" >/dev/null
done
[[ $(as $ann vibium eval owner) == "$ann" && $(as $bob vibium eval owner) == "$bob" ]]

# Each has a health port of their own, and it says whose it is.
curl -fsS --noproxy '*' "http://127.0.0.1:22431/healthz?uid=$ann" >/dev/null
curl -fsS --noproxy '*' "http://127.0.0.1:22432/healthz?uid=$bob" >/dev/null
refused 503 $bob curl -fsS "http://127.0.0.1:22431/healthz?uid=$bob"

socket=$(as $ann vibium service status | sed -n 's/^socket: *//p')
keeper=$(pgrep -u $ann -x vibium-keeper)
refused "Permission denied" $bob ls "$homes/$ann/.local/state/vibium"
refused "Permission denied" $bob ls "$(readlink "/proc/$keeper/cwd")"

# Bob's client, led to Ann's socket as a sandbox or a mistake might lead it.
install -d -o $bob "$homes/$bob/other"
ln -s "$(dirname "$socket")" "$homes/$bob/other/run"
refused "may not be opened" $bob "VIBIUM_HOME=$homes/$bob/other" vibium url
[[ $(pgrep -c -u $bob -x vibiumd) == 1 ]]

# With every mode thrown open, each side still checks the other's uid.
path=$socket
while [[ $path != "$homes" && $path != /tmp ]]; do
    chmod a+rwx "$path"
    path=$(dirname "$path")
done
refused "served by another user" $bob "VIBIUM_HOME=$homes/$bob/other" vibium url
# shellcheck disable=SC2016 # the variables are Perl's
refused "no answer" $bob perl -MIO::Socket::UNIX -e '
    $SIG{PIPE} = "IGNORE";
    my $socket = IO::Socket::UNIX->new(shift) or die "cannot connect";
    print $socket qq({"protocol":1,"session":"default","command":"url"}\n);
    <$socket> or die "no answer"' "$socket"

# Root listens for Bob's service and hands it the socket, as launchd does.
agent=$homes/$bob/agent
install -d -o $bob "$agent"
install -d "$agent/run"
timeout 60 systemd-socket-activate --listen "$agent/run/vibium.sock" -E "VIBIUM_HOME=$agent" -E "HOME=$agent" \
    -E VIBIUM_HEALTH_LISTEN=off -E VIBIUM_POOL_SPARE=0 \
    setpriv --reuid $bob --regid $bob --clear-groups "$bin/vibiumd" &>/dev/null &
until grep -q " 00010000 .* $agent/run/vibium.sock" /proc/net/unix; do kill -0 $!; sleep 0.02; done
chown $bob "$agent/run/vibium.sock"
refused "served by another user" $bob "VIBIUM_HOME=$agent" vibium service status
chown $bob "$agent/run"
as $bob "VIBIUM_HOME=$agent" vibium service status >/dev/null
[[ $(as $bob "VIBIUM_HOME=$agent" vibium service stop) == "Service stopped." ]]
wait $!
echo "all checks passed"
