/* The invariants that ecs_check verifies, and that a loaded file must satisfy. */
#ifndef SQE_CHECK_H
#define SQE_CHECK_H

#include "world/world.h"

/* Verifies the entities and components; the message names the first fault. */
sqecs_status sqe_world_check(sqecs_world *world);

#endif
