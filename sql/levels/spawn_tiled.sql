-- Loads a map that Tiled saved as JSON. On any error, nothing changes:
--
--   .read sql/levels/maps.sql
--   CREATE TEMP TABLE level AS SELECT name, data FROM fsdir('sql/levels/crypt.tmj');
--   .read sql/levels/spawn_tiled.sql
--
-- Tile layers go into grids, and objects into templates. docs/levels.md has the rules, and maps.sql
-- describes the nodes that this script makes.

SELECT ecs_fail('read maps.sql first: it is in the folder of this script')
WHERE NOT EXISTS (SELECT * FROM temp.sqlite_schema WHERE name = 'ecs_map_spawn');
INSERT INTO ecs_map_take VALUES (1);
DROP TABLE IF EXISTS temp.level;

CREATE TEMP VIEW IF NOT EXISTS ecs_tiled_map AS
SELECT width AS tile_width, height AS tile_height, json ->> 'orientation' AS orientation, json
FROM ecs_map_node WHERE path = '/' AND role = 'map';

CREATE TEMP VIEW IF NOT EXISTS ecs_tiled_tileset AS
SELECT value ->> 'firstgid' AS firstgid, value ->> 'source' AS source, value AS embedded
FROM ecs_tiled_map, json_each(ecs_tiled_map.json, '$.tilesets');

CREATE TEMP VIEW IF NOT EXISTS ecs_tiled_layers AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_tiled_layers INSTEAD OF INSERT ON ecs_tiled_layers BEGIN
  -- A layer's offset includes those of its groups.
  INSERT INTO ecs_map_node(path, role, name, place, x, y, json, fault)
  WITH RECURSIVE
  map AS MATERIALIZED (SELECT orientation FROM ecs_tiled_map),
  layer(path, title, x, y, json) AS (
    SELECT '/', NULL, 0, 0, json FROM ecs_map_file WHERE source = ''
    UNION ALL
    SELECT layer.path || format('%06d/', key), ifnull(title || '/', '') || ifnull(value ->> 'name', ''),
      x + ifnull(value ->> 'offsetx', 0), y + ifnull(value ->> 'offsety', 0), value
    FROM layer, json_each(layer.json, '$.layers')),
  typed AS MATERIALIZED (SELECT json ->> 'type' AS type, * FROM layer WHERE path <> '/')
  SELECT path, iif(type = 'tilelayer', 'tiles', 'layer'), ifnull(json ->> 'name', ''), format('layer %Q', title),
    x, y, json, CASE
    WHEN type = 'imagelayer' THEN 'image layers are not supported: use a tile object'
    WHEN ifnull(type, '') NOT IN ('tilelayer', 'objectgroup', 'group')
      THEN format('layers of type %Q are not supported', type)
    WHEN json ->> 'encoding' = 'base64' THEN
      format('its tiles are %s: in Map > Map Properties, set Tile Layer Format to CSV',
        ifnull('compressed with ' || nullif(json ->> 'compression', ''), 'in Base64'))
    WHEN (x OR y) AND type <> 'group'
      AND (orientation = 'isometric' OR orientation <> 'orthogonal' AND type = 'tilelayer') THEN
      format('offsets are not supported when the map is %s: set Horizontal Offset and Vertical Offset to 0',
        orientation)
    WHEN type = 'tilelayer' AND json_type(json, '$.chunks') IS NOT 'array'
        AND json_array_length(json, '$.data') IS NOT ifnull((json ->> 'width') * (json ->> 'height'), -1)
      OR EXISTS (SELECT * FROM json_each(typed.json, '$.chunks')
        WHERE json_array_length(value, '$.data') IS NOT ifnull((value ->> 'width') * (value ->> 'height'), -1))
      THEN 'the number of its tiles is not its width times its height: save the map again from Tiled'
    END
  FROM typed, map;

  UPDATE ecs_map_node SET width = json ->> 'width', height = json ->> 'height',
    x = x * 1.0 / tile_width + ifnull(json ->> 'startx', 0), y = y * 1.0 / tile_height + ifnull(json ->> 'starty', 0)
  FROM (SELECT tile_width, tile_height FROM ecs_tiled_map) WHERE role = 'tiles';

  -- A finite layer is one chunk. The top four bits of a gid are flags, and the lowest of those has a
  -- meaning only on hexagonal maps. What is no gid at all becomes -1.
  INSERT INTO ecs_map_cell
  WITH
  layer AS MATERIALIZED (
    SELECT path, width, ifnull(node.json ->> 'startx', 0) AS x0, ifnull(node.json ->> 'starty', 0) AS y0,
      iif(orientation = 'hexagonal', 8, 0) AS turn, node.json
    FROM ecs_map_node node, ecs_tiled_map WHERE role = 'tiles' AND fault IS NULL),
  chunk(path, x, y, width, turn, gids) AS MATERIALIZED (
    SELECT path, 0, 0, width, turn, json -> 'data' FROM layer
    UNION ALL
    SELECT layer.path, (value ->> 'x') - x0, (value ->> 'y') - y0, CAST(value ->> 'width' AS INT), turn,
      value -> 'data'
    FROM layer, json_each(layer.json, '$.chunks'))
  SELECT chunk.path, y + key / width, x + key % width, 0,
    iif(value = (value & 0xFFFFFFFF), value & 0x0FFFFFFF, -1),
    (value >> 31 & 1) | (value >> 29 & 2) | (value >> 27 & 4) | (value >> 25 & turn)
  FROM chunk, json_each(gids) WHERE value IS NOT (value & 0xF0000000) OR value IS NULL;

  UPDATE ecs_map_node SET fault = 'a tile is not a whole number from 0 to 4294967295: save the map again from Tiled'
  WHERE role = 'tiles' AND path IN (SELECT path FROM ecs_map_cell WHERE value < 0);
