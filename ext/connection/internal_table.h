/* What the tables share that are for the extension's own use, such as the coordinator. */
#ifndef SQE_INTERNAL_TABLE_H
#define SQE_INTERNAL_TABLE_H

#include "connection/connection.h"

typedef struct sqe_internal_table {
    sqlite3_vtab base;
    sqe_connection *connection;
} sqe_internal_table;

/* Declares the columns, and makes the table. sqe_internal_connect declares one that is unused. */
int sqe_internal_declare(sqlite3 *db, sqe_connection *connection, const char *declaration,
                         sqlite3_vtab **table);
int sqe_internal_connect(sqlite3 *db, void *connection, int count, const char *const *arguments,
                         sqlite3_vtab **table, char **message);
int sqe_internal_disconnect(sqlite3_vtab *table);
int sqe_internal_plan(sqlite3_vtab *table, sqlite3_index_info *info);

/* Always refuses. */
int sqe_internal_open(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor);

static inline sqe_connection *sqe_internal_connection(sqlite3_vtab *table)
{
    return ((sqe_internal_table *)table)->connection;
}

#endif
