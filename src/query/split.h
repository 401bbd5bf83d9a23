/* Running a parallel query on several threads, with one page as an item of work. The world must not
 * change between sqe_split_begin and the end of the work.
 *
 * A single thread stops at the first failure, but several threads may have written later pages by
 * then. To leave the same state, each page is backed up before the callback writes it, unless a
 * failure rolls everything back anyway. */
#ifndef SQE_SPLIT_H
#define SQE_SPLIT_H

#include "query/query.h"
#include "world/running.h"

typedef struct sqe_split_worker sqe_split_worker;

/* The old rows of one written column in one item of work. */
typedef struct sqe_backup {
    sqe_table *table;
    sqe_page *page; /* NULL if an optional column has no page here */
    sqe_page *copy; /* the rows' bytes, without references to their blobs */
    size_t bytes;   /* 0 until the item is worked on */
} sqe_backup;

typedef struct sqe_split {
    sqecs_world *world;
    const sqe_query *query;
    sqe_running running;
    size_t world_bytes; /* the memory in use when the split began: a search may allocate more */
    sqe_indices pages;  /* the page number of each item of work */
    SQE_ARRAY(sqe_backup) backups;
    uint32_t backups_per_item; /* 0 if none are kept */
    sqe_split_worker *workers;
    uint32_t worker_count;
} sqe_split;

/* Lists the pages that match, and opens those that are written. The query must be parallel, and not
 * go parents first. After a failure, don't call sqe_split_end. */
sqecs_status sqe_split_begin(sqecs_world *world, const sqe_query *query, sqe_split *split);

/* Runs the callback on one page. It is a sqe_job_fn. */
void sqe_split_work(void *split, size_t item, uint32_t worker);

/* Frees the split, and adds to `*rows` how many rows the callback was given. If callbacks failed,
 * returns the failure in the lowest page, and restores the later pages from their backups. If
 * `rows` is NULL, it restores every page that has a backup. */
sqecs_status sqe_split_end(sqe_split *split, int64_t *rows);

#endif
