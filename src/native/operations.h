/* The vector operations, and what their kernels see.
 *
 * A register holds one of three things for each row of a batch:
 *   a value  a double. NaN is NULL, and an integer is below 2^53 in size, so it is exact. Text is
 *            the bits of a blob's address.
 *   a mask   all ones or all zeros.
 *   rows     where the row is: see sqe_rows.
 * Kernels work in blocks of 8 lanes. Lanes past the last row repeat it, so they are never odd. A
 * uniform register has one block, and is computed once for each run. */
#ifndef SQE_OPERATIONS_H
#define SQE_OPERATIONS_H

#include "world/component.h"

/* The `type` of a STORE that copies values as they are. */
#define SQE_RAW_VALUE SQECS_BYTES

/* Integers in registers stay below this size. */
#define SQE_EXACT_LIMIT 0x1p53

enum {
    SQE_BLOCK_LANES = 8,
    SQE_MOST_BATCH_ROWS = 256,
    SQE_MOST_BATCH_LANES = 512, /* so that the live registers stay in the first-level cache */
    SQE_MAX_INPUTS = 4
};

enum {
    SQE_LANEWISE = 1, /* each lane depends on the same lane of the inputs alone */
    SQE_VARYING = 2,  /* differs between rows even if its inputs don't */
    SQE_COSTLY = 4    /* worth sparing the rows that cheaper tests have dropped */
};

/* X(NAME, kernel, inputs, traits). These are in packed.inc and transfer.inc, which are built once
 * for each instruction set. */
#define SQE_PACKED_OPERATIONS(X)                   \
    X(ADD, add, 2, SQE_LANEWISE)                   \
    X(SUBTRACT, subtract, 2, SQE_LANEWISE)         \
    X(MULTIPLY, multiply, 2, SQE_LANEWISE)         \
    X(MULTIPLY_ADD, multiply_add, 3, SQE_LANEWISE) \
    X(DIVIDE, divide, 2, SQE_LANEWISE)             \
    X(REMAINDER, remainder, 2, SQE_LANEWISE)       \
    X(WHOLE, whole, 2, SQE_LANEWISE)               \
    X(ABS, abs, 1, SQE_LANEWISE)                   \
    X(SIGN, sign, 1, SQE_LANEWISE)                 \
    X(SQRT, sqrt, 1, SQE_LANEWISE)                 \
    X(FLOOR, floor, 1, SQE_LANEWISE)               \
    X(CEIL, ceil, 1, SQE_LANEWISE)                 \
    X(TRUNC, trunc, 1, SQE_LANEWISE)               \
    X(ROUND, round, 1, SQE_LANEWISE)               \
    X(MIN, min, 2, SQE_LANEWISE)                   \
    X(MAX, max, 2, SQE_LANEWISE)                   \
    X(WRAP, wrap, 3, SQE_LANEWISE)                 \
    X(PICK, pick, 3, SQE_LANEWISE)                 \
    X(LESS, less, 2, SQE_LANEWISE)                 \
    X(AT_MOST, at_most, 2, SQE_LANEWISE)           \
    X(EQUAL, equal, 2, SQE_LANEWISE)               \
    X(UNEQUAL, unequal, 2, SQE_LANEWISE)           \
    X(IS_NULL, is_null, 1, SQE_LANEWISE)           \
    X(AND, and, 2, SQE_LANEWISE)                   \
    X(OR, or, 2, SQE_LANEWISE)                     \
    X(NOT, not, 1, SQE_LANEWISE)                   \
    X(REQUIRE, require, 2, SQE_LANEWISE)           \
    X(LOAD, load, 1, 0)                            \
    X(STORE, store, 2, 0)                          \
    X(ADVANCE, advance, 4, 0)                      \
    X(KEEP, keep, 1, SQE_VARYING)

/* These are in scalar.c, locate.c and feed.c. */
#define SQE_SCALAR_OPERATIONS(X)                              \
    X(CONSTANT, constant, 0, 0)                               \
    X(PARAMETER, parameter, 0, 0)                             \
    X(MATH, math, 1, SQE_LANEWISE | SQE_COSTLY)               \
    X(MATH_OF_TWO, math_of_two, 2, SQE_LANEWISE | SQE_COSTLY) \
    X(BIT_AND, bit_and, 2, SQE_LANEWISE)                      \
    X(BIT_OR, bit_or, 2, SQE_LANEWISE)                        \
    X(SHIFT, shift, 2, SQE_LANEWISE)                          \
    X(WIDE_REMAINDER, wide_remainder, 4, SQE_LANEWISE)        \
    X(WIDE_AND, wide_and, 4, SQE_LANEWISE)                    \
    X(RANDOM, random, 3, SQE_LANEWISE | SQE_COSTLY)           \
    X(TEXT_EQUAL, text_equal, 2, SQE_COSTLY)                  \
    X(ENTITY, entity, 0, SQE_VARYING)                         \
    X(HAS, has, 0, SQE_VARYING)                               \
    X(HIDDEN, hidden, 0, SQE_VARYING)                         \
    X(ROWS, rows, 0, SQE_VARYING)                             \
    X(NEW_ROWS, new_rows, 1, SQE_VARYING)                     \
    X(RECORDS, records, 0, SQE_VARYING)                       \
    X(SINGLE_ROW, single_row, 0, 0)                           \
    X(FIND, find, 1, SQE_COSTLY)                              \
    X(FIND_TOTALS, find_totals, 1, SQE_COSTLY)                \
    X(NEAREST, nearest, 3, SQE_COSTLY)                        \
    X(FOUND, found, 1, 0)                                     \
    X(READ, read, 0, 0)

