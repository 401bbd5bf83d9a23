/* Where SQL from a file runs until the host trusts it: a private connection that has the world's
 * tables and harmless functions, nothing else, and an allowance of steps for each tick. */
#ifndef SQE_SANDBOX_H
#define SQE_SANDBOX_H

#include "connection.h"

/* Gives the host's sandbox, made anew if the catalog has changed. */
sqecs_status sqe_sandbox_open(sqe_connection *host, sqe_connection **sandbox);

/* Does nothing if the host has none. */
void sqe_sandbox_close(sqe_connection *host);

/* Comes before each statement, and refuses once the allowance is spent. */
sqecs_status sqe_sandbox_admit(sqe_connection *sandbox, bool native);

/* Adds to the message of a refusal that `trust` would lift it. */
sqecs_status sqe_sandbox_explain(sqecs_world *world, sqecs_status status);

/* These bracket a statement that SQLite runs, and that ended with `code` and `status`. Entering
 * is refused on a build of SQLite that could not confine it. */
sqecs_status sqe_sandbox_enter(sqe_connection *sandbox);
sqecs_status sqe_sandbox_leave(sqe_connection *sandbox, int code, sqecs_status status);

#endif
