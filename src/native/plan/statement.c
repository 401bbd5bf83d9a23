/* Planning what a statement does with its rows. */
#include "native/plan/emitter.h"
#include "native/plan/planner.h"

#include "base/text.h"
#include "world/entity.h"
#include "world/index.h"
#include "world/observers.h"
#include "world/properties.h"
#include "world/template.h"

/* The pipeline that produces the statement's rows, and the values to write or deliver. */
typedef struct statement_plan {
    sqe_planner *planner;
    const sqe_statement *statement;
    sqe_pipeline pipeline;
    sqe_refs refs; /* the result's lanes, or the stores of an UPDATE that writes a page at a time */
    SQE_ARRAY(sqe_result_lane) lanes;
} statement_plan;

static void add_result_lane(statement_plan *planned, sqe_ref ref, sqe_result_lane lane)
{
    SQE_APPEND(planned->planner->compiler, &planned->refs, ref);
    SQE_APPEND(planned->planner->compiler, &planned->lanes, lane);
}

/* Returns the component's index in the plan's `writes`, and adds it if need be. */
static size_t write_of(sqe_plan *plan, sqe_component *component)
{
    for (size_t i = 0; i < plan->writes.count; i++)
        if (plan->writes.items[i].component == component)
            return i;
    plan->trusts_references |= component->has_references;
    plan->writes.items[plan->writes.count].component = component;
    return plan->writes.count++;
}

/* Returns whether the column is an entity's name, parent or enabled flag. */
static bool is_property(const sqe_attribute *column)
{
    return column->kind == SQE_ATTRIBUTE_ENABLED ||
           (column->component && column->component->builtin);
}

static bool sets_names(const sqecs_world *world, const sqe_statement *statement)
{
    for (size_t i = 0; statement->target && i < statement->columns.count; i++) {
        const sqe_attribute *column =
            sqe_relation_column(statement->target, statement->columns.items[i]);
        if (column && column->component == world->entities->names)
            return true;
    }
    return false;
}

/* Returns the target's column that `names` lists at `position`, or NULL if it is listed again
 * later. Declines and returns NULL if the column cannot be set. */
static const sqe_attribute *stored_column(const statement_plan *planned, const sqe_names *names,
                                          size_t position)
{
    const char *name = names->items[position];
    const sqe_attribute *column = sqe_relation_column(planned->statement->target, name);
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

/* A row outside the mask `valid` hands the statement back to SQLite. */
static void add_written_lane(statement_plan *planned, const sqe_attribute *column, sqe_typed value,
                             sqe_ref valid)
{
    sqe_compiler *compiler = planned->planner->compiler;
    sqe_result_lane lane = {
        .write = write_of(compiler->plan,
                          column->field ? column->component : compiler->world->entities->disabled),
        .offset = column->field ? column->field->offset : 0};
    sqe_ref stored = sqe_plan_stored_lane(planned->planner, column, value, &lane.type);
    stored = sqe_graph_require(compiler, stored, valid);
    sqe_operation fit = {.op = SQE_OP_FIT, .type = lane.type};
    add_result_lane(planned, sqe_graph_add(compiler, fit, (sqe_ref[SQE_MAX_INPUTS]){stored}), lane);
}

/* ---- UPDATE and DELETE ---- */

static void add_store(statement_plan *planned, const sqe_attribute *column, sqe_typed value)
{
    sqe_compiler *compiler = planned->planner->compiler;
    size_t number = write_of(compiler->plan, column->component);
    sqe_write_target *write = &compiler->plan->writes.items[number];
    write->assigned_bytes += column->field->size;
    write->indexed |= sqe_index_of_field(column->component, column->field) != NULL;
    sqe_operation store = {.op = SQE_OP_STORE, .detail = column->field->offset};
    sqe_ref stored = sqe_plan_stored_lane(planned->planner, column, value, &store.type);
    sqe_ref old_rows = sqe_plan_rows(planned->planner, planned->statement->target, column->table);
    sqe_ref rows = sqe_graph_add_with(compiler, SQE_OP_NEW_ROWS, column->table, number, old_rows);
    SQE_APPEND(compiler, &planned->refs,
               sqe_graph_add(compiler, store, (sqe_ref[SQE_MAX_INPUTS]){stored, rows}));
}

static void plan_assignments(statement_plan *planned, bool by_rows)
{
    sqe_planner *planner = planned->planner;
    const sqe_statement *statement = planned->statement;
    for (size_t i = 0; !planner->compiler->stopped && i < statement->columns.count; i++) {
        const sqe_attribute *column = stored_column(planned, &statement->columns, i);
        if (!column)
            continue;
        sqe_typed value = sqe_plan_value(planner, statement->select->results.items[i]);
        bool may_lack_part = statement->target->component &&
                             statement->target->component->spawner && !is_property(column);
        if (!by_rows)
            add_store(planned, column, value);
        else
            add_written_lane(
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
        by_rows |= column && (is_property(column) ||
                              (column->component && column->component->observers.count));
    }
    return by_rows;
}

static void warn_of_several_matches(const statement_plan *planned)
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

/* Returns the node of each row's entity if the statement writes a page at a time, and otherwise
 * 0. */
static sqe_ref plan_update_or_delete(statement_plan *planned)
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
        compiler->world->observers->count && sets_names(compiler->world, statement))
        SQE_DECLINE(compiler, "OR REPLACE on ecs_name is not compiled in a world with observers; "
                              "update ecs_entities.name");
    sqe_plan_joins(planner, &(sqe_block){select->sources, select->terms, false, true},
                   &planned->pipeline);
    if (compiler->stopped)
        return 0;
    warn_of_several_matches(planned);
    sqe_ref entity = planner->placements[statement->target->number]->key.number;
    bool by_rows = is_written_by_rows(compiler->world, statement);
    if (by_rows)
        add_result_lane(planned, entity, (sqe_result_lane){0});
    plan_assignments(planned, by_rows);
    return by_rows ? 0 : entity;
}

