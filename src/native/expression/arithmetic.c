/* SQLite's arithmetic. Integers below 2^53 are exact in doubles, and so are their truncated
 * quotients. Where an integer may be larger, a wide plan computes it in 64 bits, and any other plan
 * checks its size at run time. */
#include "native/expression/typed.h"

sqe_ref sqe_typed_to_integers(sqe_compiler *compiler, sqe_typed number)
{
    sqe_graph_node real = sqe_node_at(compiler, number.number);
    if (real.operation.op == SQE_OP_TO_REAL && number.error != SQE_REF_FALSE)
        return real.in[0];
    return SQE_NODE(compiler, SQE_OP_TO_INTEGER, number.number, number.error);
}

sqe_typed sqe_typed_of_integers(sqe_compiler *compiler, sqe_ref integers, sqe_ref present)
{
    sqe_typed number = sqe_typed_integer(SQE_NODE(compiler, SQE_OP_TO_REAL, integers), 0x1p63);
    number.error = SQE_NODE(compiler, SQE_OP_ROUNDING_ERROR, integers);
    return sqe_typed_pick(compiler, present, number, sqe_typed_null());
}

/* In the rows of the mask `integer`, truncates `number` and checks that it is below 2^53. */
static sqe_typed truncate_and_check(sqe_compiler *compiler, sqe_ref number, sqe_ref integer,
                                    double bound)
{
    sqe_typed whole = sqe_typed_integer(SQE_NODE(compiler, SQE_OP_WHOLE, number, integer),
                                        fmin(bound, SQE_MAX_EXACT));
    whole.integer = integer;
    return whole;
}

sqe_typed sqe_typed_truncated(sqe_compiler *compiler, sqe_typed number)
{
    number.ambiguous_type = false;
    if (number.integer == SQE_REF_TRUE)
        return number;
    if (!sqe_needs_wide(compiler, 0x1p63))
        return truncate_and_check(compiler, number.number, SQE_REF_TRUE, SQE_MAX_EXACT);
    sqe_ref integers = sqe_typed_to_integers(compiler, number);
    return sqe_typed_of_integers(compiler, integers, sqe_typed_is_not_null(compiler, number));
}

/* Adds or subtracts, with one MULTIPLY_ADD where an operand is a product. The product is still
 * rounded separately, so the result is unchanged. */
static sqe_ref sum_node(sqe_compiler *compiler, sqe_op op, sqe_ref a, sqe_ref b)
{
    if (op == SQE_OP_ADD && !sqe_node_is(compiler, b, SQE_OP_MULTIPLY)) {
        sqe_ref first = a;
        a = b;
        b = first;
    }
    sqe_graph_node product = sqe_node_at(compiler, b);
    if (product.operation.op != SQE_OP_MULTIPLY || !product.loop ||
        sqe_loop_inner(product.loop, sqe_loop_of(compiler, a)) != product.loop)
        return SQE_NODE(compiler, op, a, b);
    bool swap = !sqe_loop_of(compiler, product.in[0]);
    sqe_ref factor = product.in[!swap];
    if (op == SQE_OP_SUBTRACT && sqe_loop_of(compiler, factor))
        return SQE_NODE(compiler, op, a, b);
    if (op == SQE_OP_SUBTRACT)
        factor = SQE_NODE(compiler, SQE_OP_MULTIPLY, factor, sqe_graph_number(compiler, -1));
    return SQE_NODE(compiler, SQE_OP_MULTIPLY_ADD, product.in[swap], factor, a);
}

static sqe_ref real_result(sqe_compiler *compiler, sqe_integer_operator which, sqe_ref a, sqe_ref b)
{
    switch (which) {
    case SQE_INTEGER_ADD:
        return sum_node(compiler, SQE_OP_ADD, a, b);
    case SQE_INTEGER_SUBTRACT:
        return sum_node(compiler, SQE_OP_SUBTRACT, a, b);
    case SQE_INTEGER_MULTIPLY:
        return SQE_NODE(compiler, SQE_OP_MULTIPLY, a, b);
    case SQE_INTEGER_DIVIDE:
        return SQE_NODE(compiler, SQE_OP_DIVIDE, a, b);
    case SQE_INTEGER_REMAINDER:
        return SQE_NODE(compiler, SQE_OP_REMAINDER, a, b);
    default:
        return SQE_NODE_WITH(compiler, SQE_OP_BITWISE, which, a, b);
    }
}

static double bound_of_result(const sqe_compiler *compiler, sqe_integer_operator which, sqe_typed a,
                              sqe_typed b)
{
    double constant = sqe_graph_constant(compiler, b.number);
    switch (which) {
    case SQE_INTEGER_ADD:
    case SQE_INTEGER_SUBTRACT:
        return a.bound + b.bound;
    case SQE_INTEGER_MULTIPLY:
        return a.bound * b.bound;
    case SQE_INTEGER_DIVIDE:
        return a.bound;
    case SQE_INTEGER_REMAINDER:
        return fmin(a.bound, b.bound);
    case SQE_INTEGER_AND:
        return constant >= 0 ? constant : 2 * fmax(a.bound, b.bound);
    case SQE_INTEGER_OR:
        return 2 * fmax(a.bound, b.bound);
    case SQE_INTEGER_SHIFT_LEFT:
        return constant >= 0 && constant < 64 ? ldexp(a.bound, (int)constant) : 0x1p63;
    default:
        return constant >= 0 ? a.bound : 0x1p63;
    }
}

