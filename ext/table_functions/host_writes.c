/* Finding the ordinary tables that a statement writes, in its bytecode. That covers what its
 * triggers and foreign keys write too. */
#include "table_functions/host_writes.h"

#include "connection/statements.h"

/* The columns of EXPLAIN. */
enum {
    BYTECODE_OPCODE = 1,
    BYTECODE_P1,
    BYTECODE_P2,
    BYTECODE_P3
};

/* Leaves `*name` NULL if the b-tree is one of SQLite's own. */
static sqecs_status name_table_at(sqe_connection *connection, int database, int root_page,
                                  char **name)
{
    sqlite3_stmt *rows = NULL;
    SQE_TRY(
        sqe_statement_format(connection, &rows,
                             "SELECT tbl_name FROM \"%w\".sqlite_schema WHERE rootpage = %d AND "
                             "tbl_name NOT GLOB 'sqlite_*'",
                             sqlite3_db_name(connection->db, database), root_page));
    int code = sqlite3_step(rows);
    const unsigned char *found = code == SQLITE_ROW ? sqlite3_column_text(rows, 0) : NULL;
    *name = found ? sqlite3_mprintf("%s", found) : NULL;
    sqecs_status status = code == SQLITE_ROW && !*name
                              ? sqe_out_of_memory(&connection->world->error)
                              : sqe_sql_status(connection, code);
    sqlite3_finalize(rows);
    return status;
}

static sqecs_status read_instruction(sqe_connection *connection, sqlite3_stmt *bytecode,
                                     char **name)
{
    const char *opcode = (const char *)sqlite3_column_text(bytecode, BYTECODE_OPCODE);
    if (!opcode)
        return sqe_out_of_memory(&connection->world->error);
    bool opens = strcmp(opcode, "OpenWrite") == 0;
    if (!opens && strcmp(opcode, "Clear") != 0)
        return SQECS_OK;
    return name_table_at(connection,
                         sqlite3_column_int(bytecode, opens ? BYTECODE_P3 : BYTECODE_P2),
                         sqlite3_column_int(bytecode, opens ? BYTECODE_P2 : BYTECODE_P1), name);
}

sqecs_status sqe_find_written_host_table(sqe_connection *connection, sqlite3_stmt *statement,
                                         char **name)
{
    *name = NULL;
    if (connection->sandbox_of || sqlite3_stmt_readonly(statement))
        return SQECS_OK;
    sqlite3_stmt *bytecode = NULL;
    SQE_TRY(sqe_statement_format(connection, &bytecode, "EXPLAIN %s", sqlite3_sql(statement)));
    sqecs_status status = SQECS_OK;
    for (int code = SQLITE_ROW; status == SQECS_OK && code == SQLITE_ROW && !*name;) {
        code = sqlite3_step(bytecode);
        status = code == SQLITE_ROW ? read_instruction(connection, bytecode, name)
                                    : sqe_sql_status(connection, code);
    }
    sqlite3_finalize(bytecode);
    return status;
}
