/* Reading and writing the public descriptor structs. Each starts with its struct_size and only
 * grows at the end, so a program built against any release's header keeps working. */
#ifndef SQE_DESCRIPTOR_H
#define SQE_DESCRIPTOR_H

#include "base/compiler.h"

#include <stddef.h>
#include <string.h>

/* The size of `type` up to and including `member`. */
#define SQE_SIZE_THROUGH(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

/* Returns how many bytes of `given` both the caller and this release know. A struct_size of 0 means
 * `first_size`, the descriptor's size in the first release. */
static inline size_t sqe_descriptor_size(const void *given, size_t first_size, size_t our_size)
{
    size_t size = *(const size_t *)given;
    return SQE_MIN(size ? size : first_size, our_size);
}

/* Copies `*given` into `*copy` and zeroes the members that it lacks, or all of them if `given` is
 * NULL. `last` is the descriptor's last member in the first release. */
#define SQE_READ_DESCRIPTOR(type, last, copy, given) \
    sqe_descriptor_read((copy), sizeof(type), (given), SQE_SIZE_THROUGH(type, last))

static inline void sqe_descriptor_read(void *copy, size_t our_size, const void *given,
                                       size_t first_size)
{
    size_t size = given ? sqe_descriptor_size(given, first_size, our_size) : 0;
    /* The usual size is a constant, and so is copied without a call. */
    if (size == first_size)
        memcpy(copy, given, first_size);
    else if (size)
        memcpy(copy, given, size);
    memset((char *)copy + size, 0, our_size - size);
}

/* Copies as much of `*filled` as `*given` has room for, and leaves its struct_size alone. */
#define SQE_WRITE_DESCRIPTOR(type, last, given, filled) \
    sqe_descriptor_write((given), (filled), sizeof(type), SQE_SIZE_THROUGH(type, last))

static inline void sqe_descriptor_write(void *given, const void *filled, size_t our_size,
                                        size_t first_size)
{
    size_t size = sqe_descriptor_size(given, first_size, our_size);
    if (size > sizeof(size_t))
        memcpy((size_t *)given + 1, (const size_t *)filled + 1, size - sizeof(size_t));
}

#endif
