/* Virtual-table methods shared by the extension's internal tables, such as the coordinator. */
#ifndef SQE_INTERNAL_TABLE_H
#define SQE_INTERNAL_TABLE_H

#include "connection/connection.h"

typedef struct sqe_internal_table {
    sqlite3_vtab base;
    sqe_connection *connection;
} sqe_internal_table;

/* Declares the columns and allocates the table. sqe_internal_connect is an xConnect that does this
 * with one dummy column. */
int sqe_internal_declare(sqlite3 *db, sqe_connection *connection, const char *declaration,
                         sqlite3_vtab **table);
int sqe_internal_connect(sqlite3 *db, void *connection, int count, const char *const *arguments,
                         sqlite3_vtab **table, char **message);
int sqe_internal_disconnect(sqlite3_vtab *table);
int sqe_internal_plan(sqlite3_vtab *table, sqlite3_index_info *info);

/* An xOpen that always fails, since users may not read an internal table. */
int sqe_internal_open(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor);

static inline sqe_connection *sqe_internal_connection(sqlite3_vtab *table)
{
    return ((sqe_internal_table *)table)->connection;
}

#endif
