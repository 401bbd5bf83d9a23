/* The entry points that add the extension to a connection. */
#include "extension.h"
#include "sqecs_sqlite.h"
#include "world/host.h"

#ifndef SQLITE_CORE
const sqlite3_api_routines *sqlite3_api;

/* A loaded file has one table of routines. If a second SQLite replaced it, the connections of the
 * first would be handed to the second's code. */
static bool is_first_sqlite(const sqlite3_api_routines *routines)
{
    static const char *(*version_of_first)(void);
    if (!version_of_first)
        version_of_first = routines->libversion;
    return version_of_first == routines->libversion;
}
#endif

#if defined(SQLITE_CORE)
#define SQE_ENTRY_POINT SQECS_API
#elif defined(_WIN32)
#define SQE_ENTRY_POINT __declspec(dllexport)
#else
#define SQE_ENTRY_POINT __attribute__((visibility("default")))
#endif

/* Finds the connection's world without reading the database. Returns SQLITE_ERROR if the connection
 * does not have the extension. */
static int find_world(sqlite3 *db, sqecs_world **world)
{
    sqlite3_stmt *statement = NULL;
    sqecs_plugin plugin = {0};
    int code = sqlite3_prepare_v2(db, "SELECT ecs_plugin(?1, 0)", -1, &statement, NULL);
    if (code != SQLITE_OK)
        return code & 0xff;
    sqlite3_bind_pointer(statement, 1, &plugin, "sqecs_plugin", NULL);
    sqlite3_step(statement);
    code = sqlite3_finalize(statement);
    *world = plugin.world;
    return *world ? SQLITE_OK : code == SQLITE_OK ? SQLITE_MISUSE : code;
}

static int add_extension(sqlite3 *db, const sqecs_world_desc *desc, sqecs_world **world)
{
    int code = find_world(db, world);
    if (code != SQLITE_ERROR)
        return code;
    sqecs_world *made = NULL;
    sqecs_status status = sqecs_world_create(desc, &made);
    if (status != SQECS_OK)
        return status == SQECS_NOMEM ? SQLITE_NOMEM : SQLITE_MISUSE;
    sqe_connection *connection = NULL;
    code = sqe_connection_create(&sqe_ecs_extension, db, made, NULL, &connection);
    if (code != SQLITE_OK)
        return code;
    sqe_connection_release(connection);
    /* This call also clears the error from the first find_world, which would make sqlite3_open fail
     * when we run as an automatic extension. */
    return find_world(db, world);
}

SQE_ENTRY_POINT int sqlite3_ecs_init(sqlite3 *db, char **message,
                                     const sqlite3_api_routines *routines)
{
#ifndef SQLITE_CORE
    if (!is_first_sqlite(routines)) {
        if (message)
            *message = routines->mprintf("this file is in use by another copy of SQLite in the "
                                         "process: load a copy of the file");
        return SQLITE_ERROR;
    }
#endif
    SQLITE_EXTENSION_INIT2(routines)
    if (sqlite3_libversion_number() < SQE_OLDEST_SQLITE) {
        if (message)
            *message = sqlite3_mprintf("sqlite-ecs needs SQLite 3.40 or later, and this is %s",
                                       sqlite3_libversion());
        return SQLITE_ERROR;
    }
#ifndef SQLITE_CORE
    if (!sqlite3_create_module_v2) {
        if (message)
            *message = sqlite3_mprintf("sqlite-ecs needs a SQLite that has virtual tables");
        return SQLITE_ERROR;
    }
#endif
    sqecs_world *world = NULL;
    int code = add_extension(db, NULL, &world);
    if (code != SQLITE_OK && message)
        *message = sqlite3_mprintf("%s", sqlite3_errstr(code));
    return code;
}

sqecs_status sqecs_sqlite_world(sqlite3 *db, const sqecs_world_desc *desc, sqecs_world **world)
{
    if (!world)
        return SQECS_INVALID;
    *world = NULL;
    if (!db || sqlite3_libversion_number() < SQE_OLDEST_SQLITE)
        return SQECS_INVALID;
    int code = add_extension(db, desc, world);
    if (!*world)
        return code == SQLITE_NOMEM ? SQECS_NOMEM : SQECS_INVALID;
    return sqe_connection_refresh((*world)->host_context);
}
