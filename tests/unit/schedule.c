/* The order and the rates of systems. */
#include "schedule/schedule.h"
#include "fixture.h"

#include <math.h>

FIXTURE_SUITE(schedule);

/* Each run appends its system's first letter. */
static char trace[4096];
static double last_dt, last_time;

static sqecs_status leave_trace(sqecs_batch *batch, size_t count, void *const *columns, void *name)
{
    (void)count;
    (void)columns;
    trace[strlen(trace)] = *(const char *)name;
    last_dt = sqecs_batch_dt(batch);
    last_time = sqecs_batch_time(batch);
    return SQECS_OK;
}

static sqecs_status define_traced(sqecs_system_desc desc)
{
    desc.callback = desc.callback ? desc.callback : leave_trace;
    desc.context = (void *)desc.name;
    return sqecs_system_define(fx.world, &desc);
}

#define TRACED(...) define_traced((sqecs_system_desc){__VA_ARGS__})

static const char *trace_of_ticks(double dt, int64_t count)
{
    memset(trace, 0, sizeof trace);
    MUST(sqecs_tick(fx.world, dt, count));
    return trace;
}

Test(schedule, order_is_by_phase_then_priority_then_creation)
{
    MUST(TRACED(.name = "draw", .phase = "RENDER"));
    MUST(TRACED(.name = "late", .priority = 5));
    MUST(TRACED(.name = "b"));
    MUST(TRACED(.name = "a"));
    MUST(TRACED(.name = "keys", .phase = "input", .priority = 99));
    MUST(TRACED(.name = "off", .disabled = true));
    cr_assert_str_eq(trace_of_ticks(0.25, 2), "kbaldkbald");
    cr_assert(last_dt == 0.25 && last_time == 0.5 && sqecs_world_tick(fx.world) == 2);

    MUST(sqecs_begin(fx.world));
    MUST(sqecs_phase_define(fx.world, &(sqecs_phase_desc){.name = "Render", .priority = 1}));
    MUST(sqecs_system_remove(fx.world, "B"));
    MUST(sqecs_system_enable(fx.world, "off", true));
    cr_assert_str_eq(trace_of_ticks(1, 1), "dkaol");
    MUST(sqecs_rollback(fx.world));
    cr_assert_str_eq(trace_of_ticks(1, 1), "kbald");
    cr_assert_eq(sqecs_world_time(fx.world), 1.5);
}

Test(schedule, mistakes_name_their_cause)
{
    MUST(TRACED(.name = "a"));
    REFUSED(TRACED(.name = "A"), SQECS_CONSTRAINT, "already");
    REFUSED(TRACED(.name = ""), SQECS_CONSTRAINT, "needs a name");
    REFUSED(TRACED(.name = "b", .phase = "later"), SQECS_CONSTRAINT, "b: no such phase: later");
    REFUSED(TRACED(.name = "b", .interval = -1), SQECS_CONSTRAINT, "interval");
    REFUSED(TRACED(.name = "b", .interval = 1e-12), SQECS_CONSTRAINT, "below the unit");
    REFUSED(TRACED(.name = "b", .every = -1), SQECS_CONSTRAINT, "every");
    REFUSED(TRACED(.name = "b", .interval = 1, .every = 2), SQECS_CONSTRAINT, "not both");
    REFUSED(TRACED(.name = "b", .sql = "SELECT 1"), SQECS_INVALID, "either");
    REFUSED(TRACED(.name = "b", .terms = {{12345, SQECS_READ}}), SQECS_INVALID, "system b: term 0");
    REFUSED(sqecs_system_define(fx.world, &(sqecs_system_desc){.name = "b", .sql = "SELECT 1"}),
            SQECS_INVALID, "connection");
    REFUSED(sqecs_run(fx.world, "b", 0, NULL), SQECS_NOT_FOUND, "no such system: b");
    REFUSED(sqecs_phase_remove(fx.world, "update"), SQECS_CONSTRAINT, "has the system a");
    MUST(sqecs_phase_remove(fx.world, "input"));
    REFUSED(sqecs_phase_remove(fx.world, "input"), SQECS_NOT_FOUND, "input");
    REFUSED(sqecs_tick(fx.world, NAN, 1), SQECS_INVALID, "dt");
    REFUSED(sqecs_tick(fx.world, 1, -1), SQECS_INVALID, "count");
    REFUSED(sqecs_tick(fx.world, 1e9, 100), SQECS_LIMIT, "414 years");
    cr_assert_str_eq(trace_of_ticks(1, 1), "a");
}

