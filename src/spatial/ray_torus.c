/* A ray on a torus. Unrolled, the torus repeats each body as a lattice of images, and the ray is
 * straight. The trees are walked once, so each body is tested once, for the first image that the
 * ray touches.
 *
 * A lap is the part of the ray that is nearest to one image along the ray's `lap_axis`. Laps in
 * which the ray passes far from the body are skipped in logarithmic time, so a huge ray costs
 * little more than a short one. */
#include "spatial/ray.h"
#include "spatial/shape.h"

enum {
    /* A box that the ray has not met or missed after this many steps counts as met. */
    MAX_BOX_STEPS = 8,
    /* The most laps in which a body is tested. In a plane, the ray touches a body in the first lap
     * that is not skipped. Only a ray that moves along three axes can need more. */
    MAX_TESTED_LAPS = 1024
};

/* Beyond this many laps, a double no longer says well where on the torus the ray is. */
static const double max_laps = 0x1p32;

static void wrap_ray(sqe_ray *ray, const sqe_spatial_definition *definition)
{
    ray->periods = definition->periods;
    sqe_wrap_point(ray->origin, sqe_metric_of(definition));
    double shortest_lap = INFINITY;
    ray->lap_axis = 0;
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++) {
        double lap = ray->periods[axis] * ray->paces[axis];
        if (ray->periods[axis] < INFINITY && lap <= shortest_lap) {
            shortest_lap = lap;
            ray->lap_axis = axis;
        }
    }
    ray->length = SQE_MIN(ray->length, shortest_lap * max_laps);
}

bool sqe_search_may_test_all(const sqe_component *index, const sqe_search *search)
{
    if (search->kind != SQE_SEARCH_RAY)
        return false;
    const double *periods = sqe_spatial_definition_of(index)->periods;
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++)
        if (fabs(search->end[axis] - search->point[axis]) > MAX_BOX_STEPS * periods[axis])
            return true;
    return false;
}

/* ---- Quick tests ---- */

/* Returns how much farther than `way` the ray must go along an axis to be in an image of the slab.
 * That is 0 or less if it is in one, and INFINITY if it has passed the only one. */
static double gap_to_slab(const sqe_ray *ray, sqe_slab slab, uint32_t axis, double way)
{
    double gone = ray->speeds[axis] * way;
    double period = ray->periods[axis];
    if (period == INFINITY)
        return slab.far < gone ? INFINITY : slab.near - gone;
    return slab.near - gone + period * ceil((gone - slab.far) / period);
}

/* Moves along the ray to the next image of each axis's slab in turn, until it is in all of them. */
static bool wrapped_ray_may_meet_box(const sqe_ray *ray, const sqe_box *box, double radius)
{
    double reach = ray->radius + radius;
    double slack = (reach + ray->length + ray->periods[ray->lap_axis] + 0x1p-450) * 0x1p-44;
    double way = 0;
    for (uint32_t step = 0, inside = 0; step < MAX_BOX_STEPS * SQE_MAX_AXES; step++) {
        uint32_t axis = step % SQE_MAX_AXES;
        double period = ray->periods[axis];
        double margin = reach + slack + (period < INFINITY ? period * 0x1p-44 : 0);
        sqe_slab slab = sqe_ray_slab(ray, box, axis);
        double gap = gap_to_slab(ray, (sqe_slab){slab.near - margin, slab.far + margin}, axis, way);
        if (gap > 0) {
            way += gap * ray->paces[axis];
            inside = 0;
        }
        if (way > ray->length)
            return false;
        if (++inside == SQE_MAX_AXES)
            break;
    }
    return true;
}

static bool wrapped_ray_may_meet_node(const void *ray, const sqe_node *node)
{
    return wrapped_ray_may_meet_box(ray, &node->box, node->radius);
}

static bool wrapped_ray_may_meet_body(const void *ray, const sqe_body *body)
{
    const double *at = body->at;
    return body->entity &&
           wrapped_ray_may_meet_box(ray, &(sqe_box){{at[0], at[1], at[2]}, {at[0], at[1], at[2]}},
                                    body->radius);
}

/* ---- Skipping laps ---- */

typedef struct window_entry {
    double steps; /* INFINITY for never */
    uint64_t landing;
} window_entry;

/* Finds the fewest steps after which `(at + steps * step) % modulus` is at most `window`. The
 * places where the sum lands after passing the modulus are a sequence of the same form, modulo
 * `step`. So the modulus shrinks as in Euclid's algorithm. */
static window_entry enter_window(uint64_t at, uint64_t step, uint64_t modulus, uint64_t window)
{
    if (at <= window)
        return (window_entry){0, at};
    if (step == 0)
        return (window_entry){INFINITY, 0};
    if (step > modulus / 2) {
        window_entry mirrored =
            enter_window(modulus + window - at, modulus - step, modulus, window);
        return (window_entry){mirrored.steps, window - mirrored.landing};
    }
    uint64_t gap = modulus - at;
    window_entry passes =
        enter_window((step - gap % step) % step, (step - modulus % step) % step, step, window);
    double way = passes.steps * (double)modulus + (double)(gap + passes.landing);
    return (window_entry){round(way / (double)step), passes.landing};
}

/* Returns the fraction of a number of turns, in units of 2^-62, or 0 if it is not finite. */
static uint64_t fraction_of_turn(double turns)
{
    double fraction = turns - floor(turns);
    return fraction < 1 ? (uint64_t)(fraction * 0x1p62) : 0;
}

