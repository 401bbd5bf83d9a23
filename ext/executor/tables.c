/* Resolves a table's name in the same order as SQLite: temp, main, the attached databases, and last
 * the eponymous virtual tables, which need no declaration. */
#include "executor/executor.h"

#include "base/text.h"
#include "connection/statements.h"
#include "registry/table_function.h"
#include "sandbox/query_guard.h"
#include "sandbox/view_gate.h"
#include "schedule/sql_views.h"
#include "sql/token.h"
#include "world/catalog.h"

#define DEFINITION_IN(schema)                   \
    "SELECT sql FROM " schema ".sqlite_schema " \
    "WHERE name = ?1 COLLATE NOCASE AND type IN ('table', 'view')"

static const char *arena_text(sqe_arena *arena, const void *text)
{
    size_t size = text ? strlen(text) + 1 : 1;
    char *copy = sqe_arena_alloc(arena, size);
    return copy && text ? memcpy(copy, text, size) : copy;
}

static sqecs_status read_definition(sqe_connection *connection, sqlite3_stmt *statement,
                                    const char *name, sqe_arena *arena, const char **definition)
{
    int code = sqe_statement_start(statement, name);
    if (code != SQLITE_ROW)
        return sqe_sql_status(connection, code);
    const unsigned char *text = sqlite3_column_text(statement, 0);
    if (!text)
        return sqe_out_of_memory(&connection->world->error);
    *definition = arena_text(arena, text);
    return *definition ? SQECS_OK : SQECS_NOMEM;
}

/* Leaves `*definition` NULL if the schema has no such table. */
static sqecs_status find_definition(sqe_connection *connection, const char *schema,
                                    const char *name, sqe_arena *arena, const char **definition)
{
    sqlite3_stmt *statement = NULL;
    bool is_temp = sqe_name_equals(schema, "temp");
    SQE_TRY(is_temp
                ? sqe_statement_borrow(connection, DEFINITION_IN("temp"), &statement)
                : sqe_statement_format(connection, &statement, DEFINITION_IN("\"%w\""), schema));
    sqecs_status status = read_definition(connection, statement, name, arena, definition);
    if (is_temp)
        sqe_statement_return(connection, statement);
    else
        sqlite3_finalize(statement);
    return status;
}

static bool has_word(const char *definition, const char *word)
{
    sqe_lexer lexer = sqe_lexer_over(definition, strlen(definition));
    while (lexer.token.kind != SQE_TOKEN_END)
        if (sqe_token_is(sqe_lexer_take(&lexer), word))
            return true;
    return false;
}

static bool is_json_table(const char *name)
{
    return sqe_name_starts_with(name, "json") &&
           (sqe_name_equals(name + 4, "_each") || sqe_name_equals(name + 4, "_tree"));
}

/* Returns whether the column may have a collation other than BINARY. SQLite doesn't report the
 * collations of an eponymous table, so assume that it may, except for json_each and json_tree. */
static bool is_collated(sqe_connection *connection, const sqe_resolved_table *resolved,
                        const char *table, const char *column)
{
    const char *collation = NULL;
    if (!resolved->schema)
        return !is_json_table(table);
    return sqlite3_table_column_metadata(connection->db, resolved->schema, table, column, NULL,
                                         &collation, NULL, NULL, NULL) != SQLITE_OK ||
           !sqe_name_equals(collation, "BINARY");
}

static sqecs_status read_columns(sqe_connection *connection, sqlite3_stmt *statement,
                                 const char *table, sqe_arena *arena, sqe_resolved_table *resolved)
{
    bool is_strict = resolved->definition && has_word(resolved->definition, "STRICT");
    int code = SQLITE_ROW;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
        if (!resolved->columns)
            resolved->columns = sqe_arena_alloc(arena, (size_t)sqlite3_column_int(statement, 3) *
                                                           sizeof *resolved->columns);
        const char *given = (const char *)sqlite3_column_text(statement, 0);
        const char *type = (const char *)sqlite3_column_text(statement, 1);
        const char *name = given && type ? arena_text(arena, given) : NULL;
        if (!resolved->columns || !name)
            return sqe_out_of_memory(&connection->world->error);
        resolved->columns[resolved->column_count++] = (sqe_host_column){
            name, sqe_affinity_of_type(is_strict && sqe_name_equals(type, "ANY") ? "" : type),
            sqlite3_column_int(statement, 2) == 1, is_collated(connection, resolved, table, name)};
    }
    return sqe_sql_status(connection, code);
}

