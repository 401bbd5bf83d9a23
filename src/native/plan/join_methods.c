/* The ways to join one relation: by masks or by key, through an index, by hashing, in a loop over
 * all pairs, or by calling it for each row. */
#include "native/plan/planner.h"

#include "world/index.h"

enum {
    /* The rest of a pipeline is repeated for each arm of a union that is not collected first. */
    MAX_STREAMED_ARMS = 4
};

sqe_typed sqe_plan_search_value(const sqe_join_state *state, const sqe_expr *comparison,
                                size_t side)
{
    state->planner->in_conditions++;
    sqe_typed value = sqe_plan_comparison_operand(state->planner, comparison, side);
    state->planner->in_conditions--;
    return value;
}

sqe_typed sqe_plan_outer_value(const sqe_join_state *state, const sqe_relation *relation,
                               const sqe_expr *term)
{
    int side = sqe_inner_side(term, sqe_relation_bit(relation), state->pending);
    return sqe_plan_search_value(state, term, side == 0);
}

/* ---- Collecting the inner side ---- */

/* The collected inner side of a join, and the range of its rows that each outer row matches. */
typedef struct collected_side {
    sqe_relations relations;
    sqe_collection *collection;
    sqe_ref first, count;
} collected_side;

/* Returns the joined relations that the terms use and that have the same value in every row. */
static sqe_sources uniform_sources(const sqe_join_state *state)
{
    sqe_sources uniform = 0;
    sqe_sources used = 0;
    for (size_t i = 0; i < state->terms.count; i++)
        used |= state->terms.items[i]->uses;
    for (used &= ~state->pending; used; used &= used - 1)
        if (!sqe_loop_of_sources(state->planner, used & -used))
            uniform |= used & -used;
    return uniform;
}

/* Returns whether an equality joins relations of `inner` to relations of `others`. */
static bool have_equijoin(const sqe_join_state *state, sqe_sources inner, sqe_sources others)
{
    for (size_t i = 0; i < state->terms.count; i++) {
        const sqe_expr *term = state->terms.items[i];
        int side = sqe_inner_side(term, inner, ~others);
        if (side >= 0 && term->args.items[!side]->uses)
            return true;
    }
    return false;
}

/* Returns the relation and the chain of pending ones that links it to the outer rows, if it has no
 * direct link, and otherwise 0. Given outer a, with a.x = c.x and c.y = b.y, joining b to c first
 * avoids the cross product of a and b. */
static sqe_sources chain_to_outer_rows(const sqe_join_state *state, const sqe_relation *relation)
{
    sqe_sources outer = ~state->pending & ~uniform_sources(state);
    sqe_sources chain = sqe_relation_bit(relation);
    if (!state->pipeline->loop || sqe_loop_of_sources(state->planner, relation->reads) ||
        have_equijoin(state, chain, outer))
        return 0;
    for (sqe_sources before = 0; chain != before;) {
        before = chain;
        for (size_t i = 0; i < state->sources->count; i++) {
            const sqe_relation *other = state->sources->items[i];
            sqe_sources bit = sqe_relation_bit(other);
            sqe_sources needs = other->needs & ~chain;
            if ((state->pending & ~chain & bit) && other->join != SQE_JOIN_LEFT &&
                !(needs & state->pending) && !sqe_loop_of_sources(state->planner, needs) &&
                ((other->needs & chain) || have_equijoin(state, bit, chain)))
                chain |= bit;
        }
    }
    return have_equijoin(state, chain, outer) ? chain : 0;
}

/* Lists the relations to collect as one inner side: `relation`, its chain to the outer rows, and
 * the tables of the world that can be found by key from those. */
static sqe_sources inner_side_relations(const sqe_join_state *state, const sqe_relation *relation,
                                        bool is_single, sqe_relations *relations)
{
    sqe_sources inner = sqe_relation_bit(relation);
    sqe_compiler *compiler = state->planner->compiler;
    sqe_sources chain = is_single ? 0 : chain_to_outer_rows(state, relation);
    SQE_APPEND(compiler, relations, (sqe_relation *)relation);
    for (size_t i = 0; i < state->sources->count; i++) {
        sqe_relation *other = state->sources->items[i];
        if ((state->pending & ~inner & sqe_relation_bit(other)) && other->join != SQE_JOIN_LEFT &&
            ((chain & sqe_relation_bit(other)) ||
             ((other->kind == SQE_RELATION_KEYED || other->kind == SQE_RELATION_TUPLES ||
               other->kind == SQE_RELATION_GRID) &&
              sqe_is_single_match(other, &state->terms, ~inner)))) {
            inner |= sqe_relation_bit(other);
            SQE_APPEND(compiler, relations, other);
        }
    }
    return inner;
}

