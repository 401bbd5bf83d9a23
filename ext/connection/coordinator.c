/* The coordinator, ecs_transaction: the virtual table that turns SQLite's transaction callbacks
 * into marks in the world's journal. transaction.h follows one call through it. */
#include "connection/internal_table.h"
#include "connection/statements.h"
#include "connection/transaction.h"

static int coordinator_report(sqlite3_vtab *table, sqecs_status status)
{
    return sqe_report(sqe_internal_connection(table)->world, &table->zErrMsg, status);
}

static sqecs_status join_sql_transaction(sqe_connection *connection)
{
    SQE_TRY(connection->extension->transaction_begins(connection));
    SQE_TRY(sqe_journal_mark(&connection->world->store, &connection->transaction));
    connection->joined = true;
    sqe_world_set_must_join(connection->world, false);
    return SQECS_OK;
}

static int coordinator_begin(sqlite3_vtab *table)
{
    return coordinator_report(table, join_sql_transaction(sqe_internal_connection(table)));
}

static int coordinator_sync(sqlite3_vtab *table)
{
    sqe_connection *connection = sqe_internal_connection(table);
    sqlite3_int64 last_rowid = sqlite3_last_insert_rowid(connection->db);
    sqecs_status status = connection->extension->write_back(connection);
    sqlite3_set_last_insert_rowid(connection->db, last_rowid);
    return coordinator_report(table, status);
}

static int leave_sql_transaction(sqe_connection *connection, bool committed)
{
    if (!connection->joined)
        return SQLITE_OK;
    sqe_spawning_finish(connection);
    sqe_journal_finish(&connection->world->store, connection->transaction,
                       committed ? SQECS_OK : SQECS_FAILED);
    connection->savepoints.count = 0;
    connection->joined = connection->traced.has_written = false;
    sqe_world_set_must_join(connection->world, true);
    connection->extension->transaction_ended(connection, committed);
    return SQLITE_OK;
}

static int coordinator_commit(sqlite3_vtab *table)
{
    return leave_sql_transaction(sqe_internal_connection(table), true);
}

static int coordinator_rollback(sqlite3_vtab *table)
{
    return leave_sql_transaction(sqe_internal_connection(table), false);
}

static int coordinator_release(sqlite3_vtab *table, int level)
{
    sqe_connection *connection = sqe_internal_connection(table);
    size_t first = level < 0 ? 0 : (size_t)level;
    if (first < connection->savepoints.count) {
        sqe_journal_release(&connection->world->store, connection->savepoints.items[first]);
        connection->savepoints.count = first;
    }
    return SQLITE_OK;
}

/* Opens a mark for each savepoint level up to `level` that lacks one. SQLite reports only the
 * innermost savepoint to a table that joins late, but the world was the same at all the outer
 * ones. */
static sqecs_status mark_levels_through(sqe_connection *connection, size_t level)
{
    sqecs_world *world = connection->world;
    while (connection->savepoints.count <= level) {
        if (!SQE_RESERVE(&world->memory, &connection->savepoints, 1))
            return SQECS_NOMEM;
        SQE_TRY(sqe_journal_mark(&world->store,
                                 &connection->savepoints.items[connection->savepoints.count]));
        connection->savepoints.count++;
    }
    return SQECS_OK;
}

/* Lifts max_bytes while it opens the marks: if that failed, SQLite would keep a savepoint that the
 * journal lacks. */
static int coordinator_savepoint(sqlite3_vtab *table, int level)
{
    sqe_connection *connection = sqe_internal_connection(table);
    sqe_memory *memory = &connection->world->memory;
    size_t max_bytes = memory->max_bytes;
    coordinator_release(table, level);
    memory->max_bytes = 0;
    sqecs_status status = mark_levels_through(connection, (size_t)level);
    memory->max_bytes = max_bytes;
    return status == SQECS_OK ? SQLITE_OK : SQLITE_NOMEM;
}

static int coordinator_rollback_to(sqlite3_vtab *table, int level)
{
    sqe_connection *connection = sqe_internal_connection(table);
    size_t kept = level < 0 ? 0 : (size_t)level + 1;
    sqe_spawning_finish(connection);
    if (kept > connection->savepoints.count)
        return SQLITE_OK;
    sqe_journal_rollback(&connection->world->store,
                         kept ? connection->savepoints.items[kept - 1] : connection->transaction);
    connection->savepoints.count = kept;
    return SQLITE_OK;
}

/* Runs the pending request. Success is reported as SQLITE_CONSTRAINT, which the statement's OR
 * IGNORE discards, so that the inserted row is not counted as a change. */
static int coordinator_update(sqlite3_vtab *table, int count, sqlite3_value **values,
                              sqlite3_int64 *rowid)
{
    (void)count;
    (void)values;
    (void)rowid;
    sqe_connection *connection = sqe_internal_connection(table);
    sqe_request *request = connection->request;
    if (!request)
        return sqe_internal_open(table, NULL);
    connection->request = NULL;
    sqe_statement_detect_reprepare(connection, request->statement);
    connection->requests_made += connection->requests_running++ == 0;
    request->ran = true;
    request->status = request->task(connection->world, request->argument);
    connection->requests_running--;
    if (request->status == SQECS_OK)
        return SQLITE_CONSTRAINT;
    return request->status == SQECS_INTERRUPTED ? SQLITE_INTERRUPT : SQLITE_ERROR;
}

int sqe_coordinator_register(sqe_connection *connection)
{
    static const sqlite3_module module = {.iVersion = 2,
                                          .xConnect = sqe_internal_connect,
                                          .xBestIndex = sqe_internal_plan,
                                          .xDisconnect = sqe_internal_disconnect,
                                          .xOpen = sqe_internal_open,
                                          .xUpdate = coordinator_update,
                                          .xBegin = coordinator_begin,
                                          .xSync = coordinator_sync,
                                          .xCommit = coordinator_commit,
                                          .xRollback = coordinator_rollback,
                                          .xSavepoint = coordinator_savepoint,
                                          .xRelease = coordinator_release,
                                          .xRollbackTo = coordinator_rollback_to};
    if (connection->sandbox_of)
        return SQLITE_OK;
    return sqe_module_register(connection, "ecs_transaction", &module);
}