#define SQE_OPERATION_NAME(name, kernel, inputs, traits) SQE_OP_##name,

typedef enum sqe_op {
    SQE_PACKED_OPERATIONS(SQE_OPERATION_NAME) SQE_SCALAR_OPERATIONS(SQE_OPERATION_NAME) SQE_OP_COUNT
} sqe_op;

/* The `detail` of PARAMETER. */
enum {
    SQE_GIVEN_DT,
    SQE_GIVEN_TICK,
    SQE_GIVEN_TIME,
    SQE_GIVEN_RANDOM_BASE /* its bits */
};

/* The `detail` of FIND. */
enum {
    SQE_FIND_VISIBLE = 1, /* pass over hidden entities */
    SQE_FIND_LIVE = 2,    /* each key is NULL or the id of a live entity */
    SQE_FIND_SPAWNING = 4 /* a key is odd if the statement might spawn that id */
};

/* The `subject` of MATH and MATH_OF_TWO. */
typedef struct sqe_math {
    double (*of_one)(double);
    double (*of_two)(double, double);
} sqe_math;

/* An operation with all that is fixed about it. */
typedef struct sqe_operation {
    sqe_op op;
    /* Lanes for each row. Above 1, the same work is done on that many neighbouring fields. */
    uint32_t width;
    sqecs_type type;     /* of the field that is loaded or stored */
    const void *subject; /* a table, a tally or a function */
    uint64_t detail;     /* a field's offset, a constant's bits, or as the kernel says */
} sqe_operation;

/* Some rows of one page: those of `slots` in a range of its groups. */
typedef struct sqe_batch {
    const sqecs_world *world; /* only uniform steps may look at its `running` */
    const sqe_table *hidden;  /* the entities that the system doesn't see; NULL if there are none */
    unsigned char *frame;     /* the registers */
    uint32_t count;
    uint32_t page_number;
    uint32_t first_group, last_group; /* neither is empty */
    sqe_mask *slots;
    sqe_page *const *new_pages; /* where an UPDATE writes */
    unsigned char *records;     /* where other statements do */
    size_t record_size;
} sqe_batch;

typedef struct sqe_instruction sqe_instruction;

/* Gives false if a row is odd: only SQLite can say what becomes of it. */
typedef bool (*sqe_kernel)(const sqe_instruction *step, const sqe_batch *batch);

struct sqe_instruction {
    sqe_kernel kernel;
    uint32_t out; /* registers are offsets in the frame */
    uint32_t in[SQE_MAX_INPUTS];
    uint8_t varies[SQE_MAX_INPUTS]; /* 0 for a uniform input, else 1 */
    sqe_operation operation;
};

typedef struct sqe_rows {
    unsigned char *first; /* if the rows are one array; else NULL, and `list` has each */
    size_t stride;
    bool has_gaps; /* some of `list` are SQE_MISSING_ROW */
    unsigned char *list[];
} sqe_rows;

/* Stands for a row that isn't there. Its fields load as NULL. */
extern const uint64_t sqe_missing_row[SQECS_MAX_ROW_SIZE / sizeof(uint64_t)];
#define SQE_MISSING_ROW ((unsigned char *)sqe_missing_row)

SQE_INLINE void *sqe_input_of(const sqe_instruction *step, const sqe_batch *batch, size_t input)
{
    return batch->frame + step->in[input];
}

/* One lane of an input that holds values. */
SQE_INLINE double sqe_input_lane(const sqe_instruction *step, const sqe_batch *batch, size_t input,
                                 size_t lane)
{
    return ((const double *)sqe_input_of(step, batch, input))[lane * step->varies[input]];
}

SQE_INLINE void *sqe_output_of(const sqe_instruction *step, const sqe_batch *batch)
{
    return batch->frame + step->out;
}

SQE_INLINE size_t sqe_lanes_of(const sqe_instruction *step, const sqe_batch *batch)
{
    return (size_t)batch->count * step->operation.width;
}

SQE_INLINE size_t sqe_blocks_of(const sqe_instruction *step, const sqe_batch *batch)
{
    return (sqe_lanes_of(step, batch) + SQE_BLOCK_LANES - 1) / SQE_BLOCK_LANES;
}

/* Repeats the last of `count` lanes up to the end of its block. Gives true, as a kernel does. */
SQE_INLINE bool sqe_pad_lanes(void *lanes, size_t count)
{
    unsigned char *bytes = lanes;
    for (size_t i = count; i % SQE_BLOCK_LANES; i++)
        memcpy(bytes + i * sizeof(double), bytes + (count - 1) * sizeof(double), sizeof(double));
    return true;
}

#define SQE_DECLARE_KERNEL(name, kernel, inputs, traits) \
    bool sqe_kernel_##kernel(const sqe_instruction *step, const sqe_batch *batch);
SQE_SCALAR_OPERATIONS(SQE_DECLARE_KERNEL)

/* By sqe_op. The second is NULL where this build or this processor lacks AVX2. */
const sqe_kernel *sqe_portable_kernels(void);
const sqe_kernel *sqe_avx2_kernels(void);

#endif
