#include "spatial_scene.h"

#include "base/hash.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#define SUCCEEDS(s, call) cr_assert((call) == SQECS_OK, "%s", sqecs_message((s)->world))

scene *scene_create(scene_shape shape, int dimensions, uint64_t seed)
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
    SUCCEEDS(s, sqecs_component_define(s->world, &position, &s->position));
    SUCCEEDS(s, sqecs_component_define(s->world, &body, &s->body));
    SUCCEEDS(s, sqecs_component_define(s->world, &marked, &s->marked));

    sqecs_spatial_desc bodies = {
        .name = "bodies", .position = s->position, .axes = {"x", "y", dimensions > 2 ? "z" : NULL}};
    sqecs_spatial_desc points = bodies;
    bodies.body = s->body;
    bodies.radius = "radius";
    points.name = "marked_points";
    points.required = &s->marked;
    points.required_count = 1;
    SUCCEEDS(s, sqecs_spatial_define(s->world, &bodies, &s->bodies));
    SUCCEEDS(s, sqecs_spatial_define(s->world, &points, &s->marked_points));
    return s;
}

void scene_destroy(scene *s)
{
    SUCCEEDS(s, sqecs_check(s->world));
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
        SUCCEEDS(s, sqecs_spawn(s->world, &entity));
        SUCCEEDS(s, sqecs_add(s->world, entity, s->position, &point));
        if (scene_below(s, 8))
            SUCCEEDS(s, sqecs_add(s->world, entity, s->body, &radius));
        if (scene_below(s, 4) == 0)
            SUCCEEDS(s, sqecs_add(s->world, entity, s->marked, NULL));
        /* After a rollback, an id is handed out again. */
        size_t place = 0;
        while (place < s->count && s->entities[place] != entity)
            place++;
        s->entities[place] = entity;
        s->count += place == s->count;
    }
}

typedef struct member {
    sqecs_entity entity;
    scene_point point;
    double radius;
} member;

static bool is_finite_point(const scene *s, const scene_point *point)
{
    return isfinite(point->at[0]) && isfinite(point->at[1]) &&
           (s->dimensions == 2 || isfinite(point->at[2]));
}

static double distance_between(const scene *s, const scene_point *a, const scene_point *b)
{
    double x = a->at[0] - b->at[0];
    double y = a->at[1] - b->at[1];
    double z = s->dimensions == 2 ? 0 : a->at[2] - b->at[2];
    return sqrt(x * x + y * y + z * z);
}

static int compare_slots(const void *left, const void *right)
{
    uint32_t a = (uint32_t)((const member *)left)->entity;
    uint32_t b = (uint32_t)((const member *)right)->entity;
    return (a > b) - (a < b);
}

/* Returns the index's members in order of slot. The caller frees the list. */
static member *list_members(const scene *s, sqecs_component index, size_t *count)
{
    member *members = calloc(s->count + 1, sizeof *members);
    *count = 0;
    for (size_t i = 0; i < s->count; i++) {
        sqecs_entity entity = s->entities[i];
        const scene_point *point = sqecs_get(s->world, entity, s->position);
        const double *part = sqecs_get(s->world, entity, index == s->bodies ? s->body : s->marked);
        if (point && part && is_finite_point(s, point) &&
            (!s->hides_disabled || sqecs_enabled(s->world, entity)))
            members[(*count)++] = (member){entity, *point, index == s->bodies ? fmax(*part, 0) : 0};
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
                                     scene_point point)
{
    size_t member_count = 0;
    member *members = list_members(s, index, &member_count);
    sqecs_neighbour *found = calloc(member_count + 1, sizeof *found);
    size_t count = 0;
    for (size_t i = 0; i < member_count && is_finite_point(s, &point); i++) {
        double distance = distance_between(s, &point, &members[i].point);
        if (distance <= radius)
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
    expectation expected = expect_neighbours(s, index, radius, SIZE_MAX, point);
    SUCCEEDS(s, sqecs_within(s->world, index, radius, point.at, check_neighbours, &expected));
    return assert_matched(s, expected, "within");
}

size_t scene_compare_nearest(scene *s, sqecs_component index, size_t k, scene_point point)
{
    expectation expected = expect_neighbours(s, index, INFINITY, k, point);
    SUCCEEDS(s, sqecs_nearest(s->world, index, k, point.at, check_neighbours, &expected));
    return assert_matched(s, expected, "nearest");
}

static expectation expect_overlaps(const scene *s, sqecs_component index, sqecs_component other)
{
    size_t our_count = 0;
    size_t their_count = 0;
    member *ours = list_members(s, index, &our_count);
    member *theirs = list_members(s, other ? other : index, &their_count);
    sqecs_overlap *found = malloc((our_count * their_count + 1) * sizeof *found);
    size_t count = 0;
    for (const member *a = ours; a < ours + our_count; a++) {
        for (const member *b = theirs; b < theirs + their_count; b++) {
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
    SUCCEEDS(s, sqecs_overlaps(s->world, index, other, check_overlaps, &expected));
    return assert_matched(s, expected, "overlaps");
}

size_t scene_compare_neighbours(scene *s)
{
    static const size_t ks[] = {0, 1, 1, 2, 7, 48, 49, 200, SIZE_MAX};
    sqecs_component index = scene_below(s, 3) ? s->bodies : s->marked_points;
    double radius = scene_random_radius(s) * 5;
    size_t k = ks[scene_below(s, SQE_COUNT_OF(ks))];
    size_t count = scene_compare_within(s, index, radius, scene_random_point(s));
    return count + scene_compare_nearest(s, index, k, scene_random_point(s));
}
