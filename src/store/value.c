#include "store/value.h"

#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define LOAD(type, address) (*(const type *)(address))
#define STORE(type, address, value) (*(type *)(address) = (type)(value))

sqe_value sqe_text(const char *text)
{
    return text ? (sqe_value){.type = SQE_VALUE_TEXT, .bytes = text, .size = strlen(text)}
                : sqe_null();
}

bool sqe_value_as_integer(sqe_value value, int64_t *integer)
{
    if (value.type == SQE_VALUE_INTEGER) {
        *integer = value.integer;
        return true;
    }
    /* Like SQLite, exclude -2^63 and 2^63: such a real may be an integer that overflowed. */
    if (value.type != SQE_VALUE_REAL || !(value.real > -0x1p63 && value.real < 0x1p63))
        return false;
    *integer = (int64_t)value.real;
    return (double)*integer == value.real;
}

static sqe_value blob_value(sqe_value_type type, const sqecs_blob *blob)
{
    return blob ? (sqe_value){.type = type, .bytes = blob->bytes, .size = blob->size} : sqe_null();
}

sqe_value sqe_field_read(const sqecs_field *field, const void *row)
{
    const void *member = (const char *)row + field->offset;
    switch (field->type) {
    case SQECS_INT64:
        return sqe_integer(LOAD(int64_t, member));
    case SQECS_INT32:
        return sqe_integer(LOAD(int32_t, member));
    case SQECS_INT16:
        return sqe_integer(LOAD(int16_t, member));
    case SQECS_INT8:
        return sqe_integer(LOAD(int8_t, member));
    case SQECS_UINT32:
        return sqe_integer(LOAD(uint32_t, member));
    case SQECS_UINT16:
        return sqe_integer(LOAD(uint16_t, member));
    case SQECS_UINT8:
        return sqe_integer(LOAD(uint8_t, member));
    case SQECS_BOOL:
        return sqe_integer(LOAD(uint8_t, member) != 0);
    case SQECS_FLOAT64:
        return sqe_real(LOAD(double, member));
    case SQECS_FLOAT32:
        return sqe_real(LOAD(float, member));
    case SQECS_TEXT:
        return blob_value(SQE_VALUE_TEXT, sqe_row_blob(row, field));
    case SQECS_BLOB:
        return blob_value(SQE_VALUE_BLOB, sqe_row_blob(row, field));
    case SQECS_BYTES:
        return (sqe_value){.type = SQE_VALUE_BLOB, .bytes = member, .size = field->size};
    case SQECS_ENTITY:
        break;
    }
    return LOAD(int64_t, member) ? sqe_integer(LOAD(int64_t, member)) : sqe_null();
}

sqe_shown_value sqe_value_show(sqe_value value)
{
    sqe_shown_value shown = {"NULL"};
    if (value.type == SQE_VALUE_INTEGER)
        (void)snprintf(shown.text, sizeof shown.text, "%" PRId64, value.integer);
    else if (value.type == SQE_VALUE_REAL)
        (void)snprintf(shown.text, sizeof shown.text, "%s", sqe_numeral_of_double(value.real).text);
    else if (value.type == SQE_VALUE_TEXT)
        (void)snprintf(shown.text, sizeof shown.text, "'%.*s%s'",
                       (int)sqe_utf8_prefix(value.bytes, value.size, SQE_SHOWN_TEXT_BYTES),
                       (const char *)value.bytes, value.size > SQE_SHOWN_TEXT_BYTES ? "..." : "");
    else if (value.type == SQE_VALUE_BLOB)
        (void)snprintf(shown.text, sizeof shown.text, "a blob of %zu bytes", value.size);
    return shown;
}

static sqecs_status refuse_value(sqe_error *error, const sqecs_field *field, sqe_value value)
{
    sqe_shown_value for_message = sqe_value_show(value);
    const char *shown = for_message.text;
    const sqe_type_info *type = sqe_type_describe(field->type);
    if (field->type == SQECS_BYTES)
        return SQE_FAIL(error, SQECS_CONSTRAINT, "cannot store %s in BYTES(%zu)", shown,
                        field->size);
    if (value.type == SQE_VALUE_NULL && !sqe_type_is_nullable(field->type))
        return SQE_FAIL(error, SQECS_CONSTRAINT,
                        "cannot store NULL in %s (a division by zero, a sum of no rows and a "
                        "missing row give NULL; coalesce() replaces it)",
                        type->name);
    if (value.type == SQE_VALUE_REAL && type->max && value.real != trunc(value.real))
        return SQE_FAIL(error, SQECS_CONSTRAINT, "cannot store %s in %s: use round() or CAST",
                        shown, type->name);
    if ((value.type == SQE_VALUE_INTEGER || value.type == SQE_VALUE_REAL) && type->max)
        return SQE_FAIL(error, SQECS_CONSTRAINT,
                        "cannot store %s in %s, which holds %" PRId64 " to %" PRId64, shown,
                        type->name, type->min, type->max);
    return SQE_FAIL(error, SQECS_CONSTRAINT, "cannot store %s in %s", shown, type->name);
}

