#include "history/mend.h"

#include "base/text.h"
#include "schedule/schedule.h"
#include "world/events.h"
#include "world/residents.h"
#include "world/rows.h"

static bool owners_changed(sqecs_world *world, uint64_t since)
{
    SQE_EACH_COMPONENT (component, world)
        if (component->spawner && component->spawner->pages.stamp >= since)
            return true;
    return world->plain.pages.stamp >= since;
}

/* `component` is NULL for the table of live entities. */
static sqecs_status mend_residents(sqecs_world *world, const sqe_component *component,
                                   uint64_t since)
{
    const sqe_table *table = component ? &component->rows : &world->alive;
    for (uint32_t number = sqe_table_next_changed(table, 0, since); number < SQE_PAGE_LIMIT;
         number = sqe_table_next_changed(table, number + 1, since)) {
        const sqe_mask *slots = sqe_table_mask(table, number);
        for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
            uint32_t index = sqe_index_at(number, g * SQE_GROUP_SLOTS);
            if (slots->group[g])
                SQE_TRY(sqe_residents_reserve(world, index));
            if (slots->group[g] && component)
                sqe_residents_note(world, component, index);
        }
    }
    return SQECS_OK;
}

/* The next page in which an entity came or went. */
static uint32_t next_page_of_new_ids(const sqecs_world *world, uint32_t number, uint64_t since)
{
    uint32_t in_alive = sqe_table_next_changed(&world->alive, number, since);
    uint32_t in_generations = sqe_table_next_changed(&world->generations, number, since);
    return SQE_MIN(in_alive, in_generations);
}

sqecs_status sqe_state_mend(sqecs_world *world, uint64_t since)
{
    if (owners_changed(world, since))
        return sqe_world_rebuild(world);
    for (uint32_t number = next_page_of_new_ids(world, 0, since); number < SQE_PAGE_LIMIT;
         number = next_page_of_new_ids(world, number + 1, since))
        SQE_TRY(sqe_spawner_reopen(world, sqe_index_at(number, 0)));
    SQE_TRY(mend_residents(world, NULL, since));
    for (uint32_t id = 0; id < world->component_end; id++)
        if (world->components[id] && sqe_component_is_keyed(world->components[id]))
            SQE_TRY(mend_residents(world, world->components[id], since));
    return SQECS_OK;
}

static sqecs_status erase_directly(sqecs_world *world, sqe_component *component, uint32_t index)
{
    sqe_entry *entry = sqe_table_open(&component->rows, sqe_page_of(index));
    if (!entry)
        return SQECS_NOMEM;
    sqe_row_erase_open(world, component, entry, index);
    return SQECS_OK;
}

static sqecs_status prune_orphans(sqecs_world *world, sqe_component *component,
                                  const sqecs_view *before)
{
    for (uint32_t number = next_page_of_new_ids(world, 0, before->stamp); number < SQE_PAGE_LIMIT;
         number = next_page_of_new_ids(world, number + 1, before->stamp)) {
        sqe_mask slots = *sqe_table_mask(&component->rows, number);
        SQE_EACH_SLOT (slot, &slots) {
            uint32_t index = sqe_index_at(number, slot);
            if (!sqe_entity_is_alive(world, sqe_view_entity_at(before, index)))
                SQE_TRY(erase_directly(world, component, index));
        }
    }
    return SQECS_OK;
}

/* A row that would cascade goes, but its entity stays: the new state says who is alive. */
static sqecs_status prune_references(sqecs_world *world, sqe_component *component,
                                     const sqecs_field *field)
{
    SQE_EACH_ROW (place, &component->rows) {
        uint32_t index = (uint32_t)place;
        sqe_value target = sqe_field_read(field, sqe_table_row(&component->rows, index));
        if (!target.integer || sqe_entity_is_alive(world, (sqecs_entity)target.integer))
            continue;
        if (field->flags & SQECS_CASCADE) {
            SQE_TRY(erase_directly(world, component, index));
            continue;
        }
        void *row = sqe_table_edit(&component->rows, index);
        if (!row)
            return SQECS_NOMEM;
        SQE_TRY(sqe_field_write(&world->memory, field, row, sqe_null()));
        sqe_table_note_bulk(&component->rows,
                            sqe_table_entry(&component->rows, sqe_page_of(index)));
    }
    return SQECS_OK;
}

static sqecs_status prune_transient(sqecs_world *world, sqe_component *component,
                                    const sqecs_view *before)
{
    bool went_back = sqe_counters_of(world)->run < sqe_view_counters(before)->run;
    if (component->kind == SQECS_KIND_EVENT)
        return went_back ? sqe_events_drop_before(world, component, INT64_MAX) : SQECS_OK;
    if (next_page_of_new_ids(world, 0, before->stamp) == SQE_PAGE_LIMIT)
        return SQECS_OK;
    if (sqe_component_is_keyed(component))
        SQE_TRY(prune_orphans(world, component, before));
    for (uint32_t i = 0; i < component->layout.field_count; i++)
        if (component->layout.fields[i].type == SQECS_ENTITY)
            SQE_TRY(prune_references(world, component, &component->layout.fields[i]));
    return SQECS_OK;
}

sqecs_status sqe_state_accept(sqecs_world *world, const sqecs_view *before)
{
    if (!sqe_counters_of(world))
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "the tick and the time are missing");
    sqe_counters *counters = sqe_counters_edit(world);
    if (!counters)
        return SQECS_NOMEM;
    counters->tick_stamp = 0;
    SQE_TRY(sqe_state_mend(world, before->stamp));
    SQE_EACH_COMPONENT (component, world)
        if (component->transient)
            SQE_TRY(prune_transient(world, component, before));
    SQE_TRY(sqe_world_check(world));
    return sqe_schedule_check(world);
}

/* Fields mostly keep their places. */
static const sqecs_field *field_like(const sqe_layout *layout, uint32_t place, const char *name)
{
    if (place < layout->field_count && sqe_name_equals(layout->fields[place].name, name))
        return &layout->fields[place];
    return sqe_layout_find(layout, name);
}

static bool takes_default(const sqecs_field *field, sqe_value value)
{
    return value.type == SQE_VALUE_NULL && sqe_field_refuses_null(field);
}

sqecs_status sqe_row_convert(sqecs_world *world, const sqe_component *component, void *row,
                             const sqe_layout *source_layout, const void *source,
                             sqecs_entity entity)
{
    for (uint32_t i = 0; i < component->layout.field_count; i++) {
        const sqecs_field *field = &component->layout.fields[i];
        const sqecs_field *from = field_like(source_layout, i, field->name);
        sqecs_status status = SQECS_OK;
        if (from && from->type == field->type && sqe_type_is_real(field->type))
            memcpy((char *)row + field->offset, (const char *)source + from->offset, field->size);
        else if (from && !takes_default(field, sqe_field_read(from, source)))
            status = sqe_field_write(&world->memory, field, row, sqe_field_read(from, source));
        if (status != SQECS_OK)
            return sqe_row_explain(world, status, component, field, entity);
    }
    return SQECS_OK;
}
