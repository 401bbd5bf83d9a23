# play.sh PROGRAM: plays docs/examples/asteroids from its console, without a screen.
program=$1
. tests/games/checks.sh
export SDL_VIDEODRIVER=dummy SDL_RENDER_DRIVER=software

run() {
    printf '%s\n' "$@" | "$program" --script sql/asteroids.sql 2>&1 || echo "exit status $?"
}

expect 'keys' "$(run '.press Up' '.press Space' '.wait 30' '.release Up' '.wait 1' \
    'SELECT thrust, fire, position_y < 290,' '  (SELECT count(*) FROM bullet) FROM input, ship;')" '0|1|1|3'

expect 'mistakes at the console' "$(run 'SELECT * FROM shop;' '.press Sideways' '.wait 2' \
    'SELECT tick FROM ecs_world;')" 'Error: no such table: shop
Error: no key is called "Sideways"*
2'

expect 'a hundred rocks, and back' "$(run '.wait 130' \
    'WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 100)' \
    'INSERT INTO rock(position_x, body_radius) SELECT i * 9.6, 12 FROM n;' '.wait 5' \
    'SELECT count(*) FROM rock;' '.rewind 1' 'SELECT count(*), tick FROM rock, ecs_world;')" '104
4|60'

expect 'a rewind over a jump' "$(run '.wait 70' 'SELECT ecs_tick(1.0 / 60, 300);' '.rewind 2' \
    'SELECT tick FROM ecs_world;')" '370
60'

expect 'an edited system' "$(run \
    "UPDATE ecs_systems SET sql = replace(sql, '0.18', '0.001') WHERE name = 'shoot';" \
    '.press Space' '.wait 20' 'SELECT count(*) FROM bullet;')" 20

expect 'a system that fails' "$(run '.wait 1' \
    "INSERT INTO ecs_systems(name, sql) VALUES ('bad', 'UPDATE game SET score = 1 / 0');" '.wait 9' \
    "DELETE FROM ecs_systems WHERE name = 'bad';" '.wait 1' 'SELECT tick FROM ecs_world;')" \
    'The game waits: *bad*score*
2'

expect 'saving and loading' "$(run '.wait 50' "SELECT ecs_save('saved.db');" '.wait 50' \
    "SELECT ecs_load('saved.db');" '.press Left' '.wait 1' 'SELECT tick, turn FROM ecs_world, input;')" '5
5
51|-1'

expect 'a new game' "$(run '.wait 70' 'UPDATE game SET lives = 0, score = 5;' '.press Return' '.wait 1' \
    'SELECT score, lives, tick FROM game, ecs_world;')" '0|3|1'

run '.wait 1' '.shot early.bmp' '.shot again.bmp' '.wait 30' '.shot late.bmp' >shots
cmp -s early.bmp again.bmp && ! cmp -s early.bmp late.bmp && echo 'frames follow the world' >>shots
expect 'drawing' "$(cat shots)" 'frames follow the world'

# edit SED LINE...: edits the rules once the game has started, and then types the lines.
edit() {
    cp sql/asteroids.sql live.sql
    rm -f started.bmp
    {
        printf '%s\n' '.wait 70' '.shot started.bmp'
        tries=0
        while [ ! -f started.bmp ] && [ $((tries += 1)) -lt 600 ]; do sleep 0.1; done
        sed "$1" sql/asteroids.sql >live.sql
        shift
        printf '%s\n' '.wait 15' "$@"
    } | "$program" --script live.sql 2>&1 || echo "exit status $?"
}

shots='.press Space
.wait 20
SELECT (SELECT count(*) FROM bullet), tick FROM ecs_world;'
reloaded='The rules are reloaded.
'
kept='
The old rules stay in force.
2|105'
expect 'a changed system' "$(edit s/0.18/0.001/ "$shots")" "${reloaded}20|105"
expect 'rules outlast a rewind' "$(edit s/0.18/0.001/ '.rewind 1' "$shots")" "${reloaded}20|20"
expect 'a renamed system' "$(edit "s/'shoot'/'fire'/" "$shots" \
    "SELECT name FROM ecs_systems WHERE name IN ('shoot', 'fire');")" "${reloaded}2|105
fire"
expect 'a changed template' "$(edit 's/remaining = 1)/remaining = 0.01)/' "$shots")" "${reloaded}0|105"
expect 'a new field' "$(edit 's/cooldown FLOAT32/&, ammo INT DEFAULT 9/' 'SELECT ammo FROM gun;')" \
    "${reloaded}9"
expect 'a misspelt column' "$(edit 's/0.18/0.001/; s/SET angle/SET angel/' "$shots")" \
    "live.sql: line $(grep -n "^('move'" sql/asteroids.sql | cut -d: -f1),*move*angel*$kept"
expect 'a rule that fails when run' "$(edit 's/0.18/0.001/; s|lives - (|lives / 0 - (|' "$shots")" \
    "live.sql: *score*lives*$kept"
expect 'a table that C cannot read' "$(edit 's/radius FLOAT32/radius REAL/' "$shots")" "live.sql: *body*$kept"

expect 'missing rules' "$("$program" absent.sql 2>&1 || echo failed)" '*absent.sql*failed'

finish
