/* Setting up a scan of a grid. All cells that were never written are alike, so a test on a cell's
 * fields is tried once on the defaults. If it fails there, only the written cells are scanned. */
#include "native/plan/emitter.h"

enum {
    MAX_NODES_ON_DEFAULTS = 64
};

static bool depends_only_on_inputs(sqe_op op)
{
    return (sqe_op_infos[op].traits & SQE_LANEWISE) || op == SQE_OP_LOAD ||
           op == SQE_OP_LOAD_INTEGER || op == SQE_OP_TEXT_EQUAL || op == SQE_OP_TEXT_LESS ||
           op == SQE_OP_FIND || op == SQE_OP_FOUND;
}

/* Replaces `*ref` with the uniform node that it would be if the scanned cell held the defaults.
 * Returns false if there is none, as when it uses an axis. */
static bool apply_to_defaults(sqe_emitter *emitter, sqe_ref *ref, int *budget)
{
    sqe_compiler *compiler = emitter->compiler;
    *ref = sqe_emitter_resolve(emitter, *ref);
    sqe_graph_node node = sqe_node_at(compiler, *ref);
    if (!node.loop)
        return true;
    if (node.operation.op == SQE_OP_ROWS)
        node.operation.op = SQE_OP_SINGLE_ROW;
    else if (--*budget < 0 || !depends_only_on_inputs(node.operation.op))
        return false;
    for (uint32_t i = 0; i < sqe_op_infos[node.operation.op].inputs; i++)
        if (!apply_to_defaults(emitter, &node.in[i], budget))
            return false;
    *ref = sqe_graph_add(compiler, node.operation, node.in);
    return true;
}

sqe_cell_scan sqe_emit_box(sqe_emitter *emitter, const sqe_planned_box *box, const sqe_refs *tests)
{
    sqe_stage *setup = &emitter->prelude->stage;
    sqe_cell_scan scan = {.grid = box->grid};
    for (size_t axis = 0; axis < box->grid->grid->dimensions; axis++) {
        scan.low[axis] = sqe_emit_node(emitter, setup, box->low[axis]);
        scan.high[axis] = sqe_emit_node(emitter, setup, box->high[axis]);
    }
    sqe_ref passes = box->written_only ? SQE_REF_FALSE : SQE_REF_TRUE;
    for (size_t i = 0; i < tests->count; i++) {
        sqe_ref test = tests->items[i];
        if (apply_to_defaults(emitter, &test, &(int){MAX_NODES_ON_DEFAULTS}))
            passes = sqe_graph_and(emitter->compiler, passes, test);
    }
    scan.takes_unwritten = sqe_emit_node(emitter, setup, passes);
    return scan;
}
