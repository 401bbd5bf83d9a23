/* A world of random bodies, and brute force to compare its indexes with. */
#ifndef TEST_SPATIAL_SCENE_H
#define TEST_SPATIAL_SCENE_H

#include "sqecs.h"

#include <criterion/criterion.h>

/* Brute force is slow in an emulator, so there the longest tests run only every so many rounds. */
#ifndef ROUND_STEP
#define ROUND_STEP 1
#endif

#define SUCCEEDS(world, call) cr_assert((call) == SQECS_OK, "%s", sqecs_message(world))

enum {
    SCENE_CAPACITY = 6000
};

typedef struct scene_point {
    double at[3];
} scene_point;

typedef enum scene_shape {
    SCENE_UNIFORM,
    SCENE_LATTICE, /* many ties, and bodies that just touch */
    SCENE_CLUSTERS,
    SCENE_OUTLIERS,
    SCENE_EVERY_SCALE,
    SCENE_LINE,
    SCENE_SPECIAL_NUMBERS, /* NaN, infinities, negative radii and the ends of the range */
    SCENE_SHAPES
} scene_shape;

typedef struct scene {
    sqecs_world *world;
    sqecs_component position; /* scene_point */
    sqecs_component body;     /* double */
    sqecs_component marked;
    sqecs_component bodies;        /* an index of position and body */
    sqecs_component marked_points; /* an index of position and marked */
    int dimensions;
    double wrap[3];
    scene_shape shape;
    uint64_t random;
    bool hides_disabled; /* whether brute force skips disabled entities */
    sqecs_entity entities[SCENE_CAPACITY];
    size_t count; /* of `entities`, dead ones included */
} scene;

scene *scene_create(scene_shape shape, int dimensions, uint64_t seed);
/* Like scene_create, but on one of several toruses and cylinders. `seed` chooses which. */
scene *scene_create_wrapped(scene_shape shape, int dimensions, uint64_t seed);
void scene_destroy(scene *s);

uint32_t scene_below(scene *s, uint32_t limit);
scene_point scene_random_point(scene *s);
double scene_random_radius(scene *s);
void scene_spawn(scene *s, size_t count);

typedef struct scene_member {
    sqecs_entity entity;
    scene_point point;
    double radius;
} scene_member;

/* Returns the index's members in order of slot. The caller frees the list. */
scene_member *scene_list_members(const scene *s, sqecs_component index, size_t *count);

/* Each asserts that the index finds what brute force does, in order, and returns the count. */
size_t scene_compare_within(scene *s, sqecs_component index, double radius, scene_point point);
size_t scene_compare_nearest(scene *s, sqecs_component index, size_t k, scene_point point);
size_t scene_compare_touching(scene *s, sqecs_component index, double radius, scene_point point);
size_t scene_compare_box(scene *s, sqecs_component index, scene_point low, scene_point high);
size_t scene_compare_overlaps(scene *s, sqecs_component index, sqecs_component other);

/* Compares one random search of each kind but overlaps and rays, in either index. */
size_t scene_compare_neighbours(scene *s);

#endif
