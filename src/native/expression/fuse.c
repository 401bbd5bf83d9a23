/* Fusing stores. "x = x + dx * :dt, y = y + dy * :dt" does the same to adjacent fields, so it runs
 * as one expression that is two lanes wide. If those fields are the whole row, the rows are
 * processed as one flat array. */
#include "native/expression/graph.h"

enum {
    MAX_FUSED_WIDTH = 8,
    MAX_FUSED_NODES = 64 /* the most nodes in a fused expression, which also limits the recursion */
};

static bool touches_field(sqe_op op)
{
    return op == SQE_OP_LOAD || op == SQE_OP_STORE;
}

/* Returns whether `other` is the same expression as `first`, on fields `shift` places further
 * on. */
static bool is_shifted_copy(const sqe_compiler *compiler, sqe_ref first, sqe_ref other,
                            size_t shift, int *budget)
{
    const sqe_graph_node *a = &compiler->graph->nodes.items[first];
    const sqe_graph_node *b = &compiler->graph->nodes.items[other];
    if (!a->loop)
        return first == other;
    sqe_operation operation = a->operation;
    if (--*budget < 0 || operation.op != b->operation.op || operation.type != b->operation.type ||
        operation.subject != b->operation.subject)
        return false;
    uint32_t inputs = sqe_op_infos[operation.op].inputs;
    if (touches_field(operation.op)) {
        inputs--;
        if (a->in[inputs] != b->in[inputs])
            return false;
        operation.detail += shift * sqe_type_describe(operation.type)->size;
    } else if (!(sqe_op_infos[operation.op].traits & SQE_LANEWISE)) {
        return false;
    }
    for (uint32_t i = 0; i < inputs; i++)
        if (!is_shifted_copy(compiler, a->in[i], b->in[i], shift, budget))
            return false;
    return operation.detail == b->operation.detail;
}

static sqe_ref widened(sqe_compiler *compiler, sqe_ref ref, uint32_t width)
{
    sqe_graph_node node = sqe_node_at(compiler, ref);
    if (!node.loop)
        return ref;
    uint32_t inputs = sqe_op_infos[node.operation.op].inputs - touches_field(node.operation.op);
    for (uint32_t i = 0; i < inputs; i++)
        node.in[i] = widened(compiler, node.in[i], width);
    node.operation.width = width;
    return sqe_graph_add(compiler, node.operation, node.in);
}

/* Removes from `stores` a shifted copy of `first`. Returns false if there is none. */
static bool take_neighbour(const sqe_compiler *compiler, sqe_refs *stores, sqe_ref first,
                           size_t shift)
{
    for (size_t i = 0; i < stores->count; i++) {
        int budget = MAX_FUSED_NODES;
        if (is_shifted_copy(compiler, first, stores->items[i], shift, &budget)) {
            stores->items[i] = stores->items[--stores->count];
            return true;
        }
    }
    return false;
}

static sqe_ref take_lowest(const sqe_compiler *compiler, sqe_refs *stores)
{
    size_t lowest = 0;
    for (size_t i = 1; i < stores->count; i++)
        if (sqe_node_at(compiler, stores->items[i]).operation.detail <
            sqe_node_at(compiler, stores->items[lowest]).operation.detail)
            lowest = i;
    sqe_ref store = stores->items[lowest];
    stores->items[lowest] = stores->items[--stores->count];
    return store;
}

static bool is_float_load(sqe_graph_node node)
{
    return node.operation.op == SQE_OP_LOAD && node.operation.type == SQECS_FLOAT32 &&
           node.loop != NULL;
}

/* Turns "field = field + other * uniform" on FLOAT32 into one MULTIPLY_ADD_STORE, which needs no
 * temporary registers. Returns any other store unchanged. */
static sqe_ref try_fuse_advance(sqe_compiler *compiler, sqe_ref ref)
{
    sqe_graph_node store = sqe_node_at(compiler, ref);
    sqe_graph_node sum = sqe_node_at(compiler, store.in[0]);
    sqe_graph_node rate = sqe_node_at(compiler, sum.in[0]);
    sqe_graph_node start = sqe_node_at(compiler, sum.in[2]);
    if (store.operation.type != SQECS_FLOAT32 || sum.operation.op != SQE_OP_MULTIPLY_ADD ||
        !is_float_load(rate) || !is_float_load(start) || sqe_node_at(compiler, sum.in[1]).loop ||
        start.operation.detail != store.operation.detail)
        return ref;
    store.operation.op = SQE_OP_MULTIPLY_ADD_STORE;
    store.operation.detail |= rate.operation.detail << 32;
    return sqe_graph_add(
        compiler, store.operation,
        (sqe_ref[SQE_MAX_INPUTS]){start.in[0], rate.in[0], sum.in[1], store.in[1]});
}

void sqe_fuse_stores(sqe_compiler *compiler, sqe_refs *stores)
{
    sqe_refs fused = {0};
    while (stores->count && !compiler->stopped) {
        sqe_ref store = take_lowest(compiler, stores);
        uint32_t width = 1;
        while (width < MAX_FUSED_WIDTH && take_neighbour(compiler, stores, store, width))
            width++;
        store = try_fuse_advance(compiler, width > 1 ? widened(compiler, store, width) : store);
        SQE_APPEND(compiler, &fused, store);
    }
    *stores = fused;
}
