/* Fuzzes ecs_define. An input is its text. */
#include "fuzz/support/harness.h"
#include "fuzz/support/tokens.h"

static const char seeds[] =
    "CREATE VIRTUAL TABLE health USING component(hp INT, team INT8, armour REAL DEFAULT 2);"
    "CREATE VIRTUAL TABLE subject USING template(ember, health(armour = 1))|"
    "CREATE VIRTUAL TABLE IF NOT EXISTS main.subject USING component(a INT, b INT);"
    "CREATE VIRTUAL TABLE near USING spatial(subject(a, b), frozen);|"
    "CREATE VIEW sight(a) AS SELECT max(x) FROM position; -- ;\n"
    "INSERT INTO ecs_systems(name, sql) VALUES ('one', 'UPDATE position SET y = (SELECT a FROM "
    "sight)'), ('two', 'DELETE FROM hit')|"
    "CREATE TEMP VIEW sight AS SELECT 1 AS a FROM sqlite_schema;"
    "CREATE VIRTUAL TABLE temp.subject USING query(SELECT a, hp FROM sight, health)|"
    "CREATE VIRTUAL TABLE subject USING relation(a INTEGER PRIMARY KEY, b TEXT);"
    "INSERT INTO subject(b) VALUES ('one'), ('two'); REPLACE INTO subject SELECT 1, count(*) FROM "
    "subject|"
    "CREATE VIRTUAL TABLE tile USING grid(y(64), x(2), amount REAL DEFAULT 9, label TEXT);"
    "CREATE VIRTUAL TABLE stock USING relation(label TEXT PRIMARY KEY, amount INT);"
    "INSERT INTO stock VALUES ('two', 2), ('one', 1); INSERT INTO diary(label) VALUES ('one')|"
    "INSERT OR REPLACE INTO ecs_phases VALUES ('late', 400, 0.5), ('update', 1, NULL);"
    "WITH n(i) AS (VALUES (1), (2)) INSERT INTO ecs_systems(name, phase, every, enabled, sql) "
    "SELECT i, 'late', i, 0, 'SELECT 1' FROM n|";

static const char *const token_classes[] = {
    "component|singleton|event|template|spatial|relation|grid|query|",
    ("position|velocity|health|frozen|game|hit|spark|ember|near|stock|quest|diary|tile|subject|"
     "sight|"),
    "ecs_systems|ecs_phases|",
    "INT|INT8|REAL|FLOAT32|TEXT|ENTITY|",
    "x|y|hp|team|armour|a|b|",
    "main|temp|",
    "REPLACE|IGNORE|FAIL|",
    "'one'|'two'|'late'|'update'|",
    NULL};

static const grammar language = {
    token_classes, "($)|$ $|\"$\"|'$'|[$]|main.$|$;|$ -- a\r\n|/* $ */|\xef\xbb\xbf$|",
    "IF NOT EXISTS|OR IGNORE|TEMP|, a INT|, tracked=true|, spark|, position(y = 2)|"
    "; CREATE VIEW sight AS SELECT 2 AS a|; CREATE VIRTUAL TABLE spark USING template(health)|"
    "; CREATE VIRTUAL TABLE position USING component(x REAL, y REAL, z REAL)|"
    "; INSERT INTO ecs_systems(name, sql) VALUES ('two', 'SELECT 2')|"};

static sqlite3 *db;
static uint64_t initial_fingerprint;

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_tokens(&language, data, size, max_size, seed);
}

sqlite3 *start_target(void)
{
    db = open_game();
    initial_fingerprint = fingerprint_of(db);
    add_seeds(seeds);
    return db;
}

static void require_no_second_change(const char *text)
{
    uint64_t fingerprint = fingerprint_of(db);
    size_t changes = 0;
    REQUIRE(sqecs_define(world_in(db), text, 0, &changes) == SQECS_OK, "the second time: %s",
            sqecs_message(world_in(db)));
    REQUIRE(changes == 0, "the second time makes %d changes", (int)changes);
    require_unchanged(db, fingerprint, "after the second time");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = text_of(data, size);
    must(db, "BEGIN");
    if (attempt(db, "SELECT ecs_define(%Q, 'drop_unknown')", text) == SQLITE_OK) {
        require_no_second_change(text);
        if (is_sampled(data, size, 8))
            require_saveable(db);
    } else {
        require_unchanged(db, initial_fingerprint, "after ecs_define refused");
    }
    roll_back(db);
    require_unchanged(db, initial_fingerprint, "after ecs_define was rolled back");
    sqlite3_free(text);
    return 0;
}
