/* Planning the first row of a subquery in an expression, in one of four ways.
 *
 * If its tables are all found by key, it is only an expression. If it is a stencil on a grid, it
 * is one such expression for each of its rows. If it is correlated by equalities
 * alone, as in (SELECT sum(v) FROM b WHERE b.k = a.k), it is computed once, grouped by b.k, and
 * each outer row looks up a.k. Otherwise it is a pipeline within the outer rows' loop. */
#include "native/plan/planner.h"

/* Plans the select's results, which are NULL outside the mask `found`. */
static const sqe_typed *values_where_found(sqe_planner *planner, const sqe_select *select,
                                           sqe_ref found)
{
    sqe_compiler *compiler = planner->compiler;
    planner->guard = sqe_graph_and(compiler, planner->guard, found);
    sqe_typed *values = sqe_plan_values(planner, &select->results);
    for (size_t i = 0; values && i < select->results.count; i++)
        values[i] = sqe_typed_pick(compiler, found, values[i], sqe_typed_null());
    return values;
}

static sqe_ref plan_by_keys(sqe_planner *planner, const sqe_select *select)
{
    sqe_compiler *compiler = planner->compiler;
    sqe_pipeline tests = sqe_pipeline_within(planner, planner->pipeline->loop);
    sqe_plan_joins(planner, &(sqe_block){select->sources, select->terms, false, false}, &tests);
    return sqe_pipeline_mask(compiler, &tests);
}

/* ---- Whether the subquery can be computed once ---- */

/* Returns the relations of `uses` whose values differ between rows. */
static sqe_sources varying_sources(const sqe_planner *planner, sqe_sources uses)
{
    sqe_sources varying = 0;
    for (; uses; uses &= uses - 1)
        if (sqe_loop_of_sources(planner, uses & -uses))
            varying |= uses & -uses;
    return varying;
}

static int correlated_inner_side(const sqe_select *select, const sqe_expr *term, sqe_sources outer)
{
    int side = sqe_inner_side(term, select->own, select->own);
    return side >= 0 && (term->uses & outer) && !(term->args.items[side]->uses & outer) ? side : -1;
}

static bool is_correlated_by_equalities(const sqe_select *select, sqe_sources outer)
{
    sqe_sources other_uses = 0;
    bool is_correlated = false;
    for (size_t i = 0; i < select->terms.count; i++) {
        const sqe_expr *term = select->terms.items[i];
        bool correlates = correlated_inner_side(select, term, outer) >= 0;
        is_correlated |= correlates;
        other_uses |= correlates || !(term->uses & select->own) ? 0 : term->uses;
    }
    for (size_t i = 0; i < select->sources.count; i++)
        other_uses |= select->sources.items[i]->needs;
    for (size_t i = 0; i < select->aggregates.count; i++)
        other_uses |= select->aggregates.items[i]->uses;
    for (size_t i = 0; i < select->order.count; i++)
        other_uses |= select->order.items[i].expr->uses;
    return is_correlated && !(other_uses & outer) && !(select->traits & SQE_HAS_RANDOM);
}

/* Returns whether a key or an index leads from the outer row to a few rows of one of the select's
 * tables. */
static bool is_better_looked_up(sqe_planner *planner, const sqe_select *select, sqe_sources outer)
{
    sqe_estimate estimate = sqe_pipeline_within(planner, planner->pipeline->loop).estimate;
    for (size_t i = 0; i < select->sources.count; i++) {
        const sqe_relation *relation = select->sources.items[i];
        if (relation->join == SQE_JOIN_LEFT)
            continue;
        const sqe_expr *by_key = relation->kind <= SQE_RELATION_ENTITIES
                                     ? sqe_term_for_column(relation, 0, &select->terms, select->own)
                                     : NULL;
        const sqe_expr *indexed = sqe_indexed_term(relation, &select->terms, select->own);
        if ((by_key && (by_key->uses & outer)) ||
            (relation->kind == SQE_RELATION_TUPLES &&
             sqe_is_single_match(relation, &select->terms, select->own) &&
             sqe_is_found_from(relation, &select->terms, outer)) ||
            (relation->kind == SQE_RELATION_GRID &&
             sqe_grid_is_looked_up(planner, relation, &select->terms, select->own, estimate)) ||
            (indexed && sqe_index_is_worth_using(planner->compiler, relation, indexed, estimate)) ||
            (relation->kind == SQE_RELATION_HOST &&
             sqe_host_table_is_looked_up(planner, relation, &select->terms, select->own, estimate)))
            return true;
    }
    return false;
}

