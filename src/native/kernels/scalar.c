/* The kernels that compute reals and compare text one lane at a time. */
#include "native/kernels/fields.h"
#include "world/counters.h"
#include "world/random.h"
#include "world/running.h"

static bool fill_uniform(const sqe_instruction *step, const sqe_batch *batch, uint64_t bits)
{
    unsigned char *out = sqe_output_of(step, batch);
    for (size_t i = 0; i < SQE_BLOCK_LANES; i++)
        memcpy(out + i * sizeof bits, &bits, sizeof bits);
    return true;
}

bool sqe_kernel_constant(const sqe_instruction *step, const sqe_batch *batch)
{
    return fill_uniform(step, batch, step->operation.detail);
}

bool sqe_kernel_parameter(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqecs_world *world = batch->world;
    uint64_t which = step->operation.detail;
    if (which == SQE_PARAMETER_RANDOM_BASE)
        return fill_uniform(step, batch, sqe_random_base(world));
    double value = which == SQE_PARAMETER_DT     ? world->running->dt
                   : which == SQE_PARAMETER_TIME ? world->running->time
                                                 : (double)sqe_counters_of(world)->tick;
    return fabs(value) < SQE_EXACT_LIMIT && fill_uniform(step, batch, sqe_lane_bits(value));
}

typedef struct last_call {
    uint64_t a, b;
    double result;
} last_call;

/* Reuses the last result, since after a join adjacent rows often have the same arguments. NULL is
 * tested first because pow(NaN, 0) is 1. */
SQE_INLINE double math_result(const sqe_math *math, last_call *last, double a, double b,
                              bool takes_two)
{
    if (isunordered(a, b))
        return NAN;
    if (sqe_lane_bits(a) != last->a || sqe_lane_bits(b) != last->b)
        *last = (last_call){sqe_lane_bits(a), sqe_lane_bits(b),
                            takes_two ? math->of_two(a, b) : math->of_one(a)};
    return last->result;
}

bool sqe_kernel_math(const sqe_instruction *step, const sqe_batch *batch)
{
    last_call last = {.a = UINT64_MAX};
    SQE_EACH_LANE(step, batch, double, double,
                  math_result(step->operation.subject, &last, a, 0, false));
    return true;
}

/* The square of a number with at most 26 significant bits is exact, so x * x equals pow(x, 2). */
SQE_INLINE bool has_exact_square(double x)
{
    return (sqe_lane_bits(x) & sqe_bits_below(27)) == 0 && fabs(x) > 0x1p-400 && fabs(x) < 0x1p400;
}

bool sqe_kernel_math_of_two(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_math *math = step->operation.subject;
    last_call last = {.a = UINT64_MAX};
    bool squares =
        math->of_two == pow && !step->varies[1] && sqe_input_lane(step, batch, 1, 0) == 2;
    SQE_EACH_LANE(step, batch, double, double,
                  squares &&has_exact_square(a) ? a *a : math_result(math, &last, a, b, true));
    return true;
}

SQE_INLINE uint64_t hash_with_number(uint64_t hash, double real, double error)
{
    if (SQE_LIKELY(fabs(real) < SQE_EXACT_LIMIT && (double)(int64_t)real == real))
        return sqe_hash_word(hash, (uint64_t)(int64_t)real);
    return sqe_value_hash(
        hash, isunordered(real, error) ? sqe_real(real) : sqe_integer(sqe_integer_of(real, error)));
}

SQE_INLINE uint64_t random_result(const sqe_instruction *step, uint64_t hash)
{
    return step->operation.detail ? sqe_lane_bits(sqe_random_fraction(hash)) : hash;
}

/* Mixes the number b, an argument of ecs_random, into the hash a. c is b's rounding error if b may
 * be a large integer, and otherwise NULL. If `detail` is set, this is the last argument, and the
 * output is the function's result instead of a hash. */
bool sqe_kernel_random_fold(const sqe_instruction *step, const sqe_batch *batch)
{
    SQE_EACH_LANE(
        step, batch, uint64_t, uint64_t,
        random_result(step, hash_with_number(a, sqe_lane_of_bits(b), sqe_lane_of_bits(c))));
    return true;
}

static uint64_t hash_with_text(uint64_t hash, uint64_t text)
{
    return sqe_value_hash(hash, sqe_value_of_text_lane(text));
}

/* Like sqe_kernel_random_fold, but the argument b is text. */
bool sqe_kernel_random_fold_text(const sqe_instruction *step, const sqe_batch *batch)
{
    SQE_EACH_LANE(step, batch, uint64_t, uint64_t, random_result(step, hash_with_text(a, b)));
    return true;
}

typedef struct last_comparison {
    uint64_t a, b, is_equal;
} last_comparison;

/* Reuses the last result, since adjacent rows often share their blobs. */
SQE_INLINE uint64_t text_equality(last_comparison *last, uint64_t a, uint64_t b)
{
    if ((a ^ last->a) | (b ^ last->b)) {
        const sqecs_blob *left = sqe_lane_text(a);
        const sqecs_blob *right = sqe_lane_text(b);
        bool is_same = a && b && left->size == right->size && left->bytes[0] == right->bytes[0] &&
                       (a == b || memcmp(left->bytes, right->bytes, left->size) == 0);
        *last = (last_comparison){a, b, -(uint64_t)is_same};
    }
    return last->is_equal;
}

bool sqe_kernel_text_equal(const sqe_instruction *step, const sqe_batch *batch)
{
    last_comparison last = {0};
    SQE_EACH_LANE(step, batch, uint64_t, uint64_t, text_equality(&last, a, b));
    return true;
}

bool sqe_kernel_text_less(const sqe_instruction *step, const sqe_batch *batch)
{
    SQE_EACH_LANE(step, batch, uint64_t, uint64_t,
                  -(uint64_t)(a && sqe_text_compare(sqe_lane_text(a), sqe_lane_text(b)) < 0));
    return true;
}
