#include "sqlite/value_list.h"

#include "sqlite/errors.h"

sqecs_status sqe_value_list_add(sqe_memory *memory, sqe_value_list *cells, const sqe_value *values,
                                size_t count)
{
    if (!SQE_RESERVE(memory, &cells->values, count))
        return SQECS_NOMEM;
    for (size_t i = 0; i < count; i++) {
        sqe_value cell = values[i];
        if (cell.type >= SQE_VALUE_TEXT) {
            if (!cell.bytes)
                return sqe_out_of_memory(memory->error);
            if (!SQE_RESERVE(memory, &cells->bytes, cell.size + 1))
                return SQECS_NOMEM;
            memcpy(cells->bytes.items + cells->bytes.count, cell.bytes, cell.size);
            cell.integer = (int64_t)cells->bytes.count;
            cells->bytes.count += cell.size;
        }
        cells->values.items[cells->values.count++] = cell;
    }
    return SQECS_OK;
}

void sqe_value_list_free(sqe_memory *memory, sqe_value_list *cells)
{
    sqe_free(memory, cells->values.items);
    sqe_free(memory, cells->bytes.items);
    *cells = (sqe_value_list){0};
}
