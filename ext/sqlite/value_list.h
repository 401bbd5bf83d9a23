/* A list of values that owns copies of their text and blobs. A zeroed struct is an empty list. */
#ifndef SQE_VALUE_LIST_H
#define SQE_VALUE_LIST_H

#include "store/value.h"

typedef struct sqe_value_list {
    SQE_ARRAY(sqe_value) values; /* for text or a blob, `integer` is its offset in `bytes` */
    SQE_ARRAY(char) bytes;
} sqe_value_list;

sqecs_status sqe_value_list_add(sqe_memory *memory, sqe_value_list *list, const sqe_value *values,
                                size_t count);

/* Returns one value. Its text or blob is valid until more values are added. */
static inline sqe_value sqe_value_list_at(const sqe_value_list *list, size_t index)
{
    sqe_value value = list->values.items[index];
    if (value.type >= SQE_VALUE_TEXT)
        value.bytes = list->bytes.items + value.integer;
    return value;
}

void sqe_value_list_free(sqe_memory *memory, sqe_value_list *list);

#endif
