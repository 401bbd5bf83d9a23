/* Running the extension's own SQL on a connection, with a cache of prepared statements. */
#ifndef SQE_STATEMENTS_H
#define SQE_STATEMENTS_H

#include "connection/connection.h"

/* Prepares `sql`, or takes it from the cache, where the address of the text is the key: pass a
 * string that lives for ever. Calls may nest. */
sqecs_status sqe_statement_borrow(sqe_connection *connection, const char *sql,
                                  sqlite3_stmt **statement);

/* Formats as sqlite3_mprintf does, and prepares a statement that the caller finalizes. */
sqecs_status sqe_statement_format(sqe_connection *connection, sqlite3_stmt **statement,
                                  const char *format, ...);

/* Resets it and clears its bindings. Ignores NULL. */
void sqe_statement_return(sqe_connection *connection, sqlite3_stmt *statement);

/* Binds `text`, which is not copied, as ?1, and steps once. Gives the result code. */
int sqe_statement_start(sqlite3_stmt *statement, const char *text);

/* Steps a statement to its end, and gives the last result code. With PRAGMA count_changes even a
 * write gives a row, and commits only after it. */
int sqe_statement_finish(sqlite3_stmt *statement);

/* Runs a cached statement that has no parameters to its end. */
sqecs_status sqe_statement_run(sqe_connection *connection, const char *sql);

/* Whether a cached query, with `text` as ?1, gives a row. */
sqecs_status sqe_statement_finds(sqe_connection *connection, const char *sql, const char *text,
                                 bool *found);

/* Formats as sqlite3_mprintf does, and runs the statements once. */
sqecs_status sqe_execute(sqe_error *error, sqlite3 *db, const char *format, ...);

/* Call before keeping any statement: sqlite3_close then has it finalized. */
sqecs_status sqe_sentinel_connect(sqe_connection *connection);
int sqe_sentinel_register(sqe_connection *connection);

/* Finalizes the cached statements that are not borrowed. */
void sqe_statements_forget(sqe_connection *connection);

/* The same, and the statements of programs that are not running. */
void sqe_statements_discard(sqe_connection *connection);

/* Moves schema_epoch on if SQLite had to prepare the statement again. */
void sqe_statement_note_schema(sqe_connection *connection, sqlite3_stmt *statement);

/* The same if `main` or `temp` has changed in any way. */
sqecs_status sqe_connection_note_schema(sqe_connection *connection);

/* Fails if sqlite3_interrupt was called, or the host's progress handler says so. */
sqecs_status sqe_connection_poll(sqe_connection *connection);

#endif
