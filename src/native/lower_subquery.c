/* Subqueries. One that finds its row by a key is joined like a table. Any other is tallied: it runs
 * once, before the statement, into totals by key, and each outer row looks up its own. */
#include "native/lower.h"

#include "base/text.h"

/* ---- Making a tally ---- */

typedef struct tally_request {
    sqe_expr *key;           /* NULL for one row of totals */
    const sqe_exprs *totals; /* aggregates, or else results of which the first row's is wanted */
    bool key_is_shown;       /* so its type matters */
} tally_request;

static void tally_total(sqe_compiler *compiler, sqe_tally *tally, size_t position, sqe_expr *total,
                        sqe_refs *stores)
{
    sqe_total_column *column = &tally->columns[position];
    bool is_aggregate = total->kind == SQE_EXPR_AGGREGATE;
    column->kind = is_aggregate ? total->builtin->total : SQE_TOTAL_FIRST;
    sqe_typed value = sqe_typed_integer(SQE_REF_FALSE, 0);
    bool counts_rows = is_aggregate && total->args.count == 0;
    tally->only_counts &= counts_rows;
    if (!counts_rows)
        value = sqe_lower_value(compiler, is_aggregate ? total->args.items[0] : total);
    column->integer = value.integer == SQE_REF_TRUE;
    column->text = value.text;
    if (column->kind == SQE_TOTAL_SUM && !column->integer)
        SQE_DECLINE(compiler,
                    "%s() of reals depends on their order and on SQLite's version; "
                    "use an integer field, or CAST(x AS INTEGER)",
                    total->name);
    if (column->kind != SQE_TOTAL_COUNT && !column->integer && value.integer != SQE_REF_FALSE)
        SQE_DECLINE(compiler, "a subquery gives integers and reals mixed; CAST them to one type");
    if (column->text && column->kind != SQE_TOTAL_COUNT && is_aggregate)
        SQE_DECLINE(compiler, "%s() of text is not compiled", total->name);
    sqe_ref records = SQE_NODE(compiler, SQE_OP_RECORDS, 0);
    sqe_ref store = sqe_graph_store(compiler, value.value, records, SQE_RAW_VALUE,
                                    (position + 1) * sizeof(double));
    SQE_APPEND(compiler, stores, store);
}

static void tally_key(sqe_compiler *compiler, const tally_request *request, sqe_refs *stores)
{
    sqe_typed key = request->key ? sqe_lower_number(compiler, request->key)
                                 : sqe_typed_integer(SQE_REF_FALSE, 0);
    if (request->key_is_shown && key.integer != SQE_REF_TRUE)
        SQE_DECLINE(compiler, "GROUP BY is compiled for integers and ids");
    sqe_ref records = SQE_NODE(compiler, SQE_OP_RECORDS, 0);
    sqe_ref store = sqe_graph_store(compiler, key.value, records, SQE_RAW_VALUE, 0);
    SQE_APPEND(compiler, stores, store);
}

static void append_tally(sqe_plan *plan, sqe_tally *tally)
{
    sqe_tally **end = &plan->tallies;
    while (*end)
        end = &(*end)->next;
    *end = tally;
}

static void make_tally(sqe_compiler *compiler, sqe_select *select, tally_request request)
{
    sqe_relation *root = NULL;
    if (!sqe_join_find_root(compiler, select, select->correlation, &root))
        SQE_DECLINE(compiler, "a subquery's tables are not all joined by entity");
    size_t count = request.totals ? request.totals->count : 0;
    if (count > SQECS_MAX_FIELDS)
        SQE_DECLINE(compiler, "a subquery has more than %d results", SQECS_MAX_FIELDS);
    sqe_tally *tally = sqe_compiler_keep(compiler, sizeof *tally);
    sqe_total_column *columns = sqe_compiler_keep(compiler, count * sizeof *columns);
    if (compiler->stopped)
        return;
    tally->columns = columns;
    tally->column_count = count;
    tally->only_counts = !request.key;
    tally->pass.record_size = (count + 1) * sizeof(double);

    bool outer_hides = compiler->driver_hides;
    sqe_ref condition = sqe_lower_scan(compiler, select, root, &tally->pass);
    sqe_refs stores = {0};
    tally_key(compiler, &request, &stores);
    for (size_t i = 0; i < count; i++)
        tally_total(compiler, tally, i, request.totals->items[i], &stores);
    tally->ordered = !compiler->stopped && sqe_join_is_ordered(compiler, select);
    sqe_emit_pass(compiler, &tally->pass, condition, &stores);
    compiler->driver_hides = outer_hides;

    append_tally(compiler->plan, tally);
    select->tally = tally;
}

