/* Saving, loading, importing and altering. A failure names the file or the table. */
#ifndef SQE_SNAPSHOT_H
#define SQE_SNAPSHOT_H

#include "snapshot/private.h"

/* write.c: fills an empty database from a view, and commits. Any thread may. */
sqecs_status sqe_snapshot_write(sqe_private *file, const sqecs_view *view);

/* save.c: replaces the file at `path`. With NULL for `host`, any thread may. */
sqecs_status sqe_snapshot_save(sqe_error *error, sqe_connection *host, const sqecs_view *view,
                               const char *path);

typedef struct sqe_load_request {
    const char *path;
    bool drop_unknown;
    size_t entities; /* how many the file had */
} sqe_load_request;

typedef struct sqe_alter_request {
    const char *name;
    const char *declaration;
    bool drop_unknown;
} sqe_alter_request;

/* redeclare.c: registers a table in the place of `old`, which was dropped under the open mark, and
 * gives it that one's rows. Fields match by name. On failure part is done. */
sqecs_status sqe_table_redeclare(sqe_connection *connection, const sqe_component *old,
                                 const char *declaration, bool drop_unknown);

/* Tasks for sqe_transaction_atomically, each with its request. */
sqecs_status sqe_snapshot_load(sqecs_world *world, void *load_request);
sqecs_status sqe_snapshot_import(sqecs_world *world, void *load_request);
sqecs_status sqe_alter(sqecs_world *world, void *alter_request);

#endif
