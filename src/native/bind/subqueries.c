/* Binding the subqueries in expressions. Each is reduced to asking for the first row of a
 * select. */
#include "native/bind/binder.h"

/* Wraps a select in a bound "SELECT * FROM (select)". Returns NULL on failure. */
static sqe_select *plain_select_of(sqe_binder *binder, sqe_select *select, const sqe_scope *scope)
{
    sqe_relation *relation = sqe_compiler_scratch(binder->compiler, sizeof *relation);
    sqe_select *all = relation ? sqe_select_all_of(binder->compiler, relation) : NULL;
    if (!all)
        return NULL;
    relation->select = select;
    sqe_bind_select(binder, all, scope, (sqe_names){0});
    return binder->compiler->stopped ? NULL : all;
}

static bool limit_keeps_first_row(const sqe_select *select)
{
    const sqe_expr *limit = select->limit;
    return !select->offset &&
           (!limit || (limit->kind == SQE_EXPR_LITERAL && limit->value.type == SQE_VALUE_INTEGER &&
                       limit->value.integer != 0));
}

/* Returns a select with the same first row, wrapped if need be so that the planner can ignore GROUP
 * BY, windows and LIMIT. */
static sqe_select *first_row_of(sqe_binder *binder, sqe_select *select, const sqe_scope *scope)
{
    if (select->first_row)
        return select->first_row;
    bool may_stop_early = binder->may_stop_early;
    binder->may_stop_early = true;
    sqe_bind_select(binder, select, scope, (sqe_names){0});
    binder->may_stop_early = may_stop_early;
    sqe_select_try_delegate(binder, select);
    bool is_simple = !select->groups.count && !select->window_calls.count &&
                     !select->is_delegated && limit_keeps_first_row(select) &&
                     !(select->distinct && select->order.count);
    select->first_row = is_simple ? select : plain_select_of(binder, select, scope);
    return select->first_row;
}

/* ---- IN ---- */

/* Creates EXISTS of a plain select, with `condition` added unless it is NULL. Returns NULL on
 * failure. */
static sqe_expr *exists_where(sqe_compiler *compiler, const sqe_select *select, sqe_expr *condition)
{
    sqe_expr *exists = sqe_bound_expr(compiler, SQE_EXPR_EXISTS, NULL, NULL);
    sqe_select *narrowed = exists ? sqe_compiler_scratch(compiler, sizeof *narrowed) : NULL;
    if (!narrowed)
        return NULL;
    *narrowed = *select;
    narrowed->terms = (sqe_exprs){0};
    sqe_add_terms(compiler, &narrowed->terms, condition);
    for (size_t i = 0; i < select->terms.count; i++)
        SQE_APPEND(compiler, &narrowed->terms, select->terms.items[i]);
    narrowed->uses |= condition ? condition->uses & ~select->own : 0;
    exists->select = narrowed;
    exists->uses = narrowed->uses;
    exists->traits = select->traits | SQE_HAS_HEAVY | SQE_HAS_SUBQUERY;
    return exists;
}

static sqe_expr *is_null_expr(sqe_compiler *compiler, sqe_expr *value)
{
    return sqe_bound_expr(compiler, SQE_EXPR_IS, value,
                          sqe_bound_expr(compiler, SQE_EXPR_LITERAL, NULL, NULL));
}

static sqe_expr *joined_with(sqe_compiler *compiler, sqe_expr_kind kind, sqe_expr *so_far,
                             sqe_expr *next)
{
    return so_far ? sqe_bound_expr(compiler, kind, so_far, next) : next;
}

/* The conditions that compare one row of an IN's subquery with its left operand. */
typedef struct membership_tests {
    sqe_expr *matches, *may_match;
    sqe_expr *operand_has_null, *row_has_null;
} membership_tests;

