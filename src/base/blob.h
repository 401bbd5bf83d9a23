/* Immutable, reference-counted bytes: the value of a TEXT or BLOB field. The count is not atomic,
 * so only the world's thread may retain or release a blob. */
#ifndef SQE_BLOB_H
#define SQE_BLOB_H

#include "base/memory.h"

enum {
    SQE_MAX_BLOB_SIZE = 1000000000
};

struct sqecs_blob {
    sqe_memory *owner;
    uint64_t references;
    uint32_t size;
    char bytes[]; /* followed by a NUL */
};

sqecs_status sqe_blob_create(sqe_memory *memory, const void *bytes, size_t size,
                             const sqecs_blob **blob);

/* Sets `*blob` to NULL if `text` is NULL. */
sqecs_status sqe_blob_from_text(sqe_memory *memory, const char *text, const sqecs_blob **blob);

static inline void sqe_blob_retain_times(const sqecs_blob *blob, size_t times)
{
    if (blob)
        ((sqecs_blob *)blob)->references += times;
}

static inline const sqecs_blob *sqe_blob_retain(const sqecs_blob *blob)
{
    sqe_blob_retain_times(blob, 1);
    return blob;
}

static inline void sqe_blob_release_times(const sqecs_blob *blob, size_t times)
{
    if (blob && (((sqecs_blob *)blob)->references -= times) == 0)
        sqe_free(blob->owner, blob);
}

/* Ignores NULL. */
static inline void sqe_blob_release(const sqecs_blob *blob)
{
    sqe_blob_release_times(blob, 1);
}

/* Returns NULL if `blob` is NULL. */
static inline const char *sqe_blob_data(const sqecs_blob *blob)
{
    return blob ? blob->bytes : NULL;
}

static inline size_t sqe_blob_size(const sqecs_blob *blob)
{
    return blob ? blob->size : 0;
}

/* Either blob may be NULL, and two NULLs are equal. */
bool sqe_blob_equals(const sqecs_blob *a, const sqecs_blob *b);

#endif
