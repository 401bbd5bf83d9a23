/* Reading the array of an ecs_unpack: by position, or as a table that is keyed by entity. */
#include "native/operators/buffer.h"

#include "store/row_size.h"
#include "world/entity.h"

/* ARRAY_ROWS: outputs the rows of the array `subject` at the positions a. A position is NULL only
 * for a row that a filter is about to drop, which gets the first row. */
bool sqe_kernel_array_rows(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_unpacked_array *array = step->operation.subject;
    const double *positions = sqe_input_of(step, batch, 0);
    unsigned char *first = (unsigned char *)array->rows;
    sqe_rows *rows = sqe_output_of(step, batch);
    int count = (int)batch->count;
    uint64_t differing = 0;
    for (int i = 0; i < count; i++)
        differing |= sqe_lane_bits(positions[i]) ^ sqe_lane_bits(positions[0] + i);
    *rows = (sqe_rows){.stride = array->row_size};
    differing |= isnan(positions[0]) != 0;
    if (!differing)
        rows->first = first + (size_t)(int64_t)positions[0] * array->row_size;
    for (int i = 0; differing && i < count; i++)
        rows->list[i] =
            positions[i] > 0 ? first + (size_t)(int64_t)positions[i] * array->row_size : first;
    return true;
}

/* Returns the id in a member of that type, or 0 unless it has its slot's current generation. */
SQE_INLINE sqecs_entity current_id_in(const sqecs_world *world, sqecs_type type,
                                      const unsigned char *member)
{
    sqecs_entity id = type == SQECS_ENTITY ? *(const sqecs_entity *)(const void *)member
                                           : sqe_lane_entity(sqe_lane_read(type, member));
    return sqe_entity_is_current(world, id) ? id : 0;
}

/* Whether a group's worth of rows have the ids from `first` on, as in a world with no gaps. The
 * type is ENTITY or FLOAT64. The reals of a group share an exponent, so their bits rise evenly. */
SQE_INLINE bool has_consecutive_ids(sqecs_type type, const unsigned char *member, size_t row_size,
                                    uint32_t first)
{
    uint64_t expected = type == SQECS_ENTITY ? first : sqe_lane_bits(first);
    uint64_t step = type == SQECS_ENTITY ? 1 : sqe_lane_bits(first + 1.0) - expected;
    uint64_t differing = 0;
    SQE_UNROLL(8)
    for (uint32_t i = 0; i < SQE_GROUP_SLOTS; i++, expected += step, member += row_size) {
        uint64_t bits = 0;
        memcpy(&bits, member, sizeof bits);
        differing |= bits ^ expected;
    }
    return !differing;
}

/* Counts the rows from `row` on whose ids rise within one page, and notes their slots. */
SQE_INLINE size_t find_rising_ids(const sqecs_world *world, const sqe_keyed_array *keyed,
                                  sqecs_type type, size_t row, sqe_mask *slots)
{
    size_t row_size = keyed->array->row_size;
    const unsigned char *member = keyed->array->rows + row * row_size + keyed->id->offset;
    size_t left = keyed->array->count - row;
    size_t count = 0;
    uint32_t index = sqe_index_of(current_id_in(world, type, member));
    uint32_t page_number = sqe_page_of(index);
    bool takes_groups = (type == SQECS_ENTITY || type == SQECS_FLOAT64) &&
                        !sqe_page_may_reuse_slots(world, page_number);
    for (uint32_t last = 0; index > last && sqe_page_of(index) == page_number;) {
        uint32_t group = sqe_group_of(index);
        uint32_t last_of_group = index | (SQE_GROUP_SLOTS - 1);
        uint64_t bits = 0;
        if (takes_groups && index % SQE_GROUP_SLOTS == 0 && left - count >= SQE_GROUP_SLOTS &&
            has_consecutive_ids(type, member + count * row_size, row_size, index)) {
            bits = UINT64_MAX;
            count += SQE_GROUP_SLOTS - 1;
            index = last_of_group;
        }
        do {
            bits |= sqe_bit(index);
            last = index;
            index = ++count < left
                        ? sqe_index_of(current_id_in(world, type, member + count * row_size))
                        : 0;
        } while (index > last && index <= last_of_group);
        sqe_mask_set_group(slots, group, bits);
    }
    return count;
}

