/* Rebuilding derived data: who owns each page of ids, where the free slots are, and the component
 * filters. This is needed after tables of state were written directly, as by a load or a rewind. A
 * failure may leave the work partly done, so call these functions under a mark. */
#ifndef SQE_DERIVED_H
#define SQE_DERIVED_H

#include "world/world.h"

/* Rebuilds the derived data of the pages written at or after the stamp `since`. It rebuilds
 * everything if a page of ids has changed its owner. */
sqecs_status sqe_rebuild_derived_since(sqecs_world *world, uint64_t since);

/* Removes every entity, row, event and page owner, and zeroes the counters. Singletons are reset to
 * their defaults, and observers are not notified. */
sqecs_status sqe_world_clear(sqecs_world *world);

#endif
