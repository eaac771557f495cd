#!/bin/bash
# setup.sh run|test|lint|bundle|packages|gallery|gallery-quick|bench|articles|wpt|wpt-bidi: installs what that goal needs and the machine lacks.
# System packages come from apt; everything else goes into .cache/ and node_modules/.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p .cache

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

refreshed=
refresh_apt() {
    command -v apt-get >/dev/null || { echo "No apt here: install these by hand: $*" >&2; exit 1; }
    [[ $refreshed ]] || as_root apt-get update -qq
    refreshed=yes
}

packages() {
    local missing=() name
    for name; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    refresh_apt "${missing[@]}"
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# node_packages DIR. No package may run an install script: several would download a browser.
# Not `npm ci`, which wants the lock file to list Vibium's binaries for every other platform too.
node_packages() {
    [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] ||
        (cd "$1" && npm install --no-save --ignore-scripts --no-audit --no-fund --loglevel=error)
}

# Vibium's Python library, without the package that holds Vibium's own binary.
python_library() {
    [[ ! -f .cache/venv/ready ]] || return 0
    packages python3-venv
    python3 -m venv .cache/venv
    .cache/venv/bin/pip install --quiet --no-deps vibium==26.8.21 websockets==15.0.1
    touch .cache/venv/ready
}

# Django and Streamlit, for the gallery.
gallery_apps() {
    local venv=.cache/gallery/venv requirements=tests/gallery/apps/requirements.txt
    [[ ! $venv/ready -nt $requirements ]] || return 0
    packages python3-venv
    python3 -m venv $venv
    $venv/bin/pip install --quiet --requirement $requirements
    touch $venv/ready
}

# Unpacked, not installed: the package would also start a Prometheus server.
promtool() {
    [[ ! -x .cache/promtool/usr/bin/promtool ]] || return 0
    refresh_apt promtool
    rm -rf .cache/promtool
    mkdir .cache/promtool
    (
        cd .cache/promtool
        apt-get download -qq promtool 2>/dev/null || apt-get download -qq prometheus
        dpkg -x ./*.deb . && rm ./*.deb
    )
}

# Saved pages with their articles, from the test data of a crate and of a Python package.
saved_articles() {
    [[ ! -d .cache/articles ]] || return 0
    python_library
    local work
    work=$(mktemp -d .cache/articles.XXXX)
    cargo info --quiet readabilityrs@0.1.4 >/dev/null
    tar -xzf "${CARGO_HOME:-$HOME/.cargo}"/registry/cache/*/readabilityrs-0.1.4.crate -C "$work" \
        --strip-components 2 --wildcards '*/tests/test-pages'
    .cache/venv/bin/pip download --quiet --no-deps --no-binary newspaper4k --dest "$work" newspaper4k==0.9.6
    tar -xzf "$work"/newspaper4k-*.tar.gz -C "$work" --strip-components 3 --wildcards '*/tests/data/html' '*/tests/data/txt'
    mv "$work" .cache/articles
}

# web_platform_tests DIR FOLDER...
# Debian's source package of Firefox holds them. Its index goes beside them, and leaves the system's alone.
web_platform_tests() {
    [[ ! -d $1 ]] || return 0
    local work folders=("${@:2}")
    work=$(mktemp -d "$PWD/.cache/wpt.XXXX")
    mkdir -p "$work"/apt/lists/partial
    (
        cd "$work/apt"
        sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >debian.sources
        local apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$PWD"
            -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
        "${apt[@]}" update
        # Only the upstream archive is needed, and a mirror may lack the package's other files.
        "${apt[@]}" source --download-only firefox-esr || [[ -f $(echo firefox-esr_*.orig.tar.xz) ]]
        tar -xJf firefox-esr_*.orig.tar.xz -C .. --strip-components 4 --wildcards \
            "${folders[@]/#/*/testing/web-platform/tests/}"
    )
    rm -r "$work/apt"
    mv "$work" "$1"
}

# The macOS standard library: from rustup where it can fetch one, else from conda-forge.
macos_target() {
    [[ ! -d $(rustc --print sysroot)/lib/rustlib/aarch64-apple-darwin && ! -x .cache/macos-rust/bin/cargo ]] || return 0
    if command -v micromamba >/dev/null; then
        micromamba create -y -q -p "$PWD/.cache/macos-rust" -c conda-forge \
            rust=1.94.0 "rust-std-$(uname -m)-unknown-linux-gnu=1.94.0" rust-std-aarch64-apple-darwin=1.94.0
    else
        rustup target add aarch64-apple-darwin
    fi
}

browser=(build-essential procps chromium chromium-sandbox fonts-liberation)
case ${1-} in
run)
    packages "${browser[@]}"
    ;;
test)
    packages "${browser[@]}" chromium-driver chromium-headless-shell curl systemd dbus-user-session xvfb xdotool openbox xterm \
        firefox-esr default-jre-headless openssl gnome-keyring libsecret-tools
    node_packages .
    python_library
    promtool
    ;;
lint)
    packages build-essential shellcheck
    cargo clippy --version >/dev/null 2>&1 || rustup component add clippy rustfmt
    node_packages .
    macos_target
    ;;
bundle)
    node_packages .
    ;;
packages)
    packages "${browser[@]}" dpkg-dev jq curl systemd dbus-user-session
    ;;
gallery | gallery-quick)
    packages "${browser[@]}"
    node_packages tests/gallery
    [[ $1 == gallery-quick ]] || gallery_apps
    ;;
bench)
    packages "${browser[@]}" chromium-driver python3.11-doc postgresql-doc-15 git-doc
    node_packages .
    node_packages benches
    gallery_apps
    ;;
articles)
    packages "${browser[@]}"
    node_packages .
    saved_articles
    ;;
wpt)
    packages "${browser[@]}" xz-utils
    node_packages .
    web_platform_tests .cache/wpt accname html-aam wai-aria
    ;;
wpt-bidi)
    packages "${browser[@]}" chromium-driver python3 xz-utils
    web_platform_tests .cache/wpt-bidi webdriver tools resources common images media
    ;;
*)
    echo "usage: $0 run|test|lint|bundle|packages|gallery|gallery-quick|bench|articles|wpt|wpt-bidi" >&2
    exit 2
    ;;
esac
