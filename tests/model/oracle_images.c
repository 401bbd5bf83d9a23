/* The model's checkpoints and snapshots, which are both stored as images. A rewind, load, import or
 * clone first unpacks an image into the attached database `old`, and then copies rows from
 * there. */
#include "model/oracle.h"

#include <string.h>

/* The tables that are restored by a plain copy, in this order, after the entities. */
static const char *const plain_tables[] = {
    "slots", "pages", "position", "velocity",  "health",   "link", "label", "frozen", "glow",
    "kinds", "game",  "stamps",   "ecs_world", "removals", "hit",  "stock", "quest",  "diary"};

static sqlite3 *images;
static char image_query[16384];

void oracle_images_open(sqlite3 *oracle)
{
    static const char tables[] = "FROM main.sqlite_schema t WHERE type = 'table'";
    images = open_database(":memory:");
    must(images, "CREATE TABLE images(name PRIMARY KEY, sql)");
    must(oracle, "ATTACH ':memory:' AS old; CREATE TEMP TABLE copies(was PRIMARY KEY, now);"
                 "CREATE TEMP TABLE heirs(was, now)");
    must(oracle, "%s",
         must(oracle,
              "SELECT format('CREATE TABLE old.%%s AS SELECT * FROM %%s WHERE 0;', name, "
              "name) %s",
              tables));
    sqlite3_snprintf(
        sizeof image_query, image_query, "%s",
        must(oracle,
             "SELECT format('SELECT ''DELETE FROM old.%%s;'' || ifnull(''INSERT INTO old.%%s "
             "VALUES '' || group_concat(''('' || %%s || '')'') || '';'', '''') FROM main.%%s;', "
             "name, "
             "name, (SELECT group_concat('quote(' || name || ')', ' || '','' || ') FROM "
             "pragma_table_info(t.name)), name) %s",
             tables));
}

void oracle_images_close(void)
{
    close_connection(images);
}

const char *oracle_image(sqlite3 *oracle)
{
    return must(oracle, "%s", image_query);
}

bool oracle_save_image(sqlite3 *oracle, const char *name, const char *unused)
{
    (void)unused;
    must(images, "REPLACE INTO images VALUES (%Q, %Q)", name, oracle_image(oracle));
    return true;
}

/* The name is a GLOB pattern. */
bool oracle_discard_images(sqlite3 *oracle, const char *name, const char *unused)
{
    (void)oracle;
    (void)unused;
    must(images, "DELETE FROM images WHERE name GLOB %Q", name);
    return sqlite3_changes(images) > 0;
}

static bool unpack(sqlite3 *oracle, const char *name)
{
    const char *image = must(images, "SELECT sql FROM images WHERE name = %Q", name);
    must(oracle, "%s", image);
    return *image != '\0';
}

/* Replaces the state with that in `old`. The table `heirs` maps each spare table in `old` to the
 * current one that receives its rows. */
static void restore_rows(sqlite3 *oracle)
{
    must(oracle,
         "DELETE FROM ecs_entities; DELETE FROM slots;"
         "INSERT INTO ecs_entities SELECT entity, name, NULL, enabled FROM old.ecs_entities;"
         "UPDATE main.ecs_entities SET parent = o.parent FROM old.ecs_entities o"
         "  WHERE o.entity = main.ecs_entities.entity AND o.parent NOT NULL;"
         "INSERT INTO spare_rows SELECT entity, now, a, iif(wide, b, 7) FROM old.spare_rows r"
         "  JOIN heirs ON was = r.spare JOIN main.spares s ON s.spare = now");
    for (size_t i = 0; i < COUNT_OF(plain_tables); i++)
        must(oracle, "DELETE FROM %s; INSERT INTO %s SELECT * FROM old.%s", plain_tables[i],
             plain_tables[i], plain_tables[i]);
    must(oracle, "DELETE FROM cells; INSERT INTO cells SELECT * FROM old.cells WHERE inside(x, y)");
    must(oracle, "UPDATE ecs_systems SET elapsed = 0, waited = 0, seen = 0;"
                 "UPDATE main.ecs_systems AS s SET (elapsed, waited, seen, enabled) ="
                 "  (o.elapsed, o.waited, o.seen, o.enabled)"
                 "  FROM old.ecs_systems o WHERE o.name = s.name;"
                 "UPDATE main.ecs_phases AS p SET elapsed = o.elapsed"
                 "  FROM old.ecs_phases o WHERE o.name = p.name");
}

bool oracle_rewind(sqlite3 *oracle, const char *name, const char *unused)
{
    (void)unused;
    if (!unpack(oracle, name))
        return false;
    must(oracle, "DELETE FROM heirs; INSERT INTO heirs SELECT o.spare, s.spare"
                 "  FROM old.spares o, main.spares s WHERE o.spare = s.spare OR (o.name = s.name"
                 "  AND o.spare NOT IN (SELECT spare FROM main.spares)"
                 "  AND s.spare NOT IN (SELECT spare FROM old.spares))");
    restore_rows(oracle);
    return true;
}

