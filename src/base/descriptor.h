/* Reading the descriptors of programs built against any release's header. */
#ifndef SQE_DESCRIPTOR_H
#define SQE_DESCRIPTOR_H

#include "base/compiler.h"

#include <stddef.h>
#include <string.h>

/* The size of `type` as far as `member`. */
#define SQE_SIZE_THROUGH(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

/* How many bytes of `given` this release knows. `first_size` is the descriptor's size in the first
 * release, which a struct_size of 0 stands for. */
static inline size_t sqe_descriptor_size(const void *given, size_t first_size, size_t our_size)
{
    size_t size = *(const size_t *)given;
    return SQE_MIN(size ? size : first_size, our_size);
}

/* Copies `*given` into `*copy`, with zeros for what it lacks; all zeros for NULL. `last` is the
 * descriptor's last member in the first release. */
#define SQE_READ_DESCRIPTOR(type, last, copy, given) \
    sqe_descriptor_read((copy), sizeof(type), (given), SQE_SIZE_THROUGH(type, last))

static inline void sqe_descriptor_read(void *copy, size_t our_size, const void *given,
                                       size_t first_size)
{
    memset(copy, 0, our_size);
    if (given)
        memcpy(copy, given, sqe_descriptor_size(given, first_size, our_size));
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
