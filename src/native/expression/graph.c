#include "native/expression/graph.h"

#include "base/hash.h"

enum {
    MAX_GRAPH_NODES = 8192
};

#define OPERATION_INFO(name, kernel, inputs, traits) [SQE_OP_##name] = {inputs, traits},

const sqe_op_info sqe_op_infos[SQE_OP_COUNT] = {[SQE_OP_OUTPUT] = {1, 0},
                                                SQE_PACKED_OPERATIONS(OPERATION_INFO)
                                                    SQE_SCALAR_OPERATIONS(OPERATION_INFO)
                                                        SQE_OPERATOR_OPERATIONS(OPERATION_INFO)};

bool sqe_loop_contains(const sqe_loop *loop, const sqe_loop *inner)
{
    while (inner && inner != loop)
        inner = inner->outer;
    return inner == loop;
}

sqe_loop *sqe_loop_create(sqe_compiler *compiler, const sqe_loop *outer)
{
    sqe_loop *loop = sqe_compiler_scratch(compiler, sizeof *loop);
    if (loop)
        *loop = (sqe_loop){.outer = outer, .depth = outer ? outer->depth + 1 : 1};
    return loop;
}

static bool same_node(const sqe_graph_node *a, const sqe_graph_node *b)
{
    return a->operation.op == b->operation.op && a->operation.detail == b->operation.detail &&
           memcmp(a->in, b->in, sizeof a->in) == 0 && a->operation.width == b->operation.width &&
           a->operation.type == b->operation.type && a->operation.subject == b->operation.subject &&
           a->loop == b->loop && a->operands.count == b->operands.count &&
           (!a->operands.count ||
            memcmp(a->operands.items, b->operands.items, a->operands.count * sizeof(sqe_ref)) == 0);
}

static void take_input(const sqe_graph *graph, sqe_graph_node *node, sqe_ref input, uint64_t *hash)
{
    node->loop = sqe_loop_inner(node->loop, graph->nodes.items[input].loop);
    node->height = SQE_MAX(node->height, graph->nodes.items[input].height + 1);
    *hash = sqe_hash_word(*hash, input);
}

sqe_ref sqe_graph_insert(sqe_compiler *compiler, sqe_graph_node node)
{
    sqe_graph *graph = compiler->graph;
    if (!compiler->stopped && graph->nodes.count == MAX_GRAPH_NODES)
        SQE_DECLINE(compiler, "it has more than %d operations; split it into several",
                    MAX_GRAPH_NODES);
    if (compiler->stopped)
        return SQE_REF_NULL;
    uint64_t hash = sqe_hash_word(node.operation.op, node.operation.detail);
    node.operation.width = SQE_MAX(node.operation.width, 1U);
    for (uint32_t i = 0; i < SQE_MAX_INPUTS; i++) {
        if (i < sqe_op_infos[node.operation.op].inputs)
            take_input(graph, &node, node.in[i], &hash);
        else
            node.in[i] = 0;
    }
    for (size_t i = 0; i < node.operands.count; i++)
        take_input(graph, &node, node.operands.items[i], &hash);
    sqe_ref *bucket = &graph->buckets[hash % SQE_GRAPH_BUCKETS];
    for (sqe_ref next = *bucket; next; next = graph->nodes.items[next - 1].next_in_bucket)
        if (same_node(&graph->nodes.items[next - 1], &node))
            return next - 1;
    node.next_in_bucket = *bucket;
    SQE_APPEND(compiler, &graph->nodes, node);
    if (compiler->stopped)
        return SQE_REF_NULL;
    *bucket = (sqe_ref)graph->nodes.count;
    return *bucket - 1;
}

sqe_ref sqe_graph_add(sqe_compiler *compiler, sqe_operation operation,
                      const sqe_ref in[SQE_MAX_INPUTS])
{
    return sqe_graph_insert(
        compiler, (sqe_graph_node){.operation = operation, .in = {in[0], in[1], in[2], in[3]}});
}

sqe_ref sqe_graph_add_with(sqe_compiler *compiler, sqe_op op, const void *subject, uint64_t detail,
                           sqe_ref input)
{
    return sqe_graph_add(compiler, (sqe_operation){.op = op, .subject = subject, .detail = detail},
                         (sqe_ref[SQE_MAX_INPUTS]){input});
}

sqe_ref sqe_graph_paged(sqe_compiler *compiler, sqe_op op, const sqe_table *table,
                        const sqe_loop *scan)
{
    return sqe_graph_insert(
        compiler, (sqe_graph_node){.operation = {.op = op, .subject = table}, .loop = scan});
}

static sqe_ref constant_node(sqe_compiler *compiler, uint64_t bits)
{
    return sqe_graph_add_with(compiler, SQE_OP_CONSTANT, NULL, bits, 0);
}

sqe_ref sqe_graph_number(sqe_compiler *compiler, double number)
{
    return constant_node(compiler, sqe_lane_bits(isnan(number) ? NAN : number));
}

sqe_ref sqe_graph_text(sqe_compiler *compiler, const sqecs_blob *text)
{
    return constant_node(compiler, (uintptr_t)text);
}

double sqe_graph_constant(const sqe_compiler *compiler, sqe_ref ref)
{
    return sqe_node_is(compiler, ref, SQE_OP_CONSTANT)
               ? sqe_lane_of_bits(sqe_node_at(compiler, ref).operation.detail)
               : NAN;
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

sqe_ref sqe_graph_load_integer(sqe_compiler *compiler, sqe_ref rows, sqecs_type type, size_t offset)
{
    sqe_operation load = {.op = SQE_OP_LOAD_INTEGER, .type = type, .detail = offset};
    return sqe_graph_add(compiler, load, (sqe_ref[SQE_MAX_INPUTS]){rows});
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

sqe_ref sqe_graph_is_null(sqe_compiler *compiler, sqe_ref real)
{
    if (sqe_node_is(compiler, real, SQE_OP_CONSTANT))
        return isnan(sqe_graph_constant(compiler, real)) ? SQE_REF_TRUE : SQE_REF_FALSE;
    return sqe_node_is(compiler, real, SQE_OP_ENTITY) ? SQE_REF_FALSE
                                                      : SQE_NODE(compiler, SQE_OP_IS_NULL, real);
}

sqe_ref sqe_graph_is_positive(sqe_compiler *compiler, sqe_ref real)
{
    if (sqe_node_is(compiler, real, SQE_OP_CONSTANT))
        return sqe_graph_constant(compiler, real) > 0 ? SQE_REF_TRUE : SQE_REF_FALSE;
    return SQE_NODE(compiler, SQE_OP_LESS, SQE_REF_FALSE, real);
}

sqe_ref sqe_graph_is_whole(sqe_compiler *compiler, sqe_ref real)
{
    return SQE_NODE(compiler, SQE_OP_EQUAL, real, SQE_NODE(compiler, SQE_OP_TRUNC, real));
}

sqe_ref sqe_graph_is_within(sqe_compiler *compiler, sqe_ref real, double limit)
{
    sqe_ref size = SQE_NODE(compiler, SQE_OP_ABS, real);
    return SQE_NODE(compiler, SQE_OP_LESS, size, sqe_graph_number(compiler, limit));
}

sqe_ref sqe_graph_require(sqe_compiler *compiler, sqe_ref value, sqe_ref valid)
{
    return valid == SQE_REF_TRUE ? value : SQE_NODE(compiler, SQE_OP_REQUIRE, value, valid);
}
