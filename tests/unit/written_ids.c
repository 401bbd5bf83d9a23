/* ENTITY fields that a callback writes through its arrays. */
#include "fixture.h"

enum {
    CROWD = 3000,
    AIMING = 2000,
    FIRST_TARGET = 7,
    SECOND_TARGET = 8,
    DEAD = 9999
};

static void open_aiming_crowd(void)
{
    fixture_open();
    sqecs_entity *crowd = spawn_crowd(0, CROWD);
    MUST(sqecs_add_many(fx.world, CROWD, crowd, fx.target, NULL));
    MUST(sqecs_set(fx.world, AIMING, fx.target, &(sqecs_entity){FIRST_TARGET}));
    free(crowd);
}

TestSuite(written_ids, .init = open_aiming_crowd, .fini = fixture_close, .timeout = 120);

static void expect_aiming_at(sqecs_entity target, size_t count)
{
    id_list found = {0};
    MUST(sqecs_each_equal(fx.world, fx.target, "id", &target, list_entity, &found));
    cr_assert(found.count == count && (!count || found.ids[0] == AIMING));
}

/* Returns the target of AIMING, if the batch has it. */
static sqecs_entity *aim_in(sqecs_batch *batch, size_t count, void *const *columns)
{
    const sqecs_entity *entities = sqecs_batch_entities(batch);
    for (size_t i = 0; i < count; i++)
        if (entities[i] == AIMING)
            return (sqecs_entity *)columns[0] + i;
    return NULL;
}

static sqecs_status aim_at(sqecs_batch *batch, size_t count, void *const *columns, void *target)
{
    sqecs_entity *aim = aim_in(batch, count, columns);
    if (aim)
        *aim = *(sqecs_entity *)target;
    return SQECS_OK;
}

static void run_query(sqecs_batch_fn callback, sqecs_entity target, bool parallel)
{
    sqecs_query_desc query = {.terms = {{fx.target, SQECS_WRITE}, {fx.frozen, SQECS_EXCLUDE}},
                              .callback = callback,
                              .context = &target,
                              .parallel = parallel};
    MUST(sqecs_query(fx.world, &query));
}

Test(written_ids, a_new_id_is_indexed_and_a_dead_one_cleared_by_every_route)
{
    MUST(sqecs_config_set(fx.world, SQECS_THREADS, 2));
    for (int route = 0; route < 4; route++) {
        for (sqecs_entity entity = 1; route == 2 && entity <= CROWD; entity += 2)
            MUST(sqecs_add(fx.world, entity, fx.frozen, NULL));
        run_query(aim_at, SECOND_TARGET, route % 2);
        run_query(aim_at, SECOND_TARGET, route % 2);
        expect_aiming_at(FIRST_TARGET, 0);
        expect_aiming_at(SECOND_TARGET, 1);
        run_query(aim_at, DEAD, route % 2);
        cr_assert_eq(integer_of(AIMING, fx.target), 0);
        expect_aiming_at(SECOND_TARGET, 0);
    }
    run_query(aim_at, SECOND_TARGET, false);
    MUST(sqecs_destroy(fx.world, SECOND_TARGET));
    cr_assert_eq(integer_of(AIMING, fx.target), 0);
}

static sqecs_status aim_look_and_aim_back(sqecs_batch *batch, size_t count, void *const *columns,
                                          void *target)
{
    aim_at(batch, count, columns, target);
    if (aim_in(batch, count, columns))
        expect_aiming_at(*(sqecs_entity *)target, 1);
    return aim_at(batch, count, columns, &(sqecs_entity){FIRST_TARGET});
}

Test(written_ids, an_index_that_saw_a_passing_id_forgets_it)
{
    run_query(aim_look_and_aim_back, SECOND_TARGET, false);
    expect_aiming_at(FIRST_TARGET, 1);
    expect_aiming_at(SECOND_TARGET, 0);
}

static sqecs_status aim_by_pointer(sqecs_batch *batch, size_t count, void *const *columns,
                                   void *target)
{
    (void)count;
    (void)columns;
    if (sqecs_batch_entities(batch)[0] == 1024)
        *(sqecs_entity *)sqecs_get_mut(fx.world, AIMING, fx.target) = *(sqecs_entity *)target;
    return SQECS_OK;
}

Test(written_ids, a_row_of_the_same_page_outside_the_batch_may_be_written_too)
{
    MUST(sqecs_add(fx.world, AIMING, fx.frozen, NULL));
    expect_aiming_at(FIRST_TARGET, 1);
    run_query(aim_by_pointer, SECOND_TARGET, false);
    expect_aiming_at(SECOND_TARGET, 1);
    run_query(aim_by_pointer, DEAD, false);
    cr_assert_eq(integer_of(AIMING, fx.target), 0);
}
