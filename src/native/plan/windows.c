/* Window functions. The rows are sorted once for all calls with the same PARTITION BY and ORDER BY.
 * Each function is then arithmetic on a row's position and on measures that the collector computes,
 * such as where the row's partition starts. */
#include "native/plan/planner.h"

typedef struct window_call {
    sqe_compiler *compiler;
    const sqe_expr *expr;
    const sqe_typed *args; /* the arguments, as values of the rows before they are collected */
    sqe_row_locator locator;
    sqe_window_column frame;
} window_call;

sqe_ref sqe_window_measure_of(sqe_compiler *compiler, sqe_row_locator locator,
                              sqe_window_column column)
{
    sqe_collection *collection = locator.collection;
    for (size_t i = 0; column.measure < SQE_FRAME_START && i < collection->window.count; i++)
        if (collection->window.items[i].measure == column.measure)
            return sqe_locator_column(compiler, locator, collection->window.items[i].column);
    column.column = sqe_collection_lane(compiler, collection, SQE_NO_LANE);
    SQE_APPEND(compiler, &collection->window, column);
    return sqe_locator_column(compiler, locator, column.column);
}

static sqe_ref measure_value(const window_call *call, sqe_window_measure measure)
{
    sqe_window_column column = call->frame;
    column.measure = measure;
    return sqe_window_measure_of(call->compiler, call->locator, column);
}

/* Returns the number of rows in the partition that come before `position`. */
static sqe_ref rows_before(const window_call *call, sqe_ref position)
{
    return SQE_NODE(call->compiler, SQE_OP_SUBTRACT, position,
                    measure_value(call, SQE_PARTITION_START));
}

static sqe_ref plus_number(const window_call *call, sqe_ref real, double number)
{
    return SQE_NODE(call->compiler, SQE_OP_ADD, real, sqe_graph_number(call->compiler, number));
}

static sqe_ref whole_quotient(const window_call *call, sqe_ref a, sqe_ref b)
{
    return SQE_NODE(call->compiler, SQE_OP_TRUNC, SQE_NODE(call->compiler, SQE_OP_DIVIDE, a, b));
}

/* Returns an argument that counts rows. A value that is below `least`, or is not an integer, hands
 * the statement back to SQLite. */
static sqe_ref count_argument(const window_call *call, size_t position, double least)
{
    sqe_compiler *compiler = call->compiler;
    sqe_typed count =
        sqe_typed_as_number(compiler, sqe_carry(compiler, call->locator, call->args[position]));
    sqe_ref is_enough =
        SQE_NODE(compiler, SQE_OP_AT_MOST, sqe_graph_number(compiler, least), count.number);
    return sqe_graph_require(compiler, count.number,
                             sqe_graph_and(compiler, count.integer, is_enough));
}

/* If the rows don't divide evenly, the first buckets get one row more than the others. */
static sqe_ref plan_ntile(const window_call *call)
{
    sqe_compiler *compiler = call->compiler;
    sqe_ref buckets = count_argument(call, 0, 1);
    if (sqe_loop_of(compiler, buckets))
        SQE_DECLINE(compiler,
                    "ntile() is compiled only if all rows have the same number of buckets");
    sqe_ref row = rows_before(call, call->locator.position);
    sqe_ref rows = rows_before(call, measure_value(call, SQE_PARTITION_END));
    sqe_ref size = whole_quotient(call, rows, buckets);
    sqe_ref larger = SQE_NODE(compiler, SQE_OP_REMAINDER, rows, buckets);
    sqe_ref larger_size = plus_number(call, size, 1);
    sqe_ref in_larger = SQE_NODE(compiler, SQE_OP_MULTIPLY, larger, larger_size);
    sqe_ref after = whole_quotient(call, SQE_NODE(compiler, SQE_OP_SUBTRACT, row, in_larger), size);
    after = SQE_NODE(compiler, SQE_OP_ADD, larger, after);
    sqe_ref among = whole_quotient(call, row, larger_size);
    return plus_number(
        call,
        sqe_graph_pick(compiler, SQE_NODE(compiler, SQE_OP_LESS, row, in_larger), among, after), 1);
}

/* Returns the first argument in the row at `position`, or `otherwise` if that is outside [start,
 * end). */
static sqe_typed value_at(const window_call *call, sqe_ref position, sqe_ref start, sqe_ref end,
                          sqe_typed otherwise)
{
    sqe_compiler *compiler = call->compiler;
    sqe_ref is_inside = SQE_NODE(compiler, SQE_OP_AT_MOST, start, position);
    is_inside = sqe_graph_and(compiler, is_inside, SQE_NODE(compiler, SQE_OP_LESS, position, end));
    sqe_row_locator there = call->locator;
    there.position = sqe_graph_pick(compiler, is_inside, position, SQE_REF_FALSE);
    return sqe_typed_pick(compiler, is_inside, sqe_carry(compiler, there, call->args[0]),
                          otherwise);
}