/* Moves to `inner` the terms that use only its relations and uniform ones. */
static void push_down_terms(sqe_join_state *state, sqe_join_state *inner, sqe_sources uniform)
{
    for (size_t i = 0; i < state->terms.count;) {
        sqe_expr *term = state->terms.items[i];
        if (!(term->uses & inner->pending) || (term->uses & ~inner->pending & ~uniform) ||
            (term->traits & SQE_HAS_RANDOM)) {
            i++;
            continue;
        }
        SQE_APPEND(state->planner->compiler, &inner->terms, term);
        sqe_terms_remove(&state->terms, term);
    }
}

/* Turns the equalities between the inner relations and the outer rows into hash keys: keys[0] for
 * the build side, and keys[1] for the probe side. */
static void take_hash_keys(sqe_join_state *state, sqe_sources inner, sqe_sources uniform,
                           sqe_pipeline *build_side, sqe_key_lanes keys[2])
{
    sqe_planner *planner = state->planner;
    sqe_compiler *compiler = planner->compiler;
    for (size_t i = 0; !compiler->stopped && i < state->terms.count;) {
        const sqe_expr *term = state->terms.items[i];
        int side = sqe_inner_side(term, inner, state->pending);
        if (side < 0 || (term->args.items[side]->uses & ~inner & ~uniform)) {
            i++;
            continue;
        }
        planner->pipeline = build_side;
        sqe_typed build_key = sqe_plan_comparison_operand(planner, term, (size_t)side);
        planner->pipeline = state->pipeline;
        sqe_typed probe_key = sqe_plan_comparison_operand(planner, term, !side);
        sqe_pipeline_add_join_key(compiler, build_side, build_key, probe_key, keys);
        sqe_terms_remove(&state->terms, term);
    }
}

static collected_side collect_inner_side(sqe_join_state *state, const sqe_relation *relation,
                                         bool is_single)
{
    sqe_planner *planner = state->planner;
    sqe_compiler *compiler = planner->compiler;
    collected_side side = {0};
    sqe_sources uniform = uniform_sources(state);
    sqe_sources inner = inner_side_relations(state, relation, is_single, &side.relations);
    sqe_pipeline build_side =
        sqe_pipeline_within(planner, sqe_loop_of_sources(planner, relation->reads));
    sqe_join_state build_state = {planner, &build_side, &side.relations, .pending = inner};
    sqe_ref guard = planner->guard;
    planner->guard = SQE_REF_TRUE;
    planner->pipeline = &build_side;
    push_down_terms(state, &build_state, uniform);
    if (relation->kind == SQE_RELATION_HOST)
        sqe_plan_host_table(planner, relation, &build_state.terms, inner, false, &build_side);
    else if (relation->kind == SQE_RELATION_SUBQUERY)
        sqe_place_values(planner, relation,
                         sqe_plan_derived(planner, relation->select, &build_side, is_single),
                         &build_side);
    else
        sqe_join_source(&build_state, relation);
    build_state.pending &= ~sqe_relation_bit(relation);
    sqe_join_rest(&build_state, false);

    sqe_key_lanes keys[2] = {{0}};
    if (!build_side.context)
        take_hash_keys(state, inner, uniform, &build_side, keys);
    planner->guard = guard;
    planner->pipeline = state->pipeline;
    state->pending &= ~inner;
    side.collection =
        sqe_collect(compiler, &build_side, NULL,
                    sqe_compiler_format(compiler, keys[0].count ? "hashes %s" : "collects %s",
                                        sqe_relation_label(relation)));
    if (!side.collection)
        return side;
    sqe_collection_add_keys(compiler, side.collection, &keys[0], &side.collection->index);
    sqe_ref probe = keys[0].count ? sqe_collection_probe(compiler, side.collection, &keys[1]) : 0;
    side.first = probe ? sqe_graph_output(compiler, probe, 0) : side.collection->first;
    side.count = probe ? sqe_graph_output(compiler, probe, 1) : side.collection->count;
    return side;
}

static void join_collected(sqe_join_state *state, const sqe_relation *relation)
{
    sqe_compiler *compiler = state->planner->compiler;
    bool is_first = !state->pipeline->loop;
    collected_side side = collect_inner_side(state, relation, false);
    if (!side.collection)
        return;
    const char *label =
        sqe_compiler_format(compiler,
                            is_first                       ? "takes each row of %s"
                            : side.collection->index.count ? "joins the matches in %s"
                                                           : "pairs each row with all of %s",
                            sqe_relation_label(relation));
    sqe_row_locator locator =
        sqe_pipeline_ranges(compiler, state->pipeline, side.first, side.count, false, label);
    locator.collection = side.collection;
    sqe_place_after(state->planner, &side.relations, locator);
}

