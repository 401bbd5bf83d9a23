/* The vector operations, and what their kernels see.
 *
 * A register has a lane of 8 bytes for each row of a batch, which holds one of these:
 *   a real      a double, with NaN for NULL. It also holds integers below 2^53 exactly.
 *   an integer  of 64 bits.
 *   text        the address of a blob, or NULL.
 *   a mask      all ones for true, or all zeros for false.
 *   a key       a number, encoded so that comparing keys as unsigned integers orders them.
 * A register can instead hold the address of each row: see sqe_rows.
 *
 * Kernels work in blocks of 8 lanes. Lanes past the last row repeat it, so they never fail a check
 * on their own. A uniform register has the same value for all rows: it has one block, and is
 * computed once for each pass. Comments call an instruction's inputs a, b, c and d. */
#ifndef SQE_OPERATIONS_H
#define SQE_OPERATIONS_H

#include "native/common/host.h"
#include "world/component.h"

/* The `type` of a STORE that copies lanes as they are. */
#define SQE_RAW_VALUE SQECS_BYTES

/* Doubles hold every integer below this size. */
#define SQE_EXACT_LIMIT 0x1p53

enum {
    SQE_BLOCK_LANES = 8,
    SQE_MAX_BATCH_ROWS = 256,
    SQE_MAX_BATCH_LANES = 768, /* so that the live registers stay in the first-level cache */
    SQE_MAX_INPUTS = 4,
    SQE_COSTLY_OPERATIONS = 20, /* the cost of a SQE_COSTLY operation, in lanewise operations */
    /* A register of row numbers has an extra lane at this index, which is nonzero if the numbers
     * are known to be 0, 1, 2 and so on. */
    SQE_IDENTITY_LANE = SQE_MAX_BATCH_ROWS
};

enum {
    SQE_LANEWISE = 1,    /* each lane depends on the same lane of the inputs alone */
    SQE_PAGED = 2,       /* reads the slots of the batch's page */
    SQE_COSTLY = 4,      /* best run after cheaper filters have dropped rows */
    SQE_HEAVY = 8,       /* best run after all other filters have dropped rows */
    SQE_GIVES_ROWS = 16, /* outputs a sqe_rows */
    SQE_NO_RESULT = 32,
    SQE_HAS_STATE = 64,       /* keeps memory from one batch to the next */
    SQE_SERIAL = 128,         /* runs only on the world's thread */
    SQE_BROADCAST_INPUT = 256 /* needs a lane for each row, even of a uniform input */
};

/* Each entry is X(NAME, kernel, inputs, traits). These kernels are in packed.inc and the files that
 * it includes, which are built once for each instruction set. */
