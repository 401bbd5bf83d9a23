#include "spatial_scene.h"

#include "base/hash.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

static scene *create_scene(scene_shape shape, int dimensions, uint64_t seed, const double *wrap)
{
    static const sqecs_field axes[] = {{"x", SQECS_FLOAT64, 0, 0, 0},
                                       {"y", SQECS_FLOAT64, 8, 0, 0},
                                       {"z", SQECS_FLOAT64, 16, 0, 0}};
    static const sqecs_field radius = {"radius", SQECS_FLOAT64, 0, 0, 0};
    scene *s = calloc(1, sizeof *s);
    cr_assert(s && sqecs_world_create(NULL, &s->world) == SQECS_OK);
    s->shape = shape;
    s->dimensions = dimensions;
    s->random = seed;
    sqecs_component_desc position = {
        .name = "position", .size = sizeof(scene_point), .fields = axes, .field_count = 3};
    sqecs_component_desc body = {
        .name = "body", .size = sizeof(double), .fields = &radius, .field_count = 1};
    sqecs_component_desc marked = {.name = "marked"};
    SUCCEEDS(s->world, sqecs_component_define(s->world, &position, &s->position));
    SUCCEEDS(s->world, sqecs_component_define(s->world, &body, &s->body));
    SUCCEEDS(s->world, sqecs_component_define(s->world, &marked, &s->marked));

    sqecs_spatial_desc bodies = {
        .name = "bodies", .position = s->position, .axes = {"x", "y", dimensions > 2 ? "z" : NULL}};
    for (int axis = 0; axis < dimensions; axis++)
        s->wrap[axis] = wrap[axis];
    sqecs_spatial_desc points = bodies;
    bodies.body = s->body;
    bodies.radius = "radius";
    points.name = "marked_points";
    points.required = &s->marked;
    points.required_count = 1;
    SUCCEEDS(s->world, sqecs_spatial_define_wrapped(s->world, &bodies, wrap, &s->bodies));
    SUCCEEDS(s->world, sqecs_spatial_define_wrapped(s->world, &points, wrap, &s->marked_points));
    return s;
}

scene *scene_create(scene_shape shape, int dimensions, uint64_t seed)
{
    return create_scene(shape, dimensions, seed, (const double[3]){0});
}

scene *scene_create_wrapped(scene_shape shape, int dimensions, uint64_t seed)
{
    static const double wraps[][3] = {
        {100, 100, 100}, {16, 0, 16}, {73.3, 41.7, 0}, {0, 250, 9}, {1e5, 3e3, 64}};
    return create_scene(shape, dimensions, seed, wraps[seed % SQE_COUNT_OF(wraps)]);
}

void scene_destroy(scene *s)
{
    SUCCEEDS(s->world, sqecs_check(s->world));
    sqecs_world_destroy(s->world);
    free(s);
}

uint32_t scene_below(scene *s, uint32_t limit)
{
    s->random = sqe_hash_word(s->random, 1);
    return (uint32_t)(s->random % limit);
}

static double random_signed(scene *s)
{
    return scene_below(s, 1U << 30) * 0x1p-29 - 1;
}

static double special_number(scene *s)
{
    const double numbers[] = {NAN,    INFINITY, -INFINITY, DBL_MAX, -DBL_MAX,     1e154,
                              1e-170, 1e-162,   -0.0,      -3,      DBL_TRUE_MIN, DBL_MIN};
    return numbers[scene_below(s, SQE_COUNT_OF(numbers))];
}

scene_point scene_random_point(scene *s)
{
    double cluster = scene_below(s, 5);
    bool rare = scene_below(s, 50) == 0;
    double scale = ldexp(1, (int)scene_below(s, 1000) - 500);
    scene_point point;
    for (int axis = 0; axis < 3; axis++) {
        double unit = random_signed(s);
        const double by_shape[SCENE_SHAPES] = {
            [SCENE_UNIFORM] = unit * 50,
            [SCENE_LATTICE] = rare ? 0 : floor(unit * 8),
            [SCENE_CLUSTERS] = cluster * 1e12 * (axis + 1) + unit * (cluster * 10 + 0.01),
            [SCENE_OUTLIERS] = unit * (rare ? pow(1e9, cluster + 1) : 50),
            [SCENE_EVERY_SCALE] = unit * scale,
            [SCENE_LINE] = axis == 1 ? unit * 2000 : 7,
            [SCENE_SPECIAL_NUMBERS] = cluster < 1 ? special_number(s) : unit * 50};
        point.at[axis] = by_shape[s->shape];
    }
    return point;
}

double scene_random_radius(scene *s)
{
    if (s->shape == SCENE_SPECIAL_NUMBERS && scene_below(s, 20) == 0)
        return special_number(s);
    if (s->shape == SCENE_EVERY_SCALE)
        return ldexp(1, -(int)scene_below(s, 200) - 400);
    return scene_below(s, 300) == 0 ? 40 : scene_below(s, 5) * 0.5;
}

