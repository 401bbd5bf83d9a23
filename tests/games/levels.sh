# levels.sh SQLITE3 EXTENSION
shell=$1
extension=$2
. tests/games/checks.sh

csv=sql/levels/cave.csv
json=sql/levels/cave.json
import='.import --csv --schema temp input level'
whole="CREATE TEMP TABLE level AS SELECT data FROM fsdir('input');"
spawn_csv='.read sql/levels/spawn_csv.sql'
spawn_json='.read sql/levels/spawn_json.sql'
count='SELECT count(*), ecs_hash() FROM creature;'

# Each argument is a line, and each call a new game. The warnings of .import are left out.
run() {
    printf '%s\n' '.read sql/rpg.sql' "$@" |
        "$shell" -init /dev/null -batch -cmd ".load $extension" :memory: 2>&1 |
        grep -aEv '^(input:[0-9]|Columns renamed|".*" to ")'
}

# Each of these loads its standard input.
from_sql() { cat >input && run '.read input' "$count"; }
from_csv() { cat >input && run "$import" "$spawn_csv" "$count"; }
from_whole() { cat >input && run "$whole" "$spawn_csv" "$count"; }
from_json() { cat >input && run "$whole" "$spawn_json" "$count"; }

cave=$(from_sql <sql/levels/cave.sql)
nothing=$(run "$count")
expect 'the level in SQL' "$cave" '8|????????????????'

# refused WHAT OUTPUT MESSAGE: one error, and a world as it was.
refused() {
    expect "$1" "$2" "*$3*
$nothing"
    expect "$1: errors" "$(printf '%s\n' "$2" | grep -ac 'rror near line')" 1
}

for format in sql csv json; do
    file=sql/levels/cave.$format
    expect "$format" "$(from_$format <$file)" "$cave"
    expect "$format with a BOM and CRLF" "$(as_windows_saves <$file | from_$format)" "$cave"
    expect "$format in capitals" "$(tr a-z A-Z <$file | from_$format)" "$cave"
done

# ---- CSV, with each separator and each way to hand it over ----

# edit SCRIPT: the cave after sed, with `|` for the separator.
edit() { tr , '|' <$csv | sed "$1" | tr '|' "$separator"; }
loads() { expect "$1, $how" "$(edit "$2" | $from)" "$cave"; }
fails() { refused "$1, $how" "$(edit "$2" | $from)" "$3"; }
y_last='s/\(.*\)|\(.*\)|\(.*\)|\(.*\)/\4|\1|\2|\3/'
advice='type: CREATE TEMP TABLE level AS SELECT data FROM fsdir'

for separator in , ';' '\t'; do
    for from in from_csv from_whole; do
        how="$from with $separator"
        loads 'plain' ''
        loads 'another order' "$y_last"
        loads 'padding' 's/|/ | /g; s/.*/ & /'
        loads 'quoted cells' 's/|/"|"/g; s/.*/"&"/'
        loads 'quoted text' 's/[a-z][a-z]*/"&"/g'
        loads 'quoted kinds' 's/^[a-z]*/"&"/'
        loads 'quoted numbers' '2,$s/|\([^|][^|]*\)/|"\1"/g'
        loads 'empty rows' '3s/$/\n\n|||/; $s/$/\n|||\n/'
        loads 'an empty first row' '1s/^/|||\n/'
        loads 'trailing separators' 's/$/||/'
        loads 'an empty first column' 's/^/|/'
        expect "Windows, $how" "$(edit 's/[a-z][a-z]*/"&"/g' | as_windows_saves | $from)" "$cave"

        fails 'an unknown column' '1s/$/|gold/; 2,$s/$/|5/' "row 1: unknown column 'gold'"
        fails 'a repeated column' '1s/$/|X/; 2,$s/$/|5/' "row 1: the column 'x' is repeated"
        fails 'a missing column' 's/|[^|]*$//' "row 1: the column 'hp' is missing"
        fails 'a nameless column' 's/$/|/; 4s/$/7/' "row 4: '7' is in column 5, which has no name"
        fails 'a missing kind' 's/^troll//' 'row 9: the kind is missing'
        fails 'an unknown kind' '2s/$/\n/; s/troll/ogre/' "row 10: no such template: 'ogre'"
        fails 'a word' 's/24/abc/; s/45/def/' "row 7: x is 'abc', not a number"
        fails 'a backslash' 's/24/2\\n4/' "row 7: x is '2?n4', not a number"
        fails 'a space that is not UTF-8' "s/24/24$(printf '\240')/" "row 7: x is '24*, not a number"
        fails 'a quoted separator' 's/24/"2|4|"/' "row 7: x is '2?4*', not a number"
        fails 'a fraction' 's/90/90.5/' "row 9: hp is '90.5', not a whole number"
        fails 'too much' 's/90/2147483648/' "row 9: hp is '2147483648', not a whole number"
        fails 'only a header' '1!d' 'the level has no rows'
    done
