/* The aggregate functions, made of counts, sums and first rows, over groups or a window's frames.
 */
#include "native/plan/planner.h"

typedef struct totaller {
    sqe_compiler *compiler;
    sqe_passage passage;
    const sqe_window_column *frame; /* NULL for groups */
    sqe_key_lanes distinct;
} totaller;

sqe_typed sqe_plan_aggregated(sqe_planner *planner, const sqe_expr *call)
{
    sqe_compiler *compiler = planner->compiler;
    sqe_ref guard = planner->guard;
    sqe_ref taken = call->filter ? sqe_plan_truth(planner, call->filter, true) : SQE_REF_TRUE;
    planner->guard = taken;
    sqe_typed argument = call->args.count ? sqe_plan_value(planner, call->args.items[0])
                                          : sqe_typed_literal(compiler, sqe_integer(1));
    planner->guard = guard;
    return sqe_typed_pick(compiler, taken, argument, sqe_typed_null());
}

/* It is `otherwise` for an outer row that has no group. */
static sqe_ref total_of_lane(const totaller *totals, sqe_accumulation kind, sqe_ref lane,
                             sqe_ref otherwise)
{
    sqe_compiler *compiler = totals->compiler;
    sqe_collection *collection = totals->passage.collection;
    if (totals->frame) {
        sqe_window_column column = *totals->frame;
        column.measure = SQE_FRAME_TOTAL;
        column.total = kind;
        column.input = sqe_collection_lane(compiler, collection, lane);
        return sqe_window_measure_of(compiler, totals->passage, column);
    }
    const sqe_planned_accumulator *accumulator =
        sqe_collection_accumulator(compiler, collection, kind, lane, &totals->distinct);
    sqe_ref total =
        accumulator ? sqe_passage_column(compiler, totals->passage, accumulator->column) : 0;
    return sqe_graph_pick(compiler, totals->passage.present, total, otherwise);
}

static sqe_ref count_of_rows(const totaller *totals, sqe_ref mask)
{
    sqe_compiler *compiler = totals->compiler;
    if (totals->frame)
        return total_of_lane(
            totals, SQE_SUM_REALS,
            sqe_graph_pick(compiler, mask, sqe_graph_number(compiler, 1), SQE_REF_FALSE),
            SQE_REF_FALSE);
    bool takes_all = mask == SQE_REF_TRUE && totals->distinct.count == 0;
    return SQE_NODE(compiler, SQE_OP_TO_REAL,
                    total_of_lane(totals, takes_all ? SQE_COUNT_ROWS : SQE_COUNT_MASK,
                                  takes_all ? SQE_NO_LANE : mask, SQE_REF_FALSE));
}

static sqe_ref sum_of_numbers(const totaller *totals, sqe_accumulation kind, sqe_typed number)
{
    sqe_compiler *compiler = totals->compiler;
    sqe_ref lane =
        sqe_graph_pick(compiler, sqe_typed_is_set(compiler, number), number.number, SQE_REF_FALSE);
    return total_of_lane(totals, kind, lane, SQE_REF_FALSE);
}

/* The sum is an integer if all its terms are. */
static sqe_typed plan_sum(const totaller *totals, sqe_typed number)
{
    sqe_compiler *compiler = totals->compiler;
    sqe_ref is_set = sqe_typed_is_set(compiler, number);
    double bound = fmin(number.bound * 0x1p32, 0x1p63);
    sqe_ref integer = number.integer;
    if (integer != SQE_REF_TRUE && integer != SQE_REF_FALSE) {
        sqe_ref is_real = sqe_graph_and(compiler, is_set, sqe_graph_not(compiler, number.integer));
        integer = SQE_NODE(compiler, SQE_OP_EQUAL, count_of_rows(totals, is_real), SQE_REF_FALSE);
    }
    sqe_typed sum;
    if (integer == SQE_REF_FALSE) {
        sum = sqe_typed_real(sum_of_numbers(totals, SQE_SUM_REALS, number));
    } else if (!sqe_needs_wide(compiler, fmax(bound, SQE_EXACT_LIMIT))) {
        sum = sqe_typed_integer(sum_of_numbers(totals, SQE_SUM_EXACT, number),
                                fmin(bound, SQE_MAX_EXACT));
        sum.integer = integer;
    } else {
        sqe_ref terms = sqe_graph_pick(compiler, sqe_graph_and(compiler, is_set, number.integer),
                                       sqe_typed_to_integers(compiler, number), SQE_REF_FALSE);
        sum = sqe_typed_of_integers(
            compiler, total_of_lane(totals, SQE_SUM_INTEGERS, terms, SQE_REF_FALSE), SQE_REF_TRUE);
        if (integer != SQE_REF_TRUE)
            sum = sqe_typed_pick(compiler, integer, sum,
                                 sqe_typed_real(sum_of_numbers(totals, SQE_SUM_REALS, number)));
    }
    sum.unsure = number.unsure || (totals->frame && integer != number.integer);
    return sqe_typed_pick(compiler, sqe_graph_is_positive(compiler, count_of_rows(totals, is_set)),
                          sum, sqe_typed_null());
}

