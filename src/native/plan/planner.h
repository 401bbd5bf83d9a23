/* The planner turns a bound statement into pipelines, and its expressions into graph nodes.
 *
 * Joins are nested loops, normally in the order of FROM. A single match is a table that has at most
 * one row for each outer row. It adds no loop, and is joined as soon as its key is known. A
 * correlated subquery is a pipeline within the loop of its outer rows, unless it can be computed
 * once for all of them and looked up by key. */
#ifndef SQE_PLANNER_H
#define SQE_PLANNER_H

#include "native/bind/binder.h"
#include "native/expression/functions.h"
#include "native/plan/pipeline.h"

/* A SELECT on one host table, whose columns are added as expressions ask for them. */
typedef struct sqe_host_read {
    sqe_host_query *query;
    const sqe_relation *relation;
    const char *rest; /* the SQL from the keyword FROM on */
    SQE_ARRAY(size_t) columns;
    sqe_ref node;
} sqe_host_read;

/* Says how to read a relation's columns at some point of a pipeline. It is immutable: to place the
 * relation again is to create a new one. */
typedef struct sqe_placement {
    const sqe_loop *loop;
    /* If `before` is set, the columns are read from it and carried through a collection. */
    const struct sqe_placement *before;
    sqe_row_locator locator;
    /* Without `before`, the columns are NULL outside this mask. */
    sqe_ref matched;
    /* Without `before`, the columns come from `values`, `host`, `scan` or `key`: the first that is
     * set. */
    const sqe_typed *values;
    sqe_host_read *host;
    const sqe_loop *scan; /* the rows are in the same slots as those of this scan */
    /* The entity, by which the rows are looked up if there is no scan. For a relation or a grid,
     * the row's index instead. */
    sqe_typed key;
    sqe_ref coordinates[SQE_GRID_AXES]; /* of a grid's cell */
} sqe_placement;

/* The values of a select's aggregates and window functions, while its results are planned. */
typedef struct sqe_aggregate_scope {
    const sqe_select *select;
    sqe_typed *aggregates, *windows;
    struct sqe_aggregate_scope *outer;
} sqe_aggregate_scope;

/* What the first row of a subquery has. */
typedef struct sqe_first_row {
    sqe_ref found;
    const sqe_typed *values; /* NULL if the caller asked only for `found` */
} sqe_first_row;

typedef struct sqe_planned_subquery {
    const sqe_select *select;
    const sqe_placement **outer; /* the placements of the outer relations that it uses */
    sqe_ref guard;
    sqe_first_row row;
} sqe_planned_subquery;

/* The rows of a select that several mentions share, collected once at the root. */
typedef struct sqe_shared_rows {
    const sqe_select *select;
    sqe_collection *collection;
    const sqe_typed *values;
} sqe_shared_rows;

typedef struct sqe_planner {
    sqe_compiler *compiler;
    const sqe_placement *placements[SQE_NATIVE_MAX_SOURCES];
    const sqe_pipeline *pipeline; /* expressions are planned for the rows of this pipeline */
    /* The mask of the rows that need the current expression, such as those that take a branch of
     * CASE. Costly operations skip the other rows. */
    sqe_ref guard;
    sqe_aggregate_scope *aggregate_scope;
    SQE_ARRAY(sqe_planned_subquery) subqueries;
    SQE_ARRAY(sqe_shared_rows) shared;
    SQE_ARRAY(sqe_host_read *) host_reads;
    SQE_ARRAY(const sqe_cell_field *) cell_fields;
    uint32_t in_conditions; /* above 0 while a WHERE or join condition is being planned */
    bool in_abs_call;       /* an argument of abs() in a condition is being planned */
    sqe_ref checks; /* a uniform mask whose evaluation may hand the statement back to SQLite */
    /* The first table in an UPDATE's FROM that may match one target row several times. */
    const sqe_relation *first_multi_match;
} sqe_planner;

/* Relations to join, and the conditions on them. */
typedef struct sqe_block {
    sqe_relations sources;
    sqe_exprs terms;
    bool any_order;  /* the order of the rows affects nothing but the rounding of a sum */
    bool is_updated; /* the first source is the statement's target */
} sqe_block;