done

for separator in ';' '\t'; do
    from=from_whole how="whole, with $separator"
    loads 'decimal commas' 's/\./,/'
    loads 'decimal commas at the end' "s/\./,/; $y_last"
    loads 'short rows' 's/|$//'
    fails 'thousands with a comma' 's/90/1,200/' "row 9: hp is '1,200', which is ambiguous: write 1200 or 1.2000"
    fails 'thousands with a point' 's/\./,/; s/45/1.234/' "row 9: x is '1.234', which is ambiguous"
    fails 'thousands and a fraction' 's/45/1.234,5/' "row 9: x is '1.234,5', not a number"
    expect "three decimals, $how" "$(edit 's/\./,/; s/45/1,234/' | $from)" \
        "$(sed s/45/1.234/ sql/levels/cave.sql | from_sql)"

    from=from_csv how="imported, with $separator"
    loads 'a sep= line' '1s/^/sep=|\n/'
    fails 'a row after sep=' '1s/^/sep=|\n/; s/troll/ogre/' 'row 9: no such template'
    fails 'decimal commas' 's/\./,/' "row 3: .import may have cut*'-3'*$advice"
    fails 'a decimal comma at the end' "s/26.5/26/; s/\./,/; $y_last" "may have cut*$advice"
    fails 'a quoted comma at the end' 's/90/"1,200"/' "row 9: .import may have cut*$advice"
done

expect 'a quoted decimal comma' "$(sed 's/26.5/"26,5"/' $csv | from_csv)" "$cave"
expect 'short rows' "$(sed 's/,$//' $csv | from_csv)" "$cave"
expect 'sep=, whole' "$( (echo sep=, && cat $csv) | from_whole)" "$cave"
refused 'sep=, imported' "$( (echo sep=, && cat $csv) | from_csv)" "$advice"
expect 'CR, whole' "$(tr '\n' '\r' <$csv | from_whole)" "$cave"
refused 'CR, imported' "$(tr '\n' '\r' <$csv | from_csv)" "$advice"
refused 'an empty file' "$(from_whole </dev/null)" 'the level has no rows'
refused 'UTF-16 with no BOM' "$(iconv -t UTF-16LE <$csv | from_whole)" 'save it as CSV UTF-8'

for encoding in UTF-16LE UTF-16BE; do
    as_utf16() { as_windows_saves | iconv -f UTF-8 -t $encoding; }
    expect "$encoding, whole" "$(tr , '\t' <$csv | as_utf16 | from_whole)" "$cave"
    refused "$encoding, imported" "$(as_utf16 <$csv | from_csv)" "the file is UTF-16*$advice"
    expect "$encoding, JSON" "$(as_utf16 <$json | from_json)" "$cave"
done

# ---- JSON ----

bad_json() { refused "$1" "$(sed "$2" $json | from_json)" "$3"; }
bad_shape() { refused "the JSON $1" "$(printf %s "$1" | from_json)" "$2"; }

expect 'nulls' "$(sed 's/"y": 6}/&, "health": {"hp": null}/' $json | from_json)" "$cave"
expect 'an empty list' "$(sed '1s/$/"loot": [],/' $json | from_json)" "$cave"
expect 'the order of keys' "$(echo '{"troll": [{}], "Hero": [{"position": {"y": 2, "x": "1"}}]}' | from_json)" \
    "$(echo 'INSERT INTO hero(position_x, position_y) VALUES (1, 2); INSERT INTO troll DEFAULT VALUES;' | from_sql)"
echo '{"hero": [{"lamp": {"lit": true, "label": "a", "oil": -9223372036854775808, "wick": 255}, "boss": {}}]}' >input
expect 'other types' "$(run 'CREATE VIRTUAL TABLE boss USING component();' \
    'CREATE VIRTUAL TABLE lamp USING component(lit BOOL, label TEXT, oil INT, wick UINT8);' \
    "$whole" "$spawn_json" 'SELECT lit, label, oil, wick FROM lamp JOIN boss USING (entity);')" \
    '1|a|-9223372036854775808|255'

