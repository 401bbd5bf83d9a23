/* SQLite's side of the native executor: what it asks while it compiles and runs a statement. */
#ifndef SQE_EXECUTOR_H
#define SQE_EXECUTOR_H

#include "connection/connection.h"
#include "native/native.h"
#include "sqlite/value_list.h"

/* The context of the executor's hooks. */
typedef struct sqe_executor {
    sqe_connection *connection; /* on which the statements run */
    sqe_value_list *delivered;  /* takes the rows of the run in progress */
    uint64_t operations;        /* that it has charged */
} sqe_executor;

sqe_native_host sqe_executor_hooks(sqe_executor *executor);

/* ---- tables.c and functions.c: as the hooks of the same names ---- */

sqecs_status sqe_executor_find_table(void *executor, const char *schema, const char *name,
                                     sqe_arena *arena, sqe_resolved_table *meaning);
sqecs_status sqe_executor_find_function(void *executor, const char *name, size_t arguments,
                                        sqe_function_kind *kind);

/* ---- probes.c: what only preparing a statement can tell ---- */

sqecs_status sqe_executor_ignores(void *executor, sqe_access access, const char *table,
                                  const char *const *columns, size_t count, bool *ignored);
sqecs_status sqe_executor_searches(void *executor, const char *sql, bool *does);

/* Whether the host's authorizer has SQLite take NULL for calls of the function. */
sqecs_status sqe_function_is_ignored(sqe_connection *connection, const char *name, size_t arguments,
                                     bool *ignored);

/* ---- insert.c ---- */

/* The hidden table from which one INSERT takes all the rows that a run has delivered. */
int sqe_delivered_register(sqe_connection *connection);

sqecs_status sqe_host_insert_prepare(sqe_connection *connection, const sqe_host_insert *insert,
                                     sqlite3_stmt **statement);

/* Adds to `*rows` those that it inserted. */
sqecs_status sqe_host_insert_run(sqe_connection *connection, sqlite3_stmt *statement,
                                 const sqe_value_list *delivered, size_t column_count,
                                 int64_t *rows);

/* ---- hooks.c ---- */

/* Binds :dt, :tick and :time, wherever the statement has them. */
void sqe_parameters_bind(const sqecs_world *world, sqlite3_stmt *statement);

sqe_parameter sqe_parameter_of(sqlite3_stmt *statement, int number);

#endif
