# tiled.sh SQLITE3 EXTENSION: spawn_tiled.sql, and what it shares with spawn_ldtk.sql.
format=tiled
sample=maps/keep.tmj
. tests/games/maps.sh

check_crypt sql/levels/crypt.tmj
check_other_spellings keep.tmj parts/animals.tsj parts/bat.tj

# ---- Tile layers ----

ground='SELECT x, y, ground, ground_flip FROM terrain WHERE ground OR ground_flip'
gives 'gids and flips' '' "$ground" '0|0|1|0
2|0|12|1
0|1|3|2
1|1|4|4
2|1|5|7'
gives 'a BOOL field, in hidden groups with offsets' '' 'SELECT x, y, heat FROM terrain WHERE solid' '5|2|20
3|3|20'
expect 'a layer replaces its own field, within its box' "$(run 'UPDATE terrain SET ground = 99, ground_flip = 9, heat = 1;' \
    "$(level $sample)" "$script" 'SELECT ground, ground_flip, heat FROM terrain WHERE y = 0 AND x < 4;')" '1|0|1
0|0|1
12|1|1
99|9|1'

chunks='/"Ground"/{N;s/"width.*/"startx": -2, "starty": 0, "width": 4, "height": 4, "chunks": [\
{"x": -2, "y": 0, "width": 2, "height": 2, "data": [0, 7, 0, 0]},\
{"x": 0, "y": 2, "width": 2, "height": 2, "data": [0, 0, 0, 8]}]},/;}'
refuses 'chunks left of 0' "$chunks" "layer 'Ground': its tiles start at (-1, 0)*1 AS offset_x, 0 AS offset_y"
with "1 AS offset_x, 'terrain.solid' AS skip" gives 'chunks' "$chunks" \
    "$ground; SELECT position_x FROM thing WHERE ecs_name = 'first'" '0|0|7|0
2|3|8|0
3.0'

encoded='s/"data": \[1, .*\]/"encoding": "base64", "compression": "zstd", "data": "AAAA"/'
refuses 'compression' "$encoded" "layer 'Ground': its tiles are compressed with zstd*Tile Layer Format to CSV"
refuses 'Base64' "$encoded; s/zstd//" 'its tiles are in Base64*Tile Layer Format to CSV'
refuses 'too few tiles' 's/\[1, 0, /[1, /' "layer 'Ground': the number of its tiles"
refuses 'a word for a tile' 's/\[1, 0, /[1, "a", /' "layer 'Ground': a tile is not a whole number"
refuses 'null for a tile' 's/\[1, 0, /[1, null, /' "layer 'Ground': a tile is not a whole number"
gives 'whole numbers with a point' 's/\[1, 0, /[1.0, 0.0, /; s/"width": 3,/"width": 3.0,/' "${hash%;}" "$(load '' "$hash")"
refuses 'an unknown layer' 's/"Ground"/"Sky"/' "layer 'Sky': no grid has a field called 'Sky'*'Sky' AS skip"
refuses 'two layers for a field' 's/terrain.solid/ground/' "all go to terrain.ground"
refuses 'flips with no field' 's/"Ground"/"heat"/' "layer 'heat': some tiles are flipped*terrain.heat_flip"
refuses 'a gid that is too big' 's/"Ground"/"decor"/; s/\[1, 0, /[1, 40000, /' "cannot store '40000' in decor.tile"
refuses 'a small grid' 's/"offsetx": 32/"offsetx": 48/' "layer 'outer/inner/terrain.solid': it needs 7 by 4 cells*has 6 by 4"
refuses 'half a cell' 's/"offsetx": 32/"offsetx": 8/' 'its offset is not a whole number of cells'
refuses 'an image layer' 's/"tilelayer", "name": "unused"/"imagelayer", "name": "sky"/' "layer 'sky': image layers"

# ---- Objects ----

gives 'centres and sizes' '' 'SELECT ecs_name, position_x, position_y, body_width, body_height, body_shape FROM thing ORDER BY 1' \
    'barrel|1.5|1.5|1.0|1.0|rectangle
