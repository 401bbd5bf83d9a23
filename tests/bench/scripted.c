/* The contestants that run a scene's SQL script. */
#include "databases.h"
#include "worlds.h"

static const char *script_of(const bench_arena *arena)
{
    return arena->scene->script ? arena->scene->script : "move";
}

static void open_systems(bench_arena *arena)
{
    bench_world_open_manual(arena);
    bench_add_sql_systems(arena, script_of(arena));
}

static void open_plain(bench_arena *arena)
{
    bench_plain_open_script(arena, script_of(arena));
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
