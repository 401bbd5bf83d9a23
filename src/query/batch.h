/* Handing the matching rows of one page to a query's callback. */
#ifndef SQE_BATCH_H
#define SQE_BATCH_H

#include "query/query.h"

struct sqecs_batch {
    sqecs_world *world;
    const sqe_query *query;
    uint64_t rollbacks; /* the store's, when the query began */
    int64_t rows;       /* handed out so far */
    sqe_scratch scratch;

    uint32_t page_number;
    sqe_page *pages[SQECS_MAX_TERMS]; /* by column; NULL for a parent's, and where there is none */
    void *arrays[SQECS_MAX_TERMS];    /* by term */

    const sqe_mask *slots; /* the callback has a stretch of these, from the one numbered `first` */
    uint32_t first;
    bool ids_known;
    sqecs_entity ids[SQE_PAGE_SLOTS];
};

/* The slots of a page that match the query. False if there are none. */
bool sqe_query_select(const sqe_query *query, uint32_t page_number, sqe_mask *slots);

/* Calls the callback for `slots` of the page in `pages`, which are open if they are written. */
sqecs_status sqe_batch_deliver(sqecs_batch *batch, const sqe_mask *slots);

/* Calls the callback once, with a count of 0 and the singletons in `pages`. */
sqecs_status sqe_batch_deliver_none(sqecs_batch *batch);

/* Opens and holds the pages, delivers `slots`, or nothing for NULL, and lets the pages go. */
sqecs_status sqe_batch_visit(sqecs_batch *batch, uint32_t page_number, const sqe_mask *slots);

/* Visits the matching entities that have a parent, each after its parent. */
sqecs_status sqe_batch_visit_children(sqecs_batch *batch);

#endif
