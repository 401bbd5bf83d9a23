/* The sandbox runs SQL from a file until the host trusts it. It is a private connection that has
 * only the world's tables and views, harmless functions, and a budget of steps and memory for each
 * tick. A console is a sandbox for the SQL of a page, with a few more rights. */
#ifndef SQE_SANDBOX_H
#define SQE_SANDBOX_H

#include "connection/connection.h"

/* Gets the host connection's sandbox. Creates it on first use, and again if the world's tables or
 * views changed. */
sqecs_status sqe_sandbox_open(sqe_connection *host, sqe_connection **sandbox);

/* Like sqe_sandbox_open and then sqe_sandbox_enter, for a console that the caller keeps in
 * `*console`, which starts as NULL. The host must be running a page's request, in a transaction. */
sqecs_status sqe_sandbox_enter_console(sqe_connection *host, sqe_connection **console);

/* Closes a sandbox or a console, unless it is NULL, and sets it to NULL. */
void sqe_sandbox_close(sqe_connection **sandbox);

/* Returns the size to which untrusted SQL may let the world grow from now. */
uint64_t sqe_sandbox_world_bytes(const sqecs_world *world);

/* Call before each statement. Renews the budget in a new tick or request, and fails with
 * SQECS_LIMIT if the budget is spent. */
sqecs_status sqe_sandbox_admit(sqe_connection *sandbox);

/* Returns false for a page's SQL, and whenever a page would read the error: it can't set `trust`.
 */
bool sqe_trust_would_help(const sqecs_world *world);

/* Appends to the error message that the setting `trust` lifts the restriction, if that would help.
 * Returns `status`. */
sqecs_status sqe_sandbox_explain(sqecs_world *world, sqecs_status status);

/* Call these before and after a statement. `code` and `status` are the statement's outcome. If
 * `uses_sqlite`, entering fails on a SQLite that lacks the authorizer or the progress handler. */
sqecs_status sqe_sandbox_enter(sqe_connection *sandbox, bool uses_sqlite);
sqecs_status sqe_sandbox_leave(sqe_connection *sandbox, int code, sqecs_status status);

/* Charges the budget for work of the native executor, counted in operations on one row. Fails with
 * SQECS_LIMIT once the steps or the time are used up. */
sqecs_status sqe_sandbox_charge(sqe_connection *sandbox, uint64_t operations);

#endif
