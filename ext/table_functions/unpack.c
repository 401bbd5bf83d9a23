#include "table_functions/unpack.h"

#include "connection/internal_table.h"
#include "sqlite/arguments.h"
#include "sqlite/plain_cursor.h"
#include "sqlite/values.h"
#include "store/array_layout.h"

/* The columns are `ordinal`, the array's, and the two arguments. idxNum has a bit for each argument
 * that is given, and one for an equality on `ordinal`. */
enum {
    FIRST_UNPACK_ARGUMENT = 1 + SQE_MAX_UNPACKED_COLUMNS,
    BOTH_UNPACK_ARGUMENTS = 3,
    ORDINAL_GIVEN = 4
};

/* SQLite's values last only during xFilter, so the cursor copies the rows that it will give. */
typedef struct unpack_cursor {
    sqlite3_vtab_cursor base;
    sqe_array_layout layout;
    SQE_ARRAY(unsigned char) rows;
    size_t first, ordinal, end; /* `first` is the ordinal of the first row in `rows` */
} unpack_cursor;

static int connect_unpack(sqlite3 *db, void *connection, int count, const char *const *given,
                          sqlite3_vtab **table, char **message)
{
    (void)count, (void)given, (void)message;
    char *sql = sqlite3_mprintf("CREATE TABLE x(ordinal INTEGER");
    for (int i = 1; sql && i <= SQE_MAX_UNPACKED_COLUMNS; i++)
        sql = sqlite3_mprintf("%z, column%d", sql, i);
    sql = sql ? sqlite3_mprintf("%z, ecs_arg1 HIDDEN, ecs_arg2 HIDDEN)", sql) : NULL;
    int code = sql ? sqe_internal_declare(db, connection, sql, table) : SQLITE_NOMEM;
    sqlite3_free(sql);
    if (code == SQLITE_OK)
        sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
    return code;
}

/* SQLite checks the equality on `ordinal` again, so xFilter may ignore one that it can't use. */
static int plan_unpack(sqlite3_vtab *table, sqlite3_index_info *info)
{
    (void)table;
    int given = sqe_plan_arguments(info, FIRST_UNPACK_ARGUMENT, 2);
    if (given < 0)
        return SQLITE_CONSTRAINT;
    int ordinal = sqe_equality_on(info, 0);
    if (given == 2 && ordinal >= 0) {
        info->idxNum |= ORDINAL_GIVEN;
        info->aConstraintUsage[ordinal].argvIndex = 3;
    }
    info->estimatedRows = info->idxNum & ORDINAL_GIVEN ? 1 : 1000;
    info->estimatedCost = given == 2 ? (double)info->estimatedRows : 1e30;
    return SQLITE_OK;
}

static int open_unpack(sqlite3_vtab *table, sqlite3_vtab_cursor **opened)
{
    (void)table;
    return sqe_plain_cursor_open(sizeof(unpack_cursor), opened);
}

static int close_unpack(sqlite3_vtab_cursor *base)
{
    unpack_cursor *cursor = (unpack_cursor *)base;
    sqe_memory *memory = &sqe_internal_connection(base->pVtab)->world->memory;
    sqe_free(memory, cursor->layout.fields.items);
    sqe_free(memory, cursor->rows.items);
    return sqe_plain_cursor_close(base);
}

static void narrow_to_ordinal(unpack_cursor *cursor, sqe_value wanted)
{
    int64_t ordinal = 0;
    if (wanted.type == SQE_VALUE_TEXT)
        return;
    bool is_there =
        sqe_value_as_integer(wanted, &ordinal) && ordinal >= 0 && (uint64_t)ordinal < cursor->end;
    cursor->first = cursor->ordinal = is_there ? (size_t)ordinal : 0;
    cursor->end = cursor->first + is_there;
}

static sqecs_status start_unpacked_rows(sqecs_world *world, unpack_cursor *cursor, int given,
                                        sqlite3_value **values)
{
    cursor->first = cursor->ordinal = cursor->end = 0;
    if ((given & BOTH_UNPACK_ARGUMENTS) != BOTH_UNPACK_ARGUMENTS)
        return SQE_REFUSE(world, SQECS_INVALID, "an argument is missing: write " SQE_UNPACK_USAGE);
    sqe_value blob;
    sqe_value types;
    SQE_TRY(sqe_value_read(&world->error, values[0], &blob));
    SQE_TRY(sqe_value_read(&world->error, values[1], &types));
    SQE_TRY(sqe_array_layout_for_unpacking(&world->memory, blob, types, &cursor->layout));
    size_t row_size = cursor->layout.size;
    cursor->end = blob.size / row_size;
    if (given & ORDINAL_GIVEN)
        narrow_to_ordinal(cursor, sqe_value_from(values[2]));
    size_t bytes = (cursor->end - cursor->first) * row_size;
    if (!SQE_RESERVE(&world->memory, &cursor->rows, bytes))
        return SQECS_NOMEM;
    if (bytes)
        memcpy(cursor->rows.items, (const char *)blob.bytes + cursor->first * row_size, bytes);
    return SQECS_OK;
}

static int start_unpack(sqlite3_vtab_cursor *base, int given, const char *unused, int count,
                        sqlite3_value **values)
{
    (void)unused, (void)count;
    sqecs_world *world = sqe_internal_connection(base->pVtab)->world;
    sqecs_status status = start_unpacked_rows(world, (unpack_cursor *)base, given, values);
    return sqe_report(world, &base->pVtab->zErrMsg,
                      status == SQECS_OK ? status : SQE_EXPLAIN(world, status, "ecs_unpack"));
}

static int advance_unpack(sqlite3_vtab_cursor *base)
{
    ((unpack_cursor *)base)->ordinal++;
    return SQLITE_OK;
}

static int unpack_has_ended(sqlite3_vtab_cursor *base)
{
    return ((unpack_cursor *)base)->ordinal >= ((unpack_cursor *)base)->end;
}

static int read_unpacked_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const unpack_cursor *cursor = (unpack_cursor *)base;
    const void *row = cursor->rows.items + (cursor->ordinal - cursor->first) * cursor->layout.size;
    if (column == 0)
        sqlite3_result_int64(context, (sqlite3_int64)cursor->ordinal);
    else if ((size_t)column <= cursor->layout.fields.count)
        sqe_value_result(context, sqe_field_read(&cursor->layout.fields.items[column - 1], row));
    return SQLITE_OK;
}

static int read_unpacked_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    *rowid = (sqlite3_int64)((unpack_cursor *)base)->ordinal + 1;
    return SQLITE_OK;
}

int sqe_unpack_register(sqe_connection *connection)
{
    static const sqlite3_module module = {.xConnect = connect_unpack,
                                          .xBestIndex = plan_unpack,
                                          .xDisconnect = sqe_internal_disconnect,
                                          .xOpen = open_unpack,
                                          .xClose = close_unpack,
                                          .xFilter = start_unpack,
                                          .xNext = advance_unpack,
                                          .xEof = unpack_has_ended,
                                          .xColumn = read_unpacked_column,
                                          .xRowid = read_unpacked_rowid};
    return sqe_module_register(connection, "ecs_unpack", &module);
}
