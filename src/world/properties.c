#include "world/properties.h"

#include "base/text.h"
#include "world/entity.h"
#include "world/hierarchy.h"
#include "world/spawn.h"
#include "world/template.h"

enum {
    MAX_SQL_COLUMNS = 2000
};

/* Returns the built-in component whose one field is the property. `enabled` has none, since it is
 * stored as the absence of a tag. */
static sqe_component *property_component(const sqecs_world *world, sqe_property property)
{
    return property == SQE_PROPERTY_NAME     ? world->entities->names
           : property == SQE_PROPERTY_PARENT ? world->entities->parents
                                             : NULL;
}

const sqecs_field *sqe_property_field(const sqecs_world *world, sqe_property property)
{
    static const sqecs_field enabled_field = {"enabled", SQECS_BOOL, 0, sizeof(bool), 0};
    const sqe_component *component = property_component(world, property);
    return component ? component->layout.fields : &enabled_field;
}

/* ---- Columns ---- */

sqe_property sqe_property_of_column(const sqecs_world *world, const sqe_sql_column *column)
{
    return column->role == SQE_COLUMN_ENABLED              ? SQE_PROPERTY_ENABLED
           : column->component == world->entities->parents ? SQE_PROPERTY_PARENT
           : column->component == world->entities->names   ? SQE_PROPERTY_NAME
                                                           : SQE_PROPERTY_COUNT;
}

/* Names that start with ecs_ are reserved, so only a component called `ecs` can take one. */
static bool is_column_name_taken(const sqe_sql_columns *columns, const char *name)
{
    for (size_t i = 0; i < columns->count; i++) {
        const sqe_sql_column *column = &columns->items[i];
        if (column->prefix && sqe_name_equals(column->prefix, SQE_PROPERTY_PREFIX) &&
            sqe_name_equals(column->name, name))
            return true;
    }
    return false;
}

sqecs_status sqe_property_columns_add(sqecs_world *world, sqe_sql_columns *columns)
{
    for (sqe_property property = 0; property < SQE_PROPERTY_COUNT; property++) {
        sqe_component *component = property_component(world, property);
        const sqecs_field *field = sqe_property_field(world, property);
        sqe_sql_column column = {.role = component ? SQE_COLUMN_FIELD : SQE_COLUMN_ENABLED,
                                 .component = component,
                                 .field = component ? field : NULL,
                                 .prefix = SQE_PROPERTY_PREFIX,
                                 .name = field->name,
                                 .type = sqe_column_type(field),
                                 .hidden = true};
        if (columns->count < MAX_SQL_COLUMNS && !is_column_name_taken(columns, field->name) &&
            !SQE_PUSH(&world->memory, columns, column))
            return SQECS_NOMEM;
    }
    return SQECS_OK;
}

/* ---- Gathering and checking ---- */

static const sqecs_blob *stored_name(const sqecs_world *world, sqecs_entity entity)
{
    const sqecs_blob *const *name = sqe_row_get(world, world->entities->names, entity);
    return name ? *name : NULL;
}

sqe_properties sqe_properties_of(const sqecs_world *world, const sqe_component *kind,
                                 sqecs_entity entity, bool exists)
{
    sqe_properties properties = {.kind = kind, .exists = exists, .entity = entity, .enabled = true};
    if (exists) {
        properties.name = stored_name(world, entity);
        properties.parent = sqe_parent_at(world, sqe_index_of(entity));
        properties.enabled = !sqe_row_get(world, world->entities->disabled, entity);
    }
    return properties;
}

/* Prefixes the message of a failure with the template's column, if there is a template. */
static sqecs_status explain_property(sqecs_world *world, sqecs_status status,
                                     const sqe_properties *properties, sqe_property property)
{
    if (status == SQECS_OK || !properties->kind)
        return status;
    return SQE_EXPLAIN(world, status, "%s." SQE_PROPERTY_PREFIX "_%s", properties->kind->name,
                       sqe_property_field(world, property)->name);
}