/* ---- statement.c ---- */

void sqe_plan_statement(sqe_compiler *compiler, const sqe_statement *statement);

/* ---- stored.c ---- */

/* Returns the lane to store for the value in the column, and sets the type to write it as. The lane
 * hands the statement back to SQLite where sqe_row_check would reject the value. The caller must
 * still check that the value fits the type. */
sqe_ref sqe_plan_stored_lane(sqe_planner *planner, const sqe_attribute *column, sqe_typed value,
                             sqecs_type *type);

/* ---- values.c ---- */

sqe_typed sqe_plan_value(sqe_planner *planner, const sqe_expr *expr);

/* Returns an array with the value of each expression, or NULL on failure. */
sqe_typed *sqe_plan_values(sqe_planner *planner, const sqe_exprs *exprs);

/* Returns the mask of the rows in which the expression is `wanted`. NULL is neither true nor
 * false. */
sqe_ref sqe_plan_truth(sqe_planner *planner, const sqe_expr *expr, bool wanted);

/* Plans operand `side` of a comparison, under SQLite's rules of affinity. Text that SQLite would
 * convert to a number hands the statement back to SQLite. */
sqe_typed sqe_plan_comparison_operand(sqe_planner *planner, const sqe_expr *comparison,
                                      size_t side);

/* Returns the planner's guard if it can be computed in `loop`, and otherwise SQE_REF_TRUE. */
sqe_ref sqe_plan_guard(const sqe_planner *planner, const sqe_loop *loop);

/* ---- host_calls.c ---- */

/* Adds an empty query to the plan. The caller sets its `columns`. Returns NULL on failure. */
sqe_host_query *sqe_plan_host_query(sqe_compiler *compiler);
void sqe_host_query_prepare(sqe_compiler *compiler, sqe_host_query *query, const char *sql);

/* Appends the lanes of a value to pass to SQLite, and returns its parameter, such as "?2". */
const char *sqe_plan_parameter(sqe_compiler *compiler, sqe_refs *operands, sqe_typed value);

/* Returns the single value of the SELECT `sql`, which SQLite runs for each row of the mask `rows`.
 * The node's operands are the parameters. */
sqe_typed sqe_plan_host_value(sqe_planner *planner, sqe_graph_node node, const char *sql,
                              sqe_value_class class, sqe_ref rows);

sqe_typed sqe_plan_host_call(sqe_planner *planner, const sqe_expr *call);

/* Plans CAST(value AS TEXT). */
sqe_typed sqe_plan_text_of(sqe_planner *planner, sqe_typed value);

/* ---- host_subqueries.c ---- */

/* Has SQLite run a scalar subquery or an EXISTS for each row. Returns false if the subquery is
 * better planned natively. */
bool sqe_plan_host_subquery(sqe_planner *planner, const sqe_expr *expr, sqe_typed *value);

/* ---- host_tables.c ---- */

sqe_value_class sqe_class_of_affinity(sqe_affinity affinity);

/* Joins a host table. The terms that SQLite can test are moved from `terms` into its query, but
 * those that depend on the outer row only if `looks_up`. */
void sqe_plan_host_table(sqe_planner *planner, const sqe_relation *relation, sqe_exprs *terms,
                         sqe_sources pending, bool looks_up, sqe_pipeline *pipeline);

/* Returns whether looking up rows for each outer row is less work than fetching them all. */
bool sqe_host_table_is_looked_up(sqe_planner *planner, const sqe_relation *relation,
                                 const sqe_exprs *terms, sqe_sources pending, sqe_estimate outer);

sqe_typed sqe_plan_host_column(sqe_planner *planner, sqe_host_read *read, size_t position);

/* Has SQLite run a whole select, and returns the values of its results, or NULL on failure. */
sqe_typed *sqe_plan_delegated(sqe_planner *planner, const sqe_select *select,
                              sqe_pipeline *pipeline);

/* Prepares the queries on host tables. Call it once no more columns will be asked for. */
void sqe_host_reads_prepare(sqe_planner *planner);

