#!/bin/sh
# Leaves sqlite3.c, its headers and shell.c in a folder, from Debian's source package:
# fetch_sqlite.sh FOLDER
#
# It uses a list of sources of its own, and changes nothing of the system's.
set -eu
folder=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

. /etc/os-release
apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' \
    "Release: $VERSION_CODENAME" 'Component: main' | sort -u > sources.list
mkdir -p lists/partial cache none
apt() {
    apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts="$work/none" \
        -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}
apt update
apt source --download-only sqlite3

mkdir source
tar -xf sqlite3_*.orig.tar.* -C source --strip-components 1
cd source
{ ./configure && make sqlite3.c shell.c; } > log.txt 2>&1 || { tail -n 30 log.txt; exit 1; }
cp sqlite3.c sqlite3.h sqlite3ext.h shell.c "$folder"
