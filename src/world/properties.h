/* An entity's properties: its name, its parent, and whether it is enabled. They are the columns of
 * ecs_entities, the hidden columns of a template, and three keys in the JSON of ecs_spawn. A write
 * gathers them in a sqe_properties, checks them together, and only then stores them. */
#ifndef SQE_PROPERTIES_H
#define SQE_PROPERTIES_H

#include "world/columns.h"

typedef enum sqe_property {
    SQE_PROPERTY_NAME,
    SQE_PROPERTY_PARENT,
    SQE_PROPERTY_ENABLED,
    SQE_PROPERTY_COUNT
} sqe_property;

/* Outside ecs_entities, a property is called <SQE_PROPERTY_PREFIX>_<its field's name>. */
#define SQE_PROPERTY_PREFIX "ecs"

typedef struct sqe_properties {
    const sqe_component *kind; /* the template that messages name, or NULL */
    bool exists;               /* the entity is alive, and these replace its properties */
    sqecs_entity entity;       /* if it doesn't exist: the id to give it, or 0 for the next one */
    const sqecs_blob *name;    /* NULL for none */
    sqecs_entity parent;       /* 0 for none */
    bool enabled;
    sqecs_entity displaced; /* another entity with this name, which OR REPLACE destroys */
} sqe_properties;

/* Returns the properties of a live entity, or the defaults for one that is to be spawned. The name
 * is not retained. */
sqe_properties sqe_properties_of(const sqecs_world *world, const sqe_component *kind,
                                 sqecs_entity entity, bool exists);

/* The field that gives a property its name and type. */
const sqecs_field *sqe_property_field(const sqecs_world *world, sqe_property property);

/* Returns the property that a column holds, or SQE_PROPERTY_COUNT. */
sqe_property sqe_property_of_column(const sqecs_world *world, const sqe_sql_column *column);

/* Appends the hidden columns to a template's other columns. It leaves out any whose name a field
 * has taken, and any that would exceed SQLite's limit on columns. */
sqecs_status sqe_property_columns_add(sqecs_world *world, sqe_sql_columns *columns);

/* Converts a value, as into a field. Empty text counts as NULL. The caller must hold a reference to
 * `properties->name`, and release it in the end. */
sqecs_status sqe_property_write(sqecs_world *world, sqe_properties *properties,
                                sqe_property property, sqe_value value);

/* Fails with SQECS_CONSTRAINT for a dead parent, a cycle, or a name that is in use. If `replaces`,
 * the name's owner becomes `displaced` instead. Nothing in the world changes. */
sqecs_status sqe_properties_check(sqecs_world *world, sqe_properties *properties, bool replaces);

/* Gives checked properties to their live entity. Any `displaced` must have been destroyed. On
 * failure the caller must roll back. */
sqecs_status sqe_properties_store(sqecs_world *world, const sqe_properties *properties);

/* A spawn from a template, with checked properties. */
typedef struct sqe_template_spawn {
    sqe_component *kind;
    const void *const *rows; /* see sqe_template_row */
    sqe_properties *properties;
} sqe_template_spawn;

/* A sqe_task that takes a sqe_template_spawn. It destroys any `displaced`, and sets
 * `properties->entity`. Observers are notified last, so they see the properties. On failure the
 * caller must roll back. */
sqecs_status sqe_spawn_with_properties(sqecs_world *world, void *template_spawn);

#endif
