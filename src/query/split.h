/* Running a parallel query a page at a time on several threads. The world does not change between
 * sqe_split_begin and the last of the work.
 *
 * One thread stops at the first failure, while several have by then written later pages too. So
 * unless a failure rolls everything back, each page is backed up before the callback writes it. */
#ifndef SQE_SPLIT_H
#define SQE_SPLIT_H

#include "query/query.h"
#include "world/running.h"

typedef struct sqe_split_worker sqe_split_worker;

/* The rows of one written column in one item of work, as they were. */
typedef struct sqe_backup {
    sqe_table *table;
    sqe_page *page;  /* NULL where an optional column has none */
    sqe_page *spare; /* holds the bytes, and no references */
    size_t bytes;    /* 0 until the item is worked on */
} sqe_backup;

typedef struct sqe_split {
    sqecs_world *world;
    const sqe_query *query;
    sqe_running running;
    sqe_indices pages; /* one for each item of work */
    SQE_ARRAY(sqe_backup) backups;
    uint32_t backups_per_item; /* 0 if none are kept */
    sqe_split_worker *workers;
    uint32_t worker_count;
} sqe_split;

/* Lists the pages that match, and opens those that are written. On failure nothing is left to end.
 * The query is parallel, and does not go parents first. */
sqecs_status sqe_split_begin(sqecs_world *world, const sqe_query *query, sqe_split *split);

/* A sqe_job_fn. */
void sqe_split_work(void *split, size_t item, uint32_t worker);

/* Gives the failure in the lowest page, and restores the pages after it, or adds to `*rows` how
 * many the callback was given. With NULL for `rows` it restores every page. */
sqecs_status sqe_split_end(sqe_split *split, int64_t *rows);

#endif
