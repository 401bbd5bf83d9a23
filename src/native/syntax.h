/* A statement as a tree. The parser fills in what was written and the binder what the names mean.
 * One expression may stand in several places: BETWEEN, for one, becomes two comparisons. */
#ifndef SQE_SYNTAX_H
#define SQE_SYNTAX_H

#include "native/compiler.h"
#include "native/plan.h"

typedef struct sqe_expr sqe_expr;
typedef struct sqe_select sqe_select;
typedef struct sqe_relation sqe_relation;

typedef SQE_ARRAY(sqe_expr *) sqe_exprs;
typedef SQE_ARRAY(const char *) sqe_names;

/* A set of sources, by their `bit`. */
typedef uint64_t sqe_sources;

typedef enum sqe_expr_kind {
    SQE_EXPR_LITERAL,   /* `value` */
    SQE_EXPR_PARAMETER, /* `name`, without its prefix */
    SQE_EXPR_COLUMN,    /* `table`.`name` */
    SQE_EXPR_STAR,      /* `table`.*, among results */
    SQE_EXPR_ROW,       /* (args) */
    SQE_EXPR_CALL,      /* the function or arithmetic operator `name` */
    SQE_EXPR_AGGREGATE, /* once bound: the aggregate `name` of `select` */
    SQE_EXPR_CASE,      /* args: a condition and its value, any number of times, then ELSE */
    SQE_EXPR_SUBQUERY,  /* the result `position` of `select` */

    /* Conditions. */
    SQE_EXPR_AND, /* of any number of args */
    SQE_EXPR_OR,
    SQE_EXPR_NOT,
    SQE_EXPR_EQUAL,
    SQE_EXPR_LESS,
    SQE_EXPR_IS,
    SQE_EXPR_IN, /* args[0] IN (`select`) */
    SQE_EXPR_EXISTS
} sqe_expr_kind;

typedef enum sqe_attribute_kind {
    SQE_ATTRIBUTE_KEY,     /* `entity`, or what a subquery is grouped by */
    SQE_ATTRIBUTE_FIELD,   /* `field` in `table` */
    SQE_ATTRIBUTE_ENABLED, /* of ecs_entities */
    SQE_ATTRIBUTE_RESULT   /* of a subquery in FROM, or of VALUES */
} sqe_attribute_kind;

typedef struct sqe_attribute {
    sqe_attribute_kind kind;
    const char *name;
    sqe_component *component; /* that has the field, if one does */
    const sqe_table *table;
    const sqecs_field *field;
    sqe_expr *result;
    bool hidden; /* from `*` */
} sqe_attribute;

struct sqe_expr {
    sqe_expr_kind kind;
    const char *name;
    const char *table;
    sqe_value value;
    sqe_exprs args;
    sqe_select *select;
    size_t position; /* of a subquery's result, or among its select's aggregates */
    const struct sqe_builtin *builtin;
    bool bare;      /* a name without quotes; once bound, the word TRUE or FALSE */
    bool is_member; /* a subquery that gives one column of SET (a, b) = ... */

    bool bound;
    sqe_sources uses; /* not counting those of its own subqueries */
    sqe_relation *source;
    const sqe_attribute *column;
};

typedef enum sqe_join_kind {
    SQE_JOIN_INNER,
    SQE_JOIN_CROSS, /* which SQLite never moves ahead of the sources before it */
    SQE_JOIN_LEFT
} sqe_join_kind;

typedef enum sqe_source_kind {
    SQE_SOURCE_KEYED, /* a component, a template, or a list of entities */
    SQE_SOURCE_ENTITIES,
    SQE_SOURCE_SINGLETON,
    SQE_SOURCE_QUEUE,   /* events, or a list of pairs: rows without a key */
    SQE_SOURCE_NEAREST, /* ecs_nearest, for one neighbour */
    SQE_SOURCE_VALUES,  /* each of its rows gets a pass of its own */
    SQE_SOURCE_GROUPS,  /* a subquery with aggregates */
    SQE_SOURCE_INLINE   /* any other subquery; its sources join those around it */
} sqe_source_kind;

