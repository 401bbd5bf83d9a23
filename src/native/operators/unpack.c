/* Reading the array of an ecs_unpack: by position, or as a table that is keyed by entity. */
#include "native/operators/buffer.h"

#include "store/row_size.h"
#include "world/entity.h"

/* ARRAY_ROWS: outputs the rows of the array `subject` at the positions a. */
bool sqe_kernel_array_rows(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_unpacked_array *array = step->operation.subject;
    const double *positions = sqe_input_of(step, batch, 0);
    unsigned char *first = (unsigned char *)array->rows;
    sqe_rows *rows = sqe_output_of(step, batch);
    *rows = (sqe_rows){.stride = array->row_size};
    for (size_t i = 0, count = batch->count; i < count; i++)
        rows->list[i] = first + (size_t)(int64_t)positions[i] * array->row_size;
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
    for (uint32_t last = 0; index > last && sqe_page_of(index) == page_number;) {
        uint32_t group = sqe_group_of(index);
        uint32_t last_of_group = index | (SQE_GROUP_SLOTS - 1);
        uint64_t bits = 0;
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

static sqecs_status fill_keyed_page(sqe_keyed_array *keyed, uint32_t page_number,
                                    const sqe_mask *slots, const unsigned char *from)
{
    size_t stride = keyed->array->row_size;
    size_t row_size = keyed->layout.size;
    SQE_TRY(sqe_table_fill(&keyed->table, page_number, slots, from));
    const sqe_page *page = sqe_table_page(&keyed->table, page_number);
    SQE_EACH_SPAN (span, page, 0, row_size) {
        SQE_WITH_ROW_SIZE(size, row_size,
                          copy_strided_rows(span.rows, from, span.count, stride, size))
        from += span.count * stride;
    }
    return SQECS_OK;
}

/* Rows in the order of their ids, as ecs_pack gives them, go in a page at a time. */
SQE_INLINE bool fill_keyed_array(sqe_execution *execution, sqe_keyed_array *keyed, sqecs_type type)
{
    const sqe_unpacked_array *array = keyed->array;
    for (size_t row = 0, count = 0; row < array->count; row += count) {
        const unsigned char *first = array->rows + row * array->row_size;
        uint32_t index =
            sqe_index_of(current_id_in(execution->world, type, first + keyed->id->offset));
        sqecs_status status = SQECS_OK;
        count = 1;
        if (index && !sqe_table_page(&keyed->table, sqe_page_of(index))) {
            sqe_mask slots = sqe_no_slots;
            count = find_rising_ids(execution->world, keyed, type, row, &slots);
            status = fill_keyed_page(keyed, sqe_page_of(index), &slots, first + keyed->first_byte);
        } else if (index) {
            if (sqe_table_has(&keyed->table, index))
                return false;
            status = sqe_table_put(&keyed->table, index, first + keyed->first_byte);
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
