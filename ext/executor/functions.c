/* Classifies a SQL function for the native executor: who defines it, and whether its calls may be
 * reordered. */
#include "executor/executor.h"

#include "base/text.h"
#include "connection/statements.h"
#include "registry/function.h"

/* The host's functions take precedence over SQLite's built-in ones, and an exact number of
 * arguments over a variable number. */
static const char function_query[] =
    "SELECT builtin, type <> 's', flags FROM main.pragma_function_list "
    "WHERE name = ?1 COLLATE NOCASE AND (narg = ?2 OR narg < 0) AND builtin >= ?3 "
    "ORDER BY builtin, narg < 0 LIMIT 1";

static sqe_function_kind kind_of_listed(sqlite3_stmt *listed, const char *name)
{
    bool is_builtin = sqlite3_column_int(listed, 0);
    if (sqlite3_column_int(listed, 1))
        return is_builtin ? SQE_FUNCTION_BUILTIN_AGGREGATE : SQE_FUNCTION_AGGREGATE;
    if (sqlite3_column_int(listed, 2) & SQLITE_DETERMINISTIC)
        return is_builtin ? SQE_FUNCTION_BUILTIN : SQE_FUNCTION_DETERMINISTIC;
    return is_builtin && sqe_name_equals(name, "random") ? SQE_FUNCTION_RANDOM
                                                         : SQE_FUNCTION_VOLATILE;
}

/* A sandbox may not run PRAGMAs, so ask the host connection. The host's own functions don't exist
 * in a sandbox, so only built-in ones count there. */
static sqecs_status find_listed_function(sqe_connection *connection, const char *name,
                                         size_t arguments, sqe_function_kind *kind)
{
    sqe_connection *host = connection->sandbox_of ? connection->sandbox_of : connection;
    sqlite3_stmt *statement = NULL;
    SQE_TRY(sqe_statement_borrow(host, function_query, &statement));
    sqlite3_bind_int64(statement, 2, (sqlite3_int64)arguments);
    sqlite3_bind_int(statement, 3, host != connection);
    int code = sqe_statement_start(statement, name);
    *kind = code == SQLITE_ROW ? kind_of_listed(statement, name) : SQE_FUNCTION_VOLATILE;
    sqecs_status status = sqe_sql_status(host, code);
    sqe_statement_return(host, statement);
    return status;
}

sqecs_status sqe_executor_find_function(void *executor, const char *name, size_t arguments,
                                        sqe_function_kind *kind)
{
    sqe_connection *connection = ((sqe_executor *)executor)->connection;
    const sqe_function *ours = sqe_function_find(connection, name);
    bool ignored = false;
    SQE_TRY(sqe_function_is_ignored(connection, name, arguments, &ignored));
    if (ignored)
        return SQE_REFUSE(connection->world, SQECS_FAILED,
                          "the host's authorizer makes SQLite ignore %s()", name);
    if (!ours || !sqe_function_is_registered(connection, ours))
        return find_listed_function(connection, name, arguments, kind);
    *kind = ours->effect == SQE_PURE                                   ? SQE_FUNCTION_BUILTIN
            : ours->effect == SQE_READS && ours->scope == SQE_ANYWHERE ? SQE_FUNCTION_READS_WORLD
                                                                       : SQE_FUNCTION_WRITES_WORLD;
    return SQECS_OK;
}
