#include "history/reconcile.h"

#include "schedule/schedule.h"
#include "world/catalog.h"
#include "world/check.h"
#include "world/counters.h"
#include "world/derived.h"
#include "world/events.h"
#include "world/references.h"
#include "world/rows.h"

static sqecs_status prune_orphans(sqecs_world *world, sqe_component *component,
                                  const sqe_baseline *before)
{
    SQE_EACH_PAGE_OF_CHANGED_IDS (number, world, before->stamp) {
        sqe_mask slots = *sqe_table_mask(&component->rows, number);
        SQE_EACH_SLOT (slot, &slots) {
            uint32_t index = sqe_index_at(number, slot);
            if (!sqe_entity_is_alive(world, sqe_former_entity_at(&before->generations, index)))
                SQE_TRY(sqe_row_erase(world, component, index));
        }
    }
    return SQECS_OK;
}

/* Clears a field's references to dead entities. With ON DELETE CASCADE the row is removed, but its
 * entity is not destroyed, because the new state decides which entities are alive. */
static sqecs_status prune_references(sqecs_world *world, sqe_component *component,
                                     const sqecs_field *field)
{
    SQE_EACH_ROW (place, &component->rows) {
        uint32_t index = (uint32_t)place;
        sqe_value target = sqe_field_read(field, sqe_table_row(&component->rows, index));
        if (!target.integer || sqe_entity_is_alive(world, (sqecs_entity)target.integer))
            continue;
        if (field->flags & SQECS_CASCADE) {
            SQE_TRY(sqe_row_erase(world, component, index));
            continue;
        }
        SQE_TRY(sqe_reference_clear(component, field, index));
        sqe_table_note_bulk(&component->rows,
                            sqe_table_entry(&component->rows, sqe_page_of(index)));
    }
    return SQECS_OK;
}

static sqecs_status prune_transient(sqecs_world *world, sqe_component *component,
                                    const sqe_baseline *before)
{
    bool went_back = sqe_counters_of(world)->run < before->run;
    if (component->kind == SQECS_KIND_EVENT)
        return went_back ? sqe_events_drop_before(world, component, INT64_MAX) : SQECS_OK;
    /* Removals must stay in the order of their runs. */
    if (went_back)
        SQE_TRY(sqe_table_clear(&component->removals));
    if (sqe_next_page_of_changed_ids(world, 0, before->stamp) == SQE_PAGE_LIMIT)
        return SQECS_OK;
    if (sqe_component_is_keyed(component))
        SQE_TRY(prune_orphans(world, component, before));
    for (uint32_t i = 0; i < component->layout.field_count; i++)
        if (component->layout.fields[i].type == SQECS_ENTITY)
            SQE_TRY(prune_references(world, component, &component->layout.fields[i]));
    return SQECS_OK;
}

sqecs_status sqe_state_reconcile(sqecs_world *world, const sqe_baseline *before)
{
    if (!sqe_counters_of(world))
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "the tick and the time are missing");
    sqe_counters *counters = sqe_counters_edit(world);
    if (!counters)
        return SQECS_NOMEM;
    counters->tick_stamp = 0;
    SQE_TRY(sqe_rebuild_derived_since(world, before->stamp));
    SQE_EACH_COMPONENT (component, world)
        if (component->transient)
            SQE_TRY(prune_transient(world, component, before));
    SQE_TRY(sqe_world_check_changes(world, before));
    return sqe_schedule_check(world);
}