/* Computes the rows of the mask `integer` in 64 bits, and uses `otherwise` for the rest. */
static sqe_typed wide_result(sqe_compiler *compiler, sqe_integer_operator which, sqe_typed a,
                             sqe_typed b, sqe_ref integer, sqe_ref otherwise)
{
    bool divides = which == SQE_INTEGER_DIVIDE || which == SQE_INTEGER_REMAINDER;
    sqe_ref rows = sqe_graph_and(compiler, integer, sqe_typed_is_not_null(compiler, a));
    if (!divides)
        rows = sqe_graph_and(compiler, rows, sqe_typed_is_not_null(compiler, b));
    else if (!(fabs(sqe_graph_constant(compiler, b.number)) > 0))
        rows = sqe_graph_and(compiler, rows,
                             SQE_NODE(compiler, SQE_OP_UNEQUAL, b.number, SQE_REF_FALSE));
    sqe_ref left = sqe_typed_to_integers(compiler, a);
    sqe_ref right = sqe_typed_to_integers(compiler, b);
    sqe_typed result = sqe_typed_of_integers(
        compiler, SQE_NODE_WITH(compiler, SQE_OP_INTEGER_OPERATOR, which, left, right, rows),
        SQE_REF_TRUE);
    result.number = sqe_graph_pick(compiler, rows, result.number, otherwise);
    result.integer = integer;
    result.never_null = rows == SQE_REF_TRUE;
    return result;
}

/* `integer` is the mask of the rows in which both operands are integers. */
static sqe_typed integer_aware_result(sqe_compiler *compiler, sqe_integer_operator which,
                                      sqe_typed a, sqe_typed b, sqe_ref integer)
{
    double bound = fmin(bound_of_result(compiler, which, a, b), 0x1p63);
    if (sqe_needs_wide(compiler, fmax(bound, fmax(a.bound, b.bound)))) {
        sqe_ref otherwise = integer == SQE_REF_TRUE
                                ? SQE_REF_NULL
                                : real_result(compiler, which, a.number, b.number);
        sqe_typed result = wide_result(compiler, which, a, b, integer, otherwise);
        result.bound = bound;
        result.error = bound < SQE_EXACT_LIMIT ? SQE_REF_FALSE : result.error;
        return result;
    }
    sqe_ref number = real_result(compiler, which, a.number, b.number);
    /* A product is always truncated, which turns the -0.0 of 0 * -1 into 0. */
    if (which == SQE_INTEGER_MULTIPLY || which == SQE_INTEGER_DIVIDE ||
        (which <= SQE_INTEGER_SUBTRACT && bound >= SQE_EXACT_LIMIT))
        return truncate_and_check(compiler, number, integer, bound);
    sqe_typed result = sqe_typed_integer(number, fmin(bound, SQE_MAX_EXACT));
    result.integer = integer;
    return result;
}

sqe_typed sqe_typed_arithmetic(sqe_compiler *compiler, sqe_integer_operator which, sqe_typed a,
                               sqe_typed b)
{
    sqe_ref integer = sqe_graph_and(compiler, a.integer, b.integer);
    bool ambiguous_type = (a.ambiguous_type && !sqe_is_surely_real(b)) ||
                          (b.ambiguous_type && !sqe_is_surely_real(a));
    sqe_typed result;
    if (which >= SQE_INTEGER_REMAINDER) {
        a = sqe_typed_truncated(compiler, a);
        b = sqe_typed_truncated(compiler, b);
        result = integer_aware_result(compiler, which, a, b, SQE_REF_TRUE);
        if (which > SQE_INTEGER_REMAINDER)
            return result;
        /* The remainder of reals is a real. */
        result.integer = integer;
        result.error = sqe_graph_pick(compiler, integer, result.error, SQE_REF_FALSE);
    } else if (integer == SQE_REF_FALSE) {
        result = sqe_typed_real(real_result(compiler, which, a.number, b.number));
    } else {
        result = integer_aware_result(compiler, which, a, b, integer);
    }
    result.ambiguous_type = ambiguous_type;
    if (which == SQE_INTEGER_DIVIDE)
        sqe_typed_require_known_type(compiler, result);
    return result;
}

sqe_typed sqe_typed_negation(sqe_compiler *compiler, sqe_typed number)
{
    double constant = sqe_graph_constant(compiler, number.number);
    if (number.integer == SQE_REF_TRUE && !number.ambiguous_type &&
        fabs(constant) < SQE_EXACT_LIMIT)
        return sqe_typed_literal(compiler, sqe_integer(-(int64_t)constant));
    return sqe_typed_arithmetic(compiler, SQE_INTEGER_SUBTRACT,
                                sqe_typed_literal(compiler, sqe_integer(0)), number);
}
