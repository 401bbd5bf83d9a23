/* Planning what a statement does with its rows. */
#include "native/plan/emitter.h"
#include "native/plan/writes.h"

#include "world/observers.h"
#include "world/properties.h"

/* ---- SELECT ecs_destroy(...) ---- */

/* SQLite destroys entities while it is still reading, but a plan reads everything first. Returns
 * whether the two agree, as they do if each row is an event, or depends only on the entity that it
 * destroys. */
static bool is_unaffected_by_destroy(const sqe_statement_plan *planned, sqe_typed entity)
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

static void plan_destruction(sqe_statement_plan *planned, const sqe_typed *values)
{
    sqe_compiler *compiler = planned->planner->compiler;
    if (!is_unaffected_by_destroy(planned, values[0]))
        SQE_DECLINE(compiler,
                    "ecs_destroy() could change the rows that are still to be read; write "
                    "DELETE FROM ecs_entities WHERE entity IN (SELECT ...)");
    sqe_ref entity = sqe_typed_as_number(compiler, values[0]).number;
    sqe_operation fit = {.op = SQE_OP_FIT, .type = SQECS_ENTITY};
    sqe_add_result_lane(planned, sqe_graph_add(compiler, fit, (sqe_ref[SQE_MAX_INPUTS]){entity}),
                        (sqe_result_lane){0});
    compiler->plan->kind = SQE_DELETE;
    compiler->plan->target_name = "ecs_entities";
    compiler->plan->calls_destroy = true;
}

/* ---- Rows for the host ---- */

static void plan_delivery(sqe_statement_plan *planned, const sqe_typed *values)
{
    sqe_compiler *compiler = planned->planner->compiler;
    const sqe_statement *statement = planned->statement;
    size_t count = statement->select->results.count;
    for (size_t i = 0; i < count; i++) {
        sqe_typed_require_known_type(compiler, values[i]);
        for (size_t lane = 0; lane < SQE_VALUE_LANES; lane++)
            sqe_add_result_lane(planned, values[i].lanes[lane], (sqe_result_lane){0});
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

/* The operator that packs a real checks it, because a real may be NULL. */
static void plan_packing(sqe_statement_plan *planned, const sqe_typed *values)
{
    sqe_compiler *compiler = planned->planner->compiler;
    const sqe_array_layout *layout = &compiler->host->packing->layout;
    if (layout->fields.count != planned->statement->select->results.count)
        SQE_DECLINE(compiler, "it has more or fewer columns than types");
    for (size_t i = 0; !compiler->stopped && i < layout->fields.count; i++) {
        const sqecs_field *field = &layout->fields.items[i];
        if (field->type == SQECS_BYTES)
            SQE_DECLINE(compiler, "it packs BYTES; numbers and ids are compiled");
        sqe_result_lane lane = {.offset = field->offset};
        sqe_ref ref = sqe_plan_stored_lane(planned->planner, &(sqe_attribute){.field = field},
                                           values[i], &lane.type);
        if (!sqe_type_is_real(lane.type) && !(lane.type == SQECS_ENTITY && values[i].live))
            ref = sqe_graph_add(compiler, (sqe_operation){.op = SQE_OP_FIT, .type = lane.type},
                                (sqe_ref[SQE_MAX_INPUTS]){ref});
        sqe_add_result_lane(planned, ref, lane);
    }
}

/* ---- Any statement ---- */

/* Returns NULL on failure. */
static sqe_collection *collect_result(sqe_statement_plan *planned)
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
    result->collector->packs = compiler->host->packing != NULL;
    compiler->plan->result = result->collector;
    compiler->plan->lanes.items = SQE_KEEP_ITEMS(compiler, &planned->lanes);
    compiler->plan->lanes.count = planned->lanes.count;
    return result;
}

static void plan_rows_of_select(sqe_statement_plan *planned)
{
    const sqe_statement *statement = planned->statement;
    const sqe_typed *values = sqe_plan_select(planned->planner, statement->select,
                                              &planned->pipeline, statement->calls_destroy);
    if (values)
        (statement->kind == SQE_INSERT               ? sqe_plan_insert
         : statement->calls_destroy                  ? plan_destruction
         : planned->planner->compiler->host->packing ? plan_packing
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
                                sqe_may_give_several_rows(statement->select) &&
                                sqe_sets_names(compiler->world, statement);
    size_t most_writes = SQE_PROPERTY_COUNT + (plan->target ? plan->target->parts.count : 0);
    plan->writes.items = sqe_compiler_keep(compiler, most_writes * sizeof(sqe_write_target));
    sqe_planner *planner = sqe_compiler_scratch(compiler, sizeof *planner);
    sqe_graph_start(compiler);
    if (!planner || compiler->stopped)
        return;
    sqe_statement_plan planned = {.planner = planner, .statement = statement};
    *planner = (sqe_planner){.compiler = compiler,
                             .pipeline = &planned.pipeline,
                             .guard = SQE_REF_TRUE,
                             .checks = SQE_REF_TRUE};
    sqe_ref entity = 0;
    if (statement->target && (statement->kind == SQE_UPDATE || statement->kind == SQE_DELETE))
        entity = sqe_plan_update_or_delete(&planned);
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
