/* SQLite runs a correlated subquery over a large host table, once for each outer row. Its indexes
 * may find a maximum or a first match at once, where a plan would fetch every match.
 *
 * The subquery's text is unchanged. Each outer table that it names is replaced by a one-row WITH
 * table, whose columns are parameters. */
#include "native/plan/planner.h"

#include "base/text.h"

/* Returns SQL that gives the parameter that affinity, or NULL if a CAST might change its value. */
static const char *with_affinity(sqe_compiler *compiler, const char *parameter,
                                 sqe_affinity affinity, sqe_typed value)
{
    bool is_number = !sqe_may_be_text(value);
    const char *type =
        affinity == SQE_AFFINITY_INTEGER && is_number && value.integer == SQE_REF_TRUE ? "INTEGER"
        : affinity == SQE_AFFINITY_REAL && is_number && value.integer == SQE_REF_FALSE ? "REAL"
        : affinity == SQE_AFFINITY_TEXT && !sqe_may_be_number(value)                   ? "TEXT"
                                                                                       : NULL;
    if (value.ambiguous_type || value.collated)
        return NULL;
    return type ? sqe_compiler_format(compiler, "CAST(%s AS %s)", parameter, type)
           : affinity == SQE_AFFINITY_NONE ? parameter
                                           : NULL;
}

static bool is_first_mention(const sqe_select *select, size_t number, bool of_its_table)
{
    sqe_outer_column column = select->outer_columns.items[number];
    for (size_t i = 0; i < number; i++)
        if (select->outer_columns.items[i].owner == column.owner &&
            (of_its_table || sqe_name_equals(select->outer_columns.items[i].name, column.name)))
            return false;
    return true;
}

/* Returns the result list of the one-row table that replaces `owner`, or NULL if there can be
 * none. */
static const char *outer_columns_as_sql(sqe_planner *planner, const sqe_select *select,
                                        const sqe_relation *owner, sqe_refs *operands)
{
    sqe_compiler *compiler = planner->compiler;
    const char *sql = "";
    for (size_t i = 0; i < select->outer_columns.count; i++) {
        sqe_outer_column column = select->outer_columns.items[i];
        if (column.owner != owner || !is_first_mention(select, i, false))
            continue;
        sqe_typed value = sqe_plan_value(planner, column.value);
        const char *given = with_affinity(compiler, sqe_plan_parameter(compiler, operands, value),
                                          column.value->affinity, value);
        if (!given || (column.value->traits & SQE_HAS_JSON))
            return NULL;
        sql = sqe_compiler_format(compiler, "%s%s%s AS %s", sql, *sql ? ", " : "", given,
                                  sqe_compiler_quote(compiler, column.name));
    }
    return sql;
}

/* Returns NULL if the subquery cannot be passed to SQLite. The numbered parameters come before any
 * that the subquery's own text has. */
static const char *subquery_as_sql(sqe_planner *planner, const sqe_expr *expr, sqe_refs *operands)
{
    sqe_compiler *compiler = planner->compiler;
    const sqe_select *select = expr->written;
    const char *with = "";
    const char *from = "";
    for (size_t i = 0; i < select->outer_columns.count; i++) {
        const sqe_relation *owner = select->outer_columns.items[i].owner;
        if (!is_first_mention(select, i, true))
            continue;
        const char *results = owner ? outer_columns_as_sql(planner, select, owner, operands) : NULL;
        if (!results)
            return NULL;
        with = sqe_compiler_format(compiler, "%s%s ecs_outer%zu AS (SELECT %s)", with,
                                   i ? "," : "WITH", i, results);
        from = sqe_compiler_format(
            compiler, "%s%s ecs_outer%zu AS %s", from, i ? "," : "FROM", i,
            sqe_compiler_quote(compiler, owner->alias ? owner->alias : sqe_relation_label(owner)));
    }
    return sqe_compiler_format(compiler, "%s SELECT %s(%.*s\n) %s", with,
                               expr->kind == SQE_EXPR_EXISTS ? "EXISTS " : "", (int)select->length,
                               select->text, from);
}

/* Returns whether the select can run separately for each outer row. It must not be random, nor have
 * a part that SQLite would compute once for all of them. */
static bool can_run_per_outer_row(const sqe_select *select)
{
    for (size_t i = 0; i < select->sources.count; i++)
        if (select->sources.items[i]->kind != SQE_RELATION_HOST ||
            select->sources.items[i]->is_derived)
            return false;
    return !(select->traits & (SQE_HAS_RANDOM | SQE_HAS_SUBQUERY));
}

static bool has_large_table(sqe_planner *planner, const sqe_select *select)
{
    sqe_estimate outer = sqe_pipeline_within(planner, planner->pipeline->loop).estimate;
    for (size_t i = 0; i < select->sources.count; i++) {
        const sqe_relation *relation = select->sources.items[i];
        if (!relation->is_call && sqe_host_table_is_large(planner->compiler, relation, outer))
            return true;
    }
    return false;
}

bool sqe_plan_host_subquery(sqe_planner *planner, const sqe_expr *expr, sqe_typed *value)
{
    sqe_compiler *compiler = planner->compiler;
    const sqe_select *select = expr->written;
    bool exists = expr->kind == SQE_EXPR_EXISTS;
    if (!select || !select->reads_only_host || !select->text || !select->uses ||
        !select->outer_columns.count || !can_run_per_outer_row(select) ||
        (!exists && select->results.count > 1))
        return false;
    sqe_graph_node node = {
        .label = sqe_compiler_format(compiler, "has SQLite run a subquery on %s for each row",
                                     sqe_relation_label(select->sources.items[0]))};
    const char *sql = subquery_as_sql(planner, expr, &node.operands);
    bool searches = false;
    if (!sql || !SQE_CALL_HOST(compiler, searches, sql, &searches) || !searches ||
        !has_large_table(planner, select))
        return false;
    *value = sqe_plan_host_value(planner, node, sql,
                                 exists ? SQE_CLASS_INTEGER : sqe_class_of_affinity(expr->affinity),
                                 SQE_REF_TRUE);
    return true;
}
