-- What spawn_tiled.sql and spawn_ldtk.sql share. Read it once on a connection, before either of them.
-- docs/levels.md has the rules.
--
-- A loader turns its format into nodes and cells. This file matches those to the world's tables, checks
-- them and writes them. Each step is a trigger on a view, used as a procedure: `INSERT INTO step VALUES (1)`
-- calls it. So a whole load is one statement, which any error undoes. Everything here is in `temp`.

-- The columns of temp.level, one in each row.
CREATE TEMP TABLE IF NOT EXISTS ecs_map_input(name TEXT COLLATE NOCASE, value);
CREATE TEMP VIEW IF NOT EXISTS ecs_map_option AS SELECT
  (SELECT value FROM ecs_map_input WHERE name = 'name') AS file_name,
  (SELECT value FROM ecs_map_input WHERE name = 'level_name') AS level_name,
  (SELECT value FROM ecs_map_input WHERE name = 'skip') AS skip,
  ifnull((SELECT value FROM ecs_map_input WHERE name = 'prefer'), 'position') AS prefer,
  (SELECT value FROM ecs_map_input WHERE name = 'unit') AS unit,
  ifnull((SELECT value FROM ecs_map_input WHERE name = 'offset_x'), 0) AS offset_x,
  ifnull((SELECT value FROM ecs_map_input WHERE name = 'offset_y'), 0) AS offset_y;

-- The map, whose source is '', and the files that it names. To read one, insert its source.
CREATE TEMP TABLE IF NOT EXISTS ecs_map_file(
  source TEXT PRIMARY KEY, data,
  text AS (ltrim(CAST(data AS TEXT), char(9, 10, 13, 32, 0xFEFF))),
  fault AS (CASE
    WHEN data IS NULL
      THEN 'cannot be read: keep it where the editor saved it, and give temp.level the column `name` of fsdir'
    WHEN instr(CAST(data AS BLOB), x'00') THEN 'is not UTF-8 text: save it again from the editor'
    WHEN text = '' THEN 'is empty'
    WHEN text LIKE '<%' THEN 'is XML: in Tiled, use File > Save As and choose JSON'
    WHEN NOT json_valid(text) THEN 'is malformed JSON: save it again from the editor'
    END) STORED,
  json AS (iif(fault IS NULL, text, NULL)));

-- A node is anything with a name. Its role is one of these:
--   map        the root. `width` and `height` are the size of a tile in pixels
--   layer      holds layers or objects. `x` and `y` are its offset in pixels
--   tiles      a layer of cells. `x`, `y`, `width` and `height` are its box, in cells
--   flips      the flip flags of the `tiles` with the same path
--   object     its name is its class, and `reference` is the id that other objects know it by
--   property   one value that the designer gave to the node with the same path
--   attribute  one value that the editor gives to every object, such as `x`
CREATE TEMP TABLE IF NOT EXISTS ecs_map_node(
  id INTEGER PRIMARY KEY,
  path TEXT,     -- starts with the path of the parent, and sorts in the order of the file
  role, name TEXT, place, fault, x, y, width NUMERIC, height NUMERIC, reference, optional DEFAULT 0,
  type,          -- 'x' or 'y' (a position), 'width' or 'height' (a length), 'reference', 'plain' or NULL (unknown)
  value,
  steps DEFAULT '$',  -- the JSON path of the value within its property, such as $[2].x
  ordinal AS (iif(steps LIKE '$[%', CAST(substr(steps, 3) AS INT), NULL)),
  member AS (replace(substr(steps, iif(ordinal IS NULL, 2, instr(steps, ']') + 1)), '"', '')),
  scope, component, field, field_type, entity,
  json);
CREATE INDEX IF NOT EXISTS temp.ecs_map_node_path ON ecs_map_node(path, role);
CREATE INDEX IF NOT EXISTS temp.ecs_map_node_reference ON ecs_map_node(reference);

-- The cells that are not empty, from the corner of their layer's box. `z` counts stacked tiles.
CREATE TEMP TABLE IF NOT EXISTS ecs_map_cell(
  path TEXT, y INT, x INT, z INT, value, flip, PRIMARY KEY (path, y, x, z)) WITHOUT ROWID;

