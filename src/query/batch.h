/* Handing the matching rows of one page to a query's callback. */
#ifndef SQE_BATCH_H
#define SQE_BATCH_H

#include "query/guest.h"
#include "world/running.h"

typedef enum sqe_route {
    SQE_IN_ONE_ARRAY,
    SQE_IN_RUNS,
    SQE_GATHERED
} sqe_route;

/* Slots that agree in which of the optional columns they have. */
typedef struct sqe_selection {
    const sqe_mask *slots;
    uint32_t count;
    uint32_t first;         /* a slot */
    sqe_column_set present; /* without singletons */
    sqe_column_set broken;  /* those whose rows are not one array */
    sqe_route route;
    const uint16_t *positions; /* if known: of the rows in each broken column in turn */
} sqe_selection;

struct sqecs_batch {
    sqecs_world *world;
    const sqe_query *query;
    const sqe_running *running;
    sqe_error *error;
    uint64_t rollbacks_under_query; /* the store's, when the query began */
    int64_t rows;                   /* handed out so far */
    sqe_scratch scratch;

    uint32_t page_number;
    sqe_page *pages[SQECS_MAX_TERMS]; /* by column; NULL for a parent's, and where there is none */
    void *arrays[SQECS_MAX_TERMS];    /* by term */

    sqe_selection selected; /* the last that was worked out */
    const sqe_mask *slots;  /* the callback has a span of these, from the one numbered `first` */
    uint32_t first;
    bool ids_known;
    sqe_guest guest;
    sqecs_entity ids[SQE_PAGE_SLOTS];
};

/* With no scratch, and the world's own system and message. */
SQE_INLINE void sqe_batch_init(sqecs_batch *batch, sqecs_world *world, const sqe_query *query)
{
    batch->world = world;
    batch->query = batch->guest.query = query;
    batch->running = world->running;
    batch->error = &world->error;
    batch->rollbacks_under_query = world->store.rollbacks_under_query;
    batch->rows = 0;
    batch->scratch = (sqe_scratch){0};
    batch->guest.made = batch->guest.trespassed = false;
    memset(batch->arrays, 0, sizeof batch->arrays);
}

/* The number of the page that has the column's rows for the entities of `page_number`. */
SQE_INLINE uint32_t sqe_column_page(const sqe_column *column, uint32_t page_number)
{
    return column->single ? 0 : page_number;
}

/* Gives that page, or NULL, ready for a callback. `may_tidy` if no row pointer is held. */
SQE_INLINE sqecs_status sqe_column_open(const sqe_column *column, uint32_t page_number,
                                        bool may_tidy, sqe_page **page)
{
    sqe_table *table = &column->component->rows;
    uint32_t number = sqe_column_page(column, page_number);
    sqe_entry *entry = sqe_table_entry(table, number);
    *page = NULL;
    if (column->of_parent || !entry || !entry->page)
        return SQECS_OK;
    if (column->written) {
        if (entry->stamp != table->store->clock && !sqe_table_open_slow(table, number))
            return SQECS_NOMEM;
        sqe_table_note_bulk(table, entry);
    }
    if (may_tidy)
        sqe_page_compact(entry->page, column->row_size);
    *page = entry->page;
    return SQECS_OK;
}

/* The most that delivering a page reserves, unless the query goes parents first. */
size_t sqe_query_most_scratch(const sqe_query *query);

/* The slots of a page that match the query. False if there are none. */
bool sqe_query_select(const sqe_query *query, uint32_t page_number, sqe_mask *slots);

/* Calls the callback for `slots` of the page in `pages`, which are open if they are written. For
 * NULL, calls it once with a count of 0 and the singletons. */
sqecs_status sqe_batch_deliver(sqecs_batch *batch, const sqe_mask *slots);

/* The same for a selection that was worked out earlier. */
sqecs_status sqe_batch_deliver_selected(sqecs_batch *batch, const sqe_selection *selected);

/* Opens and holds the pages, delivers `slots`, and lets the pages go. */
sqecs_status sqe_batch_visit(sqecs_batch *batch, uint32_t page_number, const sqe_mask *slots);

/* Visits the matching entities that have a parent, each after its parent. */
sqecs_status sqe_batch_visit_children(sqecs_batch *batch);

#endif
