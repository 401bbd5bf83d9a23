/* Finding the bodies that a ball touches on its way along a segment. */
#include "spatial/ray.h"

#include "spatial/shape.h"

/* Returns what to divide a vector by, so that its largest coordinate is near 1 and none is
 * rounded: a power of two. A vector along an axis becomes a unit vector. */
static double scale_of_vector(const double *vector)
{
    double largest = SQE_MAX(vector[0], vector[1]);
    largest = SQE_MAX(largest, vector[2]);
    if ((vector[0] > 0) + (vector[1] > 0) + (vector[2] > 0) == 1)
        return largest;
    uint64_t bits = 0;
    memcpy(&bits, &largest, sizeof bits);
    bits &= ~(uint64_t)0 << (DBL_MANT_DIG - 1);
    memcpy(&largest, &bits, sizeof bits);
    return SQE_MAX(largest, DBL_MIN);
}

static void aim_ray(sqe_ray *ray, const sqe_search *search)
{
    ray->radius = search->radius;
    ray->step_square = ray->start = 0;
    double vector[SQE_MAX_AXES];
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++)
        vector[axis] = fabs(search->end[axis] - search->point[axis]);
    bool is_halved = !sqe_point_is_finite(vector);
    for (uint32_t axis = 0; is_halved && axis < SQE_MAX_AXES; axis++)
        vector[axis] = fabs(search->end[axis] / 2 - search->point[axis] / 2);
    double scale = scale_of_vector(vector);
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++) {
        ray->origin[axis] = search->point[axis];
        ray->is_mirrored[axis] = search->end[axis] < search->point[axis];
        ray->signs[axis] = ray->is_mirrored[axis] ? -1 : 1;
        ray->step[axis] = vector[axis] / scale;
        ray->step_square += ray->step[axis] * ray->step[axis];
    }
    ray->step_length = ray->step_square > 0 ? sqrt(ray->step_square) : 1;
    /* This rounds as the way to a point at the ray's end does. */
    double length = ray->step_square / ray->step_length * scale;
    ray->length = is_halved ? DBL_MAX : SQE_MIN(length, DBL_MAX);
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++) {
        ray->speeds[axis] = ray->step[axis] / ray->step_length;
        ray->paces[axis] = 1 / ray->speeds[axis];
    }
}

/* The slab test, against the node's box widened by the radii. The reach and the way are both
 * stretched by more than any rounding error. A NaN loses each comparison, so rules nothing out. */
SQE_INLINE bool flat_ray_may_meet_node(const sqe_ray *ray, const sqe_node *node,
                                       uint32_t dimensions)
{
    const double stretch = 1 + 0x1p-40;
    double reach = (ray->radius + 0x1p-490 + node->radius) * stretch;
    double entry = ray->start;
    double exit = ray->length;
    for (uint32_t axis = 0; axis < dimensions; axis++) {
        sqe_slab slab = sqe_ray_slab(ray, &node->box, axis);
        double near = (slab.near - reach) * ray->paces[axis];
        double far = (slab.far + reach) * ray->paces[axis];
        entry = SQE_MAX(near, entry);
        exit = SQE_MIN(far, exit);
    }
    return entry <= SQE_MIN(exit * stretch, DBL_MAX);
}

SQE_INLINE void find_body_offset(const sqe_ray *ray, const sqe_body *body, double *offset,
                                 uint32_t dimensions)
{
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++)
        offset[axis] = axis < dimensions ? sqe_ray_offset(ray, body->at, axis) : 0;
}

SQE_INLINE bool flat_ray_may_meet_body(const sqe_ray *ray, const sqe_body *body,
                                       uint32_t dimensions)
{
    double offset[SQE_MAX_AXES];
    find_body_offset(ray, body, offset, dimensions);
    double bound = sqe_squared_bound(ray->radius + 0x1p-500 + body->radius);
    return !(sqe_ray_aside(ray, offset, dimensions) > bound * ray->step_square);
}

SQE_INLINE double flat_ray_distance_to(const sqe_ray *ray, const sqe_body *body,
                                       uint32_t dimensions)
{
    double offset[SQE_MAX_AXES];
    find_body_offset(ray, body, offset, dimensions);
    return sqe_ray_first_touch(ray, offset, ray->radius + body->radius, dimensions);
}

/* Defines search_flat_ray_2d or search_flat_ray_3d. */
#define DEFINE_FLAT_RAY_SEARCH(n)                                                               \
    SQE_INLINE bool ray_may_meet_node_##n##d(const void *ray, const sqe_node *node)             \
    {                                                                                           \
        return flat_ray_may_meet_node(ray, node, n);                                            \
    }                                                                                           \
    SQE_INLINE bool ray_may_meet_body_##n##d(const void *ray, const sqe_body *body)             \
    {                                                                                           \
        return flat_ray_may_meet_body(ray, body, n);                                            \
    }                                                                                           \
    SQE_INLINE double ray_distance_to_##n##d(const void *ray, const sqe_body *body)             \
    {                                                                                           \
        return flat_ray_distance_to(ray, body, n);                                              \
    }                                                                                           \
    static SQE_NOINLINE sqe_search_outcome search_flat_ray_##n##d(                              \
        const sqe_search_attempt *attempt, const sqe_ray *ray)                                  \
    {                                                                                           \
        return sqe_search_shape(attempt,                                                        \
                                (sqe_shape){ray, ray_may_meet_node_##n##d,                      \
                                            ray_may_meet_body_##n##d, ray_distance_to_##n##d}); \
    }

DEFINE_FLAT_RAY_SEARCH(2)
DEFINE_FLAT_RAY_SEARCH(3)

sqe_search_outcome sqe_search_ray(const sqe_search_attempt *attempt)
{
    const sqe_spatial_definition *definition = &attempt->spatial->definition;
    sqe_ray ray;
    aim_ray(&ray, attempt->search);
    if (definition->wraps)
        return sqe_search_wrapped_ray(attempt, &ray);
    return definition->dimensions == 2 ? search_flat_ray_2d(attempt, &ray)
                                       : search_flat_ray_3d(attempt, &ray);
}
