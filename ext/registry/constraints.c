/* SQLite lets a CHECK constraint call even a DIRECTONLY function, and doesn't tell the function who
 * is calling. A file could use this to run ecs_save or ecs_config. So such a function first
 * searches the table definitions of the open files, and fails if a constraint calls it. */
#include "connection/statements.h"
#include "registry/function.h"
#include "sql/token.h"

static bool constraint_calls(const char *sql, const char *function)
{
    bool checks = false;
    for (sqe_lexer lexer = sqe_lexer_over(sql, strlen(sql)); lexer.token.kind != SQE_TOKEN_END;) {
        checks |= sqe_token_is(lexer.token, "CHECK");
        if (checks && sqe_lexer_is_at_call(lexer, function))
            return true;
        sqe_lexer_take(&lexer);
    }
    return false;
}

static sqecs_status check_definitions(sqe_connection *connection, sqlite3_stmt *rows,
                                      const char *schema, const char *function)
{
    int code = sqlite3_bind_text(rows, 1, function, -1, SQLITE_STATIC);
    while ((code == SQLITE_OK || code == SQLITE_ROW) && (code = sqlite3_step(rows)) == SQLITE_ROW) {
        const char *sql = (const char *)sqlite3_column_text(rows, 0);
        if (!sql)
            return sqe_out_of_memory(&connection->world->error);
        if (constraint_calls(sql, function))
            return SQE_REFUSE(connection->world, SQECS_INVALID,
                              "unsafe use: a constraint of the table %s.%s calls this function: "
                              "drop that table, or detach its database",
                              schema, (const char *)sqlite3_column_text(rows, 1));
    }
    return sqe_sql_status(connection, code);
}

#define MENTIONS_IN(schema) \
    "SELECT sql, ifnull(name, '') FROM " schema ".sqlite_schema WHERE instr(lower(sql), ?1)"

static sqecs_status check_attached(sqe_connection *connection, const char *schema,
                                   const char *function)
{
    sqlite3_stmt *rows = NULL;
    SQE_TRY(sqe_statement_format(connection, &rows, MENTIONS_IN("\"%w\""), schema));
    sqecs_status status = check_definitions(connection, rows, schema, function);
    sqlite3_finalize(rows);
    return status;
}

sqecs_status sqe_require_no_constraint_calls(sqe_connection *connection, const char *function)
{
    enum {
        FIRST_ATTACHED = 2
    };
    sqlite3_stmt *rows = NULL;
    SQE_TRY(sqe_statement_borrow(connection, MENTIONS_IN("main"), &rows));
    sqecs_status status = check_definitions(connection, rows, "main", function);
    sqe_statement_return(connection, rows);
    const char *schema = NULL;
    for (int i = FIRST_ATTACHED;
         status == SQECS_OK && (schema = sqlite3_db_name(connection->db, i)); i++)
        status = check_attached(connection, schema, function);
    return status;
}
