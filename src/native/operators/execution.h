/* The state of one run of a plan.
 *
 * Unless it answers a question, a function that returns bool returns false when the run, or this
 * worker's share of it, must end. The worker's `stop` then says why. Its default is
 * SQE_STOP_FALLBACK, so a bare `return false` hands the statement back to SQLite. */
#ifndef SQE_EXECUTION_H
#define SQE_EXECUTION_H

#include "native/operators/program.h"

#include <stdatomic.h>

typedef struct sqe_execution sqe_execution;
typedef struct sqe_buffer sqe_buffer;
typedef struct sqe_dense_field sqe_dense_field;

typedef enum sqe_stop {
    SQE_STOP_FALLBACK,  /* the statement needs a wide plan, or SQLite */
    SQE_STOP_FAILED,    /* the error is in the execution's `status` */
    SQE_STOP_ENOUGH,    /* the pass's collector has all the rows that it wants */
    SQE_STOP_POSTPONED, /* the morsel must be run again, later or on the world's thread */
    SQE_STOP_FINISHED
} sqe_stop;

/* A bump allocator, whose allocations last until the end of the run. */
typedef struct sqe_region {
    struct sqe_block_header *used, *spare; /* the blocks in use in this run, and the free ones */
    unsigned char *next;
    size_t room;
    size_t size;    /* total bytes in all blocks */
    size_t taken;   /* bytes allocated in this run */
    bool has_grown; /* a block was added in this run */
} sqe_region;

struct sqe_worker {
    sqe_execution *execution;
    unsigned char *frame;
    sqe_stop stop;
    uint64_t operations; /* work done but not yet charged to the host */
    /* The worker is running at the same time as others, so it may not call the allocator, and it
     * puts the rows for a root collector in its local buffer. */
    bool in_parallel;
    bool lacked_memory;
    /* Set if a morsel stopped because this call's index was not up to date. */
    const sqe_table_function_call *stale_index_call;
    unsigned char *local_buffer, *local_buffer_end;
    sqe_region region;
    void *scratch;
    size_t scratch_size;
    char padding[SQE_CACHE_LINE];
};

/* A unit of a scan's work: the candidate slots of one page, or of part of a page. */
struct sqe_morsel {
    sqe_mask slots;
    sqe_mask *chosen; /* the slots that CHOOSE has marked so far; unused if the pass is flat */
    uint32_t page_number;
    uint32_t count;
    size_t matches;             /* how many times rows were chosen; a join can choose one twice */
    sqe_page **new_pages;       /* for an UPDATE: a new page for each write target */
    bool has_initialised_pages; /* `new_pages` are initialised from the old pages */
    bool shares_pages; /* other morsels use the same `new_pages`, which are initialised up front */
    bool failed;
};

/* How many cache lines of the next morsel's pages are prefetched. Pages are not adjacent in memory,
 * so the processor cannot predict them. */
enum {
    SQE_PREFETCHED_LINES = 12
};

struct sqe_workspace {
    sqe_workspace *next;
    sqe_worker *workers;
    size_t worker_count;
    SQE_ARRAY(unsigned char) frames;
    SQE_ARRAY(unsigned char) local_buffers;
    size_t bytes_per_worker; /* reserved in each worker's region and local buffer before a wave */
    SQE_ARRAY(sqe_morsel) morsels;
    SQE_ARRAY(sqe_page *) new_pages;
    SQE_ARRAY(const sqecs_blob *) texts; /* copies of the text that SQLite returned in this run */
    size_t peak;                         /* the most bytes that a recent run used */
    uint32_t runs;
};

struct sqe_execution {
    sqecs_world *world;
    const sqe_plan *plan;
    const sqe_native_host *host;
    const sqe_table *hidden;
    sqe_workspace *workspace;
    sqe_worker *worker; /* worker 0, which the world's thread uses outside parallel work */
    sqecs_status status;
    sqe_buffer *buffers;           /* one for each root collector */
    sqe_dense_field *dense_fields; /* a linked list of the copies that cells.c has made */
    uint64_t prepared; /* a bit for each table function call whose index has caught up */

    /* The pass in progress. */
    const sqe_pass *pass;
    sqe_buffer *buffer; /* the buffer that the pass fills */
    size_t morsel_count;
    double row_count;
    uint64_t cells_in_box; /* of the last scan of a grid */

    /* Used while workers run in parallel. */
    const void *world_thread; /* identifies the thread that polls the host; NULL if none does */
    atomic_uint_least64_t parallel_operations;
    atomic_uint_least64_t last_charge; /* in microseconds */
    atomic_bool is_cancelled;
};

/* ---- workspace.c ---- */

/* Gives the execution a workspace with a worker for each thread. */
sqecs_status sqe_workspace_take(sqe_execution *execution);
void sqe_workspace_return(sqe_execution *execution);

/* Records a failure of the run, and returns false, unless `status` is SQECS_OK. Must not be called
 * by a worker that is running in parallel. */
bool sqe_execution_check(sqe_execution *execution, sqecs_status status);

/* Makes sure that `size` bytes can be taken from the worker's region without allocating. */
bool sqe_worker_reserve(sqe_worker *worker, size_t size);

/* Allocates `count` uninitialised items that last until the end of the run. Returns NULL if the
 * pass must end. */
void *sqe_worker_alloc(sqe_worker *worker, size_t count, size_t size);

/* Implements `alloc_optional` of sqe_batch. */
bool sqe_worker_alloc_optional(sqe_worker *worker, size_t bytes, void **block);

