/* A statement as a tree. The parser fills in what was written and the binder what the names mean;
 * nothing changes it afterwards. One expression may stand in several places: BETWEEN, for one,
 * becomes two comparisons. */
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

/* A set of the statement's relations, each the bit of its `number`. */
typedef uint64_t sqe_sources;

/* ---- Expressions ---- */

typedef enum sqe_expr_kind {
    SQE_EXPR_LITERAL,   /* `value`; `name` is the text of a number without a sign */
    SQE_EXPR_PARAMETER, /* `name`, with its prefix */
    SQE_EXPR_COLUMN,    /* `table`.`name` */
    SQE_EXPR_STAR,      /* `table`.*, among results */
    SQE_EXPR_ROW,       /* (args) */
    SQE_EXPR_CALL,      /* the function or operator `name` */
    SQE_EXPR_CASE,      /* args: a condition and its value, any number of times, then ELSE */
    SQE_EXPR_SUBQUERY,  /* the result `position` of `select` */

    /* What the binder makes of some of those. */
    SQE_EXPR_AGGREGATE,  /* the one at `position` among those of `scope` */
    SQE_EXPR_WINDOW,     /* likewise */
    SQE_EXPR_COALESCE,   /* of args */
    SQE_EXPR_IF_MATCHED, /* args[0] where the LEFT JOIN of `source` found a row, and else NULL */

    /* Conditions. */
    SQE_EXPR_AND, /* of any number of args */
    SQE_EXPR_OR,
    SQE_EXPR_NOT,
    SQE_EXPR_EQUAL,
    SQE_EXPR_LESS,
    SQE_EXPR_IS,
    SQE_EXPR_IN, /* args[0] IN (`select`). Once bound, args say when it is true, and when false */
    SQE_EXPR_EXISTS
} sqe_expr_kind;

/* What an expression has anywhere within it. */
enum {
    SQE_HAS_HEAVY = 1,  /* a subquery or a costly call, worth sparing the rows that don't need it */
    SQE_HAS_RANDOM = 2, /* a call that gives another value each time */
    SQE_HAS_JSON = 4,   /* a value that SQLite may mark as JSON */
    SQE_HAS_COLLATION = 8, /* a table of the host that has text with a collation */
    SQE_HAS_SUBQUERY = 16
};

typedef struct sqe_ordering {
    sqe_expr *expr;
    bool descending;
    bool nulls_opposite; /* NULLS LAST of an ascending order, or NULLS FIRST of a descending one */
} sqe_ordering;

typedef SQE_ARRAY(sqe_ordering) sqe_orderings;

typedef struct sqe_window {
    const char *name; /* in a WINDOW clause */
    const char *base; /* the window that it extends */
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
    bool bare;        /* a name without quotes; once bound, the word TRUE or FALSE */
    bool is_member;   /* one column of SET (a, b) = (SELECT ...), or of a row value */
    bool distinct;
    sqe_expr *filter;
    sqe_window *window;

    bool bound;
    sqe_sources uses; /* not counting those of its own subqueries */
    uint32_t traits;
    sqe_affinity affinity;
    const sqe_builtin *builtin; /* NULL for a call that only SQLite can make */
    bool is_random;             /* the call gives another value each time */
    bool is_stock;              /* the function is not the host's own */
    const sqe_select *scope;    /* of an aggregate */
    const sqe_select *written;  /* what `select` was before it was bound */
    const sqe_relation *source; /* of a column, which is at `position` there */
};

/* SQLite converts the result of CAST AS NUMERIC if it stores a subquery's rows. */
static inline bool sqe_expr_changes_if_stored(const sqe_expr *result)
{
    return result->affinity == SQE_AFFINITY_NUMERIC && result->kind != SQE_EXPR_COLUMN;
}

/* ---- Relations ---- */

typedef enum sqe_attribute_kind {
    SQE_ATTRIBUTE_KEY,     /* `entity` */
    SQE_ATTRIBUTE_FIELD,   /* `field` in `table` */
    SQE_ATTRIBUTE_ENABLED, /* of ecs_entities */
    SQE_ATTRIBUTE_RESULT,  /* of a subquery, a table-valued function, or a table of the host */
    SQE_ATTRIBUTE_UNCOMPILED
} sqe_attribute_kind;

typedef struct sqe_attribute {
    sqe_attribute_kind kind;
    const char *name;
    sqe_affinity affinity;
    sqe_component *component; /* that has the field, if one does */
    const sqe_table *table;
    const sqecs_field *field;
    sqe_expr *result; /* of an inline subquery */
    uint32_t traits;
    bool hidden; /* from `*` */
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
    SQE_RELATION_FUNCTION, /* a table-valued one of ours, or generate_series */
    SQE_RELATION_HOST,
    SQE_RELATION_INLINE,   /* a plain subquery, whose relations join those around it */
    SQE_RELATION_SUBQUERY, /* any other */
    SQE_RELATION_COMPOUND, /* of `arms`; VALUES is one too */
    SQE_RELATION_QUEUE     /* a recursive table of WITH, as its own arms see it */
} sqe_relation_kind;

