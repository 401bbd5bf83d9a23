#!/bin/sh
# The DLL plays as the Linux build does: windows.sh SHELL EXTENSION WINDOWS_SHELL DLL OBJDUMP
. tests/games/checks.sh
export WINEPREFIX="$scratch/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
cp "$2" "$4" .

expect 'the DLLs that it needs' "$("$5" -p ecs.dll | sed -n 's/.*DLL Name: //p' | sort | xargs)" \
    'KERNEL32.dll msvcrt.dll'

# play NAME GAME SHELL...
play() {
    name=$1 game=$2
    shift 2
    "$@" -bail "$name.db" '.load ./ecs' ".read sql/$game.sql" '.read more.sql' \
        "SELECT ecs_config('threads', 2), ecs_tick(1.0 / 60, 600), ecs_save('$name-save.db')" \
        "SELECT ecs_check(), ecs_hash()" < /dev/null 2> errors.txt | tr -d '\r' | tail -n 1
}

for game in asteroids rpg; do
    [ $game = rpg ] && cp sql/levels/cave.sql more.sql || : > more.sql
    linux=$(play "linux-$game" $game "$1")
    expect "$game on Linux" "$linux" 'ok|????????????????'
    expect "$game on Windows" "$(play "windows-$game" $game wine "$3")" "$linux"
    expect "$game, from a Windows host database" \
        "$("$1" "windows-$game.db" '.load ./ecs' 'SELECT ecs_check(), ecs_hash()')" "$linux"
    expect "$game, from a Windows snapshot" "$("$1" :memory: '.load ./ecs' \
        "SELECT ecs_load('windows-$game-save.db')" 'SELECT ecs_check(), ecs_hash()' | tail -n 1)" "$linux"
done
wineserver -k
finish
