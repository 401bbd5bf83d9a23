/* A SQL connection and its world. */
#ifndef SQE_CONNECTION_H
#define SQE_CONNECTION_H

#include "sqlite/errors.h"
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

/* An INSERT that has spawned and not yet ended: cursors that it opens later take its horizon. */
typedef struct sqe_spawning {
    bool active;
    uint64_t horizon;
    sqlite3_int64 total_changes; /* SQLite moves this on when the statement ends */
} sqe_spawning;

/* What SQL that is not trusted may still spend in one tick of one call. */
typedef struct sqe_budget {
    int64_t tick;
    uint64_t request;
    int64_t steps;
    uint64_t world_bytes; /* to which the world may grow */
    bool counting;        /* a statement is running, for which the rest holds */
    uint32_t checks;
    double deadline;
    int64_t most_bytes;  /* 0 until memory was first measured */
    double next_measure; /* of the process's memory */
} sqe_budget;

/* What tells one opening of the main database from the next. */
typedef struct sqe_main_file {
    uint64_t opening; /* counts them from 1; 0 before the first look */
    const sqlite3_file *file;
    bool is_memdb;
    sqlite3_int64 size_limit; /* of a memdb, as we left it */
} sqe_main_file;

/* What the lower layers need from the higher ones. ext/extension.c fills it in, so that no folder
 * has to include one above it. */
typedef struct sqe_extension {
    const struct sqe_host *world_hooks;
    /* Every SQL function and table function. Each list of groups ends with NULL. */
    const struct sqe_function *const *function_groups;
    const struct sqe_table_function *const *table_function_groups;

    /* Registers all functions and modules on a new connection. Gives a SQLite result code. */
    int (*register_all)(sqe_connection *connection);
    /* Registers again the tables that exist without a declaration, in place of the old ones. */
    int (*register_eponymous)(sqe_connection *connection);
    /* Finalizes the statements of the systems that are not running. */
    void (*discard_programs)(sqe_connection *connection);
    /* Frees what the higher layers keep in the connection, before the world is destroyed. */
    void (*close)(sqe_connection *connection);

    /* These keep the host database in step with the world. host/host.h describes them. */
    sqecs_status (*refresh)(sqe_connection *connection);
    sqecs_status (*transaction_begins)(sqe_connection *connection);
    sqecs_status (*write_back)(sqe_connection *connection);
    void (*transaction_ended)(sqe_connection *connection, bool committed);
} sqe_extension;

struct sqe_connection {
    const sqe_extension *extension;
    sqlite3 *db;
    sqecs_world *world;
    size_t holders; /* modules, functions and tables: SQLite ends them in no fixed order */

    /* A sandbox is a private connection on another's world, for SQL that is not trusted. */
    sqe_connection *sandbox_of;
    sqe_connection *sandbox;  /* the host's newest, or NULL */
    uint64_t sandbox_catalog; /* the catalog_version whose tables a sandbox has */
    sqe_budget budget;        /* of a sandbox */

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
int sqe_connection_create(const sqe_extension *extension, sqlite3 *db, sqecs_world *world,
                          sqe_connection *sandbox_of, sqe_connection **connection);

static inline sqe_connection *sqe_connection_hold(sqe_connection *connection)
{
    connection->holders++;
    return connection;
}

/* The last release frees the connection and, unless it is a sandbox, the world. */
void sqe_connection_release(void *connection);

/* Gives the host's connection of a world, or refuses `what` for a world that has none. */
sqecs_status sqe_connection_of(sqecs_world *world, const char *what, sqe_connection **connection);

/* Brings the world up to date with the host database, if another writer has changed that. Does
 * nothing on a sandbox. */
sqecs_status sqe_connection_refresh(sqe_connection *connection);

/* reopening.c: notices sqlite3_deserialize. Comes before any of our statements is prepared. */
sqecs_status sqe_connection_follow_file(sqe_connection *connection);

/* Registers a module whose client data is the connection. */
int sqe_module_register(sqe_connection *connection, const char *name, const sqlite3_module *module);

/* sqe_status_of, for the connection's own database and world. */
static inline sqecs_status sqe_sql_status(sqe_connection *connection, int code)
{
    return sqe_status_of(&connection->world->error, connection->db, code);
}

#endif
