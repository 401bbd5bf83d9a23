#include "connection/internal_table.h"

int sqe_internal_declare(sqlite3 *db, sqe_connection *connection, const char *declaration,
                         sqlite3_vtab **table)
{
    int code = sqlite3_declare_vtab(db, declaration);
    if (code != SQLITE_OK)
        return code;
    sqlite3_vtab_config(db, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
    sqlite3_vtab_config(db, SQLITE_VTAB_DIRECTONLY);
    sqe_internal_table *made = sqlite3_malloc(sizeof *made);
    if (!made)
        return SQLITE_NOMEM;
    *made = (sqe_internal_table){.connection = sqe_connection_hold(connection)};
    *table = &made->base;
    return SQLITE_OK;
}

int sqe_internal_connect(sqlite3 *db, void *connection, int count, const char *const *arguments,
                         sqlite3_vtab **table, char **message)
{
    (void)count;
    (void)arguments;
    (void)message;
    return sqe_internal_declare(db, connection, "CREATE TABLE x(unused)", table);
}

int sqe_internal_disconnect(sqlite3_vtab *table)
{
    sqe_connection_release(sqe_internal_connection(table));
    sqlite3_free(table->zErrMsg);
    sqlite3_free(table);
    return SQLITE_OK;
}

int sqe_internal_plan(sqlite3_vtab *table, sqlite3_index_info *info)
{
    (void)table;
    info->estimatedCost = 1;
    return SQLITE_OK;
}

int sqe_internal_open(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor)
{
    (void)cursor;
    sqecs_world *world = sqe_internal_connection(table)->world;
    return sqe_report(
        world, &table->zErrMsg,
        SQE_REFUSE(world, SQECS_INVALID, "this table is for the extension's own use"));
}
