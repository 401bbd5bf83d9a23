/* Distances in flat space and on a torus.
 *
 * All of them add their squares in the same order, and rounding is monotonic, so a box is never
 * farther than a body in it. */
#ifndef SQE_METRIC_H
#define SQE_METRIC_H

#include "spatial/forest.h"
#include "world/random.h"

#include <math.h>

/* Loops pass a constant metric where they can, so that the compiler drops the unused work. */
typedef struct sqe_metric {
    uint32_t dimensions;   /* may be 3 for any index, since a missing coordinate is 0 */
    const double *periods; /* as in sqe_spatial_definition, or NULL if no axis wraps */
} sqe_metric;

#define SQE_FLAT_2D ((sqe_metric){2, NULL})
#define SQE_FLAT_3D ((sqe_metric){3, NULL})

SQE_INLINE sqe_metric sqe_metric_of(const sqe_spatial_definition *definition)
{
    return (sqe_metric){SQE_MAX_AXES, definition->wraps ? definition->periods : NULL};
}

SQE_INLINE bool sqe_point_is_finite(const double *point)
{
    return !isnan(point[0] * 0 + point[1] * 0 + point[2] * 0);
}

/* Brings each coordinate of an axis that wraps into the range from 0 up to its period. Distances
 * need such points. A coordinate that is not finite stays so. */
SQE_INLINE void sqe_wrap_point(double *point, sqe_metric metric)
{
    for (uint32_t axis = 0; metric.periods && axis < SQE_MAX_AXES; axis++)
        if (metric.periods[axis] < INFINITY)
            point[axis] = sqe_wrap(point[axis], 0, metric.periods[axis]);
}

/* Returns the square of the shorter way along an axis: `direct`, or the way across the seam from a
 * point that is `span` away. */
SQE_INLINE double sqe_shorter_square(double direct, double span, uint32_t axis, sqe_metric metric)
{
    if (metric.periods) {
        double around = metric.periods[axis] - span;
        direct = SQE_MIN(around, fabs(direct));
    }
    return direct * direct;
}

SQE_INLINE double sqe_squared_distance(const double *a, const double *b, sqe_metric metric)
{
    double sum = sqe_shorter_square(a[0] - b[0], fabs(a[0] - b[0]), 0, metric);
    for (uint32_t axis = 1; axis < metric.dimensions; axis++)
        sum += sqe_shorter_square(a[axis] - b[axis], fabs(a[axis] - b[axis]), axis, metric);
    return sum;
}

/* The squared distance along an axis from `box` to the range from `low` to `high`. `near` is that
 * range's point nearest to the box, short of the seam. */
SQE_INLINE double sqe_square_to_box(double near, double low, double high, const sqe_box *box,
                                    uint32_t axis, sqe_metric metric)
{
    double above = SQE_MAX(near, box->low[axis]);
    double span = SQE_MAX(high - box->low[axis], box->high[axis] - low);
    return sqe_shorter_square(near - SQE_MIN(above, box->high[axis]), span, axis, metric);
}

SQE_INLINE double sqe_squared_distance_to_box(const double *point, const sqe_box *box,
                                              sqe_metric metric)
{
    double sum = sqe_square_to_box(point[0], point[0], point[0], box, 0, metric);
    for (uint32_t axis = 1; axis < metric.dimensions; axis++)
        sum += sqe_square_to_box(point[axis], point[axis], point[axis], box, axis, metric);
    return sum;
}

SQE_INLINE double sqe_squared_gap(const sqe_box *a, const sqe_box *b, sqe_metric metric)
{
    double sum = 0;
    for (uint32_t axis = 0; axis < metric.dimensions; axis++) {
        double above = SQE_MAX(b->low[axis], a->low[axis]);
        sum += sqe_square_to_box(SQE_MIN(above, a->high[axis]), a->low[axis], a->high[axis], b,
                                 axis, metric);
    }
    return sum;
}

/* Returns a conservative bound: no larger square has a root that rounds to `distance` or less. */
SQE_INLINE double sqe_squared_bound(double distance)
{
    double widened = distance * (1 + 0x1p-48);
    return widened * widened;
}

/* Whether a ball may touch a body in the node. */
SQE_INLINE bool sqe_ball_may_touch(const double *centre, double radius, const sqe_node *node,
                                   sqe_metric metric)
{
    return sqe_squared_distance_to_box(centre, &node->box, metric) <=
           sqe_squared_bound(radius + node->radius);
}

#endif