static bool store_integer(const sqecs_field *field, void *member, sqe_value value)
{
    const sqe_type_info *type = sqe_type_describe(field->type);
    int64_t integer = 0;
    bool no_entity = field->type == SQECS_ENTITY && value.type == SQE_VALUE_NULL;
    if (!no_entity &&
        (!sqe_value_as_integer(value, &integer) || integer < type->min || integer > type->max))
        return false;
    if (type->size == 8)
        STORE(int64_t, member, integer);
    else if (type->size == 4)
        STORE(uint32_t, member, integer);
    else if (type->size == 2)
        STORE(uint16_t, member, integer);
    else
        STORE(uint8_t, member, integer);
    return true;
}

/* Adding 0 turns -0.0 into 0.0. */
static bool store_real(const sqecs_field *field, void *member, sqe_value value)
{
    if (value.type != SQE_VALUE_INTEGER && value.type != SQE_VALUE_REAL)
        return false;
    double real = value.type == SQE_VALUE_REAL ? value.real : (double)value.integer;
    if (field->type == SQECS_FLOAT64)
        STORE(double, member, real + 0.0);
    else if (fabsf((float)real) == INFINITY && fabs(real) != INFINITY)
        return false;
    else
        STORE(float, member, (float)real + 0.0F);
    return true;
}

static sqecs_status store_blob(sqe_memory *memory, const sqecs_field *field, void *member,
                               sqe_value value)
{
    const sqecs_blob **held = member;
    const sqecs_blob *blob = NULL;
    sqe_value_type wanted = field->type == SQECS_TEXT ? SQE_VALUE_TEXT : SQE_VALUE_BLOB;
    if (value.type != wanted && value.type != SQE_VALUE_NULL)
        return refuse_value(memory->error, field, value);
    if (sqe_value_equals(value, blob_value(wanted, *held)))
        return SQECS_OK;
    if (value.type == wanted)
        SQE_TRY(sqe_blob_create(memory, value.bytes, value.size, &blob));
    sqe_blob_release(*held);
    *held = blob;
    return SQECS_OK;
}

sqecs_status sqe_field_write(sqe_memory *memory, const sqecs_field *field, void *row,
                             sqe_value value)
{
    void *member = (char *)row + field->offset;
    bool stored = false;
    if (sqe_type_is_blob(field->type))
        return store_blob(memory, field, member, value);
    if (sqe_type_is_real(field->type)) {
        stored = store_real(field, member, value);
    } else if (field->type != SQECS_BYTES) {
        stored = store_integer(field, member, value);
    } else if (value.type == SQE_VALUE_BLOB && value.size == field->size) {
        memmove(member, value.bytes, value.size);
        stored = true;
    }
    return stored ? SQECS_OK : refuse_value(memory->error, field, value);
}

sqecs_status sqe_field_write_exactly(const sqecs_field *field, void *row, double real)
{
    void *member = (char *)row + field->offset;
    if (field->type == SQECS_FLOAT64)
        STORE(double, member, real);
    else
        STORE(float, member, real);
    return SQECS_OK;
}

bool sqe_field_has_default(const sqecs_field *field, const void *defaults)
{
    if (sqe_type_is_real(field->type))
        return !sqe_value_equals(sqe_field_read(field, defaults), sqe_integer(0));
    const unsigned char *member = (const unsigned char *)defaults + field->offset;
    for (size_t i = 0; i < field->size; i++)
        if (member[i])
            return true;
    return false;
}

void sqe_field_copy(const sqecs_field *field, void *row, const void *source)
{
    if (sqe_type_is_blob(field->type)) {
        sqe_blob_retain(sqe_row_blob(source, field));
        sqe_blob_release(sqe_row_blob(row, field));
    }
    memmove((char *)row + field->offset, (const char *)source + field->offset, field->size);
}

/* What a hash mixes in for a value that is not a whole number, before its contents. */
#define TYPE_WORD(type) (0x5bd1e995U + (uint64_t)(type))

uint64_t sqe_value_hash(uint64_t hash, sqe_value value)
{
    int64_t integer = 0;
    if (sqe_value_as_integer(value, &integer))
        return sqe_hash_word(hash, (uint64_t)integer);
    hash = sqe_hash_word(hash, TYPE_WORD(value.type));
    if (value.type == SQE_VALUE_REAL) {
        uint64_t bits = 0;
        memcpy(&bits, &value.real, sizeof bits);
        return sqe_hash_word(hash, bits);
    }
    return value.type == SQE_VALUE_NULL ? hash : sqe_hash_bytes(hash, value.bytes, value.size);
}

/* Writes two words, and returns how many of them count. Whether a real is whole cannot be
 * predicted, so that takes no branch. */
SQE_INLINE size_t real_as_words(double real, uint64_t *words)
{
    memcpy(&words[1], &real, sizeof real);
    if (SQE_UNLIKELY(!(fabs(real) < 0x1p63))) {
        words[0] = TYPE_WORD(real == real ? SQE_VALUE_REAL : SQE_VALUE_NULL);
        return 1U + (real == real);
    }
    int64_t whole = (int64_t)real;
    uint64_t has_fraction = fabs((double)whole) < fabs(real);
    words[0] = (uint64_t)whole ^ (((uint64_t)whole ^ TYPE_WORD(SQE_VALUE_REAL)) & -has_fraction);
    return 1 + (size_t)has_fraction;
}

