/* The lanewise kernels. A pack is a SIMD vector of PACK_LANES doubles, or in plain C one double.
 * This file is included once for each instruction set, by a file that defines:
 *   PACKED(name)   the name with that set's prefix
 *   PACKED_TARGET  the attribute that allows its instructions
 *   PACK_LANES and the other primitives that the end of this file undefines.
 *
 * Casts and comparisons mean one thing for a vector and another for a double. So the kernels say
 * BITS and REALS for the same bits as another type, and MASK around each comparison. */

#define PACK PACKED(pack)
#define PACK_BITS PACKED(bits)
#define PACK_WORDS PACKED(words)

#if PACK_LANES > 1
typedef double PACK __attribute__((vector_size(PACK_LANES * 8), aligned(8), may_alias));
typedef int64_t PACK_BITS __attribute__((vector_size(PACK_LANES * 8)));
typedef uint64_t PACK_WORDS __attribute__((vector_size(PACK_LANES * 8)));
typedef float PACKED(floats) __attribute__((vector_size(PACK_LANES * 4), aligned(4), may_alias));

#define BITS(pack) ((PACK_BITS)(pack))
#define REALS(bits) ((PACK)(bits))
#define MASK(comparison) BITS(comparison)
#define LANE(pack, lane) (pack)[lane]
#define WORDS_AT(address) ((PACK_WORDS) * (const PACK *)(address))
#ifndef STORE_FLOATS
#define STORE_FLOATS(address, pack) \
    (*(PACKED(floats) *)(address) = __builtin_convertvector(pack, PACKED(floats)) + 0.0F)
#endif
#else
typedef double PACK;
typedef int64_t PACK_BITS;
typedef uint64_t PACK_WORDS;

#define BITS(pack) ((int64_t)sqe_lane_bits(pack))
#define REALS(bits) sqe_lane_of_bits((uint64_t)(bits))
#define MASK(comparison) (-(int64_t)(comparison))
#define LANE(pack, lane) (&(pack))[lane]
#define WORDS_AT(address) (*(const uint64_t *)(address))
#define STORE_FLOATS(address, pack) (*(address) = (float)(pack) + 0.0F)
#endif

#define BROADCAST(number) ((number) - (PACK){0})
#define PICK(mask, then, otherwise) PACK_PICK(REALS(mask), then, otherwise)
#define ANY(mask) PACK_SIGN_BITS(REALS(mask))
#define MAGNITUDE(pack) REALS(BITS(pack) & INT64_MAX)
#define NULLS(pack) MASK((pack) != (pack))
#define NULL_WHERE(mask, pack) REALS((mask) | BITS(pack))

/* Defines a kernel that computes `result` from the packs a, b and c. It returns false if the mask
 * `fails` is true in any lane. */
#define CHECKED_KERNEL(name, result, fails)                                                     \
    static PACKED_TARGET bool PACKED(name)(const sqe_instruction *step, const sqe_batch *batch) \
    {                                                                                           \
        enum {                                                                                  \
            PACKS = SQE_BLOCK_LANES / PACK_LANES                                                \
        };                                                                                      \
        const PACK *first = sqe_input_of(step, batch, 0);                                       \
        const PACK *second = sqe_input_of(step, batch, 1);                                      \
        const PACK *third = sqe_input_of(step, batch, 2);                                       \
        const size_t strides[] = {step->varies[0] * (size_t)PACKS,                              \
                                  step->varies[1] * (size_t)PACKS,                              \
                                  step->varies[2] * (size_t)PACKS};                             \
        PACK *out = sqe_output_of(step, batch);                                                 \
        PACK_BITS failed = {0};                                                                 \
        for (size_t left = sqe_blocks_of(step, batch); left > 0; left--) {                      \
            SQE_UNROLL(4)                                                                       \
            for (size_t i = 0; i < PACKS; i++) {                                                \
                PACK a = first[i], b = second[i], c = third[i];                                 \
                (void)b, (void)c;                                                               \
                failed |= (fails);                                                              \
                out[i] = (result);                                                              \
            }                                                                                   \
            first += strides[0];                                                                \
            second += strides[1];                                                               \
            third += strides[2];                                                                \
            out += PACKS;                                                                       \
        }                                                                                       \
        return !ANY(failed);                                                                    \
    }

#define KERNEL(name, result) CHECKED_KERNEL(name, result, 0)
#define BITS_KERNEL(name, result) KERNEL(name, REALS(result))

KERNEL(add, a + b)
KERNEL(subtract, a - b)
KERNEL(multiply, (a) * (b))
KERNEL(multiply_add, c + a * b)
KERNEL(divide, NULL_WHERE(MASK(b == 0), a / b))

/* The remainder of integers. A divisor of 0 gives infinity times 0, which is NULL. */
KERNEL(remainder, a - PACK_TRUNC(a / b) * b + 0.0)

