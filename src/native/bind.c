/* Gives names their meaning, by SQLite's rules of scope, and gathers each select's conditions. */
#include "native/lower.h"

#include "base/text.h"

static void bind_select(sqe_compiler *compiler, sqe_select *select, sqe_select *outer);

static bool names_include(const sqe_names *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (sqe_name_equals(names->items[i], name))
            return true;
    return false;
}

static void become_copy_of(sqe_expr *expr, const sqe_expr *original)
{
    *expr = *original;
    expr->bare = false;
}

static void become_column(sqe_expr *expr, sqe_relation *source, const sqe_attribute *column)
{
    if (source->kind == SQE_SOURCE_INLINE)
        become_copy_of(expr, column->result);
    else
        *expr = (sqe_expr){.kind = SQE_EXPR_COLUMN,
                           .name = column->name,
                           .bound = true,
                           .uses = source->bit,
                           .source = source,
                           .column = column};
}

/* NULL on failure. */
static sqe_expr *column_expr(sqe_compiler *compiler, sqe_relation *source,
                             const sqe_attribute *column)
{
    sqe_expr *expr = sqe_compiler_scratch(compiler, sizeof *expr);
    if (expr)
        become_column(expr, source, column);
    return expr;
}

static bool is_called(const sqe_relation *source, const char *table)
{
    const char *name = source->alias ? source->alias : source->name;
    return name && sqe_name_equals(name, table);
}

/* Whether `table`.`name`, or a bare `name`, can mean a column of the source. */
static bool offers(const sqe_relation *source, const char *table, const char *name)
{
    return table ? is_called(source, table) : !names_include(&source->using, name);
}

static bool bind_column_in(sqe_compiler *compiler, sqe_expr *expr, const sqe_select *scope)
{
    sqe_relation *owner = NULL;
    for (size_t i = 0; i < scope->from.count; i++) {
        sqe_relation *source = scope->from.items[i];
        if (!offers(source, expr->table, expr->name) || !sqe_source_column(source, expr->name))
            continue;
        if (owner)
            SQE_DECLINE(compiler, "two tables have a column %s; put the table's name in front",
                        expr->name);
        owner = source;
    }
    if (owner) {
        become_column(expr, owner, sqe_source_column(owner, expr->name));
        return true;
    }
    for (size_t i = 0; scope->bound && !expr->table && i < scope->results.count; i++) {
        const char *alias = scope->aliases.items[i];
        if (alias && sqe_name_equals(alias, expr->name)) {
            become_copy_of(expr, scope->results.items[i]);
            return true;
        }
    }
    return false;
}

static void bind_column(sqe_compiler *compiler, sqe_expr *expr, const sqe_select *scope)
{
    const char *name = expr->name;
    if (sqe_name_equals(name, "rowid") || sqe_name_equals(name, "oid") ||
        sqe_name_equals(name, "_rowid_"))
        SQE_DECLINE(compiler, "%s is not compiled; write entity", name);
    for (; scope; scope = scope->outer)
        if (bind_column_in(compiler, expr, scope))
            return;
    if (expr->bare && (sqe_name_equals(name, "true") || sqe_name_equals(name, "false"))) {
        expr->kind = SQE_EXPR_LITERAL;
        expr->value = sqe_integer(sqe_name_equals(name, "true"));
        return;
    }
    SQE_DECLINE(compiler, "\"%s\" is no column that is compiled; text goes in single quotes", name);
}

static void bind_call(sqe_compiler *compiler, sqe_expr *call, sqe_select *scope)
{
    call->builtin = sqe_builtin_find(compiler, call->name, call->args.count);
    if (!call->builtin || !call->builtin->is_aggregate)
        return;
    if (call->uses & ~scope->own)
        SQE_DECLINE(compiler, "%s() of an outer table's column is not compiled", call->name);
    call->kind = SQE_EXPR_AGGREGATE;
    call->select = scope;
    call->position = scope->aggregates.count;
    SQE_APPEND(compiler, &scope->aggregates, call);
}

static void bind_expr(sqe_compiler *compiler, sqe_expr *expr, sqe_select *scope)
{
    if (!expr || expr->bound || !sqe_compiler_enter(compiler))
        return;
    for (size_t i = 0; i < expr->args.count; i++) {
        bind_expr(compiler, expr->args.items[i], scope);
        expr->uses |= expr->args.items[i]->uses;
    }
    if (expr->select) {
        bind_select(compiler, expr->select, scope);
        expr->uses |= expr->select->uses;
    }
    if (expr->kind == SQE_EXPR_COLUMN)
        bind_column(compiler, expr, scope);
    else if (expr->kind == SQE_EXPR_CALL)
        bind_call(compiler, expr, scope);
    expr->bound = true;
    scope->uses |= expr->uses;
    sqe_compiler_leave(compiler);
}

