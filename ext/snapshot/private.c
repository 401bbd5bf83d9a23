#include "snapshot/private.h"

#include "connection/statements.h"
#include "sqlite/optional.h"

#include <stdarg.h>

enum {
    PRIVATE_STEPS_BETWEEN_POLLS = 100000,
    PRIVATE_BUSY_MILLISECONDS = 1000
};

sqecs_status sqe_path_resolve(sqe_error *error, const char *path, char **full)
{
    *full = NULL;
    if (!path || !*path)
        return SQE_FAIL(error, SQECS_INVALID, "the path is empty");
    sqlite3_vfs *files = sqlite3_vfs_find(NULL);
    *full = files ? sqlite3_malloc(files->mxPathname + 1) : NULL;
    if (!*full)
        return sqe_out_of_memory(error);
    int code = files->xFullPathname(files, path, files->mxPathname + 1, *full);
    if ((code & 0xff) == SQLITE_OK)
        return SQECS_OK;
    if (code == SQLITE_NOMEM || code == SQLITE_IOERR_NOMEM)
        return sqe_out_of_memory(error);
    return SQE_FAIL(
        error, SQECS_IO,
        "the path is too long, or leads through something that is not a readable folder");
}

static int watch_private_progress(void *file_pointer)
{
    sqe_private *file = file_pointer;
    if (file->steps_left < PRIVATE_STEPS_BETWEEN_POLLS) {
        file->stopped = SQE_FAIL(file->error, SQECS_LIMIT,
                                 "it takes more work than a valid file of its size needs");
    } else {
        file->steps_left -= PRIVATE_STEPS_BETWEEN_POLLS;
        if (file->host && file->stopped == SQECS_OK)
            file->stopped = sqe_connection_poll(file->host);
    }
    return file->stopped != SQECS_OK;
}

sqecs_status sqe_private_open(sqe_private *file, const char *full_path, int flags)
{
    flags |= SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE;
    int code = sqlite3_open_v2(full_path, &file->db, flags, NULL);
    SQE_TRY(sqe_private_status(file, code));
    sqlite3_db_config(file->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(file->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(file->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(file->db, SQLITE_DBCONFIG_DEFENSIVE, !(flags & SQLITE_OPEN_READWRITE), NULL);
    sqlite3_drop_modules(file->db, NULL);
    sqlite3_busy_timeout(file->db, PRIVATE_BUSY_MILLISECONDS);
    sqe_optional_calls sqlite = sqe_sqlite_optional();
    file->estimates_steps = !sqlite.progress_handler;
    if (sqlite.progress_handler)
        sqlite.progress_handler(file->db, PRIVATE_STEPS_BETWEEN_POLLS, watch_private_progress,
                                file);
    return SQECS_OK;
}

sqecs_status sqe_private_estimate_steps(sqe_private *file, uint64_t steps)
{
    for (file->steps_estimated += steps; file->steps_estimated >= PRIVATE_STEPS_BETWEEN_POLLS;
         file->steps_estimated -= PRIVATE_STEPS_BETWEEN_POLLS)
        watch_private_progress(file);
    return file->stopped;
}

void sqe_private_close(sqe_private *file)
{
    sqlite3_close(file->db);
    file->db = NULL;
}

sqecs_status sqe_private_status(sqe_private *file, int code)
{
    return file->stopped != SQECS_OK ? file->stopped : sqe_status_of(file->error, file->db, code);
}

static sqecs_status prepare_formatted(sqe_private *file, sqlite3_stmt **statement,
                                      const char *format, va_list arguments)
{
    *statement = NULL;
    char *sql = sqlite3_vmprintf(format, arguments);
    int code = sql ? sqlite3_prepare_v2(file->db, sql, -1, statement, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return sqe_private_status(file, code);
}

sqecs_status sqe_private_prepare(sqe_private *file, sqlite3_stmt **statement, const char *format,
                                 ...)
{
    va_list arguments;
    va_start(arguments, format);
    sqecs_status status = prepare_formatted(file, statement, format, arguments);
    va_end(arguments);
    return status;
}

sqecs_status sqe_private_execute(sqe_private *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    int code = sql ? sqlite3_exec(file->db, sql, NULL, NULL, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return sqe_private_status(file, code);
}

sqecs_status sqe_private_integer(sqe_private *file, int64_t *integer, const char *format, ...)
{
    sqlite3_stmt *statement = NULL;
    va_list arguments;
    va_start(arguments, format);
    sqecs_status status = prepare_formatted(file, &statement, format, arguments);
    va_end(arguments);
    *integer = 0;
    if (status == SQECS_OK) {
        int code = sqlite3_step(statement);
        *integer = code == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
        status = sqe_private_status(file, code);
    }
    sqlite3_finalize(statement);
    return status;
}
