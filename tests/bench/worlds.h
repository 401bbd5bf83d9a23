/* A scene as a world of sqlite-ecs. */
#ifndef BENCH_WORLDS_H
#define BENCH_WORLDS_H

#include "bench.h"

static inline void bench_check(const bench_arena *arena, sqecs_status status)
{
    if (status != SQECS_OK)
        bench_fail("%s", arena->world ? sqecs_message(arena->world) : "no world could be made");
}

/* Defines the scene's components and templates in the arena's world. */
void bench_world_define(bench_arena *arena);

/* Each replaces what the arena held. */
void bench_world_open_empty(bench_arena *arena);  /* without SQLite; defined, with no entities */
void bench_world_open(bench_arena *arena);        /* the same, with the entities */
void bench_world_open_synced(bench_arena *arena); /* on an in-memory host, default settings */
void bench_world_open_manual(bench_arena *arena); /* the same, with `sync` manual */

/* Adds a C system over one or two components: it writes the first, and `second` may be zeros. */
void bench_world_add_system(bench_arena *arena, const char *name, sqecs_batch_fn callback,
                            bench_part written, sqecs_term second);

/* position += velocity * dt over two plain arrays, and the same as a system's callback. */
void bench_move_arrays(size_t count, position *positions, const velocity *velocities, float dt);
sqecs_status bench_move_batch(sqecs_batch *batch, size_t count, void *const *columns,
                              void *context);

void bench_world_tick(bench_arena *arena);
uint64_t bench_world_digest(bench_arena *arena);

#endif