static sqe_typed plan_lag_or_lead(const window_call *call, sqe_op direction)
{
    sqe_compiler *compiler = call->compiler;
    size_t count = call->expr->args.count;
    sqe_ref distance = count > 1 ? count_argument(call, 1, 0) : sqe_graph_number(compiler, 1);
    sqe_typed otherwise =
        count > 2 ? sqe_carry(compiler, call->locator, call->args[2]) : sqe_typed_null();
    sqe_ref start = measure_value(call, SQE_PARTITION_START);
    sqe_ref end = measure_value(call, SQE_PARTITION_END);
    return value_at(call, SQE_NODE(compiler, direction, call->locator.position, distance), start,
                    end, otherwise);
}

static sqe_typed plan_frame_value(const window_call *call, sqe_builtin_kind kind)
{
    sqe_ref start = measure_value(call, SQE_FRAME_START);
    sqe_ref end = measure_value(call, SQE_FRAME_END);
    sqe_ref position = start;
    if (kind == SQE_BUILTIN_NTH_VALUE)
        position = SQE_NODE(call->compiler, SQE_OP_ADD, start, count_argument(call, 1, 1));
    if (kind != SQE_BUILTIN_FIRST_VALUE)
        position = plus_number(call, kind == SQE_BUILTIN_LAST_VALUE ? end : position, -1);
    return value_at(call, position, start, end, sqe_typed_null());
}

static sqe_typed plan_relative_rank(const window_call *call, sqe_builtin_kind kind)
{
    sqe_compiler *compiler = call->compiler;
    sqe_ref rows = rows_before(call, measure_value(call, SQE_PARTITION_END));
    if (kind == SQE_BUILTIN_CUME_DIST)
        return sqe_typed_real(SQE_NODE(
            compiler, SQE_OP_DIVIDE, rows_before(call, measure_value(call, SQE_PEERS_END)), rows));
    sqe_ref others = plus_number(call, rows, -1);
    others = SQE_NODE(compiler, SQE_OP_MAX, others, sqe_graph_number(compiler, 1));
    return sqe_typed_real(SQE_NODE(
        compiler, SQE_OP_DIVIDE, rows_before(call, measure_value(call, SQE_PEERS_START)), others));
}

static sqe_typed rank_value(sqe_ref rank)
{
    sqe_typed value = sqe_typed_integer(rank, 0x1p32);
    value.never_null = true;
    return value;
}

static sqe_typed plan_window_call(const window_call *call)
{
    sqe_builtin_kind kind = call->expr->builtin->kind;
    switch (kind) {
    case SQE_BUILTIN_ROW_NUMBER:
        return rank_value(plus_number(call, rows_before(call, call->locator.position), 1));
    case SQE_BUILTIN_RANK:
        return rank_value(
            plus_number(call, rows_before(call, measure_value(call, SQE_PEERS_START)), 1));
    case SQE_BUILTIN_DENSE_RANK:
        return rank_value(measure_value(call, SQE_PEERS_NUMBER));
    case SQE_BUILTIN_NTILE:
        return rank_value(plan_ntile(call));
    case SQE_BUILTIN_PERCENT_RANK:
    case SQE_BUILTIN_CUME_DIST:
        return plan_relative_rank(call, kind);
    case SQE_BUILTIN_LAG:
    case SQE_BUILTIN_LEAD:
        return plan_lag_or_lead(call, kind == SQE_BUILTIN_LAG ? SQE_OP_SUBTRACT : SQE_OP_ADD);
    case SQE_BUILTIN_FIRST_VALUE:
    case SQE_BUILTIN_LAST_VALUE:
    case SQE_BUILTIN_NTH_VALUE:
        return plan_frame_value(call, kind);
    default:
        return sqe_plan_aggregate(call->compiler, call->expr, call->args[0], call->locator,
                                  &call->frame);
    }
}

/* ---- Sorting ---- */

static bool needs_same_sort(const sqe_window *a, const sqe_window *b)
{
    if (a->partition.count != b->partition.count || a->order.count != b->order.count)
        return false;
    for (size_t i = 0; i < a->partition.count; i++)
        if (!sqe_expr_same(a->partition.items[i], b->partition.items[i]))
            return false;
    for (size_t i = 0; i < a->order.count; i++) {
        sqe_ordering x = a->order.items[i], y = b->order.items[i];
        if (x.descending != y.descending || x.nulls_opposite != y.nulls_opposite ||
            !sqe_expr_same(x.expr, y.expr))
            return false;
    }
    return true;
}