/* A sandbox may not run PRAGMAs, so ask the host connection, whose tables have the same columns. */
static sqecs_status list_columns(sqe_connection *connection, const char *table, sqe_arena *arena,
                                 sqe_resolved_table *resolved)
{
    sqlite3_stmt *statement = NULL;
    if (connection->sandbox_of)
        connection = connection->sandbox_of;
    SQE_TRY(sqe_statement_format(
        connection, &statement,
        "SELECT name, type, hidden, count(*) OVER () FROM main.pragma_table_xinfo(%Q, %Q)", table,
        resolved->schema ? resolved->schema : "main"));
    sqecs_status status = read_columns(connection, statement, table, arena, resolved);
    sqlite3_finalize(statement);
    return status;
}

/* Returns the name of the schema at `place` in SQLite's search order, or NULL after the last. */
static const char *schema_at(sqlite3 *db, int place)
{
    return place < 2 ? (place ? "main" : "temp") : sqlite3_db_name(db, place);
}

static sqecs_status find_declared(sqe_connection *connection, const char *schema, const char *name,
                                  sqe_arena *arena, sqe_resolved_table *resolved)
{
    const char *searched = NULL;
    for (int place = 0; !resolved->schema && (searched = schema_at(connection->db, place));
         place++) {
        if (schema && !sqe_name_equals(schema, searched))
            continue;
        if (place == 1 && sqe_catalog_find(connection->world, name)) {
            resolved->schema = searched;
            resolved->owner = SQE_OWNER_WORLD;
        } else if (!connection->sandbox_of || sqe_sql_view_find(connection->world, name)) {
            SQE_TRY(find_definition(connection, searched, name, arena, &resolved->definition));
            resolved->schema = resolved->definition ? searched : NULL;
        }
    }
    return SQECS_OK;
}

/* The gate of a view that is admitted would only keep it from being compiled. */
static sqecs_status pass_view_gate(sqe_connection *connection, const char *name, sqe_arena *arena,
                                   sqe_resolved_table *resolved)
{
    sqe_view_text view;
    if (!sqe_view_read_statement(resolved->definition, &view) || !view.is_gated)
        return SQECS_OK;
    SQE_TRY(sqe_view_admit(connection, name));
    char *definition = sqe_view_write_definition(&view, NULL);
    char *sql = definition ? sqlite3_mprintf("CREATE %s v %z",
                                             view.is_query ? "VIRTUAL TABLE" : "VIEW", definition)
                           : NULL;
    resolved->definition = sql ? arena_text(arena, sql) : NULL;
    sqlite3_free(sql);
    return resolved->definition ? SQECS_OK : sqe_out_of_memory(&connection->world->error);
}

static sqecs_status resolve_as_view(sqe_connection *connection, const char *name, bool is_query,
                                    sqe_arena *arena, sqe_resolved_table *resolved)
{
    bool is_main = sqe_name_equals(resolved->schema, "main");
    if (!is_main && !sqe_name_equals(resolved->schema, "temp"))
        return SQE_REFUSE(connection->world, SQECS_FAILED,
                          "it reads the view %s of an attached database; read its tables", name);
    resolved->owner = SQE_OWNER_VIEW;
    resolved->resolves_in_own_schema = is_main && !is_query;
    return pass_view_gate(connection, name, arena, resolved);
}

sqecs_status sqe_executor_find_table(void *executor, const char *schema, const char *name,
                                     sqe_arena *arena, sqe_resolved_table *resolved)
{
    sqe_connection *connection = ((sqe_executor *)executor)->connection;
    *resolved = (sqe_resolved_table){.owner = SQE_OWNER_HOST};
    SQE_TRY(find_declared(connection, schema, name, arena, resolved));
    const char *definition = resolved->definition;
    bool is_query = definition && sqe_module_is(definition, SQE_QUERY_MODULE);
    if (is_query || (definition && sqe_name_starts_with(definition, "CREATE VIEW")))
        return resolve_as_view(connection, name, is_query, arena, resolved);
    if (!resolved->schema &&
        (sqe_table_function_find(connection, name) || sqe_name_equals(name, "ecs_entities") ||
         sqe_name_equals(name, "ecs_unpack") ||
         (connection->has_own_series && sqe_name_equals(name, "generate_series"))))
        resolved->owner = SQE_OWNER_WORLD;
    const sqe_component *component = sqe_catalog_find(connection->world, name);
    bool is_native =
        resolved->owner == SQE_OWNER_WORLD &&
        (component ? component->kind != SQECS_KIND_SPATIAL : sqe_native_reads_builtin_table(name));
    return is_native ? SQECS_OK : list_columns(connection, name, arena, resolved);
}
