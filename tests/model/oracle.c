/* The model's tables, and how it hands out ids. */
#include "model/oracle.h"

#include <stdlib.h>
#include <string.h>

#define KEY "entity INTEGER PRIMARY KEY CHECK (alive(entity))"

static const char state_tables[] =
    "CREATE TABLE ecs_entities(entity INTEGER PRIMARY KEY CHECK (unused(entity)), name TEXT UNIQUE,"
    "  parent INT CHECK (parent IS NULL OR alive(parent) AND NOT descends(parent, entity)),"
    "  enabled INT NOT NULL DEFAULT 1);"
    "CREATE UNIQUE INDEX one_in_each_slot ON ecs_entities(entity & 0xffffffff);"
    "CREATE INDEX children ON ecs_entities(parent);"
    "CREATE TABLE slots(slot INTEGER PRIMARY KEY, generation);"
    "CREATE TABLE pages(page INTEGER PRIMARY KEY, kind);"
    "CREATE TABLE position(" KEY ", x REAL NOT NULL DEFAULT 0, y REAL NOT NULL DEFAULT 0);"
    "CREATE TABLE velocity(" KEY ", dx REAL NOT NULL DEFAULT 1);"
    "CREATE TABLE health(" KEY ", hp INT NOT NULL DEFAULT 60"
    "  CHECK (typeof(hp) = 'integer' AND hp BETWEEN -32768 AND 32767),"
    "  team INT NOT NULL DEFAULT 0 CHECK (team BETWEEN 0 AND 255));"
    "CREATE TABLE link(" KEY ", target INT CHECK (target IS NULL OR alive(target)),"
    "  owner INT CHECK (owner IS NULL OR alive(owner)));"
    "CREATE TABLE label(" KEY ", words TEXT, data BLOB);"
    "CREATE TABLE frozen(" KEY ");"
    "CREATE TABLE glow(" KEY ", level INT NOT NULL DEFAULT 0);"
    "CREATE TABLE kinds(entity, kind, PRIMARY KEY (entity, kind));"
    "CREATE TABLE game(score INT NOT NULL DEFAULT 0, contacts INT NOT NULL DEFAULT 3);"
    "CREATE TABLE hit(target INT, amount INT, tick, run);"
    "CREATE TABLE ecs_world(tick, time REAL, seed, run, tick_run);"
    "CREATE TABLE stamps(entity INTEGER PRIMARY KEY, hp, team, added, changed);"
    "CREATE TABLE removals(entity, added, removed);"
    "CREATE TABLE ecs_phases(name PRIMARY KEY, priority, interval REAL, elapsed REAL DEFAULT 0);"
    "CREATE TABLE ecs_systems(name PRIMARY KEY, sql, phase, priority, interval REAL,"
    "  every DEFAULT 1, enabled DEFAULT 1, include_disabled DEFAULT 0,"
    "  elapsed REAL DEFAULT 0, waited DEFAULT 0, seen DEFAULT 0);"
    /* The spare tables are those that actions create and drop. Only a `wide` one has field b. */
    "CREATE TABLE spares(spare INTEGER PRIMARY KEY, name UNIQUE, wide);"
    "CREATE TABLE spare_rows(entity CHECK (alive(entity)), spare, a, b DEFAULT 7,"
    "  PRIMARY KEY (entity, spare));"
    "INSERT INTO game DEFAULT VALUES;"
    "INSERT INTO ecs_world VALUES (0, 0, 0, 0, 0);"
    "INSERT INTO ecs_phases(name, priority) VALUES"
    "  ('input', 100), ('update', 200), ('physics', 250), ('render', 300)";