/* ---- At most one row ---- */

static sqe_ref join_by_key(sqe_join_state *state, const sqe_relation *relation)
{
    sqe_planner *planner = state->planner;
    sqe_typed key = sqe_typed_null();
    if (relation->kind != SQE_RELATION_SINGLETON) {
        const sqe_expr *term = sqe_term_for_column(relation, 0, &state->terms, state->pending);
        key = sqe_plan_outer_value(state, relation, term);
        sqe_terms_remove(&state->terms, term);
    }
    state->pending &= ~sqe_relation_bit(relation);
    if (sqe_node_is(planner->compiler, key.number, SQE_OP_ENTITY) &&
        relation->join != SQE_JOIN_LEFT)
        SQE_APPEND(planner->compiler, &state->pipeline->estimate.drivers, relation->table);
    return sqe_place_by_key(planner, relation, key);
}

static sqe_ref join_single_collected(sqe_join_state *state, const sqe_relation *relation)
{
    sqe_compiler *compiler = state->planner->compiler;
    collected_side side = collect_inner_side(state, relation, true);
    sqe_ref found = sqe_graph_is_positive(compiler, side.count);
    sqe_ref position = side.first;
    if (side.collection && side.collection->collector->is_nested)
        position = sqe_graph_pick(compiler, found, position, SQE_REF_FALSE);
    sqe_place_after(state->planner, &side.relations,
                    (sqe_row_locator){side.collection, position, SQE_REF_TRUE});
    state->pipeline->estimate.is_filtered = true;
    return found;
}

/* Returns the state for joining the right table of a LEFT JOIN by its own ON terms. */
static sqe_join_state left_join_state(const sqe_join_state *state, const sqe_relation *relation,
                                      const sqe_relations *alone, sqe_pipeline *pipeline)
{
    return (sqe_join_state){state->planner,
                            pipeline,
                            alone,
                            sqe_terms_copy(state->planner->compiler, &relation->terms),
                            sqe_relation_bit(relation),
                            false};
}

static sqe_ref join_at_most_one(sqe_join_state *state, const sqe_relation *relation)
{
    return (relation->kind == SQE_RELATION_SUBQUERY ? join_single_collected
            : relation->kind == SQE_RELATION_GRID   ? sqe_join_cell
            : relation->kind == SQE_RELATION_TUPLES ? sqe_join_by_primary_key
                                                    : join_by_key)(state, relation);
}

void sqe_join_single_match(sqe_join_state *state, const sqe_relation *relation)
{
    sqe_planner *planner = state->planner;
    sqe_compiler *compiler = planner->compiler;
    if (relation->join != SQE_JOIN_LEFT) {
        sqe_pipeline_filter(compiler, state->pipeline, join_at_most_one(state, relation));
        return;
    }
    sqe_join_state left = left_join_state(state, relation, &(sqe_relations){0}, state->pipeline);
    sqe_ref matched = join_at_most_one(&left, relation);
    sqe_ref guard = planner->guard;
    for (size_t i = 0; i < left.terms.count; i++) {
        planner->guard = sqe_graph_and(compiler, guard, matched);
        matched =
            sqe_graph_and(compiler, matched, sqe_plan_truth(planner, left.terms.items[i], true));
    }
    planner->guard = guard;
    state->pending &= ~sqe_relation_bit(relation);
    if (compiler->stopped)
        return;
    sqe_placement placement = *planner->placements[relation->number];
    placement.matched = placement.locator.present = matched;
    sqe_place(planner, relation, placement);
}

/* ---- Any number of rows ---- */

/* The term is still applied afterwards, because planning it declines a comparison that the index
 * cannot make. */
void sqe_join_through_index(sqe_join_state *state, const sqe_relation *relation,
                            const sqe_expr *term)
{
    sqe_planner *planner = state->planner;
    sqe_compiler *compiler = planner->compiler;
    const sqe_attribute *column = sqe_column_of_term(relation, term);
    if (!sqe_index_of_field(column->component, column->field)) {
        sqe_join_in_key_order(state, relation);
        return;
    }
    sqe_typed probe_key = sqe_plan_outer_value(state, relation, term);
    sqe_table_function_call function = {.op = SQE_OP_INDEX_JOIN,
                                        .component = column->component,
                                        .index =
                                            sqe_index_of_field(column->component, column->field),
                                        .number = relation->number};
    sqe_graph_node node = {
        .operation = {.op = SQE_OP_INDEX_JOIN,
                      .subject = sqe_compiler_keep_copy(compiler, &function, sizeof function)},
        .label = sqe_compiler_format(compiler, "joins %s through the index of %s", relation->name,
                                     column->name)};
    sqe_plan_parameter(compiler, &node.operands, probe_key);
    compiler->plan->trusts_references |= column->component->has_references;
    sqe_ref entity =
        sqe_graph_output(compiler, sqe_pipeline_join(compiler, state->pipeline, node), 1);
    if (sqe_component_is_freestanding(column->component))
        sqe_place_by_index(planner, relation, entity, NULL);
    else
        sqe_pipeline_filter(compiler, state->pipeline,
                            sqe_place_by_key(planner, relation, sqe_typed_entity(entity, true)));
}

