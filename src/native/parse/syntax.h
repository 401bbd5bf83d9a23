/* The syntax tree. The parser fills in what was written, the binder fills in what the names refer
 * to, and nothing changes the tree after that. Nodes may be shared: x BETWEEN a AND b becomes two
 * comparisons that point to the same x. */
#ifndef SQE_SYNTAX_H
#define SQE_SYNTAX_H

#include "native/common/compiler.h"
#include "native/operators/program.h"
#include "sql/token.h"

typedef struct sqe_expr sqe_expr;
typedef struct sqe_select sqe_select;
typedef struct sqe_relation sqe_relation;
typedef struct sqe_builtin sqe_builtin;

typedef SQE_ARRAY(sqe_expr *) sqe_exprs;
typedef SQE_ARRAY(const char *) sqe_names;
typedef SQE_ARRAY(sqe_relation *) sqe_relations;
typedef SQE_ARRAY(sqe_select *) sqe_selects;
typedef SQE_ARRAY(sqe_component *) sqe_components;

/* A set of the statement's relations, with one bit for each relation's `number`. */
typedef uint64_t sqe_sources;

/* ---- Expressions ---- */

typedef enum sqe_expr_kind {
    SQE_EXPR_LITERAL,   /* `value`; for an unsigned number, `name` is its text */
    SQE_EXPR_PARAMETER, /* `name`, with its prefix */
    SQE_EXPR_COLUMN,    /* `table`.`name` */
    SQE_EXPR_STAR,      /* `table`.* or * in a result list */
    SQE_EXPR_ROW,       /* the row value (args) */
    SQE_EXPR_CALL,      /* the function or operator `name` */
    SQE_EXPR_CASE,      /* args are pairs of a condition and a value, then any ELSE value */
    SQE_EXPR_SUBQUERY,  /* result column `position` of `select` */

    /* Kinds that only the binder creates. */
    SQE_EXPR_AGGREGATE,  /* entry `position` in the `aggregates` of `scope` */
    SQE_EXPR_WINDOW,     /* entry `position` in the `window_calls` of `scope` */
    SQE_EXPR_COALESCE,   /* the first of args that is not NULL */
    SQE_EXPR_IF_MATCHED, /* args[0] if the LEFT JOIN of `source` found a row, else NULL */

    /* Conditions. */
    SQE_EXPR_AND, /* AND and OR take any number of args */
    SQE_EXPR_OR,
    SQE_EXPR_NOT,
    SQE_EXPR_EQUAL,
    SQE_EXPR_LESS,
    SQE_EXPR_IS,
    /* Parsed as args[0] IN (`select`). Once bound, args[0] is the test for a match, and args[1]
     * says whether the result is NULL, rather than false, when there is no match. */
    SQE_EXPR_IN,
    SQE_EXPR_EXISTS
} sqe_expr_kind;

/* Flags for `traits`: what an expression contains at any depth. */
enum {
    SQE_HAS_HEAVY = 1,     /* a subquery or a costly call, worth skipping where possible */
    SQE_HAS_RANDOM = 2,    /* a call that returns a different value each time */
    SQE_HAS_JSON = 4,      /* a value that SQLite may give the JSON subtype */
    SQE_HAS_COLLATION = 8, /* a host table that has a column with a collation */
    SQE_HAS_SUBQUERY = 16
};

typedef struct sqe_ordering {
    sqe_expr *expr;
    bool descending;
    bool nulls_opposite; /* NULLS LAST of an ascending order, or NULLS FIRST of a descending one */
} sqe_ordering;

typedef SQE_ARRAY(sqe_ordering) sqe_orderings;

typedef struct sqe_window {
    const char *name; /* the name given in a WINDOW clause */
    const char *base; /* the name of the window that this one extends */
    sqe_exprs partition;
    sqe_orderings order;
    bool has_frame;
    sqe_frame frame;
} sqe_window;

struct sqe_expr {
    sqe_expr_kind kind;
    const char *name;
    const char *table;
    sqe_value value;
    sqe_exprs args;
    sqe_select *select;
    size_t position;
    const char *form; /* an operator as SQL, with # for each operand */
    bool bare;        /* an unquoted name; once bound, the keyword TRUE or FALSE */
    bool is_member;   /* stands for one column of a row value, as in SET (a, b) = (SELECT ...) */
    bool distinct;
    sqe_expr *filter;
    sqe_window *window;

