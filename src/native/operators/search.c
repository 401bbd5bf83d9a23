/* Spatial searches. Once the index has caught up they only read, and run on any thread. */
#include "native/operators/expansion.h"

#include "spatial/spatial.h"

enum {
    FIRST_NEIGHBOUR_ROOM = 128,
    OPERATIONS_PER_SEARCH = 200
};

/* What earlier searches found only decides how the next are made, and not what they find. */
typedef struct search_state {
    sqe_item_list joint, alone; /* room for neighbours */
    size_t together;            /* how many searches fit in that of the joint ones */
    double likely_radius;
} search_state;

_Static_assert(sizeof(search_state) <= SQE_STATE_BYTES, "it is an instruction's state");

/* False for a k that SQLite refuses. */
static bool read_probe(const sqe_instruction *step, const sqe_batch *batch, size_t row,
                       sqe_probe *probe)
{
    const sqe_table_function *function = step->operation.subject;
    double extent = sqe_input_lane(step, batch, 0, row);
    *probe = (sqe_probe){.radius = extent,
                         .limit = SIZE_MAX,
                         .age = batch->world->last_birth,
                         .any_order = step->operation.detail};
    for (size_t axis = 0; axis < SQE_MAX_AXES; axis++)
        probe->point[axis] = sqe_input_lane(step, batch, 1 + axis, row);
    if (!function->by_count || isnan(extent))
        return true;
    if (extent < 0 || extent >= 0x1p63 || extent != trunc(extent))
        return false;
    probe->radius = INFINITY;
    probe->limit = (size_t)fmin(extent, UINT32_MAX);
    return true;
}

/* A little beyond where the last searches ended. The fewer they want, the more that varies. */
static double next_likely_radius(double likely_radius, sqe_neighbours found)
{
    double reach = found.items[found.count - 1].distance * (1.3 + 1 / (double)found.count);
    return likely_radius > 0
               ? fmin(0.75 * likely_radius + 0.25 * reach, 2 * reach + likely_radius / 4)
               : reach;
}

SQE_INLINE bool join_neighbours(sqe_expansion *joined, size_t row, sqe_neighbours found)
{
    for (size_t next = 0; next < found.count;) {
        size_t filled = joined->batch.count;
        size_t count = SQE_MIN(found.count - next, SQE_MOST_BATCH_ROWS - filled);
        uint64_t *restrict parents = joined->parents;
        double *restrict entities = sqe_output_at(joined->step, &joined->batch, 1);
        double *restrict distances = sqe_output_at(joined->step, &joined->batch, 2);
        for (size_t i = filled; i < filled + count; i++, next++) {
            parents[i] = row;
            entities[i] = (double)(int64_t)found.items[next].entity;
            distances[i] = found.items[next].distance;
        }
        joined->batch.count += (uint32_t)count;
        if (joined->batch.count == SQE_MOST_BATCH_ROWS && !sqe_expansion_flush(joined))
            return false;
    }
    return true;
}

static bool search_alone(const sqe_instruction *step, const sqe_batch *batch,
                         const sqe_probe *probe, sqe_neighbours *found)
{
    const sqe_table_function *function = step->operation.subject;
    sqe_item_list *list = &((search_state *)(void *)(batch->frame + step->state))->alone;
    for (;;) {
        *found = (sqe_neighbours){list->items, 0, list->capacity};
        if (sqe_spatial_search(batch->world, function->component, probe, found))
            return true;
        if (!sqe_item_list_reserve(batch->worker, list, list->capacity + FIRST_NEIGHBOUR_ROOM, 0,
                                   sizeof(sqecs_neighbour)))
            return false;
    }
}

/* Joins `count` rows from `first` on, which is one or more. */
static bool search_jointly(sqe_expansion *joined, const sqe_batch *batch, size_t first,
                           size_t count)
{
    const sqe_instruction *step = joined->step;
    const sqe_table_function *function = step->operation.subject;
    search_state *state = (void *)(batch->frame + step->state);
    sqe_probe probes[SQE_MOST_JOINT_PROBES];
    sqe_neighbours answers[SQE_MOST_JOINT_PROBES];
    size_t next = 0;
    do {
        if (!read_probe(step, batch, first + next, &probes[next]))
            return false;
        probes[next].likely_radius = state->likely_radius;
    } while (++next < count);
    sqe_neighbours room = {state->joint.items, 0, state->joint.capacity};
    uint32_t missed = sqe_spatial_search_jointly(batch->world, function->component, probes, count,
                                                 &room, answers);
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        if ((missed >> i & 1) && !search_alone(step, batch, &probes[i], &answers[i]))
            return false;
        if (function->by_count && answers[i].count)
            state->likely_radius = next_likely_radius(state->likely_radius, answers[i]);
        most = SQE_MAX(most, answers[i].count);
        if (!join_neighbours(joined, first + i, answers[i]))
            return false;
    }
    state->together = SQE_MIN(SQE_MOST_CANDIDATES / ((function->by_count ? 4 : 1) * most + 32),
                              (size_t)SQE_MOST_JOINT_PROBES);
    return sqe_worker_spend(batch->worker, count * OPERATIONS_PER_SEARCH);
}

/* ecs_within or ecs_nearest, for the radius or the count a and the point b, c, d. It gives each
 * neighbour's entity and distance, nearest first unless `detail` says that no result follows their
 * order. */
bool sqe_kernel_search(const sqe_instruction *step, const sqe_batch *batch)
{
    search_state *state = (void *)(batch->frame + step->state);
    sqe_expansion joined = sqe_expansion_of(step, batch);
    if (!sqe_worker_prepare(batch->worker, step->operation.subject) ||
        !sqe_item_list_reserve(batch->worker, &state->joint, SQE_MOST_CANDIDATES, 0,
                               sizeof(sqecs_neighbour)))
        return false;
    for (size_t row = 0, count = 0; row < batch->count; row += count) {
        count = SQE_MIN(SQE_MAX(state->together, 1U), batch->count - row);
        if (!search_jointly(&joined, batch, row, count))
            return false;
    }
    return sqe_expansion_flush(&joined);
}

static bool join_overlaps(sqe_expansion *joined, const sqe_overlaps *found)
{
    for (size_t i = 0; i < found->count; i++) {
        sqe_expansion_set(joined, 1, (double)(int64_t)found->items[i].a);
        sqe_expansion_set(joined, 2, (double)(int64_t)found->items[i].b);
        sqe_expansion_set(joined, 3, found->items[i].distance);
        if (!sqe_expansion_add(joined, 0))
            return false;
    }
    return sqe_expansion_flush(joined);
}

/* ecs_overlaps, for a batch of one row and on the world's thread: a, b and distance. */
bool sqe_kernel_overlaps(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table_function *function = step->operation.subject;
    sqe_execution *execution = batch->worker->execution;
    sqe_expansion joined = sqe_expansion_of(step, batch);
    sqe_overlaps found = {0};
    bool goes_on =
        sqe_execution_check(execution, sqe_spatial_overlaps(execution->world, function->component,
                                                            function->other, &found)) &&
        sqe_worker_spend(batch->worker,
                         function->component->parts.items[0].component->rows.count) &&
        join_overlaps(&joined, &found);
    sqe_free(&execution->world->memory, found.items);
    return goes_on;
}
