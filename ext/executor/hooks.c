/* The table of the native executor's hooks, and the hooks that run SQLite statements for it. */
#include "executor/executor.h"

#include "base/text.h"
#include "connection/statements.h"
#include "sandbox/sandbox.h"
#include "schema/parser.h"
#include "world/host.h"

enum {
    OPERATIONS_PER_POLL = 1 << 19
};

static sqe_connection *connection_of_executor(void *executor)
{
    return ((sqe_executor *)executor)->connection;
}

static sqecs_status read_number(void *executor, const char *text, size_t length, sqe_value *value)
{
    sqlite3_stmt *holder = NULL;
    sqecs_status status = sqe_literal_evaluate(connection_of_executor(executor),
                                               (sqe_token){SQE_TOKEN_NUMBER, text, length},
                                               SQECS_FLOAT64, value, &holder);
    sqlite3_finalize(holder);
    return status;
}

static sqecs_status sorts_as_utf8(void *executor, bool *does)
{
    return sqe_statement_has_row(connection_of_executor(executor),
                                 "SELECT 1 WHERE length(CAST(?1 || '' AS BLOB)) = 1", "a", does);
}

/* ---- Cursors: a sqe_host_cursor is a sqlite3_stmt ---- */

static sqecs_status prepare_host_cursor(void *executor, const char *sql, sqe_host_cursor **cursor)
{
    sqe_connection *connection = connection_of_executor(executor);
    sqlite3_stmt *statement = NULL;
    int code =
        sqlite3_prepare_v3(connection->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL);
    *cursor = (sqe_host_cursor *)statement;
    return sqe_sql_status(connection, code);
}

static void finalize_host_cursor(sqe_host_cursor *cursor)
{
    sqlite3_finalize((sqlite3_stmt *)cursor);
}

static sqecs_status bind_host_cursor(void *executor, sqe_host_cursor *cursor,
                                     const sqe_value *values, size_t count)
{
    sqe_connection *connection = connection_of_executor(executor);
    int code = SQLITE_OK;
    if ((size_t)sqlite3_bind_parameter_count((sqlite3_stmt *)cursor) > count)
        SQE_TRY(sqe_parameters_bind(executor, (sqlite3_stmt *)cursor));
    for (size_t i = 0; code == SQLITE_OK && i < count; i++)
        code = sqe_value_bind((sqlite3_stmt *)cursor, (int)i + 1, values[i]);
    return sqe_sql_status(connection, code);
}

static sqecs_status step_host_cursor(void *executor, sqe_host_cursor *cursor, sqe_value *row,
                                     size_t count, bool *found)
{
    sqe_connection *connection = connection_of_executor(executor);
    int code = sqlite3_step((sqlite3_stmt *)cursor);
    *found = code == SQLITE_ROW;
    for (size_t i = 0; *found && i < count; i++)
        SQE_TRY(sqe_value_read(&connection->world->error,
                               sqlite3_column_value((sqlite3_stmt *)cursor, (int)i), &row[i]));
    return sqe_sql_status(connection, code);
}

static void reset_host_cursor(sqe_host_cursor *cursor)
{
    sqlite3_reset((sqlite3_stmt *)cursor);
}

/* ---- Results and limits ---- */

static sqecs_status deliver_row(void *executor, const sqe_value *row, size_t count)
{
    return sqe_value_list_add(&connection_of_executor(executor)->world->memory,
                              ((sqe_executor *)executor)->delivered, row, count);
}

/* `unpolled_operations` carries over between statements, so that a long series of short statements
 * can be interrupted too. */
static sqecs_status charge_operations(void *executor, uint64_t operations)
{
    sqe_connection *connection = connection_of_executor(executor);
    ((sqe_executor *)executor)->operations += operations;
    if (connection->sandbox_of)
        SQE_TRY(sqe_sandbox_charge(connection, operations));
    connection->unpolled_operations += operations;
    if (connection->unpolled_operations < OPERATIONS_PER_POLL)
        return SQECS_OK;
    connection->unpolled_operations = 0;
    return sqe_world_poll(connection->world);
}

sqe_native_host sqe_executor_hooks(sqe_executor *executor)
{
    sqe_connection *host = executor->connection->world->host_context;
    return (sqe_native_host){.context = executor,
                             .spare_workspaces = &host->spare_workspaces,
                             .find_table = sqe_executor_find_table,
                             .find_function = sqe_executor_find_function,
                             .ignores = sqe_executor_ignores,
                             .read_number = read_number,
                             .sorts_as_utf8 = sorts_as_utf8,
                             .searches = sqe_executor_searches,
                             .prepare = prepare_host_cursor,
                             .finalize = finalize_host_cursor,
                             .bind = bind_host_cursor,
                             .step = step_host_cursor,
                             .reset = reset_host_cursor,
                             .deliver = deliver_row,
                             .charge = charge_operations,
                             .packing = executor->packing,
                             .values = executor->values};
}
