/* Declarations shared by a table function's virtual table and its cursor. */
#ifndef SQE_TABLE_FUNCTION_CURSOR_H
#define SQE_TABLE_FUNCTION_CURSOR_H

#include "registry/table_function.h"

/* The bits of idxNum. The lowest bits say which arguments are given. */
enum {
    SQE_ARGUMENT_BITS = (1 << SQE_MAX_TABLE_FUNCTION_ARGUMENTS) - 1,
    /* The statement has an equality on the first column. */
    SQE_JOINED_ON_KEY = 1 << SQE_MAX_TABLE_FUNCTION_ARGUMENTS,
    /* xFilter receives the value for the first column, after the arguments. */
    SQE_KEY_GIVEN = 2 << SQE_MAX_TABLE_FUNCTION_ARGUMENTS
};

typedef struct sqe_table_function_vtab {
    sqlite3_vtab base;
    sqe_connection *connection;
    const sqe_table_function *function;
    size_t column_count; /* not counting the hidden columns */
    size_t row_width;    /* the values per row, with any `hidden_column` and rowid */
} sqe_table_function_vtab;

static inline int sqe_table_function_report(sqe_table_function_vtab *table, sqecs_status status)
{
    sqecs_world *world = table->connection->world;
    if (status != SQECS_OK && !table->function->edit)
        status = SQE_EXPLAIN(world, status, "%s", table->function->name);
    return sqe_report(world, &table->base.zErrMsg, status);
}

int sqe_table_function_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened);
int sqe_table_function_close(sqlite3_vtab_cursor *base);
int sqe_table_function_start(sqlite3_vtab_cursor *base, int given, const char *unused, int count,
                             sqlite3_value **arguments);
int sqe_table_function_ended(sqlite3_vtab_cursor *base);
int sqe_table_function_next(sqlite3_vtab_cursor *base);
int sqe_table_function_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int number);
int sqe_table_function_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid);

#endif
