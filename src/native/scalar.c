/* The kernels that compute one lane at a time. */
#include "native/fields.h"
#include "world/random.h"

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

/* The double at `subject`, which is set before the pass starts. */
bool sqe_kernel_read(const sqe_instruction *step, const sqe_batch *batch)
{
    return fill_uniform(step, batch, sqe_lane_bits(*(const double *)step->operation.subject));
}

bool sqe_kernel_parameter(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqecs_world *world = batch->world;
    uint64_t which = step->operation.detail;
    if (which == SQE_GIVEN_RANDOM_BASE)
        return fill_uniform(step, batch, sqe_random_base(world));
    double value = which == SQE_GIVEN_DT     ? world->running.dt
                   : which == SQE_GIVEN_TIME ? world->running.time
                                             : (double)sqe_counters_of(world)->tick;
    return fabs(value) < SQE_EXACT_LIMIT && fill_uniform(step, batch, sqe_lane_bits(value));
}

/* Sets each lane to `result`, from that lane of the first two inputs, a and b. */
#define EACH_SCALAR_LANE(step, batch, result)                             \
    do {                                                                  \
        const double *first = sqe_input_of(step, batch, 0);               \
        const double *second = sqe_input_of(step, batch, 1);              \
        size_t strides[] = {(step)->varies[0], (step)->varies[1]};        \
        double *out = sqe_output_of(step, batch);                         \
        size_t lanes = sqe_lanes_of(step, batch);                         \
        for (size_t i = 0; i < lanes; i++) {                              \
            double a = first[i * strides[0]], b = second[i * strides[1]]; \
            (void)b;                                                      \
            out[i] = (result);                                            \
        }                                                                 \
        sqe_pad_lanes(out, lanes);                                        \
    } while (0)

bool sqe_kernel_math(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_math *math = step->operation.subject;
    EACH_SCALAR_LANE(step, batch, math->of_one(a));
    return true;
}

/* pow(NaN, 0) is 1, but NULL must stay NULL. */
bool sqe_kernel_math_of_two(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_math *math = step->operation.subject;
    EACH_SCALAR_LANE(step, batch, isunordered(a, b) ? NAN : math->of_two(a, b));
    return true;
}

static double lane_of_integer(int64_t integer, bool *exact)
{
    double lane = (double)integer;
    *exact &= fabs(lane) < SQE_EXACT_LIMIT;
    return lane;
}

bool sqe_kernel_bit_and(const sqe_instruction *step, const sqe_batch *batch)
{
    bool exact = true;
    EACH_SCALAR_LANE(step, batch,
                     isunordered(a, b) ? NAN : lane_of_integer((int64_t)a & (int64_t)b, &exact));
    return exact;
}

bool sqe_kernel_bit_or(const sqe_instruction *step, const sqe_batch *batch)
{
    EACH_SCALAR_LANE(step, batch, isunordered(a, b) ? NAN : (double)((int64_t)a | (int64_t)b));
    return true;
}

static int64_t shifted_left(int64_t value, int64_t count)
{
    if (count >= 0)
        return count < 64 ? (int64_t)((uint64_t)value << count) : 0;
    int64_t right = SQE_MIN(-count, 63);
    return value < 0 ? ~(~value >> right) : value >> right;
}

bool sqe_kernel_shift(const sqe_instruction *step, const sqe_batch *batch)
{
    bool exact = true;
    EACH_SCALAR_LANE(
        step, batch,
        isunordered(a, b) ? NAN : lane_of_integer(shifted_left((int64_t)a, (int64_t)b), &exact));
    return exact;
}

/* (a * b + c) % d, or & d, of integers. */
SQE_INLINE bool reduce_products(const sqe_instruction *step, const sqe_batch *batch, bool divides)
{
    double *out = sqe_output_of(step, batch);
    size_t lanes = sqe_lanes_of(step, batch);
    bool exact = true;
    for (size_t i = 0; i < lanes; i++) {
        double a = sqe_input_lane(step, batch, 0, i), b = sqe_input_lane(step, batch, 1, i);
        double c = sqe_input_lane(step, batch, 2, i), d = sqe_input_lane(step, batch, 3, i);
        int64_t sum = 0;
        out[i] = NAN;
        if (isunordered(a, b) || isunordered(c, d) || (divides && d == 0))
            continue;
        if (__builtin_mul_overflow((int64_t)a, (int64_t)b, &sum) ||
            __builtin_add_overflow(sum, (int64_t)c, &sum))
            return false;
        out[i] = lane_of_integer(divides ? sum % (int64_t)fabs(d) : sum & (int64_t)d, &exact);
    }
    return exact && sqe_pad_lanes(out, lanes);
}

bool sqe_kernel_wide_remainder(const sqe_instruction *step, const sqe_batch *batch)
{
    return reduce_products(step, batch, true);
}

bool sqe_kernel_wide_and(const sqe_instruction *step, const sqe_batch *batch)
{
    return reduce_products(step, batch, false);
}

SQE_INLINE uint64_t hash_with_lane(uint64_t hash, double lane)
{
    if (SQE_LIKELY(fabs(lane) < SQE_EXACT_LIMIT && (double)(int64_t)lane == lane))
        return sqe_hash_word(hash, (uint64_t)(int64_t)lane);
    return sqe_value_hash(hash, sqe_real(lane));
}

/* `detail` is the number of arguments, and the third input the bits of sqe_random_base. */
bool sqe_kernel_random(const sqe_instruction *step, const sqe_batch *batch)
{
    uint64_t base = 0;
    memcpy(&base, sqe_input_of(step, batch, 2), sizeof base);
    if (step->operation.detail == 1)
        EACH_SCALAR_LANE(step, batch, sqe_random_fraction(hash_with_lane(base, a)));
    else
        EACH_SCALAR_LANE(step, batch,
                         sqe_random_fraction(hash_with_lane(hash_with_lane(base, a), b)));
    return true;
}

static double text_equality(const sqecs_blob *a, const sqecs_blob *b)
{
    bool equal = a && b && (a == b || sqe_blob_equals(a, b));
    return sqe_lane_of_bits(-(uint64_t)equal);
}

bool sqe_kernel_text_equal(const sqe_instruction *step, const sqe_batch *batch)
{
    EACH_SCALAR_LANE(step, batch, text_equality(sqe_lane_text(a), sqe_lane_text(b)));
    return true;
}
