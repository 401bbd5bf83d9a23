#!/bin/sh
# Another build plays as this one does: same_games.sh SHELL EXTENSION OTHER_EXTENSION OTHER_SHELL...
shell=$1
extension=$2
other_extension=$3
shift 3
other_shell=$*
root=$PWD
. tests/games/checks.sh

# play SHELL EXTENSION COMMAND...: prints the check and the hash after the commands.
play() {
    program=$1 loaded=$2
    shift 2
    $program -init /dev/null -bail :memory: ".load $loaded" "$@" 'SELECT ecs_check(), ecs_hash()' \
        < /dev/null 2>&1 | tail -n 1
}

# game NAME 'DT, TICKS' COMMAND...: leaves the two builds' results in `ours` and `theirs`.
game() {
    name=$1 ticks="SELECT ecs_config('threads', 2), ecs_tick($2)"
    shift 2
    ours=$(play "$shell" "$extension" "$@" "$ticks")
    theirs=$(play "$other_shell" "$other_extension" "$@" "$ticks" "SELECT ecs_save('$name.db')")
    expect "$name runs" "$theirs" 'ok|????????????????'
    expect "$name, from its snapshot" "$(play "$shell" "$extension" "SELECT ecs_load('$name.db')")" "$theirs"
}

# These call nothing like sin or pow, whose last digits come from the C library.
same_game() {
    game "$@"
    expect "the hash of $1" "$theirs" "$ours"
}

same_game rpg '0.07, 600' '.read sql/rpg.sql' '.read sql/levels/cave.sql'
same_game forest '1, 20' '.read sql/workloads/forest.sql'
same_game upkeep '0.1, 5' '.read sql/workloads/upkeep.sql'
same_game swarm '1.0 / 60, 30' ".read $root/tests/platforms/swarm.sql"
game asteroids '1.0 / 60, 600' '.read sql/asteroids.sql' 'UPDATE input SET turn = 1, fire = 1, thrust = 1'
finish
