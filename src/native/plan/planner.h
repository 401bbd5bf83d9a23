/* The planner turns a bound statement into pipelines, and its expressions into the graph.
 *
 * Joins are nested loops in the order of FROM. A table that has at most one row for each outer row
 * adds no loop, and is joined as soon as its key is known. A correlated subquery is a pipeline
 * within the loop of its outer rows, unless it can be computed once for all of them, by key. */
#ifndef SQE_PLANNER_H
#define SQE_PLANNER_H

#include "native/bind/binder.h"
#include "native/expression/functions.h"
#include "native/plan/pipeline.h"

/* A SELECT on one table of the host, whose columns are added as expressions ask for them. */
typedef struct sqe_host_read {
    sqe_host_query *query;
    const sqe_relation *relation;
    const char *rest; /* from FROM on */
    SQE_ARRAY(size_t) columns;
    sqe_ref node;
} sqe_host_read;

/* Where a relation's columns are at some point of a pipeline. It never changes. */
typedef struct sqe_placement {
    const sqe_loop *loop;
    /* Either they have come through a collection, */
    const struct sqe_placement *before;
    sqe_passage passage;
    /* or they are NULL outside this mask, */
    sqe_ref matched;
    /* and come from one of these. */
    const sqe_typed *values;
    sqe_host_read *host;
    const sqe_loop *scan; /* the rows have the indices of this scan's */
    sqe_typed key;        /* or else they are looked up by this */
} sqe_placement;

/* The values of a select's aggregates and window functions, while its results are planned. */
typedef struct sqe_totals {
    const sqe_select *select;
    sqe_typed *aggregates, *windows;
    struct sqe_totals *outer;
} sqe_totals;

/* What the first row of a subquery has. */
typedef struct sqe_first_row {
    sqe_ref found;
    const sqe_typed *values; /* NULL if only `found` was asked for */
} sqe_first_row;

typedef struct sqe_planned_subquery {
    const sqe_select *select;
    const sqe_placement **outer; /* of the relations that it uses */
    sqe_ref guard;
    sqe_first_row row;
} sqe_planned_subquery;

/* A select's rows, collected at the root. */
typedef struct sqe_shared_rows {
    const sqe_select *select;
    sqe_collection *collection;
    const sqe_typed *values;
} sqe_shared_rows;

typedef struct sqe_planner {
    sqe_compiler *compiler;
    const sqe_placement *placements[SQE_NATIVE_MAX_SOURCES];
    const sqe_pipeline *pipeline; /* for whose rows expressions are planned */
    sqe_ref guard;                /* the mask of those that need the expression at hand */
    sqe_totals *totals;
    SQE_ARRAY(sqe_planned_subquery) subqueries;
    SQE_ARRAY(sqe_shared_rows) shared;
    SQE_ARRAY(sqe_host_read *) host_reads;
    uint32_t in_conditions; /* above 0 while what chooses rows is planned */
    bool in_absolute;       /* and within an abs() there */
    sqe_ref checks;         /* a uniform mask that hands the statement back where it must */
    const sqe_relation *matches_twice; /* the first of an UPDATE's FROM that may */
} sqe_planner;

/* Relations to join, and the conditions on them. */
typedef struct sqe_block {
    sqe_relations sources;
    sqe_exprs terms;
    bool any_order;  /* nothing follows the order of its rows but the last digits of a sum */
    bool is_updated; /* the first source is the statement's target */
} sqe_block;

/* ---- statement.c ---- */

void sqe_plan_statement(sqe_compiler *compiler, const sqe_statement *statement);

/* ---- stored.c ---- */

/* The lane that sets the column to the value, and the type to write it as. It hands the statement
 * back where sqe_row_check would refuse it; whether it fits that type is still to be checked. */
sqe_ref sqe_plan_stored_lane(sqe_planner *planner, const sqe_attribute *column, sqe_typed value,
                             sqecs_type *type);

/* ---- values.c ---- */

sqe_typed sqe_plan_value(sqe_planner *planner, const sqe_expr *expr);

/* NULL on failure. */
sqe_typed *sqe_plan_values(sqe_planner *planner, const sqe_exprs *exprs);

/* The mask of the rows in which the expression is true, or false. With NULL it is neither. */
sqe_ref sqe_plan_truth(sqe_planner *planner, const sqe_expr *expr, bool wanted);

/* The operand `side` of a comparison, as far as its affinities leave it unconverted. */
sqe_typed sqe_plan_compared(sqe_planner *planner, const sqe_expr *comparison, size_t side);

/* The guard for something costly within `loop`. */
sqe_ref sqe_plan_guard(const sqe_planner *planner, const sqe_loop *loop);

/* ---- host_calls.c ---- */

/* NULL on failure. Its `columns` are still to be set. */
sqe_host_query *sqe_plan_host_query(sqe_compiler *compiler);
void sqe_host_query_prepare(sqe_compiler *compiler, sqe_host_query *query, const char *sql);

