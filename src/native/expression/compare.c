/* Comparing values, and making their sort and hash keys. NULL sorts first, then numbers, then
 * text. */
#include "native/expression/typed.h"

static sqe_ref has_text(sqe_compiler *compiler, sqe_typed value)
{
    return sqe_may_be_text(value)
               ? sqe_graph_not(compiler, SQE_NODE(compiler, SQE_OP_NO_TEXT, value.text))
               : SQE_REF_FALSE;
}

static sqe_ref has_number(sqe_compiler *compiler, sqe_typed value)
{
    return sqe_graph_not(compiler, sqe_graph_is_null(compiler, value.number));
}

sqe_ref sqe_typed_is_not_null(sqe_compiler *compiler, sqe_typed value)
{
    if (value.never_null)
        return SQE_REF_TRUE;
    sqe_ref number = has_number(compiler, value);
    return sqe_graph_or(compiler, number, has_text(compiler, value));
}

sqe_ref sqe_typed_is_null(sqe_compiler *compiler, sqe_typed value)
{
    return sqe_graph_not(compiler, sqe_typed_is_not_null(compiler, value));
}

static void check_text_comparison(sqe_compiler *compiler, sqe_typed value, bool orders)
{
    bool sorts_as_utf8 = true;
    if (value.collated)
        SQE_DECLINE(compiler, "it compares text that has a collation; compare lower() of it");
    if (orders && SQE_CALL_HOST(compiler, sorts_as_utf8, &sorts_as_utf8) && !sorts_as_utf8)
        SQE_DECLINE(compiler, "it orders text in a database whose encoding is not UTF-8");
}

static bool are_small_numbers(sqe_typed a, sqe_typed b)
{
    return !sqe_may_be_text(a) && !sqe_may_be_text(b) && a.error == SQE_REF_FALSE &&
           b.error == SQE_REF_FALSE;
}

static sqe_ref false_unless(sqe_compiler *compiler, sqe_typed a, sqe_typed b, sqe_ref is_true)
{
    sqe_ref known = sqe_typed_is_not_null(compiler, a);
    known = sqe_graph_and(compiler, known, sqe_typed_is_not_null(compiler, b));
    return sqe_graph_and(compiler, known, sqe_graph_not(compiler, is_true));
}

static sqe_ref symmetric_node(sqe_compiler *compiler, sqe_op op, sqe_ref a, sqe_ref b)
{
    return SQE_NODE(compiler, op, SQE_MIN(a, b), SQE_MAX(a, b));
}

sqe_ref sqe_typed_equal(sqe_compiler *compiler, sqe_typed a, sqe_typed b, bool wanted)
{
    if (!wanted)
        return are_small_numbers(a, b) && !(a.never_null && b.never_null)
                   ? symmetric_node(compiler, SQE_OP_UNEQUAL, a.number, b.number)
                   : false_unless(compiler, a, b, sqe_typed_equal(compiler, a, b, true));
    sqe_ref equal = SQE_REF_FALSE;
    if (sqe_may_be_number(a) && sqe_may_be_number(b))
        equal = a.number == b.number ? has_number(compiler, a)
                                     : symmetric_node(compiler, SQE_OP_EQUAL, a.number, b.number);
    if (a.error != b.error)
        equal = sqe_graph_and(compiler, equal,
                              symmetric_node(compiler, SQE_OP_EQUAL, a.error, b.error));
    if (!sqe_may_be_text(a) || !sqe_may_be_text(b))
        return equal;
    check_text_comparison(compiler, sqe_typed_merge(a, b), false);
    return sqe_graph_or(compiler, equal,
                        symmetric_node(compiler, SQE_OP_TEXT_EQUAL, a.text, b.text));
}

sqe_ref sqe_typed_less(sqe_compiler *compiler, sqe_typed a, sqe_typed b, bool wanted)
{
    if (!wanted)
        return are_small_numbers(a, b)
                   ? SQE_NODE(compiler, SQE_OP_AT_MOST, b.number, a.number)
                   : false_unless(compiler, a, b, sqe_typed_less(compiler, a, b, true));
    sqe_ref less = SQE_REF_FALSE;
    if (sqe_may_be_number(a) && sqe_may_be_number(b))
        less = SQE_NODE(compiler, SQE_OP_LESS, a.number, b.number);
    if (a.error != b.error) {
        sqe_ref near = symmetric_node(compiler, SQE_OP_EQUAL, a.number, b.number);
        near = sqe_graph_and(compiler, near, SQE_NODE(compiler, SQE_OP_LESS, a.error, b.error));
        less = sqe_graph_or(compiler, less, near);
    }
    if (!sqe_may_be_text(b))
        return less;
    sqe_ref is_number = has_number(compiler, a);
    less = sqe_graph_or(compiler, less, sqe_graph_and(compiler, is_number, has_text(compiler, b)));
    if (!sqe_may_be_text(a))
        return less;
    check_text_comparison(compiler, sqe_typed_merge(a, b), true);
    return sqe_graph_or(compiler, less, SQE_NODE(compiler, SQE_OP_TEXT_LESS, a.text, b.text));
}

static void append_keys(sqe_compiler *compiler, sqe_typed value, sqe_typed other, bool descending,
                        sqe_key_lanes *keys)
{
    bool with_text = sqe_may_be_text(value) || sqe_may_be_text(other);
    if (with_text)
        SQE_APPEND(compiler, keys, ((sqe_key_lane){value.text, true, descending}));
    if (!with_text || sqe_may_be_number(value) || sqe_may_be_number(other))
        SQE_APPEND(
            compiler, keys,
            ((sqe_key_lane){SQE_NODE(compiler, SQE_OP_KEY, value.number), false, descending}));
    if (value.error != SQE_REF_FALSE || other.error != SQE_REF_FALSE)
        SQE_APPEND(
            compiler, keys,
            ((sqe_key_lane){SQE_NODE(compiler, SQE_OP_KEY, value.error), false, descending}));
}

void sqe_typed_equality_keys(sqe_compiler *compiler, sqe_typed value, sqe_typed other,
                             sqe_key_lanes *keys)
{
    if (sqe_may_be_text(value))
        check_text_comparison(compiler, value, false);
    append_keys(compiler, value, other, false, keys);
}

void sqe_typed_order_keys(sqe_compiler *compiler, sqe_typed value, bool descending,
                          bool nulls_opposite, sqe_key_lanes *keys)
{
    if (sqe_may_be_text(value))
        check_text_comparison(compiler, value, true);
    if (nulls_opposite && !value.never_null)
        SQE_APPEND(compiler, keys,
                   ((sqe_key_lane){sqe_typed_is_null(compiler, value), false, descending}));
    append_keys(compiler, value, value, descending, keys);
}
