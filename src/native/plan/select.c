/* Planning a select's clauses, in the order in which they apply. */
#include "native/plan/planner.h"

void sqe_plan_order_keys(sqe_planner *planner, const sqe_orderings *order, sqe_key_lanes *keys)
{
    for (size_t i = 0; i < order->count; i++) {
        sqe_ordering term = order->items[i];
        sqe_typed_order_keys(planner->compiler, sqe_plan_value(planner, term.expr), term.descending,
                             term.nulls_opposite, keys);
    }
}

void sqe_carry_all(sqe_compiler *compiler, sqe_row_locator locator, sqe_typed *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++)
        values[i] = sqe_carry(compiler, locator, values[i]);
}

/* Keeps the first of each set of equal rows, and carries its sort keys along. */
static void plan_distinct(sqe_compiler *compiler, sqe_pipeline *pipeline, sqe_typed *values,
                          size_t count, sqe_key_lanes *order)
{
    sqe_key_lanes keys = {0};
    for (size_t i = 0; i < count; i++)
        sqe_typed_equality_keys(compiler, values[i], values[i], &keys);
    sqe_collection *collection = sqe_collect(compiler, pipeline, &keys, "keeps distinct rows");
    if (!collection)
        return;
    sqe_row_locator locator = sqe_collection_read(compiler, collection, pipeline);
    sqe_carry_all(compiler, locator, values, count);
    for (size_t i = 0; i < order->count; i++)
        order->items[i].ref =
            sqe_carry(compiler, locator, sqe_typed_real(order->items[i].ref)).number;
}

sqe_ref sqe_plan_row_count(sqe_planner *planner, const sqe_expr *count, double if_negative)
{
    sqe_compiler *compiler = planner->compiler;
    sqe_ref otherwise = sqe_graph_number(compiler, if_negative);
    if (!count)
        return otherwise;
    sqe_ref number = sqe_typed_as_number(compiler, sqe_plan_value(planner, count)).number;
    sqe_ref is_whole = sqe_graph_is_whole(compiler, number);
    sqe_ref fits = sqe_graph_is_within(compiler, number, 0x1p63);
    number = sqe_graph_require(compiler, number, sqe_graph_and(compiler, is_whole, fits));
    return sqe_graph_pick(compiler, SQE_NODE(compiler, SQE_OP_LESS, number, SQE_REF_FALSE),
                          otherwise, number);
}

/* LIMIT and OFFSET only narrow the range of collected rows that is read. */
static void plan_order_and_limit(sqe_planner *planner, const sqe_select *select,
                                 sqe_pipeline *pipeline, const sqe_key_lanes *order,
                                 sqe_typed *values)
{
    sqe_compiler *compiler = planner->compiler;
    sqe_collection *collection = sqe_collect(compiler, pipeline, NULL,
                                             !order->count   ? "keeps the first rows"
                                             : select->limit ? "keeps the top rows"
                                                             : "sorts");
    if (!collection)
        return;
    sqe_collection_add_keys(compiler, collection, order, &collection->order);
    if (select->limit) {
        sqe_ref limit = sqe_plan_row_count(planner, select->limit, INFINITY);
        sqe_ref offset = sqe_plan_row_count(planner, select->offset, 0);
        collection->collector->has_limit = !pipeline->context;
        if (!pipeline->context)
            collection->collector->limit_lane = sqe_collection_lane(
                compiler, collection, SQE_NODE(compiler, SQE_OP_ADD, limit, offset));
        sqe_ref left = SQE_NODE(compiler, SQE_OP_SUBTRACT, collection->count, offset);
        collection->first = SQE_NODE(compiler, SQE_OP_ADD, collection->first, offset);
        collection->count = SQE_NODE(compiler, SQE_OP_MIN, left, limit);
    }
    sqe_carry_all(compiler, sqe_collection_read(compiler, collection, pipeline), values,
                  select->results.count);
    if (select->limit && !pipeline->context)
        pipeline->estimate = (sqe_estimate){.is_unknown = true};
}

