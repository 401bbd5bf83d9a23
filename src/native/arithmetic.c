/* SQLite's arithmetic, in doubles. Integers below 2^53 are exact there, and so is their quotient
 * once truncated. A result that may be larger is checked, and is odd if it is. */
#include "native/lower.h"

#include <math.h>

typedef struct operand_pair {
    sqe_typed a, b;
    sqe_ref integer; /* where both are */
} operand_pair;

static operand_pair lower_operands(sqe_compiler *compiler, const sqe_expr *call)
{
    operand_pair pair;
    pair.a = sqe_lower_number(compiler, call->args.items[0]);
    pair.b = sqe_lower_number(compiler, call->args.items[1]);
    pair.integer = sqe_graph_and(compiler, pair.a.integer, pair.b.integer);
    return pair;
}

/* Truncates and checks `value` in the rows of `integer`. */
static sqe_typed made_whole(sqe_compiler *compiler, sqe_ref value, sqe_ref integer, double bound)
{
    if (integer == SQE_REF_FALSE)
        return sqe_typed_real(value);
    return (sqe_typed){.value = SQE_NODE(compiler, SQE_OP_WHOLE, value, integer),
                       .integer = integer,
                       .bound = fmin(bound, 0x1p63)};
}

static sqe_typed as_integer(sqe_compiler *compiler, sqe_typed number)
{
    if (number.integer == SQE_REF_TRUE)
        return number;
    return made_whole(compiler, number.value, SQE_REF_TRUE, 0x1p63);
}

/* Fuses a product of reals into the sum; it is still rounded on its own. */
static sqe_ref sum_node(sqe_compiler *compiler, sqe_op op, sqe_ref a, sqe_ref b)
{
    if (op == SQE_OP_ADD && !sqe_node_is(compiler, b, SQE_OP_MULTIPLY)) {
        sqe_ref first = a;
        a = b;
        b = first;
    }
    sqe_graph_node product = sqe_node_at(compiler, b);
    if (product.operation.op != SQE_OP_MULTIPLY || !product.varies)
        return SQE_NODE(compiler, op, a, b);
    bool swap = !sqe_node_at(compiler, product.in[0]).varies;
    sqe_ref factor = product.in[!swap];
    if (op == SQE_OP_SUBTRACT && sqe_node_at(compiler, factor).varies)
        return SQE_NODE(compiler, op, a, b);
    if (op == SQE_OP_SUBTRACT)
        factor = SQE_NODE(compiler, SQE_OP_MULTIPLY, factor, sqe_graph_number(compiler, -1));
    return SQE_NODE(compiler, SQE_OP_MULTIPLY_ADD, product.in[swap], factor, a);
}

sqe_typed sqe_lower_sum(sqe_compiler *compiler, sqe_expr *call)
{
    operand_pair pair = lower_operands(compiler, call);
    sqe_ref sum = sum_node(compiler, call->builtin->op, pair.a.value, pair.b.value);
    double bound = pair.a.bound + pair.b.bound;
    if (bound < SQE_EXACT_LIMIT)
        return (sqe_typed){.value = sum, .integer = pair.integer, .bound = bound};
    sqe_typed result = made_whole(compiler, sum, pair.integer, bound);
    if (call->builtin->op == SQE_OP_ADD && pair.a.value && pair.a.value == pair.a.product.result &&
        pair.a.product.addend == SQE_REF_FALSE) {
        result.product = pair.a.product;
        result.product.result = result.value;
        result.product.addend = pair.b.value;
    }
    return result;
}

/* An integer product is always made whole, since 0 * -1 is -0.0 in doubles. */
sqe_typed sqe_lower_product(sqe_compiler *compiler, sqe_expr *call)
{
    operand_pair pair = lower_operands(compiler, call);
    sqe_typed result =
        made_whole(compiler, SQE_NODE(compiler, SQE_OP_MULTIPLY, pair.a.value, pair.b.value),
                   pair.integer, pair.a.bound * pair.b.bound);
    result.product = (sqe_product){result.value, {pair.a.value, pair.b.value}, SQE_REF_FALSE};
    return result;
}