/* ---- Collecting the subquery's rows ---- */

/* Returns the select's relations and terms, without the terms that use the outer rows. */
static sqe_block uncorrelated_block(sqe_compiler *compiler, const sqe_select *select,
                                    sqe_sources outer)
{
    sqe_block block = {.sources = select->sources};
    for (size_t i = 0; i < select->terms.count; i++)
        if (!(select->terms.items[i]->uses & outer))
            SQE_APPEND(compiler, &block.terms, select->terms.items[i]);
    return block;
}

/* Turns the correlating equalities into group keys (keys[0]) and probe keys (keys[1]). An outer row
 * that fails a term on outer columns alone probes for NULL, which no group has. */
static void take_correlation_keys(sqe_planner *planner, const sqe_select *select, sqe_sources outer,
                                  const sqe_pipeline *outside, sqe_pipeline *pipeline,
                                  sqe_key_lanes keys[2])
{
    sqe_compiler *compiler = planner->compiler;
    sqe_ref passes = SQE_REF_TRUE;
    planner->pipeline = outside;
    for (size_t i = 0; i < select->terms.count; i++)
        if ((select->terms.items[i]->uses & outer) && !(select->terms.items[i]->uses & select->own))
            passes = sqe_graph_and(compiler, passes,
                                   sqe_plan_truth(planner, select->terms.items[i], true));
    for (size_t i = 0; i < select->terms.count; i++) {
        int side = correlated_inner_side(select, select->terms.items[i], outer);
        if (side < 0)
            continue;
        planner->pipeline = outside;
        sqe_typed probe_key = sqe_plan_comparison_operand(planner, select->terms.items[i], !side);
        probe_key = sqe_typed_pick(compiler, passes, probe_key, sqe_typed_null());
        planner->pipeline = pipeline;
        sqe_typed build_key =
            sqe_plan_comparison_operand(planner, select->terms.items[i], (size_t)side);
        sqe_pipeline_add_join_key(compiler, pipeline, build_key, probe_key, keys);
    }
}

static bool has_no_rows(const sqe_pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->operators.count; i++)
        if (pipeline->operators.items[i].kind == SQE_OPERATOR_FILTER &&
            pipeline->operators.items[i].ref == SQE_REF_FALSE)
            return true;
    return false;
}

static sqe_ref plan_collected(sqe_planner *planner, const sqe_select *select, bool wants_values)
{
    sqe_compiler *compiler = planner->compiler;
    const sqe_pipeline *outside = planner->pipeline;
    sqe_ref guard = planner->guard;
    sqe_sources outer = varying_sources(planner, select->uses);
    bool is_aggregate = sqe_select_is_aggregate(select);
    bool is_grouped =
        is_correlated_by_equalities(select, outer) && !is_better_looked_up(planner, select, outer);
    sqe_pipeline pipeline =
        sqe_pipeline_within(planner, is_grouped ? NULL : sqe_loop_of_sources(planner, outer));
    if (pipeline.context)
        sqe_pipeline_filter(compiler, &pipeline, sqe_plan_guard(planner, pipeline.context));
    planner->guard = SQE_REF_TRUE;
    sqe_block block = uncorrelated_block(compiler, select, is_grouped ? outer : 0);
    block.any_order = is_aggregate || !wants_values;
    sqe_plan_joins(planner, &block, &pipeline);
    sqe_key_lanes keys[2] = {{0}};
    if (is_grouped)
        take_correlation_keys(planner, select, outer, outside, &pipeline, keys);
    if (!is_aggregate && !wants_values && has_no_rows(&pipeline))
        return SQE_REF_FALSE;
    sqe_grouping grouping = {select, keys[0], is_grouped ? &keys[1] : NULL, {0}, false};
    planner->pipeline = &pipeline;
    if (!is_aggregate && wants_values)
        sqe_plan_order_keys(planner, &select->order, &grouping.order);
    sqe_row_locator locator = sqe_plan_grouping(planner, &grouping, &pipeline);
    planner->pipeline = outside;
    planner->guard = guard;
    if (is_aggregate)
        return select->having ? sqe_plan_truth(planner, select->having, true) : SQE_REF_TRUE;
    return is_grouped ? locator.present : sqe_locator_has_row(compiler, locator, &grouping.order);
}

