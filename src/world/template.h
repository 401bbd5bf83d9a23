/* Templates. A template is a tag that marks its entities, and a list of parts: the components that
 * they start with. The parameter `kind` is always the template. */
#ifndef SQE_TEMPLATE_H
#define SQE_TEMPLATE_H

#include "world/component.h"

/* Adds a component, or another template and all its parts, to a template that is not registered
 * yet. Values that the listed template sets replace earlier ones. */
sqecs_status sqe_template_include(sqecs_world *world, sqe_component *kind, sqe_component *listed);

/* Sets the template's value for a field of one of its parts. */
sqecs_status sqe_template_override(sqecs_world *world, sqe_part *part, const sqecs_field *field,
                                   sqe_value value);

/* Returns the row that a new entity gets for a part: rows[part], or the template's own values if
 * that or `rows` is NULL. */
static inline const void *sqe_template_row(const sqe_component *kind, const void *const *rows,
                                           size_t part)
{
    return rows && rows[part] ? rows[part] : kind->parts.items[part].values;
}

/* Calls sqe_row_check on the row that each part would get. */
sqecs_status sqe_template_check(sqecs_world *world, const sqe_component *kind,
                                const void *const *rows);

/* Gives an entity the template's tag and each part that it lacks. The rows must have passed
 * sqe_template_check. Observers are not notified. */
sqecs_status sqe_template_instantiate(sqecs_world *world, sqe_component *kind, sqecs_entity entity,
                                      const void *const *rows);

/* Notifies the observers of the template and of its parts that the entities were added. The changes
 * that they make are deferred, and applied afterwards. */
sqecs_status sqe_template_notify_observers(sqecs_world *world, sqe_component *kind,
                                           const sqecs_entity *entities, size_t count);

#endif