static const char triggers[] =
    "PRAGMA recursive_triggers = ON;"
    "CREATE TRIGGER destroy AFTER DELETE ON ecs_entities BEGIN"
    "  REPLACE INTO slots VALUES (old.entity & 0xffffffff, (old.entity >> 32) + 1);"
    "  DELETE FROM position WHERE entity = old.entity;"
    "  DELETE FROM velocity WHERE entity = old.entity;"
    "  DELETE FROM health WHERE entity = old.entity;"
    "  DELETE FROM link WHERE entity = old.entity;"
    "  DELETE FROM label WHERE entity = old.entity;"
    "  DELETE FROM frozen WHERE entity = old.entity;"
    "  DELETE FROM glow WHERE entity = old.entity;"
    "  DELETE FROM kinds WHERE entity = old.entity;"
    "  DELETE FROM spare_rows WHERE entity = old.entity;"
    "  DELETE FROM stock WHERE owner = old.entity;"
    "  DELETE FROM quest WHERE giver = old.entity;"
    "  DELETE FROM diary WHERE about = old.entity;"
    "  DELETE FROM cells WHERE guard = old.entity;"
    "  UPDATE link SET target = NULL WHERE target = old.entity;"
    "  UPDATE stock SET maker = NULL WHERE maker = old.entity;"
    "  UPDATE cells SET claim = NULL WHERE claim = old.entity;"
    "  DELETE FROM ecs_entities WHERE parent = old.entity;"
    "  DELETE FROM ecs_entities WHERE entity IN (SELECT entity FROM link WHERE owner = old.entity);"
    "END;"
    "CREATE TRIGGER stamp_event AFTER INSERT ON hit WHEN new.run IS NULL BEGIN"
    "  UPDATE hit SET (tick, run) = (SELECT tick, run FROM ecs_world) WHERE rowid = new.rowid;"
    "END;"
    "CREATE TRIGGER restart_system AFTER UPDATE OF interval ON ecs_systems"
    "  WHEN (old.interval IS NULL) != (new.interval IS NULL) BEGIN"
    "  UPDATE ecs_systems SET elapsed = 0, waited = 0 WHERE name = new.name;"
    "END;"
    "CREATE TRIGGER restart_phase AFTER UPDATE OF interval ON ecs_phases"
    "  WHEN new.interval IS NULL BEGIN UPDATE ecs_phases SET elapsed = 0 WHERE name = new.name;"
    "END";

static const char working_tables[] =
    "PRAGMA temp_store = MEMORY;"
    "CREATE TEMP TABLE born(n INTEGER PRIMARY KEY, entity);"
    "CREATE TEMP TABLE running(dt REAL, since, until, hides);"
    "CREATE TEMP TABLE offsets(offset INTEGER PRIMARY KEY);"
    "WITH n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 1024)"
    "  INSERT INTO offsets SELECT i FROM n;"
    "CREATE TEMP VIEW shown AS SELECT entity FROM ecs_entities, running WHERE enabled OR NOT hides;"
    "CREATE TEMP VIEW new_hits AS SELECT hit.* FROM hit, running"
    "  WHERE run >= since AND run < until;"
    "CREATE TEMP VIEW bodies AS SELECT * FROM health CROSS JOIN position USING (entity);"
    "CREATE TEMP VIEW overlaps AS SELECT p.entity AS a, q.entity AS b FROM bodies p, bodies q"
    "  WHERE p.entity < q.entity AND (p.x - q.x) * (p.x - q.x) + (p.y - q.y) * (p.y - q.y)"
    "  <= (p.team + q.team) * (p.team + q.team)";

bool oracle_accepts(sqlite3 *oracle, const char *sql)
{
    outcome result = attempt(oracle, sql);
    if (result.code != SQLITE_OK && result.code != SQLITE_CONSTRAINT)
        fail("the model's own SQL is wrong: %s\n%.1000s", result.text, sql);
    return result.code == SQLITE_OK;
}

/* Mirrors the world's allocation of ids: it takes the lowest free slots in the pages of the
 * template `kind`, and then claims the lowest page that has no owner. */
void oracle_spawn_bare(sqlite3 *oracle, const char *kind, int64_t count)
{
    while (count > 0) {
        int64_t before = must_integer(oracle, "SELECT count(*) FROM born");
        must(oracle,
             "INSERT INTO born(entity) SELECT ifnull(generation, 0) << 32 | place FROM"
             "  (SELECT page, offset, page * 1024 + offset AS place FROM pages CROSS JOIN offsets"
             "   WHERE kind IS %Q) LEFT JOIN slots ON slot = place"
             "  WHERE place > 0 AND ifnull(generation, 0) < 1 << 21 AND NOT EXISTS"
             "  (SELECT 1 FROM ecs_entities WHERE entity & 0xffffffff = place)"
             "  ORDER BY page, offset LIMIT %lld;"
             "INSERT INTO ecs_entities(entity) SELECT entity FROM born WHERE n > %lld",
             kind, (long long)count, (long long)before);
        count -= sqlite3_changes(oracle);
        if (count > 0)
            must(oracle,
                 "INSERT INTO pages SELECT offset, %Q FROM offsets WHERE offset >= %d AND offset "
                 "NOT IN (SELECT page FROM pages) ORDER BY offset LIMIT 1",
                 kind, kind != NULL);
    }
}

