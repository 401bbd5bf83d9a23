/* Helpers for the operators that expand each input row into any number of output rows, as a join
 * does. The first output of such an operator holds each new row's parent: the number of the input
 * row that it came from. */
#ifndef SQE_EXPANSION_H
#define SQE_EXPANSION_H

#include "native/operators/execution.h"

typedef struct sqe_expansion {
    const sqe_instruction *step;
    sqe_batch batch; /* the output batch that is being filled */
    uint64_t *parents;
} sqe_expansion;

SQE_INLINE sqe_expansion sqe_expansion_of(const sqe_instruction *step, const sqe_batch *batch)
{
    sqe_expansion expansion = {step, *batch, sqe_output_of(step, batch)};
    expansion.batch.count = 0;
    expansion.parents[SQE_IDENTITY_LANE] = false;
    return expansion;
}

/* Runs the step's body on the rows added so far, if there are any. */
SQE_INLINE bool sqe_expansion_flush(sqe_expansion *expansion)
{
    const sqe_instruction *step = expansion->step;
    if (expansion->batch.count == 0)
        return true;
    for (size_t i = 0; i < step->output_count; i++)
        sqe_pad_lanes(sqe_output_at(step, &expansion->batch, i), expansion->batch.count);
    bool goes_on = sqe_routine_run(&step->body, &expansion->batch);
    expansion->batch.count = 0;
    return goes_on;
}

/* Sets the next row's value in the output numbered `output`. */
SQE_INLINE void sqe_expansion_set(const sqe_expansion *expansion, size_t output, double real)
{
    double *lanes = sqe_output_at(expansion->step, &expansion->batch, output);
    lanes[expansion->batch.count] = real;
}

/* Adds the row whose lanes were set. */
SQE_INLINE bool sqe_expansion_add(sqe_expansion *expansion, size_t parent)
{
    expansion->parents[expansion->batch.count++] = parent;
    return expansion->batch.count < SQE_MAX_BATCH_ROWS || sqe_expansion_flush(expansion);
}

/* Returns a row's SQL value at `position` in the step's operands, which hold SQE_VALUE_LANES
 * registers for each value. */
SQE_INLINE sqe_value sqe_operand_value(const sqe_instruction *step, const sqe_batch *batch,
                                       size_t position, size_t row)
{
    uint64_t lanes[SQE_VALUE_LANES];
    for (size_t i = 0; i < SQE_VALUE_LANES; i++)
        memcpy(&lanes[i],
               batch->frame + step->operands[position * SQE_VALUE_LANES + i] + row * sizeof *lanes,
               sizeof *lanes);
    return sqe_value_of_lanes(lanes);
}

/* A growable array that an operator keeps in its state. */
typedef struct sqe_item_list {
    void *items;
    size_t capacity;
} sqe_item_list;

/* Gives the list room for `count` items, and keeps the first `kept`. */
SQE_INLINE bool sqe_item_list_reserve(sqe_worker *worker, sqe_item_list *list, size_t count,
                                      size_t kept, size_t size)
{
    if (count <= list->capacity)
        return true;
    size_t capacity = SQE_MAX(count, 2 * list->capacity);
    void *items = sqe_worker_alloc(worker, capacity, size);
    if (!items)
        return false;
    if (kept)
        memcpy(items, list->items, kept * size);
    *list = (sqe_item_list){items, capacity};
    return true;
}

/* index_join.c: lists, in ascending order, the rows whose indexed field equals `value`. The index
 * must have caught up. */
bool sqe_index_join_list(sqe_worker *worker, const sqe_component *component, const sqe_index *index,
                         sqe_value value, sqe_item_list *rows, size_t *count);

#endif
