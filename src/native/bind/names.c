/* Binding expressions, and the columns that they name. */
#include "native/bind/binder.h"

#include "base/text.h"

static void become_copy_of(sqe_expr *expr, const sqe_expr *original)
{
    *expr = *original;
    expr->bare = false;
}

static void become_column(sqe_compiler *compiler, sqe_expr *expr, const sqe_relation *relation,
                          sqe_attribute *column)
{
    column->is_read = true;
    if (column->kind == SQE_ATTRIBUTE_UNCOMPILED)
        SQE_DECLINE(compiler,
                    "the hidden column %s of %s is not compiled; write its argument again",
                    column->name, relation->name);
    if (relation->kind == SQE_RELATION_INLINE)
        become_copy_of(expr, column->result);
    else
        *expr = (sqe_expr){.kind = SQE_EXPR_COLUMN,
                           .name = column->name,
                           .position = (size_t)(column - relation->columns.items),
                           .bound = true,
                           .uses = sqe_relation_bit(relation),
                           .traits = column->traits,
                           .affinity = column->affinity,
                           .source = relation};
}

sqe_expr *sqe_column_expr(sqe_compiler *compiler, const sqe_relation *relation,
                          sqe_attribute *column)
{
    sqe_expr *expr = sqe_compiler_scratch(compiler, sizeof *expr);
    if (expr)
        become_column(compiler, expr, relation, column);
    return expr;
}

bool sqe_relation_matches_name(const sqe_relation *relation, const char *table, const char *name)
{
    const char *called = relation->alias ? relation->alias : relation->name;
    if (table)
        return called && sqe_name_equals(called, table);
    for (size_t i = 0; i < relation->using.count; i++)
        if (sqe_name_equals(relation->using.items[i], name))
            return false;
    return true;
}

/* Returns the relation of the select that has the column, or NULL. If an UPDATE's target and
 * another table both have it, the other wins: SQLite accepted the name, so it must be in an ON
 * clause, which cannot see the target. */
static const sqe_relation *owner_of_column(sqe_compiler *compiler, const sqe_expr *expr,
                                           const sqe_select *select)
{
    const sqe_relation *owner = NULL;
    for (size_t i = 0; i < select->from.count; i++) {
        const sqe_relation *relation = select->from.items[i];
        if (!sqe_relation_matches_name(relation, expr->table, expr->name) ||
            !sqe_relation_column(relation, expr->name))
            continue;
        if (owner && (!owner->is_target || expr->table))
            SQE_DECLINE(compiler,
                        "two tables have a column %s; give each table a name of its own, "
                        "and put that in front",
                        expr->name);
        owner = relation;
    }
    return owner;
}

static bool bind_column_in(sqe_compiler *compiler, sqe_expr *expr, const sqe_scope *scope,
                           const sqe_relation *owner)
{
    const sqe_select *select = scope->select;
    if (owner) {
        become_column(compiler, expr, owner, sqe_relation_column(owner, expr->name));
        return true;
    }
    for (size_t i = 0; scope->sees_aliases && !expr->table && i < select->aliases.count; i++) {
        const char *alias = select->aliases.items[i];
        if (alias && sqe_name_equals(alias, expr->name)) {
            become_copy_of(expr, select->results.items[i]);
            return true;
        }
    }
    return false;
}

static void note_outer_column(sqe_compiler *compiler, const sqe_scope *inner,
                              const sqe_scope *scope, sqe_outer_column column)
{
    for (; inner != scope; inner = inner->outer)
        SQE_APPEND(compiler, &inner->select->outer_columns, column);
}

static void bind_column(sqe_compiler *compiler, sqe_expr *expr, const sqe_scope *scope)
{
    const char *name = expr->name;
    bool is_rowid = sqe_name_equals(name, "rowid") || sqe_name_equals(name, "oid") ||
                    sqe_name_equals(name, "_rowid_");
    for (const sqe_scope *inner = scope; scope; scope = is_rowid ? NULL : scope->outer) {
        const sqe_relation *owner = owner_of_column(compiler, expr, scope->select);
        if (bind_column_in(compiler, expr, scope, owner)) {
            note_outer_column(compiler, inner, scope, (sqe_outer_column){owner, name, expr});
            return;
        }
    }
    if (is_rowid)
        SQE_DECLINE(compiler, "%s is not compiled; write entity, or the table's key", name);
    if (expr->bare && (sqe_name_equals(name, "true") || sqe_name_equals(name, "false"))) {
        expr->kind = SQE_EXPR_LITERAL;
        expr->value = sqe_integer(sqe_name_equals(name, "true"));
        return;
    }
    SQE_DECLINE(compiler,
                "\"%s\" is not a column that is compiled; name a result with AS, and put text in "
                "single quotes",
                name);
}

void sqe_bind_expr(sqe_binder *binder, sqe_expr *expr, const sqe_scope *scope)
{
    sqe_compiler *compiler = binder->compiler;
    if (!expr || !sqe_compiler_enter(compiler))
        return;
    for (size_t i = 0; !expr->bound && i < expr->args.count; i++) {
        sqe_bind_expr(binder, expr->args.items[i], scope);
        expr->uses |= expr->args.items[i]->uses;
        expr->traits |= expr->args.items[i]->traits;
    }
    if (!expr->bound && !compiler->stopped) {
        if (expr->select)
            sqe_bind_subquery(binder, expr, scope);
        else if (expr->kind == SQE_EXPR_COLUMN)
            bind_column(compiler, expr, scope);
        else if (expr->kind == SQE_EXPR_CALL)
            sqe_bind_call(binder, expr, scope);
    }
    expr->bound = true;
    scope->select->uses |= expr->uses;
    scope->select->traits |= expr->traits;
    sqe_compiler_leave(compiler);
}

sqe_expr *sqe_bound_expr(sqe_compiler *compiler, sqe_expr_kind kind, sqe_expr *a, sqe_expr *b)
{
    sqe_expr *expr = compiler->stopped ? NULL : sqe_expr_create(compiler, kind, a, b);
    if (!expr)
        return NULL;
    expr->bound = true;
    for (size_t i = 0; i < expr->args.count; i++) {
        expr->uses |= expr->args.items[i]->uses;
        expr->traits |= expr->args.items[i]->traits;
    }
    return expr;
}

static bool same_within(const sqe_expr *a, const sqe_expr *b, int *budget)
{
    if (a == b)
        return true;
    if (--*budget < 0 || a->kind != b->kind || a->args.count != b->args.count ||
        a->source != b->source || a->position != b->position || a->select != b->select ||
        a->scope != b->scope || a->bare != b->bare || ((a->traits | b->traits) & SQE_HAS_RANDOM))
        return false;
    if (a->kind == SQE_EXPR_LITERAL)
        return a->value.type == b->value.type && sqe_value_equals(a->value, b->value);
    if ((a->kind == SQE_EXPR_CALL || a->kind == SQE_EXPR_PARAMETER) &&
        !sqe_name_equals(a->name, b->name))
        return false;
    for (size_t i = 0; i < a->args.count; i++)
        if (!same_within(a->args.items[i], b->args.items[i], budget))
            return false;
    return true;
}

bool sqe_expr_same(const sqe_expr *a, const sqe_expr *b)
{
    int budget = SQE_NATIVE_MAX_DEPTH;
    return same_within(a, b, &budget);
}
