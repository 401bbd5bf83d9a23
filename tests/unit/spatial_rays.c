/* Rays against brute force, which tests every image of every body in long double. */
#include "spatial/spatial.h"
#include "spatial_scene.h"
#include "world/catalog.h"
#include "world/spawn_order.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

TestSuite(spatial_rays, .timeout = 240);

typedef struct test_ray {
    scene_point from, to;
    double radius;
} test_ray;

typedef struct hit_list {
    size_t count;
    sqecs_neighbour items[SCENE_CAPACITY];
} hit_list;

static hit_list hits;

static sqecs_status keep_hits(sqecs_world *world, size_t count, const sqecs_neighbour *found,
                              void *context)
{
    (void)world, (void)context;
    for (size_t i = 1; i < count; i++)
        cr_assert(
            found[i - 1].distance < found[i].distance ||
            (found[i - 1].distance == found[i].distance && found[i - 1].entity < found[i].entity));
    memcpy(hits.items, found, count * sizeof *found);
    hits.count = count;
    return SQECS_OK;
}

static void cast(scene *s, sqecs_component index, test_ray ray)
{
    hits.count = 0;
    SUCCEEDS(s->world,
             sqecs_raycast(s->world, index, ray.radius, ray.from.at, ray.to.at, keep_hits, NULL));
}

/* A ray's unit vector and length. */
typedef struct heading {
    long double unit[3], length;
} heading;

static heading heading_of(const scene *s, test_ray ray)
{
    heading way = {.length = 0};
    for (int axis = 0; axis < s->dimensions; axis++) {
        way.unit[axis] = (long double)ray.to.at[axis] - ray.from.at[axis];
        way.length = hypotl(way.length, way.unit[axis]);
    }
    for (int axis = 0; way.length > 0 && axis < s->dimensions; axis++)
        way.unit[axis] /= way.length;
    return way;
}

