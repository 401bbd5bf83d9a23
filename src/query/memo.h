/* A system remembers, page by page, which rows matched and how they reached the callback. A memo
 * holds for as long as no row comes to or goes from the pages that it was made from. */
#ifndef SQE_MEMO_H
#define SQE_MEMO_H

#include "query/batch.h"

struct sqe_memo {
    uint32_t page_number;
    sqe_selection selected;               /* a count of 0 stands for no memo */
    uint64_t shapes[SQECS_MAX_TERMS + 1]; /* of the required pages, then the excluded; 0 for none */
    sqe_mask slots;
    SQE_ARRAY(uint16_t) positions;
};

/* The memo for the query's `nth` page, if it holds. */
SQE_INLINE const sqe_memo *sqe_memo_find(const sqe_query *query, size_t nth, uint32_t page_number)
{
    if (!query->memos || nth >= query->memos->count)
        return NULL;
    const sqe_memo *memo = query->memos->items[nth];
    if (!memo || memo->page_number != page_number || !memo->selected.count)
        return NULL;
    for (uint32_t i = 0; i < query->required_count + query->excluded_count; i++) {
        const sqe_page *page = sqe_table_page(sqe_query_filter(query, i), page_number);
        if (page ? !sqe_page_shape(page) || sqe_page_shape(page) != memo->shapes[i]
                 : memo->shapes[i] != 0)
            return NULL;
    }
    return memo;
}

/* Remembers the page that the batch has just delivered, unless its rows are still on the move. */
sqecs_status sqe_memo_record(const sqecs_batch *batch, size_t nth);

void sqe_memos_free(sqe_memory *memory, sqe_memos *memos);

#endif
