/* Searches against brute force, while the world changes in every way that it can. */
#include "spatial_scene.h"

#include <criterion/criterion.h>

TestSuite(spatial_search, .timeout = 240);

static size_t compare_all_overlaps(scene *s)
{
    size_t count = scene_compare_overlaps(s, s->bodies, 0);
    count += scene_compare_overlaps(s, s->marked_points, 0);
    count += scene_compare_overlaps(s, s->bodies, s->marked_points);
    return count + scene_compare_overlaps(s, s->marked_points, s->bodies);
}

static void grow_and_compare(scene *s, size_t last_growth)
{
    const size_t growth[] = {0, 1, 1, 17, 20, 150, last_growth};
    size_t pairs = 0;
    size_t neighbours = 0;
    for (size_t step = 0; step < sizeof growth / sizeof *growth; step++) {
        scene_spawn(s, growth[step]);
        pairs += compare_all_overlaps(s);
        for (int i = 0; i < 25; i++)
            neighbours += scene_compare_neighbours(s);
    }
    cr_assert(pairs > last_growth / 11 && neighbours > 100, "shape %d tests too little", s->shape);
    scene_destroy(s);
}

Test(spatial_search, every_shape_and_size_agrees_with_brute_force)
{
    for (int round = 0; round < SCENE_SHAPES * 2; round++)
        grow_and_compare(scene_create((scene_shape)(round / 2), 2 + round % 2, (uint64_t)round),
                         1100);
}

Test(spatial_search, every_shape_agrees_with_brute_force_on_a_torus)
{
    for (int round = 0; round < SCENE_SHAPES * 4; round += ROUND_STEP)
        grow_and_compare(
            scene_create_wrapped((scene_shape)(round / 4), 2 + round % 2, (uint64_t)round), 500);
}

static sqecs_status scatter_some(sqecs_batch *batch, size_t count, void *const *columns,
                                 void *context)
{
    (void)batch;
    scene *s = context;
    scene_point *points = columns[0];
    uint32_t one_in = scene_below(s, 2) ? 2 : 100;
    for (size_t i = 0; i < count; i++)
        if (scene_below(s, one_in) == 0)
            points[i] = scene_random_point(s);
    return SQECS_OK;
}

static sqecs_status change_one_entity(scene *s)
{
    sqecs_world *world = s->world;
    sqecs_entity entity = s->entities[scene_below(s, (uint32_t)s->count)];
    scene_point point = scene_random_point(s);
    double radius = scene_random_radius(s);
    if (!sqecs_alive(world, entity))
        return SQECS_OK;
    switch (scene_below(s, 9)) {
    case 0:
        return sqecs_destroy(world, entity);
    case 1:
        return sqecs_set(world, entity, s->body, &radius);
    case 2:
        return sqecs_remove(world, entity, scene_below(s, 2) ? s->body : s->position);
    case 3:
        return sqecs_get(world, entity, s->marked) ? sqecs_remove(world, entity, s->marked)
                                                   : sqecs_add(world, entity, s->marked, NULL);
    case 4:
        return sqecs_set_enabled(world, entity, !sqecs_enabled(world, entity));
    case 5:
        if (sqecs_get(world, entity, s->position))
            *(scene_point *)sqecs_get_mut(world, entity, s->position) = point;
        return SQECS_OK;
    default:
        return sqecs_set(world, entity, s->position, &point);
    }
}

static void change_at_random(scene *s)
{
    sqecs_query_desc scatter = {
        .terms = {{s->position, SQECS_WRITE}}, .callback = scatter_some, .context = s};
    uint32_t choice = scene_below(s, 40);
    if (choice == 0)
        SUCCEEDS(s->world, sqecs_query(s->world, &scatter));
    else if (choice < 8)
        scene_spawn(s, choice == 1 ? 30 : 1);
    else
        for (uint32_t i = choice == 8 ? 60 : 1; i > 0; i--)
            SUCCEEDS(s->world, change_one_entity(s));
}

static sqecs_status compare_in_system(sqecs_batch *batch, size_t count, void *const *columns,
                                      void *context)
{
    (void)batch;
    (void)count;
    (void)columns;
    scene *s = context;
    s->hides_disabled = true;
    scene_compare_neighbours(s);
    if (scene_below(s, 12) == 0)
        compare_all_overlaps(s);
    s->hides_disabled = false;
    return SQECS_OK;
}

static void change_and_compare(scene *s, int steps)
{
    for (int step = 0; step < steps; step++) {
        change_at_random(s);
        if (scene_below(s, 3) == 0)
            SUCCEEDS(s->world, sqecs_run(s->world, "compare", 0, NULL));
        else
            scene_compare_neighbours(s);
    }
}

Test(spatial_search, follows_writes_rollbacks_and_rewinds)
{
    for (int shape = 0; shape < SCENE_SHAPES + 3; shape += ROUND_STEP) {
        scene *s = (shape < SCENE_SHAPES ? scene_create : scene_create_wrapped)(
            (scene_shape)(shape % SCENE_SHAPES), 2 + shape % 2, 100 + (uint64_t)shape);
        sqecs_system_desc compare = {
            .name = "compare", .callback = compare_in_system, .context = s};
        SUCCEEDS(s->world, sqecs_system_define(s->world, &compare));
        scene_spawn(s, shape % 3 ? 200 : 1100);
        SUCCEEDS(s->world, sqecs_checkpoint(s->world, "start"));
        for (int round = 0; round < 6; round++) {
            SUCCEEDS(s->world, sqecs_begin(s->world));
            change_and_compare(s, 30);
            SUCCEEDS(s->world, round % 2 ? sqecs_rollback(s->world) : sqecs_commit(s->world));
            if (round == 2)
                SUCCEEDS(s->world, sqecs_rewind(s->world, "start"));
            cr_assert(compare_all_overlaps(s) > 0);
            SUCCEEDS(s->world, sqecs_check(s->world));
        }
        scene_destroy(s);
    }
}

Test(spatial_search, survives_losing_every_body_one_by_one)
{
    scene *s = scene_create(SCENE_UNIFORM, 2, 7);
    scene_spawn(s, 500);
    for (size_t i = 0; i < s->count; i++) {
        scene_compare_neighbours(s);
        SUCCEEDS(s->world, sqecs_destroy(s->world, s->entities[i]));
    }
    cr_assert_eq(scene_compare_nearest(s, s->bodies, 5, (scene_point){{0}}), 0);
    scene_destroy(s);
}

static sqecs_status move_and_look(sqecs_batch *batch, size_t count, void *const *columns,
                                  void *context)
{
    (void)batch;
    scene *s = context;
    scene_point *points = columns[0];
    for (size_t i = 0; i < count; i += 40) {
        points[i] = (scene_point){{1000 + scene_below(s, 1000000), 0, 0}};
        cr_assert(scene_compare_within(s, s->bodies, 0, points[i]) > 0);
    }
    /* No search follows this write while the page is still pinned. */
    points[count - 1] = (scene_point){{-1000, 0, 0}};
    return SQECS_OK;
}

Test(spatial_search, sees_what_a_running_callback_has_written)
{
    scene *s = scene_create(SCENE_UNIFORM, 2, 8);
    scene_spawn(s, 2500);
    sqecs_query_desc query = {.terms = {{s->position, SQECS_WRITE}, {s->body, SQECS_REQUIRE}},
                              .callback = move_and_look,
                              .context = s};
    SUCCEEDS(s->world, sqecs_query(s->world, &query));
    cr_assert(scene_compare_within(s, s->bodies, 0, (scene_point){{-1000, 0, 0}}) >= 3);
    scene_destroy(s);
}