/* Like sqe_worker_alloc, but the memory is valid only until the next call of this function. */
void *sqe_worker_scratch(sqe_worker *worker, size_t count, size_t size);

/* ---- pass.c ---- */

enum {
    SQE_OPERATIONS_PER_CHARGE = 1 << 19,
    SQE_ROWS_PER_POLL = 1 << 18
};

/* Reports the worker's uncharged work to the host, which may stop the run. */
bool sqe_worker_charge(sqe_worker *worker);

/* Counts work, and now and then lets the host stop the run. */
SQE_INLINE bool sqe_worker_count_work(sqe_worker *worker, uint64_t operations)
{
    worker->operations += operations;
    return SQE_LIKELY(worker->operations < SQE_OPERATIONS_PER_CHARGE) || sqe_worker_charge(worker);
}

/* Called for each row of a loop over a whole buffer, so that the host can interrupt the loop. */
SQE_INLINE bool sqe_worker_poll(sqe_worker *worker, size_t row)
{
    return SQE_LIKELY((row + 1) % SQE_ROWS_PER_POLL != 0) ||
           sqe_worker_count_work(worker, SQE_OPERATIONS_PER_CHARGE);
}

/* Returns the number in a uniform register. */
SQE_INLINE double sqe_uniform_real(const sqe_worker *worker, uint32_t offset)
{
    return *(const double *)(const void *)(worker->frame + offset);
}

SQE_INLINE bool sqe_routine_run(const sqe_routine *routine, const sqe_batch *batch)
{
    SQE_EACH_STEP (step, routine)
        if (!step->kernel(step, batch))
            return false;
    return sqe_worker_count_work(batch->worker, routine->cost * (batch->count + SQE_BLOCK_LANES));
}

/* Makes the call's index catch up the first time that a row needs it, and rebuilds a spatial index
 * whenever that is due. A parallel worker postpones its morsel instead. */
bool sqe_worker_prepare_index(sqe_worker *worker, const sqe_table_function_call *function);

/* Makes the pass the current one: fills the collectors that it reads, computes its uniform
 * registers and lists its morsels. */
bool sqe_pass_begin(sqe_execution *execution, const sqe_pass *pass);

/* Whether the current pass is worth sharing among threads. */
bool sqe_pass_is_parallel(const sqe_execution *execution);

/* Switch all workers into, and back out of, running morsels of the current pass in parallel. */
void sqe_pass_enter_parallel(sqe_execution *execution);
void sqe_pass_leave_parallel(sqe_execution *execution);

bool sqe_morsel_run(sqe_worker *worker, size_t number);

/* Runs all morsels of the current pass. The result is that of running them in order. */
bool sqe_pass_run(sqe_execution *execution);

/* ---- parallel.c ---- */

bool sqe_pass_run_in_parallel(sqe_execution *execution);
bool sqe_parallel_worker_charge(sqe_worker *worker);

/* Appends the operands of a COLLECT to a parallel worker's local buffer. */
bool sqe_local_buffer_append(const sqe_instruction *step, const sqe_batch *batch);

/* ---- scan.c ---- */

/* A quick test that returns true only if the scan certainly has no rows. */
bool sqe_scan_is_empty(const sqe_execution *execution, const sqe_scan *scan);

bool sqe_scan_list_morsels(sqe_execution *execution);
bool sqe_scan_run_morsel(sqe_batch *batch, size_t number);

/* ---- cells.c ---- */

/* Prepares for the current pass's lookups in grids, once its rows are counted. */
bool sqe_cell_lookups_prepare(sqe_execution *execution);

/* ---- restrict.c ---- */

/* If the restriction and its alternatives allow at most `most` rows, lists their indices in
 * ascending order, in the worker's scratch memory. Otherwise sets `*indices` to NULL. */
bool sqe_restriction_list(sqe_execution *execution, const sqe_restriction *restriction, size_t most,
                          uint32_t **indices, size_t *count);

/* ---- Writes. The caller opens a mark for all but those of update.c. ---- */

/* update.c: the stages of an UPDATE of whole pages. Discarding frees what was not committed. */
bool sqe_update_begin(sqe_execution *execution, bool in_parallel);
bool sqe_update_commit(sqe_execution *execution, int64_t *rows);
void sqe_update_discard(sqe_execution *execution);

/* delete.c */
bool sqe_delete_chosen(sqe_execution *execution, int64_t *rows);
bool sqe_delete_rows(sqe_execution *execution, const sqe_buffer *result, int64_t *rows);

bool sqe_update_rows(sqe_execution *execution, const sqe_buffer *result, int64_t *rows);
bool sqe_insert_rows(sqe_execution *execution, const sqe_buffer *result, int64_t *rows);

/* freestanding.c: any write to a relation or a grid but an UPDATE of whole pages. `result` is NULL
 * for a DELETE of the morsels' slots. */
bool sqe_write_freestanding(sqe_execution *execution, const sqe_buffer *result, int64_t *rows);

/* ---- host.c ---- */

/* Tests the assumption's condition against the present sizes of the tables. */
sqecs_status sqe_assumption_test(sqecs_world *world, const sqe_native_host *host,
                                 const sqe_assumption *assumption, bool *holds);

/* ---- run.c ---- */

/* Start and end a run of the execution's plan. sqe_execution_end returns the run's status, and must
 * be called even if the start failed. */
bool sqe_execution_start(sqe_execution *execution);
sqecs_status sqe_execution_end(sqe_execution *execution);

/* Computes the statement's rows in a started execution, and then writes or delivers them. */
bool sqe_execution_run(sqe_execution *execution, int64_t *rows);

#endif
