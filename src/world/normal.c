/* Random numbers from the standard normal distribution, by Marsaglia's polar method. Only integer
 * operations and those that IEEE 754 rounds exactly are used, so that every machine gets the same
 * bits. Replays depend on those bits, so no release may change them. */
#include "world/random.h"

#include <string.h>

enum {
    MANTISSA_BITS = 52,
    EXPONENT_BIAS = 1023
};

#define NORMAL_LN_2 0x1.62e42fefa39efp-1
#define NORMAL_SQRT_2 0x1.6a09e667f3bcdp+0

/* Separates the numbers that ecs_normal draws from those of ecs_random. */
#define NORMAL_STREAM 0xa3c59ac2f1e8b6d7U

/* The natural logarithm of a positive number that is not subnormal. C libraries differ in the last
 * bit of theirs. With x = 2^e * m and t = (m - 1) / (m + 1), it is e ln 2 + 2 (t + t^3 / 3 + ...).
 * As |t| < 0.172, eleven terms reach a double's precision. */
static double portable_logarithm(double x)
{
    static const double coefficients[] = {1.0 / 21, 1.0 / 19, 1.0 / 17, 1.0 / 15,
                                          1.0 / 13, 1.0 / 11, 1.0 / 9,  1.0 / 7,
                                          1.0 / 5,  1.0 / 3,  1.0};
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    int exponent = (int)(bits >> MANTISSA_BITS) - EXPONENT_BIAS;
    bits = (bits & (((uint64_t)1 << MANTISSA_BITS) - 1)) | (uint64_t)EXPONENT_BIAS << MANTISSA_BITS;
    double mantissa = 0;
    memcpy(&mantissa, &bits, sizeof mantissa);
    if (mantissa > NORMAL_SQRT_2) {
        mantissa /= 2;
        exponent++;
    }
    double t = (mantissa - 1) / (mantissa + 1);
    double series = 0;
    for (size_t i = 0; i < SQE_COUNT_OF(coefficients); i++)
        series = series * (t * t) + coefficients[i];
    return exponent * NORMAL_LN_2 + 2 * t * series;
}

/* A uniform odd multiple of 2^-53 in (-1, 1). So it is symmetric, and never 0. */
static double signed_fraction(uint64_t hash)
{
    return (2 * sqe_random_fraction(hash) - 1) + 0x1p-53;
}

double sqe_random_normal(uint64_t hash)
{
    uint64_t stream = sqe_hash_word(hash, NORMAL_STREAM);
    for (uint64_t draw = 0;; draw += 2) {
        double x = signed_fraction(sqe_hash_word(stream, draw));
        double y = signed_fraction(sqe_hash_word(stream, draw + 1));
        double square = x * x + y * y;
        if (square < 1)
            return x * sqrt(-2 * portable_logarithm(square) / square);
    }
}
