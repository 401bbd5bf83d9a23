/* SQL functions. Each is one row of a table and one small function. */
#ifndef SQE_FUNCTIONS_H
#define SQE_FUNCTIONS_H

#include "connection.h"
#include "values.h"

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
    sqe_help help;
} sqe_function;

/* Each ends with a row that has no name. */
extern const sqe_function sqe_entity_functions[];
extern const sqe_function sqe_json_functions[];
extern const sqe_function sqe_system_functions[];
extern const sqe_function sqe_math_functions[];
extern const sqe_function sqe_setting_functions[];
extern const sqe_function sqe_snapshot_functions[];
extern const sqe_function sqe_history_functions[];
extern const sqe_function sqe_host_functions[];

/* All of those, then NULL. */
extern const sqe_function *const sqe_function_groups[];

int sqe_functions_register(sqe_connection *connection);

/* NULL if the function is not one of ours. */
const sqe_function *sqe_function_find(const char *name);

/* Whether the host has not put another in its place. */
bool sqe_function_is_in_place(const sqe_connection *connection, const sqe_function *function);

/* constraints.c: refuses if a table of `main` or of an attached database calls the function. */
sqecs_status sqe_constraints_forbid(sqe_connection *connection, const char *function);

/* json.c: the entity's component after `previous`, which may be NULL, in order of name. Unlike ids,
 * names don't depend on the order in which tables were made. */
const sqe_component *sqe_component_after(const sqecs_world *world, uint32_t index,
                                         const sqe_component *previous);

/* json_spawn.c: spawns from a template, or NULL, with the values of a JSON object. */
sqecs_status sqe_json_spawn(sqe_connection *connection, sqe_component *kind, sqlite3_value *json,
                            sqecs_entity *entity);

/* Frees what that keeps for the next call. */
void sqe_json_reader_close(sqe_connection *connection);

#endif
