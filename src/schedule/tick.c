/* A tick advances the time, drops the events and changes that all their readers have seen, and runs
 * each system that is due.
 *
 * Any system may change the schedule, so rows are looked up again after each run. A change to the
 * order takes effect in the next tick. */
#include "schedule/run.h"
#include "schedule/schedule.h"
#include "world/catalog.h"
#include "world/changes.h"
#include "world/counters.h"
#include "world/events.h"
#include "world/host.h"
#include "world/settings.h"
#include "world/tidy.h"
#include "world/trace.h"

#include <inttypes.h>

/* Prepares the SQL systems, to learn which events they read. A system that doesn't compile fails
 * later, in its own turn. */
static sqecs_status prepare_readers(sqecs_world *world)
{
    const sqe_schedule *schedule = world->schedule;
    for (size_t i = 0; i < schedule->order.count; i++) {
        const sqe_system *system = sqe_system_of_turn(world, &schedule->order.items[i]);
        if (!system || !system->sql)
            continue;
        sqecs_status status = sqe_system_prepare(world, schedule->order.items[i].system);
        if (sqe_status_aborts_transaction(status))
            return status;
    }
    return SQECS_OK;
}

/* Returns the earliest run whose changes some system has yet to see. */
static int64_t first_run_of_unseen_changes(const sqecs_world *world)
{
    const sqe_schedule *schedule = world->schedule;
    int64_t run = sqe_counters_of(world)->run;
    for (size_t i = 0; i < schedule->order.count; i++) {
        const sqe_system *system = sqe_system_of_turn(world, &schedule->order.items[i]);
        if (system)
            run = SQE_MIN(run, system->seen);
    }
    return run;
}

/* Lowers the `first_unseen_run` of each queue to the cursors of the systems that list it. Returns
 * the earliest cursor of the systems that may read any queue. */
static int64_t collect_event_cursors(const sqecs_world *world)
{
    const sqe_schedule *schedule = world->schedule;
    int64_t for_any = sqe_counters_of(world)->run;
    for (size_t i = 0; i < schedule->order.count; i++) {
        const sqe_system *system = sqe_system_of_turn(world, &schedule->order.items[i]);
        if (!system)
            continue;
        const sqe_program *program = system->runner->program;
        int64_t cursor = sqe_system_event_cursor(system);
        if (!program || program->reads_any_event)
            for_any = SQE_MIN(for_any, cursor);
        for (size_t e = 0; program && e < program->events.count; e++) {
            sqe_component *event = sqe_catalog_resolve(world, program->events.items[e]);
            if (event)
                event->first_unseen_run = SQE_MIN(event->first_unseen_run, cursor);
        }
    }
    return for_any;
}

static sqecs_status drop_seen_events(sqecs_world *world)
{
    bool any_events = false;
    for (sqe_component *event = world->catalog->first_event; event; event = event->next_event) {
        any_events |= event->rows.count > 0;
        event->first_unseen_run = INT64_MAX;
        if (event->rows.has_empty_leaf)
            SQE_TRY(sqe_events_prune(world, event));
    }
    if (!any_events)
        return SQECS_OK;
    SQE_TRY(prepare_readers(world));
    int64_t for_any = collect_event_cursors(world);
    for (sqe_component *event = world->catalog->first_event; event; event = event->next_event)
        if (event->rows.count)
            SQE_TRY(
                sqe_events_drop_before(world, event, SQE_MIN(event->first_unseen_run, for_any)));
    return SQECS_OK;
}

static sqecs_status drop_what_was_seen(sqecs_world *world)
{
    SQE_TRY(drop_seen_events(world));
    return world->catalog->first_tracked
               ? sqe_changes_drop_before(world, first_run_of_unseen_changes(world))
               : SQECS_OK;
}

/* Adds `step` to a timer, and returns how many whole intervals it then holds, at most `most`. The
 * timer keeps only the remainder, so intervals beyond `most` are lost. */
static int64_t take_intervals(int64_t *elapsed, const sqe_step *step, int64_t interval,
                              int64_t most)
{
    int64_t total = *elapsed + step->units;
    *elapsed = total % interval;
    return SQE_MIN(total / interval, most);
}

/* Returns the first of `count` fixed steps, the last of which ends `elapsed` before `outer`
 * does. */
static sqe_step first_fixed_step(const sqe_step *outer, double interval, int64_t count,
                                 int64_t elapsed)
{
    int64_t units = sqe_round_to_units(interval);
    return (sqe_step){interval, units, outer->end - elapsed - (count - 1) * units};
}

static sqecs_status run_turn_once(sqecs_world *world, sqe_turn *turn, const sqe_step *step)
{
    int64_t rows = 0;
    if (turn->steps % 64 == 63)
        SQE_TRY(sqe_world_poll(world));
    return sqe_system_run(world, turn->system, step, turn->steps++, &rows);
}