static const sqe_typed *arguments_of(sqe_planner *planner, const sqe_expr *call)
{
    if (call->builtin->kind >= SQE_BUILTIN_ROW_NUMBER)
        return sqe_plan_values(planner, &call->args);
    sqe_typed *argument = sqe_compiler_scratch(planner->compiler, sizeof *argument);
    if (argument)
        *argument = sqe_plan_aggregate_argument(planner, call);
    return argument;
}

static sqe_window_column frame_of(sqe_planner *planner, const sqe_window *window,
                                  sqe_collection *collection)
{
    sqe_compiler *compiler = planner->compiler;
    sqe_window_column column = {.frame = window->frame};
    bool measures = (isfinite(column.frame.start) && column.frame.start != 0) ||
                    (isfinite(column.frame.end) && column.frame.end != 0);
    if (column.frame.unit != SQE_FRAME_RANGE || !measures || window->order.count != 1)
        return column;
    sqe_typed value =
        sqe_typed_as_number(compiler, sqe_plan_value(planner, window->order.items->expr));
    sqe_ref is_near = sqe_graph_is_within(compiler, value.number, SQE_EXACT_LIMIT / 2);
    sqe_ref is_exact = sqe_graph_or(compiler, is_near, sqe_typed_is_null(compiler, value));
    column.range_column = sqe_collection_lane(compiler, collection,
                                              sqe_graph_require(compiler, value.number, is_exact));
    return column;
}

static sqe_collection *sort_for_window(sqe_planner *planner, const sqe_window *window,
                                       sqe_pipeline *pipeline)
{
    sqe_compiler *compiler = planner->compiler;
    sqe_key_lanes partition = {0};
    sqe_key_lanes order = {0};
    for (size_t i = 0; i < window->partition.count; i++) {
        sqe_typed key = sqe_plan_value(planner, window->partition.items[i]);
        sqe_typed_equality_keys(compiler, key, key, &partition);
    }
    sqe_plan_order_keys(planner, &window->order, &order);
    sqe_collection *collection = sqe_collect(compiler, pipeline, NULL, "sorts for a window");
    if (!collection)
        return NULL;
    sqe_collection_add_keys(compiler, collection, &partition, &collection->order);
    collection->collector->partition_keys = collection->order.count;
    sqe_collection_add_keys(compiler, collection, &order, &collection->order);
    return collection;
}

/* Plans the call at index `last`, and the earlier calls that need the same sort. */
static void plan_window_sort(sqe_planner *planner, const sqe_select *select, sqe_pipeline *pipeline,
                             size_t last, sqe_typed *values, bool *is_planned)
{
    sqe_compiler *compiler = planner->compiler;
    const sqe_window *window = select->window_calls.items[last]->window;
    sqe_collection *collection = sort_for_window(planner, window, pipeline);
    if (!collection)
        return;
    sqe_row_locator locator = sqe_collection_read(compiler, collection, pipeline);
    planner->pipeline = &collection->pipeline;
    for (size_t i = 0; i < select->window_calls.count; i++) {
        const sqe_expr *expr = select->window_calls.items[i];
        if (is_planned[i]) {
            values[i] = sqe_carry(compiler, locator, values[i]);
        } else if (i == last || needs_same_sort(expr->window, window)) {
            window_call call = {compiler, expr, arguments_of(planner, expr), locator,
                                frame_of(planner, expr->window, collection)};
            values[i] = call.args ? plan_window_call(&call) : sqe_typed_null();
            is_planned[i] = true;
        }
    }
    planner->pipeline = pipeline;
    sqe_carry_all(compiler, locator, planner->aggregate_scope->aggregates,
                  select->aggregates.count);
    sqe_place_after(planner, &select->sources, locator);
}

/* As in SQLite, the rows end up in the order of the first window. */
void sqe_plan_windows(sqe_planner *planner, const sqe_select *select, sqe_pipeline *pipeline)
{
    size_t count = select->window_calls.count;
    sqe_typed *values = sqe_compiler_scratch(planner->compiler, count * sizeof *values);
    bool *is_planned = sqe_compiler_scratch(planner->compiler, count * sizeof *is_planned);
    planner->pipeline = pipeline;
    for (size_t i = count; values && is_planned && !planner->compiler->stopped && i-- > 0;)
        if (!is_planned[i])
            plan_window_sort(planner, select, pipeline, i, values, is_planned);
    planner->aggregate_scope->windows = values;
}
