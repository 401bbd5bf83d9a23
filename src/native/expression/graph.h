/* The graph of vector operations. Inserting a node that already exists returns the existing one,
 * which eliminates common subexpressions. A node says what is computed, not where: it has a value
 * for each row of its loop, and of every loop nested in that one. */
#ifndef SQE_GRAPH_H
#define SQE_GRAPH_H

#include "native/common/compiler.h"
#include "native/operators/program.h"

/* The index of a node in the graph. */
typedef uint32_t sqe_ref;
typedef SQE_ARRAY(sqe_ref) sqe_refs;

/* A level of the nested loops: the rows that a scan or a join produces. A node whose loop is NULL
 * is uniform, which means that it has the same value in every row. */
typedef struct sqe_loop {
    const struct sqe_loop *outer;
    uint32_t depth;
    bool skips_hidden; /* the loop is a scan that skips hidden entities */
} sqe_loop;

typedef struct sqe_graph_node {
    sqe_operation operation;
    sqe_ref in[SQE_MAX_INPUTS];
    sqe_refs operands;
    const sqe_loop *loop; /* the innermost of the node's own loop and those of its inputs */
    const char *label;

    uint32_t height; /* the length of the longest path down through its inputs */
    sqe_ref next_in_bucket;
} sqe_graph_node;

enum {
    SQE_GRAPH_BUCKETS = 256
};

struct sqe_graph {
    SQE_ARRAY(sqe_graph_node) nodes;
    /* A hash table of chains; each link is a node's index + 1. */
    sqe_ref buckets[SQE_GRAPH_BUCKETS];
};

/* The constants that every graph starts with. Once the compiler has stopped, inserting any node
 * returns SQE_REF_NULL. */
enum {
    SQE_REF_NULL,
    SQE_REF_FALSE, /* also the number 0, and the absence of text */
    SQE_REF_TRUE
};

typedef struct sqe_op_info {
    uint32_t inputs;
    uint32_t traits;
} sqe_op_info;

extern const sqe_op_info sqe_op_infos[SQE_OP_COUNT];

void sqe_graph_start(sqe_compiler *compiler);

/* Returns a copy of the node, because adding a node may move the others. */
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

/* Returns whether `loop` is `inner` or encloses it. */
bool sqe_loop_contains(const sqe_loop *loop, const sqe_loop *inner);

/* Returns NULL on failure. */
sqe_loop *sqe_loop_create(sqe_compiler *compiler, const sqe_loop *outer);

/* Returns the equal node that exists, or else adds `node`. The caller fills in the members up to
 * `label`. A width of 0 means 1. */
sqe_ref sqe_graph_insert(sqe_compiler *compiler, sqe_graph_node node);

sqe_ref sqe_graph_add(sqe_compiler *compiler, sqe_operation operation,
                      const sqe_ref in[SQE_MAX_INPUTS]);

/* Adds a node, as in SQE_NODE(compiler, SQE_OP_ADD, a, b). */
#define SQE_NODE(compiler, code, ...) \
    sqe_graph_add(compiler, (sqe_operation){.op = (code)}, (sqe_ref[SQE_MAX_INPUTS]){__VA_ARGS__})

/* Like SQE_NODE, but also sets the operation's `detail`. */
#define SQE_NODE_WITH(compiler, code, what, ...)                             \
    sqe_graph_add(compiler, (sqe_operation){.op = (code), .detail = (what)}, \
                  (sqe_ref[SQE_MAX_INPUTS]){__VA_ARGS__})

/* Adds an operation that has a subject or a detail, and at most one input. */
sqe_ref sqe_graph_add_with(sqe_compiler *compiler, sqe_op op, const void *subject, uint64_t detail,
                           sqe_ref input);

/* Adds an operation that reads the slots of a scan's current page. */
sqe_ref sqe_graph_paged(sqe_compiler *compiler, sqe_op op, const sqe_table *table,
                        const sqe_loop *scan);

static inline sqe_ref sqe_graph_output(sqe_compiler *compiler, sqe_ref node, size_t output)
{
    return sqe_graph_add_with(compiler, SQE_OP_OUTPUT, NULL, output, node);
}

sqe_ref sqe_graph_number(sqe_compiler *compiler, double number);
sqe_ref sqe_graph_text(sqe_compiler *compiler, const sqecs_blob *text);

/* Returns the value of a constant node, or NaN for any other node. */
double sqe_graph_constant(const sqe_compiler *compiler, sqe_ref ref);

sqe_ref sqe_graph_load(sqe_compiler *compiler, sqe_ref rows, sqecs_type type, size_t offset);
sqe_ref sqe_graph_load_integer(sqe_compiler *compiler, sqe_ref rows, sqecs_type type,
                               size_t offset);

/* These simplify the result where an input is constant. */
sqe_ref sqe_graph_and(sqe_compiler *compiler, sqe_ref a, sqe_ref b);
sqe_ref sqe_graph_or(sqe_compiler *compiler, sqe_ref a, sqe_ref b);
sqe_ref sqe_graph_not(sqe_compiler *compiler, sqe_ref mask);
sqe_ref sqe_graph_pick(sqe_compiler *compiler, sqe_ref mask, sqe_ref then, sqe_ref otherwise);
sqe_ref sqe_graph_is_null(sqe_compiler *compiler, sqe_ref real);
sqe_ref sqe_graph_is_positive(sqe_compiler *compiler, sqe_ref real);

sqe_ref sqe_graph_is_whole(sqe_compiler *compiler, sqe_ref real);

/* Returns the mask of the rows in which abs(real) < limit. */
sqe_ref sqe_graph_is_within(sqe_compiler *compiler, sqe_ref real, double limit);

/* Returns `value` with a check, which hands the statement back to SQLite if any row is outside the
 * mask `valid`. */
sqe_ref sqe_graph_require(sqe_compiler *compiler, sqe_ref value, sqe_ref valid);

/* ---- fuse.c ---- */

/* Merges stores that apply the same expression to adjacent fields, and picks fused kernels. */
void sqe_fuse_stores(sqe_compiler *compiler, sqe_refs *stores);

#endif
