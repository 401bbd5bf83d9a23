/* Finding the terms that bound a grid's axis, or the first field of a relation's key. */
#include "native/bind/binder.h"
#include "native/plan/planner.h"
#include "world/primary_key.h"

#include <math.h>
#include <string.h>

/* Returns the operand that the comparison compares the column with, or -1. */
static int side_opposite_column(sqe_bounded_column column, const sqe_expr *comparison)
{
    if ((comparison->kind != SQE_EXPR_EQUAL && comparison->kind != SQE_EXPR_LESS) ||
        (comparison->traits & SQE_HAS_RANDOM))
        return -1;
    for (int side = 0; side < 2; side++) {
        const sqe_expr *operand = comparison->args.items[!side];
        if (operand->kind == SQE_EXPR_COLUMN && operand->source == column.relation &&
            operand->position == column.position &&
            !(comparison->args.items[side]->uses &
              (column.pending | sqe_relation_bit(column.relation))))
            return side;
    }
    return -1;
}

/* a <= b is parsed as NOT b < a. */
static bool comparison_bounds(sqe_bounded_column column, const sqe_expr *term, sqe_bound *bound)
{
    bool negated = term->kind == SQE_EXPR_NOT;
    *bound = (sqe_bound){negated ? term->args.items[0] : term, .is_low = true, .is_high = true};
    int side = side_opposite_column(column, bound->comparison);
    bound->side = (size_t)side;
    if (side < 0 || bound->comparison->kind == SQE_EXPR_EQUAL)
        return side >= 0 && !negated;
    bound->is_high = (side == 1) != negated;
    bound->is_low = !bound->is_high;
    bound->is_strict = !negated;
    return true;
}

/* One part of an AND is enough, but an OR needs all of its own. */
static bool bounds_one_end(sqe_bounded_column column, const sqe_expr *term, bool is_low)
{
    sqe_bound bound;
    if (term->kind != SQE_EXPR_AND && term->kind != SQE_EXPR_OR)
        return comparison_bounds(column, term, &bound) && (is_low ? bound.is_low : bound.is_high);
    size_t bounding = 0;
    for (size_t i = 0; i < term->args.count; i++)
        bounding += bounds_one_end(column, term->args.items[i], is_low);
    return bounding > 0 && (term->kind == SQE_EXPR_AND || bounding == term->args.count);
}

void sqe_each_alternative_bound(sqe_bounded_column column, const sqe_expr *term, bool is_low,
                                sqe_bound_fn visit, void *context)
{
    sqe_bound bound;
    if (comparison_bounds(column, term, &bound)) {
        visit(context, bound);
        return;
    }
    for (size_t i = 0; i < term->args.count; i++) {
        if (!bounds_one_end(column, term->args.items[i], is_low))
            continue;
        sqe_each_alternative_bound(column, term->args.items[i], is_low, visit, context);
        if (term->kind == SQE_EXPR_AND)
            return;
    }
}

bool sqe_term_bounds(const sqe_relation *relation, size_t position, const sqe_expr *term,
                     sqe_sources pending, sqe_bound *bound)
{
    sqe_bounded_column column = {relation, position, pending};
    if (term->kind != SQE_EXPR_OR)
        return comparison_bounds(column, term, bound);
    *bound = (sqe_bound){.is_low = true, .is_high = true};
    return bounds_one_end(column, term, true) && bounds_one_end(column, term, false);
}

/* Returns the other relations that the bounds on the relation's axes or first key field use. */
static sqe_sources sources_of_bounds(const sqe_relation *relation, const sqe_exprs *terms,
                                     sqe_sources pending)
{
    const sqe_component *table = relation->component;
    size_t count = !table ? 0 : table->grid ? table->grid->dimensions : table->key != NULL;
    sqe_sources uses = 0;
    sqe_bound bound;
    for (size_t column = 0; column < count; column++)
        for (size_t i = 0; i < terms->count; i++)
            if (sqe_term_bounds(relation, table->grid ? column : sqe_key_field_number(table, 0),
                                terms->items[i], pending, &bound))
                uses |= terms->items[i]->uses;
    return uses & ~(pending | sqe_relation_bit(relation));
}

