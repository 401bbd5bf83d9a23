/* Copies of values, with their text and blobs. All zeros is an empty list. */
#ifndef SQE_CELLS_H
#define SQE_CELLS_H

#include "store/value.h"

typedef struct sqe_cells {
    SQE_ARRAY(sqe_value) values; /* text and blobs have their place in `bytes` as `integer` */
    SQE_ARRAY(char) bytes;
} sqe_cells;

sqecs_status sqe_cells_add(sqe_memory *memory, sqe_cells *cells, const sqe_value *values,
                           size_t count);

/* Its text lasts until more cells are added. */
static inline sqe_value sqe_cell_at(const sqe_cells *cells, size_t place)
{
    sqe_value cell = cells->values.items[place];
    if (cell.type >= SQE_VALUE_TEXT)
        cell.bytes = cells->bytes.items + cell.integer;
    return cell;
}

void sqe_cells_free(sqe_memory *memory, sqe_cells *cells);

#endif
