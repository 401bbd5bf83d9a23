/* Binding a select: its results, and the clauses that can name them. */
#include "native/bind/binder.h"

#include "base/text.h"

static void add_result(sqe_compiler *compiler, sqe_select *select, sqe_expr *result,
                       const char *alias, const char *label)
{
    SQE_APPEND(compiler, &select->results, result);
    SQE_APPEND(compiler, &select->aliases, alias);
    SQE_APPEND(compiler, &select->labels, alias ? alias : label);
}

static void expand_star(sqe_binder *binder, const sqe_scope *scope, const char *table)
{
    sqe_compiler *compiler = binder->compiler;
    sqe_select *select = scope->select;
    for (size_t r = 0; r < select->from.count; r++) {
        const sqe_relation *relation = select->from.items[r];
        for (size_t i = 0; !compiler->stopped && i < relation->columns.count; i++) {
            sqe_attribute *column = &relation->columns.items[i];
            if (column->hidden ||
                !sqe_relation_matches_name(relation, table, column->name ? column->name : ""))
                continue;
            sqe_expr *result = sqe_column_expr(compiler, relation, column);
            sqe_bind_expr(binder, result, scope);
            add_result(compiler, select, result, NULL, column->name);
        }
    }
}

static void bind_results(sqe_binder *binder, const sqe_scope *scope)
{
    sqe_select *select = scope->select;
    sqe_exprs written = select->results;
    sqe_names aliases = select->aliases;
    select->results = (sqe_exprs){0};
    select->aliases = (sqe_names){0};
    for (size_t i = 0; !binder->compiler->stopped && i < written.count; i++) {
        sqe_expr *result = written.items[i];
        const char *label = !aliases.count
                                ? sqe_compiler_format(binder->compiler, "column%zu", i + 1)
                            : result->kind == SQE_EXPR_COLUMN ? result->name
                                                              : NULL;
        if (result->kind == SQE_EXPR_STAR) {
            expand_star(binder, scope, result->table);
        } else {
            sqe_bind_expr(binder, result, scope);
            add_result(binder->compiler, select, result, aliases.count ? aliases.items[i] : NULL,
                       label);
        }
    }
}

/* Resolves a column number, as in ORDER BY 2, to that result. Returns any other term unchanged. */
static sqe_expr *result_by_number(const sqe_select *select, sqe_expr *term)
{
    const sqe_expr *number = term;
    while (number->kind == SQE_EXPR_CALL && number->form && number->args.count == 1 &&
           (number->name[0] == '+' || number->name[0] == '-'))
        number = number->args.items[0];
    bool is_position = number->kind == SQE_EXPR_LITERAL &&
                       number->value.type == SQE_VALUE_INTEGER &&
                       (uint64_t)number->value.integer - 1 < select->results.count;
    return is_position ? select->results.items[number->value.integer - 1] : term;
}

/* In ORDER BY, a result's alias takes precedence over a column of the same name. */
static sqe_expr *result_by_alias(const sqe_select *select, sqe_expr *term)
{
    bool is_name = term->kind == SQE_EXPR_COLUMN && !term->table && !term->bound;
    for (size_t i = 0; is_name && i < select->aliases.count; i++)
        if (select->aliases.items[i] && sqe_name_equals(select->aliases.items[i], term->name))
            return select->results.items[i];
    return term;
}

static void bind_clauses(sqe_binder *binder, const sqe_scope *scope)
{
    sqe_select *select = scope->select;
    sqe_bind_join_conditions(binder, scope);
    sqe_bind_expr(binder, select->where, scope);
    sqe_add_terms(binder->compiler, &select->terms, select->where);
    for (size_t i = 0; !binder->compiler->stopped && i < select->groups.count; i++) {
        select->groups.items[i] = result_by_number(select, select->groups.items[i]);
        sqe_bind_expr(binder, select->groups.items[i], scope);
    }
    sqe_bind_expr(binder, select->having, scope);
    for (size_t i = 0; !binder->compiler->stopped && i < select->order.count; i++) {
        sqe_expr **term = &select->order.items[i].expr;
        *term = result_by_alias(select, result_by_number(select, *term));
        sqe_bind_expr(binder, *term, scope);
    }
    sqe_bind_expr(binder, select->limit, scope);
    sqe_bind_expr(binder, select->offset, scope);
}

