/* Running the extension's own SQL on a connection, with a cache of prepared statements. */
#ifndef SQE_STATEMENTS_H
#define SQE_STATEMENTS_H

#include "connection/connection.h"

/* Takes a statement from the cache, or prepares it. The cache's key is the address of `sql`, so
 * pass a static string. The same text may be borrowed again before it is returned. */
sqecs_status sqe_statement_borrow(sqe_connection *connection, const char *sql,
                                  sqlite3_stmt **statement);

/* Formats as sqlite3_mprintf does, and prepares a statement that the caller finalizes. */
sqecs_status sqe_statement_format(sqe_connection *connection, sqlite3_stmt **statement,
                                  const char *format, ...);

/* Returns a borrowed statement to the cache, reset and with its bindings cleared. Ignores NULL. */
void sqe_statement_return(sqe_connection *connection, sqlite3_stmt *statement);

/* Binds `text`, which is not copied, as ?1, and steps once. Returns the result code. */
int sqe_statement_start(sqlite3_stmt *statement, const char *text);

/* Steps a statement to its end, and returns the last result code. One step is not enough even for a
 * write: with PRAGMA count_changes it returns a row, and commits only on the next step. */
int sqe_statement_finish(sqlite3_stmt *statement);

/* Runs a cached statement that has no parameters to its end. */
sqecs_status sqe_statement_run(sqe_connection *connection, const char *sql);

/* Runs a cached query with `text` as ?1, and sets `*found` to whether it returns a row. */
sqecs_status sqe_statement_has_row(sqe_connection *connection, const char *sql, const char *text,
                                   bool *found);

/* Formats as sqlite3_mprintf does, and runs the statements once. */
sqecs_status sqe_execute(sqe_error *error, sqlite3 *db, const char *format, ...);

/* Connects the sentinel table, which finalizes the extension's statements when sqlite3_close is
 * called. Call it before keeping any prepared statement. */
sqecs_status sqe_sentinel_connect(sqe_connection *connection);
int sqe_sentinel_register(sqe_connection *connection);

/* Finalizes the cached statements that are not borrowed. */
void sqe_statement_cache_clear(sqe_connection *connection);

/* Like sqe_statement_cache_clear, but also finalizes the statements of programs that are not
 * running. */
void sqe_statements_discard(sqe_connection *connection);

/* Increments schema_epoch if SQLite had to prepare the statement again. */
void sqe_statement_detect_reprepare(sqe_connection *connection, sqlite3_stmt *statement);

/* Increments schema_epoch if the schema of `main` or `temp` has changed in any way. */
sqecs_status sqe_connection_detect_schema_change(sqe_connection *connection);

/* Fails if sqlite3_interrupt was called, or if the application's progress handler asks to stop. */
sqecs_status sqe_connection_poll(sqe_connection *connection);

#endif
