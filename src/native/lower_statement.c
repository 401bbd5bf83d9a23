/* What UPDATE, DELETE and INSERT do with the rows that they choose. */
#include "native/lower.h"

#include "base/text.h"
#include "world/index.h"
#include "world/template.h"

enum {
    MAX_INSERTED_SELECTS = 100
};

static void decline_if_observed(sqe_compiler *compiler, const sqe_component *component)
{
    if (component->observers.count)
        SQE_DECLINE(compiler, "%s has an observer, which is told of each row as SQLite changes it",
                    component->name);
}

/* Where the component stands in the plan's `writes`, to which it is added if need be. */
static size_t write_of(sqe_compiler *compiler, sqe_component *component)
{
    sqe_plan *plan = compiler->plan;
    for (size_t i = 0; i < plan->write_count; i++)
        if (plan->writes[i].component == component)
            return i;
    decline_if_observed(compiler, component);
    plan->trusts_references |= component->has_references;
    plan->writes[plan->write_count].component = component;
    return plan->write_count++;
}

/* NULL, having declined, if the column is no field that can be stored. */
static const sqe_attribute *assigned_column(sqe_compiler *compiler, const sqe_relation *target,
                                            const char *name)
{
    const sqe_attribute *column = sqe_source_column(target, name);
    if (column && column->component && column->field->type != SQECS_BLOB &&
        column->field->type != SQECS_BYTES)
        return column;
    SQE_DECLINE(compiler, "it sets %s; fields that hold numbers, ids or text are compiled", name);
    return NULL;
}

/* The value, made odd where sqe_row_check would refuse it. The store itself checks the range. */
static sqe_ref checked_value(sqe_compiler *compiler, const sqe_attribute *column, sqe_typed value)
{
    const sqecs_field *field = column->field;
    if (value.text != (field->type == SQECS_TEXT) && value.value != SQE_REF_NULL)
        SQE_DECLINE(compiler, "it converts between text and a number to set %s", column->name);
    if (!sqe_type_is_nullable(field->type))
        return value.value;
    sqe_ref is_null = sqe_graph_is_null(compiler, value.value);
    sqe_ref valid = SQE_REF_TRUE;
    if (field->type == SQECS_ENTITY && column->component->has_references && !value.live)
        valid = sqe_graph_or(compiler, is_null, sqe_lower_is_alive(compiler, value));
    if (field->flags & SQECS_NOT_NULL)
        valid = sqe_graph_and(compiler, valid, sqe_graph_not(compiler, is_null));
    return valid == SQE_REF_TRUE ? value.value
                                 : SQE_NODE(compiler, SQE_OP_REQUIRE, value.value, valid);
}

/* ---- UPDATE and DELETE ---- */

static bool is_assigned_again(const sqe_statement *statement, size_t position)
{
    const sqe_names *names = &statement->columns;
    for (size_t later = position + 1; later < names->count; later++)
        if (sqe_name_equals(names->items[later], names->items[position]))
            return true;
    return false;
}

static void lower_assignments(sqe_compiler *compiler, const sqe_statement *statement,
                              sqe_refs *stores)
{
    const sqe_select *select = statement->selects.items[0];
    for (size_t i = 0; !compiler->stopped && i < statement->columns.count; i++) {
        const sqe_attribute *column =
            assigned_column(compiler, statement->target, statement->columns.items[i]);
        if (!column || is_assigned_again(statement, i))
            continue;
        size_t position = write_of(compiler, column->component);
        sqe_written *write = &compiler->plan->writes[position];
        write->assigned_bytes += column->field->size;
        write->indexed |= sqe_index_of_field(column->component, column->field) != NULL;
        sqe_ref value =
            checked_value(compiler, column, sqe_lower_value(compiler, select->results.items[i]));
        sqe_ref old_rows = sqe_graph_about(compiler, SQE_OP_ROWS, column->table, 0, 0);
        sqe_ref rows =
            sqe_graph_about(compiler, SQE_OP_NEW_ROWS, column->table, position, old_rows);
        sqe_ref store =
            sqe_graph_store(compiler, value, rows, column->field->type, column->field->offset);
        SQE_APPEND(compiler, stores, store);
    }
    sqe_fuse_stores(compiler, stores);
}

static void check_deletion(sqe_compiler *compiler, const sqe_component *target)
{
    if (target && target->kind == SQECS_KIND_SINGLETON)
        SQE_DECLINE(compiler, "a singleton can only be updated");
    else if (target && target->kind != SQECS_KIND_TEMPLATE)
        decline_if_observed(compiler, target);
    else
        SQE_EACH_COMPONENT (component, compiler->world)
            decline_if_observed(compiler, component);
}

static void lower_update_or_delete(sqe_compiler *compiler, const sqe_statement *statement)
{
    sqe_select *select = statement->selects.items[0];
    sqe_relation *target = statement->target;
    const sqe_relation *stranded = sqe_join_order(compiler, select, target, NULL);
    if (stranded)
        SQE_DECLINE(
            compiler,
            "warning: %s is not joined by its entity or its GROUP BY key, so several of its "
            "rows can match one row of %s, and then only one of them takes effect; total "
            "them in a subquery with GROUP BY, or use IN or a scalar subquery",
            sqe_source_label(stranded), target->name);
    if (statement->verb == SQE_DELETE)
        check_deletion(compiler, target->component);
    else if (target->kind == SQE_SOURCE_ENTITIES || target->kind == SQE_SOURCE_QUEUE)
        SQE_DECLINE(compiler, "UPDATE is compiled for components, templates and singletons");

    sqe_pass *pass = &compiler->plan->passes[0];
    sqe_ref condition = sqe_lower_scan(compiler, select, target, pass);
    sqe_refs stores = {0};
    lower_assignments(compiler, statement, &stores);
    sqe_emit_pass(compiler, pass, condition, &stores);
}

