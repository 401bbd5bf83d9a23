#include "world/tracker.h"

#include "world/entity.h"

/* The generations tell a row from an equal one of another entity in the same slot. */
typedef struct remembered_pages {
    sqe_page *rows;
    sqe_page *generations; /* may be NULL */
    sqe_mask updated;      /* the slots that sqe_tracker_note_update was told of */
} remembered_pages;

sqecs_status sqe_tracker_create(sqecs_world *world, sqe_component *component)
{
    static const sqe_layout layout = SQE_OPAQUE_LAYOUT(remembered_pages);
    sqe_tracker *tracker = sqe_alloc(&world->memory, sizeof *tracker);
    if (!tracker)
        return SQECS_NOMEM;
    *tracker = (sqe_tracker){.component = component, .caught_up = SQE_FIRST_STAMP};
    sqe_table_init(&tracker->remembered, &world->store, &layout, SQE_DERIVED);
    component->rows.watch = component->stamps.watch = &tracker->watch;
    component->tracker = tracker;
    return SQECS_OK;
}

static void forget_pages(sqecs_world *world, const sqe_tracker *tracker,
                         const remembered_pages *pages)
{
    sqe_page_forget(&tracker->component->rows.pool, pages->rows);
    sqe_page_release(&world->entities->generations.pool, pages->generations);
}

/* The table's pages are never shared or journalled, so the result may be written in place. */
static remembered_pages *remembered_at(const sqe_tracker *tracker, uint32_t page_number)
{
    return (remembered_pages *)sqe_table_row(&tracker->remembered, page_number);
}

void sqe_tracker_free(sqecs_world *world, sqe_tracker *tracker)
{
    if (!tracker)
        return;
    SQE_EACH_ROW (number, &tracker->remembered)
        forget_pages(world, tracker, remembered_at(tracker, (uint32_t)number));
    sqe_table_free(&tracker->remembered);
    sqe_watch_dismiss(&world->store, &tracker->watch);
    sqe_free(&world->memory, tracker);
}

sqe_mask sqe_tracker_suspects(const sqecs_world *world, const sqe_tracker *tracker,
                              uint32_t page_number)
{
    const sqe_component *component = tracker->component;
    const sqe_page *rows = sqe_table_page(&component->rows, page_number);
    const sqe_entry *stamps = sqe_table_entry(&component->stamps, page_number);
    sqe_mask suspects = *sqe_page_slots(rows);
    sqe_mask_unite(&suspects, sqe_page_slots(stamps ? stamps->page : NULL));
    const remembered_pages *old = remembered_at(tracker, page_number);
    /* After a rollback, a rewind or a load, the stamps are no longer those of the old rows. */
    if (!old || !stamps || stamps->stamp >= tracker->caught_up)
        return suspects;
    sqe_mask differing = sqe_page_differences(old->rows, rows, component->layout.size);
    sqe_mask_unite(&differing, &old->updated);
    const sqe_page *generations = sqe_table_page(&world->entities->generations, page_number);
    if (generations != old->generations) {
        sqe_mask replaced = sqe_page_differences(old->generations, generations, sizeof(uint32_t));
        sqe_mask_unite(&differing, &replaced);
    }
    sqe_mask_intersect(&suspects, &differing);
    return suspects;
}

sqecs_status sqe_tracker_remember(sqecs_world *world, sqe_tracker *tracker, uint32_t page_number)
{
    sqe_page *rows = sqe_table_page(&tracker->component->rows, page_number);
    remembered_pages *pages = remembered_at(tracker, page_number);
    if (pages)
        forget_pages(world, tracker, pages);
    if (!rows)
        return sqe_table_erase(&tracker->remembered, page_number);
    remembered_pages now = {
        rows, sqe_table_page(&world->entities->generations, page_number), {{0}}};
    if (pages)
        *pages = now;
    else
        SQE_TRY(sqe_table_put(&tracker->remembered, page_number, &now));
    sqe_page_remember(rows);
    if (now.generations)
        sqe_page_hold(now.generations);
    return SQECS_OK;
}

void sqe_tracker_note_update(sqe_tracker *tracker, uint32_t page_number, sqe_page *page,
                             const sqe_mask *slots)
{
    sqe_table *rows = &tracker->component->rows;
    remembered_pages *pages = remembered_at(tracker, page_number);
    if (!pages || !pages->rows || pages->rows != sqe_table_page(rows, page_number))
        return;
    sqe_page_forget(&rows->pool, pages->rows);
    sqe_page_remember(pages->rows = page);
    sqe_mask_unite(&pages->updated, slots);
}
