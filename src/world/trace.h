/* The trace: each change of a watched entity, with the system that made it.
 *
 * Writers don't report changes. Instead the trace keeps an image of each watched entity, and
 * catches up around each system, statement and public call by comparing it with a new one. The
 * images and the changes are in journalled tables, so a rollback takes them back along with the
 * world. They belong to no section, so they are no part of the state. */
#ifndef SQE_TRACE_H
#define SQE_TRACE_H

#include "world/entity_image.h"

typedef struct sqe_trace {
    sqe_table watched; /* by entity index */
    sqe_table changes; /* oldest first */
    /* The store's clock and count of rollbacks, and the catalog's version, at the last catch-up. */
    uint64_t stamp, rollbacks, catalog_version;
    sqe_packed_values scratch;
} sqe_trace;

void sqe_trace_init(sqecs_world *world);
void sqe_trace_free(sqecs_world *world);

SQE_INLINE bool sqe_world_is_traced(const sqecs_world *world)
{
    return world->before_change & SQE_MUST_TRACE;
}

sqecs_status sqe_trace_watched_pages(sqecs_world *world);

/* Records what has changed since the last call, as the work of the running system. Inside a
 * callback it does nothing. After a failure, the next call records the rest. */
SQE_INLINE sqecs_status sqe_trace_catch_up(sqecs_world *world)
{
    return SQE_UNLIKELY(sqe_world_is_traced(world)) ? sqe_trace_watched_pages(world) : SQECS_OK;
}

/* Starts or ends the tracing of an entity. It must be alive to start. */
sqecs_status sqe_watch_entity(sqecs_world *world, sqecs_entity entity, bool watches);

/* Reads a row of `changes`. The result is valid for as long as the row is. */
sqe_difference sqe_traced_change_read(const void *row);

#endif
