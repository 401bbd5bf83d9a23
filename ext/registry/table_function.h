/* How a table function is described, registered and read. To SQLite, a catalog table such as
 * ecs_systems is a table-valued function with no arguments, so one mechanism serves both. The
 * functions themselves are in ext/table_functions: each is one sqe_table_function, and a C function
 * that lists its rows. The rows are copied, so the world may change while a cursor reads them. */
#ifndef SQE_TABLE_FUNCTION_H
#define SQE_TABLE_FUNCTION_H

#include "registry/function.h"
#include "sqlite/value_list.h"
#include "world/catalog.h"

enum {
    SQE_MAX_TABLE_FUNCTION_ARGUMENTS = 5
};

typedef struct sqe_table_call {
    sqe_connection *connection;
    sqecs_world *world;
    int count;                 /* of arguments */
    sqlite3_value **arguments; /* only during the first fill */
    sqlite3_value *key;        /* the same; if not NULL, only rows with this first column matter */
    uint64_t resume;           /* leave it above 0 to be asked for more once these rows are read */
    uint64_t horizon;          /* of the statement, for sqe_spawned_after */

    sqe_value_list cells;
} sqe_table_call;

static inline sqecs_status sqe_table_call_add_row(sqe_table_call *call, const sqe_value *cells,
                                                  size_t count)
{
    return sqe_value_list_add(&call->world->memory, &call->cells, cells, count);
}

/* SQE_RESULT_ROW(call, sqe_text(name), sqe_integer(size)) adds a row, and gives a status. */
#define SQE_RESULT_ROW(call, ...)                                  \
    sqe_table_call_add_row(call, (const sqe_value[]){__VA_ARGS__}, \
                           sizeof((const sqe_value[]){__VA_ARGS__}) / sizeof(sqe_value))

/* NULL for 0. */
static inline sqe_value sqe_entity_value(sqecs_entity entity)
{
    return entity ? sqe_integer((int64_t)entity) : sqe_null();
}

/* An INSERT, UPDATE or DELETE of one row. */
typedef struct sqe_edit {
    sqe_connection *connection;
    int64_t rowid;          /* 0 for an INSERT, which sets it */
    sqlite3_value **values; /* by column; NULL for a DELETE */
    bool replace;           /* OR REPLACE */
} sqe_edit;

typedef struct sqe_table_function {
    const char *name;
    const char *columns; /* as in CREATE TABLE, with no comma inside one */
    int min_arguments, max_arguments;
    int expected_rows; /* for the planner */
    bool keyed;        /* `fill` makes use of the call's key, and ends each row with its rowid */
    /* The first column is an id, and rows with the same are adjacent. As a join's inner loop, it is
     * then listed once and looked up. */
    bool by_entity;
    sqecs_status (*fill)(sqe_table_call *call);
    /* Makes the table writable, by the host alone. Runs under a mark, with a sqe_edit. Each row
     * of `fill` then ends with one more cell, its rowid. */
    sqe_task edit;
    sqe_help help;
} sqe_table_function;

/* NULL if there is none of that name. */
const sqe_table_function *sqe_table_function_find(const sqe_connection *connection,
                                                  const char *name);

int sqe_table_functions_register(sqe_connection *connection);

#endif