static membership_tests tests_of_membership(sqe_compiler *compiler, sqe_expr *operand,
                                            const sqe_select *select)
{
    membership_tests tests = {0};
    size_t count = select->results.count;
    if (count != (operand->kind == SQE_EXPR_ROW ? operand->args.count : 1))
        SQE_DECLINE(compiler,
                    "IN is compiled only for one value, or for a row value such as (a, b)");
    for (size_t i = 0; !compiler->stopped && i < count; i++) {
        sqe_expr *value = count > 1 ? operand->args.items[i] : operand;
        sqe_expr *result = select->results.items[i];
        sqe_expr *equal = sqe_bound_expr(compiler, SQE_EXPR_EQUAL, value, result);
        sqe_expr *value_is_null = is_null_expr(compiler, value);
        sqe_expr *result_is_null = is_null_expr(compiler, result);
        sqe_expr *unknown = sqe_bound_expr(compiler, SQE_EXPR_OR, value_is_null, result_is_null);
        tests.matches = joined_with(compiler, SQE_EXPR_AND, tests.matches, equal);
        tests.may_match = joined_with(compiler, SQE_EXPR_AND, tests.may_match,
                                      sqe_bound_expr(compiler, SQE_EXPR_OR, equal, unknown));
        tests.operand_has_null =
            joined_with(compiler, SQE_EXPR_OR, tests.operand_has_null, value_is_null);
        tests.row_has_null = joined_with(compiler, SQE_EXPR_OR, tests.row_has_null, result_is_null);
    }
    return tests;
}

/* Returns the condition under which an IN that finds no match is NULL rather than false. */
static sqe_expr *membership_is_unknown(sqe_compiler *compiler, const sqe_select *select,
                                       membership_tests tests)
{
    sqe_expr *has_null = exists_where(compiler, select, tests.row_has_null);
    if (select->results.count > 1)
        return sqe_bound_expr(
            compiler, SQE_EXPR_AND,
            sqe_bound_expr(compiler, SQE_EXPR_OR, tests.operand_has_null, has_null),
            exists_where(compiler, select, tests.may_match));
    sqe_expr *null_in_any = sqe_bound_expr(compiler, SQE_EXPR_AND, tests.operand_has_null,
                                           exists_where(compiler, select, NULL));
    return sqe_bound_expr(compiler, SQE_EXPR_OR, null_in_any, has_null);
}

static void bind_in(sqe_binder *binder, sqe_expr *in, const sqe_scope *scope)
{
    sqe_compiler *compiler = binder->compiler;
    sqe_select *select = in->select;
    if (!select->limit) {
        select->order.count = 0;
        select->distinct = false;
    }
    sqe_bind_select(binder, select, scope, (sqe_names){0});
    if ((in->traits & SQE_HAS_RANDOM) || ((select->traits & SQE_HAS_RANDOM) && select->uses))
        SQE_DECLINE(compiler, "random() is not compiled in this IN; ecs_random() is");
    if (!sqe_select_is_plain(select)) {
        select->readers = select->uses ? 0 : 2;
        select = plain_select_of(binder, select, scope);
    }
    if (!select || compiler->stopped)
        return;
    membership_tests tests = tests_of_membership(compiler, in->args.items[0], select);
    sqe_expr *found = exists_where(compiler, select, tests.matches);
    sqe_expr *bound = sqe_bound_expr(compiler, SQE_EXPR_IN, found,
                                     membership_is_unknown(compiler, select, tests));
    if (bound)
        *in = *bound;
}

void sqe_bind_subquery(sqe_binder *binder, sqe_expr *expr, const sqe_scope *scope)
{
    if (expr->kind == SQE_EXPR_IN) {
        bind_in(binder, expr, scope);
        return;
    }
    sqe_select *select = first_row_of(binder, expr->select, scope);
    if (!select || binder->compiler->stopped)
        return;
    expr->written = binder->is_in_view ? NULL : expr->select;
    expr->select = select;
    expr->uses |= select->uses;
    expr->traits |=
        SQE_HAS_HEAVY | SQE_HAS_SUBQUERY | (select->traits & (SQE_HAS_JSON | SQE_HAS_COLLATION));
    if (expr->kind == SQE_EXPR_EXISTS)
        return;
    if (select->results.count > 1 && !expr->is_member)
        SQE_DECLINE(binder->compiler,
                    "a subquery of several columns is compiled only against a row value, (a, b)");
    else if (expr->position < select->results.count)
        expr->affinity = select->results.items[expr->position]->affinity;
}
