#include "connection/connection.h"

#include "world/host.h"

int sqe_connection_create(const sqe_extension *extension, sqlite3 *db, sqecs_world *world,
                          sqe_connection *sandbox_of, sqe_connection **connection)
{
    *connection = sqlite3_malloc(sizeof **connection);
    if (!*connection) {
        if (!sandbox_of)
            sqecs_world_destroy(world);
        return SQLITE_NOMEM;
    }
    **connection = (sqe_connection){.extension = extension,
                                    .db = db,
                                    .world = world,
                                    .reference_count = 1,
                                    .sandbox_of = sandbox_of};
    if (!sandbox_of) {
        world->host = extension->world_hooks;
        world->host_context = *connection;
        sqe_world_set_must_join(world, true);
    }
    int code = extension->register_all(*connection);
    if (code != SQLITE_OK) {
        sqe_connection_release(*connection);
        *connection = NULL;
    }
    return code;
}

void sqe_connection_release(void *connection_pointer)
{
    sqe_connection *connection = connection_pointer;
    if (--connection->reference_count > 0)
        return;
    sqecs_world *world = connection->world;
    connection->extension->close(connection);
    sqe_free(&world->memory, connection->statements.items);
    sqe_free(&world->memory, connection->savepoints.items);
    if (!connection->sandbox_of) {
        world->host = NULL;
        sqe_world_set_must_join(world, false);
        sqecs_world_destroy(world);
    }
    sqlite3_free(connection);
}

sqecs_status sqe_connection_of(sqecs_world *world, const char *what, sqe_connection **connection)
{
    *connection = world->host_context;
    SQE_TRY(sqe_world_require_not_guest(world));
    if (world->host)
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_INVALID,
                      "%s needs the world of a SQLite connection: see sqecs_sqlite_world", what);
}

sqecs_status sqe_connection_refresh(sqe_connection *connection)
{
    return connection->sandbox_of ? SQECS_OK : connection->extension->refresh(connection);
}

int sqe_module_register(sqe_connection *connection, const char *name, const sqlite3_module *module)
{
    return sqlite3_create_module_v2(connection->db, name, module, sqe_connection_hold(connection),
                                    sqe_connection_release);
}
