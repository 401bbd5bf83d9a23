/* The world that a parallel callback gets. It shares the parts of the real world that any thread
 * may read, has a message of its own, and lacks all other parts: the calls that need those are
 * refused. */
#ifndef SQE_GUEST_H
#define SQE_GUEST_H

#include "query/query.h"
#include "world/catalog.h"
#include "world/running.h"

typedef struct sqe_guest {
    sqecs_world world; /* made when the callback first asks for it */
    sqe_catalog catalog;
    sqe_running running;
    bool made;
    bool trespassed; /* it asked for a row that another thread may be writing */
    const sqe_query *query;
} sqe_guest;

/* `running` is the system that the callback belongs to. */
sqecs_world *sqe_guest_world(sqe_guest *guest, const sqecs_world *world,
                             const sqe_running *running);

/* sqecs_get, for a guest's world. */
const void *sqe_guest_get(const sqecs_world *world, sqecs_entity entity, sqecs_component handle);

/* Turns what the callback returned into the query's status, and words a failure in `error`. */
sqecs_status sqe_guest_verdict(const sqe_guest *guest, sqecs_status status, sqe_error *error);

#endif
