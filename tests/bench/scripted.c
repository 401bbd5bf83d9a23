/* The contestants that run a scene's SQL script. */
#include "databases.h"
#include "worlds.h"

static const char *script_of(const bench_context *bench)
{
    return bench->scene->script ? bench->scene->script : "move";
}

static void open_systems(bench_context *bench)
{
    bench_world_open_manual(bench);
    bench_add_sql_systems(bench, script_of(bench));
}

static void open_plain(bench_context *bench)
{
    bench_plain_open_script(bench, script_of(bench));
}

const bench_contestant bench_in_sql = {.name = "sql",
                                       .open = open_systems,
                                       .step = bench_run_statements,
                                       .digest = bench_world_digest};
const bench_contestant bench_many_ticks = {
    .name = "many", .open = open_systems, .steps = bench_run_ticks, .digest = bench_world_digest};
const bench_contestant bench_plain = {.name = "plain SQLite",
                                      .open = open_plain,
                                      .step = bench_run_statements,
                                      .digest = bench_plain_digest};
