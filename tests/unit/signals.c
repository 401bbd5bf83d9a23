/* Talk between systems: events, tracked changes and observers. */
#include "fixture.h"

FIXTURE_SUITE(signals);

static sqecs_status sum_events(sqecs_world *world, size_t count, const void *events, void *sum)
{
    (void)world;
    for (size_t i = 0; i < count; i++)
        *(int64_t *)sum += ((const int64_t *)events)[i];
    return SQECS_OK;
}

static sqecs_status read_hits(sqecs_batch *batch, size_t count, void *const *columns, void *sum)
{
    (void)count;
    (void)columns;
    return sqecs_each_event(sqecs_batch_world(batch), fx.hit, sum_events, sum);
}

static sqecs_status emit_hits(sqecs_batch *batch, size_t count, void *const *columns, void *context)
{
    (void)count;
    (void)columns;
    (void)context;
    sqecs_status status = SQECS_OK;
    for (int64_t amount = 1; status == SQECS_OK && amount <= 1000; amount++)
        status = sqecs_emit(sqecs_batch_world(batch), fx.hit, &amount);
    return status;
}

static void define_reader(const char *name, int64_t priority, int64_t every, int64_t *sum)
{
    sqecs_system_desc reader = {.name = name,
                                .terms = {{fx.hit, SQECS_READ}},
                                .callback = read_hits,
                                .context = sum,
                                .priority = priority,
                                .every = every};
    MUST(sqecs_system_define(fx.world, &reader));
}

Test(signals, each_reader_sees_each_event_once_whatever_its_rate_or_place)
{
    int64_t sums[3] = {0};
    MUST(
        sqecs_system_define(fx.world, &(sqecs_system_desc){.name = "emit", .callback = emit_hits}));
    define_reader("before", -1, 1, &sums[0]);
    define_reader("after", 1, 1, &sums[1]);
    define_reader("seldom", 1, 4, &sums[2]);
    MUST(sqecs_emit(fx.world, fx.hit, &(int64_t){7}));
    MUST(sqecs_tick(fx.world, 1, 7));
    cr_assert_eq(sums[0], 7 + 6 * 500500);
    cr_assert_eq(sums[1], 7 + 7 * 500500);
    cr_assert_eq(sums[2], 7 + 4 * 500500);
    cr_assert_eq(sqecs_component_rows(fx.world, fx.hit), 3000);
    MUST(sqecs_system_enable(fx.world, "emit", false));
    MUST(sqecs_tick(fx.world, 1, 2));
    cr_assert(sums[0] == sums[1] && sums[1] == sums[2]);
    cr_assert_eq(sqecs_component_rows(fx.world, fx.hit), 0);
}

Test(signals, a_disabled_reader_keeps_no_events_and_an_undeclared_one_is_refused)
{
    int64_t sum = 0;
    define_reader("off", 0, 1, &sum);
    MUST(sqecs_system_enable(fx.world, "off", false));
    MUST(sqecs_emit(fx.world, fx.hit, NULL));
    MUST(sqecs_tick(fx.world, 1, 1));
    cr_assert_eq(sqecs_component_rows(fx.world, fx.hit), 0);
    MUST(sqecs_system_define(fx.world, &(sqecs_system_desc){.name = "sly", .callback = read_hits}));
    REFUSED(sqecs_tick(fx.world, 1, 1), SQECS_INVALID, "must list it among its terms");
    REFUSED(sqecs_emit(fx.world, fx.health, NULL), SQECS_INVALID, "event is needed");
}

static id_list changes[3];

static sqecs_status list_changes(sqecs_batch *batch, size_t count, void *const *columns,
                                 void *context)
{
    (void)batch;
    (void)count;
    (void)columns;
    (void)context;
    for (sqecs_change change = SQECS_ADDED; change <= SQECS_REMOVED; change++)
        MUST(sqecs_each_change(fx.world, fx.health, change, list_entity, &changes[change]));
    return SQECS_OK;
}

static sqecs_status cap_health(sqecs_batch *batch, size_t count, void *const *columns, void *cap)
{
    (void)batch;
    int64_t *hp = columns[0];
    for (size_t i = 0; i < count; i++)
        hp[i] = hp[i] < *(const int64_t *)cap ? hp[i] : *(const int64_t *)cap;
    return SQECS_OK;
}

static void cap_health_at(int64_t cap)
{
    sqecs_query_desc query = {
        .terms = {{fx.health, SQECS_WRITE}}, .callback = cap_health, .context = &cap};
    MUST(sqecs_query(fx.world, &query));
}

Test(signals, a_system_sees_the_values_that_came_to_differ_since_its_last_run)
{
    sqecs_entity *crowd = spawn_crowd(0, 5);
    MUST(sqecs_add_many(fx.world, 4, crowd, fx.health, (int64_t[]){10, 20, 30, 40}));
    sqecs_system_desc watcher = {.name = "watch", .callback = list_changes, .every = 2};
    MUST(sqecs_system_define(fx.world, &watcher));
    MUST(sqecs_tick(fx.world, 1, 4));
    EXPECT_IDS(&changes[SQECS_ADDED], 1, 2, 3, 4);
    EXPECT_IDS(&changes[SQECS_CHANGED], 1, 2, 3, 4);

    cap_health_at(30);
    MUST(sqecs_destroy(fx.world, 1));
    MUST(sqecs_tick(fx.world, 1, 1));
    *(int64_t *)sqecs_get_mut(fx.world, 2, fx.health) = 21;
    MUST(sqecs_add(fx.world, 5, fx.health, NULL));
    MUST(sqecs_tick(fx.world, 1, 3));
    EXPECT_IDS(&changes[SQECS_ADDED], 5);
    EXPECT_IDS(&changes[SQECS_CHANGED], 2, 4, 5);
    EXPECT_IDS(&changes[SQECS_REMOVED], 1);
    REFUSED(sqecs_each_change(fx.world, fx.position, SQECS_ADDED, list_entity, changes),
            SQECS_INVALID, "not tracked");
    free(crowd);
}