static long double touch_ball(const heading *way, const long double *centre, long double reach)
{
    long double ahead = 0, square = 0, aside = 0;
    for (int axis = 0; axis < 3; axis++) {
        ahead += centre[axis] * way->unit[axis];
        square += centre[axis] * centre[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        long double across = centre[axis] - ahead * way->unit[axis];
        aside += across * across;
    }
    if (reach >= 0 && square <= reach * reach)
        return 0;
    return reach >= 0 && ahead > 0 && aside <= reach * reach ? ahead - sqrtl(reach * reach - aside)
                                                             : INFINITY;
}

/* Returns the way to the first touch, with the reach and the length both changed by `leeway`. It
 * goes along the ray in strides of half the smallest size, and tests the images around each. */
static long double first_touch(const scene *s, test_ray ray, const scene_member *body,
                               long double leeway)
{
    heading way = heading_of(s, ray);
    long double stride = INFINITY;
    long double earliest = INFINITY;
    for (int axis = 0; axis < s->dimensions; axis++)
        stride = s->wrap[axis] > 0 ? fminl(stride, s->wrap[axis] / 2) : stride;
    long double gone = 0;
    do {
        for (int corner = 0; corner < 1 << s->dimensions; corner++) {
            long double centre[3] = {0};
            for (int axis = 0; axis < s->dimensions; axis++) {
                long double size = s->wrap[axis];
                long double there = gone + (corner >> axis & 1 ? stride : 0);
                centre[axis] = (long double)body->point.at[axis] - ray.from.at[axis];
                if (size > 0)
                    centre[axis] += size * rintl((way.unit[axis] * there - centre[axis]) / size);
            }
            earliest =
                fminl(earliest, touch_ball(&way, centre, ray.radius + body->radius + leeway));
        }
        gone += stride;
    } while (gone <= fminl(way.length, earliest));
    return earliest == 0 || earliest <= way.length + leeway ? earliest : INFINITY;
}

/* Asserts that each member is hit at most once, and where it should be to within rounding. Returns
 * the number of hits. */
static size_t compare_ray(scene *s, sqecs_component index, test_ray ray)
{
    cast(s, index, ray);
    size_t count = 0;
    size_t matched = 0;
    scene_member *members = scene_list_members(s, index, &count);
    for (const scene_member *body = members; body < members + count; body++) {
        double found = INFINITY;
        for (size_t i = 0; i < hits.count; i++)
            found = hits.items[i].entity == body->entity ? hits.items[i].distance : found;
        matched += found < INFINITY;
        long double earliest = first_touch(s, ray, body, 1e-8L);
        long double latest = earliest < INFINITY ? first_touch(s, ray, body, -1e-8L) : INFINITY;
        cr_assert(earliest - 1e-8L <= found && found <= latest + 1e-8L,
                  "found %.17g, but expected %.17Lg: shape %d, %d axes, wrap %g", found, earliest,
                  s->shape, s->dimensions, s->wrap[0]);
    }
    free(members);
    cr_assert_eq(matched, hits.count);
    return matched;
}

/* Some rays stand still along some axes, or along all. */
static test_ray random_ray(scene *s, double stretch)
{
    test_ray ray = {scene_random_point(s), scene_random_point(s), scene_below(s, 3) * 0.75};
    for (int axis = 0; axis < 3; axis++) {
        double vector = ray.to.at[axis] - ray.from.at[axis];
        uint32_t choice = scene_below(s, 8);
        ray.to.at[axis] = ray.from.at[axis] + vector * (choice > 1 ? stretch : choice);
    }
    return ray;
}

static void move_some(scene *s)
{
    for (int i = 0; i < 5; i++) {
        scene_point point = scene_random_point(s);
        SUCCEEDS(s->world, sqecs_set(s->world, s->entities[scene_below(s, (uint32_t)s->count)],
                                     s->position, &point));
    }
}

Test(spatial_rays, they_agree_with_brute_force_while_bodies_move)
{
    static const scene_shape shapes[] = {SCENE_UNIFORM, SCENE_LATTICE};
    for (uint64_t round = 0; round < 24; round += ROUND_STEP) {
        scene *s = (round < 4 ? scene_create : scene_create_wrapped)(shapes[round / 2 % 2],
                                                                     2 + (int)(round % 2), round);
        scene_spawn(s, round < 4 ? 1500 : 400);
        size_t found = 0;
        for (int i = 0; i < 40; i++) {
            found += compare_ray(s, i % 4 ? s->bodies : s->marked_points, random_ray(s, 1));
            move_some(s);
        }
        cr_assert(found > 20, "round %d tests too little", (int)round);
        scene_destroy(s);
    }
}

Test(spatial_rays, one_that_goes_round_many_times_finds_each_first_touch)
{
    size_t late = 0;
    for (uint64_t round = 0; round < 20; round += ROUND_STEP) {
        scene *s = scene_create_wrapped(round % 4 < 3 ? SCENE_UNIFORM : SCENE_LATTICE,
                                        2 + (int)(round % 2), round);
        scene_spawn(s, 30);
        for (int i = 0; i < 12; i++) {
            test_ray ray = random_ray(s, 200);
            ray.radius /= 8;
            compare_ray(s, i % 2 ? s->bodies : s->marked_points, ray);
            for (size_t hit = 0; hit < hits.count; hit++)
                late += hits.items[hit].distance > 1000;
        }
        scene_destroy(s);
    }
    cr_assert(late > 100 / ROUND_STEP);
}

/* Searches once the index has caught up but has no trees, so that every body is tested. */
static sqe_neighbours cast_at_every_body(scene *s, test_ray ray, sqecs_neighbour *room)
{
    sqe_search search = {SQE_SEARCH_RAY, .radius = ray.radius,
                         .horizon = s->world->spawn_order->last};
    memcpy(search.point, ray.from.at, (size_t)s->dimensions * sizeof *search.point);
    memcpy(search.end, ray.to.at, (size_t)s->dimensions * sizeof *search.end);
    sqe_component *index = sqe_catalog_resolve(s->world, s->bodies);
    sqe_neighbours found = {room, 0, SCENE_CAPACITY};
    SUCCEEDS(s->world, sqe_spatial_catch_up(s->world, index));
    cr_assert(sqe_spatial_search(s->world, index, &search, &found));
    return found;
}

Test(spatial_rays, the_trees_lose_no_hit_at_any_scale)
{
    static sqecs_neighbour room[SCENE_CAPACITY];
    size_t total = 0;
    for (uint64_t round = 0; round < 4 * (uint64_t)SCENE_SHAPES; round++) {
        scene *twins[2];
        for (int i = 0; i < 2; i++) {
            twins[i] = (round % 4 < 2 ? scene_create : scene_create_wrapped)(
                (scene_shape)(round / 4), 2 + (int)(round % 2), round);
            scene_spawn(twins[i], 300);
        }
        for (int i = 0; i < 60; i++) {
            test_ray ray = {scene_random_point(twins[0]), scene_random_point(twins[0]),
                            scene_random_radius(twins[0])};
            if (i % 2)
                ray.to = *(const scene_point *)sqecs_get(twins[0]->world, twins[0]->entities[i],
                                                         twins[0]->position);
            cast(twins[0], twins[0]->bodies, ray);
            sqe_neighbours all = cast_at_every_body(twins[1], ray, room);
            cr_assert(all.count == hits.count &&
                          memcmp(all.items, hits.items, all.count * sizeof *room) == 0,
                      "round %d, ray %d", (int)round, i);
            total += all.count;
        }
        scene_destroy(twins[0]);
        scene_destroy(twins[1]);
    }
    cr_assert(total > 10000);
}

Test(spatial_rays, one_that_is_aimed_at_a_point_hits_it)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        scene *s = scene_create(SCENE_UNIFORM, dimensions, 5);
        scene_spawn(s, 1000);
        size_t count = 0;
        scene_member *points = scene_list_members(s, s->marked_points, &count);
        for (size_t i = 0; i < count; i++) {
            scene_point from = scene_random_point(s);
            from.at[0] /= 3;
            cast(s, s->marked_points, (test_ray){from, points[i].point, 0});
            cr_assert(hits.count == 1 && hits.items[0].entity == points[i].entity);
        }
        free(points);
        scene_destroy(s);
    }
}