END;

-- Makes a node for each object. Its JSON gets all that it inherits from its template file and its tile.
CREATE TEMP VIEW IF NOT EXISTS ecs_tiled_objects AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_tiled_objects INSTEAD OF INSERT ON ecs_tiled_objects BEGIN
  INSERT INTO ecs_map_node(path, role, name, place, reference, x, y, json)
  SELECT layer.path || format('%06d/', key), 'object', name,
    format('%s, object %s', place, value ->> 'id')
      || iif(value ->> 'name' <> '', ' ' || quote(value ->> 'name'), ''),
    value ->> 'id', x, y, value
  FROM (SELECT path, name, place, x, y, json FROM ecs_map_node WHERE role = 'layer') layer,
    json_each(layer.json, '$.objects');

  INSERT OR IGNORE INTO ecs_map_file(source)
  SELECT json ->> 'template' FROM ecs_map_node WHERE role = 'object' AND json ->> 'template' NOT NULL;

  -- A template file numbers tiles from its own tileset, which the map knows under the same file name.
  UPDATE ecs_map_node SET
    json = json_patch(ifnull(defaults, '{}'), json),
    fault = CASE
      WHEN is_xml THEN format('its template %Q is XML: save that as .tj, '
        || 'or check Preferences > Export Options > Detach templates and export the map', source)
      WHEN defaults IS NULL THEN format('its template %Q %s', source, ifnull(unreadable, 'has no object'))
      WHEN json_type(defaults, '$.gid') = 'null' AND json ->> 'gid' IS NULL
        THEN format('the map has no single tileset for its template %Q: '
          || 'check Preferences > Export Options > Detach templates and export the map', source)
      END
  FROM (
    WITH
    file AS MATERIALIZED (
      SELECT source, text LIKE '<%' AS is_xml, fault AS unreadable, json, json ->> '$.tileset.source' AS tileset,
        (json ->> '$.object.gid') - (json ->> '$.tileset.firstgid') AS tile
      FROM ecs_map_file WHERE source <> ''),
    template AS MATERIALIZED (
      SELECT *, '/' || substr(tileset, 1 + length(rtrim(tileset, replace(tileset, '/', '')))) AS ending FROM file)
    SELECT source, is_xml, unreadable, json_set(
      json_replace(json_remove(json -> 'object', '$.id', '$.properties'), '$.gid', tile + (
        SELECT iif(count(*) = 1, firstgid, NULL) FROM ecs_tiled_tileset t
        WHERE substr('/' || t.source, -length(ending)) = ending)),
      '$.template_properties', json -> '$.object.properties') AS defaults
    FROM template LIMIT -1)
  WHERE role = 'object' AND source = json ->> 'template';

  -- For a tile object, `value` is the firstgid of its tileset until the end of this step.
  UPDATE ecs_map_node SET value = (
    WITH tileset AS MATERIALIZED (SELECT firstgid FROM ecs_tiled_tileset)
    SELECT ifnull(max(firstgid), 0) FROM tileset WHERE firstgid <= (ecs_map_node.json ->> 'gid') & 0x0FFFFFFF)
  WHERE role = 'object' AND json ->> 'gid';
  INSERT OR IGNORE INTO ecs_map_file(source)
  SELECT source FROM ecs_tiled_tileset
  WHERE source NOT NULL AND firstgid IN (SELECT value FROM ecs_map_node WHERE role = 'object');

  UPDATE ecs_map_node SET value = NULL, fault = ifnull(fault, problem),
    json = json_set(json, '$.tile', json(tile), '$.alignment', alignment)
  FROM (
    WITH
    tileset AS MATERIALIZED (
      SELECT firstgid, iif(source IS NULL, embedded, file.json) AS json, CASE
        WHEN text LIKE '<%' THEN format('its tileset %Q is XML: save that as .tsj, '
          || 'or check Preferences > Export Options > Embed tilesets and export the map', source)
        WHEN fault NOT NULL THEN format('its tileset %Q %s', source, fault)
        END AS problem
      FROM ecs_tiled_tileset LEFT JOIN ecs_map_file file USING (source)),
    summary AS MATERIALIZED (SELECT firstgid, problem, json ->> 'objectalignment' AS alignment FROM tileset),
    tile AS MATERIALIZED (
      SELECT firstgid, firstgid + (value ->> 'id') AS gid, value AS tile
      FROM tileset, json_each(tileset.json, '$.tiles'))
    SELECT id AS object, alignment, tile,
      iif(node.value, problem, 'its tile is in no tileset: choose another tile') AS problem
    FROM ecs_map_node node LEFT JOIN summary ON summary.firstgid = node.value
    LEFT JOIN tile ON tile.firstgid = node.value AND gid = (node.json ->> 'gid') & 0x0FFFFFFF
    WHERE role = 'object' AND node.value NOT NULL)
  WHERE id = object;

  -- Tiled 1.9 writes `class`, and other versions `type`. An object with no class keeps its layer's name.
  UPDATE ecs_map_node SET
    name = coalesce(nullif(json ->> 'class', ''), nullif(json ->> 'type', ''),
                    nullif(json ->> '$.tile.class', ''), nullif(json ->> '$.tile.type', ''), name),
    fault = ifnull(fault, CASE
      WHEN NOT (typeof(json ->> 'x') IN ('integer', 'real') AND typeof(json ->> 'y') IN ('integer', 'real'))
        THEN 'its x or y is not a number: save the map again from Tiled'
      WHEN orientation IN ('staggered', 'hexagonal') AND unit IS NULL
        THEN format('positions are in pixels when the map is %s: give temp.level the column 1 AS unit', orientation)
      WHEN orientation = 'isometric' AND json ->> 'rotation' AND json ->> 'gid' IS NULL
        THEN 'a rotated shape is not supported when the map is isometric: set Rotation to 0'
      END)
  FROM (SELECT orientation, unit FROM ecs_tiled_map, ecs_map_option LIMIT 1) WHERE role = 'object';
