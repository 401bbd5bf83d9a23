/* Recognising the tests that let a scan look up its few rows instead of reading every page. */
#include "native/plan/emitter.h"

#include "world/index.h"

enum {
    MAX_RESTRICTING_VALUES = 64
};

/* Returns whether the node is the scanned entity or an indexed field. For a field, it records the
 * index in `restriction`. */
static bool read_restricted(const sqe_emitter *emitter, sqe_ref ref, sqe_restriction *restriction)
{
    sqe_graph_node load = sqe_node_at(emitter->compiler, sqe_emitter_resolve(emitter, ref));
    sqe_graph_node rows = sqe_node_at(emitter->compiler, load.in[0]);
    if (load.operation.op != SQE_OP_LOAD || rows.operation.op != SQE_OP_ROWS)
        return load.operation.op == SQE_OP_ENTITY;
    for (size_t c = 0; c < emitter->reads->count; c++) {
        sqe_component *component = emitter->reads->items[c];
        for (uint32_t i = 0;
             rows.operation.subject == &component->rows && i < component->index_count; i++) {
            if (component->indexes[i].field->offset != load.operation.detail)
                continue;
            restriction->component = component;
            restriction->index = &component->indexes[i];
            restriction->is_text = load.operation.type == SQECS_TEXT;
            return true;
        }
    }
    return false;
}

/* If the test is "this PROBE found a match", returns the PROBE, and otherwise some other node. */
static sqe_graph_node probe_of_test(const sqe_compiler *compiler, sqe_graph_node test)
{
    sqe_graph_node count = sqe_node_at(compiler, test.in[1]);
    bool is_count = test.operation.op == SQE_OP_LESS && test.in[0] == SQE_REF_FALSE &&
                    count.operation.op == SQE_OP_OUTPUT && count.operation.detail == 1;
    return is_count ? sqe_node_at(compiler, count.in[0]) : test;
}

/* Returns whether the PROBE's keys include every coordinate of the scanned cell. */
static bool read_probed_axes(sqe_compiler *compiler, const sqe_planned_box *box, sqe_refs keys,
                             sqe_restriction *restriction)
{
    restriction->grid = box->grid->grid;
    for (size_t axis = 0; axis < restriction->grid->dimensions; axis++) {
        sqe_ref wanted = SQE_NODE(compiler, SQE_OP_KEY, box->coordinates[axis]);
        uint32_t *column = &restriction->key_of_axis[axis];
        while (*column < keys.count && keys.items[*column] != wanted)
            ++*column;
        if (*column == keys.count)
            return false;
    }
    return true;
}

/* Returns whether the test is a restriction. Its `value` is still a virtual register. */
static bool read_restriction(sqe_emitter *emitter, const sqe_planned_box *box, sqe_graph_node test,
                             sqe_restriction *restriction)
{
    sqe_compiler *compiler = emitter->compiler;
    sqe_graph_node node = probe_of_test(compiler, test);
    if (node.operation.op == SQE_OP_PROBE) {
        sqe_graph_node key = sqe_node_at(compiler, node.operands.items[0]);
        restriction->keys = node.operation.subject;
        sqe_emit_node(emitter, &emitter->prelude->stage, node.in[0]);
        if (box)
            return read_probed_axes(compiler, box, node.operands, restriction);
        return node.operands.count == 1 &&
               read_restricted(emitter,
                               key.operation.op == SQE_OP_KEY ? key.in[0] : node.operands.items[0],
                               restriction);
    }
    if (box)
        return false;
    if (node.operation.op == SQE_OP_FOUND) {
        sqe_graph_node find = sqe_node_at(compiler, node.in[0]);
        restriction->entities = find.operation.subject;
        return find.operation.op == SQE_OP_FIND && !(find.operation.detail & SQE_FIND_INDEX) &&
               read_restricted(emitter, find.in[0], restriction);
    }
    size_t side = !sqe_loop_of(compiler, node.in[0]);
    if ((node.operation.op != SQE_OP_EQUAL && node.operation.op != SQE_OP_TEXT_EQUAL) ||
        sqe_loop_of(compiler, node.in[!side]) ||
        !read_restricted(emitter, node.in[side], restriction))
        return false;
    restriction->value = sqe_emit_node(emitter, &emitter->prelude->stage, node.in[!side]);
    return true;
}

static bool add_alternatives(sqe_emitter *emitter, const sqe_planned_box *box, sqe_ref ref,
                             sqe_restrictions *found, int *budget)
{
    sqe_graph_node test = sqe_node_at(emitter->compiler, ref);
    sqe_restriction restriction = {.has_alternative = true};
    if (--*budget < 0)
        return false;
    if (test.operation.op == SQE_OP_OR)
        return add_alternatives(emitter, box, test.in[0], found, budget) &&
               add_alternatives(emitter, box, test.in[1], found, budget);
    if (!read_restriction(emitter, box, test, &restriction))
        return false;
    SQE_APPEND(emitter->compiler, found, restriction);
    return !emitter->compiler->stopped;
}

void sqe_restrictions_add(sqe_emitter *emitter, const sqe_planned_box *box, sqe_ref test,
                          sqe_restrictions *found)
{
    size_t before = found->count;
    int budget = 2 * MAX_RESTRICTING_VALUES;
    if (add_alternatives(emitter, box, test, found, &budget))
        found->items[found->count - 1].has_alternative = false;
    else
        found->count = before;
}
