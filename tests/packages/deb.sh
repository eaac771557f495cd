#!/bin/bash
# deb.sh PAGE: run as root in a mount namespace of its own, where the system's directories get
# overlays, so the package is really installed and the machine stays as it was.
set -Eeuo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
stage=$(dirname "$0")
mkdir "$stage/layers"
mount -t tmpfs tmpfs "$stage/layers"
for dir in usr etc var; do
    mkdir "$stage/layers/$dir" "$stage/layers/$dir-work"
    mount -t overlay overlay -o "lowerdir=/$dir,upperdir=$stage/layers/$dir,workdir=$stage/layers/$dir-work" "/$dir"
done

dpkg --install "$stage"/*.deb
contents=$(dpkg --listfiles vibium)
for file in bin/vibe-check lib/systemd/user/vibium.socket share/man/man1/vibium.1.gz share/man/man1/vibium-click.1.gz \
    share/man/man1/vibiumd.1.gz share/bash-completion/completions/vibium share/zsh/vendor-completions/_vibium \
    share/fish/vendor_completions.d/vibium.fish; do
    grep -qx "/usr/$file" <<<"$contents"
done
[[ $(dpkg-query --show --showformat '${Maintainer}' vibium) == Vibium ]]
grep -q "The Vibium authors" /usr/share/doc/vibium/copyright
grep -q "MIT OR Apache-2.0" /usr/share/doc/vibium/copyright
"$stage/licences.sh" /usr/share/doc/vibium
"$stage/with-user-systemd.sh" "$stage/deb-user.sh" "$1"
dpkg --remove vibium
[[ ! -e /usr/bin/vibiumd && ! -e /usr/lib/systemd/user/vibium.service ]]
