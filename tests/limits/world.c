/* The limits on what a world holds and does. */
#include "limits/caps.h"

TestSuite(world, .init = set_up_with_caps);

Test(world, ids)
{
    run_sql(db, "INSERT INTO ecs_entities(entity) VALUES (1), (9007199254740991)");
    cr_expect_lt(query_integer(db, "SELECT bytes FROM ecs_world"), 1000000);
    expect_refusal("9007199254740992",
                   "INSERT INTO ecs_entities(entity) VALUES (9007199254740992)");
    cr_expect_eq(sqecs_spawn_many(world_of(db), 0, UINT32_MAX, NULL), SQECS_LIMIT);
    cr_expect(message_has_words(sqecs_message(world_of(db)), "4294967295 entities"));
    expect_rows(db, "2", "SELECT entities FROM ecs_world");
}

Test(world, a_slot_retires_after_its_last_generation)
{
    run_sql(db, "INSERT INTO ecs_entities(entity) VALUES (2097150 << 32 | 1)");
    run_sql(db, "DELETE FROM ecs_entities");
    expect_rows(db, "1", "SELECT ecs_spawn() = 2097151 << 32 | 1");
    run_sql(db, "DELETE FROM ecs_entities");
    expect_rows(db, "2", "SELECT ecs_spawn()");
}

Test(world, size_of_a_value)
{
    const sqecs_blob *blob = NULL;
    cr_expect_eq(sqecs_blob_create(world_of(db), "", 1000000001, &blob), SQECS_LIMIT);
    cr_expect(message_has_words(sqecs_message(world_of(db)), "1000000000 bytes"));
}

Test(world, time_and_fixed_steps)
{
    run_sql(db, "CREATE VIRTUAL TABLE game USING singleton(n INT);"
                "INSERT INTO ecs_systems(name, sql, interval)"
                "  VALUES ('step', 'UPDATE game SET n = n + 1', 0.001)");
    expect_rows(db, "1\n1000", "SELECT ecs_tick(86400); SELECT n FROM game");
    expect_refusal("414 years", "SELECT ecs_tick(365.25 * 86400, 415)");
    expect_refusal("414 years", "SELECT ecs_tick(1, 9223372036854775807)");
    expect_rows(db, "415", "SELECT ecs_tick(365.25 * 86400, 414)");
}

Test(world, max_bytes)
{
    static const char *const ways_to_grow[] = {
        "INSERT INTO thing(text_t) SELECT NULL FROM " SERIES,
        "INSERT INTO ecs_entities(name) SELECT 'entity ' || value FROM " SERIES,
        "INSERT INTO ecs_entities(entity) SELECT value * 65536 + 9999 FROM " SERIES,
        "INSERT INTO message SELECT zeroblob(100000) FROM " SERIES,
        "SELECT ecs_exec('INSERT INTO thing(text_t) SELECT value FROM " SERIES "')"};
    run_sql(db, "CREATE VIRTUAL TABLE text USING component(t TEXT, pad BYTES(100));"
                "CREATE VIRTUAL TABLE thing USING template(text);"
                "CREATE VIRTUAL TABLE message USING event(data BLOB);"
                "SELECT ecs_config('max_bytes', 20000000);"
                "BEGIN; SELECT ecs_spawn('thing')");
    for (size_t i = 0; i < sizeof ways_to_grow / sizeof *ways_to_grow; i++) {
        expect_refusal("max_bytes, 20000000", ways_to_grow[i], 1000000000);
        cr_expect_leq(query_integer(db, "SELECT bytes FROM ecs_world"), 20000000);
    }
    sqecs_world *world = world_of(db);
    sqecs_component thing = sqecs_component_find(world, "thing");
    cr_expect_eq(sqecs_spawn_many(world, thing, 4000000000, NULL), SQECS_NOMEM);
    expect_rows(db, "1", "COMMIT; SELECT count(*) FROM thing");
    assert_ok(world, sqecs_spawn_many(world, thing, 1000, NULL));
}

