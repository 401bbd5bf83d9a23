/* INSERT computes a record for each row: the entity, then a whole row of each component. */
#include "native/lower.h"

#include "base/text.h"
#include "world/template.h"

enum {
    MAX_INSERT_PASSES = 100
};

void sqe_decline_if_filled(sqe_compiler *compiler, const sqe_component *component)
{
    const sqe_plan *plan = compiler->plan;
    if (plan->verb == SQE_INSERT && plan->target == component &&
        component->kind == SQECS_KIND_COMPONENT)
        SQE_DECLINE(compiler, "it reads %s through another table while it inserts into it",
                    component->name);
}

static void decline_if_feed_is_filled(sqe_compiler *compiler, const sqe_component *component)
{
    if (component)
        sqe_decline_if_filled(compiler, component);
    for (size_t i = 0; component && i < component->parts.count; i++)
        sqe_decline_if_filled(compiler, component->parts.items[i].component);
}

/* Lays out a record, and fills one with the defaults. */
static void lay_out_record(sqe_compiler *compiler, sqe_pass *shape)
{
    sqe_plan *plan = compiler->plan;
    sqe_component *target = plan->target;
    bool spawns = target->kind == SQECS_KIND_TEMPLATE;
    size_t count = spawns ? target->parts.count : 1;
    sqe_decline_if_observed(compiler, target);
    shape->record_size = sizeof(sqecs_entity);
    for (size_t i = 0; i < count; i++) {
        sqe_component *component = spawns ? target->parts.items[i].component : target;
        sqe_lower_written(compiler, component)->offset = shape->record_size;
        shape->record_size += sqe_align_up(component->layout.size, sizeof(uint64_t));
    }
    unsigned char *blank = sqe_compiler_keep(compiler, shape->record_size);
    plan->part_rows = sqe_compiler_keep(compiler, count * sizeof(void *));
    for (size_t i = 0; blank && i < count; i++) {
        const sqe_layout *layout = &plan->writes[i].component->layout;
        if (layout->size)
            memcpy(blank + plan->writes[i].offset,
                   spawns ? sqe_template_row(target, NULL, i) : layout->defaults, layout->size);
    }
    shape->blank_record = blank;
}

static sqe_typed or_default(sqe_compiler *compiler, sqe_typed value, const sqecs_field *field,
                            const void *defaults)
{
    sqe_value given = sqe_field_read(field, defaults);
    sqe_typed fallback = sqe_typed_null();
    if (given.type == SQE_VALUE_TEXT)
        fallback = (sqe_typed){.value = sqe_graph_text(compiler, sqe_row_blob(defaults, field)),
                               .integer = SQE_REF_FALSE,
                               .text = true};
    else if (given.type != SQE_VALUE_NULL) /* an integer that this rounds is odd when stored */
        fallback = sqe_typed_real(sqe_graph_number(
            compiler, given.type == SQE_VALUE_REAL ? given.real : (double)given.integer));
    if (fallback.value == SQE_REF_NULL)
        return value;
    return sqe_typed_pick(compiler, sqe_graph_is_null(compiler, value.value), fallback, value);
}

/* The name of the column that each result goes into. */
static sqe_names inserted_columns(sqe_compiler *compiler, const sqe_statement *statement)
{
    sqe_names names = statement->columns;
    const sqe_relation *target = statement->target;
    if (names.count || statement->default_values)
        return names;
    for (size_t i = 0; i < target->columns.count; i++)
        if (!target->columns.items[i].hidden)
            SQE_APPEND(compiler, &names, target->columns.items[i].name);
    return names;
}

/* Gives the value of `entity`. */
static sqe_ref lower_inserted_values(sqe_compiler *compiler, const sqe_statement *statement,
                                     const sqe_select *select, const sqe_pass *pass,
                                     sqe_refs *stores)
{
    const sqe_relation *target = statement->target;
    sqe_ref records = SQE_NODE(compiler, SQE_OP_RECORDS, 0);
    sqe_ref entity = SQE_REF_NULL;
    bool has_entity = false;
    if (statement->columns.count != select->results.count)
        SQE_DECLINE(compiler, "it has another number of values than columns");
    for (size_t i = 0; !compiler->stopped && i < select->results.count; i++) {
        const char *name = statement->columns.items[i];

        if (target->kind == SQE_SOURCE_KEYED && sqe_name_equals(name, "entity") && !has_entity) {
            has_entity = true;
            entity = sqe_lower_number(compiler, select->results.items[i]).value;
            continue;
        }
        const sqe_attribute *column = sqe_stored_column(compiler, statement, i);
        if (!column) {
            SQE_DECLINE(compiler, "it lists the column %s twice", name);
            break;
        }
        size_t offset = sqe_lower_written(compiler, column->component)->offset;
        sqe_typed value = or_default(compiler, sqe_lower_value(compiler, select->results.items[i]),
                                     column->field, (const char *)pass->blank_record + offset);
        sqe_ref store =
            sqe_graph_store(compiler, sqe_checked_value(compiler, column, value), records,
                            column->field->type, offset + column->field->offset);
        SQE_APPEND(compiler, stores, store);
    }
    return entity;
}

