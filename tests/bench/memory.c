/* What entities and rows take, as the allocator sees it. */
#include "worlds.h"

#include <stdlib.h>

static void *allocate_counted(void *context, size_t size)
{
    *(size_t *)context += size;
    return bench_allocate(1, size);
}

static void release_counted(void *context, void *memory, size_t size)
{
    *(size_t *)context -= size;
    free(memory);
}

/* The bytes of a whole world, built one call at a time. */
static size_t world_bytes(bench_arena *arena, bool with_positions)
{
    size_t held = 0;
    sqecs_world_desc desc = {.allocator = {allocate_counted, release_counted, &held}};
    bench_check(arena, sqecs_world_create(&desc, &arena->world));
    bench_world_define(arena);
    for (size_t i = 0; i < arena->count; i++) {
        sqecs_entity entity;
        bench_check(arena, sqecs_spawn(arena->world, &entity));
        if (with_positions)
            bench_check(arena, sqecs_add(arena->world, entity, arena->components[POSITION], NULL));
    }
    size_t bytes = held;
    bench_arena_clear(arena);
    return bytes;
}

static size_t entity_bytes(bench_arena *arena)
{
    return world_bytes(arena, false);
}

static size_t row_bytes(bench_arena *arena)
{
    return world_bytes(arena, true) - world_bytes(arena, false);
}

static const bench_contestant entities = {.name = "entity", .bytes = entity_bytes};
static const bench_contestant rows = {.name = "row", .bytes = row_bytes};

const bench_workload bench_memory_workloads[] = {
    {"memory", &bench_dense_scene,
     .rows = {{"memory of a 12-byte row", &rows, NULL, AT_MOST, sizeof(position) + 2},
              {"memory of an entity", &entities, NULL, AT_MOST, 8}}},
    {0},
};
