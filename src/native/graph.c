#include "native/graph.h"

#include <math.h>

enum {
    MAX_GRAPH_NODES = 4096
};

#define OPERATION_INFO(name, kernel, inputs, traits) [SQE_OP_##name] = {inputs, traits},

const sqe_op_info sqe_op_infos[SQE_OP_COUNT] = {SQE_PACKED_OPERATIONS(OPERATION_INFO)
                                                    SQE_SCALAR_OPERATIONS(OPERATION_INFO)};

static bool same_node(const sqe_graph_node *a, const sqe_graph_node *b)
{
    return a->operation.op == b->operation.op && a->operation.detail == b->operation.detail &&
           memcmp(a->in, b->in, sizeof a->in) == 0 && a->operation.width == b->operation.width &&
           a->operation.type == b->operation.type && a->operation.subject == b->operation.subject;
}

sqe_ref sqe_graph_add(sqe_compiler *compiler, sqe_operation operation,
                      const sqe_ref in[SQE_MAX_INPUTS])
{
    if (compiler->nodes.count == MAX_GRAPH_NODES)
        SQE_DECLINE(compiler, "it has more than %d operations; split it into several",
                    MAX_GRAPH_NODES);
    if (compiler->stopped)
        return SQE_REF_NULL;
    sqe_op_info info = sqe_op_infos[operation.op];
    sqe_graph_node node = {operation, {0}, info.traits & SQE_VARYING, false};
    node.operation.width = SQE_MAX(operation.width, 1U);
    for (uint32_t i = 0; i < info.inputs; i++) {
        node.in[i] = in[i];
        node.varies |= compiler->nodes.items[in[i]].varies;
        node.costly |= compiler->nodes.items[in[i]].costly;
    }
    node.costly |= node.varies && (info.traits & SQE_COSTLY);
    for (sqe_ref ref = 0; ref < compiler->nodes.count; ref++)
        if (same_node(&compiler->nodes.items[ref], &node))
            return ref;
    SQE_APPEND(compiler, &compiler->nodes, node);
    return compiler->stopped ? SQE_REF_NULL : (sqe_ref)compiler->nodes.count - 1;
}

sqe_ref sqe_graph_about(sqe_compiler *compiler, sqe_op op, const void *subject, uint64_t detail,
                        sqe_ref input)
{
    return sqe_graph_add(compiler, (sqe_operation){.op = op, .subject = subject, .detail = detail},
                         (sqe_ref[SQE_MAX_INPUTS]){input});
}

static sqe_ref constant_node(sqe_compiler *compiler, uint64_t bits)
{
    return sqe_graph_about(compiler, SQE_OP_CONSTANT, NULL, bits, 0);
}

sqe_ref sqe_graph_number(sqe_compiler *compiler, double number)
{
    uint64_t bits = 0;
    number = isnan(number) ? NAN : number;
    memcpy(&bits, &number, sizeof bits);
    return constant_node(compiler, bits);
}

sqe_ref sqe_graph_text(sqe_compiler *compiler, const sqecs_blob *text)
{
    return text ? constant_node(compiler, (uintptr_t)text) : SQE_REF_NULL;
}

void sqe_graph_start(sqe_compiler *compiler)
{
    sqe_graph_number(compiler, NAN);
    constant_node(compiler, 0);
    constant_node(compiler, UINT64_MAX);
}

sqe_ref sqe_graph_load(sqe_compiler *compiler, sqe_ref rows, sqecs_type type, size_t offset)
{
    return sqe_graph_add(compiler,
                         (sqe_operation){.op = SQE_OP_LOAD, .type = type, .detail = offset},
                         (sqe_ref[SQE_MAX_INPUTS]){rows});
}

sqe_ref sqe_graph_store(sqe_compiler *compiler, sqe_ref value, sqe_ref rows, sqecs_type type,
                        size_t offset)
{
    return sqe_graph_add(compiler,
                         (sqe_operation){.op = SQE_OP_STORE, .type = type, .detail = offset},
                         (sqe_ref[SQE_MAX_INPUTS]){value, rows});
}

sqe_ref sqe_graph_and(sqe_compiler *compiler, sqe_ref a, sqe_ref b)
{
    if (a == SQE_REF_FALSE || b == SQE_REF_TRUE || a == b)
        return a;
    return a == SQE_REF_TRUE || b == SQE_REF_FALSE ? b : SQE_NODE(compiler, SQE_OP_AND, a, b);
}

sqe_ref sqe_graph_or(sqe_compiler *compiler, sqe_ref a, sqe_ref b)
{
    if (a == SQE_REF_TRUE || b == SQE_REF_FALSE || a == b)
        return a;
    return a == SQE_REF_FALSE || b == SQE_REF_TRUE ? b : SQE_NODE(compiler, SQE_OP_OR, a, b);
}

sqe_ref sqe_graph_not(sqe_compiler *compiler, sqe_ref mask)
{
    if (mask == SQE_REF_TRUE || mask == SQE_REF_FALSE)
        return mask == SQE_REF_TRUE ? SQE_REF_FALSE : SQE_REF_TRUE;
    if (sqe_node_is(compiler, mask, SQE_OP_NOT))
        return sqe_node_at(compiler, mask).in[0];
    return SQE_NODE(compiler, SQE_OP_NOT, mask);
}

sqe_ref sqe_graph_pick(sqe_compiler *compiler, sqe_ref mask, sqe_ref then, sqe_ref otherwise)
{
    if (mask == SQE_REF_TRUE || then == otherwise)
        return then;
    if (mask == SQE_REF_FALSE)
        return otherwise;
    if (then == SQE_REF_TRUE && otherwise == SQE_REF_FALSE)
        return mask;
    if (sqe_node_is(compiler, mask, SQE_OP_NOT))
        return SQE_NODE(compiler, SQE_OP_PICK, sqe_node_at(compiler, mask).in[0], otherwise, then);
    return SQE_NODE(compiler, SQE_OP_PICK, mask, then, otherwise);
}

sqe_ref sqe_graph_is_null(sqe_compiler *compiler, sqe_ref value)
{
    if (value == SQE_REF_NULL)
        return SQE_REF_TRUE;
    if (sqe_node_is(compiler, value, SQE_OP_CONSTANT) ||
        sqe_node_is(compiler, value, SQE_OP_ENTITY))
        return SQE_REF_FALSE;
    return SQE_NODE(compiler, SQE_OP_IS_NULL, value);
}

sqe_feed *sqe_plan_add_feed(sqe_compiler *compiler, sqe_feed_kind kind)
{
    sqe_feed *feed = sqe_compiler_keep(compiler, sizeof *feed);
    if (feed) {
        feed->kind = kind;
        feed->next = compiler->plan->feeds;
        compiler->plan->feeds = feed;
    }
    return feed;
}

const sqecs_blob *sqe_plan_add_literal(sqe_compiler *compiler, sqe_value text)
{
    sqe_literal *literal = compiler->plan->literals;
    for (; literal; literal = literal->next)
        if (literal->text->size == text.size &&
            memcmp(literal->text->bytes, text.bytes, text.size) == 0)
            return literal->text;
    literal = sqe_compiler_keep(compiler, sizeof *literal);
    if (!literal ||
        !sqe_compiler_check(compiler, sqe_blob_create(&compiler->world->memory, text.bytes,
                                                      text.size, &literal->text)))
        return NULL;
    literal->next = compiler->plan->literals;
    compiler->plan->literals = literal;
    return literal->text;
}
