/* The binder resolves names by SQLite's scoping rules. It also expands views and WITH tables,
 * flattens plain subqueries, and splits each select's conditions at AND into terms. */
#ifndef SQE_BINDER_H
#define SQE_BINDER_H

#include "native/parse/syntax.h"

/* The selects whose columns an expression can name, from the innermost out. */
typedef struct sqe_scope {
    sqe_select *select;
    const struct sqe_scope *outer;
    bool sees_aliases;
} sqe_scope;

/* The WITH clauses whose tables can be named, from the innermost out. */
typedef struct sqe_with_scope {
    const sqe_common_tables *tables;
    const struct sqe_with_scope *outer;
} sqe_with_scope;

typedef struct sqe_known_function {
    const char *name;
    size_t arguments;
    sqe_function_kind kind;
} sqe_known_function;

typedef struct sqe_binder {
    sqe_compiler *compiler;
    sqe_statement *statement;
    const sqe_with_scope *with;
    bool is_in_view;
    /* The only schema in which the current view's names resolve, or NULL. */
    const char *view_schema;
    bool may_stop_early; /* SQLite might not read all rows of what is being bound */
    uint32_t relation_count;
    size_t world_mentions;    /* counts the mentions of tables that are not the host's */
    sqe_relations authorized; /* relations read without SQLite, to be checked with its authorizer */
    SQE_ARRAY(sqe_known_function) functions;
} sqe_binder;

/* ---- statement.c ---- */

void sqe_bind_statement(sqe_compiler *compiler, sqe_statement *statement);

/* ---- select.c ---- */

/* Binds the select, unless it is bound already. `labels`, if not empty, renames its results. */
void sqe_bind_select(sqe_binder *binder, sqe_select *select, const sqe_scope *outer,
                     sqe_names labels);

/* Returns whether the select only joins, filters and computes columns, so that it can be flattened
 * into the select around it. */
bool sqe_select_is_plain(const sqe_select *select);

/* Marks a bound select for SQLite to run, if it is uncorrelated and reads only host tables. */
void sqe_select_try_delegate(const sqe_binder *binder, sqe_select *select);

/* ---- from.c ---- */

/* sqe_bind_from binds the relations, and must come before sqe_bind_join_conditions. */
void sqe_bind_from(sqe_binder *binder, const sqe_scope *scope);
void sqe_bind_join_conditions(sqe_binder *binder, const sqe_scope *scope);

/* Appends the parts of a bound condition, split at AND. */
void sqe_add_terms(sqe_compiler *compiler, sqe_exprs *terms, sqe_expr *condition);

/* ---- tables.c ---- */

/* Resolves a named relation and lists its columns. For a view, it instead sets the relation's
 * `select`, still unbound, and puts the view's declared column names in `labels`. */
void sqe_relation_open(sqe_binder *binder, sqe_relation *relation, sqe_resolved_table *resolved,
                       sqe_names *labels);

/* Returns NULL if the relation has no column of that name. */
sqe_attribute *sqe_relation_column(const sqe_relation *relation, const char *name);

void sqe_relation_add_column(sqe_compiler *compiler, sqe_relation *relation, const char *name,
                             sqe_affinity affinity);

/* ---- table_functions.c ---- */

/* Returns false unless the relation names a table-valued function that is compiled. */
bool sqe_relation_open_function(sqe_binder *binder, sqe_relation *relation, bool is_host_defined);

/* ---- names.c ---- */

void sqe_bind_expr(sqe_binder *binder, sqe_expr *expr, const sqe_scope *scope);

/* Creates a bound expression for a column. Returns NULL on failure. */
sqe_expr *sqe_column_expr(sqe_compiler *compiler, const sqe_relation *relation,
                          sqe_attribute *column);

/* Returns whether `table`.`name` may refer to the relation, without checking that it has the
 * column. With a NULL `table`, a column in the relation's USING list does not. */
bool sqe_relation_matches_name(const sqe_relation *relation, const char *table, const char *name);

/* Creates a bound expression from bound operands, which may be NULL. Returns NULL on failure. */
sqe_expr *sqe_bound_expr(sqe_compiler *compiler, sqe_expr_kind kind, sqe_expr *a, sqe_expr *b);

/* Returns true only if two bound expressions are certain to have the same value. */
bool sqe_expr_same(const sqe_expr *a, const sqe_expr *b);

/* ---- calls.c ---- */

/* The call's arguments must already be bound. */
void sqe_bind_call(sqe_binder *binder, sqe_expr *call, const sqe_scope *scope);

/* ---- subqueries.c ---- */

/* Binds a scalar subquery, EXISTS, or an IN whose left operand is bound. IN is rewritten in terms
 * of EXISTS, so the planner only ever needs the first row of a subquery. */
void sqe_bind_subquery(sqe_binder *binder, sqe_expr *expr, const sqe_scope *scope);

#endif
