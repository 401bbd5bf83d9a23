/* Emitting the nodes of the graph in the stages where they belong. */
#include "native/plan/emitter.h"

enum {
    MAX_EMITTED_DEPTH = 700,
    /* A test that has more nodes to compute than this counts as costly. */
    MAX_CHEAP_NODES = 200
};

sqe_stage *sqe_stage_create(sqe_emitter *emitter, sqe_stage *outer, const sqe_loop *loop)
{
    sqe_stage *stage = sqe_compiler_scratch(emitter->compiler, sizeof *stage);
    if (stage)
        *stage = (sqe_stage){.outer = outer, .loop = loop};
    return emitter->compiler->stopped ? NULL : stage;
}

static sqe_register held_in(const sqe_stage *stage, sqe_held wanted)
{
    for (size_t i = stage->held.count; i-- > 0;) {
        const sqe_held *held = &stage->held.items[i];
        if (held->ref == wanted.ref && held->kind == wanted.kind && held->outer == wanted.outer)
            return held->held;
    }
    return 0;
}

void sqe_stage_hold(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref, sqe_register held)
{
    SQE_APPEND(emitter->compiler, &stage->held, ((sqe_held){SQE_HELD_NODE, ref, NULL, held}));
}

void sqe_stage_append(sqe_emitter *emitter, sqe_stage *stage, sqe_draft_step step)
{
    sqe_compiler *compiler = emitter->compiler;
    uint32_t traits = sqe_op_infos[step.operation.op].traits;
    step.operation.width = SQE_MAX(step.operation.width, 1U);
    emitter->widest = SQE_MAX(emitter->widest, step.operation.width);
    emitter->is_serial |= stage->outer && (traits & SQE_SERIAL);
    compiler->plan->is_mixed |=
        step.operation.op == SQE_OP_HOST_CALL || step.operation.op == SQE_OP_HOST_ROWS;
    if (++compiler->work > 2 * SQE_NATIVE_MAX_WORK)
        SQE_DECLINE(compiler, "it is too long or too deeply nested; split it into several");
    SQE_APPEND(compiler, &stage->routine.steps, step);
}

/* Appends a step with one output, and records that the stage holds it as `held`. */
static sqe_register append_held(sqe_emitter *emitter, sqe_stage *stage, sqe_draft_step step,
                                sqe_held held)
{
    held.held = sqe_register_create(&emitter->file, SQE_REGISTER_VARYING);
    SQE_APPEND(emitter->compiler, &step.outputs, held.held);
    sqe_stage_append(emitter, stage, step);
    SQE_APPEND(emitter->compiler, &stage->held, held);
    return held.held;
}

/* Returns the stage through which to gather a value from `outer` into `stage`. That is the one just
 * before the last join that multiplies the rows, where there are still few to gather. Returns
 * `otherwise` if no such join lies between them. */
static sqe_stage *intermediate_stage(const sqe_stage *stage, const sqe_stage *outer,
                                     sqe_stage *otherwise)
{
    for (; stage->outer != outer; stage = stage->outer)
        if (stage->multiplies)
            return stage->outer;
    return otherwise;
}

sqe_register sqe_emit_row_numbers(sqe_emitter *emitter, sqe_stage *stage, const sqe_stage *outer)
{
    sqe_held wanted = {.kind = SQE_HELD_NUMBERS, .outer = outer};
    sqe_register held = stage->outer == outer ? stage->parents : held_in(stage, wanted);
    if (held || emitter->compiler->stopped)
        return held;
    sqe_draft_step step = {.operation.op = SQE_OP_ROW_NUMBERS};
    if (stage != outer) {
        sqe_stage *between = intermediate_stage(stage, outer, stage->outer);
        step.operation = (sqe_operation){.op = SQE_OP_GATHER, .detail = true};
        step.in[0] = sqe_emit_row_numbers(emitter, between, outer);
        step.in[1] = sqe_emit_row_numbers(emitter, stage, between);
    }
    return append_held(emitter, stage, step, wanted);
}

sqe_ref sqe_emitter_resolve(const sqe_emitter *emitter, sqe_ref ref)
{
    for (const sqe_active_arm *active = emitter->arms;
         active && sqe_node_is(emitter->compiler, ref, SQE_OP_ARM);) {
        sqe_graph_node node = sqe_node_at(emitter->compiler, ref);
        if (node.loop == active->loop)
            ref = active->arm->arm_lanes.items[node.operation.detail];
        active = node.loop == active->loop ? emitter->arms : active->outer;
    }
    return ref;
}

/* Returns the last stage of the loop, among `stage` and those that enclose it. A union's loop
 * stands for that of its current arm. */
