/* Choosing the join order. It is that of FROM, unless that would make a cross product of two tables
 * that a later one connects, or read all of a grid or a large host table that could be looked up.
 */
#include "native/plan/planner.h"

sqe_pipeline sqe_pipeline_within(const sqe_planner *planner, const sqe_loop *context)
{
    sqe_estimate outer = context ? planner->pipeline->estimate : (sqe_estimate){0};
    outer.drivers.capacity = outer.drivers.count;
    outer.is_filtered |= context && planner->guard != SQE_REF_TRUE;
    return (sqe_pipeline){
        .context = context, .loop = context, .estimate = outer, .context_estimate = outer};
}

void sqe_terms_remove(sqe_exprs *terms, const sqe_expr *term)
{
    size_t kept = 0;
    for (size_t i = 0; i < terms->count; i++)
        if (terms->items[i] != term)
            terms->items[kept++] = terms->items[i];
    terms->count = kept;
}

sqe_exprs sqe_terms_copy(sqe_compiler *compiler, const sqe_exprs *terms)
{
    sqe_exprs copy = {0};
    for (size_t i = 0; i < terms->count; i++)
        SQE_APPEND(compiler, &copy, terms->items[i]);
    return copy;
}

/* A term with a random call waits for all relations, so that it is evaluated for each joined
 * row. */
void sqe_join_apply_terms(sqe_join_state *state)
{
    sqe_planner *planner = state->planner;
    sqe_pipeline *pipeline = state->pipeline;
    planner->pipeline = pipeline;
    planner->in_conditions++;
    for (size_t i = 0; !planner->compiler->stopped && i < state->terms.count;) {
        const sqe_expr *term = state->terms.items[i];
        if (state->pending & (term->traits & SQE_HAS_RANDOM ? UINT64_MAX : term->uses)) {
            i++;
            continue;
        }
        sqe_ref mask = sqe_plan_truth(planner, term, true);
        sqe_pipeline_filter(planner->compiler, pipeline, mask);
        pipeline->estimate.is_filtered |= sqe_loop_of(planner->compiler, mask) != NULL;
        sqe_terms_remove(&state->terms, term);
    }
    planner->in_conditions--;
}

static bool is_ready(const sqe_join_state *state, const sqe_relation *relation)
{
    return (state->pending & sqe_relation_bit(relation)) && !(relation->needs & state->pending);
}

/* Returns whether an equality joins the relation to others, none of which is in `pending`. */
static bool has_equijoin(const sqe_join_state *state, const sqe_relation *relation,
                         sqe_sources pending)
{
    sqe_sources bit = sqe_relation_bit(relation);
    for (size_t i = 0; i < state->terms.count; i++) {
        const sqe_expr *term = state->terms.items[i];
        int side = sqe_inner_side(term, bit, pending | bit);
        if (side >= 0 && term->args.items[!side]->uses &&
            (pending == 0 || sqe_loop_of_sources(state->planner, term->args.items[!side]->uses)))
            return true;
    }
    return false;
}

static bool is_connected(const sqe_join_state *state, const sqe_relation *relation)
{
    return sqe_loop_of_sources(state->planner, relation->reads) ||
           has_equijoin(state, relation, state->pending) ||
           sqe_bounds_vary(state->planner, relation, &state->terms, state->pending);
}

static bool is_scanned(const sqe_relation *relation)
{
    return relation->kind == SQE_RELATION_KEYED || relation->kind == SQE_RELATION_ENTITIES ||
           relation->kind == SQE_RELATION_EVENTS || relation->kind == SQE_RELATION_TUPLES;
}

