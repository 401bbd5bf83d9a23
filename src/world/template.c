#include "world/template.h"

#include "world/component_filter.h"
#include "world/defer.h"
#include "world/index.h"
#include "world/observers.h"
#include "world/rows.h"

sqecs_status sqe_template_include(sqecs_world *world, sqe_component *kind, sqe_component *listed)
{
    if (!sqe_component_is_keyed(listed))
        return SQE_REFUSE(world, SQECS_INVALID,
                          "%s is of the kind %s, but a template lists components and templates",
                          listed->name, sqe_kind_name(listed->kind));
    if (!sqe_component_add_part(world, kind, listed))
        return SQECS_NOMEM;
    for (size_t i = 0; i < listed->parts.count; i++) {
        const sqe_part *inherited = &listed->parts.items[i];
        sqe_part *part = sqe_component_add_part(world, kind, inherited->component);
        if (!part)
            return SQECS_NOMEM;
        const sqe_layout *layout = &part->component->layout;
        for (uint32_t f = 0; f < layout->field_count; f++) {
            if (!inherited->overridden[f])
                continue;
            sqe_field_copy(&layout->fields[f], part->values, inherited->values);
            part->overridden[f] = true;
        }
    }
    return SQECS_OK;
}

sqecs_status sqe_template_override(sqecs_world *world, sqe_part *part, const sqecs_field *field,
                                   sqe_value value)
{
    sqecs_status status =
        field->type == SQECS_ENTITY && value.type != SQE_VALUE_NULL
            ? SQE_REFUSE(world, SQECS_INVALID, "a template cannot hold an id, which might die")
            : sqe_field_write(&world->memory, field, part->values, value);
    if (status != SQECS_OK)
        return sqe_row_explain(world, status, part->component, field, 0);
    part->overridden[field - part->component->layout.fields] = true;
    return SQECS_OK;
}

sqecs_status sqe_template_check(sqecs_world *world, const sqe_component *kind,
                                const void *const *rows)
{
    for (size_t i = 0; i < kind->parts.count; i++) {
        const sqe_component *component = kind->parts.items[i].component;
        if (!component->plain)
            SQE_TRY(sqe_row_check(world, component, 0, sqe_template_row(kind, rows, i)));
    }
    return SQECS_OK;
}

static void place_reserved(sqecs_world *world, sqe_component *component, uint32_t index,
                           const void *row)
{
    sqe_table_insert_reserved(&component->rows,
                              sqe_table_page(&component->rows, sqe_page_of(index)), index, row);
    sqe_component_filter_add(world, component, index);
    if (component->index_count)
        sqe_indexes_update(world, component, index);
}

sqecs_status sqe_template_instantiate(sqecs_world *world, sqe_component *kind, sqecs_entity entity,
                                      const void *const *rows)
{
    uint32_t index = sqe_index_of(entity);
    const sqe_part *parts = kind->parts.items;
    /* While a spawn was deferred, SQL may have given the entity one of the parts already. */
    for (size_t i = 0; i < kind->parts.count; i++)
        if (!sqe_table_has(&parts[i].component->rows, index) &&
            !sqe_table_reserve(&parts[i].component->rows, index))
            return SQECS_NOMEM;
    SQE_TRY(sqe_row_store(world, kind, index, NULL));
    for (size_t i = 0; i < kind->parts.count; i++)
        if (!sqe_table_has(&parts[i].component->rows, index))
            place_reserved(world, parts[i].component, index, sqe_template_row(kind, rows, i));
    return SQECS_OK;
}

sqecs_status sqe_template_notify_observers(sqecs_world *world, sqe_component *kind,
                                           const sqecs_entity *entities, size_t count)
{
    if (!world->observers->count)
        return SQECS_OK;
    sqe_defer_begin(world);
    sqe_component_hold(kind);
    for (size_t e = 0; e < count; e++) {
        for (size_t i = 0; i <= kind->parts.count; i++) {
            sqe_component *component =
                i < kind->parts.count ? kind->parts.items[i].component : kind;
            if (sqe_is_observed(world, component))
                sqe_observers_notify(world, component, SQECS_ADDED, entities[e]);
        }
    }
    sqe_component_release(world, kind);
    return sqe_defer_end(world, SQECS_OK);
}
