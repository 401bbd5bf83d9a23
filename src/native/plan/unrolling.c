/* The aggregates or the first row of a stencil, as a chain of expressions with a link for each of
 * its rows. */
#include "native/expression/functions.h"
#include "native/plan/planner.h"

/* An aggregate's argument in one row of the stencil. */
typedef struct stencil_term {
    sqe_typed value;
    sqe_ref counts; /* the mask of the outer rows for which the row exists and is not NULL */
} stencil_term;

static sqe_ref count_of_terms(sqe_compiler *compiler, const stencil_term *terms, size_t count)
{
    sqe_ref one = sqe_graph_number(compiler, 1);
    sqe_ref total = sqe_graph_pick(compiler, terms[0].counts, one, SQE_REF_FALSE);
    for (size_t i = 1; i < count; i++)
        total = SQE_NODE(compiler, SQE_OP_ADD, total,
                         sqe_graph_pick(compiler, terms[i].counts, one, SQE_REF_FALSE));
    return total;
}

/* A missing term adds 0. That is an integer, which leaves the sum's type alone, unless all terms
 * are real anyway. */
static sqe_typed sum_of_terms(sqe_compiler *compiler, const stencil_term *terms, size_t count,
                              bool as_reals)
{
    bool all_real = true;
    for (size_t i = 0; i < count; i++)
        all_real &= sqe_is_surely_real(terms[i].value);
    sqe_typed zero =
        sqe_typed_literal(compiler, as_reals || all_real ? sqe_real(0) : sqe_integer(0));
    sqe_typed sum = zero;
    for (size_t i = 0; i < count; i++) {
        sqe_typed term = sqe_typed_as_number(compiler, terms[i].value);
        term = sqe_typed_pick(compiler, terms[i].counts,
                              as_reals ? sqe_typed_real(term.number) : term, zero);
        sum = sqe_typed_arithmetic(compiler, SQE_INTEGER_ADD, sum, term);
    }
    return sum;
}

static sqe_typed extreme_of_terms(sqe_compiler *compiler, const stencil_term *terms, size_t count,
                                  bool is_max)
{
    sqe_typed best = sqe_typed_null();
    for (size_t i = 0; i < count; i++) {
        sqe_typed value = terms[i].value;
        sqe_ref stays =
            sqe_typed_less(compiler, is_max ? best : value, is_max ? value : best, false);
        sqe_ref replaces = sqe_graph_and(compiler, terms[i].counts, sqe_graph_not(compiler, stays));
        best = sqe_typed_pick(compiler, replaces, value, best);
    }
    return best;
}

static sqe_typed aggregate_of_terms(sqe_compiler *compiler, sqe_builtin_kind kind,
                                    const stencil_term *terms, size_t count)
{
    if (kind == SQE_BUILTIN_MIN || kind == SQE_BUILTIN_MAX)
        return extreme_of_terms(compiler, terms, count, kind == SQE_BUILTIN_MAX);
    if (kind == SQE_BUILTIN_COUNT) {
        sqe_typed counted =
            sqe_typed_integer(count_of_terms(compiler, terms, count), (double)count);
        counted.never_null = true;
        return counted;
    }
    sqe_typed sum = sum_of_terms(compiler, terms, count, kind != SQE_BUILTIN_SUM);
    if (kind == SQE_BUILTIN_TOTAL)
        return sum;
    if (kind == SQE_BUILTIN_AVG)
        return sqe_typed_real(
            SQE_NODE(compiler, SQE_OP_DIVIDE, sum.number, count_of_terms(compiler, terms, count)));
    sqe_ref is_empty = SQE_REF_TRUE;
    for (size_t i = 0; i < count; i++)
        is_empty = sqe_graph_and(compiler, is_empty, sqe_graph_not(compiler, terms[i].counts));
    return sqe_typed_pick(compiler, is_empty, sqe_typed_null(), sum);
}