static sqe_stage *stage_of_loop(sqe_emitter *emitter, sqe_stage *stage, const sqe_loop *loop)
{
    if (!loop)
        return &emitter->prelude->stage;
    for (const sqe_active_arm *active = emitter->arms; active;) {
        bool stands_for_arm = loop == active->loop;
        loop = stands_for_arm ? active->arm->loop : loop;
        active = stands_for_arm ? emitter->arms : active->outer;
    }
    while (stage && stage->loop != loop)
        stage = stage->outer;
    if (!stage)
        SQE_DECLINE(emitter->compiler,
                    "a subquery uses an outer aggregate in a way that is not compiled");
    return stage;
}

/* Returns the nearest stage that already holds the node, from `stage` outwards, or NULL. */
static sqe_stage *stage_holding(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref)
{
    if (!sqe_loop_of(emitter->compiler, ref))
        stage = &emitter->prelude->stage;
    while (stage && !held_in(stage, (sqe_held){.kind = SQE_HELD_NODE, .ref = ref}))
        stage = stage->outer;
    return stage;
}

static size_t output_count_of(const sqe_graph_node *node)
{
    const sqe_host_query *query = node->operation.subject;
    switch (node->operation.op) {
    case SQE_OP_RANGES:
        return 2 + (size_t)node->operation.detail;
    case SQE_OP_QUEUE:
    case SQE_OP_INDEX_JOIN:
    case SQE_OP_CHANGES:
    case SQE_OP_PROBE:
        return 2;
    case SQE_OP_SEARCH:
    case SQE_OP_COLLECTED:
        return 3;
    case SQE_OP_ANCESTORS:
    case SQE_OP_TREE:
    case SQE_OP_OVERLAPS:
        return 4;
    case SQE_OP_HOST_ROWS:
        return 1 + query->columns.count * SQE_VALUE_LANES;
    case SQE_OP_HOST_CALL:
        return SQE_VALUE_LANES;
    default:
        return !(sqe_op_infos[node->operation.op].traits & SQE_NO_RESULT);
    }
}

/* The deepest input is emitted first, so that the others don't occupy registers meanwhile. */
static void emit_inputs(sqe_emitter *emitter, sqe_stage *stage, const sqe_graph_node *node,
                        sqe_draft_step *step)
{
    uint32_t count = sqe_op_infos[node->operation.op].inputs;
    bool broadcasts = sqe_op_infos[node->operation.op].traits & SQE_BROADCAST_INPUT;
    uint32_t highest = 0;
    for (uint32_t i = 1; i < count; i++)
        if (sqe_node_at(emitter->compiler, node->in[i]).height >
            sqe_node_at(emitter->compiler, node->in[highest]).height)
            highest = i;
    for (uint32_t i = 0; i < count; i++)
        step->in[(highest + i) % count] = (broadcasts ? sqe_emit_broadcast : sqe_emit_node)(
            emitter, stage, node->in[(highest + i) % count]);
    for (size_t i = 0; i < node->operands.count; i++) {
        sqe_register operand = sqe_emit_broadcast(emitter, stage, node->operands.items[i]);
        SQE_APPEND(emitter->compiler, &step->operands, operand);
    }
}

sqe_draft_step sqe_draft_of_node(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref)
{
    sqe_graph_node node = sqe_node_at(emitter->compiler, ref);
    sqe_draft_step step = {.operation = node.operation, .label = node.label};
    emit_inputs(emitter, stage, &node, &step);
    if (node.operation.op == SQE_OP_NEW_ROWS && stage->parents)
        step.in[1] = sqe_emit_node(
            emitter, stage, sqe_graph_paged(emitter->compiler, SQE_OP_ENTITY, NULL, node.loop));
    if (sqe_op_infos[node.operation.op].traits & SQE_HAS_STATE)
        step.state = sqe_register_create(&emitter->file, SQE_REGISTER_STATE);
    for (size_t i = output_count_of(&node); i > 0; i--) {
        sqe_register output = sqe_register_create(
            &emitter->file, stage->outer ? SQE_REGISTER_VARYING : SQE_REGISTER_UNIFORM);
        SQE_APPEND(emitter->compiler, &step.outputs, output);
    }
    return step;
}

static void note_needs(sqe_emitter *emitter, sqe_draft_step *step)
{
    sqe_compiler *compiler = emitter->compiler;
    const void *subject = step->operation.subject;
    emitter->prelude->reads_names |= step->operation.op == SQE_OP_NAMED;
    if (step->operation.op == SQE_OP_COLLECTED) {
        sqe_collection *collection = (sqe_collection *)subject;
        sqe_emit_collection(compiler, emitter->reads, collection);
        step->operation.subject = collection->collector;
        SQE_APPEND(compiler, &emitter->prelude->collectors, collection->collector);
    }
    if (step->operation.op == SQE_OP_ROWS)
        sqe_tables_add(compiler, &emitter->read, subject);
}

