/* The functions and operators that have kernels. log, log2, log10 and two-argument round have none,
 * because their results differ between versions of SQLite. */
#include "native/expression/functions.h"

#include "base/text.h"

#define BUILTIN_PI 3.141592653589793238462643383279502884

/* ---- Operators and casts ---- */

static sqe_typed apply_arithmetic(sqe_builtin_call call)
{
    return sqe_typed_arithmetic(call.compiler, call.builtin->which, call.args[0], call.args[1]);
}

static sqe_typed apply_identity(sqe_builtin_call call)
{
    return call.args[0];
}

static sqe_typed apply_negation(sqe_builtin_call call)
{
    return sqe_typed_negation(call.compiler, call.args[0]);
}

static sqe_typed apply_integer_cast(sqe_builtin_call call)
{
    return sqe_typed_truncated(call.compiler, call.args[0]);
}

static sqe_typed apply_complement(sqe_builtin_call call)
{
    sqe_typed minus_one = sqe_typed_literal(call.compiler, sqe_integer(-1));
    return sqe_typed_arithmetic(call.compiler, SQE_INTEGER_SUBTRACT, minus_one,
                                apply_integer_cast(call));
}

static sqe_typed apply_real_cast(sqe_builtin_call call)
{
    return sqe_typed_real(call.args[0].number);
}

/* ---- Functions ---- */

/* Applies floor, ceil or trunc, which leave an integer unchanged. */
static sqe_typed apply_rounding(sqe_builtin_call call)
{
    sqe_typed number = call.args[0];
    if (number.integer != SQE_REF_TRUE)
        number.number = SQE_NODE(call.compiler, call.builtin->op, number.number);
    return number;
}

static sqe_typed apply_abs(sqe_builtin_call call)
{
    sqe_compiler *compiler = call.compiler;
    sqe_typed number = call.args[0];
    if (number.bound < SQE_EXACT_LIMIT) {
        number.number = SQE_NODE(compiler, SQE_OP_ABS, number.number);
        return number;
    }
    sqe_ref is_negative = SQE_NODE(compiler, SQE_OP_LESS, number.number, SQE_REF_FALSE);
    return sqe_typed_pick(compiler, is_negative, sqe_typed_negation(compiler, number), number);
}

static sqe_typed apply_sign(sqe_builtin_call call)
{
    return sqe_typed_integer(SQE_NODE(call.compiler, SQE_OP_SIGN, call.args[0].number), 1);
}

static sqe_typed apply_to_reals(sqe_builtin_call call)
{
    sqe_ref in[SQE_MAX_INPUTS] = {0};
    for (size_t i = 0; i < call.count; i++)
        in[i] = call.args[i].number;
    sqe_operation operation = {.op = call.builtin->op, .subject = &call.builtin->math};
    return sqe_typed_real(sqe_graph_add(call.compiler, operation, in));
}

static sqe_typed apply_pi(sqe_builtin_call call)
{
    return sqe_typed_literal(call.compiler, sqe_real(BUILTIN_PI));
}

static sqe_typed apply_angle(sqe_builtin_call call)
{
    bool to_degrees = sqe_name_equals(call.builtin->name, "degrees");
    sqe_ref factor =
        sqe_graph_number(call.compiler, to_degrees ? 180 / BUILTIN_PI : BUILTIN_PI / 180);
    return sqe_typed_real(SQE_NODE(call.compiler, SQE_OP_MULTIPLY, call.args[0].number, factor));
}

/* On a tie, min returns the later value and max the earlier. That decides the type of min(1,
 * 1.0). */
static sqe_typed extreme_of(sqe_compiler *compiler, sqe_op op, sqe_typed a, sqe_typed b)
{
    sqe_ref a_is_less = sqe_typed_less(compiler, a, b, true);
    sqe_typed result = op == SQE_OP_MIN ? sqe_typed_pick(compiler, a_is_less, a, b)
                                        : sqe_typed_pick(compiler, a_is_less, b, a);
    if (result.error == SQE_REF_FALSE && !sqe_may_be_text(a) && !sqe_may_be_text(b)) {
        result.number = SQE_NODE(compiler, op, a.number, b.number);
        result.never_null = a.never_null && b.never_null;
        return result;
    }
    sqe_ref both = sqe_typed_is_not_null(compiler, a);
    both = sqe_graph_and(compiler, both, sqe_typed_is_not_null(compiler, b));
    return sqe_typed_pick(compiler, both, result, sqe_typed_null());
}

