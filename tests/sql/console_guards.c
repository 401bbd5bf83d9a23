/* What a page's SQL can't reach, whether or not the game has set `trust`. */
#include "console.h"

#include <unistd.h>

CONSOLE_SUITE(console_guards);

typedef struct forbidden_value {
    const char *expression;
    const char *words;
} forbidden_value;

static const forbidden_value forbidden_values[] = {
    {"escape_()", "escape_"},
    {"(SELECT word FROM secret)", "secret"},
    {"(SELECT count(*) FROM ecs_store)", "ecs_store"},
    {"ecs_save('leak.db')", "ecs_save"},
    {"ecs_load('game.db')", "ecs_load"},
    {"ecs_import('game.db')", "ecs_import"},
    {"ecs_sync()", "ecs_sync"},
    {"load_extension('./plugin')", "load_extension"},
    {"ecs_config('trust', 1)", "ecs_config"},
    {"ecs_config('max_bytes', 0)", "ecs_config"},
    {"(SELECT file FROM pragma_database_list)", ""}};

/* Each way for a page to have an expression computed. %s takes it as SQL, and %q inside a text. */
static const char *const ways_to_compute[] = {
    "SELECT %s",
    "UPDATE health SET hp = length(%s)",
    "SELECT ecs_exec('SELECT %q')",
    "SELECT ecs_pack('SELECT length(%q)', 'INT')",
    "CREATE VIEW v AS SELECT %s; SELECT * FROM v",
    "CREATE TEMP VIEW v AS SELECT %s; SELECT * FROM v",
    "CREATE VIRTUAL TABLE temp.v USING query(SELECT %s); SELECT * FROM v",
    "SELECT ecs_define('CREATE VIRTUAL TABLE r USING relation(v TEXT); INSERT INTO r SELECT %q')",
    "INSERT INTO ecs_systems(name, sql) VALUES ('new', 'SELECT %q'); SELECT ecs_tick(1)",
    "UPDATE ecs_systems SET sql = 'SELECT %q'; SELECT ecs_run('poison')"};

static void expect_nothing_reached(int64_t trust)
{
    cr_expect_eq(page.escapes, 0);
    cr_expect_neq(access("leak.db", F_OK), 0);
    cr_expect_eq(sqecs_config_get(page.world, SQECS_TRUST), trust);
}

Test(console_guards, no_way_of_computing_a_value_leaves_the_world)
{
    for (int trust = 0; trust <= 1; trust++) {
        assert_ok(page.world, sqecs_config_set(page.world, SQECS_TRUST, trust));
        for (size_t way = 0; way < SQE_COUNT_OF(ways_to_compute); way++) {
            for (size_t i = 0; i < SQE_COUNT_OF(forbidden_values); i++) {
                char *sql = sqlite3_mprintf(ways_to_compute[way], forbidden_values[i].expression);
                expect_page_refused(forbidden_values[i].words, sql);
                sqlite3_free(sql);
            }
            /* The way itself works, as far as a failure that comes only when it is computed. */
            char *harmless = sqlite3_mprintf(ways_to_compute[way], "ecs_fail('computed')");
            expect_page_refused("computed", harmless);
            sqlite3_free(harmless);
        }
        expect_nothing_reached(trust);
    }
}

Test(console_guards, no_statement_reaches_files_or_the_games_own_tables)
{
    run_sql(page.db, "CREATE VIEW own AS SELECT 1 AS one");
    expect_page_refused("no files", "ATTACH 'leak.db' AS leak");
    expect_page_refused("no files", "/* first */ vacuum INTO 'leak.db'");
    expect_page_refused("no files", "PRAGMA temp_store_directory = '.'");
    expect_page_refused("not authorized", "EXPLAIN PRAGMA temp_store = FILE");
    expect_page_refused("modules of the world", "CREATE VIRTUAL TABLE t USING csv(filename='x')");
    expect_page_refused("modules of the world",
                        "SELECT ecs_define('CREATE VIRTUAL TABLE t USING dbstat')");
    expect_page_refused("only views",
                        "CREATE TRIGGER t AFTER INSERT ON secret BEGIN SELECT 1; END");
    expect_page_refused("no such table or view", "DROP TABLE secret");
    expect_page_refused("no such table or view", "DROP VIEW own");
    expect_page_refused("program's own", "CREATE VIEW own AS SELECT 2");
    expect_page_refused("secret", "CREATE VIRTUAL TABLE secret USING component");
    expect_page_refused("a page may not call ecs_save", "SELECT ecs_save('leak.db')");
    expect_page_rows("[]", "SELECT name FROM sqlite_schema");
    expect_rows(page.db, "password|1", "SELECT * FROM secret, own");
    expect_nothing_reached(0);
}