/* ---- columns.c ---- */

void sqe_place(sqe_planner *planner, const sqe_relation *relation, sqe_placement placement);
void sqe_place_values(sqe_planner *planner, const sqe_relation *relation, const sqe_typed *values,
                      const sqe_pipeline *pipeline);

/* Places a table of the world to be looked up by entity. Returns the mask of the rows that
 * match. */
sqe_ref sqe_place_by_key(sqe_planner *planner, const sqe_relation *relation, sqe_typed key);

/* Places a relation or a grid to be read by the index of its row, which may be NULL. `coordinates`
 * are those of a grid's cell, or NULL to compute them. */
void sqe_place_by_index(sqe_planner *planner, const sqe_relation *relation, sqe_ref index,
                        const sqe_ref *coordinates);

/* Places the relations so that their columns are carried through the locator's collection. */
void sqe_place_after(sqe_planner *planner, const sqe_relations *relations, sqe_row_locator locator);

/* Returns the innermost loop of the relations' placements, or NULL if all are uniform. */
const sqe_loop *sqe_loop_of_sources(const sqe_planner *planner, sqe_sources sources);

/* The `position` of a pseudo-column that is 1, or NULL where a LEFT JOIN found no row. */
#define SQE_PRESENCE SIZE_MAX

/* The `position` of a pseudo-column with the index of a relation's row or a grid's cell. */
#define SQE_ROW_INDEX (SIZE_MAX - 1)

sqe_typed sqe_plan_column(sqe_planner *planner, const sqe_relation *relation, size_t position);

/* Returns the value of an integer field. `loaded` is the field as a real, which will do unless it
 * needs all 64 bits. */
sqe_typed sqe_plan_integer_field(sqe_compiler *compiler, sqe_ref rows, sqe_ref loaded,
                                 const sqecs_field *field, sqe_ref present);

/* Returns the node that addresses the relation's rows in `table`, which is the relation's own table
 * or that of a part. */
sqe_ref sqe_plan_rows(sqe_planner *planner, const sqe_relation *relation, const sqe_table *table);

/* ---- join_keys.c: finding the join keys among the terms ---- */

/* Returns which operand of an equality is its inner side, or -1 if it has none. The inner side uses
 * a relation of `inner` and no other of `pending`, and the other side uses none of `pending`. */
int sqe_inner_side(const sqe_expr *term, sqe_sources inner, sqe_sources pending);

/* Returns a term that equates the column to a value that needs no pending relation, or NULL. */
const sqe_expr *sqe_term_for_column(const sqe_relation *relation, size_t position,
                                    const sqe_exprs *terms, sqe_sources pending);

/* Returns the terms that select the relation's rows: its own for a LEFT JOIN, and else `terms`. */
static inline const sqe_exprs *sqe_terms_of(const sqe_relation *relation, const sqe_exprs *terms)
{
    return relation->join == SQE_JOIN_LEFT ? &relation->terms : terms;
}

/* Returns whether the relation can be joined now, and has at most one row for each outer row. */
bool sqe_is_single_match(const sqe_relation *relation, const sqe_exprs *terms, sqe_sources pending);

/* Returns the relations of `pending` that would be left after joining all single matches. */
sqe_sources sqe_after_single_matches(const sqe_relations *sources, const sqe_exprs *terms,
                                     sqe_sources pending);

/* Returns a term that equates an indexed field of the relation to a value of the outer rows, or
 * NULL. The first field of a primary key counts as indexed. */
const sqe_expr *sqe_indexed_term(const sqe_relation *relation, const sqe_exprs *terms,
                                 sqe_sources pending);

/* Like sqe_indexed_term, but the value may also be a constant. */
const sqe_expr *sqe_any_indexed_term(const sqe_relation *relation, const sqe_exprs *terms,
                                     sqe_sources pending);

/* Returns the column that a term from sqe_indexed_term constrains. */
const sqe_attribute *sqe_column_of_term(const sqe_relation *relation, const sqe_expr *term);

/* ---- assumptions.c ---- */

/* These return whether a table has so many more rows than the outer loop that lookups beat reading
 * it whole. The answer is recorded as an assumption of the plan. Each run tests it again, and uses
 * another plan if it has changed. */
