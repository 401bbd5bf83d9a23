/* A memo caches, for one page of a C system's query, which rows matched and how they reached the
 * callback. It is valid until a row is added to or removed from the pages that it was made from. */
#ifndef SQE_MEMO_H
#define SQE_MEMO_H

#include "query/batch.h"

/* What a memo knows of the page of one table. */
typedef struct sqe_memo_source {
    uint64_t shape;   /* its sqe_page_shape; 0 for no page */
    sqe_entry *entry; /* only the entries of event queues are ever freed */
    size_t offset;    /* of the first selected row in sqe_page_rows, in bytes */
} sqe_memo_source;

/* The members that every visit needs come last, next to the sources. */
struct sqe_memo {
    sqe_mask slots;
    SQE_ARRAY(uint16_t) positions;
    sqe_selection selected;
    uint32_t page_number; /* SQE_PAGE_LIMIT stands for no memo */
    uint8_t wait; /* how many more runs must pass before it is recorded anew; 0 once it has held */
    bool has_excluded_page;
    bool takes_short_way;      /* see walk.c */
    uint8_t lone_source;       /* the only table whose rows are gathered, or else SQECS_MAX_TERMS */
    sqe_memo_source sources[]; /* in sqe_query_table_at's order */
};

/* Whether the excluded tables' pages are those that the memo was made from. */
bool sqe_memo_excludes_the_same(const sqe_memo *memo, const sqe_query *query);

/* Whether the memo, which may be NULL, still holds. `may_exclude` is false if no excluded
 * table has a page. */
SQE_INLINE bool sqe_memo_holds(sqe_memo *memo, const sqe_query *query, uint32_t required_count,
                               bool may_exclude)
{
    if (!memo)
        return false;
    for (const sqe_memo_source *source = memo->sources; source < memo->sources + required_count;
         source++)
        if (!source->entry->page || sqe_page_shape(source->entry->page) != source->shape)
            return false;
    if ((may_exclude | memo->has_excluded_page) && !sqe_memo_excludes_the_same(memo, query))
        return false;
    memo->wait = 0;
    return true;
}

/* Records a memo for the page that the batch has just delivered. Does nothing if the query keeps no
 * memos or has optional columns, or if compacting may yet move the rows. */
sqecs_status sqe_memo_record(const sqecs_batch *batch, size_t nth);

/* Frees the memos from the `first` on. */
void sqe_memos_truncate(sqe_memory *memory, sqe_memos *memos, size_t first);

void sqe_memos_free(sqe_memory *memory, sqe_memos *memos);

#endif
