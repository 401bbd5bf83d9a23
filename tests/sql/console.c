/* A page's SQL: its replies, its transactions, and the tables and views that it creates. */
#include "console.h"

#include <stdio.h>

console_fixture page;

static void escape(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    sqlite3_result_int(context, ++page.escapes);
}

void console_fixture_open(void)
{
    enter_scratch_folder();
    if (!sqlite_can_sandbox())
        cr_skip_test("this SQLite has no sandbox");
    page.db = open_with_extension("game.db");
    page.world = world_of(page.db);
    sqlite3_create_function(page.db, "escape_", 0, SQLITE_UTF8, NULL, escape, NULL, NULL);
    run_sql(page.db, "PRAGMA synchronous = OFF; CREATE TABLE secret AS SELECT 'password' AS word;"
                     "CREATE VIRTUAL TABLE health USING component(hp INT);"
                     "INSERT INTO health VALUES (ecs_spawn(), 100);"
                     "INSERT INTO ecs_systems(name, sql) VALUES "
                     "('poison', 'UPDATE health SET hp = hp - 1')");
    assert_ok(page.world, sqe_console_open(&page.console, page.world));
}

void console_fixture_close(void)
{
    if (!page.db)
        return;
    sqe_console_close(&page.console);
    expect_rows(page.db, "ok", "SELECT ecs_check()");
    close_database(page.db);
}

const char *text_of_reply(sqe_reply reply)
{
    static char text[20000];
    snprintf(text, sizeof text, "%.*s", (int)reply.size, reply.bytes ? reply.bytes : "");
    sqlite3_free(reply.bytes);
    return text;
}

static const char *page_json(const char *sql)
{
    return text_of_reply(sqe_console_run(&page.console, sqe_excerpt_of(sql), SQE_REPLY_ROWS));
}

const char *page_rows(const char *sql)
{
    const char *json = page_json(sql);
    cr_assert(json[0] == '[', "%s: %s", sql, json);
    return query_text(page.db, "SELECT %Q -> '$[#-1].rows'", json);
}

void expect_page_refused(const char *words, const char *sql)
{
    const char *json = page_json(sql);
    cr_expect(json[0] == '{' && message_has_words(json, words), "%s: %s", sql, json);
}

CONSOLE_SUITE(console);

Test(console, replies_keep_every_value_and_its_type)
{
    cr_expect_str_eq(
        page_json("\xEF\xBB\xBF-- two statements\r\nupdate health SET hp = 5;;\r\n"
                  "SELECT NULL AS \"<a \"\"b\"\">\", 1 AS b, 1.0 AS c, 0.1 + 0.2 AS d, "
                  "1 << 60 AS e, 'x;' || char(10, 0, 233) AS f, x'00ff' AS g"),
        "[{\"columns\":[],\"rows\":[],\"count\":0,\"changes\":1},"
        "{\"columns\":[\"<a \\\"b\\\">\",\"b\",\"c\",\"d\",\"e\",\"f\",\"g\"],\"rows\":[[null,1,"
        "{\"number\":\"1.0\"},{\"number\":\"0.30000000000000004\"},"
        "{\"number\":\"1152921504606846976\"},\"x;\\n\\u0000\xC3\xA9\","
        "{\"size\":2,\"hex\":\"00FF\"}]],\"count\":1,\"changes\":0}]");
    cr_expect_str_eq(page_json(" -- nothing"), "[]");
    sqe_excerpt packing = sqe_excerpt_of("SELECT ecs_pack('SELECT hp + 60 FROM health', 'INT8')");
    cr_expect_str_eq(text_of_reply(sqe_console_run(&page.console, packing, SQE_REPLY_BLOB)), "A");
}

Test(console, a_long_result_is_cut_short_but_runs_to_its_end)
{
    const char *json = page_json("SELECT ecs_spawn() FROM generate_series(1, 2500)");
    expect_rows(page.db, "1000|2500|2501",
                "SELECT json_array_length(%Q, '$[0].rows'), %Q ->> '$[0].count', entities "
                "FROM ecs_world",
                json, json);
}

Test(console, a_failure_names_its_place_and_undoes_the_whole_request)
{
    const char *sql = "UPDATE health SET hp = 1; CREATE VIRTUAL TABLE a USING component;"
                      "SELECT ecs_tick(1); SELECT hq FROM health";
    char expected[100];
    snprintf(expected, sizeof expected, "{\"offset\":%d,\"error\":\"no such column: hq\"}",
             (int)(strstr(sql, "hq") - sql));
    cr_expect_str_eq(page_json(sql), expected);
    expect_rows(page.db, "100|0|1",
                "SELECT hp, tick, (SELECT count(*) FROM ecs_components) FROM health, ecs_world");
    expect_page_refused("health.hp", "UPDATE health SET hp = 'many'");
    expect_page_refused("one transaction", "begin");
    expect_page_refused("ecs_alter", "ALTER TABLE health ADD COLUMN mana");
    expect_page_refused("sqlite3 shell", ".tables");
    expect_page_refused("USING relation", "CREATE TABLE notes(line)");
    expect_page_refused("for systems", "SELECT :dt");
    cr_expect(strstr(text_of_reply(sqe_console_run(&page.console, (sqe_excerpt){"SELECT 1\0;", 10},
                                                   SQE_REPLY_ROWS)),
                     "NUL"));
}

