/* The functions that the executor knows. Left out are those whose results differ between versions
 * of SQLite: log, log2, log10, and round with two arguments. */
#include "native/lower.h"

#include "base/text.h"

#include <math.h>

#define BUILTIN_PI 3.141592653589793238462643383279502884

static sqe_typed number_argument(sqe_compiler *compiler, const sqe_expr *call, size_t position)
{
    return sqe_lower_number(compiler, call->args.items[position]);
}

static sqe_typed lower_unchanged(sqe_compiler *compiler, sqe_expr *call)
{
    return sqe_lower_value(compiler, call->args.items[0]);
}

static sqe_typed lower_numeric_cast(sqe_compiler *compiler, sqe_expr *call)
{
    return number_argument(compiler, call, 0);
}

static sqe_typed lower_real_cast(sqe_compiler *compiler, sqe_expr *call)
{
    return sqe_typed_real(number_argument(compiler, call, 0).value);
}

/* An integer stays one, and gets no larger. */
static sqe_typed lower_keeping_type(sqe_compiler *compiler, sqe_expr *call)
{
    sqe_typed number = number_argument(compiler, call, 0);
    number.value = SQE_NODE(compiler, call->builtin->op, number.value);
    return number;
}

/* abs(-2^63) is an error, which SQLite may meet in a row that the plan drops unseen. So where rows
 * are chosen, the argument must be known to be smaller in every row. */
static sqe_typed lower_abs(sqe_compiler *compiler, sqe_expr *call)
{
    uint32_t chooses_rows = compiler->in_joins > 0;
    compiler->guarding += chooses_rows;
    sqe_typed number = lower_keeping_type(compiler, call);
    compiler->guarding -= chooses_rows;
    if (chooses_rows && number.integer != SQE_REF_FALSE && number.bound >= 0x1p63)
        SQE_DECLINE(compiler, "abs() in a condition might overflow; multiply its argument by 1.0");
    return number;
}

static sqe_typed lower_sign(sqe_compiler *compiler, sqe_expr *call)
{
    return sqe_typed_integer(lower_keeping_type(compiler, call).value, 1);
}

static sqe_typed lower_to_real(sqe_compiler *compiler, sqe_expr *call)
{
    sqe_ref in[SQE_MAX_INPUTS] = {0};
    for (size_t i = 0; i < call->args.count; i++)
        in[i] = number_argument(compiler, call, i).value;
    if (call->builtin->op == SQE_OP_RANDOM)
        in[2] = sqe_graph_about(compiler, SQE_OP_PARAMETER, NULL, SQE_GIVEN_RANDOM_BASE, 0);
    sqe_operation operation = {
        .op = call->builtin->op, .subject = &call->builtin->math, .detail = call->args.count};
    return sqe_typed_real(sqe_graph_add(compiler, operation, in));
}

static sqe_typed lower_pi(sqe_compiler *compiler, sqe_expr *call)
{
    (void)call;
    return sqe_typed_real(sqe_graph_number(compiler, BUILTIN_PI));
}

static sqe_typed lower_angle(sqe_compiler *compiler, sqe_expr *call)
{
    bool to_degrees = sqe_name_equals(call->name, "degrees");
    sqe_ref factor = sqe_graph_number(compiler, to_degrees ? 180 / BUILTIN_PI : BUILTIN_PI / 180);
    return sqe_typed_real(
        SQE_NODE(compiler, SQE_OP_MULTIPLY, number_argument(compiler, call, 0).value, factor));
}

/* On a tie min takes the later value and max the earlier, which decides the type. */
static sqe_typed extreme_of(sqe_compiler *compiler, sqe_op op, sqe_typed a, sqe_typed b)
{
    sqe_ref a_is_less = SQE_NODE(compiler, SQE_OP_LESS, a.value, b.value);
    sqe_typed result = op == SQE_OP_MIN ? sqe_typed_pick(compiler, a_is_less, a, b)
                                        : sqe_typed_pick(compiler, a_is_less, b, a);
    result.value = SQE_NODE(compiler, op, a.value, b.value);
    return result;
}

static sqe_typed lower_extreme(sqe_compiler *compiler, sqe_expr *call)
{
    sqe_typed best = number_argument(compiler, call, 0);
    for (size_t i = 1; i < call->args.count; i++)
        best = extreme_of(compiler, call->builtin->op, best, number_argument(compiler, call, i));
    return best;
}

static sqe_typed lower_clamp(sqe_compiler *compiler, sqe_expr *call)
{
    sqe_typed x = number_argument(compiler, call, 0);
    sqe_typed low = number_argument(compiler, call, 1);
    sqe_typed high = number_argument(compiler, call, 2);
    return extreme_of(compiler, SQE_OP_MAX, low, extreme_of(compiler, SQE_OP_MIN, x, high));
}