copy|2.0|2.0|2.0|2.0|rectangle
fence|1.0|2.0|0.0|0.0|polygon
first|2.0|1.5|2.0|1.0|rectangle
moved|2.0|2.5|0.0|0.0|point
second|0.5|1.0|1.0|2.0|rectangle
sign|0.5|0.5|1.0|1.0|text
tiled|1.0|2.5|1.0|1.0|rectangle
turned|1.5|2.0|2.0|2.0|ellipse'
with '1 AS unit' gives 'pixels' '' "SELECT position_x, position_y, body_width FROM thing WHERE ecs_name = 'first'" '32.0|12.0|32.0'
gives 'other attributes' '' "SELECT ecs_name, body_gid, body_flip, body_rotation, body_visible, ecs_enabled, look_text
    FROM thing WHERE ecs_name IN ('barrel', 'copy', 'second', 'sign', 'turned') ORDER BY 1" 'barrel|13|1|0.0|1|1|
copy|22|0|0.0|1|1|
second|0|0|0.0|0|1|
sign|0|0|0.0|1|1|Keep out
turned|0|0|90.0|1|1|'
gives 'a polygon' '' "SELECT ordinal, x, y FROM points WHERE owner = ecs_entity('fence')" '0|0.0|0.0
1|2.0|-0.5
2|0.5|1.0'
gives 'properties' '' "SELECT stats_angry, stats_hp, stats_max_hp, stats_luck = 0.1 + 0.2, look_tint, look_sound, look_mood,
    oil, velocity_x FROM cave_bat JOIN lamp USING (entity) JOIN boss USING (entity)" '1|10|70|1|#ff102030|sounds/bat.ogg|calm|3|0.0'
gives 'text stays text' '' "SELECT look_text = 'it''s \"é\"\\''); DROP TABLE lamp; --' || char(10) || '{\"a\": 1}'
    FROM thing WHERE ecs_name = 'first'; SELECT item FROM bag" "1
key
o'rb"
gives 'references, classes and inheritance' '' 'SELECT ecs_name, stats_hp, stats_max_hp, round(stats_luck, 1), name,
    bat.entity IN alert FROM cave_bat bat LEFT JOIN ecs_entities e ON e.entity = stats_friend' 'first|10|70|0.3|second|1
second|10|5|0.0|first|0
tiled|4|0|2.0||1
copy|6|8|1.0|first|1'
gives 'a parent, and the properties of the map' '' "SELECT gravity, name, parent = ecs_entity('moved')
    FROM rules JOIN ecs_entities ON entity = start" '9.5|second|1'
gives 'a NOT NULL reference, forwards' 's/"friend", "type": "object", "value": 2/"leash.holder", "type": "object", "value": 2/' \
    'SELECT name, entities FROM leash JOIN ecs_entities e ON e.entity = holder, ecs_world' 'second|9'
gives 'a property wins over an attribute' 's/"maxHP"/"position_x"/' "SELECT position_x FROM thing WHERE ecs_name = 'first'" 70.0

refuses 'an unknown class' 's/CaveBat/Ogre/' "layer 'things', object 1 'first': no template is called 'Ogre'"
refuses 'an unknown property' "s/maxHP/o'clock/" "object 1 'first', property 'o''clock': the template cave_bat has no such field"
refuses 'two faults' 's/"maxHP"/"oil"/; s/"angry"/"stats"/' "property 'oil': the*property 'stats': the*'oil,stats' AS skip"
refuses 'a repeated property' 's/"angry"/"stats.max_hp"/' 'all go to stats.max_hp'
refuses 'a fraction' 's/"value": 70/"value": 7.5/' "object 1 'first', property 'maxHP': cannot store '7.5' in stats.max_hp"
refuses 'too much' 's/"value": 70/"value": 32768/' "cannot store '32768' in stats.max_hp, which is INT16"
refuses 'a deleted object' 's/"value": 9}/"value": 77}/' "property 'ecs_parent': it refers to '77', which is deleted"
refuses 'a repeated id' 's/"id": 3,/"id": 9,/' 'the id of several objects'
refuses 'a number for a reference' 's/"object", "value": 9/"int", "value": 9/' 'make the property a reference'
refuses 'a reference for a number' 's/"int", "value": 70/"object", "value": 2/' 'make stats.max_hp an ENTITY'
refuses 'a list with no table' 's/"bag"/"sack"/' "property 'sack' (and 1 more): a list needs a relation called 'sack'"
refuses 'a repeated name' 's/"sign"/"fence"/' "another entity is also called 'fence'"
refuses 'no position' 's/"x": 12, //' "object 9 'moved': its x or y is not a number"
refuses 'a missing template' 's/bat.tj/rat.tj/' "object 8: its template 'parts/rat.tj' cannot be read"
echo '<?xml version="1.0"?>' | tee maps/parts/bat.tx maps/parts/stone.tsx >maps/keep.tmx
refuses 'an XML template' 's/bat.tj/bat.tx/' "its template 'parts/bat.tx' is XML*Detach templates"
refuses 'an XML tileset' 's/"gid": 22/"gid": 2/' "object 7 'tiled': its tileset 'parts/stone.tsx' is XML*Embed tilesets"

