#include "world/references.h"

#include "world/entity.h"

#include <string.h>

sqecs_status sqe_reference_clear(sqe_component *referrer, const sqecs_field *field, uint32_t place)
{
    if ((field->flags & SQECS_CASCADE) && sqe_component_is_freestanding(referrer))
        return sqe_table_erase(&referrer->rows, place);
    char *row = sqe_table_edit(&referrer->rows, place);
    if (!row)
        return SQECS_NOMEM;
    memset(row + field->offset, 0, sizeof(sqecs_entity));
    if (referrer->grid && sqe_row_equals(&referrer->layout, row, referrer->layout.defaults))
        return sqe_table_erase(&referrer->rows, place);
    return SQECS_OK;
}

sqecs_status sqe_references_catch_up_slow(sqecs_world *world)
{
    SQE_EACH_REFERENCE (referrer, index, world)
        SQE_TRY(sqe_index_catch_up(world, referrer, index));
    world->references->caught_up = sqe_store_now(&world->store);
    return SQECS_OK;
}

static sqecs_status clear_dead_ids(sqecs_world *world, sqe_component *component,
                                   const sqe_index *index)
{
    SQE_EACH_ROW (place, &index->links) {
        const char *row = sqe_table_row(&component->rows, (uint32_t)place);
        if (sqe_entity_is_alive(world, (sqecs_entity)sqe_field_read(index->field, row).integer))
            continue;
        SQE_TRY(sqe_reference_clear(component, index->field, (uint32_t)place));
        sqe_indexes_update(world, component, (uint32_t)place);
    }
    return SQECS_OK;
}

static void undo_reference_repair(void *world_pointer, void *unused)
{
    (void)unused;
    sqecs_world *world = world_pointer;
    world->references->has_dead_ids = world->references->unchecked = true;
    world->references->repaired = 0;
}

/* Rolling back to a mark that was opened since the last repair may bring dead ids back. So this
 * records an action that makes such a rollback ask for another repair. */
static sqecs_status journal_repair(sqecs_world *world)
{
    static const sqe_undo_action repairing = {undo_reference_repair, NULL};
    sqe_store *store = &world->store;
    if (sqe_journal_is_open(store) &&
        store->levels.items[store->levels.count - 1].serial > world->references->repaired) {
        SQE_TRY(sqe_journal_reserve(store));
        sqe_journal_record(store, &repairing, world, NULL);
    }
    return SQECS_OK;
}

sqecs_status sqe_references_repair(sqecs_world *world)
{
    if (!world->references->unchecked || world->borrowed)
        return SQECS_OK;
    SQE_TRY(journal_repair(world));
    SQE_TRY(sqe_references_catch_up(world));
    if (world->references->has_dead_ids)
        SQE_EACH_REFERENCE (referrer, index, world)
            SQE_TRY(clear_dead_ids(world, referrer, index));
    world->references->has_dead_ids = world->references->unchecked = false;
    world->references->repaired = world->store.clock;
    return SQECS_OK;
}
