/* When searches use the hash grid and when the trees, and that both find the same results. */
#include "spatial/partition.h"
#include "spatial_scene.h"
#include "world/catalog.h"
#include "world/spawn_order.h"

#include <criterion/criterion.h>
#include <stdlib.h>

TestSuite(spatial_grid, .timeout = 120);

static const sqe_spatial_partition *partition_of(const scene *s, sqecs_component index)
{
    const sqe_spatial *spatial = sqe_catalog_resolve(s->world, index)->attachment;
    return spatial->partitions;
}

static scene_point point_of_an_entity(scene *s)
{
    sqecs_entity entity = s->entities[scene_below(s, (uint32_t)s->count)];
    return *(const scene_point *)sqecs_get(s->world, entity, s->position);
}

Test(spatial_grid, searches_among_the_bodies_need_no_tree)
{
    static const scene_shape shapes[] = {SCENE_UNIFORM, SCENE_LATTICE, SCENE_CLUSTERS,
                                         SCENE_OUTLIERS, SCENE_LINE};
    for (size_t round = 0; round < 2 * SQE_COUNT_OF(shapes); round++) {
        scene *s = scene_create(shapes[round / 2], 2 + (int)(round % 2), round);
        scene_spawn(s, 3000);
        size_t found = 0;
        for (int i = 0; i < 60; i++)
            found += scene_compare_within(s, s->bodies, 3, point_of_an_entity(s)) +
                     scene_compare_nearest(s, s->bodies, 5, point_of_an_entity(s));
        cr_assert(found > 300);
        cr_assert_eq(partition_of(s, s->bodies)->forest.bodies_in_trees, 0, "round %zu", round);
        scene_destroy(s);
    }
}

Test(spatial_grid, searches_across_the_seam_need_no_tree)
{
    for (uint64_t round = 0; round < 10; round++) {
        scene *s = scene_create_wrapped(SCENE_UNIFORM, 2 + (int)(round % 2), round);
        scene_spawn(s, 3000);
        size_t found = 0;
        for (int i = 0; i < 60; i++) {
            scene_point point = scene_random_point(s);
            point.at[i % 2] = (i - 30) / 10.0;
            found += scene_compare_within(s, s->bodies, i % 4 ? 6 : 12, point) +
                     scene_compare_nearest(s, s->bodies, 5, point);
        }
        cr_assert(found > 400);
        cr_assert_eq(partition_of(s, s->bodies)->forest.bodies_in_trees, 0);
        scene_destroy(s);
    }
}

Test(spatial_grid, trees_are_built_once_grid_searches_keep_giving_up)
{
    scene *s = scene_create(SCENE_UNIFORM, 2, 1);
    scene_spawn(s, 3000);
    const sqe_forest *forest = &partition_of(s, s->bodies)->forest;
    for (int i = 0; i < 20; i++) {
        cr_assert_eq(scene_compare_nearest(s, s->bodies, 3, (scene_point){{1e6, i}}), 3);
        cr_assert(i > 0 || forest->bodies_in_trees == 0);
    }
    cr_assert_eq(forest->bodies_in_trees, forest->bodies.count);
    scene_destroy(s);
}

Test(spatial_grid, it_is_made_again_for_many_searches_but_not_for_each_single_write)
{
    scene *s = scene_create(SCENE_UNIFORM, 2, 2);
    scene_spawn(s, 5000);
    const sqe_spatial_partition *partition = partition_of(s, s->bodies);
    int grids = 0;
    for (size_t i = 0; i < 50; i++) {
        scene_point point = scene_random_point(s);
        SUCCEEDS(s->world, sqecs_set(s->world, s->entities[i], s->position, &point));
        scene_compare_within(s, s->bodies, 2, point);
        grids += partition->has_grid;
    }
    cr_assert_eq(grids, 3);
    for (int i = 0; i < 100; i++)
        scene_compare_within(s, s->bodies, 2, scene_random_point(s));
    cr_assert(partition->has_grid && partition->forest.removed > 0);
    scene_destroy(s);
}

