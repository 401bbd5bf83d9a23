/* Sources and their columns. A source joined on the scanned table's entity is aligned: it is read a
 * page at a time, and its presence becomes an AND of masks. Any other is looked up row by row. */
#include "native/lower.h"

#include <math.h>

static sqe_ref lower_driver(sqe_compiler *compiler, sqe_relation *root, sqe_pass *pass)
{
    compiler->driver_hides = pass->hides = root && root->kind == SQE_SOURCE_KEYED;
    /* A select without a table gives one row, as the table of counters has. */
    pass->driver = root ? root->table : &compiler->world->counters;
    if (!root)
        return SQE_REF_TRUE;
    root->matched = SQE_REF_TRUE;
    if (root->kind == SQE_SOURCE_GROUPS) {
        pass->driver = sqe_lower_group_keys(compiler, root->select);
        sqe_ref rows = sqe_graph_about(compiler, SQE_OP_ROWS, pass->driver, 0, 0);
        return sqe_lower_lookup(
            compiler, root,
            sqe_typed_integer(sqe_graph_load(compiler, rows, SQECS_FLOAT64, 0), SQE_EXACT_LIMIT));
    }
    root->aligned = root->key_is_live = true;
    root->key = SQE_NODE(compiler, SQE_OP_ENTITY, 0);
    if (root->kind == SQE_SOURCE_QUEUE)
        pass->event = root->component;
    return SQE_REF_TRUE;
}

static sqe_ref rows_in(sqe_compiler *compiler, const sqe_relation *source, const sqe_table *table)
{
    if (source->aligned)
        return sqe_graph_about(compiler, SQE_OP_ROWS, table, 0, 0);
    if (source->kind == SQE_SOURCE_NEAREST)
        return source->key;
    if (source->kind == SQE_SOURCE_SINGLETON)
        return sqe_graph_about(compiler, SQE_OP_SINGLE_ROW, table, 0, 0);
    uint64_t how = (source->kind == SQE_SOURCE_KEYED ? SQE_FIND_VISIBLE : 0U) |
                   (source->key_is_live ? SQE_FIND_LIVE : 0U);
    return sqe_graph_about(compiler, SQE_OP_FIND, table, how, source->key);
}

static sqe_ref has_row_in(sqe_compiler *compiler, const sqe_relation *source,
                          const sqe_table *table)
{
    if (source->aligned)
        return sqe_graph_about(compiler, SQE_OP_HAS, table, 0, 0);
    return SQE_NODE(compiler, SQE_OP_FOUND, rows_in(compiler, source, table));
}

static sqe_ref lower_search(sqe_compiler *compiler, const sqe_relation *source)
{
    sqe_ref point[SQE_MAX_INPUTS] = {SQE_REF_FALSE, SQE_REF_FALSE, SQE_REF_FALSE};
    for (size_t i = 2; i < source->args.count; i++)
        point[i - 2] = sqe_lower_number(compiler, source->args.items[i]).value;
    return sqe_graph_add(compiler, (sqe_operation){.op = SQE_OP_NEAREST, .subject = source->feed},
                         point);
}

sqe_ref sqe_lower_lookup(sqe_compiler *compiler, sqe_relation *source, sqe_typed key)
{
    source->key = source->kind == SQE_SOURCE_NEAREST ? lower_search(compiler, source) : key.value;
    source->key_is_live = key.live;
    source->aligned = sqe_node_is(compiler, key.value, SQE_OP_ENTITY);
    if (source->kind == SQE_SOURCE_VALUES && (!source->row || source->join == SQE_JOIN_LEFT))
        SQE_DECLINE(compiler,
                    "VALUES is compiled once in the FROM of an INSERT; elsewhere use CASE or IN");
    if (source->kind == SQE_SOURCE_SINGLETON || source->kind == SQE_SOURCE_VALUES)
        return SQE_REF_TRUE;
    if (source->kind == SQE_SOURCE_GROUPS)
        return sqe_lower_groups(compiler, source->select, key);
    sqe_ref found = has_row_in(compiler, source, source->table);
    if (!source->aligned || source->kind != SQE_SOURCE_KEYED || compiler->driver_hides)
        return found;
    return sqe_graph_and(compiler, found,
                         sqe_graph_not(compiler, SQE_NODE(compiler, SQE_OP_HIDDEN, 0)));
}

sqe_ref sqe_lower_is_alive(sqe_compiler *compiler, sqe_typed key)
{
    if (key.live)
        return sqe_graph_not(compiler, sqe_graph_is_null(compiler, key.value));
    const sqe_plan *plan = compiler->plan;
    bool spawning = plan->verb == SQE_INSERT && plan->target && plan->target->spawner;
    return SQE_NODE(compiler, SQE_OP_FOUND,
                    sqe_graph_about(compiler, SQE_OP_FIND, &compiler->world->alive,
                                    spawning ? SQE_FIND_SPAWNING : 0, key.value));
}

static bool is_link(const sqe_select *select, const sqe_expr *term)
{
    for (size_t i = 0; i < select->sources.count; i++)
        if (select->sources.items[i]->link == term)
            return true;
    return false;
}

