/* Values and conditions. A condition becomes the mask of where it is true, or of where it is false,
 * so three-valued logic costs nothing: a comparison with NaN is in neither. */
#include "native/lower.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

/* NULL goes with anything. */
static bool is_text_pair(sqe_compiler *compiler, sqe_typed a, sqe_typed b)
{
    if (a.text != b.text && a.value != SQE_REF_NULL && b.value != SQE_REF_NULL)
        SQE_DECLINE(compiler, "it mixes text and numbers; write numbers without quotes");
    return a.text || b.text;
}

sqe_typed sqe_typed_pick(sqe_compiler *compiler, sqe_ref mask, sqe_typed then, sqe_typed otherwise)
{
    sqe_ref integer = then.value == SQE_REF_NULL ? otherwise.integer
                      : otherwise.value == SQE_REF_NULL
                          ? then.integer
                          : sqe_graph_pick(compiler, mask, then.integer, otherwise.integer);
    bool text = is_text_pair(compiler, then, otherwise);
    return (sqe_typed){.value = sqe_graph_pick(compiler, mask, then.value, otherwise.value),
                       .integer = integer,
                       .bound = fmax(then.bound, otherwise.bound),
                       .text = text,
                       .live = then.live && otherwise.live};
}

sqe_ref sqe_typed_equal(sqe_compiler *compiler, sqe_typed a, sqe_typed b)
{
    if (a.value == SQE_REF_NULL || b.value == SQE_REF_NULL)
        return SQE_REF_FALSE;
    if (a.value == b.value)
        return sqe_graph_not(compiler, sqe_graph_is_null(compiler, a.value));
    return SQE_NODE(compiler, is_text_pair(compiler, a, b) ? SQE_OP_TEXT_EQUAL : SQE_OP_EQUAL,
                    SQE_MIN(a.value, b.value), SQE_MAX(a.value, b.value));
}

/* ---- Conditions ---- */

static sqe_ref lower_equal(sqe_compiler *compiler, sqe_expr *const *args, bool wanted)
{
    sqe_typed a = sqe_lower_value(compiler, args[0]);
    sqe_typed b = sqe_lower_value(compiler, args[1]);
    if (wanted)
        return sqe_typed_equal(compiler, a, b);
    if (!is_text_pair(compiler, a, b))
        return SQE_NODE(compiler, SQE_OP_UNEQUAL, a.value, b.value);
    sqe_ref unknown = sqe_graph_is_null(compiler, a.value);
    unknown = sqe_graph_or(compiler, unknown, sqe_graph_is_null(compiler, b.value));
    return sqe_graph_not(compiler,
                         sqe_graph_or(compiler, unknown, sqe_typed_equal(compiler, a, b)));
}

static sqe_ref lower_less(sqe_compiler *compiler, sqe_expr *const *args, bool wanted)
{
    sqe_ref a = sqe_lower_number(compiler, args[0]).value;
    sqe_ref b = sqe_lower_number(compiler, args[1]).value;
    return wanted ? SQE_NODE(compiler, SQE_OP_LESS, a, b)
                  : SQE_NODE(compiler, SQE_OP_AT_MOST, b, a);
}

static sqe_ref lower_is(sqe_compiler *compiler, sqe_expr *const *args)
{
    if (args[1]->kind == SQE_EXPR_LITERAL && args[1]->bare)
        return sqe_lower_truth(compiler, args[0], args[1]->value.integer != 0);
    sqe_typed a = sqe_lower_value(compiler, args[0]);
    sqe_typed b = sqe_lower_value(compiler, args[1]);
    sqe_ref both_null = sqe_graph_is_null(compiler, a.value);
    both_null = sqe_graph_and(compiler, both_null, sqe_graph_is_null(compiler, b.value));
    return sqe_graph_or(compiler, both_null, sqe_typed_equal(compiler, a, b));
}

/* AND is true where all are, and false where any is; OR is the reverse. */
static sqe_ref lower_connective(sqe_compiler *compiler, const sqe_expr *expr, bool wanted)
{
    bool needs_all = (expr->kind == SQE_EXPR_AND) == wanted;
    sqe_ref mask = needs_all ? SQE_REF_TRUE : SQE_REF_FALSE;
    for (size_t i = 0; i < expr->args.count; i++) {
        sqe_ref next = sqe_lower_truth(compiler, expr->args.items[i], wanted);
        mask = needs_all ? sqe_graph_and(compiler, mask, next) : sqe_graph_or(compiler, mask, next);
    }
    return mask;
}

static sqe_ref mask_or_rest(sqe_compiler *compiler, sqe_ref mask, bool wanted)
{
    return wanted ? mask : sqe_graph_not(compiler, mask);
}

static sqe_ref truth_by_kind(sqe_compiler *compiler, sqe_expr *expr, bool wanted)
{
    sqe_expr *const *args = expr->args.items;
    switch (expr->kind) {
    case SQE_EXPR_AND:
    case SQE_EXPR_OR:
        return lower_connective(compiler, expr, wanted);
    case SQE_EXPR_NOT:
        return sqe_lower_truth(compiler, args[0], !wanted);
    case SQE_EXPR_EQUAL:
        return lower_equal(compiler, args, wanted);
    case SQE_EXPR_LESS:
        return lower_less(compiler, args, wanted);
    case SQE_EXPR_IS:
        return mask_or_rest(compiler, lower_is(compiler, args), wanted);
    case SQE_EXPR_IN:
        return sqe_lower_in(compiler, expr, wanted);
    case SQE_EXPR_EXISTS:
        return mask_or_rest(compiler, sqe_lower_exists(compiler, expr->select), wanted);
    default:
        return SQE_NODE(compiler, wanted ? SQE_OP_UNEQUAL : SQE_OP_EQUAL,
                        sqe_lower_number(compiler, expr).value, SQE_REF_FALSE);
    }
}

