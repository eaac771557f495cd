#!/bin/bash
# deb.sh TREE VERSION OUT: packs the tree that build.sh has laid out as a .deb in the directory OUT.
set -euo pipefail
cd "$(dirname "$0")/.."
tree=$1 version=$2 out=$(realpath "$3")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# Debian's tools look for all of this in debian/, and for the package's files in debian/tmp/.
cp -R packaging/debian "$work/"
cat >"$work/debian/changelog" <<END
vibium ($version-1) unstable; urgency=medium

  * This file only gives the package its version.

 -- Vibium <>  $(date -R)
END
root=$work/debian/tmp
mkdir -p "$root"/{DEBIAN,usr/lib/systemd/user}
cp -R "$tree"/{bin,share} "$root/usr/"
cp systemd/* "$root/usr/lib/systemd/user/"
cp packaging/debian/copyright "$root/usr/share/doc/vibium/"
mv "$root"/usr/share/zsh/{site-functions,vendor-completions}
gzip -9n "$root"/usr/share/man/man1/*
strip "$root"/usr/bin/*
chmod -R u=rwX,go=rX "$root"

cd "$work"
dpkg-shlibdeps "$root"/usr/bin/*
dpkg-gencontrol
dpkg-deb --build --root-owner-group -z1 "$root" "$out"
