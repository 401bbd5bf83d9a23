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

typedef enum sqe_effect {
    SQE_PURE,       /* the result follows from the arguments */
    SQE_ON_ITS_OWN, /* refreshes the world, or joins the transaction, only if it needs to */
    SQE_READS,      /* changes nothing that a transaction covers */
    SQE_RESCUES,    /* the same, also when the database's tables no longer fit the world's rows */
    SQE_CHANGES,    /* runs in sqe_transaction_change */
    SQE_RUNS_SQL    /* runs in sqe_transaction_atomically */
} sqe_effect;

typedef enum sqe_reach {
    SQE_ANYWHERE,
    SQE_HOST_ONLY, /* not from a view, a trigger, or SQL that is not trusted */
    SQE_GUARDED    /* nor from a constraint, as it reaches files or trust */
} sqe_reach;

typedef struct sqe_function {
    const char *name;
    int min_arguments, max_arguments;
    sqe_effect effect;
    sqe_reach reach;
    /* Sets the result, or fails; the function's name is then put before the world's message. */
    sqecs_status (*run)(sqe_call *call);
    bool returns_json; /* with the subtype that marks it as JSON */
    sqe_help help;
} sqe_function;

int sqe_functions_register(sqe_connection *connection);

/* NULL if the function is not one of ours. */
const sqe_function *sqe_function_find(const sqe_connection *connection, const char *name);

/* Whether the host has not put another in its place. */
bool sqe_function_is_in_place(const sqe_connection *connection, const sqe_function *function);

/* constraints.c: refuses if a table of `main` or of an attached database calls the function. */
sqecs_status sqe_constraints_forbid(sqe_connection *connection, const char *function);

#endif
