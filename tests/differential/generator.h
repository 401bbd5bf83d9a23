/* Seeded schemas, data and statements, on which the two executors are compared. */
#ifndef DIFFERENTIAL_GENERATOR_H
#define DIFFERENTIAL_GENERATOR_H

#include "base/compiler.h"

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_COLUMNS = 24,
    MAX_TABLES = 20,
    MAX_SCOPE = 40,
    SELECTED_COLUMNS = 4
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
    const char *type;
    int64_t least, most; /* of an integer */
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
    TABLE_KEYED = TABLE_COMPONENT | TABLE_TEMPLATE | TABLE_ENTITIES | TABLE_CHANGES,
    TABLE_SCANNED = TABLE_KEYED | TABLE_EVENT | TABLE_PAIRS
} table_kind;

typedef struct table_model {
    char name[40];
    table_kind kind;
    int column_count; /* without `entity` */
    column_model columns[MAX_COLUMNS];
} table_model;

/* A table that the statement being written has named. */
typedef struct mention {
    const table_model *table;
    char alias[40];
} mention;

typedef struct generator {
    uint64_t state;
    bool wild; /* the data is full of edge values */
    int entities;
    int table_count;
    table_model tables[MAX_TABLES];

    sqlite3_str *sql;
    int scope_count;
    mention scope[MAX_SCOPE];
    int aliases;      /* made so far in this statement */
    int nesting;      /* of whole selects */
    int is_qualified; /* above 0, a column gets its table's name, as later tables may have it too */
    bool in_window;
    bool is_view;      /* or a query */
    bool leaves_open;  /* orders may have ties, and sums may round */
    bool is_reordered; /* SQLite may join or search in an order of its own */
    bool is_open;      /* so far, SQL allows the statement several results */
} generator;

/* ---- dice.c ---- */

/* From 0 up to `count`, which is left out. */
int roll(generator *g, int count);
bool chance(generator *g, int percent);

/* One of the words, which have | between them. Valid until the next call. */
const char *one_of(generator *g, const char *words);

void put(generator *g, const char *format, ...);

/* For text that is written after what follows it in the statement. Free it with sqlite3_free. */
sqlite3_str *begin_aside(generator *g);
char *end_aside(generator *g, sqlite3_str *main_text);

/* Writes a name bare, or in any of SQLite's quotes. */
void put_name(generator *g, const char *name);

/* Changes letter case and white space, and adds comments, but not the meaning. Free the result with
 * sqlite3_free. */
char *respelled(generator *g, const char *sql);

/* ---- scene.c ---- */

/* Writes a script that declares and fills a world, with a system called `subject`. */
void put_scene(generator *g);

/* Writes a script that adds events and changes, which statements tend to use up. */
void put_commotion(generator *g);

/* A table of one of the kinds. */
const table_model *any_table(generator *g, int kinds);

/* NULL if the table has none of the class. */
const column_model *any_column(generator *g, const table_model *table, column_class class);

/* ---- scope.c ---- */

/* Brings the table into scope under a new alias. */
const mention *add_mention(generator *g, const table_model *table);

/* Writes "table alias", and brings it into scope. */
const mention *put_mention(generator *g, const table_model *table);
void put_column(generator *g, const mention *from, const char *column);

typedef struct hidden_scope {
    int count;
    mention scope[MAX_SCOPE];
} hidden_scope;

/* Takes the tables from `first` up to `end` out of scope, and gives the scope as it was. */
hidden_scope hide_scope(generator *g, int first, int end);
void restore_scope(generator *g, const hidden_scope *hidden);

/* ---- expressions.c: these use the tables in scope ---- */

void put_number(generator *g, int depth);
void put_integer(generator *g, int depth);
void put_text(generator *g, int depth);
void put_condition(generator *g, int depth);

/* Something that is often an entity's id, from the first `visible` tables in scope. */
void put_id(generator *g, int visible);

/* ---- subqueries.c ---- */

void put_scalar_subquery(generator *g, int depth);
void put_subquery_test(generator *g, int depth);

/* Writes a subquery for FROM with the columns `entity` and `amount`, and brings it into scope. */
const mention *put_derived_table(generator *g);

/* ---- selects.c ---- */

extern const table_model selected_rows;

/* Writes a SELECT with those columns, which may use the tables in scope. */
void put_select(generator *g, int depth);

/* Writes an ORDER BY over those columns. */
void put_full_order(generator *g);

/* A value that has the class in all rows, and is small enough for exact sums; an aggregate of one.
 */
void put_exact(generator *g, column_class class);
void put_exact_aggregate(generator *g, column_class class);

/* ---- joins.c ---- */

/* Gives " FROM ... WHERE ...", and brings its tables into scope. Free it with sqlite3_free. */
char *from_and_where(generator *g, int depth);

/* ---- statements.c ---- */

/* Sets `is_view` if it is a SELECT, and `is_open`. */
void put_statement(generator *g);

#endif
