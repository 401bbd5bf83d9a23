/* Inserts rows that the native executor computed into one of the host's tables. The INSERT is
 * rewritten to select those rows from the internal table ecs_delivered. It thus stays a single
 * statement, and conflicts, triggers and foreign keys behave as usual. */
#include "executor/executor.h"

#include "connection/internal_table.h"
#include "connection/statements.h"
#include "connection/transaction.h"
#include "sqlite/plain_cursor.h"
#include "sqlite/values.h"

#define DELIVERED_POINTER "sqe_delivered_rows"

typedef struct delivered_rows {
    const sqe_value_list *result;
    size_t column_count;
} delivered_rows;

typedef struct delivered_cursor {
    sqlite3_vtab_cursor base;
    const delivered_rows *rows; /* NULL unless the argument came from sqe_host_insert_run */
    size_t row_offset;
} delivered_cursor;

static int connect_delivered(sqlite3 *db, void *connection, int count, const char *const *arguments,
                             sqlite3_vtab **table, char **message)
{
    (void)count, (void)arguments, (void)message;
    char *sql = sqlite3_mprintf("CREATE TABLE x(ecs_rows HIDDEN");
    for (int i = 1; sql && i <= SQE_MAX_DELIVERED_COLUMNS; i++)
        sql = sqlite3_mprintf("%z, c%d%s", sql, i, i == SQE_MAX_DELIVERED_COLUMNS ? ")" : "");
    int code = sql ? sqe_internal_declare(db, connection, sql, table) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return code;
}

static int plan_delivered(sqlite3_vtab *table, sqlite3_index_info *info)
{
    for (int i = 0; i < info->nConstraint; i++) {
        if (info->aConstraint[i].iColumn == 0 && info->aConstraint[i].usable) {
            info->aConstraintUsage[i] = (struct sqlite3_index_constraint_usage){1, 1};
            break;
        }
    }
    return sqe_internal_plan(table, info);
}

static int open_delivered(sqlite3_vtab *table, sqlite3_vtab_cursor **opened)
{
    (void)table;
    return sqe_plain_cursor_open(sizeof(delivered_cursor), opened);
}

static int start_delivered(sqlite3_vtab_cursor *base, int plan, const char *unused, int count,
                           sqlite3_value **values)
{
    (void)plan, (void)unused;
    delivered_cursor *cursor = (delivered_cursor *)base;
    cursor->rows = count ? sqlite3_value_pointer(values[0], DELIVERED_POINTER) : NULL;
    cursor->row_offset = 0;
    return cursor->rows ? SQLITE_OK : sqe_internal_open(base->pVtab, NULL);
}

static int advance_delivered(sqlite3_vtab_cursor *base)
{
    delivered_cursor *cursor = (delivered_cursor *)base;
    cursor->row_offset += cursor->rows->column_count;
    return SQLITE_OK;
}

static int delivered_at_end(sqlite3_vtab_cursor *base)
{
    const delivered_cursor *cursor = (delivered_cursor *)base;
    return cursor->row_offset == cursor->rows->result->values.count;
}

static int read_delivered_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const delivered_cursor *cursor = (delivered_cursor *)base;
    if (column > 0 && (size_t)column <= cursor->rows->column_count)
        sqe_value_result(context, sqe_value_list_at(cursor->rows->result,
                                                    cursor->row_offset + (size_t)column - 1));
    return SQLITE_OK;
}

static int read_delivered_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    *rowid = (sqlite3_int64)((delivered_cursor *)base)->row_offset;
    return SQLITE_OK;
}

int sqe_delivered_register(sqe_connection *connection)
{
    static const sqlite3_module module = {.xConnect = connect_delivered,
                                          .xBestIndex = plan_delivered,
                                          .xDisconnect = sqe_internal_disconnect,
                                          .xOpen = open_delivered,
                                          .xClose = sqe_plain_cursor_close,
                                          .xFilter = start_delivered,
                                          .xNext = advance_delivered,
                                          .xEof = delivered_at_end,
                                          .xColumn = read_delivered_column,
                                          .xRowid = read_delivered_rowid};
    return sqe_module_register(connection, "ecs_delivered", &module);
}

/* Without the WHERE, SQLite would parse a following ON CONFLICT as the ON of a join. */
sqecs_status sqe_host_insert_prepare(sqe_connection *connection, const sqe_host_insert *insert,
                                     sqlite3_stmt **statement)
{
    sqlite3_str *builder = sqlite3_str_new(connection->db);
    char *columns = NULL;
    for (size_t i = 1; i <= insert->column_count; i++)
        sqlite3_str_appendf(builder, "%s c%d", i > 1 ? "," : "", (int)i);
    SQE_TRY(sqe_text_finish(&connection->world->error, builder, &columns));
    return sqe_statement_format(connection, statement,
                                "%s\nSELECT%z FROM main.ecs_delivered(?1) WHERE 1 %s", insert->head,
                                columns, insert->tail);
}

sqecs_status sqe_host_insert_run(const sqe_executor *executor, sqlite3_stmt *statement,
                                 const sqe_value_list *delivered, size_t column_count,
                                 int64_t *rows)
{
    sqe_connection *connection = executor->connection;
    delivered_rows given = {delivered, column_count};
    SQE_TRY(sqe_parameters_bind(executor, statement));
    sqlite3_bind_pointer(statement, 1, &given, DELIVERED_POINTER, NULL);
    sqecs_status status = sqe_sql_status(connection, sqe_statement_finish(statement));
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    sqe_spawning_finish(connection);
    if (status == SQECS_OK)
        *rows += sqlite3_changes64(connection->db);
    return status;
}
