/* ecs_define beside C code: its handles, its systems, its functions and its threads' saves. */
#include "support/database.h"

static sqlite3 *db;
static sqecs_world *world;

static void open_world(void)
{
    enter_scratch_folder();
    db = open_with_extension(":memory:");
    world = world_of(db);
}

static void close_world(void)
{
    close_database(db);
}

TestSuite(define, .init = open_world, .fini = close_world, .timeout = 120);

static size_t define(const char *text)
{
    size_t changes = 0;
    assert_ok(world, sqecs_define(world, text, 0, &changes));
    return changes;
}

/* Defines a SQL system for each letter. */
static size_t define_systems(const char *letters)
{
    char *text = sqlite3_mprintf("INSERT INTO ecs_systems(name, sql) SELECT substr(%Q, value, 1), "
                                 "'SELECT 1' FROM numbers WHERE value <= length(%Q)",
                                 letters, letters);
    size_t changes = define(text);
    sqlite3_free(text);
    return changes;
}

Test(define, c_systems_keep_their_place)
{
    static const char order[] = "SELECT group_concat(name, '') FROM ecs_systems";
    int runs = 0;
    define_systems("a");
    assert_ok(world, sqecs_system_define(world, &(sqecs_system_desc){.name = "*",
                                                                     .callback = count_run,
                                                                     .context = &runs}));
    static const struct {
        const char *letters, *order;
        size_t changes;
    } steps[] = {{"ab", "a*b", 1},   {"ab", "a*b", 0}, {"nab", "na*b", 1}, {"nrb", "nr*b", 2},
                 {"brn", "br*n", 2}, {"n", "*n", 2},   {"mn", "*mn", 1},   {"", "*", 2}};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        cr_expect_eq(define_systems(steps[i].letters), steps[i].changes, "step %zu", i);
        expect_rows(db, steps[i].order, order);
    }
    assert_ok(world, sqecs_tick(world, 1, 1));
    cr_expect_eq(runs, 1);
    expect_failure(db, "line 1, *, written in C", "SELECT ecs_define(%Q)",
                   "INSERT INTO ecs_systems(name, sql) VALUES ('*', 'SELECT 1')");
    expect_failure(db, "line 1, *, needs its sql", "SELECT ecs_define(%Q)",
                   "INSERT INTO ecs_systems(name, priority) VALUES ('*', 1)");
}

Test(define, handles_outlast_a_reload_that_keeps_their_struct)
{
    cr_expect_eq(define("CREATE VIRTUAL TABLE fuel USING component(litres INT DEFAULT 1);"
                        "CREATE VIRTUAL TABLE car USING template(fuel)"),
                 2);
    sqecs_component fuel = sqecs_component_find(world, "fuel");
    sqecs_component car = sqecs_component_find(world, "car");
    cr_expect_eq(define("CREATE VIRTUAL TABLE wheel USING component;"
                        "CREATE VIRTUAL TABLE fuel USING component(litres INT DEFAULT 8);"
                        "CREATE VIRTUAL TABLE tank USING template(fuel);"
                        "CREATE VIRTUAL TABLE car USING template(tank, wheel)"),
                 4);
    sqecs_entity spawned = 0;
    assert_ok(world, sqecs_spawn_many(world, car, 1, &spawned));
    cr_expect_eq(*(const int64_t *)sqecs_get(world, spawned, fuel), 8);
}

Test(define, reports_mistakes_to_c)
{
    static const char emptied[] = "\nCREATE VIRTUAL TABLE fuel USING component";
    define("CREATE VIRTUAL TABLE fuel USING component(litres INT)");
    cr_expect_eq(sqecs_define(world, NULL, 0, NULL), SQECS_INVALID);
    cr_expect_eq(sqecs_define(world, "", 2, NULL), SQECS_INVALID);
    cr_expect_eq(sqecs_define(world, emptied, 0, NULL), SQECS_CONSTRAINT);
    cr_expect(message_has_words(sqecs_message(world), "line 2, fuel, litres"));
    assert_ok(world, sqecs_define(world, emptied, SQECS_DROP_UNKNOWN, NULL));

    sqecs_world *bare = NULL;
    cr_assert_eq(sqecs_world_create(NULL, &bare), SQECS_OK);
    cr_expect_eq(sqecs_define(bare, "", 0, NULL), SQECS_INVALID);
    sqecs_world_destroy(bare);
}

