/* Makes the world's journal follow SQL's transactions. One hidden table, the coordinator, alone has
 * transaction callbacks: marks shared between many tables would drift apart. */
#ifndef SQE_TRANSACTION_H
#define SQE_TRANSACTION_H

#include "connection/connection.h"
#include "world/host.h"

/* A task for the coordinator's xUpdate. */
struct sqe_request {
    sqe_task task;
    void *argument;
    sqlite3_stmt *statement; /* that carries it there */
    bool ran;
    sqecs_status status;
};

int sqe_coordinator_register(sqe_connection *connection);

/* Comes before any change made under a writing statement or inside BEGIN. Never from xBegin. */
sqecs_status sqe_transaction_join(sqe_connection *connection);

/* Runs a task that is all or nothing by itself and changes no ordinary table. Outside a
 * transaction, it commits. */
sqecs_status sqe_transaction_change(sqe_connection *connection, sqe_task task, void *argument);

/* Runs any task as one statement, and undoes it if it fails, with what it did to the host's tables
 * and schema. Outside a transaction, it commits. */
sqecs_status sqe_transaction_atomically(sqe_connection *connection, sqe_task task, void *argument);

/* For sqecs_begin, sqecs_commit and sqecs_rollback. */
sqecs_status sqe_transaction_step_to(sqe_connection *connection, sqe_transaction_step step);

/* Opens a scan, to be ended with sqe_scan_close, and gives the horizon of the running statement. */
uint64_t sqe_statement_horizon(sqe_connection *connection);

/* Ends the scan that an INSERT opened before it spawned, so that it never reads its own output. */
void sqe_spawning_note(sqe_connection *connection, uint64_t horizon, bool spawned);

/* Call when the statement that may have spawned is known to be over. */
void sqe_spawning_forget(sqe_connection *connection);

#endif