Test(console, its_changes_reach_the_host_database_and_join_the_games_transaction)
{
    page_rows("UPDATE health SET hp = 7");
    run_sql(page.db, "BEGIN");
    page_rows("UPDATE health SET hp = 8");
    run_sql(page.db, "ROLLBACK");
    sqlite3 *other = open_with_extension("game.db");
    expect_rows(other, "7", "SELECT hp FROM health");
    run_sql(other, "UPDATE health SET hp = 9");
    close_database(other);
    expect_page_rows("[[9]]", "SELECT hp FROM health");
}

Test(console, it_creates_alters_and_drops_the_worlds_tables_and_views)
{
    expect_page_rows("[[1,3]]", "create virtual table \"my mana\" using component(n INT DEFAULT 3);"
                                "INSERT INTO \"my mana\"(entity) VALUES (1);"
                                "CREATE TEMP VIEW magic AS SELECT * FROM \"my mana\";"
                                "SELECT * FROM magic");
    expect_rows(page.db, "1|3|1", "SELECT *, (SELECT count(*) FROM ecs_systems) FROM magic");
    expect_page_refused("health already exists", "CREATE VIRTUAL TABLE health USING component");
    expect_page_rows("[[100]]", "CREATE VIRTUAL TABLE IF NOT EXISTS health USING component;"
                                "SELECT hp FROM health");
    expect_page_rows("[[1,3,0]]",
                     "SELECT ecs_alter('my mana', 'n INT, m INT'); SELECT * FROM magic");
    page_rows("DROP VIEW magic; DROP TABLE main.[my mana]; DROP TABLE IF EXISTS gone");
    expect_rows(page.db, "0", "SELECT count(*) FROM sqlite_schema WHERE name LIKE 'm%%'");
    expect_page_refused("no such table or view: gone", "DROP TABLE gone");
}

Test(console, it_defines_the_world_and_lists_all_the_help)
{
    expect_page_rows("[[5]]", "SELECT ecs_define('"
                              "CREATE VIRTUAL TABLE dose USING relation(n INT);"
                              "INSERT INTO dose VALUES (5);"
                              "CREATE VIEW strongest AS SELECT max(n) AS n FROM dose;"
                              "INSERT INTO ecs_systems(name, sql) VALUES (''heal'', "
                              "''UPDATE health SET hp = hp + (SELECT n FROM strongest)'')');"
                              "SELECT * FROM strongest");
    expect_rows(page.db, "1|105|heal|native",
                "SELECT ecs_tick(1), (SELECT hp FROM health), name, engine FROM ecs_systems");
    char expected[20];
    snprintf(expected, sizeof expected, "[[%d]]",
             (int)query_integer(page.db, "SELECT count(*) FROM ecs_help") + 5);
    expect_page_rows(expected, "SELECT count(*) FROM ecs_help");
}

Test(console, a_snapshot_goes_out_and_comes_back)
{
    sqe_reply saved = sqe_console_save(&page.console);
    cr_assert(!saved.failed && memcmp(saved.bytes, "SQLite format 3", 16) == 0);
    run_sql(page.db, "SELECT ecs_tick(1, 5)");
    unsigned char noise[2000] = "not a database";
    const char *refusal = text_of_reply(sqe_console_load(&page.console, noise, sizeof noise));
    cr_expect(strstr(refusal, "not a database") && !strchr(refusal, '/'), "%s", refusal);
    cr_expect(strstr(text_of_reply(sqe_console_load(&page.console, noise, 0)), "not a snapshot"));
    expect_rows(page.db, "95", "SELECT hp FROM health");
    cr_expect(!sqe_console_load(&page.console, (unsigned char *)saved.bytes, saved.size).failed);
    expect_rows(page.db, "100", "SELECT hp FROM health");
    sqlite3_free(saved.bytes);
}

Test(console, a_statement_may_change_the_tables_that_it_is_reading)
{
    static const char *const changes[] = {
        "ecs_alter('health', 'hp REAL')", "ecs_rewind('before')", "ecs_travel(0)", "ecs_tick(1)",
        "ecs_define('CREATE VIRTUAL TABLE health USING component(hp INT32)')"};
    page_rows("INSERT INTO health SELECT ecs_spawn(), 1 FROM generate_series(1, 3);"
              "SELECT ecs_checkpoint('before'), ecs_watch(1), ecs_pause()");
    for (size_t i = 0; i < SQE_COUNT_OF(changes); i++) {
        char *sql = sqlite3_mprintf("SELECT hp, %s FROM health; UPDATE health SET hp = 5 + 0 * %s",
                                    changes[i], changes[i]);
        const char *json = page_json(sql);
        cr_expect(json[0] == '[' || strstr(json, "still reading"), "%s: %s", sql, json);
        sqlite3_free(sql);
        expect_page_rows("[[4,\"ok\"]]", "SELECT count(*), ecs_check() FROM health");
    }
}

Test(console, it_follows_the_games_tables_and_may_outlive_its_connection)
{
    page_rows("SELECT * FROM health; SELECT ecs_pause()");
    run_sql(page.db, "ALTER TABLE health RENAME TO vigour");
    expect_page_refused("no such table: health", "SELECT * FROM health");
    expect_page_rows("[[1,100]]", "SELECT * FROM vigour");
    close_database(page.db);
    page.db = NULL;
    sqe_console_close(&page.console);
}