Test(define, a_view_of_the_state_saves_the_sql_views_of_its_moment)
{
    sqecs_view *view = NULL;
    define("CREATE VIEW answer AS SELECT 1");
    assert_ok(world, sqecs_view_open(world, NULL, &view));
    define("CREATE VIEW answer AS SELECT 2");
    cr_assert_eq(sqecs_view_save(view, "early.db", NULL, 0), SQECS_OK);
    sqecs_view_close(view);
    run_sql(db, "DROP VIEW answer; SELECT ecs_load('early.db')");
    expect_rows(db, "1", "SELECT * FROM answer");
}

Test(define, a_diff_brings_views_through_c_and_through_a_world_without_sql)
{
    const sqecs_blob *diff = NULL;
    sqecs_world *bare = NULL;
    assert_ok(world, sqecs_checkpoint(world, "sent"));
    define("CREATE VIEW answer AS SELECT 3");
    assert_ok(world, sqecs_diff(world, "sent", &diff));
    cr_assert_eq(sqecs_world_create(NULL, &bare), SQECS_OK);
    assert_ok(bare, sqecs_checkpoint(bare, "sent"));
    assert_ok(bare, sqecs_apply(bare, sqecs_blob_data(diff), sqecs_blob_size(diff)));
    sqecs_blob_release(diff);

    sqlite3 *client = open_with_extension("client.db");
    assert_ok(bare, sqecs_diff(bare, "sent", &diff));
    assert_ok(world_of(client),
              sqecs_apply(world_of(client), sqecs_blob_data(diff), sqecs_blob_size(diff)));
    expect_rows(client, "3|ok", "SELECT *, ecs_check() FROM answer");
    close_database(client);
    sqecs_blob_release(diff);
    sqecs_world_destroy(bare);
}

static void count_call(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    sqlite3_result_int(context, ++*(int *)sqlite3_user_data(context));
}

/* The sandbox has a log() too, but that is the logarithm. */
Test(define, a_files_view_calls_no_function_of_the_host)
{
    int calls = 0;
    sqlite3_create_function(db, "launch", 0, SQLITE_UTF8, &calls, count_call, NULL, NULL);
    sqlite3_create_function(db, "log", 1, SQLITE_UTF8, &calls, count_call, NULL, NULL);
    run_sql(db, "PRAGMA trusted_schema = ON; BEGIN");
    define("CREATE VIEW rocket AS SELECT launch(); CREATE VIEW diary AS SELECT log(10)");
    expect_rows(db, "1|2", "SELECT (SELECT * FROM rocket), (SELECT * FROM diary)");
    run_sql(db, "SELECT ecs_save('mod.db'); ROLLBACK; SELECT ecs_load('mod.db')");
    expect_failure(db, "rocket, launch, trust", "SELECT * FROM rocket");
    expect_failure(db, "diary, log, trust", "SELECT * FROM diary");

    sqlite3_stmt *kept = NULL;
    run_sql(db, "SELECT ecs_config('trust', 1)");
    cr_assert_eq(sqlite3_prepare_v2(db, "SELECT * FROM rocket", -1, &kept, NULL), SQLITE_OK);
    cr_expect_eq(sqlite3_step(kept), SQLITE_ROW);
    sqlite3_reset(kept);
    run_sql(db, "SELECT ecs_config('trust', 0)");
    cr_expect_eq(sqlite3_step(kept), SQLITE_ERROR);
    sqlite3_finalize(kept);
    cr_expect_eq(calls, 3);
}

Test(define, another_connection_follows_a_reload)
{
    static const char rules[] = "CREATE VIRTUAL TABLE fuel USING singleton(litres INT %s);"
                                "CREATE VIEW refill AS SELECT %d AS litres;"
                                "INSERT INTO ecs_systems(name, sql) VALUES ('fill', "
                                "'UPDATE fuel SET litres = litres + (SELECT litres FROM refill)')";
    sqlite3 *editor = open_with_extension("game.db");
    sqlite3 *player = open_with_extension("game.db");
    run_sql(editor, "SELECT ecs_define(printf(%Q, '', 1))", rules);
    run_sql(player, "SELECT ecs_tick(1)");
    run_sql(editor, "SELECT ecs_define(printf(%Q, '', 10))", rules);
    run_sql(player, "SELECT ecs_tick(1)");
    run_sql(editor, "SELECT ecs_define(printf(%Q, ', grade INT DEFAULT 5', 100))", rules);
    run_sql(player, "SELECT ecs_tick(1)");
    expect_rows(editor, "111|5", "SELECT * FROM fuel");
    close_database(editor);
    close_database(player);
}
