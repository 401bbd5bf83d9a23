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

balls='at 2.5, 4 and falling
at 2.5, 9 and rising
at 2.5, 49 and falling'

# Optimising the library for each of these builds would take minutes, and test nothing more.
export CFLAGS=-O0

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

# play_with_cmake FOLDER OPTION...
play_with_cmake() {
    folder=$1
    shift
    quietly cmake -S game -B "$folder" "$@" && quietly cmake --build "$folder" "$jobs" &&
        (cd "$folder" && ./game && sqlite3 balls.db 'SELECT count(*) FROM position') 2>&1
}

mkdir single && cp "$dist"/sqlite-ecs.[ch] "$dist"/sqlite-ecs.hpp single
sed 's/<sqecs_sqlite.h>/"sqlite-ecs.h"/' "$root/docs/examples/first.c" > single/first.c
quietly cc -O1 -shared -fPIC -fvisibility=hidden single/sqlite-ecs.c -lm -pthread -o single/ecs.so
expect 'the amalgamation as an extension' "$(play_in_shell single/ecs)" "$version|20|ok"
quietly cc -DSQLITE_CORE -c single/sqlite-ecs.c -o single/ecs.o
quietly cc single/ecs.o single/first.c -lsqlite3 -lm -pthread -o single/first
expect 'the amalgamation in an application' "$(single/first)" "$ball"
sed 's/<sqecs.hpp>/"sqlite-ecs.hpp"/' "$root/docs/examples/game/main.cpp" > single/game.cpp
quietly c++ -std=c++17 single/ecs.o single/game.cpp -lsqlite3 -pthread -o single/game
expect 'the amalgamation from C++' "$(single/game)" "$balls"

expect 'the wheel' "$(play_in_python wheel "$(echo "$dist"/sqlite_ecs-"$version"-*.whl)")" "$birds"
expect 'loadable_path' \
    "$(play_in_shell "$(wheel/bin/python -c 'import sqlite_ecs; print(sqlite_ecs.loadable_path())')")" \
    "$version|20|ok"
expect 'files from Python' "$(wheel/bin/python "$root/tests/packages/round_trip.py" 2>&1)" "$round_trip"
expect 'the source distribution' "$(play_in_python sdist "$dist/sqlite_ecs-$version.tar.gz")" "$birds"

# The rest take what is committed.
quietly git clone "file://$root" clone
quietly make -C clone "$jobs" install BUILD=build DESTDIR="$PWD/staged" PREFIX="$PWD/prefix"
mv "staged$PWD/prefix" prefix
expect 'make install' "$(play_in_shell prefix/lib/ecs)" "$version|20|ok"
export PKG_CONFIG_PATH="$PWD/prefix/lib/pkgconfig"
quietly cc "$root/docs/examples/first.c" $(pkg-config --cflags --libs sqlite-ecs) -o first
expect 'pkg-config' "$(pkg-config --modversion sqlite-ecs) $(./first)" "$version $ball"
cp -R "$root/docs/examples/game" game
expect 'the size of the C++ game' "$(wc -l < game/main.cpp)" '[1-5][0-9]'
expect 'find_package' "$(play_with_cmake found -DCMAKE_PREFIX_PATH="$PWD/prefix")" "$balls
3"
expect 'FetchContent' "$(play_with_cmake fetched -DSQLITE_ECS_URL="file://$root" -DSQECS_OPTIMISE=OFF)" "$balls
3"

# The core builds although SQLite can't be found, and its headers can't be included.
mkdir no-sqlite && echo '#error the core needs no SQLite' > no-sqlite/sqlite3.h
for way in "-DCMAKE_PREFIX_PATH=$PWD/prefix" "-DCHECKOUT=$PWD/clone"; do
    rm -rf core
    CPATH=$PWD/no-sqlite quietly cmake -S "$root/tests/packages/core" -B core "$way" \
        -DCMAKE_DISABLE_FIND_PACKAGE_SQLite3=ON
    CPATH=$PWD/no-sqlite quietly cmake --build core "$jobs"
    expect "the core with $way" "$(core/counter 2>&1)" 3
done
CPATH=$PWD/no-sqlite quietly make -C clone core
expect 'make core' "$(nm clone/build/libsqecs-core.a | grep -c 'sqlite3\|T sqecs_tick$')" 1

quietly make -C clone uninstall PREFIX="$PWD/prefix"
expect 'make uninstall' "$(find prefix -type f)" ''

expect 'pip from git' "$(play_in_python git "git+file://$root#subdirectory=ext/python")" "$birds"

finish