static sqe_typed *plan_clauses(sqe_planner *planner, const sqe_select *select,
                               sqe_pipeline *pipeline, bool any_order)
{
    sqe_compiler *compiler = planner->compiler;
    bool is_aggregate = sqe_select_is_aggregate(select);
    any_order &= !select->limit && !select->window_calls.count;
    sqe_plan_joins(planner, &(sqe_block){select->sources, select->terms, is_aggregate, false},
                   pipeline);
    if (is_aggregate)
        sqe_plan_group_by(planner, select, pipeline, any_order);
    if (select->window_calls.count)
        sqe_plan_windows(planner, select, pipeline);
    if (select->traits & SQE_HAS_RANDOM)
        sqe_pipeline_ensure_loop(compiler, pipeline);
    planner->pipeline = pipeline;
    sqe_typed *values = sqe_plan_values(planner, &select->results);
    sqe_key_lanes order = {0};
    if (!any_order)
        sqe_plan_order_keys(planner, &select->order, &order);
    if (values && select->distinct)
        plan_distinct(compiler, pipeline, values, select->results.count, &order);
    if (values && (order.count || select->limit))
        plan_order_and_limit(planner, select, pipeline, &order, values);
    return values;
}

sqe_typed *sqe_plan_select(sqe_planner *planner, const sqe_select *select, sqe_pipeline *pipeline,
                           bool any_order)
{
    if (!sqe_compiler_enter(planner->compiler))
        return NULL;
    sqe_planner outside = *planner;
    sqe_aggregate_scope aggregate_scope = {.select = select, .outer = planner->aggregate_scope};
    planner->aggregate_scope = &aggregate_scope;
    planner->guard = SQE_REF_TRUE;
    planner->in_conditions = 0;
    planner->in_abs_call = false;
    sqe_typed *values = select->is_delegated ? sqe_plan_delegated(planner, select, pipeline)
                                             : plan_clauses(planner, select, pipeline, any_order);
    planner->aggregate_scope = outside.aggregate_scope;
    planner->guard = outside.guard;
    planner->in_conditions = outside.in_conditions;
    planner->in_abs_call = outside.in_abs_call;
    planner->pipeline = outside.pipeline;
    sqe_compiler_leave(planner->compiler);
    return planner->compiler->stopped ? NULL : values;
}

static sqe_shared_rows shared_rows_of(sqe_planner *planner, const sqe_select *select)
{
    for (size_t i = 0; i < planner->shared.count; i++)
        if (planner->shared.items[i].select == select)
            return planner->shared.items[i];
    sqe_pipeline all = {0};
    sqe_shared_rows rows = {.select = select,
                            .values = sqe_plan_select(planner, select, &all, false)};
    rows.collection = sqe_collect(planner->compiler, &all, NULL, "collects a shared subquery");
    SQE_APPEND(planner->compiler, &planner->shared, rows);
    return rows;
}

sqe_typed *sqe_plan_derived(sqe_planner *planner, const sqe_select *select, sqe_pipeline *pipeline,
                            bool any_order)
{
    sqe_compiler *compiler = planner->compiler;
    size_t count = select->results.count;
    sqe_typed *values = NULL;
    if (select->readers > 1 || (select->readers && (select->traits & SQE_HAS_RANDOM))) {
        sqe_shared_rows rows = shared_rows_of(planner, select);
        values = sqe_compiler_scratch(compiler, count * sizeof *values);
        if (!values || !rows.values || !rows.collection)
            return NULL;
        memcpy(values, rows.values, count * sizeof *values);
        sqe_carry_all(compiler, sqe_collection_read(compiler, rows.collection, pipeline), values,
                      count);
    } else {
        values = sqe_plan_select(planner, select, pipeline, any_order);
    }
    for (size_t i = 0; values && i < count; i++)
        values[i].ambiguous_type |= sqe_expr_changes_if_stored(select->results.items[i]) &&
                                    values[i].integer != SQE_REF_TRUE;
    return values;
}
