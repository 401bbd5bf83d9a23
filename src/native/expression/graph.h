/* The graph of vector operations. Equal nodes are one node. A node says what is computed, and not
 * where: it has a value for each row of its loop, and of every loop within that. */
#ifndef SQE_GRAPH_H
#define SQE_GRAPH_H

#include "native/common/compiler.h"
#include "native/operators/program.h"

/* A node of the graph. */
typedef uint32_t sqe_ref;
typedef SQE_ARRAY(sqe_ref) sqe_refs;

/* The rows that a scan or a join makes. NULL stands for the one row of what is uniform. */
typedef struct sqe_loop {
    const struct sqe_loop *outer;
    uint32_t depth;
    bool hides; /* it is a scan that passes over hidden entities */
} sqe_loop;

typedef struct sqe_graph_node {
    sqe_operation operation;
    sqe_ref in[SQE_MAX_INPUTS];
    sqe_refs operands;
    const sqe_loop *loop; /* the innermost of its own and its inputs' */
    const char *label;

    uint32_t height; /* the longest way down through its inputs */
    sqe_ref next_alike;
} sqe_graph_node;

enum {
    SQE_GRAPH_BUCKETS = 256
};

struct sqe_graph {
    SQE_ARRAY(sqe_graph_node) nodes;
    sqe_ref buckets[SQE_GRAPH_BUCKETS]; /* by hash, the last such node + 1 */
};

/* The nodes that every graph starts with. A stopped compiler gives the first for everything. */
enum {
    SQE_REF_NULL,
    SQE_REF_FALSE, /* also the number 0, and no text */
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
    const sqe_graph *graph = compiler->graph;
    return ref < graph->nodes.count ? graph->nodes.items[ref] : (sqe_graph_node){0};
}

static inline bool sqe_node_is(const sqe_compiler *compiler, sqe_ref ref, sqe_op op)
{
    const sqe_graph *graph = compiler->graph;
    return ref < graph->nodes.count && graph->nodes.items[ref].operation.op == op;
}

static inline const sqe_loop *sqe_loop_of(const sqe_compiler *compiler, sqe_ref ref)
{
    return sqe_node_at(compiler, ref).loop;
}

static inline const sqe_loop *sqe_loop_inner(const sqe_loop *a, const sqe_loop *b)
{
    return !a || (b && b->depth > a->depth) ? b : a;
}

/* Whether `loop` is `inner`, or lies around it. */
bool sqe_loop_contains(const sqe_loop *loop, const sqe_loop *inner);

/* NULL on failure. */
sqe_loop *sqe_loop_create(sqe_compiler *compiler, const sqe_loop *outer);

/* Takes the node's first five members. A width of 0 stands for 1. Unused inputs are 0. */
sqe_ref sqe_graph_insert(sqe_compiler *compiler, sqe_graph_node node);

sqe_ref sqe_graph_add(sqe_compiler *compiler, sqe_operation operation,
                      const sqe_ref in[SQE_MAX_INPUTS]);

/* SQE_NODE(compiler, SQE_OP_ADD, a, b) */
#define SQE_NODE(compiler, code, ...) \
    sqe_graph_add(compiler, (sqe_operation){.op = (code)}, (sqe_ref[SQE_MAX_INPUTS]){__VA_ARGS__})

/* The same with a detail. */
#define SQE_NODE_WITH(compiler, code, what, ...)                             \
    sqe_graph_add(compiler, (sqe_operation){.op = (code), .detail = (what)}, \
                  (sqe_ref[SQE_MAX_INPUTS]){__VA_ARGS__})

/* An operation with a subject or a detail, and at most one input. */
sqe_ref sqe_graph_about(sqe_compiler *compiler, sqe_op op, const void *subject, uint64_t detail,
                        sqe_ref input);

/* An operation on the slots of a scan. */
sqe_ref sqe_graph_paged(sqe_compiler *compiler, sqe_op op, const sqe_table *table,
                        const sqe_loop *scan);

static inline sqe_ref sqe_graph_output(sqe_compiler *compiler, sqe_ref node, size_t output)
{
    return sqe_graph_about(compiler, SQE_OP_OUTPUT, NULL, output, node);
}

sqe_ref sqe_graph_number(sqe_compiler *compiler, double number);
sqe_ref sqe_graph_text(sqe_compiler *compiler, const sqecs_blob *text);

/* NaN unless the node is a constant. */
double sqe_graph_constant(const sqe_compiler *compiler, sqe_ref ref);

sqe_ref sqe_graph_load(sqe_compiler *compiler, sqe_ref rows, sqecs_type type, size_t offset);
sqe_ref sqe_graph_load_integer(sqe_compiler *compiler, sqe_ref rows, sqecs_type type,
                               size_t offset);

/* These leave out what constant masks make needless. */
sqe_ref sqe_graph_and(sqe_compiler *compiler, sqe_ref a, sqe_ref b);
sqe_ref sqe_graph_or(sqe_compiler *compiler, sqe_ref a, sqe_ref b);
sqe_ref sqe_graph_not(sqe_compiler *compiler, sqe_ref mask);
sqe_ref sqe_graph_pick(sqe_compiler *compiler, sqe_ref mask, sqe_ref then, sqe_ref otherwise);
sqe_ref sqe_graph_is_null(sqe_compiler *compiler, sqe_ref real);
sqe_ref sqe_graph_is_positive(sqe_compiler *compiler, sqe_ref real);

sqe_ref sqe_graph_is_whole(sqe_compiler *compiler, sqe_ref real);

/* The mask of the reals that are nearer to 0 than `limit`. */
sqe_ref sqe_graph_is_within(sqe_compiler *compiler, sqe_ref real, double limit);

/* Gives `value`, but hands the statement back if a row is outside the mask `valid`. */
sqe_ref sqe_graph_require(sqe_compiler *compiler, sqe_ref value, sqe_ref valid);

/* ---- fuse.c ---- */

/* Joins the stores that do the same to neighbouring fields, and picks fused kernels. */
void sqe_fuse_stores(sqe_compiler *compiler, sqe_refs *stores);

#endif
