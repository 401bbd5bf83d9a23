/* Reading all the rows of a statement into memory. */
#ifndef SQE_COLLECT_H
#define SQE_COLLECT_H

#include "connection/connection.h"
#include "sqlite/value_list.h"

/* Steps the statement to its end, and appends its results to `rows` unless that is NULL. Sets
 * `*code`, unless that is NULL, to SQLite's last result code. */
sqecs_status sqe_statement_collect(sqe_connection *connection, sqlite3_stmt *statement,
                                   sqe_value_list *rows, int *code);

#endif
