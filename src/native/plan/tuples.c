/* Joining a table that is declared USING relation, by its primary key. The terms that find its rows
 * are still applied afterwards, because planning them declines a comparison that a key cannot
 * make. */
#include "native/plan/planner.h"
#include "world/primary_key.h"

/* Returns a node that works on the relation's key. The caller adds its inputs. */
static sqe_graph_node key_node(sqe_compiler *compiler, const sqe_relation *relation, sqe_op op)
{
    sqe_table_function_call call = {.op = op,
                                    .component = relation->component,
                                    .index = relation->component->key->index,
                                    .number = relation->number};
    compiler->plan->reads_derived = true;
    return (sqe_graph_node){
        .operation = {.op = op, .subject = sqe_compiler_keep_copy(compiler, &call, sizeof call)}};
}

sqe_ref sqe_join_by_primary_key(sqe_join_state *state, const sqe_relation *relation)
{
    sqe_compiler *compiler = state->planner->compiler;
    sqe_graph_node lookup = key_node(compiler, relation, SQE_OP_KEY_LOOKUP);
    lookup.label = sqe_compiler_format(compiler, "looks up %s by its key", relation->name);
    for (uint32_t i = 0; i < relation->component->key->count; i++) {
        const sqe_expr *term = sqe_term_for_column(
            relation, sqe_key_field_number(relation->component, i), &state->terms, state->pending);
        sqe_plan_parameter(compiler, &lookup.operands, sqe_plan_outer_value(state, relation, term));
    }
    sqe_ref index = sqe_graph_insert(compiler, lookup);
    state->pending &= ~sqe_relation_bit(relation);
    sqe_place_by_index(state->planner, relation, index, NULL);
    return sqe_graph_not(compiler, sqe_graph_is_null(compiler, index));
}

/* Returns the position in key order at which the rows within a lower bound start, or those within
 * an upper bound end. */
static sqe_ref position_of_bound(const sqe_join_state *state, const sqe_relation *relation,
                                 sqe_bound bound, bool is_low)
{
    sqe_compiler *compiler = state->planner->compiler;
    sqe_graph_node seek = key_node(compiler, relation, SQE_OP_KEY_POSITION);
    seek.operation.detail = is_low == bound.is_strict;
    sqe_plan_parameter(compiler, &seek.operands,
                       sqe_plan_search_value(state, bound.comparison, bound.side));
    return sqe_graph_insert(compiler, seek);
}

void sqe_join_in_key_order(sqe_join_state *state, const sqe_relation *relation)
{
    sqe_compiler *compiler = state->planner->compiler;
    sqe_pipeline *pipeline = state->pipeline;
    sqe_ref all = sqe_graph_insert(compiler, key_node(compiler, relation, SQE_OP_KEY_POSITION));
    sqe_ref first = SQE_REF_FALSE;
    sqe_ref end = all;
    state->planner->pipeline = pipeline;
    for (size_t i = 0; i < state->terms.count; i++) {
        sqe_bound bound;
        if (!sqe_term_bounds(relation, sqe_key_field_number(relation->component, 0),
                             state->terms.items[i], state->pending, &bound) ||
            !bound.comparison)
            continue;
        if (bound.is_low)
            first = SQE_NODE(compiler, SQE_OP_MAX, first,
                             position_of_bound(state, relation, bound, true));
        if (bound.is_high)
            end = SQE_NODE(compiler, SQE_OP_MIN, end,
                           position_of_bound(state, relation, bound, false));
    }
    bool is_bounded = first != SQE_REF_FALSE || end != all;
    bool is_outermost = !pipeline->loop;
    const char *label = sqe_compiler_format(
        compiler, is_bounded ? "reads a range of the key of %s" : "reads %s in key order",
        relation->name);
    sqe_graph_node row = key_node(compiler, relation, SQE_OP_ORDERED_ROW);
    row.in[0] = sqe_pipeline_ranges(compiler, pipeline, first,
                                    SQE_NODE(compiler, SQE_OP_SUBTRACT, end, first), false, label)
                    .position;
    if (is_outermost) {
        pipeline->estimate = (sqe_estimate){.is_filtered = is_bounded};
        SQE_APPEND(compiler, &pipeline->estimate.drivers, relation->table);
    }
    sqe_place_by_index(state->planner, relation, sqe_graph_insert(compiler, row), NULL);
}
