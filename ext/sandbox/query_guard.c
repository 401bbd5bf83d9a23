/* Searches a query's text for the names of unsafe functions and virtual tables. The text is not
 * parsed, and any token may be a name, so this rejects some queries that SQLite would allow. */
#include "sandbox/query_guard.h"

#include "base/text.h"
#include "connection/statements.h"
#include "registry/table_function.h"
#include "schema/schema.h"
#include "sql/token.h"

enum {
    MAX_GUARDED_NAME = 256
};

/* Returns the module's name in a CREATE VIRTUAL TABLE statement, or else a SQE_TOKEN_END. */
static sqe_token module_of(const char *definition)
{
    sqe_lexer lexer = sqe_lexer_over(definition, strlen(definition));
    bool is_virtual = sqe_lexer_accept(&lexer, "CREATE") && sqe_lexer_accept(&lexer, "VIRTUAL");
    while (is_virtual && lexer.token.kind != SQE_TOKEN_END && !sqe_lexer_accept(&lexer, "USING"))
        sqe_lexer_take(&lexer);
    return is_virtual ? lexer.token : (sqe_token){SQE_TOKEN_END, "", 0};
}

/* Unquotes the token into `name`. Returns false if the token can't be a name, or is too long. */
static bool read_guarded_name(sqe_token token, char name[MAX_GUARDED_NAME])
{
    if (!sqe_token_may_be_name(token) || token.length >= MAX_GUARDED_NAME)
        return false;
    sqe_token_unquote(token, name);
    return true;
}

bool sqe_module_is(const char *definition, const char *module)
{
    return sqe_token_spells(module_of(definition), module);
}

/* Returns whether `sql` contains the name, or with `as_function` a call to it. LIKE, GLOB, REGEXP
 * and MATCH call a function without parentheses. */
static bool is_mentioned(const char *sql, const char *name, bool as_function)
{
    bool is_operator = sqe_name_equals(name, "like") || sqe_name_equals(name, "glob") ||
                       sqe_name_equals(name, "regexp") || sqe_name_equals(name, "match");
    sqe_lexer lexer = sqe_lexer_over(sql, strlen(sql));
    while (lexer.token.kind != SQE_TOKEN_END)
        if (sqe_token_spells(sqe_lexer_take(&lexer), name) &&
            (!as_function || is_operator || sqe_token_is(lexer.token, "(")))
            return true;
    return false;
}

/* Returns whether SQLite would let a view use the module. "component", "query" and the like are not
 * tables themselves, but the modules of tables that the user declares. */
static bool is_harmless_module(const sqe_connection *connection, const char *name)
{
    static const char *const harmless[] = {"ecs_entities",  "generate_series", "json_each",
                                           "json_tree",     "jsonb_each",      "jsonb_tree",
                                           SQE_QUERY_MODULE};
    sqecs_kind kind;
    if (sqe_name_is_among(name, harmless, SQE_COUNT_OF(harmless)) || sqe_schema_kind(name, &kind))
        return true;
    const sqe_table_function *function = sqe_table_function_find(connection, name);
    return function && !function->edit;
}

/* Fails if `sql` mentions an unsafe name from `listed`. Each row of `listed` has a name, whether it
 * names a function, and the CREATE statement of a table or else empty text. */
static sqecs_status refuse_listed_names(sqe_connection *connection, sqlite3_stmt *listed,
                                        const char *sql)
{
    int code = SQLITE_ROW;
    while ((code = sqlite3_step(listed)) == SQLITE_ROW) {
        const char *name = (const char *)sqlite3_column_text(listed, 0);
        const char *definition = (const char *)sqlite3_column_text(listed, 2);
        bool is_function = sqlite3_column_int(listed, 1);
        char module[MAX_GUARDED_NAME] = "";
        if (!name || !definition)
            return sqe_out_of_memory(&connection->world->error);
        read_guarded_name(module_of(definition), module);
        if ((is_function || !is_harmless_module(connection, *definition ? module : name)) &&
            is_mentioned(sql, name, is_function))
            return SQE_REFUSE(connection->world, SQECS_INVALID,
                              "unsafe use of %s in a query that is stored in a database file: "
                              "declare the query in temp, or read a view that uses it",
                              name);
    }
    return sqe_sql_status(connection, code);
}

