/* Planning expressions. A condition becomes the mask of the rows where it is true, or of those
 * where it is false. So three-valued logic costs nothing: a comparison with NULL is in neither. */
#include "native/plan/planner.h"

#include "base/text.h"

sqe_ref sqe_plan_guard(const sqe_planner *planner, const sqe_loop *loop)
{
    return sqe_loop_contains(sqe_loop_of(planner->compiler, planner->guard), loop) ? planner->guard
                                                                                   : SQE_REF_TRUE;
}

/* Plans an expression that only the rows of `mask` need. */
static sqe_typed value_for_rows(sqe_planner *planner, const sqe_expr *expr, sqe_ref mask)
{
    sqe_ref guard = planner->guard;
    if (expr->traits & SQE_HAS_HEAVY)
        planner->guard = sqe_graph_and(planner->compiler, guard, mask);
    sqe_typed value = sqe_plan_value(planner, expr);
    planner->guard = guard;
    return value;
}

static sqe_ref truth_for_rows(sqe_planner *planner, const sqe_expr *expr, bool wanted, sqe_ref mask)
{
    sqe_ref guard = planner->guard;
    if (mask == SQE_REF_FALSE)
        return SQE_REF_FALSE;
    if (expr->traits & SQE_HAS_HEAVY)
        planner->guard = sqe_graph_and(planner->compiler, guard, mask);
    sqe_ref truth = sqe_plan_truth(planner, expr, wanted);
    planner->guard = guard;
    return truth;
}

/* ---- Conditions ---- */

sqe_typed sqe_plan_comparison_operand(sqe_planner *planner, const sqe_expr *comparison, size_t side)
{
    sqe_affinity own = comparison->args.items[side]->affinity;
    sqe_affinity other = comparison->args.items[!side]->affinity;
    sqe_typed value = sqe_plan_value(planner, comparison->args.items[side]);
    if (own >= SQE_AFFINITY_NUMERIC || other >= SQE_AFFINITY_NUMERIC)
        return sqe_typed_as_number(planner->compiler, value);
    if (own == SQE_AFFINITY_NONE && other == SQE_AFFINITY_TEXT)
        return sqe_plan_text_of(planner, value);
    return value;
}

static sqe_ref plan_comparison(sqe_planner *planner, const sqe_expr *expr, bool wanted)
{
    sqe_compiler *compiler = planner->compiler;
    const sqe_expr *right = expr->args.items[1];
    bool tests_truth = right->kind == SQE_EXPR_LITERAL && right->bare && !expr->is_member;
    sqe_ref mask = SQE_REF_FALSE;
    if (expr->kind == SQE_EXPR_IS && tests_truth) {
        mask = sqe_plan_truth(planner, expr->args.items[0], right->value.integer != 0);
    } else if (expr->kind == SQE_EXPR_IS && right->kind == SQE_EXPR_LITERAL &&
               right->value.type == SQE_VALUE_NULL) {
        mask = sqe_typed_is_null(compiler, sqe_plan_value(planner, expr->args.items[0]));
    } else {
        sqe_typed a = sqe_plan_comparison_operand(planner, expr, 0);
        sqe_typed b = sqe_plan_comparison_operand(planner, expr, 1);
        if (expr->kind != SQE_EXPR_IS)
            return (expr->kind == SQE_EXPR_LESS ? sqe_typed_less : sqe_typed_equal)(compiler, a, b,
                                                                                    wanted);
        mask = sqe_typed_is_null(compiler, a);
        mask = sqe_graph_and(compiler, mask, sqe_typed_is_null(compiler, b));
        mask = sqe_graph_or(compiler, mask, sqe_typed_equal(compiler, a, b, true));
    }
    return wanted ? mask : sqe_graph_not(compiler, mask);
}

/* AND is true where all operands are, and false where any is; OR is the reverse. The list is split
 * in halves, which keeps the graph shallow. */