bool sqe_expr_same(const sqe_expr *a, const sqe_expr *b)
{
    if (a->kind == SQE_EXPR_COLUMN)
        return b->kind == SQE_EXPR_COLUMN && a->column == b->column;
    return a->args.count > 0 && a->args.items == b->args.items;
}

/* ---- FROM ---- */

static void bind_subquery_source(sqe_compiler *compiler, sqe_select *select, sqe_relation *source)
{
    sqe_select *inner = source->select;
    bind_select(compiler, inner, select->outer);
    source->kind = sqe_select_is_aggregate(inner) ? SQE_SOURCE_GROUPS : SQE_SOURCE_INLINE;
    if (inner->first_only || inner->uses)
        SQE_DECLINE(compiler, "a subquery in FROM is compiled without LIMIT or outer columns");
    if (source->kind == SQE_SOURCE_INLINE && source->join == SQE_JOIN_LEFT)
        SQE_DECLINE(compiler,
                    "LEFT JOIN of a subquery is compiled only with GROUP BY; join its table");
    for (size_t i = 0; !compiler->stopped && i < inner->results.count; i++) {
        sqe_expr *result = inner->results.items[i];
        bool is_key = inner->group && sqe_expr_same(result, inner->group);
        sqe_attribute column = {.kind = is_key ? SQE_ATTRIBUTE_KEY : SQE_ATTRIBUTE_RESULT,
                                .name = inner->labels.items[i],
                                .result = result};
        SQE_APPEND(compiler, &source->columns, column);
    }
}

static bool is_signed_literal(const sqe_expr *expr)
{
    if (expr->kind == SQE_EXPR_CALL && expr->name[0] == '-' && expr->args.count == 1)
        expr = expr->args.items[0];
    return expr->kind == SQE_EXPR_LITERAL;
}

/* Anything but a literal might give its column an affinity, which would convert the other rows. */
static void bind_values_source(sqe_compiler *compiler, sqe_select *select, sqe_relation *source)
{
    for (const sqe_exprs *row = source->rows.items; row < source->rows.items + source->rows.count;
         row++) {
        for (size_t i = 0; i < row->count; i++) {
            if (!is_signed_literal(row->items[i]) || row->count != source->rows.items->count)
                SQE_DECLINE(compiler, "VALUES in FROM is compiled for literals only");
            bind_expr(compiler, row->items[i], select);
        }
    }
    sqe_source_open_values(compiler, source);
}

static void bind_source(sqe_compiler *compiler, sqe_select *select, sqe_relation *source)
{
    if (source->select)
        bind_subquery_source(compiler, select, source);
    else if (source->rows.count)
        bind_values_source(compiler, select, source);
    else
        sqe_source_open(compiler, source);
    if (source->select && source->kind == SQE_SOURCE_INLINE) {
        const sqe_select *inner = source->select;
        if (inner->sources.count == 1 && source->join == SQE_JOIN_CROSS)
            inner->sources.items[0]->join = SQE_JOIN_CROSS;
        for (size_t i = 0; i < inner->sources.count; i++)
            SQE_APPEND(compiler, &select->sources, inner->sources.items[i]);
        for (size_t i = 0; i < inner->terms.count; i++)
            SQE_APPEND(compiler, &select->terms, inner->terms.items[i]);
        select->own |= inner->own;
    } else if (compiler->source_count == SQE_NATIVE_MAX_SOURCES) {
        SQE_DECLINE(compiler, "it names more than %d tables", SQE_NATIVE_MAX_SOURCES);
    } else {
        source->bit = sqe_bit(compiler->source_count++);
        select->own |= source->bit;
        SQE_APPEND(compiler, &select->sources, source);
    }
}

/* The first source before `source` that has the column. An UPDATE's target takes no part in FROM.
 */
static sqe_relation *left_owner(const sqe_select *select, const sqe_relation *source,
                                const char *name)
{
    for (sqe_relation **left = select->from.items; *left != source; left++)
        if (!(*left)->is_target && sqe_source_column(*left, name))
            return *left;
    return NULL;
}

static void list_shared_columns(sqe_compiler *compiler, const sqe_select *select,
                                sqe_relation *source)
{
    for (size_t i = 0; i < source->columns.count; i++) {
        const sqe_attribute *column = &source->columns.items[i];
        if (column->name && !column->hidden && left_owner(select, source, column->name))
            SQE_APPEND(compiler, &source->using, column->name);
    }
}

static void add_terms(sqe_compiler *compiler, sqe_exprs *terms, sqe_expr *condition)
{
    if (!condition || !sqe_compiler_enter(compiler))
        return;
    if (condition->kind != SQE_EXPR_AND)
        SQE_APPEND(compiler, terms, condition);
    for (size_t i = 0; condition->kind == SQE_EXPR_AND && i < condition->args.count; i++)
        add_terms(compiler, terms, condition->args.items[i]);
    sqe_compiler_leave(compiler);
}

