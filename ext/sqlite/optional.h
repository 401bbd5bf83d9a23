/* The SQLite routines that the extension uses and that a build of SQLite may omit. Call them only
 * through this struct, whose member is NULL if the build lacks the routine. Every other routine
 * that the extension uses is in every build that has virtual tables. */
#ifndef SQE_SQLITE_OPTIONAL_H
#define SQE_SQLITE_OPTIONAL_H

#include <stddef.h>

#include "sqlite/api.h"

typedef int (*sqe_authorizer)(void *, int, const char *, const char *, const char *, const char *);

typedef struct sqe_optional_calls {
    void (*progress_handler)(sqlite3 *, int, int (*)(void *), void *);
    int (*set_authorizer)(sqlite3 *, sqe_authorizer, void *);
    const char *(*column_decltype)(sqlite3_stmt *, int);

    /* A build has either all of the blob routines or none. */
    int (*blob_open)(sqlite3 *, const char *, const char *, const char *, sqlite3_int64, int,
                     sqlite3_blob **);
    int (*blob_reopen)(sqlite3_blob *, sqlite3_int64);
    int (*blob_bytes)(sqlite3_blob *);
    int (*blob_read)(sqlite3_blob *, void *, int, int);
    int (*blob_write)(sqlite3_blob *, const void *, int, int);
    int (*blob_close)(sqlite3_blob *);
} sqe_optional_calls;

sqe_optional_calls sqe_sqlite_optional(void);

/* Returns a result column's declared type, or NULL if it has none or the build omits the call. */
static inline const char *sqe_declared_type(sqlite3_stmt *statement, int column)
{
    sqe_optional_calls sqlite = sqe_sqlite_optional();
    return sqlite.column_decltype ? sqlite.column_decltype(statement, column) : NULL;
}

#endif