-- The places in the world that a node can go to, under each of their names. The lowest rank wins.
CREATE TEMP TABLE IF NOT EXISTS ecs_map_slot(scope, name TEXT, rank, component, field, type, key TEXT);
CREATE INDEX IF NOT EXISTS temp.ecs_map_slot_key ON ecs_map_slot(scope, key);

-- Names match if their keys do, so `maxHp`, `Max HP` and `max_hp` are the same.
CREATE TEMP TABLE IF NOT EXISTS ecs_map_name(name TEXT PRIMARY KEY, key TEXT AS (
  lower(replace(replace(replace(replace(replace(name, '_', ''), ' ', ''), '.', ''), '-', ''), ',', ''))) STORED);

-- ---- Reading ----

-- Copies temp.level, so that the loader can drop it before anything can fail.
CREATE TEMP VIEW IF NOT EXISTS ecs_map_take AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_map_take INSTEAD OF INSERT ON ecs_map_take BEGIN
  DELETE FROM ecs_map_input;
  SELECT ecs_exec(format('INSERT INTO temp.ecs_map_input SELECT %Q, "%w" FROM temp.level', name, name))
  FROM pragma_table_info('level', 'temp');
END;

CREATE TEMP VIEW IF NOT EXISTS ecs_map_open AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_map_open INSTEAD OF INSERT ON ecs_map_open BEGIN
  SELECT ecs_fail('no level was read: give one file to temp.level first')
  WHERE (SELECT count(*) <> 1 OR count(value) <> 1 FROM ecs_map_input WHERE name = 'data');
  SELECT ecs_fail('temp.level: ' || fault) FROM (SELECT CASE
    WHEN name IN ('data', 'name', 'level_name', 'skip') THEN NULL
    WHEN name = 'prefer' THEN
      iif(lower(value) IN (SELECT lower(name) FROM ecs_components), NULL, 'prefer must name a component or a grid')
    WHEN name IN ('mode', 'mtime', 'level') AND typeof(value) = 'integer' THEN NULL  -- the rest of fsdir
    WHEN name = 'unit' THEN iif(value > 0 AND value < 9e999, NULL, 'unit must be a number of pixels above 0')
    WHEN name IN ('offset_x', 'offset_y') THEN iif(typeof(value) = 'integer', NULL, name || ' must be an integer')
    ELSE format('unknown column %Q: the options are level_name, skip, prefer, unit, offset_x and offset_y', name)
    END AS fault FROM ecs_map_input) WHERE fault NOT NULL;
  INSERT INTO ecs_map_file(source, data) SELECT '', value FROM ecs_map_input WHERE name = 'data';
  SELECT ecs_fail('the file ' || fault) FROM ecs_map_file WHERE fault NOT NULL;
END;

