/* Casting a ray through bodies that stand still, with sqecs_raycast and by testing them all. */
#include "worlds.h"

#include <math.h>
#include <stdlib.h>

/* A ray hits a body about every 12 units. */
static const bench_scene field_scene = {.kinds = {PART(POSITION) | PART(BODY)},
                                        .area_per_entity = 50};

typedef struct segment {
    double from[2], to[2];
} segment;

static double field_width(const bench_context *bench)
{
    return floor(sqrt((double)bench->count * bench->scene->area_per_entity));
}

/* A shot of 100 units, from anywhere and in any direction. */
static segment next_shot(bench_context *bench)
{
    double x = (double)bench_random_below(bench, (size_t)field_width(bench));
    double y = (double)bench_random_below(bench, (size_t)field_width(bench));
    double angle = (double)bench_random_below(bench, 6283) / 1000;
    return (segment){{x, y}, {x + 100 * cos(angle), y + 100 * sin(angle)}};
}

/* A ray from the field's left edge to its right. */
static segment next_crossing(bench_context *bench)
{
    double left = (double)bench_random_below(bench, (size_t)field_width(bench));
    double right = (double)bench_random_below(bench, (size_t)field_width(bench));
    return (segment){{0, left + 0.01}, {field_width(bench), right}};
}

/* The result doesn't depend on the order of the hits. */
static sqecs_status digest_hits(sqecs_world *world, size_t count, const sqecs_neighbour *hits,
                                void *output)
{
    (void)world;
    for (size_t i = 0; i < count; i++)
        *(uint64_t *)output += hits[i].entity * (uint64_t)(hits[i].distance + 1.001);
    return SQECS_OK;
}

static void open_field(bench_context *bench)
{
    bench_world_open(bench);
    sqecs_spatial_desc bodies = {.name = "bodies",
                                 .position = bench->components[POSITION],
                                 .axes = {"x", "y"},
                                 .body = bench->components[BODY],
                                 .radius = "radius"};
    bench_check(bench, sqecs_spatial_define(bench->world, &bodies, &bench->index));
}

static void cast_in_index(bench_context *bench, segment ray)
{
    bench_check(bench, sqecs_raycast(bench->world, bench->index, 0, ray.from, ray.to, digest_hits,
                                     &bench->output));
}

/* ---- The baseline: one array, and a first test that nearly every body fails ---- */

typedef struct circle {
    float x, y, radius;
} circle;

static void open_circles(bench_context *bench)
{
    circle *circles = bench->private_data = bench_allocate(bench->count, sizeof *circles);
    bench->free_private_data = free;
    for (size_t i = 0; i < bench->count; i++) {
        bench_actor actor = bench_actor_at(bench->scene, i, bench->count);
        circles[i] = (circle){actor.place.x, actor.place.y, actor.shape.radius};
    }
}

static void cast_at_all(bench_context *bench, segment ray)
{
    const circle *circles = bench->private_data;
    double length = hypot(ray.to[0] - ray.from[0], ray.to[1] - ray.from[1]);
    double dx = (ray.to[0] - ray.from[0]) / length, dy = (ray.to[1] - ray.from[1]) / length;
    for (size_t i = 0, count = bench->count; i < count; i++) {
        double x = circles[i].x - ray.from[0], y = circles[i].y - ray.from[1];
        double radius = circles[i].radius, aside = x * dy - y * dx;
        if (fabs(aside) > radius)
            continue;
        double ahead = x * dx + y * dy, half_chord = sqrt(radius * radius - aside * aside);
        if (ahead + half_chord >= 0 && ahead - half_chord <= length)
            digest_hits(NULL, 1, &(sqecs_neighbour){i + 1, fmax(ahead - half_chord, 0)},
                        &bench->output);
    }
}

/* Defines the contestants NAME_in_index and NAME_at_all, which cast the rays of next_NAME. */
#define RAY_CONTESTANTS(title)                                                                     \
    static void cast_##title##_in_index(bench_context *bench)                                      \
    {                                                                                              \
        cast_in_index(bench, next_##title(bench));                                                 \
    }                                                                                              \
    static void cast_##title##_at_all(bench_context *bench)                                        \
    {                                                                                              \
        cast_at_all(bench, next_##title(bench));                                                   \
    }                                                                                              \
    static const bench_contestant title##_in_index = {                                             \
        .name = "c", .open = open_field, .step = cast_##title##_in_index, .digest = bench_output}; \
    static const bench_contestant title##_at_all = {.name = "testing them all",                    \
                                                    .open = open_circles,                          \
                                                    .step = cast_##title##_at_all,                 \
                                                    .digest = bench_output}

RAY_CONTESTANTS(shot);
RAY_CONTESTANTS(crossing);

const bench_workload bench_ray_workloads[] = {
    {"ray-shot", &field_scene, .sizes = {100000}, .unit = PER_STEP, .checked_steps = 50,
     .rows = {{"a ray of 100 units, C", &shot_in_index, &shot_at_all, FASTER, 100}}},
    {"ray-crossing", &field_scene, .sizes = {100000}, .unit = PER_STEP, .checked_steps = 50,
     .rows = {{"a ray across the world, C", &crossing_in_index, &crossing_at_all, FASTER, 0}}},
    {0},
};
