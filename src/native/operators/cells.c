/* Reading a number from a grid's cells, by their indices.
 *
 * Finding a cell among the written ones takes several steps. So if a pass will look up about as
 * many cells as the grid has, as one that visits each cell's neighbours does, the field is first
 * copied into a plain array. The world doesn't change while a run computes, so the copy lasts for
 * the run. */
#include "native/kernels/fields.h"
#include "native/operators/execution.h"

enum {
    MAX_CELLS_IN_ARRAY = 1 << 22
};

struct sqe_dense_field {
    const sqe_cell_field *field;
    sqe_dense_field *next;
    bool has_large_integer;
    double values[]; /* one for each cell, and then NULL */
};

/* Runs `call` with `type` as a constant. */
#define WITH_FIELD_TYPE(type, given, call)         \
    switch (given) {                               \
        FIELD_TYPE_CASE(type, SQECS_INT64, call)   \
        FIELD_TYPE_CASE(type, SQECS_INT32, call)   \
        FIELD_TYPE_CASE(type, SQECS_UINT8, call)   \
        FIELD_TYPE_CASE(type, SQECS_BOOL, call)    \
        FIELD_TYPE_CASE(type, SQECS_FLOAT32, call) \
        FIELD_TYPE_CASE(type, SQECS_FLOAT64, call) \
    default: {                                     \
        sqecs_type type = given;                   \
        call;                                      \
    }                                              \
    }
#define FIELD_TYPE_CASE(type, constant, call) \
    case constant: {                          \
        sqecs_type type = constant;           \
        call;                                 \
        break;                                \
    }

static bool has_large_integer(sqecs_type type, const double *values, size_t count)
{
    int64_t is_large = 0;
    for (size_t i = 0; (type == SQECS_INT64 || type == SQECS_ENTITY) && i < count; i++)
        is_large |= fabs(values[i]) >= SQE_EXACT_LIMIT;
    return is_large;
}

SQE_INLINE void copy_cells_as(sqecs_type type, const sqe_cell_field *read, double *values)
{
    const sqe_table *rows = &read->grid->rows;
    size_t offset = read->field->offset;
    double usual = sqe_lane_read(type, (const char *)rows->layout->defaults + offset);
    for (size_t i = 0, cells = (size_t)read->grid->grid->cells; i < cells; i++)
        values[i] = usual;
    SQE_EACH_PAGE (number, rows) {
        SQE_EACH_SPAN (span, sqe_table_page(rows, number), 0, rows->row_size) {
            double *group = values + sqe_index_at(number, span.first_slot);
            const unsigned char *member = span.rows + offset;
            for (uint64_t bits = span.slots; bits; bits &= bits - 1, member += rows->row_size)
                group[sqe_lowest_bit(bits)] = sqe_lane_read(type, member);
        }
    }
}

static const sqe_dense_field *array_of_field(const sqe_execution *execution,
                                             const sqe_cell_field *read)
{
    const sqe_dense_field *array = execution->dense_fields;
    while (array && array->field != read)
        array = array->next;
    return array;
}

/* A copy that would take much of the world's allowance of memory is not made. */
static bool is_worth_copying(const sqe_execution *execution, sqe_cell_lookups lookups)
{
    const sqe_memory *memory = &execution->world->memory;
    size_t allowed = memory->max_bytes ? memory->max_bytes : memory->ceiling;
    uint64_t cells = lookups.field->grid->grid->cells;
    return cells <= MAX_CELLS_IN_ARRAY && execution->row_count * lookups.per_row >= (double)cells &&
           (!allowed || memory->bytes + 8 * cells * sizeof(double) < allowed) &&
           !array_of_field(execution, lookups.field);
}

bool sqe_cell_lookups_prepare(sqe_execution *execution)
{
    for (size_t i = 0; i < execution->pass->cell_lookups.count; i++) {
        const sqe_cell_field *read = execution->pass->cell_lookups.items[i].field;
        if (!is_worth_copying(execution, execution->pass->cell_lookups.items[i]))
            continue;
        size_t cells = (size_t)read->grid->grid->cells;
        sqe_dense_field *array =
            sqe_worker_alloc(execution->worker, 1, sizeof *array + (cells + 1) * sizeof(double));
        if (!array)
            return false;
        WITH_FIELD_TYPE(type, read->field->type, copy_cells_as(type, read, array->values))
        array->values[cells] = NAN;
        array->has_large_integer = has_large_integer(read->field->type, array->values, cells);
        array->field = read;
        array->next = execution->dense_fields;
        execution->dense_fields = array;
    }
    return true;
}

/* Whether a cell is written is unpredictable, so that is handled without a branch. */
SQE_INLINE void look_up_cells_as(sqecs_type type, const sqe_cell_field *read, const double *indices,
                                 size_t count, double *out)
{
    const sqe_table *rows = &read->grid->rows;
    uintptr_t defaults = (uintptr_t)rows->layout->defaults;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = isnan(indices[i]) ? 0 : (uint32_t)(int64_t)indices[i];
        const sqe_page *page = sqe_table_page(rows, sqe_page_of(index));
        uintptr_t row = defaults;
        if (page)
            row += (sqe_page_row_address(page, sqe_slot_of(index), rows->row_size) - defaults) &
                   -(uintptr_t)sqe_page_has(page, sqe_slot_of(index));
        out[i] =
            isnan(indices[i]) ? NAN : sqe_lane_read(type, (const char *)row + read->field->offset);
    }
}

/* A comparison with NULL is false, so NULL becomes the index after the last cell. */
static void look_up_in_array(const sqe_dense_field *array, const double *restrict indices,
                             size_t count, double *restrict out)
{
    double end = (double)array->field->grid->grid->cells;
    int32_t places[SQE_MAX_BATCH_ROWS];
    for (size_t i = 0; i < count; i++)
        places[i] = (int32_t)(indices[i] < end ? indices[i] : end);
    SQE_UNROLL(8)
    for (size_t i = 0; i < count; i++)
        out[i] = array->values[places[i]];
}

/* CELL_FIELD: outputs the field of the cell whose index is a, or NULL if that is NULL. Like LOAD,
 * it falls back at an integer that reaches 2^53. */
bool sqe_kernel_cell_field(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_cell_field *read = step->operation.subject;
    const sqe_dense_field *array = array_of_field(batch->worker->execution, read);
    const double *indices = sqe_input_of(step, batch, 0);
    double *out = sqe_output_of(step, batch);
    if (array)
        look_up_in_array(array, indices, batch->count, out);
    else
        WITH_FIELD_TYPE(type, read->field->type,
                        look_up_cells_as(type, read, indices, batch->count, out))
    sqe_pad_lanes(out, batch->count);
    return (array && !array->has_large_integer) ||
           !has_large_integer(read->field->type, out, batch->count);
}
