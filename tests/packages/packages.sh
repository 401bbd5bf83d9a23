#!/bin/sh
# Installs each package outside the checkout, and runs a world: packages.sh DIST_FOLDER
root=$PWD
dist=$1
. tests/games/checks.sh

version=$(sed -n 's/^#define SQECS_VERSION "\(.*\)"/\1/p' "$root/src/include/sqecs.h")
birds='1000 birds, the farthest at x = 1998'
ball='entity = 1024, x = 3.0, y = 5.0'
round_trip='ticked: 4 at 14
saved: 4 at 14
reopened: 4 at 18
loaded: 4 at 14
imported: 8 at 28
ticked: 8 at 36'
jobs=-j$(getconf _NPROCESSORS_ONLN)

# Shows a command's output only if it fails.
quietly() {
    "$@" > log.txt 2>&1 || { tail -n 30 log.txt; return 1; }
}

play_in_shell() {
    sqlite3 -bail -cmd ".load '$1'" :memory: ".read sql/rpg.sql" \
        "SELECT ecs_version(), ecs_tick(0.1, 20), ecs_check()" 2>&1 | tail -n 1
}

# A Python may have been built without SQLite extensions.
for python in python3 /usr/bin/python3; do
    "$python" -c 'import sqlite3; sqlite3.Connection.load_extension' 2>/dev/null && break
done

# play_in_python FOLDER REQUIREMENT
play_in_python() {
    quietly "$python" -m venv "$1" && quietly "$1/bin/pip" install --no-index "$2" &&
        "$1/bin/python" "$root/docs/examples/world.py" 2>&1
}

# This compiles SQLite, so it runs beside the other builds.
mkdir node && cp "$root/docs/examples/world.mjs" "$root/tests/packages/round_trip.mjs" node
(cd node && echo '{}' > package.json &&
    JOBS=max quietly npm install "$dist/sqlite-ecs-$version.tgz" better-sqlite3@12 typescript@5) &

mkdir single && cp "$dist"/sqlite-ecs.[ch] single
sed 's/<sqecs_sqlite.h>/"sqlite-ecs.h"/' "$root/docs/examples/first.c" > single/first.c
quietly cc -O1 -shared -fPIC -fvisibility=hidden single/sqlite-ecs.c -lm -pthread -o single/ecs.so
expect 'the amalgamation as an extension' "$(play_in_shell single/ecs)" "$version|20|ok"
quietly cc -DSQLITE_CORE single/sqlite-ecs.c single/first.c -lsqlite3 -lm -pthread -o single/first
expect 'the amalgamation in an application' "$(single/first)" "$ball"

expect 'the wheel' "$(play_in_python wheel "$(echo "$dist"/sqlite_ecs-"$version"-*.whl)")" "$birds"
expect 'loadable_path' \
    "$(play_in_shell "$(wheel/bin/python -c 'import sqlite_ecs; print(sqlite_ecs.loadable_path())')")" \
    "$version|20|ok"
expect 'files from Python' "$(wheel/bin/python "$root/tests/packages/round_trip.py" 2>&1)" "$round_trip"
expect 'the source distribution' "$(play_in_python sdist "$dist/sqlite_ecs-$version.tar.gz")" "$birds"

cat > node/typed.mts <<'TYPED'
import { getLoadablePath, load } from "sqlite-ecs";
export const path: string = getLoadablePath();
load({ loadExtension(file: string) { return file; } });
// @ts-expect-error: that is no database
load(path);
TYPED
wait
expect 'the npm package' "$(cd node && node world.mjs 2>&1)" "$birds"
expect 'files from Node' "$(cd node && node round_trip.mjs 2>&1)" "$round_trip
untrusted: *push*trust*
trusted: 8 at 124"
expect 'its types' \
    "$(cd node && node_modules/.bin/tsc --noEmit --strict --module nodenext typed.mts 2>&1; echo $?)" 0

# These two take what is committed.
quietly git clone "file://$root" clone
quietly make -C clone "$jobs" install BUILD=build DESTDIR="$PWD/staged" PREFIX="$PWD/prefix"
mv "staged$PWD/prefix" prefix
expect 'make install' "$(play_in_shell prefix/lib/ecs)" "$version|20|ok"
export PKG_CONFIG_PATH="$PWD/prefix/lib/pkgconfig"
quietly cc "$root/docs/examples/first.c" $(pkg-config --cflags --libs sqlite-ecs) -o first
expect 'pkg-config' "$(pkg-config --modversion sqlite-ecs) $(./first)" "$version $ball"
quietly make -C clone uninstall PREFIX="$PWD/prefix"
expect 'make uninstall' "$(find prefix -type f)" ''

expect 'pip from git' "$(play_in_python git "git+file://$root#subdirectory=ext/python")" "$birds"

finish
