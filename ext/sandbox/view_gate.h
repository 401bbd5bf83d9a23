/* The gate keeps a view from a file within what the sandbox allows, even when the host reads it.
 *
 * Such a view is an ordinary SQL view of the form
 *
 *     SELECT * FROM (select) LIMIT (SELECT -1 FROM ecs_view_gate('name'))
 *
 * SQLite can't read the view without planning its LIMIT, as it could with a WHERE clause, and
 * planning the table ecs_view_gate fails unless the view is admitted. So the check is made whenever
 * a statement is prepared, against the schema of that moment, and before anything runs. */
#ifndef SQE_VIEW_GATE_H
#define SQE_VIEW_GATE_H

#include "connection/connection.h"

int sqe_view_gate_register(sqe_connection *connection);

/* Fails unless the world's view or query table of that name is trusted, or is harmless. */
sqecs_status sqe_view_admit(sqe_connection *host, const char *name);

/* Fails unless the view compiles in the sandbox, and its names mean the same on the host. The
 * world's list of views must be up to date. */
sqecs_status sqe_view_require_harmless(sqe_connection *host, const char *name);

#endif
