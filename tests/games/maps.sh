# Sourced by tiled.sh and ldtk.sh, which first set `format`, and `sample` to a file in tests/games/maps.
shell=$1
extension=$2
maps=$PWD/tests/games/maps
. tests/games/checks.sh
cp -R "$maps" maps

script=".read sql/levels/spawn_$format.sql"
hash='SELECT ecs_hash(), ecs_check();'
game=maps/world.sql
options=

# Each argument is a line, and each call a new game.
run() {
    printf '%s\n' ".read $game" '.read sql/levels/maps.sql' "$@" |
        "$shell" -init /dev/null -batch -cmd ".load $extension" :memory: 2>&1
}

# level FILE: the statement that fills temp.level, with $options as further columns.
level() { echo "CREATE TEMP TABLE level AS SELECT name, data${options:+, $options} FROM fsdir('$1');"; }

# load SED LINE...: edits the sample, loads it and types the lines.
load() {
    sed "$1" "$sample" >maps/input
    shift
    run "$(level maps/input)" "$script" "$@"
}

# gives WHAT SED QUERY ROWS
gives() { expect "$1" "$(load "$2" "$3;")" "$4"; }

# refuses WHAT SED MESSAGE: one error, and a world as it was.
refuses() {
    output=$(load "$2" "$hash")
    expect "$1" "$output" "*$3*
$nothing"
    expect "$1: errors" "$(printf '%s\n' "$output" | grep -ac 'rror near line')" 1
}

# with OPTIONS COMMAND...
with() {
    saved_options=$options
    options=$1
    shift
    "$@"
    options=$saved_options
}

reverse_keys() {
    python3 -c 'import json, sys
print(json.dumps(json.load(sys.stdin.buffer, object_pairs_hook=lambda pairs: dict(pairs[::-1])), indent=1))'
}

# The sample and the files that it names give the same world however they were saved.
check_other_spellings() {
    for rewrite in as_windows_saves reverse_keys; do
        rm -rf copy && cp -R maps copy
        for file in "$@"; do $rewrite <"maps/$file" >"copy/$file"; done
        expect "$rewrite" "$(run "$(level "copy/$1")" "$script" "$hash")" "$(load '' "$hash")"
    done
}

# The crypt in sql/levels is the same level in both formats.
check_crypt() {
    expect 'the crypt' "$(game=sql/rpg.sql options= && run "$(level "$1")" "$script" \
        'SELECT count(*), sum(x), sum(y) FROM map WHERE wall;' \
        'SELECT ecs_name, position_x, position_y, health_hp, purse_gold, mind_target = ecs_entity('"'Ada'"') FROM creature;')" \
        '35|191|87
Ada|2.5|3.5|100|0|
|9.5|3.5|15|10|1
|6.5|1.5|120|200|'
}

nothing=$(run "$hash")
