#include "snapshot/reader.h"

#include "base/text.h"
#include "snapshot/format.h"
#include "sqlite/saved_values.h"
#include "sqlite/values.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum {
    TABLE_INFO_NAME = 1,
    TABLE_INFO_HIDDEN = 6,
    COLUMN_IS_COMPUTED = 2 /* a VIRTUAL generated column; a STORED one is plain data */
};

/* A field for which the file's table has a column. */
typedef struct saved_column {
    const sqecs_field *field;
    sqecs_type type;
    void *member; /* the field's address in sqe_reading.row */
} saved_column;

/* The state of reading one table. The query selects the leading columns, then `columns` in reverse
 * order, because asking for the last column first makes SQLite parse a record's header in one
 * go. */
struct sqe_reading {
    const sqe_table_query *query;
    size_t leading_count;
    bool has_leading[SQE_MAX_LEADING_COLUMNS];
    bool rowid_name_taken[SQE_ROWID_NAMES];
    SQE_ARRAY(saved_column) columns;
    void *defaults;
    void *row;
    size_t value_bytes; /* the size of the text and blobs in `row` */
};

sqecs_status sqe_snapshot_has(sqe_snapshot *snapshot, const char *table, bool *found)
{
    int code = sqlite3_table_column_metadata(snapshot->file.db, "main", table, NULL, NULL, NULL,
                                             NULL, NULL, NULL);
    *found = code == SQLITE_OK;
    return code == SQLITE_ERROR ? SQECS_OK : sqe_private_status(&snapshot->file, code);
}

bool sqe_snapshot_has_leading(const sqe_snapshot *snapshot, size_t position)
{
    return snapshot->reading->has_leading[position];
}

static bool note_leading_column(sqe_reading *reading, const char *name)
{
    const char *const *leading = reading->query->leading;
    for (size_t i = 0; i < SQE_ROWID_NAMES; i++)
        reading->rowid_name_taken[i] |= sqe_name_equals(name, sqe_rowid_names[i]);
    for (size_t i = 0; i < SQE_MAX_LEADING_COLUMNS && leading[i]; i++)
        if (sqe_name_equals(name, leading[i]))
            return reading->has_leading[i] = true;
    return false;
}

static sqecs_status note_column(sqecs_world *world, sqe_reading *reading, const char *name,
                                int hidden)
{
    if (!name)
        return sqe_out_of_memory(&world->error);
    const sqe_table_query *query = reading->query;
    const sqecs_field *field = query->layout ? sqe_layout_find(query->layout, name) : NULL;
    bool wanted = note_leading_column(reading, name) || field;
    if (wanted && hidden == COLUMN_IS_COMPUTED)
        return SQE_REFUSE(world, SQECS_INVALID,
                          "%s is a generated column, and those are never computed", name);
    if (!wanted && !hidden && query->unknown_advice)
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "the file has a field %s that the table's definition lacks; %s", name,
                          query->unknown_advice);
    if (!field)
        return SQECS_OK;
    saved_column column = {field, field->type, (char *)reading->row + field->offset};
    return SQE_PUSH(&world->memory, &reading->columns, column) ? SQECS_OK : SQECS_NOMEM;
}

static sqecs_status note_columns(sqe_snapshot *snapshot, sqe_reading *reading)
{
    sqlite3_stmt *columns = NULL;
    sqecs_status status = sqe_private_prepare(&snapshot->file, &columns,
                                              "PRAGMA main.table_xinfo(%Q)", reading->query->table);
    for (int code = SQLITE_ROW; status == SQECS_OK && code == SQLITE_ROW;) {
        code = sqlite3_step(columns);
        status = code == SQLITE_ROW
                     ? note_column(snapshot->world, reading,
                                   (const char *)sqlite3_column_text(columns, TABLE_INFO_NAME),
                                   sqlite3_column_int(columns, TABLE_INFO_HIDDEN))
                     : sqe_private_status(&snapshot->file, code);
    }
    sqlite3_finalize(columns);
    return status;
}

static const char *free_rowid_name(const sqe_reading *reading)
{
    for (size_t i = 0; i < SQE_ROWID_NAMES; i++)
        if (!reading->rowid_name_taken[i])
            return sqe_rowid_names[i];
    return "NULL";
}

/* Builds the list of expressions to select, with a comma before each one. */
static sqecs_status list_wanted_values(sqe_error *error, sqe_reading *reading, char **list)
{
    const sqe_table_query *query = reading->query;
    sqlite3_str *text = sqlite3_str_new(NULL);
    if (query->numbered)
        sqlite3_str_appendf(text, ", %s", free_rowid_name(reading));
    size_t named = 0;
    for (; named < SQE_MAX_LEADING_COLUMNS && query->leading[named]; named++)
        sqlite3_str_appendf(text, reading->has_leading[named] ? ", \"%w\"" : ", NULL",
                            query->leading[named]);
    reading->leading_count = named + query->numbered;
    for (size_t i = reading->columns.count; i-- > 0;)
        sqlite3_str_appendf(text, ", \"%w\"", reading->columns.items[i].field->name);
    return sqe_text_finish(error, text, list);
}

