/* Fetching the rows of table-valued functions into tables, which passes scan as any other. */
#include "native/run.h"

#include "world/changes.h"
#include "world/hierarchy.h"

#include <math.h>

sqecs_status sqe_fill_from_array(sqe_table *table, const void *rows, size_t count)
{
    if (count >= SQE_NO_INDEX)
        return SQE_FAIL(table->store->memory->error, SQECS_LIMIT, "too many rows were found");
    for (size_t first = 0; first < count; first += SQE_PAGE_SLOTS) {
        const char *next = (const char *)rows + first * table->row_size;
        uint32_t taken = (uint32_t)SQE_MIN(count - first, (size_t)SQE_PAGE_SLOTS);
        sqe_mask slots = {{0}};
        for (uint32_t slot = 0; slot < taken; slot += SQE_GROUP_SLOTS)
            slots.group[slot / SQE_GROUP_SLOTS] =
                taken - slot >= SQE_GROUP_SLOTS ? UINT64_MAX : sqe_bits_below(taken);
        uint32_t number = sqe_page_of((uint32_t)first);
        SQE_TRY(sqe_table_fill(table, number, &slots, next));
        sqe_page_scatter(sqe_table_page(table, number), &slots, table->row_size, next);
    }
    return SQECS_OK;
}

static sqecs_status fetch_changes(sqe_plan *plan, sqe_feed *feed)
{
    feed->ids.count = 0;
    SQE_TRY(sqe_changes_collect(plan->world, feed->component, feed->change, &feed->ids));
    if (feed->rows.row_size)
        return sqe_fill_from_array(&feed->rows, feed->ids.items, feed->ids.count);
    /* A tag cannot list an entity that the running system has destroyed since it started. */
    for (size_t i = 0; i < feed->ids.count; i++) {
        plan->odd |= !sqe_entity_is_alive(plan->world, feed->ids.items[i]);
        SQE_TRY(sqe_table_put(&feed->rows, sqe_index_of(feed->ids.items[i]), NULL));
    }
    return SQECS_OK;
}

static sqecs_status fetch_named(sqecs_world *world, sqe_feed *feed)
{
    sqe_value name = {.type = SQE_VALUE_TEXT, .bytes = feed->name->bytes, .size = feed->name->size};
    sqecs_entity entity = 0;
    SQE_TRY(sqe_entity_named(world, name, &entity));
    feed->entity = entity ? (double)entity : NAN;
    return SQECS_OK;
}

sqecs_status sqe_feed_fetch(sqe_plan *plan, sqe_feed *feed)
{
    if (feed->kind == SQE_FEED_NAMED)
        return fetch_named(plan->world, feed);
    if (feed->kind == SQE_FEED_NEAREST)
        return SQECS_OK;
    SQE_TRY(sqe_table_clear(&feed->rows));
    if (feed->kind == SQE_FEED_CHANGES)
        return fetch_changes(plan, feed);
    SQE_TRY(sqe_spatial_overlaps(plan->world, feed->component, feed->other, &feed->overlaps));
    return sqe_fill_from_array(&feed->rows, feed->overlaps.items, feed->overlaps.count);
}

/* A search that fails is left to SQLite, which will report it. */
bool sqe_kernel_nearest(const sqe_instruction *step, const sqe_batch *batch)
{
    sqe_feed *feed = (sqe_feed *)step->operation.subject;
    sqecs_world *world = (sqecs_world *)batch->world;
    sqe_rows *rows = sqe_output_of(step, batch);
    *rows = (sqe_rows){0};
    for (size_t i = 0; i < batch->count; i++) {
        sqe_probe probe = {.radius = INFINITY, .limit = 1, .age = world->last_birth};
        for (size_t axis = 0; axis < SQE_MAX_AXES; axis++)
            probe.point[axis] = sqe_input_lane(step, batch, axis, i);
        if (sqe_spatial_neighbours(world, feed->component, &probe, &feed->neighbours) != SQECS_OK)
            return false;
        bool found = feed->neighbours.count > 0;
        if (found)
            feed->nearest[i] = feed->neighbours.items[0];
        rows->list[i] = found ? (unsigned char *)&feed->nearest[i] : SQE_MISSING_ROW;
        rows->has_gaps |= !found;
    }
    return true;
}
