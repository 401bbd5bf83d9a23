#include "sqlite/errors.h"

sqecs_status sqe_out_of_memory(sqe_error *error)
{
    return SQE_FAIL(error, SQECS_NOMEM, "out of memory");
}

static sqecs_status status_for_failure(int code)
{
    switch (code & 0xff) {
    case SQLITE_NOMEM:
        return SQECS_NOMEM;
    case SQLITE_CONSTRAINT:
        return SQECS_CONSTRAINT;
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return SQECS_BUSY;
    case SQLITE_TOOBIG:
        return SQECS_LIMIT;
    case SQLITE_INTERRUPT:
        return SQECS_INTERRUPTED;
    case SQLITE_IOERR:
    case SQLITE_FULL:
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
        return SQECS_IO;
    default:
        return SQECS_FAILED;
    }
}

sqecs_status sqe_status_of(sqe_error *error, sqlite3 *db, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return SQECS_OK;
    bool is_latest = db && (sqlite3_errcode(db) & 0xff) == (code & 0xff);
    sqe_error_set(error, "%s", is_latest ? sqlite3_errmsg(db) : sqlite3_errstr(code));
    error->host_code = is_latest ? sqlite3_extended_errcode(db) : code;
    return status_for_failure(code);
}

/* Whether a result code reaches the caller unchanged. Callers act on these codes, for example by
 * retrying, and SQLite rolls nothing back for them. */
static bool is_passed_on(int code)
{
    code &= 0xff;
    return code == SQLITE_BUSY || code == SQLITE_LOCKED || code == SQLITE_READONLY;
}

/* SQLite responds to NOMEM, IOERR and FULL by rolling back the user's whole transaction, so a
 * failure that left everything intact must not use those codes. */
int sqe_code_of(const sqecs_world *world, sqecs_status status)
{
    switch (status) {
    case SQECS_OK:
        return SQLITE_OK;
    case SQECS_NOMEM:
        return world->memory.max_bytes || world->memory.ceiling ? SQLITE_TOOBIG : SQLITE_NOMEM;
    case SQECS_CONSTRAINT:
        return SQLITE_CONSTRAINT;
    case SQECS_LIMIT:
        return SQLITE_TOOBIG;
    case SQECS_INTERRUPTED:
        return SQLITE_INTERRUPT;
    default:
        return is_passed_on(world->error.host_code) ? world->error.host_code : SQLITE_ERROR;
    }
}

int sqe_report(const sqecs_world *world, char **message, sqecs_status status)
{
    if (status == SQECS_OK)
        return SQLITE_OK;
    sqlite3_free(*message);
    *message = sqlite3_mprintf("%s", world->error.message);
    return sqe_code_of(world, status);
}

void sqe_report_to_caller(sqlite3_context *context, const sqecs_world *world, sqecs_status status)
{
    sqlite3_result_error(context, world->error.message, -1);
    sqlite3_result_error_code(context, sqe_code_of(world, status));
}
