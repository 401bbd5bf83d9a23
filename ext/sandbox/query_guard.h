/* Applies SQLite's rules for stored views to a query table (USING query) that is stored in a
 * file. */
#ifndef SQE_QUERY_GUARD_H
#define SQE_QUERY_GUARD_H

#include "connection/connection.h"
#include "views/text.h"

/* Returns whether `definition`, from sqlite_schema, creates a virtual table of that module. */
bool sqe_module_is(const char *definition, const char *module);

/* Fails if the SELECT names a function or table that a stored view may not use. SQLite's own checks
 * don't cover SQL that we prepare ourselves. */
sqecs_status sqe_query_guard(sqe_connection *connection, const char *sql);

/* Fails if the SQL has a name that the sandbox knows, but that reaches further on the host:
 * SQLite's own tables, and a built-in function that the host has replaced. */
sqecs_status sqe_guard_shared_names(sqe_connection *host, const char *sql);

#endif
