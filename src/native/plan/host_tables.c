/* Reading host tables. Terms that compare a column with a value are pushed down to SQLite, so that
 * it can use its indexes. */
#include "native/plan/planner.h"

enum {
    MAX_PUSHED_ALTERNATIVES = 200
};

/* `column operator value`; IS has no value, and means IS NULL. */
typedef struct pushed_comparison {
    const sqe_expr *column;
    const char *operator;
    const sqe_expr *value;
} pushed_comparison;

/* A term that SQLite can test: an OR of comparisons. */
typedef SQE_ARRAY(pushed_comparison) pushed_term;

static bool can_be_parameter(const sqe_relation *relation, const sqe_expr *column,
                             const sqe_expr *value, sqe_sources pending)
{
    if (column->kind != SQE_EXPR_COLUMN || column->source != relation || (value->uses & pending) ||
        (value->traits & SQE_HAS_RANDOM) || value->kind == SQE_EXPR_ROW)
        return false;
    /* A parameter has no collation, and no affinity to keep it from being converted. */
    return value->kind == SQE_EXPR_LITERAL ||
           (!relation->columns.items[column->position].collated &&
            (value->affinity != SQE_AFFINITY_BLOB || column->affinity != SQE_AFFINITY_TEXT));
}

static bool read_comparison(sqe_compiler *compiler, const sqe_relation *relation,
                            const sqe_expr *term, sqe_sources pending, pushed_term *pushed)
{
    static const char *const orders[2][2] = {{"<", ">"}, {">=", "<="}};
    bool negated = term->kind == SQE_EXPR_NOT;
    const sqe_expr *test = negated ? term->args.items[0] : term;
    if (term->kind == SQE_EXPR_IS) {
        const sqe_expr *null = term->args.items[1];
        SQE_APPEND(compiler, pushed, ((pushed_comparison){term->args.items[0], "IS", NULL}));
        return null->kind == SQE_EXPR_LITERAL && null->value.type == SQE_VALUE_NULL &&
               can_be_parameter(relation, term->args.items[0], null, pending);
    }
    if (test->kind != SQE_EXPR_LESS && (test->kind != SQE_EXPR_EQUAL || negated))
        return false;
    for (size_t side = 0; side < 2; side++) {
        sqe_expr *value = test->args.items[!side];
        if (!can_be_parameter(relation, test->args.items[side], value, pending))
            continue;
        pushed_comparison found = {test->args.items[side],
                                   test->kind == SQE_EXPR_EQUAL ? "=" : orders[negated][side],
                                   value};
        SQE_APPEND(compiler, pushed, found);
        return !compiler->stopped;
    }
    return false;
}

static bool read_pushed_term(sqe_compiler *compiler, const sqe_relation *relation,
                             const sqe_expr *term, sqe_sources pending, pushed_term *pushed)
{
    *pushed = (pushed_term){0};
    if (term->kind != SQE_EXPR_OR)
        return read_comparison(compiler, relation, term, pending, pushed);
    for (size_t i = 0; i < term->args.count; i++)
        if (!read_comparison(compiler, relation, term->args.items[i], pending, pushed))
            return false;
    return pushed->count > 0 && pushed->count <= MAX_PUSHED_ALTERNATIVES;
}

static bool differs_between_rows(const sqe_planner *planner, const pushed_term *pushed)
{
    sqe_sources uses = 0;
    for (size_t i = 0; i < pushed->count; i++)
        uses |= pushed->items[i].value ? pushed->items[i].value->uses : 0;
    return sqe_loop_of_sources(planner, uses) != NULL;
}

/* If `operands` is NULL, the value is not planned, and the SQL is only for asking SQLite how it
 * would run the query. */
