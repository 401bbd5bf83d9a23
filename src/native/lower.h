/* Lowering: from a bound statement to the graph of vector operations. */
#ifndef SQE_LOWER_H
#define SQE_LOWER_H

#include "native/graph.h"
#include "native/syntax.h"

/* Says that `result` is factors[0] * factors[1] + addend. */
typedef struct sqe_product {
    sqe_ref result, factors[2], addend;
} sqe_product;

/* A value with what is known of its type. SQL types belong to values, so min(x, 20) is an integer
 * in some rows and a real in others.  */
typedef struct sqe_typed {
    sqe_ref value;
    sqe_ref integer; /* the mask of the rows in which it is an integer */
    double bound;    /* no integer among its values is larger in size */
    bool text;
    bool live; /* NULL, or the id of a live entity */
    sqe_product product;
} sqe_typed;

static inline sqe_typed sqe_typed_real(sqe_ref value)
{
    return (sqe_typed){.value = value, .integer = SQE_REF_FALSE};
}

static inline sqe_typed sqe_typed_integer(sqe_ref value, double bound)
{
    return (sqe_typed){.value = value, .integer = SQE_REF_TRUE, .bound = bound};
}

static inline sqe_typed sqe_typed_null(void)
{
    return (sqe_typed){.value = SQE_REF_NULL, .integer = SQE_REF_TRUE, .live = true};
}

/* ---- lower_expression.c ---- */

sqe_typed sqe_lower_value(sqe_compiler *compiler, sqe_expr *expr);

/* Declines text, which SQLite would convert. */
sqe_typed sqe_lower_number(sqe_compiler *compiler, sqe_expr *expr);

/* The mask of the rows in which the expression is true, or false. Where it is NULL it is neither.
 */
sqe_ref sqe_lower_truth(sqe_compiler *compiler, sqe_expr *expr, bool wanted);

/* Also the `lower` of iif(). */
sqe_typed sqe_lower_case(sqe_compiler *compiler, sqe_expr *expr);

sqe_typed sqe_typed_pick(sqe_compiler *compiler, sqe_ref mask, sqe_typed then, sqe_typed otherwise);

/* The mask of a = b. */
sqe_ref sqe_typed_equal(sqe_compiler *compiler, sqe_typed a, sqe_typed b);

/* ---- builtins.c ---- */

/* A function, an aggregate, an arithmetic operator or a cast. */
typedef struct sqe_builtin {
    const char *name;
    size_t least, most; /* arguments */
    sqe_typed (*lower)(sqe_compiler *compiler, sqe_expr *call);
    sqe_op op;
    bool is_aggregate;
    sqe_total_kind total;
    sqe_math math;
} sqe_builtin;

/* Declines, and gives NULL, if the call is not one for the executor. */
const sqe_builtin *sqe_builtin_find(sqe_compiler *compiler, const char *name, size_t arguments);

/* ---- arithmetic.c: the `lower` of operators ---- */

sqe_typed sqe_lower_sum(sqe_compiler *compiler, sqe_expr *call);
sqe_typed sqe_lower_product(sqe_compiler *compiler, sqe_expr *call);
sqe_typed sqe_lower_quotient(sqe_compiler *compiler, sqe_expr *call);
sqe_typed sqe_lower_remainder(sqe_compiler *compiler, sqe_expr *call);
sqe_typed sqe_lower_negation(sqe_compiler *compiler, sqe_expr *call);
sqe_typed sqe_lower_complement(sqe_compiler *compiler, sqe_expr *call);
sqe_typed sqe_lower_bitwise(sqe_compiler *compiler, sqe_expr *call);
sqe_typed sqe_lower_integer_cast(sqe_compiler *compiler, sqe_expr *call);

/* ---- joins.c ----
 *
 * A select is compiled if one source, its root, leads to all the others by their keys, so that
 * each row of the root meets at most one row of each. */

/* Fills `select->order`, starting from `root`, which may be NULL. Gives NULL, or else a source that
 * nothing leads to. The term `ignored` is not used. */
