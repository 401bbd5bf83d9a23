/* The native executor beside what only a C host can do. */
#include "support/database.h"

#include "sqlite/optional.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const char *const harbour =
    "SELECT ecs_config('sync', 'manual');"
    "CREATE VIRTUAL TABLE place USING component(x FLOAT32, y FLOAT32);"
    "CREATE VIRTUAL TABLE escort USING component(leader ENTITY, mode TEXT);"
    "CREATE VIRTUAL TABLE blow USING event(ship ENTITY, force INT);"
    "CREATE VIRTUAL TABLE wreck USING template(place, escort);"
    "INSERT INTO place VALUES (ecs_spawn(), 1, 2), (ecs_spawn(), -3, 4), (ecs_spawn(), 5, 6);"
    "INSERT INTO escort VALUES (1, 2, 'calm'), (2, 3, NULL);"
    "INSERT INTO blow VALUES (1, 2), (1, 3), (3, 4);";

static sqlite3 *open_harbour(void)
{
    sqlite3 *db = open_with_extension(":memory:");
    run_sql(db, "%s", harbour);
    return db;
}

static void give_seven(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    sqlite3_result_int(context, 7);
}

Test(native_host, a_replaced_function_is_the_hosts)
{
    sqlite3 *db = open_harbour();
    sqlite3_create_function(db, "abs", 1, SQLITE_UTF8, NULL, give_seven, NULL, NULL);
    run_sql(db, "SELECT ecs_exec('UPDATE place SET x = abs(x)')");
    expect_rows(db, "7.0", "SELECT DISTINCT x FROM place");
    close_database(db);
}

Test(native_host, a_dead_id_written_through_a_pointer_is_null)
{
    sqlite3 *db = open_harbour();
    sqecs_world *world = world_of(db);
    sqecs_entity *leader = sqecs_get_mut(world, 1, sqecs_component_find(world, "escort"));
    *leader = 3 + ((sqecs_entity)1 << 32);
    expect_rows(db, "1",
                "SELECT ecs_exec('UPDATE place SET x = 0 FROM escort e, place l "
                "WHERE e.entity = place.entity AND l.entity = e.leader')");
    expect_rows(db, "2", "SELECT entity FROM place WHERE x = 0");
    close_database(db);
}

static void double_and_count(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    ++*(int *)sqlite3_user_data(context);
    sqlite3_result_double(context, 2 * sqlite3_value_double(arguments[0]));
}

Test(native_host, a_function_is_called_for_the_chosen_rows_only)
{
    sqlite3 *db = open_harbour();
    int calls = 0;
    sqlite3_create_function(db, "doubled", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, &calls,
                            double_and_count, NULL, NULL);
    run_sql(db, "INSERT INTO ecs_systems(name, sql) VALUES "
                "('s', 'UPDATE place SET y = iif(x > 2, doubled(y), 0) WHERE x > 0')");
    expect_rows(db, "2|mixed", "SELECT ecs_run('s'), engine FROM ecs_systems");
    expect_rows(db, "0.0\n4.0\n12.0", "SELECT y FROM place");
    cr_expect_eq(calls, 1);
    close_database(db);
}

static int count_host_steps(unsigned event, void *steps, void *statement, void *time)
{
    (void)event, (void)time;
    if (strstr(sqlite3_sql(statement), "prices"))
        *(int *)steps += sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, true);
    return 0;
}

Test(native_host, few_keys_in_a_large_table_are_lookups, .timeout = 120)
{
    static const char *const statements[] = {
        "UPDATE place SET y = price FROM prices WHERE item = entity * 1000",
        "UPDATE place SET y = (SELECT price FROM prices WHERE item = entity * 1000)",
        "UPDATE place SET y = price FROM prices JOIN place p ON item = p.entity * 1000 WHERE "
        "p.entity = place.entity",
        "UPDATE place SET y = entity * 500 WHERE entity * 1000 IN (SELECT item FROM prices)",
        "UPDATE place SET y = entity * 500 WHERE -entity NOT IN (SELECT item FROM prices)",
        "UPDATE place SET y = price FROM prices WHERE item = -entity OR item = entity * 1000",
        "UPDATE place SET y = (SELECT max(item) FROM prices WHERE item <= place.entity * 500 + "
        ":dt)",
        "UPDATE place SET y = entity * 500 WHERE EXISTS (SELECT 1 FROM prices WHERE item > x)",
        "UPDATE place SET y = entity * best FROM (SELECT item, max(price) AS best FROM prices "
        "GROUP BY item) "
        "WHERE item = 1000"};
    sqlite3 *db = open_harbour();
    int steps = 0;
    run_sql(db, "CREATE TABLE prices(item INTEGER PRIMARY KEY, price REAL);"
                "INSERT INTO prices SELECT value, value / 2 FROM generate_series(1, 50000);"
                "INSERT INTO ecs_systems(name, sql) VALUES ('s', 'SELECT 1')");
    for (size_t i = 0; i < sizeof statements / sizeof *statements; i++) {
        run_sql(db, "UPDATE place SET y = 0; UPDATE ecs_systems SET sql = %Q", statements[i]);
        steps = 0;
        sqlite3_trace_v2(db, SQLITE_TRACE_PROFILE, count_host_steps, &steps);
        expect_rows(db, "3|mixed", "SELECT ecs_run('s'), engine FROM ecs_systems");
        sqlite3_trace_v2(db, 0, NULL, NULL);
        expect_rows(db, "500.0\n1000.0\n1500.0", "SELECT y FROM place");
        cr_expect(steps > 0 && steps < 2000, "%d steps for %s", steps, statements[i]);
    }
    close_database(db);
}

