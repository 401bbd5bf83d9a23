/* Function calls that SQLite evaluates for a plan. Nested calls become one SELECT. */
#include "native/plan/planner.h"

enum {
    MAX_HOST_PARAMETERS = 900
};

sqe_host_query *sqe_plan_host_query(sqe_compiler *compiler)
{
    sqe_host_query *query = sqe_compiler_keep(compiler, sizeof *query);
    if (query) {
        query->next = compiler->plan->host_queries;
        compiler->plan->host_queries = query;
    }
    return query;
}

void sqe_host_query_prepare(sqe_compiler *compiler, sqe_host_query *query, const char *sql)
{
    if (SQE_CALL_HOST(compiler, prepare, sql, &query->cursor))
        query->sql = sqe_compiler_keep_text(compiler, sql);
}

const char *sqe_plan_parameter(sqe_compiler *compiler, sqe_refs *operands, sqe_typed value)
{
    if (operands->count == MAX_HOST_PARAMETERS * SQE_VALUE_LANES)
        SQE_DECLINE(compiler, "it gives SQLite more than %d values at once", MAX_HOST_PARAMETERS);
    for (size_t i = 0; i < SQE_VALUE_LANES; i++)
        SQE_APPEND(compiler, operands, value.lanes[i]);
    return sqe_compiler_format(compiler, "?%zu", operands->count / SQE_VALUE_LANES);
}

static const char *call_as_sql(sqe_planner *planner, const sqe_expr *call, sqe_refs *operands);

static const char *argument_as_sql(sqe_planner *planner, const sqe_expr *arg, sqe_refs *operands)
{
    if (arg->kind == SQE_EXPR_CALL && !arg->builtin && !(arg->traits & SQE_HAS_RANDOM))
        return call_as_sql(planner, arg, operands);
    sqe_typed value = sqe_plan_value(planner, arg);
    sqe_typed_require_known_type(planner->compiler, value);
    return sqe_plan_parameter(planner->compiler, operands, value);
}

static const char *call_as_sql(sqe_planner *planner, const sqe_expr *call, sqe_refs *operands)
{
    sqe_compiler *compiler = planner->compiler;
    if (!sqe_compiler_enter(compiler))
        return "";
    const char *sql = "";
    const char *form = call->form;
    for (size_t i = 0; i < call->args.count; i++) {
        const char *arg = argument_as_sql(planner, call->args.items[i], operands);
        size_t before = form ? strcspn(form, "#") : 0;
        sql = form ? sqe_compiler_format(compiler, "%s%.*s%s", sql, (int)before, form, arg)
                   : sqe_compiler_format(compiler, "%s%s%s", sql, i ? ", " : "", arg);
        form = form ? form + before + 1 : NULL;
    }
    sqe_compiler_leave(compiler);
    return form ? sqe_compiler_format(compiler, "(%s%s)", sql, form)
                : sqe_compiler_format(compiler, "%s(%s)", sqe_compiler_quote(compiler, call->name),
                                      sql);
}

/* Equal calls share a query, and therefore a node. */
static sqe_host_query *query_for_call(sqe_compiler *compiler, const char *sql,
                                      sqe_value_class class)
{
    sqe_host_query *query = compiler->plan->host_queries;
    for (; query; query = query->next)
        if (query->sql && strcmp(query->sql, sql) == 0)
            return query;
    query = sqe_plan_host_query(compiler);
    if (!query)
        return NULL;
    query->columns.items = sqe_compiler_keep_copy(compiler, &class, sizeof class);
    query->columns.count = 1;
    sqe_host_query_prepare(compiler, query, sql);
    return query;
}

sqe_typed sqe_plan_host_value(sqe_planner *planner, sqe_graph_node node, const char *sql,
                              sqe_value_class class, sqe_ref rows)
{
    sqe_compiler *compiler = planner->compiler;
    sqe_host_query *query = query_for_call(compiler, sql, class);
    if (!query)
        return sqe_typed_null();
    for (size_t i = 0; i < node.operands.count; i++)
        node.loop = sqe_loop_inner(node.loop, sqe_loop_of(compiler, node.operands.items[i]));
    query->is_random = node.operation.detail != 0;
    node.operation.op = SQE_OP_HOST_CALL;
    node.operation.subject = query;
    node.in[0] = sqe_graph_and(compiler, rows, sqe_plan_guard(planner, node.loop));
    return sqe_typed_outputs(compiler, sqe_graph_insert(compiler, node), 0, class);
}

static sqe_typed call_through_host(sqe_planner *planner, sqe_graph_node node, const char *call,
                                   sqe_value_class class, sqe_ref rows)
{
    sqe_compiler *compiler = planner->compiler;
    node.label = sqe_compiler_format(
        compiler, "has SQLite compute %s%s", call,
        node.operation.detail ? "; ecs_random(entity) is compiled, and can be replayed" : "");
    return sqe_plan_host_value(planner, node, sqe_compiler_format(compiler, "SELECT %s", call),
                               class, rows);
}

static sqe_value_class class_of_call(const sqe_expr *call)
{
    if (call->affinity >= SQE_AFFINITY_NUMERIC)
        return call->affinity == SQE_AFFINITY_REAL      ? SQE_CLASS_REAL
               : call->affinity == SQE_AFFINITY_INTEGER ? SQE_CLASS_INTEGER
                                                        : SQE_CLASS_NUMBER;
    return call->is_builtin ? sqe_class_of_function(call->name) : SQE_CLASS_ANY;
}

/* A random call is evaluated for each row, and is never merged with an equal call. */
sqe_typed sqe_plan_host_call(sqe_planner *planner, const sqe_expr *call)
{
    sqe_graph_node node = {0};
    const char *sql = call_as_sql(planner, call, &node.operands);
    if (call->is_random) {
        node.loop = planner->pipeline->loop;
        node.operation.detail = (uintptr_t)call->name;
    }
    return call_through_host(planner, node, sql, class_of_call(call), SQE_REF_TRUE);
}

sqe_typed sqe_plan_text_of(sqe_planner *planner, sqe_typed value)
{
    sqe_compiler *compiler = planner->compiler;
    if (!sqe_may_be_number(value))
        return value;
    sqe_typed_require_known_type(compiler, value);
    sqe_graph_node node = {0};
    const char *sql = sqe_compiler_format(compiler, "CAST(%s AS TEXT)",
                                          sqe_plan_parameter(compiler, &node.operands, value));
    sqe_ref is_number = sqe_graph_not(compiler, sqe_graph_is_null(compiler, value.number));
    sqe_typed text = sqe_typed_text(value.text);
    text.collated = value.collated;
    return sqe_typed_pick(compiler, is_number,
                          call_through_host(planner, node, sql, SQE_CLASS_TEXT, is_number), text);
}
