/* The sandbox runs SQL from a file until the host trusts it. It is a private connection that has
 * only the world's tables and views, harmless functions, and a budget of steps and memory for each
 * tick. */
#ifndef SQE_SANDBOX_H
#define SQE_SANDBOX_H

#include "connection/connection.h"

/* Gets the host connection's sandbox. Creates it on first use, and again if the world's tables or
 * views changed. */
sqecs_status sqe_sandbox_open(sqe_connection *host, sqe_connection **sandbox);

/* Closes the host connection's sandbox, if it has one. */
void sqe_sandbox_close(sqe_connection *host);

/* Call before each statement. Renews the budget in a new tick or request, and fails with
 * SQECS_LIMIT if the budget is spent. */
sqecs_status sqe_sandbox_admit(sqe_connection *sandbox);

/* Appends to the error message that the setting `trust` lifts the restriction. Returns `status`. */
sqecs_status sqe_sandbox_explain(sqecs_world *world, sqecs_status status);

/* Call these before and after a statement. `code` and `status` are the statement's outcome. If
 * `uses_sqlite`, entering fails on a SQLite that lacks the authorizer or the progress handler. */
sqecs_status sqe_sandbox_enter(sqe_connection *sandbox, bool uses_sqlite);
sqecs_status sqe_sandbox_leave(sqe_connection *sandbox, int code, sqecs_status status);

/* Charges the budget for work of the native executor, counted in operations on one row. Fails with
 * SQECS_LIMIT once the steps or the time are used up. */
sqecs_status sqe_sandbox_charge(sqe_connection *sandbox, uint64_t operations);

#endif
