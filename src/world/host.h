/* The callbacks through which a world reaches its host, the SQL connection that owns it. A world
 * that was made from C alone has no host, and `world->host` is NULL. `world->host_context` is for
 * the host's own use. */
#ifndef SQE_WORLD_HOST_H
#define SQE_WORLD_HOST_H

#include "world/world.h"

typedef enum sqe_transaction_step {
    SQE_BEGIN,
    SQE_COMMIT,
    SQE_ROLLBACK
} sqe_transaction_step;

/* What a SQL connection does for its world. A failing hook sets the world's message. */
typedef struct sqe_host {
    /* Joins the connection's transaction, if one is open, so that the journal commits and rolls
     * back with it. */
    sqecs_status (*join)(sqecs_world *world);
    /* Runs `task`. If it fails, undoes its changes to both the world and the host's tables. */
    sqecs_status (*atomically)(sqecs_world *world, sqe_task task, void *argument);
    sqecs_status (*transaction)(sqecs_world *world, sqe_transaction_step step);
    /* Creates the SQL table for a component that was just registered. */
    sqecs_status (*declare)(sqecs_world *world, sqe_component *component);
    /* Drop or rename the SQL table, and through it the component. */
    sqecs_status (*drop)(sqecs_world *world, sqe_component *component);
    sqecs_status (*rename)(sqecs_world *world, sqe_component *component, const char *name);
    /* Creates or drops the SQL views that came with a file or a diff. It runs in `atomically`. */
    sqe_task declare_views;
    /* Makes the program of a SQL system. The SQL is not checked until the program's `prepare`. */
    sqecs_status (*compile)(sqecs_world *world, const char *sql, bool trusted,
                            sqe_program **program);
    /* Fails with SQECS_INTERRUPTED once the connection was interrupted. May be NULL. */
    sqecs_status (*poll)(sqecs_world *world);
    /* Frees memory that was kept for reuse, and that was not needed since the last call. */
    void (*tidy)(sqecs_world *world);
} sqe_host;

static inline void sqe_world_set_must_join(sqecs_world *world, bool must_join)
{
    world->before_change &= SQE_MUST_TRACE;
    world->before_change |= must_join ? SQE_MUST_JOIN : 0;
}

sqecs_status sqe_world_prepare_change(sqecs_world *world);

/* Joins the host's transaction if necessary, and lets the trace catch up. Each public call that
 * changes the world starts with this. */
SQE_INLINE sqecs_status sqe_world_join(sqecs_world *world)
{
    return world->before_change ? sqe_world_prepare_change(world) : SQECS_OK;
}

/* Fails if the host wants the work to stop. Call it now and then during long work. */
static inline sqecs_status sqe_world_poll(sqecs_world *world)
{
    return world->host && world->host->poll ? world->host->poll(world) : SQECS_OK;
}

/* Like sqe_world_attempt, but for a task that runs SQL: a failure also undoes its changes to the
 * host's tables. */
static inline sqecs_status sqe_world_atomically(sqecs_world *world, sqe_task task, void *argument)
{
    return world->host ? world->host->atomically(world, task, argument)
                       : sqe_world_attempt(world, task, argument);
}

#endif
