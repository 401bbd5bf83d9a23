#include "sqlite/values.h"

#include "base/number.h"
#include "base/text.h"
#include "sqlite/errors.h"
#include "world/catalog.h"

static sqe_value value_of_type(sqlite3_value *given, int type)
{
    sqe_value value = sqe_null();
    switch (type) {
    case SQLITE_INTEGER:
        return sqe_integer(sqlite3_value_int64(given));
    case SQLITE_FLOAT:
        return sqe_real(sqlite3_value_double(given));
    case SQLITE_TEXT:
        value = (sqe_value){.type = SQE_VALUE_TEXT, .bytes = sqlite3_value_text(given)};
        value.size = value.bytes ? (size_t)sqlite3_value_bytes(given) : 0;
        return value;
    case SQLITE_BLOB:
        value = (sqe_value){.type = SQE_VALUE_BLOB, .bytes = ""};
        if (sqlite3_value_bytes(given) > 0 && (value.bytes = sqlite3_value_blob(given)))
            value.size = (size_t)sqlite3_value_bytes(given);
        return value;
    default:
        return value;
    }
}

sqe_value sqe_value_from(sqlite3_value *given)
{
    return value_of_type(given, sqlite3_value_type(given));
}

sqe_value sqe_number_from(sqlite3_value *given)
{
    int type = sqlite3_value_type(given);
    return value_of_type(given, type == SQLITE_TEXT ? sqlite3_value_numeric_type(given) : type);
}

static sqecs_status require_bytes(sqe_error *error, sqe_value value)
{
    return value.type >= SQE_VALUE_TEXT && !value.bytes ? sqe_out_of_memory(error) : SQECS_OK;
}

sqecs_status sqe_value_read(sqe_error *error, sqlite3_value *given, sqe_value *value)
{
    *value = sqe_value_from(given);
    return require_bytes(error, *value);
}

sqecs_status sqe_value_for(sqe_error *error, sqecs_type type, sqlite3_value *given,
                           sqe_value *value)
{
    if (type == SQECS_TEXT) {
        int held = sqlite3_value_type(given);
        *value =
            value_of_type(given, held == SQLITE_NULL || held == SQLITE_BLOB ? held : SQLITE_TEXT);
        return require_bytes(error, *value);
    }
    *value =
        type == SQECS_BLOB || type == SQECS_BYTES ? sqe_value_from(given) : sqe_number_from(given);
    SQE_TRY(require_bytes(error, *value));
    if (value->type == SQE_VALUE_TEXT && value->size == 0)
        *value = sqe_null();
    return SQECS_OK;
}

sqecs_entity sqe_entity_from(sqlite3_value *given)
{
    int64_t id = 0;
    return sqe_value_as_integer(sqe_number_from(given), &id) && id > 0 ? (sqecs_entity)id : 0;
}

sqecs_status sqe_entity_argument(sqecs_world *world, sqlite3_value *given, sqecs_entity *entity)
{
    sqe_value value;
    SQE_TRY(sqe_value_for(&world->error, SQECS_ENTITY, given, &value));
    *entity = sqe_entity_from(given);
    if (value.type != SQE_VALUE_TEXT)
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_INVALID,
                      "'%.80s' is not an id: for a name, write ecs_entity('%.80s')",
                      (const char *)value.bytes, (const char *)value.bytes);
}

static sqecs_status refuse_argument(sqecs_world *world, sqe_value value, const char *what,
                                    const char *wanted)
{
    SQE_TRY(require_bytes(&world->error, value));
    if (value.type == SQE_VALUE_TEXT)
        return SQE_REFUSE(world, SQECS_INVALID, "%s must be %s, not '%.80s'", what, wanted,
                          (const char *)value.bytes);
    if (value.type == SQE_VALUE_REAL)
        return SQE_REFUSE(world, SQECS_INVALID, "%s must be %s, not %s", what, wanted,
                          sqe_numeral_of_double(value.real).text);
    return SQE_REFUSE(world, SQECS_INVALID, "%s must be %s, not %s", what, wanted,
                      value.type == SQE_VALUE_NULL ? "NULL" : "a BLOB");
}

sqecs_status sqe_text_argument(sqecs_world *world, sqlite3_value *given, const char *what,
                               const char **text)
{
    if (sqlite3_value_type(given) == SQLITE_NULL)
        return refuse_argument(world, sqe_null(), what, "text");
    sqe_value value = value_of_type(given, SQLITE_TEXT);
    *text = value.bytes;
    if (!*text)
        return sqe_out_of_memory(&world->error);
    if (strlen(*text) != value.size)
        return SQE_REFUSE(world, SQECS_INVALID, "%s must be text without a NUL character", what);
    return SQECS_OK;
}

sqecs_status sqe_real_argument(sqecs_world *world, sqlite3_value *given, const char *what,
                               double *real)
{
    sqe_value value = sqe_number_from(given);
    if (value.type != SQE_VALUE_INTEGER && value.type != SQE_VALUE_REAL)
        return refuse_argument(world, value, what, "a number");
    *real = value.type == SQE_VALUE_REAL ? value.real : (double)value.integer;
    return SQECS_OK;
}

