#include "sqlite/optional.h"

/* A routine that SQLite omits is NULL in the table passed to a loadable extension, and a weak
 * symbol for it is NULL too. On a platform without weak symbols, a program that links the extension
 * must compile it with the same SQLITE_OMIT_ macros as its SQLite. */
#if defined(SQLITE_CORE) && defined(__ELF__)
#pragma weak sqlite3_progress_handler
#pragma weak sqlite3_set_authorizer
#pragma weak sqlite3_column_decltype
#pragma weak sqlite3_blob_open
#pragma weak sqlite3_blob_reopen
#pragma weak sqlite3_blob_bytes
#pragma weak sqlite3_blob_read
#pragma weak sqlite3_blob_write
#pragma weak sqlite3_blob_close
#endif

sqe_optional_calls sqe_sqlite_optional(void)
{
    sqe_optional_calls calls = {0};
#ifndef SQLITE_OMIT_PROGRESS_CALLBACK
    calls.progress_handler = sqlite3_progress_handler;
#endif
#ifndef SQLITE_OMIT_AUTHORIZATION
    calls.set_authorizer = sqlite3_set_authorizer;
#endif
#ifndef SQLITE_OMIT_DECLTYPE
    calls.column_decltype = sqlite3_column_decltype;
#endif
#ifndef SQLITE_OMIT_INCRBLOB
    calls.blob_open = sqlite3_blob_open;
    calls.blob_reopen = sqlite3_blob_reopen;
    calls.blob_bytes = sqlite3_blob_bytes;
    calls.blob_read = sqlite3_blob_read;
    calls.blob_write = sqlite3_blob_write;
    calls.blob_close = sqlite3_blob_close;
#endif
    return calls;
}
