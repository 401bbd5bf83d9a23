/* The virtual table of a table function: its columns, its plans and its writes. */
#include "registry/table_function_cursor.h"

#include "connection/transaction.h"
#include "sqlite/arguments.h"
#include "world/catalog.h"

const sqe_table_function *sqe_table_function_find(const sqe_connection *connection,
                                                  const char *name)
{
    for (const sqe_table_function *const *group = connection->extension->table_function_groups;
         *group; group++)
        for (const sqe_table_function *function = *group; function->name; function++)
            if (sqlite3_stricmp(function->name, name) == 0)
                return function;
    return NULL;
}

static int declare_table_function(sqlite3 *db, const sqe_table_function *function)
{
    char *sql = sqlite3_mprintf("CREATE TABLE x(%s", function->columns);
    for (int i = 1; sql && i <= function->max_arguments; i++)
        sql = sqlite3_mprintf("%z, ecs_arg%d HIDDEN", sql, i);
    if (sql && function->hidden_column)
        sql = sqlite3_mprintf("%z, %s HIDDEN", sql, function->hidden_column);
    sql = sql ? sqlite3_mprintf("%z)", sql) : NULL;
    int code = sql ? sqlite3_declare_vtab(db, sql) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return code;
}

static int connect_table_function(sqlite3 *db, void *connection, int count,
                                  const char *const *given, sqlite3_vtab **made, char **message)
{
    (void)count;
    (void)message;
    const sqe_table_function *function = sqe_table_function_find(connection, given[0]);
    int code = declare_table_function(db, function);
    sqe_table_function_vtab *table = code == SQLITE_OK ? sqlite3_malloc(sizeof *table) : NULL;
    if (!table)
        return code == SQLITE_OK ? SQLITE_NOMEM : code;
    *table = (sqe_table_function_vtab){
        .connection = sqe_connection_hold(connection), .function = function, .column_count = 1};
    for (const char *at = function->columns; *at; at++)
        table->column_count += *at == ',';
    table->row_width = table->column_count + (function->hidden_column != NULL) +
                       (function->edit || function->keyed);
    sqlite3_vtab_config(db, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
    sqlite3_vtab_config(db, function->edit ? SQLITE_VTAB_DIRECTONLY : SQLITE_VTAB_INNOCUOUS);
    *made = &table->base;
    return SQLITE_OK;
}

static int disconnect_table_function(sqlite3_vtab *base)
{
    sqe_connection_release(((sqe_table_function_vtab *)base)->connection);
    sqlite3_free(base->zErrMsg);
    sqlite3_free(base);
    return SQLITE_OK;
}

/* Returns whether the plan should also consume an equality on the entity column. SQLite first asks
 * for a plan with all other tables as outer loops, and then with the tables of one term at a time.
 * If the arguments come from two tables, only the first request can succeed. Consuming the id there
 * would force the table that supplies it into an outer loop too, where it would be scanned for each
 * call. */
static bool should_consume_entity_term(const sqe_table_function_vtab *table,
                                       sqlite3_index_info *info)
{
    int varying = 0;
    for (int term = 0; term < info->nConstraint; term++)
        varying += info->aConstraintUsage[term].argvIndex && !sqe_term_is_constant(info, term);
    return !table->function->by_entity || varying <= 1;
}

/* xBestIndex. SQLite 3.40 plans each branch of an OR without the arguments, so a missing argument
 * only raises the cost here, and xFilter reports it. For a `by_entity` function, an equality on the
 * id doesn't lower the cost, as the first call computes every row anyway. An IN list is not
 * consumed, because that would change the order of the rows. */
static int plan_table_function(sqlite3_vtab *base, sqlite3_index_info *info)
{
    const sqe_table_function_vtab *table = (sqe_table_function_vtab *)base;
    const sqe_table_function *function = table->function;
    int given = sqe_plan_arguments(info, (int)table->column_count, function->max_arguments);
    if (given < 0)
        return SQLITE_CONSTRAINT;
    int key = function->keyed || function->by_entity ? sqe_equality_on(info, 0) : SQE_NO_TERM;
    info->estimatedRows = function->keyed && key >= 0 ? 3 : SQE_MAX(function->expected_rows, 1);
    info->estimatedCost = given < function->min_arguments ? 1e30
                          : given < function->max_arguments && !function->min_arguments
                              ? 1000.0 * (double)info->estimatedRows
                              : 4.0 * (double)info->estimatedRows;
    if (key < 0 || (function->by_entity && sqlite3_vtab_in(info, key, -1)))
        return SQLITE_OK;
    info->idxNum |= SQE_JOINED_ON_KEY;
    if (should_consume_entity_term(table, info)) {
        info->idxNum |= SQE_KEY_GIVEN;
        info->aConstraintUsage[key].argvIndex = given + 1;
    }
    return SQLITE_OK;
}

static sqecs_status apply_table_edit(const sqe_table_function_vtab *table, sqe_edit *edit,
                                     sqlite3_value **rowids)
{
    sqecs_world *world = table->connection->world;
    if (edit->values && !sqe_value_equals(sqe_value_from(rowids[0]), sqe_value_from(rowids[1])))
        return SQE_REFUSE(world, SQECS_INVALID, "%s.rowid is read-only", table->function->name);
    SQE_TRY(sqe_world_require_unborrowed(world));
    SQE_TRY(sqe_transaction_join(table->connection));
    return sqe_world_attempt(world, table->function->edit, edit);
}

static int edit_table_function(sqlite3_vtab *base, int count, sqlite3_value **arguments,
                               sqlite3_int64 *rowid)
{
    sqe_table_function_vtab *table = (sqe_table_function_vtab *)base;
    sqe_edit edit = {table->connection, sqlite3_value_int64(arguments[0]),
                     count > 1 ? arguments + 2 : NULL,
                     sqlite3_vtab_on_conflict(table->connection->db) == SQLITE_REPLACE};
    int code = sqe_table_function_report(table, apply_table_edit(table, &edit, arguments));
    *rowid = edit.rowid;
    return code;
}

#define TABLE_FUNCTION_METHODS                                                  \
    .xConnect = connect_table_function, .xBestIndex = plan_table_function,      \
    .xDisconnect = disconnect_table_function, .xOpen = sqe_table_function_open, \
    .xClose = sqe_table_function_close, .xFilter = sqe_table_function_start,    \
    .xNext = sqe_table_function_next, .xEof = sqe_table_function_ended,         \
    .xColumn = sqe_table_function_column, .xRowid = sqe_table_function_rowid

int sqe_table_functions_register(sqe_connection *connection)
{
    static const sqlite3_module read_only = {TABLE_FUNCTION_METHODS};
    static const sqlite3_module editable = {TABLE_FUNCTION_METHODS, .xUpdate = edit_table_function};
    bool may_edit = !connection->sandbox_of || connection->extension->is_console;
    int code = SQLITE_OK;
    for (const sqe_table_function *const *group = connection->extension->table_function_groups;
         *group; group++)
        for (const sqe_table_function *function = *group; code == SQLITE_OK && function->name;
             function++)
            code = sqe_module_register(connection, function->name,
                                       function->edit && may_edit ? &editable : &read_only);
    return code;
}
