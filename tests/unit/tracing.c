/* Checkpoints, differences and the trace, from C. */
#include "fixture.h"

#include <stdio.h>

FIXTURE_SUITE(tracing);

typedef struct transcript {
    char text[1000];
} transcript;

static double number_of(sqecs_value value)
{
    return value.type == SQECS_FLOAT64 ? value.real : (double)value.integer;
}

static sqecs_status note_difference(const sqecs_difference *difference, void *context)
{
    char *text = ((transcript *)context)->text;
    size_t used = strlen(text);
    snprintf(text + used, sizeof(transcript) - used, "%d %s %c%s.%s %g>%g; ", (int)difference->tick,
             difference->system ? difference->system : "-", "+~-"[difference->change],
             difference -> component, difference -> field ? difference -> field : "",
             number_of(difference->before), number_of(difference->after));
    return SQECS_OK;
}

static void expect_trace(const char *expected)
{
    transcript found = {""};
    MUST(sqecs_each_trace(fx.world, note_difference, &found));
    cr_expect_str_eq(found.text, expected);
    MUST(sqecs_clear_trace(fx.world));
}

static sqecs_status push_and_freeze(sqecs_batch *batch, size_t count, void *const *columns,
                                    void *fails)
{
    for (size_t i = 0; i < count; i++)
        ((vec3 *)columns[0])[i].x += 1;
    if (*(const bool *)fails)
        return sqecs_fail(sqecs_batch_world(batch), "on purpose");
    return sqecs_set(sqecs_batch_world(batch), sqecs_batch_entities(batch)[0], fx.frozen, NULL);
}

Test(tracing, each_call_and_each_system_has_its_changes)
{
    bool fails = false;
    size_t watched = 0;
    sqecs_entity hero = spawn_placed(1);
    sqecs_entity other = spawn_placed(1);
    MUST(sqecs_system_define(fx.world, &(sqecs_system_desc){.name = "push",
                                                            .terms = {{fx.position, SQECS_WRITE}},
                                                            .callback = push_and_freeze,
                                                            .context = &fails}));
    MUST(sqecs_watch(fx.world, hero, true, &watched));
    cr_assert(watched == 1);
    MUST(sqecs_set(fx.world, hero, fx.position, &(vec3){2, 0, 0}));
    MUST(sqecs_set(fx.world, hero, fx.position, &(vec3){3, 0, 0}));
    MUST(sqecs_set(fx.world, other, fx.position, &(vec3){3, 0, 0}));
    ((vec3 *)sqecs_get_mut(fx.world, hero, fx.position))->y = 5;
    MUST(sqecs_tick(fx.world, 1, 1));
    expect_trace("0 - ~position.x 1>2; 0 - ~position.x 2>3; 0 - ~position.y 0>5; "
                 "1 push ~position.x 3>4; 1 push +frozen. 0>0; ");

    MUST(sqecs_begin(fx.world));
    MUST(sqecs_tick(fx.world, 1, 1));
    MUST(sqecs_rollback(fx.world));
    expect_trace("");

    fails = true;
    REFUSED(sqecs_tick(fx.world, 1, 1), SQECS_FAILED, "on purpose");
    expect_trace("2 push ~position.x 4>5; ");

    MUST(sqecs_watch(fx.world, hero, false, &watched));
    cr_assert(watched == 0);
    MUST(sqecs_destroy(fx.world, hero));
    expect_trace("");
    REFUSED(sqecs_watch(fx.world, hero, true, NULL), SQECS_CONSTRAINT, "not alive");
    REFUSED(sqecs_each_trace(fx.world, NULL, NULL), SQECS_INVALID, "NULL");
}

Test(tracing, lack_of_memory_neither_loses_nor_repeats_a_change)
{
    sqecs_entity hero = spawn_placed(0);
    MUST(sqecs_watch(fx.world, hero, true, NULL));
    size_t failures = 0;
    for (int round = 1; round < 12; round++) {
        transcript unread = {""};
        char expected[100];
        MUST(sqecs_set(fx.world, hero, fx.position, &(vec3){(float)round, (float)round, 0}));
        fx.heap.fail_at = fx.heap.allocations + (size_t)round;
        failures += sqecs_each_trace(fx.world, note_difference, &unread) == SQECS_NOMEM;
        fx.heap.fail_at = 0;
        snprintf(expected, sizeof expected, "0 - ~position.x %d>%d; 0 - ~position.y %d>%d; ",
                 round - 1, round, round - 1, round);
        expect_trace(expected);
    }
    cr_assert(failures >= 3 && failures < 11, "%zu failures", failures);
}

static sqecs_status note_checkpoint(const char *name, int64_t tick, void *context)
{
    char *text = ((transcript *)context)->text;
    size_t used = strlen(text);
    snprintf(text + used, sizeof(transcript) - used, "%s@%d ", name, (int)tick);
    REFUSED(sqecs_forget(fx.world, name), SQECS_BUSY, "not possible");
    return SQECS_OK;
}

static sqecs_status refuse_difference(const sqecs_difference *difference, void *context)
{
    (void)context;
    return sqecs_fail(fx.world, difference->component);
}

Test(tracing, checkpoints_are_listed_and_compared)
{
    transcript found = {""};
    sqecs_entity hero = spawn_placed(1);
    MUST(sqecs_checkpoint(fx.world, "first"));
    MUST(sqecs_set(fx.world, hero, fx.position, &(vec3){2, 0, 0}));
    MUST(sqecs_tick(fx.world, 1, 3));
    MUST(sqecs_checkpoint(fx.world, "second"));
    MUST(sqecs_add(fx.world, hero, fx.health, NULL));
    MUST(sqecs_each_checkpoint(fx.world, note_checkpoint, &found));
    MUST(sqecs_each_difference(fx.world, "first", "second", note_difference, &found));
    MUST(sqecs_each_difference(fx.world, "second", NULL, note_difference, &found));
    cr_expect_str_eq(found.text, "first@0 second@3 3 - ~position.x 1>2; 3 - +health.hp 0>100; ");
    REFUSED(sqecs_each_difference(fx.world, "third", NULL, note_difference, &found),
            SQECS_NOT_FOUND, "third");
    REFUSED(sqecs_each_difference(fx.world, "first", NULL, refuse_difference, NULL), SQECS_FAILED,
            "position");
}

static sqecs_status check_cell_key(const sqecs_difference *difference, void *visits)
{
    ++*(int *)visits;
    cr_expect(difference->key_count == 2 && difference->key[0].integer == 3 &&
              difference->key[1].integer == 4 && !difference->entity);
    return SQECS_OK;
}

Test(tracing, a_cell_has_its_coordinates_as_its_key)
{
    static const sqecs_field height = {.name = "height", .type = SQECS_INT64};
    sqecs_component map = 0;
    int visits = 0;
    MUST(sqecs_grid_define(fx.world,
                           &(sqecs_grid_desc){.name = "map",
                                              .axes = {{"x", 10}, {"y", 10}},
                                              .size = sizeof(int64_t),
                                              .fields = &height,
                                              .field_count = 1},
                           &map));
    MUST(sqecs_checkpoint(fx.world, "flat"));
    MUST(sqecs_grid_set(fx.world, map, 3, 4, 0, &(int64_t){9}));
    MUST(sqecs_each_difference(fx.world, "flat", NULL, check_cell_key, &visits));
    cr_assert(visits == 1);
}
