/* Making values, choosing between them, and checking their types. */
#include "native/expression/typed.h"

#include "world/entity.h"

bool sqe_needs_wide(sqe_compiler *compiler, double bound)
{
    compiler->plan->may_need_wide |= bound >= SQE_EXACT_LIMIT && !compiler->wide;
    return bound >= SQE_EXACT_LIMIT && compiler->wide;
}

/* Returns the text as a blob that lasts as long as the plan, or NULL on failure. */
static const sqecs_blob *literal_blob(sqe_compiler *compiler, sqe_value text)
{
    sqe_literal *literal = compiler->plan->literals;
    for (; literal; literal = literal->next)
        if (literal->text->size == text.size &&
            memcmp(literal->text->bytes, text.bytes, text.size) == 0)
            return literal->text;
    literal = sqe_compiler_keep(compiler, sizeof *literal);
    if (!literal ||
        !sqe_compiler_check(compiler, sqe_blob_create(&compiler->world->memory, text.bytes,
                                                      text.size, &literal->text)))
        return NULL;
    literal->next = compiler->plan->literals;
    compiler->plan->literals = literal;
    return literal->text;
}

static sqe_typed integer_literal(sqe_compiler *compiler, int64_t integer)
{
    double number = (double)integer;
    if (fabs(number) >= SQE_EXACT_LIMIT && !compiler->wide && !compiler->stopped)
        compiler->stopped = compiler->must_be_wide = true;
    sqe_typed literal = sqe_typed_integer(sqe_graph_number(compiler, number), fabs(number));
    literal.error = sqe_graph_number(compiler, sqe_rounding_error(integer));
    return literal;
}

sqe_typed sqe_typed_literal(sqe_compiler *compiler, sqe_value value)
{
    if (value.type == SQE_VALUE_NULL)
        return sqe_typed_null();
    sqe_typed literal =
        value.type == SQE_VALUE_INTEGER ? integer_literal(compiler, value.integer)
        : value.type == SQE_VALUE_REAL
            ? sqe_typed_real(sqe_graph_number(compiler, value.real))
            : sqe_typed_text(sqe_graph_text(compiler, literal_blob(compiler, value)));
    literal.never_null = true;
    return literal;
}

sqe_typed sqe_typed_outputs(sqe_compiler *compiler, sqe_ref node, size_t first,
                            sqe_value_class class)
{
    sqe_typed value = sqe_typed_null();
    value.live = false;
    if (class == SQE_CLASS_ANY || class == SQE_CLASS_TEXT)
        value.text = sqe_graph_output(compiler, node, first + SQE_LANE_TEXT);
    if (class == SQE_CLASS_TEXT)
        return value;
    value.number = sqe_graph_output(compiler, node, first + SQE_LANE_NUMBER);
    if (class == SQE_CLASS_REAL)
        return sqe_typed_real(value.number);
    if (class != SQE_CLASS_INTEGER)
        value.integer = sqe_graph_output(compiler, node, first + SQE_LANE_INTEGER);
    value.bound = sqe_needs_wide(compiler, 0x1p63) ? 0x1p63 : SQE_MAX_EXACT;
    if (compiler->wide)
        value.error = sqe_graph_output(compiler, node, first + SQE_LANE_ERROR);
    return value;
}

sqe_typed sqe_typed_truth(sqe_compiler *compiler, sqe_ref is_true, sqe_ref is_false)
{
    bool is_known = is_false == sqe_graph_not(compiler, is_true);
    sqe_ref otherwise =
        is_known ? SQE_REF_FALSE : sqe_graph_pick(compiler, is_false, SQE_REF_FALSE, SQE_REF_NULL);
    sqe_typed truth = sqe_typed_integer(
        sqe_graph_pick(compiler, is_true, sqe_graph_number(compiler, 1), otherwise), 1);
    truth.never_null = is_known;
    return truth;
}

sqe_typed sqe_typed_merge(sqe_typed a, sqe_typed b)
{
    a.bound = fmax(a.bound, b.bound);
    a.live &= b.live;
    a.never_null &= b.never_null;
    a.collated |= b.collated;
    a.ambiguous_type |= b.ambiguous_type;
    return a;
}

sqe_typed sqe_typed_pick(sqe_compiler *compiler, sqe_ref mask, sqe_typed then, sqe_typed otherwise)
{
    if (mask == SQE_REF_TRUE)
        return then;
    if (!sqe_may_be_number(then))
        then.integer = otherwise.integer;
    else if (!sqe_may_be_number(otherwise))
        otherwise.integer = then.integer;
    sqe_typed picked = sqe_typed_merge(then, otherwise);
    for (size_t i = 0; i < SQE_VALUE_LANES; i++)
        picked.lanes[i] = sqe_graph_pick(compiler, mask, then.lanes[i], otherwise.lanes[i]);
    return picked;
}

const sqe_loop *sqe_typed_loop(const sqe_compiler *compiler, sqe_typed value)
{
    const sqe_loop *loop = NULL;
    for (size_t i = 0; i < SQE_VALUE_LANES; i++)
        loop = sqe_loop_inner(loop, sqe_loop_of(compiler, value.lanes[i]));
    return loop;
}

static void decline_conversion(sqe_compiler *compiler)
{
    SQE_DECLINE(compiler, "it needs a conversion between text and a number; write numbers without "
                          "quotes, or use CAST");
}

sqe_typed sqe_typed_as_number(sqe_compiler *compiler, sqe_typed value)
{
    if (!sqe_may_be_text(value))
        return value;
    if (!sqe_may_be_number(value))
        decline_conversion(compiler);
    value.number =
        sqe_graph_require(compiler, value.number, SQE_NODE(compiler, SQE_OP_NO_TEXT, value.text));
    value.text = SQE_REF_FALSE;
    return value;
}

sqe_typed sqe_typed_as_text(sqe_compiler *compiler, sqe_typed value)
{
    if (!sqe_may_be_number(value))
        return value;
    if (!sqe_may_be_text(value))
        decline_conversion(compiler);
    sqe_typed text = sqe_typed_text(
        sqe_graph_require(compiler, value.text, sqe_graph_is_null(compiler, value.number)));
    text.collated = value.collated;
    return text;
}

void sqe_typed_require_known_type(sqe_compiler *compiler, sqe_typed value)
{
    if (value.ambiguous_type)
        SQE_DECLINE(compiler,
                    "it matters whether a subquery's column is an integer or a real, and "
                    "that depends on SQLite's plan; CAST its values to INTEGER or to REAL");
}

sqe_ref sqe_typed_is_alive(sqe_compiler *compiler, sqe_typed id)
{
    if (id.live)
        return sqe_typed_is_not_null(compiler, id);
    const sqe_plan *plan = compiler->plan;
    bool spawning = plan->kind == SQE_INSERT && plan->target && plan->target->spawner;
    return SQE_NODE(compiler, SQE_OP_FOUND,
                    sqe_graph_add_with(compiler, SQE_OP_FIND, &compiler->world->entities->alive,
                                       spawning ? SQE_FIND_SPAWNING : 0, id.number));
}