static sqecs_status refuse_names_for(sqe_connection *connection, const char *schema,
                                     const char *sql)
{
    int trusts_schema = 0;
    sqlite3_db_config(connection->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, -1, &trusts_schema);
    sqlite3_stmt *listed = NULL;
    SQE_TRY(schema
                ? sqe_statement_format(connection, &listed,
                                       "SELECT name, 0, sql FROM \"%w\".sqlite_schema "
                                       "WHERE type LIKE 'table' AND NOT coalesce(rootpage, 0)",
                                       schema)
                : sqe_statement_format(connection, &listed,
                                       "SELECT name, 1, '' FROM main.pragma_function_list "
                                       "WHERE flags & %d OR NOT (builtin OR %d OR flags & %d) "
                                       "UNION ALL SELECT name, 0, '' FROM main.pragma_module_list",
                                       SQLITE_DIRECTONLY, trusts_schema, SQLITE_INNOCUOUS));
    sqecs_status status = refuse_listed_names(connection, listed, sql);
    sqlite3_finalize(listed);
    return status;
}

sqecs_status sqe_query_guard(sqe_connection *connection, const char *sql)
{
    sqecs_status status = refuse_names_for(connection, NULL, sql);
    const char *schema = NULL;
    for (int i = 0; status == SQECS_OK && (schema = sqlite3_db_name(connection->db, i)); i++)
        status = refuse_names_for(connection, schema, sql);
    return status;
}

static sqecs_status refuse_sqlites_tables(sqecs_world *world, const char *sql)
{
    for (sqe_lexer lexer = sqe_lexer_over(sql, strlen(sql)); lexer.token.kind != SQE_TOKEN_END;) {
        char name[MAX_GUARDED_NAME];
        if (read_guarded_name(sqe_lexer_take(&lexer), name) &&
            (sqe_name_starts_with(name, "sqlite_") || sqe_name_starts_with(name, "pragma_")))
            return SQE_REFUSE(world, SQECS_INVALID, "not authorized to use %s", name);
    }
    return SQECS_OK;
}

static sqecs_status refuse_hosts_functions(sqe_connection *host, sqlite3_stmt *functions,
                                           const char *sql)
{
    enum {
        NAME_COLUMN = 0,
        BUILTIN_COLUMN = 1,
        FLAGS_COLUMN = 5
    };
    int code = SQLITE_ROW;
    while ((code = sqlite3_step(functions)) == SQLITE_ROW) {
        const char *name = (const char *)sqlite3_column_text(functions, NAME_COLUMN);
        if (!name)
            return sqe_out_of_memory(&host->world->error);
        if (!sqlite3_column_int(functions, BUILTIN_COLUMN) &&
            !(sqlite3_column_int(functions, FLAGS_COLUMN) & SQLITE_INNOCUOUS) &&
            is_mentioned(sql, name, true))
            return SQE_REFUSE(host->world, SQECS_INVALID, "not authorized to use function: %s",
                              name);
    }
    return sqe_sql_status(host, code);
}

/* This runs the PRAGMA itself, because a table from the same file could hide its function. */
sqecs_status sqe_guard_shared_names(sqe_connection *host, const char *sql)
{
    sqlite3_stmt *functions = NULL;
    SQE_TRY(refuse_sqlites_tables(host->world, sql));
    SQE_TRY(sqe_statement_format(host, &functions, "PRAGMA function_list"));
    sqecs_status status = refuse_hosts_functions(host, functions, sql);
    sqlite3_finalize(functions);
    return status;
}