#define SQE_PACKED_OPERATIONS(X)                                                        \
    X(ADD, add, 2, SQE_LANEWISE)                                                        \
    X(SUBTRACT, subtract, 2, SQE_LANEWISE)                                              \
    X(MULTIPLY, multiply, 2, SQE_LANEWISE)                                              \
    X(MULTIPLY_ADD, multiply_add, 3, SQE_LANEWISE)                                      \
    X(DIVIDE, divide, 2, SQE_LANEWISE)                                                  \
    X(REMAINDER, remainder, 2, SQE_LANEWISE)                                            \
    X(WHOLE, whole, 2, SQE_LANEWISE)                                                    \
    X(ABS, abs, 1, SQE_LANEWISE)                                                        \
    X(SIGN, sign, 1, SQE_LANEWISE)                                                      \
    X(SQRT, sqrt, 1, SQE_LANEWISE)                                                      \
    X(FLOOR, floor, 1, SQE_LANEWISE)                                                    \
    X(CEIL, ceil, 1, SQE_LANEWISE)                                                      \
    X(TRUNC, trunc, 1, SQE_LANEWISE)                                                    \
    X(ROUND, round, 1, SQE_LANEWISE)                                                    \
    X(MIN, min, 2, SQE_LANEWISE)                                                        \
    X(MAX, max, 2, SQE_LANEWISE)                                                        \
    X(WRAP, wrap, 3, SQE_LANEWISE)                                                      \
    X(COORDINATE, coordinate, 2, SQE_LANEWISE)                                          \
    X(PICK, pick, 3, SQE_LANEWISE)                                                      \
    X(LESS, less, 2, SQE_LANEWISE)                                                      \
    X(AT_MOST, at_most, 2, SQE_LANEWISE)                                                \
    X(EQUAL, equal, 2, SQE_LANEWISE)                                                    \
    X(UNEQUAL, unequal, 2, SQE_LANEWISE)                                                \
    X(IS_NULL, is_null, 1, SQE_LANEWISE)                                                \
    X(NO_TEXT, no_text, 1, SQE_LANEWISE)                                                \
    X(AND, and, 2, SQE_LANEWISE)                                                        \
    X(OR, or, 2, SQE_LANEWISE)                                                          \
    X(NOT, not, 1, SQE_LANEWISE)                                                        \
    X(COPY, copy, 1, SQE_LANEWISE)                                                      \
    X(KEY, key, 1, SQE_LANEWISE)                                                        \
    X(REAL_OF_KEY, real_of_key, 1, SQE_LANEWISE)                                        \
    X(REQUIRE, require, 2, SQE_LANEWISE)                                                \
    X(HAS, has, 0, SQE_PAGED)                                                           \
    X(HIDDEN, hidden, 0, SQE_PAGED)                                                     \
    X(ROWS, rows, 0, SQE_PAGED | SQE_GIVES_ROWS)                                        \
    X(FIND, find, 1, SQE_BROADCAST_INPUT | SQE_COSTLY | SQE_GIVES_ROWS | SQE_HAS_STATE) \
    X(FOUND, found, 1, 0)                                                               \
    X(FIT, fit, 1, 0)                                                                   \
    X(LOAD, load, 1, 0)                                                                 \
    X(STORE, store, 2, SQE_NO_RESULT)                                                   \
    X(MULTIPLY_ADD_STORE, multiply_add_store, 4, SQE_NO_RESULT)                         \
    X(KEEP, keep, 1, SQE_NO_RESULT)

/* The kernels in scalar.c, normal.c, integers.c, entities.c and gather.c, built only once. */
#define SQE_SCALAR_OPERATIONS(X)                              \
    X(CONSTANT, constant, 0, 0)                               \
    X(PARAMETER, parameter, 0, 0)                             \
    X(MATH, math, 1, SQE_LANEWISE | SQE_COSTLY)               \
    X(MATH_OF_TWO, math_of_two, 2, SQE_LANEWISE | SQE_COSTLY) \
    X(RANDOM_FOLD, random_fold, 3, SQE_LANEWISE | SQE_COSTLY) \
    X(RANDOM_FOLD_TEXT, random_fold_text, 2, SQE_COSTLY)      \
    X(NORMAL, normal, 1, SQE_LANEWISE | SQE_COSTLY)           \
    X(TEXT_EQUAL, text_equal, 2, SQE_COSTLY)                  \
    X(TEXT_LESS, text_less, 2, SQE_COSTLY)                    \
    X(BITWISE, bitwise, 2, SQE_LANEWISE)                      \
    X(TO_INTEGER, to_integer, 2, SQE_LANEWISE)                \
    X(INTEGER_OPERATOR, integer_operator, 3, SQE_LANEWISE)    \
    X(TO_REAL, to_real, 1, SQE_LANEWISE)                      \
    X(ROUNDING_ERROR, rounding_error, 1, SQE_LANEWISE)        \
    X(LOAD_INTEGER, load_integer, 1, 0)                       \
    X(ENTITY, entity, 0, SQE_PAGED)                           \
    X(INDEX, index, 0, SQE_PAGED)                             \
    X(SINGLE_ROW, single_row, 0, SQE_GIVES_ROWS)              \
    X(NAMED, named, 1, SQE_BROADCAST_INPUT | SQE_COSTLY)      \
    X(ROW_NUMBERS, row_numbers, 0, 0)                         \
    X(GATHER, gather, 2, 0)                                   \
    X(GATHER_ROWS, gather_rows, 2, SQE_GIVES_ROWS)

