/* The invariants that ecs_check verifies, and that a loaded file must satisfy. */
#ifndef SQE_CHECK_H
#define SQE_CHECK_H

#include "world/baseline.h"

/* Verifies the entities and components; the message names the first fault. */
sqecs_status sqe_world_check(sqecs_world *world);

/* Like sqe_world_check, but looks only at what can have become wrong since the baseline. It trusts
 * the derived data, which must have been rebuilt. */
sqecs_status sqe_world_check_changes(sqecs_world *world, const sqe_baseline *baseline);

#endif
