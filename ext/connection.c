#include "connection.h"

#include "executor/executor.h"
#include "host/host.h"
#include "plugin.h"
#include "systems/sandbox.h"
#include "tables/listing.h"
#include "tables/query.h"
#include "tables/series.h"
#include "tables/table.h"
#include "transaction.h"
#include "world/host.h"

typedef int (*registration)(sqe_connection *);

static int register_each(sqe_connection *connection, const registration *steps, size_t count)
{
    int code = SQLITE_OK;
    for (size_t i = 0; code == SQLITE_OK && i < count; i++)
        code = steps[i](connection);
    return code;
}

int sqe_connection_register_eponymous(sqe_connection *connection)
{
    static const registration steps[] = {sqe_coordinator_register, sqe_entities_register,
                                         sqe_listings_register, sqe_delivered_register};
    return register_each(connection, steps, SQE_COUNT_OF(steps));
}

static int register_everything(sqe_connection *connection)
{
    static const registration steps[] = {sqe_sentinel_register, sqe_connection_register_eponymous,
                                         sqe_series_register,   sqe_tables_register,
                                         sqe_query_register,    sqe_functions_register,
                                         sqe_plugin_register};
    return register_each(connection, steps, SQE_COUNT_OF(steps));
}

int sqe_connection_create(sqlite3 *db, sqecs_world *world, sqe_connection *sandbox_of,
                          sqe_connection **connection)
{
    *connection = sqlite3_malloc(sizeof **connection);
    if (!*connection) {
        if (!sandbox_of)
            sqecs_world_destroy(world);
        return SQLITE_NOMEM;
    }
    **connection =
        (sqe_connection){.db = db, .world = world, .holders = 1, .sandbox_of = sandbox_of};
    if (!sandbox_of) {
        world->host = &sqe_connection_hooks;
        world->host_context = *connection;
        world->must_join = true;
    }
    int code = register_everything(*connection);
    if (code != SQLITE_OK) {
        sqe_connection_release(*connection);
        *connection = NULL;
    }
    return code;
}

void sqe_connection_release(void *connection_pointer)
{
    sqe_connection *connection = connection_pointer;
    if (--connection->holders > 0)
        return;
    sqecs_world *world = connection->world;
    sqe_json_reader_close(connection);
    sqe_free(&world->memory, connection->statements.items);
    sqe_free(&world->memory, connection->savepoints.items);
    if (!connection->sandbox_of) {
        sqe_sandbox_close(connection);
        sqe_host_close(connection);
        sqe_workspaces_free(&world->memory, &connection->spare_workspaces);
        world->host = NULL;
        world->must_join = false;
        sqecs_world_destroy(world);
    }
    sqlite3_free(connection);
}

sqecs_status sqe_connection_of(sqecs_world *world, const char *what, sqe_connection **connection)
{
    *connection = world->host_context;
    SQE_TRY(sqe_world_require_real(world));
    if (world->host)
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_INVALID,
                      "%s needs the world of a SQLite connection: see sqecs_sqlite_world", what);
}

sqecs_status sqe_connection_refresh(sqe_connection *connection)
{
    return connection->sandbox_of ? SQECS_OK : sqe_host_refresh(connection);
}

int sqe_module_register(sqe_connection *connection, const char *name, const sqlite3_module *module)
{
    return sqlite3_create_module_v2(connection->db, name, module, sqe_connection_hold(connection),
                                    sqe_connection_release);
}
