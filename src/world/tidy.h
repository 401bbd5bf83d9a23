/* Giving back, a little in each tick, the memory that a world needed only at a peak. */
#ifndef SQE_WORLD_TIDY_H
#define SQE_WORLD_TIDY_H

#include "world/world.h"

/* Call it once in each tick, outside any callback. It changes no state, and so a failure to make a
 * smaller copy of something is no error. */
void sqe_world_tidy(sqecs_world *world);

#endif