/* The kernels in operators/, where each file describes their inputs and outputs. */
#define SQE_OPERATOR_OPERATIONS(X)                                     \
    X(FILTER, filter, 1, 0)                                            \
    X(RANGES, ranges, 2, 0)                                            \
    X(ARRAY_ROWS, array_rows, 1, SQE_BROADCAST_INPUT | SQE_GIVES_ROWS) \
    X(QUEUE, queue, 2, 0)                                              \
    X(SEARCH, search, 4, SQE_HAS_STATE)                                \
    X(INDEX_JOIN, index_join, 0, SQE_HAS_STATE)                        \
    X(CELL_FIELD, cell_field, 1, SQE_BROADCAST_INPUT | SQE_COSTLY)     \
    X(KEY_LOOKUP, key_lookup, 0, SQE_COSTLY)                           \
    X(KEY_POSITION, key_position, 0, SQE_COSTLY)                       \
    X(ORDERED_ROW, ordered_row, 1, SQE_BROADCAST_INPUT)                \
    X(ANCESTORS, ancestors, 1, 0)                                      \
    X(TREE, tree, 1, SQE_HAS_STATE)                                    \
    X(CHANGES, changes, 0, SQE_SERIAL)                                 \
    X(OVERLAPS, overlaps, 0, SQE_SERIAL)                               \
    X(HOST_ROWS, host_rows, 0, SQE_SERIAL)                             \
    X(HOST_CALL, host_call, 1, SQE_SERIAL | SQE_HEAVY)                 \
    X(COLLECTED, collected, 0, SQE_HEAVY)                              \
    X(BEGIN_COLLECTING, begin_collecting, 0, SQE_NO_RESULT)            \
    X(COLLECT, collect, 0, SQE_NO_RESULT)                              \
    X(END_COLLECTING, end_collecting, 0, 0)                            \
    X(COLUMN, column, 2, 0)                                            \
    X(PROBE, probe, 1, SQE_COSTLY)                                     \
    X(NEW_ROWS, new_rows, 1, SQE_GIVES_ROWS)                           \
    X(CHOOSE, choose, 1, SQE_NO_RESULT)

#define SQE_OPERATION_NAME(name, kernel, inputs, traits) SQE_OP_##name,

typedef enum sqe_op {
    SQE_PACKED_OPERATIONS(SQE_OPERATION_NAME)
    SQE_SCALAR_OPERATIONS(SQE_OPERATION_NAME) SQE_OPERATOR_OPERATIONS(SQE_OPERATION_NAME)
        /* OUTPUT and ARM occur only in the expression graph, and have no kernel. */
        SQE_OP_OUTPUT, /* the output numbered `detail` of its input */
    SQE_OP_ARM, /* the lane numbered `detail` of whichever arm of a union the row came from */
    SQE_OP_COUNT
} sqe_op;

/* The `detail` of PARAMETER is an sqe_parameter, or this value. */
enum {
    SQE_PARAMETER_RANDOM_BASE = SQE_PARAMETER_UNKNOWN + 1 /* the bits of sqe_random_base */
};

/* The `detail` of INTEGER_OPERATOR. BITWISE takes the last four. */
typedef enum sqe_integer_operator {
    SQE_INTEGER_ADD,
    SQE_INTEGER_SUBTRACT,
    SQE_INTEGER_MULTIPLY,
    SQE_INTEGER_DIVIDE,
    SQE_INTEGER_REMAINDER,
    SQE_INTEGER_AND,
    SQE_INTEGER_OR,
    SQE_INTEGER_SHIFT_LEFT,
    SQE_INTEGER_SHIFT_RIGHT
} sqe_integer_operator;

/* The `detail` of FIND. */
enum {
    SQE_FIND_VISIBLE = 1, /* skip hidden entities */
    SQE_FIND_LIVE = 2,    /* each key is NULL or the id of a live entity */
    /* Hand the statement back to SQLite if it might itself spawn a missing id. */
    SQE_FIND_SPAWNING = 4,
    /* Each key is NULL or the index of a row. Where the table has none, as for a cell that was
     * never written, its defaults are found. */
    SQE_FIND_INDEX = 8
};

