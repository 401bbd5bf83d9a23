#include "connection/collect.h"

#include "sqlite/values.h"

sqecs_status sqe_statement_collect(sqe_connection *connection, sqlite3_stmt *statement,
                                   sqe_value_list *rows, int *code)
{
    sqecs_status status = SQECS_OK;
    int stepped = SQLITE_ROW;
    while (status == SQECS_OK && (stepped = sqlite3_step(statement)) == SQLITE_ROW) {
        for (int i = 0; rows && status == SQECS_OK && i < sqlite3_column_count(statement); i++) {
            sqe_value value = sqe_value_from(sqlite3_column_value(statement, i));
            status = sqe_value_list_add(&connection->world->memory, rows, &value, 1);
        }
    }
    if (code)
        *code = stepped;
    return status == SQECS_OK ? sqe_sql_status(connection, stepped) : status;
}
