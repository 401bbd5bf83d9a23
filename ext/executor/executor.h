/* The hooks through which the native executor uses SQLite while it compiles and runs a statement.
 * sqe_native_host, in native/common/host.h, describes each hook. */
#ifndef SQE_EXECUTOR_H
#define SQE_EXECUTOR_H

#include "connection/connection.h"
#include "native/native.h"
#include "sqlite/value_list.h"

/* The `context` argument of every hook. */
typedef struct sqe_executor {
    sqe_connection *connection; /* the connection on which the statements run */
    sqe_value_list *delivered;  /* receives the result rows of the current run */
    sqe_packing *packing;       /* if set, receives them instead */
    sqe_bound_values values;
    uint64_t operations; /* the work that the current run has charged so far */
} sqe_executor;

sqe_native_host sqe_executor_hooks(sqe_executor *executor);

/* ---- tables.c and functions.c: the hooks that resolve names ---- */

sqecs_status sqe_executor_find_table(void *executor, const char *schema, const char *name,
                                     sqe_arena *arena, sqe_resolved_table *resolved);
sqecs_status sqe_executor_find_function(void *executor, const char *name, size_t arguments,
                                        sqe_function_kind *kind);

/* ---- probes.c: questions that are answered by preparing a test statement ---- */

sqecs_status sqe_executor_ignores(void *executor, sqe_access access, const char *table,
                                  const char *const *columns, size_t count, bool *ignored);
sqecs_status sqe_executor_searches(void *executor, const char *sql, bool *does);

/* Sets `*ignored` if the host's authorizer makes SQLite replace calls of the function with NULL. */
sqecs_status sqe_function_is_ignored(sqe_connection *connection, const char *name, size_t arguments,
                                     bool *ignored);

/* ---- insert.c ---- */

/* Registers ecs_delivered, the internal table from which an INSERT selects a run's result rows. */
int sqe_delivered_register(sqe_connection *connection);

sqecs_status sqe_host_insert_prepare(sqe_connection *connection, const sqe_host_insert *insert,
                                     sqlite3_stmt **statement);

/* Runs a statement from sqe_host_insert_prepare on the `delivered` rows. Adds the number of rows
 * inserted to `*rows`. */
sqecs_status sqe_host_insert_run(const sqe_executor *executor, sqlite3_stmt *statement,
                                 const sqe_value_list *delivered, size_t column_count,
                                 int64_t *rows);

/* ---- parameters.c ---- */

/* Binds whichever of :dt, :tick, :time and the executor's values the statement uses. */
sqecs_status sqe_parameters_bind(const sqe_executor *executor, sqlite3_stmt *statement);

/* Fails if the statement has any other parameter. */
sqecs_status sqe_parameters_check(const sqe_executor *executor, sqlite3_stmt *statement);

/* Returns the SQL with each ?N and ? renamed for sqe_bound_value_named. Fails if one is beyond the
 * `count` values. Free `*renamed` with sqlite3_free. */
sqecs_status sqe_parameters_rename(sqe_connection *connection, const char *sql, size_t count,
                                   char **renamed);

#endif
