/* C and SQL on one world. */
#include "support/database.h"

typedef struct point {
    float x, y;
} point;

static const sqecs_field point_fields[] = {SQECS_FIELD(point, x, SQECS_FLOAT32),
                                           SQECS_FIELD(point, y, SQECS_FLOAT32)};
static const sqecs_component_desc point_desc = {
    .name = "point", .size = sizeof(point), .fields = point_fields, .field_count = 2};

static sqlite3 *db;
static sqecs_world *world;
static sqecs_component points;

static void open_points(void)
{
    enter_scratch_folder();
    db = open_with_extension("game.db");
    world = world_of(db);
    assert_ok(world, sqecs_component_define(world, &point_desc, &points));
    run_sql(db, "INSERT INTO point SELECT ecs_spawn(), value, 0 FROM numbers WHERE value <= 3");
}

static void close_points(void)
{
    expect_rows(db, "ok", "SELECT ecs_check()");
    close_database(db);
}

static void reopen(void)
{
    close_database(db);
    db = open_with_extension("game.db");
    world = world_of(db);
}

TestSuite(c_and_sql, .init = open_points, .fini = close_points, .timeout = 120);

Test(c_and_sql, see_the_same_memory)
{
    cr_expect_eq(((const point *)sqecs_get(world, 2, points))->x, 2);
    ((point *)sqecs_get_mut(world, 2, points))->y = 0.5F;
    expect_rows(db, "2|2.0|0.5", "SELECT * FROM point WHERE y > 0");
}

Test(c_and_sql, c_binds_to_a_table_that_sql_declared_only_with_its_layout)
{
    run_sql(db, "CREATE VIRTUAL TABLE goal USING component(x FLOAT32, y FLOAT32 DEFAULT 4);"
                "CREATE VIRTUAL TABLE wide USING component(x REAL, y REAL)");
    sqecs_component_desc desc = point_desc;
    sqecs_component goals = 0;
    desc.name = "GOAL";
    assert_ok(world, sqecs_component_define(world, &desc, &goals));
    assert_ok(world, sqecs_add(world, 1, goals, NULL));
    expect_rows(db, "1|0.0|4.0", "SELECT * FROM goal");
    desc.name = "wide";
    cr_expect_eq(sqecs_component_define(world, &desc, &goals), SQECS_INVALID);
}

Test(c_and_sql, a_struct_with_gaps_and_defaults_keeps_its_layout_in_the_file)
{
    typedef struct sprite {
        _Alignas(32) void *texture;
        double depth;
        int8_t layer;
        float scale;
        unsigned char tint[2];
        sqecs_entity owner;
    } sprite;
    static const sqecs_field fields[] = {
        SQECS_FIELD_WITH(sprite, layer, SQECS_INT8, SQECS_INDEXED | SQECS_NOT_NULL),
        SQECS_FIELD(sprite, depth, SQECS_FLOAT64), SQECS_FIELD(sprite, scale, SQECS_FLOAT32),
        SQECS_FIELD(sprite, tint, SQECS_BYTES),
        SQECS_FIELD_WITH(sprite, owner, SQECS_ENTITY, SQECS_CASCADE)};
    sqecs_component_desc desc = {
        .name = "sprite \"2\"",
        .size = sizeof(sprite),
        .alignment = 32,
        .fields = fields,
        .field_count = 5,
        .tracked = true,
        .transient = true,
        .defaults = &(sprite){.depth = 0.1 + 0.2, .layer = -2, .scale = 0.1F, .tint = {1, 171}}};
    sqecs_component sprites = 0;
    assert_ok(world, sqecs_component_define(world, &desc, &sprites));
    reopen();
    assert_ok(world, sqecs_component_define(world, &desc, &sprites));
    expect_rows(db, "-2|0.30000000000000004|0.10000000149011612|01AB",
                "INSERT INTO \"sprite \"\"2\"\"\"(entity) VALUES (1);"
                "SELECT layer, depth, scale, hex(tint) FROM \"sprite \"\"2\"\"\"");
    cr_expect_eq((uintptr_t)sqecs_get(world, 1, sprites) % 32, 0);
}