Test(world, a_full_world_can_be_emptied)
{
    run_sql(db, "CREATE VIRTUAL TABLE c USING component(x REAL, y REAL)");
    run_sql(db, "INSERT INTO c SELECT ecs_spawn(), 0, 0 FROM " SERIES, 100000);
    run_sql(db, "SELECT ecs_config('max_bytes', bytes + 100000) FROM ecs_world");
    expect_refusal("max_bytes", "INSERT INTO c SELECT ecs_spawn(), 0, 0 FROM c");
    for (int left = 100000; left > 0; left -= 500)
        run_sql(db, "DELETE FROM ecs_entities WHERE entity IN (SELECT entity FROM c LIMIT 500)");
    expect_rows(db, "0", "SELECT entities FROM ecs_world");
}

/* Recursion would overflow the stack, and quadratic work would exceed the cap on processor time. */
Test(world, depth_has_no_limit)
{
    run_sql(db, "CREATE VIRTUAL TABLE link USING component(holder ENTITY ON DELETE CASCADE)");
    run_sql(db,
            "INSERT INTO ecs_entities(entity, parent) SELECT value, nullif(value - 1, 0) "
            "FROM " SERIES,
            300000);
    run_sql(db, "INSERT INTO link SELECT ecs_spawn(), value + 299999 FROM " SERIES, 300000);
    expect_refusal("cycle", "UPDATE ecs_entities SET parent = 300000 WHERE entity = 1");
    expect_rows(db, "600000|600000", "SELECT ecs_save('deep.db'), ecs_load('deep.db')");
    int64_t copy = query_integer(db, "SELECT ecs_clone(1)");
    expect_rows(db, "299999", "SELECT max(depth) FROM ecs_tree(%lld)", (long long)copy);
    expect_rows(db, "1\n300000", "SELECT ecs_destroy(1); SELECT entities FROM ecs_world");
}

static sqecs_status query_again(sqecs_batch *batch, size_t count, void *const *columns, void *depth)
{
    (void)count;
    (void)columns;
    ++*(int *)depth;
    return sqecs_query(sqecs_batch_world(batch),
                       &(sqecs_query_desc){.callback = query_again, .context = depth});
}

Test(world, nesting_of_queries)
{
    int depth = 0;
    sqecs_query_desc query = {.callback = query_again, .context = &depth};
    cr_expect_eq(sqecs_query(world_of(db), &query), SQECS_LIMIT);
    cr_expect_eq(depth, 16, "they nested %d deep", depth);
}

static void spawn_another(sqecs_world *world, sqecs_entity entity, const void *row, void *tag)
{
    (void)row;
    sqecs_spawn(world, &entity);
    sqecs_add(world, entity, *(const sqecs_component *)tag, NULL);
}

Test(world, observers_that_never_end)
{
    run_sql(db, "CREATE VIRTUAL TABLE tag USING component; SELECT ecs_spawn()");
    sqecs_world *world = world_of(db);
    sqecs_component tag = sqecs_component_find(world, "tag");
    assert_ok(world, sqecs_observe(world, &(sqecs_observer_desc){.component = tag,
                                                                 .on_add = spawn_another,
                                                                 .context = &tag}));
    expect_refusal("observers, 1000", "INSERT INTO tag VALUES (1)");
}

Test(world, spawning_and_destroying_keeps_memory_flat)
{
    run_sql(db,
            "CREATE VIRTUAL TABLE life USING component(left INT DEFAULT 3, label TEXT INDEXED,"
            "  owner ENTITY, tracked=true);"
            "CREATE VIRTUAL TABLE spark USING template(life);"
            "CREATE VIRTUAL TABLE died USING event(who ENTITY);"
            "INSERT INTO ecs_systems(name, sql) VALUES ('churn',"
            "  'INSERT INTO spark(life_label) SELECT :tick * 100 + value FROM numbers LIMIT 100;"
            "   UPDATE life SET left = left - 1; DELETE FROM spark WHERE life_left = 0;"
            "   INSERT INTO died SELECT entity FROM ecs_removed(''life'')')");
    int64_t settled = 0;
    for (int tick = 1; tick <= 3000; tick++) {
        run_sql(db, "SELECT ecs_tick(0.01)");
        int64_t bytes = (int64_t)sqecs_world_bytes(world_of(db)) + sqlite3_memory_used();
        if (tick <= 500 && bytes > settled)
            settled = bytes;
        cr_assert_leq(bytes, settled + settled / 10, "memory has grown by tick %d", tick);
    }
}