static sqe_typed apply_extreme(sqe_builtin_call call)
{
    sqe_typed best = call.args[0];
    for (size_t i = 1; i < call.count; i++)
        best = extreme_of(call.compiler, call.builtin->op, best, call.args[i]);
    return best;
}

static sqe_typed apply_clamp(sqe_builtin_call call)
{
    return extreme_of(call.compiler, SQE_OP_MAX, call.args[1],
                      extreme_of(call.compiler, SQE_OP_MIN, call.args[0], call.args[2]));
}

static sqe_typed apply_nullif(sqe_builtin_call call)
{
    return sqe_typed_pick(call.compiler,
                          sqe_typed_equal(call.compiler, call.args[0], call.args[1], true),
                          sqe_typed_null(), call.args[0]);
}

/* Hashes the arguments of ecs_random or ecs_normal. If `as_fraction`, the last step also turns the
 * hash into a fraction. */
static sqe_ref fold_random_arguments(sqe_builtin_call call, bool as_fraction)
{
    sqe_compiler *compiler = call.compiler;
    sqe_ref hash = SQE_NODE_WITH(compiler, SQE_OP_PARAMETER, SQE_PARAMETER_RANDOM_BASE, 0);
    for (size_t i = 0; i < call.count; i++) {
        sqe_typed arg = call.args[i];
        bool is_last = as_fraction && i + 1 == call.count;
        sqe_ref error = arg.bound < SQE_EXACT_LIMIT
                            ? SQE_REF_NULL
                            : sqe_graph_pick(compiler, arg.integer, arg.error, SQE_REF_NULL);
        sqe_ref of_number =
            SQE_NODE_WITH(compiler, SQE_OP_RANDOM_FOLD, is_last, hash, arg.number, error);
        hash = !sqe_may_be_text(arg)
                   ? of_number
                   : sqe_graph_pick(
                         compiler, sqe_graph_is_null(compiler, arg.number),
                         SQE_NODE_WITH(compiler, SQE_OP_RANDOM_FOLD_TEXT, is_last, hash, arg.text),
                         of_number);
    }
    return hash;
}

static sqe_typed apply_random(sqe_builtin_call call)
{
    sqe_typed fraction = sqe_typed_real(fold_random_arguments(call, true));
    fraction.never_null = true;
    return fraction;
}

static sqe_typed apply_normal(sqe_builtin_call call)
{
    sqe_ref hash = fold_random_arguments(call, false);
    sqe_typed deviate = sqe_typed_real(SQE_NODE(call.compiler, SQE_OP_NORMAL, hash));
    deviate.never_null = true;
    return deviate;
}

static sqe_typed apply_alive(sqe_builtin_call call)
{
    sqe_ref alive = sqe_typed_is_alive(call.compiler, call.args[0]);
    return sqe_typed_truth(call.compiler, alive, sqe_graph_not(call.compiler, alive));
}

/* SQLite inserts each row before it computes the next, so it may find a name that the statement
 * itself gave. Such an INSERT is therefore handed back if a name is not found. */
static sqe_typed apply_named_entity(sqe_builtin_call call)
{
    sqe_compiler *compiler = call.compiler;
    compiler->plan->reads_derived = true;
    sqe_typed name = sqe_typed_as_text(compiler, call.args[0]);
    sqe_ref entity = SQE_NODE(compiler, SQE_OP_NAMED, name.text);
    if (compiler->plan->names_while_reading) {
        sqe_ref is_found = sqe_graph_not(compiler, sqe_graph_is_null(compiler, entity));
        entity = sqe_graph_require(
            compiler, entity, sqe_graph_or(compiler, sqe_typed_is_null(compiler, name), is_found));
    }
    return sqe_typed_entity(entity, true);
}