static const char *value_as_sql(sqe_planner *planner, const sqe_expr *column, const sqe_expr *value,
                                sqe_refs *operands)
{
    sqe_compiler *compiler = planner->compiler;
    bool converts_column =
        value->affinity >= SQE_AFFINITY_NUMERIC && column->affinity < SQE_AFFINITY_NUMERIC;
    const char *parameter = "?";
    if (operands) {
        sqe_typed given = sqe_plan_value(planner, value);
        if (given.collated)
            SQE_DECLINE(compiler, "it compares text that has a collation; compare lower() of it");
        if (column->affinity == SQE_AFFINITY_TEXT && !converts_column)
            sqe_typed_require_known_type(compiler, given);
        parameter = sqe_plan_parameter(
            compiler, operands, converts_column ? sqe_typed_as_number(compiler, given) : given);
    }
    return converts_column ? sqe_compiler_format(compiler, "CAST(%s AS NUMERIC)", parameter)
                           : parameter;
}

static const char *term_as_sql(sqe_planner *planner, const pushed_term *pushed, sqe_refs *operands)
{
    sqe_compiler *compiler = planner->compiler;
    const char *sql = "";
    for (size_t i = 0; i < pushed->count; i++) {
        pushed_comparison test = pushed->items[i];
        sql = sqe_compiler_format(
            compiler, "%s%s%s %s %s", sql, i ? " OR " : "",
            sqe_compiler_quote(compiler, test.column->name), test.operator,
            test.value ? value_as_sql(planner, test.column, test.value, operands) : "NULL");
    }
    return sqe_compiler_format(compiler, "(%s)", sql);
}

bool sqe_host_table_is_looked_up(sqe_planner *planner, const sqe_relation *relation,
                                 const sqe_exprs *terms, sqe_sources pending, sqe_estimate outer)
{
    sqe_compiler *compiler = planner->compiler;
    const char *sql = "";
    bool is_joined = false;
    bool searches = false;
    for (size_t i = 0; !relation->is_call && i < terms->count; i++) {
        pushed_term pushed;
        if (!read_pushed_term(compiler, relation, terms->items[i], pending, &pushed) ||
            terms->items[i]->uses == sqe_relation_bit(relation))
            continue;
        is_joined = true;
        sql = sqe_compiler_format(compiler, "%s AND %s", sql, term_as_sql(planner, &pushed, NULL));
    }
    sql = sqe_compiler_format(compiler, "SELECT 1 FROM %s WHERE 1%s", relation->sql, sql);
    return is_joined && SQE_CALL_HOST(compiler, searches, sql, &searches) && searches &&
           sqe_host_table_is_large(compiler, relation, outer);
}

static const char *table_as_sql(sqe_planner *planner, const sqe_relation *relation,
                                sqe_refs *operands)
{
    sqe_compiler *compiler = planner->compiler;
    const char *args = "";
    for (size_t i = 0; i < relation->args.count; i++) {
        sqe_typed arg = sqe_plan_value(planner, relation->args.items[i]);
        sqe_typed_require_known_type(compiler, arg);
        args = sqe_compiler_format(compiler, "%s%s%s", args, i ? ", " : "",
                                   sqe_plan_parameter(compiler, operands, arg));
    }
    return relation->is_call ? sqe_compiler_format(compiler, "%s(%s)", relation->sql, args)
                             : relation->sql;
}

void sqe_plan_host_table(sqe_planner *planner, const sqe_relation *relation, sqe_exprs *terms,
                         sqe_sources pending, bool looks_up, sqe_pipeline *pipeline)
{
    sqe_compiler *compiler = planner->compiler;
    sqe_host_read *read = sqe_compiler_scratch(compiler, sizeof *read);
    sqe_host_query *query = sqe_plan_host_query(compiler);
    if (!read || !query)
        return;
    sqe_graph_node node = {.operation = {.op = SQE_OP_HOST_ROWS, .subject = query}};
    const char *sql = sqe_compiler_format(compiler, "FROM %s WHERE 1",
                                          table_as_sql(planner, relation, &node.operands));
    for (size_t i = 0; !compiler->stopped && i < terms->count;) {
        pushed_term pushed;
        if (!read_pushed_term(compiler, relation, terms->items[i], pending, &pushed) ||
            (!looks_up && differs_between_rows(planner, &pushed))) {
            i++;
            continue;
        }
        sql = sqe_compiler_format(compiler, "%s AND %s", sql,
                                  term_as_sql(planner, &pushed, &node.operands));
        sqe_terms_remove(terms, terms->items[i]);
    }
    node.label = sqe_compiler_format(
        compiler, looks_up ? "has SQLite look up %s for each row" : "has SQLite read %s",
        sqe_relation_label(relation));
    *read =
        (sqe_host_read){query, relation, sql, .node = sqe_pipeline_join(compiler, pipeline, node)};
    SQE_APPEND(compiler, &planner->host_reads, read);
    sqe_place(planner, relation,
              (sqe_placement){.loop = pipeline->loop, .matched = SQE_REF_TRUE, .host = read});
}

