/* Changes on behalf of a public call: made at once, or checked and queued while a callback runs. */
#ifndef SQE_REQUESTS_H
#define SQE_REQUESTS_H

#include "world/component.h"

/* Like sqe_row_set, but deferred while a callback runs. */
sqecs_status sqe_request_set(sqecs_world *world, sqe_component *component, sqecs_entity entity,
                             const void *row);

/* Like sqe_row_remove, but deferred while a callback runs. */
sqecs_status sqe_request_remove(sqecs_world *world, sqe_component *component, sqecs_entity entity);

/* The slow paths of sqecs_add, sqecs_set, sqecs_remove, sqecs_get and sqecs_get_mut, which handle
 * every case. */
sqecs_status sqe_add_with_checks(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                                 const void *value);
sqecs_status sqe_set_with_checks(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                                 const void *value);
sqecs_status sqe_remove_with_checks(sqecs_world *world, sqecs_entity entity,
                                    sqecs_component component);
const void *sqe_get_with_checks(const sqecs_world *world, sqecs_entity entity,
                                sqecs_component component);
void *sqe_get_mut_with_checks(sqecs_world *world, sqecs_entity entity, sqecs_component component);

#endif