Test(spatial_grid, it_outlasts_writes_that_move_no_member)
{
    scene *s = scene_create(SCENE_UNIFORM, 2, 3);
    scene_spawn(s, 5000);
    scene_compare_overlaps(s, s->marked_points, 0);
    scene_compare_within(s, s->marked_points, 5, scene_random_point(s));
    sqecs_entity *member = s->entities;
    while (!sqecs_get(s->world, *member, s->marked))
        member++;
    SUCCEEDS(s->world, sqecs_remove(s->world, *member, s->marked));
    SUCCEEDS(s->world, sqecs_add(s->world, *member, s->marked, NULL));
    cr_assert(scene_compare_within(s, s->marked_points, 20, scene_random_point(s)) > 0);
    cr_assert(partition_of(s, s->marked_points)->has_grid);
    scene_destroy(s);
}

/* Asserts that the ball's matches, from `*next` on, are the neighbours that a single search
 * finds. */
static void compare_matches(scene *s, const sqe_ball_matches *matches, size_t *next, size_t number,
                            const sqe_ball *ball)
{
    sqe_search search = {SQE_SEARCH_WITHIN, .radius = ball->radius,
                         .horizon = s->world->spawn_order->last};
    scene_point point;
    memcpy(search.point, ball->centre, sizeof search.point);
    memcpy(point.at, ball->centre, sizeof point.at);
    sqe_search_results results;
    sqe_search_results_init(&results);
    SUCCEEDS(s->world, sqe_spatial_find(s->world, sqe_catalog_resolve(s->world, s->bodies), &search,
                                        &results));
    sqe_neighbours alone = results.found;
    cr_assert_eq(alone.count, scene_compare_within(s, s->bodies, ball->radius, point));
    size_t first = *next;
    while (*next < matches->count && matches->balls[*next] == number)
        ++*next;
    size_t matched = 0;
    for (size_t i = 0; i < alone.count; i++)
        for (size_t m = first; m < *next; m++)
            matched += matches->entities[m] == (double)alone.items[i].entity &&
                       matches->distances[m] == alone.items[i].distance;
    cr_assert(matched == alone.count && *next - first == alone.count, "shape %d", s->shape);
    sqe_search_results_free(&s->world->memory, &results);
}

Test(spatial_grid, batched_searches_agree_with_brute_force)
{
    sqe_ball_matches *matches = malloc(sizeof *matches);
    for (int round = 0; round < 4 * SCENE_SHAPES; round++) {
        scene *s = (round % 4 < 2 ? scene_create : scene_create_wrapped)(
            (scene_shape)(round / 4), 2 + round % 2, 50 + (uint64_t)round);
        sqe_component *index = sqe_catalog_resolve(s->world, s->bodies);
        scene_spawn(s, round % 3 ? 2500 : 100);
        SUCCEEDS(s->world, sqe_spatial_prepare(s->world, index, SQE_SEARCH_WITHIN));
        sqe_ball balls[SQE_MAX_BATCH_BALLS];
        for (size_t i = 0; i < SQE_MAX_BATCH_BALLS; i++) {
            scene_point at = point_of_an_entity(s);
            balls[i] = (sqe_ball){{at.at[0], at.at[1], s->dimensions == 3 ? at.at[2] : 0},
                                  i % 8 ? scene_random_radius(s) * 6 : 0};
        }
        size_t found = 0;
        for (size_t first = 0, done = 0; first < SQE_MAX_BATCH_BALLS; first += SQE_MAX(done, 1U)) {
            done = sqe_spatial_search_batch(s->world, index, balls + first,
                                            SQE_MAX_BATCH_BALLS - first, matches);
            size_t next = 0;
            for (size_t i = 0; i < done; i++)
                compare_matches(s, matches, &next, i, &balls[first + i]);
            cr_assert_eq(next, matches->count);
            found += next;
        }
        cr_assert(found > 0, "round %d tests too little", round);
        scene_destroy(s);
    }
    free(matches);
}