bool sqe_bounds_vary(sqe_planner *planner, const sqe_relation *relation, const sqe_exprs *terms,
                     sqe_sources pending)
{
    return sqe_loop_of_sources(planner, sources_of_bounds(relation, terms, pending));
}

bool sqe_is_found_from(const sqe_relation *relation, const sqe_exprs *terms, sqe_sources others)
{
    sqe_sources own = sqe_relation_bit(relation);
    if (relation->kind == SQE_RELATION_GRID)
        return sources_of_bounds(relation, terms, own) & others;
    return relation->kind == SQE_RELATION_TUPLES && sqe_is_single_match(relation, terms, own) &&
           !sqe_is_single_match(relation, terms, own | others);
}

/* ---- How far apart two bounds are ---- */

/* An expression as the sum of `base`, which is NULL for none, and a whole number. */
typedef struct offset_expr {
    const sqe_expr *base;
    double offset;
} offset_expr;

static bool is_small_integer_literal(const sqe_expr *expr)
{
    return expr->kind == SQE_EXPR_LITERAL && expr->value.type == SQE_VALUE_INTEGER &&
           expr->value.integer >= INT32_MIN && expr->value.integer <= INT32_MAX;
}

static offset_expr split_off_offset(const sqe_expr *expr)
{
    bool is_call = expr->kind == SQE_EXPR_CALL && expr->builtin;
    bool adds = is_call && strcmp(expr->name, "+") == 0;
    if (adds && expr->args.count == 1)
        return split_off_offset(expr->args.items[0]);
    if (is_small_integer_literal(expr))
        return (offset_expr){NULL, (double)expr->value.integer};
    if (!(adds || (is_call && strcmp(expr->name, "-") == 0)) || expr->args.count != 2 ||
        !is_small_integer_literal(expr->args.items[1]))
        return (offset_expr){expr, 0};
    return (offset_expr){expr->args.items[0],
                         (double)expr->args.items[1]->value.integer * (adds ? 1 : -1)};
}

/* Returns how far `to` lies above `from`, or infinity if that isn't the same for all rows. */
static double distance_between(const sqe_expr *from, const sqe_expr *to)
{
    offset_expr low = split_off_offset(from);
    offset_expr high = split_off_offset(to);
    bool has_same_base =
        low.base && high.base ? sqe_expr_same(low.base, high.base) : low.base == high.base;
    return has_same_base ? high.offset - low.offset : INFINITY;
}

/* How far the bounds of an OR's alternatives lie from the first of them. */
typedef struct bound_spread {
    const sqe_expr *first;
    double least, most;
} bound_spread;

static void add_to_spread(void *context, sqe_bound bound)
{
    bound_spread *spread = context;
    const sqe_expr *value = bound.comparison->args.items[bound.side];
    spread->first = spread->first ? spread->first : value;
    double distance = distance_between(spread->first, value);
    spread->least = fmin(spread->least, distance);
    spread->most = fmax(spread->most, distance);
}

static double width_of_alternatives(sqe_bounded_column column, const sqe_expr *term)
{
    bound_spread spread = {0};
    sqe_each_alternative_bound(column, term, true, add_to_spread, &spread);
    sqe_each_alternative_bound(column, term, false, add_to_spread, &spread);
    return spread.most - spread.least + 1;
}

uint32_t sqe_width_of_bounds(const sqe_relation *grid, size_t axis, const sqe_exprs *terms,
                             sqe_sources pending, uint32_t most)
{
    double width = grid->component->grid->axes[axis].size;
    sqe_bound low;
    sqe_bound high;
    for (size_t i = 0; i < terms->count; i++) {
        if (!sqe_term_bounds(grid, axis, terms->items[i], pending, &low) || !low.is_low)
            continue;
        if (low.is_high)
            width =
                fmin(width, low.comparison
                                ? 1
                                : width_of_alternatives((sqe_bounded_column){grid, axis, pending},
                                                        terms->items[i]));
        for (size_t j = 0; !low.is_high && j < terms->count; j++)
            if (sqe_term_bounds(grid, axis, terms->items[j], pending, &high) && !high.is_low)
                width = fmin(width, 1 + distance_between(low.comparison->args.items[low.side],
                                                         high.comparison->args.items[high.side]));
    }
    return width <= most ? (uint32_t)fmax(width, 1) : 0;
}
