/* Converting a field to and from an ordinary SQLite column, as a snapshot stores it. Unlike the
 * values that a virtual table returns, these preserve NaN and -0.0. */
#ifndef SQE_SAVED_VALUES_H
#define SQE_SAVED_VALUES_H

#include "store/value.h"

/* Returns the value to save for a field. SQLite has no NaN, so a NaN becomes the text 'NaN'. */
sqe_value sqe_saved_read(const sqecs_field *field, const void *row);

/* Stores a saved value, already converted by sqe_value_for, in a field. Preserves the sign of a
 * zero, and accepts any integer as an entity id. If the value is NULL and the field cannot be, the
 * field is copied from `defaults`. */
sqecs_status sqe_saved_write(sqe_memory *memory, const sqecs_field *field, void *row,
                             const void *defaults, sqe_value value);

#endif
