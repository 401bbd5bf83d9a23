/* Spatial searches. Once the index has caught up they only read, and run on any thread. */
#include "native/operators/expansion.h"

#include "spatial/spatial.h"

enum {
    FIRST_NEIGHBOUR_ROOM = 128,
    OPERATIONS_PER_SEARCH = 200
};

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

/* ecs_within or ecs_nearest, for the radius or the count a and the point b, c, d. It gives each
 * neighbour's entity and distance, nearest first unless `detail` says that no result
 * follows their order. */
bool sqe_kernel_search(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table_function *function = step->operation.subject;
    sqe_item_list *list = (void *)(batch->frame + step->state);
    sqe_expansion joined = sqe_expansion_of(step, batch);
    if (!sqe_worker_prepare(batch->worker, function))
        return false;
    for (size_t row = 0; row < batch->count; row++) {
        sqe_probe probe;
        sqe_neighbours found = {list->items, 0, list->capacity};
        if (!read_probe(step, batch, row, &probe))
            return false;
        while (!sqe_spatial_search(batch->world, function->component, &probe, &found)) {
            if (!sqe_item_list_reserve(batch->worker, list, list->capacity + FIRST_NEIGHBOUR_ROOM,
                                       0, sizeof(sqecs_neighbour)))
                return false;
            found = (sqe_neighbours){list->items, 0, list->capacity};
        }
        if (!join_neighbours(&joined, row, found) ||
            !sqe_worker_spend(batch->worker, OPERATIONS_PER_SEARCH))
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