sqe_typed sqe_lower_quotient(sqe_compiler *compiler, sqe_expr *call)
{
    operand_pair pair = lower_operands(compiler, call);
    return made_whole(compiler, SQE_NODE(compiler, SQE_OP_DIVIDE, pair.a.value, pair.b.value),
                      pair.integer, pair.a.bound);
}

/* Hashes and random generators reduce a product that is too large for a lane, as in
 * (seed * 1103515245 + 12345) % 2147483648. `wide` does that in 64 bits, and `op` all else. */
static sqe_ref reduced(sqe_compiler *compiler, sqe_op op, sqe_op wide, sqe_typed a, sqe_ref b)
{
    if (!a.value || a.value != a.product.result || a.integer != SQE_REF_TRUE ||
        a.bound < SQE_EXACT_LIMIT)
        return SQE_NODE(compiler, op, a.value, b);
    return SQE_NODE(compiler, wide, a.product.factors[0], a.product.factors[1], a.product.addend,
                    b);
}

sqe_typed sqe_lower_remainder(sqe_compiler *compiler, sqe_expr *call)
{
    operand_pair pair = lower_operands(compiler, call);
    sqe_typed a = as_integer(compiler, pair.a);
    sqe_typed b = as_integer(compiler, pair.b);
    return (sqe_typed){.value =
                           reduced(compiler, SQE_OP_REMAINDER, SQE_OP_WIDE_REMAINDER, a, b.value),
                       .integer = pair.integer,
                       .bound = fmin(a.bound, b.bound)};
}

/* -x is 0 - x, except that the minus of a real literal is part of it. */
sqe_typed sqe_lower_negation(sqe_compiler *compiler, sqe_expr *call)
{
    sqe_expr *operand = call->args.items[0];
    if (operand->kind == SQE_EXPR_LITERAL && operand->value.type == SQE_VALUE_REAL)
        return sqe_typed_real(sqe_graph_number(compiler, -operand->value.real));
    sqe_typed number = sqe_lower_number(compiler, operand);
    number.value = SQE_NODE(compiler, SQE_OP_SUBTRACT, SQE_REF_FALSE, number.value);
    number.live = false;
    return number;
}

sqe_typed sqe_lower_integer_cast(sqe_compiler *compiler, sqe_expr *call)
{
    return as_integer(compiler, sqe_lower_number(compiler, call->args.items[0]));
}

sqe_typed sqe_lower_complement(sqe_compiler *compiler, sqe_expr *call)
{
    sqe_typed number = sqe_lower_integer_cast(compiler, call);
    sqe_ref minus_one = sqe_graph_number(compiler, -1);
    return made_whole(compiler, SQE_NODE(compiler, SQE_OP_SUBTRACT, minus_one, number.value),
                      SQE_REF_TRUE, number.bound + 1);
}

/* A shift to the right is one to the left by a negative count. */
sqe_typed sqe_lower_bitwise(sqe_compiler *compiler, sqe_expr *call)
{
    operand_pair pair = lower_operands(compiler, call);
    sqe_typed a = as_integer(compiler, pair.a);
    sqe_typed b = as_integer(compiler, pair.b);
    sqe_op op = call->builtin->op;
    if (call->name[0] == '>')
        b.value = SQE_NODE(compiler, SQE_OP_SUBTRACT, SQE_REF_FALSE, b.value);
    sqe_ref value = op == SQE_OP_BIT_AND ? reduced(compiler, op, SQE_OP_WIDE_AND, a, b.value)
                                         : SQE_NODE(compiler, op, a.value, b.value);
    return sqe_typed_integer(value, op == SQE_OP_SHIFT ? 0x1p63 : 2 * fmax(a.bound, b.bound));
}
