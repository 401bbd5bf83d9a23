/* Running a pass on several threads, in waves of up to WAVE_MORSELS morsels.
 *
 * Take SELECT sum(x). During a wave, each worker appends its morsels' values of x to its own local
 * buffer. After the wave, the world's thread gives those rows to the collector in morsel order, so
 * the sum is the same as on one thread. A worker that runs out of memory postpones its morsel: the
 * world's thread runs it after the wave, and the next wave gets more memory. */
#include "base/stopwatch.h"
#include "jobs/jobs.h"
#include "native/operators/buffer.h"

enum {
    WAVE_MORSELS = 256,
    MAX_BYTES_PER_WORKER = 1 << 25,
    /* Only the world's thread can poll the host for an interruption. If it has not done so for this
     * long, it is waiting for the other workers, which then postpone their morsels. */
    MAX_UNPOLLED_MICROSECONDS = 40000
};

/* The address of this variable identifies the thread. */
static _Thread_local char thread_marker;

/* Starts each batch in a local buffer. The lanes of the step's operands follow it. */
typedef struct batch_header {
    const sqe_instruction *step;
    uint64_t count;
} batch_header;

typedef struct morsel_outcome {
    sqe_stop stop;
    const unsigned char *local_buffer, *local_buffer_end;
} morsel_outcome;

typedef struct morsel_wave {
    sqe_execution *execution;
    size_t first, count;
    bool prepared_an_index; /* the wave was cancelled so that an index could catch up */
    morsel_outcome outcomes[WAVE_MORSELS];
} morsel_wave;

static uint64_t microseconds_now(void)
{
    return (uint64_t)(sqe_stopwatch() * 1e6);
}

bool sqe_parallel_worker_charge(sqe_worker *worker)
{
    sqe_execution *execution = worker->execution;
    atomic_fetch_add(&execution->parallel_operations, worker->operations);
    worker->operations = 0;
    if (!execution->world_thread)
        return true;
    bool goes_on = !atomic_load(&execution->is_cancelled);
    if (goes_on && execution->world_thread == &thread_marker) {
        execution->status = execution->host->charge(
            execution->host->context, atomic_exchange(&execution->parallel_operations, 0));
        goes_on = execution->status == SQECS_OK;
        atomic_store(&execution->last_charge, microseconds_now());
    } else if (goes_on) {
        goes_on =
            microseconds_now() < atomic_load(&execution->last_charge) + MAX_UNPOLLED_MICROSECONDS;
    }
    if (!goes_on) {
        atomic_store(&execution->is_cancelled, true);
        worker->stop = SQE_STOP_POSTPONED;
    }
    return goes_on;
}

bool sqe_local_buffer_append(const sqe_instruction *step, const sqe_batch *batch)
{
    sqe_worker *worker = batch->worker;
    size_t lane_bytes = batch->count * sizeof(uint64_t);
    if (sizeof(batch_header) + step->operand_count * lane_bytes >
        (size_t)(worker->local_buffer_end - worker->local_buffer)) {
        worker->stop = SQE_STOP_POSTPONED;
        worker->lacked_memory = true;
        return false;
    }
    memcpy(worker->local_buffer, &(batch_header){step, batch->count}, sizeof(batch_header));
    worker->local_buffer += sizeof(batch_header);
    for (size_t i = 0; i < step->operand_count; i++) {
        if (step->operands[i]) {
            memcpy(worker->local_buffer, batch->frame + step->operands[i], lane_bytes);
            worker->local_buffer += lane_bytes;
        }
    }
    return true;
}

static bool collect_buffered_rows(sqe_execution *execution, const morsel_outcome *outcome)
{
    const uint64_t *lanes[SQE_MAX_COLLECTED_LANES];
    for (const unsigned char *next = outcome->local_buffer; next != outcome->local_buffer_end;) {
        batch_header rows;
        memcpy(&rows, next, sizeof rows);
        next += sizeof rows;
        for (size_t i = 0; i < rows.step->operand_count; i++) {
            lanes[i] = rows.step->operands[i] ? (const void *)next : NULL;
            next += rows.step->operands[i] ? rows.count * sizeof(uint64_t) : 0;
        }
        if (!sqe_collector_add(execution->worker, rows.step->operation.subject, execution->buffer,
                               lanes, (size_t)rows.count))
            return false;
    }
    return true;
}

