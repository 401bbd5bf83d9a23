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

# ---- Levels ----

count='SELECT count(*), ecs_hash() FROM creature;'
cave=$(run '.read sql/rpg.sql' '.read sql/levels/cave.sql' "$count")
expect 'the level in SQL' "$cave" '8|????????????????'

from_csv() {
    cat >level.csv
    run '.read sql/rpg.sql' '.import --csv --schema temp level.csv level' \
        '.read sql/levels/spawn_csv.sql' "$count"
}

from_json() {
    cat >level.json
    run '.read sql/rpg.sql' "CREATE TEMP TABLE level AS SELECT data FROM fsdir('${1:-level.json}');" \
        '.read sql/levels/spawn_json.sql' "$count"
}

from_sql() {
    cat >level.sql
    run '.read sql/rpg.sql' '.read level.sql' "$count"
}

as_windows_saves() {
    printf '\357\273\277'
    awk '{ printf "%s\r\n", $0 }'
}

for format in sql csv json; do
    file=sql/levels/cave.$format
    expect "$format" "$(from_$format <$file)" "$cave"
    expect "$format with a BOM and CRLF" "$(as_windows_saves <$file | from_$format)" "$cave"
    expect "$format in capitals" "$(tr a-z A-Z <$file | from_$format)" "$cave"
done

csv=sql/levels/cave.csv
json=sql/levels/cave.json
nothing='
0|*'
expect 'other columns' "$(awk -F, -v OFS=, '{ print $4, "n" NR, $3, $1, $2 }' $csv | from_csv)" "$cave"
expect 'quoted cells' "$(sed 's/,/","/g; s/.*/"&"/' $csv | from_csv)" "$cave"
expect 'padded cells' "$(sed '2,$s/,/ , /g' $csv | from_csv)" "$cave"
expect 'empty rows' "$( (cat $csv && echo ,,,) | from_csv)" "$cave"
expect 'a missing column' "$(cut -d, -f1,2,4 $csv | from_csv)" "*no such column: y*$nothing"
expect 'semicolons' "$(tr , ';' <$csv | from_csv)" "*must be kind,x,y,hp with commas*$nothing"
expect 'a missing kind' "$(sed 's/^troll//' $csv | from_csv)" "*a row has no kind*$nothing"
expect 'an unknown kind' "$(sed s/troll/ogre/ $csv | from_csv)" "*ogre*$nothing"
expect 'a decimal comma' "$(sed 's/26.5/"26,5"/' $csv | from_csv)" "*position*x*26,5*$nothing"
expect 'nulls' "$(sed 's/"y": 6}/&, "health": {"hp": null}/' $json | from_json)" "$cave"
expect 'an unknown field' "$(sed 's/"hp": 90/"mana": 90/' $json | from_json)" "*health*mana*$nothing"
expect 'broken JSON' "$(sed '$d' $json | from_json)" "*malformed JSON*$nothing"
expect 'a missing file' "$(from_json absent.json <$json)" "*absent.json*$nothing"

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

finish