void scene_spawn(scene *s, size_t count)
{
    for (; count > 0 && s->count < SCENE_CAPACITY; count--) {
        sqecs_entity entity = 0;
        scene_point point = scene_random_point(s);
        double radius = scene_random_radius(s);
        SUCCEEDS(s->world, sqecs_spawn(s->world, &entity));
        SUCCEEDS(s->world, sqecs_add(s->world, entity, s->position, &point));
        if (scene_below(s, 8))
            SUCCEEDS(s->world, sqecs_add(s->world, entity, s->body, &radius));
        if (scene_below(s, 4) == 0)
            SUCCEEDS(s->world, sqecs_add(s->world, entity, s->marked, NULL));
        /* After a rollback, an id is handed out again. */
        size_t place = 0;
        while (place < s->count && s->entities[place] != entity)
            place++;
        s->entities[place] = entity;
        s->count += place == s->count;
    }
}

static bool is_finite_point(const scene *s, const scene_point *point)
{
    return isfinite(point->at[0]) && isfinite(point->at[1]) &&
           (s->dimensions == 2 || isfinite(point->at[2]));
}

static double wrapped(const scene *s, int axis, double coordinate)
{
    return s->wrap[axis] > 0 ? sqecs_wrap(coordinate, 0, s->wrap[axis]) : coordinate;
}

static double distance_between(const scene *s, const scene_point *a, const scene_point *b)
{
    double sum = 0;
    for (int axis = 0; axis < s->dimensions; axis++) {
        double way = fabs(wrapped(s, axis, a->at[axis]) - wrapped(s, axis, b->at[axis]));
        if (s->wrap[axis] > 0)
            way = fmin(way, s->wrap[axis] - way);
        sum += way * way;
    }
    return sqrt(sum);
}

static int compare_slots(const void *left, const void *right)
{
    uint32_t a = (uint32_t)((const scene_member *)left)->entity;
    uint32_t b = (uint32_t)((const scene_member *)right)->entity;
    return (a > b) - (a < b);
}

scene_member *scene_list_members(const scene *s, sqecs_component index, size_t *count)
{
    scene_member *members = calloc(s->count + 1, sizeof *members);
    *count = 0;
    for (size_t i = 0; i < s->count; i++) {
        sqecs_entity entity = s->entities[i];
        const scene_point *point = sqecs_get(s->world, entity, s->position);
        const double *part = sqecs_get(s->world, entity, index == s->bodies ? s->body : s->marked);
        if (point && part && is_finite_point(s, point) &&
            (!s->hides_disabled || sqecs_enabled(s->world, entity)))
            members[(*count)++] =
                (scene_member){entity, *point, index == s->bodies ? fmax(*part, 0) : 0};
    }
    qsort(members, *count, sizeof *members, compare_slots);
    return members;
}

static int compare_neighbours(const void *left, const void *right)
{
    const sqecs_neighbour *a = left;
    const sqecs_neighbour *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->entity > b->entity) - (a->entity < b->entity);
}

typedef struct expectation {
    void *items;
    size_t count;
    bool matched;
} expectation;

static expectation expect_neighbours(const scene *s, sqecs_component index, double radius, size_t k,
                                     scene_point point, bool adds_radii)
{
    size_t member_count = 0;
    scene_member *members = scene_list_members(s, index, &member_count);
    sqecs_neighbour *found = calloc(member_count + 1, sizeof *found);
    size_t count = 0;
    for (size_t i = 0; i < member_count && is_finite_point(s, &point); i++) {
        double distance = distance_between(s, &point, &members[i].point);
        if (radius >= 0 && distance <= radius + (adds_radii ? members[i].radius : 0))
            found[count++] = (sqecs_neighbour){members[i].entity, distance};
    }
    free(members);
    qsort(found, count, sizeof *found, compare_neighbours);
    count = SQE_MIN(count, k);
    return (expectation){found, count, count == 0};
}

static sqecs_status check_neighbours(sqecs_world *world, size_t count, const sqecs_neighbour *found,
                                     void *context)
{
    (void)world;
    expectation *expected = context;
    expected->matched = count > 0 && count == expected->count &&
                        memcmp(found, expected->items, count * sizeof *found) == 0;
    return SQECS_OK;
}

static sqecs_status check_overlaps(sqecs_world *world, size_t count, const sqecs_overlap *found,
                                   void *context)
{
    (void)world;
    expectation *expected = context;
    expected->matched = count > 0 && count == expected->count &&
                        memcmp(found, expected->items, count * sizeof *found) == 0;
    return SQECS_OK;
}