bad_json 'an unknown template' s/troll/ogre/ "key 'ogre': no such template"
bad_json 'a repeated key' s/troll/Hero/ "key '?ero': the key is repeated"
bad_json 'an unknown component' '/15/s/health/life/' "key 'goblin', entry 3: no such component: 'life'"
bad_json 'an unknown field' 's/"hp": 90/"mana": 90/' "key 'troll', entry 1: health has no field 'mana'"
bad_json 'a repeated field' 's/"y": -4/"x": -4/' "key 'spider', entry 2: position.x is repeated"
bad_json 'a repeated component' '/90/s/"health"/"position"/' "key 'troll', entry 1: position is repeated"
bad_json 'a word' 's/26.5/"26,5"/' "key 'spider', entry 2: position.x: cannot store '26,5' in FLOAT64"
bad_json 'a fraction' 's/90/90.5/' "key 'troll', entry 1: health.hp: cannot store '90.5' in INT32"
bad_json 'too much' 's/90/2147483648/' "key 'troll', entry 1: health.hp: cannot store '2147483648'"
bad_json 'too little' 's/"health": {"hp": 90/"mind": {"state": -1/' "entry 1: mind.state: cannot store '-1'"
bad_json 'infinity' 's/45/1e999/' "key 'troll', entry 1: position.x: cannot store"
bad_json 'NaN' 's/45/NaN/' 'malformed JSON'
bad_json 'broken JSON' '$d' 'malformed JSON'
bad_shape '' 'the file is empty'
bad_shape '{}' 'the level has no entries'
bad_shape '[{"hero": [{}]}]' 'an object of lists, not a JSON array'
bad_shape '{"hero": {"position": {"x": 1}}}' "key 'hero': *is not a list"
bad_shape '{"hero": null}' "key 'hero': NULL is not a list"
bad_shape '{"hero": [{}, 5]}' "key 'hero', entry 2: '5' is not an object"
bad_shape '{"hero": [{"position": 5}]}' "entry 1: position is '5', not an object"

# Only ecs_spawn finds this fault, after the other entities were spawned.
sed 's/"health": {"hp": 90/"mind": {"target": 77777/' $json >input
refused 'a late fault' "$(run "$whole" "$spawn_json" "$count")" '77777 is not alive'
refused 'a late fault inside BEGIN' "$(run 'BEGIN;' "$whole" "$spawn_json" 'COMMIT;' "$count")" '77777 is not alive'

# ---- The game's tables, and a second attempt ----

names='spawned header input query known file line split piece heading cell fault entry list part field'
tables="CREATE TABLE main.level AS SELECT 'hero' kind, 1 x, 1 y, 1 hp, '{\"hero\": [{}]}' data;"
rows='SELECT count(*) FROM main.level'
for name in $names; do
    tables="$tables CREATE TABLE main.$name AS SELECT 1 a; CREATE TEMP TABLE $name AS SELECT 1 a;"
    rows="$rows, main.$name, temp.$name"
done

for format in csv json; do
    [ $format = csv ] && read=$import || read=$whole
    script=".read sql/levels/spawn_$format.sql"
    cp sql/levels/cave.$format good
    sed s/troll/ogre/ good >bad
    cp good input
    for begin in '' 'BEGIN;'; do
        how="$format $begin"
        expect "tables after a level, $how" "$(run "$tables" "$begin" "$read" "$script" "$rows;" "$count")" "1
$cave"
        expect "tables after a missing file, $how" \
            "$(run "$tables" "$begin" "$(echo "$read" | sed s/input/absent/)" "$script" "$rows;" "$count")" \
            "*absent*no level was read*
1
$nothing"
        # An interactive shell lives on after .bail has stopped a script.
        for bail in off on; do
            printf '%s\n' '.read sql/rpg.sql' "$tables" ".bail $bail" "$begin" \
                "$(echo "$read" | sed s/input/bad/)" "$script" "$read" "$script" '.mode list' '.headers off' \
                '.output result' "$rows;" "$count" |
                HOME=$scratch "$shell" -init /dev/null -interactive -cmd ".load $extension" :memory: >errors 2>&1
            expect "a first attempt, $how, .bail $bail" "$(cat errors)" '*no such template*'
            expect "a second attempt, $how, .bail $bail" "$(cat result && rm result)" "1
$cave"
        done
    done
    expect "a component named level, $format" "$(run 'CREATE VIRTUAL TABLE level USING component(n INT);' \
        'INSERT INTO level VALUES (ecs_spawn(), 7);' "$script" "$read" "$script" \
        'SELECT n, (SELECT count(*) FROM creature) FROM level;')" '*no level was read*
7|8'
done

cp $csv input
refused 'two imports' "$(run "$import" "$import" "$spawn_csv" "$count")" 'row 10: a second header'

finish
