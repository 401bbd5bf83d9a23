/* Making a world consistent after a diff or the host database has written its saved tables. */
#ifndef SQE_RECONCILE_H
#define SQE_RECONCILE_H

#include "world/baseline.h"

/* Rebuilds the derived data, removes from transient tables what belonged to entities that are gone,
 * and refuses a world that is still inconsistent. `before` is from before the saved tables
 * were written. Call it under a mark. */
sqecs_status sqe_state_reconcile(sqecs_world *world, const sqe_baseline *before);

#endif