static bool is_streamed_compound(const sqe_relation *compound)
{
    for (size_t i = 0; i < compound->arms.count; i++)
        if (i == MAX_STREAMED_ARMS || compound->arms.items[i]->sources.count == 0)
            return compound->first_recursive > 0;
    return true;
}

/* Returns whether the relation's rows can enter the pipeline without being collected first. */
static bool can_stream(const sqe_join_state *state, const sqe_relation *relation)
{
    const sqe_pipeline *pipeline = state->pipeline;
    const sqe_loop *context = sqe_loop_of_sources(state->planner, relation->reads);
    if (relation->kind == SQE_RELATION_FUNCTION)
        return context || ((relation->function.op == SQE_OP_RANGES || relation->function.array) &&
                           !pipeline->loop);
    bool is_alone = state->pending == sqe_relation_bit(relation) && state->terms.count == 0;
    return pipeline->loop == pipeline->context && pipeline->context == context &&
           (relation->kind != SQE_RELATION_COMPOUND || is_alone || is_streamed_compound(relation));
}

static void join_inner_in_a_loop(sqe_join_state *state, const sqe_relation *relation)
{
    sqe_planner *planner = state->planner;
    sqe_pipeline *pipeline = state->pipeline;
    const sqe_expr *indexed =
        pipeline->loop ? sqe_indexed_term(relation, &state->terms, state->pending) : NULL;
    if (relation->kind == SQE_RELATION_HOST &&
        (!pipeline->loop || sqe_loop_of_sources(planner, relation->reads) ||
         sqe_host_table_is_looked_up(planner, relation, &state->terms, state->pending,
                                     pipeline->estimate))) {
        sqe_plan_host_table(planner, relation, &state->terms, state->pending,
                            pipeline->loop != NULL, pipeline);
    } else if (relation->kind == SQE_RELATION_GRID &&
               sqe_bounds_vary(state->planner, relation, &state->terms, state->pending)) {
        sqe_join_box(state, relation);
    } else if (!indexed &&
               sqe_bounds_vary(state->planner, relation, &state->terms, state->pending) &&
               !have_equijoin(state, sqe_relation_bit(relation),
                              ~state->pending & ~uniform_sources(state))) {
        sqe_join_in_key_order(state, relation);
    } else if (indexed &&
               sqe_index_is_worth_using(planner->compiler, relation, indexed, pipeline->estimate)) {
        sqe_join_through_index(state, relation, indexed);
    } else if (relation->kind != SQE_RELATION_HOST && can_stream(state, relation)) {
        sqe_join_source(state, relation);
    } else if (!sqe_join_array(state, relation)) {
        join_collected(state, relation);
    }
    state->pending &= ~sqe_relation_bit(relation);
}

/* A LEFT JOIN collects each outer row's matches, and adds a row of NULLs where there are none. */
void sqe_join_in_a_loop(sqe_join_state *state, const sqe_relation *relation)
{
    sqe_planner *planner = state->planner;
    sqe_compiler *compiler = planner->compiler;
    if (relation->join != SQE_JOIN_LEFT) {
        join_inner_in_a_loop(state, relation);
        return;
    }
    sqe_relations alone = {0};
    SQE_APPEND(compiler, &alone, (sqe_relation *)relation);
    sqe_pipeline matches = sqe_pipeline_within(planner, state->pipeline->loop);
    sqe_join_state left = left_join_state(state, relation, &alone, &matches);
    sqe_join_apply_terms(&left);
    join_inner_in_a_loop(&left, relation);
    sqe_join_apply_terms(&left);
    planner->pipeline = state->pipeline;
    state->pending &= ~sqe_relation_bit(relation);
    const char *name = sqe_relation_label(relation);
    sqe_collection *collection =
        sqe_collect(compiler, &matches, NULL, sqe_compiler_format(compiler, "matches %s", name));
    if (!collection)
        return;
    sqe_row_locator locator =
        sqe_pipeline_ranges(compiler, state->pipeline, collection->first, collection->count, true,
                            sqe_compiler_format(compiler, "left joins the matches in %s", name));
    locator.collection = collection;
    sqe_place_after(planner, &alone, locator);
}