sqe_relation *sqe_join_order(sqe_compiler *compiler, sqe_select *select, sqe_relation *root,
                             const sqe_expr *ignored);

/* Orders the select from a root that can be scanned. `*root` is NULL if none is needed. */
bool sqe_join_find_root(sqe_compiler *compiler, sqe_select *select, const sqe_expr *ignored,
                        sqe_relation **root);

/* Whether SQLite gives a lowered select's rows in the root's order, whatever plan it chooses. */
bool sqe_join_is_ordered(sqe_compiler *compiler, const sqe_select *select);

/* The same for a select with VALUES, whose rows must be the innermost loop. */
bool sqe_join_fans_out_in_order(const sqe_select *select, const sqe_relation *values);

/* ---- lower_select.c ---- */

/* Has the pass scan `root`, which may be NULL, and joins the select's other sources to it. Gives
 * the mask of the rows that the select chooses. */
sqe_ref sqe_lower_scan(sqe_compiler *compiler, sqe_select *select, sqe_relation *root,
                       sqe_pass *pass);

/* Has the source looked up by `key`. Gives the mask of the rows that find one. */
sqe_ref sqe_lower_lookup(sqe_compiler *compiler, sqe_relation *source, sqe_typed key);

/* Joins the ordered sources to the root, which is lowered already. Gives the mask of the rows for
 * which all of them, and all terms but `ignored`, hold. */
sqe_ref sqe_lower_joins(sqe_compiler *compiler, sqe_select *select, const sqe_expr *ignored);

sqe_typed sqe_lower_column(sqe_compiler *compiler, const sqe_expr *column);

/* The mask of the rows in which `key` is the id of a live entity. */
sqe_ref sqe_lower_is_alive(sqe_compiler *compiler, sqe_typed key);

/* ---- lower_subquery.c ---- */

sqe_typed sqe_lower_subquery(sqe_compiler *compiler, const sqe_expr *subquery);
sqe_ref sqe_lower_exists(sqe_compiler *compiler, sqe_select *select);
sqe_ref sqe_lower_in(sqe_compiler *compiler, const sqe_expr *in, bool wanted);

/* For a subquery in FROM: looks up the totals of `key`, and gives the mask of rows that have any.
 */
sqe_ref sqe_lower_groups(sqe_compiler *compiler, sqe_select *select, sqe_typed key);

/* A table of its keys, in ascending order, as SQLite gives them. */
const sqe_table *sqe_lower_group_keys(sqe_compiler *compiler, sqe_select *select);

/* Makes the run odd if any row at all has a value in the field that is too large to load. */
void sqe_lower_guard(sqe_compiler *compiler, const sqe_table *table, const sqecs_field *field);

/* The `lower` of aggregates. */
sqe_typed sqe_lower_count(sqe_compiler *compiler, sqe_expr *aggregate);
sqe_typed sqe_lower_total(sqe_compiler *compiler, sqe_expr *aggregate);

/* ---- lower_statement.c ---- */

void sqe_lower_statement(sqe_compiler *compiler, const sqe_statement *statement);

/* The plan's note of a component that it writes, which is added if need be. */
sqe_written *sqe_lower_written(sqe_compiler *compiler, sqe_component *component);

void sqe_decline_if_observed(sqe_compiler *compiler, const sqe_component *component);

/* The statement's listed column at `position`. NULL if it is listed again later, and, having
 * declined, if it is no field that can be stored. */
const sqe_attribute *sqe_stored_column(sqe_compiler *compiler, const sqe_statement *statement,
                                       size_t position);

/* The value, made odd where sqe_row_check would refuse it. The store itself checks the range. */
sqe_ref sqe_checked_value(sqe_compiler *compiler, const sqe_attribute *column, sqe_typed value);

/* ---- lower_insert.c ---- */

void sqe_lower_insert(sqe_compiler *compiler, sqe_statement statement);

/* For a component that is read through another table. If the statement inserts into it, SQLite
 * would see some of the new rows. */
void sqe_decline_if_filled(sqe_compiler *compiler, const sqe_component *component);

/* ---- describe.c ---- */

void sqe_plan_describe(const sqe_compiler *compiler);

#endif
