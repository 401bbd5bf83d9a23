/* Binding FROM: tables, subqueries, views, WITH tables and join conditions. */
#include "native/bind/binder.h"

#include "base/text.h"

void sqe_add_terms(sqe_compiler *compiler, sqe_exprs *terms, sqe_expr *condition)
{
    if (!condition || !sqe_compiler_enter(compiler))
        return;
    if (condition->kind != SQE_EXPR_AND)
        SQE_APPEND(compiler, terms, condition);
    for (size_t i = 0; condition->kind == SQE_EXPR_AND && i < condition->args.count; i++)
        sqe_add_terms(compiler, terms, condition->args.items[i]);
    sqe_compiler_leave(compiler);
}

static void add_result_columns(sqe_compiler *compiler, sqe_relation *relation,
                               const sqe_select *select, sqe_names labels)
{
    for (size_t i = 0; !compiler->stopped && i < select->results.count; i++) {
        sqe_expr *result = select->results.items[i];
        sqe_attribute column = {.kind = SQE_ATTRIBUTE_RESULT,
                                .name = (i < labels.count ? labels : select->labels).items[i],
                                .affinity = result->affinity,
                                .result = result,
                                .traits = result->traits & SQE_HAS_JSON};
        SQE_APPEND(compiler, &relation->columns, column);
    }
}

/* ---- Compounds ---- */

static bool reads_queue(const sqe_select *arm)
{
    for (size_t i = 0; i < arm->from.count; i++)
        if (arm->from.items[i]->kind == SQE_RELATION_QUEUE)
            return true;
    return false;
}

static void bind_compound(sqe_binder *binder, sqe_relation *compound, const sqe_scope *scope)
{
    sqe_compiler *compiler = binder->compiler;
    compound->kind = SQE_RELATION_COMPOUND;
    for (size_t a = 0; !compiler->stopped && a < compound->arms.count; a++) {
        sqe_select *arm = compound->arms.items[a];
        sqe_bind_select(binder, arm, scope->outer, (sqe_names){0});
        compound->reads |= arm->uses;
        for (size_t i = 0; i < arm->outer_columns.count; i++)
            SQE_APPEND(compiler, &scope->select->outer_columns, arm->outer_columns.items[i]);
        scope->select->traits |= arm->traits;
        if (a == 0)
            add_result_columns(compiler, compound, arm, arm->labels);
        if (arm->results.count != compound->columns.count)
            SQE_DECLINE(compiler, "the arms of a compound have different numbers of columns");
        for (size_t i = 0; !compiler->stopped && i < arm->results.count; i++) {
            sqe_attribute *column = &compound->columns.items[i];
            column->traits |= arm->results.items[i]->traits & SQE_HAS_JSON;
            column->affinity = SQE_MAX(column->affinity, arm->results.items[i]->affinity);
        }
        if (reads_queue(arm) && !compound->first_recursive)
            compound->first_recursive = a;
    }
    if (compound->first_recursive && scope->select->order.count)
        SQE_DECLINE(compiler, "ORDER BY in a recursive table is not compiled; order its rows where "
                              "they are read");
    compound->limited = scope->select->limit ? scope->select : NULL;
    compound->may_be_endless = binder->may_stop_early && !scope->select->limit;
}

/* ---- Views and WITH tables ---- */

static void bind_queue(sqe_compiler *compiler, sqe_relation *relation,
                       const sqe_common_table *table)
{
    const sqe_relation *compound =
        table->expanding->from.count ? table->expanding->from.items[0] : NULL;
    relation->kind = SQE_RELATION_QUEUE;
    if (compound && compound->arms.count && compound->arms.items[0]->bound)
        add_result_columns(compiler, relation, compound->arms.items[0], table->columns);
    else
        SQE_DECLINE(compiler, "the recursion of %s is not compiled", table->name);
}

static bool is_worth_sharing(const sqe_select *select)
{
    const sqe_relation *first = select->sources.count ? select->sources.items[0] : NULL;
    return !sqe_select_is_plain(select) ||
           (first && first->kind == SQE_RELATION_COMPOUND &&
            (first->first_recursive || first->set_operator != SQE_SET_UNION_ALL));
}

static void expand_common_table(sqe_binder *binder, sqe_relation *relation, sqe_common_table *table,
                                const sqe_scope *scope)
{
    relation->select =
        table->shared ? table->shared : sqe_parse_common_table(binder->compiler, table);
    sqe_select *select = table->expanding = relation->select;
    if (!select)
        return;
    sqe_bind_select(binder, select, scope->outer, table->columns);
    table->expanding = NULL;
    if (!select->uses && (table->materialized || is_worth_sharing(select))) {
        table->shared = select;
        select->readers++;
    }
}