END;

CREATE TEMP VIEW IF NOT EXISTS ecs_tiled_values AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_tiled_values INSTEAD OF INSERT ON ecs_tiled_values BEGIN
  -- An object's own property wins over its template file's, and that over its tile's. The members of a
  -- class have no stated types, and each item of a list has its own. max() picks the row of the winner.
  INSERT INTO ecs_map_node(path, role, name, type, value, steps)
  WITH
  property AS MATERIALIZED (
    SELECT node.path, one.value ->> 'name' AS name, max(column1),
      ifnull(one.value ->> 'type', 'string') AS type, one.value -> 'value' AS json
    FROM ecs_map_node node, (VALUES (1, '$.tile.properties'), (2, '$.template_properties'), (3, '$.properties')),
      json_each(node.json, column2) one
    WHERE one.type = 'object' GROUP BY 1, 2),
  item(path, name, steps, type, json) AS (
    SELECT path, name, '$', type, json FROM property WHERE type <> 'list'
    UNION ALL
    SELECT property.path, name, fullkey, value ->> 'type', value -> 'value'
    FROM property, json_each(property.json) WHERE property.type = 'list')
  SELECT item.path, 'property', ifnull(name, ''),
    CASE item.type WHEN 'object' THEN 'reference' WHEN 'class' THEN NULL ELSE 'plain' END,
    atom, steps || substr(fullkey, 2)
  FROM item, json_tree(item.json) WHERE atom NOT NULL AND NOT (item.type = 'object' AND atom = 0);

  -- Tiled places and rotates a shape by its top left corner, and a tile object by its tileset's alignment.
  -- (dx, dy) leads from there to the centre. On an isometric map, a tile object stays where it stands.
  INSERT INTO ecs_map_node(path, role, name, type, value, optional)
  WITH
  map AS MATERIALIZED (SELECT orientation FROM ecs_tiled_map),
  object AS MATERIALIZED (
    SELECT path, x + (json ->> 'x') AS x, y + (json ->> 'y') AS y, nullif(json ->> 'gid', 0) AS gid,
      ifnull(json ->> 'width', 0) AS width, ifnull(json ->> 'height', 0) AS height,
      ifnull(json ->> 'rotation', 0) AS rotation, CASE
        WHEN NOT ifnull(json ->> 'gid', 0) THEN 'topleft'
        WHEN orientation = 'isometric' THEN 'center'
        ELSE ifnull(nullif(json ->> 'alignment', 'unspecified'), 'bottomleft') END AS alignment, json
    FROM ecs_map_node, map WHERE role = 'object'),
  placed AS MATERIALIZED (
    SELECT *, round(cos(radians(rotation)), 12) AS cosine, round(sin(radians(rotation)), 12) AS sine,
      width * ((alignment LIKE '%left') - (alignment LIKE '%right')) / 2.0 AS dx,
      height * ((alignment LIKE 'top%') - (alignment LIKE 'bottom%')) / 2.0 AS dy
    FROM object),
  attribute(path, name, type, value, optional) AS (
    SELECT path, 'x', 'x', x + dx * cosine - dy * sine, 0 FROM placed
    UNION ALL SELECT path, 'y', 'y', y + dx * sine + dy * cosine, 0 FROM placed
    UNION ALL SELECT path, 'width', 'width', nullif(width, 0), 1 FROM object
    UNION ALL SELECT path, 'height', 'height', nullif(height, 0), 1 FROM object
    UNION ALL SELECT path, 'rotation', 'plain', rotation, rotation = 0 FROM object
    UNION ALL SELECT path, 'name', 'plain', nullif(json ->> 'name', ''), 0 FROM object
    UNION ALL SELECT path, 'visible', 'plain', json ->> 'visible', 1 FROM object
    UNION ALL SELECT path, 'gid', 'plain', gid & 0x0FFFFFFF, 1 FROM object
    UNION ALL SELECT path, 'flip', 'plain', (gid >> 31 & 1) | (gid >> 29 & 2), gid >> 30 = 0 FROM object
    UNION ALL SELECT path, 'text', 'plain', json ->> '$.text.text', 0 FROM object
    UNION ALL SELECT path, 'shape', 'plain', ifnull((SELECT key FROM json_each(object.json)
      WHERE key IN ('point', 'ellipse', 'capsule', 'polygon', 'polyline', 'text')
      AND type <> 'false'), 'rectangle'), 1 FROM object)
  SELECT path, 'attribute', name, type, value, optional FROM attribute WHERE value NOT NULL;

  INSERT INTO ecs_map_node(path, role, name, type, value, steps)
  SELECT node.path, 'attribute', 'points', iif(key = 'x', 'width', 'height'), atom, fullkey
  FROM ecs_map_node node, json_tree(ifnull(node.json -> 'polygon', node.json -> 'polyline'))
  WHERE role = 'object' AND key IN ('x', 'y');
