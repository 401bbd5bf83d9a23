/* Arrays give the same results on the native executor as on SQLite, and are compiled. */
#include "support/database.h"

#include <string.h>

static sqlite3 *db;
static int runs; /* how often SQLite has run a statement that is marked as counted */

/* Ids that cross pages, with holes, reused slots and rows that only some entities have. */
static void open_bodies(void)
{
    enter_scratch_folder();
    db = open_with_extension("bodies.db");
    run_sql(db, "CREATE VIRTUAL TABLE body USING component(x FLOAT32, mass REAL, big INT, "
                "small INT8 INDEXED, friend ENTITY);"
                "CREATE VIRTUAL TABLE heat USING component(degrees UINT16, tracked=true);"
                "CREATE VIRTUAL TABLE star USING template(body, heat);"
                "CREATE VIRTUAL TABLE tile USING grid(x(60), y(100), level INT16);"
                "INSERT INTO star(body_x, body_mass, body_big, body_small) SELECT value / 3.0, "
                "-value / 7.0, value << 32, value %% 100 - 50 FROM generate_series(1, 5000);"
                "DELETE FROM ecs_entities WHERE entity %% 7 = 0 OR entity BETWEEN 2000 AND 3200;"
                "INSERT INTO star(body_x) SELECT value FROM generate_series(1, 300);"
                "DELETE FROM heat WHERE entity %% 5 = 0;"
                "UPDATE body SET friend = entity WHERE small > 0");
}

static void close_bodies(void)
{
    expect_rows(db, "ok", "SELECT ecs_check()");
    close_database(db);
}

TestSuite(array_engines, .init = open_bodies, .fini = close_bodies, .timeout = 120);

static int count_statement(unsigned event, void *context, void *statement, void *text)
{
    (void)event, (void)context, (void)text;
    const char *sql = sqlite3_sql(statement);
    runs += strstr(sql, "/* counted */") && !strstr(sql, "ecs_exec(") && !strstr(sql, "ecs_pack(");
    return 0;
}

/* Returns the call's result and the world's hash after it, and undoes the call. Free the text with
 * sqlite3_free. */
static char *outcome_of(const char *call, int native, int threads)
{
    runs = 0;
    run_sql(db, "SELECT ecs_config('native', %d), ecs_config('threads', %d); BEGIN", native,
            threads);
    sqlite3_trace_v2(db, SQLITE_TRACE_STMT, count_statement, NULL);
    char *outcome = sqlite3_mprintf("%s", query_text(db, "SELECT %s", call));
    sqlite3_trace_v2(db, 0, NULL, NULL);
    outcome = sqlite3_mprintf("%z %s", outcome, query_text(db, "SELECT ecs_hash(), ecs_check()"));
    run_sql(db, "ROLLBACK");
    return outcome;
}

/* Frees `call`. */
static void expect_engines_agree(char *call, bool is_native)
{
    char *expected = outcome_of(call, 0, 1);
    cr_expect_eq(runs, 1, "%s", call);
    cr_expect(expected[0] != '0' || expected[1] != ' ', "%s changes nothing", call);
    for (int threads = 1; threads <= 2; threads++) {
        char *outcome = outcome_of(call, 1, threads);
        cr_expect(strcmp(outcome, expected) == 0, "%s: %.60s, not %.60s", call, outcome, expected);
        cr_expect_eq(runs, !is_native, "SQLite ran it %d times: %s", runs, call);
        sqlite3_free(outcome);
    }
    sqlite3_free(expected);
    sqlite3_free(call);
}

Test(array_engines, packing)
{
    static const char *const packed[][2] = {
        {"entity, x, mass FROM body", "ENTITY, FLOAT32, FLOAT32"},
        {"small, friend, small + 50, x < 9 FROM body", "INT8, ENTITY, UINT16, BOOL"},
        {"big, big * 1000 + 1, big * 1000 + 1 FROM body", "INT, INT, REAL"},
        {"friend, x / small, -x * 0, x * 1e308 * 1e308, 3e38, NULL FROM body", "FLOAT32"},
        {"friend, mass / small, -mass * 0, 1e300 FROM body", "REAL"},
        {"entity, degrees FROM body LEFT JOIN heat USING (entity) ORDER BY x DESC, 1 LIMIT 3000",
         "REAL, FLOAT32"},
        {"small, count(*), 7 FROM body GROUP BY small ORDER BY 1", "INT16, UINT32, UINT8"},
        {"pow(x, 2) + pow(mass, 2), pow(x + 1, 2), pow(x + 2, 2) FROM body WHERE small <> 3",
         "REAL"},
        {"level + x - y FROM tile", "INT32"}};
    for (size_t i = 0; i < sizeof packed / sizeof *packed; i++)
        expect_engines_agree(sqlite3_mprintf("hex(ecs_pack('SELECT /* counted */ %q', %Q))",
                                             packed[i][0], packed[i][1]),
                             true);
}

/* Runs `statement` with an array of the rows `selected` as the table `a`. */
static void expect_unpacking_agrees(const char *statement, const char *selected, const char *types,
                                    bool is_native)
{
    expect_engines_agree(
        sqlite3_mprintf("ecs_exec(replace(%Q, ' a ', ' ecs_unpack(?1, ?2) /* counted */ a '), "
                        "ecs_pack('SELECT %q', %Q), %Q)",
                        statement, selected, types, types),
        is_native);
}

static const char by_id[] = "UPDATE body SET x = column2, small = column3 FROM a "
                            "WHERE column1 = entity";

