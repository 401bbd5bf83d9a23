/* The relational plan. A pipeline is a list of operators whose expressions are nodes of the graph.
 * It ends in the statement's writes, or in a collection, which materialises its rows to sort, group
 * or hash them. A pipeline or collection is at the root if it runs once in a run, and nested if it
 * runs for each row of an outer loop. */
#ifndef SQE_PIPELINE_H
#define SQE_PIPELINE_H

#include "native/expression/typed.h"

typedef struct sqe_pipeline sqe_pipeline;
typedef SQE_ARRAY(const sqe_table *) sqe_tables;

typedef enum sqe_operator_kind {
    SQE_OPERATOR_SCAN,   /* scans `table`; only as the first operator of a root pipeline */
    SQE_OPERATOR_FILTER, /* keeps the rows of the mask `ref` */
    SQE_OPERATOR_JOIN,   /* the node `ref` produces any number of rows from each row */
    SQE_OPERATOR_UNION   /* produces the rows of each of `arms` in turn */
} sqe_operator_kind;

/* The cells that a scan of a grid visits. The bounds are uniform, and included. */
typedef struct sqe_planned_box {
    const sqe_component *grid;
    sqe_ref low[SQE_GRID_AXES], high[SQE_GRID_AXES];
    sqe_ref coordinates[SQE_GRID_AXES]; /* of the scanned cell */
    bool written_only;
} sqe_planned_box;

typedef struct sqe_operator {
    sqe_operator_kind kind;
    const sqe_loop *loop; /* the loop that the operator starts */
    sqe_ref ref;
    const sqe_table *table;
    const sqe_component *event;
    const sqe_planned_box *box; /* for a scan of a grid */
    SQE_ARRAY(sqe_pipeline *) arms;
} sqe_operator;

/* A rough estimate of the number of rows at some point of a pipeline. */
typedef struct sqe_estimate {
    /* The smallest of these tables sets the estimate. With none, it is one row, or `cells` after a
     * scan of a grid. */
    sqe_tables drivers;
    double cells;
    bool is_unknown;
    bool is_filtered;
} sqe_estimate;

struct sqe_pipeline {
    const sqe_loop *context; /* the pipeline runs for each row of this loop; NULL at the root */
    const sqe_loop *loop;    /* the innermost loop so far */
    SQE_ARRAY(sqe_operator) operators;
    sqe_estimate estimate;
    sqe_estimate context_estimate;
    sqe_refs arm_lanes; /* for an arm of a union, the node that each ARM node stands for */
};

/* Marks a lane of a collection that no expression fills. */
#define SQE_NO_LANE UINT32_MAX

typedef SQE_ARRAY(sqe_key) sqe_key_list;

typedef struct sqe_planned_accumulator {
    sqe_accumulation kind;
    uint32_t lane, column;
    sqe_key_list keys;
    SQE_ARRAY(sqe_carried_lane) carried;
} sqe_planned_accumulator;

/* A collector that is still being planned. Columns are added as later expressions ask for them. */
typedef struct sqe_collection {
    sqe_collector *collector;
    sqe_pipeline pipeline;
    sqe_refs lanes;
    sqe_key_list keys, order, index;
    SQE_ARRAY(sqe_planned_accumulator) accumulators;
    SQE_ARRAY(sqe_window_column) window;
    sqe_key_lanes bare_order; /* a group's bare columns come from its first row in this order */
    sqe_ref buffer, first, count;
    bool is_complete;
} sqe_collection;

/* Locates, for each current row, a row in a collection's buffer. To carry a value through the
 * collection is to store it as a column there, and read it back at `position`. */
typedef struct sqe_row_locator {
    sqe_collection *collection;
    sqe_ref position;
    sqe_ref present; /* the mask of the current rows for which there is such a row */
} sqe_row_locator;

/* ---- pipeline.c ---- */

/* Appends the table, unless the list already has it. */
void sqe_tables_add(sqe_compiler *compiler, sqe_tables *tables, const sqe_table *table);

void sqe_pipeline_filter(sqe_compiler *compiler, sqe_pipeline *pipeline, sqe_ref mask);

/* Returns the mask of the rows that pass a pipeline which has only filters. */
sqe_ref sqe_pipeline_mask(sqe_compiler *compiler, const sqe_pipeline *filters);

/* Adds one equality to a hash join: `build_key` to keys[0], and `probe_key` to keys[1]. The build
 * side drops its rows whose key is NULL, because those match nothing. */
