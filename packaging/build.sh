#!/bin/bash
# build.sh [release|debug]: packs the binaries that cargo has built into target/packages/.
# RELEASE_URL is where the source archive will be published, for the Homebrew formula.
set -euo pipefail
cd "$(dirname "$0")/.."
profile=${1:-release}
bin=target/$profile
version=$("$bin/vibiumd" --version | sed 's/.* v//')
out=target/packages
tree=$out/tree

rm -rf "$out"
mkdir -p "$tree"/{bin,share/man/man1,share/doc/vibium}
cp "$bin"/{vibium,vibe-check,vibiumd} "$tree/bin/"
cp -r README.md LICENSE-MIT LICENSE-APACHE docs monitoring/alerts.yml "$tree/share/doc/vibium/"
packaging/notices.sh >"$tree/share/doc/vibium/THIRD-PARTY-NOTICES.txt"
"$bin/vibiumd" man-pages "$tree/share/man/man1"
cp packaging/vibiumd.1 "$tree/share/man/man1/"
completion() {
    mkdir -p "$tree/share/$2"
    "$bin/vibium" completion "$1" >"$tree/share/$2/$3"
}
completion bash bash-completion/completions vibium
completion zsh zsh/site-functions _vibium
completion fish fish/vendor_completions.d vibium.fish
cp packaging/install.sh "$tree/"

name=vibium-$version-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m)
cp -R "$tree" "$out/$name"
tar -C "$out" -czf "$out/$name.tar.gz" "$name"
rm -r "${out:?}/$name"

git archive --prefix "vibium-$version/" -o "$out/vibium-$version.tar.gz" HEAD
checksum=$(shasum -a 256 "$out/vibium-$version.tar.gz" | cut -d' ' -f1)
formula=$(<packaging/homebrew/vibium.rb)
formula=${formula/@URL@/"${RELEASE_URL:-file://$PWD/$out}/vibium-$version.tar.gz"}
echo "${formula/@SHA256@/$checksum}" >"$out/vibium.rb"

if command -v dpkg >/dev/null; then
    packaging/deb.sh "$tree" "$version" "$out"
fi
ls "$out"