static sqe_ref plan_connective(sqe_planner *planner, sqe_expr *const *args, size_t count,
                               bool needs_all, bool wanted)
{
    sqe_compiler *compiler = planner->compiler;
    if (count <= 1)
        return count       ? sqe_plan_truth(planner, args[0], wanted)
               : needs_all ? SQE_REF_TRUE
                           : SQE_REF_FALSE;
    size_t half = count / 2;
    sqe_ref first = plan_connective(planner, args, half, needs_all, wanted);
    if (first == (needs_all ? SQE_REF_FALSE : SQE_REF_TRUE))
        return first;
    sqe_ref guard = planner->guard;
    uint32_t traits = 0;
    for (size_t i = half; i < count; i++)
        traits |= args[i]->traits;
    if (traits & SQE_HAS_HEAVY)
        planner->guard =
            sqe_graph_and(compiler, guard, needs_all ? first : sqe_graph_not(compiler, first));
    sqe_ref rest = plan_connective(planner, args + half, count - half, needs_all, wanted);
    planner->guard = guard;
    return needs_all ? sqe_graph_and(compiler, first, rest) : sqe_graph_or(compiler, first, rest);
}

static sqe_ref plan_membership(sqe_planner *planner, const sqe_expr *in, bool wanted)
{
    sqe_compiler *compiler = planner->compiler;
    sqe_ref found = sqe_plan_truth(planner, in->args.items[0], true);
    if (wanted)
        return found;
    sqe_ref missing = sqe_graph_not(compiler, found);
    sqe_ref unknown = truth_for_rows(planner, in->args.items[1], true, missing);
    return sqe_graph_and(compiler, missing, sqe_graph_not(compiler, unknown));
}

static sqe_ref truth_by_kind(sqe_planner *planner, const sqe_expr *expr, bool wanted)
{
    sqe_compiler *compiler = planner->compiler;
    switch (expr->kind) {
    case SQE_EXPR_AND:
    case SQE_EXPR_OR:
        return plan_connective(planner, expr->args.items, expr->args.count,
                               (expr->kind == SQE_EXPR_AND) == wanted, wanted);
    case SQE_EXPR_NOT:
        return sqe_plan_truth(planner, expr->args.items[0], !wanted);
    case SQE_EXPR_EQUAL:
    case SQE_EXPR_LESS:
    case SQE_EXPR_IS:
        return plan_comparison(planner, expr, wanted);
    case SQE_EXPR_IN:
        return plan_membership(planner, expr, wanted);
    case SQE_EXPR_EXISTS: {
        sqe_typed answer;
        sqe_ref found = sqe_plan_host_subquery(planner, expr, &answer)
                            ? sqe_graph_is_positive(compiler, answer.number)
                            : sqe_plan_first_row(planner, expr->select, false).found;
        return wanted ? found : sqe_graph_not(compiler, found);
    }
    default: {
        sqe_ref number = sqe_typed_as_number(compiler, sqe_plan_value(planner, expr)).number;
        double constant = sqe_graph_constant(compiler, number);
        if (!isnan(constant))
            return (constant != 0) == wanted ? SQE_REF_TRUE : SQE_REF_FALSE;
        return SQE_NODE(compiler, wanted ? SQE_OP_UNEQUAL : SQE_OP_EQUAL, number, SQE_REF_FALSE);
    }
    }
}

sqe_ref sqe_plan_truth(sqe_planner *planner, const sqe_expr *expr, bool wanted)
{
    if (!sqe_compiler_enter(planner->compiler))
        return SQE_REF_FALSE;
    sqe_ref mask = truth_by_kind(planner, expr, wanted);
    sqe_compiler_leave(planner->compiler);
    return mask;
}

/* ---- Values ---- */

