/* The limits on a grid's shape. A grid costs what is written in it, whatever its size. */
#include "limits/caps.h"

#include <sys/stat.h>

TestSuite(grids, .init = set_up_with_caps);

enum {
    MEGABYTE = 1000000
};

static int64_t world_bytes(void)
{
    return query_integer(db, "SELECT bytes FROM ecs_world");
}

static int64_t file_size(const char *path)
{
    struct stat facts;
    cr_assert(stat(path, &facts) == 0, "there is no %s", path);
    return facts.st_size;
}

/* The bound is on the whole world and the whole files, so it also holds for what a grid adds. */
static void expect_small_everywhere(void)
{
    cr_expect_lt(world_bytes(), MEGABYTE);
    expect_round_trip();
    cr_expect_lt(world_bytes(), MEGABYTE);
    cr_expect_lt(file_size("saved.db"), MEGABYTE);
    cr_expect_lt(file_size("host.db"), MEGABYTE);
}

Test(grids, axes_and_cells)
{
    static const char *const refusals[][2] = {
        {"x(2), y(2), z(2), w(2)", "three axes"},
        {"b INT", "one to three axes"},
        {"x(0)", "x, at least 1"},
        {"x(-1)", "whole number"},
        {"x(1.5)", "whole number"},
        {"x(4294967296)", "2^32 cells"},
        {"x(4294967297)", "2^32 cells"},
        {"x(18446744073709551617)", "x"},
        {"x(65536), y(65536)", "2^32 cells"},
        {"x(2048), y(2048), z(1024)", "2^32 cells"},
        {"x(4294967295), y(4294967295), z(4294967295)", "2^32 cells"}};
    run_sql(db, "CREATE VIRTUAL TABLE g USING grid(x(65537), y(257), z(255), a INT);"
                "INSERT INTO g VALUES (65536, 256, 254, 7)");
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        expect_refusal(refusals[i][1], "CREATE VIRTUAL TABLE t USING grid(%s, a INT)",
                       refusals[i][0]);
        expect_refusal(refusals[i][1], "SELECT ecs_alter('g', '%s, a INT', 'drop_unknown')",
                       refusals[i][0]);
    }
    expect_round_trip();
    expect_rows(db, "65536|256|254|7", "SELECT * FROM g WHERE a = 7");
}

/* Some of these would be inside the grid if they were cut to 32 bits, or added up to an index. */
Test(grids, coordinates)
{
    static const char *const outside[] = {
        "10", "-1", "4294967296", "-4294967295", "9223372036854775807", "-9223372036854775808"};
    run_sql(db, "CREATE VIRTUAL TABLE g USING grid(x(10), y(10), a INT)");
    for (size_t i = 0; i < sizeof outside / sizeof *outside; i++) {
        expect_refusal("g.x, outside, 0 to 9", "INSERT INTO g VALUES (1, 1, 1), (%s, 1, 1)",
                       outside[i]);
        expect_refusal("g.y, outside, 0 to 9",
                       "SELECT ecs_exec('INSERT INTO g VALUES (1, 1, 1), (1, %s, 1)')", outside[i]);
        expect_rows(db, "0|0",
                    "SELECT ecs_exec('UPDATE g SET a = 1 WHERE x = %s AND y = 1'), count(*) FROM g "
                    "WHERE x = %s AND y = 1",
                    outside[i], outside[i]);
    }
    expect_rows(db, "100|0", "SELECT count(*), sum(a) FROM g");
}

Test(grids, an_untouched_grid_takes_no_room)
{
    run_sql(db, "CREATE VIRTUAL TABLE g USING grid(x(4096), y(4096), height REAL DEFAULT 1,"
                "  kind UINT8 INDEXED, label TEXT DEFAULT 'grass', owner ENTITY);"
                "SELECT ecs_checkpoint('point')");
    expect_rows(db, "4096|grass", "SELECT count(*), max(label) FROM g WHERE x = 4095 AND kind = 0");
    run_sql(db, "UPDATE g SET height = 1 WHERE x = 7; DELETE FROM g WHERE y = 7");
    expect_small_everywhere();
}

/* A visit to each cell would take far more than the cap on time, in any of these. */
Test(grids, the_largest_grid_costs_only_its_written_cells)
{
    run_sql(db, "CREATE VIRTUAL TABLE g USING grid(x(65535), y(65537), a INT, owner ENTITY);"
                "SELECT ecs_spawn(), ecs_checkpoint('empty');"
                "INSERT INTO g VALUES (0, 0, 1, NULL), (65534, 65536, 2, 1);"
                "CREATE TEMP TABLE sent AS SELECT ecs_diff('empty') AS diff");
    uint64_t hash = state_hash();
    cr_expect_lt(query_integer(db, "SELECT length(diff) FROM sent"), 1000);
    expect_rows(db, "0", "SELECT ecs_rewind('empty') < 0");
    expect_rows(db, "0", "SELECT a FROM g WHERE x = 65534 AND y = 65536");
    run_sql(db, "SELECT ecs_apply(diff) FROM sent");
    cr_expect_eq(state_hash(), hash);
    expect_small_everywhere();

    expect_refusal("65534, 65536, drop_unknown",
                   "SELECT ecs_alter('g', 'x(65535), y(65536), a INT, owner ENTITY')");
    run_sql(db, "SELECT ecs_alter('g', 'y(65537), x(65535), a REAL, owner ENTITY'), ecs_destroy(1);"
                "SELECT ecs_exec('UPDATE g SET a = a + 1 WHERE a > 0')");
    expect_rows(db, "0|0|2.0|NULL\n65536|65534|3.0|NULL\nok",
                "SELECT * FROM g WHERE a > 0; SELECT ecs_check()");
    run_sql(db, "SELECT ecs_exec('DELETE FROM g')");
    expect_rows(db, "0", "SELECT count(*) FROM g WHERE a > 0");
    run_sql(db, "INSERT INTO g VALUES (65536, 65534, 4, NULL)");
    assert_ok(world_of(db), sqecs_clear(world_of(db), sqecs_component_find(world_of(db), "g")));
    expect_rows(db, "0", "SELECT count(*) FROM g WHERE a > 0");
}

Test(grids, the_longest_axis)
{
    run_sql(db, "CREATE VIRTUAL TABLE g USING grid(x(4294967295), a INT);"
                "SELECT ecs_exec('UPDATE g SET a = x WHERE x > 4294967292')");
    expect_refusal("0 to 4294967294", "INSERT INTO g VALUES (4294967295, 1)");
    expect_small_everywhere();
    expect_rows(db, "4294967292|0\n4294967293|4294967293\n4294967294|4294967294",
                "SELECT * FROM g WHERE x >= 4294967292");
}

Test(grids, filling_stops_at_max_bytes)
{
    run_sql(db, "CREATE VIRTUAL TABLE g USING grid(x(65535), y(65537), a INT);"
                "SELECT ecs_config('max_bytes', 5000000)");
    expect_refusal("max_bytes", "SELECT ecs_exec('UPDATE g SET a = 1')");
    expect_refusal("max_bytes", "UPDATE g SET a = 1 WHERE y < 12");
}
