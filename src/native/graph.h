/* The graph of vector operations. Equal nodes are one node, and each comes after its inputs. */
#ifndef SQE_GRAPH_H
#define SQE_GRAPH_H

#include "native/compiler.h"
#include "native/plan.h"

struct sqe_graph_node {
    sqe_operation operation;
    sqe_ref in[SQE_MAX_INPUTS];
    bool varies; /* from row to row */
    bool costly; /* it or something that it needs */
};

typedef SQE_ARRAY(sqe_ref) sqe_refs;

/* The nodes that every graph starts with. A stopped compiler gives the first for everything. */
enum {
    SQE_REF_NULL,
    SQE_REF_FALSE, /* also the number 0 */
    SQE_REF_TRUE
};

typedef struct sqe_op_info {
    uint32_t inputs;
    uint32_t traits;
} sqe_op_info;

extern const sqe_op_info sqe_op_infos[SQE_OP_COUNT];

void sqe_graph_start(sqe_compiler *compiler);

/* Adding a node moves the others, so this gives a copy. */
static inline sqe_graph_node sqe_node_at(const sqe_compiler *compiler, sqe_ref ref)
{
    return ref < compiler->nodes.count ? compiler->nodes.items[ref] : (sqe_graph_node){0};
}

static inline bool sqe_node_is(const sqe_compiler *compiler, sqe_ref ref, sqe_op op)
{
    return ref < compiler->nodes.count && compiler->nodes.items[ref].operation.op == op;
}

/* A width of 0 stands for 1. Unused inputs are 0. */
sqe_ref sqe_graph_add(sqe_compiler *compiler, sqe_operation operation,
                      const sqe_ref in[SQE_MAX_INPUTS]);

/* SQE_NODE(compiler, SQE_OP_ADD, a, b) */
#define SQE_NODE(compiler, code, ...) \
    sqe_graph_add(compiler, (sqe_operation){.op = (code)}, (sqe_ref[SQE_MAX_INPUTS]){__VA_ARGS__})

/* An operation with a subject or a detail, and at most one input. */
sqe_ref sqe_graph_about(sqe_compiler *compiler, sqe_op op, const void *subject, uint64_t detail,
                        sqe_ref input);

sqe_ref sqe_graph_number(sqe_compiler *compiler, double number);
sqe_ref sqe_graph_text(sqe_compiler *compiler, const sqecs_blob *text);
sqe_ref sqe_graph_load(sqe_compiler *compiler, sqe_ref rows, sqecs_type type, size_t offset);
sqe_ref sqe_graph_store(sqe_compiler *compiler, sqe_ref value, sqe_ref rows, sqecs_type type,
                        size_t offset);

/* These leave out what constant masks make needless. */
sqe_ref sqe_graph_and(sqe_compiler *compiler, sqe_ref a, sqe_ref b);
sqe_ref sqe_graph_or(sqe_compiler *compiler, sqe_ref a, sqe_ref b);
sqe_ref sqe_graph_not(sqe_compiler *compiler, sqe_ref mask);
sqe_ref sqe_graph_pick(sqe_compiler *compiler, sqe_ref mask, sqe_ref then, sqe_ref otherwise);
sqe_ref sqe_graph_is_null(sqe_compiler *compiler, sqe_ref value);

/* NULL on failure. */
sqe_feed *sqe_plan_add_feed(sqe_compiler *compiler, sqe_feed_kind kind);

/* A blob that lasts as long as the plan. NULL on failure. */
const sqecs_blob *sqe_plan_add_literal(sqe_compiler *compiler, sqe_value text);

/* ---- fuse.c ---- */

/* Joins the stores that do the same to neighbouring fields, and picks fused kernels. */
void sqe_fuse_stores(sqe_compiler *compiler, sqe_refs *stores);

/* ---- emit.c ---- */

/* Fills in the rest of a pass that has its driver: it runs `stores` where `condition` holds. */
void sqe_emit_pass(sqe_compiler *compiler, sqe_pass *pass, sqe_ref condition,
                   const sqe_refs *stores);

#endif
