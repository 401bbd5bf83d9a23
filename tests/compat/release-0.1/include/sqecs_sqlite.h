/* sqlite-ecs on a SQLite connection, for a host that links libsqecs.a. A plugin uses the
 * same functions through sqecs_plugin.h. */
#ifndef SQECS_SQLITE_H
#define SQECS_SQLITE_H

#include "sqecs.h"
#include "sqecs_plugin.h"

#include <sqlite3.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The extension's entry point, also for sqlite3_auto_extension. A second call does nothing. */
SQECS_API int sqlite3_ecs_init(sqlite3 *db, char **message, const sqlite3_api_routines *routines);

/* Gives the connection's world, first adding the extension if need be; `desc`, which may be NULL,
 * is then used. The connection owns the world, and sqlite3_close frees it. If the database holds a
 * world that cannot be read, `*world` is still set, and has the message. */
SQECS_API sqecs_status sqecs_sqlite_world(sqlite3 *db, const sqecs_world_desc *desc,
                                          sqecs_world **world);

/* These do what the SQL functions of the same names do, for a connection's world. The counts may
 * be NULL. */

enum {
    SQECS_DROP_UNKNOWN = 1 /* drop fields that the new definition lacks, instead of refusing */
};

SQECS_API sqecs_status sqecs_exec(sqecs_world *world, const char *sql, int64_t *rows);
SQECS_API sqecs_status sqecs_save(sqecs_world *world, const char *path, size_t *entities);
SQECS_API sqecs_status sqecs_load(sqecs_world *world, const char *path, unsigned flags,
                                  size_t *entities);
SQECS_API sqecs_status sqecs_import(sqecs_world *world, const char *path, size_t *entities);
SQECS_API sqecs_status sqecs_alter(sqecs_world *world, const char *name, const char *fields,
                                   unsigned flags);
SQECS_API sqecs_status sqecs_sync(sqecs_world *world);
SQECS_API sqecs_status sqecs_reload(sqecs_world *world);

/* Saves a view as a snapshot, from any thread. On failure, `message` gets the cause. */
SQECS_API sqecs_status sqecs_view_save(const sqecs_view *view, const char *path, char *message,
                                       size_t message_size);

#ifdef __cplusplus
}
#endif

#endif
