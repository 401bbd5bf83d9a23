/* Writing a SELECT's rows into the array of an ecs_pack, a batch at a time. The plan has checked
 * that the integers fit their types. */
#include "native/operators/buffer.h"

/* One field of a batch of rows, and the lanes to store there. */
typedef struct packed_column {
    unsigned char *members;
    size_t row_size;
    const uint64_t *lanes;
    size_t count;
} packed_column;

/* The rows of a single column are a plain array, for which the loop vectorises. */
SQE_INLINE void pack_lanes(sqecs_type type, packed_column column)
{
    if (column.row_size == sqe_lane_field_size(type)) {
        for (size_t i = 0; i < column.count; i++)
            sqe_lane_write(type, column.members + i * sqe_lane_field_size(type),
                           sqe_lane_of_bits(column.lanes[i]));
        return;
    }
    SQE_UNROLL(4)
    for (size_t i = 0; i < column.count; i++)
        sqe_lane_write(type, column.members + i * column.row_size,
                       sqe_lane_of_bits(column.lanes[i]));
}

/* Gives each NULL the one NaN that arrays have. Returns false if a number is too large. */
static bool pack_unusual_reals(sqecs_type type, packed_column column)
{
    double limit = type == SQECS_FLOAT32 ? SQE_FLOAT_OVERFLOW : INFINITY;
    for (size_t i = 0; i < column.count; i++) {
        double real = sqe_lane_of_bits(column.lanes[i]);
        if (fabs(real) >= limit && !isinf(real))
            return false;
        (void)sqe_field_write_exactly(&(sqecs_field){.type = type},
                                      column.members + i * column.row_size,
                                      isnan(real) ? NAN : real + 0.0);
    }
    return true;
}

/* Whether each lane is well within the range of a float. Adding to the exponents of the others
 * carries into the sign bit, which needs no comparison and so vectorises on any processor. */
static bool are_usual_reals(packed_column column)
{
    uint64_t margin = (UINT64_C(1) << 63) - sqe_lane_bits(0x1p127);
    uint64_t unusual = 0;
    for (size_t i = 0; i < column.count; i++)
        unusual |= (column.lanes[i] & INT64_MAX) + margin;
    return !(unusual >> 63);
}

static bool pack_column(sqecs_type type, packed_column column)
{
    if (sqe_type_is_real(type) && !are_usual_reals(column))
        return pack_unusual_reals(type, column);
    if (type == SQECS_FLOAT32)
        pack_lanes(SQECS_FLOAT32, column);
    else if (type == SQECS_FLOAT64)
        pack_lanes(SQECS_FLOAT64, column);
    else if (type == SQECS_ENTITY)
        pack_lanes(SQECS_ENTITY, column);
    else
        pack_lanes(type, column);
    return true;
}

static bool layout_has_gaps(const sqe_array_layout *layout)
{
    size_t covered = 0;
    for (size_t i = 0; i < layout->fields.count; i++)
        covered += layout->fields.items[i].size;
    return covered < layout->size;
}

/* Returns how many rows the pass gives if it drops none, and 0 if that is not known. */
static size_t rows_expected(const sqe_execution *execution)
{
    const sqe_pass *pass = execution->pass;
    return pass->is_flat && !pass->scan.filter.count ? (size_t)execution->row_count : 0;
}

bool sqe_pack_rows(sqe_execution *execution, sqe_lanes lanes, size_t count)
{
    sqe_packing *packing = execution->host->packing;
    size_t row_size = packing->layout.size;
    if (packing->capacity - packing->count < count &&
        !sqe_execution_check(
            execution, packing->grow(packing, packing->count + count, rows_expected(execution))))
        return false;
    unsigned char *rows = packing->rows + packing->count * row_size;
    if (layout_has_gaps(&packing->layout))
        memset(rows, 0, count * row_size);
    for (size_t c = 0; c < execution->plan->lanes.count; c++) {
        const sqe_result_lane *lane = &execution->plan->lanes.items[c];
        uint64_t repeated[SQE_MAX_BATCH_ROWS];
        for (size_t i = 0; lane->is_constant && i < count; i++)
            repeated[i] = lane->bits;
        packed_column column = {rows + lane->offset, row_size,
                                lane->is_constant ? repeated : lanes[lane->column], count};
        if (!pack_column(lane->type, column))
            return false;
    }
    packing->count += count;
    return true;
}
