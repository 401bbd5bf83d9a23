/* The ways to join one relation: by masks or by key, through an index, by hashing, in a loop over
 * all pairs, or by calling it for each row. */
#include "native/plan/planner.h"

#include "world/index.h"

enum {
    /* The rest of a pipeline is repeated for each arm of a union that is not collected first. */
    MAX_STREAMED_ARMS = 4
};

static sqe_typed outer_value_of(const sqe_joining *joining, const sqe_relation *relation,
                                const sqe_expr *term)
{
    int side = sqe_inner_side(term, sqe_relation_bit(relation), joining->pending);
    joining->planner->in_conditions++;
    sqe_typed value = sqe_plan_compared(joining->planner, term, side == 0);
    joining->planner->in_conditions--;
    return value;
}

/* ---- Collecting the inner side ---- */

/* The rows of some relations, and where each outer row's are among them. */
typedef struct collected_side {
    sqe_relations relations;
    sqe_collection *collection;
    sqe_ref first, count;
} collected_side;

/* The relations that have the same value in every row, among those that the terms use. */
static sqe_sources uniform_sources(const sqe_joining *joining)
{
    sqe_sources uniform = 0;
    sqe_sources used = 0;
    for (size_t i = 0; i < joining->terms.count; i++)
        used |= joining->terms.items[i]->uses;
    for (used &= ~joining->pending; used; used &= used - 1)
        if (!sqe_loop_of_sources(joining->planner, used & -used))
            uniform |= used & -used;
    return uniform;
}

/* Whether an equality has some of `inner` on one side, and on the other only some of `others`. */
static bool are_tied(const sqe_joining *joining, sqe_sources inner, sqe_sources others)
{
    for (size_t i = 0; i < joining->terms.count; i++) {
        const sqe_expr *term = joining->terms.items[i];
        int side = sqe_inner_side(term, inner, ~others);
        if (side >= 0 && term->args.items[!side]->uses)
            return true;
    }
    return false;
}

/* If only a chain of other relations ties this one to the outer rows, gives them all, since joining
 * them first saves pairing each outer row with all of its. Otherwise 0. */
static sqe_sources chain_to_outer_rows(const sqe_joining *joining, const sqe_relation *relation)
{
    sqe_sources outer = ~joining->pending & ~uniform_sources(joining);
    sqe_sources chain = sqe_relation_bit(relation);
    if (!joining->pipeline->loop || sqe_loop_of_sources(joining->planner, relation->reads) ||
        are_tied(joining, chain, outer))
        return 0;
    for (sqe_sources before = 0; chain != before;) {
        before = chain;
        for (size_t i = 0; i < joining->sources->count; i++) {
            const sqe_relation *other = joining->sources->items[i];
            sqe_sources bit = sqe_relation_bit(other);
            sqe_sources needs = other->needs & ~chain;
            if ((joining->pending & ~chain & bit) && other->join != SQE_JOIN_LEFT &&
                !(needs & joining->pending) && !sqe_loop_of_sources(joining->planner, needs) &&
                ((other->needs & chain) || are_tied(joining, bit, chain)))
                chain |= bit;
        }
    }
    return are_tied(joining, chain, outer) ? chain : 0;
}

/* The relation, with its chain or the tables of entities that it alone leads to. */
static sqe_sources with_followers(const sqe_joining *joining, const sqe_relation *relation,
                                  bool is_single, sqe_relations *relations)
{
    sqe_sources inner = sqe_relation_bit(relation);
    sqe_compiler *compiler = joining->planner->compiler;
    sqe_sources chain = is_single ? 0 : chain_to_outer_rows(joining, relation);
    SQE_APPEND(compiler, relations, (sqe_relation *)relation);
    for (size_t i = 0; i < joining->sources->count; i++) {
        sqe_relation *other = joining->sources->items[i];
        if ((joining->pending & ~inner & sqe_relation_bit(other)) && other->join != SQE_JOIN_LEFT &&
            ((chain & sqe_relation_bit(other)) ||
             (other->kind == SQE_RELATION_KEYED &&
              sqe_is_single_match(other, &joining->terms, ~inner)))) {
            inner |= sqe_relation_bit(other);
            SQE_APPEND(compiler, relations, other);
        }
    }
    return inner;
}