sqe_value_class sqe_class_of_affinity(sqe_affinity affinity)
{
    return affinity == SQE_AFFINITY_REAL      ? SQE_CLASS_REAL
           : affinity >= SQE_AFFINITY_NUMERIC ? SQE_CLASS_NUMBER
           : affinity == SQE_AFFINITY_TEXT    ? SQE_CLASS_TEXT
                                              : SQE_CLASS_ANY;
}

sqe_typed sqe_plan_host_column(sqe_planner *planner, sqe_host_read *read, size_t position)
{
    const sqe_attribute *column = &read->relation->columns.items[position];
    size_t number = 0;
    while (number < read->columns.count && read->columns.items[number] != position)
        number++;
    if (number == read->columns.count)
        SQE_APPEND(planner->compiler, &read->columns, position);
    sqe_typed value = sqe_typed_outputs(planner->compiler, read->node, 1 + number * SQE_VALUE_LANES,
                                        sqe_class_of_affinity(column->affinity));
    value.collated = column->collated;
    return value;
}

void sqe_host_reads_prepare(sqe_planner *planner)
{
    sqe_compiler *compiler = planner->compiler;
    for (size_t r = 0; r < planner->host_reads.count; r++) {
        const sqe_host_read *read = planner->host_reads.items[r];
        sqe_value_class *classes =
            sqe_compiler_keep(compiler, read->columns.count * sizeof *classes);
        const char *names = "";
        for (size_t i = 0; classes && i < read->columns.count; i++) {
            const sqe_attribute *column = &read->relation->columns.items[read->columns.items[i]];
            classes[i] = sqe_class_of_affinity(column->affinity);
            names = sqe_compiler_format(compiler, "%s%s%s", names, i ? ", " : "",
                                        sqe_compiler_quote(compiler, column->name));
        }
        read->query->columns.items = classes;
        read->query->columns.count = read->columns.count;
        sqe_host_query_prepare(
            compiler, read->query,
            sqe_compiler_format(compiler, "SELECT %s %s", *names ? names : "1", read->rest));
    }
}

sqe_typed *sqe_plan_delegated(sqe_planner *planner, const sqe_select *select,
                              sqe_pipeline *pipeline)
{
    sqe_compiler *compiler = planner->compiler;
    size_t count = select->results.count;
    sqe_host_query *query = sqe_plan_host_query(compiler);
    sqe_value_class *classes = sqe_compiler_keep(compiler, count * sizeof *classes);
    sqe_typed *values = sqe_compiler_scratch(compiler, count * sizeof *values);
    if (!query || !classes || !values)
        return NULL;
    sqe_graph_node node = {.operation = {.op = SQE_OP_HOST_ROWS, .subject = query},
                           .label =
                               sqe_compiler_format(compiler, "has SQLite run a subquery on %s",
                                                   sqe_relation_label(select->sources.items[0]))};
    sqe_ref rows = sqe_pipeline_join(compiler, pipeline, node);
    for (size_t i = 0; i < count; i++) {
        classes[i] = sqe_class_of_affinity(select->results.items[i]->affinity);
        values[i] = sqe_typed_outputs(compiler, rows, 1 + i * SQE_VALUE_LANES, classes[i]);
        values[i].collated = select->traits & SQE_HAS_COLLATION;
    }
    query->columns.items = classes;
    query->columns.count = count;
    sqe_host_query_prepare(
        compiler, query, sqe_compiler_format(compiler, "%.*s", (int)select->length, select->text));
    return values;
}
