/* Writing an entity's name, parent and enabled flag, through ecs_entities or a template. Each is a
 * write target of its own, whose component is a built-in one. */
#ifndef SQE_WRITTEN_PROPERTIES_H
#define SQE_WRITTEN_PROPERTIES_H

#include "native/operators/buffer.h"

static inline bool sqe_writes_properties(const sqe_plan *plan)
{
    for (size_t w = 0; w < plan->writes.count; w++)
        if (plan->writes.items[w].component->builtin)
            return true;
    return false;
}

/* Whether an observer of any table may see an INSERT OR REPLACE destroy the owner of a name. */
bool sqe_displacing_is_observed(const sqe_execution *execution);

/* Spawns from the plan's template, with the parts and properties in `drafts`. */
sqecs_status sqe_written_properties_spawn(sqe_execution *execution, void *const *drafts);

/* Gives an entity the properties in `drafts`, unless it has died. A name that is in use is a
 * constraint error, even for OR REPLACE. */
sqecs_status sqe_written_properties_update(sqe_execution *execution, sqecs_entity entity,
                                           void *const *drafts);

/* Returns false if SQLite must run the INSERT, because OR REPLACE would destroy an entity that
 * SQLite might still have read for a later row. It overwrites `drafts`. */
bool sqe_written_names_are_free(sqe_execution *execution, const sqe_buffer *result,
                                void *const *drafts);

#endif