bool sqe_index_is_worth_using(sqe_compiler *compiler, const sqe_relation *relation,
                              const sqe_expr *term, sqe_estimate outer);
bool sqe_host_table_is_large(sqe_compiler *compiler, const sqe_relation *relation,
                             sqe_estimate outer);

/* Returns whether the outer loop has fewer than `rows` rows, and records that as an assumption. */
bool sqe_has_fewer_rows_than(sqe_compiler *compiler, sqe_estimate outer, double rows);

/* ---- joins.c ---- */

/* Returns an empty pipeline that runs for each row of `context`, which is the planner's current
 * loop or an enclosing one. */
sqe_pipeline sqe_pipeline_within(const sqe_planner *planner, const sqe_loop *context);

/* Appends the operators that produce the block's rows, and places its relations. */
void sqe_plan_joins(sqe_planner *planner, const sqe_block *block, sqe_pipeline *pipeline);

/* ---- join_methods.c ---- */

/* A join in progress. */
typedef struct sqe_join_state {
    sqe_planner *planner;
    sqe_pipeline *pipeline;
    const sqe_relations *sources;
    sqe_exprs terms;     /* the terms that are not yet applied */
    sqe_sources pending; /* the relations that are not yet joined */
    bool is_updated;
} sqe_join_state;

/* These join the relation, perhaps together with others. They remove what they join from `pending`,
 * and the terms that they apply from `terms`. */
void sqe_join_single_match(sqe_join_state *state, const sqe_relation *relation);
void sqe_join_in_a_loop(sqe_join_state *state, const sqe_relation *relation);

/* Joins the rows of the relation whose indexed field the term constrains. */
void sqe_join_through_index(sqe_join_state *state, const sqe_relation *relation,
                            const sqe_expr *term);

/* Plans the operand `side` of a comparison, as a value to look rows up by. */
sqe_typed sqe_plan_search_value(const sqe_join_state *state, const sqe_expr *comparison,
                                size_t side);

/* Plans the operand that an equality compares the relation's column with, in the same way. */
sqe_typed sqe_plan_outer_value(const sqe_join_state *state, const sqe_relation *relation,
                               const sqe_expr *term);

/* Applies the terms whose relations are all joined. */
void sqe_join_apply_terms(sqe_join_state *state);

/* Applies the terms that are ready, and joins single matches until there are no more. */
void sqe_join_single_matches(sqe_join_state *state);

/* Joins all the pending relations. */
void sqe_join_rest(sqe_join_state *state, bool any_order);

void sqe_terms_remove(sqe_exprs *terms, const sqe_expr *term);
sqe_exprs sqe_terms_copy(sqe_compiler *compiler, const sqe_exprs *terms);

/* ---- bounds.c: finding the terms that bound a grid's axis, or the first field of a key ---- */

/* What one term says of a column. */
typedef struct sqe_bound {
    const sqe_expr *comparison; /* NULL for an OR, such as an IN list */
    size_t side;                /* the operand of `comparison` that the column is compared with */
    bool is_low, is_high;       /* an equality or an OR is both */
    bool is_strict;
} sqe_bound;

/* Returns whether the term compares the column with values that need no pending relation. */
bool sqe_term_bounds(const sqe_relation *relation, size_t position, const sqe_expr *term,
                     sqe_sources pending, sqe_bound *bound);

/* A column, and the relations that its bounds must not use. */
typedef struct sqe_bounded_column {
    const sqe_relation *relation;
    size_t position;
    sqe_sources pending;
} sqe_bounded_column;

typedef void (*sqe_bound_fn)(void *context, sqe_bound bound);

/* Visits a lower or an upper bound for each alternative of an OR that bounds the column. */
void sqe_each_alternative_bound(sqe_bounded_column column, const sqe_expr *term, bool is_low,
                                sqe_bound_fn visit, void *context);

/* Returns whether the bounds on a grid's axes or a relation's key differ between outer rows. */
bool sqe_bounds_vary(sqe_planner *planner, const sqe_relation *relation, const sqe_exprs *terms,
                     sqe_sources pending);