/* Truncates a to an integer where the mask b is true. Adding 0 turns -0.0 into 0. */
CHECKED_KERNEL(whole, PICK(BITS(b), PACK_TRUNC(a) + 0.0, a),
               BITS(b) & MASK(MAGNITUDE(a) >= SQE_EXACT_LIMIT))

/* As in SQLite, abs(-0.0) is -0.0. */
KERNEL(abs, PICK(MASK(a < 0), -a, a))
KERNEL(sign, PICK(MASK(a > 0), BROADCAST(1.0), PICK(MASK(a < 0), BROADCAST(-1.0), a + 0.0)))
KERNEL(sqrt, PACK_SQRT(a))
KERNEL(floor, PACK_FLOOR(a))
KERNEL(ceil, PACK_CEIL(a))
KERNEL(trunc, PACK_TRUNC(a))
KERNEL(round, PICK(MASK(MAGNITUDE(a) > 0x1p52), a,
                   PACK_TRUNC(a + PICK(MASK(a < 0), BROADCAST(-0.5), BROADCAST(0.5))) + 0.0))
KERNEL(min, NULL_WHERE(NULLS(a), PICK(MASK(a < b), a, b)))
KERNEL(max, NULL_WHERE(NULLS(b), PICK(MASK(a < b), b, a)))
/* Copies a if it is a coordinate along an axis of the size b, and otherwise gives NULL. */
KERNEL(coordinate, NULL_WHERE(~(MASK(a >= 0) & MASK(a < b) & MASK(PACK_TRUNC(a) == a)), a + 0.0))
KERNEL(pick, PICK(BITS(a), b, c))
KERNEL(copy, a)

BITS_KERNEL(less, MASK(a < b))
BITS_KERNEL(at_most, MASK(a <= b))
BITS_KERNEL(equal, MASK(a == b))
BITS_KERNEL(unequal, MASK(a < b) | MASK(a > b))
BITS_KERNEL(is_null, NULLS(a))
BITS_KERNEL(no_text, MASK(BITS(a) == 0))
BITS_KERNEL(and, BITS(a) & BITS(b))
BITS_KERNEL(or, BITS(a) | BITS(b))
BITS_KERNEL(not, ~BITS(a))

/* Encodes a real as a key. NULL becomes 0, which sorts first, and -0.0 gets the same key as 0. */
BITS_KERNEL(key, ~NULLS(a) & (BITS(a + 0.0) ^ (MASK(a < 0) | INT64_MIN)))
BITS_KERNEL(real_of_key, BITS(a) ^ (MASK(BITS(a) >= 0) | INT64_MIN))

/* Copies a, and falls back if the mask b is false for any row. */
CHECKED_KERNEL(require, a, ~BITS(b))

static inline PACKED_TARGET PACK PACKED(wrapped)(PACK x, PACK low, PACK high)
{
    PACK_BITS inside = MASK(x >= low) & MASK(x < high) & MASK(high - low < INFINITY);
    for (unsigned outside = PACK_SIGN_BITS(REALS(~inside)); SQE_UNLIKELY(outside);
         outside &= outside - 1) {
        uint32_t lane = sqe_lowest_bit(outside);
        LANE(x, lane) = sqe_wrap(LANE(x, lane), LANE(low, lane), LANE(high, lane));
    }
    return x;
}

KERNEL(wrap, PACKED(wrapped)(a, b, c))

#include "native/kernels/locate.inc"
#include "native/kernels/transfer.inc"

#define PACKED_ENTRY(name, kernel, inputs, traits) [SQE_OP_##name] = PACKED(kernel),
#define SCALAR_ENTRY(name, kernel, inputs, traits) [SQE_OP_##name] = sqe_kernel_##kernel,

static const sqe_kernel PACKED(table)[SQE_OP_COUNT] = {SQE_PACKED_OPERATIONS(PACKED_ENTRY)
                                                           SQE_SCALAR_OPERATIONS(SCALAR_ENTRY)};

#undef PACKED
#undef PACKED_TARGET
#undef PACK_LANES
#undef PACK_PICK
#undef PACK_SIGN_BITS
#undef PACK_SQRT
#undef PACK_FLOOR
#undef PACK_CEIL
#undef PACK_TRUNC
#undef PACK_WIDEN
#undef PACK_DEPOSIT
#undef PACK_EXTRACT
#undef PACK
#undef PACK_BITS
#undef PACK_WORDS
#undef BITS
#undef REALS
#undef MASK
#undef LANE
#undef WORDS_AT
#undef STORE_FLOATS
#undef ANY
#undef BROADCAST
#undef PICK
#undef MAGNITUDE
#undef NULLS
#undef NULL_WHERE
#undef CHECKED_KERNEL
#undef KERNEL
#undef BITS_KERNEL
#undef PACKED_ENTRY
#undef SCALAR_ENTRY