static sqe_ref and_terms(sqe_compiler *compiler, sqe_ref mask, const sqe_select *select,
                         const sqe_exprs *terms, const sqe_expr *ignored)
{
    for (size_t i = 0; i < terms->count; i++)
        if (terms->items[i] != ignored && !is_link(select, terms->items[i]))
            mask = sqe_graph_and(compiler, mask, sqe_lower_truth(compiler, terms->items[i], true));
    return mask;
}

sqe_ref sqe_lower_joins(sqe_compiler *compiler, sqe_select *select, const sqe_expr *ignored)
{
    sqe_ref mask = SQE_REF_TRUE;
    compiler->in_joins++;
    for (size_t i = 0; i < select->order.count; i++) {
        sqe_relation *source = select->order.items[i];
        sqe_typed key =
            source->key_expr ? sqe_lower_number(compiler, source->key_expr) : sqe_typed_null();
        sqe_ref found = sqe_lower_lookup(compiler, source, key);
        source->matched = SQE_REF_TRUE;
        if (source->join == SQE_JOIN_LEFT)
            source->matched = and_terms(compiler, found, select, &source->terms, NULL);
        else
            mask = sqe_graph_and(compiler, mask, found);
    }
    mask = and_terms(compiler, mask, select, &select->terms, ignored);
    compiler->in_joins--;
    return mask;
}

sqe_ref sqe_lower_scan(sqe_compiler *compiler, sqe_select *select, sqe_relation *root,
                       sqe_pass *pass)
{
    sqe_ref scanned = lower_driver(compiler, root, pass);
    return sqe_graph_and(compiler, scanned, sqe_lower_joins(compiler, select, select->correlation));
}

/* ---- Columns ---- */

static sqe_typed lower_field(sqe_compiler *compiler, const sqe_relation *source,
                             const sqe_attribute *column)
{
    const sqecs_field *field = column->field;
    const sqe_type_info *type = sqe_type_describe(field->type);
    if (field->type == SQECS_BLOB || field->type == SQECS_BYTES)
        SQE_DECLINE(compiler, "it reads %s, which is %s; numbers, ids and text are compiled",
                    column->name, type->name);
    if (compiler->guarding && field->type == SQECS_INT64)
        sqe_lower_guard(compiler, column->table, field);
    if (column->component != source->component && column->component)
        sqe_decline_if_filled(compiler, column->component);
    sqe_ref rows = rows_in(compiler, source, column->table);
    sqe_typed value = sqe_typed_real(sqe_graph_load(compiler, rows, field->type, field->offset));
    if (type->max)
        value = sqe_typed_integer(value.value, fmin((double)type->max + 1, SQE_EXACT_LIMIT));
    value.text = field->type == SQECS_TEXT;
    value.live =
        field->type == SQECS_ENTITY && column->component && column->component->has_references;
    compiler->plan->trusts_references |= value.live;
    value.live |=
        field->type == SQECS_ENTITY && source->feed && source->feed->kind != SQE_FEED_CHANGES;
    return value;
}

/* The key is what the source was looked up by, in the type of its own column. */
static sqe_typed lower_key(sqe_compiler *compiler, const sqe_relation *source)
{
    sqe_typed key = sqe_typed_integer(source->key, SQE_EXACT_LIMIT);
    if (source->kind == SQE_SOURCE_GROUPS && !source->aligned)
        key.value = SQE_NODE(compiler, SQE_OP_ADD, key.value, SQE_REF_FALSE); /* never -0.0 */
    key.live = source->key_is_live;
    return key;
}

static sqe_typed lower_own_column(sqe_compiler *compiler, const sqe_relation *source,
                                  const sqe_attribute *column)
{
    if (column->kind == SQE_ATTRIBUTE_KEY)
        return lower_key(compiler, source);
    if (source->kind == SQE_SOURCE_VALUES)
        return sqe_lower_value(compiler, source->row->items[column - source->columns.items]);
    if (column->kind == SQE_ATTRIBUTE_RESULT)
        return sqe_lower_value(compiler, column->result);
    if (column->kind == SQE_ATTRIBUTE_FIELD)
        return lower_field(compiler, source, column);
    sqe_ref disabled = has_row_in(compiler, source, &compiler->world->disabled->rows);
    sqe_ref one = sqe_graph_number(compiler, 1);
    return sqe_typed_integer(sqe_graph_pick(compiler, disabled, SQE_REF_FALSE, one), 1);
}

sqe_typed sqe_lower_column(sqe_compiler *compiler, const sqe_expr *column)
{
    const sqe_relation *source = column->source;
    if (compiler->tallied & source->bit) {
        SQE_DECLINE(
            compiler,
            "%s stands outside an aggregate, so SQLite chooses its row; put it in min() or max()",
            column->name);
        return sqe_typed_null();
    }
    sqe_typed value = lower_own_column(compiler, source, column->column);
    return sqe_typed_pick(compiler, source->matched, value, sqe_typed_null());
}
