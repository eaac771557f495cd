#!/bin/bash
# Run as root in a mount namespace of its own, beside the binaries. A file stands in for AppArmor's switch, and
# scripts for the browsers.
set -Eeuo pipefail
trap 'echo "failed at line $LINENO" >&2' ERR
bin=$(dirname "$0")
home=$bin/home
user=42433

boot=$(</proc/sys/kernel/random/boot_id)
mount -t tmpfs tmpfs /proc/sys/kernel
mkdir /proc/sys/kernel/random "$home"
echo "$boot" >/proc/sys/kernel/random/boot_id
mount -t tmpfs -o "uid=$user" tmpfs "$home"
switch=/proc/sys/kernel/apparmor_restrict_unprivileged_userns

downloaded=$home/.cache/vibium/chrome-for-testing/156.0.0.0/chrome
packaged=$home/bin/google-chrome
for browser in "$downloaded" "$packaged"; do
    install -D /dev/stdin "$browser" <<<$'#!/bin/sh\necho "No usable sandbox!"; exit 1'
done

# says WORDS [NAME=VALUE]... COMMAND...: its output, when an ordinary user runs it, has these words.
says() {
    local said
    said=$(setpriv --reuid $user --regid $user --clear-groups env -i "HOME=$home" "PATH=$bin:$home/bin" "${@:2}" 2>&1) || true
    [[ $said == *"$1"* ]] || { echo "$said" >&2 && false; }
}

echo 0 >$switch
says "Chrome: $downloaded" vibium paths
says "install chromium-sandbox" vibium doctor

echo 1 >$switch
says "Chrome: $packaged" vibium paths
says "Chrome: $downloaded" VIBIUM_CHROME_ARGS=--no-sandbox vibium paths
rm "$packaged"
says "Chrome: $downloaded" vibium paths
says "Remedy: AppArmor denies" vibium doctor
echo "all checks passed"
