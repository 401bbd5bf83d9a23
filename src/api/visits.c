/* The public calls that hand entities, rows or events to a callback. */
#include "base/descriptor.h"
#include "query/query.h"
#include "schedule/schedule.h"
#include "world/catalog.h"
#include "world/changes.h"
#include "world/defer.h"
#include "world/events.h"
#include "world/hierarchy.h"
#include "world/host.h"
#include "world/index.h"

sqecs_status sqecs_query(sqecs_world *world, const sqecs_query_desc *desc)
{
    sqecs_query_desc given;
    SQE_READ_DESCRIPTOR(sqecs_query_desc, parallel, &given, desc);
    SQE_TRY(sqe_world_join(world));
    sqe_query query;
    int64_t rows = 0;
    if (!given.callback)
        return SQE_REFUSE(world, SQECS_INVALID, "the callback is NULL");
    SQE_TRY(sqe_query_compile(world, &given, &query));
    return sqe_query_run(world, &query, &rows);
}

sqecs_status sqecs_each_in_tree(sqecs_world *world, sqecs_entity root, sqecs_entity_fn visit,
                                void *context)
{
    SQE_TRY(sqe_world_require_not_guest(world));
    sqe_tree tree = {0};
    sqe_ids entities = {0};
    sqecs_status status = sqe_tree_collect(world, root, &tree);
    if (status == SQECS_OK && !SQE_RESERVE(&world->memory, &entities, tree.count))
        status = SQECS_NOMEM;
    for (size_t i = 0; status == SQECS_OK && i < tree.count; i++)
        entities.items[entities.count++] = tree.items[i].entity;
    sqe_free(&world->memory, tree.items);
    return sqe_visit_entities(world, status, &entities, visit, context);
}

static sqecs_status list_equal(sqecs_world *world, sqe_component *component, sqe_index *index,
                               const void *member, sqe_ids *entities)
{
    sqe_indices found = {0};
    sqecs_status status =
        sqe_index_find(world, component, index, sqe_member_read(index->field, member), &found);
    for (size_t i = 0; status == SQECS_OK && i < found.count; i++)
        if (!sqe_entity_is_hidden(world, found.items[i]) &&
            !SQE_PUSH(&world->memory, entities, sqe_entity_at(world, found.items[i])))
            status = SQECS_NOMEM;
    sqe_free(&world->memory, found.items);
    return status;
}

sqecs_status sqecs_each_equal(sqecs_world *world, sqecs_component component, const char *field,
                              const void *value, sqecs_entity_fn visit, void *context)
{
    sqe_component *table = NULL;
    SQE_TRY(sqe_catalog_require(world, component, &table));
    SQE_TRY(sqe_component_require_kind(world, table, SQECS_KIND_COMPONENT));
    sqe_index *index =
        field ? sqe_index_of_field(table, sqe_layout_find(&table->layout, field)) : NULL;
    if (!index)
        return SQE_REFUSE(world, SQECS_INVALID, "%s has no INDEXED or ENTITY field %s", table->name,
                          field ? field : "NULL");
    if (!value)
        return SQE_REFUSE(world, SQECS_INVALID, "the pointer to the value is NULL");
    sqe_ids entities = {0};
    return sqe_visit_entities(world, list_equal(world, table, index, value, &entities), &entities,
                              visit, context);
}

sqecs_status sqecs_each_change(sqecs_world *world, sqecs_component component, sqecs_change change,
                               sqecs_entity_fn visit, void *context)
{
    sqe_component *table = NULL;
    SQE_TRY(sqe_catalog_require(world, component, &table));
    if (change < SQECS_ADDED || change > SQECS_REMOVED)
        return SQE_REFUSE(world, SQECS_INVALID, "the kind of change is unknown");
    sqe_ids entities = {0};
    return sqe_visit_entities(world, sqe_changes_collect(world, table, change, &entities),
                              &entities, visit, context);
}

static sqecs_status require_event(sqecs_world *world, sqecs_component handle, sqe_component **event)
{
    SQE_TRY(sqe_catalog_require(world, handle, event));
    return sqe_component_require_kind(world, *event, SQECS_KIND_EVENT);
}

sqecs_status sqecs_emit(sqecs_world *world, sqecs_component event, const void *value)
{
    sqe_component *queue = NULL;
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(require_event(world, event, &queue));
    if (!world->deferring)
        return sqe_event_emit(world, queue, value, NULL);
    SQE_TRY(sqe_row_check(world, queue, 0, value ? value : queue->layout.defaults));
    return sqe_defer(world, (sqe_command){.kind = SQE_COMMAND_EMIT, .component = queue}, value);
}

sqecs_status sqecs_clear_events(sqecs_world *world, sqecs_component event)
{
    sqe_component *queue = NULL;
    SQE_TRY(sqe_world_require_idle(world, "clearing a queue"));
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(require_event(world, event, &queue));
    return sqe_apply_or_defer(world, (sqe_command){.kind = SQE_COMMAND_CLEAR, .component = queue},
                              NULL);
}

/* Returns how many rows from `slot` on, at most `most`, have adjacent slots and lie in one
 * array. */
static uint32_t adjacent_rows(const sqe_page *page, uint32_t slot, uint64_t most)
{
    uint32_t count = (uint32_t)SQE_MIN(sqe_mask_next_gap(sqe_page_slots(page), slot) - slot, most);
    if (sqe_page_is_one_array(page, slot, slot + count - 1, count))
        return count;
    return SQE_GROUP_SLOTS - slot % SQE_GROUP_SLOTS;
}

static sqecs_status visit_events(sqecs_world *world, sqe_component *queue, sqecs_events_fn visit,
                                 void *context)
{
    sqe_range range = sqe_events_visible(world, queue);
    uint64_t index = range.first;
    while ((index = sqe_table_next(&queue->rows, index)) < range.end) {
        sqe_page *page = sqe_table_page(&queue->rows, sqe_page_of((uint32_t)index));
        uint32_t slot = sqe_slot_of((uint32_t)index);
        uint32_t count = adjacent_rows(page, slot, range.end - index);
        uint32_t serial = world->error.serial;
        sqe_page_hold(page);
        sqecs_status status =
            visit(world, count, sqe_page_row(page, slot, queue->layout.size), context);
        sqe_page_release(&queue->rows.pool, page);
        SQE_TRY(sqe_error_of_callback(&world->error, status, serial));
        index += count;
    }
    return SQECS_OK;
}

sqecs_status sqecs_each_event(sqecs_world *world, sqecs_component event, sqecs_events_fn visit,
                              void *context)
{
    sqe_component *queue = NULL;
    SQE_TRY(require_event(world, event, &queue));
    if (!visit)
        return SQE_REFUSE(world, SQECS_INVALID, "the function to call is NULL");
    const sqe_runner *running = world->schedule->active;
    if (running && !sqe_program_reads_event(running->program, queue))
        return SQE_REFUSE(world, SQECS_INVALID,
                          "a system that reads %s must list it among its terms, as SQECS_READ",
                          queue->name);
    sqe_component_hold(queue);
    sqe_defer_begin(world);
    world->borrowed++;
    sqecs_status status = visit_events(world, queue, visit, context);
    world->borrowed--;
    sqe_component_release(world, queue);
    return sqe_defer_end(world, status);
}
