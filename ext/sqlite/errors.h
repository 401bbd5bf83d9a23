/* Converting between SQLite's result codes and the world's statuses. */
#ifndef SQE_ERRORS_H
#define SQE_ERRORS_H

#include "sqlite/api.h"
#include "world/world.h"

/* SQECS_OK for SQLITE_OK, SQLITE_ROW and SQLITE_DONE. Otherwise copies the message of `db`. */
sqecs_status sqe_status_of(sqe_error *error, sqlite3 *db, int code);

/* The SQLite result code for a status. */
int sqe_code_of(const sqecs_world *world, sqecs_status status);

/* Ends a virtual-table method: on failure, puts the world's message in `*message`. */
int sqe_report(const sqecs_world *world, char **message, sqecs_status status);

/* Ends a SQL function that failed, with the world's message. */
void sqe_report_to_caller(sqlite3_context *context, const sqecs_world *world, sqecs_status status);

/* For a failed allocation of SQLite's. */
sqecs_status sqe_out_of_memory(sqe_error *error);

#endif
