/* Running a parallel query a page at a time on several threads. The world does not change between
 * sqe_split_begin and the last of the work. */
#ifndef SQE_SPLIT_H
#define SQE_SPLIT_H

#include "query/query.h"

typedef struct sqe_split_worker sqe_split_worker;

typedef struct sqe_split {
    sqecs_world *world;
    const sqe_query *query;
    sqe_running running;
    sqe_indices pages; /* one for each item of work */
    sqe_split_worker *workers;
    uint32_t worker_count;
} sqe_split;

/* Lists the pages that match, and opens those that are written. On failure nothing is left to end.
 * The query is parallel, and does not go parents first. */
sqecs_status sqe_split_begin(sqecs_world *world, const sqe_query *query, sqe_split *split);

/* A sqe_job_fn. */
void sqe_split_work(void *split, size_t item, uint32_t worker);

/* Gives the failure in the lowest page, or adds to `*rows` how many the callback was given. With
 * NULL for `rows` it only cleans up. */
sqecs_status sqe_split_end(sqe_split *split, int64_t *rows);

#endif
