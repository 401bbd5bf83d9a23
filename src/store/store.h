/* What a world's tables share: the clock that stamps changes, and the undo journal.
 *
 * Undo is copy on write. The first change to a page after a mark leaves the old page to the
 * journal, and rolling back puts it in its place again, so it cannot fail. */
#ifndef SQE_STORE_H
#define SQE_STORE_H

#include "store/page.h"

typedef struct sqe_table sqe_table;

/* No change has an earlier stamp. */
enum {
    SQE_FIRST_STAMP = 1
};

/* A point to roll back to. It ends when it is released or an earlier mark ends; using it after
 * that does nothing. */
typedef struct sqe_mark {
    size_t depth;
    uint64_t serial;
} sqe_mark;

/* A change to something other than a page. Exactly one of the two runs; neither may fail. */
typedef struct sqe_action {
    void (*undo)(void *subject, void *detail);
    void (*commit)(void *subject, void *detail); /* may be NULL */
} sqe_action;

typedef struct sqe_record {
    const sqe_action *action; /* NULL for a page */
    void *subject;            /* a page's table */
    void *detail;             /* the old page, or NULL if there was none */
    uint64_t kept;            /* the directory entry's, before */
    uint32_t page_number;
} sqe_record;

typedef struct sqe_level {
    uint64_t serial;
    size_t first_record;
} sqe_level;

typedef struct sqe_store {
    /* Moves on whenever pages become shared or someone notes how far they have read. A page
     * stamped with the present clock is therefore private and journalled. */
    uint64_t clock;
    uint64_t bulk_stamp;            /* the latest of any table's */
    uint64_t rollbacks;             /* how many have undone something */
    uint64_t query_start;           /* the clock when the innermost running query began, or 0 */
    uint64_t rollbacks_under_query; /* those of the rollbacks that went back beyond it */
    uint64_t last_shape;            /* that a page was given */
    sqe_memory *memory;
    SQE_ARRAY(sqe_level) levels;
    SQE_ARRAY(sqe_record) records;
    sqe_table *tables; /* all of them, linked */
    uint32_t commits_until_sweep;
} sqe_store;

void sqe_store_init(sqe_store *store, sqe_memory *memory);

/* No mark is open, and no table is left. */
void sqe_store_free(sqe_store *store);

/* A stamp that is later than every change so far, and not later than any to come. */
static inline uint64_t sqe_store_now(sqe_store *store)
{
    return ++store->clock;
}

/* Returns the page's shape (see sqe_page_shape), after giving it one if it had none. */
static inline uint64_t sqe_store_assign_shape(sqe_store *store, sqe_page *page)
{
    if (!page->shape)
        page->shape = ++store->last_shape;
    return page->shape;
}

static inline bool sqe_journal_is_open(const sqe_store *store)
{
    return store->levels.count > 0;
}

sqecs_status sqe_journal_mark(sqe_store *store, sqe_mark *mark);
bool sqe_mark_is_open(const sqe_store *store, sqe_mark mark);

/* Whether the mark is open, and all that was changed since has been undone. */
bool sqe_journal_is_clean(const sqe_store *store, sqe_mark mark);

/* Keeps the changes and ends the mark. Ending the outermost commits. */
void sqe_journal_release(sqe_store *store, sqe_mark mark);

/* Undoes the changes since the mark, which stays open. */
void sqe_journal_rollback(sqe_store *store, sqe_mark mark);

/* Ends the mark, first rolling back unless `status` is SQECS_OK. Returns `status`. */
sqecs_status sqe_journal_finish(sqe_store *store, sqe_mark mark, sqecs_status status);

/* Makes room for one record, so that sqe_journal_record cannot fail. */
sqecs_status sqe_journal_reserve(sqe_store *store);

/* Notes a change that was just made. With no mark open, it is committed at once. */
void sqe_journal_record(sqe_store *store, const sqe_action *action, void *subject, void *detail);

/* Frees the pages that tables keep for reuse. */
void sqe_store_trim(sqe_store *store);

#endif