/* Returns whether the relations `others` lead to a few rows of a grid or a keyed relation, which is
 * therefore better joined after them. */
bool sqe_is_found_from(const sqe_relation *relation, const sqe_exprs *terms, sqe_sources others);

/* Returns the most coordinates that the terms can leave along a grid's axis, whatever the outer
 * row, as for x BETWEEN a - 1 AND a + 1. Returns 0 if there is no such number up to `most`. */
uint32_t sqe_width_of_bounds(const sqe_relation *grid, size_t axis, const sqe_exprs *terms,
                             sqe_sources pending, uint32_t most);

/* ---- grids.c ---- */

/* Returns the index of the cell with these coordinates, each from sqe_plan_coordinate. */
sqe_ref sqe_plan_cell_index(sqe_compiler *compiler, const sqe_grid *grid,
                            const sqe_ref *coordinates);

/* Returns `value` where it is a coordinate along the axis, and otherwise NULL. */
sqe_ref sqe_plan_coordinate(sqe_compiler *compiler, const sqe_grid *grid, size_t axis,
                            sqe_typed value);

/* Returns a number field of the cell with that index, which may be NULL. */
sqe_ref sqe_plan_cell_field(sqe_planner *planner, const sqe_attribute *column, sqe_ref index);

/* Joins the one cell that the terms name, and returns the mask of the rows for which it exists. */
sqe_ref sqe_join_cell(sqe_join_state *state, const sqe_relation *grid);

/* Joins the cell that lies `steps` along each axis from the start of the box that the terms leave.
 * Returns the mask of the rows whose box has that cell. */
sqe_ref sqe_join_cell_of_box(sqe_join_state *state, const sqe_relation *grid,
                             const uint32_t *steps);

/* Joins the cells of the box that the terms leave: by a scan if the pipeline has no loop yet. */
void sqe_join_box(sqe_join_state *state, const sqe_relation *grid);

/* Returns whether finding a grid's cells for each outer row is less work than grouping them all. */
bool sqe_grid_is_looked_up(sqe_planner *planner, const sqe_relation *grid, const sqe_exprs *terms,
                           sqe_sources pending, sqe_estimate outer);

/* ---- tuples.c: tables that are declared USING relation ---- */

/* Joins the row whose whole key the terms give, and returns the mask of the rows that find one. */
sqe_ref sqe_join_by_primary_key(sqe_join_state *state, const sqe_relation *relation);

/* Joins rows in key order: those within the terms' bounds on the key's first field. */
void sqe_join_in_key_order(sqe_join_state *state, const sqe_relation *relation);

/* ---- arrays.c: ecs_unpack ---- */

/* Appends the operator that produces the array's rows. Returns its values, or NULL on failure. */
sqe_typed *sqe_plan_unpacked(sqe_compiler *compiler, const sqe_relation *relation,
                             sqe_pipeline *pipeline);

/* Joins an array if a term equates its ordinal to a value of the outer rows, or one of its columns
 * to the scanned entity. Returns false, with nothing joined, for any other relation. */
bool sqe_join_array(sqe_join_state *state, const sqe_relation *relation);

/* ---- sources.c ---- */

/* Like sqe_plan_source, but leaves out the rows that a relation's key or a grid's axes rule out. */
void sqe_join_source(sqe_join_state *state, const sqe_relation *relation);

/* Appends the operators that produce all rows of a relation, and places it. A table of the world
 * must come first in a root pipeline, and a subquery or a compound first in any pipeline. */
void sqe_plan_source(sqe_planner *planner, const sqe_relation *relation, sqe_pipeline *pipeline);

/* ---- select.c ---- */

/* Appends to an empty pipeline the operators that produce the select's rows. Returns the values of
 * its results, or NULL on failure. */
sqe_typed *sqe_plan_select(sqe_planner *planner, const sqe_select *select, sqe_pipeline *pipeline,
                           bool any_order);

/* Like sqe_plan_select, but for a subquery in FROM, whose rows several mentions may share. */
sqe_typed *sqe_plan_derived(sqe_planner *planner, const sqe_select *select, sqe_pipeline *pipeline,
                            bool any_order);

