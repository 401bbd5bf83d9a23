/* A field's value as SQL sees it, and the rules for storing one. */
#ifndef SQE_VALUE_H
#define SQE_VALUE_H

#include "store/layout.h"

typedef enum sqe_value_type {
    SQE_VALUE_NULL,
    SQE_VALUE_INTEGER,
    SQE_VALUE_REAL,
    SQE_VALUE_TEXT,
    SQE_VALUE_BLOB
} sqe_value_type;

/* A value points to its text or blob, and doesn't own it. */
typedef struct sqe_value {
    sqe_value_type type;
    union {
        int64_t integer;
        double real;
        const void *bytes;
    };
    size_t size;
} sqe_value;

static inline sqe_value sqe_null(void)
{
    return (sqe_value){.type = SQE_VALUE_NULL};
}

static inline sqe_value sqe_integer(int64_t integer)
{
    return (sqe_value){.type = SQE_VALUE_INTEGER, .integer = integer};
}

/* NaN becomes NULL, as in SQLite. */
static inline sqe_value sqe_real(double real)
{
    return real == real ? (sqe_value){.type = SQE_VALUE_REAL, .real = real} : sqe_null();
}

/* Returns a NULL value if `text` is NULL. */
sqe_value sqe_text(const char *text);

/* Returns true and sets `*integer` if the value is an integer, or a real that equals one
 * exactly. */
bool sqe_value_as_integer(sqe_value value, int64_t *integer);

enum {
    SQE_SHOWN_TEXT_BYTES = 60
};

typedef struct sqe_shown_value {
    char text[SQE_SHOWN_TEXT_BYTES + 32];
} sqe_shown_value;

/* Returns the value as text for a message. Long text is cut short. */
sqe_shown_value sqe_value_show(sqe_value value);

sqe_value sqe_field_read(const sqecs_field *field, const void *row);

/* Like sqe_field_read, but for a value of the field's C type that is in no row. */
static inline sqe_value sqe_member_read(const sqecs_field *field, const void *member)
{
    sqecs_field alone = *field;
    alone.offset = 0;
    return sqe_field_read(&alone, member);
}

/* Stores a value as a STRICT table would, except that text and numbers are never converted to each
 * other: the caller does that. -0.0 is stored as 0.0, and a finite value too large for FLOAT32
 * fails. Releases the field's old text or blob. On failure the row is unchanged, and the message
 * says what is wrong with the value. */
sqecs_status sqe_field_write(sqe_memory *memory, const sqecs_field *field, void *row,
                             sqe_value value);

/* Stores `real` in a FLOAT64 or FLOAT32 field, even NaN or -0.0, which SQL cannot store. It always
 * succeeds. */
sqecs_status sqe_field_write_exactly(const sqecs_field *field, void *row, double real);

/* Whether the field's default is other than zero or NULL. -0.0 counts as 0, as SQL stores it. */
bool sqe_field_has_default(const sqecs_field *field, const void *defaults);

/* Copies one field between rows of the same layout. */
void sqe_field_copy(const sqecs_field *field, void *row, const void *source);

/* Equal values, such as 1 and 1.0, have the same hash, on every platform. */
uint64_t sqe_value_hash(uint64_t hash, sqe_value value);
bool sqe_value_equals(sqe_value a, sqe_value b);

enum {
    SQE_WORDS_PER_NUMBER = 2
};

/* Lists the words that sqe_value_hash would mix in for one field of `count` adjacent rows, and
 * returns how many there are. The field must hold a number or an id. `words` needs room for
 * SQE_WORDS_PER_NUMBER for each row. */
size_t sqe_numbers_as_words(const sqecs_field *field, const unsigned char *rows, size_t count,
                            size_t row_size, uint64_t *words);

/* Orders two values as SQLite does: NULL, then numbers, then text and blobs by their bytes. Returns
 * a negative number if `a` comes first, 0 if they are equal, and otherwise a positive one. */
int sqe_value_compare(sqe_value a, sqe_value b);

/* Hashes the row's fields, so padding doesn't count. */
uint64_t sqe_row_hash(uint64_t hash, const sqe_layout *layout, const void *row);

/* Sets hashes[i] to sqe_row_hash(0, ...) of the row at positions[i] in `rows`. */
void sqe_rows_hash(const sqe_layout *layout, const unsigned char *rows, const uint16_t *positions,
                   size_t count, uint64_t *hashes);
bool sqe_row_equals(const sqe_layout *layout, const void *a, const void *b);

static inline bool sqe_field_refuses_null(const sqecs_field *field)
{
    return !sqe_type_is_nullable(field->type) || (field->flags & SQECS_NOT_NULL);
}

#endif
