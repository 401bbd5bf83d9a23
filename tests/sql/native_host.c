/* The native executor beside what only a C host can do. */
#include "support/database.h"

#include <stdlib.h>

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