static int ignore_column_y(void *ignored_action, int action, const char *table, const char *column,
                           const char *schema, const char *trigger)
{
    (void)table, (void)schema, (void)trigger;
    return action == *(int *)ignored_action && strcmp(column, "y") == 0 ? SQLITE_IGNORE : SQLITE_OK;
}

Test(native_host, a_column_that_the_authorizer_ignores_is_neither_read_nor_written)
{
    sqe_optional_calls sqlite = sqe_sqlite_optional();
    if (!sqlite.set_authorizer)
        cr_skip_test("this SQLite has no authorizer");
    sqlite3 *db = open_harbour();
    int action = SQLITE_READ;
    sqlite.set_authorizer(db, ignore_column_y, &action);
    run_sql(db, "SELECT ecs_exec('UPDATE place SET x = coalesce(y, 9) WHERE entity = 1')");
    action = SQLITE_UPDATE;
    run_sql(db, "SELECT ecs_exec('UPDATE place SET x = 7, y = 7 WHERE entity = 2')");
    expect_rows(db, "9.0|2.0\n7.0|4.0\n5.0|6.0", "SELECT x, y FROM place");
    close_database(db);
}

static void note_change(sqecs_world *world, sqecs_entity entity, const void *row, void *told)
{
    (void)world;
    sqlite3_str_appendf(told, "%d has %g; ", (int)entity, *(const float *)row);
}

Test(native_host, an_observer_is_told_of_each_compiled_change)
{
    sqlite3 *db = open_harbour();
    sqecs_world *world = world_of(db);
    sqlite3_str *told = sqlite3_str_new(db);
    sqecs_observer_desc desc = {.component = sqecs_component_find(world, "place"),
                                .on_add = note_change,
                                .on_set = note_change,
                                .on_remove = note_change,
                                .context = told};
    assert_ok(world, sqecs_observe(world, &desc));
    run_sql(
        db,
        "INSERT INTO ecs_systems(name, sql) VALUES ('s', 'UPDATE place SET x = abs(x);"
        "DELETE FROM place WHERE y = 6; INSERT INTO wreck(place_x) SELECT max(force) FROM blow')");
    expect_rows(db, "5|native", "SELECT ecs_run('s'), engine FROM ecs_systems");
    expect_rows(db, "0", "SELECT sum(fallbacks) FROM ecs_profile");
    cr_expect_str_eq(sqlite3_str_value(told), "2 has 3; 3 has 5; 1024 has 4; ");
    close_database(db);
    sqlite3_free(sqlite3_str_finish(told));
}

static void *interrupt_soon(void *db)
{
    sqlite3_sleep(100);
    sqlite3_interrupt(db);
    return NULL;
}

/* Left alone, each would run for hours. */
Test(native_host, an_interrupt_ends_any_operator, .timeout = 60)
{
    static const char *const endless[] = {
        "UPDATE place SET x = (SELECT sum(sin(a.x * b.x + c.x + place.x)) FROM place a, place b, "
        "place c)",
        "UPDATE place SET x = (SELECT count(*) FROM generate_series(entity, 1e15))",
        "UPDATE place SET x = (SELECT count(*) FROM place a, place b WHERE a.y = b.y AND a.x < b.x "
        "+ place.x)"};
    sqlite3 *db = open_harbour();
    run_sql(db, "INSERT INTO wreck(place_x) SELECT value FROM generate_series(1, 20000);"
                "INSERT INTO ecs_systems(name, sql) VALUES ('s', 'SELECT 1')");
    for (size_t i = 0; i < 2 * sizeof endless / sizeof *endless; i++) {
        pthread_t thread;
        run_sql(db, "SELECT ecs_config('threads', %d); UPDATE ecs_systems SET sql = %Q",
                (int)(1 + i % 2), endless[i / 2]);
        expect_rows(db, "native", "SELECT engine FROM ecs_systems");
        cr_assert_eq(pthread_create(&thread, NULL, interrupt_soon, db), 0);
        expect_failure(db, "interrupt", "SELECT ecs_tick(1)");
        pthread_join(thread, NULL);
    }
    expect_rows(db, "200010003.0|ok", "SELECT total(x), ecs_check() FROM place");
    close_database(db);
}