void sqe_lower_guard(sqe_compiler *compiler, const sqe_table *table, const sqecs_field *field)
{
    sqe_tally *tally = sqe_compiler_keep(compiler, sizeof *tally);
    if (!tally)
        return;
    tally->only_counts = true;
    tally->pass.driver = table;
    sqe_ref rows = sqe_graph_about(compiler, SQE_OP_ROWS, table, 0, 0);
    sqe_ref value = sqe_graph_load(compiler, rows, field->type, field->offset);
    sqe_emit_pass(compiler, &tally->pass, sqe_graph_is_null(compiler, value), &(sqe_refs){0});
    append_tally(compiler->plan, tally);
}

/* Finds the one term that ties the select to outer rows, and gives its inner side. */
static sqe_expr *find_correlation(sqe_compiler *compiler, sqe_select *select,
                                  const sqe_exprs *totals)
{
    sqe_expr *inner = NULL;
    sqe_sources loose = 0;
    for (size_t i = 0; i < select->terms.count; i++) {
        sqe_expr *term = select->terms.items[i];
        bool may_tie = term->kind == SQE_EXPR_EQUAL && (term->uses & ~select->own);
        for (size_t side = 0; may_tie && !inner && side < 2; side++) {
            sqe_expr *const *args = term->args.items;
            if (!(args[side]->uses & ~select->own) && !(args[!side]->uses & select->own)) {
                select->correlation = term;
                select->probe = args[!side];
                inner = args[side];
            }
        }
        loose |= term == select->correlation ? 0 : term->uses;
    }
    for (size_t s = 0; s < select->sources.count; s++)
        loose |= select->sources.items[s]->needs;
    for (size_t i = 0; totals && i < totals->count; i++)
        loose |= totals->items[i]->uses;
    if (loose & ~select->own)
        SQE_DECLINE(compiler, "a subquery scans its table again for each outer row; tie the two "
                              "with one equality, or use a spatial index");
    return inner;
}

/* Looks up the totals of `key`, and gives the mask of the rows that have any. */
static sqe_ref probe_tally(sqe_compiler *compiler, sqe_select *select, sqe_ref key)
{
    compiler->tallied |= select->own;
    select->totals = sqe_graph_about(compiler, SQE_OP_FIND_TOTALS, select->tally, 0, key);
    return SQE_NODE(compiler, SQE_OP_FOUND, select->totals);
}

static sqe_ref tally_for_outer_row(sqe_compiler *compiler, sqe_select *select,
                                   const sqe_exprs *totals)
{
    if (select->group)
        SQE_DECLINE(compiler, "GROUP BY is compiled in a subquery in FROM, joined on its key");
    if (!select->tally) {
        sqe_expr *key = find_correlation(compiler, select, totals);
        make_tally(compiler, select, (tally_request){key, totals, false});
    }
    sqe_ref key = select->probe ? sqe_lower_number(compiler, select->probe).value : SQE_REF_FALSE;
    return probe_tally(compiler, select, key);
}

static void tally_groups(sqe_compiler *compiler, sqe_select *select)
{
    if (!select->tally)
        make_tally(compiler, select, (tally_request){select->group, &select->aggregates, true});
}

