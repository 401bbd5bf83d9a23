/* The kernels for 64-bit integers. */
#include "base/overflow.h"
#include "native/kernels/fields.h"

/* A negative count shifts the other way. */
SQE_INLINE int64_t shifted(int64_t value, int64_t count, bool left)
{
    uint64_t distance = count < 0 ? 0 - (uint64_t)count : (uint64_t)count;
    if (left == (count >= 0))
        return distance < 64 ? (int64_t)((uint64_t)value << distance) : 0;
    distance = SQE_MIN(distance, 63U);
    return value < 0 ? ~(~value >> distance) : value >> distance;
}

/* Sets `*overflows` where SQLite would switch to reals. Dividing by 0 gives 0. */
SQE_INLINE int64_t integer_result(sqe_integer_operator which, int64_t a, int64_t b, bool *overflows)
{
    int64_t result = 0;
    switch (which) {
    case SQE_INTEGER_ADD:
        *overflows |= sqe_add_overflows(a, b, &result);
        return result;
    case SQE_INTEGER_SUBTRACT:
        *overflows |= sqe_subtract_overflows(a, b, &result);
        return result;
    case SQE_INTEGER_MULTIPLY:
        *overflows |= sqe_multiply_overflows(a, b, &result);
        return result;
    case SQE_INTEGER_DIVIDE:
        if (b != -1)
            return b ? a / b : 0;
        *overflows |= sqe_subtract_overflows(0, a, &result);
        return result;
    case SQE_INTEGER_REMAINDER:
        return b == 0 || b == -1 ? 0 : a % b;
    case SQE_INTEGER_AND:
        return a & b;
    case SQE_INTEGER_OR:
        return a | b;
    default:
        return shifted(a, b, which == SQE_INTEGER_SHIFT_LEFT);
    }
}

/* Applies the operator `detail` to the integers a and b where the mask c is true. Other rows get
 * 0. */
bool sqe_kernel_integer_operator(const sqe_instruction *step, const sqe_batch *batch)
{
    sqe_integer_operator which = (sqe_integer_operator)step->operation.detail;
    bool overflows = false;
    SQE_EACH_LANE(step, batch, int64_t, int64_t, c ? integer_result(which, a, b, &overflows) : 0);
    return !overflows;
}

SQE_INLINE double small_result(sqe_integer_operator which, double a, double b, bool *is_large)
{
    if (isunordered(a, b))
        return NAN;
    double result = (double)integer_result(which, (int64_t)a, (int64_t)b, is_large);
    *is_large |= fabs(result) >= SQE_EXACT_LIMIT;
    return result;
}

/* Applies the bitwise operator `detail` to the integers a and b, which are held as reals. Falls
 * back if a result reaches 2^53 in magnitude. */
bool sqe_kernel_bitwise(const sqe_instruction *step, const sqe_batch *batch)
{
    sqe_integer_operator which = (sqe_integer_operator)step->operation.detail;
    bool is_large = false;
    SQE_EACH_LANE(step, batch, double, double, small_result(which, a, b, &is_large));
    return !is_large;
}

bool sqe_kernel_to_integer(const sqe_instruction *step, const sqe_batch *batch)
{
    SQE_EACH_LANE(step, batch, double, int64_t, sqe_integer_of(a, b));
    return true;
}

bool sqe_kernel_to_real(const sqe_instruction *step, const sqe_batch *batch)
{
    SQE_EACH_LANE(step, batch, int64_t, double, (double)a);
    return true;
}

bool sqe_kernel_rounding_error(const sqe_instruction *step, const sqe_batch *batch)
{
    SQE_EACH_LANE(step, batch, int64_t, double, sqe_rounding_error(a));
    return true;
}

/* Loads the field at the offset `detail` of the rows a. A missing row gives 0. */
bool sqe_kernel_load_integer(const sqe_instruction *step, const sqe_batch *batch)
{
    sqe_slice slice = sqe_slice_of(step, batch, 0, (uint32_t)step->operation.detail);
    sqe_slice_copy copy;
    void *out = sqe_output_of(step, batch);
    memcpy(out, sqe_slice_gather(&slice, copy.bytes), batch->count * sizeof(int64_t));
    return sqe_pad_lanes(out, batch->count);
}
