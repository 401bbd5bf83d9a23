/* Rebuilding the data that follows from the state: who owns each page of ids, where the free slots
 * are, and the component filters. It is needed after tables of state were written directly, as a
 * load or a rewind does. On failure part is done, so call these under a mark. */
#ifndef SQE_DERIVED_H
#define SQE_DERIVED_H

#include "world/world.h"

sqecs_status sqe_rebuild_derived(sqecs_world *world);

/* Rebuilds only for the pages written at or after the stamp `since`, in time that follows their
 * number, unless a page of ids has changed its owner. */
sqecs_status sqe_rebuild_derived_since(sqecs_world *world, uint64_t since);

/* Removes every entity, row, event and page owner, and zeroes the counters. Singletons get their
 * defaults, and observers are not told. */
sqecs_status sqe_world_clear(sqecs_world *world);

#endif
