/* Searching from parallel callbacks, and listing an index as a term. tests/threads has the tests
 * for data races. */
#include "fixture.h"

FIXTURE_SUITE(spatial_parallel);

enum {
    CROWD = 3000
};

static sqecs_component places;

/* Entity i + 1 is at (i, 0). */
static void line_up(void)
{
    sqecs_spatial_desc desc = {.name = "places", .position = fx.position, .axes = {"x", "y"}};
    MUST(sqecs_spatial_define(fx.world, &desc, &places));
    for (int i = 0; i < CROWD; i++)
        MUST(sqecs_add(fx.world, spawn_placed((float)i), fx.velocity, NULL));
}

static sqecs_status store_count(sqecs_world *world, size_t count, const sqecs_neighbour *found,
                                void *place)
{
    (void)world, (void)found;
    *(float *)place = (float)count;
    return SQECS_OK;
}

/* Sets y in column 0 to the number of members within the radius of each entity's first place. */
static sqecs_status count_neighbours(sqecs_batch *batch, size_t count, void *const *columns,
                                     void *radius)
{
    vec3 *rows = columns[0];
    sqecs_status status = SQECS_OK;
    for (size_t i = 0; status == SQECS_OK && i < count; i++) {
        const double point[] = {(double)sqecs_batch_entities(batch)[i] - 1, 0};
        status = sqecs_within(sqecs_batch_world(batch), places, *(double *)radius, point,
                              store_count, &rows[i].y);
    }
    return status;
}

static float y_of(sqecs_entity entity, sqecs_component component)
{
    return ((const vec3 *)sqecs_get(fx.world, entity, component))->y;
}

static void expect_counts(sqecs_component component, int radius)
{
    for (int i = 0; i < CROWD; i++) {
        int left = i < radius ? i : radius;
        int right = CROWD - 1 - i < radius ? CROWD - 1 - i : radius;
        cr_assert_eq(y_of((sqecs_entity)i + 1, component), (float)(left + 1 + right));
    }
}

Test(spatial_parallel, an_index_that_is_not_written_need_not_be_listed)
{
    line_up();
    for (int threads = 1; threads <= 3; threads++) {
        double radius = threads == 2 ? 1 : 150 * threads;
        MUST(sqecs_config_set(fx.world, SQECS_THREADS, threads));
        MUST(sqecs_query(fx.world, &(sqecs_query_desc){.terms = {{fx.velocity, SQECS_WRITE}},
                                                       .callback = count_neighbours,
                                                       .context = &radius,
                                                       .parallel = true}));
        expect_counts(fx.velocity, (int)radius);
    }
}

static sqecs_query_desc count_into_positions(double *radius, bool parallel)
{
    return (sqecs_query_desc){.terms = {{fx.position, SQECS_WRITE}, {places, SQECS_READ}},
                              .callback = count_neighbours,
                              .context = radius,
                              .parallel = parallel};
}

Test(spatial_parallel, a_listed_index_stays_as_it_was_until_the_query_ends)
{
    line_up();
    double radius = 1;
    for (int threads = 0; threads <= 2; threads++) {
        sqecs_query_desc query = count_into_positions(&radius, threads > 0);
        MUST(sqecs_config_set(fx.world, SQECS_THREADS, threads ? threads : 1));
        MUST(sqecs_begin(fx.world));
        MUST(sqecs_query(fx.world, &query));
        expect_counts(fx.position, 1);
        float moved = 0;
        MUST(sqecs_within(fx.world, places, 1, (double[]){5, 3}, store_count, &moved));
        cr_assert_eq(moved, 3);
        MUST(sqecs_rollback(fx.world));
    }
}

Test(spatial_parallel, writing_the_positions_needs_the_index_as_a_term)
{
    line_up();
    double radius = 1;
    sqecs_query_desc query = count_into_positions(&radius, true);
    query.terms[1] = (sqecs_term){0};
    REFUSED(sqecs_query(fx.world, &query), SQECS_BUSY,
            "writes position, which the index places reads: list places as a term");
    query.terms[1] = (sqecs_term){places, SQECS_WRITE};
    REFUSED(sqecs_query(fx.world, &query), SQECS_INVALID, "which a term can only read");
    query.terms[1] = (sqecs_term){0};
    places = fx.velocity;
    REFUSED(sqecs_query(fx.world, &query), SQECS_INVALID, "velocity is of the kind component");
    places = 0;
    REFUSED(sqecs_query(fx.world, &query), SQECS_INVALID, "handle is 0");
}

Test(spatial_parallel, a_system_skips_disabled_members_unless_it_includes_them)
{
    line_up();
    double radius = 1;
    MUST(sqecs_set_enabled(fx.world, 11, false));
    sqecs_system_desc desc = {.name = "count",
                              .terms = {{fx.velocity, SQECS_WRITE}},
                              .callback = count_neighbours,
                              .context = &radius,
                              .parallel = true};
    MUST(sqecs_system_define(fx.world, &desc));
    MUST(sqecs_tick(fx.world, 1, 1));
    cr_assert_eq(y_of(10, fx.velocity), 2);
    desc.name = "count all";
    desc.include_disabled = true;
    MUST(sqecs_system_define(fx.world, &desc));
    MUST(sqecs_tick(fx.world, 1, 1));
    expect_counts(fx.velocity, 1);
}

static sqecs_status cast_along_the_line(sqecs_batch *batch, size_t count, void *const *columns,
                                        void *context)
{
    (void)count, (void)context;
    return sqecs_raycast(sqecs_batch_world(batch), places, 0, (double[]){0, 0},
                         (double[]){CROWD, 0}, store_count, &((vec3 *)columns[0])->z);
}

Test(spatial_parallel, a_failed_allocation_fails_the_search_and_leaves_the_index_usable)
{
    line_up();
    sqecs_query_desc query = count_into_positions(NULL, true);
    query.callback = cast_along_the_line;
    size_t failures = 0;
    for (sqecs_status status = SQECS_NOMEM; status != SQECS_OK; failures++) {
        fx.heap.fail_at = fx.heap.allocations + failures + 1;
        status = sqecs_query(fx.world, &query);
        fx.heap.fail_at = 0;
        if (status != SQECS_OK)
            REFUSED(status, SQECS_NOMEM, "out of memory");
    }
    cr_assert(failures > 3);
    cr_assert_eq(((const vec3 *)sqecs_get(fx.world, 1, fx.position))->z, CROWD);
}

static sqecs_status count_after_moving(sqecs_batch *batch, size_t count, void *const *columns,
                                       void *inner)
{
    vec3 *rows = columns[0];
    for (size_t i = 0; i < count; i++)
        rows[i].y = 50;
    return sqecs_query(sqecs_batch_world(batch), inner);
}

Test(spatial_parallel, a_nested_query_sees_what_the_outer_callback_has_written)
{
    line_up();
    for (sqecs_entity entity = 2; entity < 40; entity += 2)
        MUST(sqecs_add(fx.world, entity, fx.frozen, NULL));
    MUST(sqecs_config_set(fx.world, SQECS_THREADS, 2));
    double radius = 1;
    sqecs_query_desc inner = {.terms = {{fx.velocity, SQECS_WRITE}},
                              .callback = count_neighbours,
                              .context = &radius,
                              .parallel = true};
    MUST(sqecs_query(fx.world, &(sqecs_query_desc){.terms = {{fx.position, SQECS_WRITE},
                                                             {fx.frozen, SQECS_REQUIRE}},
                                                   .callback = count_after_moving,
                                                   .context = &inner}));
    cr_assert(y_of(11, fx.velocity) == 1 && y_of(100, fx.velocity) == 3);
}