void sqe_plan_order_keys(sqe_planner *planner, const sqe_orderings *order, sqe_key_lanes *keys);

/* Plans a LIMIT or an OFFSET. The result is `if_negative` if `count` is negative or absent. */
sqe_ref sqe_plan_row_count(sqe_planner *planner, const sqe_expr *count, double if_negative);

void sqe_carry_all(sqe_compiler *compiler, sqe_row_locator locator, sqe_typed *values,
                   size_t count);

/* ---- compound.c ---- */

/* Like sqe_plan_select, but for a compound or VALUES. */
sqe_typed *sqe_plan_compound(sqe_planner *planner, const sqe_relation *compound,
                             sqe_pipeline *pipeline);

/* ---- aggregates.c ---- */

/* Plans an aggregate's argument, which is NULL in the rows that its FILTER drops. */
sqe_typed sqe_plan_aggregate_argument(sqe_planner *planner, const sqe_expr *call);

/* Plans the aggregate of `argument` over the located groups, or over a window's frames if `frame`
 * is not NULL. */
sqe_typed sqe_plan_aggregate(sqe_compiler *compiler, const sqe_expr *call, sqe_typed argument,
                             sqe_row_locator locator, const sqe_window_column *frame);

/* Appends the keys of the order in which the row that min() or max() picks comes first. */
void sqe_extreme_order(sqe_compiler *compiler, const sqe_expr *call, sqe_typed argument,
                       sqe_key_lanes *order);

/* ---- grouping.c ---- */

/* How sqe_plan_grouping is to group a select's rows. */
typedef struct sqe_grouping {
    const sqe_select *select;
    sqe_key_lanes keys;
    /* If set, each outer row looks up its group by these keys. If NULL, the pipeline continues with
     * the groups as its rows. */
    const sqe_key_lanes *probes;
    /* A group's bare columns come from its first row in this order. */
    sqe_key_lanes order;
    bool is_sorted; /* the groups come in the order of their keys */
} sqe_grouping;

/* Collects the pipeline's rows into groups, and plans the select's aggregates. Afterwards the
 * select's relations are read through the returned locator. */
sqe_row_locator sqe_plan_grouping(sqe_planner *planner, const sqe_grouping *grouping,
                                  sqe_pipeline *pipeline);

/* Plans GROUP BY, or an aggregate without it, and then HAVING. */
void sqe_plan_group_by(sqe_planner *planner, const sqe_select *select, sqe_pipeline *pipeline,
                       bool any_order);

/* ---- windows.c ---- */

void sqe_plan_windows(sqe_planner *planner, const sqe_select *select, sqe_pipeline *pipeline);

/* Adds a window measure to the locator's collection if need be, and returns its value. */
sqe_ref sqe_window_measure_of(sqe_compiler *compiler, sqe_row_locator locator,
                              sqe_window_column column);

/* ---- stencils.c ---- */

typedef struct sqe_stencil sqe_stencil;

/* Returns NULL unless the subquery reads a small, fixed number of a grid's cells for each outer
 * row. */
const sqe_stencil *sqe_find_stencil(sqe_planner *planner, const sqe_select *select);

size_t sqe_stencil_size(const sqe_stencil *stencil);

/* Places the subquery's relations at one row of the stencil, and returns the mask of the outer rows
 * for which that row exists and passes the terms. */
sqe_ref sqe_place_stencil_row(sqe_planner *planner, const sqe_stencil *stencil, size_t row);

/* ---- unrolling.c ---- */

/* Plans the aggregates of a subquery that is a stencil. */
void sqe_plan_unrolled_aggregates(sqe_planner *planner, const sqe_select *select,
                                  const sqe_stencil *stencil);

sqe_first_row sqe_plan_unrolled_first_row(sqe_planner *planner, const sqe_select *select,
                                          const sqe_stencil *stencil, bool wants_values);

/* ---- subqueries.c ---- */

sqe_first_row sqe_plan_first_row(sqe_planner *planner, const sqe_select *select, bool wants_values);

#endif
