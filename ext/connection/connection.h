/* The extension's state for one SQLite connection, including its world. */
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

/* The state of an INSERT that has spawned an entity and is still running. Cursors that it opens
 * later reuse its horizon, so that it never reads the entities that it spawned. */
typedef struct sqe_spawning {
    bool active;
    uint64_t horizon;
    sqlite3_int64 total_changes; /* the connection's count, which changes when the INSERT ends */
} sqe_spawning;

/* Tells the statement that last wrote a row of a traced world from the next one, which sees another
 * count of changes if that one succeeded, and another count of rollbacks if it failed. */
typedef struct sqe_traced_statement {
    bool has_written;
    sqlite3_int64 total_changes;
    uint64_t rollbacks;
} sqe_traced_statement;

/* The time and memory that untrusted SQL may still use. It is renewed for each tick and for each
 * outermost request to the coordinator. */
typedef struct sqe_budget {
    int64_t tick;
    uint64_t request;
    int64_t steps;
    uint64_t world_bytes; /* the size to which the world may grow */
    bool counting;        /* a statement is running and is charged to the budget */
    uint32_t checks;
    double deadline;
    int64_t max_working_bytes; /* the limit on working memory; 0 until memory is first measured */
    double next_memory_check;  /* when to measure the process's memory again */
} sqe_budget;

/* Identifies the file behind the main database, to detect that sqlite3_deserialize replaced it. */
typedef struct sqe_main_file {
    uint64_t open_count; /* how many files `main` has had; 0 before the first check */
    const sqlite3_file *file;
    bool is_memdb;
    sqlite3_int64 size_limit; /* a memdb's size limit, as reopening.c set it */
} sqe_main_file;

/* What the lower layers need from the higher ones. ext/extension.c fills it in, so that no folder
 * has to include one above it. */
typedef struct sqe_extension {
    /* Its connections are consoles: sandboxes for a page's SQL, which may also edit the systems and
     * call the functions that have `in_console`. */
    bool is_console;
    const struct sqe_host *world_hooks;
    /* Every SQL function and table function. Each list of groups ends with NULL. */
    const struct sqe_function *const *function_groups;
    const struct sqe_table_function *const *table_function_groups;

    /* Registers all functions and modules on a new connection. Returns a SQLite result code. */
    int (*register_all)(sqe_connection *connection);
    /* Registers the eponymous virtual tables again, replacing the old modules. */
    int (*register_eponymous)(sqe_connection *connection);
    /* Finalizes the statements of the systems that are not running. */
    void (*discard_programs)(sqe_connection *connection);
    /* Frees what the higher layers keep in the connection, before the world is destroyed. */
    void (*close)(sqe_connection *connection);

    /* The hooks that synchronise the host database and the world. host/host.h describes them. */
    sqecs_status (*refresh)(sqe_connection *connection);
    sqecs_status (*transaction_begins)(sqe_connection *connection);
    sqecs_status (*write_back)(sqe_connection *connection);
    void (*transaction_ended)(sqe_connection *connection, bool committed);
} sqe_extension;

/* A page's request, while it runs. ext/console fills it in. */
typedef struct sqe_page_request {
    const sqe_extension *console_extension;
    /* Fails with SQECS_LIMIT once the request is to stop. It is called very often. */
    sqecs_status (*check)(void *context);
    void *context;
} sqe_page_request;

struct sqe_connection {
    const sqe_extension *extension;
    sqlite3 *db;
    sqecs_world *world;
    /* The reference count. Modules, functions and tables each hold a reference, because SQLite
     * destroys them in no fixed order. */
    size_t reference_count;

    /* A sandbox is a private connection that runs untrusted SQL on another connection's world. In a
     * sandbox, this is that other connection; otherwise it is NULL. */
    sqe_connection *sandbox_of;
    sqe_connection *sandbox;              /* this connection's newest sandbox, or NULL */
    uint64_t sandbox_catalog;             /* in a sandbox: the version of its tables and views */
    sqe_budget budget;                    /* in a sandbox: what its SQL may still use */
    const sqe_page_request *page_request; /* outside a sandbox: the one that is running, or NULL */

    SQE_ARRAY(sqe_cached_statement) statements;
    bool sentinel_connected;
    uint64_t schema_epoch;     /* incremented when a name in SQL may have changed its meaning */
    sqe_sql_program *programs; /* a linked list of the programs that hold prepared statements */
    /* The program being prepared, or NULL. The planner records in it the events that it reads. */
    sqe_program *program_being_prepared;
    struct sqe_workspace *spare_workspaces; /* the native executor's, kept for reuse */
    uint64_t unpolled_operations;           /* native operations since the last interrupt check */
    /* Whether generate_series is the extension's own implementation. */
    bool has_own_series;
    sqe_binding *bindings; /* a linked list of the registered SQL functions */

    bool joined; /* the coordinator is part of the open SQL transaction */
    /* The journal's marks for the start of the SQL transaction and for each open savepoint. */
    sqe_mark transaction;
    SQE_ARRAY(sqe_mark) savepoints;
    sqe_request *request; /* the request that the coordinator's xUpdate is about to run */
    size_t requests_running;
    size_t packs_running;
    uint64_t requests_made; /* how many outermost requests there have been */
    sqe_spawning spawning;
    sqe_traced_statement traced;

    /* The extension is running DDL to match a change that the catalog already has, so xCreate and
     * xDestroy must leave the catalog alone. */
    bool syncing_schema;
    sqe_component *being_dropped; /* if that DDL is a DROP: the component that the table had */
    /* A SELECT is being prepared only to learn its columns, so the gates of views let it pass. */
    bool is_describing;
    sqe_host_store *store;
    sqe_main_file main_file;

    /* Parses the JSON argument of ecs_spawn, on a private connection. NULL until first needed. */
    sqlite3_stmt *json_reader;
};

/* Creates a connection with one reference, and registers the extension's functions and tables on
 * `db`. Unless it is a sandbox, it takes ownership of the world, even on failure. Returns a SQLite
 * result code. */
int sqe_connection_create(const sqe_extension *extension, sqlite3 *db, sqecs_world *world,
                          sqe_connection *sandbox_of, sqe_connection **connection);

static inline sqe_connection *sqe_connection_hold(sqe_connection *connection)
{
    connection->reference_count++;
    return connection;
}

/* The last release frees the connection and, unless it is a sandbox, the world. */
void sqe_connection_release(void *connection);

/* Returns the connection that owns a world. Fails if there is none, naming the operation `what`. */
sqecs_status sqe_connection_of(sqecs_world *world, const char *what, sqe_connection **connection);

/* Fails if the connection runs a page's request, and that is to stop. */
static inline sqecs_status sqe_connection_check_page_request(const sqe_connection *host)
{
    return host->page_request ? host->page_request->check(host->page_request->context) : SQECS_OK;
}

/* Brings the world up to date with the host database, if another writer has changed that. Does
 * nothing on a sandbox. */
sqecs_status sqe_connection_refresh(sqe_connection *connection);

/* reopening.c: detects that sqlite3_deserialize has replaced the main database, and recovers from
 * it. Call it before preparing any of the extension's statements. */
sqecs_status sqe_connection_detect_reopen(sqe_connection *connection);

/* Registers a module whose client data is the connection. */
int sqe_module_register(sqe_connection *connection, const char *name, const sqlite3_module *module);

/* Calls sqe_status_of with the connection's own database and its world's error. */
static inline sqecs_status sqe_sql_status(sqe_connection *connection, int code)
{
    return sqe_status_of(&connection->world->error, connection->db, code);
}

#endif
