/* The connection's cache of prepared statements, and the sentinel table that finalizes them.
 *
 * sqlite3_close fails while prepared statements exist, but first it disconnects every virtual table
 * that no statement uses. The sentinel, ecs_sentinel, is such a table, and its xDisconnect
 * finalizes the extension's statements in time for the close to succeed. */
#include "connection/statements.h"

#include "connection/internal_table.h"

#include <stdarg.h>

void sqe_statement_cache_clear(sqe_connection *connection)
{
    size_t kept = 0;
    for (size_t i = 0; i < connection->statements.count; i++) {
        sqe_cached_statement cached = connection->statements.items[i];
        if (cached.borrowed)
            connection->statements.items[kept++] = cached;
        else
            sqlite3_finalize(cached.statement);
    }
    connection->statements.count = kept;
}

void sqe_statements_discard(sqe_connection *connection)
{
    sqe_statement_cache_clear(connection);
    connection->extension->discard_programs(connection);
}

static int disconnect_sentinel(sqlite3_vtab *table)
{
    sqe_connection *connection = sqe_internal_connection(table);
    connection->sentinel_connected = false;
    sqe_statements_discard(connection);
    return sqe_internal_disconnect(table);
}

static int plan_sentinel(sqlite3_vtab *table, sqlite3_index_info *info)
{
    sqe_internal_connection(table)->sentinel_connected = true;
    return sqe_internal_plan(table, info);
}

int sqe_sentinel_register(sqe_connection *connection)
{
    static const sqlite3_module module = {.xConnect = sqe_internal_connect,
                                          .xBestIndex = plan_sentinel,
                                          .xDisconnect = disconnect_sentinel,
                                          .xOpen = sqe_internal_open};
    return sqe_module_register(connection, "ecs_sentinel", &module);
}

/* Preparing a statement is enough to connect the table. Running it inside BEGIN would take a read
 * lock. */
sqecs_status sqe_sentinel_connect(sqe_connection *connection)
{
    if (connection->sentinel_connected || connection->sandbox_of)
        return SQECS_OK;
    sqlite3_stmt *statement = NULL;
    int code =
        sqlite3_prepare_v2(connection->db, "SELECT 1 FROM main.ecs_sentinel", -1, &statement, NULL);
    SQE_TRY(sqe_sql_status(connection, code));
    sqlite3_finalize(statement);
    if (connection->sentinel_connected)
        return SQECS_OK;
    return SQE_REFUSE(connection->world, SQECS_INVALID,
                      "the name ecs_sentinel is reserved: drop the table that has it");
}

sqecs_status sqe_statement_borrow(sqe_connection *connection, const char *sql,
                                  sqlite3_stmt **statement)
{
    *statement = NULL;
    for (size_t i = 0; i < connection->statements.count; i++) {
        sqe_cached_statement *cached = &connection->statements.items[i];
        if (cached->sql == sql && !cached->borrowed) {
            cached->borrowed = true;
            *statement = cached->statement;
            return SQECS_OK;
        }
    }
    SQE_TRY(sqe_sentinel_connect(connection));
    sqe_cached_statement made = {sql, NULL, true};
    SQE_TRY(sqe_sql_status(connection,
                           sqlite3_prepare_v3(connection->db, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                              &made.statement, NULL)));
    if (!SQE_PUSH(&connection->world->memory, &connection->statements, made)) {
        sqlite3_finalize(made.statement);
        return SQECS_NOMEM;
    }
    *statement = made.statement;
    return SQECS_OK;
}

sqecs_status sqe_statement_format(sqe_connection *connection, sqlite3_stmt **statement,
                                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    *statement = NULL;
    if (!sql)
        return sqe_out_of_memory(&connection->world->error);
    int code = sqlite3_prepare_v2(connection->db, sql, -1, statement, NULL);
    sqlite3_free(sql);
    return sqe_sql_status(connection, code);
}

void sqe_statement_return(sqe_connection *connection, sqlite3_stmt *statement)
{
    if (!statement)
        return;
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    for (size_t i = 0; i < connection->statements.count; i++)
        if (connection->statements.items[i].statement == statement)
            connection->statements.items[i].borrowed = false;
}

void sqe_statement_detect_reprepare(sqe_connection *connection, sqlite3_stmt *statement)
{
    if (sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_REPREPARE, 1))
        connection->schema_epoch++;
}

int sqe_statement_start(sqlite3_stmt *statement, const char *text)
{
    int code = sqlite3_bind_text(statement, 1, text, -1, SQLITE_STATIC);
    return code == SQLITE_OK ? sqlite3_step(statement) : code;
}

int sqe_statement_finish(sqlite3_stmt *statement)
{
    int code = SQLITE_ROW;
    while (code == SQLITE_ROW)
        code = sqlite3_step(statement);
    return code;
}

sqecs_status sqe_statement_run(sqe_connection *connection, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    SQE_TRY(sqe_statement_borrow(connection, sql, &statement));
    sqecs_status status = sqe_sql_status(connection, sqe_statement_finish(statement));
    sqe_statement_detect_reprepare(connection, statement);
    sqe_statement_return(connection, statement);
    return status;
}

sqecs_status sqe_statement_has_row(sqe_connection *connection, const char *sql, const char *text,
                                   bool *found)
{
    sqlite3_stmt *statement = NULL;
    SQE_TRY(sqe_statement_borrow(connection, sql, &statement));
    int code = sqe_statement_start(statement, text);
    *found = code == SQLITE_ROW;
    sqecs_status status = sqe_sql_status(connection, code);
    sqe_statement_return(connection, statement);
    return status;
}

sqecs_status sqe_execute(sqe_error *error, sqlite3 *db, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (!sql)
        return sqe_out_of_memory(error);
    sqecs_status status = sqe_status_of(error, db, sqlite3_exec(db, sql, NULL, NULL, NULL));
    sqlite3_free(sql);
    return status;
}

sqecs_status sqe_connection_detect_schema_change(sqe_connection *connection)
{
    return sqe_statement_run(connection, "SELECT 1 FROM main.sqlite_schema WHERE 0");
}

/* Before SQLite 3.41, stepping a statement is the only way to detect an interrupt. */
sqecs_status sqe_connection_poll(sqe_connection *connection)
{
    SQE_TRY(sqe_connection_check_page_request(connection));
    return sqe_statement_run(connection, "SELECT 1 WHERE 0");
}
