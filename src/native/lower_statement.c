/* UPDATE and DELETE, and the checks on what any statement stores. */
#include "native/lower.h"

#include "base/text.h"
#include "world/index.h"

void sqe_decline_if_observed(sqe_compiler *compiler, const sqe_component *component)
{
    if (component->observers.count)
        SQE_DECLINE(compiler, "%s has an observer, which is told of each row as SQLite changes it",
                    component->name);
}

sqe_written *sqe_lower_written(sqe_compiler *compiler, sqe_component *component)
{
    sqe_plan *plan = compiler->plan;
    for (size_t i = 0; i < plan->write_count; i++)
        if (plan->writes[i].component == component)
            return &plan->writes[i];
    sqe_decline_if_observed(compiler, component);
    plan->trusts_references |= component->has_references;
    plan->writes[plan->write_count].component = component;
    return &plan->writes[plan->write_count++];
}

const sqe_attribute *sqe_stored_column(sqe_compiler *compiler, const sqe_statement *statement,
                                       size_t position)
{
    const sqe_names *names = &statement->columns;
    const char *name = names->items[position];
    const sqe_attribute *column = sqe_source_column(statement->target, name);
    if (!column || !column->component || column->field->type == SQECS_BLOB ||
        column->field->type == SQECS_BYTES) {
        SQE_DECLINE(compiler, "it sets %s; fields that hold numbers, ids or text are compiled",
                    name);
        return NULL;
    }
    for (size_t later = position + 1; later < names->count; later++)
        if (sqe_name_equals(names->items[later], name))
            return NULL;
    return column;
}

sqe_ref sqe_checked_value(sqe_compiler *compiler, const sqe_attribute *column, sqe_typed value)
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

static void lower_assignments(sqe_compiler *compiler, const sqe_statement *statement,
                              sqe_refs *stores)
{
    const sqe_select *select = statement->selects.items[0];
    for (size_t i = 0; !compiler->stopped && i < statement->columns.count; i++) {
        const sqe_attribute *column = sqe_stored_column(compiler, statement, i);
        if (!column)
            continue;
        sqe_written *write = sqe_lower_written(compiler, column->component);
        size_t position = (size_t)(write - compiler->plan->writes);
        write->assigned_bytes += column->field->size;
        write->indexed |= sqe_index_of_field(column->component, column->field) != NULL;
        sqe_ref value = sqe_checked_value(compiler, column,
                                          sqe_lower_value(compiler, select->results.items[i]));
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
        sqe_decline_if_observed(compiler, target);
    else
        SQE_EACH_COMPONENT (component, compiler->world)
            sqe_decline_if_observed(compiler, component);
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

    sqe_pass *pass = compiler->plan->passes = sqe_compiler_keep(compiler, sizeof *pass);
    if (!pass)
        return;
    compiler->plan->pass_count = 1;
    sqe_ref condition = sqe_lower_scan(compiler, select, target, pass);
    sqe_refs stores = {0};
    lower_assignments(compiler, statement, &stores);
    sqe_emit_pass(compiler, pass, condition, &stores);
}

void sqe_lower_statement(sqe_compiler *compiler, const sqe_statement *statement)
{
    if (compiler->stopped)
        return;
    sqe_plan *plan = compiler->plan;
    plan->verb = statement->verb;
    plan->conflict = statement->conflict;
    plan->target = statement->target->component;
    size_t most_writes = 1 + (plan->target ? plan->target->parts.count : 0);
    plan->writes = sqe_compiler_keep(compiler, most_writes * sizeof(sqe_written));
    sqe_graph_start(compiler);
    if (compiler->stopped)
        return;
    if (statement->verb == SQE_INSERT)
        sqe_lower_insert(compiler, *statement);
    else
        lower_update_or_delete(compiler, statement);
}
