-- Loads one level of an LDtk project. On any error, nothing changes:
--
--   .read sql/levels/maps.sql
--   CREATE TEMP TABLE level AS SELECT name, data, 'Crypt' AS level_name FROM fsdir('sql/levels/crypt.ldtk');
--   .read sql/levels/spawn_ldtk.sql
--
-- IntGrid and tile layers go into grids, and entities into templates. docs/levels.md has the rules, and
-- maps.sql describes the nodes that this script makes.

SELECT ecs_fail('read maps.sql first: it is in the folder of this script')
WHERE NOT EXISTS (SELECT * FROM temp.sqlite_schema WHERE name = 'ecs_map_spawn');
INSERT INTO ecs_map_take VALUES (1);
DROP TABLE IF EXISTS temp.level;

-- Makes the chosen level the root node. A level's own .ldtkl file counts as a project with one level.
CREATE TEMP VIEW IF NOT EXISTS ecs_ldtk_level AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_ldtk_level INSTEAD OF INSERT ON ecs_ldtk_level BEGIN
  INSERT INTO ecs_map_node(path, role, place, json, fault)
  WITH
  project AS MATERIALIZED (SELECT json FROM ecs_map_file),
  world(prefix, levels) AS MATERIALIZED (
    SELECT '', json -> 'levels' FROM project
    UNION ALL SELECT (value ->> 'identifier') || '/', value -> 'levels'
      FROM project, json_each(project.json, '$.worlds')
    UNION ALL SELECT '', '[' || json || ']' FROM project WHERE json_type(json, '$.layerInstances') = 'array'),
  level AS MATERIALIZED (
    SELECT prefix || (value ->> 'identifier') AS title, level_name IS NULL OR lower(level_name) IN (
      lower(value ->> 'identifier'), lower(prefix || (value ->> 'identifier')),
      lower(value ->> 'iid')) AS chosen, value AS json
    FROM ecs_map_option, world, json_each(levels))
  SELECT '/', 'map', format('level %Q', title), json, NULL FROM level
  WHERE chosen AND (SELECT sum(chosen) FROM level) = 1
  UNION ALL
  SELECT '/', 'map', 'the project', NULL, CASE
    WHEN count(*) > 0 THEN format('%s: give temp.level a column such as %Q AS level_name. The levels are %s', CASE
      WHEN level_name IS NULL THEN 'it has several levels'
      ELSE format('%s called %Q', iif(total(chosen), 'several levels are', 'no level is'), level_name) END,
      min(title), group_concat(title, ', '))
    WHEN (SELECT json ->> 'tilewidth' FROM project) THEN 'it is from Tiled: use spawn_tiled.sql'
    ELSE 'it has no levels, so it is not an LDtk project: give the .ldtk file' END
  FROM level, ecs_map_option HAVING total(chosen) <> 1;

  INSERT OR IGNORE INTO ecs_map_file(source)
  SELECT json ->> 'externalRelPath' FROM ecs_map_node
  WHERE json_type(json, '$.layerInstances') IS NOT 'array' AND json ->> 'externalRelPath' NOT NULL;
  UPDATE ecs_map_node SET json = file.json, fault = 'its file ' || quote(source) || ' ' || file.fault
  FROM ecs_map_file file WHERE source <> '';

  UPDATE ecs_map_node SET fault = CASE
    WHEN json ->> 'iid' IS NULL THEN 'it is older than LDtk 1.0: open the project in a newer LDtk, and save it'
    WHEN json_type(json, '$.layerInstances') IS NOT 'array' THEN 'it has no layers: save the project again from LDtk'
    END
  WHERE fault IS NULL;
END;

