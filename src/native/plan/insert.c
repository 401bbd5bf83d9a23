/* Planning an INSERT into a table of the world. */
#include "native/plan/writes.h"

#include "base/text.h"
#include "world/primary_key.h"
#include "world/template.h"

static sqe_value default_of(sqe_plan *plan, const sqe_attribute *column)
{
    if (sqe_column_is_property(column))
        return column->kind == SQE_ATTRIBUTE_ENABLED ? sqe_integer(1) : sqe_null();
    const void *defaults =
        plan->target->spawner
            ? sqe_template_row(plan->target, NULL, sqe_write_target_of(plan, column->component))
            : column->component->layout.defaults;
    return sqe_field_read(column->field, defaults);
}

static sqe_typed or_default(sqe_compiler *compiler, sqe_typed value, const sqe_attribute *column)
{
    sqe_value given = default_of(compiler->plan, column);
    if (given.type == SQE_VALUE_NULL || value.never_null)
        return value;
    return sqe_typed_pick(compiler, sqe_typed_is_null(compiler, value),
                          sqe_typed_literal(compiler, given), value);
}

bool sqe_may_give_several_rows(const sqe_select *select)
{
    if (select->from.count != 1)
        return select->from.count > 1;
    const sqe_relation *source = select->from.items[0];
    return source->arms.count == 1 ? source->arms.items[0]->from.count > 0
                                   : source->kind != SQE_RELATION_SINGLETON;
}

/* Returns the name of the column that each result goes into. */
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

/* Returns the value that the INSERT gives the column, or NULL as a value if it lists none. */
static sqe_typed value_for_column(const sqe_names *names, const sqe_typed *values, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (sqe_name_equals(names->items[i], name))
            return values[i];
    return sqe_typed_null();
}

/* Returns the cell's index plus 1, or NULL outside the grid. */
static sqe_ref inserted_cell(sqe_compiler *compiler, const sqe_grid *grid, const sqe_names *names,
                             const sqe_typed *values)
{
    sqe_ref coordinates[SQE_GRID_AXES] = {0};
    for (size_t axis = 0; axis < grid->dimensions; axis++)
        coordinates[axis] = sqe_plan_coordinate(
            compiler, grid, axis, value_for_column(names, values, grid->axes[axis].name));
    return SQE_NODE(compiler, SQE_OP_ADD, sqe_plan_cell_index(compiler, grid, coordinates),
                    sqe_graph_number(compiler, 1));
}

/* Returns 1 for the rows whose automatic key is missing, and otherwise 0. A row that lacks any
 * other part of its key hands the statement back to SQLite. */
static sqe_ref lacks_number(sqe_compiler *compiler, const sqe_primary_key *key,
                            const sqe_names *names, const sqe_typed *values)
{
    sqe_ref lane = SQE_REF_FALSE;
    for (uint32_t i = 0; key && i < key->count; i++) {
        sqe_ref is_null =
            sqe_typed_is_null(compiler, value_for_column(names, values, key->fields[i]->name));
        if (sqe_primary_key_needs_value(key, (int)i))
            lane = sqe_graph_require(compiler, lane, sqe_graph_not(compiler, is_null));
        else if (sqe_primary_key_is_automatic(key))
            lane = sqe_graph_pick(compiler, is_null, sqe_graph_number(compiler, 1), lane);
    }
    return lane;
}

void sqe_plan_insert(sqe_statement_plan *planned, const sqe_typed *values)
{
    sqe_compiler *compiler = planned->planner->compiler;
    const sqe_statement *statement = planned->statement;
    sqe_component *target = compiler->plan->target;
    sqe_names names = inserted_columns(compiler, statement);
    if (!target || target->kind == SQECS_KIND_SINGLETON) {
        SQE_DECLINE(
            compiler,
            "INSERT is compiled only for components, templates, events, relations and grids");
        return;
    }
    if (names.count != statement->select->results.count) {
        SQE_DECLINE(compiler, "it has more or fewer values than columns");
        return;
    }
    for (size_t i = 0; i < (target->spawner ? target->parts.count : 1); i++)
        sqe_write_target_of(compiler->plan,
                            target->spawner ? target->parts.items[i].component : target);
    sqe_add_result_lane(planned,
                        target->grid ? inserted_cell(compiler, target->grid, &names, values)
                        : sqe_is_relation(target)
                            ? lacks_number(compiler, target->key, &names, values)
                            : SQE_REF_NULL,
                        (sqe_result_lane){0});
    bool has_entity = false;
    for (size_t i = 0; !compiler->stopped && i < names.count; i++) {
        if (sqe_component_is_keyed(target) && sqe_name_equals(names.items[i], "entity") &&
            !has_entity) {
            has_entity = true;
            planned->refs.items[0] = sqe_typed_as_number(compiler, values[i]).number;
            continue;
        }
        if (target->grid && sqe_grid_axis_named(target->grid, names.items[i]) >= 0)
            continue;
        const sqe_attribute *column = sqe_stored_column(planned, &names, i);
        if (column)
            sqe_add_written_lane(planned, column, or_default(compiler, values[i], column),
                                 SQE_REF_TRUE);
        else
            SQE_DECLINE(compiler, "it lists the column %s twice", names.items[i]);
    }
    if (target->spawner && !compiler->stopped && planned->refs.items[0] != SQE_REF_NULL)
        SQE_DECLINE(compiler, "it chooses the ids that it spawns; leave out the column entity");
}
