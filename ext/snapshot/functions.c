/* The SQL functions and C calls that save, load, import and alter. */
#include "functions/functions.h"
#include "base/text.h"
#include "history/view.h"
#include "host/host.h"
#include "snapshot/snapshot.h"
#include "sqecs_sqlite.h"
#include "transaction.h"
#include "world/catalog.h"

#include <stdio.h>

/* Halfway through a tick, the state is not one that a world can go on from. */
static sqecs_status save_world(sqe_connection *connection, const char *path, size_t *entities)
{
    sqecs_world *world = connection->world;
    sqecs_view *view = NULL;
    SQE_TRY(sqe_world_require_idle(world, "a save"));
    SQE_TRY(sqe_view_capture(world, &view));
    sqecs_status status = sqe_snapshot_save(&world->error, connection, view, path);
    if (status == SQECS_OK && entities)
        *entities = sqe_version_count(sqe_view_entities(view));
    sqe_view_release(view);
    return status;
}

/* ---- C ---- */

sqecs_status sqecs_save(sqecs_world *world, const char *path, size_t *entities)
{
    sqe_connection *connection = NULL;
    SQE_TRY(sqe_connection_of(world, "sqecs_save", &connection));
    SQE_TRY(sqe_host_refresh_unless_diverged(connection));
    return save_world(connection, path, entities);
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

/* ---- SQL ---- */

static sqecs_status read_drop_unknown(sqe_call *call, int position, bool *drop_unknown)
{
    const char *option = NULL;
    if (call->count <= position)
        return SQECS_OK;
    SQE_TRY(sqe_text_argument(call->world, call->arguments[position], "the option", &option));
    *drop_unknown = sqe_name_equals(option, "drop_unknown");
    if (*drop_unknown)
        return SQECS_OK;
    return SQE_REFUSE(call->world, SQECS_INVALID, "the only option is 'drop_unknown', not '%.80s'",
                      option);
}

static sqecs_status call_save(sqe_call *call)
{
    const char *path = NULL;
    size_t entities = 0;
    SQE_TRY(sqe_text_argument(call->world, call->arguments[0], "the path", &path));
    SQE_TRY(save_world(call->connection, path, &entities));
    sqlite3_result_int64(call->context, (sqlite3_int64)entities);
    return SQECS_OK;
}

static sqecs_status call_reading_file(sqe_call *call, sqe_task task)
{
    sqe_load_request request = {0};
    SQE_TRY(sqe_text_argument(call->world, call->arguments[0], "the path", &request.path));
    SQE_TRY(read_drop_unknown(call, 1, &request.drop_unknown));
    SQE_TRY(task(call->world, &request));
    sqlite3_result_int64(call->context, (sqlite3_int64)request.entities);
    return SQECS_OK;
}

static sqecs_status call_load(sqe_call *call)
{
    return call_reading_file(call, sqe_snapshot_load);
}

static sqecs_status call_import(sqe_call *call)
{
    return call_reading_file(call, sqe_snapshot_import);
}

static sqecs_status call_alter(sqe_call *call)
{
    sqecs_world *world = call->world;
    sqe_alter_request request = {0};
    SQE_TRY(sqe_text_argument(world, call->arguments[0], "the table's name", &request.name));
    SQE_TRY(sqe_text_argument(world, call->arguments[1], "the fields", &request.declaration));
    SQE_TRY(read_drop_unknown(call, 2, &request.drop_unknown));
    SQE_TRY(sqe_alter(world, &request));
    size_t rows = sqecs_component_rows(world, sqe_catalog_find(world, request.name)->handle);
    sqlite3_result_int64(call->context, (sqlite3_int64)rows);
    return SQECS_OK;
}

const sqe_function sqe_snapshot_functions[] = {
    {"ecs_save",
     1,
     1,
     SQE_RESCUES,
     SQE_GUARDED,
     call_save,
     {"ecs_save(path)",
      "Writes the world as an ordinary database, replacing the file atomically; gives the number "
      "of entities.",
      "SELECT ecs_save('world.db')"}},
    {"ecs_import",
     1,
     1,
     SQE_RUNS_SQL,
     SQE_GUARDED,
     call_import,
     {"ecs_import(path)", "Adds a snapshot's entities under new ids; gives their number.",
      "SELECT ecs_import('world.db')"}},
    {"ecs_load",
     1,
     2,
     SQE_RUNS_SQL,
     SQE_GUARDED,
     call_load,
     {"ecs_load(path [, 'drop_unknown'])",
      "Replaces the world's contents with a snapshot's or a host database's, all or nothing; gives "
      "the number of entities.",
      "SELECT ecs_load('world.db')"}},
    {"ecs_alter",
     2,
     3,
     SQE_RUNS_SQL,
     SQE_HOST_ONLY,
     call_alter,
     {"ecs_alter(name, fields [, 'drop_unknown'])",
      "Declares a table anew and keeps its rows, matching fields by name; gives their number.",
      "SELECT ecs_alter('body', 'radius REAL, mass REAL DEFAULT 1')"}},
    {0}};
