/* The native executor: SQL statements compiled to pipelines of vector operations.
 *
 *   text -> parse/ -> bind/ -> plan/, with expression/ -> operators/, which run kernels/
 *
 * SQLite has prepared each statement first, so it is valid. SQLite is also the oracle: where SQL
 * fixes a result, a run leaves the bits that the virtual tables would, or hands the statement back.
 * So the executor leaves it to SQLite to report a constraint error. */
#ifndef SQE_NATIVE_H
#define SQE_NATIVE_H

#include "native/common/host.h"
#include "schedule/schedule.h"

/* A compiled statement. It holds until the world's catalog_version changes. */
typedef struct sqe_compiled sqe_compiled;

/* Compiles one statement. If it is not one for the executor, succeeds with NULL, and `reason` tells
 * users why and what to write instead. A SELECT is compiled only if the host takes those. The text
 * and the host's context must outlast the result. */
sqecs_status sqe_native_compile(sqecs_world *world, const sqe_native_host *host, const char *sql,
                                size_t length, sqe_compiled **compiled, sqe_error *reason);

/* Ignores NULL. Safe after the statement's components were dropped. */
void sqe_native_free(sqe_compiled *compiled);

/* Whether SQLite does part of the work. */
bool sqe_native_is_mixed(const sqe_compiled *compiled);

/* Whether it was written as a SELECT. */
bool sqe_native_is_select(const sqe_compiled *compiled);

/* The plan for the world as it is now, as a tree with a line for each operator. Free the text with
 * sqe_free. */
sqecs_status sqe_native_describe(sqe_compiled *compiled, char **text);

/* NULL for any other statement. */
const sqe_host_insert *sqe_native_host_insert(const sqe_compiled *compiled);

/* Runs the statement with the parameters of `world->running`, and adds to `*rows` what
 * sqlite3_changes would give. If a row needs SQLite (an overflow, a constraint error), it changes
 * nothing and sets `*done` to false. After a failure, the caller rolls back the mark that is open.
 */
sqecs_status sqe_native_run(sqe_compiled *compiled, bool *done, int64_t *rows);

/* Whether it can also run in the three stages of sqe_stages, and then what it touches. */
bool sqe_native_read_write_set(const sqe_compiled *compiled, sqe_read_write_set *read_write_set);

/* Those stages. `done` and `rows` are as for sqe_native_run; with NULL `rows` it only cleans up. */
sqecs_status sqe_native_begin(sqe_compiled *compiled, size_t *items);
void sqe_native_work(sqe_compiled *compiled, size_t item, uint32_t worker);
sqecs_status sqe_native_end(sqe_compiled *compiled, bool *done, int64_t *rows);

/* Whether the executor reads a table of ours itself that is no component. */
bool sqe_native_knows_table(const char *name);

/* Frees the memory that runs have left for later ones. */
void sqe_workspaces_free(sqe_memory *memory, sqe_workspace **spare);

#endif
