/* Copying an entity with its descendants, within a world or from another. References among the
 * originals are redirected to the copies, and no copy has a name. */
#ifndef SQE_COPY_H
#define SQE_COPY_H

#include "world/component.h"

/* Clones within a world, all or nothing. The clone has the parent of `source`, and references to
 * entities outside the tree stay as they are. */
sqecs_status sqe_clone(sqecs_world *world, sqecs_entity source, sqecs_entity *copy);

/* Like sqe_clone, but into `copy`, which was spawned without components. Call it under a mark. */
sqecs_status sqe_clone_into(sqecs_world *world, sqecs_entity source, sqecs_entity copy);

/* Copies from the world `source`, all or nothing. Tables and fields match by name. Transient rows
 * and the entity's parent are not copied, and references to entities outside the tree become
 * NULL. */
sqecs_status sqe_copy(sqecs_world *world, sqecs_world *source, sqecs_entity entity,
                      sqecs_entity *copy);

/* Spawns an entity without components, in the pages of the set or template that owns the page of
 * `original`. It is a plain entity if `world` lacks that template. */
sqecs_status sqe_spawn_for_copy(sqecs_world *world, const sqecs_world *source,
                                sqecs_entity original, sqecs_entity *copy);

#endif
