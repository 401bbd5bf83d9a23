/* Templates from C's side: what observers see of an entity's properties, and altering a template
 * that C defined. */
#include "support/database.h"

#include <string.h>

typedef struct sightings {
    int rows;      /* how many rows were added or changed */
    int described; /* how many of their entities had a name and a parent, and were disabled */
    int removals;
} sightings;

static sqlite3 *db;
static sqecs_world *world;
static sightings seen;

static void note_row(sqecs_world *observed, sqecs_entity entity, const void *row, void *context)
{
    (void)row;
    (void)context;
    seen.rows++;
    seen.described += sqecs_name(observed, entity) && sqecs_parent(observed, entity) == 1 &&
                      !sqecs_enabled(observed, entity);
}

static void note_removal(sqecs_world *observed, sqecs_entity entity, const void *row, void *context)
{
    (void)observed;
    (void)entity;
    (void)row;
    (void)context;
    seen.removals++;
}

static void open_fleet(void)
{
    enter_scratch_folder();
    db = open_with_extension("fleet.db");
    world = world_of(db);
    run_sql(db, "CREATE VIRTUAL TABLE hull USING component(plates INT);"
                "CREATE VIRTUAL TABLE ship USING template(hull);"
                "CREATE VIRTUAL TABLE buoy USING template; SELECT ecs_spawn()");
    sqecs_observer_desc observer = {.component = sqecs_component_find(world, "hull"),
                                    .on_add = note_row,
                                    .on_set = note_row,
                                    .on_remove = note_removal};
    assert_ok(world, sqecs_observe(world, &observer));
}

static void close_fleet(void)
{
    expect_rows(db, "ok", "SELECT ecs_check()");
    close_database(db);
}

TestSuite(templates_from_c, .init = open_fleet, .fini = close_fleet, .timeout = 120);

/* Runs a statement in SQLite and then natively, each time from the same state. */
static void expect_sightings(const char *sql, sightings expected)
{
    uint64_t hashes[2] = {0};
    for (int native = 0; native < 2; native++) {
        seen = (sightings){0};
        run_sql(db, "BEGIN");
        run_sql(db, native ? "SELECT ecs_exec(%Q)" : "%s", sql);
        assert_ok(world, sqecs_hash(world, &hashes[native]));
        cr_expect(seen.rows == expected.rows && seen.described == expected.described &&
                      seen.removals == expected.removals,
                  "%s, native %d: %d, %d, %d", sql, native, seen.rows, seen.described,
                  seen.removals);
        run_sql(db, "ROLLBACK");
    }
    cr_expect_eq(hashes[0], hashes[1], "%s", sql);
}

Test(templates_from_c, observers_see_the_properties_of_a_new_entity)
{
    expect_sightings("INSERT INTO ship(ecs_name, ecs_parent, ecs_enabled) VALUES ('a', 1, 0)",
                     (sightings){1, 1, 0});
    expect_sightings("INSERT OR IGNORE INTO ship(ecs_name, ecs_parent, ecs_enabled) "
                     "VALUES ('a', 1, 0), ('a', 1, 1), ('b', 1, 0)",
                     (sightings){2, 2, 0});
    expect_sightings("SELECT ecs_spawn('ship', "
                     "'{\"ecs_name\": \"a\", \"ecs_parent\": 1, \"ecs_enabled\": 0}')",
                     (sightings){1, 1, 0});
}

Test(templates_from_c, observers_see_each_change_once)
{
    run_sql(db, "INSERT INTO ship(ecs_name) VALUES ('a'), ('b')");
    expect_sightings("UPDATE ship SET hull_plates = 1, ecs_parent = 1, ecs_enabled = 0",
                     (sightings){2, 2, 0});
    expect_sightings("UPDATE OR IGNORE ship SET hull_plates = 1, ecs_name = 'a'",
                     (sightings){1, 0, 0});
    expect_sightings("UPDATE OR REPLACE ship SET hull_plates = 1, ecs_name = 'b'",
                     (sightings){1, 0, 1});
    expect_sightings("REPLACE INTO buoy(ecs_name) VALUES ('a')", (sightings){0, 0, 1});
    expect_sightings("REPLACE INTO ship(ecs_name) VALUES ('c'), ('c')", (sightings){2, 0, 1});
    expect_sightings("REPLACE INTO ship(ecs_name) SELECT 'b' FROM hull", (sightings){1, 0, 1});
}

Test(templates_from_c, a_template_from_c_follows_the_one_that_it_lists)
{
    sqecs_component hull = sqecs_component_find(world, "hull");
    sqecs_template_part parts[] = {{sqecs_component_find(world, "ship"), NULL},
                                   {hull, &(int64_t){3}}};
    sqecs_template_desc ferry_desc = {.name = "ferry", .parts = parts, .part_count = 1};
    sqecs_template_desc tug_desc = {.name = "tug", .parts = parts, .part_count = 2};
    sqecs_component ferry = 0;
    sqecs_component tug = 0;
    assert_ok(world, sqecs_template_define(world, &ferry_desc, &ferry));
    assert_ok(world, sqecs_template_define(world, &tug_desc, &tug));
    assert_ok(world, sqecs_alter(world, "ship", "hull(plates = 8), buoy", 0));
    assert_ok(world, sqecs_spawn_many(world, ferry, 2, NULL));
    assert_ok(world, sqecs_spawn_many(world, tug, 1, NULL));
    expect_rows(db, "8\n8\n3", "SELECT plates FROM buoy JOIN hull USING (entity) ORDER BY 1 DESC");
    sqecs_component again = 0;
    assert_ok(world, sqecs_template_define(world, &ferry_desc, &again));
    cr_expect_eq(again, ferry);
}

Test(templates_from_c, a_lookup_by_parent_or_name_does_not_scan)
{
    run_sql(db, "INSERT INTO ship(ecs_name) SELECT value FROM numbers;"
                "UPDATE ship SET ecs_parent = 1 WHERE ecs_name = '7'");
    static const char *const lookups[] = {"SELECT entity FROM ship WHERE ecs_name = '7'",
                                          "SELECT entity FROM ship WHERE ecs_parent = 1"};
    for (size_t i = 0; i < sizeof lookups / sizeof *lookups; i++) {
        expect_rows(db, "1030", "%s", lookups[i]);
        const char *plan = query_text(db, "EXPLAIN QUERY PLAN %s", lookups[i]);
        cr_expect(strstr(plan, "INDEX ") && !strstr(plan, "INDEX 0:"), "%s", plan);
    }
}
