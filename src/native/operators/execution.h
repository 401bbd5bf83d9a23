/* The state of one run of a plan.
 *
 * Functions that give a bool give false once the run, or a worker's part in it, is to end. The
 * worker's `stop` then says why. */
#ifndef SQE_EXECUTION_H
#define SQE_EXECUTION_H

#include "native/operators/program.h"

#include <stdatomic.h>

typedef struct sqe_execution sqe_execution;
typedef struct sqe_buffer sqe_buffer;

typedef enum sqe_stop {
    SQE_STOP_FALLBACK,  /* the statement needs a wide plan, or SQLite */
    SQE_STOP_FAILED,    /* with the execution's `status` */
    SQE_STOP_ENOUGH,    /* the pass's collector has all the rows that it wants */
    SQE_STOP_POSTPONED, /* the morsel is to be done again, on the world's thread */
    SQE_STOP_FINISHED
} sqe_stop;

/* Memory that lasts until the end of the run. */
typedef struct sqe_region {
    struct sqe_block_header *used, *spare; /* lists of the blocks that this run has, and has not */
    unsigned char *next;
    size_t room;
    size_t size;    /* of all its blocks */
    size_t taken;   /* in this run */
    bool has_grown; /* in this run */
} sqe_region;

struct sqe_worker {
    sqe_execution *execution;
    unsigned char *frame;
    sqe_stop stop;
    uint64_t operations; /* not yet charged */
    /* It runs beside others, so it may not allocate, and its rows go to the spool. */
    bool is_shared;
    bool lacked_room;
    const sqe_table_function_call *unprepared; /* whose index it lacked */
    unsigned char *spool, *spool_end;
    sqe_region region;
    void *temporary;
    size_t temporary_size;
    char padding[SQE_CACHE_LINE];
};

/* A scan's share of one page, or a part of that. */
struct sqe_morsel {
    sqe_mask slots;
    sqe_mask *chosen; /* while it runs, unless the pass is flat */
    uint32_t page_number;
    uint32_t count;
    size_t matches;       /* how often its rows were chosen */
    sqe_page **new_pages; /* an UPDATE's, one for each write */
    bool is_open;         /* those have the old rows */
    bool shares_pages;    /* with other morsels of the same page, so they are open from the start */
    bool failed;
};

/* How much of the next morsel's pages is prefetched. Pages are not adjacent in memory, so the
 * processor cannot guess them. */
enum {
    SQE_PREFETCHED_LINES = 12
};

struct sqe_workspace {
    sqe_workspace *next;
    sqe_worker *workers;
    size_t worker_count;
    SQE_ARRAY(unsigned char) frames;
    SQE_ARRAY(unsigned char) spools;
    size_t
        shared_room; /* that a worker is given, in its region and its spool, before it is shared */
    SQE_ARRAY(sqe_morsel) morsels;
    SQE_ARRAY(sqe_page *) new_pages;
    SQE_ARRAY(const sqecs_blob *) texts; /* that came from SQLite in this run */
    size_t peak;                         /* the most that one of the last runs took */
    uint32_t runs;
};

struct sqe_execution {
    sqecs_world *world;
    const sqe_plan *plan;
    const sqe_native_host *host;
    const sqe_table *hidden;
    sqe_workspace *workspace;
    sqe_worker *worker; /* the first, which is the one on the world's thread unless it is shared */
    sqecs_status status;
    sqe_buffer *buffers; /* of the collectors at the root */
    uint64_t prepared;   /* the table functions, by number, whose index has caught up */

    /* The pass in progress. */
    const sqe_pass *pass;
    sqe_buffer *buffer; /* that it fills */
    size_t morsel_count;
    double row_count;

    /* While workers are shared. */
    const void *world_thread; /* NULL if none of them looks out for an interruption */
    atomic_uint_least64_t shared_operations;
    atomic_uint_least64_t last_charge; /* in microseconds */
    atomic_bool is_cancelled;
};

/* ---- workspace.c ---- */

/* Gives the execution a workspace with a worker for each thread. */
sqecs_status sqe_workspace_take(sqe_execution *execution);
void sqe_workspace_return(sqe_execution *execution);

/* Ends the run with a failure unless `status` is SQECS_OK. Not for a shared worker. */
bool sqe_execution_check(sqe_execution *execution, sqecs_status status);

/* Makes sure that `size` bytes can be taken from the worker's region without allocating. */
bool sqe_worker_reserve(sqe_worker *worker, size_t size);

/* Memory for `count` items that lasts until the end of the run, and is not zeroed. NULL if the pass
 * is to end. */
void *sqe_worker_take(sqe_worker *worker, size_t count, size_t size);

/* A sqe_batch's `take_optional`. */
bool sqe_worker_take_optional(sqe_worker *worker, size_t bytes, void **block);

