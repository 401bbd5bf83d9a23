/* A guest is the restricted world that a parallel callback gets. It shares the parts of the real
 * world that any thread may read, and has its own error message. It lacks all other parts, and the
 * calls that need them are refused. */
#ifndef SQE_GUEST_H
#define SQE_GUEST_H

#include "query/query.h"
#include "world/catalog.h"
#include "world/running.h"

typedef struct sqe_guest {
    sqecs_world world; /* initialised when the callback first asks for it */
    sqecs_world *real_world;
    sqe_catalog catalog;
    sqe_running running;
    bool initialised;
    bool had_forbidden_get; /* sqecs_get asked for a row that another thread may be writing */
    const sqe_query *query;
    const size_t *world_bytes; /* the memory in use, which no other thread may be changing */
} sqe_guest;

/* Returns the guest's world, initialising it on first use. `running` is the callback's system. */
sqecs_world *sqe_guest_world(sqe_guest *guest, sqecs_world *world, const sqe_running *running);

/* Returns the table if the guest's query lists it and doesn't write it. Otherwise returns NULL, and
 * makes the query fail. */
sqe_component *sqe_guest_listed(const sqecs_world *world, sqecs_component handle);

/* Returns the table that a handle names, if `world`, which may be a guest's, may read it. */
static inline const sqe_component *sqe_readable_table(const sqecs_world *world,
                                                      sqecs_component handle)
{
    return world->is_guest ? sqe_guest_listed(world, handle) : sqe_catalog_resolve(world, handle);
}

/* Returns the world that `world` is a guest of, or else `world` itself. */
static inline sqecs_world *sqe_real_world(sqecs_world *world)
{
    return world->is_guest ? ((sqe_guest *)world)->real_world : world;
}

/* Fails unless the callback of a guest's world may search the index. */
sqecs_status sqe_guest_require_searchable(sqecs_world *world, const sqe_component *index);

static inline sqe_parallel_searcher sqe_guest_searcher(sqecs_world *world)
{
    sqecs_world *real = sqe_real_world(world);
    return (sqe_parallel_searcher){real, world, &real->queries->shared_indexes};
}

/* Turns what the callback returned into the query's status. A failure's message goes to `error`. */
sqecs_status sqe_guest_status(const sqe_guest *guest, sqecs_status status, sqe_error *error);

#endif
