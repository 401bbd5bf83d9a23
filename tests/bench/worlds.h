/* A scene as a world of sqlite-ecs. */
#ifndef BENCH_WORLDS_H
#define BENCH_WORLDS_H

#include "bench.h"

static inline void bench_check(const bench_context *bench, sqecs_status status)
{
    if (status != SQECS_OK)
        bench_fail("%s", bench->world ? sqecs_message(bench->world) : "no world could be made");
}

/* Defines the scene's components and templates in the context's world. */
void bench_world_define(bench_context *bench);

/* Each of these clears the context, and opens a world with the scene's components. All but the
 * first also spawn its entities. */
void bench_world_open_empty(bench_context *bench);  /* without SQLite */
void bench_world_open(bench_context *bench);        /* without SQLite */
void bench_world_open_synced(bench_context *bench); /* in-memory host, default settings */
void bench_world_open_manual(bench_context *bench); /* in-memory host, `sync` manual */

/* Like bench_world_open, and adds a system that runs bench_move_batch. */
void bench_world_open_moving(bench_context *bench);

void bench_world_spawn(bench_context *bench, const bench_actor *actor, sqecs_entity *entity);

/* Adds a C system that writes the component `written`. `second` is another term, or all zeros. */
void bench_world_add_system(bench_context *bench, const char *name, sqecs_batch_fn callback,
                            bench_part written, sqecs_term second);

/* position += velocity * dt, over two plain arrays and as a system's callback. */
void bench_move_arrays(size_t count, position *positions, const velocity *velocities, float dt);
sqecs_status bench_move_batch(sqecs_batch *batch, size_t count, void *const *columns,
                              void *context);

void bench_world_tick(bench_context *bench);
uint64_t bench_world_digest(bench_context *bench);

#endif