    bool bound;
    sqe_sources uses; /* the relations that it reads, apart from those inside its subqueries */
    uint32_t traits;
    sqe_affinity affinity;
    const sqe_builtin *builtin; /* NULL for a call that has no kernel, which SQLite evaluates */
    bool is_random;             /* the call returns a different value each time */
    bool is_builtin;            /* the function is built in, not defined by the host */
    const sqe_select *scope;    /* the select that an aggregate or window call belongs to */
    /* The subquery as written, before the binder wrapped it; NULL inside a view. */
    const sqe_select *written;
    const sqe_relation *source; /* the relation of a column, which is at `position` in it */
};

/* Returns whether the value of a result column depends on SQLite's plan. SQLite converts the result
 * of CAST AS NUMERIC again if it materialises the subquery. */
static inline bool sqe_expr_changes_if_stored(const sqe_expr *result)
{
    return result->affinity == SQE_AFFINITY_NUMERIC && result->kind != SQE_EXPR_COLUMN;
}

/* ---- Relations ---- */

typedef enum sqe_attribute_kind {
    SQE_ATTRIBUTE_KEY,     /* the column `entity` */
    SQE_ATTRIBUTE_AXIS,    /* a grid's axis, whose number is the column's position */
    SQE_ATTRIBUTE_FIELD,   /* `field` in `table` */
    SQE_ATTRIBUTE_ENABLED, /* the column `enabled` of ecs_entities */
    SQE_ATTRIBUTE_RESULT,  /* a column of a subquery, a table-valued function or a host table */
    SQE_ATTRIBUTE_UNCOMPILED
} sqe_attribute_kind;

typedef struct sqe_attribute {
    sqe_attribute_kind kind;
    const char *name;
    sqe_affinity affinity;
    sqe_component *component; /* the component that has the field, or NULL */
    const sqe_table *table;
    const sqecs_field *field;
    sqe_expr *result; /* the expression behind a column of an inline subquery */
    uint32_t traits;
    bool hidden; /* left out of SELECT * */
    bool collated;
    bool is_read;
} sqe_attribute;

typedef enum sqe_join_kind {
    SQE_JOIN_INNER,
    SQE_JOIN_CROSS,
    SQE_JOIN_LEFT
} sqe_join_kind;

typedef enum sqe_relation_kind {
    SQE_RELATION_KEYED, /* a component or a template */
    SQE_RELATION_ENTITIES,
    SQE_RELATION_SINGLETON,
    SQE_RELATION_EVENTS,
    SQE_RELATION_TUPLES, /* a table that is declared USING relation */
    SQE_RELATION_GRID,
    SQE_RELATION_FUNCTION, /* a table-valued function that is compiled, such as ecs_within */
    SQE_RELATION_HOST,
    SQE_RELATION_INLINE,   /* a plain subquery, flattened into the select around it */
    SQE_RELATION_SUBQUERY, /* a subquery that is not flattened */
    SQE_RELATION_COMPOUND, /* a compound select or VALUES, made of `arms` */
    SQE_RELATION_QUEUE     /* a recursive WITH table, as mentioned in its own recursive arms */
} sqe_relation_kind;

typedef enum sqe_set_operator {
    SQE_SET_UNION_ALL,
    SQE_SET_UNION,
    SQE_SET_INTERSECT, /* always has two arms */
    SQE_SET_EXCEPT     /* always has two arms */
} sqe_set_operator;

/* A table in FROM, or a statement's target. */
struct sqe_relation {
    const char *schema;
    const char *name; /* NULL for a subquery */
    const char *alias;
    bool is_target;
    bool is_derived; /* a view or a subquery that SQLite runs, read like a host table */
    bool is_call;    /* the name is followed by arguments in brackets */
    sqe_exprs args;
    sqe_select *select;
    sqe_selects arms;
    sqe_set_operator set_operator;
    sqe_join_kind join;
    bool natural;
    sqe_names using;
    sqe_expr *on;

    sqe_relation_kind kind;
    uint32_t number;
    SQE_ARRAY(sqe_attribute) columns;
    sqe_exprs terms;   /* a LEFT JOIN's condition, split at AND */
    sqe_sources reads; /* the other relations that its arguments or its subquery use */
    /* The relations to be joined before it: `reads`, and any others that `terms` use. */
    sqe_sources needs;
    sqe_component *component;
    const sqe_table *table;
    /* The call of a table-valued function. Its run-time arguments are the last `function.arguments`
     * of `args`. */
    sqe_table_function_call function;
    const char *sql;           /* the SQL that names the table in a query that SQLite runs */
    size_t first_recursive;    /* the index of the first recursive arm, or 0 if there is none */
    const sqe_select *limited; /* the select around a recursion, if it has a LIMIT */
    /* SQLite might read only the first rows, so a recursion need not terminate. */
    bool may_be_endless;
};

