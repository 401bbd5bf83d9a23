/* Holding a table USING query that came from a file to the rules that SQLite has for a view. */
#ifndef SQE_QUERY_GUARD_H
#define SQE_QUERY_GUARD_H

#include "connection/connection.h"

#define SQE_QUERY_MODULE "query"

/* Whether the statement, as SQLite keeps it, creates a virtual table of that module. */
bool sqe_module_is(const char *definition, const char *module);

/* Refuses a SELECT from a file that names what a view there could not use. SQLite's own guards
 * don't cover SQL that we prepare. */
sqecs_status sqe_query_guard(sqe_connection *connection, const char *sql);

#endif
