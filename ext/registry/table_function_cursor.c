/* The cursor of a table function: it calls `fill`, and steps through the rows that `fill` added. */
#include "registry/table_function_cursor.h"

#include "base/keymap.h"
#include "connection/transaction.h"
#include "world/spawn_order.h"

/* Positions are offsets into `call.result`, which holds the arguments and then the rows. */
typedef struct table_function_cursor {
    sqlite3_vtab_cursor base;
    sqe_table_function_vtab *table;
    sqe_table_call call;
    size_t argument_bytes;
    size_t row;            /* the offset of the current row */
    size_t end;            /* the offset after the last row to return */
    bool reusable;         /* `call` holds every row for its arguments */
    sqe_keymap first_rows; /* entity -> offset of its first row + 1; built on first reuse */
} table_function_cursor;

int sqe_table_function_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened)
{
    sqe_table_function_vtab *table = (sqe_table_function_vtab *)base;
    sqecs_status status = sqe_connection_refresh(table->connection);
    if (status != SQECS_OK)
        return sqe_table_function_report(table, status);
    table_function_cursor *cursor = sqlite3_malloc(sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    *cursor =
        (table_function_cursor){.table = table,
                                .call = {.connection = table->connection,
                                         .world = table->connection->world,
                                         .horizon = sqe_statement_horizon(table->connection)}};
    *opened = &cursor->base;
    return SQLITE_OK;
}

static void finish_table_call(table_function_cursor *cursor)
{
    if (cursor->call.state)
        cursor->table->function->finish(cursor->call.state);
    cursor->call.state = NULL;
}

int sqe_table_function_close(sqlite3_vtab_cursor *base)
{
    sqe_table_call *call = &((table_function_cursor *)base)->call;
    finish_table_call((table_function_cursor *)base);
    sqe_scan_close(call->world);
    sqe_value_list_free(&call->world->memory, &call->result);
    sqe_keymap_free(&((table_function_cursor *)base)->first_rows, &call->world->memory);
    sqlite3_free(base);
    return SQLITE_OK;
}

static sqecs_status list_rows(table_function_cursor *cursor)
{
    sqe_table_call *call = &cursor->call;
    do {
        cursor->row = call->result.values.count = (size_t)call->count;
        call->result.bytes.count = cursor->argument_bytes;
        sqecs_status status = cursor->table->function->fill(call);
        call->arguments = NULL;
        call->key = NULL;
        SQE_TRY(status);
    } while (call->resume && cursor->row == call->result.values.count);
    cursor->end = call->result.values.count;
    return SQECS_OK;
}

static bool has_same_arguments(const sqe_table_call *call, int count, sqlite3_value **arguments)
{
    bool same = call->count == count;
    for (int i = 0; same && i < count; i++)
        same = sqe_value_equals(sqe_value_list_at(&call->result, (size_t)i),
                                sqe_value_from(arguments[i]));
    return same;
}

static sqecs_status index_rows_by_entity(table_function_cursor *cursor)
{
    const sqe_table_call *call = &cursor->call;
    for (size_t row = call->result.values.count; row > (size_t)call->count;) {
        row -= cursor->table->row_width;
        SQE_TRY(sqe_keymap_reserve(&cursor->first_rows, &call->world->memory));
        sqe_keymap_set(&cursor->first_rows, (uint64_t)call->result.values.items[row].integer,
                       row + 1);
    }
    return SQECS_OK;
}

static sqecs_status seek_to_entity_rows(table_function_cursor *cursor, sqecs_entity entity)
{
    const sqe_table_call *call = &cursor->call;
    if (!cursor->first_rows.count)
        SQE_TRY(index_rows_by_entity(cursor));
    uint64_t first = sqe_keymap_get(&cursor->first_rows, entity);
    cursor->row = cursor->end = first ? (size_t)first - 1 : call->result.values.count;
    while (cursor->end < call->result.values.count &&
           call->result.values.items[cursor->end].integer == (int64_t)entity)
        cursor->end += cursor->table->row_width;
    return SQECS_OK;
}

static sqecs_status start_table_call(table_function_cursor *cursor, int given,
                                     sqlite3_value **arguments)
{
    const sqe_table_function *function = cursor->table->function;
    sqe_table_call *call = &cursor->call;
    int count = (int)sqe_popcount((unsigned)(given & SQE_ARGUMENT_BITS));
    if (cursor->reusable && (given & SQE_JOINED_ON_KEY) &&
        has_same_arguments(call, count, arguments)) {
        cursor->row = (size_t)count;
        cursor->end = call->result.values.count;
        return given & SQE_KEY_GIVEN
                   ? seek_to_entity_rows(cursor, sqe_entity_from(arguments[count]))
                   : SQECS_OK;
    }
    cursor->reusable = false;
    finish_table_call(cursor);
    sqe_keymap_free(&cursor->first_rows, &call->world->memory);
    call->count = count;
    if (call->count < function->min_arguments ||
        (given & SQE_ARGUMENT_BITS) != (1 << call->count) - 1)
        return SQE_REFUSE(call->world, SQECS_INVALID, "an argument is missing: write %s",
                          function->help.usage);
    call->arguments = arguments;
    call->key = given & SQE_KEY_GIVEN ? arguments[call->count] : NULL;
    call->resume = call->result.values.count = call->result.bytes.count = 0;
    for (int i = 0; i < call->count; i++)
        SQE_TRY(SQE_RESULT_ROW(call, sqe_value_from(arguments[i])));
    cursor->argument_bytes = call->result.bytes.count;
    SQE_TRY(list_rows(cursor));
    cursor->reusable = function->by_entity;
    return SQECS_OK;
}

int sqe_table_function_start(sqlite3_vtab_cursor *base, int given, const char *unused, int count,
                             sqlite3_value **arguments)
{
    (void)unused;
    (void)count;
    table_function_cursor *cursor = (table_function_cursor *)base;
    return sqe_table_function_report(cursor->table, start_table_call(cursor, given, arguments));
}

int sqe_table_function_ended(sqlite3_vtab_cursor *base)
{
    const table_function_cursor *cursor = (table_function_cursor *)base;
    return cursor->row >= cursor->end;
}

int sqe_table_function_next(sqlite3_vtab_cursor *base)
{
    table_function_cursor *cursor = (table_function_cursor *)base;
    cursor->row += cursor->table->row_width;
    if (cursor->call.resume && sqe_table_function_ended(base))
        return sqe_table_function_report(cursor->table, list_rows(cursor));
    return SQLITE_OK;
}

int sqe_table_function_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int number)
{
    const table_function_cursor *cursor = (table_function_cursor *)base;
    const sqe_table_call *call = &cursor->call;
    size_t column = (size_t)number;
    size_t column_count = cursor->table->column_count;
    if (sqlite3_vtab_nochange(context))
        return SQLITE_OK;
    if (column < column_count)
        sqe_value_result(context, sqe_value_list_at(&call->result, cursor->row + column));
    else if (column < column_count + (size_t)call->count)
        sqe_value_result(context, sqe_value_list_at(&call->result, column - column_count));
    else if (column == column_count + (size_t)cursor->table->function->max_arguments)
        sqe_value_result(context, sqe_value_list_at(&call->result, cursor->row + column_count));
    return SQLITE_OK;
}

/* SQLite identifies rows by rowid under OR and RIGHT JOIN, so a row's rowid must be the same
 * whether or not the row was looked up by key. */
int sqe_table_function_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const table_function_cursor *cursor = (table_function_cursor *)base;
    const sqe_table_function_vtab *table = cursor->table;
    *rowid = table->function->edit || table->function->keyed
                 ? cursor->call.result.values.items[cursor->row + table->row_width - 1].integer
                 : (int64_t)((cursor->row - (size_t)cursor->call.count) / table->row_width + 1);
    return SQLITE_OK;
}
