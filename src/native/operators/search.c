/* Spatial searches. Once the index has caught up they only read, and run on any thread. */
#include "native/operators/expansion.h"

#include "spatial/spatial.h"
#include "world/spawn_order.h"

enum {
    INITIAL_NEIGHBOUR_CAPACITY = 128,
    OPERATIONS_PER_SEARCH = 200
};

typedef struct search_state {
    sqe_ball_matches *matches;
    sqe_item_list neighbours;
} search_state;

_Static_assert(sizeof(search_state) <= SQE_STATE_BYTES, "it is an instruction's state");

SQE_INLINE sqe_ball ball_of_row(const sqe_instruction *step, const sqe_batch *batch, size_t row)
{
    return (sqe_ball){{sqe_input_lane(step, batch, 1, row), sqe_input_lane(step, batch, 2, row),
                       sqe_input_lane(step, batch, 3, row)},
                      sqe_input_lane(step, batch, 0, row)};
}

/* Returns a row's argument, counting from the one after the index. The first are the step's inputs,
 * and the rest its operands. */
SQE_INLINE double search_argument(const sqe_instruction *step, const sqe_batch *batch,
                                  size_t position, size_t row)
{
    if (position < SQE_MAX_INPUTS)
        return sqe_input_lane(step, batch, position, row);
    const double *lanes = (const void *)(batch->frame + step->operands[position - SQE_MAX_INPUTS]);
    return lanes[row];
}

/* Reads a row's search arguments. Returns false for a count of neighbours that SQLite must report
 * as an error. */
static bool read_search(const sqe_instruction *step, const sqe_batch *batch, size_t row,
                        sqe_search *search)
{
    const sqe_table_function_call *function = step->operation.subject;
    sqe_search_kind kind = function->search;
    *search = (sqe_search){.kind = kind, .horizon = batch->world->spawn_order->last};
    size_t first = sqe_search_first_coordinate(kind) - 1;
    size_t axes = sqe_spatial_definition_of(function->component)->dimensions;
    for (size_t axis = 0; axis < axes; axis++) {
        search->point[axis] = search_argument(step, batch, first + axis, row);
        if (sqe_search_point_count(kind) == 2)
            search->end[axis] = search_argument(step, batch, first + axes + axis, row);
    }
    double extent = first ? search_argument(step, batch, 0, row) : 0;
    if (kind != SQE_SEARCH_NEAREST || isnan(extent)) {
        search->radius = extent;
        return true;
    }
    if (extent < 0 || extent >= 0x1p63 || extent != trunc(extent))
        return false;
    search->limit = (size_t)fmin(extent, UINT32_MAX);
    return true;
}

static bool join_neighbours(sqe_expansion *joined, size_t row, sqe_neighbours found)
{
    for (size_t next = 0; next < found.count;) {
        size_t filled = joined->batch.count;
        size_t count = SQE_MIN(found.count - next, SQE_MAX_BATCH_ROWS - filled);
        uint64_t *restrict parents = joined->parents;
        double *restrict entities = sqe_output_at(joined->step, &joined->batch, 1);
        double *restrict distances = sqe_output_at(joined->step, &joined->batch, 2);
        for (size_t i = filled; i < filled + count; i++, next++) {
            parents[i] = row;
            entities[i] = (double)(int64_t)found.items[next].entity;
            distances[i] = found.items[next].distance;
        }
        joined->batch.count += (uint32_t)count;
        if (joined->batch.count == SQE_MAX_BATCH_ROWS && !sqe_expansion_flush(joined))
            return false;
    }
    return true;
}

static size_t members_at_most(const sqe_table_function_call *function)
{
    return sqe_spatial_definition_of(function->component)->position->rows.count;
}

static bool search_for_one_row(sqe_expansion *joined, const sqe_batch *batch, size_t row)
{
    const sqe_instruction *step = joined->step;
    const sqe_table_function_call *function = step->operation.subject;
    sqe_item_list *list = &((search_state *)(void *)(batch->frame + step->state))->neighbours;
    sqe_search search;
    if (!read_search(step, batch, row, &search) ||
        !sqe_worker_prepare_index(batch->worker, function))
        return false;
    if (sqe_search_may_test_all(function->component, &search) &&
        !sqe_worker_count_work(batch->worker, members_at_most(function) * OPERATIONS_PER_SEARCH))
        return false;
    for (size_t room = INITIAL_NEIGHBOUR_CAPACITY;
         sqe_item_list_reserve(batch->worker, list, room, 0, sizeof(sqecs_neighbour));
         room = 4 * list->capacity) {
        sqe_neighbours found = {list->items, 0, list->capacity};
        if (sqe_spatial_search(batch->world, function->component, &search, &found))
            return join_neighbours(joined, row, found);
    }
    return false;
}

