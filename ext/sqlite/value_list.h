/* Copies of values, with their text and blobs. All zeros is an empty list. */
#ifndef SQE_VALUE_LIST_H
#define SQE_VALUE_LIST_H

#include "store/value.h"

typedef struct sqe_value_list {
    SQE_ARRAY(sqe_value) values; /* text and blobs have their place in `bytes` as `integer` */
    SQE_ARRAY(char) bytes;
} sqe_value_list;

sqecs_status sqe_value_list_add(sqe_memory *memory, sqe_value_list *cells, const sqe_value *values,
                                size_t count);

/* Its text lasts until more cells are added. */
static inline sqe_value sqe_value_list_at(const sqe_value_list *cells, size_t place)
{
    sqe_value cell = cells->values.items[place];
    if (cell.type >= SQE_VALUE_TEXT)
        cell.bytes = cells->bytes.items + cell.integer;
    return cell;
}

void sqe_value_list_free(sqe_memory *memory, sqe_value_list *cells);

#endif