static sqe_typed lower_coalesce(sqe_compiler *compiler, sqe_expr *call)
{
    sqe_typed result = sqe_lower_value(compiler, call->args.items[0]);
    for (size_t i = 1; i < call->args.count; i++) {
        sqe_typed next = sqe_lower_value(compiler, call->args.items[i]);
        result = sqe_typed_pick(compiler, sqe_graph_is_null(compiler, result.value), next, result);
    }
    return result;
}

static sqe_typed lower_nullif(sqe_compiler *compiler, sqe_expr *call)
{
    sqe_typed a = sqe_lower_value(compiler, call->args.items[0]);
    sqe_typed b = sqe_lower_value(compiler, call->args.items[1]);
    return sqe_typed_pick(compiler, sqe_typed_equal(compiler, a, b), sqe_typed_null(), a);
}

static sqe_typed lower_alive(sqe_compiler *compiler, sqe_expr *call)
{
    sqe_ref alive = sqe_lower_is_alive(compiler, number_argument(compiler, call, 0));
    sqe_ref one = sqe_graph_number(compiler, 1);
    return sqe_typed_integer(sqe_graph_pick(compiler, alive, one, SQE_REF_FALSE), 1);
}

static sqe_typed lower_named_entity(sqe_compiler *compiler, sqe_expr *call)
{
    const sqe_expr *name = call->args.items[0];
    if (name->kind != SQE_EXPR_LITERAL || name->value.type != SQE_VALUE_TEXT) {
        SQE_DECLINE(compiler, "ecs_entity() is compiled only with a name in quotes");
        return sqe_typed_null();
    }
    sqe_feed *feed = sqe_plan_add_feed(compiler, SQE_FEED_NAMED);
    if (!feed)
        return sqe_typed_null();
    feed->name = sqe_plan_add_literal(compiler, name->value);
    sqe_typed entity = sqe_typed_integer(
        sqe_graph_about(compiler, SQE_OP_READ, &feed->entity, 0, 0), SQE_EXACT_LIMIT);
    entity.live = true;
    return entity;
}

static double natural_logarithm(double x)
{
    return x > 0 ? log(x) : NAN;
}

/* A square of at most 26 significant bits is exact, so every pow gives it. */
static double power(double x, double y)
{
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    bool exact = (bits & sqe_bits_below(27)) == 0 && fabs(x) > 0x1p-400 && fabs(x) < 0x1p400;
    return y == 2 && exact ? x * x : pow(x, y);
}

#define ANY_NUMBER SIZE_MAX
#define MATH_BUILTIN(name, function)                                      \
    {                                                                     \
        name, 1, 1, lower_to_real, SQE_OP_MATH, .math.of_one = (function) \
    }
#define MATH_BUILTIN_OF_TWO(name, function)                                      \
    {                                                                            \
        name, 2, 2, lower_to_real, SQE_OP_MATH_OF_TWO, .math.of_two = (function) \
    }
#define AGGREGATE_BUILTIN(name, least, function, kind)                  \
    {                                                                   \
        name, least, 1, function, .is_aggregate = true, .total = (kind) \
    }

/* No host can replace these. */
static const sqe_builtin builtin_operators[] = {
    {"+", 2, 2, sqe_lower_sum, .op = SQE_OP_ADD},
    {"-", 2, 2, sqe_lower_sum, .op = SQE_OP_SUBTRACT},
    {"*", 2, 2, .lower = sqe_lower_product},
    {"/", 2, 2, .lower = sqe_lower_quotient},
    {"%", 2, 2, .lower = sqe_lower_remainder},
    {"+", 1, 1, .lower = lower_unchanged},
    {"-", 1, 1, .lower = sqe_lower_negation},
    {"~", 1, 1, .lower = sqe_lower_complement},
    {"&", 2, 2, sqe_lower_bitwise, .op = SQE_OP_BIT_AND},
    {"|", 2, 2, sqe_lower_bitwise, .op = SQE_OP_BIT_OR},
    {"<<", 2, 2, sqe_lower_bitwise, .op = SQE_OP_SHIFT},
    {">>", 2, 2, sqe_lower_bitwise, .op = SQE_OP_SHIFT},
    {"CAST AS INTEGER", 1, 1, .lower = sqe_lower_integer_cast},
    {"CAST AS REAL", 1, 1, .lower = lower_real_cast},
    {"CAST AS NUMERIC", 1, 1, .lower = lower_numeric_cast},
};

