/* The virtual table behind every component, singleton, event, template and spatial index, and
 * behind ecs_entities: the rows of one table, with columns that may come from others. */
#ifndef SQE_SQL_TABLE_H
#define SQE_SQL_TABLE_H

#include "connection/connection.h"
#include "sqlite/values.h"
#include "world/columns.h"
#include "world/rows.h"

typedef struct sqe_automatic_index sqe_automatic_index;

typedef struct sqe_sql_table {
    sqlite3_vtab base;
    sqe_connection *connection;
    sqecs_world *world;
    sqe_component *component; /* held; NULL for ecs_entities */
    const sqe_table *rows;    /* says which rows there are */
    bool keyed;               /* the rowid is the entity; otherwise it is the row's index + 1 */
    sqe_sql_columns columns;
    char *declaration;         /* as given to sqlite3_declare_vtab */
    SQE_ARRAY(void *) scratch; /* a row for each part of a template, or for the component */
    size_t cursors;            /* their filters point into `columns` */
    sqe_automatic_index *automatic_indexes; /* linked */
} sqe_sql_table;

int sqe_tables_register(sqe_connection *connection);
int sqe_entities_register(sqe_connection *connection);

/* Follows the catalog to a component that took the place of the table's, or refuses. */
sqecs_status sqe_sql_table_follow(sqe_sql_table *table);

static inline int sqe_sql_table_report(sqe_sql_table *table, sqecs_status status)
{
    return status == SQECS_OK ? SQLITE_OK : sqe_report(table->world, &table->base.zErrMsg, status);
}

static inline bool sqe_sql_table_is(const sqe_sql_table *table, sqecs_kind kind)
{
    return table->component && table->component->kind == kind;
}

/* ---- columns.c ---- */

/* Fills in all that follows from `component`, which is NULL for ecs_entities. */
sqecs_status sqe_sql_table_shape(sqe_sql_table *table, sqe_component *component);
void sqe_sql_table_unshape(sqe_sql_table *table);

/* ---- planner.c ---- */

/* idxNum is a strategy, with SQE_FIND_LIST if its argument is a whole IN list, plus the column of
 * SQE_FIND_BY_FIELD times SQE_FIND_COLUMN. A lookup's value is the first argument. idxStr has
 * "column:operator " for each argument, with SQLite's number for the operator, unless that value is
 * the only one; a list is left out of it. */
enum {
    SQE_FIND_BY_SCAN = 0,
    SQE_FIND_BY_KEY = 1,
    SQE_FIND_BY_FIELD = 2,
    SQE_FIND_LIST = 4,
    SQE_FIND_COLUMN = 8,
    SQE_MAX_FILTERS = 8
};

int sqe_sql_table_plan(sqlite3_vtab *base, sqlite3_index_info *info);

/* ---- cursor.c ---- */

int sqe_cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened);
int sqe_cursor_close(sqlite3_vtab_cursor *base);
int sqe_cursor_start(sqlite3_vtab_cursor *base, int strategy, const char *terms, int count,
                     sqlite3_value **arguments);
int sqe_cursor_next(sqlite3_vtab_cursor *base);
int sqe_cursor_ended(sqlite3_vtab_cursor *base);
int sqe_cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int number);
int sqe_cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid);

/* ---- write.c ---- */

int sqe_sql_table_write(sqlite3_vtab *base, int count, sqlite3_value **arguments,
                        sqlite3_int64 *rowid);

#endif
