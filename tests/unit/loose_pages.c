/* Pages in which rows kept moving, through the calls that take short cuts and through queries. */
#include "fixture.h"
#include "world/catalog.h"
#include "world/component.h"

#include <stdlib.h>

FIXTURE_SUITE(loose_pages);

enum {
    CROWD = 2 * SQE_PAGE_SLOTS
};

static const sqe_page *second_page_of(sqecs_component component)
{
    return sqe_table_page(&sqe_catalog_resolve(fx.world, component)->rows, 1);
}

/* Gives and takes velocities at random. `speeds` follows, with 0 for none. */
static void churn(const sqecs_entity *crowd, float *speeds, uint64_t *random, uint32_t percent)
{
    for (int step = 0; step < 3 * CROWD; step++) {
        uint32_t i = random_below(random, CROWD);
        MUST(sqecs_remove(fx.world, crowd[i], fx.velocity));
        speeds[i] = random_below(random, 100) < percent ? (float)(1 + random_below(random, 99)) : 0;
        if (speeds[i] != 0)
            MUST(sqecs_add(fx.world, crowd[i], fx.velocity, &(vec3){speeds[i], 0, 0}));
    }
}

static sqecs_status sum_speeds(size_t count, const sqecs_entity *entities, const void *rows,
                               void *sum)
{
    for (size_t i = 0; i < count; i++)
        *(double *)sum += (double)entities[i] * ((const vec3 *)rows)[i].x;
    return SQECS_OK;
}

Test(loose_pages, are_read_rightly_whether_or_not_a_query_may_close_them)
{
    static float speeds[CROWD];
    static float places[CROWD];
    uint64_t random = 1;
    sqecs_entity *crowd = spawn_crowd(0, CROWD);
    for (size_t i = 0; i < CROWD; i++)
        MUST(sqecs_add(fx.world, crowd[i], fx.position, &(vec3){0}));
    for (uint32_t round = 0; round < 8; round++) {
        churn(crowd, speeds, &random, 99 - round * 7);
        cr_assert(second_page_of(fx.velocity)->loose);
        sqecs_view *view = NULL;
        if (round % 2)
            MUST(sqecs_view_open(fx.world, NULL, &view));
        MUST(sqecs_query(fx.world, &(sqecs_query_desc){.terms = {{fx.position, SQECS_WRITE},
                                                                 {fx.velocity, SQECS_READ}},
                                                       .callback = add_vectors}));
        cr_assert_eq(second_page_of(fx.velocity)->loose != 0, view != NULL);

        double expected = 0;
        for (size_t i = 0; i < CROWD; i++) {
            places[i] += speeds[i];
            expected += (double)crowd[i] * speeds[i];
            cr_assert_eq(x_of(crowd[i]), places[i]);
        }
        double sum = 0;
        if (view) {
            MUST(sqecs_view_each(view, fx.velocity, sum_speeds, &sum));
            cr_assert_eq(sum, expected);
            sqecs_view_close(view);
        }
    }
    free(crowd);
}

Test(loose_pages, come_back_large_only_right_after_a_wave)
{
    sqecs_entity *crowd = spawn_crowd(0, CROWD);
    for (size_t i = 0; i < CROWD; i++)
        MUST(sqecs_add(fx.world, crowd[i], fx.velocity, NULL));
    for (size_t i = 0; i < CROWD; i++)
        MUST(sqecs_remove(fx.world, crowd[i], fx.velocity));
    cr_assert_null(second_page_of(fx.velocity));

    sqecs_entity one = crowd[SQE_PAGE_SLOTS + 1];
    MUST(sqecs_add(fx.world, one, fx.velocity, NULL));
    cr_assert_eq(second_page_of(fx.velocity)->capacity, SQE_PAGE_SLOTS);
    MUST(sqecs_remove(fx.world, one, fx.velocity));
    MUST(sqecs_add(fx.world, one, fx.velocity, NULL));
    cr_assert_lt(second_page_of(fx.velocity)->capacity, SQE_GROUP_SLOTS);
    free(crowd);
}
