/* What the tables share that are for the extension's own use, such as the coordinator. */
#ifndef SQE_HIDDEN_H
#define SQE_HIDDEN_H

#include "connection.h"

typedef struct sqe_hidden_table {
    sqlite3_vtab base;
    sqe_connection *connection;
} sqe_hidden_table;

/* Declares the columns, and makes the table. sqe_hidden_connect declares one that is unused. */
int sqe_hidden_declare(sqlite3 *db, sqe_connection *connection, const char *declaration,
                       sqlite3_vtab **table);
int sqe_hidden_connect(sqlite3 *db, void *connection, int count, const char *const *arguments,
                       sqlite3_vtab **table, char **message);
int sqe_hidden_disconnect(sqlite3_vtab *table);
int sqe_hidden_plan(sqlite3_vtab *table, sqlite3_index_info *info);

/* Always refuses. */
int sqe_hidden_open(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor);

static inline sqe_connection *sqe_hidden_connection(sqlite3_vtab *table)
{
    return ((sqe_hidden_table *)table)->connection;
}

#endif
