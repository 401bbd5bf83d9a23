/* Where SQL from a file runs until the host trusts it: a private connection that has the world's
 * tables and harmless functions, nothing else, and an budget of steps for each tick. */
#ifndef SQE_SANDBOX_H
#define SQE_SANDBOX_H

#include "connection/connection.h"

/* Gives the host's sandbox, made anew if the catalog has changed. */
sqecs_status sqe_sandbox_open(sqe_connection *host, sqe_connection **sandbox);

/* Does nothing if the host has none. */
void sqe_sandbox_close(sqe_connection *host);

/* Comes before each statement, and refuses once the budget is spent. */
sqecs_status sqe_sandbox_admit(sqe_connection *sandbox);

/* Adds to the message of a refusal that `trust` would lift it. */
sqecs_status sqe_sandbox_explain(sqecs_world *world, sqecs_status status);

/* These bracket a statement, which ended with `code` and `status`. If SQLite does any of its
 * work, entering is refused on a build that could not confine it. */
sqecs_status sqe_sandbox_enter(sqe_connection *sandbox, bool uses_sqlite);
sqecs_status sqe_sandbox_leave(sqe_connection *sandbox, int code, sqecs_status status);

/* Counts the native executor's operations, each on one row, as the steps that take as long. Refuses
 * once the steps are spent, or the time for them is. */
sqecs_status sqe_sandbox_charge(sqe_connection *sandbox, uint64_t operations);

#endif
