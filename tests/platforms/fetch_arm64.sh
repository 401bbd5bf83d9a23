#!/bin/sh
# Unpacks Debian's arm64 packages, with all that they need: fetch_arm64.sh FOLDER PACKAGE...
#
# It keeps package lists of its own, and changes nothing of the system's.
set -eu
folder=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$folder" "$work/lists/partial" "$work/archives/partial"
touch "$work/status"
apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
        -o Dir::State::Lists="$work/lists" -o Dir::State::Status="$work/status" \
        -o Dir::Cache="$work" -o Dir::Cache::Archives="$work/archives" \
        -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=1 "$@"
}
apt update
apt install --yes --download-only --no-install-recommends "$@"
for package in "$work"/archives/*.deb; do
    dpkg-deb --extract "$package" "$folder"
done