/* Moves to `inner` the terms that use no other relations than its own and the uniform ones. */
static void hand_over_terms(sqe_joining *joining, sqe_joining *inner, sqe_sources uniform)
{
    for (size_t i = 0; i < joining->terms.count;) {
        sqe_expr *term = joining->terms.items[i];
        if (!(term->uses & inner->pending) || (term->uses & ~inner->pending & ~uniform) ||
            (term->traits & SQE_HAS_RANDOM)) {
            i++;
            continue;
        }
        SQE_APPEND(joining->planner->compiler, &inner->terms, term);
        sqe_terms_remove(&joining->terms, term);
    }
}

/* Takes the equalities between the inner relations and the outer rows as the keys of both. */
static void take_hash_keys(sqe_joining *joining, sqe_sources inner, sqe_sources uniform,
                           sqe_pipeline *built, sqe_key_lanes keys[2])
{
    sqe_planner *planner = joining->planner;
    sqe_compiler *compiler = planner->compiler;
    for (size_t i = 0; !compiler->stopped && i < joining->terms.count;) {
        const sqe_expr *term = joining->terms.items[i];
        int side = sqe_inner_side(term, inner, joining->pending);
        if (side < 0 || (term->args.items[side]->uses & ~inner & ~uniform)) {
            i++;
            continue;
        }
        planner->pipeline = built;
        sqe_typed held = sqe_plan_compared(planner, term, (size_t)side);
        planner->pipeline = joining->pipeline;
        sqe_typed sought = sqe_plan_compared(planner, term, !side);
        sqe_pipeline_filter(compiler, built, sqe_typed_is_set(compiler, held));
        sqe_typed_equality_keys(compiler, held, sought, &keys[0]);
        sqe_typed_equality_keys(compiler, sought, held, &keys[1]);
        sqe_terms_remove(&joining->terms, term);
    }
}

