#!/bin/bash
# keyring.sh VIBIUM URL: on a session bus of its own, stores a secret in GNOME Keyring and fills it into the page at URL.
set -euxo pipefail
vibium=$1 url=$2
echo -n password | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null 2>&1 &
keyring=$!
trap '"$vibium" service stop; kill $keyring' EXIT
until dbus-send --session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetNameOwner \
    string:org.freedesktop.secrets >/dev/null 2>&1; do sleep 0.05; done

echo hunter22 | "$vibium" secret set site --origin "$url"
[[ $("$vibium" secret list) == *"(keyring)" && $(<"$VIBIUM_HOME/state/secrets.json") != *hunter22* ]]
[[ $(secret-tool lookup username site) == hunter22 ]]
"$vibium" go "$url"
"$vibium" fill input --secret site
[[ $("$vibium" eval "(({value}) => value + value.length)(document.querySelector('input'))") == '********8' ]]
"$vibium" secret remove site
[[ -z $(secret-tool lookup username site || true) ]]