void sqe_extreme_order(sqe_compiler *compiler, const sqe_expr *call, sqe_typed argument,
                       sqe_key_lanes *order)
{
    bool is_max = call->builtin->kind == SQE_BUILTIN_MAX;
    sqe_typed_order_keys(compiler, argument, is_max, !is_max, order);
}

static sqe_typed plan_extreme(const totaller *totals, const sqe_expr *call, sqe_typed argument)
{
    sqe_compiler *compiler = totals->compiler;
    sqe_passage passage = totals->passage;
    bool is_plain = !sqe_may_be_text(argument) && argument.error == SQE_REF_FALSE &&
                    (argument.integer == SQE_REF_TRUE || argument.integer == SQE_REF_FALSE);
    if (is_plain && !totals->frame && passage.collection->bare_order.count == 0) {
        sqe_accumulation kind =
            call->builtin->kind == SQE_BUILTIN_MAX ? SQE_GREATEST_REAL : SQE_LEAST_REAL;
        argument.number = total_of_lane(totals, kind, argument.number, SQE_REF_NULL);
        argument.never_null = false;
        return argument;
    }
    sqe_key_lanes order = {0};
    sqe_extreme_order(compiler, call, argument, &order);
    if (!totals->frame)
        return sqe_carry_first(compiler, passage, &order, argument);
    sqe_key_list keys = {0};
    sqe_collection_add_keys(compiler, passage.collection, &order, &keys);
    sqe_window_column column = *totals->frame;
    column.measure = SQE_FRAME_TOTAL;
    column.total = SQE_FIRST_ROW_IN_ORDER;
    column.keys = (sqe_keys){SQE_KEEP_ITEMS(compiler, &keys), keys.count};
    sqe_ref position = sqe_window_measure_of(compiler, passage, column);
    passage.present = sqe_graph_not(compiler, sqe_graph_is_null(compiler, position));
    passage.position = sqe_graph_pick(compiler, passage.present, position, SQE_REF_FALSE);
    return sqe_carry(compiler, passage, argument);
}

sqe_typed sqe_plan_total(sqe_compiler *compiler, const sqe_expr *call, sqe_typed argument,
                         sqe_passage passage, const sqe_window_column *frame)
{
    totaller totals = {compiler, passage, frame, {0}};
    sqe_builtin_kind kind = call->builtin->kind;
    if (kind == SQE_BUILTIN_MIN || kind == SQE_BUILTIN_MAX)
        return plan_extreme(&totals, call, argument);
    if (kind != SQE_BUILTIN_COUNT)
        argument = sqe_typed_as_number(compiler, argument);
    if (call->distinct)
        sqe_typed_equality_keys(compiler, argument, argument, &totals.distinct);
    if (kind == SQE_BUILTIN_SUM)
        return plan_sum(&totals, argument);
    if (kind == SQE_BUILTIN_TOTAL)
        return sqe_typed_real(sum_of_numbers(&totals, SQE_SUM_REALS, argument));
    sqe_ref count = count_of_rows(&totals, sqe_typed_is_set(compiler, argument));
    if (kind == SQE_BUILTIN_AVG)
        return sqe_typed_real(SQE_NODE(compiler, SQE_OP_DIVIDE,
                                       sum_of_numbers(&totals, SQE_SUM_REALS, argument), count));
    sqe_typed counted = sqe_typed_integer(count, 0x1p44);
    counted.never_null = true;
    return counted;
}