/* Returns whether `other` makes a better outermost loop than `first`, which precedes it in FROM. */
static bool is_better_start(const sqe_join_state *state, const sqe_relation *first,
                            const sqe_relation *other, bool any_order)
{
    sqe_sources rest = state->pending & ~sqe_relation_bit(other);
    if (first->kind == SQE_RELATION_HOST && is_scanned(other)) {
        sqe_estimate outer = {.is_filtered = false};
        SQE_APPEND(state->planner->compiler, &outer.drivers, other->table);
        return sqe_host_table_is_looked_up(state->planner, first, &state->terms, rest, outer);
    }
    return any_order && !sqe_after_single_matches(state->sources, &state->terms, rest) &&
           sqe_after_single_matches(state->sources, &state->terms,
                                    state->pending & ~sqe_relation_bit(first));
}

/* Returns whether a pending table leads to a few of the relation's rows, which saves reading them
 * all. A relation with a key is worth reading once, but not for each outer row. */
static bool waits_for_others(const sqe_join_state *state, const sqe_relation *relation)
{
    return (relation->kind == SQE_RELATION_GRID || state->pipeline->loop) &&
           sqe_is_found_from(relation, &state->terms, state->pending & ~sqe_relation_bit(relation));
}

static const sqe_relation *next_loop(const sqe_join_state *state, bool any_order)
{
    const sqe_relation *first = NULL;
    for (size_t i = 0; i < state->sources->count; i++) {
        const sqe_relation *relation = state->sources->items[i];
        if (!is_ready(state, relation))
            continue;
        if (!first) {
            first = relation;
            if (first->join == SQE_JOIN_LEFT || is_connected(state, first) ||
                !(has_equijoin(state, first, 0) || waits_for_others(state, first)))
                break;
        } else if (relation->join != SQE_JOIN_INNER) {
            break;
        } else if ((state->pipeline->loop ? is_connected(state, relation)
                                          : is_better_start(state, first, relation, any_order)) ||
                   (waits_for_others(state, first) && !waits_for_others(state, relation) &&
                    relation->kind != SQE_RELATION_GRID)) {
            return relation;
        }
    }
    return first;
}

static const sqe_relation *next_single_match(const sqe_join_state *state)
{
    for (size_t i = 0; i < state->sources->count; i++) {
        const sqe_relation *relation = state->sources->items[i];
        if (is_ready(state, relation) &&
            sqe_is_single_match(relation, &state->terms, state->pending))
            return relation;
    }
    return NULL;
}

void sqe_join_single_matches(sqe_join_state *state)
{
    sqe_join_apply_terms(state);
    for (const sqe_relation *single;
         !state->planner->compiler->stopped && (single = next_single_match(state));) {
        sqe_join_single_match(state, single);
        sqe_join_apply_terms(state);
    }
}

void sqe_join_rest(sqe_join_state *state, bool any_order)
{
    sqe_planner *planner = state->planner;
    for (sqe_join_single_matches(state); state->pending && !planner->compiler->stopped;
         sqe_join_single_matches(state)) {
        const sqe_relation *next = next_loop(state, any_order);
        if (!next)
            SQE_DECLINE(planner->compiler, "its tables' arguments depend on one another");
        else
            sqe_join_in_a_loop(state, next);
        if (state->is_updated && !planner->first_multi_match && next && !next->is_derived)
            planner->first_multi_match = next;
    }
}

void sqe_plan_joins(sqe_planner *planner, const sqe_block *block, sqe_pipeline *pipeline)
{
    sqe_join_state state = {planner,
                            pipeline,
                            &block->sources,
                            sqe_terms_copy(planner->compiler, &block->terms),
                            0,
                            block->is_updated};
    if (!sqe_compiler_enter(planner->compiler))
        return;
    for (size_t i = 0; i < block->sources.count; i++)
        if (block->sources.items[i]->kind != SQE_RELATION_QUEUE)
            state.pending |= sqe_relation_bit(block->sources.items[i]);
    if (block->is_updated) {
        sqe_join_source(&state, block->sources.items[0]);
        state.pending &= ~sqe_relation_bit(block->sources.items[0]);
    }
    sqe_join_rest(&state, block->any_order);
    sqe_compiler_leave(planner->compiler);
}
