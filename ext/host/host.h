/* The copy of the world in the host database. None of these is called for a sandbox. */
#ifndef SQE_HOST_H
#define SQE_HOST_H

#include "connection/connection.h"

/* Brings the catalog and the state up to what the database holds, if another writer changed it.
 * Called when a table is connected, a cursor opened or a function called, and when C asks for the
 * world. */
sqecs_status sqe_host_refresh(sqe_connection *connection);

/* The same, for calls that keep the world's own rows when the database has no place for them. */
sqecs_status sqe_host_refresh_unless_diverged(sqe_connection *connection);

/* As a refresh, but gives up what the world has not written. */
sqecs_status sqe_host_reload(sqe_connection *connection);

/* A task, with the connection as its argument: has the running transaction write the world when it
 * commits, whatever the setting `sync` says. */
sqecs_status sqe_host_request_sync(sqecs_world *world, void *connection);

/* sqe_report for a status that may be a refresh's. SQLite must learn that its schema is out of
 * date, to prepare again. */
int sqe_host_report(sqe_connection *connection, char **message, sqecs_status status);

/* A write transaction begins: comes before its first mark, and refreshes. */
sqecs_status sqe_host_transaction_begins(sqe_connection *connection);

/* sqe_transaction_join for xCreate, with the table's name, and for xDestroy and xRename, with NULL.
 * sqlite_schema already shows their change, which a refresh must not take for another writer's. */
sqecs_status sqe_host_join_for_ddl(sqe_connection *connection, const char *created);

/* The first phase of a commit. It may be repeated after SQLITE_BUSY. */
sqecs_status sqe_host_write_back(sqe_connection *connection);

/* The transaction has ended, and the journal with it. */
void sqe_host_transaction_ended(sqe_connection *connection, bool committed);

/* Frees `connection->store`, before the world is destroyed. The database is closed by then. */
void sqe_host_close(sqe_connection *connection);

#endif
