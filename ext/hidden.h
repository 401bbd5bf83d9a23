/* What the coordinator and the sentinel share: tables that exist only for their callbacks. */
#ifndef SQE_HIDDEN_H
#define SQE_HIDDEN_H

#include "connection.h"

typedef struct sqe_hidden_table {
    sqlite3_vtab base;
    sqe_connection *connection;
} sqe_hidden_table;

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