/* The first VALUES among the select's sources, or NULL. */
static sqe_relation *values_source(const sqe_select *select)
{
    for (size_t i = 0; i < select->sources.count; i++)
        if (select->sources.items[i]->kind == SQE_SOURCE_VALUES)
            return select->sources.items[i];
    return NULL;
}

/* Spawned ids and events follow the order of the rows, and so does which duplicate wins. */
static void check_order(sqe_compiler *compiler, const sqe_select *select, sqe_ref entity,
                        const sqe_refs *stores)
{
    const sqe_plan *plan = compiler->plan;
    const sqe_relation *values = values_source(select);
    bool matters = values != NULL;
    for (size_t i = 0; i < stores->count; i++)
        matters |= sqe_node_at(compiler, sqe_node_at(compiler, stores->items[i]).in[0]).varies;
    if (plan->target->kind == SQECS_KIND_COMPONENT)
        matters &= plan->conflict != SQE_CONFLICT_FAILS &&
                   (values || !sqe_node_is(compiler, entity, SQE_OP_ENTITY));
    if (matters && !compiler->stopped &&
        (!sqe_join_is_ordered(compiler, select) ||
         (values && !sqe_join_fans_out_in_order(select, values))))
        SQE_DECLINE(compiler,
                    "its result follows the order in which SQLite chooses to join or "
                    "search; put the table to scan first, add the others with CROSS JOIN, "
                    "and write an OR on a key or an INDEXED field as two statements");
}

static void lower_inserted_rows(sqe_compiler *compiler, const sqe_statement *statement,
                                sqe_select *select, sqe_pass *pass)
{
    sqe_relation *root = NULL;
    if (!sqe_join_find_root(compiler, select, NULL, &root))
        SQE_DECLINE(compiler, "no one table leads to all the others by their entity; join them so");
    sqe_ref condition = sqe_lower_scan(compiler, select, root, pass);
    sqe_refs stores = {0};
    sqe_ref entity = lower_inserted_values(compiler, statement, select, pass, &stores);
    check_order(compiler, select, entity, &stores);
    if (compiler->plan->target->kind == SQECS_KIND_COMPONENT) {
        sqe_ref records = SQE_NODE(compiler, SQE_OP_RECORDS, 0);
        sqe_ref store = sqe_graph_store(compiler, entity, records, SQECS_ENTITY, 0);
        SQE_APPEND(compiler, &stores, store);
    } else if (entity != SQE_REF_NULL) {
        SQE_DECLINE(compiler, "it chooses the ids that it spawns; leave out the column entity");
    }
    sqe_emit_pass(compiler, pass, condition, &stores);
}

static size_t passes_for(const sqe_select *select)
{
    const sqe_relation *values = values_source(select);
    return values ? values->rows.count : 1;
}

static void reserve_passes(sqe_compiler *compiler, const sqe_statement *statement)
{
    sqe_plan *plan = compiler->plan;
    size_t count = 0;
    for (size_t i = 0; i < statement->selects.count; i++)
        count += passes_for(statement->selects.items[i]);
    plan->interleaves = count > statement->selects.count;
    if (plan->interleaves && statement->selects.count > 1)
        SQE_DECLINE(compiler, "VALUES in FROM is not compiled together with UNION ALL");
    if (count > MAX_INSERT_PASSES)
        SQE_DECLINE(compiler, "it lists more than %d rows; split it into several",
                    MAX_INSERT_PASSES);
    else
        plan->passes = sqe_compiler_keep(compiler, count * sizeof(sqe_pass));
}

void sqe_lower_insert(sqe_compiler *compiler, sqe_statement statement)
{
    sqe_plan *plan = compiler->plan;
    if (!plan->target || plan->target->kind == SQECS_KIND_SINGLETON) {
        SQE_DECLINE(compiler, "INSERT is compiled for components, templates and events");
        return;
    }
    for (const sqe_feed *feed = plan->feeds; feed; feed = feed->next) {
        decline_if_feed_is_filled(compiler, feed->component);
        decline_if_feed_is_filled(compiler, feed->other);
    }
    sqe_pass shape = {0};
    lay_out_record(compiler, &shape);
    reserve_passes(compiler, &statement);
    statement.columns = inserted_columns(compiler, &statement);
    for (size_t i = 0; i < statement.selects.count; i++) {
        sqe_select *select = statement.selects.items[i];
        sqe_relation *values = values_source(select);
        for (size_t row = 0; !compiler->stopped && row < passes_for(select); row++) {
            if (values)
                values->row = &values->rows.items[row];
            sqe_pass *pass = &plan->passes[plan->pass_count++];
            *pass = shape;
            lower_inserted_rows(compiler, &statement, select, pass);
        }
    }
}
