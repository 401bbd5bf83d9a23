/* Which definitions and calls a spatial index accepts, and that it avoids needless work. */
#include "spatial/partition.h"
#include "spatial_scene.h"
#include "world/catalog.h"

#include <criterion/criterion.h>
#include <stdlib.h>

TestSuite(spatial_index, .timeout = 120);

static void assert_wrapped_refused(scene *s, sqecs_spatial_desc desc, const double *wrap,
                                   const char *words)
{
    cr_assert(sqecs_spatial_define_wrapped(s->world, &desc, wrap, NULL) != SQECS_OK, "%s", words);
    cr_assert(strstr(sqecs_message(s->world), words), "%s", sqecs_message(s->world));
}

static void assert_refused(scene *s, sqecs_spatial_desc desc, const char *words)
{
    assert_wrapped_refused(s, desc, NULL, words);
}

Test(spatial_index, bad_definitions_are_refused_with_the_cause)
{
    scene *s = scene_create(SCENE_UNIFORM, 2, 1);
    const sqecs_spatial_desc good = {.name = "more", .position = s->position, .axes = {"x", "y"}};
    sqecs_spatial_desc bad = good;
    bad.axes[1] = NULL;
    assert_refused(s, bad, "two or three axes");
    bad.axes[1] = "w";
    assert_refused(s, bad, "position has no field w");
    bad.axes[1] = "X";
    assert_refused(s, bad, "X is given twice");
    bad = good;
    bad.body = s->body;
    assert_refused(s, bad, "radius");
    bad = good;
    bad.required_count = 1;
    assert_refused(s, bad, "NULL");
    bad.required = &s->bodies;
    assert_refused(s, bad, "bodies is of the kind spatial");
    assert_wrapped_refused(s, good, (double[]){1, NAN}, "wrap gives y the size NaN");
    bad = good;
    bad.position = 0;
    assert_refused(s, bad, "handle");
    bad = good;
    bad.name = "body";
    assert_refused(s, bad, "body is of the kind component");
    bad.name = "bodies";
    assert_refused(s, bad, "bodies exists with other");
    cr_assert_eq(sqecs_component_find(s->world, "more"), 0);
    scene_destroy(s);
}

Test(spatial_index, an_equal_definition_binds_and_parts_outlive_the_index)
{
    scene *s = scene_create(SCENE_UNIFORM, 2, 2);
    sqecs_spatial_desc same = {.name = "BODIES",
                               .position = s->position,
                               .axes = {"X", "Y"},
                               .body = s->body,
                               .radius = "Radius",
                               .required = &s->position,
                               .required_count = 1};
    sqecs_component bound = 0;
    SUCCEEDS(s->world, sqecs_spatial_define(s->world, &same, &bound));
    cr_assert_eq(bound, s->bodies);
    SUCCEEDS(s->world, sqecs_spatial_define_wrapped(s->world, &same, (double[]){0, 0}, NULL));
    assert_wrapped_refused(s, same, (double[]){10, 0}, "another wrap");
    scene_spawn(s, 100);
    cr_assert_eq(sqecs_component_rows(s->world, bound), sqecs_component_rows(s->world, s->body));
    cr_assert_eq(sqecs_component_drop(s->world, s->body), SQECS_BUSY);

    scene_compare_overlaps(s, s->bodies, 0);
    SUCCEEDS(s->world, sqecs_begin(s->world));
    SUCCEEDS(s->world, sqecs_component_drop(s->world, s->bodies));
    cr_assert_eq(sqecs_overlaps(s->world, s->bodies, 0, NULL, NULL), SQECS_INVALID);
    SUCCEEDS(s->world, sqecs_component_drop(s->world, s->body));
    SUCCEEDS(s->world, sqecs_rollback(s->world));
    cr_assert(scene_compare_overlaps(s, s->bodies, 0) > 0);
    scene_destroy(s);
}

