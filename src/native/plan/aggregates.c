/* The aggregate functions, built from counts, sums and first rows, over groups or window frames. */
#include "native/plan/planner.h"

typedef struct aggregate_context {
    sqe_compiler *compiler;
    sqe_row_locator locator;
    const sqe_window_column *frame; /* NULL when aggregating over groups */
    sqe_key_lanes distinct;
} aggregate_context;

sqe_typed sqe_plan_aggregate_argument(sqe_planner *planner, const sqe_expr *call)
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

/* Returns the lane accumulated over each group or frame, or `otherwise` for an outer row that has
 * no group. */
static sqe_ref accumulated_lane(const aggregate_context *context, sqe_accumulation kind,
                                sqe_ref lane, sqe_ref otherwise)
{
    sqe_compiler *compiler = context->compiler;
    sqe_collection *collection = context->locator.collection;
    if (context->frame) {
        sqe_window_column column = *context->frame;
        column.measure = SQE_FRAME_TOTAL;
        column.total = kind;
        column.input = sqe_collection_lane(compiler, collection, lane);
        return sqe_window_measure_of(compiler, context->locator, column);
    }
    const sqe_planned_accumulator *accumulator =
        sqe_collection_accumulator(compiler, collection, kind, lane, &context->distinct);
    sqe_ref total =
        accumulator ? sqe_locator_column(compiler, context->locator, accumulator->column) : 0;
    return sqe_graph_pick(compiler, context->locator.present, total, otherwise);
}

static sqe_ref count_of_rows(const aggregate_context *context, sqe_ref mask)
{
    sqe_compiler *compiler = context->compiler;
    if (context->frame)
        return accumulated_lane(
            context, SQE_SUM_REALS,
            sqe_graph_pick(compiler, mask, sqe_graph_number(compiler, 1), SQE_REF_FALSE),
            SQE_REF_FALSE);
    bool takes_all = mask == SQE_REF_TRUE && context->distinct.count == 0;
    return SQE_NODE(compiler, SQE_OP_TO_REAL,
                    accumulated_lane(context, takes_all ? SQE_COUNT_ROWS : SQE_COUNT_MASK,
                                     takes_all ? SQE_NO_LANE : mask, SQE_REF_FALSE));
}

static sqe_ref sum_of_numbers(const aggregate_context *context, sqe_accumulation kind,
                              sqe_typed number)
{
    sqe_compiler *compiler = context->compiler;
    sqe_ref lane = sqe_graph_pick(compiler, sqe_typed_is_not_null(compiler, number), number.number,
                                  SQE_REF_FALSE);
    return accumulated_lane(context, kind, lane, SQE_REF_FALSE);
}

/* The sum is an integer if all its terms are. */
static sqe_typed plan_sum(const aggregate_context *context, sqe_typed number)
{
    sqe_compiler *compiler = context->compiler;
    sqe_ref not_null = sqe_typed_is_not_null(compiler, number);
    double bound = fmin(number.bound * 0x1p32, 0x1p63);
    sqe_ref integer = number.integer;
    if (integer != SQE_REF_TRUE && integer != SQE_REF_FALSE) {
        sqe_ref is_real =
            sqe_graph_and(compiler, not_null, sqe_graph_not(compiler, number.integer));
        integer = SQE_NODE(compiler, SQE_OP_EQUAL, count_of_rows(context, is_real), SQE_REF_FALSE);
    }
    sqe_typed sum;
    if (integer == SQE_REF_FALSE) {
        sum = sqe_typed_real(sum_of_numbers(context, SQE_SUM_REALS, number));
    } else if (!sqe_needs_wide(compiler, fmax(bound, SQE_EXACT_LIMIT))) {
        sum = sqe_typed_integer(sum_of_numbers(context, SQE_SUM_EXACT, number),
                                fmin(bound, SQE_MAX_EXACT));
        sum.integer = integer;
    } else {
        sqe_ref terms = sqe_graph_pick(compiler, sqe_graph_and(compiler, not_null, number.integer),
                                       sqe_typed_to_integers(compiler, number), SQE_REF_FALSE);
        sum = sqe_typed_of_integers(
            compiler, accumulated_lane(context, SQE_SUM_INTEGERS, terms, SQE_REF_FALSE),
            SQE_REF_TRUE);
        if (integer != SQE_REF_TRUE)
            sum = sqe_typed_pick(compiler, integer, sum,
                                 sqe_typed_real(sum_of_numbers(context, SQE_SUM_REALS, number)));
    }
    sum.ambiguous_type = number.ambiguous_type || (context->frame && integer != number.integer);
    return sqe_typed_pick(compiler,
                          sqe_graph_is_positive(compiler, count_of_rows(context, not_null)), sum,
                          sqe_typed_null());
}

