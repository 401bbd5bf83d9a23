/* Snapshots and ecs_alter as C code sees them. */
#include "support/database.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

TestSuite(snapshot_api, .init = enter_scratch_folder, .timeout = 120);

typedef struct speed {
    float slim;
    double wide;
} speed;

static sqecs_component define_speed(sqecs_world *world)
{
    static const sqecs_field fields[] = {SQECS_FIELD(speed, slim, SQECS_FLOAT32),
                                         SQECS_FIELD(speed, wide, SQECS_FLOAT64)};
    sqecs_component_desc desc = {
        .name = "speed", .size = sizeof(speed), .fields = fields, .field_count = 2};
    sqecs_component component = 0;
    assert_ok(world, sqecs_component_define(world, &desc, &component));
    return component;
}

static uint64_t hash_of(sqecs_world *world)
{
    uint64_t hash = 0;
    assert_ok(world, sqecs_hash(world, &hash));
    return hash;
}

Test(snapshot_api, nan_and_negative_zero_survive)
{
    sqlite3 *db = open_with_extension(":memory:");
    sqecs_world *world = world_of(db);
    const speed values[] = {{-0.0F, NAN}, {NAN, -0.0}, {2, 3}};
    sqecs_entity entities[3];
    assert_ok(world, sqecs_spawn_many(world, 0, 3, entities));
    assert_ok(world, sqecs_add_many(world, 3, entities, define_speed(world), values));
    uint64_t saved = hash_of(world);
    size_t count = 0;
    assert_ok(world, sqecs_save(world, "world.db", &count));
    cr_expect_eq(count, 3);
    close_database(db);

    db = open_with_extension(":memory:");
    world = world_of(db);
    assert_ok(world, sqecs_load(world, "world.db", 0, NULL));
    cr_expect_eq(hash_of(world), saved);
    assert_ok(world, sqecs_alter(world, "speed", "slim FLOAT32, wide REAL", 0));
    const speed *first = sqecs_get(world, entities[0], define_speed(world));
    cr_expect(first->slim == 0 && signbit(first->slim) && isnan(first->wide));
    const speed *second = sqecs_get(world, entities[1], define_speed(world));
    cr_expect(isnan(second->slim) && second->wide == 0 && signbit(second->wide));
    close_database(db);
}

Test(snapshot_api, the_widest_table_survives)
{
    sqlite3 *db = open_with_extension(":memory:");
    const char *fields = query_text(
        db, "SELECT group_concat('f' || value || ' INT DEFAULT ' || value) FROM numbers");
    run_sql(db, "CREATE VIRTUAL TABLE wide USING component(%s)", fields);
    run_sql(db, "INSERT INTO wide(entity, f999) VALUES (ecs_spawn(), 5), (ecs_spawn(), 6);"
                "SELECT ecs_save('wide.db'); DROP TABLE wide; SELECT ecs_load('wide.db')");
    expect_rows(db, "2|11|2000", "SELECT sum(f1), sum(f999), sum(f1000) FROM wide");
    close_database(db);
}

Test(snapshot_api, a_c_system_gets_its_timer_back_whenever_it_is_defined)
{
    int runs = 0;
    sqecs_system_desc third = {
        .name = "third", .callback = count_run, .context = &runs, .every = 3};
    sqlite3 *db = open_with_extension(":memory:");
    assert_ok(world_of(db), sqecs_system_define(world_of(db), &third));
    run_sql(db, "SELECT ecs_tick(1, 5), ecs_save('world.db')");
    uint64_t saved = hash_of(world_of(db));
    close_database(db);

    for (int load_first = 0; load_first < 2; load_first++) {
        db = open_with_extension(":memory:");
        sqecs_world *world = world_of(db);
        if (load_first)
            assert_ok(world, sqecs_load(world, "world.db", 0, NULL));
        assert_ok(world, sqecs_system_define(world, &third));
        if (!load_first)
            assert_ok(world, sqecs_load(world, "world.db", 0, NULL));
        cr_expect_eq(hash_of(world), saved);
        runs = 0;
        assert_ok(world, sqecs_tick(world, 1, 1));
        cr_expect_eq(runs, 1);
        close_database(db);
    }
}