static inline sqe_sources sqe_relation_bit(const sqe_relation *relation)
{
    return sqe_bit(relation->number);
}

/* Returns the name to use for the relation in messages. */
static inline const char *sqe_relation_label(const sqe_relation *relation)
{
    return relation->name ? relation->name : relation->alias ? relation->alias : "a subquery";
}

/* ---- SELECT ---- */

/* A common table expression: a table that WITH defines. Its text is parsed again at each mention,
 * unless it is shared. */
typedef struct sqe_common_table {
    const char *name;
    sqe_names columns;
    sqe_lexer body;
    bool materialized;

    sqe_select *shared;    /* the bound select, if one result serves every mention */
    sqe_select *expanding; /* set while it is being bound, when any mention is recursive */
} sqe_common_table;

typedef SQE_ARRAY(sqe_common_table) sqe_common_tables;

/* A column that a correlated subquery takes from a select around it. */
typedef struct sqe_outer_column {
    const sqe_relation *owner; /* NULL if the name is the alias of a result */
    const char *name;
    const sqe_expr *value;
} sqe_outer_column;

/* A compound or VALUES is represented as "SELECT * FROM compound", and that select has the ORDER BY
 * and LIMIT. */
struct sqe_select {
    sqe_common_tables with;
    bool distinct;
    sqe_exprs results;
    sqe_names aliases; /* parallel to `results`; NULL for a result without an alias */
    sqe_relations from;
    sqe_expr *where;
    sqe_exprs groups;
    sqe_expr *having;
    SQE_ARRAY(sqe_window *) named_windows;
    sqe_orderings order;
    sqe_expr *limit, *offset;
    const char *text; /* the select's SQL; NULL for an arm or a generated select */
    size_t length;

    bool bound;
    sqe_names labels;      /* the column name of each result */
    sqe_relations sources; /* `from`, with inline subqueries replaced by their relations */
    sqe_exprs terms;       /* the conditions of WHERE and of inner joins, split at AND */
    sqe_exprs aggregates;
    sqe_exprs window_calls;
    /* The select's own relations, and the outer relations that it refers to. */
    sqe_sources own, uses;
    uint32_t traits;
    /* The number of mentions that share its result. If above 1, the select is uncorrelated and is
     * computed once. */
    size_t readers;
    /* The select that is planned when this one is a scalar subquery or EXISTS. */
    sqe_select *first_row;
    bool has_bare_columns; /* it uses a column that is neither aggregated nor grouped by */
    bool reads_only_host;  /* every table that it reads belongs to the host */
    SQE_ARRAY(sqe_outer_column) outer_columns; /* the outer columns that it names */
    bool is_delegated;                         /* SQLite runs the whole select for the plan */
};

static inline bool sqe_select_is_aggregate(const sqe_select *select)
{
    return select->groups.count > 0 || select->aggregates.count > 0 || select->having;
}

/* ---- Statements ---- */

/* The select of an UPDATE or a DELETE has the target as its first relation. An UPDATE's results are
 * the new values of `columns`. */
typedef struct sqe_statement {
    sqe_statement_kind kind;
    sqe_conflict conflict;
    sqe_common_tables with;
    sqe_relation *target;
    sqe_names columns;
    bool default_values;
    bool calls_destroy; /* SELECT ecs_destroy(x), rewritten so that x is the result */
    sqe_select *select;
    sqe_host_insert insert; /* the text around the rows of an INSERT, whatever its target */
    sqe_components reads;
} sqe_statement;

void sqe_parse_statement(sqe_compiler *compiler, const char *sql, size_t length,
                         sqe_statement *statement);

/* These parse the select of a WITH table, and that of a view's CREATE statement. They return NULL
 * if the compiler stops. */
sqe_select *sqe_parse_common_table(sqe_compiler *compiler, const sqe_common_table *table);
sqe_select *sqe_parse_view(sqe_compiler *compiler, const char *definition, sqe_names *columns);

/* Either operand may be NULL. Returns NULL on failure. */
sqe_expr *sqe_expr_create(sqe_compiler *compiler, sqe_expr_kind kind, sqe_expr *a, sqe_expr *b);

/* Creates "SELECT * FROM relation". Returns NULL on failure. */
sqe_select *sqe_select_all_of(sqe_compiler *compiler, sqe_relation *relation);

#endif
