/* Keeping a copy of the world in the host database. A refresh reads another writer's changes into
 * the world, and a commit writes the world's changes back. None of this applies to a sandbox. */
#ifndef SQE_HOST_H
#define SQE_HOST_H

#include "connection/connection.h"

/* Updates the world's catalog and state from the database, if another writer has changed it. Called
 * when a table is connected, a cursor opened or a function called, and when C asks for the
 * world. */
sqecs_status sqe_host_refresh(sqe_connection *connection);

/* Like sqe_host_refresh, but succeeds without refreshing if a refresh would lose unwritten rows, so
 * that ecs_save can still save them. */
sqecs_status sqe_host_refresh_unless_diverged(sqe_connection *connection);

/* Like sqe_host_refresh, but always reads the database, and discards the world's unwritten
 * changes. */
sqecs_status sqe_host_reload(sqe_connection *connection);

/* Makes the current transaction write the world when it commits, even if the setting `sync` is off.
 * It is a task whose argument is the connection. */
sqecs_status sqe_host_request_sync(sqecs_world *world, void *connection);

/* Like sqe_report, for a status that may come from a refresh. Passes SQLITE_SCHEMA on, so that
 * SQLite reloads its schema and prepares the statement again. */
int sqe_host_report(sqe_connection *connection, char **message, sqecs_status status);

/* Called when the coordinator joins a transaction, before it opens the first mark. Refreshes the
 * world. */
sqecs_status sqe_host_transaction_begins(sqe_connection *connection);

/* Like sqe_transaction_join, for xCreate, xDestroy and xRename. sqlite_schema already shows their
 * change, which the refresh must not mistake for another writer's. `created` is the new table's
 * name for xCreate, and otherwise NULL. */
sqecs_status sqe_host_join_for_ddl(sqe_connection *connection, const char *created);

/* Writes the world's changes to the database if they are due, as the first phase of a commit. It
 * may be called again after SQLITE_BUSY. */
sqecs_status sqe_host_write_back(sqe_connection *connection);

/* Called after the transaction has ended and the journal has been released or rolled back. */
void sqe_host_transaction_ended(sqe_connection *connection, bool committed);

/* Frees `connection->store`. Called after the database is closed and before the world is
 * destroyed. */
void sqe_host_close(sqe_connection *connection);

#endif
