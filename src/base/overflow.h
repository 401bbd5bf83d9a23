/* Arithmetic on 64-bit integers that wraps around, and returns whether it did. */
#ifndef SQE_OVERFLOW_H
#define SQE_OVERFLOW_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

SQE_INLINE bool sqe_add_overflows(int64_t a, int64_t b, int64_t *sum)
{
#if defined(__GNUC__)
    return __builtin_add_overflow(a, b, sum);
#else
    *sum = (int64_t)((uint64_t)a + (uint64_t)b);
    return b < 0 ? a < INT64_MIN - b : a > INT64_MAX - b;
#endif
}

SQE_INLINE bool sqe_subtract_overflows(int64_t a, int64_t b, int64_t *difference)
{
#if defined(__GNUC__)
    return __builtin_sub_overflow(a, b, difference);
#else
    *difference = (int64_t)((uint64_t)a - (uint64_t)b);
    return b < 0 ? a > INT64_MAX + b : a < INT64_MIN + b;
#endif
}

SQE_INLINE bool sqe_multiply_overflows(int64_t a, int64_t b, int64_t *product)
{
#if defined(__GNUC__)
    return __builtin_mul_overflow(a, b, product);
#else
    *product = (int64_t)((uint64_t)a * (uint64_t)b);
    return b == -1 ? a == INT64_MIN : b != 0 && *product / b != a;
#endif
}

#endif
