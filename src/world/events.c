#include "world/events.h"

#include "world/catalog.h"
#include "world/counters.h"
#include "world/index.h"
#include "world/rows.h"
#include "world/running.h"

static const sqecs_field event_stamp_fields[] = {
    SQECS_FIELD(sqe_event_stamp, tick, SQECS_INT64),
    SQECS_FIELD(sqe_event_stamp, run, SQECS_INT64),
};

const sqe_layout sqe_event_stamp_layout = SQE_LAYOUT(sqe_event_stamp, event_stamp_fields, 0);

/* Indices restart at 0 whenever a queue is empty. A queue that is never empty is renumbered once
 * they pass this limit. */
#define RENUMBER_ABOVE ((uint64_t)1 << 31)

sqecs_status sqe_event_emit(sqecs_world *world, sqe_component *event, const void *row,
                            uint32_t *index)
{
    if (!row)
        row = event->layout.defaults;
    SQE_TRY(sqe_row_check(world, event, 0, row));
    uint64_t end = sqe_table_end(&event->stamps);
    if (end == SQE_NO_INDEX)
        return SQE_REFUSE(world, SQECS_LIMIT, "the queue %s is full", event->name);
    sqe_page *stamps = sqe_table_reserve(&event->stamps, (uint32_t)end);
    if (!stamps)
        return SQECS_NOMEM;
    SQE_TRY(sqe_row_store(world, event, (uint32_t)end, row));
    const sqe_counters *counters = sqe_counters_of(world);
    sqe_table_insert_reserved(&event->stamps, stamps, (uint32_t)end,
                              &(sqe_event_stamp){counters->tick, counters->run});
    if (index)
        *index = (uint32_t)end;
    return SQECS_OK;
}

/* Returns the index at which the events of `run` and later runs start, by binary search. */
static uint64_t start_of_run(const sqe_component *event, int64_t run)
{
    uint64_t high = sqe_table_end(&event->stamps);
    uint64_t low = SQE_MIN(sqe_table_next(&event->stamps, 0), high);
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        uint64_t found = sqe_table_next(&event->stamps, middle);
        const sqe_event_stamp *stamp = sqe_table_row(&event->stamps, (uint32_t)found);
        if (stamp->run < run)
            low = found + 1;
        else
            high = middle;
    }
    return low;
}

sqe_range sqe_events_visible(const sqecs_world *world, const sqe_component *event)
{
    if (!world->running->name)
        return (sqe_range){0, sqe_table_end(&event->stamps)};
    return (sqe_range){start_of_run(event, world->running->events_since),
                       start_of_run(event, world->running->until)};
}

sqecs_status sqe_event_remove(sqecs_world *world, sqe_component *event, uint32_t index)
{
    if (!sqe_table_has(&event->rows, index))
        return SQECS_OK;
    sqe_entry *entry = sqe_table_open(&event->rows, sqe_page_of(index));
    if (!entry)
        return SQECS_NOMEM;
    SQE_TRY(sqe_table_erase(&event->stamps, index));
    sqe_row_erase_open(world, event, entry, index);
    return SQECS_OK;
}

static sqecs_status renumber(sqecs_world *world, sqe_component *event)
{
    uint32_t next = 0;
    SQE_EACH_ROW (old, &event->rows) {
        if (old != next) {
            SQE_TRY(sqe_row_store(world, event, next, sqe_table_row(&event->rows, (uint32_t)old)));
            SQE_TRY(
                sqe_table_put(&event->stamps, next, sqe_table_row(&event->stamps, (uint32_t)old)));
            SQE_TRY(sqe_event_remove(world, event, (uint32_t)old));
        }
        next++;
    }
    return SQECS_OK;
}

typedef struct expiry {
    sqe_component *event;
    uint64_t first_kept;
} expiry;

/* Catches up the queue's indexes. One that nobody reads would otherwise keep a link for each event
 * that was ever dropped. */
static sqecs_status unlink_dropped(sqecs_world *world, sqe_component *event)
{
    for (uint32_t i = 0; i < event->index_count; i++)
        SQE_TRY(sqe_index_catch_up(world, event, &event->indexes[i]));
    return SQECS_OK;
}

static sqecs_status drop_expired(sqecs_world *world, void *argument)
{
    const expiry *expired = argument;
    sqe_component *event = expired->event;
    uint64_t end = sqe_table_end(&event->rows);
    uint64_t whole_pages =
        expired->first_kept >= end ? SQE_PAGE_LIMIT : expired->first_kept / SQE_PAGE_SLOTS;
    SQE_EACH_PAGE (number, &event->rows) {
        if (number >= whole_pages)
            break;
        SQE_TRY(sqe_table_install(&event->rows, number, NULL));
        SQE_TRY(sqe_table_install(&event->stamps, number, NULL));
    }
    for (uint64_t index = expired->first_kept; index > whole_pages * SQE_PAGE_SLOTS; index--)
        SQE_TRY(sqe_event_remove(world, event, (uint32_t)(index - 1)));
    SQE_TRY(unlink_dropped(world, event));
    return end > RENUMBER_ABOVE ? renumber(world, event) : SQECS_OK;
}

sqecs_status sqe_events_drop_before(sqecs_world *world, sqe_component *event, int64_t run)
{
    expiry expired = {event, start_of_run(event, run)};
    if (expired.first_kept <= sqe_table_next(&event->rows, 0))
        return SQECS_OK;
    return sqe_world_attempt(world, drop_expired, &expired);
}

sqecs_status sqe_events_prune(sqecs_world *world, sqe_component *event)
{
    SQE_TRY(unlink_dropped(world, event));
    for (uint32_t i = 0; i < event->index_count; i++)
        sqe_table_prune(&event->indexes[i].links);
    sqe_table_prune(&event->rows);
    sqe_table_prune(&event->stamps);
    return SQECS_OK;
}

bool sqe_events_kept_between(const sqecs_world *world, int64_t since, int64_t until)
{
    for (const sqe_component *event = world->catalog->first_event; event; event = event->next_event)
        if (event->transient ? since < until
                             : start_of_run(event, since) < start_of_run(event, until))
            return true;
    return false;
}
