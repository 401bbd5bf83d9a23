#include "registry/function.h"

#include "base/text.h"
#include "connection/transaction.h"
#include "host/host.h"

/* From 3.45: the function may set a subtype. Older versions ignore it. */
#ifndef SQLITE_RESULT_SUBTYPE
#define SQLITE_RESULT_SUBTYPE 0x001000000
#endif

/* One function on one connection. SQLite holds it once for each number of arguments. */
struct sqe_binding {
    sqe_connection *connection;
    const sqe_function *function;
    int holders;
    sqe_binding *next;
};

static sqecs_status run_function(sqecs_world *world, void *call_pointer)
{
    (void)world;
    sqe_call *call = call_pointer;
    const sqe_binding *binding = sqlite3_user_data(call->context);
    if (binding->function->reach == SQE_GUARDED)
        SQE_TRY(sqe_constraints_forbid(call->connection, binding->function->name));
    return binding->function->run(call);
}

/* A change takes the write lock before it reads anything. Inside BEGIN, a read lock would outlast a
 * refusal, and keep both the other writer and a second try from succeeding. */
static sqecs_status run_with_effect(const sqe_function *function, sqe_call *call)
{
    if (function->effect == SQE_CHANGES)
        return sqe_transaction_change(call->connection, run_function, call);
    if (function->effect == SQE_RUNS_SQL)
        return sqe_transaction_atomically(call->connection, run_function, call);
    if (function->effect == SQE_READS)
        SQE_TRY(sqe_connection_refresh(call->connection));
    if (function->effect == SQE_RESCUES)
        SQE_TRY(sqe_host_refresh_unless_diverged(call->connection));
    return run_function(call->world, call);
}

static void call_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const sqe_binding *binding = sqlite3_user_data(context);
    sqecs_world *world = binding->connection->world;
    sqe_call call = {binding->connection, world, context, count, arguments};
    sqecs_status status = run_with_effect(binding->function, &call);
    if (status == SQECS_OK)
        return;
    sqe_report_to_caller(context, world, SQE_EXPLAIN(world, status, "%s", binding->function->name));
}

static void release_binding(void *binding_pointer)
{
    sqe_binding *binding = binding_pointer;
    if (--binding->holders > 0)
        return;
    sqe_binding **link = &binding->connection->bindings;
    while (*link != binding)
        link = &(*link)->next;
    *link = binding->next;
    sqe_connection_release(binding->connection);
    sqlite3_free(binding);
}

static int bind_function(sqe_connection *connection, const sqe_function *function)
{
    sqe_binding *binding = sqlite3_malloc(sizeof *binding);
    if (!binding)
        return SQLITE_NOMEM;
    *binding = (sqe_binding){sqe_connection_hold(connection), function, 1, connection->bindings};
    connection->bindings = binding;
    int flags = SQLITE_UTF8 | (function->effect == SQE_PURE ? SQLITE_DETERMINISTIC : 0) |
                (function->reach == SQE_ANYWHERE ? SQLITE_INNOCUOUS : SQLITE_DIRECTONLY) |
                (function->returns_json ? SQLITE_RESULT_SUBTYPE : 0);
    int code = SQLITE_OK;
    for (int n = function->min_arguments; code == SQLITE_OK && n <= function->max_arguments; n++) {
        binding->holders++;
        code = sqlite3_create_function_v2(connection->db, function->name, n, flags, binding,
                                          call_function, NULL, NULL, release_binding);
    }
    release_binding(binding);
    return code;
}

int sqe_functions_register(sqe_connection *connection)
{
    int code = SQLITE_OK;
    for (const sqe_function *const *group = connection->extension->function_groups; *group; group++)
        for (const sqe_function *function = *group; code == SQLITE_OK && function->name; function++)
            if (function->reach == SQE_ANYWHERE || !connection->sandbox_of)
                code = bind_function(connection, function);
    return code;
}

const sqe_function *sqe_function_find(const sqe_connection *connection, const char *name)
{
    for (const sqe_function *const *group = connection->extension->function_groups; *group; group++)
        for (const sqe_function *function = *group; function->name; function++)
            if (sqe_name_equals(function->name, name))
                return function;
    return NULL;
}

bool sqe_function_is_in_place(const sqe_connection *connection, const sqe_function *function)
{
    for (const sqe_binding *binding = connection->bindings; binding; binding = binding->next)
        if (binding->function == function)
            return binding->holders == function->max_arguments - function->min_arguments + 1;
    return false;
}
