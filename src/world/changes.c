#include "world/changes.h"

#include "world/catalog.h"
#include "world/counters.h"
#include "world/entity.h"
#include "world/running.h"
#include "world/tracker.h"

#include <stdlib.h>

static const sqecs_field change_stamp_fields[] = {
    SQECS_FIELD(sqe_change_stamp, entity, SQECS_INT64),
    SQECS_FIELD(sqe_change_stamp, hash, SQECS_INT64),
    SQECS_FIELD(sqe_change_stamp, added, SQECS_INT64),
    SQECS_FIELD(sqe_change_stamp, changed, SQECS_INT64),
};
static const sqecs_field removal_fields[] = {
    SQECS_FIELD(sqe_removal, entity, SQECS_INT64),
    SQECS_FIELD(sqe_removal, added, SQECS_INT64),
    SQECS_FIELD(sqe_removal, removed, SQECS_INT64),
};

const sqe_layout sqe_change_stamp_layout = SQE_LAYOUT(sqe_change_stamp, change_stamp_fields, 0);
const sqe_layout sqe_removal_layout = SQE_LAYOUT(sqe_removal, removal_fields, 0);

/* What detecting changes would record for one slot. An `entity` of 0 means no stamp or no
 * removal. */
typedef struct slot_history {
    sqe_change_stamp stamp;
    sqe_removal removal;
    bool differs;
} slot_history;

static slot_history stamped_history(const sqe_component *component, uint32_t index)
{
    const sqe_change_stamp *stamp = sqe_table_row(&component->stamps, index);
    return stamp ? (slot_history){.stamp = *stamp} : (slot_history){0};
}

static slot_history current_history(const sqecs_world *world, const sqe_component *component,
                                    uint32_t index, int64_t run)
{
    slot_history history = stamped_history(component, index);
    const void *row = sqe_table_row(&component->rows, index);
    int64_t entity = row ? (int64_t)sqe_entity_at(world, index) : 0;
    int64_t hash = row ? (int64_t)sqe_row_hash(0, &component->layout, row) : 0;
    if (history.stamp.entity != entity) {
        history.removal = (sqe_removal){history.stamp.entity, history.stamp.added, run};
        history.stamp = (sqe_change_stamp){entity, hash, run, run};
        history.differs = true;
    } else if (history.stamp.hash != hash) {
        history.stamp.hash = hash;
        history.stamp.changed = run;
        history.differs = true;
    }
    return history;
}

/* The next page in which the rows, or the stamps, were written or rolled back since `since`. */
static uint32_t next_written_page(const sqe_component *component, uint32_t number, uint64_t since)
{
    uint32_t in_rows = sqe_table_next_changed(&component->rows, number, since);
    uint32_t in_stamps = sqe_table_next_changed(&component->stamps, number, since);
    return SQE_MIN(in_rows, in_stamps);
}

static sqecs_status detect_slot_change(sqecs_world *world, sqe_component *component, uint32_t index,
                                       int64_t run)
{
    slot_history history = current_history(world, component, index, run);
    if (!history.differs)
        return SQECS_OK;
    if (history.removal.entity) {
        if (!sqe_table_open(&component->stamps, sqe_page_of(index)))
            return SQECS_NOMEM;
        SQE_TRY(sqe_table_append(&component->removals, &history.removal, NULL));
    }
    return history.stamp.entity ? sqe_table_put(&component->stamps, index, &history.stamp)
                                : sqe_table_erase(&component->stamps, index);
}

/* The fast path for slots that have both a row and a stamp. Detects changes where the entity is
 * still the stamped one, and removes those slots from `slots`. */
