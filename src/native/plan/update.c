/* Planning an UPDATE or a DELETE. */
#include "native/plan/writes.h"

#include "world/index.h"
#include "world/observers.h"
#include "world/primary_key.h"

static void add_store(sqe_statement_plan *planned, const sqe_attribute *column, sqe_typed value)
{
    sqe_compiler *compiler = planned->planner->compiler;
    size_t number = sqe_write_target_of(compiler->plan, column->component);
    sqe_write_target *write = &compiler->plan->writes.items[number];
    write->assigned_bytes += column->field->size;
    write->assigned_fields |=
        sqe_field_bit((size_t)(column->field - column->component->layout.fields));
    /* Any field of a cell decides whether the cell is stored, and so whether it is indexed. */
    write->indexed |= column->component->grid
                          ? column->component->index_count > 0
                          : sqe_index_of_field(column->component, column->field) != NULL;
    sqe_operation store = {.op = SQE_OP_STORE, .detail = column->field->offset};
    sqe_ref stored = sqe_plan_stored_lane(planned->planner, column, value, &store.type);
    sqe_ref old_rows = sqe_plan_rows(planned->planner, planned->statement->target, column->table);
    sqe_ref rows = sqe_graph_add_with(compiler, SQE_OP_NEW_ROWS, column->table, number, old_rows);
    SQE_APPEND(compiler, &planned->refs,
               sqe_graph_add(compiler, store, (sqe_ref[SQE_MAX_INPUTS]){stored, rows}));
}

static void plan_assignments(sqe_statement_plan *planned, bool by_rows)
{
    sqe_planner *planner = planned->planner;
    const sqe_statement *statement = planned->statement;
    for (size_t i = 0; !planner->compiler->stopped && i < statement->columns.count; i++) {
        const sqe_attribute *column = sqe_stored_column(planned, &statement->columns, i);
        if (!column)
            continue;
        sqe_typed value = sqe_plan_value(planner, statement->select->results.items[i]);
        bool may_lack_part = statement->target->component &&
                             statement->target->component->spawner &&
                             !sqe_column_is_property(column);
        if (!by_rows)
            add_store(planned, column, value);
        else
            sqe_add_written_lane(
                planned, column, value,
                may_lack_part ? SQE_NODE(planner->compiler, SQE_OP_FOUND,
                                         sqe_plan_rows(planner, statement->target, column->table))
                              : SQE_REF_TRUE);
    }
}

/* Returns whether each row must be written separately, as the virtual table does. */
static bool is_written_by_rows(const sqecs_world *world, const sqe_statement *statement)
{
    const sqe_component *target = statement->target->component;
    if (statement->kind == SQE_DELETE)
        return !target || target->spawner ? world->observers->count > 0
                                          : target->observers.count > 0;
    bool by_rows = !target || target->kind == SQECS_KIND_EVENT;
    for (size_t i = 0; i < statement->columns.count; i++) {
        const sqe_attribute *column =
            sqe_relation_column(statement->target, statement->columns.items[i]);
        by_rows |= column && (sqe_column_is_property(column) ||
                              (column->component && column->component->observers.count));
    }
    return by_rows;
}

/* ---- Relations and grids ---- */

static bool assigns_key(const sqe_statement *statement)
{
    const sqe_component *target = statement->target->component;
    for (size_t i = 0; i < statement->columns.count; i++) {
        const sqe_attribute *column =
            sqe_relation_column(statement->target, statement->columns.items[i]);
        if (column && sqe_primary_key_position(target->key, column->field) >= 0)
            return true;
    }
    return false;
}

/* Returns whether the terms lead to a few rows of a relation or a grid, so that its pages needn't
 * be scanned. A scan is still better if it in turn leads to single rows of a table that would
 * otherwise be scanned. */
static bool target_is_looked_up(const sqe_statement *statement)
{
    const sqe_select *select = statement->select;
    const sqe_relation *target = statement->target;
    sqe_sources own = sqe_relation_bit(target);
    if (!sqe_is_found_from(target, &select->terms, select->own & ~own))
        return target->kind == SQE_RELATION_TUPLES &&
               sqe_is_single_match(target, &select->terms, select->own);
    sqe_sources looped =
        sqe_after_single_matches(&select->sources, &select->terms, select->own) & ~own;
    for (size_t i = 1; i < select->sources.count; i++) {
        const sqe_relation *other = select->sources.items[i];
        if ((looped & sqe_relation_bit(other)) && other->table &&
            sqe_is_single_match(other, &select->terms, looped))
            return false;
    }
    return true;
}

