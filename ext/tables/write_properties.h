/* The name, parent and enabled flag in a write to ecs_entities or to a template. */
#ifndef SQE_WRITE_PROPERTIES_H
#define SQE_WRITE_PROPERTIES_H

#include "tables/write.h"
#include "world/properties.h"

/* Reads and checks the properties that the write gives its entity. The caller releases
 * `properties->name`, even on failure. */
sqecs_status sqe_write_draft_properties(const sqe_write *write, bool exists,
                                        sqe_properties *properties);

/* Like sqe_write_atomically, but also opens a mark if an entity is displaced, since destroying that
 * can make a later step fail. */
sqecs_status sqe_write_properties_atomically(sqecs_world *world, const sqe_properties *properties,
                                             sqe_task task, void *argument);

#endif
