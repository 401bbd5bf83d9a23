/* Converting floating-point numbers to and from text, with the same result in every locale and
 * rounding mode, and on every platform. */
#ifndef SQE_NUMBER_H
#define SQE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct sqe_numeral {
    char text[32];
} sqe_numeral;

/* Formats a number with few digits that parse back to the same double or float: "3.0", "1.5e-07".
 * The text is valid in SQL and JSON, so infinity is 9e999. Zero has no sign, and NaN is "NaN". */
sqe_numeral sqe_numeral_of_double(double real);
sqe_numeral sqe_numeral_of_float(float real);

/* Parses the text if it is exactly what sqe_numeral_of_double returns for some finite number.
 * Returns false for any other text. */
bool sqe_numeral_read(const char *text, size_t length, double *real);

#endif
