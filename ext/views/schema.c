/* Looking up, creating and dropping views and query tables. */
#include "views/views.h"

#include "connection/collect.h"
#include "connection/statements.h"
#include "sqlite/values.h"

sqecs_status sqe_schema_entry_read(sqe_connection *connection, const char *schema, const char *name,
                                   sqe_schema_entry *entry)
{
    sqlite3_stmt *statement = NULL;
    *entry = (sqe_schema_entry){0};
    SQE_TRY(sqe_statement_format(connection, &statement,
                                 "SELECT ifnull(sql, '') FROM \"%w\".sqlite_schema "
                                 "WHERE name = ?1 COLLATE NOCASE AND type <> 'trigger'",
                                 schema));
    int code = sqe_statement_start(statement, name);
    const unsigned char *sql = code == SQLITE_ROW ? sqlite3_column_text(statement, 0) : NULL;
    sqecs_status status = sqe_sql_status(connection, code);
    entry->sql = sql ? sqlite3_mprintf("%s", sql) : NULL;
    sqlite3_finalize(statement);
    if (code == SQLITE_ROW && !entry->sql)
        return sqe_out_of_memory(&connection->world->error);
    entry->is_view = entry->sql && sqe_view_read_statement(entry->sql, &entry->view);
    return status;
}

/* Whatever follows the first statement is ignored, so text from a file can't append another. */
sqecs_status sqe_statement_run_joined(sqe_connection *connection, char *head, sqe_excerpt tail,
                                      const char **fault)
{
    if (!head)
        return sqe_out_of_memory(&connection->world->error);
    int64_t head_length = (int64_t)strlen(head);
    sqlite3_stmt *statement = NULL;
    sqecs_status status =
        sqe_statement_format(connection, &statement, "%z%.*s", head, (int)tail.length, tail.text);
    int64_t offset = sqlite3_error_offset(connection->db) - head_length;
    if (status == SQECS_FAILED && fault && offset >= 0 && offset < (int64_t)tail.length)
        *fault = tail.text + offset;
    if (status == SQECS_OK)
        status = sqe_sql_status(connection, sqe_statement_finish(statement));
    sqlite3_finalize(statement);
    return status;
}

/* Lists the statements that create the view's triggers again, each in its own schema. */
static sqecs_status list_view_triggers(sqe_connection *connection, const char *name,
                                       sqe_value_list *triggers)
{
    sqlite3_stmt *statement = NULL;
    SQE_TRY(sqe_statement_format(
        connection, &statement,
        "SELECT head || substr(sql, length('CREATE TRIGGER ') + 1) FROM ("
        "SELECT 'CREATE TRIGGER IF NOT EXISTS main.' AS head, * FROM main.sqlite_schema UNION ALL "
        "SELECT 'CREATE TEMP TRIGGER IF NOT EXISTS ', * FROM temp.sqlite_schema) "
        "WHERE type = 'trigger' AND tbl_name = %Q COLLATE NOCASE AND sql NOT NULL",
        name));
    sqecs_status status = sqe_statement_collect(connection, statement, triggers, NULL);
    sqlite3_finalize(statement);
    return status;
}

static sqecs_status swap_view(sqe_connection *connection, const sqe_view_change *change,
                              const sqe_schema_entry *old, sqe_value_list *triggers)
{
    if (old->is_view) {
        SQE_TRY(list_view_triggers(connection, change->name, triggers));
        SQE_TRY(sqe_execute(&connection->world->error, connection->db, "DROP %s \"%w\".\"%w\"",
                            old->view.is_query ? "TABLE" : "VIEW", change->schema, change->name));
    }
    if (!change->definition.text)
        return SQECS_OK;
    SQE_TRY(sqe_statement_run_joined(connection,
                                     sqlite3_mprintf("CREATE %s \"%w\".\"%w\" " SQE_VIEW_MARK " ",
                                                     change->is_query ? "VIRTUAL TABLE" : "VIEW",
                                                     change->schema, change->name),
                                     change->definition, change->fault));
    for (size_t i = 0; i < triggers->values.count; i++) {
        sqe_value sql = sqe_value_list_at(triggers, i);
        SQE_TRY(sqe_statement_run_joined(connection, sqlite3_mprintf(""),
                                         (sqe_excerpt){sql.bytes, sql.size}, NULL));
    }
    return SQECS_OK;
}

sqecs_status sqe_view_replace(sqe_connection *connection, sqe_view_change change)
{
    sqe_schema_entry old;
    sqe_value_list triggers = {0};
    sqecs_status status = sqe_schema_entry_read(connection, change.schema, change.name, &old);
    if (status == SQECS_OK)
        status = swap_view(connection, &change, &old, &triggers);
    connection->schema_epoch++;
    sqe_value_list_free(&connection->world->memory, &triggers);
    sqlite3_free(old.sql);
    return status;
}

sqecs_status sqe_view_replace_gated(sqe_connection *connection, const char *name,
                                    const sqe_view_text *view)
{
    char *definition = sqe_view_write_definition(view, name);
    if (!definition)
        return sqe_out_of_memory(&connection->world->error);
    sqecs_status status =
        sqe_view_replace(connection, (sqe_view_change){"main", name, view->is_query,
                                                       sqe_excerpt_of(definition), NULL});
    sqlite3_free(definition);
    return status;
}

sqecs_status sqe_view_compile(sqe_connection *connection, const char *name)
{
    sqlite3_stmt *select = NULL;
    sqecs_status status =
        sqe_statement_format(connection, &select, "SELECT * FROM main.\"%w\"", name);
    sqlite3_finalize(select);
    return status;
}

sqecs_status sqe_view_drop_if_worlds(sqe_connection *connection, const char *schema,
                                     const char *name)
{
    sqe_schema_entry entry;
    SQE_TRY(sqe_schema_entry_read(connection, schema, name, &entry));
    sqlite3_free(entry.sql);
    if (!sqe_schema_entry_is_worlds(&entry))
        return SQECS_OK;
    return sqe_view_replace(connection, (sqe_view_change){.schema = schema, .name = name});
}
