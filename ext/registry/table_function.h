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
    SQE_MAX_TABLE_FUNCTION_ARGUMENTS = 8
};

/* One call of a table function: the arguments for `fill`, and the rows that it adds. */
typedef struct sqe_table_call {
    sqe_connection *connection;
    sqecs_world *world;
    int count;                 /* the number of arguments */
    sqlite3_value **arguments; /* valid only during the first `fill` */
    /* If not NULL, only the rows whose first column equals this value are needed. It is valid only
     * during the first `fill`. */
    sqlite3_value *key;
    /* If `fill` leaves this above 0, it is called again for more rows once these are read. */
    uint64_t resume;
    void *state;      /* what `fill` keeps between those calls, for `finish` to free; or NULL */
    uint64_t horizon; /* the calling statement's horizon, for sqe_spawned_after */

    /* The arguments, followed by the values of each row. */
    sqe_value_list result;
} sqe_table_call;

static inline sqecs_status sqe_table_call_add_row(sqe_table_call *call, const sqe_value *row,
                                                  size_t count)
{
    return sqe_value_list_add(&call->world->memory, &call->result, row, count);
}

/* SQE_RESULT_ROW(call, sqe_text(name), sqe_integer(size)) adds a row, and returns a status. */
#define SQE_RESULT_ROW(call, ...)                                  \
    sqe_table_call_add_row(call, (const sqe_value[]){__VA_ARGS__}, \
                           sizeof((const sqe_value[]){__VA_ARGS__}) / sizeof(sqe_value))

/* Returns the id as a SQL value, or SQL's NULL for entity 0. */
static inline sqe_value sqe_entity_value(sqecs_entity entity)
{
    return entity ? sqe_integer((int64_t)entity) : sqe_null();
}

/* An INSERT, UPDATE or DELETE of one row. */
typedef struct sqe_edit {
    sqe_connection *connection;
    int64_t rowid;          /* 0 for an INSERT, whose handler sets it */
    sqlite3_value **values; /* the new values, by column; NULL for a DELETE */
    bool replace;           /* the statement has OR REPLACE */
} sqe_edit;

typedef struct sqe_table_function {
    const char *name;
    const char *columns; /* as in CREATE TABLE; commas may only separate columns */
    /* A hidden column, or NULL. `fill` gives its value after those of the others. */
    const char *hidden_column;
    int min_arguments, max_arguments;
    int expected_rows; /* the estimate for SQLite's planner */
    bool keyed;        /* `fill` uses the call's key, and ends each row with its rowid */
    /* The first column is an entity id, and rows with the same id are adjacent. As the inner loop
     * of a join, the function then computes its rows once, and looks each id up in them. */
    bool by_entity;
    sqecs_status (*fill)(sqe_table_call *call);
    void (*finish)(void *state);
    /* If set, the table is writable, though not from the sandbox, a view or a trigger. The task
     * gets a sqe_edit, and is undone if it fails. `fill` must then end each row with its rowid. */
    sqe_task edit;
    sqe_help help;
} sqe_table_function;

/* Returns the table function of that name, or NULL. */
const sqe_table_function *sqe_table_function_find(const sqe_connection *connection,
                                                  const char *name);

int sqe_table_functions_register(sqe_connection *connection);

#endif
