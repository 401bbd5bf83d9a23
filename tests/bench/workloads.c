/* The games and models of sql/workloads, with the native executor and without. A script's first
 * line is "-- tick: DT", and its view `digest` has one row of numbers. */
#include "databases.h"
#include "sqecs_sqlite.h"
#include "worlds.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TIMED_TICKS = 5
};

static void open_workload(bench_context *bench, bool native, int threads)
{
    char script[MAX_SCRIPT_BYTES];
    bench->db = bench_connect(":memory:");
    bench_check(bench, sqecs_sqlite_world(bench->db, NULL, &bench->world));
    bench_check(bench, sqecs_config_set(bench->world, SQECS_SYNC, 0));
    bench_check(bench, sqecs_config_set(bench->world, SQECS_NATIVE, native));
    bench_check(bench, sqecs_config_set(bench->world, SQECS_THREADS, threads));
    if (bench->scene->prelude) {
        bench_read_script("workloads", bench->scene->prelude, script);
        bench_execute(bench->db, script);
    }
    bench_read_script("workloads", bench->scene->script, script);
    bench_execute(bench->db, script);
    bench_execute(bench->db, "BEGIN");
    bench_add_statements(bench, "SELECT ecs_tick(?)");
    sqlite3_bind_double(bench->statements[0], 1, strtod(script + strlen("-- tick:"), NULL));
}

static void open_native(bench_context *bench)
{
    open_workload(bench, true, 1);
}

static void open_native_on_two(bench_context *bench)
{
    open_workload(bench, true, 2);
}

static void open_interpreted(bench_context *bench)
{
    open_workload(bench, false, 1);
}

/* Each sample plays the same ticks, after one in which the indexes catch up. */
static void start_again(bench_context *bench)
{
    bench_execute(bench->db, "ROLLBACK; BEGIN");
    bench_run_statements(bench);
}

static void play_ticks(bench_context *bench)
{
    for (int i = 0; i < TIMED_TICKS; i++)
        bench_run_statements(bench);
}

/* The executors add reals in different orders, so only the leading digits count. */
static int hash_leading_digits(void *digest, int count, char **values, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.7e", strtod(values[i], NULL));
        for (const char *digit = digits; *digit; digit++)
            *(uint64_t *)digest = bench_mix(*(uint64_t *)digest + (uint64_t)*digit);
    }
    return 0;
}

static uint64_t rounded_digest(bench_context *bench)
{
    uint64_t digest = 0;
    sqlite3_exec(bench->db, "SELECT * FROM digest", hash_leading_digits, &digest, NULL);
    return digest;
}

static uint64_t hash_of_world(bench_context *bench)
{
    uint64_t hash = 0;
    bench_check(bench, sqecs_hash(bench->world, &hash));
    return hash;
}

#define PLAYER(title, opening, digesting)                                               \
    {                                                                                   \
        .name = (title), .open = (opening), .prepare = start_again, .step = play_ticks, \
        .digest = (digesting)                                                           \
    }

static const bench_contestant compiled = PLAYER("sql", open_native, rounded_digest);
static const bench_contestant interpreted = PLAYER("native off", open_interpreted, rounded_digest);
static const bench_contestant on_one_thread = PLAYER("1 thread", open_native, hash_of_world);
static const bench_contestant on_two_threads = PLAYER("sql", open_native_on_two, hash_of_world);

#define WORKLOAD(title, entities, target)                                                        \
    {                                                                                            \
        "play-" title, &(bench_scene){.script = (title)},                                        \
            .sizes = {entities}, .unit = PER_STEP, .budget = 0.25, .checked_steps = 1, .rows = { \
                {title ", per 5 ticks", &compiled, &interpreted, FASTER, target}                 \
            }                                                                                    \
    }

const bench_workload bench_played_workloads[] = {
    WORKLOAD("fleet", 20000, 25),
    WORKLOAD("flocking", 4000, 20),
    WORKLOAD("gravity", 400, 50),
    WORKLOAD("epidemic", 300000, 120),
    WORKLOAD("upkeep", 100000, 100),
    WORKLOAD("forest", 40000, 100),
    WORKLOAD("harbour", 35000, 4),
    {"play-harbour-own", &(bench_scene){.script = "harbour", .prelude = "harbour_tables"},
     .sizes = {35000}, .unit = PER_STEP, .budget = 0.25, .checked_steps = 1,
     .rows = {{"harbour, own tables, per 5 ticks", &compiled, &interpreted, FASTER, 20}}},
    {"threads-fleet", &(bench_scene){.script = "fleet"}, .sizes = {20000}, .unit = PER_STEP,
     .wall_clock = true, .budget = 0.25, .checked_steps = 1,
     .rows = {{"fleet, 2 threads, per 5 ticks", &on_two_threads, &on_one_thread, FASTER, 1.5}}},
    {0},
};