/* Computes a node that no stage holds yet, in the stage `*holder`. A node that reads a page is
 * computed in the scan's first stage instead, and `*holder` is set to that. */
static sqe_register compute_node(sqe_emitter *emitter, sqe_stage **holder, sqe_ref ref)
{
    sqe_graph_node node = sqe_node_at(emitter->compiler, ref);
    if (node.operation.op == SQE_OP_COLLECTED && node.loop)
        return sqe_emit_nested(emitter, *holder, ref);
    while ((sqe_op_infos[node.operation.op].traits & SQE_PAGED) && (*holder)->parents)
        *holder = (*holder)->outer;
    sqe_draft_step step = sqe_draft_of_node(emitter, *holder, ref);
    note_needs(emitter, &step);
    sqe_stage_append(emitter, *holder, step);
    sqe_register first = step.outputs.count ? step.outputs.items[0] : 0;
    sqe_stage_hold(emitter, *holder, ref, first);
    return first;
}

static sqe_register emit_resolved(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref)
{
    sqe_graph_node node = sqe_node_at(emitter->compiler, ref);
    sqe_held wanted = {.kind = SQE_HELD_NODE, .ref = ref};
    sqe_stage *holder = stage_holding(emitter, stage, ref);
    uint32_t output = 0;
    if (!holder && node.operation.op == SQE_OP_OUTPUT) {
        output = (uint32_t)node.operation.detail;
        ref = node.in[0];
        holder = stage_holding(emitter, stage, ref);
    }
    sqe_register held = holder ? held_in(holder, (sqe_held){.kind = SQE_HELD_NODE, .ref = ref}) : 0;
    if (!holder && (holder = stage_of_loop(emitter, stage, node.loop)))
        held = compute_node(emitter, &holder, ref);
    if (emitter->compiler->stopped)
        return 0;
    held += output;
    if (holder == stage || !sqe_register_varies(&emitter->file, held))
        return held;
    sqe_stage *between = intermediate_stage(stage, holder, holder);
    if (between != holder)
        held = emit_resolved(emitter, between, wanted.ref);
    bool gives_rows = sqe_op_infos[node.operation.op].traits & SQE_GIVES_ROWS;
    sqe_draft_step gather = {.operation.op = gives_rows ? SQE_OP_GATHER_ROWS : SQE_OP_GATHER,
                             .in = {held, sqe_emit_row_numbers(emitter, stage, between)}};
    return append_held(emitter, stage, gather, wanted);
}

sqe_register sqe_emit_node(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref)
{
    if (emitter->depth == MAX_EMITTED_DEPTH)
        SQE_DECLINE(emitter->compiler,
                    "it is too long or too deeply nested; split it into several");
    if (emitter->compiler->stopped)
        return 0;
    emitter->depth++;
    sqe_register held = emit_resolved(emitter, stage, sqe_emitter_resolve(emitter, ref));
    emitter->depth--;
    return held;
}

sqe_register sqe_emit_broadcast(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref)
{
    sqe_register held = sqe_emit_node(emitter, stage, ref);
    if (!held || !stage->outer || sqe_register_varies(&emitter->file, held))
        return held;
    sqe_held wanted = {.kind = SQE_HELD_BROADCAST, .ref = held};
    sqe_register broadcast = held_in(stage, wanted);
    return broadcast
               ? broadcast
               : append_held(emitter, stage,
                             (sqe_draft_step){.operation.op = SQE_OP_COPY, .in = {held}}, wanted);
}

static uint32_t cost_within(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref, int *budget)
{
    ref = sqe_emitter_resolve(emitter, ref);
    sqe_graph_node node = sqe_node_at(emitter->compiler, ref);
    if (!node.loop || stage_holding(emitter, stage, ref))
        return 0;
    if (--*budget < 0)
        return SQE_COSTLY;
    uint32_t cost = sqe_op_infos[node.operation.op].traits & (SQE_COSTLY | SQE_HEAVY);
    for (uint32_t i = 0; i < sqe_op_infos[node.operation.op].inputs; i++)
        cost |= cost_within(emitter, stage, node.in[i], budget);
    for (size_t i = 0; i < node.operands.count; i++)
        cost |= cost_within(emitter, stage, node.operands.items[i], budget);
    return cost;
}

uint32_t sqe_cost_of_node(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref)
{
    int budget = MAX_CHEAP_NODES;
    return cost_within(emitter, stage, ref, &budget);
}