Test(array_engines, ids_of_any_type_in_any_order)
{
    static const char *const orders[] = {"", "ORDER BY entity DESC", "ORDER BY x + small",
                                         "WHERE entity % 1000 = 3"};
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
        char *selected = sqlite3_mprintf("entity, mass, -small FROM body %s", orders[i]);
        expect_unpacking_agrees(by_id, selected, "ENTITY, FLOAT32, INT8", true);
        expect_unpacking_agrees(by_id, selected, "REAL, REAL, REAL", true);
        expect_unpacking_agrees(by_id, selected, "INT, REAL, INT16", true);
        sqlite3_free(selected);
    }
}

Test(array_engines, ids_that_are_dead_stale_or_none_match_nothing)
{
    expect_unpacking_agrees(by_id, "value, value, 1 FROM generate_series(-5, 9000)",
                            "INT32, INT32, INT32", true);
    expect_unpacking_agrees(by_id, "value / 2.0, value, 1 FROM generate_series(1, 9000)",
                            "FLOAT32, REAL, BOOL", true);
    expect_unpacking_agrees(by_id, "friend, 1, 2 FROM body", "ENTITY, INT8, INT8", true);
    expect_unpacking_agrees(by_id, "entity + (entity % 2 << 62), 1, 2 FROM body", "INT, INT, INT",
                            true);
}

Test(array_engines, ids_without_gaps)
{
    run_sql(db, "INSERT INTO star(body_x) SELECT value FROM generate_series(1, 9000)");
    const char *selected = "entity, mass + 1, 2 FROM body WHERE entity NOT IN (8191, 9000)";
    expect_unpacking_agrees(by_id, selected, "ENTITY, REAL, INT8", true);
    expect_unpacking_agrees(by_id, selected, "REAL, REAL, INT8", true);
}

Test(array_engines, scattered_numbers_that_are_no_ids_take_no_memory)
{
    run_sql(db, "SELECT ecs_config('max_bytes', bytes + 2000000) FROM ecs_world");
    expect_unpacking_agrees(by_id, "1024 + value * 100000, 1, 2 FROM generate_series(0, 40000)",
                            "INT, INT, INT", true);
}

Test(array_engines, of_two_rows_with_one_id_the_last_wins)
{
    expect_unpacking_agrees(by_id, "value / 2, value, 1 FROM generate_series(1, 4000)",
                            "INT, INT, INT", false);
}

Test(array_engines, statements_of_every_kind)
{
    static const char *const statements[] = {
        "UPDATE body SET mass = column1 + column3 + column2, friend = column2 FROM a WHERE entity "
        "= "
        "column2 AND column3 > 0",
        "UPDATE body SET big = column4 FROM a WHERE entity = column2",
        "UPDATE body SET x = 1, friend = column9 FROM a WHERE entity = column2",
        "UPDATE body SET x = ordinal FROM a WHERE entity = column2",
        "UPDATE star SET body_x = column1 FROM a WHERE entity = column2",
        "UPDATE body SET x = h.degrees + column1 FROM heat h, a WHERE h.entity = body.entity AND "
        "column2 = h.entity",
        "UPDATE body SET x = (SELECT column1 FROM a WHERE column2 = entity) WHERE small < -48",
        "UPDATE ecs_entities SET enabled = column3 > 0 FROM a WHERE column2 = entity",
        "UPDATE body SET x = a.column1 - b.column3 FROM a , ecs_unpack(?1, ?2) b WHERE a.column2 = "
        "entity AND b.ordinal = a.ordinal",
        "UPDATE body SET x = column1 FROM a WHERE ordinal = friend / 2.0 - 600",
        "UPDATE body SET x = coalesce((SELECT column3 FROM a WHERE ordinal = small), 0.5)",
        "INSERT INTO star(body_x) SELECT a.column1 + b.column3 FROM a JOIN ecs_unpack(?1, ?2) b ON "
        "b.ordinal = a.ordinal + 1",
        "UPDATE tile SET level = column3 FROM a WHERE ordinal = x + 60 * y",
        "INSERT INTO star(body_x, body_big) SELECT column1, column4 FROM a WHERE true",
        "INSERT OR IGNORE INTO heat SELECT column2, ordinal FROM a WHERE true",
        "REPLACE INTO heat SELECT entity, count(column2) FROM body LEFT JOIN a ON column2 = entity "
        "AND column3 > 0 WHERE small > 47 GROUP BY entity",
        "DELETE FROM ecs_entities WHERE entity IN (SELECT column2 FROM a WHERE column3 < 0)"};
    for (size_t i = 0; i < sizeof statements / sizeof *statements; i++)
        expect_unpacking_agrees(statements[i], "mass, entity, small, big * 1000 + 1 FROM body",
                                "FLOAT32, ENTITY, INT8, INT", true);
}

Test(array_engines, an_array_sees_what_the_statement_before_did)
{
    expect_unpacking_agrees("DELETE FROM ecs_entities WHERE entity < 1100; INSERT INTO "
                            "star(body_x) SELECT 1 FROM generate_series(1, 2000); UPDATE body SET "
                            "x = 5 FROM a WHERE column1 = entity",
                            "value + (1 << 32) FROM generate_series(1, 1200)", "ENTITY", true);
}

Test(array_engines, packing_writes_nothing_and_keeps_to_the_limit_on_blobs)
{
    run_sql(db, "PRAGMA query_only = 1");
    expect_rows(db, "6000", "SELECT length(ecs_pack('SELECT level FROM tile', 'INT8'))");
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, 10000);
    expect_failure(db, "more than 10000 bytes", "SELECT ecs_pack('SELECT x FROM tile', 'INT')");
    expect_failure(db, "more than 10000 bytes",
                   "SELECT ecs_pack('SELECT value FROM generate_series(1)', 'INT')");
}