static sqe_typed plan_named_parameter(sqe_compiler *compiler, const char *name)
{
    const sqe_value *bound = sqe_bound_value_named(compiler->host->values, name);
    if (bound && bound->type == SQE_VALUE_BLOB)
        SQE_DECLINE(compiler, "a BLOB is compiled only as the array of ecs_unpack");
    if (bound)
        return compiler->stopped ? sqe_typed_null() : sqe_typed_literal(compiler, *bound);
    sqe_parameter parameter =
        name[0] == '?' ? SQE_PARAMETER_UNKNOWN : sqe_parameter_named(name + 1);
    if (parameter == SQE_PARAMETER_UNKNOWN) {
        SQE_DECLINE(compiler, "the parameter %s is not :dt, :tick or :time", name);
        return sqe_typed_null();
    }
    sqe_ref value = SQE_NODE_WITH(compiler, SQE_OP_PARAMETER, parameter, 0);
    return parameter == SQE_PARAMETER_TICK ? sqe_typed_integer(value, SQE_MAX_EXACT)
                                           : sqe_typed_real(value);
}

static sqe_typed plan_case(sqe_planner *planner, const sqe_expr *expr)
{
    sqe_compiler *compiler = planner->compiler;
    sqe_expr *const *args = expr->args.items;
    size_t arms = expr->args.count / 2;
    sqe_ref *masks = sqe_compiler_scratch(compiler, arms * sizeof *masks);
    sqe_typed *values = sqe_compiler_scratch(compiler, arms * sizeof *values);
    if (!masks || !values)
        return sqe_typed_null();
    bool is_lazy = expr->traits & SQE_HAS_HEAVY;
    sqe_ref undecided = SQE_REF_TRUE;
    for (size_t i = 0; i < arms; i++) {
        masks[i] = truth_for_rows(planner, args[2 * i], true, undecided);
        values[i] =
            value_for_rows(planner, args[2 * i + 1],
                           is_lazy ? sqe_graph_and(compiler, undecided, masks[i]) : undecided);
        if (is_lazy)
            undecided = sqe_graph_and(compiler, undecided, sqe_graph_not(compiler, masks[i]));
    }
    sqe_typed result = expr->args.count % 2 ? value_for_rows(planner, args[2 * arms], undecided)
                                            : sqe_typed_null();
    for (size_t i = arms; i-- > 0;)
        result = sqe_typed_pick(compiler, masks[i], values[i], result);
    return result;
}

static sqe_typed plan_coalesce(sqe_planner *planner, const sqe_expr *expr)
{
    sqe_typed result = sqe_plan_value(planner, expr->args.items[0]);
    for (size_t i = 1; i < expr->args.count && !result.never_null; i++) {
        sqe_ref is_null = sqe_typed_is_null(planner->compiler, result);
        sqe_typed next = value_for_rows(planner, expr->args.items[i], is_null);
        result = sqe_typed_pick(planner->compiler, is_null, next, result);
        result.never_null = next.never_null;
    }
    return result;
}

/* A call that has a kernel still goes to SQLite if text must be converted to a number: when an
 * argument is never a number but may be text, or when a CAST's argument may be text. */
static sqe_typed plan_call(sqe_planner *planner, const sqe_expr *call)
{
    const sqe_builtin *builtin = call->builtin;
    if (!builtin)
        return sqe_plan_host_call(planner, call);
    bool in_abs_call = planner->in_abs_call;
    planner->in_abs_call |= builtin->op == SQE_OP_ABS && planner->in_conditions;
    sqe_typed *args = sqe_plan_values(planner, &call->args);
    planner->in_abs_call = in_abs_call;
    if (!args)
        return sqe_typed_null();
    for (size_t i = 0; !builtin->takes_text && i < call->args.count; i++) {
        if (sqe_may_be_text(args[i]) && (!sqe_may_be_number(args[i]) || call->affinity))
            return sqe_plan_host_call(planner, call);
        args[i] = sqe_typed_as_number(planner->compiler, args[i]);
    }
    if (sqe_builtin_is_costly(builtin)) {
        sqe_ref *first = &args[0].number;
        *first = sqe_graph_pick(planner->compiler,
                                sqe_plan_guard(planner, sqe_loop_of(planner->compiler, *first)),
                                *first, SQE_REF_NULL);
    }
    return builtin->apply((sqe_builtin_call){planner->compiler, builtin, args, call->args.count});
}

