/* What ecs_explain needs to warn of a write that is no part of the world's state. */
#ifndef SQE_HOST_WRITES_H
#define SQE_HOST_WRITES_H

#include "connection/connection.h"

/* Sets `*name` to the first ordinary table that a prepared statement writes, or to NULL. Free it
 * with sqlite3_free. */
sqecs_status sqe_find_written_host_table(sqe_connection *connection, sqlite3_stmt *statement,
                                         char **name);

#endif