/* SQLite destroys entities while it is still reading, but a plan reads everything first. Returns
 * whether the two agree, as they do if each row is an event, or depends only on the entity that it
 * destroys. */
static bool is_unaffected_by_destroy(const statement_plan *planned, sqe_typed entity)
{
    const sqe_compiler *compiler = planned->planner->compiler;
    const sqe_pipeline *pipeline = &planned->pipeline;
    if (!pipeline->operators.count || compiler->world->observers->count ||
        compiler->plan->trusts_references || compiler->plan->reads_derived ||
        compiler->plan->host_queries)
        return false;
    for (sqe_ref ref = 0; ref < compiler->graph->nodes.count; ref++)
        if (sqe_node_is(compiler, ref, SQE_OP_FIND) || sqe_node_is(compiler, ref, SQE_OP_COLLECTED))
            return false;
    bool reads_events = false;
    for (size_t i = 0; i < pipeline->operators.count; i++)
        reads_events |= pipeline->operators.items[i].event != NULL;
    return reads_events || sqe_node_is(compiler, entity.number, SQE_OP_ENTITY);
}

static void plan_destruction(statement_plan *planned, const sqe_typed *values)
{
    sqe_compiler *compiler = planned->planner->compiler;
    if (!is_unaffected_by_destroy(planned, values[0]))
        SQE_DECLINE(compiler,
                    "ecs_destroy() could change the rows that are still to be read; write "
                    "DELETE FROM ecs_entities WHERE entity IN (SELECT ...)");
    sqe_ref entity = sqe_typed_as_number(compiler, values[0]).number;
    sqe_operation fit = {.op = SQE_OP_FIT, .type = SQECS_ENTITY};
    add_result_lane(planned, sqe_graph_add(compiler, fit, (sqe_ref[SQE_MAX_INPUTS]){entity}),
                    (sqe_result_lane){0});
    compiler->plan->kind = SQE_DELETE;
    compiler->plan->target_name = "ecs_entities";
    compiler->plan->calls_destroy = true;
}

/* ---- INSERT ---- */

