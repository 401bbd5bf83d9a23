# ldtk.sh SQLITE3 EXTENSION: spawn_ldtk.sql. tiled.sh tests what the two loaders share.
format=ldtk
sample=maps/keep.ldtk
. tests/games/maps.sh
options="'hall' AS level_name"

check_crypt sql/levels/crypt.ldtk
check_other_spellings keep.ldtk
with "'Above/Cellar' AS level_name" check_other_spellings keep.ldtk keep/Cellar.ldtkl

# ---- Layers ----

gives 'an IntGrid layer' '' 'SELECT x, y, heat FROM terrain WHERE heat <> 20' '1|0|5
0|1|1'
gives 'a tile layer with an offset' '' 'SELECT x, y, ground, ground_flip FROM terrain WHERE ground' '1|2|1|0
3|3|8|3'
gives 'stacked tiles' '' 'SELECT * FROM decor WHERE tile' '1|0|0|10|0
0|1|0|3|2
1|0|1|5|1'

ruled='s/"autoLayerTiles": \[\]/"autoLayerTiles": [{"px": [0, 0], "t": 1, "f": 0}]/'
refuses 'the tiles of an IntGrid layer' "$ruled" "layer 'Heat': no grid has a field called 'Heat_tiles'"
with "$options, 'heat_tiles' AS skip" gives 'its values alone' "$ruled" 'SELECT min(heat) FROM terrain' 1
refuses 'a stack in a flat grid' 's/"px": \[32, 16\], "t"/"px": [0, 0], "t"/' "layer 'Ground': it stacks 2 tiles*a third axis"
refuses 'a tile off the grid' 's/\[0, 16\]/[3, 16]/' "layer 'Decor': a tile near cell (0, 1) is off the grid"
refuses 'too few cells' 's/\[0, 5, /[5, /' "layer 'Heat': the number of its cells"
refuses 'an unknown type of layer' 's/"AutoLayer"/"Sound"/' "layer 'Decor': layers of type 'Sound'"

# ---- Entities ----

gives 'pivots and offsets' '' 'SELECT look_iid, position_x, position_y, body_width, body_height FROM thing' 'a|1.0|1.0|0.5|1.0
b|1.0|0.25|1.5|0.5'
gives 'fields' '' "SELECT stats_hp, stats_max_hp, stats_luck, stats_angry, look_text = '[1, ''a'']', look_tint, look_mood, music
    FROM cave_bat, rules WHERE ecs_name = 'first'" '10|70|0.25|1|1|#102030|Calm|hall.ogg'
gives 'points' '' 'SELECT x, y FROM home; SELECT ordinal, x, y FROM points' '3|1
0|0.5|0.25
1|2.0|0.75'
gives 'an array' '' "SELECT item, quantity FROM bag WHERE owner = ecs_entity('first')" 'Key|1
Key|1'
gives 'references' '' "SELECT ecs_name, name, look_exit FROM cave_bat JOIN ecs_entities e ON e.entity = stats_friend;
    SELECT ordinal, name FROM allies JOIN ecs_entities ON entity = ally WHERE owner = ecs_entity('second')" 'first|second|
second|first|c
0|second
1|first'
gives 'a Tile field' 's/"Home".*/"Velocity", "__type": "Tile", "__value": {"x": 32, "y": 48}},/' \
    "SELECT velocity_x, velocity_y FROM cave_bat WHERE ecs_name = 'first'" '32.0|48.0'

refuses 'a reference into another level' '/"Friend"/s/"a"/"c"/' \
    "Cave_bat at (0, 1), property 'Friend': it refers to 'c'*another level: make stats.friend TEXT"
refuses 'an unknown entity' 's/Cave_bat/Ogre/' "layer 'Things', Ogre at (1, 3) (and 1 more): no template is called 'Ogre'"
refuses 'an unknown field of the level' 's/Music/Weather/' "level 'Above/Hall', property 'Weather': no singleton"
refuses 'an item twice in a key' 's/"Bag"/"Skills"/' "property 'Skills' (and 1 more): it lists 'Key' twice"
refuses 'no pivot' 's/"__pivot": \[0, 0\], //' 'Cave_bat at (0, 1): its position, pivot or size is not a number'

# ---- Choosing a level ----

cellar='SELECT look_iid, position_x, position_y FROM thing'
with "'above/cellar' AS level_name" gives 'a separate file' '' "$cellar" 'c|2.5|1.5'
with "'deep' AS level_name" gives 'an iid' '' 'SELECT count(*) FROM thing' 0
expect 'a level file alone' "$(options= && run "$(level maps/keep/Cellar.ldtkl)" "$script" "$cellar;")" 'c|2.5|1.5'
with '' refuses 'no choice' '' 'it has several levels*AS level_name*Above/Hall, Above/Cellar, Below/Cellar'
with "'Attic' AS level_name" refuses 'an unknown level' '' "no level is called 'Attic'"
with "'Cellar' AS level_name" refuses 'an ambiguous level' '' "several levels are called 'Cellar'"
with "'Above/Cellar' AS level_name" refuses 'a missing file' 's,keep/,lost/,' "its file 'lost/Cellar.ldtkl' cannot be read"
refuses 'an old project' 's/"iid": "hall", //' 'older than LDtk 1.0'
expect 'a Tiled map' "$(run "$(level maps/keep.tmj)" "$script")" '*use spawn_tiled.sql*'

finish
