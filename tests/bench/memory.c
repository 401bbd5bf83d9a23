/* The memory used per entity and per row, as counted by the allocator. */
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
static size_t world_bytes(bench_context *bench, bool with_positions)
{
    size_t held = 0;
    sqecs_world_desc desc = {.allocator = {allocate_counted, release_counted, &held}};
    bench_check(bench, sqecs_world_create(&desc, &bench->world));
    bench->destroy_world = sqecs_world_destroy;
    bench_world_define(bench);
    for (size_t i = 0; i < bench->count; i++) {
        sqecs_entity entity;
        bench_check(bench, sqecs_spawn(bench->world, &entity));
        if (with_positions)
            bench_check(bench, sqecs_add(bench->world, entity, bench->components[POSITION], NULL));
    }
    size_t bytes = held;
    bench_context_clear(bench);
    return bytes;
}

static size_t entity_bytes(bench_context *bench)
{
    return world_bytes(bench, false);
}

static size_t row_bytes(bench_context *bench)
{
    return world_bytes(bench, true) - world_bytes(bench, false);
}

static const bench_contestant entities = {.name = "entity", .bytes = entity_bytes};
static const bench_contestant rows = {.name = "row", .bytes = row_bytes};

const bench_workload bench_memory_workloads[] = {
    {"memory", &bench_dense_scene,
     .rows = {{"memory of a 12-byte row", &rows, NULL, AT_MOST, sizeof(position) + 2},
              {"memory of an entity", &entities, NULL, AT_MOST, 8}}},
    {0},
};