-- ecs_exec hides readfile from programs that lack it, until a map needs a second file.
CREATE TEMP TRIGGER IF NOT EXISTS ecs_map_fetch AFTER INSERT ON ecs_map_file WHEN new.data IS NULL BEGIN
  SELECT ecs_exec(format('UPDATE temp.ecs_map_file SET data = readfile(%Q) WHERE rowid = %d',
    iif(new.source GLOB '/*' OR new.source GLOB '?:*', '',
        rtrim(file_name, replace(replace(file_name, '/', ''), '\', ''))) || new.source, new.rowid))
  FROM ecs_map_option WHERE file_name NOT NULL;
END;

-- Fails with every node's fault, if there is any.
CREATE TEMP VIEW IF NOT EXISTS ecs_map_report AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_map_report INSTEAD OF INSERT ON ecs_map_report BEGIN
  SELECT ecs_fail(group_concat(line, char(10)) || iif(count(names) = 0, '', char(10) ||
    format('To leave these out, give temp.level the column %Q AS skip', group_concat(DISTINCT names))))
  FROM (
    SELECT min(node.path), ifnull(node.place, owner.place || format(', %s %Q', node.role, node.name || node.member))
      || iif(count(*) > 1, format(' (and %d more)', count(*) - 1), '') || ': ' || node.fault AS line,
      group_concat(DISTINCT replace(node.name, ',', ' ')) AS names
    FROM ecs_map_node node
    LEFT JOIN ecs_map_node owner ON owner.path = node.path AND owner.role IN ('map', 'layer', 'tiles', 'object')
    WHERE node.fault NOT NULL GROUP BY node.fault, iif(node.place IS NULL, node.name, '') ORDER BY 1, 2 LIMIT 20)
  HAVING count(*) > 0;
END;

-- ---- Matching nodes to the world ----

CREATE TEMP VIEW IF NOT EXISTS ecs_map_find_slots AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_map_find_slots INSTEAD OF INSERT ON ecs_map_find_slots BEGIN
  INSERT INTO ecs_map_slot(scope, name, rank, component, field, type)
  WITH
  field AS MATERIALIZED (
    SELECT kind, component, f.name, type, row_number() OVER (PARTITION BY component ORDER BY f.offset) AS number
    FROM ecs_fields f JOIN ecs_components c ON c.name = component
    WHERE kind <> 'grid' OR component IN (SELECT component FROM ecs_keys GROUP BY component HAVING count(*) > 1)),
  template(name, scope) AS MATERIALIZED (SELECT name, 'template ' || name FROM ecs_components WHERE kind = 'template'),
  own AS (
    SELECT 'template ' || template AS scope, field.* FROM ecs_template_components JOIN field USING (component)
    UNION ALL SELECT kind, * FROM field WHERE kind IN ('grid', 'singleton')),
  item AS (
    SELECT * FROM field WHERE kind = 'relation' AND number > 1 AND lower(name) <> 'ordinal'
    AND component IN (SELECT component FROM field WHERE number = 1 AND type = 'ENTITY'))
  SELECT 'class', name, 1, name, NULL, NULL FROM template
  UNION ALL SELECT scope, component || '.' || name, 1, component, name, type FROM own
  UNION ALL SELECT scope, name, iif(lower(component) = lower(prefer), 1, 2), component, name, type
    FROM own, ecs_map_option
  UNION ALL SELECT scope, component, 3, component, name, type FROM own WHERE kind = 'grid' AND number = 1
  UNION ALL SELECT 'flips ' || component || '.' || field.name, 'flip', 1, component, flip.name, flip.type
    FROM field JOIN field flip USING (component) WHERE lower(flip.name) = lower(field.name) || '_flip'
  -- Rank 3 adds a component or a tag that the template lacks.
  UNION ALL SELECT scope, component || '.' || field.name, 3, component, field.name, type
    FROM template, field WHERE kind = 'component'
  UNION ALL SELECT scope, tag.name, 3, tag.name, NULL, 'BOOL' FROM template, ecs_components tag
    WHERE kind = 'component' AND size = 0
  UNION ALL SELECT scope, column1, 4, 'ecs_entities', column2, column3 FROM template, (VALUES
    ('name', 'name', 'TEXT'), ('ecs_name', 'name', 'TEXT'),
    ('ecs_parent', 'parent', 'ENTITY'), ('ecs_enabled', 'enabled', 'BOOL'))
  UNION ALL SELECT 'list', component || '.' || name, 1, component, name, type FROM item
  UNION ALL SELECT 'list', component, number, component, name, type FROM item
  UNION ALL SELECT 'skip', trim(value), 1, NULL, NULL, NULL
    FROM ecs_map_option, json_each('[' || replace(json_quote('' || skip), ',', '","') || ']') WHERE trim(value) <> '';

  INSERT INTO ecs_map_name
  SELECT name FROM ecs_map_slot UNION SELECT 'flip'
  UNION SELECT name FROM ecs_map_node UNION SELECT name || member FROM ecs_map_node;
  UPDATE ecs_map_slot SET key = (SELECT key FROM ecs_map_name WHERE name = ecs_map_slot.name);
END;

-- Drops the skipped nodes, and gives a slot or a fault to each node that has a scope.
CREATE TEMP VIEW IF NOT EXISTS ecs_map_bind AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_map_bind INSTEAD OF INSERT ON ecs_map_bind BEGIN
  UPDATE ecs_map_node SET component = best.component, field = best.field, field_type = best.type,
    fault = ifnull(fault, iif(ties = 1, NULL, format('it could be any of %s: %s', choices, iif(role = 'attribute',
      format('give temp.level a column such as %Q AS prefer', best.component), 'give it one of those names'))))
  FROM (
    SELECT id, component, field, type, count(*) AS ties,
      group_concat(component || ifnull('.' || field, ''), ', ') AS choices
    FROM (
      SELECT node.id, slot.component, slot.field, slot.type,
        rank() OVER (PARTITION BY node.id ORDER BY slot.rank, lower(slot.name) <> lower(name.name)) AS standing
      FROM ecs_map_node node CROSS JOIN ecs_map_name name CROSS JOIN ecs_map_slot slot
      WHERE node.component IS NULL AND name.name = node.name || node.member
        AND slot.scope = node.scope AND slot.key = name.key
        AND (node.role <> 'attribute' OR slot.rank <> 3 OR node.ordinal NOT NULL))
    WHERE standing = 1 GROUP BY id) best
  WHERE best.id = ecs_map_node.id;

  DELETE FROM ecs_map_node WHERE id IN (
    WITH skipped AS MATERIALIZED (
      SELECT id, path, role FROM ecs_map_node
      WHERE name IN (SELECT name.name FROM ecs_map_name name JOIN ecs_map_slot USING (key) WHERE scope = 'skip')
        OR scope NOT NULL AND component IS NULL
          AND (optional AND fault IS NULL OR EXISTS (SELECT * FROM ecs_map_slot WHERE scope = 'skip' AND key = '*')))
    SELECT id FROM skipped UNION ALL
    SELECT inside.id FROM skipped CROSS JOIN ecs_map_node inside
    WHERE skipped.role IN ('layer', 'tiles', 'object') AND inside.path BETWEEN skipped.path AND skipped.path || '~');

  UPDATE ecs_map_node SET fault = CASE
    WHEN scope = 'class' THEN format('no template is called %Q: declare one, or change the object''s class', name)
    WHEN scope = 'grid' THEN format('no grid has a field called %Q: add one, or rename the layer', name)
    WHEN role = 'flips' THEN format('some tiles are flipped or rotated: add the field %s_flip', substr(scope, 7))
    WHEN scope = 'list'
      THEN format('a list needs a relation called %Q, with an ENTITY first and a field for each part of an item', name)
    WHEN ordinal NOT NULL THEN 'only an object can have a list'
    WHEN scope = 'singleton' THEN 'no singleton has such a field: add one'
    ELSE format('the %s has no such field: add one', scope)
    END
  WHERE scope NOT NULL AND component IS NULL AND fault IS NULL;
END;

CREATE TEMP VIEW IF NOT EXISTS ecs_map_match AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_map_match INSTEAD OF INSERT ON ecs_map_match BEGIN
  INSERT INTO ecs_map_find_slots VALUES (1);

  -- Layers and objects go first, because their slots are the scopes of the other nodes.
  UPDATE ecs_map_node SET scope = 'class' WHERE role = 'object';
  UPDATE ecs_map_node SET scope = 'grid',
    (value, optional) = (SELECT max(value), count(*) = 0 FROM ecs_map_cell WHERE path = ecs_map_node.path)
  WHERE role = 'tiles';
  INSERT INTO ecs_map_bind VALUES (1);

  -- A BOOL field says only whether a cell has a tile.
  UPDATE ecs_map_node SET value = value > 0 WHERE role = 'tiles' AND field_type = 'BOOL';
  INSERT INTO ecs_map_node(path, role, name, place, x, y, width, height, scope, value, optional)
  SELECT path, 'flips', 'flip', place, layer.x, layer.y, width, height, 'flips ' || component || '.' || field,
    max(flip), field_type = 'BOOL' OR NOT total(flip)
  FROM ecs_map_node layer LEFT JOIN ecs_map_cell USING (path) WHERE role = 'tiles' AND component NOT NULL GROUP BY path;
  UPDATE ecs_map_node SET scope = CASE
    WHEN owner.role <> 'object' THEN iif(ecs_map_node.ordinal IS NULL, 'singleton', 'none')
    WHEN owner.component NOT NULL THEN iif(ecs_map_node.ordinal IS NULL, 'template ' || owner.component, 'list')
    END
  FROM ecs_map_node owner WHERE ecs_map_node.role IN ('property', 'attribute')
    AND owner.path = ecs_map_node.path AND owner.role IN ('map', 'layer', 'tiles', 'object');
  INSERT INTO ecs_map_bind VALUES (1);

  -- A property wins over an attribute that goes to the same field.
  DELETE FROM ecs_map_node WHERE role = 'attribute' AND EXISTS (
    SELECT * FROM ecs_map_node p WHERE p.path = ecs_map_node.path AND p.role = 'property'
    AND p.component = ecs_map_node.component AND p.field = ecs_map_node.field);

  -- Turn pixels into the world's units. An integer field gets the cell that a position is in.
  UPDATE ecs_map_node SET x = x + offset_x, y = y + offset_y FROM ecs_map_option WHERE role IN ('tiles', 'flips');
  UPDATE ecs_map_node SET value = (value + shift * tile) * 1.0 / ifnull(unit, tile)
  FROM (
    SELECT column1 AS measure, unit, iif(column2, width, height) AS tile,
      CASE column1 WHEN 'x' THEN offset_x WHEN 'y' THEN offset_y ELSE 0 END AS shift
    FROM (VALUES ('x', 1), ('y', 0), ('width', 1), ('height', 0)), ecs_map_option, ecs_map_node
    WHERE path = '/' AND role = 'map')
  WHERE type = measure;
  UPDATE ecs_map_node SET value = floor(value) WHERE type IN ('x', 'y') AND field_type LIKE '%INT%';
END;

-- ---- Checking and writing ----

CREATE TEMP VIEW IF NOT EXISTS ecs_map_check AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_map_check INSTEAD OF INSERT ON ecs_map_check BEGIN
  UPDATE ecs_map_node SET fault = found FROM (
    SELECT id AS checked, CASE
      WHEN rivals > 1 THEN format('%s all go to %s: rename one', rival_names, target)
      WHEN repeats > 1 AND target IN (
          SELECT component || '.' || max(iif(position > 0, name, NULL)) FROM ecs_keys
          GROUP BY component HAVING count(*) = 2)
        THEN format('it lists %Q twice, and %s is in the key: remove one, or change the key', value, target)
      WHEN field_type = 'ENTITY' AND type <> 'reference'
        THEN format('%s is an ENTITY: make the property a reference to an object', target)
      WHEN field_type = 'ENTITY' THEN CASE (SELECT count(*) FROM ecs_map_node WHERE reference = node.value)
        WHEN 1 THEN NULL
        WHEN 0 THEN iif(value = 0, NULL,
          format('it refers to %Q, which is deleted, skipped or in another level: %s', value,
          iif(typeof(value) = 'text', 'make ' || target || ' TEXT to keep that iid', 'choose another object')))
        ELSE format('it refers to %Q, which is the id of several objects: cut and paste one of them', value) END
      WHEN type = 'reference' AND (field_type <> 'TEXT' OR typeof(value) <> 'text')
        THEN format('it is a reference: make %s an ENTITY', target)
      WHEN target = 'ecs_entities.name' AND value <> '' AND (namesakes > 1 OR ecs_entity('' || value))
        THEN format('another entity is also called %Q: rename the object, or give the template a field called name',
          value)
      WHEN value = '' OR NOT (bits OR field_type LIKE 'FLOAT%') THEN NULL
      WHEN CAST(value AS NUMERIC) <> value OR abs(value + 0.0) > iif(field_type = 'FLOAT32', 3.4e38, 1.79e308)
        OR bits AND (value + 0 <> CAST(value + 0 AS INT) OR (value + 0) >> (bits - signed) NOT IN (0, -signed))
        THEN format('cannot store %!.40Q in %s, which is %s: change the value or the type', value, target, field_type)
      END AS found
    FROM (
      SELECT id, type, value, field_type, component || ifnull('.' || field, '') AS target,
        field_type LIKE 'INT%' AS signed,
        iif(field_type = 'BOOL', 1, CAST(ltrim(field_type, 'UINT') AS INT)) AS bits,
        count(*) OVER same_slot AS rivals, group_concat(quote(name || member), ' and ') OVER same_slot AS rival_names,
        count(*) OVER (PARTITION BY component, field, value) AS namesakes,
        count(ordinal) OVER (PARTITION BY component, field, value, path) AS repeats
      FROM ecs_map_node WHERE field_type NOT NULL
      WINDOW same_slot AS (PARTITION BY component, field, ordinal, iif(scope IN ('grid', 'singleton'), '', path))) node)
  WHERE id = checked AND fault IS NULL AND found NOT NULL;

  UPDATE ecs_map_node SET fault = (
    SELECT CASE
      WHEN ecs_map_node.x <> round(ecs_map_node.x) OR ecs_map_node.y <> round(ecs_map_node.y)
        THEN 'its offset is not a whole number of cells: change the offset of the layer or its group'
      WHEN x0 < 0 OR y0 < 0
        THEN format('its tiles start at (%d, %d), and grids at (0, 0): move them, or '
          || 'give temp.level the columns %d AS offset_x, %d AS offset_y',
          x0, y0, offset_x - min(x0, 0), offset_y - min(y0, 0))
      WHEN x1 >= sizes ->> 0 OR y1 >= sizes ->> 1
        THEN format('it needs %d by %d cells, and the grid %s has %d by %d: enlarge the grid',
          x1 + 1, y1 + 1, ecs_map_node.component, sizes ->> 0, sizes ->> 1)
      WHEN z1 >= ifnull(sizes ->> 2, 1)
        THEN format('it stacks %d tiles in a cell: give the grid %s a third axis of that size',
          z1 + 1, ecs_map_node.component)
      END
    FROM ecs_map_option,
      (SELECT json_group_array(size) AS sizes FROM ecs_keys WHERE component = ecs_map_node.component),
      (SELECT min(c.x) + ecs_map_node.x AS x0, min(c.y) + ecs_map_node.y AS y0,
              max(c.x) + ecs_map_node.x AS x1, max(c.y) + ecs_map_node.y AS y1, max(z) AS z1
       FROM ecs_map_cell c WHERE c.path = ecs_map_node.path))
  WHERE role = 'tiles' AND fault IS NULL;
END;

CREATE TEMP VIEW IF NOT EXISTS ecs_map_write AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_map_write INSTEAD OF INSERT ON ecs_map_write BEGIN
  -- Reset the field within the layer's box, then set the cells that have tiles.
  SELECT ecs_exec(
    format('UPDATE main."%w" SET "%w" = %s WHERE "%w" BETWEEN %d AND %d AND "%w" BETWEEN %d AND %d;',
      component, field, quote(default_value), axes ->> 0, x, x + width - 1, axes ->> 1, y, y + height - 1) ||
    format('UPDATE main."%w" AS grid SET "%w" = %s FROM temp.ecs_map_cell c '
      || 'WHERE c.path = %Q AND grid."%w" = c.x + %d AND grid."%w" = c.y + %d',
      component, field, iif(role = 'flips', 'c.flip', iif(field_type = 'BOOL', '1', 'c.value')),
      path, axes ->> 0, x, axes ->> 1, y) ||
    iif(axes ->> 2 IS NULL, '', format(' AND grid."%w" = c.z', axes ->> 2)))
  FROM ecs_map_node node JOIN ecs_fields f USING (component)
  JOIN (SELECT component, json_group_array(name) AS axes FROM ecs_keys GROUP BY component) USING (component)
  WHERE role IN ('tiles', 'flips') AND f.name = field;

  -- Spawn every object before setting any reference, so that references can go forwards and in cycles.
  -- A NOT NULL field needs a value in the meantime, so then the root node gets an entity to stand in.
  UPDATE ecs_map_node SET entity = ecs_spawn() WHERE role = 'map' AND EXISTS (
    SELECT * FROM ecs_map_node p JOIN main.sqlite_schema declared ON declared.name = p.component
    WHERE p.field_type = 'ENTITY' AND sql LIKE '%NOT%NULL%');
  -- quote() keeps all the digits of a real, which json_quote() doesn't.
  UPDATE ecs_map_node SET entity = ecs_spawn(component, (
    SELECT '{' || ifnull(group_concat(part), '') || '}' FROM (
      SELECT iif(component = 'ecs_entities', group_concat('"ecs_' || field || '":' || literal),
        json_quote(component) || ':{'
          || ifnull(group_concat(json_quote(field) || ':' || literal) FILTER (WHERE field NOT NULL), '') || '}') AS part
      FROM (
        SELECT component, field, CASE
          WHEN field_type = 'ENTITY'
            THEN (SELECT ifnull(entity, 'null') FROM ecs_map_node WHERE path = '/' AND role = 'map')
          WHEN typeof(value) = 'text' THEN json_quote(value)
          ELSE quote(value) END AS literal
        FROM ecs_map_node p WHERE p.path = ecs_map_node.path AND scope LIKE 'template %')
      GROUP BY component)))
  WHERE role = 'object';
  UPDATE ecs_map_node SET value = (SELECT entity FROM ecs_map_node target WHERE target.reference = ecs_map_node.value)
  WHERE field_type = 'ENTITY';

  SELECT ecs_exec(iif(p.field IS NULL, format('DELETE FROM main."%w"', p.component),
                      format('UPDATE main."%w" SET "%w" = %s', p.component, p.field, quote(p.value)))
                  || iif(p.scope = 'singleton', '', ' WHERE entity = ' || object.entity))
  FROM ecs_map_node p LEFT JOIN ecs_map_node object ON object.path = p.path AND object.role = 'object'
  WHERE p.scope = 'singleton'
    OR p.scope LIKE 'template %' AND (p.field_type = 'ENTITY' OR p.field IS NULL AND NOT p.value);

  SELECT ecs_exec(format('INSERT INTO main."%w"("%w"%s, %s) VALUES (%d%s, %s)', p.component,
    owner, iif(numbered, ', ordinal', ''), group_concat(format('"%w"', p.field)),
    object.entity, iif(numbered, ', ' || p.ordinal, ''), group_concat(quote(p.value))))
  FROM ecs_map_node p CROSS JOIN ecs_map_node object ON object.path = p.path AND object.role = 'object'
  JOIN (SELECT component, max(iif(f.offset = 0, name, NULL)) AS owner, max(lower(name) = 'ordinal') AS numbered
        FROM ecs_fields f GROUP BY component) relation ON relation.component = p.component
  WHERE p.scope = 'list' GROUP BY p.path, p.component, p.ordinal;

  SELECT ecs_destroy(entity) FROM ecs_map_node WHERE role = 'map' AND entity NOT NULL;
END;

-- The last step of a loader.
CREATE TEMP VIEW IF NOT EXISTS ecs_map_spawn AS SELECT 1;
CREATE TEMP TRIGGER IF NOT EXISTS ecs_map_spawn INSTEAD OF INSERT ON ecs_map_spawn BEGIN
  UPDATE ecs_map_node SET json = NULL WHERE json NOT NULL;
  INSERT INTO ecs_map_match VALUES (1);
  INSERT INTO ecs_map_check VALUES (1);
  INSERT INTO ecs_map_report VALUES (1);
  INSERT INTO ecs_map_write VALUES (1);
  DELETE FROM ecs_map_input;
  DELETE FROM ecs_map_file;
  DELETE FROM ecs_map_node;
  DELETE FROM ecs_map_cell;
  DELETE FROM ecs_map_slot;
  DELETE FROM ecs_map_name;
END;
