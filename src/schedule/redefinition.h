/* Defining the systems and phases anew, from INSERTs that were written for a new world.
 *
 * While a redefinition is open, a system or phase from before it is outdated until an INSERT claims
 * its name. ecs_systems and ecs_phases hide an outdated row, and let an INSERT replace it. The row
 * stays in its table meanwhile, and so keeps its timers, its statistics and its compiled SQL. */
#ifndef SQE_REDEFINITION_H
#define SQE_REDEFINITION_H

#include "schedule/schedule.h"
#include "store/version.h"

/* The systems or the phases. */
typedef struct sqe_redefined {
    sqe_version before;
    SQE_ARRAY(const sqecs_blob *) claimed; /* the names that were inserted, in order */
} sqe_redefined;

struct sqe_redefinition {
    sqe_redefined systems, phases;
};

/* `redefinition` must be zeroed. Call sqe_redefinition_close even on failure. */
sqecs_status sqe_redefinition_open(sqecs_world *world, sqe_redefinition *redefinition);
void sqe_redefinition_close(sqecs_world *world, sqe_redefinition *redefinition);

/* Removes the outdated SQL systems, and puts the claimed systems and phases in order. Adds to
 * `*changes` the number that were added, changed, moved or removed. Call it under a mark. */
sqecs_status sqe_redefinition_finish(sqecs_world *world, size_t *changes);

/* Whether the row of `systems` or `phases` is outdated. A phase that a new world has never is. */
bool sqe_redefinition_outdates(const sqecs_world *world, const sqe_table *table, uint32_t index);

/* Notes that a row was inserted. Does nothing if no redefinition is open. */
sqecs_status sqe_redefinition_claim(sqecs_world *world, const sqe_table *table, uint32_t index);

/* Returns the system of that name from before the open redefinition, or NULL. */
const sqe_system *sqe_redefinition_former_system(const sqecs_world *world, const char *name);

#endif
