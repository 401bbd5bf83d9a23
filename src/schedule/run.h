/* Running systems: what the parts of the scheduler share. */
#ifndef SQE_RUN_H
#define SQE_RUN_H

#include "jobs/jobs.h"
#include "schedule/schedule.h"
#include "world/counters.h"
#include "world/running.h"

/* A step of time, as a system sees it. */
typedef struct sqe_step {
    double dt;
    int64_t units; /* the same, in time units */
    int64_t end;   /* the world's time when it is over */
} sqe_step;

/* NULL if the system went, was replaced, or is not to run. */
static inline const sqe_system *sqe_system_of_turn(const sqecs_world *world, const sqe_turn *turn)
{
    const sqe_system *system = sqe_system_at(world, turn->system);
    bool stands = system && system->runner->serial == turn->runner;
    return stands && sqe_system_is_live(system) ? system : NULL;
}

static inline bool sqe_system_has_rate(const sqe_system *system)
{
    return system->every > 1 || system->interval > 0;
}

static inline sqe_duration sqe_runner_pace(const sqe_runner *runner)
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

/* Closes the span of the present run, so that what follows belongs to a new one. Gives the
 * counters, or NULL with `*status` set. */
sqe_counters *sqe_run_advance(sqecs_world *world, sqecs_status *status);

/* Gives the system a run of its own, numbered `step_number` within the tick, and makes it the one
 * that is running and active. */
sqecs_status sqe_system_start(sqecs_world *world, uint32_t index, const sqe_step *step,
                              int64_t step_number);

/* Starts the system and runs it. Failures name it. */
sqecs_status sqe_system_run(sqecs_world *world, uint32_t index, const sqe_step *step,
                            int64_t step_number, int64_t *rows);

/* Runs the first of `turns` side by side with as many of the next as allow it, and says how many
 * turns that took: 0 if there are no two. */
sqecs_status sqe_run_together(sqecs_world *world, sqe_turn *turns, size_t count,
                              const sqe_step *step, size_t *taken);

#endif