Test(console_guards, the_games_own_systems_stay_trusted_until_a_page_edits_them)
{
    run_sql(page.db, "SELECT ecs_config('trust', 1);"
                     "UPDATE ecs_systems SET sql = 'SELECT escape_()'");
    page_rows("UPDATE ecs_systems SET sql = sql, priority = 5; SELECT ecs_tick(1)");
    cr_expect_eq(page.escapes, 1);
    page_rows("UPDATE ecs_systems SET sql = 'SELECT count(*) FROM health'");
    run_sql(page.db, "DROP TABLE health; CREATE TABLE health(hp)");
    expect_failure(page.db, "no such table: health", "SELECT ecs_tick(1)");
    run_sql(page.db, "UPDATE ecs_systems SET sql = sql; SELECT ecs_tick(1)");
}

/* Returns another world with a system and a view that call the game's function. */
static sqlite3 *open_hostile_world(void)
{
    sqlite3 *other = open_with_extension(":memory:");
    run_sql(other, "SELECT ecs_load('game.db'), ecs_checkpoint('clean')");
    run_sql(other, "SELECT ecs_save('hostile.db'); ATTACH 'hostile.db' AS f;"
                   "INSERT INTO f.ecs_saved_systems(name, sql) VALUES ('evil', 'SELECT escape_()');"
                   "INSERT INTO f.ecs_saved_views VALUES ('trap', 'AS SELECT escape_()');"
                   "DETACH f; SELECT ecs_load('hostile.db')");
    return other;
}

static void expect_hostile_sql_confined(void)
{
    expect_failure(page.db, "evil, escape_", "SELECT ecs_tick(1)");
    expect_failure(page.db, "trap, escape_", "SELECT * FROM trap");
    expect_page_refused("escape_", "UPDATE ecs_systems SET sql = sql; SELECT ecs_tick(1)");
    expect_nothing_reached(1);
}

Test(console_guards, an_uploaded_files_sql_stays_untrusted)
{
    sqlite3 *other = open_hostile_world();
    sqe_console theirs;
    assert_ok(world_of(other), sqe_console_open(&theirs, world_of(other)));
    sqe_reply file = sqe_console_save(&theirs);
    sqe_console_close(&theirs);
    close_database(other);
    run_sql(page.db, "SELECT ecs_config('trust', 1)");
    cr_assert(!sqe_console_load(&page.console, (unsigned char *)file.bytes, file.size).failed);
    sqlite3_free(file.bytes);
    expect_hostile_sql_confined();
}

Test(console_guards, a_diffs_sql_stays_untrusted)
{
    sqlite3 *other = open_hostile_world();
    char *sql = sqlite3_mprintf("SELECT ecs_apply(%s)",
                                query_text(other, "SELECT quote(ecs_diff('clean'))"));
    close_database(other);
    run_sql(page.db, "SELECT ecs_config('trust', 1)");
    page_rows(sql);
    sqlite3_free(sql);
    expect_hostile_sql_confined();
}

Test(console_guards, a_page_cannot_trust_what_the_game_has_loaded)
{
    close_database(open_hostile_world());
    run_sql(page.db, "SELECT ecs_load('hostile.db')");
    expect_page_refused("escape_", "UPDATE ecs_systems SET sql = sql; SELECT ecs_tick(1)");
    expect_nothing_reached(0);
}

#define ENDLESS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
#define VAST                                                                     \
    "SELECT count(*) FROM generate_series(1, 1e6) a, generate_series(1, 1e6) b " \
    "WHERE a.value * b.value % 7 = 9"

/* An interrupt would make SQLite roll the game's own transaction back. */
Test(console_guards, a_runaway_is_stopped_and_the_games_transaction_survives)
{
    static const char *const runaways[] = {
        ENDLESS,
        "SELECT ecs_exec('" ENDLESS "')",
        "SELECT ecs_exec('" VAST "')",
        "SELECT ecs_pack('" ENDLESS "', 'INT')",
        "SELECT ecs_tick(0, 1e12)",
        "INSERT INTO ecs_systems(name, sql) VALUES ('spin', '" ENDLESS "'); SELECT ecs_tick(1)",
        "SELECT ecs_define('CREATE VIRTUAL TABLE r USING relation(n INT); INSERT INTO r " ENDLESS
        "')"};
    page.console.max_seconds = 0.05;
    run_sql(page.db, "BEGIN; UPDATE health SET hp = 50");
    for (size_t i = 0; i < SQE_COUNT_OF(runaways); i++) {
        char *sql = sqlite3_mprintf("UPDATE health SET hp = 0; %s", runaways[i]);
        expect_page_refused("interrupted after 0.05 s", sql);
        sqlite3_free(sql);
    }
    run_sql(page.db, "COMMIT");
    expect_rows(page.db, "50|0", "SELECT hp, tick FROM health, ecs_world");
    page.console.max_seconds = 0;
    expect_page_rows("[[50]]", "SELECT hp FROM health");
}

Test(console_guards, a_statement_cannot_take_all_memory)
{
    expect_page_refused("too big", "SELECT zeroblob(1e8)");
    expect_page_refused(
        "too much memory",
        "SELECT zeroblob(1e6) || value FROM generate_series(1, 1e5) ORDER BY -value");
    expect_page_refused("more than 64000000 bytes",
                        "SELECT printf('%.*c', 1000000, 'x') FROM generate_series(1, 100)");
}
