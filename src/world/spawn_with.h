/* Spawning entities with a set of components, into the pages of that set. */
#ifndef SQE_SPAWN_WITH_H
#define SQE_SPAWN_WITH_H

#include "world/component.h"

/* Spawns an entity without components, in the pages of the set that has the key. */
sqecs_status sqe_spawn_bare_in_set(sqecs_world *world, uint64_t key, sqecs_entity *entity);

/* Does sqecs_spawn_with, for at least one part. While a callback runs, the rows are deferred. */
sqecs_status sqe_spawn_with(sqecs_world *world, const sqecs_spawn_part *parts, size_t part_count,
                            size_t count, sqecs_entity *entities);

#endif
