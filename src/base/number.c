/* snprintf and strtod round correctly, and only their decimal point depends on the locale. So this
 * file gives strtod an integer with an exponent, and skips the point in what snprintf writes. */
#include "base/number.h"

#include "base/compiler.h"

#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* SQLite 3.40 computes powers of ten exactly up to this exponent. */
    EXACT_POWERS_OF_TEN = 27,
    MARGIN_FOR_OTHER_POWERS = 32
};

/* The number digits * 10^exponent. */
typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

/* Parses a text such as "1.25e+03". */
static decimal decimal_of_text(const char *text)
{
    decimal number = {0};
    bool in_fraction = false;
    for (; *text && *text != 'e'; text++) {
        if (*text < '0' || *text > '9') {
            in_fraction = true;
            continue;
        }
        number.digits = number.digits * 10 + (uint64_t)(*text - '0');
        number.exponent -= in_fraction;
    }
    number.exponent += *text ? (int)(strtol(text + 1, NULL, 10) % 10000) : 0;
    for (; number.digits && number.digits % 10 == 0; number.digits /= 10)
        number.exponent++;
    return number;
}

static decimal round_to_digits(double magnitude, int count)
{
    char text[64];
    (void)snprintf(text, sizeof text, "%.*e", count - 1, magnitude);
    return decimal_of_text(text);
}

/* Returns the double nearest to `number` with the 19 `further_digits` appended to its digits. */
static double nearest_double(decimal number, uint64_t further_digits)
{
    char text[64];
    (void)snprintf(text, sizeof text, "%" PRIu64 "%019" PRIu64 "e%d", number.digits, further_digits,
                   number.exponent - 19);
    return strtod(text, NULL);
}

static bool is_same_real(double a, double b, bool single)
{
    return single ? (float)a == (float)b : a == b;
}

/* Whether `number` parses as `magnitude` even in SQLite 3.40. That rounds to 64 bits and then to
 * 53, and so misreads a decimal that is almost halfway between two doubles, such as 0.0560814. The
 * test therefore allows for such an error in either direction. */
static bool reads_back_safely(decimal number, double magnitude, bool single)
{
    uint64_t margin =
        number.digits * (abs(number.exponent) > EXACT_POWERS_OF_TEN ? MARGIN_FOR_OTHER_POWERS : 1);
    decimal below = {number.digits - 1, number.exponent};
    return is_same_real(nearest_double(number, margin), magnitude, single) &&
           is_same_real(nearest_double(below, UINT64_C(10000000000000000000) - margin), magnitude,
                        single);
}

/* Formats the number as SQLite's "%!.*g" does with that precision. */
static sqe_numeral format_decimal(const char *sign, decimal number, int precision)
{
    static const char zeros[] = "0000000000000000";
    char digits[21];
    char text[128];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, number.digits);
    int whole = count + number.exponent; /* how many digits stand before the point */
    if (whole < -3 || whole > precision)
        (void)snprintf(text, sizeof text, "%c.%se%+03d", *digits, count > 1 ? digits + 1 : "0",
                       whole - 1);
    else if (whole <= 0)
        (void)snprintf(text, sizeof text, "0.%.*s%s", -whole, zeros, digits);
    else if (whole >= count)
        (void)snprintf(text, sizeof text, "%s%.*s.0", digits, whole - count, zeros);
    else
        (void)snprintf(text, sizeof text, "%.*s.%s", whole, digits, digits + whole);
    sqe_numeral numeral;
    (void)snprintf(numeral.text, sizeof numeral.text, "%.1s%.30s", sign, text);
    return numeral;
}

static sqe_numeral numeral_of(double real, bool single)
{
    if (isnan(real))
        return (sqe_numeral){"NaN"};
    if (isinf(real))
        return real < 0 ? (sqe_numeral){"-9e999"} : (sqe_numeral){"9e999"};
    const char *sign = real < 0 ? "-" : "";
    int precision = single ? FLT_DIG : DBL_DIG;
    if (fabs(real) < (single ? 1e6 : 1e15) && real == trunc(real))
        return format_decimal(sign, (decimal){(uint64_t)fabs(real), 0}, precision);
    int rounding = fegetround();
    fesetround(FE_TONEAREST);
    decimal number = round_to_digits(fabs(real), precision);
    while (precision < DBL_DECIMAL_DIG && !reads_back_safely(number, fabs(real), single))
        number = round_to_digits(fabs(real), ++precision);
    fesetround(rounding);
    return format_decimal(sign, number, precision);
}

sqe_numeral sqe_numeral_of_double(double real)
{
    return numeral_of(real, false);
}

sqe_numeral sqe_numeral_of_float(float real)
{
    return numeral_of(real, true);
}

bool sqe_numeral_read(const char *text, size_t length, double *real)
{
    sqe_numeral given = {""};
    if (length == 0 || length >= sizeof given.text || !memchr(text, '.', length))
        return false;
    memcpy(given.text, text, length);
    bool negative = *text == '-';
    int rounding = fegetround();
    fesetround(FE_TONEAREST);
    double magnitude = nearest_double(decimal_of_text(given.text + negative), 0);
    fesetround(rounding);
    double read = negative ? -magnitude : magnitude;
    if (strcmp(sqe_numeral_of_double(read).text, given.text) != 0)
        return false;
    *real = read;
    return true;
}