/* Returns false if the relation does not name a WITH table. */
static bool bind_common_table(sqe_binder *binder, sqe_relation *relation, const sqe_scope *scope)
{
    const sqe_with_scope *here = binder->with;
    for (const sqe_with_scope *with = here; with && !relation->schema; with = with->outer) {
        for (size_t i = 0; i < with->tables->count; i++) {
            sqe_common_table *table = &with->tables->items[i];
            if (!sqe_name_equals(table->name, relation->name))
                continue;
            binder->world_mentions++;
            binder->with = with;
            if (table->expanding)
                bind_queue(binder->compiler, relation, table);
            else
                expand_common_table(binder, relation, table, scope);
            binder->with = here;
            return true;
        }
    }
    return false;
}

static void bind_table(sqe_binder *binder, sqe_relation *relation)
{
    sqe_resolved_table resolved = {0};
    sqe_names labels = {0};
    sqe_relation_open(binder, relation, &resolved, &labels);
    if (!relation->select)
        return;
    sqe_binder outside = *binder;
    binder->with = NULL;
    binder->is_in_view = true;
    binder->view_schema = resolved.resolves_in_own_schema ? resolved.schema : NULL;
    sqe_bind_select(binder, relation->select, NULL, labels);
    binder->with = outside.with;
    binder->is_in_view = outside.is_in_view;
    binder->view_schema = outside.view_schema;
}

/* ---- Relations ---- */

static bool can_be_inline(const sqe_relation *relation)
{
    const sqe_select *inner = relation->select;
    return sqe_select_is_plain(inner) &&
           (relation->join != SQE_JOIN_LEFT || inner->sources.count == 1);
}

/* Flattens the one-table subquery of a LEFT JOIN. Its conditions become join conditions of that
 * table, and its computed columns are wrapped so that they are NULL where nothing matches. */
static void make_left_join_inline(sqe_compiler *compiler, sqe_relation *relation)
{
    sqe_relation *only = relation->select->sources.items[0];
    only->terms = relation->select->terms;
    for (size_t i = 0; i < relation->columns.count; i++) {
        sqe_expr **result = &relation->columns.items[i].result;
        if ((*result)->kind == SQE_EXPR_COLUMN && (*result)->source == only)
            continue;
        sqe_expr *matched = sqe_bound_expr(compiler, SQE_EXPR_IF_MATCHED, *result, NULL);
        if (!matched)
            return;
        matched->source = only;
        matched->uses |= sqe_relation_bit(only);
        matched->affinity = (*result)->affinity;
        *result = matched;
    }
}

static void make_inline(sqe_compiler *compiler, sqe_select *select, sqe_relation *relation)
{
    const sqe_select *inner = relation->select;
    relation->kind = SQE_RELATION_INLINE;
    if (inner->sources.count && relation->join != SQE_JOIN_INNER)
        inner->sources.items[0]->join = relation->join;
    if (relation->join == SQE_JOIN_LEFT)
        make_left_join_inline(compiler, relation);
    for (size_t i = 0; relation->join != SQE_JOIN_LEFT && i < inner->terms.count; i++)
        SQE_APPEND(compiler, &select->terms, inner->terms.items[i]);
    for (size_t i = 0; i < inner->sources.count; i++)
        SQE_APPEND(compiler, &select->sources, inner->sources.items[i]);
    select->own |= inner->own;
}

/* Treats a grouped or DISTINCT subquery over host tables as a host table itself, where that is
 * safe. SQLite can then push outer conditions down into its indexes. */
static void read_through_host(const sqe_binder *binder, sqe_relation *relation)
{
    const sqe_select *select = relation->select;
    bool has_name = relation->sql != NULL;
    if (!select->reads_only_host || select->uses || select->readers ||
        (!select->groups.count && !select->distinct) ||
        (select->traits & (SQE_HAS_RANDOM | SQE_HAS_JSON)) ||
        (!has_name && (!select->is_delegated || strcspn(select->text, ":@$") < select->length ||
                       relation->name)))
        return;
    for (size_t i = 0; i < relation->columns.count; i++)
        if (!relation->columns.items[i].name)
            return;
    for (size_t i = 0; i < relation->columns.count; i++)
        relation->columns.items[i].collated = select->traits & SQE_HAS_COLLATION;
    if (!has_name)
        relation->sql =
            sqe_compiler_format(binder->compiler, "(%.*s\n)", (int)select->length, select->text);
    relation->kind = SQE_RELATION_HOST;
    relation->is_derived = true;
    relation->select = NULL;
}

