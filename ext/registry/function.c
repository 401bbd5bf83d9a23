#include "registry/function.h"

#include "base/text.h"
#include "connection/transaction.h"
#include "host/host.h"
#include "world/trace.h"

/* Since SQLite 3.45, this flag declares that a function may set a subtype. Older versions ignore
 * it. */
#ifndef SQLITE_RESULT_SUBTYPE
#define SQLITE_RESULT_SUBTYPE 0x001000000
#endif

/* One function, as registered on one connection. SQLite holds one reference for each number of
 * arguments that the function accepts. */
struct sqe_binding {
    sqe_connection *connection;
    const sqe_function *function;
    int holders;
    sqe_binding *next;
};

static sqecs_status run_function(sqecs_world *world, void *call_pointer)
{
    sqe_call *call = call_pointer;
    const sqe_binding *binding = sqlite3_user_data(call->context);
    if (binding->function->scope == SQE_GUARDED && !call->connection->sandbox_of)
        SQE_TRY(sqe_require_no_constraint_calls(call->connection, binding->function->name));
    if (binding->function->effect == SQE_CHANGES || binding->function->effect == SQE_RUNS_SQL)
        SQE_TRY(sqe_trace_catch_up(world));
    return binding->function->run(call);
}

/* A function that changes the world takes the write lock before it reads anything. If it read first
 * inside BEGIN and then failed to get the write lock, it would keep its read lock, and neither the
 * other writer nor a retry could succeed. */
static sqecs_status run_with_effect(const sqe_function *function, sqe_call *call)
{
    if (function->effect == SQE_CHANGES)
        return sqe_transaction_change(call->connection, run_function, call);
    if (function->effect == SQE_RUNS_SQL)
        return sqe_transaction_atomically(call->connection, run_function, call);
    if (function->effect == SQE_READS)
        SQE_TRY(sqe_connection_refresh(call->connection));
    if (function->effect == SQE_READS_DIVERGED)
        SQE_TRY(sqe_host_refresh_unless_diverged(call->connection));
    return run_function(call->world, call);
}

static void call_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const sqe_binding *binding = sqlite3_user_data(context);
    sqecs_world *world = binding->connection->world;
    sqe_call call = {binding->connection, world, context, count, arguments};
    sqecs_status status = count < binding->function->min_arguments
                              ? SQE_REFUSE(world, SQECS_INVALID, "an argument is missing: write %s",
                                           binding->function->help.usage)
                              : run_with_effect(binding->function, &call);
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
                (function->scope == SQE_ANYWHERE ? SQLITE_INNOCUOUS : SQLITE_DIRECTONLY) |
                (function->returns_json ? SQLITE_RESULT_SUBTYPE : 0);
    int code = SQLITE_OK;
    for (int n = function->min_arguments; code == SQLITE_OK && n <= function->max_arguments; n++) {
        binding->holders++;
        code = sqlite3_create_function_v2(connection->db, function->name,
                                          function->takes_values ? -1 : n, flags, binding,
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
            if (sqe_function_is_offered(connection, function))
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

bool sqe_function_is_registered(const sqe_connection *connection, const sqe_function *function)
{
    for (const sqe_binding *binding = connection->bindings; binding; binding = binding->next)
        if (binding->function == function)
            return binding->holders == function->max_arguments - function->min_arguments + 1;
    return false;
}
