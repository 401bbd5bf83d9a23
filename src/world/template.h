/* Templates. A template is a tag that marks its entities, and a list of parts: the components that
 * they start with. The parameter `kind` is always the template. */
#ifndef SQE_TEMPLATE_H
#define SQE_TEMPLATE_H

#include "world/component.h"

typedef enum sqe_override {
    SQE_OVERRIDE_NONE,
    SQE_OVERRIDE_VALUE,
    SQE_OVERRIDE_DEFAULT /* the component's default, whatever an earlier listing set */
} sqe_override;

/* One argument of a template's declaration: a component or a template, with the values that are
 * written beside it. The parts follow from the listings, so only these are saved. */
typedef struct sqe_listing {
    sqe_component *component; /* held by the template's part */
    /* Both are NULL if the listing sets no field. */
    sqe_override *overrides; /* by field */
    void *values;
} sqe_listing;

typedef SQE_ARRAY(sqe_listing) sqe_listings;

/* Returns the template's listing at `position`, in the order declared, or NULL after the last. */
const sqe_listing *sqe_template_listing(const sqe_component *kind, size_t position);

/* Lists a component, or another template and so all its parts, in a template that is not registered
 * yet. Values that the listed template sets replace earlier ones. */
sqecs_status sqe_template_include(sqecs_world *world, sqe_component *kind, sqe_component *listed);

/* Set a field of the component that was listed last: to a value, or back to its default. */
sqecs_status sqe_template_override(sqecs_world *world, sqe_component *kind,
                                   const sqecs_field *field, sqe_value value);
sqecs_status sqe_template_reset(sqecs_world *world, sqe_component *kind, const sqecs_field *field);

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
