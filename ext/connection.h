/* A SQL connection and its world. */
#ifndef SQE_CONNECTION_H
#define SQE_CONNECTION_H

#include "sqlite_api.h"
#include "world/component.h"
#include "world/host.h"

typedef struct sqe_connection sqe_connection;
typedef struct sqe_host_store sqe_host_store;
typedef struct sqe_sql_program sqe_sql_program;
typedef struct sqe_binding sqe_binding;
typedef struct sqe_request sqe_request;
struct sqe_workspace;

typedef struct sqe_cached_statement {
    const char *sql;
    sqlite3_stmt *statement;
    bool borrowed;
} sqe_cached_statement;

/* An INSERT that has spawned and not yet ended: cursors that it opens later take its age. */
typedef struct sqe_spawning {
    bool active;
    uint64_t age;
    sqlite3_int64 total_changes; /* SQLite moves this on when the statement ends */
} sqe_spawning;

/* What SQL that is not trusted may still spend in one tick of one call. */
typedef struct sqe_allowance {
    int64_t tick;
    uint64_t request;
    int64_t steps;
    uint64_t world_bytes; /* to which the world may grow */
    bool counting;        /* a statement is running, for which the rest holds */
    uint32_t checks;
    double deadline;
    int64_t most_bytes;  /* 0 until memory was first measured */
    double next_measure; /* of the process's memory */
} sqe_allowance;

/* What tells one opening of the main database from the next. */
typedef struct sqe_main_file {
    uint64_t opening; /* counts them from 1; 0 before the first look */
    const sqlite3_file *file;
    bool is_memdb;
    sqlite3_int64 size_limit; /* of a memdb, as we left it */
} sqe_main_file;

struct sqe_connection {
    sqlite3 *db;
    sqecs_world *world;
    size_t holders; /* modules, functions and tables: SQLite ends them in no fixed order */

    /* A sandbox is a private connection on another's world, for SQL that is not trusted. */
    sqe_connection *sandbox_of;
    sqe_connection *sandbox;  /* the host's newest, or NULL */
    uint64_t sandbox_catalog; /* the catalog_version whose tables a sandbox has */
    sqe_allowance allowance;  /* of a sandbox */

    SQE_ARRAY(sqe_cached_statement) statements;
    bool sentinel_connected;
    uint64_t schema_epoch;     /* moves on when a name may have come to mean something else */
    sqe_sql_program *programs; /* those that hold statements, linked */
    sqe_program *noting;       /* being prepared: the planner adds the events that it reads */
    struct sqe_workspace *spare_workspaces; /* the native executor's */
    uint64_t unpolled_operations;           /* that it has done */
    bool has_own_series;
    sqe_binding *bindings; /* of our functions, linked */

    bool joined; /* the journal follows the SQL transaction */
    sqe_mark transaction;
    SQE_ARRAY(sqe_mark) savepoints;
    sqe_request *request; /* on its way to the coordinator */
    size_t requests_running;
    uint64_t requests_made; /* that were not inside another */
    sqe_spawning spawning;

    bool mirroring; /* DDL that follows the catalog is running, and must leave the catalog alone */
    sqe_host_store *store;
    sqe_main_file main_file;

    /* Reads the JSON of ecs_spawn, on a private connection; NULL until it is first needed. */
    sqlite3_stmt *json_reader;
};

/* Makes a connection, with one hold, that has our functions and tables. It takes over the world,
 * also on failure, unless it is a sandbox. Gives a SQLite result code. */
int sqe_connection_create(sqlite3 *db, sqecs_world *world, sqe_connection *sandbox_of,
                          sqe_connection **connection);

static inline sqe_connection *sqe_connection_hold(sqe_connection *connection)
{
    connection->holders++;
    return connection;
}

/* The last release frees the connection and, unless it is a sandbox, the world. */
void sqe_connection_release(void *connection);

/* Gives the host's connection of a world, or refuses `what` for a world that has none. */
sqecs_status sqe_connection_of(sqecs_world *world, const char *what, sqe_connection **connection);