/* As the `detail` of ROWS, the table's defaults stand in for the rows that it lacks. As that of
 * SINGLE_ROW, they are the row. */
enum {
    SQE_ROWS_OR_DEFAULTS = 1
};

/* The `subject` of MATH and MATH_OF_TWO. */
typedef struct sqe_math {
    double (*of_one)(double);
    double (*of_two)(double, double);
} sqe_math;

/* An operation and its compile-time arguments. */
typedef struct sqe_operation {
    sqe_op op;
    /* Lanes for each row. Above 1, the same work is done on that many neighbouring fields. */
    uint32_t width;
    sqecs_type type;     /* the type of the field that is loaded or stored */
    const void *subject; /* what it works on, such as a table, a collector or a function */
    uint64_t detail;     /* a field's offset, a constant's bits, or what the kernel documents */
} sqe_operation;

typedef struct sqe_worker sqe_worker;
typedef struct sqe_morsel sqe_morsel;

/* The rows that a routine works on at one time. */
typedef struct sqe_batch {
    const sqecs_world *world;
    const sqe_table *hidden; /* the entities that the system doesn't see; NULL if there are none */
    unsigned char *frame;    /* the registers */
    sqe_worker *worker;
    /* Allocates memory that lasts until the run ends, for a kernel that can also do without it:
     * `*block` is NULL if the worker has none to spare. Returns false if the pass must end. */
    bool (*alloc_optional)(sqe_worker *worker, size_t bytes, void **block);
    uint32_t count;

    /* In a batch that comes straight from a scan, the rows are the `slots` in a range of the page's
     * groups. */
    uint32_t page_number;
    uint32_t first_group, last_group; /* inclusive; both groups have rows */
    sqe_mask *slots;
    sqe_morsel *morsel;
} sqe_batch;

/* These two are for a batch that comes straight from a scan. The page must have all its slots. */
SQE_INLINE uint32_t sqe_batch_first_slot(const sqe_batch *batch)
{
    return batch->first_group * SQE_GROUP_SLOTS +
           sqe_lowest_bit(sqe_mask_group(batch->slots, batch->first_group));
}

SQE_INLINE bool sqe_batch_is_one_array(const sqe_batch *batch, const sqe_page *page)
{
    uint32_t last = batch->last_group * SQE_GROUP_SLOTS +
                    sqe_highest_bit(sqe_mask_group(batch->slots, batch->last_group));
    return sqe_page_is_one_array(page, sqe_batch_first_slot(batch), last, batch->count);
}

typedef struct sqe_instruction sqe_instruction;

/* Returns false to end the pass. Unless the worker's `stop` gives another reason, the statement
 * then falls back to a wide plan or to SQLite, because some row needs it. */
typedef bool (*sqe_kernel)(const sqe_instruction *step, const sqe_batch *batch);

typedef struct sqe_routine {
    const sqe_instruction *steps;
    size_t count;
    size_t cost; /* the cost of one row, in lanewise operations, without the steps' bodies */
} sqe_routine;

/* Registers are offsets in the frame, and 0 stands for none. */
struct sqe_instruction {
    sqe_kernel kernel;
    uint32_t out; /* the first of `outputs` */
    uint32_t in[SQE_MAX_INPUTS];
    uint8_t varies[SQE_MAX_INPUTS]; /* 0 for a uniform input, else 1 */
    sqe_operation operation;

    /* The remaining members are mainly for operators. */
    const uint32_t *operands; /* more inputs, each with a lane for every row */
    const uint32_t *outputs;
    uint32_t operand_count, output_count;
    uint32_t state;    /* the frame offset of SQE_STATE_BYTES, zeroed when the pass starts */
    sqe_routine body;  /* the routine to run on each batch that the operator makes */
    const char *label; /* for ecs_explain; may be NULL */
};

enum {
    SQE_STATE_BYTES = 64
};

#define SQE_EACH_STEP(step, routine)                                                      \
    for (const sqe_instruction *(step) = (routine)->steps,                                \
                               *end_of_steps = (step) ? (step) + (routine)->count : NULL; \
         (step) != end_of_steps; (step)++)

