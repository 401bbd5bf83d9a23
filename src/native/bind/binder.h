/* The binder gives names their meaning, by SQLite's rules of scope. It expands views and the tables
 * of WITH, opens up plain subqueries, and gathers each select's conditions. */
#ifndef SQE_BINDER_H
#define SQE_BINDER_H

#include "native/parse/syntax.h"

/* The selects whose columns an expression can name, from the innermost out. */
typedef struct sqe_scope {
    sqe_select *select;
    const struct sqe_scope *outer;
    bool sees_aliases;
} sqe_scope;

/* The same for the tables of WITH. */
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
    const char *view_schema; /* to which the names in a view are confined, or NULL */
    bool may_stop_early;     /* SQLite might not read all rows of what is being bound */
    uint32_t relation_count;
    size_t world_mentions;    /* of tables that are not the host's */
    sqe_relations authorized; /* whose columns are read without SQLite */
    SQE_ARRAY(sqe_known_function) functions;
} sqe_binder;

/* ---- statement.c ---- */

void sqe_bind_statement(sqe_compiler *compiler, sqe_statement *statement);

/* ---- select.c ---- */

/* `labels`, if there are any, name its results. Does nothing if it is bound already. */
void sqe_bind_select(sqe_binder *binder, sqe_select *select, const sqe_scope *outer,
                     sqe_names labels);

/* Whether each row of its relations gives one row, whatever the others are. */
bool sqe_select_is_plain(const sqe_select *select);

/* Has SQLite run the bound select, if it stands alone and reads only tables of the host. */
void sqe_select_offer_to_host(const sqe_binder *binder, sqe_select *select);

/* ---- from.c ---- */

/* Binds the relations, and then their conditions. */
void sqe_bind_from(sqe_binder *binder, const sqe_scope *scope);
void sqe_bind_join_conditions(sqe_binder *binder, const sqe_scope *scope);

/* Appends the parts of a bound condition, split at AND. */
void sqe_add_terms(sqe_compiler *compiler, sqe_exprs *terms, sqe_expr *condition);

/* ---- tables.c ---- */

/* Finds the table that a named relation means, and lists its columns. For a view it sets `select`
 * instead, not yet bound, and gives its meaning and the names of its columns. */
void sqe_relation_open(sqe_binder *binder, sqe_relation *relation, sqe_resolved_table *meaning,
                       sqe_names *labels);

/* NULL if it has none of that name. */
sqe_attribute *sqe_relation_column(const sqe_relation *relation, const char *name);

void sqe_relation_add_column(sqe_compiler *compiler, sqe_relation *relation, const char *name,
                             sqe_affinity affinity);

/* ---- table_functions.c ---- */

/* False if the relation names none of those that are compiled. */
bool sqe_relation_open_function(sqe_binder *binder, sqe_relation *relation, bool is_the_hosts);

/* ---- names.c ---- */

void sqe_bind_expr(sqe_binder *binder, sqe_expr *expr, const sqe_scope *scope);

/* The bound expression for a column. NULL on failure. */
sqe_expr *sqe_column_expr(sqe_compiler *compiler, const sqe_relation *relation,
                          sqe_attribute *column);

/* Whether `table`.`name`, or with no table a bare `name`, can mean a column of the relation. */
bool sqe_relation_offers(const sqe_relation *relation, const char *table, const char *name);

/* A bound expression of bound operands, of which the second may be NULL. NULL on failure. */
sqe_expr *sqe_bound_expr(sqe_compiler *compiler, sqe_expr_kind kind, sqe_expr *a, sqe_expr *b);

/* Whether two bound expressions are sure to have the same value. */
bool sqe_expr_same(const sqe_expr *a, const sqe_expr *b);

/* ---- calls.c ---- */

/* Its arguments are bound. */
void sqe_bind_call(sqe_binder *binder, sqe_expr *call, const sqe_scope *scope);

/* ---- subqueries.c ---- */

/* Binds a scalar subquery, EXISTS or IN, whose operand is bound. Afterwards the first two have a
 * select of which only the first row counts, and IN is made of EXISTS. */
void sqe_bind_subquery(sqe_binder *binder, sqe_expr *expr, const sqe_scope *scope);

#endif