void sqe_pipeline_add_join_key(sqe_compiler *compiler, sqe_pipeline *build_side,
                               sqe_typed build_key, sqe_typed probe_key, sqe_key_lanes keys[2]);

/* Appends a scan, and returns its loop. */
const sqe_loop *sqe_pipeline_scan(sqe_compiler *compiler, sqe_pipeline *pipeline,
                                  const sqe_table *table, const sqe_component *component);

/* Appends a join, and returns its node. Outputs from 1 on are the columns of the new rows. */
sqe_ref sqe_pipeline_join(sqe_compiler *compiler, sqe_pipeline *pipeline, sqe_graph_node node);

/* Joins each row to `count` consecutive positions, from `first` on. With `is_outer`, a row that has
 * none is kept, outside the mask `present`. The locator's collection is left NULL. */
sqe_row_locator sqe_pipeline_ranges(sqe_compiler *compiler, sqe_pipeline *pipeline, sqe_ref first,
                                    sqe_ref count, bool is_outer, const char *label);

/* If the pipeline has no loop of its own yet, adds one that yields one row for each outer row. */
void sqe_pipeline_ensure_loop(sqe_compiler *compiler, sqe_pipeline *pipeline);

/* Appends the operators of `next`, which must run for the rows that `pipeline` produces. */
void sqe_pipeline_continue(sqe_compiler *compiler, sqe_pipeline *pipeline,
                           const sqe_pipeline *next);

/* ---- collection.c ---- */

/* Ends the pipeline in a collection, and leaves the pipeline empty. Unless `keys` is NULL, the
 * collection aggregates by them, even if there are none. Returns NULL on failure. */
sqe_collection *sqe_collect(sqe_compiler *compiler, sqe_pipeline *pipeline,
                            const sqe_key_lanes *keys, const char *label);

/* Returns the number of the lane that collects the node, and adds the lane if need be. */
uint32_t sqe_collection_lane(sqe_compiler *compiler, sqe_collection *collection, sqe_ref ref);
void sqe_collection_add_keys(sqe_compiler *compiler, sqe_collection *collection,
                             const sqe_key_lanes *lanes, sqe_key_list *keys);

/* Finds or adds the accumulator with that kind, lane and keys. Returns NULL on failure. */
sqe_planned_accumulator *sqe_collection_accumulator(sqe_compiler *compiler,
                                                    sqe_collection *collection,
                                                    sqe_accumulation kind, sqe_ref lane,
                                                    const sqe_key_lanes *keys);

/* Continues the pipeline with the collection's rows. The pipeline must run within the collection's
 * context. */
sqe_row_locator sqe_collection_read(sqe_compiler *compiler, sqe_collection *collection,
                                    sqe_pipeline *pipeline);

/* Returns a node that looks up the keys in the collection's hash index or among its groups. Output
 * 0 is the position of the first match, and output 1 the number of matches. */
sqe_ref sqe_collection_probe(sqe_compiler *compiler, const sqe_collection *collection,
                             const sqe_key_lanes *keys);

sqe_ref sqe_locator_column(sqe_compiler *compiler, sqe_row_locator locator, uint32_t column);

/* Returns the mask of the groups in which the count with that kind and lane is not 0. */
sqe_ref sqe_locator_counts_any(sqe_compiler *compiler, sqe_row_locator locator,
                               sqe_accumulation kind, sqe_ref lane);

/* For a collection that aggregates without keys, returns the mask of the outer rows for which it
 * collected at least one row. */
sqe_ref sqe_locator_has_row(sqe_compiler *compiler, sqe_row_locator locator,
                            const sqe_key_lanes *order);

/* These take a value of the rows that went into the collection, and return it for the located rows.
 * A group yields the value of its first row: in `order` for sqe_carry_first, and in the
 * collection's `bare_order` for sqe_carry. */
sqe_typed sqe_carry_first(sqe_compiler *compiler, sqe_row_locator locator,
                          const sqe_key_lanes *order, sqe_typed value);
sqe_typed sqe_carry(sqe_compiler *compiler, sqe_row_locator locator, sqe_typed value);

/* Returns whether the collection's result is the same in whatever order the spatial search `search`
 * finds a row's neighbours. */
bool sqe_collection_ignores_order(sqe_compiler *compiler, const sqe_collection *collection,
                                  sqe_ref search);

/* Copies the planned lists into the collector. Nothing may be added afterwards. */
void sqe_collection_complete(sqe_compiler *compiler, sqe_collection *collection);

#endif
