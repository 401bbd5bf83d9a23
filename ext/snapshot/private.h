/* A connection of our own to one file, which none of the host's hooks or transactions reach. */
#ifndef SQE_SNAPSHOT_PRIVATE_H
#define SQE_SNAPSHOT_PRIVATE_H

#include "connection/connection.h"

/* Fill in the first three members, and open it. It must not move while it is open. */
typedef struct sqe_private {
    sqe_error *error;
    sqe_connection *host; /* whose interrupt stops it; may be NULL */
    uint64_t steps_left;  /* of SQLite's machine */
    sqlite3 *db;
    sqecs_status stopped; /* why a callback stopped the running statement; it set the message */
    bool estimates_steps; /* SQLite has no progress handler to count them */
    uint64_t steps_estimated;
} sqe_private;

/* The full path, with links followed: SQLite never takes that for a URI or for ":memory:". Free it
 * with sqlite3_free. */
sqecs_status sqe_path_resolve(sqe_error *error, const char *path, char **full);

/* The file's views, triggers and virtual tables never run. Close it also on failure. */
sqecs_status sqe_private_open(sqe_private *file, const char *full_path, int flags);
void sqe_private_close(sqe_private *file);

sqecs_status sqe_private_estimate_steps(sqe_private *file, uint64_t steps);

/* Call for the rows that a statement reads or writes. Where there is no progress handler, this is
 * what bounds the work and notices the host's interrupt. */
SQE_INLINE sqecs_status sqe_private_count_rows(sqe_private *file, size_t rows, size_t columns)
{
    return file->estimates_steps ? sqe_private_estimate_steps(file, rows * (columns + 2))
                                 : SQECS_OK;
}

/* As sqe_status_of, but prefers the reason for which the statement was stopped. */
sqecs_status sqe_private_status(sqe_private *file, int code);

/* These three format as sqlite3_mprintf does. */
sqecs_status sqe_private_prepare(sqe_private *file, sqlite3_stmt **statement, const char *format,
                                 ...);
sqecs_status sqe_private_execute(sqe_private *file, const char *format, ...);

/* The first column of the first row, or 0. */
sqecs_status sqe_private_integer(sqe_private *file, int64_t *integer, const char *format, ...);

#endif
