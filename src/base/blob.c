#include "base/blob.h"

#include <string.h>

sqecs_status sqe_blob_create(sqe_memory *memory, const void *bytes, size_t size,
                             const sqecs_blob **blob)
{
    if (size > SQE_MAX_BLOB_SIZE)
        return SQE_FAIL(memory->error, SQECS_LIMIT, "a text or blob holds at most %d bytes",
                        SQE_MAX_BLOB_SIZE);
    sqecs_blob *made = sqe_alloc(memory, sizeof *made + size + 1);
    if (!made)
        return SQECS_NOMEM;
    made->owner = memory;
    made->references = 1;
    made->size = (uint32_t)size;
    if (size)
        memcpy(made->bytes, bytes, size);
    made->bytes[size] = '\0';
    *blob = made;
    return SQECS_OK;
}

sqecs_status sqe_blob_from_text(sqe_memory *memory, const char *text, const sqecs_blob **blob)
{
    *blob = NULL;
    return text ? sqe_blob_create(memory, text, strlen(text), blob) : SQECS_OK;
}

bool sqe_blob_equals(const sqecs_blob *a, const sqecs_blob *b)
{
    return a == b || (a && b && a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0);
}
