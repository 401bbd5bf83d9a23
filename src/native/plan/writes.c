#include "native/plan/writes.h"

#include "base/text.h"
#include "world/entity.h"

void sqe_add_result_lane(sqe_statement_plan *planned, sqe_ref ref, sqe_result_lane lane)
{
    SQE_APPEND(planned->planner->compiler, &planned->refs, ref);
    SQE_APPEND(planned->planner->compiler, &planned->lanes, lane);
}

size_t sqe_write_target_of(sqe_plan *plan, sqe_component *component)
{
    for (size_t i = 0; i < plan->writes.count; i++)
        if (plan->writes.items[i].component == component)
            return i;
    plan->trusts_references |= component->has_references;
    plan->writes.items[plan->writes.count].component = component;
    return plan->writes.count++;
}

bool sqe_column_is_property(const sqe_attribute *column)
{
    return column->kind == SQE_ATTRIBUTE_ENABLED ||
           (column->component && column->component->builtin);
}

bool sqe_sets_names(const sqecs_world *world, const sqe_statement *statement)
{
    for (size_t i = 0; statement->target && i < statement->columns.count; i++) {
        const sqe_attribute *column =
            sqe_relation_column(statement->target, statement->columns.items[i]);
        if (column && column->component == world->entities->names)
            return true;
    }
    return false;
}

const sqe_attribute *sqe_stored_column(const sqe_statement_plan *planned, const sqe_names *names,
                                       size_t position)
{
    const char *name = names->items[position];
    const sqe_attribute *column = sqe_relation_column(planned->statement->target, name);
    if (column && column->kind == SQE_ATTRIBUTE_AXIS) {
        SQE_DECLINE(planned->planner->compiler, "it sets %s, but a grid's axes can't change", name);
        return NULL;
    }
    if (!column || (!column->component && column->kind != SQE_ATTRIBUTE_ENABLED) ||
        column->affinity == SQE_AFFINITY_BLOB) {
        SQE_DECLINE(planned->planner->compiler,
                    "it sets %s; fields that hold numbers, ids or text are compiled", name);
        return NULL;
    }
    for (size_t later = position + 1; later < names->count; later++)
        if (sqe_name_equals(names->items[later], name))
            return NULL;
    return column;
}

void sqe_add_written_lane(sqe_statement_plan *planned, const sqe_attribute *column, sqe_typed value,
                          sqe_ref valid)
{
    sqe_compiler *compiler = planned->planner->compiler;
    sqe_result_lane lane = {
        .write = sqe_write_target_of(compiler->plan, column->field
                                                         ? column->component
                                                         : compiler->world->entities->disabled),
        .offset = column->field ? column->field->offset : 0};
    sqe_ref stored = sqe_plan_stored_lane(planned->planner, column, value, &lane.type);
    stored = sqe_graph_require(compiler, stored, valid);
    sqe_operation fit = {.op = SQE_OP_FIT, .type = lane.type};
    sqe_add_result_lane(planned, sqe_graph_add(compiler, fit, (sqe_ref[SQE_MAX_INPUTS]){stored}),
                        lane);
}
