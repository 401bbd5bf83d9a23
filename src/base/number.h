/* Reals as text that is the same in every locale and rounding mode, and on every platform. */
#ifndef SQE_NUMBER_H
#define SQE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct sqe_numeral {
    char text[32];
} sqe_numeral;

/* Few digits that read back as the same double, or as the same float: "3.0", "1.5e-07". They are
 * valid in SQL and in JSON, where infinity is 9e999. Zero has no sign, and NaN is "NaN". */
sqe_numeral sqe_numeral_of_double(double real);
sqe_numeral sqe_numeral_of_float(float real);

/* Reads the text if it is exactly what sqe_numeral_of_double gives for a finite number. */
bool sqe_numeral_read(const char *text, size_t length, double *real);

#endif
