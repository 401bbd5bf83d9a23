#include "connection/transaction.h"

#include "connection/statements.h"
#include "world/host.h"
#include "world/spawn_order.h"
#include "world/trace.h"

enum {
    MAX_NESTED_REQUESTS = 16
};

/* A sandbox never needs to join: it runs only inside a tick of the connection that owns the world,
 * and that tick undoes everything on failure. */
static bool has_joined_transaction(const sqe_connection *connection)
{
    return connection->joined || connection->sandbox_of;
}

static sqecs_status refuse_reserved_table_name(sqe_connection *connection)
{
    return SQE_REFUSE(connection->world, SQECS_INVALID,
                      "the name ecs_transaction is reserved: drop the table that has it");
}

sqecs_status sqe_transaction_join(sqe_connection *connection)
{
    if (has_joined_transaction(connection))
        return SQECS_OK;
    SQE_TRY(sqe_connection_detect_reopen(connection));
    SQE_TRY(sqe_statement_run(connection, "INSERT INTO main.ecs_transaction SELECT 0 WHERE 0"));
    return connection->joined ? SQECS_OK : refuse_reserved_table_name(connection);
}

sqecs_status sqe_transaction_trace_statement(sqe_connection *connection)
{
    sqe_traced_statement now = {true, sqlite3_total_changes64(connection->db),
                                connection->world->store.rollbacks};
    sqe_traced_statement *last = &connection->traced;
    if (last->has_written && last->total_changes == now.total_changes &&
        last->rollbacks == now.rollbacks)
        return SQECS_OK;
    *last = now;
    return sqe_trace_catch_up(connection->world);
}

/* Runs `task` inside the coordinator's xUpdate. The INSERT uses SELECT because SQLite opens a
 * statement journal for that, and not for VALUES. */
static sqecs_status run_in_coordinator(sqe_connection *connection, sqe_task task, void *argument)
{
    if (connection->requests_running >= MAX_NESTED_REQUESTS)
        return SQE_REFUSE(connection->world, SQECS_LIMIT, "calls are nested more than %d deep",
                          MAX_NESTED_REQUESTS);
    sqe_request request = {.task = task, .argument = argument};
    SQE_TRY(sqe_connection_detect_reopen(connection));
    SQE_TRY(sqe_statement_borrow(connection, "INSERT OR IGNORE INTO main.ecs_transaction SELECT 0",
                                 &request.statement));
    sqlite3_int64 last_rowid = sqlite3_last_insert_rowid(connection->db);
    connection->request = &request;
    int code = sqe_statement_finish(request.statement);
    connection->request = NULL;
    sqlite3_set_last_insert_rowid(connection->db, last_rowid);
    sqecs_status status =
        request.status != SQECS_OK ? request.status : sqe_sql_status(connection, code);
    sqe_statement_return(connection, request.statement);
    return status == SQECS_OK && !request.ran ? refuse_reserved_table_name(connection) : status;
}

sqecs_status sqe_transaction_change(sqe_connection *connection, sqe_task task, void *argument)
{
    SQE_TRY(sqe_world_require_unborrowed(connection->world));
    if (has_joined_transaction(connection))
        return task(connection->world, argument);
    return run_in_coordinator(connection, task, argument);
}

static sqecs_status attempt_request(sqecs_world *world, void *argument)
{
    const sqe_request *request = argument;
    return sqe_world_attempt(world, request->task, request->argument);
}

/* A statement journal covers only the database that its statement writes, so inside BEGIN a
 * savepoint is added to cover the other databases. While a writing statement is running, SQLite
 * rejects the savepoint with SQLITE_BUSY, and the task runs without it. */
sqecs_status sqe_transaction_atomically(sqe_connection *connection, sqe_task task, void *argument)
{
    sqlite3 *db = connection->db;
    SQE_TRY(sqe_world_require_unborrowed(connection->world));
    if (connection->sandbox_of)
        return sqe_world_attempt(connection->world, task, argument);
    sqecs_status savepoint_status = sqlite3_get_autocommit(db) || connection->requests_running
                                        ? SQECS_BUSY
                                        : sqe_statement_run(connection, "SAVEPOINT ecs_call");
    if (savepoint_status != SQECS_OK && savepoint_status != SQECS_BUSY)
        return savepoint_status;
    sqecs_status status = run_in_coordinator(connection, attempt_request,
                                             &(sqe_request){.task = task, .argument = argument});
    if (savepoint_status != SQECS_OK || sqlite3_get_autocommit(db))
        return status;
    if (status == SQECS_OK)
        (void)sqe_statement_run(connection, "RELEASE ecs_call");
    else
        sqlite3_exec(db, "ROLLBACK TO ecs_call; RELEASE ecs_call", NULL, NULL, NULL);
    return status;
}

sqecs_status sqe_transaction_step_to(sqe_connection *connection, sqe_transaction_step step)
{
    if (step == SQE_BEGIN)
        return sqe_statement_run(connection, "SAVEPOINT sqecs_begin");
    if (sqlite3_get_autocommit(connection->db))
        return SQE_REFUSE(connection->world, SQECS_INVALID, "no transaction is open");
    if (step == SQE_ROLLBACK)
        SQE_TRY(sqe_statement_run(connection, "ROLLBACK TO sqecs_begin"));
    return sqe_statement_run(connection, "RELEASE sqecs_begin");
}

void sqe_spawning_finish(sqe_connection *connection)
{
    if (connection->spawning.active)
        sqe_scan_close(connection->world);
    connection->spawning.active = false;
}

uint64_t sqe_statement_horizon(sqe_connection *connection)
{
    const sqe_spawning *spawning = &connection->spawning;
    if (spawning->active && spawning->total_changes != sqlite3_total_changes64(connection->db))
        sqe_spawning_finish(connection);
    uint64_t horizon = sqe_scan_open(connection->world);
    return spawning->active ? spawning->horizon : horizon;
}

void sqe_spawning_end_scan(sqe_connection *connection, uint64_t horizon, bool spawned)
{
    if (spawned && !connection->spawning.active)
        connection->spawning =
            (sqe_spawning){true, horizon, sqlite3_total_changes64(connection->db)};
    else
        sqe_scan_close(connection->world);
}
