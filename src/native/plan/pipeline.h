/* The relational plan: pipelines of operators over the graph of expressions, each of which ends in
 * a collection or in the statement's writes. */
#ifndef SQE_PIPELINE_H
#define SQE_PIPELINE_H

#include "native/expression/typed.h"

typedef struct sqe_pipeline sqe_pipeline;
typedef SQE_ARRAY(const sqe_table *) sqe_tables;

typedef enum sqe_operator_kind {
    SQE_OPERATOR_SCAN,   /* of `table`; only the first at the root */
    SQE_OPERATOR_FILTER, /* by the mask `ref` */
    SQE_OPERATOR_JOIN,   /* the node `ref` makes any number of rows of each */
    SQE_OPERATOR_UNION   /* the rows of each of `arms` in turn */
} sqe_operator_kind;

typedef struct sqe_operator {
    sqe_operator_kind kind;
    const sqe_loop *loop; /* that it starts */
    sqe_ref ref;
    const sqe_table *table;
    const sqe_component *event;
    SQE_ARRAY(sqe_pipeline *) arms;
} sqe_operator;

/* What bounds the number of rows at some point, as far as that is known. */
typedef struct sqe_estimate {
    sqe_tables drivers; /* no more than any of these has; with none, there is one row */
    bool is_unknown;
    bool is_filtered;
} sqe_estimate;

struct sqe_pipeline {
    const sqe_loop *context; /* it runs for each row of this loop */
    const sqe_loop *loop;    /* the one that it has reached */
    SQE_ARRAY(sqe_operator) operators;
    sqe_estimate estimate;
    sqe_estimate context_estimate;
    sqe_refs arm_lanes; /* if it is an arm: what the union's ARM nodes stand for */
};

/* Among the lanes of a collection: one that no expression fills. */
#define SQE_NO_LANE UINT32_MAX

typedef SQE_ARRAY(sqe_key) sqe_key_list;

typedef struct sqe_planned_accumulator {
    sqe_accumulation kind;
    uint32_t lane, column;
    sqe_key_list keys;
    SQE_ARRAY(sqe_carried_lane) carried;
} sqe_planned_accumulator;

/* A collector while it is planned. Columns are added as later expressions ask for them. */
typedef struct sqe_collection {
    sqe_collector *collector;
    sqe_pipeline pipeline;
    sqe_refs lanes;
    sqe_key_list keys, order, index;
    SQE_ARRAY(sqe_planned_accumulator) accumulators;
    SQE_ARRAY(sqe_window_column) window;
    sqe_key_lanes bare_order; /* a group's bare columns are those of its first row in this order */
    sqe_ref buffer, first, count;
    bool is_complete;
} sqe_collection;

/* The way from the rows that a collection took to those that are read from it. */
typedef struct sqe_passage {
    sqe_collection *collection;
    sqe_ref position;
    sqe_ref present; /* the mask of the rows whose position has one */
} sqe_passage;

/* ---- pipeline.c ---- */

/* Appends the table, unless it is there. */
void sqe_tables_add(sqe_compiler *compiler, sqe_tables *tables, const sqe_table *table);

void sqe_pipeline_filter(sqe_compiler *compiler, sqe_pipeline *pipeline, sqe_ref mask);

/* Gives the scan's loop. */
const sqe_loop *sqe_pipeline_scan(sqe_compiler *compiler, sqe_pipeline *pipeline,
                                  const sqe_table *table, const sqe_component *component);

/* Gives the node, whose outputs from 1 on are the new rows' own. */
sqe_ref sqe_pipeline_join(sqe_compiler *compiler, sqe_pipeline *pipeline, sqe_graph_node node);

/* Joins each row to `count` positions from `first` on. An outer join also gives the mask of the
 * rows that had any. The passage has no collection. */
sqe_passage sqe_pipeline_ranges(sqe_compiler *compiler, sqe_pipeline *pipeline, sqe_ref first,
                                sqe_ref count, bool is_outer, const char *label);

/* Gives the pipeline a loop of its own, of one row for each, unless it has one. */
void sqe_pipeline_give_loop(sqe_compiler *compiler, sqe_pipeline *pipeline);

/* Moves over the operators of `next`, which runs for the rows that `pipeline` has reached. */
void sqe_pipeline_continue(sqe_compiler *compiler, sqe_pipeline *pipeline,
                           const sqe_pipeline *next);

/* ---- collection.c ---- */

/* Ends the pipeline in a collection, and leaves it empty. NULL on failure. With `keys`, which may
 * be an empty list, the collection aggregates by them. */
sqe_collection *sqe_collect(sqe_compiler *compiler, sqe_pipeline *pipeline,
                            const sqe_key_lanes *keys, const char *label);

/* The number of the lane that has the node, which is added if need be. */
uint32_t sqe_collection_lane(sqe_compiler *compiler, sqe_collection *collection, sqe_ref ref);
void sqe_collection_add_keys(sqe_compiler *compiler, sqe_collection *collection,
                             const sqe_key_lanes *lanes, sqe_key_list *keys);

/* The accumulator of that kind, lane and keys, which is added if need be. NULL on failure. */
sqe_planned_accumulator *sqe_collection_accumulator(sqe_compiler *compiler,
                                                    sqe_collection *collection,
                                                    sqe_accumulation kind, sqe_ref lane,
                                                    const sqe_key_lanes *keys);

/* Has the pipeline, which runs within the collection's context, go on with the collection's rows.
 */
sqe_passage sqe_collection_read(sqe_compiler *compiler, sqe_collection *collection,
                                sqe_pipeline *pipeline);

/* Looks up the keys in its index or its groups. Output 0 is the first position, 1 the count. */
sqe_ref sqe_collection_probe(sqe_compiler *compiler, const sqe_collection *collection,
                             const sqe_key_lanes *keys);

sqe_ref sqe_passage_column(sqe_compiler *compiler, sqe_passage passage, uint32_t column);

/* The mask of the groups in which a count, of that kind and lane, is not 0. */
sqe_ref sqe_passage_counts_any(sqe_compiler *compiler, sqe_passage passage, sqe_accumulation kind,
                               sqe_ref lane);

/* For a collection that aggregates without keys: the mask of the outer rows that gave it any. */
sqe_ref sqe_passage_has_row(sqe_compiler *compiler, sqe_passage passage,
                            const sqe_key_lanes *order);

/* A value of the rows that the collection took, for those that are read from it. From a group it is
 * that of the first row in `order`; the second function takes that of its bare columns. */
sqe_typed sqe_carry_first(sqe_compiler *compiler, sqe_passage passage, const sqe_key_lanes *order,
                          sqe_typed value);
sqe_typed sqe_carry(sqe_compiler *compiler, sqe_passage passage, sqe_typed value);

/* Whether its result is the same in whatever order a search gives the neighbours of one row. */
bool sqe_collection_ignores_order(sqe_compiler *compiler, const sqe_collection *collection,
                                  sqe_ref search);

/* Fills in the collector's lists. Nothing is added afterwards. */
void sqe_collection_complete(sqe_compiler *compiler, sqe_collection *collection);

#endif