static size_t assert_matched(const scene *s, expectation expected, const char *search)
{
    free(expected.items);
    cr_assert(expected.matched, "%s differs from brute force: shape %d, %d axes, %zu entities",
              search, s->shape, s->dimensions, s->count);
    return expected.count;
}

size_t scene_compare_within(scene *s, sqecs_component index, double radius, scene_point point)
{
    expectation expected = expect_neighbours(s, index, radius, SIZE_MAX, point, false);
    SUCCEEDS(s->world,
             sqecs_within(s->world, index, radius, point.at, check_neighbours, &expected));
    return assert_matched(s, expected, "within");
}

size_t scene_compare_nearest(scene *s, sqecs_component index, size_t k, scene_point point)
{
    expectation expected = expect_neighbours(s, index, INFINITY, k, point, false);
    SUCCEEDS(s->world, sqecs_nearest(s->world, index, k, point.at, check_neighbours, &expected));
    return assert_matched(s, expected, "nearest");
}

size_t scene_compare_touching(scene *s, sqecs_component index, double radius, scene_point point)
{
    expectation expected = expect_neighbours(s, index, radius, SIZE_MAX, point, true);
    SUCCEEDS(s->world,
             sqecs_touching(s->world, index, radius, point.at, check_neighbours, &expected));
    return assert_matched(s, expected, "touching");
}

static bool is_in_range(const scene *s, int axis, double at, double low, double high)
{
    if (s->wrap[axis] == 0)
        return low <= at && at <= high;
    if (high - low >= s->wrap[axis])
        return true;
    at = wrapped(s, axis, at);
    low = wrapped(s, axis, low);
    high = wrapped(s, axis, high);
    return low <= high ? low <= at && at <= high : low > high && (at >= low || at <= high);
}

size_t scene_compare_box(scene *s, sqecs_component index, scene_point low, scene_point high)
{
    size_t member_count = 0;
    scene_member *members = scene_list_members(s, index, &member_count);
    sqecs_neighbour *found = calloc(member_count + 1, sizeof *found);
    size_t count = 0;
    for (size_t i = 0; i < member_count; i++) {
        bool inside = true;
        for (int axis = 0; axis < s->dimensions; axis++)
            inside &= is_in_range(s, axis, members[i].point.at[axis], low.at[axis], high.at[axis]);
        if (inside)
            found[count++].entity = members[i].entity;
    }
    free(members);
    qsort(found, count, sizeof *found, compare_neighbours);
    expectation expected = {found, count, count == 0};
    SUCCEEDS(s->world, sqecs_in_box(s->world, index, low.at, high.at, check_neighbours, &expected));
    return assert_matched(s, expected, "in_box");
}

static expectation expect_overlaps(const scene *s, sqecs_component index, sqecs_component other)
{
    size_t our_count = 0;
    size_t their_count = 0;
    scene_member *ours = scene_list_members(s, index, &our_count);
    scene_member *theirs = scene_list_members(s, other ? other : index, &their_count);
    sqecs_overlap *found = malloc((our_count * their_count + 1) * sizeof *found);
    size_t count = 0;
    for (const scene_member *a = ours; a < ours + our_count; a++) {
        for (const scene_member *b = theirs; b < theirs + their_count; b++) {
            if (other ? a->entity == b->entity : a->entity >= b->entity)
                continue;
            double distance = distance_between(s, &a->point, &b->point);
            if (distance <= a->radius + b->radius)
                found[count++] = (sqecs_overlap){a->entity, b->entity, distance};
        }
    }
    free(ours);
    free(theirs);
    return (expectation){found, count, count == 0};
}

size_t scene_compare_overlaps(scene *s, sqecs_component index, sqecs_component other)
{
    expectation expected = expect_overlaps(s, index, other);
    SUCCEEDS(s->world, sqecs_overlaps(s->world, index, other, check_overlaps, &expected));
    return assert_matched(s, expected, "overlaps");
}

size_t scene_compare_neighbours(scene *s)
{
    static const size_t ks[] = {0, 1, 1, 2, 7, 48, 49, 200, SIZE_MAX};
    sqecs_component index = scene_below(s, 3) ? s->bodies : s->marked_points;
    double radius = scene_random_radius(s) * 5;
    size_t k = ks[scene_below(s, SQE_COUNT_OF(ks))];
    size_t count = scene_compare_within(s, index, radius, scene_random_point(s));
    count += scene_compare_touching(s, index, scene_random_radius(s), scene_random_point(s));
    scene_point low = scene_random_point(s);
    scene_point high = scene_random_point(s);
    bool has_random_corners = scene_below(s, 3) == 0;
    for (int axis = 0; !has_random_corners && axis < 3; axis++)
        high.at[axis] = low.at[axis] + scene_below(s, 40);
    count += scene_compare_box(s, index, low, high);
    return count + scene_compare_nearest(s, index, k, scene_random_point(s));
}