Test(schedule, an_interval_does_not_drift)
{
    MUST(TRACED(.name = "slow", .interval = 0.1));
    cr_assert_eq(strlen(trace_of_ticks(0.016, 374)), 59);
    cr_assert(last_dt == 0.1 && last_time == 5.9);
    cr_assert_eq(strlen(trace_of_ticks(0.016, 1)), 1);
}

Test(schedule, a_long_pause_is_not_caught_up_in_full)
{
    MUST(TRACED(.name = "fixed", .interval = 0.25));
    cr_assert_eq(strlen(trace_of_ticks(86400.125, 1)), SQECS_MAX_STEPS);
    cr_assert_eq(last_time, 86400);
    cr_assert_eq(strlen(trace_of_ticks(0.125, 1)), 1);
}

Test(schedule, a_phase_with_an_interval_repeats_as_a_whole)
{
    sqecs_phase_desc physics = {.name = "physics", .priority = 250, .interval = 1.0 / 120};
    MUST(sqecs_phase_define(fx.world, &physics));
    MUST(TRACED(.name = "draw", .phase = "render"));
    MUST(TRACED(.name = "pull", .phase = "physics"));
    MUST(TRACED(.name = "move", .phase = "physics"));
    MUST(TRACED(.name = "slow", .phase = "physics", .interval = 1.0 / 40));
    cr_assert_str_eq(trace_of_ticks(1.0 / 60, 2), "pmpmdpmspmd");
}

Test(schedule, every_gives_the_time_since_the_last_run)
{
    MUST(TRACED(.name = "third", .every = 3));
    cr_assert_str_eq(trace_of_ticks(1, 2), "");
    cr_assert_str_eq(trace_of_ticks(0.5, 1), "t");
    cr_assert_eq(last_dt, 2.5);
    cr_assert_str_eq(trace_of_ticks(0.5, 6), "tt");
    cr_assert_eq(last_dt, 1.5);
}

Test(schedule, one_system_runs_without_time_and_keeps_statistics)
{
    sqecs_entity *crowd = spawn_crowd(fx.mover, 10);
    MUST(sqecs_set_enabled(fx.world, crowd[9], false));
    MUST(TRACED(.name = "move", .callback = add_vectors,
                .terms = {{fx.position, SQECS_WRITE}, {fx.velocity, SQECS_READ}}));
    int64_t rows = 0;
    MUST(sqecs_run(fx.world, "Move", 1, &rows));
    cr_assert(rows == 9 && sqecs_world_tick(fx.world) == 0);
    MUST(sqecs_tick(fx.world, 1, 2));
    cr_assert(x_of(crowd[0]) == 3 && x_of(crowd[9]) == 0);
    sqecs_system_stats stats = {0};
    MUST(sqecs_system_statistics(fx.world, "move", &stats));
    cr_assert(stats.runs == 3 && stats.rows == 27 && stats.seconds > 0);
    cr_assert_str_eq(stats.engine, "c");
    free(crowd);
}

static sqecs_status tick_within(sqecs_batch *batch, size_t count, void *const *columns, void *name)
{
    leave_trace(batch, count, columns, name);
    return sqecs_tick(sqecs_batch_world(batch), 1, 1);
}

Test(schedule, a_failed_tick_is_undone_inside_a_transaction)
{
    free(spawn_crowd(fx.mover, 10));
    MUST(TRACED(.name = "move", .callback = add_vectors,
                .terms = {{fx.position, SQECS_WRITE}, {fx.velocity, SQECS_READ}}));
    MUST(TRACED(.name = "again", .callback = tick_within, .every = 3));
    MUST(sqecs_begin(fx.world));
    uint64_t before = state_hash();
    REFUSED(sqecs_tick(fx.world, 1, 5), SQECS_BUSY, "system again: a tick is not possible");
    cr_assert_eq(state_hash(), before);
    MUST(sqecs_commit(fx.world));
    REFUSED(sqecs_tick(fx.world, 1, 5), SQECS_BUSY, "again");
    cr_assert_eq(x_of(1024), 3);
}

static sqecs_status hand_over(sqecs_batch *batch, size_t count, void *const *columns, void *name)
{
    MUST(sqecs_system_remove(fx.world, "victim"));
    MUST(sqecs_system_remove(fx.world, name));
    MUST(TRACED(.name = "heir"));
    MUST(TRACED(.name = "other"));
    return leave_trace(batch, count, columns, name);
}

Test(schedule, a_system_may_remove_itself_and_define_others)
{
    MUST(TRACED(.name = "quitter", .callback = hand_over, .interval = 0.25));
    MUST(TRACED(.name = "victim"));
    cr_assert_str_eq(trace_of_ticks(1, 2), "qho");
}

