/* Handing the matching rows of one page to a query's callback. */
#ifndef SQE_BATCH_H
#define SQE_BATCH_H

#include "query/checking.h"
#include "query/guest.h"
#include "query/written_ids.h"
#include "world/running.h"

/* How rows reach the callback: in place in one call, in place with a call for each run of
 * contiguous rows, or copied into scratch arrays. */
typedef enum sqe_route {
    SQE_IN_ONE_ARRAY,
    SQE_IN_RUNS,
    SQE_GATHERED
} sqe_route;

/* Slots of one page that all have the same optional columns, and how to deliver their rows. */
typedef struct sqe_selection {
    const sqe_mask *slots;
    uint32_t count;
    uint32_t first;            /* the lowest of `slots` */
    sqe_column_set present;    /* the columns that the slots have, except singletons */
    sqe_column_set fragmented; /* present columns whose rows are not one array */
    sqe_route route;
    const uint16_t *positions; /* row positions for each fragmented column in turn, or NULL */
} sqe_selection;

struct sqecs_batch {
    sqecs_world *world;
    const sqe_query *query;
    const sqe_running *running;
    sqe_error *error;
    uint64_t rollbacks_under_query; /* the store's count when the query began */
    int64_t rows;                   /* rows passed to the callback so far */
    sqe_scratch scratch;            /* its `count` is the query's `fixed_scratch` */
    bool wrote_dead_id;

    uint32_t page_number;
    sqe_page *pages[SQECS_MAX_TERMS]; /* by column; NULL for a parent column or a missing page */
    /* The callback's arrays, by term, and a place to put that of a term which has none. */
    void *arrays[SQECS_MAX_TERMS + 1];
    void *originals[SQECS_MAX_TERMS]; /* by term: the rows of which a checked array is a copy */

    /* By column, if it is indexed: the `bulk_stamp` of its page before the visit. */
    uint64_t bulk_stamps[SQECS_MAX_TERMS];
    sqe_column_set changed_ids; /* the columns in which the visit has changed an ENTITY field */
    /* While children are visited: those of the page at this depth, and their parents' indices. */
    const sqe_mask *children;
    const uint32_t *parents;

    sqe_selection selected; /* the selection that was computed last */
    /* A hint for prefetching: the selection that the next page had last time, or NULL. */
    const sqe_selection *next_selected;
    const sqe_mask *slots; /* the slots being delivered, or NULL for `only_index` alone */
    uint32_t only_index;
    uint32_t first; /* how many of `slots` precede the callback's first row */
    bool ids_known; /* whether `ids` holds the entities of `slots` */
    sqe_guest guest;
    sqecs_entity ids[SQE_PAGE_SLOTS];
};

/* Sets up a batch that has no scratch, and uses the world's running system and error message. */
SQE_INLINE void sqe_batch_init(sqecs_batch *batch, sqecs_world *world, const sqe_query *query)
{
    batch->world = world;
    batch->query = batch->guest.query = query;
    batch->running = world->running;
    batch->error = &world->error;
    batch->rollbacks_under_query = world->store.rollbacks_under_query;
    batch->rows = 0;
    batch->scratch = (sqe_scratch){0};
    batch->wrote_dead_id = false;
    batch->changed_ids = 0;
    batch->children = NULL;
    batch->parents = NULL;
    batch->next_selected = NULL;
    batch->guest.world_bytes = &world->memory.bytes;
    batch->guest.initialised = batch->guest.had_forbidden_get = false;
    memset(batch->arrays, 0, sizeof batch->arrays);
}

/* Like sqe_batch_init, but borrows the world's scratch. Close the batch even after a failure. */
sqecs_status sqe_batch_open(sqecs_batch *batch, sqecs_world *world, const sqe_query *query);
void sqe_batch_close(const sqecs_batch *batch);

/* Returns the number of the page that has the column's rows for the entities of `page_number`. */
SQE_INLINE uint32_t sqe_column_page(const sqe_column *column, uint32_t page_number)
{
    return column->singleton ? 0 : page_number;
}

/* Sets `*page` to the column's page for `page_number`, opened for writing if the column is written,
 * or to NULL. Compacting moves rows, so pass `may_compact` only if no row pointer is held. */