static size_t value_bytes_of(const sqecs_field *field, const void *row)
{
    return sqe_type_is_blob(field->type) ? sqecs_blob_size(sqe_row_blob(row, field)) : 0;
}

static SQE_NOINLINE sqecs_status read_any_cell(sqecs_world *world, sqe_reading *reading,
                                               const sqecs_field *field, sqlite3_value *given)
{
    sqe_value value;
    SQE_TRY(sqe_value_for(&world->error, field->type, given, &value));
    if (value.type == SQE_VALUE_NULL && reading->query->check_null)
        SQE_TRY(reading->query->check_null(reading->query->context, field));
    reading->value_bytes -= value_bytes_of(field, reading->row);
    sqecs_status status =
        sqe_saved_write(&world->memory, field, reading->row, reading->defaults, value);
    reading->value_bytes += value_bytes_of(field, reading->row);
    return status;
}

SQE_INLINE bool read_real(const saved_column *column, double real)
{
    if (column->type == SQECS_FLOAT32 && fabs(real) <= FLT_MAX)
        *(float *)column->member = (float)real;
    else if (column->type == SQECS_FLOAT64)
        *(double *)column->member = real;
    else
        return false;
    return true;
}

SQE_INLINE bool read_integer(const saved_column *column, int64_t integer)
{
    if (column->type == SQECS_INT64 || column->type == SQECS_ENTITY)
        *(int64_t *)column->member = integer;
    else if (column->type == SQECS_INT32 && integer >= INT32_MIN && integer <= INT32_MAX)
        *(int32_t *)column->member = (int32_t)integer;
    else if (column->type == SQECS_BOOL && (integer == 0 || integer == 1))
        *(bool *)column->member = integer;
    else
        return false;
    return true;
}

SQE_INLINE bool is_null_already(const saved_column *column)
{
    if (column->field->flags & SQECS_NOT_NULL)
        return false;
    return column->type == SQECS_ENTITY
               ? !*(const sqecs_entity *)column->member
               : sqe_type_is_blob(column->type) && !*(const sqecs_blob *const *)column->member;
}

/* The fast path: stores a value directly if it is what a save writes for a common type of field.
 * Returns false for any other value. */
SQE_INLINE bool read_common_cell(const saved_column *column, sqlite3_value *given)
{
    int type = sqlite3_value_type(given);
    if (type == SQLITE_FLOAT)
        return read_real(column, sqlite3_value_double(given));
    if (type == SQLITE_INTEGER)
        return read_integer(column, sqlite3_value_int64(given));
    return type == SQLITE_NULL && is_null_already(column);
}

static sqecs_status explain_cell(sqecs_world *world, sqecs_status status,
                                 const sqe_reading *reading, const sqecs_field *field,
                                 sqlite3_value **values)
{
    const char *key = reading->query->leading[0];
    if (!key || strcmp(key, "entity") != 0)
        return SQE_EXPLAIN(world, status, "%s", field->name);
    return SQE_EXPLAIN(world, status, "%s of entity %" PRId64, field->name,
                       (int64_t)sqlite3_value_int64(values[0]));
}

SQE_INLINE sqecs_status take_row(sqe_snapshot *snapshot, sqlite3_value **values, size_t count)
{
    sqecs_world *world = snapshot->world;
    sqe_reading *reading = snapshot->reading;
    if (SQE_UNLIKELY(SQE_MAX(world->memory.bytes, snapshot->value_bytes) > snapshot->byte_ceiling))
        return SQE_REFUSE(world, SQECS_LIMIT,
                          "the file asks for far more memory than its size explains; to allow "
                          "that, set max_bytes");
    SQE_TRY(sqe_private_count_rows(&snapshot->file, 1, count));
    sqlite3_value **cell = values + count;
    const saved_column *column = reading->columns.items;
    for (size_t left = reading->columns.count; left > 0; left--, column++) {
        if (SQE_LIKELY(read_common_cell(column, *--cell)))
            continue;
        sqecs_status status = read_any_cell(world, reading, column->field, *cell);
        if (status != SQECS_OK)
            return explain_cell(world, status, reading, column->field, values);
    }
    SQE_TRY(reading->query->take(reading->query->context, values, reading->row));
    /* Rows share a default's bytes in memory, but hashing or writing the world handles them once
     * per row, so they count once per row. */
    snapshot->value_bytes += reading->value_bytes;
    snapshot->rows_taken++;
    return SQECS_OK;
}