Test(c_and_sql, a_template_from_c_is_a_table)
{
    sqecs_component base = 0;
    sqecs_template_part parts[] = {{points, &(point){1, 2}}, {0, NULL}, {points, &(point){3, 0}}};
    assert_ok(
        world,
        sqecs_template_define(
            world, &(sqecs_template_desc){.name = "base", .parts = parts, .part_count = 1}, &base));
    parts[1].component = base;
    assert_ok(world,
              sqecs_template_define(
                  world, &(sqecs_template_desc){.name = "derived", .parts = parts, .part_count = 3},
                  &base));
    reopen();
    expect_rows(db, "3.0|0.0",
                "INSERT INTO derived DEFAULT VALUES; SELECT point_x, point_y FROM base");
}

Test(c_and_sql, c_changes_obey_sql_transactions)
{
    sqecs_component_desc tag = {.name = "marked"};
    sqecs_component marked = 0;
    run_sql(db, "BEGIN");
    assert_ok(world, sqecs_destroy(world, 1));
    run_sql(db, "SAVEPOINT s");
    assert_ok(world, sqecs_component_define(world, &tag, &marked));
    assert_ok(world, sqecs_set(world, 2, points, &(point){9, 9}));
    run_sql(db, "ROLLBACK TO s");
    expect_rows(db, "2.0,3.0", "SELECT group_concat(x) FROM point");
    expect_failure(db, "no such table", "SELECT * FROM marked");
    cr_expect_eq(sqecs_add(world, 2, marked, NULL), SQECS_INVALID);
    run_sql(db, "ROLLBACK");
    cr_expect(sqecs_alive(world, 1));
}

Test(c_and_sql, c_transactions_cover_sql)
{
    cr_expect_eq(sqecs_commit(world), SQECS_INVALID);
    assert_ok(world, sqecs_begin(world));
    run_sql(db, "CREATE TABLE plain(x); DELETE FROM point WHERE entity = 1");
    assert_ok(world, sqecs_begin(world));
    int64_t rows = 0;
    assert_ok(world,
              sqecs_exec(world, "UPDATE point SET y = 5; INSERT INTO plain VALUES (1)", &rows));
    cr_expect_eq(rows, 3);
    assert_ok(world, sqecs_rollback(world));
    assert_ok(world, sqecs_commit(world));
    reopen();
    expect_rows(db, "2|0.0|0", "SELECT count(*), sum(y), (SELECT count(*) FROM plain) FROM point");
}

Test(c_and_sql, c_drops_and_renames_the_sql_table)
{
    run_sql(db, "CREATE VIRTUAL TABLE dot USING template(point)");
    cr_expect_eq(sqecs_component_drop(world, points), SQECS_BUSY);
    cr_expect(message_has_words(sqecs_message(world), "point, dot"));
    assert_ok(world, sqecs_component_drop(world, sqecs_component_find(world, "dot")));
    assert_ok(world, sqecs_component_rename(world, points, "spot"));
    expect_rows(db, "spot", "SELECT name FROM sqlite_schema WHERE sql LIKE '%%VIRTUAL%%'");
    run_sql(db, "CREATE TABLE point(x)");
    cr_expect_neq(sqecs_component_define(world, &point_desc, &points), SQECS_OK);
    expect_rows(db, "spot", "SELECT name FROM ecs_components");
}

static sqecs_status double_x(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    point *rows = columns[0];
    for (size_t i = 0; i < count; i++)
        rows[i].x *= 2;
    return rows[0].x > *(float *)context ? sqecs_fail(sqecs_batch_world(batch), "too far")
                                         : SQECS_OK;
}