static double natural_logarithm(double x)
{
    return x > 0 ? log(x) : NAN;
}

#define ANY_NUMBER SIZE_MAX
#define MATH_BUILTIN(name, function)                                       \
    {                                                                      \
        name, 1, 1, apply_to_reals, SQE_OP_MATH, .math.of_one = (function) \
    }
#define MATH_BUILTIN_OF_TWO(name, function)                                       \
    {                                                                             \
        name, 2, 2, apply_to_reals, SQE_OP_MATH_OF_TWO, .math.of_two = (function) \
    }

static const sqe_builtin builtin_operators[] = {
    {"+", 2, 2, apply_arithmetic, .which = SQE_INTEGER_ADD},
    {"-", 2, 2, apply_arithmetic, .which = SQE_INTEGER_SUBTRACT},
    {"*", 2, 2, apply_arithmetic, .which = SQE_INTEGER_MULTIPLY},
    {"/", 2, 2, apply_arithmetic, .which = SQE_INTEGER_DIVIDE},
    {"%", 2, 2, apply_arithmetic, .which = SQE_INTEGER_REMAINDER},
    {"&", 2, 2, apply_arithmetic, .which = SQE_INTEGER_AND},
    {"|", 2, 2, apply_arithmetic, .which = SQE_INTEGER_OR},
    {"<<", 2, 2, apply_arithmetic, .which = SQE_INTEGER_SHIFT_LEFT},
    {">>", 2, 2, apply_arithmetic, .which = SQE_INTEGER_SHIFT_RIGHT},
    {"+", 1, 1, apply_identity, .takes_text = true},
    {"-", 1, 1, .apply = apply_negation},
    {"~", 1, 1, .apply = apply_complement},
    {"CAST(# AS INTEGER)", 1, 1, .apply = apply_integer_cast},
    {"CAST(# AS REAL)", 1, 1, .apply = apply_real_cast},
    {"CAST(# AS NUMERIC)", 1, 1, .apply = apply_identity},
};

