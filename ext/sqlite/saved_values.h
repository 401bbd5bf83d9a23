/* A field's value in an ordinary SQLite column, as a snapshot holds it. Unlike what a virtual table
 * shows, this keeps NaN and -0.0. */
#ifndef SQE_SAVED_VALUES_H
#define SQE_SAVED_VALUES_H

#include "store/value.h"

/* SQLite has no NaN, so a NaN is read as the text 'NaN'. */
sqe_value sqe_saved_read(const sqecs_field *field, const void *row);

/* The reverse, for a value that sqe_value_for has converted. Keeps the sign of a zero and any id,
 * and takes the field of `defaults` for a NULL that it cannot hold. */
sqecs_status sqe_saved_write(sqe_memory *memory, const sqecs_field *field, void *row,
                             const void *defaults, sqe_value value);

#endif