Test(c_and_sql, systems_of_both_kinds_share_a_tick)
{
    float limit = 10;
    assert_ok(world,
              sqecs_system_define(world, &(sqecs_system_desc){.name = "double",
                                                              .terms = {{points, SQECS_WRITE}},
                                                              .callback = double_x,
                                                              .context = &limit,
                                                              .priority = 2}));
    assert_ok(world,
              sqecs_system_define(world, &(sqecs_system_desc){.name = "add",
                                                              .sql = "UPDATE point SET x = x + :dt",
                                                              .priority = 1}));
    assert_ok(world, sqecs_tick(world, 1, 1));
    expect_rows(db, "2\n10.0", "SELECT ecs_tick(1); SELECT min(x) FROM point");
    expect_failure(db, "double, too far", "SELECT ecs_tick(1)");
    cr_expect_eq(sqecs_tick(world, 1, 1), SQECS_FAILED);
    expect_rows(db, "10.0", "SELECT min(x) FROM point");
    expect_rows(db, "double|NULL|c\nadd|U|native",
                "SELECT name, substr(sql, 1, 1), engine FROM ecs_systems");
    expect_rows(db, "c", "SELECT engine FROM ecs_explain('double')");
    expect_failure(db, "double, written in C", "UPDATE ecs_systems SET sql = 'SELECT 1'");
    expect_rows(db, "3",
                "UPDATE ecs_systems SET enabled = 0 WHERE engine = 'c'; SELECT ecs_tick(1)");
}

static sqecs_status use_sql(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)count;
    (void)context;
    ((point *)columns[0])->y = 7;
    expect_rows(db, "7.0", "SELECT sum(y) FROM point");
    expect_failure(db, "C query", "DELETE FROM point");
    expect_failure(db, "C query", "SELECT ecs_spawn()");
    expect_failure(db, "C query", "SELECT ecs_tick(1)");
    expect_failure(db, "C query", "SELECT ecs_load('game.db')");
    expect_failure(db, "C query", "CREATE VIRTUAL TABLE more USING component");
    expect_failure(db, "", "DROP TABLE point");
    return sqecs_destroy(sqecs_batch_world(batch), 3);
}

Test(c_and_sql, a_c_query_may_read_with_sql_but_not_write)
{
    assert_ok(world, sqecs_query(world, &(sqecs_query_desc){.terms = {{points, SQECS_WRITE}},
                                                            .callback = use_sql}));
    expect_rows(db, "1|1.0|7.0\n2|2.0|0.0", "SELECT * FROM point");
}

static void count_call(sqecs_world *observed, sqecs_entity entity, const void *row, void *calls)
{
    (void)observed;
    (void)entity;
    (void)row;
    ++*(int *)calls;
}

Test(c_and_sql, observers_hear_of_sql)
{
    int calls[3] = {0};
    assert_ok(world, sqecs_observe(world, &(sqecs_observer_desc){.component = points,
                                                                 .on_add = count_call,
                                                                 .context = &calls[0]}));
    assert_ok(world, sqecs_observe(world, &(sqecs_observer_desc){.component = points,
                                                                 .on_set = count_call,
                                                                 .context = &calls[1]}));
    assert_ok(world, sqecs_observe(world, &(sqecs_observer_desc){.component = points,
                                                                 .on_remove = count_call,
                                                                 .context = &calls[2]}));
    run_sql(db,
            "CREATE VIRTUAL TABLE dot USING template(point); INSERT INTO dot DEFAULT VALUES;"
            "INSERT INTO dot(entity) VALUES (50); UPDATE dot SET point_x = 3;"
            "SELECT ecs_exec('UPDATE point SET x = 3'); DELETE FROM dot; SELECT ecs_destroy(1)");
    cr_expect(calls[0] == 2 && calls[1] == 4 && calls[2] == 3, "%d %d %d", calls[0], calls[1],
              calls[2]);
}

