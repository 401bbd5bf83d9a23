/* position += velocity * dt, in SQL and in C, over worlds of several shapes. */
#include "cpp.h"
#include "databases.h"
#include "entt.h"
#include "game_rules.h"
#include "releases.h"
#include "worlds.h"

#include <stdlib.h>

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

static size_t all_but_one_in_twenty(size_t index)
{
    return bench_mix(index) % 20 != 0;
}

static size_t one_in_ten(size_t index)
{
    return bench_mix(index) % 10 == 0;
}

#define GIVEN_VELOCITY_LATER(share)                                                   \
    {                                                                                 \
        .kinds = {PART(POSITION), MOVER}, .kind_of = (share), .later = PART(VELOCITY) \
    }

static const bench_scene mixed_scene = {.kinds = {PART(PART_COUNT) - 1}, .mixed = true};
static const bench_scene most_later_scene = GIVEN_VELOCITY_LATER(all_but_one_in_twenty);
static const bench_scene half_later_scene = GIVEN_VELOCITY_LATER(one_in_two);
static const bench_scene few_later_scene = GIVEN_VELOCITY_LATER(one_in_ten);
static const bench_scene holes_scene = {.kinds = {MOVER}, .destroyed_percent = 10};
static const bench_scene templates_scene = {
    .kinds = {MOVER, MOVER, MOVER, MOVER, MOVER, MOVER, MOVER, MOVER},
    .kind_of = each_in_turn,
    .templates = true};
static const bench_scene half_scene = {.kinds = {PART(POSITION), MOVER}, .kind_of = one_in_two};
static const bench_scene sparse_scene = {.kinds = {PART(POSITION), MOVER}, .kind_of = one_in_fifty};

typedef struct arrays {
    size_t position_count, mover_count;
    position *positions;
    velocity *velocities; /* one for each mover */
    uint32_t *indexes;    /* of each mover's position */
    uint64_t rest;        /* the digest of the rows that are in neither array */
} arrays;

static void free_arrays(void *private_data)
{
    arrays *all = private_data;
    free(all->positions);
    free(all->velocities);
    free(all->indexes);
    free(all);
}

/* The arrays hold the survivors that have all the components `needed`, with no gaps. */
static void fill_arrays(bench_context *bench, unsigned needed)
{
    arrays *all = bench->private_data = bench_allocate(1, sizeof *all);
    bench->free_private_data = free_arrays;
    all->positions = bench_allocate(bench->count, sizeof(position));
    all->velocities = bench_allocate(bench->count, sizeof(velocity));
    all->indexes = bench_allocate(bench->count, sizeof(uint32_t));
    for (size_t i = 0; i < bench->count; i++) {
        bench_actor actor = bench_actor_at(bench->scene, i, bench->count);
        unsigned left = actor.destroyed ? 0 : actor.parts;
        if ((left & MOVER) == MOVER) {
            all->indexes[all->mover_count] = (uint32_t)all->position_count;
            all->velocities[all->mover_count++] = actor.speed;
        }
        if ((left & needed) == needed) {
            all->positions[all->position_count++] = actor.place;
            left &= ~MOVER;
        }
        for (bench_part part = 0; part < PART_COUNT; part++)
            if (left & PART(part))
                all->rest += bench_row_digest(part, bench_actor_part(&actor, part));
    }
}

static void open_arrays(bench_context *bench)
{
    fill_arrays(bench, MOVER);
}

static void open_indexes(bench_context *bench)
{
    fill_arrays(bench, PART(POSITION));
}

static void step_arrays(bench_context *bench)
{
    arrays *all = bench->private_data;
    bench_move_arrays(all->mover_count, all->positions, all->velocities, bench_dt);
}

static void move_indexed(size_t count, const uint32_t *restrict indexes,
                         position *restrict positions, const velocity *restrict velocities,
                         float dt)
{
    for (size_t i = 0; i < count; i++)
        rule_move(&positions[indexes[i]], &velocities[i], dt);
}

static void step_indexes(bench_context *bench)
{
    arrays *all = bench->private_data;
    move_indexed(all->mover_count, all->indexes, all->positions, all->velocities, bench_dt);
}

static uint64_t digest_arrays(bench_context *bench)
{
    const arrays *all = bench->private_data;
    uint64_t sum = all->rest;
    for (size_t i = 0; i < all->position_count; i++)
        sum += bench_row_digest(POSITION, &all->positions[i]);
    for (size_t i = 0; i < all->mover_count; i++)
        sum += bench_row_digest(VELOCITY, &all->velocities[i]);
    return sum;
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
static const bench_contestant index_loop = {
    .name = "index loop", .open = open_indexes, .step = step_indexes, .digest = digest_arrays};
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
     .rows = {{"C move", &bench_today_move, &array_loop, WITHIN, 1.3},
              {"C move", &bench_today_move, &bench_entt_move, FASTER, 0},
              {"C move", &bench_today_move, &bench_entt_move_group, FASTER, 0}}},
    {"move-cpp", &bench_dense_scene,
     .rows = {{"C++ each", &bench_cpp_each, &bench_today_move, WITHIN, 1.1},
              {"C++ each", &bench_cpp_each, &bench_entt_move, FASTER, 1},
              {"C++ system, noexcept", &bench_cpp_noexcept_system, &bench_today_move, WITHIN, 0},
              {"C++ system, undo included", &bench_cpp_system, &bench_today_move, WITHIN, 0}}},
    {"move-holes", &holes_scene,
     .rows = {{"C move, 10% destroyed", &bench_today_move, &array_loop, WITHIN, 1.3}}},
    {"move-templates", &templates_scene,
     .rows = {{"C move, 8 templates in turn", &bench_today_move, &array_loop, WITHIN, 1.3}}},
    {"move-half", &half_scene, .quick_baseline = &bench_plain,
     .rows = {{"C move, a random half moves", &bench_today_move, &bench_entt_move, FASTER, 1},
              {"C move, a random half moves", &bench_today_move, &bench_entt_move_group, FASTER,
               0}}},
    {"move-sparse", &sparse_scene, .quick_baseline = &bench_plain,
     .rows = {{"C move, 1 in 50 moves", &bench_today_move, &bench_entt_move, FASTER, 1}}},
    {"move-mixed", &mixed_scene,
     .rows = {{"C move, 8 components at random", &bench_today_move, &array_loop, WITHIN, 1.3},
              {"C move, 8 components at random", &bench_today_move, &bench_entt_move, FASTER, 0}}},
    {"move-later-95", &most_later_scene,
     .rows = {{"C move, 95% given a velocity", &bench_today_move, &index_loop, WITHIN, 1.5},
              {"C move, 95% given a velocity", &bench_today_move, &bench_entt_move, FASTER, 0}}},
    {"move-later-50", &half_later_scene,
     .rows = {{"C move, 50% given a velocity", &bench_today_move, &index_loop, WITHIN, 1.5},
              {"C move, 50% given a velocity", &bench_today_move, &bench_entt_move, FASTER, 0}}},
    {"move-later-10", &few_later_scene,
     .rows = {{"C move, 10% given a velocity", &bench_today_move, &index_loop, WITHIN, 1.5},
              {"C move, 10% given a velocity", &bench_today_move, &bench_entt_move, FASTER, 0}}},
    {0},
};
