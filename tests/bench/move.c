/* position += velocity * dt, in SQL and in C, over worlds of several shapes. */
#include "databases.h"
#include "entt.h"
#include "worlds.h"

#include <stdlib.h>

#define MOVER (PART(POSITION) | PART(VELOCITY))

static size_t each_in_turn(size_t index)
{
    return index % MAX_KINDS;
}

static size_t one_in_two(size_t index)
{
    return bench_mix(index) % 2 == 0;
}

static size_t one_in_fifty(size_t index)
{
    return bench_mix(index) % 50 == 0;
}

static const bench_scene holes_scene = {.kinds = {MOVER}, .destroyed_percent = 10};
static const bench_scene templates_scene = {
    .kinds = {MOVER, MOVER, MOVER, MOVER, MOVER, MOVER, MOVER, MOVER},
    .kind_of = each_in_turn,
    .templates = true};
static const bench_scene half_scene = {.kinds = {PART(POSITION), MOVER}, .kind_of = one_in_two};
static const bench_scene sparse_scene = {.kinds = {PART(POSITION), MOVER}, .kind_of = one_in_fifty};

typedef struct arrays {
    size_t count;
    position *positions;
    velocity *velocities;
} arrays;

static void free_arrays(void *private_data)
{
    arrays *both = private_data;
    free(both->positions);
    free(both->velocities);
    free(both);
}

/* For scenes in which everything moves. The arrays hold the survivors, with no gaps. */
static void open_arrays(bench_context *bench)
{
    arrays *both = bench->private_data = bench_allocate(1, sizeof *both);
    bench->free_private_data = free_arrays;
    both->positions = bench_allocate(bench->count, sizeof(position));
    both->velocities = bench_allocate(bench->count, sizeof(velocity));
    for (size_t i = 0; i < bench->count; i++) {
        bench_actor actor = bench_actor_at(bench->scene, i, bench->count);
        both->positions[both->count] = actor.place;
        both->velocities[both->count] = actor.speed;
        both->count += !actor.destroyed;
    }
}

static void step_arrays(bench_context *bench)
{
    arrays *both = bench->private_data;
    bench_move_arrays(both->count, both->positions, both->velocities, bench_dt);
}

static uint64_t digest_arrays(bench_context *bench)
{
    const arrays *both = bench->private_data;
    uint64_t sum = 0;
    for (size_t i = 0; i < both->count; i++)
        sum += bench_row_digest(POSITION, &both->positions[i]) +
               bench_row_digest(VELOCITY, &both->velocities[i]);
    return sum;
}

static void open_c(bench_context *bench)
{
    bench_world_open(bench);
    bench_world_add_system(bench, "move", bench_move_batch, POSITION,
                           (sqecs_term){bench->components[VELOCITY], SQECS_READ});
}

static void open_synced(bench_context *bench)
{
    bench_world_open_synced(bench);
    bench_add_sql_systems(bench, "move");
}

static void open_statement(bench_context *bench)
{
    bench_world_open_manual(bench);
    bench_add_script(bench, "move");
}

static const bench_contestant array_loop = {
    .name = "array loop", .open = open_arrays, .step = step_arrays, .digest = digest_arrays};
static const bench_contestant in_c = {
    .name = "c", .open = open_c, .step = bench_world_tick, .digest = bench_world_digest};
static const bench_contestant synced = {.name = "synced",
                                        .open = open_synced,
                                        .step = bench_run_statements,
                                        .digest = bench_world_digest};
static const bench_contestant as_statement = {.name = "statement",
                                              .open = open_statement,
                                              .step = bench_run_statements,
                                              .digest = bench_world_digest};

const bench_workload bench_move_workloads[] = {
    {"move-sql", &bench_dense_scene,
     .rows = {{"SQL move", &bench_in_sql, &bench_plain, FASTER, 200},
              {"SQL move", &bench_in_sql, &bench_entt_move, FASTER, 1},
              {"SQL move, 60 ticks a call", &bench_many_ticks, &bench_plain, FASTER, 0},
              {"SQL move, synced", &synced, &bench_plain, FASTER, 40},
              {"SQL move, outside a system", &as_statement, &bench_plain, FASTER, 0}}},
    {"move-c", &bench_dense_scene,
     .rows = {{"C move", &in_c, &array_loop, WITHIN, 1.3},
              {"C move", &in_c, &bench_entt_move, FASTER, 0},
              {"C move", &in_c, &bench_entt_move_group, FASTER, 0}}},
    {"move-holes", &holes_scene,
     .rows = {{"C move, 10% destroyed", &in_c, &array_loop, WITHIN, 1.3}}},
    {"move-templates", &templates_scene,
     .rows = {{"C move, 8 templates in turn", &in_c, &array_loop, WITHIN, 1.3}}},
    {"move-half", &half_scene, .quick_baseline = &bench_plain,
     .rows = {{"C move, a random half moves", &in_c, &bench_entt_move, FASTER, 1},
              {"C move, a random half moves", &in_c, &bench_entt_move_group, FASTER, 0}}},
    {"move-sparse", &sparse_scene, .quick_baseline = &bench_plain,
     .rows = {{"C move, 1 in 50 moves", &in_c, &bench_entt_move, FASTER, 1}}},
    {0},
};
