#include "world/rows.h"

#include "world/component_filter.h"
#include "world/defer.h"
#include "world/hierarchy.h"
#include "world/index.h"
#include "world/observers.h"

sqecs_status sqe_row_explain(sqecs_world *world, sqecs_status status,
                             const sqe_component *component, const sqecs_field *field,
                             sqecs_entity entity)
{
    const char *table = component->builtin ? "ecs_entities" : component->name;
    const char *dot = field ? "." : "";
    const char *name = field ? field->name : "";
    if (!entity)
        return SQE_EXPLAIN(world, status, "%s%s%s", table, dot, name);
    return SQE_EXPLAIN(world, status, "%s%s%s of entity %" PRIu64, table, dot, name, entity);
}

static sqecs_status check_member(sqecs_world *world, const sqe_component *component,
                                 const sqecs_field *field, const void *row)
{
    const sqecs_blob *blob = sqe_type_is_blob(field->type) ? sqe_row_blob(row, field) : NULL;
    if (blob && blob->owner != world->store.memory)
        return SQE_REFUSE(world, SQECS_INVALID, "the text or blob belongs to another world");
    sqe_value value = sqe_field_read(field, row);
    if (value.type == SQE_VALUE_NULL && (field->flags & SQECS_NOT_NULL))
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "NOT NULL constraint failed");
    if (value.type == SQE_VALUE_INTEGER && component->has_references)
        return sqe_entity_require(world, (sqecs_entity)value.integer);
    return SQECS_OK;
}

sqecs_status sqe_row_check(sqecs_world *world, const sqe_component *component, sqecs_entity entity,
                           const void *row)
{
    for (uint32_t i = 0; !component->plain && i < component->layout.field_count; i++) {
        const sqecs_field *field = &component->layout.fields[i];
        sqecs_status status = sqe_type_is_nullable(field->type)
                                  ? check_member(world, component, field, row)
                                  : SQECS_OK;
        if (status != SQECS_OK)
            return sqe_row_explain(world, status, component, field, entity);
    }
    return SQECS_OK;
}

sqecs_status sqe_row_store(sqecs_world *world, sqe_component *component, uint32_t index,
                           const void *row)
{
    SQE_TRY(sqe_table_put(&component->rows, index, row));
    if (sqe_component_is_keyed(component))
        sqe_component_filter_add(world, component, index);
    if (component->index_count)
        sqe_indexes_update(world, component, index);
    return SQECS_OK;
}

void sqe_row_place_reserved(sqecs_world *world, sqe_component *component, uint32_t index,
                            const void *row)
{
    sqe_table_insert_reserved(&component->rows,
                              sqe_table_page(&component->rows, sqe_page_of(index)), index, row);
    sqe_component_filter_add(world, component, index);
    if (component->index_count)
        sqe_indexes_update(world, component, index);
}

sqecs_status sqe_rows_fill(sqecs_world *world, sqe_component *component, uint32_t page_number,
                           const sqe_mask *slots, const void *row)
{
    SQE_EACH_USED_GROUP (slot, slots)
        sqe_component_filter_add(world, component, sqe_index_at(page_number, slot));
    return sqe_table_fill(&component->rows, page_number, slots, row);
}

typedef struct row_change {
    sqe_component *component;
    sqecs_entity entity;
    const void *row;
} row_change;

static sqecs_status store_and_notify(sqecs_world *world, void *argument)
{
    const row_change *change = argument;
    sqe_component *component = change->component;
    uint32_t index = sqe_index_of(change->entity);
    const void *old = sqe_table_row(&component->rows, index);
    bool differs = !old || !sqe_row_equals(&component->layout, old, change->row);
    SQE_TRY(sqe_row_store(world, component, index, change->row));
    sqe_defer_begin(world);
    if (differs)
        sqe_observers_notify(world, component, old ? SQECS_CHANGED : SQECS_ADDED, change->entity);
    return sqe_defer_end(world, SQECS_OK);
}

sqecs_status sqe_row_set(sqecs_world *world, sqe_component *component, sqecs_entity entity,
                         const void *row)
{
    if (!row)
        row = component->layout.defaults;
    if (component->kind != SQECS_KIND_SINGLETON && !sqe_entity_is_alive(world, entity))
        return sqe_row_explain(world, sqe_entity_require(world, entity), component, NULL, 0);
    if (!component->plain) {
        SQE_TRY(sqe_row_check(world, component, entity, row));
        if (component->builtin)
            SQE_TRY(sqe_hierarchy_check_row(world, component, entity, row));
        if (sqe_is_observed(world, component))
            return sqe_world_attempt(world, store_and_notify,
                                     &(row_change){component, entity, row});
    }
    return sqe_row_store(world, component, sqe_index_of(entity), row);
}

sqecs_status sqe_row_add(sqecs_world *world, sqe_component *component, sqecs_entity entity,
                         const void *row)
{
    if (sqe_row_get(world, component, entity))
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "UNIQUE constraint failed: %s.entity: entity %" PRIu64
                          " has this component already",
                          component->name, entity);
    return sqe_row_set(world, component, entity, row);
}

sqecs_status sqe_row_set_field(sqecs_world *world, sqe_component *component, sqecs_entity entity,
                               const sqecs_field *field, sqe_value value)
{
    const void *old = sqe_row_get(world, component, entity);
    if (!old)
        return SQE_REFUSE(world, SQECS_NOT_FOUND, "entity %" PRIu64 " has no %s", entity,
                          component->name);
    void *row = sqe_row_duplicate(&world->memory, &component->layout, old);
    if (!row)
        return SQECS_NOMEM;
    sqecs_status status = sqe_field_write(&world->memory, field, row, value);
    status = status == SQECS_OK ? sqe_row_set(world, component, entity, row)
                                : sqe_row_explain(world, status, component, field, entity);
    sqe_row_free(&world->memory, &component->layout, row);
    return status;
}

void sqe_row_erase_open(sqecs_world *world, sqe_component *component, sqe_entry *entry,
                        uint32_t index)
{
    sqe_table_erase_open(&component->rows, entry, index);
    if (component->index_count && !sqe_indexes_lag_behind(world, component, entry))
        sqe_indexes_update(world, component, index);
}

SQE_INLINE sqecs_status erase_row(sqecs_world *world, sqe_component *component, uint32_t index)
{
    sqe_entry *entry = sqe_table_open(&component->rows, sqe_page_of(index));
    if (!entry)
        return SQECS_NOMEM;
    sqe_row_erase_open(world, component, entry, index);
    return SQECS_OK;
}

sqecs_status sqe_row_erase(sqecs_world *world, sqe_component *component, uint32_t index)
{
    return sqe_table_has(&component->rows, index) ? erase_row(world, component, index) : SQECS_OK;
}

static sqecs_status notify_and_erase(sqecs_world *world, void *argument)
{
    const row_change *change = argument;
    sqe_defer_begin(world);
    sqe_observers_notify(world, change->component, SQECS_REMOVED, change->entity);
    bool still_there = sqe_row_get(world, change->component, change->entity);
    return sqe_defer_end(
        world,
        still_there ? erase_row(world, change->component, sqe_index_of(change->entity)) : SQECS_OK);
}

sqecs_status sqe_row_remove(sqecs_world *world, sqe_component *component, sqecs_entity entity)
{
    if (!sqe_table_has(&component->rows, sqe_index_of(entity)) ||
        !sqe_entity_is_current(world, entity))
        return SQECS_OK;
    if (sqe_is_observed(world, component))
        return sqe_world_attempt(world, notify_and_erase, &(row_change){component, entity, NULL});
    return erase_row(world, component, sqe_index_of(entity));
}