static sqecs_status detect_updated_rows(const sqecs_world *world, sqe_component *component,
                                        uint32_t number, int64_t run, sqe_mask *slots)
{
    const sqe_page *rows = sqe_table_page(&component->rows, number);
    sqe_page *stamps = sqe_table_page(&component->stamps, number);
    if (!rows || !stamps)
        return SQECS_OK;
    sqe_mask both = *slots;
    sqe_mask_intersect(&both, sqe_page_slots(rows));
    sqe_mask_intersect(&both, sqe_page_slots(stamps));
    sqe_mask_subtract(slots, &both);
    sqecs_entity entities[SQE_PAGE_SLOTS];
    uint16_t positions[SQE_PAGE_SLOTS + SQE_POSITIONS_SLACK];
    uint64_t hashes[SQE_PAGE_SLOTS];
    sqe_entities_of(world, number, &both, entities);
    uint32_t count = sqe_page_positions(rows, &both, positions);
    sqe_rows_hash(&component->layout, sqe_page_rows(rows), positions, count, hashes);
    sqe_page_positions(stamps, &both, positions);
    for (uint32_t i = 0; i < count; i++) {
        const sqe_change_stamp *stamp =
            (const sqe_change_stamp *)(void *)sqe_page_rows(stamps) + positions[i];
        if ((sqecs_entity)stamp->entity != entities[i]) {
            sqe_mask_add(slots, sqe_slot_of(sqe_index_of(entities[i])));
        } else if ((uint64_t)stamp->hash != hashes[i]) {
            const sqe_entry *entry = sqe_table_open(&component->stamps, number);
            if (!entry)
                return SQECS_NOMEM;
            stamps = entry->page;
            sqe_change_stamp *edited =
                (sqe_change_stamp *)(void *)sqe_page_rows(stamps) + positions[i];
            edited->hash = (int64_t)hashes[i];
            edited->changed = run;
        }
    }
    return SQECS_OK;
}

static sqecs_status detect_component_changes(sqecs_world *world, sqe_tracker *tracker)
{
    sqe_component *tracked = tracker->component;
    int64_t run = sqe_counters_of(world)->run;
    for (uint32_t number = next_written_page(tracked, 0, tracker->caught_up);
         number < SQE_PAGE_LIMIT;
         number = next_written_page(tracked, number + 1, tracker->caught_up)) {
        sqe_mask slots = sqe_tracker_suspects(world, tracker, number);
        SQE_TRY(detect_updated_rows(world, tracked, number, run, &slots));
        SQE_EACH_SLOT (slot, &slots)
            SQE_TRY(detect_slot_change(world, tracked, sqe_index_at(number, slot), run));
        SQE_TRY(sqe_tracker_remember(world, tracker, number));
    }
    return SQECS_OK;
}

sqecs_status sqe_changes_detect(sqecs_world *world)
{
    sqe_store *store = &world->store;
    while (store->alerted) {
        sqe_tracker *tracker = (sqe_tracker *)store->alerted;
        if (!tracker->component->dropped) {
            sqecs_status status = detect_component_changes(world, tracker);
            /* The pages that are remembered now are shared, and so must not count as open. */
            uint64_t now = sqe_store_now(store);
            SQE_TRY(status);
            tracker->caught_up = now;
        }
        sqe_watch_dismiss(store, &tracker->watch);
    }
    return SQECS_OK;
}

