/* Finds out what the host's authorizer ignores (SQLITE_IGNORE), and which lookups the host's
 * indexes support. SQLite has no call for either, so we prepare small statements and inspect
 * them. */
#include "executor/executor.h"

#include "connection/statements.h"
#include "schedule/schedule.h"
#include "sqlite/optional.h"
#include "sqlite/values.h"

/* Runs the SQL in `builder`, and frees `builder`. Counts the rows whose `column` matches the GLOB
 * `pattern`, or all rows if `pattern` is NULL. Leaves `*count` unchanged if the SQL can't be
 * prepared. */
static sqecs_status count_probed_rows(sqe_connection *connection, sqlite3_str *builder, int column,
                                      const char *pattern, size_t *count)
{
    char *sql = NULL;
    sqlite3_stmt *statement = NULL;
    SQE_TRY(sqe_text_finish(&connection->world->error, builder, &sql));
    int code = sqlite3_prepare_v2(connection->db, sql, -1, &statement, NULL);
    sqlite3_free(sql);
    if (code == SQLITE_OK)
        *count = 0;
    while (statement && (code = sqlite3_step(statement)) == SQLITE_ROW) {
        const char *text = pattern ? (const char *)sqlite3_column_text(statement, column) : NULL;
        *count += !pattern || (text && sqlite3_strglob(pattern, text) == 0);
    }
    sqecs_status status = sqe_sql_status(connection, code);
    sqlite3_finalize(statement);
    return sqe_status_aborts_transaction(status) ? status : SQECS_OK;
}

/* Runs an EXPLAIN statement, and sets `*lacks` if the bytecode loads no parameter. That happens
 * when the authorizer ignores the call or assignment that uses the parameters. */
static sqecs_status lacks_parameters(sqe_connection *connection, sqlite3_str *explained,
                                     bool *lacks)
{
    size_t loaded = 1;
    SQE_TRY(count_probed_rows(connection, explained, 1, "Variable", &loaded));
    *lacks = loaded == 0;
    return SQECS_OK;
}

static bool may_ignore(const sqe_connection *connection)
{
    return !connection->sandbox_of && sqe_sqlite_optional().set_authorizer;
}

sqecs_status sqe_function_is_ignored(sqe_connection *connection, const char *name, size_t arguments,
                                     bool *ignored)
{
    if (!may_ignore(connection) || arguments == 0)
        return SQECS_OK;
    sqlite3_str *sql = sqlite3_str_new(connection->db);
    sqlite3_str_appendf(sql, "EXPLAIN SELECT \"%w\"(?", name);
    for (size_t i = 1; i < arguments; i++)
        sqlite3_str_appendall(sql, ", ?");
    sqlite3_str_appendall(sql, ")");
    return lacks_parameters(connection, sql, ignored);
}

/* Normally max(t.column) makes the outer SELECT an aggregate, which returns one row. An ignored
 * column is replaced by NULL, so max() belongs to the subquery, and the outer SELECT returns no
 * row. */
static sqecs_status is_read_ignored(sqe_connection *connection, const char *table,
                                    const char *column, bool *ignored)
{
    size_t rows = 1;
    sqlite3_str *sql = sqlite3_str_new(connection->db);
    sqlite3_str_appendf(sql, "SELECT (SELECT max(t.\"%w\")) FROM %s t WHERE 0", column, table);
    SQE_TRY(count_probed_rows(connection, sql, 0, NULL, &rows));
    *ignored = rows == 0;
    return SQECS_OK;
}

/* An ignored column has no declared type. That is quicker to test than is_read_ignored, so only the
 * columns without a type are probed. */
static sqecs_status are_reads_ignored(sqe_connection *connection, const char *table,
                                      const char *const *columns, size_t count, bool *ignored)
{
    sqlite3_str *builder = sqlite3_str_new(connection->db);
    for (size_t i = 0; i < count; i++)
        sqlite3_str_appendf(builder, "%s t.\"%w\"", i ? "," : "SELECT", columns[i]);
    char *sql = NULL;
    sqlite3_stmt *statement = NULL;
    SQE_TRY(sqe_text_finish(&connection->world->error, builder, &sql));
    sqecs_status status = sqe_statement_format(connection, &statement, "%z FROM %s t", sql, table);
    status = sqe_status_aborts_transaction(status) ? status : SQECS_OK;
    for (size_t i = 0; statement && status == SQECS_OK && !*ignored && i < count; i++)
        if (!sqe_declared_type(statement, (int)i))
            status = is_read_ignored(connection, table, columns[i], ignored);
    sqlite3_finalize(statement);
    return status;
}

sqecs_status sqe_executor_ignores(void *executor, sqe_access access, const char *table,
                                  const char *const *columns, size_t count, bool *ignored)
{
    sqe_connection *connection = ((sqe_executor *)executor)->connection;
    if (!may_ignore(connection))
        return SQECS_OK;
    if (access == SQE_ACCESS_READ)
        return are_reads_ignored(connection, table, columns, count, ignored);
    for (size_t i = 0; !*ignored && i < count; i++) {
        sqlite3_str *sql = sqlite3_str_new(connection->db);
        sqlite3_str_appendf(sql, "EXPLAIN UPDATE %s SET \"%w\" = ?", table, columns[i]);
        SQE_TRY(lacks_parameters(connection, sql, ignored));
    }
    return SQECS_OK;
}

static sqecs_status count_plan_steps(sqe_connection *connection, const char *sql,
                                     const char *pattern, size_t *count)
{
    sqlite3_str *explained = sqlite3_str_new(connection->db);
    sqlite3_str_appendf(explained, "EXPLAIN QUERY PLAN %s", sql);
    return count_probed_rows(connection, explained, 3, pattern, count);
}

/* Only a search in an existing index counts. A virtual table's plan doesn't show its cost, so it
 * counts as a scan, and so does building an automatic index. */
sqecs_status sqe_executor_searches(void *executor, const char *sql, bool *does)
{
    sqe_connection *connection = ((sqe_executor *)executor)->connection;
    size_t searches = 0;
    size_t automatic = 0;
    SQE_TRY(count_plan_steps(connection, sql, "SEARCH * USING *", &searches));
    if (searches > 0)
        SQE_TRY(count_plan_steps(connection, sql, "SEARCH * USING AUTOMATIC *", &automatic));
    *does = searches > 0 && automatic == 0;
    return SQECS_OK;
}
