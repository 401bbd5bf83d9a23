/* GROUP BY and aggregates. A subquery's first row is also planned here, as the bare columns of a
 * group: those that are neither aggregated nor grouped by. */
#include "native/plan/planner.h"

/* In a select with min() or max(), SQLite takes the bare columns from the row with that value. */
static void order_bare_columns(sqe_compiler *compiler, const sqe_select *select,
                               const sqe_typed *arguments, sqe_key_lanes *order)
{
    for (size_t i = select->aggregates.count; select->has_bare_columns && i-- > 0;) {
        const sqe_expr *call = select->aggregates.items[i];
        if (call->builtin->kind == SQE_BUILTIN_MIN || call->builtin->kind == SQE_BUILTIN_MAX) {
            sqe_extreme_order(compiler, call, arguments[i], order);
            return;
        }
    }
}

static sqe_row_locator locate_groups(sqe_compiler *compiler, const sqe_grouping *grouping,
                                     sqe_collection *collection, sqe_pipeline *pipeline)
{
    if (grouping->probes) {
        sqe_ref probe = sqe_collection_probe(compiler, collection, grouping->probes);
        return (sqe_row_locator){
            collection, sqe_graph_output(compiler, probe, 0),
            sqe_graph_is_positive(compiler, sqe_graph_output(compiler, probe, 1))};
    }
    if (grouping->keys.count == 0)
        return (sqe_row_locator){collection, collection->first, SQE_REF_TRUE};
    if (grouping->is_sorted)
        collection->order = collection->keys;
    return sqe_collection_read(compiler, collection, pipeline);
}

sqe_row_locator sqe_plan_grouping(sqe_planner *planner, const sqe_grouping *grouping,
                                  sqe_pipeline *pipeline)
{
    sqe_compiler *compiler = planner->compiler;
    const sqe_select *select = grouping->select;
    size_t count = select->aggregates.count;
    sqe_typed *values = sqe_compiler_scratch(compiler, count * sizeof *values);
    planner->pipeline = pipeline;
    for (size_t i = 0; values && i < count; i++)
        values[i] = sqe_plan_aggregate_argument(planner, select->aggregates.items[i]);
    sqe_collection *collection =
        sqe_collect(compiler, pipeline, &grouping->keys,
                    grouping->probes       ? "answers a subquery once for all rows, by its key"
                    : grouping->keys.count ? "groups"
                    : count                ? "aggregates"
                                           : "finds the first row");
    if (!values || !collection)
        return (sqe_row_locator){0};
    collection->bare_order = grouping->order;
    order_bare_columns(compiler, select, values, &collection->bare_order);
    sqe_row_locator locator = locate_groups(compiler, grouping, collection, pipeline);
    for (size_t i = 0; i < count; i++)
        values[i] =
            sqe_plan_aggregate(compiler, select->aggregates.items[i], values[i], locator, NULL);
    planner->aggregate_scope->aggregates = values;
    sqe_place_after(planner, &select->sources, locator);
    return locator;
}

/* When grouping by the scanned entity, the rows of each group are adjacent and need no hashing.
 * Returns the index of the first join or union after the scan in that case, and otherwise 0. */
static size_t end_of_scanned_group(const sqe_compiler *compiler, const sqe_pipeline *pipeline,
                                   const sqe_typed *keys, size_t count)
{
    const sqe_loop *scan = NULL;
    for (size_t i = 0; i < count; i++)
        if (sqe_node_is(compiler, keys[i].number, SQE_OP_ENTITY))
            scan = sqe_loop_of(compiler, keys[i].number);
    for (size_t i = 0; i < count; i++)
        if (!scan || pipeline->context ||
            !sqe_loop_contains(sqe_typed_loop(compiler, keys[i]), scan))
            return 0;
    for (size_t i = 0; i < pipeline->operators.count; i++)
        if (pipeline->operators.items[i].kind > SQE_OPERATOR_FILTER)
            return i;
    return 0;
}

static void group_by_scanned_entity(sqe_planner *planner, const sqe_select *select,
                                    sqe_pipeline *pipeline, size_t end)
{
    sqe_compiler *compiler = planner->compiler;
    const sqe_loop *scan = pipeline->operators.items[end].loop->outer;
    sqe_pipeline joined = {.context = scan, .loop = pipeline->loop, .estimate = pipeline->estimate};
    for (size_t i = end; i < pipeline->operators.count; i++)
        SQE_APPEND(compiler, &joined.operators, pipeline->operators.items[i]);
    pipeline->operators.count = end;
    pipeline->loop = scan;
    const sqe_placement *scanned[SQE_NATIVE_MAX_SOURCES];
    memcpy(scanned, planner->placements, sizeof scanned);
    sqe_row_locator locator =
        sqe_plan_grouping(planner, &(sqe_grouping){.select = select}, &joined);
    for (size_t i = 0; i < select->sources.count; i++) {
        uint32_t number = select->sources.items[i]->number;
        if (scanned[number] && sqe_loop_contains(scanned[number]->loop, scan))
            planner->placements[number] = scanned[number];
    }
    sqe_pipeline_filter(compiler, pipeline,
                        sqe_locator_counts_any(compiler, locator, SQE_COUNT_ROWS, SQE_NO_LANE));
}

void sqe_plan_group_by(sqe_planner *planner, const sqe_select *select, sqe_pipeline *pipeline,
                       bool any_order)
{
    sqe_compiler *compiler = planner->compiler;
    planner->pipeline = pipeline;
    const sqe_typed *keys = sqe_plan_values(planner, &select->groups);
    if (!keys)
        return;
    size_t end = end_of_scanned_group(compiler, pipeline, keys, select->groups.count);
    sqe_grouping grouping = {.select = select, .is_sorted = !any_order};
    for (size_t i = 0; i < select->groups.count; i++)
        sqe_typed_equality_keys(compiler, keys[i], keys[i], &grouping.keys);
    if (select->groups.count && end)
        group_by_scanned_entity(planner, select, pipeline, end);
    else
        sqe_plan_grouping(planner, &grouping, pipeline);
    planner->pipeline = pipeline;
    if (select->having)
        sqe_pipeline_filter(compiler, pipeline, sqe_plan_truth(planner, select->having, true));
}