/* Joins the target after the other tables. Each of its rows still meets its matches in the order of
 * FROM. */
static void join_target_last(sqe_statement_plan *planned)
{
    sqe_planner *planner = planned->planner;
    const sqe_select *select = planned->statement->select;
    sqe_block block = {.terms = select->terms};
    sqe_sources repeating =
        sqe_after_single_matches(&select->sources, &select->terms,
                                 select->own & ~sqe_relation_bit(planned->statement->target));
    for (size_t i = 1; i <= select->sources.count; i++) {
        sqe_relation *source = select->sources.items[i % select->sources.count];
        SQE_APPEND(planner->compiler, &block.sources, source);
        if (!planner->first_multi_match && (repeating & sqe_relation_bit(source)) &&
            !source->is_derived)
            planner->first_multi_match = source;
    }
    sqe_plan_joins(planner, &block, &planned->pipeline);
}

/* Joins the target's rows to be written one by one, and returns true. Returns false, with nothing
 * joined, if a scan of its pages will do. A key changes row by row in key order, as in SQLite. */
static bool join_rows_to_write(sqe_statement_plan *planned)
{
    const sqe_statement *statement = planned->statement;
    const sqe_select *select = statement->select;
    const sqe_component *target = statement->target->component;
    if (!target || !sqe_component_is_freestanding(target))
        return false;
    if (target_is_looked_up(statement))
        join_target_last(planned);
    else if (assigns_key(statement))
        sqe_plan_joins(planned->planner, &(sqe_block){select->sources, select->terms, false, false},
                       &planned->pipeline);
    else
        return false;
    return true;
}

/* Returns the first lane of a written row: its entity, or else its index plus 1. */
static sqe_ref first_written_lane(const sqe_statement_plan *planned)
{
    sqe_planner *planner = planned->planner;
    const sqe_relation *target = planned->statement->target;
    if (!target->component || !sqe_component_is_freestanding(target->component))
        return planner->placements[target->number]->key.number;
    return SQE_NODE(planner->compiler, SQE_OP_ADD,
                    sqe_plan_column(planner, target, SQE_ROW_INDEX).number,
                    sqe_graph_number(planner->compiler, 1));
}

/* ---- Any target ---- */

static void warn_of_several_matches(const sqe_statement_plan *planned)
{
    sqe_compiler *compiler = planned->planner->compiler;
    const sqe_relation *relation = planned->planner->first_multi_match;
    if (relation)
        compiler->plan->warning = sqe_compiler_keep_text(
            compiler,
            sqe_compiler_format(
                compiler,
                "warning: %s is not joined by its entity or its GROUP BY key, so several of "
                "its rows may match one row of %s, and then only the last takes effect; "
                "total them in a subquery with GROUP BY",
                sqe_relation_label(relation), planned->statement->target->name));
}

sqe_ref sqe_plan_update_or_delete(sqe_statement_plan *planned)
{
    sqe_planner *planner = planned->planner;
    sqe_compiler *compiler = planner->compiler;
    const sqe_statement *statement = planned->statement;
    const sqe_select *select = statement->select;
    if (statement->kind == SQE_DELETE && statement->target->kind == SQE_RELATION_SINGLETON)
        SQE_DECLINE(compiler, "a singleton can only be updated");
    if (sqe_select_is_aggregate(select) || select->window_calls.count)
        SQE_DECLINE(compiler,
                    "an aggregate is compiled only in a subquery; write (SELECT ... FROM ...)");
    /* A name that is in use hands the statement back midway, which observers must not see. */
    if (statement->conflict == SQE_CONFLICT_REPLACE && statement->target->component &&
        compiler->world->observers->count && sqe_sets_names(compiler->world, statement))
        SQE_DECLINE(compiler, "OR REPLACE on ecs_name is not compiled in a world with observers; "
                              "update ecs_entities.name");
    bool by_rows = join_rows_to_write(planned);
    if (!by_rows)
        sqe_plan_joins(planner, &(sqe_block){select->sources, select->terms, false, true},
                       &planned->pipeline);
    if (compiler->stopped)
        return 0;
    warn_of_several_matches(planned);
    sqe_ref entity = planner->placements[statement->target->number]->key.number;
    by_rows |= is_written_by_rows(compiler->world, statement);
    if (by_rows)
        sqe_add_result_lane(planned, first_written_lane(planned), (sqe_result_lane){0});
    plan_assignments(planned, by_rows);
    return by_rows ? 0 : entity;
}