void sqe_extreme_order(sqe_compiler *compiler, const sqe_expr *call, sqe_typed argument,
                       sqe_key_lanes *order)
{
    bool is_max = call->builtin->kind == SQE_BUILTIN_MAX;
    sqe_typed_order_keys(compiler, argument, is_max, !is_max, order);
}

static sqe_typed plan_extreme(const aggregate_context *context, const sqe_expr *call,
                              sqe_typed argument)
{
    sqe_compiler *compiler = context->compiler;
    sqe_row_locator locator = context->locator;
    bool is_plain = !sqe_may_be_text(argument) && argument.error == SQE_REF_FALSE &&
                    (argument.integer == SQE_REF_TRUE || argument.integer == SQE_REF_FALSE);
    if (is_plain && !context->frame && locator.collection->bare_order.count == 0) {
        sqe_accumulation kind =
            call->builtin->kind == SQE_BUILTIN_MAX ? SQE_MAX_REAL : SQE_MIN_REAL;
        argument.number = accumulated_lane(context, kind, argument.number, SQE_REF_NULL);
        argument.never_null = false;
        return argument;
    }
    sqe_key_lanes order = {0};
    sqe_extreme_order(compiler, call, argument, &order);
    if (!context->frame)
        return sqe_carry_first(compiler, locator, &order, argument);
    sqe_key_list keys = {0};
    sqe_collection_add_keys(compiler, locator.collection, &order, &keys);
    sqe_window_column column = *context->frame;
    column.measure = SQE_FRAME_TOTAL;
    column.total = SQE_FIRST_ROW_IN_ORDER;
    column.keys = (sqe_keys){SQE_KEEP_ITEMS(compiler, &keys), keys.count};
    sqe_ref position = sqe_window_measure_of(compiler, locator, column);
    locator.present = sqe_graph_not(compiler, sqe_graph_is_null(compiler, position));
    locator.position = sqe_graph_pick(compiler, locator.present, position, SQE_REF_FALSE);
    return sqe_carry(compiler, locator, argument);
}

sqe_typed sqe_plan_aggregate(sqe_compiler *compiler, const sqe_expr *call, sqe_typed argument,
                             sqe_row_locator locator, const sqe_window_column *frame)
{
    aggregate_context context = {compiler, locator, frame, {0}};
    sqe_builtin_kind kind = call->builtin->kind;
    if (kind == SQE_BUILTIN_MIN || kind == SQE_BUILTIN_MAX)
        return plan_extreme(&context, call, argument);
    if (kind != SQE_BUILTIN_COUNT)
        argument = sqe_typed_as_number(compiler, argument);
    if (call->distinct)
        sqe_typed_equality_keys(compiler, argument, argument, &context.distinct);
    if (kind == SQE_BUILTIN_SUM)
        return plan_sum(&context, argument);
    if (kind == SQE_BUILTIN_TOTAL)
        return sqe_typed_real(sum_of_numbers(&context, SQE_SUM_REALS, argument));
    sqe_ref count = count_of_rows(&context, sqe_typed_is_not_null(compiler, argument));
    if (kind == SQE_BUILTIN_AVG)
        return sqe_typed_real(SQE_NODE(compiler, SQE_OP_DIVIDE,
                                       sum_of_numbers(&context, SQE_SUM_REALS, argument), count));
    sqe_typed counted = sqe_typed_integer(count, 0x1p44);
    counted.never_null = true;
    return counted;
}
