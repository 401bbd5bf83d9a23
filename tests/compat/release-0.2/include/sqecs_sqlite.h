/* The calls that use a SQLite connection, for a program that links libsqecs.a. A plugin makes the
 * same calls through sqecs_plugin.h. */
#ifndef SQECS_SQLITE_H
#define SQECS_SQLITE_H

#include "sqecs.h"
#include "sqecs_plugin.h"

#include <sqlite3.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The extension's entry point, which you may also pass to sqlite3_auto_extension. A second call on
 * the same connection does nothing. */
SQECS_API int sqlite3_ecs_init(sqlite3 *db, char **message, const sqlite3_api_routines *routines);

/* Gets the connection's world. If the connection lacks the extension, first adds it and creates the
 * world from `desc`, which may be NULL. The connection owns the world, and sqlite3_close frees it.
 * If the database holds a world that cannot be read, the call fails but still sets `*world`, so
 * that sqecs_message can return the reason. */
SQECS_API sqecs_status sqecs_sqlite_world(sqlite3 *db, const sqecs_world_desc *desc,
                                          sqecs_world **world);

/* sqecs_exec, sqecs_save and the calls after them work like the SQL functions ecs_exec, ecs_save
 * and so on. They need a world that belongs to a connection. `rows`, `entities` and `changes`
 * receive a count, and may be NULL. */

enum {
    SQECS_DROP_UNKNOWN = 1 /* drop fields that the new definition lacks, instead of failing */
};

SQECS_API sqecs_status sqecs_exec(sqecs_world *world, const char *sql, int64_t *rows);
SQECS_API sqecs_status sqecs_save(sqecs_world *world, const char *path, size_t *entities);
SQECS_API sqecs_status sqecs_load(sqecs_world *world, const char *path, unsigned flags,
                                  size_t *entities);
SQECS_API sqecs_status sqecs_import(sqecs_world *world, const char *path, size_t *entities);
SQECS_API sqecs_status sqecs_alter(sqecs_world *world, const char *name, const char *fields,
                                   unsigned flags);
SQECS_API sqecs_status sqecs_define(sqecs_world *world, const char *sql, unsigned flags,
                                    size_t *changes);
SQECS_API sqecs_status sqecs_sync(sqecs_world *world);
SQECS_API sqecs_status sqecs_reload(sqecs_world *world);

/* Like sqecs_exec, with the values as ?1, ?2 and so on. */
SQECS_API sqecs_status sqecs_exec_with(sqecs_world *world, const char *sql,
                                       const sqecs_value *values, size_t value_count,
                                       int64_t *rows);

/* Runs a SELECT, natively if possible, and stores its rows in an array of structs. Values convert
 * as in ecs_pack. `count`, which may be NULL, receives the number of rows. If that is more than the
 * capacity, the call stores none of them, and fails with SQECS_LIMIT. */
SQECS_API sqecs_status sqecs_select(sqecs_world *world, const sqecs_select_desc *desc,
                                    size_t *count);

/* Saves a view as a snapshot. Any thread may call this. On failure, the reason is written to
 * `message`, which may be NULL. */
SQECS_API sqecs_status sqecs_view_save(const sqecs_view *view, const char *path, char *message,
                                       size_t message_size);

#ifdef __cplusplus
}
#endif

#endif
