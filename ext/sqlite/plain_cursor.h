/* Opening and closing a virtual table's cursor that is a single allocation. */
#ifndef SQE_PLAIN_CURSOR_H
#define SQE_PLAIN_CURSOR_H

#include "sqlite/api.h"

#include <stddef.h>

/* For xOpen: allocates a zeroed cursor of `size` bytes. Returns a SQLite result code. */
int sqe_plain_cursor_open(size_t size, sqlite3_vtab_cursor **opened);

/* An xClose for a cursor that owns nothing. */
int sqe_plain_cursor_close(sqlite3_vtab_cursor *cursor);

#endif