Test(schedule, a_system_whose_table_was_dropped_fails_by_name)
{
    MUST(TRACED(.name = "thaw", .terms = {{fx.frozen, SQECS_REQUIRE}}));
    MUST(sqecs_component_drop(fx.world, fx.frozen));
    REFUSED(sqecs_tick(fx.world, 1, 1), SQECS_INVALID, "system thaw: term 0");
}

Test(schedule, a_definition_takes_over_the_timers_of_a_loaded_system)
{
    sqe_system saved = {.every = 5, .waited = 3, .enabled = true};
    MUST(sqe_blob_from_text(&fx.world->memory, "fifth", &saved.name));
    MUST(sqe_system_put(fx.world, SQE_NO_INDEX, &saved, NULL));
    sqecs_blob_release(saved.name);
    cr_assert_str_eq(trace_of_ticks(1, 9), "");
    REFUSED(sqecs_run(fx.world, "fifth", 0, NULL), SQECS_NOT_FOUND, "has not defined it");
    MUST(TRACED(.name = "fifth", .every = 5));
    cr_assert_str_eq(trace_of_ticks(1, 2), "f");
}

static sqecs_status roll_dice(sqecs_batch *batch, size_t count, void *const *columns, void *name)
{
    (void)name;
    (void)count;
    (void)columns;
    return sqecs_emit(fx.world, fx.hit,
                      &(int64_t){(int64_t)(sqecs_random(sqecs_batch_world(batch), 1) * 1e15)});
}

static sqecs_status expect_distinct(sqecs_world *world, size_t count, const void *events,
                                    void *seen)
{
    (void)world;
    const int64_t *rolls = events;
    for (size_t i = 0; i < count; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            cr_assert_neq(rolls[i], rolls[earlier]);
    *(size_t *)seen += count;
    return SQECS_OK;
}

Test(schedule, random_numbers_differ_by_system_step_seed_and_argument)
{
    double first = sqecs_random(fx.world, 1);
    cr_assert(first >= 0 && first < 1 && first == sqecs_random(fx.world, 1));
    cr_assert(first != sqecs_random(fx.world, 2) && first != sqecs_random2(fx.world, 1, 0));
    MUST(sqecs_config_set(fx.world, SQECS_SEED, 1));
    cr_assert_neq(sqecs_random(fx.world, 1), first);
    MUST(TRACED(.name = "a", .callback = roll_dice, .interval = 0.5));
    MUST(TRACED(.name = "b", .callback = roll_dice, .interval = 0.5));
    MUST(sqecs_tick(fx.world, 1, 1));
    size_t seen = 0;
    MUST(sqecs_each_event(fx.world, fx.hit, expect_distinct, &seen));
    cr_assert_eq(seen, 4);
    cr_assert(sqecs_wrap(-0.25, 0, 8) == 7.75 && sqecs_wrap(-1e-30, 0, 8) == 0);
    cr_assert(isnan(sqecs_wrap(1, 2, 2)));
}

Test(schedule, systems_and_phases_are_listed_described_and_changed)
{
    MUST(TRACED(.name = "a", .interval = 2));
    MUST(TRACED(.name = "b", .phase = "input", .disabled = true));
    cr_assert_str_eq(sqecs_system_next(fx.world, NULL), "a");
    cr_assert_str_eq(sqecs_system_next(fx.world, "A"), "b");
    cr_assert_null(sqecs_system_next(fx.world, "b"));
    cr_assert_null(sqecs_system_next(fx.world, "nothing"));
    cr_assert_str_eq(sqecs_phase_next(fx.world, "update"), "render");
    sqecs_phase_desc phase = {0};
    MUST(sqecs_phase_describe(fx.world, "RENDER", &phase));
    cr_assert_eq(phase.priority, 300);
    REFUSED(sqecs_phase_describe(fx.world, "none", &phase), SQECS_NOT_FOUND, "none");

    cr_assert_str_eq(trace_of_ticks(1, 1), "");
    sqecs_system_desc desc = {0};
    MUST(sqecs_system_describe(fx.world, "b", &desc));
    cr_assert(desc.disabled);
    cr_assert_str_eq(desc.phase, "input");
    desc.disabled = false;
    desc.phase = "render";
    MUST(sqecs_system_update(fx.world, &desc));
    MUST(sqecs_system_update(fx.world, &(sqecs_system_desc){.name = "a", .interval = 1}));
    cr_assert_str_eq(trace_of_ticks(1, 1), "aab");
    REFUSED(sqecs_system_update(fx.world, &(sqecs_system_desc){.name = "a", .sql = "SELECT 1"}),
            SQECS_INVALID, "keeps its callback");
    REFUSED(sqecs_system_describe(fx.world, "a", NULL), SQECS_INVALID, "NULL");
}
