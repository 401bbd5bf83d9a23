/* Giving a table a new declaration, and keeping its rows. */
#ifndef SQE_ALTER_H
#define SQE_ALTER_H

#include "connection/connection.h"

typedef struct sqe_alter_request {
    const char *name;
    const char *declaration;
    bool drop_unknown;
} sqe_alter_request;

/* A task for sqe_transaction_atomically, with a sqe_alter_request. A failure names the table. */
sqecs_status sqe_alter(sqecs_world *world, void *alter_request);

/* redeclare.c: registers a table in the place of `old`, which was dropped under the open mark, and
 * gives it that one's rows. Fields match by name. On failure part is done. */
sqecs_status sqe_table_redeclare(sqe_connection *connection, const sqe_component *old,
                                 const char *declaration, bool drop_unknown);

#endif
