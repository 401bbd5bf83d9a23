/* Finding a scan's candidates by id or through an index, when there are few, instead of testing
 * every row. */
#include "native/operators/buffer.h"

#include "world/entity.h"
#include "world/index.h"

typedef struct candidate_list {
    const sqe_restriction *restriction;
    uint32_t *indices;
    size_t count, most; /* `count` exceeds `most` once there are too many */
} candidate_list;

static void add_candidates(candidate_list *list, sqe_value value)
{
    const sqe_restriction *restriction = list->restriction;
    int64_t id = 0;
    if (list->count > list->most || value.type == SQE_VALUE_NULL)
        return;
    if (restriction->index)
        list->count += sqe_index_list(restriction->component, restriction->index, value,
                                      list->indices + list->count, list->most - list->count);
    else if (sqe_value_as_integer(value, &id))
        list->indices[list->count++] = sqe_index_of((sqecs_entity)id);
}

static void add_candidate_cell(candidate_list *list, const sqe_buffer *keys, size_t row)
{
    const sqe_restriction *restriction = list->restriction;
    sqe_coordinates cell = {{0}};
    for (size_t axis = 0; axis < restriction->grid->dimensions; axis++) {
        double coordinate = sqe_real_of_key(keys->columns[restriction->key_of_axis[axis]][row]);
        if (!(coordinate >= 0 && coordinate < restriction->grid->axes[axis].size))
            return;
        cell.along[axis] = (int64_t)coordinate;
    }
    list->indices[list->count++] = (uint32_t)sqe_cell_index(restriction->grid, cell);
}

static sqe_value restricted_value(const sqe_restriction *restriction, uint64_t text, double number)
{
    return restriction->is_text ? sqe_value_of_text_lane(text) : sqe_real(number);
}

/* Returns NULL unless the restriction's values are a collector's keys. */
static const sqe_buffer *keys_of(const sqe_execution *execution, const sqe_restriction *restriction)
{
    if (!restriction->keys)
        return NULL;
    const sqe_buffer *buffer = &execution->buffers[restriction->keys->number];
    return restriction->keys->aggregates ? buffer : buffer->parts;
}

static size_t count_of_values(const sqe_execution *execution, const sqe_restriction *restriction)
{
    const sqe_buffer *keys = keys_of(execution, restriction);
    return keys ? keys->count : restriction->entities ? restriction->entities->count : 1;
}

static bool list_candidates(sqe_execution *execution, candidate_list *list)
{
    const sqe_restriction *restriction = list->restriction;
    const sqe_buffer *keys = keys_of(execution, restriction);
    if (restriction->index &&
        !sqe_execution_check(execution, sqe_index_catch_up(execution->world, restriction->component,
                                                           restriction->index)))
        return false;
    if (restriction->value) {
        uint64_t lane = 0;
        memcpy(&lane, execution->worker->frame + restriction->value, sizeof lane);
        add_candidates(list, restricted_value(restriction, lane, sqe_lane_of_bits(lane)));
    }
    for (size_t i = 0; keys && i < keys->count; i++) {
        if (restriction->grid)
            add_candidate_cell(list, keys, i);
        else
            add_candidates(list, restricted_value(restriction, keys->columns[0][i],
                                                  sqe_real_of_key(keys->columns[0][i])));
    }
    if (restriction->entities)
        SQE_EACH_ROW (index, restriction->entities)
            add_candidates(list,
                           sqe_integer((int64_t)sqe_entity_at(execution->world, (uint32_t)index)));
    return true;
}

bool sqe_restriction_list(sqe_execution *execution, const sqe_restriction *restriction, size_t most,
                          uint32_t **indices, size_t *count)
{
    const sqe_restriction *end = restriction;
    size_t value_count = 0;
    bool uses_index = false;
    do {
        value_count += count_of_values(execution, end);
        uses_index |= end->index != NULL;
    } while (end++->has_alternative);
    *indices = NULL;
    if (value_count > most)
        return true;
    candidate_list list = {.most = uses_index ? most : value_count};
    list.indices = sqe_worker_scratch(execution->worker, list.most + 1, sizeof(uint32_t));
    for (list.restriction = restriction; list.restriction < end; list.restriction++)
        if (!list.indices || !list_candidates(execution, &list))
            return false;
    if (list.count > list.most)
        return true;
    sqe_sort_indices(list.indices, list.count);
    *indices = list.indices;
    *count = list.count;
    return true;
}