sqecs_status sqe_property_write(sqecs_world *world, sqe_properties *properties,
                                sqe_property property, sqe_value value)
{
    void *const members[] = {&properties->name, &properties->parent, &properties->enabled};
    const sqecs_field *field = sqe_property_field(world, property);
    if (value.type == SQE_VALUE_TEXT && value.size == 0)
        value = sqe_null();
    sqecs_status status = sqe_field_write(&world->memory, field, members[property], value);
    if (status == SQECS_OK || properties->kind)
        return explain_property(world, status, properties, property);
    return sqe_row_explain(world, status, world->entities->names, field, properties->entity);
}

static sqecs_status check_name(sqecs_world *world, sqe_properties *properties, bool replaces)
{
    const sqecs_blob *name = properties->name;
    if (!name || (properties->exists && name == stored_name(world, properties->entity)))
        return SQECS_OK;
    if (strlen(name->bytes) != name->size)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "ecs_entities.name holds a NUL character");
    if (!replaces)
        return sqe_hierarchy_check_row(world, world->entities->names, properties->entity, &name);
    SQE_TRY(sqe_entity_named(world, sqe_text(name->bytes), &properties->displaced));
    if (properties->displaced == properties->entity)
        properties->displaced = 0;
    return SQECS_OK;
}

static sqecs_status check_parent(sqecs_world *world, const sqe_properties *properties)
{
    const sqe_component *parents = world->entities->parents;
    sqecs_entity entity = properties->entity;
    sqecs_entity parent = properties->parent;
    if (!parent || (properties->exists && parent == sqe_parent_at(world, sqe_index_of(entity))))
        return SQECS_OK;
    SQE_TRY(sqe_row_check(world, parents, entity, &parent));
    return properties->exists ? sqe_hierarchy_check_row(world, parents, entity, &parent) : SQECS_OK;
}

sqecs_status sqe_properties_check(sqecs_world *world, sqe_properties *properties, bool replaces)
{
    SQE_TRY(explain_property(world, check_name(world, properties, replaces), properties,
                             SQE_PROPERTY_NAME));
    return explain_property(world, check_parent(world, properties), properties,
                            SQE_PROPERTY_PARENT);
}

/* ---- Storing ---- */

static sqecs_status set_property(sqecs_world *world, sqe_component *component, sqecs_entity entity,
                                 const void *row, bool present)
{
    if (!present)
        return sqe_row_remove(world, component, entity);
    const void *old = sqe_row_get(world, component, entity);
    if (old && sqe_row_equals(&component->layout, old, row))
        return SQECS_OK;
    return sqe_row_set(world, component, entity, row);
}

sqecs_status sqe_properties_store(sqecs_world *world, const sqe_properties *properties)
{
    const sqe_entities *entities = world->entities;
    sqecs_entity entity = properties->entity;
    SQE_TRY(
        set_property(world, entities->names, entity, &properties->name, properties->name != NULL));
    SQE_TRY(set_property(world, entities->parents, entity, &properties->parent,
                         properties->parent != 0));
    return set_property(world, entities->disabled, entity, NULL, !properties->enabled);
}

static sqecs_status spawn_id(sqecs_world *world, sqe_component *kind, sqecs_entity *entity)
{
    if (!*entity)
        return sqe_spawn_bare(world, kind, entity);
    sqecs_status status = sqe_spawn_at(world, *entity);
    return status == SQECS_OK ? status : SQE_EXPLAIN(world, status, "%s.entity", kind->name);
}

sqecs_status sqe_spawn_with_properties(sqecs_world *world, void *template_spawn)
{
    const sqe_template_spawn *spawn = template_spawn;
    sqe_properties *properties = spawn->properties;
    SQE_TRY(sqe_template_check(world, spawn->kind, spawn->rows));
    if (properties->displaced) {
        SQE_TRY(sqe_destroy(world, properties->displaced));
        /* The rows may refer to an entity that has just died. */
        SQE_TRY(sqe_template_check(world, spawn->kind, spawn->rows));
    }
    SQE_TRY(spawn_id(world, spawn->kind, &properties->entity));
    SQE_TRY(sqe_properties_store(world, properties));
    SQE_TRY(sqe_template_instantiate(world, spawn->kind, properties->entity, spawn->rows));
    return sqe_template_notify_observers(world, spawn->kind, &properties->entity, 1);
}