/* Ball 0 of `matches` belongs to the row `first_row`, and the others to the rows after it. */
static bool join_matches(sqe_expansion *joined, size_t first_row, const sqe_ball_matches *matches)
{
    double *entities = sqe_output_at(joined->step, &joined->batch, 1);
    double *distances = sqe_output_at(joined->step, &joined->batch, 2);
    for (size_t next = 0, count = 0; next < matches->count; next += count) {
        size_t filled = joined->batch.count;
        count = SQE_MIN(matches->count - next, SQE_MAX_BATCH_ROWS - filled);
        uint64_t *restrict parents = joined->parents + filled;
        for (size_t i = 0; i < count; i++)
            parents[i] = first_row + matches->balls[next + i];
        memcpy(entities + filled, matches->entities + next, count * sizeof *entities);
        memcpy(distances + filled, matches->distances + next, count * sizeof *distances);
        joined->batch.count += (uint32_t)count;
        if (joined->batch.count == SQE_MAX_BATCH_ROWS && !sqe_expansion_flush(joined))
            return false;
    }
    return true;
}

/* Joins one or more rows, starting at `first`. Returns how many, or 0 if the pass must end. */
static size_t search_for_many_rows(sqe_expansion *joined, const sqe_batch *batch, size_t first,
                                   const sqe_ball *balls, size_t count)
{
    const sqe_table_function_call *function = joined->step->operation.subject;
    search_state *state = (void *)(batch->frame + joined->step->state);
    if (!state->matches &&
        !(state->matches = sqe_worker_alloc(batch->worker, 1, sizeof(sqe_ball_matches))))
        return 0;
    count =
        sqe_spatial_search_batch(batch->world, function->component, balls, count, state->matches);
    if (count == 0)
        return search_for_one_row(joined, batch, first);
    return join_matches(joined, first, state->matches) ? count : 0;
}

static bool search_in_any_order(sqe_expansion *joined, const sqe_batch *batch)
{
    sqe_ball balls[SQE_MAX_BATCH_BALLS];
    for (size_t first = 0; first < batch->count; first += SQE_MAX_BATCH_BALLS) {
        size_t count = SQE_MIN(batch->count - first, (size_t)SQE_MAX_BATCH_BALLS);
        for (size_t i = 0; i < count; i++)
            balls[i] = ball_of_row(joined->step, batch, first + i);
        for (size_t i = 0, done = 0; i < count; i += done)
            if (!(done = search_for_many_rows(joined, batch, first + i, balls + i, count - i)) ||
                !sqe_worker_count_work(batch->worker, done * OPERATIONS_PER_SEARCH))
                return false;
    }
    return true;
}

/* SEARCH: ecs_within, ecs_nearest, ecs_touching, ecs_in_box or ecs_raycast, whose arguments after
 * the index are a, b, c, d and the operands. Outputs each result's entity and distance, in order
 * unless `detail` says that their order does not affect the statement. */
bool sqe_kernel_search(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table_function_call *function = step->operation.subject;
    sqe_expansion joined = sqe_expansion_of(step, batch);
    if (step->operation.detail && function->search == SQE_SEARCH_WITHIN)
        return sqe_worker_prepare_index(batch->worker, function) &&
               search_in_any_order(&joined, batch) && sqe_expansion_flush(&joined);
    for (size_t row = 0; row < batch->count; row++)
        if (!search_for_one_row(&joined, batch, row) ||
            !sqe_worker_count_work(batch->worker, OPERATIONS_PER_SEARCH))
            return false;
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

/* OVERLAPS: ecs_overlaps. It takes a batch of one row, on the world's thread, and outputs the two
 * entities of each pair and their distance. */
bool sqe_kernel_overlaps(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table_function_call *function = step->operation.subject;
    sqe_execution *execution = batch->worker->execution;
    sqe_expansion joined = sqe_expansion_of(step, batch);
    sqe_overlaps found = {0};
    bool goes_on =
        sqe_execution_check(execution, sqe_spatial_overlaps(execution->world, function->component,
                                                            function->other, &found)) &&
        sqe_worker_count_work(batch->worker, members_at_most(function)) &&
        join_overlaps(&joined, &found);
    sqe_free(&execution->world->memory, found.items);
    return goes_on;
}