SQE_INLINE void copy_strided_rows(unsigned char *restrict to, const unsigned char *restrict from,
                                  size_t count, size_t stride, size_t size)
{
    SQE_UNROLL(4)
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + i * stride, size);
}

/* Returns what the table holds for the row at `*position`. */
static const void *kept_part_of(const sqe_keyed_array *keyed, const uint32_t *position)
{
    return keyed->has_positions
               ? (const unsigned char *)position
               : keyed->array->rows + *position * keyed->array->row_size + keyed->first_byte;
}

static sqecs_status fill_keyed_page(sqe_keyed_array *keyed, uint32_t page_number,
                                    const sqe_mask *slots, uint32_t position)
{
    size_t row_size = keyed->layout.size;
    SQE_TRY(sqe_table_fill(&keyed->table, page_number, slots, kept_part_of(keyed, &position)));
    const sqe_page *page = sqe_table_page(&keyed->table, page_number);
    SQE_EACH_SPAN (span, page, 0, row_size) {
        if (keyed->has_positions)
            for (uint32_t i = 0; i < span.count; i++)
                ((uint32_t *)(void *)span.rows)[i] = position + i;
        else
            SQE_WITH_ROW_SIZE(size, row_size,
                              copy_strided_rows(span.rows, kept_part_of(keyed, &position),
                                                span.count, keyed->array->row_size, size))
        position += span.count;
    }
    return SQECS_OK;
}

/* Rows in the order of their ids, as ecs_pack gives them, go in a page at a time. Ids far from any
 * entity are skipped, as each would cost a page. */
SQE_INLINE bool fill_keyed_array(sqe_execution *execution, sqe_keyed_array *keyed, sqecs_type type)
{
    const sqe_unpacked_array *array = keyed->array;
    for (size_t row = 0, count = 0; row < array->count; row += count) {
        const unsigned char *first = array->rows + row * array->row_size;
        uint32_t index =
            sqe_index_of(current_id_in(execution->world, type, first + keyed->id->offset));
        sqecs_status status = SQECS_OK;
        count = 1;
        if (!sqe_table_page(&execution->world->entities->alive, sqe_page_of(index)))
            index = 0;
        if (index && !sqe_table_page(&keyed->table, sqe_page_of(index))) {
            sqe_mask slots = sqe_no_slots;
            count = find_rising_ids(execution->world, keyed, type, row, &slots);
            status = fill_keyed_page(keyed, sqe_page_of(index), &slots, (uint32_t)row);
        } else if (index) {
            if (sqe_table_has(&keyed->table, index))
                return false;
            status = sqe_table_put(&keyed->table, index,
                                   kept_part_of(keyed, &(uint32_t){(uint32_t)row}));
        }
        if (!sqe_execution_check(execution, status) ||
            !sqe_worker_count_work(execution->worker, count))
            return false;
    }
    return true;
}

bool sqe_keyed_arrays_fill(sqe_execution *execution)
{
    for (sqe_keyed_array *keyed = execution->plan->keyed_arrays; keyed; keyed = keyed->next) {
        sqecs_type type = keyed->id->type;
        sqe_table_init(&keyed->table, &execution->world->store, &keyed->layout, SQE_DERIVED);
        bool filled = type == SQECS_ENTITY || type == SQECS_INT64
                          ? fill_keyed_array(execution, keyed, SQECS_ENTITY)
                      : type == SQECS_FLOAT64 ? fill_keyed_array(execution, keyed, SQECS_FLOAT64)
                                              : fill_keyed_array(execution, keyed, type);
        if (!filled)
            return false;
    }
    return true;
}

void sqe_keyed_arrays_free(const sqe_plan *plan)
{
    for (sqe_keyed_array *keyed = plan->keyed_arrays; keyed; keyed = keyed->next) {
        sqe_table_free(&keyed->table);
        keyed->table = (sqe_table){0};
    }
}
