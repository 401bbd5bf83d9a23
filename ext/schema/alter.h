/* Giving a table a new declaration, and keeping its rows. */
#ifndef SQE_ALTER_H
#define SQE_ALTER_H

#include "connection/connection.h"

typedef struct sqe_alter_request {
    const char *name;
    const char *declaration;
    bool drop_unknown;
} sqe_alter_request;

/* Alters a table. It is a task for sqe_transaction_atomically, whose argument is a
 * sqe_alter_request. The error message names the table. */
sqecs_status sqe_alter(sqecs_world *world, void *alter_request);

/* redeclare.c: registers a new table in place of `old`, which was dropped under the open mark, and
 * copies the old rows into it, matching fields by name. On failure the caller must roll back. */
sqecs_status sqe_table_redeclare(sqe_connection *connection, const sqe_component *old,
                                 const char *declaration, bool drop_unknown);

#endif