static void count_if_whole(sqecs_world *world, sqecs_entity entity, const void *row, void *count)
{
    (void)row;
    *(int *)count += sqecs_get(world, entity, sqecs_component_find(world, "later")) != NULL;
}

Test(snapshot_api, observers_hear_of_a_whole_world_and_hold_an_alter_back)
{
    sqlite3 *db = open_with_extension(":memory:");
    sqecs_world *world = world_of(db);
    sqecs_component component = define_speed(world);
    run_sql(db, "CREATE VIRTUAL TABLE later USING component();"
                "CREATE VIRTUAL TABLE mover USING template(speed, later);"
                "SELECT ecs_spawn('mover'), ecs_spawn('mover'), ecs_save('two.db');"
                "DELETE FROM mover");
    int added = 0;
    sqecs_observer_desc observer = {
        .component = component, .on_add = count_if_whole, .context = &added};
    assert_ok(world, sqecs_observe(world, &observer));
    size_t count = 0;
    assert_ok(world, sqecs_load(world, "two.db", 0, NULL));
    assert_ok(world, sqecs_import(world, "two.db", &count));
    cr_expect(added == 4 && count == 2);

    sqecs_component mover = sqecs_component_find(world, "mover");
    assert_ok(world, sqecs_alter(world, "speed", "slim FLOAT32, wide REAL, tracked=true", 0));
    assert_ok(world, sqecs_spawn_many(world, mover, 1, NULL));
    cr_expect_eq(added, 5);
    cr_expect_eq(sqecs_alter(world, "speed", "slim REAL", SQECS_DROP_UNKNOWN), SQECS_BUSY);
    assert_ok(world, sqecs_unobserve(world, &observer));
    assert_ok(world, sqecs_alter(world, "speed", "slim REAL", SQECS_DROP_UNKNOWN));
    cr_expect_eq(sqecs_component_rows(world, mover), 5);
    cr_expect_eq(sqecs_remove(world, 1024, component), SQECS_INVALID);
    close_database(db);
}

typedef struct autosave {
    const sqecs_view *view;
    sqecs_status status;
    char message[200];
} autosave;

static void *run_autosave(void *argument)
{
    autosave *job = argument;
    job->status = sqecs_view_save(job->view, "auto.db", job->message, sizeof job->message);
    return NULL;
}

Test(snapshot_api, another_thread_saves_a_checkpoint_while_the_world_changes)
{
    sqlite3 *db = open_with_extension("game.db");
    sqecs_world *world = world_of(db);
    run_sql(db, "SELECT ecs_config('sync', 'manual');"
                "CREATE VIRTUAL TABLE unit USING component(hp INT, note TEXT);"
                "CREATE VIRTUAL TABLE orc USING template(unit(hp = 4));"
                "INSERT INTO orc(unit_note) SELECT a.value FROM numbers a, numbers b LIMIT 20000;"
                "SELECT ecs_checkpoint('then')");
    uint64_t then = hash_of(world);
    sqecs_view *view = NULL;
    assert_ok(world, sqecs_view_open(world, "then", &view));
    run_sql(db, "DROP TABLE orc; ALTER TABLE unit RENAME TO first");

    pthread_t thread;
    autosave job = {.view = view};
    cr_assert_eq(pthread_create(&thread, NULL, run_autosave, &job), 0);
    run_sql(db, "SELECT ecs_forget('then'); ALTER TABLE first RENAME TO second;"
                "UPDATE second SET hp = 0, note = 'changed'; DROP TABLE second");
    cr_assert_eq(pthread_join(thread, NULL), 0);
    cr_assert_eq(job.status, SQECS_OK, "%s", job.message);
    cr_expect_eq(sqecs_view_save(view, "./game.db", job.message, sizeof job.message), SQECS_BUSY);
    cr_expect(message_has_words(job.message, "game.db, no snapshot"));
    sqecs_view_close(view);

    assert_ok(world, sqecs_load(world, "auto.db", 0, NULL));
    cr_expect_eq(hash_of(world), then);
    expect_rows(db, "80000", "SELECT sum(unit_hp) FROM orc");
    close_database(db);
}