static sqe_typed plan_aggregate_result(sqe_planner *planner, const sqe_expr *expr)
{
    for (const sqe_aggregate_scope *aggregate_scope = planner->aggregate_scope; aggregate_scope;
         aggregate_scope = aggregate_scope->outer) {
        const sqe_typed *values =
            expr->kind == SQE_EXPR_WINDOW ? aggregate_scope->windows : aggregate_scope->aggregates;
        if (aggregate_scope->select == expr->scope && values)
            return values[expr->position];
    }
    SQE_DECLINE(planner->compiler, "%s() is not compiled in this part of the statement",
                expr->name);
    return sqe_typed_null();
}

static sqe_typed plan_if_matched(sqe_planner *planner, const sqe_expr *expr)
{
    sqe_compiler *compiler = planner->compiler;
    sqe_ref matched =
        sqe_typed_is_not_null(compiler, sqe_plan_column(planner, expr->source, SQE_PRESENCE));
    return sqe_typed_pick(compiler, matched, value_for_rows(planner, expr->args.items[0], matched),
                          sqe_typed_null());
}

static sqe_typed value_by_kind(sqe_planner *planner, const sqe_expr *expr)
{
    switch (expr->kind) {
    case SQE_EXPR_LITERAL:
        return sqe_typed_literal(planner->compiler, expr->value);
    case SQE_EXPR_PARAMETER:
        return plan_named_parameter(planner->compiler, expr->name);
    case SQE_EXPR_COLUMN:
        return sqe_plan_column(planner, expr->source, expr->position);
    case SQE_EXPR_CALL:
        return plan_call(planner, expr);
    case SQE_EXPR_AGGREGATE:
    case SQE_EXPR_WINDOW:
        return plan_aggregate_result(planner, expr);
    case SQE_EXPR_CASE:
        return plan_case(planner, expr);
    case SQE_EXPR_COALESCE:
        return plan_coalesce(planner, expr);
    case SQE_EXPR_IF_MATCHED:
        return plan_if_matched(planner, expr);
    case SQE_EXPR_SUBQUERY: {
        sqe_typed answer;
        if (sqe_plan_host_subquery(planner, expr, &answer))
            return answer;
        const sqe_typed *values = sqe_plan_first_row(planner, expr->select, true).values;
        return values && expr->position < expr->select->results.count ? values[expr->position]
                                                                      : sqe_typed_null();
    }
    case SQE_EXPR_STAR:
    case SQE_EXPR_ROW:
        SQE_DECLINE(planner->compiler, "row values are compiled only in SET, comparisons and IN");
        return sqe_typed_null();
    default: {
        sqe_ref is_true = sqe_plan_truth(planner, expr, true);
        return sqe_typed_truth(planner->compiler, is_true, sqe_plan_truth(planner, expr, false));
    }
    }
}

sqe_typed sqe_plan_value(sqe_planner *planner, const sqe_expr *expr)
{
    if (!sqe_compiler_enter(planner->compiler))
        return sqe_typed_null();
    sqe_typed value = value_by_kind(planner, expr);
    sqe_compiler_leave(planner->compiler);
    return value;
}

sqe_typed *sqe_plan_values(sqe_planner *planner, const sqe_exprs *exprs)
{
    sqe_typed *values = sqe_compiler_scratch(planner->compiler, exprs->count * sizeof *values);
    for (size_t i = 0; values && i < exprs->count; i++)
        values[i] = sqe_plan_value(planner, exprs->items[i]);
    return planner->compiler->stopped ? NULL : values;
}
