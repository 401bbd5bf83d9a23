#include "sqlite/value_list.h"

#include "sqlite/errors.h"

sqecs_status sqe_value_list_add(sqe_memory *memory, sqe_value_list *list, const sqe_value *values,
                                size_t count)
{
    if (!SQE_RESERVE(memory, &list->values, count))
        return SQECS_NOMEM;
    for (size_t i = 0; i < count; i++) {
        sqe_value value = values[i];
        if (value.type >= SQE_VALUE_TEXT) {
            if (!value.bytes)
                return sqe_out_of_memory(memory->error);
            if (!SQE_RESERVE(memory, &list->bytes, value.size + 1))
                return SQECS_NOMEM;
            memcpy(list->bytes.items + list->bytes.count, value.bytes, value.size);
            value.integer = (int64_t)list->bytes.count;
            list->bytes.count += value.size;
        }
        list->values.items[list->values.count++] = value;
    }
    return SQECS_OK;
}

void sqe_value_list_free(sqe_memory *memory, sqe_value_list *list)
{
    sqe_free(memory, list->values.items);
    sqe_free(memory, list->bytes.items);
    *list = (sqe_value_list){0};
}
