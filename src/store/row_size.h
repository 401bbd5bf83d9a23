/* Giving each common size of row a loop of its own, in which a row is copied or compared in one or
 * two moves. */
#ifndef SQE_ROW_SIZE_H
#define SQE_ROW_SIZE_H

/* Runs `call` with `size` as a constant if `row_size` is common, and otherwise as a variable. */
#define SQE_WITH_ROW_SIZE(size, row_size, call) \
    switch (row_size) {                         \
        SQE_ROW_SIZE_CASE(size, 1, call)        \
        SQE_ROW_SIZE_CASE(size, 2, call)        \
        SQE_ROW_SIZE_CASE(size, 4, call)        \
        SQE_ROW_SIZE_CASE(size, 8, call)        \
        SQE_ROW_SIZE_CASE(size, 12, call)       \
        SQE_ROW_SIZE_CASE(size, 16, call)       \
        SQE_ROW_SIZE_CASE(size, 24, call)       \
        SQE_ROW_SIZE_CASE(size, 32, call)       \
    default: {                                  \
        size_t size = (row_size);               \
        call;                                   \
    }                                           \
    }
#define SQE_ROW_SIZE_CASE(size, bytes, call) \
    case bytes: {                            \
        size_t size = bytes;                 \
        call;                                \
        break;                               \
    }

#endif
