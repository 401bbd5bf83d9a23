#include "worlds.h"

#include "databases.h"
#include "game_rules.h"
#include "sqecs_sqlite.h"

#include <stdio.h>

static void define_kind(bench_context *bench, size_t kind)
{
    char name[16];
    snprintf(name, sizeof name, "kind%zu", kind);
    sqecs_template_part parts[PART_COUNT] = {0};
    sqecs_template_desc desc = {.name = name, .parts = parts};
    for (bench_part part = 0; part < PART_COUNT; part++)
        if (bench->scene->kinds[kind] & PART(part))
            parts[desc.part_count++].component = bench->components[part];
    bench_check(bench, sqecs_template_define(bench->world, &desc, &bench->kinds[kind]));
}

void bench_world_define(bench_context *bench)
{
    for (bench_part part = 0; part < PART_COUNT; part++)
        if (bench_scene_parts(bench->scene) & PART(part))
            bench_check(bench, sqecs_component_define(bench->world, &bench_parts[part],
                                                      &bench->components[part]));
    for (size_t kind = 0; bench->scene->templates && kind < MAX_KINDS; kind++)
        if (bench->scene->kinds[kind])
            define_kind(bench, kind);
}

static void set_parts(bench_context *bench, const bench_actor *actor, unsigned parts,
                      sqecs_entity entity)
{
    for (bench_part part = 0; part < PART_COUNT; part++)
        if (actor->parts & parts & PART(part))
            bench_check(bench, sqecs_set(bench->world, entity, bench->components[part],
                                         bench_actor_part(actor, part)));
}

static void spawn_with_parts(bench_context *bench, const bench_actor *actor, sqecs_entity *entity)
{
    sqecs_spawn_part parts[PART_COUNT];
    size_t count = 0;
    for (bench_part part = 0; part < PART_COUNT; part++)
        if (actor->parts & PART(part))
            parts[count++] = (sqecs_spawn_part){.component = bench->components[part],
                                                .value = bench_actor_part(actor, part)};
    bench_check(bench, sqecs_spawn_with(bench->world, parts, count, 1, entity));
}

void bench_world_spawn(bench_context *bench, const bench_actor *actor, sqecs_entity *entity)
{
    if (bench->scene->mixed) {
        spawn_with_parts(bench, actor, entity);
        return;
    }
    bench_check(bench, sqecs_spawn_many(bench->world, bench->kinds[actor->kind], 1, entity));
    set_parts(bench, actor, ~bench->scene->later, *entity);
}

static void spawn_scene(bench_context *bench)
{
    bench->entities = bench_allocate(bench->count, sizeof *bench->entities);
    for (size_t i = 0; i < bench->count; i++) {
        bench_actor actor = bench_actor_at(bench->scene, i, bench->count);
        bench_world_spawn(bench, &actor, &bench->entities[i]);
    }
    for (size_t i = 0; bench->scene->later && i < bench->count; i++) {
        bench_actor actor = bench_actor_at(bench->scene, i, bench->count);
        set_parts(bench, &actor, bench->scene->later, bench->entities[i]);
    }
    for (size_t i = 0; bench->scene->destroyed_percent && i < bench->count; i++)
        if (bench_actor_at(bench->scene, i, bench->count).destroyed)
            bench_check(bench, sqecs_destroy(bench->world, bench->entities[i]));
}

void bench_world_open_empty(bench_context *bench)
{
    bench_context_clear(bench);
    bench_check(bench, sqecs_world_create(NULL, &bench->world));
    bench->destroy_world = sqecs_world_destroy;
    bench_world_define(bench);
}

void bench_world_open(bench_context *bench)
{
    bench_world_open_empty(bench);
    spawn_scene(bench);
}

static void open_on_connection(bench_context *bench, bool synced)
{
    bench_context_clear(bench);
    bench->db = bench_connect(":memory:");
    bench_check(bench, sqecs_sqlite_world(bench->db, NULL, &bench->world));
    bench_check(bench, sqecs_config_set(bench->world, SQECS_SYNC, synced));
    bench_world_define(bench);
    spawn_scene(bench);
    if (synced)
        bench_check(bench, sqecs_sync(bench->world));
}

void bench_world_open_synced(bench_context *bench)
{
    open_on_connection(bench, true);
}

void bench_world_open_manual(bench_context *bench)
{
    open_on_connection(bench, false);
}

void bench_world_add_system(bench_context *bench, const char *name, sqecs_batch_fn callback,
                            bench_part written, sqecs_term second)
{
    sqecs_system_desc desc = {.name = name,
                              .terms = {{bench->components[written], SQECS_WRITE}, second},
                              .callback = callback,
                              .parallel = sqecs_config_get(bench->world, SQECS_THREADS) > 1};
    bench_check(bench, sqecs_system_define(bench->world, &desc));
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

void bench_world_open_moving(bench_context *bench)
{
    bench_world_open(bench);
    bench_world_add_system(bench, "move", bench_move_batch, POSITION,
                           (sqecs_term){bench->components[VELOCITY], SQECS_READ});
}

void bench_world_tick(bench_context *bench)
{
    bench_check(bench, sqecs_tick(bench->world, bench_dt, 1));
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

uint64_t bench_world_digest(bench_context *bench)
{
    digesting digest = {.sum = bench->output};
    bench_check(bench, sqecs_check(bench->world));
    for (digest.part = 0; digest.part < PART_COUNT; digest.part++) {
        sqecs_component component =
            sqecs_component_find(bench->world, bench_parts[digest.part].name);
        sqecs_query_desc query = {
            .terms = {{component, SQECS_READ}}, .callback = digest_batch, .context = &digest};
        if (component)
            bench_check(bench, sqecs_query(bench->world, &query));
    }
    return digest.sum;
}
