/* The pages of sets of components in snapshots and in the host database. */
#include "support/database.h"

static sqlite3 *db;

static const char tables[] = "CREATE VIRTUAL TABLE Hull USING component(plates INT DEFAULT 3);"
                             "CREATE VIRTUAL TABLE sail USING component(area REAL)";

/* Spawns an entity with a hull, and with a sail too if `part_count` is 2. */
static sqecs_entity launch(sqlite3 *on, size_t part_count)
{
    sqecs_world *world = world_of(on);
    sqecs_spawn_part parts[] = {{.component = sqecs_component_find(world, "hull")},
                                {sqecs_component_find(world, "sail"), .value = &(double){2.5}}};
    sqecs_entity entity = 0;
    assert_ok(world, sqecs_spawn_with(world, parts, part_count, 1, &entity));
    return entity;
}

static void open_harbour(void)
{
    enter_scratch_folder();
    db = open_with_extension("harbour.db");
    run_sql(db, "%s; BEGIN", tables);
    cr_assert(launch(db, 1) == 1024 && launch(db, 2) == 2048);
    run_sql(db, "COMMIT; SELECT ecs_save('saved.db')");
}

static void close_harbour(void)
{
    expect_rows(db, "ok", "SELECT ecs_check()");
    close_database(db);
}

TestSuite(spawn_with, .init = open_harbour, .fini = close_harbour, .timeout = 120);

/* The keys of the sets and the hash are stored in files, so they may never change. */
#define HARBOUR_HASH "dfb3116d0a998ec3"

Test(spawn_with, a_snapshot_lists_the_pages_and_a_load_goes_on_in_them)
{
    expect_rows(db, "1|-5703941281526991539\n2|-5319236211477853159",
                "ATTACH 'saved.db' AS saved; SELECT * FROM saved.ecs_saved_page_sets");
    sqlite3 *other = open_with_extension(":memory:");
    expect_rows(other, "2|" HARBOUR_HASH, "SELECT ecs_load('saved.db'), ecs_hash()");
    cr_assert(launch(other, 2) == 2049 && launch(other, 1) == 1025);
    expect_rows(other, "2048|2.5\n2049|2.5", "SELECT * FROM sail");
    close_database(other);
}

Test(spawn_with, the_host_database_keeps_the_pages)
{
    close_database(db);
    db = open_with_extension("harbour.db");
    expect_rows(db, HARBOUR_HASH, "SELECT ecs_hash()");
    cr_assert(launch(db, 2) == 2049 && launch(db, 1) == 1025);
}

Test(spawn_with, imports_and_clones_join_their_sets)
{
    run_sql(db, "SELECT ecs_import('saved.db'); SELECT ecs_clone(2048)");
    expect_rows(db, "1024,1025,2048,2049,2050", "SELECT group_concat(entity) FROM hull");
}

Test(spawn_with, a_page_with_two_owners_is_refused)
{
    run_sql(db, "ATTACH 'saved.db' AS saved; INSERT INTO saved.ecs_saved_pages VALUES (2, NULL);"
                "DETACH saved");
    expect_failure(db, "page 2, two owners", "SELECT ecs_load('saved.db')");
    expect_rows(db, HARBOUR_HASH, "SELECT ecs_hash()");
}
