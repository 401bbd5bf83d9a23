/* Saving, loading and importing snapshots. Error messages name the file or the table. */
#ifndef SQE_SNAPSHOT_H
#define SQE_SNAPSHOT_H

#include "snapshot/private.h"

/* write.c: fills an empty database from a view, and commits. Any thread may call this. */
sqecs_status sqe_snapshot_write(sqe_private *file, const sqecs_view *view);

/* save.c: replaces the file at `path` with a snapshot of the view. If `host` is NULL, any thread
 * may call this. */
sqecs_status sqe_snapshot_save(sqe_error *error, sqe_connection *host, const sqecs_view *view,
                               const char *path);

/* save.c: like sqe_snapshot_save, for the world's current state. If `entities` is not NULL, it
 * receives the number of entities saved. */
sqecs_status sqe_snapshot_save_world(sqe_connection *connection, const char *path,
                                     size_t *entities);

typedef struct sqe_load_request {
    const char *path;
    bool drop_unknown;
    size_t entities; /* output: the number of entities in the file */
} sqe_load_request;

/* Tasks for sqe_transaction_atomically, whose argument is a sqe_load_request. A load replaces the
 * world's state, and an import adds the file's entities under new ids. */
sqecs_status sqe_snapshot_load(sqecs_world *world, void *load_request);
sqecs_status sqe_snapshot_import(sqecs_world *world, void *load_request);

#endif
