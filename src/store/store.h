/* What a world's tables share: the clock that stamps changes, and the undo journal.
 *
 * Undo is copy-on-write. The first write to a page after a mark copies the page, and records the
 * old one in the journal. Later writes under that mark go straight to the copy. A rollback only
 * puts the old page back, so it cannot fail, and a commit releases the old page. */
#ifndef SQE_STORE_H
#define SQE_STORE_H

#include "store/page.h"

typedef struct sqe_table sqe_table;

/* No change has an earlier stamp. */
enum {
    SQE_FIRST_STAMP = 1
};

/* A point in the journal to roll back to, like a savepoint. It is open until it or an enclosing
 * mark is released, or an enclosing mark is rolled back. Using it after that does nothing. */
typedef struct sqe_mark {
    size_t depth;
    uint64_t serial;
} sqe_mark;

/* How to undo or commit a change to something other than a page. Exactly one of the two functions
 * is called, and neither may fail. */
typedef struct sqe_undo_action {
    void (*undo)(void *subject, void *detail);
    void (*commit)(void *subject, void *detail); /* may be NULL */
} sqe_undo_action;

/* An entry of the journal: either a page that was replaced, or an action. */
typedef struct sqe_record {
    const sqe_undo_action *action; /* NULL if the record is of a page */
    void *subject;                 /* the page's table, or the action's first argument */
    void *detail;         /* the old page (NULL if none), or the action's second argument */
    uint64_t mark_serial; /* the directory entry's `mark_serial` before the change */
    uint32_t page_number;
} sqe_record;

/* An open mark. Its serial is the clock's value when it was opened. */
typedef struct sqe_level {
    uint64_t serial;
    size_t first_record;
} sqe_level;

/* Whoever catches up with some tables can give them a watch, which their first change puts in the
 * store's list. That saves asking every table whether it has changed. */
typedef struct sqe_watch {
    struct sqe_watch *next;
    bool is_listed;
} sqe_watch;

/* Says that a callback has pointers into the pages of one number in some tables. Only a rollback
 * can free those pages meanwhile, so it takes the references that the borrower has saved itself. */
typedef struct sqe_loan {
    const sqe_table *const *tables;
    uint32_t table_count;
    uint32_t page_number;            /* SQE_PAGE_LIMIT for none */
    uint32_t held_count;             /* 0 until a rollback, which also advances the clock */
    sqe_page *held[SQECS_MAX_TERMS]; /* by table */
    struct sqe_loan *outer;
} sqe_loan;

typedef struct sqe_store {
    /* Advances whenever pages become shared, or a reader notes how far it has caught up. So a page
     * stamped with the current value is unshared and already journalled. */
    uint64_t clock;
    uint64_t bulk_stamp;            /* the latest `bulk_stamp` of any table */
    uint64_t rollbacks;             /* how many rollbacks have undone something */
    uint64_t query_start;           /* the clock when the innermost running query began, or 0 */
    uint64_t rollbacks_under_query; /* how many of `rollbacks` went back before `query_start` */
    uint64_t last_shape;            /* the last number given out by sqe_store_assign_shape */
    sqe_memory *memory;
    SQE_ARRAY(sqe_level) levels;
    SQE_ARRAY(sqe_record) records;
    sqe_table *tables; /* the head of a linked list of all tables */
    size_t table_count;
    sqe_loan *loans;    /* the innermost, or NULL */
    sqe_watch *alerted; /* the head of the list of watches whose tables have changed */
    uint32_t commits_since_trim;
    sqe_table *next_to_tidy; /* NULL for the first of `tables` */
    size_t tidy_credit;
} sqe_store;

void sqe_store_init(sqe_store *store, sqe_memory *memory);

/* No mark may be open, and every table must have been freed. */
void sqe_store_free(sqe_store *store);

/* Advances the clock and returns it: a stamp later than every change so far, and not later than any
 * future change. */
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

static inline void sqe_watch_alert(sqe_store *store, sqe_watch *watch)
{
    if (watch->is_listed)
        return;
    *watch = (sqe_watch){store->alerted, true};
    store->alerted = watch;
}

/* Takes the watch out of the list. Advance the clock too, or writes to open pages go unnoticed. */
void sqe_watch_dismiss(sqe_store *store, sqe_watch *watch);

/* Begins a loan of no page yet. */
static inline void sqe_loan_begin(sqe_store *store, sqe_loan *loan, const sqe_table *const *tables,
                                  uint32_t table_count)
{
    loan->tables = tables;
    loan->table_count = table_count;
    loan->page_number = SQE_PAGE_LIMIT;
    loan->held_count = 0;
    loan->outer = store->loans;
    store->loans = loan;
}

/* The loan must be the innermost, and settled. */
static inline void sqe_loan_end(sqe_store *store, const sqe_loan *loan)
{
    store->loans = loan->outer;
}

/* Releases the references that a rollback took for the loan. */
void sqe_loan_settle(sqe_loan *loan);

static inline bool sqe_journal_is_open(const sqe_store *store)
{
    return store->levels.count > 0;
}

sqecs_status sqe_journal_mark(sqe_store *store, sqe_mark *mark);
bool sqe_mark_is_open(const sqe_store *store, sqe_mark mark);

/* Whether the mark is open, and has no changes to undo. */
bool sqe_journal_is_clean(const sqe_store *store, sqe_mark mark);

/* Keeps the changes and closes the mark. Releasing the outermost mark commits them. */
void sqe_journal_release(sqe_store *store, sqe_mark mark);

/* Undoes the changes since the mark, which stays open. */
void sqe_journal_rollback(sqe_store *store, sqe_mark mark);

/* Releases the mark, first rolling back unless `status` is SQECS_OK. Returns `status`. */
sqecs_status sqe_journal_finish(sqe_store *store, sqe_mark mark, sqecs_status status);

/* Makes room for one record, so that sqe_journal_record cannot fail. */
sqecs_status sqe_journal_reserve(sqe_store *store);

/* Records a change that was just made. Call sqe_journal_reserve first. With no mark open, the
 * change is committed at once. */
void sqe_journal_record(sqe_store *store, const sqe_undo_action *action, void *subject,
                        void *detail);

/* Frees the pages that tables keep for reuse. */
void sqe_store_trim(sqe_store *store);

enum {
    SQE_TIDY_PERIOD = 128
};

/* Gives the next few tables smaller pages where most rows are gone, and frees their unused spares.
 * Each table has its turn once in SQE_TIDY_PERIOD calls. Nobody may hold a pointer to a row. */
void sqe_store_tidy(sqe_store *store);

#endif