END;

CREATE TEMP VIEW IF NOT EXISTS ecs_tiled_load AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_tiled_load INSTEAD OF INSERT ON ecs_tiled_load BEGIN
  INSERT INTO ecs_map_open VALUES (1);
  -- On an isometric map, Tiled measures both axes in the height of a tile.
  INSERT INTO ecs_map_node(path, role, place, width, height, json, fault)
  SELECT '/', 'map', 'the map', json ->> iif(json ->> 'orientation' = 'isometric', 'tileheight', 'tilewidth'),
    json ->> 'tileheight', json_remove(json, '$.layers'), CASE
      WHEN json ->> '$.__header__.app' = 'LDtk' OR json ->> 'jsonVersion' NOT NULL
        THEN 'it is from LDtk: use spawn_ldtk.sql'
      WHEN json_type(json, '$.layers') IS NOT 'array' OR (json ->> 'tilewidth') * (json ->> 'tileheight') > 0 IS NOT 1
        THEN 'it has no layers or no tile size, so it is not a Tiled map: give the .tmj file'
      WHEN json ->> 'version' < 1.2
        THEN 'it has the format of Tiled 1.1: in Preferences > Plugins, enable json in place of json1, '
          || 'and save it again'
      WHEN ifnull(json ->> 'orientation', '') NOT IN ('orthogonal', 'isometric', 'staggered', 'hexagonal')
        THEN format('the orientation %Q is not supported: change it in Map > Map Properties', json ->> 'orientation')
      WHEN level_name NOT NULL THEN 'a Tiled map is one level: leave out level_name'
      END
  FROM ecs_map_file, ecs_map_option;
  INSERT INTO ecs_map_report VALUES (1);
  INSERT INTO ecs_tiled_layers VALUES (1);
  INSERT INTO ecs_tiled_objects VALUES (1);
  INSERT INTO ecs_tiled_values VALUES (1);
  INSERT INTO ecs_map_spawn VALUES (1);
END;

INSERT INTO ecs_tiled_load VALUES (1);
