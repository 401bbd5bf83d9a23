/* Makes changes to the world commit and roll back with SQLite's transactions, through the
 * coordinator: the internal virtual table ecs_transaction.
 *
 * When `SELECT ecs_spawn()` runs outside a transaction, sqe_transaction_change stores the spawn as
 * a request and runs an INSERT into the coordinator, because SQLite sends transaction callbacks
 * only to a virtual table that is written. SQLite calls the coordinator's xBegin, which opens a
 * mark in the world's undo journal, and then its xUpdate, which spawns the entity. When the INSERT
 * ends, SQLite commits: xSync writes the changed pages to the host database if the setting `sync`
 * is on, and xCommit releases the mark, which makes the spawn permanent.
 *
 * No other table has transaction callbacks: if many tables shared the journal's marks, they would
 * get out of step. */
#ifndef SQE_TRANSACTION_H
#define SQE_TRANSACTION_H

#include "connection/connection.h"
#include "world/host.h"

/* A task for the coordinator's xUpdate. */
struct sqe_request {
    sqe_task task;
    void *argument;
    sqlite3_stmt *statement; /* the INSERT that makes SQLite call xUpdate */
    bool ran;
    sqecs_status status;
};

int sqe_coordinator_register(sqe_connection *connection);

/* Makes the coordinator part of the open transaction. Call it before any change to the world under
 * a writing statement or inside BEGIN, but never from xBegin. */
sqecs_status sqe_transaction_join(sqe_connection *connection);

/* In a traced world, call this before each row that SQLite writes. The trace then catches up before
 * the first row of each statement. */
sqecs_status sqe_transaction_trace_statement(sqe_connection *connection);

/* Runs a task that undoes its own changes on failure and writes no ordinary table. Outside a
 * transaction, the change is committed before this returns. */
sqecs_status sqe_transaction_change(sqe_connection *connection, sqe_task task, void *argument);

/* Runs any task as one statement. If it fails, everything is undone, including changes to ordinary
 * tables and the schema. Outside a transaction, the change is committed before this returns. */
sqecs_status sqe_transaction_atomically(sqe_connection *connection, sqe_task task, void *argument);

/* Implements sqecs_begin, sqecs_commit and sqecs_rollback, with a SQL savepoint. */
sqecs_status sqe_transaction_step_to(sqe_connection *connection, sqe_transaction_step step);

/* Opens a scan, which the caller ends with sqe_scan_close, and returns the running statement's
 * horizon. The scan must skip the entities spawned after that horizon. */
uint64_t sqe_statement_horizon(sqe_connection *connection);

/* Ends the scan that an INSERT opened with sqe_statement_horizon before it tried to spawn. The scan
 * of the statement's first spawn stays open instead, so that the INSERT never reads its own
 * output. */
void sqe_spawning_end_scan(sqe_connection *connection, uint64_t horizon, bool spawned);

/* Closes the scan that sqe_spawning_end_scan kept open, if any. Call it once the INSERT has ended.
 */
void sqe_spawning_finish(sqe_connection *connection);

#endif