static void take_aggregated_row(sqlite3_context *context, int count, sqlite3_value **values)
{
    sqe_snapshot *snapshot = sqlite3_user_data(context);
    snapshot->file.stopped = take_row(snapshot, values, (size_t)count);
    if (SQE_UNLIKELY(snapshot->file.stopped != SQECS_OK))
        sqlite3_result_error_code(context, SQLITE_ABORT);
}

static void end_aggregated_rows(sqlite3_context *context)
{
    (void)context;
}

sqecs_status sqe_snapshot_attach_reader(sqe_snapshot *snapshot)
{
    int code =
        sqlite3_create_function(snapshot->file.db, "ecs_take", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                snapshot, NULL, take_aggregated_row, end_aggregated_rows);
    return sqe_private_status(&snapshot->file, code);
}

/* Reads the rows by stepping a SELECT, for a table with more columns than a SQL function can
 * take. */
static sqecs_status step_through_rows(sqe_snapshot *snapshot, const char *list, size_t count)
{
    sqlite3_value **values = sqe_alloc_zeroed(&snapshot->world->memory, count, sizeof *values);
    if (!values)
        return SQECS_NOMEM;
    sqlite3_stmt *rows = NULL;
    sqecs_status status =
        sqe_private_prepare(&snapshot->file, &rows, "SELECT %s FROM main.\"%w\" NOT INDEXED", list,
                            snapshot->reading->query->table);
    for (int code = SQLITE_ROW; status == SQECS_OK && code == SQLITE_ROW;) {
        code = sqlite3_step(rows);
        for (size_t i = 0; code == SQLITE_ROW && i < count; i++)
            values[i] = sqlite3_column_value(rows, (int)i);
        status = code == SQLITE_ROW ? take_row(snapshot, values, count)
                                    : sqe_private_status(&snapshot->file, code);
    }
    sqlite3_finalize(rows);
    sqe_free(&snapshot->world->memory, values);
    return status;
}

/* Reads the rows through an aggregate function if it can, which takes two thirds of the time of
 * stepping a SELECT. */
static sqecs_status take_rows(sqe_snapshot *snapshot, sqe_reading *reading)
{
    char *list = NULL;
    SQE_TRY(list_wanted_values(&snapshot->world->error, reading, &list));
    const char *values = *list ? list + 1 : list;
    size_t count = reading->leading_count + reading->columns.count;
    sqecs_status status =
        count > (size_t)sqlite3_limit(snapshot->file.db, SQLITE_LIMIT_FUNCTION_ARG, -1)
            ? step_through_rows(snapshot, values, count)
            : sqe_private_execute(&snapshot->file,
                                  "SELECT ecs_take(%s) FROM main.\"%w\" NOT INDEXED", values,
                                  reading->query->table);
    sqlite3_free(list);
    return status;
}

static sqecs_status read_table(sqe_snapshot *snapshot, sqe_reading *reading)
{
    bool found = false;
    SQE_TRY(sqe_snapshot_has(snapshot, reading->query->table, &found));
    if (!found)
        return SQECS_OK;
    const sqe_layout *layout = reading->query->layout;
    sqe_memory *memory = &snapshot->world->memory;
    if (layout && (!(reading->defaults = sqe_row_duplicate(memory, layout, layout->defaults)) ||
                   !(reading->row = sqe_row_duplicate(memory, layout, layout->defaults))))
        return SQECS_NOMEM;
    for (uint32_t i = 0; layout && i < layout->field_count; i++)
        reading->value_bytes += value_bytes_of(&layout->fields[i], reading->row);
    SQE_TRY(note_columns(snapshot, reading));
    return take_rows(snapshot, reading);
}

static bool names_a_field_of(const char *message, const char *table)
{
    return sqe_name_starts_with(message, table) && message[strlen(table)] == '.';
}

sqecs_status sqe_snapshot_read(sqe_snapshot *snapshot, const sqe_table_query *query)
{
    sqecs_world *world = snapshot->world;
    sqe_reading reading = {.query = query};
    snapshot->reading = &reading;
    snapshot->rows_taken = 0;
    sqecs_status status = read_table(snapshot, &reading);
    snapshot->reading = NULL;
    if (query->layout) {
        sqe_row_free(&world->memory, query->layout, reading.defaults);
        sqe_row_free(&world->memory, query->layout, reading.row);
    }
    sqe_free(&world->memory, reading.columns.items);
    if (status == SQECS_OK || names_a_field_of(world->error.message, query->table))
        return status;
    return SQE_EXPLAIN(world, status, "%s", query->table);
}