static bool has_bare_column(sqe_compiler *compiler, const sqe_select *select, const sqe_expr *expr)
{
    if (!expr || !(expr->uses & select->own) || expr->kind == SQE_EXPR_AGGREGATE)
        return false;
    for (size_t i = 0; i < select->groups.count; i++)
        if (sqe_expr_same(expr, select->groups.items[i]))
            return false;
    if (!sqe_compiler_enter(compiler))
        return false;
    bool has_one = expr->kind == SQE_EXPR_COLUMN || expr->select || expr->window;
    for (size_t i = 0; !has_one && i < expr->args.count; i++)
        has_one = has_bare_column(compiler, select, expr->args.items[i]);
    sqe_compiler_leave(compiler);
    return has_one;
}

static void note_bare_columns(sqe_compiler *compiler, sqe_select *select)
{
    select->has_bare_columns = has_bare_column(compiler, select, select->having);
    for (size_t i = 0; i < select->results.count; i++)
        select->has_bare_columns |= has_bare_column(compiler, select, select->results.items[i]);
    for (size_t i = 0; i < select->order.count; i++)
        select->has_bare_columns |= has_bare_column(compiler, select, select->order.items[i].expr);
}

void sqe_bind_select(sqe_binder *binder, sqe_select *select, const sqe_scope *outer,
                     sqe_names labels)
{
    sqe_compiler *compiler = binder->compiler;
    if (select->bound || !sqe_compiler_enter(compiler))
        return;
    sqe_with_scope with = {&select->with, binder->with};
    sqe_scope scope = {select, outer, false};
    size_t world_mentions = binder->world_mentions;
    bool may_stop_early = binder->may_stop_early;
    binder->with = &with;
    binder->may_stop_early |= select->limit != NULL;
    sqe_bind_from(binder, &scope);
    bind_results(binder, &scope);
    scope.sees_aliases = true;
    bind_clauses(binder, &scope);
    binder->with = with.outer;
    binder->may_stop_early = may_stop_early;
    if (labels.count && labels.count != select->labels.count)
        SQE_DECLINE(compiler, "a view or a WITH table has more or fewer columns than it names");
    if (labels.count)
        select->labels = labels;
    if (select->aggregates.count && !compiler->stopped)
        note_bare_columns(compiler, select);
    select->uses &= ~select->own;
    select->bound = true;
    select->reads_only_host = binder->world_mentions == world_mentions && select->sources.count > 0;
    if (sqe_select_is_aggregate(select) || select->limit || select->distinct)
        sqe_select_try_delegate(binder, select);
    sqe_compiler_leave(compiler);
}

bool sqe_select_is_plain(const sqe_select *select)
{
    for (size_t i = 0; i < select->results.count; i++)
        if (sqe_expr_changes_if_stored(select->results.items[i]))
            return false;
    return !sqe_select_is_aggregate(select) && !select->window_calls.count && !select->distinct &&
           !select->order.count && !select->limit && !select->is_delegated && !select->readers &&
           !(select->traits & SQE_HAS_RANDOM);
}

/* SQLite may answer a max() or a LIMIT from one end of an index, where a plan would read every
 * row. */
void sqe_select_try_delegate(const sqe_binder *binder, sqe_select *select)
{
    select->is_delegated = select->reads_only_host && select->text && !select->uses &&
                           !binder->is_in_view &&
                           select->sources.items[0]->kind == SQE_RELATION_HOST;
}
