/* How a SQL function is described, registered and called. The functions themselves are in
 * ext/functions: each is one sqe_function and one small C function. */
#ifndef SQE_FUNCTION_H
#define SQE_FUNCTION_H

#include "connection/connection.h"
#include "sqlite/values.h"

/* A row of ecs_help. The tests run each example, in order, on one world. */
typedef struct sqe_help {
    const char *usage;
    const char *summary;
    const char *example;
} sqe_help;

typedef struct sqe_call {
    sqe_connection *connection;
    sqecs_world *world;
    sqlite3_context *context;
    int count;
    sqlite3_value **arguments;
} sqe_call;

/* What a function does to the world, which decides how a call to it is wrapped. */
typedef enum sqe_effect {
    SQE_PURE,         /* the result depends only on the arguments */
    SQE_SELF_MANAGED, /* refreshes the world or joins the transaction itself, if it needs to */
    SQE_READS,        /* runs after a refresh; changes nothing that a transaction covers */
    /* Like SQE_READS, but also runs if the world has rows that the host database's tables no longer
     * fit, so that the user can still save those rows. */
    SQE_READS_DIVERGED,
    SQE_CHANGES, /* runs in sqe_transaction_change */
    SQE_RUNS_SQL /* runs in sqe_transaction_atomically */
} sqe_effect;

/* Which SQL may call a function. */
typedef enum sqe_function_scope {
    SQE_ANYWHERE,
    SQE_HOST_ONLY, /* not from a view, a trigger or the sandbox */
    /* Like SQE_HOST_ONLY, and not from a CHECK constraint either. This is for the functions that
     * can access files or grant trust. */
    SQE_GUARDED
} sqe_function_scope;

typedef struct sqe_function {
    const char *name;
    int min_arguments, max_arguments;
    bool takes_values; /* any number of arguments may follow those */
    sqe_effect effect;
    sqe_function_scope scope;
    bool in_console; /* a page may call it, whatever its scope */
    /* Sets the SQL result, or fails. The caller prefixes the error with the function's name. */
    sqecs_status (*run)(sqe_call *call);
    bool returns_json; /* the result has SQLite's JSON subtype */
    sqe_help help;
} sqe_function;

int sqe_functions_register(sqe_connection *connection);

/* Whether SQL on this connection, which may be a sandbox, has the function. */
static inline bool sqe_function_is_offered(const sqe_connection *connection,
                                           const sqe_function *function)
{
    return function->scope == SQE_ANYWHERE || !connection->sandbox_of ||
           (function->in_console && connection->extension->is_console);
}

/* Returns the extension's function of that name, or NULL. */
const sqe_function *sqe_function_find(const sqe_connection *connection, const char *name);

/* Returns false if the host has replaced the function with its own, for any number of arguments. */
bool sqe_function_is_registered(const sqe_connection *connection, const sqe_function *function);

/* constraints.c: fails if a CHECK constraint in `main` or an attached database calls `function`. */
sqecs_status sqe_require_no_constraint_calls(sqe_connection *connection, const char *function);

#endif