/* Appends the lanes of a value that SQLite is given, and gives its parameter, such as "?2". */
const char *sqe_plan_parameter(sqe_compiler *compiler, sqe_refs *operands, sqe_typed value);

/* The one value that a SELECT gives for the node's operands, in the rows of the mask. */
sqe_typed sqe_plan_host_value(sqe_planner *planner, sqe_graph_node node, const char *sql,
                              sqe_value_class class, sqe_ref rows);

sqe_typed sqe_plan_host_call(sqe_planner *planner, const sqe_expr *call);

/* CAST(value AS TEXT). */
sqe_typed sqe_plan_text_of(sqe_planner *planner, sqe_typed value);

/* ---- host_subqueries.c ---- */

/* False if a scalar subquery or an EXISTS is better planned like any other. */
bool sqe_plan_host_subquery(sqe_planner *planner, const sqe_expr *expr, sqe_typed *value);

/* ---- host_tables.c ---- */

sqe_value_class sqe_class_of_affinity(sqe_affinity affinity);

/* Joins the table of the host, with those of the terms that SQLite can test, which it takes from
 * the list. It takes those that differ from row to row only if `looks_up`. */
void sqe_plan_host_table(sqe_planner *planner, const sqe_relation *relation, sqe_exprs *terms,
                         sqe_sources pending, bool looks_up, sqe_pipeline *pipeline);

/* Whether looking up the rows for each outer row is less work than fetching them all. */
bool sqe_host_table_is_looked_up(sqe_planner *planner, const sqe_relation *relation,
                                 const sqe_exprs *terms, sqe_sources pending, sqe_estimate outer);

sqe_typed sqe_plan_host_column(sqe_planner *planner, sqe_host_read *read, size_t position);

/* The values of a select that SQLite runs whole. NULL on failure. */
sqe_typed *sqe_plan_delegated(sqe_planner *planner, const sqe_select *select,
                              sqe_pipeline *pipeline);

/* Comes once no more columns are asked for. */
void sqe_host_reads_prepare(sqe_planner *planner);

/* ---- columns.c ---- */

void sqe_place(sqe_planner *planner, const sqe_relation *relation, sqe_placement placement);
void sqe_place_values(sqe_planner *planner, const sqe_relation *relation, const sqe_typed *values,
                      const sqe_pipeline *pipeline);

/* Has a table of the world looked up by the key. Gives the mask of the rows that find one. */
sqe_ref sqe_place_by_key(sqe_planner *planner, const sqe_relation *relation, sqe_typed key);

/* From now on the relations' columns come by way of the passage. */
void sqe_place_after(sqe_planner *planner, const sqe_relations *relations, sqe_passage passage);

/* The innermost loop of the relations, which are placed. */
const sqe_loop *sqe_loop_of_sources(const sqe_planner *planner, sqe_sources sources);

/* The `position` of a pseudo-column that is 1, or NULL where a LEFT JOIN found no row. */
#define SQE_PRESENCE SIZE_MAX

sqe_typed sqe_plan_column(sqe_planner *planner, const sqe_relation *relation, size_t position);

/* The rows that a table of the world has in `table`, which is its own or a part's. */
sqe_ref sqe_plan_rows(sqe_planner *planner, const sqe_relation *relation, const sqe_table *table);

/* ---- join_keys.c: what the terms say about how a relation can be found ---- */

/* If the term is an equality of which one side uses some of `inner` and no other of `pending`, and
 * the other side none of `pending`, gives the first of those sides. Otherwise -1. */
int sqe_inner_side(const sqe_expr *term, sqe_sources inner, sqe_sources pending);

/* The term that sets a column of the relation equal to something known, or NULL. */
const sqe_expr *sqe_term_for_column(const sqe_relation *relation, size_t position,
                                    const sqe_exprs *terms, sqe_sources pending);

/* The terms that choose the relation's rows. */
static inline const sqe_exprs *sqe_terms_of(const sqe_relation *relation, const sqe_exprs *terms)
{
    return relation->join == SQE_JOIN_LEFT ? &relation->terms : terms;
}

/* Whether it can be joined now, and has at most one row for each outer row. */
bool sqe_is_single_match(const sqe_relation *relation, const sqe_exprs *terms, sqe_sources pending);

/* Those of `pending` that are left once all single matches are joined. */
sqe_sources sqe_after_single_matches(const sqe_relations *sources, const sqe_exprs *terms,
                                     sqe_sources pending);

/* A term that sets an indexed field of a table of entities equal to something known, or NULL. */
const sqe_expr *sqe_indexed_term(const sqe_relation *relation, const sqe_exprs *terms,
                                 sqe_sources pending);

/* The column that such a term is about. */
const sqe_attribute *sqe_column_of_term(const sqe_relation *relation, const sqe_expr *term);

/* ---- assumptions.c ---- */

/* Whether a table has so many more rows than the outer ones that it is better not read whole. The
 * plan is made anew when the answer changes, so it always follows from the present state. */
bool sqe_index_is_worth_using(sqe_compiler *compiler, const sqe_relation *relation,
                              const sqe_expr *term, sqe_estimate outer);
