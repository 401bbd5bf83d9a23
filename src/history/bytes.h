/* Writing and reading the numbers and names of stored formats, the same on every platform. Failure
 * is sticky and later calls are harmless, so a caller can test `failed` once after many calls. */
#ifndef SQE_BYTES_H
#define SQE_BYTES_H

#include "base/memory.h"
#include "store/mask.h"

/* The caller frees `bytes.items`. A writer fails only when out of memory, and sets the message. */
typedef struct sqe_writer {
    sqe_memory *memory;
    SQE_ARRAY(unsigned char) bytes;
    bool compact; /* integer fields are varints, not of their own width */
    bool failed;
} sqe_writer;

/* A reader fails if the bytes run out or are invalid. Reads then return zeros. */
typedef struct sqe_reader {
    const unsigned char *next;
    size_t left;
    bool compact;
    bool failed;
} sqe_reader;

/* Appends `size` bytes for the caller to fill. Returns NULL on failure. */
unsigned char *sqe_write_space(sqe_writer *writer, size_t size);
void sqe_write_bytes(sqe_writer *writer, const void *bytes, size_t size);

/* Writes the low `size` bytes of the number, least significant first. */
void sqe_write_fixed(sqe_writer *writer, uint64_t number, size_t size);

/* Writes seven bits to a byte, least significant first; the high bit says that more follow. */
void sqe_write_varint(sqe_writer *writer, uint64_t number);

/* Writes the name and its terminating NUL. */
void sqe_write_name(sqe_writer *writer, const char *name);

/* Writes a varint n. If n is 0, a bitmap of 128 bytes follows. Otherwise n - 1 runs follow, each as
 * two varints: the number of clear slots, and then of set slots. */
void sqe_write_mask(sqe_writer *writer, const sqe_mask *mask);

/* Returns a pointer into the input, or NULL on failure. */
const unsigned char *sqe_read_bytes(sqe_reader *reader, size_t size);
uint64_t sqe_read_fixed(sqe_reader *reader, size_t size);

/* Fails for a number above `limit`. */
uint64_t sqe_read_varint(sqe_reader *reader, uint64_t limit);

/* Returns a pointer into the input, or "" on failure. */
const char *sqe_read_name(sqe_reader *reader);
sqe_mask sqe_read_mask(sqe_reader *reader);

/* Fails with SQECS_INVALID if the reader has failed. */
static inline sqecs_status sqe_reader_status(const sqe_reader *reader, sqe_error *error)
{
    return reader->failed ? SQE_FAIL(error, SQECS_INVALID, "the bytes are damaged") : SQECS_OK;
}

/* Like sqe_reader_status, but also fails if any bytes are left unread. */
static inline sqecs_status sqe_reader_finish(sqe_reader *reader, sqe_error *error)
{
    reader->failed |= reader->left > 0;
    return sqe_reader_status(reader, error);
}

#endif
