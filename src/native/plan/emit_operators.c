/* Emitting a pipeline's operators, each with the rest of the pipeline as its body. */
#include "native/plan/emitter.h"

const sqe_operator *sqe_continuation_peek(sqe_continuation *continuation)
{
    while (continuation->next == continuation->pipeline->operators.count && continuation->rest)
        *continuation = *continuation->rest;
    return continuation->next < continuation->pipeline->operators.count
               ? &continuation->pipeline->operators.items[continuation->next]
               : NULL;
}

static void add_test(sqe_compiler *compiler, sqe_refs *tests, sqe_ref mask)
{
    size_t first = tests->count;
    SQE_APPEND(compiler, tests, mask);
    for (size_t i = first; !compiler->stopped && i < tests->count;) {
        sqe_graph_node test = sqe_node_at(compiler, tests->items[i]);
        if (test.operation.op != SQE_OP_AND || tests->count > SQE_NATIVE_MAX_DEPTH) {
            i++;
            continue;
        }
        tests->items[i] = test.in[0];
        SQE_APPEND(compiler, tests, test.in[1]);
    }
}

void sqe_continuation_take_tests(sqe_compiler *compiler, sqe_continuation *continuation,
                                 sqe_refs *tests)
{
    for (const sqe_operator *next;
         (next = sqe_continuation_peek(continuation)) && next->kind == SQE_OPERATOR_FILTER;
         continuation->next++)
        add_test(compiler, tests, next->ref);
}

/* Emits the rest of the pipeline into the new stage `body`, and appends the step with that body. */
static void emit_with_body(sqe_emitter *emitter, sqe_stage *stage, sqe_stage *body,
                           sqe_draft_step step, sqe_refs tests, sqe_continuation continuation,
                           const sqe_sink *sink)
{
    if (!body || emitter->compiler->stopped)
        return;
    body->parents = step.outputs.items[0];
    step.body = &body->routine;
    sqe_emit_operators(emitter, body, tests, continuation, sink);
    sqe_stage_append(emitter, stage, step);
}

/* ---- Filters ---- */

/* Removes the tests that need no more costly work, and returns their AND. */
static sqe_ref take_cheap_tests(sqe_emitter *emitter, sqe_stage *stage, sqe_refs *tests)
{
    sqe_ref mask = SQE_REF_TRUE;
    sqe_refs left = {0};
    for (size_t i = 0; i < tests->count; i++) {
        if (sqe_cost_of_node(emitter, stage, tests->items[i]))
            SQE_APPEND(emitter->compiler, &left, tests->items[i]);
        else
            mask = sqe_graph_and(emitter->compiler, mask, tests->items[i]);
    }
    *tests = left;
    return mask;
}

static sqe_ref least_costly_test(sqe_emitter *emitter, sqe_stage *stage, const sqe_refs *tests)
{
    for (size_t i = 0; i < tests->count; i++)
        if (!(sqe_cost_of_node(emitter, stage, tests->items[i]) & SQE_HEAVY))
            return tests->items[i];
    return tests->items[0];
}

/* Emits one filter for all the cheap tests. If there are none, it evaluates one costly test, and
 * filters by that and by any others that have become cheap as a result. */
static void emit_filter(sqe_emitter *emitter, sqe_stage *stage, sqe_refs tests,
                        sqe_continuation continuation, const sqe_sink *sink)
{
    size_t count = tests.count;
    sqe_ref mask = take_cheap_tests(emitter, stage, &tests);
    if (tests.count == count) {
        sqe_emit_node(emitter, stage, least_costly_test(emitter, stage, &tests));
        mask = take_cheap_tests(emitter, stage, &tests);
    }
    sqe_draft_step step = {.operation.op = SQE_OP_FILTER,
                           .in = {sqe_emit_node(emitter, stage, mask)},
                           .label = "filters"};
    sqe_register parents = sqe_register_create(&emitter->file, SQE_REGISTER_VARYING);
    SQE_APPEND(emitter->compiler, &step.outputs, parents);
    emit_with_body(emitter, stage, sqe_stage_create(emitter, stage, stage->loop), step, tests,
                   continuation, sink);
}

/* ---- Joins and unions ---- */

static void emit_join(sqe_emitter *emitter, sqe_stage *stage, const sqe_operator *join,
                      sqe_continuation continuation, const sqe_sink *sink)
{
    sqe_draft_step step = sqe_draft_of_node(emitter, stage, join->ref);
    sqe_stage *body = sqe_stage_create(emitter, stage, join->loop);
    if (!body)
        return;
    if (step.operation.op == SQE_OP_RANGES && sink->state &&
        sink->collection->collector->wants_one_row) {
        step.operation.subject = sink->collection->collector;
        step.state = sink->state;
        step.in[2] = sqe_emit_row_numbers(emitter, stage, sink->outer_rows);
    }
    if (step.operation.op == SQE_OP_SEARCH && sink->collection)
        step.operation.detail =
            sqe_collection_ignores_order(emitter->compiler, sink->collection, join->ref);
    body->multiplies =
        step.operation.op != SQE_OP_RANGES || !sqe_register_varies(&emitter->file, step.in[1]);
    sqe_stage_hold(emitter, body, join->ref, step.outputs.items[0]);
    emit_with_body(emitter, stage, body, step, (sqe_refs){0}, continuation, sink);
}