/* A table in FROM, or a statement's target. */
struct sqe_relation {
    const char *name; /* NULL for a subquery */
    const char *alias;
    bool is_target;
    bool is_call; /* a table-valued function */
    sqe_exprs args;
    sqe_select *select;
    SQE_ARRAY(sqe_exprs) rows; /* of VALUES */
    sqe_join_kind join;
    bool natural;
    sqe_names using;
    sqe_expr *on;

    sqe_source_kind kind;
    sqe_sources bit;
    sqe_component *component;
    const sqe_table *table;
    sqe_feed *feed;
    SQE_ARRAY(sqe_attribute) columns;
    sqe_exprs terms;   /* of a LEFT JOIN's condition */
    sqe_sources needs; /* the others that those, and its arguments, use */

    /* Set anew each time its select is lowered. */
    sqe_expr *link;     /* the term that gives its key; NULL if it needs none */
    sqe_expr *key_expr; /* that term's other side */
    bool aligned;       /* its rows have the index of the row at hand */
    bool key_is_live;
    sqe_ref key;          /* or the rows that ecs_nearest found */
    sqe_ref matched;      /* where it has a row */
    const sqe_exprs *row; /* of VALUES */
};

typedef SQE_ARRAY(sqe_relation *) sqe_source_list;

struct sqe_select {
    sqe_exprs results;
    sqe_names aliases; /* beside `results`; NULL where there is none */
    sqe_names labels;  /* the results' names as columns, once bound or if WITH lists them */
    sqe_source_list from;
    sqe_expr *where, *group, *having;
    bool first_only; /* LIMIT 1 */

    bool bound;
    sqe_select *outer;
    sqe_source_list sources; /* `from`, with inline subqueries opened up */
    sqe_exprs terms;         /* all that must hold: WHERE and ON, split at AND */
    sqe_exprs aggregates;
    sqe_sources own, uses;

    sqe_source_list order; /* `sources`, each after those that its key needs */
    sqe_tally *tally;
    sqe_ref totals;        /* the tally's row for the row at hand */
    sqe_expr *correlation; /* the term that ties a tally to the outer row */
    sqe_expr *probe;       /* its outer side */
};

/* UPDATE and DELETE have one select, whose first source is the target. An UPDATE's results are the
 * new values of `columns`. INSERT has a select for each row of VALUES or arm of UNION ALL. */
typedef struct sqe_statement {
    sqe_verb verb;
    sqe_conflict conflict;
    sqe_relation *target;
    sqe_names columns;
    bool default_values;
    SQE_ARRAY(sqe_select *) selects;
} sqe_statement;

static inline bool sqe_select_is_aggregate(const sqe_select *select)
{
    return select->group || select->aggregates.count > 0;
}

/* The name by which the statement knows the source. */
static inline const char *sqe_source_label(const sqe_relation *source)
{
    return source->alias ? source->alias : source->name ? source->name : "the subquery";
}

void sqe_parse_statement(sqe_compiler *compiler, const char *sql, size_t length,
                         sqe_statement *statement);

/* ---- bind.c ---- */

void sqe_bind_statement(sqe_compiler *compiler, sqe_statement *statement);

/* Whether two bound expressions are the same column, or copies of one expression. */
bool sqe_expr_same(const sqe_expr *a, const sqe_expr *b);

/* ---- sources.c ---- */

/* Finds the table that a named source means, and lists its columns. */
void sqe_source_open(sqe_compiler *compiler, sqe_relation *source);

void sqe_source_open_values(sqe_compiler *compiler, sqe_relation *source);

/* NULL if it has none of that name. */
const sqe_attribute *sqe_source_column(const sqe_relation *source, const char *name);

#endif