SQE_INLINE sqecs_status sqe_column_open(const sqe_column *column, uint32_t page_number,
                                        bool may_compact, sqe_page **page)
{
    sqe_table *table = &column->component->rows;
    uint32_t number = sqe_column_page(column, page_number);
    sqe_entry *entry = sqe_table_entry(table, number);
    *page = NULL;
    if (column->of_parent || !entry || !entry->page)
        return SQECS_OK;
    if (column->written && entry->stamp != table->store->clock &&
        !sqe_table_open_slow(table, number))
        return SQECS_NOMEM;
    if (column->indexed)
        sqe_table_note_bulk(table, entry);
    if (may_compact)
        sqe_page_compact(entry->page, column->row_size);
    *page = entry->page;
    return SQECS_OK;
}

sqecs_status sqe_batch_failure(sqecs_batch *batch, sqecs_status status, uint32_t serial);

/* Turns what the callback returned into the query's status. `serial` is that of the batch's error
 * before the call. */
SQE_INLINE sqecs_status sqe_batch_outcome(sqecs_batch *batch, sqecs_status status, uint32_t serial)
{
    bool failed = status != SQECS_OK || batch->guest.had_forbidden_get ||
                  batch->world->store.rollbacks_under_query != batch->rollbacks_under_query;
    return SQE_UNLIKELY(failed) ? sqe_batch_failure(batch, status, serial) : SQECS_OK;
}

/* Call these before and after the program uses `count` rows of the batch's arrays. `status` and
 * `serial` are as for sqe_batch_outcome. */
SQE_INLINE void sqe_batch_lend(sqecs_batch *batch, uint32_t count)
{
    if (SQE_UNLIKELY(batch->query->referring))
        sqe_batch_save_ids(batch, count);
    if (SQE_UNLIKELY(batch->query->checked))
        sqe_batch_copy_checked(batch, count);
}

SQE_INLINE sqecs_status sqe_batch_take_back(sqecs_batch *batch, uint32_t count, sqecs_status status,
                                            uint32_t serial)
{
    batch->rows += count;
    if (SQE_UNLIKELY(batch->query->referring))
        sqe_batch_compare_ids(batch, count);
    status = sqe_batch_outcome(batch, status, serial);
    return SQE_UNLIKELY(batch->query->checked) ? sqe_batch_compare_checked(batch, count, status)
                                               : status;
}

/* Calls the callback with `count` rows of the batch's arrays. */
SQE_INLINE sqecs_status sqe_batch_call(sqecs_batch *batch, uint32_t count)
{
    const sqe_query *query = batch->query;
    uint32_t serial = batch->error->serial;
    sqe_batch_lend(batch, count);
    return sqe_batch_take_back(
        batch, count, query->callback(batch, count, batch->arrays, query->context), serial);
}

/* Points the arrays of the `columns` at the rows of `slot`. */
SQE_INLINE void sqe_batch_point_arrays(sqecs_batch *batch, sqe_column_set columns, uint32_t slot)
{
    for (; columns; columns &= columns - 1) {
        uint32_t c = sqe_lowest_bit(columns);
        const sqe_column *column = &batch->query->columns[c];
        batch->arrays[column->term] = sqe_page_row(batch->pages[c], slot, column->row_size);
    }
}

/* Makes `selected` the rows that are being delivered, before any array points at them. */
SQE_INLINE void sqe_batch_start_selection(sqecs_batch *batch, const sqe_selection *selected)
{
    batch->slots = selected->slots;
    batch->first = 0;
    batch->ids_known = false;
    sqe_batch_point_arrays(batch, batch->query->singletons, 0);
}

/* Returns the rows of the first column that the callback gets in place, for prefetching, or NULL.
 */
SQE_INLINE const sqe_rows_ahead *sqe_batch_rows_in_place(const sqecs_batch *batch,
                                                         const sqe_selection *selected,
                                                         sqe_rows_ahead *ahead)
{
    sqe_column_set in_place = selected->present & ~selected->fragmented;
    if (!in_place)
        return NULL;
    const sqe_column *column = &batch->query->columns[sqe_lowest_bit(in_place)];
    *ahead = (sqe_rows_ahead){.rows = batch->arrays[column->term], .stride = column->row_size};
    return ahead;
}

/* Finds the slots of a page that match the query. Returns false if there are none. */
bool sqe_query_select(const sqe_query *query, uint32_t page_number, sqe_mask *slots);

