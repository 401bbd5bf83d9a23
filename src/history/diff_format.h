/* What the writer and the reader of a diff agree on. docs/history.md has the format. */
#ifndef SQE_DIFF_FORMAT_H
#define SQE_DIFF_FORMAT_H

#include "base/hash.h"
#include "history/history.h"
#include "history/row_codec.h"
#include "history/schedule_codec.h"

#define SQE_DIFF_MAGIC "ECSD"

enum {
    SQE_DIFF_MAGIC_SIZE = 4,
    SQE_DIFF_VERSION = 2,
    SQE_DIFF_HASH_SIZE = 8
};

typedef enum sqe_diff_record {
    SQE_DIFF_END = 0,
    SQE_DIFF_RESET = 1,
    SQE_DIFF_PAGES = 2,
    SQE_DIFF_RELATION = 3
} sqe_diff_record;

/* Computes the checksum that ends a diff, and covers all the bytes before it. */
static inline uint64_t sqe_diff_checksum(const void *bytes, size_t size)
{
    return sqe_hash_bytes(0, bytes, size);
}

#endif
