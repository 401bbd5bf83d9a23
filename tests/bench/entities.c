/* Creating, reading, changing and destroying entities from C. entt.cpp does the same. */
#include "entt.h"
#include "worlds.h"

static void create(bench_context *bench)
{
    sqecs_world *world = bench->world;
    for (size_t i = 0; i < bench->count; i++) {
        sqecs_entity entity;
        bench_check(bench, sqecs_spawn(world, &entity));
        bench_check(bench, sqecs_add(world, entity, bench->components[POSITION],
                                     &(position){(float)i, 2, 3}));
        bench_check(bench, sqecs_add(world, entity, bench->components[VELOCITY],
                                     &(velocity){4, 5, (float)i}));
    }
}

static void open_with_template(bench_context *bench)
{
    bench_world_open_empty(bench);
    sqecs_template_part parts[] = {{bench->components[POSITION], &(position){1, 2, 3}},
                                   {bench->components[VELOCITY], &(velocity){4, 5, 6}}};
    sqecs_template_desc desc = {.name = "mover", .parts = parts, .part_count = 2};
    bench_check(bench, sqecs_template_define(bench->world, &desc, &bench->kinds[0]));
    /* Touch the array now, as EnTT's contestants do, so that its page faults are not timed. */
    bench->entities = bench_allocate(bench->count, sizeof *bench->entities);
    for (size_t i = 0; i < bench->count; i++)
        bench->entities[i] = i;
}

static void spawn(bench_context *bench)
{
    bench_check(bench,
                sqecs_spawn_many(bench->world, bench->kinds[0], bench->count, bench->entities));
}

static void shuffle(bench_context *bench)
{
    bench_shuffle_entities(bench, bench->count);
}

static void open_shuffled(bench_context *bench)
{
    bench_world_open(bench);
    shuffle(bench);
}

static void get(bench_context *bench)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < bench->count; i++) {
        const position *p =
            sqecs_get(bench->world, bench->entities[i], bench->components[POSITION]);
        sum += i * (uint32_t)p->x;
    }
    bench->output += sum;
}

static void remove_add(bench_context *bench)
{
    sqecs_component component = bench->components[VELOCITY];
    for (size_t i = 0; i < bench->count; i++)
        bench_check(bench, sqecs_remove(bench->world, bench->entities[i], component));
    for (size_t i = 0; i < bench->count; i++)
        bench_check(bench, sqecs_add(bench->world, bench->entities[i], component,
                                     &(velocity){(float)i, 5, 6}));
}

static void destroy(bench_context *bench)
{
    for (size_t i = SURVIVORS; i < bench->count; i++)
        bench_check(bench, sqecs_destroy(bench->world, bench->entities[i]));
}

static const bench_contestant creating = {
    .name = "c", .prepare = bench_world_open_empty, .step = create, .digest = bench_world_digest};
static const bench_contestant spawning = {
    .name = "c", .prepare = open_with_template, .step = spawn, .digest = bench_world_digest};
static const bench_contestant getting = {
    .name = "c", .open = open_shuffled, .step = get, .digest = bench_world_digest};
static const bench_contestant changing = {.name = "c",
                                          .open = bench_world_open,
                                          .prepare = shuffle,
                                          .step = remove_add,
                                          .digest = bench_world_digest};
static const bench_contestant destroying = {
    .name = "c", .prepare = open_shuffled, .step = destroy, .digest = bench_world_digest};

const bench_workload bench_entity_workloads[] = {
    {"create", &bench_dense_scene,
     .rows = {{"create with two components", &creating, &bench_entt_create, FASTER, 1.5}}},
    {"spawn", &bench_dense_scene,
     .rows = {{"batch spawn from a template", &spawning, &bench_entt_spawn, FASTER, 8},
              {"batch spawn from a template", &spawning, &bench_entt_spawn_range, FASTER, 0}}},
    {"get", &bench_dense_scene,
     .rows = {{"get, random order", &getting, &bench_entt_get, FASTER, 2},
              {"get, random order", &getting, &bench_entt_get_view, FASTER, 0}}},
    {"remove-add", &bench_dense_scene,
     .rows = {{"remove and add, random order", &changing, &bench_entt_remove_add, FASTER, 1}}},
    {"destroy", &bench_dense_scene,
     .rows = {{"destroy, random order", &destroying, &bench_entt_destroy, FASTER, 1}}},
    {0},
};