Test(native_host, max_bytes_counts_sorts_and_hash_tables)
{
    sqlite3 *db = open_harbour();
    run_sql(db, "SELECT ecs_config('max_bytes', 2000000)");
    expect_failure(db, "max_bytes",
                   "SELECT ecs_exec('UPDATE place SET x = "
                   "(SELECT count(DISTINCT value + y) FROM generate_series(1, 300000), place)')");
    expect_failure(db, "max_bytes",
                   "SELECT ecs_exec('UPDATE place SET x = (SELECT max(n) FROM (SELECT rank() "
                   "OVER (ORDER BY -value) AS n FROM generate_series(1, 300000), place))')");
    expect_rows(db, "3",
                "SELECT ecs_exec('UPDATE place SET x = (SELECT count(*) FROM generate_series(1, "
                "300000), place)')");
    expect_rows(db, "900000.0|1", "SELECT max(x), bytes < 1000000 FROM place, ecs_world");
    close_database(db);
}

/* Fails the allocation at which `*context` reaches 0. */
static void *allocate_until(void *context, size_t size)
{
    long *countdown = context;
    return (*countdown)-- == 0 ? NULL : malloc(size);
}

static void release_block(void *context, void *block, size_t size)
{
    (void)context, (void)size;
    free(block);
}

static const char *const hungry_statements[] = {
    "UPDATE place SET x = x + y * 2, y = 0 WHERE x BETWEEN -5 AND 4",
    "UPDATE escort SET mode = coalesce(mode, 'new'), leader = entity WHERE entity IN (1, 2)",
    "WITH t AS (SELECT ship, sum(force) f FROM blow GROUP BY 1) "
    "UPDATE place SET x = f FROM t WHERE ship = entity",
    "INSERT INTO wreck(place_x, escort_mode) SELECT x + column1, 'sunk' "
    "FROM place JOIN escort USING (entity) CROSS JOIN (VALUES (1), (2))",
    "INSERT INTO blow SELECT ship, count(*) FROM blow GROUP BY ship",
    "DELETE FROM ecs_entities WHERE entity NOT IN (SELECT ship FROM blow)",
    "UPDATE place SET x = r FROM (SELECT ship, rank() OVER (ORDER BY count(DISTINCT force)) r FROM "
    "blow GROUP BY ship) WHERE ship = entity",
    "INSERT INTO blow SELECT p.entity, b.force FROM place p LEFT JOIN blow b ON b.force > p.x "
    "EXCEPT SELECT * FROM blow ORDER BY 1, 2 LIMIT 4",
    "WITH RECURSIVE r(e) AS (SELECT 1 UNION SELECT leader FROM r JOIN escort ON entity = e) "
    "UPDATE place SET y = (SELECT count(*) FROM r, ecs_tree(e) WHERE e > x)",
};

/* Gives false once the statement needs no more than `allocations`. */
static bool survives_failure(const char *statement, long allocations, const char *expected)
{
    long countdown = -1;
    sqlite3 *db = NULL;
    sqecs_world *world = NULL;
    sqecs_world_desc desc = {.allocator = {allocate_until, release_block, &countdown}};
    cr_assert_eq(sqlite3_open(":memory:", &db), SQLITE_OK);
    cr_assert_eq(sqecs_sqlite_world(db, &desc, &world), SQECS_OK);
    run_sql(db, "%s", harbour);
    int64_t rows = 0;
    countdown = allocations;
    sqecs_status status = sqecs_exec(world, statement, &rows);
    bool failed_one = countdown < 0;
    countdown = -1;
    if (status != SQECS_OK) {
        cr_expect_eq(status, SQECS_NOMEM, "%s", sqecs_message(world));
        assert_ok(world, sqecs_exec(world, statement, &rows));
    }
    expect_rows(db, expected, "SELECT ecs_hash() || ecs_check()");
    close_database(db);
    return failed_one;
}

Test(native_host, any_allocation_may_fail, .timeout = 300)
{
    for (size_t i = 0; i < sizeof hungry_statements / sizeof *hungry_statements; i++) {
        sqlite3 *db = open_harbour();
        run_sql(db, "SELECT ecs_config('native', 0), ecs_exec(%Q)", hungry_statements[i]);
        char *expected = sqlite3_mprintf("%sok", query_text(db, "SELECT ecs_hash()"));
        run_sql(db,
                "SELECT ecs_config('native', 1);"
                "INSERT INTO ecs_systems(name, sql) VALUES ('s', %Q)",
                hungry_statements[i]);
        expect_rows(db, "native", "SELECT engine FROM ecs_systems");
        close_database(db);
        long allocations = 0;
        while (survives_failure(hungry_statements[i], allocations, expected))
            allocations++;
        cr_expect_gt(allocations, 5);
        sqlite3_free(expected);
    }
}