sqecs_status sqe_integer_argument(sqecs_world *world, sqlite3_value *given, const char *what,
                                  int64_t *integer)
{
    sqe_value value = sqe_number_from(given);
    if (sqe_value_as_integer(value, integer))
        return SQECS_OK;
    return refuse_argument(world, value, what, "a whole number");
}

sqecs_status sqe_component_argument(sqecs_world *world, sqlite3_value *given, const char *what,
                                    sqe_component **component)
{
    const char *name = NULL;
    SQE_TRY(sqe_text_argument(world, given, what, &name));
    *component = sqe_catalog_find(world, name);
    if (*component)
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_NOT_FOUND, "no such table: %s; ecs_components lists them",
                      *name ? name : "''");
}

bool sqe_value_spells_nan(sqe_value value)
{
    return value.type == SQE_VALUE_TEXT && value.size == strlen(SQE_NAN_TEXT) &&
           sqe_name_starts_with(value.bytes, SQE_NAN_TEXT);
}

void sqe_value_result(sqlite3_context *context, sqe_value value)
{
    switch (value.type) {
    case SQE_VALUE_INTEGER:
        sqlite3_result_int64(context, value.integer);
        break;
    case SQE_VALUE_REAL:
        sqlite3_result_double(context, value.real);
        break;
    case SQE_VALUE_TEXT:
        sqlite3_result_text64(context, value.bytes, value.size, SQLITE_TRANSIENT, SQLITE_UTF8);
        break;
    case SQE_VALUE_BLOB:
        sqlite3_result_blob64(context, value.bytes, value.size, SQLITE_TRANSIENT);
        break;
    default:
        sqlite3_result_null(context);
    }
}

int sqe_value_bind(sqlite3_stmt *statement, int parameter, sqe_value value)
{
    switch (value.type) {
    case SQE_VALUE_INTEGER:
        return sqlite3_bind_int64(statement, parameter, value.integer);
    case SQE_VALUE_REAL:
        return sqlite3_bind_double(statement, parameter, value.real);
    case SQE_VALUE_TEXT:
        return sqlite3_bind_text64(statement, parameter, value.bytes, value.size, SQLITE_TRANSIENT,
                                   SQLITE_UTF8);
    case SQE_VALUE_BLOB:
        return sqlite3_bind_blob64(statement, parameter, value.bytes, value.size, SQLITE_TRANSIENT);
    default:
        return sqlite3_bind_null(statement, parameter);
    }
}

void sqe_hex_append(sqlite3_str *text, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sqlite3_str_appendf(text, "%02X", ((const unsigned char *)bytes)[i]);
}

static void append_blob_literal(sqlite3_str *text, sqe_value value)
{
    sqlite3_str_appendall(text, "x'");
    sqe_hex_append(text, value.bytes, value.size);
    sqlite3_str_appendall(text, "'");
}

/* A quoted literal cannot hold a NUL character, so such text is written as a cast of a blob. */
static void append_text_literal(sqlite3_str *text, sqe_value value)
{
    if (!memchr(value.bytes, '\0', value.size)) {
        sqlite3_str_appendf(text, "%.*Q", (int)value.size, (const char *)value.bytes);
        return;
    }
    sqlite3_str_appendall(text, "(CAST(");
    append_blob_literal(text, value);
    sqlite3_str_appendall(text, " AS TEXT))");
}

void sqe_value_append(sqlite3_str *text, sqe_value value)
{
    switch (value.type) {
    case SQE_VALUE_INTEGER:
        sqlite3_str_appendf(text, "%lld", (sqlite3_int64)value.integer);
        break;
    case SQE_VALUE_REAL:
        sqlite3_str_appendall(text, sqe_numeral_of_double(value.real).text);
        break;
    case SQE_VALUE_TEXT:
        append_text_literal(text, value);
        break;
    case SQE_VALUE_BLOB:
        append_blob_literal(text, value);
        break;
    default:
        sqlite3_str_appendall(text, "NULL");
    }
}

void sqe_field_append(sqlite3_str *text, const sqecs_field *field, const void *row)
{
    sqe_value value = sqe_field_read(field, row);
    if (value.type == SQE_VALUE_NULL && sqe_type_is_real(field->type))
        sqlite3_str_appendall(text, "'" SQE_NAN_TEXT "'");
    else if (field->type == SQECS_FLOAT32)
        sqlite3_str_appendall(text, sqe_numeral_of_float((float)value.real).text);
    else
        sqe_value_append(text, value);
}

sqecs_status sqe_text_finish(sqe_error *error, sqlite3_str *builder, char **text)
{
    int code = sqlite3_str_errcode(builder);
    *text = sqlite3_str_finish(builder);
    if (code == SQLITE_OK && !*text)
        *text = sqlite3_mprintf("%s", "");
    if (*text && code == SQLITE_OK)
        return SQECS_OK;
    sqlite3_free(*text);
    *text = NULL;
    if (code == SQLITE_TOOBIG)
        return SQE_FAIL(error, SQECS_LIMIT, "the text is too long");
    return sqe_out_of_memory(error);
}
