/* A private SQLite connection to one file, which the application's hooks and transactions do not
 * affect. */
#ifndef SQE_SNAPSHOT_PRIVATE_H
#define SQE_SNAPSHOT_PRIVATE_H

#include "connection/connection.h"

/* Set `error`, `host` and `steps_left`, then call sqe_private_open. The struct must not move while
 * it is open. */
typedef struct sqe_private {
    sqe_error *error;
    sqe_connection *host; /* interrupting this connection stops the work; may be NULL */
    uint64_t steps_left;  /* how many more steps SQLite's virtual machine may run */
    sqlite3 *db;
    sqecs_status stopped; /* why a callback stopped the statement; `error` has the message */
    bool estimates_steps; /* SQLite lacks a progress handler, so steps are estimated from rows */
    uint64_t steps_estimated;
} sqe_private;

/* Resolves a path to an absolute one, with links followed, so that SQLite cannot mistake it for a
 * URI or ":memory:". Free `*full` with sqlite3_free. */
sqecs_status sqe_path_resolve(sqe_error *error, const char *path, char **full);

/* Opens the file with its SQL views, triggers and virtual tables disabled. Call sqe_private_close
 * even on failure. */
sqecs_status sqe_private_open(sqe_private *file, const char *full_path, int flags);
void sqe_private_close(sqe_private *file);

sqecs_status sqe_private_estimate_steps(sqe_private *file, uint64_t steps);

/* Counts the rows that a statement reads or writes. If SQLite has no progress handler, this is what
 * limits the work and detects an interrupt of `host`. */
SQE_INLINE sqecs_status sqe_private_count_rows(sqe_private *file, size_t rows, size_t columns)
{
    return file->estimates_steps ? sqe_private_estimate_steps(file, rows * (columns + 2))
                                 : SQECS_OK;
}

/* Like sqe_status_of, but returns `stopped` if a callback stopped the statement. */
sqecs_status sqe_private_status(sqe_private *file, int code);

/* sqe_private_prepare, sqe_private_execute and sqe_private_integer format their SQL as
 * sqlite3_mprintf does. */
sqecs_status sqe_private_prepare(sqe_private *file, sqlite3_stmt **statement, const char *format,
                                 ...);
sqecs_status sqe_private_execute(sqe_private *file, const char *format, ...);

/* Runs a query and returns the first column of its first row, or 0 if it has no rows. */
sqecs_status sqe_private_integer(sqe_private *file, int64_t *integer, const char *format, ...);

#endif
