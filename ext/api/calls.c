/* The public calls of sqecs_sqlite.h that are the C equivalents of SQL functions. */
#include "connection/transaction.h"
#include "define/define.h"
#include "host/host.h"
#include "schema/alter.h"
#include "snapshot/snapshot.h"
#include "sqecs_sqlite.h"
#include "world/host.h"

#include <stdio.h>

sqecs_status sqecs_save(sqecs_world *world, const char *path, size_t *entities)
{
    sqe_connection *connection = NULL;
    SQE_TRY(sqe_connection_of(world, "sqecs_save", &connection));
    SQE_TRY(sqe_host_refresh_unless_diverged(connection));
    return sqe_snapshot_save_world(connection, path, entities);
}

sqecs_status sqecs_view_save(const sqecs_view *view, const char *path, char *message,
                             size_t message_size)
{
    sqe_error error = {0};
    sqecs_status status = view ? sqe_snapshot_save(&error, NULL, view, path)
                               : SQE_FAIL(&error, SQECS_INVALID, "the view is NULL");
    if (message)
        (void)snprintf(message, message_size, "%s", status == SQECS_OK ? "" : error.message);
    return status;
}

static sqecs_status run_for_c(sqecs_world *world, const char *what, unsigned flags, sqe_task task,
                              void *request)
{
    sqe_connection *connection = NULL;
    SQE_TRY(sqe_connection_of(world, what, &connection));
    if (flags & ~(unsigned)SQECS_DROP_UNKNOWN)
        return SQE_REFUSE(world, SQECS_INVALID, "%s knows only the flag SQECS_DROP_UNKNOWN", what);
    return sqe_transaction_atomically(connection, task, request);
}

sqecs_status sqecs_load(sqecs_world *world, const char *path, unsigned flags, size_t *entities)
{
    sqe_load_request request = {path, .drop_unknown = flags & SQECS_DROP_UNKNOWN};
    SQE_TRY(run_for_c(world, "sqecs_load", flags, sqe_snapshot_load, &request));
    if (entities)
        *entities = request.entities;
    return SQECS_OK;
}

sqecs_status sqecs_import(sqecs_world *world, const char *path, size_t *entities)
{
    sqe_load_request request = {.path = path};
    SQE_TRY(run_for_c(world, "sqecs_import", 0, sqe_snapshot_import, &request));
    if (entities)
        *entities = request.entities;
    return SQECS_OK;
}

sqecs_status sqecs_alter(sqecs_world *world, const char *name, const char *fields, unsigned flags)
{
    if (!name || !fields)
        return SQE_REFUSE(world, SQECS_INVALID, "sqecs_alter needs a name and a declaration");
    return run_for_c(world, "sqecs_alter", flags, sqe_alter,
                     &(sqe_alter_request){name, fields, flags & SQECS_DROP_UNKNOWN});
}

sqecs_status sqecs_define(sqecs_world *world, const char *sql, unsigned flags, size_t *changes)
{
    if (!sql)
        return SQE_REFUSE(world, SQECS_INVALID, "sqecs_define needs a text");
    sqe_define_request request = {sqe_excerpt_of(sql), .drop_unknown = flags & SQECS_DROP_UNKNOWN};
    SQE_TRY(run_for_c(world, "sqecs_define", flags, sqe_define, &request));
    if (changes)
        *changes = request.changes;
    return SQECS_OK;
}

sqecs_status sqecs_sync(sqecs_world *world)
{
    sqe_connection *connection = NULL;
    SQE_TRY(sqe_connection_of(world, "sqecs_sync", &connection));
    return sqe_transaction_change(connection, sqe_host_request_sync, connection);
}

sqecs_status sqecs_reload(sqecs_world *world)
{
    sqe_connection *connection = NULL;
    SQE_TRY(sqe_connection_of(world, "sqecs_reload", &connection));
    return sqe_host_reload(connection);
}