bool sqe_host_table_is_large(sqe_compiler *compiler, const sqe_relation *relation,
                             sqe_estimate outer);

/* ---- joins.c ---- */

/* An empty pipeline for the rows of `context`, which is the planner's loop or one around it. */
sqe_pipeline sqe_pipeline_within(const sqe_planner *planner, const sqe_loop *context);

/* Appends the operators that give the block's rows, and places its relations. */
void sqe_plan_joins(sqe_planner *planner, const sqe_block *block, sqe_pipeline *pipeline);

/* ---- join_methods.c ---- */

/* A join in progress. */
typedef struct sqe_joining {
    sqe_planner *planner;
    sqe_pipeline *pipeline;
    const sqe_relations *sources;
    sqe_exprs terms;     /* that are not yet applied */
    sqe_sources pending; /* the relations that are not yet joined */
    bool is_updated;
} sqe_joining;

/* Both take the relation from `pending`, perhaps with others, and the terms that they apply. */
void sqe_join_single_match(sqe_joining *joining, const sqe_relation *relation);
void sqe_join_in_a_loop(sqe_joining *joining, const sqe_relation *relation);

/* Applies the terms whose relations are all joined. */
void sqe_join_apply_terms(sqe_joining *joining);

/* Joins all that is pending. */
void sqe_join_rest(sqe_joining *joining, bool any_order);

void sqe_terms_remove(sqe_exprs *terms, const sqe_expr *term);
sqe_exprs sqe_terms_copy(sqe_compiler *compiler, const sqe_exprs *terms);

/* ---- sources.c ---- */

/* Appends the operators that give all rows of a relation, and places it. A table of the world must
 * come first at the root, and a subquery or a compound first in its pipeline. */
void sqe_plan_source(sqe_planner *planner, const sqe_relation *relation, sqe_pipeline *pipeline);

/* ---- select.c ---- */

/* Appends to an empty pipeline the operators that give the select's rows. Gives the values of its
 * results, or NULL on failure. */
sqe_typed *sqe_plan_select(sqe_planner *planner, const sqe_select *select, sqe_pipeline *pipeline,
                           bool any_order);

/* The same for a subquery in FROM, which may be shared. */
sqe_typed *sqe_plan_derived(sqe_planner *planner, const sqe_select *select, sqe_pipeline *pipeline,
                            bool any_order);

void sqe_plan_order_keys(sqe_planner *planner, const sqe_orderings *order, sqe_key_lanes *keys);

/* A LIMIT or an OFFSET, which may be NULL. */
sqe_ref sqe_plan_row_count(sqe_planner *planner, const sqe_expr *count, double if_negative);

void sqe_carry_all(sqe_compiler *compiler, sqe_passage passage, sqe_typed *values, size_t count);

/* ---- compound.c ---- */

/* As sqe_plan_select. */
sqe_typed *sqe_plan_compound(sqe_planner *planner, const sqe_relation *compound,
                             sqe_pipeline *pipeline);

/* ---- totals.c ---- */

/* An aggregate's argument, which is NULL in the rows that its FILTER drops. */
sqe_typed sqe_plan_aggregated(sqe_planner *planner, const sqe_expr *call);

/* The aggregate of that over the groups of the passage, or with `frame` over a window's frames. */
sqe_typed sqe_plan_total(sqe_compiler *compiler, const sqe_expr *call, sqe_typed argument,
                         sqe_passage passage, const sqe_window_column *frame);

/* The order in which the row of a min() or a max() comes first. */
void sqe_extreme_order(sqe_compiler *compiler, const sqe_expr *call, sqe_typed argument,
                       sqe_key_lanes *order);

/* ---- grouping.c ---- */

/* Collects the pipeline's rows in groups, by `keys`. With `probes`, the outer rows look up their
 * groups by those; otherwise the pipeline goes on with the groups. Sets the planner's totals and
 * places the select's relations anew, of which the first row in `order` counts unless the select is
 * an aggregate. Gives the passage. */
typedef struct sqe_grouping {
    const sqe_select *select;
    sqe_key_lanes keys;
    const sqe_key_lanes *probes;
    sqe_key_lanes order;
    bool is_sorted; /* the groups come in the order of their keys */
} sqe_grouping;

sqe_passage sqe_plan_grouping(sqe_planner *planner, const sqe_grouping *grouping,
                              sqe_pipeline *pipeline);

/* GROUP BY, or an aggregate without it, and then HAVING. */
void sqe_plan_group_by(sqe_planner *planner, const sqe_select *select, sqe_pipeline *pipeline,
                       bool any_order);

/* ---- windows.c ---- */

void sqe_plan_windows(sqe_planner *planner, const sqe_select *select, sqe_pipeline *pipeline);

/* The column of the passage's collection that has the measure, which is added. */
sqe_ref sqe_window_measure_of(sqe_compiler *compiler, sqe_passage passage,
                              sqe_window_column column);

/* ---- subqueries.c ---- */

sqe_first_row sqe_plan_first_row(sqe_planner *planner, const sqe_select *select, bool wants_values);

#endif