/* The contents of a register that says where each row of a batch is. */
typedef struct sqe_rows {
    /* The first row, if the rows are one array; otherwise NULL, and `list` is used. */
    unsigned char *first;
    size_t stride;
    bool has_missing; /* some of `list` are SQE_MISSING_ROW */
    unsigned char *list[];
} sqe_rows;

/* Stands for a row that isn't there. Its fields load as NULL. */
extern const uint64_t sqe_missing_row[SQECS_MAX_ROW_SIZE / sizeof(uint64_t)];
#define SQE_MISSING_ROW ((unsigned char *)sqe_missing_row)

SQE_INLINE void *sqe_input_of(const sqe_instruction *step, const sqe_batch *batch, size_t input)
{
    return batch->frame + step->in[input];
}

/* One lane of an input that holds reals. */
SQE_INLINE double sqe_input_lane(const sqe_instruction *step, const sqe_batch *batch, size_t input,
                                 size_t lane)
{
    return ((const double *)sqe_input_of(step, batch, input))[lane * step->varies[input]];
}

SQE_INLINE void *sqe_output_of(const sqe_instruction *step, const sqe_batch *batch)
{
    return batch->frame + step->out;
}

SQE_INLINE void *sqe_output_at(const sqe_instruction *step, const sqe_batch *batch, size_t output)
{
    return batch->frame + step->outputs[output];
}

SQE_INLINE size_t sqe_lanes_of(const sqe_instruction *step, const sqe_batch *batch)
{
    return (size_t)batch->count * step->operation.width;
}

SQE_INLINE size_t sqe_blocks_of(const sqe_instruction *step, const sqe_batch *batch)
{
    return (sqe_lanes_of(step, batch) + SQE_BLOCK_LANES - 1) / SQE_BLOCK_LANES;
}

/* Repeats the last of `count` lanes up to the end of its block. Returns true, so that a kernel can
 * end with it. */
SQE_INLINE bool sqe_pad_lanes(void *lanes, size_t count)
{
    unsigned char *bytes = lanes;
    for (size_t i = count; i % SQE_BLOCK_LANES; i++)
        memcpy(bytes + i * sizeof(double), bytes + (count - 1) * sizeof(double), sizeof(double));
    return true;
}

/* Sets each output lane to the expression `result`, which sees that lane of the first three inputs
 * as the variables a, b and c, of type `type`. */
#define SQE_EACH_LANE(step, batch, type, result_type, result)                     \
    do {                                                                          \
        const unsigned char *first = sqe_input_of(step, batch, 0);                \
        const unsigned char *second = sqe_input_of(step, batch, 1);               \
        const unsigned char *third = sqe_input_of(step, batch, 2);                \
        const size_t strides[] = {(step)->varies[0] * 8U, (step)->varies[1] * 8U, \
                                  (step)->varies[2] * 8U};                        \
        unsigned char *out = sqe_output_of(step, batch);                          \
        size_t lanes = sqe_lanes_of(step, batch);                                 \
        for (size_t i = 0; i < lanes; i++) {                                      \
            type a, b, c;                                                         \
            memcpy(&a, first + i * strides[0], 8);                                \
            memcpy(&b, second + i * strides[1], 8);                               \
            memcpy(&c, third + i * strides[2], 8);                                \
            result_type value = (result);                                         \
            memcpy(out + i * 8, &value, 8);                                       \
        }                                                                         \
        sqe_pad_lanes(out, lanes);                                                \
    } while (0)

#define SQE_DECLARE_KERNEL(name, kernel, inputs, traits) \
    bool sqe_kernel_##kernel(const sqe_instruction *step, const sqe_batch *batch);
SQE_SCALAR_OPERATIONS(SQE_DECLARE_KERNEL)

/* Return tables of kernels indexed by sqe_op, without the operators. sqe_avx2_kernels returns NULL
 * if this build or this processor lacks AVX2. */
const sqe_kernel *sqe_portable_kernels(void);
const sqe_kernel *sqe_avx2_kernels(void);

/* Names the kernels in use: "AVX2", "NEON", "portable" or "plain". */
const char *sqe_kernels_name(void);

#endif