static bool spawn(sqlite3 *oracle, const char *kind, const char *count)
{
    must(oracle, "DELETE FROM born");
    oracle_spawn_bare(oracle, kind, strtoll(count, NULL, 10));
    if (!kind)
        return true;
    bool dust = strcmp(kind, "dust") == 0;
    must(oracle,
         "INSERT INTO kinds SELECT entity, %Q FROM born;"
         "INSERT INTO position SELECT entity, 0, %d FROM born;"
         "INSERT INTO velocity SELECT entity, %d FROM born",
         kind, dust, dust ? 1 : 2);
    if (!dust)
        must(oracle, "INSERT INTO health(entity, team) SELECT entity, 1 FROM born");
    if (strcmp(kind, "boss") == 0)
        must(oracle, "INSERT INTO kinds SELECT entity, 'ship' FROM born;"
                     "INSERT INTO label(entity, words) SELECT entity, 'boss' FROM born;"
                     "INSERT INTO link(entity) SELECT entity FROM born");
    return true;
}

static bool refuse(sqlite3 *oracle, const char *condition, const char *unused)
{
    (void)oracle;
    (void)unused;
    return strcmp(condition, "0") == 0;
}

typedef struct command {
    const char *name;
    oracle_function *run;
} command;

static void call_command(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const command *called = sqlite3_user_data(context);
    if (!called->run(sqlite3_context_db_handle(context),
                     (const char *)sqlite3_value_text(arguments[0]),
                     count > 1 ? (const char *)sqlite3_value_text(arguments[1]) : NULL))
        sqlite3_result_error_code(context, SQLITE_CONSTRAINT);
}

/* A SQL function that runs a query. The model's CHECK constraints call these, because a CHECK may
 * not contain a subquery. */
typedef struct predicate {
    const char *name, *sql;
    sqlite3_stmt *statement;
} predicate;

static predicate predicates[] = {
    {"alive", "SELECT count(*) FROM main.ecs_entities WHERE entity = ?1", NULL},
    {"inside", "SELECT ?1 BETWEEN 0 AND columns - 1 AND ?2 BETWEEN 0 AND lines - 1 FROM main.shape",
     NULL},
    {"unused",
     "SELECT ?1 & 0xffffffff AND ?1 >> 32 < 1 << 21 AND ?1 >> 32 >= "
     "ifnull((SELECT generation FROM main.slots WHERE slot = ?1 & 0xffffffff), 0)",
     NULL},
    {"descends",
     "WITH up(e) AS (SELECT ?1 UNION SELECT parent FROM main.ecs_entities JOIN up ON entity = e) "
     "SELECT count(*) FROM up WHERE e = ?2",
     NULL}};

static void evaluate_predicate(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    predicate *called = sqlite3_user_data(context);
    if (!called->statement)
        sqlite3_prepare_v2(sqlite3_context_db_handle(context), called->sql, -1, &called->statement,
                           NULL);
    for (int i = 0; i < count; i++)
        sqlite3_bind_value(called->statement, i + 1, arguments[i]);
    if (sqlite3_step(called->statement) != SQLITE_ROW)
        fail("the model cannot answer %s", called->name);
    sqlite3_result_int(context, sqlite3_column_int(called->statement, 0));
    sqlite3_reset(called->statement);
}

sqlite3 *oracle_open(void)
{
    static command commands[] = {{"refuse", refuse},        {"spawn", spawn},
                                 {"clone", oracle_clone},   {"tick", oracle_tick},
                                 {"run", oracle_run},       {"keep", oracle_save_image},
                                 {"rewind", oracle_rewind}, {"discard", oracle_discard_images},
                                 {"load", oracle_load},     {"import", oracle_import}};
    sqlite3 *oracle = open_database(":memory:");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        sqlite3_create_function(oracle, commands[i].name, -1, SQLITE_UTF8, &commands[i],
                                call_command, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(predicates); i++)
        sqlite3_create_function(oracle, predicates[i].name, -1, SQLITE_UTF8 | SQLITE_INNOCUOUS,
                                &predicates[i], evaluate_predicate, NULL, NULL);
    must(oracle, "%s; %s; %s", state_tables, triggers, working_tables);
    oracle_create_relations_and_grid(oracle);
    oracle_images_open(oracle);
    return oracle;
}

void oracle_close(sqlite3 *oracle)
{
    for (size_t i = 0; i < COUNT_OF(predicates); i++) {
        sqlite3_finalize(predicates[i].statement);
        predicates[i].statement = NULL;
    }
    oracle_images_close();
    close_connection(oracle);
}
