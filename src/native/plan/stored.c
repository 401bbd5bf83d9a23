/* Checking and converting a value that is to be stored in a field. */
#include "native/plan/planner.h"

/* A real that is a whole number is accepted too, unless it may be an integer that overflowed. */
static sqe_ref wide_integer_lane(sqe_compiler *compiler, sqe_typed value)
{
    sqe_ref is_whole = sqe_graph_is_whole(compiler, value.number);
    sqe_ref is_small = sqe_graph_is_within(compiler, value.number, 0x1p63);
    sqe_ref fits =
        sqe_graph_and(compiler, is_whole, sqe_graph_or(compiler, value.integer, is_small));
    return sqe_graph_require(compiler, sqe_typed_to_integers(compiler, value), fits);
}

sqe_ref sqe_plan_stored_lane(sqe_planner *planner, const sqe_attribute *column, sqe_typed value,
                             sqecs_type *type)
{
    sqe_compiler *compiler = planner->compiler;
    const sqecs_field *field = column->field;
    *type = field ? field->type : SQECS_BOOL;
    value = *type == SQECS_TEXT ? sqe_plan_text_of(planner, value)
                                : sqe_typed_as_number(compiler, value);
    if (*type == SQECS_INT64 && sqe_needs_wide(compiler, 0x1p63)) {
        *type = SQE_RAW_VALUE;
        return wide_integer_lane(compiler, value);
    }
    if (!field || !sqe_type_is_nullable(*type))
        return value.number;
    sqe_ref not_null = sqe_typed_is_not_null(compiler, value);
    sqe_ref valid =
        (field->flags & SQECS_NOT_NULL) && !column->component->builtin ? not_null : SQE_REF_TRUE;
    if (*type == SQECS_ENTITY && column->component && column->component->has_references &&
        !value.live) {
        sqe_ref is_alive = sqe_typed_is_alive(compiler, value);
        valid = sqe_graph_and(compiler, valid,
                              sqe_graph_or(compiler, sqe_graph_not(compiler, not_null), is_alive));
    }
    return sqe_graph_require(compiler, *type == SQECS_TEXT ? value.text : value.number, valid);
}