typedef enum sqe_set_operator {
    SQE_SET_UNION_ALL,
    SQE_SET_UNION,
    SQE_SET_INTERSECT, /* of two arms */
    SQE_SET_EXCEPT     /* likewise */
} sqe_set_operator;

/* A table in FROM, or a statement's target. */
struct sqe_relation {
    const char *schema;
    const char *name; /* NULL for a subquery */
    const char *alias;
    bool is_target;
    bool is_derived; /* a view or a subquery that is read as a table of the host */
    bool is_call;    /* it has arguments in brackets */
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
    sqe_exprs terms;   /* of a LEFT JOIN's condition, split at AND */
    sqe_sources reads; /* the others that its arguments or its subquery use */
    sqe_sources needs; /* those, and the others that `terms` use */
    sqe_component *component;
    const sqe_table *table;
    sqe_table_function_call function; /* which takes the last `function.arguments` of `args` */
    const char *sql;                  /* that names a table of the host */
    size_t first_recursive;           /* among `arms`, or 0 */
    const sqe_select *limited;        /* the select around a recursion, if it has a LIMIT */
    bool may_be_endless;              /* a recursion of which SQLite might read only the start */
};

static inline sqe_sources sqe_relation_bit(const sqe_relation *relation)
{
    return sqe_bit(relation->number);
}

/* The name by which the statement knows the relation. */
static inline const char *sqe_relation_label(const sqe_relation *relation)
{
    return relation->name ? relation->name : relation->alias ? relation->alias : "a subquery";
}

/* ---- SELECT ---- */

/* A table of WITH. Its text is parsed anew wherever it is named. */
typedef struct sqe_common_table {
    const char *name;
    sqe_names columns;
    sqe_lexer body;
    bool materialized;

    sqe_select *shared;    /* bound, if one result serves every mention */
    sqe_select *expanding; /* being bound, so that a mention is a recursive one */
} sqe_common_table;

typedef SQE_ARRAY(sqe_common_table) sqe_common_tables;

typedef struct sqe_outer_column {
    const sqe_relation *owner; /* NULL for the alias of a result */
    const char *name;
    const sqe_expr *value;
} sqe_outer_column;

/* A compound, or VALUES, stands as "SELECT * FROM compound", with its ORDER BY and LIMIT. */
struct sqe_select {
    sqe_common_tables with;
    bool distinct;
    sqe_exprs results;
    sqe_names aliases; /* beside `results`; NULL where there is none */
    sqe_relations from;
    sqe_expr *where;
    sqe_exprs groups;
    sqe_expr *having;
    SQE_ARRAY(sqe_window *) named_windows;
    sqe_orderings order;
    sqe_expr *limit, *offset;
    const char *text; /* NULL unless it was written as a whole */
    size_t length;

    bool bound;
    sqe_names labels;      /* the results' names as columns */
    sqe_relations sources; /* `from`, with inline subqueries opened up */
    sqe_exprs terms;       /* all that must hold: WHERE and ON, split at AND */
    sqe_exprs aggregates;
    sqe_exprs window_calls;
    sqe_sources own, uses;
    uint32_t traits;
    size_t readers;        /* with more than one it has no `uses`, and is computed once for all */
    sqe_select *first_row; /* what stands for it as a subquery in an expression */
    bool has_bare_columns; /* outside its aggregates, and not among its GROUP BY */
    bool is_the_hosts;     /* it reads only tables of the host */
    SQE_ARRAY(sqe_outer_column) outer_columns; /* that it names */
    bool is_delegated; /* it reads only tables of the host, and SQLite runs all of it */
};

static inline bool sqe_select_is_aggregate(const sqe_select *select)
{
    return select->groups.count > 0 || select->aggregates.count > 0 || select->having;
}

/* ---- Statements ---- */

/* The select of an UPDATE or a DELETE has the target as its first relation. The results are the
 * values of `columns`. */
typedef struct sqe_statement {
    sqe_statement_kind verb;
    sqe_conflict conflict;
    sqe_common_tables with;
    sqe_relation *target;
    sqe_names columns;
    bool default_values;
    bool calls_destroy; /* a SELECT of ecs_destroy(), whose argument has become its result */
    sqe_select *select;
    sqe_host_insert insert; /* the parts of any INSERT */
    sqe_components reads;
} sqe_statement;

void sqe_parse_statement(sqe_compiler *compiler, const char *sql, size_t length,
                         sqe_statement *statement);

/* The select of a table of WITH, or of a view's CREATE statement. NULL if the compiler stops. */
sqe_select *sqe_parse_common_table(sqe_compiler *compiler, const sqe_common_table *table);
sqe_select *sqe_parse_view(sqe_compiler *compiler, const char *definition, sqe_names *columns);

/* Either operand may be NULL. NULL on failure. */
sqe_expr *sqe_expr_create(sqe_compiler *compiler, sqe_expr_kind kind, sqe_expr *a, sqe_expr *b);

/* "SELECT * FROM relation". NULL on failure. */
sqe_select *sqe_select_all_of(sqe_compiler *compiler, sqe_relation *relation);

#endif