void sqe_plan_unrolled_aggregates(sqe_planner *planner, const sqe_select *select,
                                  const sqe_stencil *stencil)
{
    sqe_compiler *compiler = planner->compiler;
    size_t rows = sqe_stencil_size(stencil);
    size_t count = select->aggregates.count;
    stencil_term *terms = sqe_compiler_scratch(compiler, count * rows * sizeof *terms);
    sqe_typed *values = sqe_compiler_scratch(compiler, count * sizeof *values);
    if (!terms || !values)
        return;
    for (size_t row = 0; row < rows; row++) {
        sqe_ref found = sqe_place_stencil_row(planner, stencil, row);
        for (size_t i = 0; i < count; i++) {
            sqe_typed value = sqe_plan_aggregate_argument(planner, select->aggregates.items[i]);
            terms[i * rows + row] = (stencil_term){
                value, sqe_graph_and(compiler, found, sqe_typed_is_not_null(compiler, value))};
        }
    }
    for (size_t i = 0; i < count; i++)
        values[i] = aggregate_of_terms(compiler, select->aggregates.items[i]->builtin->kind,
                                       terms + i * rows, rows);
    planner->aggregate_scope->aggregates = values;
}

/* ---- The first row ---- */

static sqe_ref sorts_before(sqe_compiler *compiler, sqe_typed a, sqe_typed b, sqe_ordering order)
{
    sqe_ref less =
        sqe_typed_less(compiler, order.descending ? b : a, order.descending ? a : b, true);
    bool nulls_first = order.descending == order.nulls_opposite;
    return sqe_graph_or(compiler, less,
                        sqe_graph_and(compiler, sqe_typed_is_null(compiler, nulls_first ? a : b),
                                      sqe_typed_is_not_null(compiler, nulls_first ? b : a)));
}

/* Returns the mask of the outer rows for which the row with the sort keys `a` comes before that
 * with `b`. */
static sqe_ref row_sorts_before(sqe_compiler *compiler, const sqe_orderings *order,
                                const sqe_typed *a, const sqe_typed *b)
{
    sqe_ref before = SQE_REF_FALSE;
    for (size_t i = order->count; i-- > 0;) {
        sqe_ref not_after =
            sqe_graph_not(compiler, sorts_before(compiler, b[i], a[i], order->items[i]));
        before = sqe_graph_or(compiler, sorts_before(compiler, a[i], b[i], order->items[i]),
                              sqe_graph_and(compiler, not_after, before));
    }
    return before;
}

sqe_first_row sqe_plan_unrolled_first_row(sqe_planner *planner, const sqe_select *select,
                                          const sqe_stencil *stencil, bool wants_values)
{
    sqe_compiler *compiler = planner->compiler;
    size_t result_count = wants_values ? select->results.count : 0;
    sqe_exprs kept = {0}; /* the results, and then the sort keys */
    for (size_t i = 0; wants_values && i < result_count + select->order.count; i++)
        SQE_APPEND(compiler, &kept,
                   i < result_count ? select->results.items[i]
                                    : select->order.items[i - result_count].expr);
    sqe_typed *best = NULL;
    sqe_ref any = SQE_REF_FALSE;
    for (size_t row = 0; row < sqe_stencil_size(stencil); row++) {
        sqe_ref found = sqe_place_stencil_row(planner, stencil, row);
        sqe_typed *values = wants_values ? sqe_plan_values(planner, &kept) : NULL;
        if (values && best) {
            sqe_ref before = row_sorts_before(compiler, &select->order, values + result_count,
                                              best + result_count);
            sqe_ref replaces = sqe_graph_and(
                compiler, found, sqe_graph_or(compiler, sqe_graph_not(compiler, any), before));
            for (size_t i = 0; i < kept.count; i++)
                values[i] = sqe_typed_pick(compiler, replaces, values[i], best[i]);
        }
        best = values;
        any = sqe_graph_or(compiler, any, found);
    }
    for (size_t i = 0; best && i < result_count; i++)
        best[i] = sqe_typed_pick(compiler, any, best[i], sqe_typed_null());
    return (sqe_first_row){any, best};
}
