/* A seeded generator of schemas, data and statements, on which the native executor is compared with
 * SQLite. Functions named put_* append SQL to `generator.sql`. */
#ifndef DIFFERENTIAL_GENERATOR_H
#define DIFFERENTIAL_GENERATOR_H

#include "base/compiler.h"

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_COLUMNS = 24,
    MAX_TABLES = 24,
    MAX_SCOPE = 40,
    SELECTED_COLUMNS = 4,
    MAX_PAIRED_ENTITIES = 40 /* the largest world in which a join may try all pairs of rows */
};

typedef enum column_class {
    COLUMN_INTEGER,
    COLUMN_REAL,
    COLUMN_ENTITY,
    COLUMN_TEXT
} column_class;

typedef struct column_model {
    char name[24];
    column_class class;
    const char *type;    /* NULL for an axis of a grid */
    int64_t least, most; /* the range of an integer column */
    bool not_null;
} column_model;

typedef enum table_kind {
    TABLE_COMPONENT = 1,
    TABLE_TEMPLATE = 2,
    TABLE_ENTITIES = 4,
    TABLE_EVENT = 8,
    TABLE_SINGLETON = 16,
    TABLE_CHANGES = 32,
    TABLE_PAIRS = 64,
    TABLE_HOST = 128,
    TABLE_SELECTED = 256, /* a view or a subquery, with the columns of `selected_rows` */
    TABLE_RELATION = 512,
    TABLE_KEYLESS = 1024, /* a relation with no key */
    TABLE_GRID = 2048,
    TABLE_LOOKED_UP = TABLE_RELATION | TABLE_GRID,
    TABLE_FREESTANDING = TABLE_LOOKED_UP | TABLE_KEYLESS,
    TABLE_KEYED = TABLE_COMPONENT | TABLE_TEMPLATE | TABLE_ENTITIES | TABLE_CHANGES,
    TABLE_SCANNED = TABLE_KEYED | TABLE_EVENT | TABLE_PAIRS | TABLE_FREESTANDING
} table_kind;

typedef struct table_model {
    char name[40];
    table_kind kind;
    int column_count; /* not counting `entity` */
    column_model columns[MAX_COLUMNS];
    int key_count; /* the first columns are the key of a relation, or the axes of a grid */
} table_model;

/* A table that the statement being generated refers to, with its alias. */
typedef struct table_ref {
    const table_model *table;
    char alias[40];
} table_ref;

typedef struct generator {
    uint64_t state;
    bool has_edge_values; /* many values are extremes, such as infinity or INT64_MAX */
    int entities;
    int table_count;
    table_model tables[MAX_TABLES];

    sqlite3_str *sql;
    int scope_count;
    table_ref scope[MAX_SCOPE];
    int aliases; /* the number of aliases made so far in this statement */
    int nesting; /* the number of SELECTs from selects.c and joins.c that are being written */
    /* If above 0, every column is qualified, because a table joined later may have one of the same
     * name. */
    int is_qualified;
    bool in_window;
    bool is_view;               /* the text is the SELECT of a view or of a USING query table */
    bool allows_nondeterminism; /* ORDER BY may have ties, and sums may be rounded */
    bool is_reordered;          /* SQLite may join or search in an order of its own */
    bool is_nondeterministic;   /* SQL allows more than one result for the statement so far */
} generator;

/* ---- random.c ---- */

/* Returns a random number from 0 to `count` - 1. */
int random_below(generator *g, int count);
bool chance(generator *g, int percent);

/* Returns a random one of `words`, which are separated by |. It is valid until the next call. */
const char *one_of(generator *g, const char *words);

void put(generator *g, const char *format, ...);

/* Text between these calls goes into a separate string, which end_fragment returns. This lets a
 * FROM clause be generated before the result columns that use its tables. Free the string with
 * sqlite3_free. */
sqlite3_str *begin_fragment(generator *g);
char *end_fragment(generator *g, sqlite3_str *main_text);

/* Writes a name bare, or in any of SQLite's quotes. */
void put_name(generator *g, const char *name);

/* Changes letter case and white space, and adds comments, but not the meaning. Free the result with
 * sqlite3_free. */
char *respelled(generator *g, const char *sql);

/* ---- world.c ---- */

/* Writes a script that declares and fills a world. It includes a system named `subject`, whose SQL
 * the test replaces with the statement under test. */
void put_world_script(generator *g);

/* Writes a script that emits events and changes tracked rows. A system consumes those when it runs,
 * so they need topping up. */
void put_events_and_changes(generator *g);

/* Returns a random table whose kind is in the mask `kinds`. */
const table_model *any_table(generator *g, int kinds);

/* Returns a random column of the class, or NULL if the table has none. */
const column_model *any_column(generator *g, const table_model *table, column_class class);

/* ---- scope.c ---- */

/* Brings the table into scope under a new alias. */
const table_ref *add_table_ref(generator *g, const table_model *table);

/* Writes "table alias", and brings it into scope. */
const table_ref *put_table_ref(generator *g, const table_model *table);
void put_column(generator *g, const table_ref *from, const char *column);

typedef struct hidden_scope {
    int count;
    table_ref scope[MAX_SCOPE];
} hidden_scope;

/* Removes the tables from `first` to `end` - 1 from the scope, and returns the previous scope. */
hidden_scope hide_scope(generator *g, int first, int end);
void restore_scope(generator *g, const hidden_scope *hidden);

/* ---- expressions.c: these use the tables in scope ---- */

void put_number(generator *g, int depth);
void put_integer(generator *g, int depth);
void put_text(generator *g, int depth);
void put_condition(generator *g, int depth);

/* Writes an expression that is often an entity's id. It uses the first `visible` tables in
 * scope. */
void put_id(generator *g, int visible);

/* ---- subqueries.c ---- */

void put_scalar_subquery(generator *g, int depth);
void put_subquery_test(generator *g, int depth);

/* Writes a subquery for FROM with the columns `entity` and `amount`, and brings it into scope. */
const table_ref *put_derived_table(generator *g);

/* ---- lookups.c ---- */

/* These write a condition on the key or the axes of `table`, from the tables before it in scope.
 * At most one row has the whole key. */
void put_whole_key(generator *g, const table_ref *table);
void put_key_range(generator *g, const table_ref *table);

/* Writes a scalar subquery that reads a relation or a grid. */
void put_lookup_subquery(generator *g, bool may_give_text);

/* ---- selects.c ---- */

/* The four result columns of every SELECT that put_select writes. */
extern const table_model selected_rows;

/* Writes a SELECT with the columns of `selected_rows`. It may refer to the tables in scope. */
void put_select(generator *g, int depth);

/* Writes an ORDER BY over all the columns of `selected_rows`, or over only one or two if
 * `allows_nondeterminism` is set. */
void put_total_order(generator *g);

/* put_exact writes a value that has the given class in every row, and is small enough to be summed
 * without rounding. put_exact_aggregate writes an aggregate of such a value. */
void put_exact(generator *g, column_class class);
void put_exact_aggregate(generator *g, column_class class);

/* ---- joins.c ---- */

/* Returns " FROM ... WHERE ...", and brings its tables into scope. Free it with sqlite3_free. */
char *from_and_where(generator *g, int depth);

/* ---- statements.c ---- */

/* Writes a random statement. Sets `is_view` if it is a SELECT, and `is_nondeterministic` if SQL
 * allows it several results. */
void put_statement(generator *g);

#endif