/* Unpacks an image as a snapshot: tables are matched by name, and missing ones are added. Returns
 * false if there is no such image, or if a field would be lost without `drop_unknown`. */
static bool unpack_file(sqlite3 *oracle, const char *name, bool drop_unknown)
{
    if (!unpack(oracle, name) ||
        (!drop_unknown &&
         must_integer(oracle, "SELECT count(*) FROM old.spares o JOIN main.spares s "
                              "USING (name) WHERE o.wide > s.wide")))
        return false;
    must(oracle, "DELETE FROM old.glow; DELETE FROM heirs;"
                 "INSERT OR IGNORE INTO spares SELECT random(), name, wide FROM old.spares;"
                 "INSERT INTO heirs SELECT o.spare, s.spare"
                 "  FROM old.spares o JOIN main.spares s USING (name)");
    return true;
}

bool oracle_load(sqlite3 *oracle, const char *name, const char *drop_unknown)
{
    bool drops = strcmp(drop_unknown, "1") == 0;
    if (!unpack_file(oracle, name, drops) ||
        (!drops && must_integer(oracle, "SELECT count(*) FROM old.cells WHERE NOT inside(x, y)")))
        return false;
    must(oracle, "INSERT OR IGNORE INTO ecs_systems SELECT * FROM old.ecs_systems");
    restore_rows(oracle);
    return true;
}

/* Spawns an empty entity for each one that the query `originals` selects, in the pages of the same
 * template, and records the pairs in the table `copies`. */
static void spawn_copies(sqlite3 *oracle, const char *originals)
{
    must(oracle, "DELETE FROM born; DELETE FROM copies; INSERT INTO copies(was) %s", originals);
    for (int count = sqlite3_changes(oracle), n = 1; n <= count; n++) {
        const char *kind =
            must(oracle,
                 "SELECT kind FROM copies JOIN old.pages ON page = "
                 "(was & 0xffffffff) / 1024 WHERE copies.rowid = %d AND kind NOT NULL",
                 n);
        oracle_spawn_bare(oracle, *kind ? kind : NULL, 1);
    }
    must(oracle, "UPDATE copies SET now = entity FROM born WHERE n = copies.rowid");
}

#define COPY_OF(column) "ifnull((SELECT now FROM copies WHERE was = " column "), " column ")"
#define COPY_ROWS(table, columns) \
    "INSERT INTO " table " SELECT now" columns " FROM old." table " JOIN copies ON was = entity;"

static void copy_entities(sqlite3 *oracle, const char *originals)
{
    static const char *const copying[] = {
        COPY_ROWS("position", ", x, y"),
        COPY_ROWS("velocity", ", dx"),
        COPY_ROWS("health", ", hp, team"),
        COPY_ROWS("link", ", " COPY_OF("target") ", " COPY_OF("owner")),
        COPY_ROWS("label", ", words, data"),
        COPY_ROWS("frozen", ""),
        COPY_ROWS("glow", ", level"),
        COPY_ROWS("kinds", ", kind"),
        COPY_ROWS("spare_rows", ", (SELECT now FROM heirs WHERE was = spare), a, b")};
    spawn_copies(oracle, originals);
    for (size_t i = 0; i < COUNT_OF(copying); i++)
        must(oracle, "%s", copying[i]);
    must(oracle,
         "UPDATE main.ecs_entities AS e SET enabled = o.enabled, parent = %s"
         "  FROM old.ecs_entities o JOIN copies c ON c.was = o.entity WHERE c.now = e.entity",
         COPY_OF("o.parent"));
}

bool oracle_import(sqlite3 *oracle, const char *name, const char *unused)
{
    (void)unused;
    if (!unpack_file(oracle, name, false))
        return false;
    copy_entities(oracle, "SELECT entity FROM old.ecs_entities ORDER BY entity");
    must(oracle, "UPDATE OR IGNORE main.ecs_entities AS e SET name = o.name"
                 "  FROM old.ecs_entities o JOIN copies ON was = o.entity WHERE now = e.entity");
    return true;
}

/* Copies get their ids level by level, and siblings in order of index. */
bool oracle_clone(sqlite3 *oracle, const char *entity, const char *unused)
{
    (void)unused;
    if (!must_integer(oracle, "SELECT alive(%s)", entity))
        return false;
    must(oracle, "%s DELETE FROM heirs; INSERT INTO heirs SELECT spare, spare FROM spares",
         oracle_image(oracle));
    copy_entities(oracle,
                  text("WITH tree(e, path) AS (SELECT %s, '' UNION ALL SELECT entity, path || "
                       "format('%%08x', entity & 0xffffffff) FROM tree JOIN ecs_entities ON "
                       "parent = e) SELECT e FROM tree ORDER BY length(path), path",
                       entity));
    return true;
}