CREATE TEMP VIEW IF NOT EXISTS ecs_ldtk_layers AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_ldtk_layers INSTEAD OF INSERT ON ecs_ldtk_layers BEGIN
  -- A layer's `type` is LDtk's, and its `value` is the size of its cells in pixels.
  INSERT INTO ecs_map_node(path, role, name, place, x, y, width, height, type, value, json)
  SELECT format('/%06d/', key), 'layer', ifnull(layer.value ->> '__identifier', ''),
    format('layer %Q', layer.value ->> '__identifier'),
    ifnull(layer.value ->> '__pxTotalOffsetX', 0), ifnull(layer.value ->> '__pxTotalOffsetY', 0),
    layer.value ->> '__cWid', layer.value ->> '__cHei', layer.value ->> '__type',
    layer.value ->> '__gridSize', layer.value
  FROM ecs_map_node level, json_each(level.json, '$.layerInstances') layer;

  UPDATE ecs_map_node SET fault = CASE
    WHEN ifnull(type, '') NOT IN ('IntGrid', 'Tiles', 'AutoLayer', 'Entities')
      THEN format('layers of type %Q are not supported', type)
    WHEN value * width * height > 0 IS NOT 1 THEN 'it has no size: save the project again from LDtk'
    WHEN type = 'IntGrid' AND json_array_length(json, '$.intGridCsv') IS NOT width * height
      THEN 'the number of its cells is not its width times its height: save the project again from LDtk'
    END
  WHERE role = 'layer';

  -- Positions count in the cells of the top IntGrid layer, or failing that of the top tile layer.
  UPDATE ecs_map_node SET json = json_remove(json, '$.layerInstances'), (width, height) = (
    SELECT value, value FROM ecs_map_node WHERE role = 'layer'
    ORDER BY type <> 'IntGrid', type = 'Entities', path LIMIT 1)
  WHERE role = 'map';

  -- An IntGrid layer with rules has both values and tiles.
  INSERT INTO ecs_map_node(path, role, name, place, x, y, width, height, type, value, json)
  SELECT path || column1 || '/', 'tiles', name || column3, place, x * 1.0 / value, y * 1.0 / value, width, height,
    column1, value, json -> column1
  FROM ecs_map_node JOIN (VALUES ('intGridCsv', 'IntGrid', ''), ('autoLayerTiles', 'IntGrid', '_tiles'),
                                 ('autoLayerTiles', 'AutoLayer', ''), ('gridTiles', 'Tiles', '')) ON type = column2
  WHERE role = 'layer' AND fault IS NULL;

  -- Tile ids count from 0, so a cell holds the id plus 1. A cell that can't be stored becomes -1.
  INSERT INTO ecs_map_cell
  WITH
  layer AS MATERIALIZED (SELECT path, type, width, value AS size, json FROM ecs_map_node WHERE role = 'tiles'),
  tile AS MATERIALIZED (
    SELECT layer.path, key, size, value ->> '$.px[0]' AS x, value ->> '$.px[1]' AS y,
      value ->> 't' AS id, value ->> 'f' AS flip
    FROM layer, json_each(layer.json) WHERE layer.type <> 'intGridCsv')
  SELECT layer.path, key / width, key % width, 0, iif(value = round(value), value, -1), 0
  FROM layer, json_each(layer.json) cell WHERE layer.type = 'intGridCsv' AND value IS NOT 0
  UNION ALL
  SELECT path, cell_y, cell_x, row_number() OVER (PARTITION BY path, cell_y, cell_x ORDER BY key) - 1,
    iif(x % size = 0 AND y % size = 0 AND id = round(id) AND id >= 0, id + 1, -1), ifnull(flip, 0)
  FROM (SELECT *, ifnull(CAST(x / size AS INT), 0) AS cell_x, ifnull(CAST(y / size AS INT), 0) AS cell_y FROM tile);

  UPDATE ecs_map_node SET fault = (
    SELECT format(iif(ecs_map_node.type = 'intGridCsv',
      'cell (%d, %d) is not a whole number from 0 up: save the project again from LDtk',
      'a tile near cell (%d, %d) is off the grid or has no id: set the tile offsets of the layer''s rules to 0'),
      c.x, c.y)
    FROM ecs_map_cell c WHERE c.path = ecs_map_node.path AND c.value < 0)
  WHERE role = 'tiles';
END;