/* The values of an aggregate select are left for the caller to plan. */
static sqe_first_row plan_unrolled(sqe_planner *planner, const sqe_select *select,
                                   const sqe_stencil *stencil, bool wants_values)
{
    if (!sqe_select_is_aggregate(select))
        return sqe_plan_unrolled_first_row(planner, select, stencil, wants_values);
    sqe_plan_unrolled_aggregates(planner, select, stencil);
    return (sqe_first_row){
        select->having ? sqe_plan_truth(planner, select->having, true) : SQE_REF_TRUE, NULL};
}

static sqe_first_row plan_first_row_uncached(sqe_planner *planner, const sqe_select *select,
                                             bool wants_values)
{
    sqe_planner outside = *planner;
    sqe_aggregate_scope aggregate_scope = {.select = select, .outer = planner->aggregate_scope};
    planner->aggregate_scope = &aggregate_scope;
    bool is_by_keys = !sqe_select_is_aggregate(select) && !(select->traits & SQE_HAS_RANDOM) &&
                      !sqe_after_single_matches(&select->sources, &select->terms, select->own);
    planner->in_abs_call &= is_by_keys;
    const sqe_stencil *stencil = is_by_keys ? NULL : sqe_find_stencil(planner, select);
    sqe_first_row row = {0};
    if (stencil)
        row = plan_unrolled(planner, select, stencil, wants_values);
    else
        row.found = is_by_keys ? plan_by_keys(planner, select)
                               : plan_collected(planner, select, wants_values);
    sqe_pipeline own = sqe_pipeline_within(&outside, sqe_loop_of_sources(planner, select->uses));
    planner->pipeline = select->traits & SQE_HAS_RANDOM ? &own : outside.pipeline;
    if (wants_values && !row.values)
        row.values = values_where_found(planner, select, row.found);
    planner->aggregate_scope = outside.aggregate_scope;
    planner->guard = outside.guard;
    planner->pipeline = outside.pipeline;
    planner->in_abs_call = outside.in_abs_call;
    return row;
}

/* A subquery that appears in several places is planned once, provided that the outer relations that
 * it uses have the same placements. */
sqe_first_row sqe_plan_first_row(sqe_planner *planner, const sqe_select *select, bool wants_values)
{
    sqe_compiler *compiler = planner->compiler;
    const sqe_placement *outer[SQE_NATIVE_MAX_SOURCES];
    size_t count = 0;
    for (sqe_sources uses = select->uses; uses; uses &= uses - 1)
        outer[count++] = planner->placements[sqe_lowest_bit(uses)];
    size_t size = count * sizeof(const sqe_placement *);
    sqe_ref guard = planner->guard;
    sqe_ref own_guard = sqe_plan_guard(planner, sqe_loop_of_sources(planner, select->uses));
    for (size_t i = 0; i < planner->subqueries.count; i++) {
        const sqe_planned_subquery *known = &planner->subqueries.items[i];
        if (known->select == select &&
            (known->guard == own_guard || known->guard == SQE_REF_TRUE) &&
            (known->row.values || !wants_values) && memcmp(known->outer, outer, size) == 0)
            return known->row;
    }
    sqe_planned_subquery planned = {select, sqe_compiler_scratch(compiler, size), own_guard, {0}};
    if (!planned.outer || !sqe_compiler_enter(compiler))
        return planned.row;
    memcpy(planned.outer, outer, size);
    planner->guard = own_guard;
    planned.row = plan_first_row_uncached(planner, select, wants_values);
    planner->guard = guard;
    SQE_APPEND(compiler, &planner->subqueries, planned);
    sqe_compiler_leave(compiler);
    return planned.row;
}
