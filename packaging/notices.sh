#!/bin/bash
# notices.sh: prints the notices of other people's code in the binaries, and fails if one is missing.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
    echo "$0: $1" >&2
    exit 1
}

heading() {
    printf '\n==== %s ====\n\n' "$1"
}

echo "Vibium's binaries contain the following code by others, each under its own licence."

# Building a package needs no Node, so the notices of the npm packages that page code imports are checked in.
imports=$(grep -rhoE --include='*.js' --exclude-dir=dist '(from|import) "(@[^/"]+/)?[^./"][^/"]*' src/injected)
while read -r name; do
    notice=packaging/notices/$name.txt
    release="$name $(jq -r --arg name "$name" '.devDependencies[$name]' package.json)"
    grep -qsxF "$release" "$notice" || fail "$notice does not hold the notice of $release"
    heading "$release"
    grep -vxF "$release" "$notice"
done < <(cut -d'"' -f2 <<<"$imports" | sort -u)

heading "The Rust standard library (MIT OR Apache-2.0)"
echo "Copyright The Rust Project Contributors. Used under the Apache License 2.0, whose text is in LICENSE-APACHE."

# Only `cargo tree` knows which crates are linked, and only `cargo metadata` where they are.
linked=$(cargo tree --locked --edges normal,no-proc-macro --prefix none | cut -d' ' -f1,2)
crates=$(cargo metadata --locked --format-version 1 --filter-platform "$(rustc --print host-tuple)" |
    jq -r --arg linked "$linked" '.packages[] | select(.source) | "\(.name) v\(.version)" as $crate
        | select($linked | split("\n") | index($crate))
        | [$crate, .license // "see below", (.manifest_path | rtrimstr("/Cargo.toml"))] | @tsv')

# Most crates have the same few texts, so each is printed once. This maps a checksum to where that was.
printed=$(mktemp -d)
trap 'rm -r "$printed"' EXIT
while IFS=$'\t' read -r crate licence directory; do
    files=$(cd "$directory" && find . -type f ! -name '*.rs' ! -path './tests/*' -size +0 |
        grep -iE '/((un)?licen[cs]e|copying|copyright|notice)[^/]*$|^./licenses/' | cut -c3- | sort) ||
        fail "$crate has no licence file in $directory"
    heading "$crate ($licence)"
    while read -r file; do
        first=$printed/$(cksum <"$directory/$file" | tr ' ' -)
        if [[ -e $first ]]; then
            echo "-- $file: the same text as $(<"$first")"
        else
            echo "$file of $crate" >"$first"
            printf -- '-- %s:\n\n%s\n\n' "$file" "$(<"$directory/$file")"
        fi
    done <<<"$files"
done <<<"$crates"