/* Like sqe_query_select, but a parents-first query matches only the entities without a parent. */
bool sqe_batch_select_roots(const sqecs_batch *batch, uint32_t page_number, sqe_mask *slots);

/* Moves from `remaining` to `uniform` the slots that have the same optional columns as the first,
 * and makes them the batch's `selected`. */
void sqe_batch_select_next(sqecs_batch *batch, sqe_mask *remaining, sqe_mask *uniform);

/* Finds the selected slots that start a run: in some fragmented column, they follow a gap or a row
 * that is not selected. */
void sqe_batch_find_runs(const sqecs_batch *batch, const sqe_selection *selected, sqe_mask *starts);

/* Calls the callback for `slots` of `batch->pages`, of which the written ones must be open. If
 * `slots` is NULL, calls it once with a count of 0 and only the singletons. */
sqecs_status sqe_batch_deliver(sqecs_batch *batch, const sqe_mask *slots);

/* Like sqe_batch_deliver, but for a selection that was computed earlier. */
sqecs_status sqe_batch_deliver_selected(sqecs_batch *batch, const sqe_selection *selected);

/* ---- gathering.c ---- */

enum {
    /* One more call of the callback takes about as long as gathering this many bytes. */
    SQE_BYTES_PER_CALL = 256
};

/* Returns the most scratch bytes that delivering a page needs, unless the query goes parents
 * first. */
size_t sqe_query_max_scratch(const sqe_query *query);

/* The part of sqe_batch_deliver_selected for the route SQE_GATHERED. */
sqecs_status sqe_batch_deliver_gathered(sqecs_batch *batch, const sqe_selection *selected);

/* Its steps before and after the callback. `gathered` has room for an item for each column. */
sqecs_status sqe_batch_gather(sqecs_batch *batch, const sqe_selection *selected,
                              sqe_gathered_rows *gathered);
void sqe_batch_scatter(sqecs_batch *batch, const sqe_selection *selected,
                       const sqe_gathered_rows *gathered);

/* ---- visit.c ---- */

typedef struct sqe_held_pages {
    uint32_t count; /* the first so many of the batch's `pages` */
    uint64_t clock; /* the store's, before they were opened */
} sqe_held_pages;

/* Opens and holds the columns' pages. Release them even after a failure. */
sqecs_status sqe_batch_hold_pages(sqecs_batch *batch, uint32_t page_number, sqe_held_pages *held);
void sqe_batch_release_pages(sqecs_batch *batch, sqe_held_pages held);

/* Opens and holds the columns' pages, delivers `selected` or, if that is NULL, `slots`, and
 * releases the pages. */
sqecs_status sqe_batch_visit(sqecs_batch *batch, uint32_t page_number, const sqe_mask *slots,
                             const sqe_selection *selected);

/* Stamps a page again if the clock moved while a callback wrote it. An index may have caught up
 * meanwhile, and would otherwise miss the writes that the callback made after that. */
void sqe_stamp_pinned_page(sqe_table *table, uint32_t page_number);

/* ---- walk.c ---- */

/* Visits all that the query matches. The batch must have its scratch. */
sqecs_status sqe_batch_visit_matches(sqecs_batch *batch);

/* ---- parents.c ---- */

/* A place in the order of children, which must be up to date. Start with zeros. */
typedef struct sqe_child_walk {
    size_t next_group, next_child;
    uint32_t page_number;
    sqe_mask children, slots; /* those of the page at one depth, and those of them that match */
} sqe_child_walk;

/* Moves to the next children that match, and sets the batch's `children` and `parents`. Returns
 * false after the last. */
bool sqe_batch_next_children(sqecs_batch *batch, sqe_child_walk *walk);

/* Visits the matching entities that have a parent, each after its parent. */
sqecs_status sqe_batch_visit_children(sqecs_batch *batch);

/* Finds the slots whose parent has a row for the parent column `c`. The result is exact only within
 * `slots`. */
void sqe_batch_find_parents(const sqecs_batch *batch, uint32_t c, const sqe_mask *slots,
                            sqe_mask *having);

/* Copies rows that sqe_batch_find_parents found. No callback may have run since. */
void sqe_batch_gather_parents(const sqecs_batch *batch, uint32_t c, const sqe_mask *slots,
                              unsigned char *array);

#endif