static const sqe_builtin builtin_functions[] = {
    {"abs", 1, 1, apply_abs, .op = SQE_OP_ABS},
    {"floor", 1, 1, apply_rounding, .op = SQE_OP_FLOOR},
    {"ceil", 1, 1, apply_rounding, .op = SQE_OP_CEIL},
    {"ceiling", 1, 1, apply_rounding, .op = SQE_OP_CEIL},
    {"trunc", 1, 1, apply_rounding, .op = SQE_OP_TRUNC},
    {"round", 1, 1, apply_to_reals, .op = SQE_OP_ROUND},
    {"sign", 1, 1, .apply = apply_sign},
    {"sqrt", 1, 1, apply_to_reals, .op = SQE_OP_SQRT},
    {"min", 2, ANY_NUMBER, apply_extreme, SQE_OP_MIN, .takes_text = true},
    {"max", 2, ANY_NUMBER, apply_extreme, SQE_OP_MAX, .takes_text = true},
    {"nullif", 2, 2, apply_nullif, .takes_text = true},
    {"likely", 1, 1, apply_identity, .takes_text = true},
    {"unlikely", 1, 1, apply_identity, .takes_text = true},
    {"likelihood", 2, 2, apply_identity, .takes_text = true},
    {"pi", 0, 0, .apply = apply_pi},
    {"degrees", 1, 1, .apply = apply_angle},
    {"radians", 1, 1, .apply = apply_angle},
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
    MATH_BUILTIN_OF_TWO("pow", pow),
    MATH_BUILTIN_OF_TWO("power", pow),
    {"ecs_random", 1, 2, apply_random, .takes_text = true},
    {"ecs_normal", 1, 2, apply_normal, .takes_text = true},
    {"ecs_wrap", 3, 3, apply_to_reals, .op = SQE_OP_WRAP},
    {"ecs_clamp", 3, 3, .apply = apply_clamp},
    {"ecs_alive", 1, 1, .apply = apply_alive},
    {"ecs_entity", 1, 1, apply_named_entity, .takes_text = true},
    {"coalesce", 2, ANY_NUMBER, .kind = SQE_BUILTIN_COALESCE},
    {"ifnull", 2, 2, .kind = SQE_BUILTIN_COALESCE},
    {"iif", 2, ANY_NUMBER, .kind = SQE_BUILTIN_IIF},
    {"if", 2, ANY_NUMBER, .kind = SQE_BUILTIN_IIF},
    {"count", 0, 1, .kind = SQE_BUILTIN_COUNT},
    {"sum", 1, 1, .kind = SQE_BUILTIN_SUM},
    {"total", 1, 1, .kind = SQE_BUILTIN_TOTAL},
    {"avg", 1, 1, .kind = SQE_BUILTIN_AVG},
    {"min", 1, 1, .kind = SQE_BUILTIN_MIN},
    {"max", 1, 1, .kind = SQE_BUILTIN_MAX},
    {"row_number", 0, 0, .kind = SQE_BUILTIN_ROW_NUMBER},
    {"rank", 0, 0, .kind = SQE_BUILTIN_RANK},
    {"dense_rank", 0, 0, .kind = SQE_BUILTIN_DENSE_RANK},
    {"percent_rank", 0, 0, .kind = SQE_BUILTIN_PERCENT_RANK},
    {"cume_dist", 0, 0, .kind = SQE_BUILTIN_CUME_DIST},
    {"ntile", 1, 1, .kind = SQE_BUILTIN_NTILE},
    {"lag", 1, 3, .kind = SQE_BUILTIN_LAG},
    {"lead", 1, 3, .kind = SQE_BUILTIN_LEAD},
    {"first_value", 1, 1, .kind = SQE_BUILTIN_FIRST_VALUE},
    {"last_value", 1, 1, .kind = SQE_BUILTIN_LAST_VALUE},
    {"nth_value", 2, 2, .kind = SQE_BUILTIN_NTH_VALUE},
};

static const sqe_builtin *builtin_among(const sqe_builtin *builtins, size_t count, const char *name,
                                        size_t arguments)
{
    for (size_t i = 0; i < count; i++)
        if (arguments >= builtins[i].min_args && arguments <= builtins[i].max_args &&
            sqe_name_equals(builtins[i].name, name))
            return &builtins[i];
    return NULL;
}

const sqe_builtin *sqe_builtin_operator(const char *name, size_t arguments)
{
    return builtin_among(builtin_operators, SQE_COUNT_OF(builtin_operators), name, arguments);
}

const sqe_builtin *sqe_builtin_function(const char *name, size_t arguments)
{
    return builtin_among(builtin_functions, SQE_COUNT_OF(builtin_functions), name, arguments);
}

sqe_value_class sqe_class_of_function(const char *name)
{
    static const struct {
        const char *name;
        sqe_value_class class;
    } classes[] = {{"||", SQE_CLASS_TEXT},       {"CAST(# AS TEXT)", SQE_CLASS_TEXT},
                   {"printf", SQE_CLASS_TEXT},   {"format", SQE_CLASS_TEXT},
                   {"lower", SQE_CLASS_TEXT},    {"upper", SQE_CLASS_TEXT},
                   {"substr", SQE_CLASS_TEXT},   {"trim", SQE_CLASS_TEXT},
                   {"typeof", SQE_CLASS_TEXT},   {"length", SQE_CLASS_INTEGER},
                   {"instr", SQE_CLASS_INTEGER}, {"like", SQE_CLASS_INTEGER},
                   {"glob", SQE_CLASS_INTEGER},  {"random", SQE_CLASS_INTEGER},
                   {"round", SQE_CLASS_REAL},    {"log", SQE_CLASS_REAL},
                   {"log2", SQE_CLASS_REAL},     {"log10", SQE_CLASS_REAL}};
    for (size_t i = 0; i < SQE_COUNT_OF(classes); i++)
        if (sqe_name_equals(classes[i].name, name))
            return classes[i].class;
    return SQE_CLASS_ANY;
}