const sqe_table *sqe_lower_group_keys(sqe_compiler *compiler, sqe_select *select)
{
    static const sqe_layout key_layout = SQE_OPAQUE_LAYOUT(double);
    tally_groups(compiler, select);
    if (compiler->stopped)
        return NULL;
    if (!select->tally->keys.store)
        sqe_table_init(&select->tally->keys, &compiler->world->store, &key_layout, SQE_DERIVED);
    return &select->tally->keys;
}

sqe_ref sqe_lower_groups(sqe_compiler *compiler, sqe_select *select, sqe_typed key)
{
    tally_groups(compiler, select);
    sqe_ref found = probe_tally(compiler, select, select->group ? key.value : SQE_REF_FALSE);
    if (!select->group)
        return SQE_REF_TRUE;
    return select->having
               ? sqe_graph_and(compiler, found, sqe_lower_truth(compiler, select->having, true))
               : found;
}

/* ---- Reading a tally ---- */

static sqe_ref load_total(sqe_compiler *compiler, const sqe_select *select, size_t position,
                          size_t member)
{
    return sqe_graph_load(compiler, select->totals, SQECS_FLOAT64,
                          position * sizeof(sqe_total) + member);
}

static sqe_typed total_value(sqe_compiler *compiler, const sqe_select *select, size_t position)
{
    if (compiler->stopped)
        return sqe_typed_null();
    sqe_total_column column = select->tally->columns[position];
    sqe_ref value = load_total(compiler, select, position, offsetof(sqe_total, value));
    sqe_typed typed =
        column.integer ? sqe_typed_integer(value, SQE_EXACT_LIMIT) : sqe_typed_real(value);
    typed.text = column.text;
    return typed;
}

static sqe_ref zero_for_null(sqe_compiler *compiler, sqe_ref value)
{
    return sqe_graph_pick(compiler, sqe_graph_is_null(compiler, value), SQE_REF_FALSE, value);
}

sqe_typed sqe_lower_count(sqe_compiler *compiler, sqe_expr *aggregate)
{
    if (!aggregate->select->totals)
        SQE_DECLINE(compiler, "%s() is compiled in a subquery; write (SELECT %s(...) FROM ...)",
                    aggregate->name, aggregate->name);
    sqe_ref count =
        load_total(compiler, aggregate->select, aggregate->position, offsetof(sqe_total, count));
    return sqe_typed_integer(zero_for_null(compiler, count), 0x1p32);
}

sqe_typed sqe_lower_total(sqe_compiler *compiler, sqe_expr *aggregate)
{
    sqe_ref count = sqe_lower_count(compiler, aggregate).value;
    sqe_typed total = total_value(compiler, aggregate->select, aggregate->position);
    if (sqe_name_equals(aggregate->name, "avg"))
        return sqe_typed_real(SQE_NODE(compiler, SQE_OP_DIVIDE, total.value, count));
    if (sqe_name_equals(aggregate->name, "total"))
        return sqe_typed_real(zero_for_null(compiler, total.value));
    return total;
}

/* ---- The three kinds of subquery ---- */

static bool joins_by_keys(sqe_compiler *compiler, sqe_select *select, sqe_relation *root)
{
    return !sqe_select_is_aggregate(select) && !sqe_join_order(compiler, select, root, NULL);
}

sqe_typed sqe_lower_subquery(sqe_compiler *compiler, const sqe_expr *subquery)
{
    sqe_select *select = subquery->select;
    if (select->results.count > 1 && !subquery->is_member)
        SQE_DECLINE(compiler, "a subquery of several results is compiled only in SET (a, b) = ...");
    sqe_expr *result = select->results.items[subquery->position];
    if (joins_by_keys(compiler, select, NULL)) {
        sqe_ref found = sqe_lower_joins(compiler, select, NULL);
        return sqe_typed_pick(compiler, found, sqe_lower_value(compiler, result), sqe_typed_null());
    }
    if (sqe_select_is_aggregate(select)) {
        tally_for_outer_row(compiler, select, &select->aggregates);
        return sqe_lower_value(compiler, result);
    }
    tally_for_outer_row(compiler, select, &select->results);
    return total_value(compiler, select, subquery->position);
}