/* Returns the index of the first removal that was made in `run` or later, by binary search. */
static uint32_t first_removal_since(const sqe_table *removals, int64_t run)
{
    uint32_t low = 0;
    for (uint32_t high = (uint32_t)removals->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (((const sqe_removal *)sqe_table_row(removals, middle))->removed < run)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Drops the removals made before `run`. The others move to the front, so that indices stay
 * small. */
static sqecs_status drop_removals(sqe_table *removals, int64_t run)
{
    const sqe_removal *oldest = sqe_table_row(removals, 0);
    if (!oldest || oldest->removed >= run)
        return SQECS_OK;
    uint32_t kept = 0;
    for (uint32_t index = first_removal_since(removals, run); index < removals->count; index++) {
        sqe_removal removal = *(const sqe_removal *)sqe_table_row(removals, index);
        SQE_TRY(sqe_table_put(removals, kept++, &removal));
    }
    while (removals->count > kept) {
        uint32_t last = (uint32_t)removals->count - 1;
        SQE_TRY(last - sqe_slot_of(last) >= kept
                    ? sqe_table_install(removals, sqe_page_of(last), NULL)
                    : sqe_table_erase(removals, last));
    }
    return SQECS_OK;
}

sqecs_status sqe_changes_drop_before(sqecs_world *world, int64_t run)
{
    for (sqe_component *tracked = world->catalog->first_tracked; tracked;
         tracked = tracked->next_tracked)
        SQE_TRY(drop_removals(&tracked->removals, run));
    return SQECS_OK;
}

typedef struct change_search {
    sqecs_change change;
    int64_t since; /* a run */
    sqe_ids *found;
} change_search;

static sqecs_status collect_if_matching(sqecs_world *world, const change_search *search,
                                        const slot_history *history)
{
    const sqe_removal *removal = &history->removal;
    int64_t entity = history->stamp.entity;
    bool wanted = false;
    if (search->change == SQECS_REMOVED) {
        entity = removal->entity;
        wanted = removal->removed >= search->since && removal->added < search->since;
    } else {
        bool added = search->change == SQECS_ADDED;
        wanted = (added ? history->stamp.added : history->stamp.changed) >= search->since;
    }
    if (!wanted || !entity ||
        (sqe_entity_is_hidden(world, (uint32_t)entity) &&
         sqe_entity_is_current(world, (sqecs_entity)entity)))
        return SQECS_OK;
    return SQE_PUSH(&world->memory, search->found, (sqecs_entity)entity) ? SQECS_OK : SQECS_NOMEM;
}

static sqe_mask slots_stamped_since(const sqe_component *component, uint32_t number, int64_t run)
{
    const sqe_page *page = sqe_table_page(&component->stamps, number);
    sqe_mask slots = {{0}};
    if (!page)
        return slots;
    SQE_EACH_SPAN (span, page, 0, sizeof(sqe_change_stamp)) {
        const sqe_change_stamp *stamp = (const void *)span.rows;
        uint64_t recent = 0;
        for (uint64_t bits = span.slots; bits; bits &= bits - 1, stamp++)
            recent |= bits & -bits & -(uint64_t)(SQE_MAX(stamp->added, stamp->changed) >= run);
        uint32_t group = span.first_slot / SQE_GROUP_SLOTS;
        sqe_mask_set_group(&slots, group, sqe_mask_group(&slots, group) | recent);
    }
    return slots;
}

static int by_index(const void *a, const void *b)
{
    uint32_t left = sqe_index_of(*(const sqecs_entity *)a);
    uint32_t right = sqe_index_of(*(const sqecs_entity *)b);
    return (left > right) - (left < right);
}

sqecs_status sqe_changes_collect(sqecs_world *world, sqe_component *component, sqecs_change change,
                                 sqe_ids *entities)
{
    if (!component->tracked)
        return SQE_REFUSE(world, SQECS_INVALID, "%s is not tracked: %s", component->name,
                          component->kind == SQECS_KIND_COMPONENT ? "declare it with tracked=true"
                                                                  : "only a component can be");
    sqe_component_write_back(component);
    /* A system sees the changes that were detected when it started. It sees its own in its next
     * run. */
    bool in_system = world->running->name != NULL;
    const sqe_counters *counters = sqe_counters_of(world);
    change_search search = {change, in_system ? world->running->since : counters->tick_run,
                            entities};
    uint64_t since = in_system ? world->running->since_stamp : counters->tick_stamp;
    since = SQE_MAX(SQE_MIN(since, component->tracker->caught_up), (uint64_t)1);

    bool reads_stamps = change != SQECS_REMOVED;
    for (uint32_t number = next_written_page(component, 0, since); number < SQE_PAGE_LIMIT;
         number = next_written_page(component, number + 1, since)) {
        sqe_mask slots =
            reads_stamps ? slots_stamped_since(component, number, search.since) : sqe_no_slots;
        if (!in_system) {
            sqe_mask suspects = sqe_tracker_suspects(world, component->tracker, number);
            sqe_mask_unite(&slots, &suspects);
        }
        SQE_EACH_SLOT (slot, &slots) {
            uint32_t index = sqe_index_at(number, slot);
            slot_history history = in_system
                                       ? stamped_history(component, index)
                                       : current_history(world, component, index, counters->run);
            SQE_TRY(collect_if_matching(world, &search, &history));
        }
    }
    if (change != SQECS_REMOVED)
        return SQECS_OK;
    for (uint32_t index = first_removal_since(&component->removals, search.since);
         index < component->removals.count; index++) {
        const sqe_removal *removal = sqe_table_row(&component->removals, index);
        SQE_TRY(collect_if_matching(world, &search, &(slot_history){.removal = *removal}));
    }
    if (entities->count)
        qsort(entities->items, entities->count, sizeof *entities->items, by_index);
    return SQECS_OK;
}