static void bind_relation(sqe_binder *binder, sqe_relation *relation, const sqe_scope *scope)
{
    sqe_compiler *compiler = binder->compiler;
    sqe_select *select = scope->select;
    if (relation->arms.count)
        bind_compound(binder, relation, scope);
    else if (relation->select)
        sqe_bind_select(binder, relation->select, scope->outer, (sqe_names){0});
    else if (relation->is_target || relation->is_call ||
             !bind_common_table(binder, relation, scope))
        bind_table(binder, relation);
    if (compiler->stopped)
        return;
    if (relation->select) {
        relation->kind = SQE_RELATION_SUBQUERY;
        relation->reads = relation->select->uses;
        select->traits |= relation->select->traits & (uint32_t)~SQE_HAS_RANDOM;
        add_result_columns(compiler, relation, relation->select, relation->select->labels);
        read_through_host(binder, relation);
    }
    for (size_t i = 0; i < relation->columns.count; i++)
        select->traits |= relation->columns.items[i].collated ? SQE_HAS_COLLATION : 0U;
    for (size_t i = 0; relation->select && i < relation->select->outer_columns.count; i++)
        SQE_APPEND(compiler, &select->outer_columns, relation->select->outer_columns.items[i]);
    select->uses |= relation->reads;
    if (relation->select && can_be_inline(relation)) {
        make_inline(compiler, select, relation);
    } else if (binder->relation_count == SQE_NATIVE_MAX_SOURCES) {
        SQE_DECLINE(compiler, "it names more than %d tables", SQE_NATIVE_MAX_SOURCES);
    } else {
        relation->number = relation->function.number = binder->relation_count++;
        select->own |= sqe_relation_bit(relation);
        SQE_APPEND(compiler, &select->sources, relation);
    }
}

/* Returns the first relation before `relation` in FROM that has the column, or NULL. An UPDATE's
 * target does not count. */
static sqe_relation *left_owner(const sqe_select *select, const sqe_relation *relation,
                                const char *name)
{
    for (sqe_relation **left = select->from.items; *left != relation; left++)
        if (!(*left)->is_target && sqe_relation_column(*left, name))
            return *left;
    return NULL;
}

void sqe_bind_from(sqe_binder *binder, const sqe_scope *scope)
{
    const sqe_select *select = scope->select;
    for (size_t r = 0; !binder->compiler->stopped && r < select->from.count; r++) {
        sqe_relation *relation = select->from.items[r];
        bind_relation(binder, relation, scope);
        for (size_t i = 0; relation->natural && i < relation->columns.count; i++) {
            const sqe_attribute *column = &relation->columns.items[i];
            const sqe_relation *left =
                column->name ? left_owner(select, relation, column->name) : NULL;
            if (left && !column->hidden && !sqe_relation_column(left, column->name)->hidden)
                SQE_APPEND(binder->compiler, &relation->using, column->name);
        }
    }
}

/* ---- Conditions ---- */

static sqe_expr *using_condition(sqe_compiler *compiler, const sqe_select *select,
                                 const sqe_relation *relation, const char *name)
{
    const sqe_relation *left = left_owner(select, relation, name);
    sqe_attribute *column = sqe_relation_column(relation, name);
    if (!left || !column) {
        SQE_DECLINE(compiler, "USING (%s) is not compiled here", name);
        return NULL;
    }
    sqe_expr *a = sqe_column_expr(compiler, left, sqe_relation_column(left, name));
    return sqe_bound_expr(compiler, SQE_EXPR_EQUAL, a, sqe_column_expr(compiler, relation, column));
}

static void bind_join_condition(sqe_binder *binder, sqe_relation *relation, const sqe_scope *scope)
{
    sqe_compiler *compiler = binder->compiler;
    bool is_left = relation->join == SQE_JOIN_LEFT;
    sqe_relation *joined = is_left && relation->kind == SQE_RELATION_INLINE
                               ? relation->select->sources.items[0]
                               : relation;
    sqe_exprs *terms = is_left ? &joined->terms : &scope->select->terms;
    for (size_t i = 0; i < relation->args.count; i++) {
        sqe_bind_expr(binder, relation->args.items[i], scope);
        relation->reads |= relation->args.items[i]->uses;
    }
    sqe_bind_expr(binder, relation->on, scope);
    sqe_add_terms(compiler, terms, relation->on);
    for (size_t i = 0; !compiler->stopped && i < relation->using.count; i++)
        sqe_add_terms(compiler, terms,
                      using_condition(compiler, scope->select, relation, relation->using.items[i]));
    joined->needs |= joined->reads;
    for (size_t i = 0; i < joined->terms.count; i++)
        joined->needs |= joined->terms.items[i]->uses & ~sqe_relation_bit(joined);
}

void sqe_bind_join_conditions(sqe_binder *binder, const sqe_scope *scope)
{
    for (size_t i = 0; !binder->compiler->stopped && i < scope->select->from.count; i++)
        bind_join_condition(binder, scope->select->from.items[i], scope);
}
