/* Finding the terms that bound a grid's axis, or the first field of a relation's key. */
#include "native/plan/planner.h"

/* Returns the operand that the comparison compares the column with, or -1. */
static int side_opposite_column(const sqe_relation *relation, size_t position,
                                const sqe_expr *comparison, sqe_sources pending)
{
    if ((comparison->kind != SQE_EXPR_EQUAL && comparison->kind != SQE_EXPR_LESS) ||
        (comparison->traits & SQE_HAS_RANDOM))
        return -1;
    for (int side = 0; side < 2; side++) {
        const sqe_expr *column = comparison->args.items[!side];
        if (column->kind == SQE_EXPR_COLUMN && column->source == relation &&
            column->position == position &&
            !(comparison->args.items[side]->uses & (pending | sqe_relation_bit(relation))))
            return side;
    }
    return -1;
}

static bool is_in_list(const sqe_relation *relation, size_t position, const sqe_expr *term,
                       sqe_sources pending)
{
    for (size_t i = 0; i < term->args.count; i++)
        if (term->args.items[i]->kind != SQE_EXPR_EQUAL ||
            side_opposite_column(relation, position, term->args.items[i], pending) != 1)
            return false;
    return term->args.count > 0;
}

/* a <= b is parsed as NOT b < a. */
bool sqe_term_bounds(const sqe_relation *relation, size_t position, const sqe_expr *term,
                     sqe_sources pending, sqe_bound *bound)
{
    *bound = (sqe_bound){.side = 1, .is_low = true, .is_high = true};
    if (term->kind == SQE_EXPR_OR)
        return is_in_list(relation, position, term, pending);
    bool negated = term->kind == SQE_EXPR_NOT;
    bound->comparison = negated ? term->args.items[0] : term;
    int side = side_opposite_column(relation, position, bound->comparison, pending);
    bound->side = (size_t)side;
    if (side < 0 || bound->comparison->kind == SQE_EXPR_EQUAL)
        return side >= 0 && !negated;
    bound->is_high = (side == 1) != negated;
    bound->is_low = !bound->is_high;
    bound->is_strict = !negated;
    return true;
}

sqe_sources sqe_sources_of_bounds(const sqe_relation *relation, const sqe_exprs *terms,
                                  sqe_sources pending)
{
    const sqe_component *table = relation->component;
    size_t count = !table ? 0 : table->grid ? table->grid->dimensions : table->key != NULL;
    sqe_sources uses = 0;
    sqe_bound bound;
    for (size_t column = 0; column < count; column++)
        for (size_t i = 0; i < terms->count; i++)
            if (sqe_term_bounds(relation,
                                table->grid ? column : sqe_position_of_key_field(relation, 0),
                                terms->items[i], pending, &bound))
                uses |= terms->items[i]->uses;
    return uses & ~sqe_relation_bit(relation);
}

bool sqe_is_found_from(const sqe_relation *relation, const sqe_exprs *terms, sqe_sources others)
{
    sqe_sources own = sqe_relation_bit(relation);
    if (relation->kind == SQE_RELATION_GRID)
        return sqe_sources_of_bounds(relation, terms, own) & others;
    return relation->kind == SQE_RELATION_TUPLES && sqe_is_single_match(relation, terms, own) &&
           !sqe_is_single_match(relation, terms, own | others);
}