static sqe_value default_of(sqe_plan *plan, const sqe_attribute *column)
{
    if (is_property(column))
        return column->kind == SQE_ATTRIBUTE_ENABLED ? sqe_integer(1) : sqe_null();
    const void *defaults =
        plan->target->spawner
            ? sqe_template_row(plan->target, NULL, write_of(plan, column->component))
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

/* Returns false for a select that reads no table or only a singleton, and for VALUES of one row. */
static bool may_give_several_rows(const sqe_select *select)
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

static void plan_insert(statement_plan *planned, const sqe_typed *values)
{
    sqe_compiler *compiler = planned->planner->compiler;
    const sqe_statement *statement = planned->statement;
    sqe_component *target = compiler->plan->target;
    sqe_names names = inserted_columns(compiler, statement);
    if (!target || target->kind == SQECS_KIND_SINGLETON) {
        SQE_DECLINE(compiler, "INSERT is compiled only for components, templates and events");
        return;
    }
    if (names.count != statement->select->results.count)
        SQE_DECLINE(compiler, "it has more or fewer values than columns");
    for (size_t i = 0; i < (target->spawner ? target->parts.count : 1); i++)
        write_of(compiler->plan, target->spawner ? target->parts.items[i].component : target);
    add_result_lane(planned, SQE_REF_NULL, (sqe_result_lane){0});
    bool has_entity = false;
    for (size_t i = 0; !compiler->stopped && i < names.count; i++) {
        if (sqe_component_is_keyed(target) && sqe_name_equals(names.items[i], "entity") &&
            !has_entity) {
            has_entity = true;
            planned->refs.items[0] = sqe_typed_as_number(compiler, values[i]).number;
            continue;
        }
        const sqe_attribute *column = stored_column(planned, &names, i);
        if (column)
            add_written_lane(planned, column, or_default(compiler, values[i], column),
                             SQE_REF_TRUE);
        else
            SQE_DECLINE(compiler, "it lists the column %s twice", names.items[i]);
    }
    if (target->spawner && !compiler->stopped && planned->refs.items[0] != SQE_REF_NULL)
        SQE_DECLINE(compiler, "it chooses the ids that it spawns; leave out the column entity");
}

/* ---- Rows for the host ---- */

static void plan_delivery(statement_plan *planned, const sqe_typed *values)
{
    sqe_compiler *compiler = planned->planner->compiler;
    const sqe_statement *statement = planned->statement;
    size_t count = statement->select->results.count;
    for (size_t i = 0; i < count; i++) {
        sqe_typed_require_known_type(compiler, values[i]);
        for (size_t lane = 0; lane < SQE_VALUE_LANES; lane++)
            add_result_lane(planned, values[i].lanes[lane], (sqe_result_lane){0});
    }
    if (!statement->target)
        return;
    if (count > SQE_MAX_DELIVERED_COLUMNS)
        SQE_DECLINE(compiler, "it gives a table of the host more than %d columns",
                    SQE_MAX_DELIVERED_COLUMNS);
    compiler->plan->insert =
        (sqe_host_insert){sqe_compiler_keep_text(compiler, statement->insert.head),
                          sqe_compiler_keep_text(compiler, statement->insert.tail), count};
}

/* ---- Any statement ---- */

/* Returns NULL on failure. */
static sqe_collection *collect_result(statement_plan *planned)
{
    sqe_compiler *compiler = planned->planner->compiler;
    sqe_collection *result = sqe_collect(compiler, &planned->pipeline, NULL, "");
    if (!result)
        return NULL;
    for (size_t i = 0; i < planned->lanes.count; i++) {
        sqe_result_lane *lane = &planned->lanes.items[i];
        sqe_graph_node node = sqe_node_at(compiler, planned->refs.items[i]);
        lane->is_constant = node.operation.op == SQE_OP_CONSTANT;
        lane->bits = node.operation.detail;
        if (!lane->is_constant)
            lane->column = sqe_collection_lane(compiler, result, planned->refs.items[i]);
    }
    compiler->plan->result = result->collector;
    compiler->plan->lanes.items = SQE_KEEP_ITEMS(compiler, &planned->lanes);
    compiler->plan->lanes.count = planned->lanes.count;
    return result;
}

static void plan_rows_of_select(statement_plan *planned)
{
    const sqe_statement *statement = planned->statement;
    const sqe_typed *values = sqe_plan_select(planned->planner, statement->select,
                                              &planned->pipeline, statement->calls_destroy);
    if (values)
        (statement->kind == SQE_INSERT ? plan_insert
         : statement->calls_destroy    ? plan_destruction
                                       : plan_delivery)(planned, values);
}

void sqe_plan_statement(sqe_compiler *compiler, const sqe_statement *statement)
{
    if (compiler->stopped)
        return;
    sqe_plan *plan = compiler->plan;
    plan->kind = statement->kind;
    plan->conflict = statement->conflict;
    plan->target = statement->target ? statement->target->component : NULL;
    plan->target_name =
        sqe_compiler_keep_text(compiler, statement->target ? statement->target->name : "");
    plan->names_while_reading = statement->kind == SQE_INSERT &&
                                may_give_several_rows(statement->select) &&
                                sets_names(compiler->world, statement);
    size_t most_writes = SQE_PROPERTY_COUNT + (plan->target ? plan->target->parts.count : 0);
    plan->writes.items = sqe_compiler_keep(compiler, most_writes * sizeof(sqe_write_target));
    sqe_planner *planner = sqe_compiler_scratch(compiler, sizeof *planner);
    sqe_graph_start(compiler);
    if (!planner || compiler->stopped)
        return;
    statement_plan planned = {.planner = planner, .statement = statement};
    *planner = (sqe_planner){.compiler = compiler,
                             .pipeline = &planned.pipeline,
                             .guard = SQE_REF_TRUE,
                             .checks = SQE_REF_TRUE};
    sqe_ref entity = 0;
    if (statement->target && (statement->kind == SQE_UPDATE || statement->kind == SQE_DELETE))
        entity = plan_update_or_delete(&planned);
    else
        plan_rows_of_select(&planned);
    sqe_pipeline_filter(compiler, &planned.pipeline, planner->checks);
    sqe_collection *result = entity || compiler->stopped ? NULL : collect_result(&planned);
    sqe_host_reads_prepare(planner);
    if (result)
        sqe_emit_collection(compiler, &statement->reads, result);
    else if (!compiler->stopped)
        sqe_emit_writes(compiler, &statement->reads, &planned.pipeline, entity, planned.refs);
}