/* sqe_host_refresh, unless this is a sandbox. */
sqecs_status sqe_connection_refresh(sqe_connection *connection);

/* Registers the tables that exist without a declaration, or puts new ones in their place. */
int sqe_connection_register_eponymous(sqe_connection *connection);

/* reopening.c: notices sqlite3_deserialize. Comes before any of our statements is prepared. */
sqecs_status sqe_connection_follow_file(sqe_connection *connection);

/* Registers a module whose client data is the connection. */
int sqe_module_register(sqe_connection *connection, const char *name, const sqlite3_module *module);

/* hooks.c: what the world asks of its connection. */
extern const sqe_host sqe_connection_hooks;

/* ---- errors.c ---- */

/* SQECS_OK for SQLITE_OK, SQLITE_ROW and SQLITE_DONE. Otherwise copies the message of `db`. */
sqecs_status sqe_status_of(sqe_error *error, sqlite3 *db, int code);

/* The same, for the connection's own database and world. */
static inline sqecs_status sqe_sql_status(sqe_connection *connection, int code)
{
    return sqe_status_of(&connection->world->error, connection->db, code);
}

/* The SQLite result code for a status. */
int sqe_code_of(const sqecs_world *world, sqecs_status status);

/* Ends a virtual-table method: on failure, puts the world's message in `*message`. */
int sqe_report(const sqecs_world *world, char **message, sqecs_status status);

/* Ends a SQL function that failed, with the world's message. */
void sqe_report_to_caller(sqlite3_context *context, const sqecs_world *world, sqecs_status status);

/* For a failed allocation of SQLite's. */
sqecs_status sqe_out_of_memory(sqe_error *error);

/* ---- statements.c ---- */

/* Prepares `sql`, or takes it from the cache, where the address of the text is the key: pass a
 * string that lives for ever. Calls may nest. */
sqecs_status sqe_statement_borrow(sqe_connection *connection, const char *sql,
                                  sqlite3_stmt **statement);

/* Formats as sqlite3_mprintf does, and prepares a statement that the caller finalizes. */
sqecs_status sqe_statement_format(sqe_connection *connection, sqlite3_stmt **statement,
                                  const char *format, ...);

/* Resets it and clears its bindings. Ignores NULL. */
void sqe_statement_return(sqe_connection *connection, sqlite3_stmt *statement);

/* Binds `text`, which is not copied, as ?1, and steps once. Gives the result code. */
int sqe_statement_start(sqlite3_stmt *statement, const char *text);

/* Steps a statement to its end, and gives the last result code. With PRAGMA count_changes even a
 * write gives a row, and commits only after it. */
int sqe_statement_finish(sqlite3_stmt *statement);

/* Runs a cached statement that has no parameters to its end. */
sqecs_status sqe_statement_run(sqe_connection *connection, const char *sql);

/* Whether a cached query, with `text` as ?1, gives a row. */
sqecs_status sqe_statement_finds(sqe_connection *connection, const char *sql, const char *text,
                                 bool *found);

/* Formats as sqlite3_mprintf does, and runs the statements once. */
sqecs_status sqe_execute(sqe_error *error, sqlite3 *db, const char *format, ...);

/* Call before keeping any statement: sqlite3_close then has it finalized. */
sqecs_status sqe_sentinel_connect(sqe_connection *connection);
int sqe_sentinel_register(sqe_connection *connection);

/* Finalizes the cached statements that are not borrowed. */
void sqe_statements_forget(sqe_connection *connection);

/* The same, and the statements of programs that are not running. */
void sqe_statements_discard(sqe_connection *connection);

/* Moves schema_epoch on if SQLite had to prepare the statement again. */
void sqe_statement_note_schema(sqe_connection *connection, sqlite3_stmt *statement);

/* The same if `main` or `temp` has changed in any way. */
sqecs_status sqe_connection_note_schema(sqe_connection *connection);

/* Fails if sqlite3_interrupt was called, or the host's progress handler says so. */
sqecs_status sqe_connection_poll(sqe_connection *connection);

#endif
