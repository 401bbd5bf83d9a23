/* A memo caches, for one page of a C system's query, which rows matched and how they reached the
 * callback. It is valid until a row is added to or removed from the pages that it was made from. */
#ifndef SQE_MEMO_H
#define SQE_MEMO_H

#include "query/batch.h"

/* What a memo knows of the page of one table. */
typedef struct sqe_memo_source {
    uint64_t shape; /* its sqe_page_shape; 0 for no page */
    size_t offset;  /* of the first selected row in sqe_page_rows, in bytes */
} sqe_memo_source;

/* The members that every visit needs come last, next to the sources. */
struct sqe_memo {
    sqe_mask slots;
    SQE_ARRAY(uint16_t) positions;
    sqe_selection selected;
    uint32_t page_number; /* SQE_PAGE_LIMIT stands for no memo */
    bool has_excluded_page;
    sqe_memo_source sources[]; /* in sqe_query_table_at's order */
};

/* Records a memo for the page that the batch has just delivered. Does nothing if the query keeps no
 * memos or has optional columns, or if compacting may yet move the rows. */
sqecs_status sqe_memo_record(const sqecs_batch *batch, size_t nth);

/* Frees the memos from the `first` on. */
void sqe_memos_truncate(sqe_memory *memory, sqe_memos *memos, size_t first);

void sqe_memos_free(sqe_memory *memory, sqe_memos *memos);

#endif
