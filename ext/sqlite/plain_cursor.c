#include "sqlite/plain_cursor.h"

#include <string.h>

int sqe_plain_cursor_open(size_t size, sqlite3_vtab_cursor **opened)
{
    sqlite3_vtab_cursor *cursor = sqlite3_malloc64(size);
    if (!cursor)
        return SQLITE_NOMEM;
    memset(cursor, 0, size);
    *opened = cursor;
    return SQLITE_OK;
}

int sqe_plain_cursor_close(sqlite3_vtab_cursor *cursor)
{
    sqlite3_free(cursor);
    return SQLITE_OK;
}
