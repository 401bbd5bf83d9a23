#include "world/columns.h"

#include "world/entity.h"
#include "world/grid.h"
#include "world/properties.h"

const char *sqe_column_type(const sqecs_field *field)
{
    switch (field->type) {
    case SQECS_TEXT:
        return "TEXT";
    case SQECS_BLOB:
    case SQECS_BYTES:
        return "BLOB";
    default:
        return sqe_type_is_real(field->type) ? "REAL" : "INTEGER";
    }
}

sqe_component *sqe_column_source_at(const sqecs_world *world, sqe_component *component,
                                    size_t number)
{
    if (!component)
        return number == 0 ? world->entities->names : number == 1 ? world->entities->parents : NULL;
    if (component->kind == SQECS_KIND_TEMPLATE)
        return number < component->parts.count ? component->parts.items[number].component : NULL;
    return number == 0 ? component : NULL;
}

static sqecs_status add_fixed_column(sqecs_world *world, sqe_sql_columns *columns,
                                     sqe_column_role role, const char *name)
{
    sqe_sql_column column = {
        .role = role, .name = name, .type = "INTEGER", .hidden = role == SQE_COLUMN_TICK};
    return SQE_PUSH(&world->memory, columns, column) ? SQECS_OK : SQECS_NOMEM;
}

static sqecs_status add_field_columns(sqecs_world *world, sqe_sql_columns *columns,
                                      sqe_component *source, bool prefixed)
{
    for (uint32_t i = 0; i < source->layout.field_count; i++) {
        const sqecs_field *field = &source->layout.fields[i];
        sqe_sql_column column = {.role = SQE_COLUMN_FIELD,
                                 .component = source,
                                 .field = field,
                                 .prefix = prefixed ? source->name : NULL,
                                 .name = field->name,
                                 .type = sqe_column_type(field)};
        if (!SQE_PUSH(&world->memory, columns, column))
            return SQECS_NOMEM;
    }
    return SQECS_OK;
}

sqecs_status sqe_columns_list(sqecs_world *world, sqe_component *component,
                              sqe_sql_columns *columns)
{
    sqecs_kind kind = component ? component->kind : SQECS_KIND_COMPONENT;
    if (!component || sqe_component_is_keyed(component) || kind == SQECS_KIND_SPATIAL)
        SQE_TRY(add_fixed_column(world, columns, SQE_COLUMN_KEY, "entity"));
    for (uint32_t i = 0; kind == SQECS_KIND_GRID && i < component->grid->dimensions; i++)
        SQE_TRY(add_fixed_column(world, columns, SQE_COLUMN_AXIS, component->grid->axes[i].name));
    sqe_component *source = NULL;
    for (size_t i = 0; (source = sqe_column_source_at(world, component, i)); i++)
        SQE_TRY(add_field_columns(world, columns, source, kind == SQECS_KIND_TEMPLATE));
    if (!component)
        return add_fixed_column(world, columns, SQE_COLUMN_ENABLED, "enabled");
    if (kind == SQECS_KIND_TEMPLATE)
        return sqe_property_columns_add(world, columns);
    if (kind == SQECS_KIND_EVENT)
        return add_fixed_column(world, columns, SQE_COLUMN_TICK, "tick");
    return SQECS_OK;
}
