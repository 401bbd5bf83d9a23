/* Sharing a pass among threads, a wave of morsels at a time.
 *
 * Shared workers collect nothing. They spool their rows, which the world's thread then gives to the
 * collector in the order of the morsels, so the result is that of one thread. That thread also does
 * any morsel for which a worker lacked memory, and the next wave gets more. */
#include "base/stopwatch.h"
#include "jobs/jobs.h"
#include "native/operators/buffer.h"

enum {
    WAVE_MORSELS = 256,
    MAX_SHARED_ROOM = 1 << 25,
    /* If the world's thread has not looked for an interruption for this long, it is waiting for the
     * others, which then leave their morsels to it. */
    MAX_UNWATCHED_MICROSECONDS = 40000
};

/* Its address tells threads apart. */
static _Thread_local char thread_marker;

/* The lanes that the step has follow it. */
typedef struct spooled_rows {
    const sqe_instruction *step;
    uint64_t count;
} spooled_rows;

typedef struct morsel_outcome {
    sqe_stop stop;
    const unsigned char *spool, *spool_end;
} morsel_outcome;

typedef struct morsel_wave {
    sqe_execution *execution;
    size_t first, count;
    bool prepared_an_index; /* for which it was cancelled */
    morsel_outcome outcomes[WAVE_MORSELS];
} morsel_wave;

static uint64_t microseconds_now(void)
{
    return (uint64_t)(sqe_stopwatch() * 1e6);
}

bool sqe_shared_worker_charge(sqe_worker *worker)
{
    sqe_execution *execution = worker->execution;
    atomic_fetch_add(&execution->shared_operations, worker->operations);
    worker->operations = 0;
    if (!execution->world_thread)
        return true;
    bool goes_on = !atomic_load(&execution->is_cancelled);
    if (goes_on && execution->world_thread == &thread_marker) {
        execution->status = execution->host->charge(
            execution->host->context, atomic_exchange(&execution->shared_operations, 0));
        goes_on = execution->status == SQECS_OK;
        atomic_store(&execution->last_charge, microseconds_now());
    } else if (goes_on) {
        goes_on =
            microseconds_now() < atomic_load(&execution->last_charge) + MAX_UNWATCHED_MICROSECONDS;
    }
    if (!goes_on) {
        atomic_store(&execution->is_cancelled, true);
        worker->stop = SQE_STOP_POSTPONED;
    }
    return goes_on;
}

bool sqe_spool_rows(const sqe_instruction *step, const sqe_batch *batch)
{
    sqe_worker *worker = batch->worker;
    size_t lane_bytes = batch->count * sizeof(uint64_t);
    if (sizeof(spooled_rows) + step->operand_count * lane_bytes >
        (size_t)(worker->spool_end - worker->spool)) {
        worker->stop = SQE_STOP_POSTPONED;
        worker->lacked_room = true;
        return false;
    }
    memcpy(worker->spool, &(spooled_rows){step, batch->count}, sizeof(spooled_rows));
    worker->spool += sizeof(spooled_rows);
    for (size_t i = 0; i < step->operand_count; i++) {
        if (step->operands[i]) {
            memcpy(worker->spool, batch->frame + step->operands[i], lane_bytes);
            worker->spool += lane_bytes;
        }
    }
    return true;
}

static bool collect_spooled(sqe_execution *execution, const morsel_outcome *outcome)
{
    const uint64_t *lanes[SQE_MAX_COLLECTED_LANES];
    for (const unsigned char *next = outcome->spool; next != outcome->spool_end;) {
        spooled_rows rows;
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
    *outcome = (morsel_outcome){SQE_STOP_POSTPONED, worker->spool, worker->spool};
    if (worker->lacked_room || atomic_load_explicit(&execution->is_cancelled, memory_order_relaxed))
        return;
    worker->stop = SQE_STOP_FALLBACK;
    outcome->stop = sqe_morsel_run(worker, wave->first + item) ? SQE_STOP_FINISHED : worker->stop;
    outcome->spool_end = worker->spool;
}

static bool give_workers_room(sqe_execution *execution)
{
    sqe_workspace *workspace = execution->workspace;
    const sqe_pass *pass = execution->pass;
    size_t room = workspace->shared_room;
    size_t spool_bytes = pass->collects ? room : 0;
    if (!SQE_RESERVE(&execution->world->memory, &workspace->spools,
                     workspace->worker_count * spool_bytes))
        return sqe_execution_check(execution, SQECS_NOMEM);
    for (size_t i = 0; i < workspace->worker_count; i++) {
        sqe_worker *worker = &workspace->workers[i];
        worker->spool = spool_bytes ? workspace->spools.items + i * spool_bytes : NULL;
        worker->spool_end = spool_bytes ? worker->spool + spool_bytes : NULL;
        worker->lacked_room = false;
        worker->unprepared = NULL;
        if (pass->state_end > pass->uniform_end && !sqe_worker_reserve(worker, room))
            return false;
    }
    return true;
}

static bool run_wave(morsel_wave *wave)
{
    sqe_execution *execution = wave->execution;
    sqe_workspace *workspace = execution->workspace;
    if (!give_workers_room(execution))
        return false;
    execution->world_thread = &thread_marker;
    atomic_store(&execution->last_charge, microseconds_now());
    atomic_store(&execution->is_cancelled, false);
    sqe_pass_share(execution);
    sqe_jobs_run(execution->world, wave->count, work_on_wave, wave);
    sqe_pass_unshare(execution);
    bool lacked_room = wave->prepared_an_index = false;
    if (!sqe_execution_check(execution, execution->status))
        return false;
    for (const sqe_worker *worker = workspace->workers;
         worker < workspace->workers + workspace->worker_count; worker++) {
        lacked_room |= worker->lacked_room;
        wave->prepared_an_index |= worker->unprepared != NULL;
        if (worker->unprepared && !sqe_worker_prepare(execution->worker, worker->unprepared))
            return false;
    }
    size_t max_bytes = execution->world->memory.max_bytes;
    if (lacked_room && workspace->shared_room < MAX_SHARED_ROOM &&
        (!max_bytes || workspace->shared_room * workspace->worker_count < max_bytes / 64))
        workspace->shared_room *= 2;
    return sqe_worker_spend(execution->worker, 0);
}

/* Moves the wave's start past what it has done. After a cancellation, the morsels that are left go
 * to a new wave; if one took too long, the first of them is done here. */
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
            if (!collect_spooled(execution, outcome) || outcome->stop != SQE_STOP_FINISHED)
                return false;
        } else if (!sqe_morsel_run(execution->worker, number)) {
            return false;
        } else if (was_cancelled) {
            break;
        }
    }
    return true;
}

bool sqe_pass_work_in_parallel(sqe_execution *execution)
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
