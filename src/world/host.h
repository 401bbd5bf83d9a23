/* The callbacks through which a world reaches its host, the SQL connection that owns it. A world
 * that was made from C alone has none: `world->host` is NULL. `world->host_context` is the host's.
 */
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
    /* If a transaction is open, makes the journal follow it. */
    sqecs_status (*join)(sqecs_world *world);
    /* Runs `task`, and undoes it if it fails, with what it did to the host's own tables. */
    sqecs_status (*atomically)(sqecs_world *world, sqe_task task, void *argument);
    sqecs_status (*transaction)(sqecs_world *world, sqe_transaction_step step);
    /* Makes a component that was just defined a SQL table. */
    sqecs_status (*declare)(sqecs_world *world, sqe_component *component);
    /* Drop or rename the SQL table, and through it the component. */
    sqecs_status (*drop)(sqecs_world *world, sqe_component *component);
    sqecs_status (*rename)(sqecs_world *world, sqe_component *component, const char *name);
    /* Makes the program of a SQL system. Its `prepare` checks the text. */
    sqecs_status (*compile)(sqecs_world *world, const char *sql, bool trusted,
                            sqe_program **program);
    /* Fails with SQECS_INTERRUPTED once the connection was interrupted. May be NULL. */
    sqecs_status (*poll)(sqecs_world *world);
} sqe_host;

/* Comes first in each public call that changes the world. */
SQE_INLINE sqecs_status sqe_world_join(sqecs_world *world)
{
    return world->must_join ? world->host->join(world) : SQECS_OK;
}

/* For long work: fails if the host wants it to stop. */
static inline sqecs_status sqe_world_poll(sqecs_world *world)
{
    return world->host && world->host->poll ? world->host->poll(world) : SQECS_OK;
}

/* As sqe_world_attempt, for a task that runs SQL: it goes through the host if there is one. */
static inline sqecs_status sqe_world_atomically(sqecs_world *world, sqe_task task, void *argument)
{
    return world->host ? world->host->atomically(world, task, argument)
                       : sqe_world_attempt(world, task, argument);
}

#endif