/* As sqe_worker_take, but it lasts only until the next call. */
void *sqe_worker_borrow(sqe_worker *worker, size_t count, size_t size);

/* ---- pass.c ---- */

enum {
    SQE_OPERATIONS_PER_CHARGE = 1 << 19,
    SQE_ROWS_PER_PAUSE = 1 << 18
};

bool sqe_worker_charge(sqe_worker *worker);

/* Counts work, and now and then lets the host stop the run. */
SQE_INLINE bool sqe_worker_spend(sqe_worker *worker, uint64_t operations)
{
    worker->operations += operations;
    return SQE_LIKELY(worker->operations < SQE_OPERATIONS_PER_CHARGE) || sqe_worker_charge(worker);
}

/* For each row of a loop over a whole buffer, which may have too many to finish before the host is
 * asked again. */
SQE_INLINE bool sqe_worker_pace(sqe_worker *worker, size_t row)
{
    return SQE_LIKELY((row + 1) % SQE_ROWS_PER_PAUSE != 0) ||
           sqe_worker_spend(worker, SQE_OPERATIONS_PER_CHARGE);
}

SQE_INLINE bool sqe_routine_run(const sqe_routine *routine, const sqe_batch *batch)
{
    SQE_EACH_STEP (step, routine)
        if (!step->kernel(step, batch))
            return false;
    return sqe_worker_spend(batch->worker, routine->cost * (batch->count + SQE_BLOCK_LANES));
}

/* Has the function's index catch up the first time that a row needs it, and a spatial one again
 * whenever it is due. */
bool sqe_worker_prepare(sqe_worker *worker, const sqe_table_function_call *function);

/* Makes the pass the execution's current one: meets its needs, computes its uniform registers and
 * lists its morsels. */
bool sqe_pass_begin(sqe_execution *execution, const sqe_pass *pass);

/* Whether the current pass is worth sharing among threads. */
bool sqe_pass_is_parallel(const sqe_execution *execution);

/* Readies every worker to take morsels of the current pass beside the others, and ends that. */
void sqe_pass_share(sqe_execution *execution);
void sqe_pass_unshare(sqe_execution *execution);

bool sqe_morsel_run(sqe_worker *worker, size_t number);

/* Runs all morsels of the current pass. The result is that of running them in order. */
bool sqe_pass_work(sqe_execution *execution);

/* ---- parallel.c ---- */

bool sqe_pass_work_in_parallel(sqe_execution *execution);
bool sqe_shared_worker_charge(sqe_worker *worker);

/* Keeps the operands of a COLLECT in the shared worker's spool. */
bool sqe_spool_rows(const sqe_instruction *step, const sqe_batch *batch);

/* ---- scan.c ---- */

/* Whether it is plain, without a look at any page, that the scan has no rows. */
bool sqe_scan_is_empty(const sqe_execution *execution, const sqe_scan *scan);

bool sqe_scan_list_morsels(sqe_execution *execution);
bool sqe_scan_run_morsel(sqe_batch *batch, size_t number);

/* ---- restrict.c ---- */

/* If the restriction and its alternatives allow at most `most` rows, lists their indices in order,
 * in borrowed memory. Otherwise `*indices` is NULL. */
bool sqe_restriction_list(sqe_execution *execution, const sqe_restriction *restriction, size_t most,
                          uint32_t **indices, size_t *count);

/* ---- The writes. Those of single rows are called under a mark. ---- */

/* update.c: the stages of an UPDATE of whole pages. Discarding frees what was not committed. */
bool sqe_update_begin(sqe_execution *execution, bool is_shared);
bool sqe_update_commit(sqe_execution *execution, int64_t *rows);
void sqe_update_discard(sqe_execution *execution);

/* delete.c */
bool sqe_delete_chosen(sqe_execution *execution, int64_t *rows);
bool sqe_delete_rows(sqe_execution *execution, const sqe_buffer *result, int64_t *rows);

bool sqe_update_rows(sqe_execution *execution, const sqe_buffer *result, int64_t *rows);
bool sqe_insert_rows(sqe_execution *execution, const sqe_buffer *result, int64_t *rows);

/* ---- host.c ---- */

/* Whether the sizes of the tables are now as `assumption` says. */
sqecs_status sqe_assumption_test(sqecs_world *world, const sqe_native_host *host,
                                 const sqe_assumption *assumption, bool *holds);

/* ---- run.c ---- */

/* Starts a run of the execution's plan, and ends it with its status, also if it did not start. */
bool sqe_execution_start(sqe_execution *execution);
sqecs_status sqe_execution_end(sqe_execution *execution);

/* All that comes between those two. */
bool sqe_execution_run(sqe_execution *execution, int64_t *rows);

#endif
