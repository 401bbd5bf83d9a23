/* The virtual table that implements every table of the world, whatever its kind, and
 * ecs_entities. One table of the store decides which rows exist, but the columns may
 * come from others: a template's columns are the fields of its parts. */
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
    sqe_component *component; /* a counted reference; NULL for ecs_entities */
    const sqe_table *rows;    /* the table that decides which rows exist */
    bool keyed;               /* the rowid is the entity's id */
    sqe_sql_columns columns;
    char *declaration;         /* as given to sqlite3_declare_vtab */
    SQE_ARRAY(void *) scratch; /* a row buffer for the component, or for each template part */
    size_t cursors;            /* how many are open; their filters point into `columns` */
    sqe_automatic_index *automatic_indexes; /* a linked list */
} sqe_sql_table;

/* Returns the primary key of a relation, or NULL for a table that has none. */
static inline const sqe_primary_key *sqe_sql_table_key(const sqe_sql_table *table)
{
    return table->component ? table->component->key : NULL;
}

int sqe_tables_register(sqe_connection *connection);
int sqe_entities_register(sqe_connection *connection);

/* If the table's component was dropped, switches to the catalog's current component of that name.
 * Fails if there is none, if its columns differ, or if a cursor is open. */
sqecs_status sqe_sql_table_revalidate(sqe_sql_table *table);

static inline int sqe_sql_table_report(sqe_sql_table *table, sqecs_status status)
{
    return status == SQECS_OK ? SQLITE_OK : sqe_report(table->world, &table->base.zErrMsg, status);
}

static inline bool sqe_sql_table_is(const sqe_sql_table *table, sqecs_kind kind)
{
    return table->component && table->component->kind == kind;
}

/* ---- columns.c ---- */

/* Fills in the members that depend on `component`, which is NULL for ecs_entities. */
sqecs_status sqe_sql_table_attach(sqe_sql_table *table, sqe_component *component);
void sqe_sql_table_detach(sqe_sql_table *table);

/* In a table that is not `keyed`, the rowid is a relation's integer key, or else the row's
 * index + 1. */
int64_t sqe_sql_table_rowid(const sqe_sql_table *table, uint32_t index);

/* Sets `*index` to the index that the row with this rowid would have, or to SQE_NO_INDEX. */
sqecs_status sqe_sql_table_find_rowid(const sqe_sql_table *table, int64_t rowid, uint64_t *index);

/* ---- planner.c ---- */

/* How xBestIndex describes a plan to xFilter.
 *
 * idxNum is one of the SQE_FIND_BY_ strategies. SQE_FIND_LIST is added if the first argument is a
 * whole IN list. For SQE_FIND_BY_FIELD, the column's number times SQE_FIND_COLUMN is added too. The
 * value to look up is always the first argument. With SQE_FIND_BY_ADDRESS, the arguments are a
 * relation's whole key, or all of a grid's axes. SQE_FIND_BACKWARDS reverses a relation's key
 * order.
 *
 * idxStr has "column:operator " for each argument except an IN list, where the operator is SQLite's
 * SQLITE_INDEX_CONSTRAINT_ number. It is NULL if the value to look up is the only argument. */
enum {
    SQE_FIND_BY_SCAN = 0,
    SQE_FIND_BY_KEY = 1,
    SQE_FIND_BY_FIELD = 2,
    SQE_FIND_LIST = 4,
    SQE_FIND_COLUMN = 8,
    SQE_FIND_BY_ADDRESS = 1 << 20,
    SQE_FIND_BACKWARDS = 1 << 21,
    SQE_MAX_FILTERS = 8
};

int sqe_sql_table_plan(sqlite3_vtab *base, sqlite3_index_info *info);

static inline bool sqe_term_compares_bytewise(sqlite3_index_info *info, int term)
{
    return sqlite3_stricmp(sqlite3_vtab_collation(info, term), "BINARY") == 0;
}

/* ---- planner_keys.c ---- */

/* Plans SQE_FIND_BY_ADDRESS if the terms allow it, and returns whether it did. */
bool sqe_plan_by_address(const sqe_sql_table *table, sqlite3_index_info *info);

/* Whether the term is a usable equality or range on one of a grid's axes. */
bool sqe_term_bounds_axis(const sqe_sql_table *table, const sqlite3_index_info *info, int term);

/* Estimates the share of the table that a scan visits, given the plan's arguments. They narrow it
 * if they bound a grid's axes, or the first field of a relation's key. */
double sqe_scanned_share(const sqe_sql_table *table, const sqlite3_index_info *info);

/* Tells SQLite if the order of a relation or a grid is the one that it asks for. */
void sqe_plan_order(const sqe_sql_table *table, sqlite3_index_info *info);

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
