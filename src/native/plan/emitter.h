/* From pipelines to passes.
 *
 * A stage is the rows between two operators. A node is computed when something first needs it: in
 * the last stage of its own loop, so after that loop's filters and before any join multiplies its
 * rows. A later stage gathers it from there. */
#ifndef SQE_EMITTER_H
#define SQE_EMITTER_H

#include "native/expression/registers.h"
#include "native/parse/syntax.h"
#include "native/plan/pipeline.h"

typedef struct sqe_stage sqe_stage;

/* What a stage has in registers. */
typedef struct sqe_held {
    enum {
        SQE_HELD_NODE,   /* the node `ref`; its other outputs have the next registers */
        SQE_HELD_SPREAD, /* the uniform register `ref`, in a lane for each row */
        SQE_HELD_NUMBERS /* each row's number in the stage `outer` */
    } kind;
    uint32_t ref;
    const sqe_stage *outer;
    sqe_register held;
} sqe_held;

struct sqe_stage {
    sqe_stage *outer; /* NULL for a prelude's */
    const sqe_loop *loop;
    sqe_register parents; /* each row's number in `outer`; 0 in a pass's first stage */
    bool multiplies;      /* it is likely to have several rows for each of those */
    sqe_draft_routine routine;
    SQE_ARRAY(sqe_held) held;
};

/* The arm of a union whose rows are being emitted. */
typedef struct sqe_active_arm {
    const sqe_loop *loop; /* the union's */
    const sqe_pipeline *arm;
    const struct sqe_active_arm *outer;
} sqe_active_arm;

/* The operators that are still to be emitted: those of `pipeline` from `next` on, and then `rest`.
 */
typedef struct sqe_remainder {
    const sqe_pipeline *pipeline;
    size_t next;
    const struct sqe_remainder *rest;
} sqe_remainder;

/* Where a pipeline's rows end up. */
typedef struct sqe_sink {
    sqe_collection *collection;
    sqe_stage *outer_rows; /* of a nested one */
    sqe_register state;
    /* With no collection, the rows of these entities are chosen, and these stores are made. */
    sqe_ref entity;
    sqe_refs stores;
} sqe_sink;

typedef struct sqe_draft_prelude {
    sqe_stage stage;
    SQE_ARRAY(const sqe_collector *) collectors;
    bool reads_names;
} sqe_draft_prelude;

/* One pass. */
typedef struct sqe_emitter {
    sqe_compiler *compiler;
    const sqe_components *reads;
    sqe_register_file file;
    sqe_draft_prelude *prelude; /* that takes the uniform nodes */
    const sqe_active_arm *arms;
    sqe_tables read;
    uint32_t depth;
    uint32_t widest;
    bool is_serial;
    bool is_flat;
} sqe_emitter;

/* ---- emit_passes.c ---- */

/* Makes the passes of a collection at the root, unless it has them. */
void sqe_emit_collection(sqe_compiler *compiler, const sqe_components *reads,
                         sqe_collection *collection);

/* Makes the plan's own pass, of an UPDATE or a DELETE. */
void sqe_emit_writes(sqe_compiler *compiler, const sqe_components *reads,
                     const sqe_pipeline *pipeline, sqe_ref entity, sqe_refs stores);

/* ---- emit_operators.c ---- */

/* Takes the filters that come next, and appends their masks, split at AND. */
void sqe_remainder_take_tests(sqe_compiler *compiler, sqe_remainder *remainder, sqe_refs *tests);

/* The operator that comes next, or NULL. */
const sqe_operator *sqe_remainder_peek(sqe_remainder *remainder);

/* Emits the tests, the remainder and the sink, for the stage's rows. */
void sqe_emit_operators(sqe_emitter *emitter, sqe_stage *stage, sqe_refs tests,
                        sqe_remainder remainder, const sqe_sink *sink);

/* Gives the first of the registers of a nested collection's results. */
sqe_register sqe_emit_nested(sqe_emitter *emitter, sqe_stage *stage, sqe_ref node);

/* ---- emit_nodes.c ---- */

/* NULL on failure. */
sqe_stage *sqe_stage_create(sqe_emitter *emitter, sqe_stage *outer, const sqe_loop *loop);

void sqe_stage_hold(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref, sqe_register held);
void sqe_stage_append(sqe_emitter *emitter, sqe_stage *stage, sqe_draft_step step);

/* The step for a node, whose inputs are made ready in the stage, with new registers as its outputs.
 */
sqe_draft_step sqe_draft_of_node(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref);

/* The register that has the node's value for the stage's rows. The second is never a uniform one.
 */
sqe_register sqe_emit_node(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref);
sqe_register sqe_emit_spread(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref);

/* The register that has, for each of the stage's rows, its number in that one or one around it. */
sqe_register sqe_emit_row_numbers(sqe_emitter *emitter, sqe_stage *stage, const sqe_stage *outer);

/* SQE_COSTLY and SQE_HEAVY, as far as the node needs such work that is not yet done. */
uint32_t sqe_cost_of_node(sqe_emitter *emitter, sqe_stage *stage, sqe_ref ref);

/* The node that an ARM stands for; any other is itself. */
sqe_ref sqe_emitter_resolve(const sqe_emitter *emitter, sqe_ref ref);

/* ---- restrictions.c ---- */

typedef SQE_ARRAY(sqe_restriction) sqe_restrictions;

/* If the test says that a scan's entity, or an indexed field of it, has one of a few values,
 * appends that. Their registers are computed, and are still only numbers. */
void sqe_restrictions_add(sqe_emitter *emitter, sqe_ref test, sqe_restrictions *found);

#endif