static const sqe_builtin builtin_functions[] = {
    {"abs", 1, 1, lower_abs, .op = SQE_OP_ABS},
    {"floor", 1, 1, lower_keeping_type, .op = SQE_OP_FLOOR},
    {"ceil", 1, 1, lower_keeping_type, .op = SQE_OP_CEIL},
    {"ceiling", 1, 1, lower_keeping_type, .op = SQE_OP_CEIL},
    {"trunc", 1, 1, lower_keeping_type, .op = SQE_OP_TRUNC},
    {"round", 1, 1, lower_to_real, .op = SQE_OP_ROUND},
    {"sign", 1, 1, lower_sign, .op = SQE_OP_SIGN},
    {"sqrt", 1, 1, lower_to_real, .op = SQE_OP_SQRT},
    {"min", 2, ANY_NUMBER, lower_extreme, .op = SQE_OP_MIN},
    {"max", 2, ANY_NUMBER, lower_extreme, .op = SQE_OP_MAX},
    {"coalesce", 2, ANY_NUMBER, .lower = lower_coalesce},
    {"ifnull", 2, 2, .lower = lower_coalesce},
    {"nullif", 2, 2, .lower = lower_nullif},
    {"iif", 2, ANY_NUMBER, .lower = sqe_lower_case},
    {"if", 2, ANY_NUMBER, .lower = sqe_lower_case},
    {"likely", 1, 1, .lower = lower_unchanged},
    {"unlikely", 1, 1, .lower = lower_unchanged},
    {"pi", 0, 0, .lower = lower_pi},
    {"degrees", 1, 1, .lower = lower_angle},
    {"radians", 1, 1, .lower = lower_angle},
    MATH_BUILTIN("exp", exp),
    MATH_BUILTIN("ln", natural_logarithm),
    MATH_BUILTIN("sin", sin),
    MATH_BUILTIN("cos", cos),
    MATH_BUILTIN("tan", tan),
    MATH_BUILTIN("asin", asin),
    MATH_BUILTIN("acos", acos),
    MATH_BUILTIN("atan", atan),
    MATH_BUILTIN("sinh", sinh),
    MATH_BUILTIN("cosh", cosh),
    MATH_BUILTIN("tanh", tanh),
    MATH_BUILTIN("asinh", asinh),
    MATH_BUILTIN("acosh", acosh),
    MATH_BUILTIN("atanh", atanh),
    MATH_BUILTIN_OF_TWO("atan2", atan2),
    MATH_BUILTIN_OF_TWO("mod", fmod),
    MATH_BUILTIN_OF_TWO("pow", power),
    MATH_BUILTIN_OF_TWO("power", power),
    {"ecs_random", 1, 2, lower_to_real, .op = SQE_OP_RANDOM},
    {"ecs_wrap", 3, 3, lower_to_real, .op = SQE_OP_WRAP},
    {"ecs_clamp", 3, 3, .lower = lower_clamp},
    {"ecs_alive", 1, 1, .lower = lower_alive},
    {"ecs_entity", 1, 1, .lower = lower_named_entity},
    AGGREGATE_BUILTIN("count", 0, sqe_lower_count, SQE_TOTAL_COUNT),
    AGGREGATE_BUILTIN("sum", 1, sqe_lower_total, SQE_TOTAL_SUM),
    AGGREGATE_BUILTIN("total", 1, sqe_lower_total, SQE_TOTAL_SUM),
    AGGREGATE_BUILTIN("avg", 1, sqe_lower_total, SQE_TOTAL_SUM),
    AGGREGATE_BUILTIN("min", 1, sqe_lower_total, SQE_TOTAL_MIN),
    AGGREGATE_BUILTIN("max", 1, sqe_lower_total, SQE_TOTAL_MAX),
};

static const char *const builtin_advice[][2] = {
    {"random", "ecs_random(entity) is, and can be replayed"},
    {"ecs_spawn", "INSERT into a template spawns natively"},
    {"ecs_destroy", "DELETE FROM ecs_entities destroys natively"},
    {"round", "round(x * 100) / 100 is"},
    {"log", "ln(x) / ln(10) is"},
    {"log10", "ln(x) / ln(10) is"},
    {"log2", "ln(x) / ln(2) is"},
};

static const sqe_builtin *builtin_among(const sqe_builtin *builtins, size_t count, const char *name,
                                        size_t arguments)
{
    for (size_t i = 0; i < count; i++)
        if (arguments >= builtins[i].least && arguments <= builtins[i].most &&
            sqe_name_equals(builtins[i].name, name))
            return &builtins[i];
    return NULL;
}

const sqe_builtin *sqe_builtin_find(sqe_compiler *compiler, const char *name, size_t arguments)
{
    const sqe_builtin *builtin =
        builtin_among(builtin_operators, SQE_COUNT_OF(builtin_operators), name, arguments);
    if (builtin)
        return builtin;
    builtin = builtin_among(builtin_functions, SQE_COUNT_OF(builtin_functions), name, arguments);
    if (builtin && compiler->host->function_is_stock(compiler->host->context, builtin->name))
        return builtin;
    if (builtin)
        SQE_DECLINE(compiler, "the host has replaced %s() with its own", name);
    for (size_t i = 0; i < SQE_COUNT_OF(builtin_advice); i++)
        if (sqe_name_equals(name, builtin_advice[i][0]))
            SQE_DECLINE(compiler, "this call of %s() is not compiled; %s", name,
                        builtin_advice[i][1]);
    SQE_DECLINE(compiler, "%s() is not compiled; operators and the maths functions are", name);
    return NULL;
}
