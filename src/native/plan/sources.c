/* Producing all rows of one relation, by a scan, a table-valued function or a subquery. */
#include "native/plan/planner.h"

static void plan_table_scan(sqe_planner *planner, const sqe_relation *relation,
                            sqe_pipeline *pipeline)
{
    sqe_compiler *compiler = planner->compiler;
    const sqe_loop *scan =
        sqe_pipeline_scan(compiler, pipeline, relation->table, relation->component);
    if (relation->component && sqe_component_is_freestanding(relation->component)) {
        sqe_place_by_index(planner, relation, sqe_graph_paged(compiler, SQE_OP_INDEX, NULL, scan),
                           NULL);
        return;
    }
    sqe_typed entity = sqe_typed_entity(sqe_graph_paged(compiler, SQE_OP_ENTITY, NULL, scan), true);
    sqe_place(planner, relation,
              (sqe_placement){.loop = scan, .matched = SQE_REF_TRUE, .scan = scan, .key = entity});
}

/* A step of 0 counts as 1. */
static sqe_typed step_of_series(sqe_compiler *compiler, const sqe_table_function_call *series,
                                const sqe_typed *args)
{
    sqe_typed one = sqe_typed_literal(compiler, sqe_integer(1));
    if (series->arguments < 3)
        return one;
    sqe_typed step = args[2];
    step = sqe_typed_pick(compiler, SQE_NODE(compiler, SQE_OP_EQUAL, step.number, SQE_REF_FALSE),
                          one, step);
    sqe_ref is_negative = SQE_NODE(compiler, SQE_OP_LESS, step.number, SQE_REF_FALSE);
    if (series->is_host_defined)
        step.number =
            sqe_graph_require(compiler, step.number, sqe_graph_not(compiler, is_negative));
    return step;
}

static sqe_typed plan_series_source(sqe_compiler *compiler, const sqe_table_function_call *series,
                                    sqe_typed *args, sqe_pipeline *pipeline)
{
    for (size_t i = 0; i < series->arguments; i++)
        args[i] = sqe_typed_truncated(compiler, args[i]);
    sqe_typed step = step_of_series(compiler, series, args);
    sqe_typed span = sqe_typed_arithmetic(compiler, SQE_INTEGER_SUBTRACT, args[1], args[0]);
    sqe_typed steps = sqe_typed_arithmetic(compiler, SQE_INTEGER_DIVIDE, span, step);
    sqe_ref direction = SQE_NODE(compiler, SQE_OP_MULTIPLY, span.number, step.number);
    sqe_ref count = SQE_NODE(compiler, SQE_OP_ADD, steps.number, sqe_graph_number(compiler, 1));
    count = sqe_graph_pick(compiler, SQE_NODE(compiler, SQE_OP_AT_MOST, SQE_REF_FALSE, direction),
                           count, SQE_REF_FALSE);
    sqe_row_locator taken =
        sqe_pipeline_ranges(compiler, pipeline, SQE_REF_FALSE, count, false, "generates a series");
    sqe_typed value = sqe_typed_integer(taken.position, fmin(span.bound, SQE_MAX_EXACT));
    if (series->arguments == 3)
        value = sqe_typed_arithmetic(compiler, SQE_INTEGER_MULTIPLY, value, step);
    value = sqe_typed_arithmetic(compiler, SQE_INTEGER_ADD, args[0], value);
    value.never_null = true;
    return value;
}

static const char *label_of_function(sqe_compiler *compiler, const sqe_relation *relation)
{
    const sqe_table_function_call *function = &relation->function;
    if (function->op == SQE_OP_SEARCH || function->op == SQE_OP_OVERLAPS ||
        function->op == SQE_OP_CHANGES)
        return sqe_compiler_format(compiler, "calls %s on %s", relation->name,
                                   function->component->name);
    return sqe_compiler_format(compiler, "calls %s", relation->name);
}

