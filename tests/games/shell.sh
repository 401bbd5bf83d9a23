# shell.sh SQLITE3 EXTENSION
shell=$1
extension=$2
. tests/games/checks.sh

# Each argument is a line, and each call a new process.
run() {
    printf '%s\n' "$@" | "$shell" -init /dev/null -batch -cmd ".load $extension" :memory: 2>&1
}

# ---- The demo ----

demo=$(run '.bail on' '.read sql/demo.sql' '.print end')
expect 'the demo' "$demo" '*100,000 balls at tick 100*100,000 balls at tick 300*bit for bit.
end'
expect 'its systems' "$demo" '*fall*native*move*native*bounce*native*'
expect 'its picture' "$demo" '*|*:+*@*|*'
expect 'its snapshot' "$("$shell" balls.db 'SELECT count(*) FROM position')" 100000

# ---- A saved game goes on in a new process as it would have ----

# resume NAME DT SETUP TICK...: saves at each of the ticks.
resume() {
    name=$1
    dt=$2
    setup=$3
    shift 3
    for tick; do
        unbroken=$(run "$setup" '.output ignored' "SELECT ecs_tick($dt, $tick);" \
            "SELECT ecs_save('saved.db');" '.output' "SELECT ecs_tick($dt, 1000), ecs_hash();")
        expect "$name runs" "$unbroken" "$((tick + 1000))|????????????????"
        # Odd ticks load into an empty world, whose SQL is not trusted, and even ones into the game.
        [ $((tick % 2)) -eq 1 ] && rules='' || rules=".read sql/$name.sql"
        resumed=$(run "$rules" '.output ignored' "SELECT ecs_load('saved.db');" '.output' \
            "SELECT ecs_tick($dt, 1000), ecs_hash();")
        expect "$name saved at tick $tick" "$resumed" "$unbroken"
    done
}

resume asteroids '1.0 / 60' '.read sql/asteroids.sql
UPDATE input SET turn = 1, fire = 1, thrust = 1;' 0 1 48 75 122 301 404 655
resume rpg 0.07 '.read sql/rpg.sql
.read sql/levels/cave.sql' 0 1 30 45 72 101 150 199 240
resume rpg 0.07 '.read sql/rpg.sql
.read sql/levels/cave.sql
UPDATE map SET wall = 1 WHERE x = 18 AND y < 3;
INSERT INTO inventory(owner, item) SELECT entity, name FROM creature, item;' 31 72

finish
