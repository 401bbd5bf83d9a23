/* Saving, loading and importing. A failure names the file or the table. */
#ifndef SQE_SNAPSHOT_H
#define SQE_SNAPSHOT_H

#include "snapshot/private.h"

/* write.c: fills an empty database from a view, and commits. Any thread may. */
sqecs_status sqe_snapshot_write(sqe_private *file, const sqecs_view *view);

/* save.c: replaces the file at `path`. With NULL for `host`, any thread may. */
sqecs_status sqe_snapshot_save(sqe_error *error, sqe_connection *host, const sqecs_view *view,
                               const char *path);

/* save.c: the same for the world as it is now. `entities`, which may be NULL, gets their number. */
sqecs_status sqe_snapshot_save_world(sqe_connection *connection, const char *path,
                                     size_t *entities);

typedef struct sqe_load_request {
    const char *path;
    bool drop_unknown;
    size_t entities; /* how many the file had */
} sqe_load_request;

/* Tasks for sqe_transaction_atomically, each with a sqe_load_request. */
sqecs_status sqe_snapshot_load(sqecs_world *world, void *load_request);
sqecs_status sqe_snapshot_import(sqecs_world *world, void *load_request);

#endif
