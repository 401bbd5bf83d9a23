/* Opening, closing and sharing nothing. */
#include "support/database.h"

#include <pthread.h>

TestSuite(connections, .timeout = 120);

static const char small_game[] =
    "CREATE VIRTUAL TABLE score USING component(points INT);"
    "CREATE TABLE history(total);"
    "INSERT INTO score SELECT ecs_spawn(), 0 FROM (SELECT 1 UNION SELECT 2);"
    "INSERT INTO ecs_systems(name, sql) VALUES ('count', 'UPDATE score SET points = points + 1;"
    "  INSERT INTO history SELECT sum(points) FROM score');"
    "SELECT ecs_tick(1), ecs_json(1)";

Test(connections, close_frees_everything_with_no_clean_up_call)
{
    sqlite3_initialize();
    sqlite3_int64 before = sqlite3_memory_used();
    sqlite3 *db = open_with_extension(":memory:");
    run_sql(db, "%s; BEGIN; SELECT ecs_tick(1), ecs_checkpoint('kept'); DROP TABLE score",
            small_game);
    close_database(db);
    cr_expect_eq(sqlite3_memory_used(), before);
}

Test(connections, go_on_after_a_close_that_was_refused)
{
    sqlite3 *db = open_with_extension(":memory:");
    sqlite3_stmt *unfinished = NULL;
    run_sql(db, "%s", small_game);
    sqlite3_prepare_v2(db, "SELECT points FROM score", -1, &unfinished, NULL);
    cr_assert_eq(sqlite3_close(db), SQLITE_BUSY);
    expect_rows(db, "2\n4", "SELECT ecs_tick(1); SELECT max(total) FROM history");
    cr_assert_eq(sqlite3_step(unfinished), SQLITE_ROW);
    cr_assert_eq(sqlite3_close_v2(db), SQLITE_OK);
    cr_expect_eq(sqlite3_column_int(unfinished, 0), 2);
    cr_expect_eq(sqlite3_finalize(unfinished), SQLITE_OK);
}

Test(connections, loading_twice_keeps_the_world)
{
    sqlite3 *db = open_with_extension(":memory:");
    run_sql(db, "%s", small_game);
    sqecs_world *world = world_of(db);
    cr_assert_eq(sqlite3_ecs_init(db, NULL, NULL), SQLITE_OK);
    sqecs_world_destroy(world);
    cr_expect_eq(world_of(db), world);
    expect_rows(db, "2|2", "SELECT ecs_tick(1), count(*) FROM score");
    close_database(db);
}

Test(connections, work_as_an_automatic_extension_also_for_sandboxed_sql)
{
    if (!sqlite_can_sandbox())
        cr_skip_test("this SQLite cannot sandbox SQL");
    enter_scratch_folder();
    cr_assert_eq(sqlite3_auto_extension((void (*)(void))sqlite3_ecs_init), SQLITE_OK);
    sqlite3 *db = open_without_extension(":memory:");
    run_sql(
        db,
        "%s; DELETE FROM ecs_systems; INSERT INTO ecs_systems(name, sql) VALUES "
        "('a', 'UPDATE score SET points = length(hex(points))'), ('b', 'SELECT ecs_save(''x'')');"
        "SELECT ecs_save('mod.db'); DELETE FROM ecs_systems; SELECT ecs_load('mod.db')",
        small_game);
    expect_rows(db, "2\n4", "SELECT ecs_run('a'); SELECT sum(points) FROM score");
    expect_failure(db, "ecs_save, trust", "SELECT ecs_run('b')");
    close_database(db);
    sqlite3_reset_auto_extension();
}

Test(connections, refuse_tables_that_take_our_hidden_names)
{
    static const char *const names[] = {"ecs_sentinel", "ecs_transaction"};
    for (size_t i = 0; i < 2; i++) {
        sqlite3 *db = open_with_extension(":memory:");
        run_sql(db, "CREATE TABLE %s(x)", names[i]);
        expect_failure(db, names[i], "SELECT ecs_spawn()");
        expect_failure(db, names[i], "INSERT INTO ecs_entities DEFAULT VALUES");
        close_database(db);
    }
}

static void *play_small_game(void *db)
{
    if (sqlite3_exec(db, small_game, NULL, NULL, NULL) == SQLITE_OK)
        for (int i = 0; i < 200; i++)
            sqlite3_exec(db, "INSERT INTO score VALUES (ecs_spawn(), 0); SELECT ecs_tick(1)", NULL,
                         NULL, NULL);
    return NULL;
}

Test(connections, on_two_threads_share_nothing)
{
    sqlite3 *dbs[] = {open_with_extension(":memory:"), open_with_extension(":memory:")};
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, play_small_game, dbs[i]), 0);
    for (size_t i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < 2; i++) {
        expect_rows(dbs[i], "202|20502|ok", "SELECT count(*), sum(points), ecs_check() FROM score");
        close_database(dbs[i]);
    }
}

static void always_seven(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    (void)arguments;
    sqlite3_result_int(context, 7);
}

Test(connections, systems_call_the_functions_that_the_host_put_in_place)
{
    sqlite3 *db = open_with_extension(":memory:");
    run_sql(db,
            "%s; DELETE FROM ecs_systems; INSERT INTO ecs_systems(name, sql) VALUES "
            "('a', 'UPDATE score SET points = abs(-1)'),"
            "('b', 'UPDATE score SET points = points * ecs_clamp(1, 0, 2)'); SELECT ecs_tick(1)",
            small_game);
    expect_rows(db, "native,native", "SELECT group_concat(engine) FROM ecs_systems");
    sqlite3_create_function(db, "ABS", 1, SQLITE_UTF8, NULL, always_seven, NULL, NULL);
    sqlite3_create_function(db, "ecs_clamp", 3, SQLITE_UTF8, NULL, always_seven, NULL, NULL);
    expect_rows(db, "3\n49", "SELECT ecs_tick(1); SELECT max(points) FROM score");
    close_database(db);
}

Test(connections, keep_text_whole_in_a_utf16_database)
{
    sqlite3 *db = NULL;
    cr_assert_eq(sqlite3_open(":memory:", &db), SQLITE_OK);
    run_sql(db, "PRAGMA encoding = 'UTF-16be'");
    cr_assert_eq(sqlite3_ecs_init(db, NULL, NULL), SQLITE_OK);
    expect_rows(
        db, "Ærø 龍|7",
        "CREATE VIRTUAL TABLE \"名\" USING component(t TEXT DEFAULT 'Ærø 龍' INDEXED, n INT);"
        "INSERT INTO \"名\"(entity, n) VALUES (ecs_spawn(), '7');"
        "SELECT t, n FROM \"名\" WHERE t = 'Ærø 龍'");
    close_database(db);
}
