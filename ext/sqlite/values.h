/* Values on their way between SQLite and the world. */
#ifndef SQE_VALUES_H
#define SQE_VALUES_H

#include "sqlite/api.h"
#include "store/value.h"
#include "world/world.h"

/* The value as it is. Text and blobs last as long as `given`, and have NULL bytes only when SQLite
 * ran out of memory. */
sqe_value sqe_value_from(sqlite3_value *given);

/* The same, with text that spells a number converted in place to that number. `given` belongs
 * to a statement: on 3.53, converting a copy from sqlite3_value_dup crashes. */
sqe_value sqe_number_from(sqlite3_value *given);

/* The value that a STRICT column of this type would be offered: numbers become text for TEXT, and
 * for other types empty text becomes NULL and text that spells a number becomes one. */
sqecs_status sqe_value_for(sqe_error *error, sqecs_type type, sqlite3_value *given,
                           sqe_value *value);

/* The id that equals the value, as with an INTEGER PRIMARY KEY; 0 if none can. */
sqecs_entity sqe_entity_from(sqlite3_value *given);

/* The same for an argument, which is refused if it is text, as that is likely a name. */
sqecs_status sqe_entity_argument(sqecs_world *world, sqlite3_value *given, sqecs_entity *entity);

/* An argument that must be text without a NUL, or a number, or a whole number. A refusal names
 * `what`. */
sqecs_status sqe_text_argument(sqecs_world *world, sqlite3_value *given, const char *what,
                               const char **text);
sqecs_status sqe_real_argument(sqecs_world *world, sqlite3_value *given, const char *what,
                               double *real);
sqecs_status sqe_integer_argument(sqecs_world *world, sqlite3_value *given, const char *what,
                                  int64_t *integer);

/* An argument that names a table of the world. */
sqecs_status sqe_component_argument(sqecs_world *world, sqlite3_value *given, const char *what,
                                    sqe_component **component);

/* SQLite has no NaN, so snapshots and declarations hold this text in its place. */
#define SQE_NAN_TEXT "NaN"

bool sqe_value_spells_nan(sqe_value value);

/* Both copy text and blobs. */
void sqe_value_result(sqlite3_context *context, sqe_value value);
int sqe_value_bind(sqlite3_stmt *statement, int parameter, sqe_value value);

/* Appends a SQL literal that reads back as the value. Numbers are valid JSON too. */
void sqe_value_append(sqlite3_str *text, sqe_value value);

/* The same for a field's value, with only as many digits as the field keeps. */
void sqe_field_append(sqlite3_str *text, const sqecs_field *field, const void *row);

void sqe_hex_append(sqlite3_str *text, const void *bytes, size_t size);

/* Ends the builder. Free `*text` with sqlite3_free; it is NULL only on failure. */
sqecs_status sqe_text_finish(sqe_error *error, sqlite3_str *builder, char **text);

#endif
