#include "native/plan/pipeline.h"

void sqe_tables_add(sqe_compiler *compiler, sqe_tables *tables, const sqe_table *table)
{
    for (size_t i = 0; i < tables->count; i++)
        if (tables->items[i] == table)
            return;
    SQE_APPEND(compiler, tables, table);
}

void sqe_pipeline_filter(sqe_compiler *compiler, sqe_pipeline *pipeline, sqe_ref mask)
{
    if (mask != SQE_REF_TRUE)
        SQE_APPEND(compiler, &pipeline->operators,
                   ((sqe_operator){.kind = SQE_OPERATOR_FILTER, .ref = mask}));
}

sqe_ref sqe_pipeline_mask(sqe_compiler *compiler, const sqe_pipeline *filters)
{
    sqe_ref mask = SQE_REF_TRUE;
    for (size_t i = 0; i < filters->operators.count; i++)
        mask = sqe_graph_and(compiler, mask, filters->operators.items[i].ref);
    return mask;
}

const sqe_loop *sqe_pipeline_scan(sqe_compiler *compiler, sqe_pipeline *pipeline,
                                  const sqe_table *table, const sqe_component *component)
{
    sqe_loop *loop = sqe_loop_create(compiler, NULL);
    if (!loop)
        return NULL;
    loop->skips_hidden = component && sqe_component_is_keyed(component);
    sqe_operator scan = {.kind = SQE_OPERATOR_SCAN, .loop = loop, .table = table};
    scan.event = component && component->kind == SQECS_KIND_EVENT ? component : NULL;
    SQE_APPEND(compiler, &pipeline->operators, scan);
    pipeline->estimate = (sqe_estimate){0};
    SQE_APPEND(compiler, &pipeline->estimate.drivers, table);
    return pipeline->loop = loop;
}

sqe_ref sqe_pipeline_join(sqe_compiler *compiler, sqe_pipeline *pipeline, sqe_graph_node node)
{
    node.loop = pipeline->loop = sqe_loop_create(compiler, pipeline->loop);
    sqe_ref ref = sqe_graph_insert(compiler, node);
    SQE_APPEND(compiler, &pipeline->operators,
               ((sqe_operator){.kind = SQE_OPERATOR_JOIN, .loop = node.loop, .ref = ref}));
    pipeline->estimate.is_unknown |=
        pipeline->estimate.drivers.count == 0 && pipeline->estimate.cells == 0;
    return ref;
}

sqe_row_locator sqe_pipeline_ranges(sqe_compiler *compiler, sqe_pipeline *pipeline, sqe_ref first,
                                    sqe_ref count, bool is_outer, const char *label)
{
    sqe_graph_node node = {.operation = {.op = SQE_OP_RANGES, .detail = is_outer},
                           .in = {first, count},
                           .label = label};
    sqe_ref ranges = sqe_pipeline_join(compiler, pipeline, node);
    return (sqe_row_locator){.position = sqe_graph_output(compiler, ranges, 1),
                             .present =
                                 is_outer ? sqe_graph_output(compiler, ranges, 2) : SQE_REF_TRUE};
}

void sqe_pipeline_ensure_loop(sqe_compiler *compiler, sqe_pipeline *pipeline)
{
    sqe_estimate estimate = pipeline->estimate;
    if (pipeline->loop == pipeline->context)
        sqe_pipeline_ranges(compiler, pipeline, SQE_REF_FALSE, sqe_graph_number(compiler, 1), false,
                            NULL);
    pipeline->estimate = estimate;
}

void sqe_pipeline_continue(sqe_compiler *compiler, sqe_pipeline *pipeline, const sqe_pipeline *next)
{
    for (size_t i = 0; i < next->operators.count; i++)
        SQE_APPEND(compiler, &pipeline->operators, next->operators.items[i]);
    pipeline->loop = next->loop;
    pipeline->estimate = next->estimate;
}

void sqe_pipeline_add_join_key(sqe_compiler *compiler, sqe_pipeline *build_side,
                               sqe_typed build_key, sqe_typed probe_key, sqe_key_lanes keys[2])
{
    sqe_pipeline_filter(compiler, build_side, sqe_typed_is_not_null(compiler, build_key));
    sqe_typed_equality_keys(compiler, build_key, probe_key, &keys[0]);
    sqe_typed_equality_keys(compiler, probe_key, build_key, &keys[1]);
}
