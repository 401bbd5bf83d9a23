/* One run of one system. */
#include "schedule/run.h"

#include "base/hash.h"
#include "base/stopwatch.h"
#include "schedule/schedule.h"
#include "world/catalog.h"
#include "world/changes.h"
#include "world/counters.h"
#include "world/index.h"
#include "world/references.h"
#include "world/running.h"
#include "world/settings.h"
#include "world/trace.h"

/* Reading the stopwatch would cost much of a short run, so only some short runs are timed. */
#define SHORT_RUN_SECONDS 5e-6
enum {
    SHORT_RUNS_PER_TIMING = 32
};

bool sqe_program_reads_event(const sqe_program *program, const sqe_component *event)
{
    for (size_t i = 0; i < program->events.count; i++)
        if (program->events.items[i] == event->handle)
            return true;
    return program->reads_any_event;
}

sqe_counters *sqe_run_advance(sqecs_world *world, sqecs_status *status)
{
    *status = world->references->unchecked ? sqe_references_repair(world) : SQECS_OK;
    if (*status == SQECS_OK && world->store.alerted)
        *status = sqe_changes_detect(world);
    if (*status == SQECS_OK)
        *status = sqe_trace_catch_up(world);
    if (*status != SQECS_OK)
        return NULL;
    sqe_counters *counters = sqe_counters_edit(world);
    if (counters && SQE_MAX(counters->tick, counters->run) < SQE_MAX_COUNT) {
        counters->run++;
        return counters;
    }
    *status =
        counters ? SQE_REFUSE(world, SQECS_LIMIT, "the world has counted all the ticks that it can")
                 : SQECS_NOMEM;
    return NULL;
}

sqecs_status sqe_system_start(sqecs_world *world, uint32_t index, const sqe_step *step,
                              int64_t step_number)
{
    sqecs_status status = SQECS_OK;
    const sqe_counters *counters = sqe_run_advance(world, &status);
    if (!counters)
        return status;
    sqe_system *system = sqe_table_edit(&world->schedule->systems, index);
    if (!system)
        return SQECS_NOMEM;
    sqe_runner *runner = system->runner;
    if (runner->name != system->name) {
        sqe_blob_release(runner->name);
        runner->name = sqe_blob_retain(system->name);
        runner->name_hash = sqe_hash_name(0, system->name->bytes);
    }
    *world->running = (sqe_running){.name = runner->name->bytes,
                                    .name_hash = runner->name_hash,
                                    .hides_disabled = !system->include_disabled,
                                    .last_duration = sqe_runner_last_duration(runner),
                                    .step = step_number,
                                    .dt = step->dt,
                                    .time = sqe_seconds(step->end),
                                    .since = system->seen,
                                    .until = counters->run,
                                    .events_since = sqe_system_event_cursor(system),
                                    .since_stamp = system->seen_stamp};
    world->schedule->active = runner;
    system->seen = counters->run;
    system->events_from = 0;
    system->seen_stamp = world->store.clock;
    return SQECS_OK;
}

static sqecs_status run_and_count(sqecs_world *world, sqe_runner *runner, int64_t *rows)
{
    bool timed = runner->last_seconds > SHORT_RUN_SECONDS ||
                 runner->runs % SHORT_RUNS_PER_TIMING == 0 || world->settings->times_every_run;
    double start = timed ? sqe_stopwatch() : 0;
    int64_t changed = 0;
    SQE_TRY(runner->program->run(world, runner->program, &changed));
    if (timed)
        runner->last_seconds = sqe_stopwatch() - start;
    sqe_runner_count_run(runner, changed);
    *rows += changed;
    return SQECS_OK;
}

/* With no mark open, even a run that failed has left its changes. Returns the first failure. */
static sqecs_status trace_run(sqecs_world *world, sqecs_status status)
{
    if (status != SQECS_OK && sqe_journal_is_open(&world->store))
        return status;
    sqecs_status traced = sqe_trace_catch_up(world);
    return status == SQECS_OK ? traced : status;
}

sqecs_status sqe_system_run(sqecs_world *world, uint32_t index, const sqe_step *step,
                            int64_t step_number, int64_t *rows)
{
    const sqe_store *store = &world->store;
    bool marked = sqe_journal_is_open(store);
    sqe_mark mark = {0};
    if (marked)
        mark = (sqe_mark){store->levels.count - 1,
                          store->levels.items[store->levels.count - 1].serial};

    const sqe_system *system = sqe_system_at(world, index);
    sqe_runner *runner = system->runner;
    if (system->sql)
        SQE_TRY(sqe_system_prepare(world, index));
    sqe_running outside = *world->running;
    SQE_TRY(sqe_system_start(world, index, step, step_number));
    runner->holders++;
    sqecs_status status = trace_run(world, run_and_count(world, runner, rows));
    world->schedule->active = NULL;
    *world->running = outside;
    if (status == SQECS_OK && marked && !sqe_mark_is_open(store, mark))
        status = SQE_REFUSE(world, SQECS_FAILED, "the transaction ended while it ran");
    status = sqe_runner_explain(world, runner, status);
    sqe_runner_release(world, runner);
    return status;
}

sqecs_status sqe_run(sqecs_world *world, const char *name, double dt, int64_t *rows)
{
    SQE_TRY(sqe_world_require_idle(world, "running a system"));
    sqe_step step = {.dt = dt, .end = sqe_counters_of(world)->time};
    uint32_t index = 0;
    SQE_TRY(sqe_time_units(world, "dt", dt, &step.units));
    SQE_TRY(sqe_system_require(world, name, &index));
    const sqe_system *system = sqe_system_at(world, index);
    if (!system->sql && !system->runner->program)
        return SQE_REFUSE(world, SQECS_NOT_FOUND,
                          "system %s is written in C, and this program has not defined it", name);
    int64_t changed = 0;
    SQE_TRY(sqe_system_run(world, index, &step, 0, &changed));
    if (rows)
        *rows = changed;
    return SQECS_OK;
}

sqecs_status sqe_program_run_once(sqecs_world *world, sqe_program *program, int64_t *rows)
{
    if (program->prepare)
        SQE_TRY(program->prepare(world, program));
    if (!world->running->name)
        *world->running = (sqe_running){.time = sqe_seconds(sqe_counters_of(world)->time)};
    return program->run(world, program, rows);
}