/* ---- INSERT ---- */

/* Lays out a record, the entity and then each row, and fills one with the defaults. */
static void lay_out_record(sqe_compiler *compiler, sqe_pass *shape)
{
    sqe_plan *plan = compiler->plan;
    sqe_component *target = plan->target;
    bool spawns = target->kind == SQECS_KIND_TEMPLATE;
    size_t count = spawns ? target->parts.count : 1;
    decline_if_observed(compiler, target);
    shape->record_size = sizeof(sqecs_entity);
    for (size_t i = 0; i < count; i++) {
        sqe_component *component = spawns ? target->parts.items[i].component : target;
        plan->writes[write_of(compiler, component)].offset = shape->record_size;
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
    if (statement->columns.count != select->results.count)
        SQE_DECLINE(compiler, "it has another number of values than columns");
    for (size_t i = 0; !compiler->stopped && i < select->results.count; i++) {
        const char *name = statement->columns.items[i];
        if (is_assigned_again(statement, i))
            SQE_DECLINE(compiler, "it lists the column %s twice", name);
        if (target->kind == SQE_SOURCE_KEYED && sqe_name_equals(name, "entity")) {
            entity = sqe_lower_number(compiler, select->results.items[i]).value;
            continue;
        }
        const sqe_attribute *column = assigned_column(compiler, target, name);
        if (!column)
            break;
        size_t offset = compiler->plan->writes[write_of(compiler, column->component)].offset;
        sqe_typed value = or_default(compiler, sqe_lower_value(compiler, select->results.items[i]),
                                     column->field, (const char *)pass->blank_record + offset);
        sqe_ref store = sqe_graph_store(compiler, checked_value(compiler, column, value), records,
                                        column->field->type, offset + column->field->offset);
        SQE_APPEND(compiler, stores, store);
    }
    return entity;
}

/* Spawned ids and events follow the order of the rows, and so does which duplicate wins. */
static bool order_matters(const sqe_compiler *compiler, sqe_ref entity, const sqe_refs *stores)
{
    const sqe_plan *plan = compiler->plan;
    bool rows_differ = false;
    for (size_t i = 0; i < stores->count; i++)
        rows_differ |= sqe_node_at(compiler, sqe_node_at(compiler, stores->items[i]).in[0]).varies;
    if (plan->target->kind != SQECS_KIND_COMPONENT)
        return rows_differ;
    return rows_differ && plan->conflict != SQE_CONFLICT_FAILS &&
           !sqe_node_is(compiler, entity, SQE_OP_ENTITY);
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
    if (!compiler->stopped && order_matters(compiler, entity, &stores) &&
        !sqe_join_is_ordered(compiler, select))
        SQE_DECLINE(compiler,
                    "its result follows the order in which SQLite chooses to join or "
                    "search; put the table to scan first, add the others with CROSS JOIN, "
                    "and avoid OR between keys");
    if (compiler->plan->target->kind == SQECS_KIND_COMPONENT) {
        sqe_ref records = SQE_NODE(compiler, SQE_OP_RECORDS, 0);
        sqe_ref store = sqe_graph_store(compiler, entity, records, SQECS_ENTITY, 0);
        SQE_APPEND(compiler, &stores, store);
    } else if (entity != SQE_REF_NULL) {
        SQE_DECLINE(compiler, "it chooses the ids that it spawns; leave out the column entity");
    }
    sqe_emit_pass(compiler, pass, condition, &stores);
}

static void lower_insert(sqe_compiler *compiler, sqe_statement statement)
{
    sqe_plan *plan = compiler->plan;
    if (!plan->target || plan->target->kind == SQECS_KIND_SINGLETON) {
        SQE_DECLINE(compiler, "INSERT is compiled for components, templates and events");
        return;
    }
    sqe_pass shape = {0};
    lay_out_record(compiler, &shape);
    statement.columns = inserted_columns(compiler, &statement);
    for (size_t i = 0; !compiler->stopped && i < plan->pass_count; i++) {
        plan->passes[i] = shape;
        lower_inserted_rows(compiler, &statement, statement.selects.items[i], &plan->passes[i]);
    }
}

void sqe_lower_statement(sqe_compiler *compiler, const sqe_statement *statement)
{
    if (compiler->stopped)
        return;
    sqe_plan *plan = compiler->plan;
    plan->verb = statement->verb;
    plan->conflict = statement->conflict;
    plan->target = statement->target->component;
    plan->pass_count = statement->selects.count;
    if (plan->pass_count > MAX_INSERTED_SELECTS)
        SQE_DECLINE(compiler, "it lists more than %d rows, which SQLite inserts as fast",
                    MAX_INSERTED_SELECTS);
    else
        plan->passes = sqe_compiler_keep(compiler, plan->pass_count * sizeof(sqe_pass));
    size_t most_writes = 1 + (plan->target ? plan->target->parts.count : 0);
    plan->writes = sqe_compiler_keep(compiler, most_writes * sizeof(sqe_written));
    sqe_graph_start(compiler);
    if (compiler->stopped)
        return;
    if (statement->verb == SQE_INSERT)
        lower_insert(compiler, *statement);
    else
        lower_update_or_delete(compiler, statement);
}