sqe_ref sqe_lower_truth(sqe_compiler *compiler, sqe_expr *expr, bool wanted)
{
    if (!sqe_compiler_enter(compiler))
        return SQE_REF_FALSE;
    sqe_ref mask = truth_by_kind(compiler, expr, wanted);
    sqe_compiler_leave(compiler);
    return mask;
}

/* ---- Values ---- */

static sqe_typed lower_condition(sqe_compiler *compiler, sqe_expr *expr)
{
    sqe_ref yes = sqe_lower_truth(compiler, expr, true);
    sqe_ref no = sqe_lower_truth(compiler, expr, false);
    sqe_ref otherwise = no == sqe_graph_not(compiler, yes)
                            ? SQE_REF_FALSE
                            : sqe_graph_pick(compiler, no, SQE_REF_FALSE, SQE_REF_NULL);
    return sqe_typed_integer(
        sqe_graph_pick(compiler, yes, sqe_graph_number(compiler, 1), otherwise), 1);
}

static sqe_typed lower_literal(sqe_compiler *compiler, sqe_value value)
{
    if (value.type == SQE_VALUE_REAL)
        return sqe_typed_real(sqe_graph_number(compiler, value.real));
    if (value.type == SQE_VALUE_TEXT)
        return (sqe_typed){.value = sqe_graph_text(compiler, sqe_plan_add_literal(compiler, value)),
                           .integer = SQE_REF_FALSE,
                           .text = true};
    if (value.type != SQE_VALUE_INTEGER)
        return sqe_typed_null();
    double number = (double)value.integer;
    if (fabs(number) >= SQE_EXACT_LIMIT)
        SQE_DECLINE(compiler, "integers are compiled below 2^53, and %" PRId64 " is larger",
                    value.integer);
    return sqe_typed_integer(sqe_graph_number(compiler, number), fabs(number));
}

static sqe_typed lower_parameter(sqe_compiler *compiler, const char *name)
{
    static const char *const names[] = {
        [SQE_GIVEN_DT] = "dt", [SQE_GIVEN_TICK] = "tick", [SQE_GIVEN_TIME] = "time"};
    for (size_t i = 0; name[0] != '?' && i < SQE_COUNT_OF(names); i++) {
        if (!sqe_name_equals(name + 1, names[i]))
            continue;
        sqe_ref value = sqe_graph_about(compiler, SQE_OP_PARAMETER, NULL, i, 0);
        return i == SQE_GIVEN_TICK ? sqe_typed_integer(value, SQE_EXACT_LIMIT)
                                   : sqe_typed_real(value);
    }
    SQE_DECLINE(compiler, "the parameter %s is not :dt, :tick or :time", name);
    return sqe_typed_null();
}

sqe_typed sqe_lower_case(sqe_compiler *compiler, sqe_expr *expr)
{
    size_t left = expr->args.count;
    sqe_typed result =
        left % 2 ? sqe_lower_value(compiler, expr->args.items[--left]) : sqe_typed_null();
    for (; left > 0; left -= 2) {
        sqe_ref mask = sqe_lower_truth(compiler, expr->args.items[left - 2], true);
        sqe_typed then = sqe_lower_value(compiler, expr->args.items[left - 1]);
        result = sqe_typed_pick(compiler, mask, then, result);
    }
    return result;
}

static sqe_typed value_by_kind(sqe_compiler *compiler, sqe_expr *expr)
{
    switch (expr->kind) {
    case SQE_EXPR_LITERAL:
        return lower_literal(compiler, expr->value);
    case SQE_EXPR_PARAMETER:
        return lower_parameter(compiler, expr->name);
    case SQE_EXPR_COLUMN:
        return sqe_lower_column(compiler, expr);
    case SQE_EXPR_CALL:
    case SQE_EXPR_AGGREGATE:
        return expr->builtin->lower(compiler, expr);
    case SQE_EXPR_CASE:
        return sqe_lower_case(compiler, expr);
    case SQE_EXPR_SUBQUERY:
        return sqe_lower_subquery(compiler, expr);
    case SQE_EXPR_STAR:
    case SQE_EXPR_ROW:
        SQE_DECLINE(compiler, "row values are compiled in SET and with =, <> and IS");
        return sqe_typed_null();
    default:
        return lower_condition(compiler, expr);
    }
}

sqe_typed sqe_lower_value(sqe_compiler *compiler, sqe_expr *expr)
{
    if (!sqe_compiler_enter(compiler))
        return sqe_typed_null();
    sqe_typed value = value_by_kind(compiler, expr);
    sqe_compiler_leave(compiler);
    return value;
}

sqe_typed sqe_lower_number(sqe_compiler *compiler, sqe_expr *expr)
{
    sqe_typed value = sqe_lower_value(compiler, expr);
    if (value.text)
        SQE_DECLINE(compiler, "it has text as a function's argument, a subquery's key, or in "
                              "arithmetic or an order; use an integer code, as text is compiled "
                              "only with =, <>, IS, a list after IN, CASE and coalesce");
    return value;
}
