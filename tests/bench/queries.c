/* SQL queries: a filtered scan, aggregates, and finding the bodies that overlap after they have
 * moved. */
#include "databases.h"
#include "worlds.h"

/* The world is 1,024 wide. */
static const char one_percent[] = "SELECT entity, x, y, z FROM position WHERE x < 10.24";

static void open_select(bench_context *bench)
{
    bench_world_open_synced(bench);
    bench_add_statements(bench, one_percent);
}

static void open_plain_select(bench_context *bench)
{
    bench_plain_open(bench);
    bench_add_statements(bench, one_percent);
}

static void open_query(bench_context *bench, const char *select)
{
    char *declaration = sqlite3_mprintf("CREATE VIRTUAL TABLE temp.asked USING query(%s)", select);
    bench_world_open_synced(bench);
    bench_execute(bench->db, declaration);
    bench_add_statements(bench, "SELECT * FROM asked");
    sqlite3_free(declaration);
}

/* Defines the contestants NAME_query and NAME_plain. */
#define QUERY_CONTESTANTS(title, select)                                         \
    static void open_##title##_query(bench_context *bench)                       \
    {                                                                            \
        open_query(bench, select);                                               \
    }                                                                            \
    static void open_##title##_plain(bench_context *bench)                       \
    {                                                                            \
        bench_plain_open(bench);                                                 \
        bench_add_statements(bench, select);                                     \
    }                                                                            \
    static const bench_contestant title##_query = {.name = "sql",                \
                                                   .open = open_##title##_query, \
                                                   .step = bench_run_statements, \
                                                   .digest = bench_output};      \
    static const bench_contestant title##_plain = {.name = "plain SQLite",       \
                                                   .open = open_##title##_plain, \
                                                   .step = bench_run_statements, \
                                                   .digest = bench_output}

QUERY_CONTESTANTS(average, "SELECT avg(x), count(*) FROM position");
QUERY_CONTESTANTS(groups, "SELECT CAST(x / 16 AS INT), count(*), avg(y) FROM position GROUP BY 1");
QUERY_CONTESTANTS(top_ten, "SELECT entity, x FROM position ORDER BY x DESC, entity LIMIT 10");

/* At any size, a body overlaps about one other. */
static const bench_scene bodies_scene = {.kinds = {PART(POSITION) | PART(VELOCITY) | PART(BODY)},
                                         .area_per_entity = 50};

static void open_overlaps(bench_context *bench)
{
    bench_world_open_manual(bench);
    bench_execute(bench->db,
                  "CREATE VIRTUAL TABLE bodies USING spatial(position(x, y), body(radius))");
    bench_add_sql_systems(bench, "move");
    bench_add_statements(bench, "SELECT a, b FROM ecs_overlaps('bodies')");
}

#define CREATE_BOXES "CREATE VIRTUAL TABLE box USING rtree(entity, x0, x1, y0, y1);"

static void open_rtree(bench_context *bench)
{
    bench_plain_open(bench);
    bench_execute(bench->db, CREATE_BOXES);
    bench_add_statements(bench, "BEGIN");
    bench_add_script(bench, "move");
    bench_add_script(bench, "rtree");
    bench_add_statements(bench, "COMMIT");
}

/* Recreates the R*Tree, so that the script's DELETE has nothing to do. That is quicker than
 * emptying the tree row by row. */
static void step_new_rtree(bench_context *bench)
{
    bench_execute(bench->db, "DROP TABLE box;" CREATE_BOXES);
    bench_run_statements(bench);
}

static const bench_contestant selecting = {
    .name = "sql", .open = open_select, .step = bench_run_statements, .digest = bench_output};
static const bench_contestant plain_selecting = {.name = "plain SQLite",
                                                 .open = open_plain_select,
                                                 .step = bench_run_statements,
                                                 .digest = bench_output};
static const bench_contestant overlaps = {.name = "sql",
                                          .open = open_overlaps,
                                          .step = bench_run_statements,
                                          .digest = bench_world_digest};
static const bench_contestant rtree = {.name = "R*Tree, refilled",
                                       .open = open_rtree,
                                       .step = bench_run_statements,
                                       .digest = bench_plain_digest};
static const bench_contestant new_rtree = {.name = "R*Tree, made anew",
                                           .open = open_rtree,
                                           .step = step_new_rtree,
                                           .digest = bench_plain_digest};

const bench_workload bench_query_workloads[] = {
    {"select", &bench_dense_scene,
     .rows = {{"SELECT that keeps 1%", &selecting, &plain_selecting, FASTER, 8}}},
    {"query-average", &bench_dense_scene, .sizes = {100000},
     .rows = {{"USING query: an average", &average_query, &average_plain, FASTER, 20}}},
    {"query-groups", &bench_dense_scene, .sizes = {100000},
     .rows = {{"USING query: GROUP BY", &groups_query, &groups_plain, FASTER, 30}}},
    {"query-top", &bench_dense_scene, .sizes = {100000},
     .rows = {{"USING query: the top ten", &top_ten_query, &top_ten_plain, FASTER, 10}}},
    {"overlaps", &bodies_scene, .sizes = {20000, 200000},
     .rows = {{"move and find overlaps", &overlaps, &rtree, FASTER, 60},
              {"move and find overlaps", &overlaps, &new_rtree, FASTER, 0},
              {"move and find overlaps", &overlaps, NULL, GROWTH, 2}}},
    {0},
};