static collected_side collect_inner_side(sqe_joining *joining, const sqe_relation *relation,
                                         bool is_single)
{
    sqe_planner *planner = joining->planner;
    sqe_compiler *compiler = planner->compiler;
    collected_side side = {0};
    sqe_sources uniform = uniform_sources(joining);
    sqe_sources inner = with_followers(joining, relation, is_single, &side.relations);
    sqe_pipeline built =
        sqe_pipeline_within(planner, sqe_loop_of_sources(planner, relation->reads));
    sqe_joining building = {planner, &built, &side.relations, .pending = inner};
    sqe_ref guard = planner->guard;
    planner->guard = SQE_REF_TRUE;
    planner->pipeline = &built;
    hand_over_terms(joining, &building, uniform);
    if (relation->kind == SQE_RELATION_HOST)
        sqe_plan_host_table(planner, relation, &building.terms, inner, false, &built);
    else if (relation->kind == SQE_RELATION_SUBQUERY)
        sqe_place_values(planner, relation,
                         sqe_plan_derived(planner, relation->select, &built, is_single), &built);
    else
        sqe_plan_source(planner, relation, &built);
    building.pending &= ~sqe_relation_bit(relation);
    sqe_join_rest(&building, false);

    sqe_key_lanes keys[2] = {{0}};
    if (!built.context)
        take_hash_keys(joining, inner, uniform, &built, keys);
    planner->guard = guard;
    planner->pipeline = joining->pipeline;
    joining->pending &= ~inner;
    side.collection =
        sqe_collect(compiler, &built, NULL,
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

static void join_collected(sqe_joining *joining, const sqe_relation *relation)
{
    sqe_compiler *compiler = joining->planner->compiler;
    bool is_first = !joining->pipeline->loop;
    collected_side side = collect_inner_side(joining, relation, false);
    if (!side.collection)
        return;
    const char *label =
        sqe_compiler_format(compiler,
                            is_first                       ? "takes each row of %s"
                            : side.collection->index.count ? "joins the matches in %s"
                                                           : "pairs each row with all of %s",
                            sqe_relation_label(relation));
    sqe_passage passage =
        sqe_pipeline_ranges(compiler, joining->pipeline, side.first, side.count, false, label);
    passage.collection = side.collection;
    sqe_place_after(joining->planner, &side.relations, passage);
}

/* ---- At most one row ---- */

static sqe_ref join_by_key(sqe_joining *joining, const sqe_relation *relation)
{
    sqe_planner *planner = joining->planner;
    sqe_typed key = sqe_typed_null();
    if (relation->kind != SQE_RELATION_SINGLETON) {
        const sqe_expr *term = sqe_term_for_column(relation, 0, &joining->terms, joining->pending);
        key = outer_value_of(joining, relation, term);
        sqe_terms_remove(&joining->terms, term);
    }
    joining->pending &= ~sqe_relation_bit(relation);
    if (sqe_node_is(planner->compiler, key.number, SQE_OP_ENTITY) &&
        relation->join != SQE_JOIN_LEFT)
        SQE_APPEND(planner->compiler, &joining->pipeline->estimate.drivers, relation->table);
    return sqe_place_by_key(planner, relation, key);
}

static sqe_ref join_single_collected(sqe_joining *joining, const sqe_relation *relation)
{
    sqe_compiler *compiler = joining->planner->compiler;
    collected_side side = collect_inner_side(joining, relation, true);
    sqe_ref found = sqe_graph_is_positive(compiler, side.count);
    sqe_ref position = side.first;
    if (side.collection && side.collection->collector->is_nested)
        position = sqe_graph_pick(compiler, found, position, SQE_REF_FALSE);
    sqe_place_after(joining->planner, &side.relations,
                    (sqe_passage){side.collection, position, SQE_REF_TRUE});
    joining->pipeline->estimate.is_filtered = true;
    return found;
}

/* The joining of a LEFT JOIN's one relation, by its own terms. */
static sqe_joining left_joining(const sqe_joining *joining, const sqe_relation *relation,
                                const sqe_relations *alone, sqe_pipeline *pipeline)
{
    return (sqe_joining){joining->planner,
                         pipeline,
                         alone,
                         sqe_terms_copy(joining->planner->compiler, &relation->terms),
                         sqe_relation_bit(relation),
                         false};
}

static sqe_ref join_at_most_one(sqe_joining *joining, const sqe_relation *relation)
{
    return (relation->kind == SQE_RELATION_SUBQUERY ? join_single_collected
                                                    : join_by_key)(joining, relation);
}

void sqe_join_single_match(sqe_joining *joining, const sqe_relation *relation)
{
    sqe_planner *planner = joining->planner;
    sqe_compiler *compiler = planner->compiler;
    if (relation->join != SQE_JOIN_LEFT) {
        sqe_pipeline_filter(compiler, joining->pipeline, join_at_most_one(joining, relation));
        return;
    }
    sqe_joining left = left_joining(joining, relation, &(sqe_relations){0}, joining->pipeline);
    sqe_ref matched = join_at_most_one(&left, relation);
    sqe_ref guard = planner->guard;
    for (size_t i = 0; i < left.terms.count; i++) {
        planner->guard = sqe_graph_and(compiler, guard, matched);
        matched =
            sqe_graph_and(compiler, matched, sqe_plan_truth(planner, left.terms.items[i], true));
    }
    planner->guard = guard;
    joining->pending &= ~sqe_relation_bit(relation);
    if (compiler->stopped)
        return;
    sqe_placement placement = *planner->placements[relation->number];
    placement.matched = placement.passage.present = matched;
    sqe_place(planner, relation, placement);
}

/* ---- Any number of rows ---- */

/* The term stays, as it declines a comparison that the index cannot make. */
static void join_through_index(sqe_joining *joining, const sqe_relation *relation,
                               const sqe_expr *term)
{
    sqe_planner *planner = joining->planner;
    sqe_compiler *compiler = planner->compiler;
    const sqe_attribute *column = sqe_column_of_term(relation, term);
    sqe_typed sought = outer_value_of(joining, relation, term);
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
    sqe_plan_parameter(compiler, &node.operands, sought);
    compiler->plan->trusts_references |= column->component->has_references;
    sqe_ref entity =
        sqe_graph_output(compiler, sqe_pipeline_join(compiler, joining->pipeline, node), 1);
    sqe_pipeline_filter(compiler, joining->pipeline,
                        sqe_place_by_key(planner, relation, sqe_typed_entity(entity, true)));
}

static bool is_streamed_compound(const sqe_relation *compound)
{
    for (size_t i = 0; i < compound->arms.count; i++)
        if (i == MAX_STREAMED_ARMS || compound->arms.items[i]->sources.count == 0)
            return compound->first_recursive > 0;
    return true;
}

/* Whether the relation's rows can go straight into the pipeline, without being collected first. */
static bool can_stream(const sqe_joining *joining, const sqe_relation *relation)
{
    const sqe_pipeline *pipeline = joining->pipeline;
    const sqe_loop *context = sqe_loop_of_sources(joining->planner, relation->reads);
    if (relation->kind == SQE_RELATION_FUNCTION)
        return context || (relation->function.op == SQE_OP_RANGES && !pipeline->loop);
    bool is_alone = joining->pending == sqe_relation_bit(relation) && joining->terms.count == 0;
    return pipeline->loop == pipeline->context && pipeline->context == context &&
           (relation->kind != SQE_RELATION_COMPOUND || is_alone || is_streamed_compound(relation));
}

static void join_inner_in_a_loop(sqe_joining *joining, const sqe_relation *relation)
{
    sqe_planner *planner = joining->planner;
    sqe_pipeline *pipeline = joining->pipeline;
    const sqe_expr *indexed =
        pipeline->loop ? sqe_indexed_term(relation, &joining->terms, joining->pending) : NULL;
    if (relation->kind == SQE_RELATION_HOST &&
        (!pipeline->loop || sqe_loop_of_sources(planner, relation->reads) ||
         sqe_host_table_is_looked_up(planner, relation, &joining->terms, joining->pending,
                                     pipeline->estimate))) {
        sqe_plan_host_table(planner, relation, &joining->terms, joining->pending,
                            pipeline->loop != NULL, pipeline);
    } else if (indexed &&
               sqe_index_is_worth_using(planner->compiler, relation, indexed, pipeline->estimate)) {
        join_through_index(joining, relation, indexed);
    } else if (relation->kind != SQE_RELATION_HOST && can_stream(joining, relation)) {
        sqe_plan_source(planner, relation, pipeline);
    } else {
        join_collected(joining, relation);
    }
    joining->pending &= ~sqe_relation_bit(relation);
}

/* A LEFT JOIN collects each outer row's matches, and then gives one row to those that have none. */
void sqe_join_in_a_loop(sqe_joining *joining, const sqe_relation *relation)
{
    sqe_planner *planner = joining->planner;
    sqe_compiler *compiler = planner->compiler;
    if (relation->join != SQE_JOIN_LEFT) {
        join_inner_in_a_loop(joining, relation);
        return;
    }
    sqe_relations alone = {0};
    SQE_APPEND(compiler, &alone, (sqe_relation *)relation);
    sqe_pipeline matches = sqe_pipeline_within(planner, joining->pipeline->loop);
    sqe_joining left = left_joining(joining, relation, &alone, &matches);
    sqe_join_apply_terms(&left);
    join_inner_in_a_loop(&left, relation);
    sqe_join_apply_terms(&left);
    planner->pipeline = joining->pipeline;
    joining->pending &= ~sqe_relation_bit(relation);
    const char *name = sqe_relation_label(relation);
    sqe_collection *collection =
        sqe_collect(compiler, &matches, NULL, sqe_compiler_format(compiler, "matches %s", name));
    if (!collection)
        return;
    sqe_passage passage =
        sqe_pipeline_ranges(compiler, joining->pipeline, collection->first, collection->count, true,
                            sqe_compiler_format(compiler, "left joins the matches in %s", name));
    passage.collection = collection;
    sqe_place_after(planner, &alone, passage);
}
