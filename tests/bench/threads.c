/* A system whose time goes into arithmetic, on one thread and on two. */
#include "databases.h"
#include "worlds.h"

#include <math.h>

/* The C equivalent of sql/bench/swirl.sql. */
static sqecs_status swirl(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)batch, (void)context;
    velocity *velocities = columns[0];
    const position *positions = columns[1];
    for (size_t i = 0; i < count; i++) {
        double x = positions[i].x, y = positions[i].y, z = positions[i].z;
        velocities[i] =
            (velocity){(float)(sin(y / 16) * cos(z / 32)), (float)(sin(z / 16) * cos(x / 32)),
                       (float)(sin(x / 16) * cos(y / 32))};
    }
    return SQECS_OK;
}

static void add_swirl(bench_context *bench)
{
    bench_world_add_system(bench, "swirl", swirl, VELOCITY,
                           (sqecs_term){bench->components[POSITION], SQECS_READ});
}

static void open_c(bench_context *bench)
{
    bench_world_open(bench);
    add_swirl(bench);
}

static void open_c_on_two(bench_context *bench)
{
    bench_world_open(bench);
    bench_check(bench, sqecs_config_set(bench->world, SQECS_THREADS, 2));
    add_swirl(bench);
}

static void open_sql(bench_context *bench)
{
    bench_world_open_manual(bench);
    bench_add_sql_systems(bench, "swirl");
}

static void open_sql_on_two(bench_context *bench)
{
    open_sql(bench);
    bench_check(bench, sqecs_config_set(bench->world, SQECS_THREADS, 2));
}

static const bench_contestant c_on_one = {
    .name = "1 thread", .open = open_c, .step = bench_world_tick, .digest = bench_world_digest};
static const bench_contestant c_on_two = {
    .name = "c", .open = open_c_on_two, .step = bench_world_tick, .digest = bench_world_digest};
static const bench_contestant sql_on_one = {.name = "1 thread",
                                            .open = open_sql,
                                            .step = bench_run_statements,
                                            .digest = bench_world_digest};
static const bench_contestant sql_on_two = {.name = "sql",
                                            .open = open_sql_on_two,
                                            .step = bench_run_statements,
                                            .digest = bench_world_digest};

const bench_workload bench_thread_workloads[] = {
    {"threads", &bench_dense_scene, .wall_clock = true,
     .rows = {{"heavy SQL system, 2 threads", &sql_on_two, &sql_on_one, FASTER, 1.6},
              {"heavy C system, 2 threads", &c_on_two, &c_on_one, FASTER, 1.6}}},
    {0},
};