Test(signals, outside_a_system_changes_count_from_the_last_tick_and_obey_rollback)
{
    sqecs_entity *crowd = spawn_crowd(0, 2);
    MUST(sqecs_add_many(fx.world, 2, crowd, fx.health, (int64_t[]){10, 20}));
    MUST(sqecs_tick(fx.world, 1, 1));
    cap_health_at(15);
    MUST(sqecs_begin(fx.world));
    cap_health_at(5);
    MUST(sqecs_tick(fx.world, 1, 2));
    MUST(sqecs_rollback(fx.world));
    MUST(list_changes(NULL, 0, NULL, NULL));
    EXPECT_IDS(&changes[SQECS_CHANGED], 2);
    cr_assert_eq(changes[SQECS_ADDED].count, 0);
    free(crowd);
}

Test(signals, observers_hear_of_adds_and_of_values_that_differ)
{
    id_list added = {0};
    id_list set = {0};
    sqecs_observer_desc on_add = {
        .component = fx.health, .on_add = list_observed, .context = &added};
    sqecs_observer_desc on_set = {.component = fx.health, .on_set = list_observed, .context = &set};
    MUST(sqecs_observe(fx.world, &on_add));
    MUST(sqecs_observe(fx.world, &on_set));
    sqecs_entity *crowd = spawn_crowd(0, 3);
    MUST(sqecs_add_many(fx.world, 3, crowd, fx.health, (int64_t[]){10, 20, 30}));
    MUST(sqecs_clone(fx.world, 1, crowd));
    EXPECT_IDS(&added, 1, 2, 3, 4);
    MUST(sqecs_set(fx.world, 2, fx.health, &(int64_t){20}));
    MUST(sqecs_set(fx.world, 1, fx.health, &(int64_t){11}));
    cap_health_at(20);
    EXPECT_IDS(&set, 1, 3);
    MUST(sqecs_unobserve(fx.world, &on_set));
    REFUSED(sqecs_unobserve(fx.world, &on_set), SQECS_NOT_FOUND, "no such observer");
    cap_health_at(0);
    cr_assert_eq(set.count + added.count, 0);
    on_add.component = fx.velocity;
    MUST(sqecs_observe(fx.world, &on_add));
    MUST(sqecs_spawn_many(fx.world, fx.mover, 2, NULL));
    EXPECT_IDS(&added, 1024, 1025);
    free(crowd);
}

static void list_with_living_parent(sqecs_world *world, sqecs_entity entity, const void *row,
                                    void *list)
{
    cr_assert(entity == 2 || sqecs_get(world, sqecs_parent(world, entity), fx.position));
    list_observed(world, entity, row, list);
}

Test(signals, observers_of_a_removal_see_children_before_parents)
{
    id_list removed = {0};
    sqecs_observer_desc observer = {
        .component = fx.position, .on_remove = list_with_living_parent, .context = &removed};
    MUST(sqecs_observe(fx.world, &observer));
    for (int i = 0; i < 3; i++)
        spawn_placed(0);
    MUST(sqecs_set_parent(fx.world, 3, 2));
    MUST(sqecs_set_parent(fx.world, 1, 3));
    MUST(sqecs_destroy(fx.world, 2));
    EXPECT_IDS(&removed, 1, 3, 2);
}

static void heal_by(sqecs_world *world, sqecs_entity entity, const void *row, void *limit)
{
    int64_t hp = *(const int64_t *)row + 1;
    REFUSED(sqecs_tick(world, 1, 1), SQECS_BUSY, "observer");
    if (hp <= *(const int64_t *)limit)
        MUST(sqecs_set(world, entity, fx.health, &hp));
}

Test(signals, observers_may_answer_with_changes_but_not_for_ever)
{
    int64_t limit = 5;
    sqecs_entity entity = spawn_plain();
    sqecs_observer_desc observer = {
        .component = fx.health, .on_add = heal_by, .on_set = heal_by, .context = &limit};
    MUST(sqecs_observe(fx.world, &observer));
    MUST(sqecs_add(fx.world, entity, fx.health, &(int64_t){0}));
    cr_assert_eq(integer_of(entity, fx.health), 5);
    limit = INT64_MAX;
    REFUSED(sqecs_set(fx.world, entity, fx.health, NULL), SQECS_LIMIT, "times over");
    cr_assert_eq(integer_of(entity, fx.health), 5);
}

Test(signals, a_reader_that_is_enabled_again_passes_over_what_others_kept_alive)
{
    int64_t seen = 0;
    int64_t seen_rarely = 0;
    define_reader("reader", 0, 1, &seen);
    define_reader("rare", 0, 100, &seen_rarely);
    MUST(sqecs_system_enable(fx.world, "reader", false));
    for (int64_t amount = 1; amount <= 5; amount++) {
        MUST(sqecs_tick(fx.world, 1, 1));
        MUST(sqecs_emit(fx.world, fx.hit, &amount));
    }
    MUST(sqecs_system_enable(fx.world, "reader", true));
    MUST(sqecs_tick(fx.world, 1, 95));
    cr_assert(seen == 5 && seen_rarely == 15);
}
