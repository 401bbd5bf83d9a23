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
    sqe_catalog catalog;
    sqe_running running;
    bool initialised;
    bool had_forbidden_get; /* sqecs_get asked for a row that another thread may be writing */
    const sqe_query *query;
} sqe_guest;

/* Returns the guest's world, initialising it on first use. `running` is the callback's system. */
sqecs_world *sqe_guest_world(sqe_guest *guest, const sqecs_world *world,
                             const sqe_running *running);

/* Implements sqecs_get for a guest's world. */
const void *sqe_guest_get(const sqecs_world *world, sqecs_entity entity, sqecs_component handle);

/* Turns what the callback returned into the query's status. A failure's message goes to `error`. */
sqecs_status sqe_guest_status(const sqe_guest *guest, sqecs_status status, sqe_error *error);

#endif
