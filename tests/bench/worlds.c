#include "worlds.h"

#include "databases.h"
#include "game_rules.h"
#include "sqecs_sqlite.h"

#include <stdio.h>

static void define_kind(bench_arena *arena, size_t kind)
{
    char name[16];
    snprintf(name, sizeof name, "kind%zu", kind);
    sqecs_template_part parts[PART_COUNT] = {0};
    sqecs_template_desc desc = {.name = name, .parts = parts};
    for (bench_part part = 0; part < PART_COUNT; part++)
        if (arena->scene->kinds[kind] & PART(part))
            parts[desc.part_count++].component = arena->components[part];
    bench_check(arena, sqecs_template_define(arena->world, &desc, &arena->kinds[kind]));
}

void bench_world_define(bench_arena *arena)
{
    for (bench_part part = 0; part < PART_COUNT; part++)
        if (bench_scene_parts(arena->scene) & PART(part))
            bench_check(arena, sqecs_component_define(arena->world, &bench_parts[part],
                                                      &arena->components[part]));
    for (size_t kind = 0; arena->scene->templates && kind < MAX_KINDS; kind++)
        if (arena->scene->kinds[kind])
            define_kind(arena, kind);
}

static void spawn_actor(bench_arena *arena, const bench_actor *actor, sqecs_entity *entity)
{
    bench_check(arena, sqecs_spawn_many(arena->world, arena->kinds[actor->kind], 1, entity));
    for (bench_part part = 0; part < PART_COUNT; part++)
        if (arena->scene->kinds[actor->kind] & PART(part))
            bench_check(arena, sqecs_set(arena->world, *entity, arena->components[part],
                                         bench_actor_part(actor, part)));
}

static void spawn_scene(bench_arena *arena)
{
    arena->entities = bench_allocate(arena->count, sizeof *arena->entities);
    for (size_t i = 0; i < arena->count; i++) {
        bench_actor actor = bench_actor_at(arena->scene, i, arena->count);
        spawn_actor(arena, &actor, &arena->entities[i]);
    }
    for (size_t i = 0; arena->scene->doomed_percent && i < arena->count; i++)
        if (bench_actor_at(arena->scene, i, arena->count).doomed)
            bench_check(arena, sqecs_destroy(arena->world, arena->entities[i]));
}

void bench_world_open_empty(bench_arena *arena)
{
    bench_arena_clear(arena);
    bench_check(arena, sqecs_world_create(NULL, &arena->world));
    bench_world_define(arena);
}

void bench_world_open(bench_arena *arena)
{
    bench_world_open_empty(arena);
    spawn_scene(arena);
}

static void open_on_connection(bench_arena *arena, bool synced)
{
    bench_arena_clear(arena);
    arena->db = bench_connect(":memory:");
    bench_check(arena, sqecs_sqlite_world(arena->db, NULL, &arena->world));
    bench_check(arena, sqecs_config_set(arena->world, SQECS_SYNC, synced));
    bench_world_define(arena);
    spawn_scene(arena);
    if (synced)
        bench_check(arena, sqecs_sync(arena->world));
}

void bench_world_open_synced(bench_arena *arena)
{
    open_on_connection(arena, true);
}

void bench_world_open_manual(bench_arena *arena)
{
    open_on_connection(arena, false);
}

void bench_world_add_system(bench_arena *arena, const char *name, sqecs_batch_fn callback,
                            bench_part written, sqecs_term second)
{
    sqecs_system_desc desc = {.name = name,
                              .terms = {{arena->components[written], SQECS_WRITE}, second},
                              .callback = callback,
                              .parallel = sqecs_config_get(arena->world, SQECS_THREADS) > 1};
    bench_check(arena, sqecs_system_define(arena->world, &desc));
}

void bench_move_arrays(size_t count, position *restrict positions,
                       const velocity *restrict velocities, float dt)
{
    for (size_t i = 0; i < count; i++)
        rule_move(&positions[i], &velocities[i], dt);
}

sqecs_status bench_move_batch(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)context;
    bench_move_arrays(count, columns[0], columns[1], (float)sqecs_batch_dt(batch));
    return SQECS_OK;
}

void bench_world_tick(bench_arena *arena)
{
    bench_check(arena, sqecs_tick(arena->world, bench_dt, 1));
}

typedef struct digesting {
    bench_part part;
    uint64_t sum;
} digesting;

static sqecs_status digest_batch(sqecs_batch *batch, size_t count, void *const *columns,
                                 void *context)
{
    (void)batch;
    digesting *digest = context;
    const char *rows = columns[0];
    for (size_t i = 0; i < count; i++)
        digest->sum += bench_row_digest(digest->part, rows + i * bench_parts[digest->part].size);
    return SQECS_OK;
}

uint64_t bench_world_digest(bench_arena *arena)
{
    digesting digest = {.sum = arena->output};
    bench_check(arena, sqecs_check(arena->world));
    for (digest.part = 0; digest.part < PART_COUNT; digest.part++) {
        sqecs_component component =
            sqecs_component_find(arena->world, bench_parts[digest.part].name);
        sqecs_query_desc query = {
            .terms = {{component, SQECS_READ}}, .callback = digest_batch, .context = &digest};
        if (component)
            bench_check(arena, sqecs_query(arena->world, &query));
    }
    return digest.sum;
}
