#!/bin/bash
# licences.sh DIRECTORY: an installed package's documents hold our licences and the notices of bundled code.
set -euo pipefail
cd "$1"

holds() {
    grep -q "$2" "$1" || { echo "$PWD/$1 lacks: $2" >&2 && exit 1; }
}

holds LICENSE-MIT "The Vibium authors"
holds LICENSE-APACHE "Version 2.0, January 2004"
for text in "Arc90 Inc" "Mozilla Public License Version 2.0" "^==== tokio v" "Tokio Contributors" "^==== ring v"; do
    holds THIRD-PARTY-NOTICES.txt "$text"
done
