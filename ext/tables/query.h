/* USING query(SELECT ...): a read-only view that runs on the native executor. */
#ifndef SQE_QUERY_TABLE_H
#define SQE_QUERY_TABLE_H

#include "connection.h"

#define SQE_QUERY_MODULE "query"

int sqe_query_register(sqe_connection *connection);

/* ---- query_guard.c ---- */

/* Whether the statement, as SQLite keeps it, creates a virtual table of that module. */
bool sqe_module_is(const char *definition, const char *module);

/* Refuses a SELECT from a file that names what a view there could not use. SQLite's own guards
 * don't cover SQL that we prepare. */
sqecs_status sqe_query_guard(sqe_connection *connection, const char *sql);

#endif