#define LIST_INTEGERS(type)                                                      \
    for (size_t i = 0; i < count; i++)                                           \
        words[i] = (uint64_t)LOAD(type, (const void *)(members + i * row_size)); \
    return count

size_t sqe_numbers_as_words(const sqecs_field *field, const unsigned char *rows, size_t count,
                            size_t row_size, uint64_t *words)
{
    const unsigned char *members = rows + field->offset;
    size_t listed = 0;
    switch (field->type) {
    case SQECS_INT64:
        LIST_INTEGERS(int64_t);
    case SQECS_INT32:
        LIST_INTEGERS(int32_t);
    case SQECS_UINT32:
        LIST_INTEGERS(uint32_t);
    case SQECS_FLOAT64:
        for (size_t i = 0; i < count; i++)
            listed +=
                real_as_words(LOAD(double, (const void *)(members + i * row_size)), words + listed);
        return listed;
    case SQECS_FLOAT32:
        for (size_t i = 0; i < count; i++)
            listed +=
                real_as_words(LOAD(float, (const void *)(members + i * row_size)), words + listed);
        return listed;
    default:
        for (size_t i = 0; i < count; i++) {
            sqe_value value = sqe_field_read(field, rows + i * row_size);
            words[i] =
                value.type == SQE_VALUE_NULL ? TYPE_WORD(SQE_VALUE_NULL) : (uint64_t)value.integer;
        }
        return count;
    }
}

bool sqe_value_equals(sqe_value a, sqe_value b)
{
    int64_t left = 0;
    int64_t right = 0;
    if (sqe_value_as_integer(a, &left))
        return sqe_value_as_integer(b, &right) && left == right;
    if (a.type != b.type)
        return false;
    if (a.type == SQE_VALUE_REAL)
        return a.real == b.real;
    return a.type == SQE_VALUE_NULL ||
           (a.size == b.size && (a.size == 0 || memcmp(a.bytes, b.bytes, a.size) == 0));
}

#define SIGN_OF_DIFFERENCE(a, b) (((a) > (b)) - ((a) < (b)))

/* Converting the integer to a real could round it, so a tie is settled among integers. */
static int compare_integer_with_real(int64_t integer, double real)
{
    if ((double)integer != real)
        return SIGN_OF_DIFFERENCE((double)integer, real);
    return real >= 0x1p63 ? -1 : SIGN_OF_DIFFERENCE(integer, (int64_t)real);
}

int sqe_value_compare(sqe_value a, sqe_value b)
{
    if (a.type == SQE_VALUE_INTEGER && b.type == SQE_VALUE_INTEGER)
        return SIGN_OF_DIFFERENCE(a.integer, b.integer);
    if (a.type == SQE_VALUE_INTEGER && b.type == SQE_VALUE_REAL)
        return compare_integer_with_real(a.integer, b.real);
    if (a.type == SQE_VALUE_REAL && b.type == SQE_VALUE_INTEGER)
        return -compare_integer_with_real(b.integer, a.real);
    if (a.type != b.type || a.type == SQE_VALUE_NULL)
        return SIGN_OF_DIFFERENCE(a.type, b.type);
    if (a.type == SQE_VALUE_REAL)
        return SIGN_OF_DIFFERENCE(a.real, b.real);
    size_t shared = SQE_MIN(a.size, b.size);
    int order = shared ? memcmp(a.bytes, b.bytes, shared) : 0;
    return order ? order : SIGN_OF_DIFFERENCE(a.size, b.size);
}

uint64_t sqe_row_hash(uint64_t hash, const sqe_layout *layout, const void *row)
{
    for (uint32_t i = 0; i < layout->field_count; i++)
        hash = sqe_value_hash(hash, sqe_field_read(&layout->fields[i], row));
    return hash;
}

void sqe_rows_hash(const sqe_layout *layout, const unsigned char *rows, const uint16_t *positions,
                   size_t count, uint64_t *hashes)
{
    size_t size = layout->size;
    memset(hashes, 0, count * sizeof *hashes);
    for (uint32_t f = 0; f < layout->field_count; f++) {
        const sqecs_field *field = &layout->fields[f];
        bool is_word = field->type == SQECS_INT64;
        for (size_t i = 0; is_word && i < count; i++)
            hashes[i] = sqe_hash_word(
                hashes[i],
                *(const uint64_t *)(const void *)(rows + positions[i] * size + field->offset));
        for (size_t i = 0; !is_word && i < count; i++)
            hashes[i] =
                sqe_value_hash(hashes[i], sqe_field_read(field, rows + positions[i] * size));
    }
}

bool sqe_row_equals(const sqe_layout *layout, const void *a, const void *b)
{
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (!sqe_value_equals(sqe_field_read(&layout->fields[i], a),
                              sqe_field_read(&layout->fields[i], b)))
            return false;
    return true;
}
