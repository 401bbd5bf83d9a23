/* Running systems: what run.c, tick.c and concurrent.c share. */
#ifndef SQE_RUN_H
#define SQE_RUN_H

#include "jobs/jobs.h"
#include "schedule/schedule.h"
#include "world/counters.h"
#include "world/running.h"

/* A step of time, as a system sees it. */
typedef struct sqe_step {
    double dt;
    int64_t units; /* `dt` in time units */
    int64_t end;   /* the world's time at the end of the step */
} sqe_step;

/* Returns the turn's system, or NULL if it was removed or replaced, or is not runnable. */
static inline const sqe_system *sqe_system_of_turn(const sqecs_world *world, const sqe_turn *turn)
{
    const sqe_system *system = sqe_system_at(world, turn->system);
    bool same_runner = system && system->runner->serial == turn->runner;
    return same_runner && sqe_system_is_runnable(system) ? system : NULL;
}

static inline bool sqe_system_has_rate(const sqe_system *system)
{
    return system->every > 1 || system->interval > 0;
}

static inline sqe_duration sqe_runner_last_duration(const sqe_runner *runner)
{
    if (runner->runs == 0)
        return SQE_DURATION_UNKNOWN;
    return runner->last_seconds < SQE_BRIEF_SECONDS ? SQE_DURATION_BRIEF : SQE_DURATION_LONG;
}

static inline void sqe_runner_count_run(sqe_runner *runner, int64_t rows)
{
    runner->seconds += runner->last_seconds;
    runner->runs++;
    runner->rows += rows;
    sqe_profile_count_run(&runner->profile, rows, runner->last_seconds);
}

/* Names the system in the message of a failure. */
static inline sqecs_status sqe_runner_explain(sqecs_world *world, const sqe_runner *runner,
                                              sqecs_status status)
{
    return status == SQECS_OK ? status
                              : SQE_EXPLAIN(world, status, "system %s", runner->name->bytes);
}

/* Ends the present run, so that later changes belong to a new one. Returns the world's counters, or
 * NULL with `*status` set. */
sqe_counters *sqe_run_advance(sqecs_world *world, sqecs_status *status);

/* Begins a new run for the system, and makes it the running and active one. `step_number` counts
 * its earlier runs in this tick. */
sqecs_status sqe_system_start(sqecs_world *world, uint32_t index, const sqe_step *step,
                              int64_t step_number);

/* Starts the system and runs its program. The message of a failure names the system. */
sqecs_status sqe_system_run(sqecs_world *world, uint32_t index, const sqe_step *step,
                            int64_t step_number, int64_t *rows);

/* Runs as many of the leading `turns` concurrently as allow it, and sets `*taken` to their number.
 * If fewer than two systems allow it, runs nothing and sets it to 0. */
sqecs_status sqe_run_concurrently(sqecs_world *world, sqe_turn *turns, size_t count,
                                  const sqe_step *step, size_t *taken);

#endif