static sqecs_status keep_first_overlap(sqecs_world *world, size_t count, const sqecs_overlap *found,
                                       void *kept)
{
    (void)world;
    cr_assert_eq(count, 1);
    *(sqecs_overlap *)kept = found[0];
    return SQECS_OK;
}

/* Asserts that two balls 13 apart, with radii 6 and 7, overlap when their fields have this type. */
static void assert_type_is_read(sqecs_type type)
{
    sqecs_world *world = NULL;
    cr_assert_eq(sqecs_world_create(NULL, &world), SQECS_OK);
    const sqecs_field fields[] = {
        {"x", type, 0, 0, 0}, {"y", type, 8, 0, 0}, {"z", type, 16, 0, 0}, {"r", type, 24, 0, 0}};
    sqecs_component_desc ball = {.name = "ball", .size = 32, .fields = fields, .field_count = 4};
    sqecs_spatial_desc balls = {.name = "balls", .axes = {"x", "y", "z"}, .radius = "r"};
    sqecs_component index = 0;
    SUCCEEDS(world, sqecs_component_define(world, &ball, &balls.position));
    balls.body = balls.position;
    SUCCEEDS(world, sqecs_spatial_define(world, &balls, &index));

    int64_t origin = type >= SQECS_UINT32 && type <= SQECS_UINT8 ? 120 : -2;
    const int64_t numbers[2][4] = {{origin, origin, origin, 6},
                                   {origin + 3, origin + 4, origin + 12, 7}};
    const sqecs_field *stored = sqe_catalog_resolve(world, balls.position)->layout.fields;
    for (sqecs_entity entity = 1; entity <= 2; entity++) {
        int64_t row[4] = {0};
        for (int f = 0; f < 4; f++)
            SUCCEEDS(world, sqe_field_write(&world->memory, &stored[f], row,
                                            sqe_integer(numbers[entity - 1][f])));
        SUCCEEDS(world, sqecs_spawn_at(world, entity));
        SUCCEEDS(world, sqecs_add(world, entity, balls.position, row));
    }
    sqecs_overlap found = {0};
    SUCCEEDS(world, sqecs_overlaps(world, index, 0, keep_first_overlap, &found));
    cr_assert(found.a == 1 && found.b == 2 && found.distance == 13, "type %d", type);
    sqecs_world_destroy(world);
}

Test(spatial_index, every_numeric_type_is_accepted)
{
    for (int type = SQECS_INT64; type <= SQECS_FLOAT32; type++)
        if (type != SQECS_BOOL)
            assert_type_is_read((sqecs_type)type);
}

static sqecs_status destroy_and_fail(sqecs_world *world, size_t count, const sqecs_neighbour *found,
                                     void *destroyed)
{
    (void)count;
    *(sqecs_entity *)destroyed = found->entity;
    SUCCEEDS(world, sqecs_destroy(world, found->entity));
    cr_assert(sqecs_alive(world, found->entity));
    return sqecs_fail(world, "enough");
}

Test(spatial_index, a_callbacks_changes_wait_and_its_failure_is_returned)
{
    scene *s = scene_create(SCENE_UNIFORM, 2, 3);
    scene_spawn(s, 10);
    sqecs_entity destroyed = 0;
    const double origin[] = {0, 0};
    cr_assert_eq(sqecs_nearest(s->world, s->bodies, 1, origin, destroy_and_fail, &destroyed),
                 SQECS_FAILED);
    cr_assert_str_eq(sqecs_message(s->world), "enough");
    cr_assert(destroyed && !sqecs_alive(s->world, destroyed));
    cr_assert_eq(sqecs_nearest(s->world, s->bodies, 1, NULL, destroy_and_fail, NULL),
                 SQECS_INVALID);
    cr_assert_eq(sqecs_within(s->world, s->body, 1, origin, destroy_and_fail, NULL), SQECS_INVALID);
    scene_destroy(s);
}

