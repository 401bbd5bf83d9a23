#!/bin/sh
# symbols.sh BUILD: ecs.so exports its entry point alone. libsqecs.a has the public names in
# symbols.txt, to which a release may only add, and its other globals start with sqe_.
set -u
build=$1
passed=0 failed=0

# Mach-O puts an underscore before each name, and has no separate table for exports.
if [ "$(uname)" = Darwin ]; then exports=-g underscore=_; else exports=-D underscore=; fi

defined() {
    nm -P "$@" | awk '$2 ~ /^[A-TV-Z]$/ { print $1 }' | sed "s/^$underscore//" | LC_ALL=C sort
}

compare() {
    if diff -u "$1" "$build/symbols.found"; then
        passed=$((passed + 1))
    else
        echo "$2 has other symbols than it should"
        failed=$((failed + 1))
    fi
}

defined $exports "$build/ecs.so" >"$build/symbols.found"
echo sqlite3_ecs_init >"$build/symbols.wanted"
compare "$build/symbols.wanted" ecs.so

defined -g "$build/libsqecs.a" | grep -v '^sqe_' >"$build/symbols.found"
compare "$(dirname "$0")/symbols.txt" libsqecs.a

echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