static void emit_union(sqe_emitter *emitter, sqe_stage *stage, const sqe_operator *all,
                       sqe_continuation continuation, const sqe_sink *sink)
{
    for (size_t i = 0; i < all->arms.count; i++) {
        sqe_active_arm active = {all->loop, all->arms.items[i], emitter->arms};
        emitter->arms = &active;
        sqe_emit_operators(emitter, stage, (sqe_refs){0},
                           (sqe_continuation){active.arm, 0, &continuation}, sink);
        emitter->arms = active.outer;
    }
}

/* ---- Sinks ---- */

static void emit_collect(sqe_emitter *emitter, sqe_stage *stage, const sqe_sink *sink)
{
    const sqe_collection *collection = sink->collection;
    sqe_draft_step step = {.operation = {.op = SQE_OP_COLLECT, .subject = collection->collector},
                           .state = sink->state};
    for (size_t i = 0; i < collection->lanes.count; i++) {
        sqe_ref lane = collection->lanes.items[i];
        sqe_register operand = lane != SQE_NO_LANE ? sqe_emit_broadcast(emitter, stage, lane)
                               : i == 0 && sink->state
                                   ? sqe_emit_row_numbers(emitter, stage, sink->outer_rows)
                                   : 0;
        SQE_APPEND(emitter->compiler, &step.operands, operand);
    }
    sqe_stage_append(emitter, stage, step);
}

/* Stores are emitted in the last stage, wherever their values come from. They are not fused after a
 * join, whose batches have no room for several lanes in each row. */
static void emit_stores(sqe_emitter *emitter, sqe_stage *stage, const sqe_sink *sink)
{
    sqe_compiler *compiler = emitter->compiler;
    sqe_refs stores = sink->stores;
    emitter->is_flat = !stage->parents;
    if (stage->loop == sqe_loop_of(compiler, sink->entity))
        sqe_fuse_stores(compiler, &stores);
    for (size_t i = 0; i < stores.count; i++)
        sqe_stage_append(emitter, stage, sqe_draft_of_node(emitter, stage, stores.items[i]));
    if (!emitter->is_flat)
        sqe_stage_append(emitter, stage,
                         (sqe_draft_step){.operation.op = SQE_OP_CHOOSE,
                                          .in = {sqe_emit_node(emitter, stage, sink->entity)}});
}

void sqe_emit_operators(sqe_emitter *emitter, sqe_stage *stage, sqe_refs tests,
                        sqe_continuation continuation, const sqe_sink *sink)
{
    if (!sqe_compiler_enter(emitter->compiler))
        return;
    sqe_continuation_take_tests(emitter->compiler, &continuation, &tests);
    const sqe_operator *next = sqe_continuation_peek(&continuation);
    sqe_continuation after = {continuation.pipeline, continuation.next + 1, continuation.rest};
    if (tests.count)
        emit_filter(emitter, stage, tests, continuation, sink);
    else if (next)
        (next->kind == SQE_OPERATOR_UNION ? emit_union : emit_join)(emitter, stage, next, after,
                                                                    sink);
    else
        (sink->collection ? emit_collect : emit_stores)(emitter, stage, sink);
    sqe_compiler_leave(emitter->compiler);
}

sqe_register sqe_emit_nested(sqe_emitter *emitter, sqe_stage *stage, sqe_ref node)
{
    sqe_compiler *compiler = emitter->compiler;
    sqe_collection *collection = (sqe_collection *)sqe_node_at(compiler, node).operation.subject;
    if (!collection)
        return 0;
    if (!collection->is_complete)
        sqe_collection_complete(compiler, collection);
    sqe_sink sink = {
        collection, stage, sqe_register_create(&emitter->file, SQE_REGISTER_STATE), 0, {0}};
    sqe_draft_step begin = {
        .operation = {.op = SQE_OP_BEGIN_COLLECTING, .subject = collection->collector},
        .state = sink.state};
    sqe_draft_step end = begin;
    end.operation.op = SQE_OP_END_COLLECTING;
    for (size_t i = 0; i < 2; i++) {
        sqe_register output = sqe_register_create(&emitter->file, SQE_REGISTER_VARYING);
        SQE_APPEND(compiler, &end.outputs, output);
    }
    sqe_stage_hold(emitter, stage, node, sink.state);
    sqe_stage_append(emitter, stage, begin);
    sqe_emit_operators(emitter, stage, (sqe_refs){0},
                       (sqe_continuation){&collection->pipeline, 0, NULL}, &sink);
    sqe_stage_append(emitter, stage, end);
    return sink.state;
}
