/* The calls that we use and that a build of SQLite may leave out. All others are in every build
 * that has virtual tables. Never call these directly: a member is NULL where the build lacks it. */
#ifndef SQE_SQLITE_OPTIONAL_H
#define SQE_SQLITE_OPTIONAL_H

#include <stddef.h>

#include "sqlite/api.h"

typedef int (*sqe_authorizer)(void *, int, const char *, const char *, const char *, const char *);

typedef struct sqe_optional_calls {
    void (*progress_handler)(sqlite3 *, int, int (*)(void *), void *);
    int (*set_authorizer)(sqlite3 *, sqe_authorizer, void *);
    const char *(*column_decltype)(sqlite3_stmt *, int);

    /* These come and go together. */
    int (*blob_open)(sqlite3 *, const char *, const char *, const char *, sqlite3_int64, int,
                     sqlite3_blob **);
    int (*blob_reopen)(sqlite3_blob *, sqlite3_int64);
    int (*blob_bytes)(sqlite3_blob *);
    int (*blob_read)(sqlite3_blob *, void *, int, int);
    int (*blob_write)(sqlite3_blob *, const void *, int, int);
    int (*blob_close)(sqlite3_blob *);
} sqe_optional_calls;

sqe_optional_calls sqe_sqlite_optional(void);

/* NULL if the column has none, or the build cannot tell. */
static inline const char *sqe_declared_type(sqlite3_stmt *statement, int column)
{
    sqe_optional_calls sqlite = sqe_sqlite_optional();
    return sqlite.column_decltype ? sqlite.column_decltype(statement, column) : NULL;
}

#endif
