/* The native executor: SQL statements compiled to pipelines of vector operations.
 *
 *   text -> parse/ -> bind/ -> plan/, with expression/ -> operators/, which run kernels/
 *
 * SQLite has prepared each statement first, so it is valid. Where SQL defines the result, a run
 * either produces the same bits as the virtual tables would, or changes nothing and hands the
 * statement back for SQLite to run. That is also how constraint errors get reported. */
#ifndef SQE_NATIVE_H
#define SQE_NATIVE_H

#include "native/common/host.h"
#include "schedule/schedule.h"

/* A compiled statement. It is valid until the world's catalog_version changes. */
typedef struct sqe_compiled sqe_compiled;

/* Compiles one statement. If the executor does not support it, succeeds with `*compiled` NULL, and
 * `reason` tells users why and what to write instead. A SELECT is compiled only if the host has
 * `wants_select_rows`. `sql` and the host's context must outlive the compiled statement. */
sqecs_status sqe_native_compile(sqecs_world *world, const sqe_native_host *host, const char *sql,
                                size_t length, sqe_compiled **compiled, sqe_error *reason);

/* Ignores NULL. Safe after the statement's components were dropped. */
void sqe_native_free(sqe_compiled *compiled);

/* Whether the plan calls on SQLite for part of the work. */
bool sqe_native_is_mixed(const sqe_compiled *compiled);

/* Whether the statement was written as a SELECT, which includes SELECT ecs_destroy(...). */
bool sqe_native_is_select(const sqe_compiled *compiled);

/* Describes the plan for the world's present state, as a tree with a line for each operator. Free
 * the text with sqe_free. */
sqecs_status sqe_native_describe(sqe_compiled *compiled, char **text);

/* Returns NULL unless the statement is an INSERT into a table of the host. */
const sqe_host_insert *sqe_native_host_insert(const sqe_compiled *compiled);

/* Runs the statement with the parameters of `world->running`, and adds to `*rows` what
 * sqlite3_changes would return. If a row needs SQLite (an overflow, a constraint error), changes
 * nothing and sets `*done` to false. After a failure, the caller must roll back its open mark. */
sqecs_status sqe_native_run(sqe_compiled *compiled, bool *done, int64_t *rows);

/* Returns whether the statement can run in the three stages of sqe_stages. If so, `*read_write_set`
 * lists the components that it reads and writes. */
bool sqe_native_read_write_set(const sqe_compiled *compiled, sqe_read_write_set *read_write_set);

/* The three stages of sqe_stages. `done` and `rows` are as for sqe_native_run. If `rows` is NULL,
 * sqe_native_end only cleans up. */
sqecs_status sqe_native_begin(sqe_compiled *compiled, size_t *items);
void sqe_native_work(sqe_compiled *compiled, size_t item, uint32_t worker);
sqecs_status sqe_native_end(sqe_compiled *compiled, bool *done, int64_t *rows);

/* Whether `name` is a built-in table or table function that the executor reads without SQLite. */
bool sqe_native_reads_builtin_table(const char *name);

/* Frees a list of the workspaces that finished runs have left for reuse. */
void sqe_workspaces_free(sqe_memory *memory, sqe_workspace **spare);

/* Frees those of the list that hold far more than the runs since the last call needed. */
void sqe_workspaces_tidy(sqe_memory *memory, sqe_workspace **spare);

#endif