static sqecs_status run_at_interval(sqecs_world *world, sqe_turn *turn, sqe_system *system,
                                    const sqe_step *outer)
{
    int64_t count = take_intervals(&system->elapsed, outer, sqe_round_to_units(system->interval),
                                   SQECS_MAX_STEPS - turn->steps);
    sqe_step step = first_fixed_step(outer, system->interval, count, system->elapsed);
    for (; count > 0 && sqe_system_of_turn(world, turn); count--, step.end += step.units)
        SQE_TRY(run_turn_once(world, turn, &step));
    return SQECS_OK;
}

static sqecs_status run_every_n_ticks(sqecs_world *world, sqe_turn *turn, sqe_system *system,
                                      const sqe_step *outer)
{
    system->elapsed = SQE_MIN(system->elapsed + outer->units, SQE_MAX_TIME_UNITS);
    if (system->waited < system->every - 1) {
        system->waited++;
        return SQECS_OK;
    }
    sqe_step step = {sqe_seconds(system->elapsed), system->elapsed, outer->end};
    system->waited = system->elapsed = 0;
    return run_turn_once(world, turn, &step);
}

static sqecs_status run_turn(sqecs_world *world, sqe_turn *turn, const sqe_step *step)
{
    const sqe_system *system = sqe_system_of_turn(world, turn);
    if (!system)
        return SQECS_OK;
    if (!sqe_system_has_rate(system))
        return run_turn_once(world, turn, step);
    sqe_system *timed = sqe_table_edit(&world->schedule->systems, turn->system);
    if (!timed)
        return SQECS_NOMEM;
    return timed->interval > 0 ? run_at_interval(world, turn, timed, step)
                               : run_every_n_ticks(world, turn, timed, step);
}

/* The trace could not tell the changes of concurrent systems apart. */
static sqecs_status run_turns(sqecs_world *world, sqe_turn *turns, size_t count,
                              const sqe_step *step)
{
    for (size_t i = 0; i < count;) {
        size_t taken = 0;
        if (world->settings->threads > 1 && !sqe_world_is_traced(world))
            SQE_TRY(sqe_run_concurrently(world, turns + i, count - i, step, &taken));
        if (!taken)
            SQE_TRY(run_turn(world, &turns[i], step));
        i += SQE_MAX(taken, 1U);
    }
    return SQECS_OK;
}

/* Runs the turns of one phase: once, or once for each fixed step if the phase has an interval. */
static sqecs_status run_phase(sqecs_world *world, sqe_turn *turns, size_t turn_count,
                              const sqe_step *outer)
{
    const sqe_phase *phase = sqe_phase_at(world, turns->phase);
    if (!phase || !(phase->interval > 0))
        return run_turns(world, turns, turn_count, outer);
    sqe_phase *timed = sqe_table_edit(&world->schedule->phases, turns->phase);
    if (!timed)
        return SQECS_NOMEM;
    int64_t count = take_intervals(&timed->elapsed, outer, sqe_round_to_units(timed->interval),
                                   SQECS_MAX_STEPS);
    sqe_step step = first_fixed_step(outer, timed->interval, count, timed->elapsed);
    for (; count > 0; count--, step.end += step.units)
        SQE_TRY(run_turns(world, turns, turn_count, &step));
    return SQECS_OK;
}

static sqecs_status tick_once(sqecs_world *world, sqe_step step)
{
    SQE_TRY(sqe_world_poll(world));
    SQE_TRY(sqe_schedule_sort(world));
    sqe_world_tidy(world);
    sqecs_status status = SQECS_OK;
    sqe_counters *counters = sqe_run_advance(world, &status);
    if (!counters)
        return status;
    counters->tick++;
    step.end = counters->time += step.units;
    counters->tick_run = counters->run;
    counters->tick_stamp = world->store.clock;
    SQE_TRY(drop_what_was_seen(world));

    sqe_turn *turns = world->schedule->order.items;
    size_t count = world->schedule->order.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && turns[end].phase == turns[first].phase; end++)
            turns[end].steps = 0;
        SQE_TRY(run_phase(world, turns + first, end - first, &step));
    }
    return SQECS_OK;
}

sqecs_status sqe_tick(sqecs_world *world, double dt, int64_t count)
{
    SQE_TRY(sqe_world_require_idle(world, "a tick"));
    sqe_step step = {.dt = dt};
    SQE_TRY(sqe_time_units(world, "dt", dt, &step.units));
    if (count < 0)
        return SQE_REFUSE(world, SQECS_INVALID,
                          "the count of ticks must be 0 or more, not %" PRId64, count);
    if (step.units && count > (INT64_MAX - sqe_counters_of(world)->time) / step.units)
        return SQE_REFUSE(world, SQECS_LIMIT,
                          "dt times count would take the world's time past its limit of 414 years");
    for (int64_t done = 0; done < count; done++)
        SQE_TRY(tick_once(world, step));
    return SQECS_OK;
}