CREATE TEMP VIEW IF NOT EXISTS ecs_ldtk_entities AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_ldtk_entities INSTEAD OF INSERT ON ecs_ldtk_entities BEGIN
  -- An entity keeps its layer's offset and cell size, which its Point fields need.
  INSERT INTO ecs_map_node(path, role, name, place, reference, x, y, width, height, json, fault)
  SELECT layer.path || format('%06d/', key), 'object', ifnull(value ->> '__identifier', ''),
    format('%s, %s at (%d, %d)', place, value ->> '__identifier', value ->> '$.__grid[0]', value ->> '$.__grid[1]'),
    value ->> 'iid', x, y, size, size, value,
    (SELECT 'its position, pivot or size is not a number: save the project again from LDtk'
     FROM (VALUES ('$.px[0]'), ('$.px[1]'), ('$.__pivot[0]'), ('$.__pivot[1]'), ('$.width'), ('$.height'))
     WHERE typeof(value ->> column1) NOT IN ('integer', 'real'))
  FROM (SELECT path, place, x, y, value AS size, json FROM ecs_map_node
    WHERE role = 'layer' AND type = 'Entities') layer,
    json_each(layer.json, '$.entityInstances');

  -- A Point becomes the centre of its cell, and an EntityRef the iid of its entity.
  INSERT INTO ecs_map_node(path, role, name, type, value, steps)
  WITH
  field AS MATERIALIZED (
    SELECT node.path, ifnull(x, 0) AS x, ifnull(y, 0) AS y, width AS size,
      ifnull(one.value ->> '__identifier', '') AS name,
      one.value ->> '__type' IN ('Point', 'Array<Point>') AS is_point,
      one.value ->> '__type' IN ('EntityRef', 'Array<EntityRef>') AS is_reference, one.value -> '__value' AS json
    FROM ecs_map_node node, json_each(node.json, '$.fieldInstances') one WHERE role IN ('map', 'object'))
  SELECT field.path, 'property', name,
    CASE WHEN is_point THEN substr(key, 2) WHEN is_reference THEN 'reference' ELSE 'plain' END,
    iif(is_point, (atom + 0.5) * size + iif(key = 'cx', x, y), atom),
    CASE WHEN is_point THEN replace(fullkey, '.c', '.') ELSE replace(fullkey, '.entityIid', '') END
  FROM field, json_tree(field.json) WHERE atom NOT NULL AND (is_reference IS NOT 1 OR key = 'entityIid');

  -- `px` is where the pivot is, and the pivot is a fraction of the size.
  INSERT INTO ecs_map_node(path, role, name, type, value, optional)
  WITH
  object AS MATERIALIZED (
    SELECT path, reference, json ->> 'width' AS width, json ->> 'height' AS height,
      x + (json ->> '$.px[0]') + (0.5 - (json ->> '$.__pivot[0]')) * (json ->> 'width') AS x,
      y + (json ->> '$.px[1]') + (0.5 - (json ->> '$.__pivot[1]')) * (json ->> 'height') AS y
    FROM ecs_map_node WHERE role = 'object')
  SELECT path, 'attribute', 'x', 'x', x, 0 FROM object
  UNION ALL SELECT path, 'attribute', 'y', 'y', y, 0 FROM object
  UNION ALL SELECT path, 'attribute', 'width', 'width', width, 1 FROM object
  UNION ALL SELECT path, 'attribute', 'height', 'height', height, 1 FROM object
  UNION ALL SELECT path, 'attribute', 'iid', 'plain', reference, 1 FROM object;
END;

CREATE TEMP VIEW IF NOT EXISTS ecs_ldtk_load AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_ldtk_load INSTEAD OF INSERT ON ecs_ldtk_load BEGIN
  INSERT INTO ecs_map_open VALUES (1);
  INSERT INTO ecs_ldtk_level VALUES (1);
  INSERT INTO ecs_map_report VALUES (1);
  INSERT INTO ecs_ldtk_layers VALUES (1);
  INSERT INTO ecs_ldtk_entities VALUES (1);
  INSERT INTO ecs_map_spawn VALUES (1);
END;

INSERT INTO ecs_ldtk_load VALUES (1);
