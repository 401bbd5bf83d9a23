/* The emitter turns pipelines into passes, which are the instructions that a run executes.
 *
 * A stage is the rows between two operators. A node is computed when it is first needed, in the
 * last stage of its own loop. Take a scan of a, a filter, and a join to b. An expression on a alone
 * is computed after the filter and before the join multiplies the rows. The stage after the join
 * then gathers the results, using each row's number in the earlier stage. */
#ifndef SQE_EMITTER_H
#define SQE_EMITTER_H

#include "native/expression/registers.h"
#include "native/parse/syntax.h"
#include "native/plan/pipeline.h"

typedef struct sqe_stage sqe_stage;

/* A value that a stage already has in a register. */
typedef struct sqe_held {
    enum {
        SQE_HELD_NODE,      /* the node `ref`; any further outputs are in the next registers */
        SQE_HELD_BROADCAST, /* the uniform register `ref`, copied into a lane for each row */
        SQE_HELD_NUMBERS    /* each row's number in the stage `outer` */
    } kind;
    uint32_t ref;
    const sqe_stage *outer;
    sqe_register held;
} sqe_held;

struct sqe_stage {
    sqe_stage *outer; /* NULL for the stage of a prelude */
    const sqe_loop *loop;
    sqe_register parents; /* each row's number in `outer`; 0 in a pass's first stage */
    bool multiplies;      /* the stage is likely to have several rows for each row of `outer` */
    sqe_draft_routine routine;
    SQE_ARRAY(sqe_held) held;
};

/* The arm of a union whose rows are being emitted. */
typedef struct sqe_active_arm {
    const sqe_loop *loop; /* the loop of the union */
    const sqe_pipeline *arm;
    const struct sqe_active_arm *outer;
} sqe_active_arm;

/* The operators still to be emitted: those of `pipeline` from `next` on, and then `rest`. */
typedef struct sqe_continuation {
    const sqe_pipeline *pipeline;
    size_t next;
    const struct sqe_continuation *rest;
} sqe_continuation;

/* Where a pipeline's rows end up. */
typedef struct sqe_sink {
    sqe_collection *collection;
    sqe_stage *outer_rows; /* for a nested collection, the stage of the outer rows */
    sqe_register state;
    /* Used if there is no collection: the entity to update or delete, and an UPDATE's stores. */
    sqe_ref entity;
    sqe_refs stores;
} sqe_sink;

typedef struct sqe_draft_prelude {
    sqe_stage stage;
    SQE_ARRAY(const sqe_collector *) collectors;
    bool reads_names;
} sqe_draft_prelude;

/* The state of emitting one pass. */
typedef struct sqe_emitter {
    sqe_compiler *compiler;
    const sqe_components *reads;
    sqe_register_file file;
    sqe_draft_prelude *prelude; /* the prelude in which uniform nodes are computed */
    const sqe_active_arm *arms;
    sqe_tables read;
    uint32_t depth;
    uint32_t widest;
    bool is_serial;
    bool is_flat;
} sqe_emitter;

/* ---- emit_passes.c ---- */

/* Emits the passes of a collection that is not nested, unless that has been done. */
void sqe_emit_collection(sqe_compiler *compiler, const sqe_components *reads,
                         sqe_collection *collection);

/* Emits the main pass of an UPDATE or a DELETE that writes a page at a time. */
void sqe_emit_writes(sqe_compiler *compiler, const sqe_components *reads,
                     const sqe_pipeline *pipeline, sqe_ref entity, sqe_refs stores);

/* ---- emit_operators.c ---- */

/* Consumes the filters that come next, and appends their masks to `tests`, split at AND. */
void sqe_continuation_take_tests(sqe_compiler *compiler, sqe_continuation *continuation,
                                 sqe_refs *tests);

/* Returns the next operator, or NULL if there is none. */
const sqe_operator *sqe_continuation_peek(sqe_continuation *continuation);

/* Emits the tests, the remaining operators and the sink, for the rows of `stage`. */
void sqe_emit_operators(sqe_emitter *emitter, sqe_stage *stage, sqe_refs tests,
                        sqe_continuation continuation, const sqe_sink *sink);

/* Emits a nested collection. Returns the first of the consecutive registers of its results. */
sqe_register sqe_emit_nested(sqe_emitter *emitter, sqe_stage *stage, sqe_ref node);

/* ---- emit_nodes.c ---- */

/* Returns NULL on failure. */
sqe_stage *sqe_stage_create(sqe_emitter *emitter, sqe_stage *outer, const sqe_loop *loop);

void sqe_stage_hold(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref, sqe_register held);
void sqe_stage_append(sqe_emitter *emitter, sqe_stage *stage, sqe_draft_step step);

/* Emits a node's inputs, and returns a step that computes the node into new registers. The caller
 * appends the step. */
sqe_draft_step sqe_draft_of_node(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref);

/* These return the register that holds the node's value for the stage's rows, and compute it if
 * need be. sqe_emit_broadcast also expands a uniform value to a lane for each row. */
sqe_register sqe_emit_node(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref);
sqe_register sqe_emit_broadcast(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref);

/* Returns the register that maps each row of `stage` to its row number in `outer`, which is the
 * same stage or an enclosing one. */
sqe_register sqe_emit_row_numbers(sqe_emitter *emitter, sqe_stage *stage, const sqe_stage *outer);

/* Returns the SQE_COSTLY and SQE_HEAVY traits of the work still needed to compute the node. */
uint32_t sqe_cost_of_node(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref);

/* Returns the node that an ARM node stands for in the current arm, or any other node unchanged. */
sqe_ref sqe_emitter_resolve(const sqe_emitter *emitter, sqe_ref ref);

/* ---- emit_box.c ---- */

/* Emits what a scan of a grid needs to know before it starts, into virtual registers. `tests` are
 * the filters that follow the scan. */
sqe_cell_scan sqe_emit_box(sqe_emitter *emitter, const sqe_planned_box *box, const sqe_refs *tests);

/* ---- restrictions.c ---- */

typedef SQE_ARRAY(sqe_restriction) sqe_restrictions;

/* Appends restrictions if the test limits the scanned entity, or an indexed field, to a few values.
 * In a scan of a grid, which has a `box`, it must limit all the axes instead.
 * The values are emitted into virtual registers. */
void sqe_restrictions_add(sqe_emitter *emitter, const sqe_planned_box *box, sqe_ref test,
                          sqe_restrictions *found);

#endif
