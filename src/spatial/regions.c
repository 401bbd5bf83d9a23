/* Finding the bodies that touch a ball, and the centres in a box. */
#include "spatial/shape.h"

typedef struct touched_ball {
    double centre[SQE_MAX_AXES];
    double radius;
    const double *periods;
} touched_ball;

SQE_INLINE bool ball_may_meet_node(const void *data, const sqe_node *node)
{
    const touched_ball *ball = data;
    return sqe_ball_may_touch(ball->centre, ball->radius, node,
                              (sqe_metric){SQE_MAX_AXES, ball->periods});
}

SQE_INLINE double squared_distance_to_centre(const touched_ball *ball, const sqe_body *body)
{
    return sqe_squared_distance(ball->centre, body->at, (sqe_metric){SQE_MAX_AXES, ball->periods});
}

SQE_INLINE bool ball_may_meet_body(const void *data, const sqe_body *body)
{
    const touched_ball *ball = data;
    return squared_distance_to_centre(ball, body) <= sqe_squared_bound(ball->radius + body->radius);
}

SQE_INLINE double ball_distance_to(const void *data, const sqe_body *body)
{
    const touched_ball *ball = data;
    double distance = sqrt(squared_distance_to_centre(ball, body));
    return distance <= ball->radius + body->radius ? distance : NAN;
}

sqe_search_outcome sqe_search_touching(const sqe_search_attempt *attempt)
{
    const sqe_search *search = attempt->search;
    sqe_metric metric = sqe_metric_of(&attempt->spatial->definition);
    touched_ball ball = {.radius = search->radius, .periods = metric.periods};
    sqe_wrap_point(memcpy(ball.centre, search->point, sizeof ball.centre), metric);
    return sqe_search_shape(
        attempt, (sqe_shape){&ball, ball_may_meet_node, ball_may_meet_body, ball_distance_to});
}

/* A box's edges along one axis. If `low` is above `high`, the range runs across the seam. */
typedef struct box_range {
    double low, high;
} box_range;

SQE_INLINE bool range_meets(box_range range, double low, double high)
{
    bool reaches_low = high >= range.low;
    bool reaches_high = low <= range.high;
    return range.low <= range.high ? reaches_low & reaches_high : reaches_low | reaches_high;
}

SQE_INLINE bool ranges_meet(const box_range *ranges, const double *low, const double *high)
{
    bool meet = true;
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++)
        meet &= range_meets(ranges[axis], low[axis], high[axis]);
    return meet;
}

SQE_INLINE bool box_may_meet_node(const void *ranges, const sqe_node *node)
{
    return ranges_meet(ranges, node->box.low, node->box.high);
}

SQE_INLINE bool box_holds_body(const void *ranges, const sqe_body *body)
{
    return ranges_meet(ranges, body->at, body->at);
}

/* The id stands in for the distance, since the sort is fastest when distances differ. */
SQE_INLINE double id_as_distance(const void *ranges, const sqe_body *body)
{
    (void)ranges;
    return (double)(int64_t)body->entity;
}

/* Returns false if no coordinate is in the range from `low` up to `high`. */
static bool find_range(double low, double high, double period, box_range *range)
{
    if (period == INFINITY) {
        *range = (box_range){low, high};
        return low <= high;
    }
    *range = (box_range){sqe_wrap(low, 0, period), sqe_wrap(high, 0, period)};
    /* Wrapping can round the edges of a range that is nearly a whole period to the same place. */
    if (high - low >= (range->low == range->high ? period / 2 : period))
        *range = (box_range){0, period};
    return !isnan(range->low + range->high);
}

sqe_search_outcome sqe_search_box(const sqe_search_attempt *attempt)
{
    const sqe_search *search = attempt->search;
    box_range ranges[SQE_MAX_AXES];
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++)
        if (!find_range(search->point[axis], search->end[axis],
                        attempt->spatial->definition.periods[axis], &ranges[axis]))
            return SQE_SEARCH_DONE;
    sqe_search_outcome outcome = sqe_search_shape(
        attempt, (sqe_shape){ranges, box_may_meet_node, box_holds_body, id_as_distance});
    for (size_t i = 0; i < attempt->found->count; i++)
        attempt->found->items[i].distance = 0;
    return outcome;
}