/* Returns the first lap, from `lap` on, in which the ray comes within `reach` of an image when seen
 * in the plane of the lap axis and `axis`. */
static double next_lap_in_plane(const sqe_ray *ray, const double *offset, double reach,
                                uint32_t axis, double lap)
{
    double lap_period = ray->periods[ray->lap_axis];
    double slope = ray->step[axis] / ray->step[ray->lap_axis];
    double drift = lap_period * slope;
    double half_window = reach * hypot(1, slope);
    double aside = (offset[ray->lap_axis] + lap * lap_period) * slope - offset[axis];
    double period = ray->periods[axis];
    if (period == INFINITY) {
        half_window += (fabs(offset[axis]) + reach) * 0x1p-44;
        if (aside > half_window)
            return INFINITY;
        return aside < -half_window ? lap + ceil((-half_window - aside) / drift) : lap;
    }
    half_window += period * 0x1p-38;
    if (!(2 * half_window < period))
        return lap;
    return lap + enter_window(fraction_of_turn((aside + half_window) / period),
                              fraction_of_turn(drift / period), (uint64_t)1 << 62,
                              fraction_of_turn(2 * half_window / period))
                     .steps;
}

/* Returns a lap, from `lap` on, before which the ray touches no image. */
static double skip_laps(const sqe_ray *ray, const double *offset, double reach, double lap)
{
    for (uint32_t i = 1; i < SQE_MAX_AXES && lap < INFINITY; i++) {
        uint32_t axis = (ray->lap_axis + i) % SQE_MAX_AXES;
        uint32_t third = (ray->lap_axis + SQE_MAX_AXES - i) % SQE_MAX_AXES;
        /* A plane that the ray stays in cuts a smaller circle from the ball. */
        double height = ray->step[third] == 0 ? offset[third] : 0;
        double square = sqe_squared_bound(reach) - height * height;
        lap = square < 0 ? INFINITY : next_lap_in_plane(ray, offset, sqrt(square), axis, lap);
    }
    return lap;
}

/* ---- Bodies ---- */

/* Returns the offset of the image that is nearest along an axis once the ray has gone `way`. */
static double image_at(const sqe_ray *ray, const double *offset, uint32_t axis, double way)
{
    double period = ray->periods[axis];
    if (period == INFINITY)
        return offset[axis];
    return offset[axis] + period * round((ray->speeds[axis] * way - offset[axis]) / period);
}

/* Returns the first touch of the images that are nearest during a lap, or INFINITY. There are at
 * most two along each of the other axes, since their seams come less often. */
static double touch_in_lap(const sqe_ray *ray, const double *offset, double reach, double abreast,
                           sqe_slab lap)
{
    uint32_t a = (ray->lap_axis + 1) % SQE_MAX_AXES;
    uint32_t b = (ray->lap_axis + 2) % SQE_MAX_AXES;
    double along_a[] = {image_at(ray, offset, a, lap.near), image_at(ray, offset, a, lap.far)};
    double along_b[] = {image_at(ray, offset, b, lap.near), image_at(ray, offset, b, lap.far)};
    double earliest = INFINITY;
    int count_a = along_a[1] == along_a[0] ? 1 : 2;
    int count_b = along_b[1] == along_b[0] ? 1 : 2;
    for (int i = 0; i < count_a; i++) {
        for (int j = 0; j < count_b; j++) {
            double image[SQE_MAX_AXES] = {abreast, abreast, abreast};
            image[a] = along_a[i];
            image[b] = along_b[j];
            double way = sqe_ray_first_touch(ray, image, reach, SQE_MAX_AXES);
            earliest = SQE_MIN(way, earliest);
        }
    }
    return earliest;
}

/* Finds the offset of the image that is nearest to the ray's origin. */
static void find_nearest_image(const sqe_ray *ray, const sqe_body *body, double *offset)
{
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++) {
        offset[axis] = sqe_ray_offset(ray, body->at, axis);
        if (fabs(offset[axis]) > ray->periods[axis] / 2)
            offset[axis] -= copysign(ray->periods[axis], offset[axis]);
    }
}

static double wrapped_ray_distance_to(const void *data, const sqe_body *body)
{
    const sqe_ray *ray = data;
    double period = ray->periods[ray->lap_axis];
    double pace = ray->paces[ray->lap_axis];
    double reach = ray->radius + body->radius;
    double offset[SQE_MAX_AXES];
    find_nearest_image(ray, body, offset);
    double earliest = INFINITY;
    double lap = 0;
    for (int tested = 0; tested < MAX_TESTED_LAPS; tested++) {
        double abreast = offset[ray->lap_axis] + lap * period;
        double start = lap == 0 ? 0 : (abreast - period / 2) * pace;
        double end = SQE_MIN((abreast + period / 2) * pace, ray->length);
        if (!(start <= SQE_MIN(earliest, ray->length)))
            break;
        double way = touch_in_lap(ray, offset, reach, abreast, (sqe_slab){start, end});
        earliest = SQE_MIN(way, earliest);
        if (end >= SQE_MIN(earliest, ray->length))
            break;
        lap = skip_laps(ray, offset, reach, lap + 1);
    }
    return earliest < INFINITY ? earliest : NAN;
}

sqe_search_outcome sqe_search_wrapped_ray(const sqe_search_attempt *attempt, sqe_ray *ray)
{
    wrap_ray(ray, &attempt->spatial->definition);
    return sqe_search_shape(attempt,
                            (sqe_shape){ray, wrapped_ray_may_meet_node, wrapped_ray_may_meet_body,
                                        wrapped_ray_distance_to});
}