sqe_ref sqe_lower_exists(sqe_compiler *compiler, sqe_select *select)
{
    if (joins_by_keys(compiler, select, NULL))
        return sqe_lower_joins(compiler, select, NULL);
    if (sqe_select_is_aggregate(select))
        SQE_DECLINE(compiler, "EXISTS of an aggregate is not compiled");
    return tally_for_outer_row(compiler, select, NULL);
}

/* The source whose key the select gives, if that leads to all the others. */
static sqe_relation *keyed_root(sqe_compiler *compiler, sqe_select *select)
{
    const sqe_expr *result = select->results.items[0];
    if (result->kind != SQE_EXPR_COLUMN || result->column->kind != SQE_ATTRIBUTE_KEY)
        return NULL;
    sqe_relation *root = result->source;
    bool is_own = (root->bit & select->own) && root->join != SQE_JOIN_LEFT;
    return is_own && joins_by_keys(compiler, select, root) ? root : NULL;
}

static sqe_ref tally_has_none(sqe_compiler *compiler, const double *count)
{
    return SQE_NODE(compiler, SQE_OP_EQUAL, sqe_graph_about(compiler, SQE_OP_READ, count, 0, 0),
                    SQE_REF_FALSE);
}

/* IN is false if the set is empty, or if neither side has a NULL and nothing matches. */
static sqe_ref lower_in_tally(sqe_compiler *compiler, sqe_select *select, sqe_typed value,
                              bool wanted)
{
    sqe_expr *result = select->results.items[0];
    if (select->uses)
        SQE_DECLINE(compiler, "this IN uses the outer row in its subquery; write it with EXISTS");
    bool is_key = select->group && sqe_expr_same(result, select->group);
    if (sqe_select_is_aggregate(select) && (!is_key || (select->having && !wanted)))
        SQE_DECLINE(compiler, "IN of an aggregate is compiled only for the key of GROUP BY");
    if (!select->tally)
        make_tally(compiler, select, (tally_request){result, &select->aggregates, false});
    if (compiler->stopped)
        return SQE_REF_FALSE;
    sqe_ref found = probe_tally(compiler, select, value.value);
    if (wanted)
        return select->having ? sqe_lower_groups(compiler, select, value) : found;
    sqe_ref not_false = sqe_graph_or(compiler, found, sqe_graph_is_null(compiler, value.value));
    sqe_ref no_nulls = tally_has_none(compiler, &select->tally->null_keys);
    sqe_ref absent = sqe_graph_and(compiler, no_nulls, sqe_graph_not(compiler, not_false));
    return sqe_graph_or(compiler, absent, tally_has_none(compiler, &select->tally->record_count));
}

sqe_ref sqe_lower_in(sqe_compiler *compiler, const sqe_expr *in, bool wanted)
{
    sqe_select *select = in->select;
    sqe_typed value = sqe_lower_number(compiler, in->args.items[0]);
    if (select->first_only)
        SQE_DECLINE(compiler, "IN with LIMIT is not compiled; write = instead");
    bool never_null = sqe_graph_is_null(compiler, value.value) == SQE_REF_FALSE;
    sqe_relation *root =
        !select->tally && (wanted || never_null) ? keyed_root(compiler, select) : NULL;
    if (!root)
        return lower_in_tally(compiler, select, value, wanted);
    sqe_ref found = sqe_lower_lookup(compiler, root, value);
    root->matched = SQE_REF_TRUE;
    found = sqe_graph_and(compiler, found, sqe_lower_joins(compiler, select, NULL));
    return wanted ? found : sqe_graph_not(compiler, found);
}