static const sqe_forest *forest_of(const scene *s)
{
    const sqe_spatial *spatial = sqe_catalog_resolve(s->world, s->bodies)->attachment;
    return &spatial->partitions[0].forest;
}

Test(spatial_index, single_writes_do_not_rebuild_the_large_tree)
{
    scene *s = scene_create(SCENE_UNIFORM, 2, 4);
    scene_spawn(s, 5000);
    SUCCEEDS(s->world, sqecs_check(s->world));
    const sqe_forest *forest = forest_of(s);
    uint32_t large = forest->bodies_in_trees;
    for (size_t i = 0, moved = 0; moved < 200; i++) {
        if (!sqecs_get(s->world, s->entities[i], s->body))
            continue;
        scene_point point = scene_random_point(s);
        SUCCEEDS(s->world, sqecs_set(s->world, s->entities[i], s->position, &point));
        scene_compare_within(s, s->bodies, 0, point);
        cr_assert(forest->trees[1].first_body == large && forest->removed == ++moved);
        cr_assert(forest->tree_count <= 4);
    }
    scene_destroy(s);
}

/* How many leaves a search for each body's own centre would have to open, in all. */
static size_t leaves_over_centres(const sqe_forest *forest)
{
    size_t count = 0;
    for (size_t n = 0; n < forest->nodes.count; n++) {
        const sqe_node *node = &forest->nodes.items[n];
        for (size_t b = 0; sqe_node_is_leaf(node) && b < forest->bodies.count; b++)
            count += sqe_squared_distance_to_box(forest->bodies.items[b].at, &node->box,
                                                 SQE_FLAT_3D) == 0;
    }
    return count;
}

Test(spatial_index, leaves_stay_apart_however_the_bodies_lie)
{
    static const scene_shape shapes[] = {SCENE_UNIFORM, SCENE_CLUSTERS, SCENE_OUTLIERS,
                                         SCENE_EVERY_SCALE, SCENE_LINE};
    for (size_t i = 0; i < SQE_COUNT_OF(shapes); i++) {
        scene *s = scene_create(shapes[i], 2, 5);
        scene_spawn(s, 3000);
        SUCCEEDS(s->world, sqecs_check(s->world));
        cr_assert_eq(leaves_over_centres(forest_of(s)), forest_of(s)->bodies.count, "shape %d",
                     shapes[i]);
        scene_destroy(s);
    }
}

static sqecs_status count_overlaps(sqecs_world *world, size_t count, const sqecs_overlap *found,
                                   void *counted)
{
    (void)world;
    (void)found;
    *(size_t *)counted = count;
    return SQECS_OK;
}

static void *allocate_until_spent(void *budget, size_t size)
{
    return (*(int *)budget)-- > 0 ? malloc(size) : NULL;
}

/* Searches with `budget` allocations, and then with no limit. Returns whether the budget
 * sufficed. */
static bool search_on_budget(scene *s, int budget)
{
    sqecs_allocator *allocator = &s->world->memory.allocator;
    sqecs_allocator unlimited = *allocator;
    *allocator = (sqecs_allocator){allocate_until_spent, unlimited.release, &budget};
    size_t count = 0;
    sqecs_status status = sqecs_overlaps(s->world, s->bodies, 0, count_overlaps, &count);
    *allocator = unlimited;
    size_t expected = scene_compare_overlaps(s, s->bodies, 0);
    cr_assert(status == SQECS_OK ? count == expected : status == SQECS_NOMEM && count == 0);
    return status == SQECS_OK;
}

Test(spatial_index, a_failed_allocation_leaves_it_usable)
{
    bool sufficed = false;
    int budget = 0;
    for (; !sufficed; budget++) {
        scene *s = scene_create(SCENE_CLUSTERS, 2, 6);
        scene_spawn(s, 300);
        sufficed = search_on_budget(s, budget);
        scene_spawn(s, 300);
        sufficed &= search_on_budget(s, budget);
        scene_destroy(s);
    }
    cr_assert(budget > 10);
}
