/* Writing and reading the numbers and names of stored formats, the same on every platform. After a
 * failure both sides go on harmlessly, so callers look at `failed` once for many calls. */
#ifndef SQE_BYTES_H
#define SQE_BYTES_H

#include "base/memory.h"
#include "store/mask.h"

/* Free `bytes.items`. A failure is for want of memory, and has set the message. */
typedef struct sqe_writer {
    sqe_memory *memory;
    SQE_ARRAY(unsigned char) bytes;
    bool compact; /* integer fields are varints, not of their own width */
    bool failed;
} sqe_writer;

/* A failure means that the bytes ran out or made no sense. Reads then give zeros. */
typedef struct sqe_reader {
    const unsigned char *next;
    size_t left;
    bool compact;
    bool failed;
} sqe_reader;

/* Appends `size` bytes for the caller to fill. NULL on failure. */
unsigned char *sqe_write_space(sqe_writer *writer, size_t size);
void sqe_write_bytes(sqe_writer *writer, const void *bytes, size_t size);

/* The low `size` bytes, least significant first. */
void sqe_write_fixed(sqe_writer *writer, uint64_t number, size_t size);

/* Seven bits to a byte, least significant first; the high bit says that more follow. */
void sqe_write_varint(sqe_writer *writer, uint64_t number);

/* With its NUL. */
void sqe_write_name(sqe_writer *writer, const char *name);

/* A varint n, then for 0 a bitmap of 128 bytes, else n - 1 runs of two varints each: the slots
 * skipped and the slots taken. */
void sqe_write_mask(sqe_writer *writer, const sqe_mask *mask);

/* Points into the input. NULL on failure. */
const unsigned char *sqe_read_bytes(sqe_reader *reader, size_t size);
uint64_t sqe_read_fixed(sqe_reader *reader, size_t size);

/* Fails for a number above `limit`. */
uint64_t sqe_read_varint(sqe_reader *reader, uint64_t limit);

/* Points into the input; "" on failure. */
const char *sqe_read_name(sqe_reader *reader);
sqe_mask sqe_read_mask(sqe_reader *reader);

/* Refuses the input if the reader has failed. */
static inline sqecs_status sqe_reader_status(const sqe_reader *reader, sqe_error *error)
{
    return reader->failed ? SQE_FAIL(error, SQECS_INVALID, "the bytes are damaged") : SQECS_OK;
}

#endif
