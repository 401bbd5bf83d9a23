/* The geometry of a ball that moves along a segment. */
#ifndef SQE_RAY_H
#define SQE_RAY_H

#include "spatial/search.h"

/* Each axis is mirrored if need be, so that the ray never goes backwards along it. An offset is a
 * position in those axes, relative to the origin. */
typedef struct sqe_ray {
    double origin[SQE_MAX_AXES];
    bool is_mirrored[SQE_MAX_AXES];
    double signs[SQE_MAX_AXES]; /* -1 for a mirrored axis, else 1 */
    /* The ray's vector, scaled without rounding so that its square cannot overflow. With small
     * whole numbers, a body that the ray only just touches is then found exactly. */
    double step[SQE_MAX_AXES];
    double step_square, step_length;
    double speeds[SQE_MAX_AXES]; /* the unit vector */
    double paces[SQE_MAX_AXES];  /* 1 / speeds, which is INFINITY along an axis that stays still */
    double start; /* 0. GCC takes the maximum with a constant by a branch, which mispredicts. */
    double length, radius;

    const double *periods; /* only on a torus */
    uint32_t lap_axis;     /* on a torus, the axis whose seam the ray crosses most often */
} sqe_ray;

SQE_INLINE double sqe_ray_offset(const sqe_ray *ray, const double *point, uint32_t axis)
{
    return (point[axis] - ray->origin[axis]) * ray->signs[axis];
}

/* The offsets of a box's faces along an axis. */
typedef struct sqe_slab {
    double near, far;
} sqe_slab;

SQE_INLINE sqe_slab sqe_ray_slab(const sqe_ray *ray, const sqe_box *box, uint32_t axis)
{
    bool is_mirrored = ray->is_mirrored[axis];
    return (sqe_slab){sqe_ray_offset(ray, is_mirrored ? box->high : box->low, axis),
                      sqe_ray_offset(ray, is_mirrored ? box->low : box->high, axis)};
}

/* Returns the squared distance from the ray's line to the point at `offset`, times step_square. */
SQE_INLINE double sqe_ray_aside(const sqe_ray *ray, const double *offset, uint32_t dimensions)
{
    const double *step = ray->step;
    double cross = offset[0] * step[1] - offset[1] * step[0];
    double aside = cross * cross;
    for (uint32_t axis = 0; dimensions == 3 && axis < 2; axis++) {
        cross = offset[axis] * step[2] - offset[2] * step[axis];
        aside += cross * cross;
    }
    return aside;
}

/* Returns the way that the ray goes until it is within `reach` of the point at `offset`, or NaN if
 * it never is. */
SQE_INLINE double sqe_ray_first_touch(const sqe_ray *ray, const double *offset, double reach,
                                      uint32_t dimensions)
{
    double square = sqe_squared_distance(offset, (const double[SQE_MAX_AXES]){0},
                                         (sqe_metric){dimensions, NULL});
    if (SQE_UNLIKELY(square <= sqe_squared_bound(reach)) && sqrt(square) <= reach)
        return 0;
    /* These two are scaled by the step. The chord is NaN if the line passes too far away. */
    double ahead = offset[0] * ray->step[0] + offset[1] * ray->step[1] + offset[2] * ray->step[2];
    double half_chord =
        sqrt(reach * reach * ray->step_square - sqe_ray_aside(ray, offset, dimensions));
    double way = (ahead - half_chord) / ray->step_length;
    return ahead > 0 && half_chord < INFINITY && way <= ray->length ? SQE_MAX(way, ray->start)
                                                                    : NAN;
}

/* ray_torus.c: puts a ray that was aimed in flat space on the index's torus, and searches. */
sqe_search_outcome sqe_search_wrapped_ray(const sqe_search_attempt *attempt, sqe_ray *ray);

#endif