static void bind_join_condition(sqe_compiler *compiler, sqe_select *select, sqe_relation *source)
{
    sqe_exprs *terms = source->join == SQE_JOIN_LEFT ? &source->terms : &select->terms;
    for (size_t i = 0; i < source->args.count; i++) {
        bind_expr(compiler, source->args.items[i], select);
        source->needs |= source->args.items[i]->uses;
    }
    bind_expr(compiler, source->on, select);
    add_terms(compiler, terms, source->on);
    for (size_t i = 0; !compiler->stopped && i < source->using.count; i++) {
        const char *name = source->using.items[i];
        sqe_relation *sides[] = {left_owner(select, source, name), source};
        sqe_expr *equal = sqe_compiler_scratch(compiler, sizeof *equal);
        if (!equal || !sides[0] || !sqe_source_column(source, name)) {
            SQE_DECLINE(compiler, "USING (%s) is not compiled here", name);
            return;
        }
        equal->kind = SQE_EXPR_EQUAL;
        for (size_t s = 0; s < SQE_COUNT_OF(sides); s++) {
            sqe_expr *side = column_expr(compiler, sides[s], sqe_source_column(sides[s], name));
            SQE_APPEND(compiler, &equal->args, side);
        }
        bind_expr(compiler, equal, select);
        add_terms(compiler, terms, equal);
    }
    for (size_t i = 0; i < source->terms.count; i++)
        source->needs |= source->terms.items[i]->uses & ~source->bit;
}

/* ---- Results ---- */

static void add_result(sqe_compiler *compiler, sqe_select *select, sqe_expr *result,
                       const char *alias, const char *label)
{
    SQE_APPEND(compiler, &select->results, result);
    SQE_APPEND(compiler, &select->aliases, alias);
    SQE_APPEND(compiler, &select->labels, alias ? alias : label);
}

static void expand_star(sqe_compiler *compiler, sqe_select *select, const char *table)
{
    for (size_t s = 0; s < select->from.count; s++) {
        sqe_relation *source = select->from.items[s];
        for (size_t i = 0; i < source->columns.count; i++) {
            const sqe_attribute *column = &source->columns.items[i];
            if (!column->hidden && offers(source, table, column->name ? column->name : "") &&
                sqe_compiler_enter(compiler)) {
                add_result(compiler, select, column_expr(compiler, source, column), NULL,
                           column->name);
                sqe_compiler_leave(compiler);
            }
        }
    }
}

static void bind_results(sqe_compiler *compiler, sqe_select *select)
{
    sqe_select written = *select;
    select->results = (sqe_exprs){0};
    select->aliases = select->labels = (sqe_names){0};
    for (size_t i = 0; !compiler->stopped && i < written.results.count; i++) {
        sqe_expr *result = written.results.items[i];
        const char *label = result->kind == SQE_EXPR_COLUMN ? result->name : NULL;
        if (result->kind == SQE_EXPR_STAR) {
            expand_star(compiler, select, result->table);
        } else {
            bind_expr(compiler, result, select);
            add_result(compiler, select, result, written.aliases.items[i], label);
        }
    }
    if (written.labels.count && written.labels.count != select->labels.count)
        SQE_DECLINE(compiler, "a table of WITH has another number of columns than it names");
    if (written.labels.count)
        select->labels = written.labels;
}

static void bind_grouping(sqe_compiler *compiler, sqe_select *select)
{
    if (!select->group)
        return;
    sqe_value position = select->group->value;
    if (position.type == SQE_VALUE_INTEGER &&
        (uint64_t)position.integer - 1 < select->results.count)
        select->group = select->results.items[position.integer - 1];
    bind_expr(compiler, select->group, select);
    bind_expr(compiler, select->having, select);
    if (!select->group->uses)
        SQE_DECLINE(compiler, "GROUP BY a constant is not compiled; leave it out");
}

static void bind_select(sqe_compiler *compiler, sqe_select *select, sqe_select *outer)
{
    if (select->bound || !sqe_compiler_enter(compiler))
        return;
    select->outer = outer;
    for (size_t i = 0; !compiler->stopped && i < select->from.count; i++) {
        bind_source(compiler, select, select->from.items[i]);
        if (select->from.items[i]->natural)
            list_shared_columns(compiler, select, select->from.items[i]);
    }
    bind_results(compiler, select);
    select->bound = true;
    for (size_t i = 0; i < select->from.count; i++)
        bind_join_condition(compiler, select, select->from.items[i]);
    bind_expr(compiler, select->where, select);
    add_terms(compiler, &select->terms, select->where);
    if (!compiler->stopped)
        bind_grouping(compiler, select);
    select->uses &= ~select->own;
    sqe_compiler_leave(compiler);
}

void sqe_bind_statement(sqe_compiler *compiler, sqe_statement *statement)
{
    if (statement->verb == SQE_INSERT && !compiler->stopped)
        sqe_source_open(compiler, statement->target);
    for (size_t i = 0; i < statement->selects.count; i++)
        bind_select(compiler, statement->selects.items[i], NULL);
}