# ---- Other orientations ----

flat='s/"offset[xy]": [0-9]*, //g; s/"rotation": 90/"rotation": 0/'
places="SELECT position_x, position_y FROM thing WHERE ecs_name IN ('barrel', 'first') ORDER BY ecs_name"
gives 'isometric' "$flat; s/orthogonal/isometric/" "$places" '2.0|2.0
4.0|1.5'
refuses 'isometric offsets' 's/orthogonal/isometric/' 'offsets are not supported when the map is isometric'
refuses 'hexagonal objects' "$flat; s/orthogonal/hexagonal/" 'in pixels when the map is hexagonal*1 AS unit'
with '1 AS unit' gives 'hexagonal' "$flat; s/orthogonal/hexagonal/" "SELECT max(ground_flip) FROM terrain; $places" '15
24.0|12.0
32.0|12.0'
refuses 'an unknown orientation' 's/orthogonal/round/' "the orientation 'round' is not supported"

# ---- Options ----

counts='SELECT count(*), sum(stats_max_hp), (SELECT sum(ground) + sum(solid) FROM terrain) FROM thing LEFT JOIN cave_bat USING (entity)'
gives 'no options' '' "$counts" '9|83|27'
with "'Outer, ecs_parent,MAX HP , ground' AS skip" gives 'skip' "$encoded" "$counts" '8|5|0'
with "'*' AS skip" gives 'skip what has no place' 's/"Ground"/"Sky"/; s/maxHP/age/; s/"thing", "ellipse/"pond", "ellipse/' "$counts" '8|13|2'
with "'outer' AS skip" refuses 'a reference to a skipped object' '' "it refers to '9'"
with "'Velocity' AS prefer" gives 'prefer' '' "SELECT position_x, velocity_x FROM cave_bat WHERE ecs_name = 'first'" '0.0|2.0'
with "'lamp' AS prefer" refuses 'a tie' '' "attribute 'x' (and 3 more): it could be any of *velocity.x*AS prefer"
with "'a' AS skipp" refuses 'a misspelt option' '' "unknown column 'skipp'"
with "'big' AS unit" refuses 'a word for a unit' '' 'unit must be a number'
with '0.5 AS offset_x' refuses 'a fraction for an offset' '' 'offset_x must be an integer'

# ---- Other files, and all or nothing ----

refuses 'an empty file' d 'the file is empty'
refuses 'a cut file' '$d' 'the file is malformed JSON'
refuses 'the old format' 's/"1.10"/1.1/' 'the format of Tiled 1.1'
expect 'nothing to skip' "$(load 's/"1.10"/1.1/' | grep -c skip)" 0
expect 'a .tmx' "$(run "$(level maps/keep.tmx)" "$script")" '*the file is XML*Save As*'
expect 'a tileset' "$(run "$(level maps/parts/animals.tsj)" "$script")" '*not a Tiled map*'
expect 'an LDtk project' "$(run "$(level maps/keep.ldtk)" "$script")" '*use spawn_ldtk.sql*'
expect 'a missing file' "$(run "$(level absent)" "$script")" '*no level was read*'
expect 'no file name' "$(run "$(level $sample | sed 's/name, //')" "$script")" '*cannot be read*the column `name`*'
expect 'without maps.sql' "$("$shell" -init /dev/null -bail :memory: ".load $extension" "$script" 2>&1)" '*read maps.sql first*'

# Only the world finds this fault, after the tiles were written and the objects spawned.
loaded=$(load '' "$hash")
sed 's/"value": 9}/"value": 2}/' $sample >maps/cycle
for begin in '' 'BEGIN;'; do
    expect "a late fault and a second attempt, $begin" \
        "$(run "$begin" "$(level maps/cycle)" "$script" "$hash" "$(level $sample)" "$script" "$hash")" "*would make a cycle*
$nothing
$loaded"
done
expect 'all of fsdir, and maps.sql twice' "$(run '.read sql/levels/maps.sql' \
    "$(level $sample | sed 's/name, data/*/')" "$script" "$hash")" "$loaded"
expect 'saving and loading afterwards' "$(load '' "SELECT ecs_save('saved.db'), ecs_load('saved.db');" "$hash")" "9|9
$loaded"

finish
