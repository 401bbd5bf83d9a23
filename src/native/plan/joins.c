/* The order of joins. It is that of FROM, unless that would pair all rows of two tables which a
 * later one connects, or read all of a large table of the host that could be looked up. */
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

/* A random test is made for each row of the whole join. */
void sqe_join_apply_terms(sqe_joining *joining)
{
    sqe_planner *planner = joining->planner;
    sqe_pipeline *pipeline = joining->pipeline;
    planner->pipeline = pipeline;
    planner->in_conditions++;
    for (size_t i = 0; !planner->compiler->stopped && i < joining->terms.count;) {
        const sqe_expr *term = joining->terms.items[i];
        if (joining->pending & (term->traits & SQE_HAS_RANDOM ? UINT64_MAX : term->uses)) {
            i++;
            continue;
        }
        sqe_ref mask = sqe_plan_truth(planner, term, true);
        sqe_pipeline_filter(planner->compiler, pipeline, mask);
        pipeline->estimate.is_filtered |= sqe_loop_of(planner->compiler, mask) != NULL;
        sqe_terms_remove(&joining->terms, term);
    }
    planner->in_conditions--;
}

static bool is_ready(const sqe_joining *joining, const sqe_relation *relation)
{
    return (joining->pending & sqe_relation_bit(relation)) && !(relation->needs & joining->pending);
}

/* Whether an equality ties the relation to others, none of which is in `pending`. */
static bool is_tied(const sqe_joining *joining, const sqe_relation *relation, sqe_sources pending)
{
    sqe_sources bit = sqe_relation_bit(relation);
    for (size_t i = 0; i < joining->terms.count; i++) {
        const sqe_expr *term = joining->terms.items[i];
        int side = sqe_inner_side(term, bit, pending | bit);
        if (side >= 0 && term->args.items[!side]->uses &&
            (pending == 0 || sqe_loop_of_sources(joining->planner, term->args.items[!side]->uses)))
            return true;
    }
    return false;
}

static bool is_connected(const sqe_joining *joining, const sqe_relation *relation)
{
    return sqe_loop_of_sources(joining->planner, relation->reads) ||
           is_tied(joining, relation, joining->pending);
}

static bool is_scanned(const sqe_relation *relation)
{
    return relation->kind == SQE_RELATION_KEYED || relation->kind == SQE_RELATION_ENTITIES ||
           relation->kind == SQE_RELATION_EVENTS;
}

/* Whether, for the outermost loop, `other` is better than `first`, which comes before it in FROM.
 */
static bool is_better_start(const sqe_joining *joining, const sqe_relation *first,
                            const sqe_relation *other, bool any_order)
{
    sqe_sources rest = joining->pending & ~sqe_relation_bit(other);
    if (first->kind == SQE_RELATION_HOST && is_scanned(other)) {
        sqe_estimate outer = {.is_filtered = false};
        SQE_APPEND(joining->planner->compiler, &outer.drivers, other->table);
        return sqe_host_table_is_looked_up(joining->planner, first, &joining->terms, rest, outer);
    }
    return any_order && !sqe_after_single_matches(joining->sources, &joining->terms, rest) &&
           sqe_after_single_matches(joining->sources, &joining->terms,
                                    joining->pending & ~sqe_relation_bit(first));
}

static const sqe_relation *next_loop(const sqe_joining *joining, bool any_order)
{
    const sqe_relation *first = NULL;
    for (size_t i = 0; i < joining->sources->count; i++) {
        const sqe_relation *relation = joining->sources->items[i];
        if (!is_ready(joining, relation))
            continue;
        if (!first) {
            first = relation;
            if (first->join == SQE_JOIN_LEFT || is_connected(joining, first) ||
                !is_tied(joining, first, 0))
                break;
        } else if (relation->join != SQE_JOIN_INNER) {
            break;
        } else if (joining->pipeline->loop ? is_connected(joining, relation)
                                           : is_better_start(joining, first, relation, any_order)) {
            return relation;
        }
    }
    return first;
}

static const sqe_relation *next_single_match(const sqe_joining *joining)
{
    for (size_t i = 0; i < joining->sources->count; i++) {
        const sqe_relation *relation = joining->sources->items[i];
        if (is_ready(joining, relation) &&
            sqe_is_single_match(relation, &joining->terms, joining->pending))
            return relation;
    }
    return NULL;
}

void sqe_join_rest(sqe_joining *joining, bool any_order)
{
    sqe_planner *planner = joining->planner;
    for (sqe_join_apply_terms(joining); joining->pending && !planner->compiler->stopped;
         sqe_join_apply_terms(joining)) {
        const sqe_relation *single = next_single_match(joining);
        const sqe_relation *next = single ? single : next_loop(joining, any_order);
        if (!next)
            SQE_DECLINE(planner->compiler, "its tables' arguments need one another");
        else if (single)
            sqe_join_single_match(joining, next);
        else
            sqe_join_in_a_loop(joining, next);
        if (!single && joining->is_updated && !planner->matches_twice && next && !next->is_derived)
            planner->matches_twice = next;
    }
}

void sqe_plan_joins(sqe_planner *planner, const sqe_block *block, sqe_pipeline *pipeline)
{
    sqe_joining joining = {planner,
                           pipeline,
                           &block->sources,
                           sqe_terms_copy(planner->compiler, &block->terms),
                           0,
                           block->is_updated};
    if (!sqe_compiler_enter(planner->compiler))
        return;
    for (size_t i = 0; i < block->sources.count; i++)
        if (block->sources.items[i]->kind != SQE_RELATION_QUEUE)
            joining.pending |= sqe_relation_bit(block->sources.items[i]);
    if (block->is_updated) {
        sqe_plan_source(planner, block->sources.items[0], pipeline);
        joining.pending &= ~sqe_relation_bit(block->sources.items[0]);
    }
    sqe_join_rest(&joining, block->any_order);
    sqe_compiler_leave(planner->compiler);
}
