/* Templates: a tag of their own, and the components that their entities start with. */
#ifndef SQE_TEMPLATE_H
#define SQE_TEMPLATE_H

#include "world/component.h"

/* Adds a component, or another template and all its parts, to a template that is not registered
 * yet. Values that the listed template sets replace earlier ones. */
sqecs_status sqe_template_include(sqecs_world *world, sqe_component *kind, sqe_component *listed);

/* Sets the template's value for a field of one of its parts. */
sqecs_status sqe_template_override(sqecs_world *world, sqe_part *part, const sqecs_field *field,
                                   sqe_value value);

/* `rows` has one for each part, or is NULL; a NULL row stands for the template's own. */
static inline const void *sqe_template_row(const sqe_component *kind, const void *const *rows,
                                           size_t part)
{
    return rows && rows[part] ? rows[part] : kind->parts.items[part].values;
}

/* sqe_row_check for each part. */
sqecs_status sqe_template_check(sqecs_world *world, const sqe_component *kind,
                                const void *const *rows);

/* Gives an entity that has none of them the template's tag and its parts, whose rows were checked.
 * Observers are not told. */
sqecs_status sqe_template_instantiate(sqecs_world *world, sqe_component *kind, sqecs_entity entity,
                                      const void *const *rows);

/* Tells the observers of the tag and the parts that the entities are new, and carries out what
 * they defer. */
sqecs_status sqe_template_notify_observers(sqecs_world *world, sqe_component *kind,
                                           const sqecs_entity *entities, size_t count);

#endif
