/* Converting between SQLite's result codes and the world's statuses. */
#ifndef SQE_ERRORS_H
#define SQE_ERRORS_H

#include "sqlite/api.h"
#include "world/world.h"

/* Converts a SQLite result code to a status. SQLITE_OK, SQLITE_ROW and SQLITE_DONE become SQECS_OK.
 * For any other code, SQLite's message is copied to `error`. */
sqecs_status sqe_status_of(sqe_error *error, sqlite3 *db, int code);

/* Returns the SQLite result code for a status. */
int sqe_code_of(const sqecs_world *world, sqecs_status status);

/* Returns the result code with which a virtual-table method ends. On failure, also copies the
 * world's error message to `*message`. */
int sqe_report(const sqecs_world *world, char **message, sqecs_status status);

/* Makes a SQL function fail with the world's error message. */
void sqe_report_to_caller(sqlite3_context *context, const sqecs_world *world, sqecs_status status);

/* Reports that an allocation by SQLite failed, and returns SQECS_NOMEM. */
sqecs_status sqe_out_of_memory(sqe_error *error);

#endif
