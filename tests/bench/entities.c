/* Creating, reading, changing and destroying entities from C. entt.cpp does the same. */
#include "entt.h"
#include "worlds.h"

static void create(bench_arena *arena)
{
    sqecs_world *world = arena->world;
    for (size_t i = 0; i < arena->count; i++) {
        sqecs_entity entity;
        bench_check(arena, sqecs_spawn(world, &entity));
        bench_check(arena, sqecs_add(world, entity, arena->components[POSITION],
                                     &(position){(float)i, 2, 3}));
        bench_check(arena, sqecs_add(world, entity, arena->components[VELOCITY],
                                     &(velocity){4, 5, (float)i}));
    }
}

static void open_with_template(bench_arena *arena)
{
    bench_world_open_empty(arena);
    sqecs_template_part parts[] = {{arena->components[POSITION], &(position){1, 2, 3}},
                                   {arena->components[VELOCITY], &(velocity){4, 5, 6}}};
    sqecs_template_desc desc = {.name = "mover", .parts = parts, .part_count = 2};
    bench_check(arena, sqecs_template_define(arena->world, &desc, &arena->kinds[0]));
    /* Written now, as EnTT's list of ids is, so that neither pays for its first use. */
    arena->entities = bench_allocate(arena->count, sizeof *arena->entities);
    for (size_t i = 0; i < arena->count; i++)
        arena->entities[i] = i;
}

static void spawn(bench_arena *arena)
{
    bench_check(arena,
                sqecs_spawn_many(arena->world, arena->kinds[0], arena->count, arena->entities));
}

static void shuffle(bench_arena *arena)
{
    for (size_t i = 0; i < arena->count; i++) {
        size_t other = bench_draw(arena, i + 1);
        sqecs_entity moved = arena->entities[i];
        arena->entities[i] = arena->entities[other];
        arena->entities[other] = moved;
    }
}

static void open_shuffled(bench_arena *arena)
{
    bench_world_open(arena);
    shuffle(arena);
}

static void get(bench_arena *arena)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < arena->count; i++) {
        const position *p =
            sqecs_get(arena->world, arena->entities[i], arena->components[POSITION]);
        sum += i * (uint32_t)p->x;
    }
    arena->output += sum;
}

static void remove_add(bench_arena *arena)
{
    sqecs_component component = arena->components[VELOCITY];
    for (size_t i = 0; i < arena->count; i++)
        bench_check(arena, sqecs_remove(arena->world, arena->entities[i], component));
    for (size_t i = 0; i < arena->count; i++)
        bench_check(arena, sqecs_add(arena->world, arena->entities[i], component,
                                     &(velocity){(float)i, 5, 6}));
}

static void destroy(bench_arena *arena)
{
    for (size_t i = SURVIVORS; i < arena->count; i++)
        bench_check(arena, sqecs_destroy(arena->world, arena->entities[i]));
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