static void plan_table_function_source(sqe_compiler *compiler, const sqe_relation *relation,
                                       const sqe_typed *args, sqe_pipeline *pipeline,
                                       sqe_typed *values)
{
    const sqe_table_function_call *function = &relation->function;
    sqe_graph_node node = {
        .operation = {.op = function->op,
                      .subject = sqe_compiler_keep_copy(compiler, function, sizeof *function)},
        .in = {SQE_REF_NULL, SQE_REF_FALSE, SQE_REF_FALSE, SQE_REF_FALSE},
        .label = label_of_function(compiler, relation)};
    for (size_t i = 0; i < function->arguments; i++) {
        if (i < SQE_MAX_INPUTS)
            node.in[i] = args[i].number;
        else
            SQE_APPEND(compiler, &node.operands, args[i].number);
    }
    sqe_ref rows = sqe_pipeline_join(compiler, pipeline, node);
    compiler->plan->reads_derived = true;
    compiler->plan->trusts_references |=
        function->op == SQE_OP_ANCESTORS || function->op == SQE_OP_TREE;
    for (size_t i = 0; i < relation->columns.count; i++) {
        const sqe_attribute *column = &relation->columns.items[i];
        sqe_ref output = sqe_graph_output(compiler, rows, i + 1);
        values[i] = column->affinity == SQE_AFFINITY_REAL ? sqe_typed_real(output)
                    : strcmp(column->name, "depth") == 0
                        ? sqe_typed_integer(output, UINT32_MAX)
                        : sqe_typed_entity(output, function->op != SQE_OP_CHANGES);
        values[i].never_null = strcmp(column->name, "parent") != 0;
    }
}

static sqe_typed *plan_function(sqe_planner *planner, const sqe_relation *relation,
                                sqe_pipeline *pipeline)
{
    sqe_compiler *compiler = planner->compiler;
    if (relation->function.array)
        return sqe_plan_unpacked(compiler, relation, pipeline);
    size_t count = relation->function.arguments;
    sqe_exprs given = {count ? relation->args.items + relation->args.count - count : NULL, count,
                       0};
    sqe_typed *args = sqe_plan_values(planner, &given);
    sqe_typed *values = sqe_compiler_scratch(compiler, relation->columns.count * sizeof *values);
    if (!args || !values)
        return NULL;
    for (size_t i = 0; i < count; i++)
        args[i] = sqe_typed_as_number(compiler, args[i]);
    if (relation->function.op == SQE_OP_RANGES)
        values[0] = plan_series_source(compiler, &relation->function, args, pipeline);
    else
        plan_table_function_source(compiler, relation, args, pipeline, values);
    return values;
}

void sqe_plan_source(sqe_planner *planner, const sqe_relation *relation, sqe_pipeline *pipeline)
{
    planner->pipeline = pipeline;
    if (relation->kind == SQE_RELATION_FUNCTION) {
        sqe_place_values(planner, relation, plan_function(planner, relation, pipeline), pipeline);
    } else if (relation->kind == SQE_RELATION_SUBQUERY || relation->kind == SQE_RELATION_COMPOUND) {
        sqe_pipeline own = sqe_pipeline_within(planner, pipeline->context);
        sqe_place_values(planner, relation,
                         relation->select ? sqe_plan_derived(planner, relation->select, &own, false)
                                          : sqe_plan_compound(planner, relation, &own),
                         &own);
        sqe_pipeline_continue(planner->compiler, pipeline, &own);
        planner->pipeline = pipeline;
    } else {
        plan_table_scan(planner, relation, pipeline);
    }
}

/* The order in which a statement's target is read doesn't matter, so its pages are scanned even if
 * it has a key. */
void sqe_join_source(sqe_join_state *state, const sqe_relation *relation)
{
    bool is_ordered = relation->kind == SQE_RELATION_TUPLES && relation->component->key &&
                      !(state->is_updated && relation->is_target);
    const sqe_expr *indexed =
        is_ordered ? sqe_any_indexed_term(relation, &state->terms, state->pending) : NULL;
    state->planner->pipeline = state->pipeline;
    if (relation->kind == SQE_RELATION_GRID)
        sqe_join_box(state, relation);
    else if (indexed && sqe_index_is_worth_using(state->planner->compiler, relation, indexed,
                                                 state->pipeline->estimate))
        sqe_join_through_index(state, relation, indexed);
    else if (is_ordered)
        sqe_join_in_key_order(state, relation);
    else
        sqe_plan_source(state->planner, relation, state->pipeline);
}