static void *allocate_or_fail(void *countdown, size_t size)
{
    return --*(int64_t *)countdown == 0 ? NULL : malloc(size);
}

static void release_counted(void *countdown, void *memory, size_t size)
{
    (void)countdown;
    (void)size;
    free(memory);
}

static void fail_each_allocation(const char *sql)
{
    int64_t countdown = 0;
    sqlite3 *db = open_without_extension(":memory:");
    sqecs_world *world = NULL;
    sqecs_world_desc desc = {.allocator = {allocate_or_fail, release_counted, &countdown}};
    cr_assert_eq(sqecs_sqlite_world(db, &desc, &world), SQECS_OK);
    run_sql(db,
            "CREATE VIRTUAL TABLE unit USING component(note TEXT, pal ENTITY, tracked=true);"
            "CREATE VIRTUAL TABLE elf USING template(unit(note = 'elf')); SELECT ecs_spawn('elf')");
    uint64_t before = hash_of(world);
    int64_t nth = 1;
    for (;; nth++) {
        countdown = nth;
        int code = sqlite3_exec(db, sql, NULL, NULL, NULL);
        cr_assert(code == SQLITE_OK || countdown <= 0, "%s", sqlite3_errmsg(db));
        countdown = 0;
        assert_ok(world, sqecs_check(world));
        if (code == SQLITE_OK)
            break;
        cr_assert_eq(hash_of(world), before, "%s, allocation %d", sql, (int)nth);
    }
    cr_expect(nth > 10 && hash_of(world) != before);
    close_database(db);
}

Test(snapshot_api, a_failed_allocation_changes_nothing)
{
    sqlite3 *db = open_with_extension("host.db");
    run_sql(db, "CREATE VIRTUAL TABLE unit USING component(note TEXT, pal ENTITY, tracked=true);"
                "CREATE VIRTUAL TABLE orc USING template(unit(note = 'orc'));"
                "CREATE VIRTUAL TABLE hit USING event(word TEXT);"
                "INSERT INTO ecs_systems(name, sql) VALUES ('say', 'INSERT INTO hit VALUES (1)');"
                "INSERT INTO ecs_entities(name) VALUES ('a'); INSERT INTO orc(unit_pal) VALUES (1);"
                "SELECT ecs_tick(1), ecs_save('world.db')");
    close_database(db);
    fail_each_allocation("SELECT ecs_load('world.db')");
    fail_each_allocation("SELECT ecs_load('host.db')");
    fail_each_allocation("SELECT ecs_import('world.db')");
    fail_each_allocation("SELECT ecs_alter('unit', 'pal ENTITY, more INT, note TEXT INDEXED')");
}

Test(snapshot_api, a_world_without_a_connection_saves_only_by_a_view)
{
    sqecs_world *world = NULL;
    sqecs_view *view = NULL;
    cr_assert_eq(sqecs_world_create(NULL, &world), SQECS_OK);
    assert_ok(world, sqecs_spawn_many(world, 0, 7, NULL));
    cr_expect_eq(sqecs_save(world, "world.db", NULL), SQECS_INVALID);
    cr_expect_eq(sqecs_load(world, "world.db", 0, NULL), SQECS_INVALID);
    assert_ok(world, sqecs_view_open(world, NULL, &view));
    cr_expect_eq(sqecs_view_save(view, "world.db", NULL, 0), SQECS_OK);
    sqecs_view_close(view);
    sqecs_world_destroy(world);

    sqlite3 *db = open_with_extension(":memory:");
    expect_rows(db, "7", "SELECT ecs_load('world.db')");
    close_database(db);
}
