/* A memo caches, for one page of a C system's query, which rows matched and how they reached the
 * callback. It is valid until a row is added to or removed from the pages that it was made from. */
#ifndef SQE_MEMO_H
#define SQE_MEMO_H

#include "query/batch.h"

struct sqe_memo {
    uint32_t page_number;
    sqe_selection selected; /* a count of 0 stands for no memo */
    /* The sqe_page_shape of each table's page, in sqe_query_table_at's order; 0 for no page. */
    uint64_t shapes[SQECS_MAX_TERMS + 1];
    sqe_mask slots;
    SQE_ARRAY(uint16_t) positions;
};

/* Returns the memo for the query's `nth` page, or NULL if it has no valid one. */
SQE_INLINE const sqe_memo *sqe_memo_find(const sqe_query *query, size_t nth, uint32_t page_number)
{
    if (!query->memos || nth >= query->memos->count)
        return NULL;
    const sqe_memo *memo = query->memos->items[nth];
    if (!memo || memo->page_number != page_number || !memo->selected.count)
        return NULL;
    for (uint32_t i = 0; i < query->required_count + query->excluded_count; i++) {
        const sqe_page *page = sqe_table_page(sqe_query_table_at(query, i), page_number);
        if (page ? !sqe_page_shape(page) || sqe_page_shape(page) != memo->shapes[i]
                 : memo->shapes[i] != 0)
            return NULL;
    }
    return memo;
}

/* Records a memo for the page that the batch has just delivered. Does nothing if the query keeps no
 * memos or has optional columns, or if compacting may yet move the rows. */
sqecs_status sqe_memo_record(const sqecs_batch *batch, size_t nth);

void sqe_memos_free(sqe_memory *memory, sqe_memos *memos);

#endif