Test(c_and_sql, a_plugin_reaches_the_same_world)
{
    sqecs_plugin ecs;
    cr_assert_eq(sqecs_plugin_attach(db, &ecs), SQLITE_OK);
    cr_expect_eq(ecs.world, world);
    cr_expect_eq(ecs.api->component_find(ecs.world, "point"), points);
    sqlite3 *other = open_without_extension(":memory:");
    cr_expect_eq(sqecs_plugin_attach(other, &ecs), SQLITE_ERROR);
    close_database(other);
}

Test(c_and_sql, sql_calls_refuse_a_world_without_a_connection)
{
    sqecs_world *alone = NULL;
    cr_assert_eq(sqecs_world_create(NULL, &alone), SQECS_OK);
    cr_expect_eq(sqecs_exec(alone, "SELECT 1", NULL), SQECS_INVALID);
    cr_expect(message_has_words(sqecs_message(alone), "sqecs_sqlite_world"));
    sqecs_world_destroy(alone);
    cr_expect_eq(sqecs_sqlite_world(NULL, NULL, &alone), SQECS_INVALID);
}

Test(c_and_sql, a_program_defines_its_sql_system_again_on_the_file_that_it_wrote)
{
    sqecs_system_desc desc = {.name = "rise", .sql = "UPDATE point SET y = y + 1", .every = 2};
    assert_ok(world, sqecs_system_define(world, &desc));
    assert_ok(world, sqecs_tick(world, 1, 3));
    reopen();
    desc.sql = "UPDATE point SET y = y + 10";
    assert_ok(world, sqecs_system_define(world, &desc));
    cr_assert_eq(sqecs_system_define(world, &desc), SQECS_CONSTRAINT);
    expect_rows(db, "4\n11.0", "SELECT ecs_tick(1); SELECT DISTINCT y FROM point");
}

Test(c_and_sql, an_update_trusts_only_new_text_and_checks_it)
{
    run_sql(db, "CREATE TABLE log(n); INSERT INTO ecs_systems(name, sql) VALUES ('log', 'INSERT "
                "INTO log VALUES (1)')");
    reopen();
    sqecs_system_desc desc = {0};
    assert_ok(world, sqecs_system_describe(world, "log", &desc));
    desc.priority = 3;
    assert_ok(world, sqecs_system_update(world, &desc));
    expect_failure(db, "trust", "SELECT ecs_tick(1)");
    cr_assert_neq(sqecs_system_update(
                      world, &(sqecs_system_desc){.name = "log", .sql = "DELETE FROM nowhere"}),
                  SQECS_OK);
    expect_rows(db, "3", "SELECT priority FROM ecs_systems");
    assert_ok(world,
              sqecs_system_update(
                  world, &(sqecs_system_desc){.name = "log", .sql = "INSERT INTO log VALUES (2)"}));
    expect_rows(db, "1\n2", "SELECT ecs_tick(1); SELECT n FROM log");
}

typedef struct companions {
    sqecs_component wanted;
    int found, missed;
} companions;

static void look_for_companion(sqecs_world *observed, sqecs_entity entity, const void *row,
                               void *context)
{
    (void)row;
    companions *search = context;
    ++*(sqecs_get(observed, entity, search->wanted) ? &search->found : &search->missed);
}

Test(c_and_sql, observers_of_a_spawn_from_json_find_the_entity_whole)
{
    run_sql(db, "CREATE VIRTUAL TABLE mass USING component(kg REAL);"
                "CREATE VIRTUAL TABLE dot USING template(point)");
    companions search = {.wanted = sqecs_component_find(world, "mass")};
    sqecs_observer_desc observer = {
        .component = points, .on_add = look_for_companion, .context = &search};
    assert_ok(world, sqecs_observe(world, &observer));
    run_sql(db, "SELECT ecs_spawn(NULL, '{\"point\": {}, \"mass\": {}}');"
                "SELECT ecs_spawn('dot', '{\"mass\": {\"kg\": 2}}')");
    cr_expect(search.found == 2 && search.missed == 0);
}
