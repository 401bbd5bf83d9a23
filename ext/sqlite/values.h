/* Converting values between SQLite and the world. */
#ifndef SQE_VALUES_H
#define SQE_VALUES_H

#include "sqlite/api.h"
#include "store/value.h"
#include "world/world.h"

/* Returns a SQLite value without changing its type. Text and blobs are valid as long as `given` is,
 * and their `bytes` is NULL only if SQLite ran out of memory. */
sqe_value sqe_value_from(sqlite3_value *given);

/* Like sqe_value_from, but fails if SQLite ran out of memory. */
sqecs_status sqe_value_read(sqe_error *error, sqlite3_value *given, sqe_value *value);

/* Like sqe_value_from, but converts numeric text to a number, in place. `given` must belong to a
 * statement: on SQLite 3.53, converting a copy from sqlite3_value_dup crashes. */
sqe_value sqe_number_from(sqlite3_value *given);

/* Applies the affinity of a field's type to a value, as for a STRICT column. For TEXT, numbers
 * become text. For other types empty text becomes NULL, and for numeric types numeric text becomes
 * a number. */
sqecs_status sqe_value_for(sqe_error *error, sqecs_type type, sqlite3_value *given,
                           sqe_value *value);

/* Returns the entity id that equals the value, compared as with an INTEGER PRIMARY KEY, or 0 if no
 * id can equal it. */
sqecs_entity sqe_entity_from(sqlite3_value *given);

/* Like sqe_entity_from, but fails for non-numeric text, which is probably an entity's name. */
sqecs_status sqe_entity_argument(sqecs_world *world, sqlite3_value *given, sqecs_entity *entity);

/* Each of these reads an argument that must be, in turn, text without a NUL character, a number or
 * a whole number. `what` names the argument in the error message. */
sqecs_status sqe_text_argument(sqecs_world *world, sqlite3_value *given, const char *what,
                               const char **text);
sqecs_status sqe_real_argument(sqecs_world *world, sqlite3_value *given, const char *what,
                               double *real);
sqecs_status sqe_integer_argument(sqecs_world *world, sqlite3_value *given, const char *what,
                                  int64_t *integer);

/* Reads an argument that names a table of the world. Fails with SQECS_NOT_FOUND if none has the
 * name. */
sqecs_status sqe_component_argument(sqecs_world *world, sqlite3_value *given, const char *what,
                                    sqe_component **component);

/* SQLite has no NaN, so snapshots and declarations hold this text in its place. */
#define SQE_NAN_TEXT "NaN"

bool sqe_value_spells_nan(sqe_value value);

/* Set a function's result, or bind a parameter. SQLite gets its own copy of text and blobs. */
void sqe_value_result(sqlite3_context *context, sqe_value value);
int sqe_value_bind(sqlite3_stmt *statement, int parameter, sqe_value value);

/* Appends a SQL literal that reads back as the value. Numbers are valid JSON too. */
void sqe_value_append(sqlite3_str *text, sqe_value value);

/* Like sqe_value_append, for a field of a row. Writes only as many digits as the field's type
 * holds. */
void sqe_field_append(sqlite3_str *text, const sqecs_field *field, const void *row);

void sqe_hex_append(sqlite3_str *text, const void *bytes, size_t size);

/* Frees the builder and returns its text. Free `*text` with sqlite3_free; it is NULL only on
 * failure. */
sqecs_status sqe_text_finish(sqe_error *error, sqlite3_str *builder, char **text);

#endif