static void work_on_wave(void *context, size_t item, uint32_t number)
{
    morsel_wave *wave = context;
    sqe_execution *execution = wave->execution;
    sqe_worker *worker = &execution->workspace->workers[number];
    morsel_outcome *outcome = &wave->outcomes[item];
    *outcome = (morsel_outcome){SQE_STOP_POSTPONED, worker->local_buffer, worker->local_buffer};
    if (worker->lacked_memory ||
        atomic_load_explicit(&execution->is_cancelled, memory_order_relaxed))
        return;
    worker->stop = SQE_STOP_FALLBACK;
    outcome->stop = sqe_morsel_run(worker, wave->first + item) ? SQE_STOP_FINISHED : worker->stop;
    outcome->local_buffer_end = worker->local_buffer;
}

static bool reserve_worker_memory(sqe_execution *execution)
{
    sqe_workspace *workspace = execution->workspace;
    const sqe_pass *pass = execution->pass;
    size_t room = workspace->bytes_per_worker;
    size_t buffer_bytes = pass->collects ? room : 0;
    if (!SQE_RESERVE(&execution->world->memory, &workspace->local_buffers,
                     workspace->worker_count * buffer_bytes))
        return sqe_execution_check(execution, SQECS_NOMEM);
    for (size_t i = 0; i < workspace->worker_count; i++) {
        sqe_worker *worker = &workspace->workers[i];
        worker->local_buffer =
            buffer_bytes ? workspace->local_buffers.items + i * buffer_bytes : NULL;
        worker->local_buffer_end = buffer_bytes ? worker->local_buffer + buffer_bytes : NULL;
        worker->lacked_memory = false;
        worker->stale_index_call = NULL;
        if (pass->state_end > pass->uniform_end && !sqe_worker_reserve(worker, room))
            return false;
    }
    return true;
}

static bool run_wave(morsel_wave *wave)
{
    sqe_execution *execution = wave->execution;
    sqe_workspace *workspace = execution->workspace;
    if (!reserve_worker_memory(execution))
        return false;
    execution->world_thread = &thread_marker;
    atomic_store(&execution->last_charge, microseconds_now());
    atomic_store(&execution->is_cancelled, false);
    sqe_pass_enter_parallel(execution);
    sqe_jobs_run(execution->world, wave->count, work_on_wave, wave);
    sqe_pass_leave_parallel(execution);
    bool lacked_memory = wave->prepared_an_index = false;
    if (!sqe_execution_check(execution, execution->status))
        return false;
    for (const sqe_worker *worker = workspace->workers;
         worker < workspace->workers + workspace->worker_count; worker++) {
        lacked_memory |= worker->lacked_memory;
        wave->prepared_an_index |= worker->stale_index_call != NULL;
        if (worker->stale_index_call &&
            !sqe_worker_prepare_index(execution->worker, worker->stale_index_call))
            return false;
    }
    size_t max_bytes = execution->world->memory.max_bytes;
    if (lacked_memory && workspace->bytes_per_worker < MAX_BYTES_PER_WORKER &&
        (!max_bytes || workspace->bytes_per_worker * workspace->worker_count < max_bytes / 64))
        workspace->bytes_per_worker *= 2;
    return sqe_worker_count_work(execution->worker, 0);
}

/* Collects the wave's rows in morsel order, runs postponed morsels, and advances `wave->first`.
 * After a cancellation, the morsels from the first postponed one on go to the next wave. If the
 * cause was a slow morsel rather than an index, that first one is run here. */
static bool finish_wave(morsel_wave *wave)
{
    sqe_execution *execution = wave->execution;
    bool was_cancelled = atomic_load(&execution->is_cancelled);
    for (size_t item = 0; item < wave->count; item++) {
        const morsel_outcome *outcome = &wave->outcomes[item];
        if (outcome->stop == SQE_STOP_POSTPONED && wave->prepared_an_index)
            break;
        size_t number = wave->first++;
        if (outcome->stop != SQE_STOP_POSTPONED) {
            if (!collect_buffered_rows(execution, outcome) || outcome->stop != SQE_STOP_FINISHED)
                return false;
        } else if (!sqe_morsel_run(execution->worker, number)) {
            return false;
        } else if (was_cancelled) {
            break;
        }
    }
    return true;
}

bool sqe_pass_run_in_parallel(sqe_execution *execution)
{
    morsel_wave wave;
    wave.execution = execution;
    for (wave.first = 0; wave.first < execution->morsel_count;) {
        wave.count = SQE_MIN(execution->morsel_count - wave.first, (size_t)WAVE_MORSELS);
        if (!run_wave(&wave) || !finish_wave(&wave))
            return false;
    }
    return true;
}
