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
    static const char *const harmless[] = {"ecs_entities", "generate_series", "json_each",
                                           "json_tree",    "jsonb_each",      "jsonb_tree",
                                           "ecs_unpack",   SQE_QUERY_MODULE};
    sqecs_kind kind;
    if (sqe_name_is_among(name, harmless, SQE_COUNT_OF(harmless)) || sqe_schema_kind(name, &kind))
        return true;
    const sqe_table_function *function = sqe_table_function_find(connection, name);
    return function && !function->edit;
}

/* Decides whether the row that `listed` is on names something that SQL from a file may not use. */
typedef bool (*unsafe_test)(const sqe_connection *connection, sqlite3_stmt *listed);

enum {
    /* The columns of PRAGMA function_list. Every list has the name in its first column. */
    FUNCTION_BUILTIN_COLUMN = 1,
    FUNCTION_FLAGS_COLUMN = 5
};

static bool is_hosts_function(const sqe_connection *connection, sqlite3_stmt *listed)
{
    (void)connection;
    return !sqlite3_column_int(listed, FUNCTION_BUILTIN_COLUMN) &&
           !(sqlite3_column_int(listed, FUNCTION_FLAGS_COLUMN) & SQLITE_INNOCUOUS);
}

static bool is_unsafe_function(const sqe_connection *connection, sqlite3_stmt *listed)
{
    int trusts_schema = 0;
    sqlite3_db_config(connection->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, -1, &trusts_schema);
    return (sqlite3_column_int(listed, FUNCTION_FLAGS_COLUMN) & SQLITE_DIRECTONLY) ||
           (!trusts_schema && is_hosts_function(connection, listed));
}

static bool is_unsafe_module(const sqe_connection *connection, sqlite3_stmt *listed)
{
    return !is_harmless_module(connection, (const char *)sqlite3_column_text(listed, 0));
}

/* The second column is the table's CREATE statement. */
static bool is_unsafe_table(const sqe_connection *connection, sqlite3_stmt *listed)
{
    const char *definition = (const char *)sqlite3_column_text(listed, 1);
    char module[MAX_GUARDED_NAME] = "";
    if (definition)
        read_guarded_name(module_of(definition), module);
    return !is_harmless_module(connection, module);
}

typedef struct name_list {
    /* A PRAGMA is run as such, because a file's table could hide its table-valued function. */
    const char *query; /* a format, which may take the name of a schema */
    bool has_functions;
    unsafe_test is_unsafe;
    const char *before, *after; /* the error message around the name */
} name_list;

/* Fails if `sql` mentions an unsafe name from the list. */
static sqecs_status refuse_listed_names(sqe_connection *connection, name_list list,
                                        const char *schema, const char *sql)
{
    sqlite3_stmt *listed = NULL;
    SQE_TRY(sqe_statement_format(connection, &listed, list.query, schema));
    /* SQLite skips a PRAGMA that its build lacks, or that the authorizer ignores. */
    sqecs_status status =
        sqlite3_column_count(listed)
            ? SQECS_OK
            : SQE_REFUSE(connection->world, SQECS_FAILED,
                         "SQL from a file can't be checked without %s", list.query);
    int code = SQLITE_ROW;
    while (status == SQECS_OK && (code = sqlite3_step(listed)) == SQLITE_ROW) {
        const char *name = (const char *)sqlite3_column_text(listed, 0);
        if (!name)
            status = sqe_out_of_memory(&connection->world->error);
        else if (list.is_unsafe(connection, listed) && is_mentioned(sql, name, list.has_functions))
            status = SQE_REFUSE(connection->world, SQECS_INVALID, "%s%s%s", list.before, name,
                                list.after);
    }
    if (status == SQECS_OK)
        status = sqe_sql_status(connection, code);
    sqlite3_finalize(listed);
    return status;
}

sqecs_status sqe_query_guard(sqe_connection *connection, const char *sql)
{
    const char *before = "unsafe use of ";
    const char *after = " in a query that is stored in a database file: declare the query in temp, "
                        "or read a view that uses it";
    name_list functions = {"PRAGMA function_list", true, is_unsafe_function, before, after};
    name_list modules = {"PRAGMA module_list", false, is_unsafe_module, before, after};
    name_list tables = {"SELECT name, sql FROM \"%w\".sqlite_schema "
                        "WHERE type LIKE 'table' AND NOT coalesce(rootpage, 0)",
                        false, is_unsafe_table, before, after};
    SQE_TRY(refuse_listed_names(connection, functions, NULL, sql));
    SQE_TRY(refuse_listed_names(connection, modules, NULL, sql));
    const char *schema = NULL;
    for (int i = 0; (schema = sqlite3_db_name(connection->db, i)); i++)
        SQE_TRY(refuse_listed_names(connection, tables, schema, sql));
    return SQECS_OK;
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

sqecs_status sqe_guard_shared_names(sqe_connection *host, const char *sql)
{
    name_list functions = {"PRAGMA function_list", true, is_hosts_function,
                           "not authorized to use function: ", ""};
    SQE_TRY(refuse_sqlites_tables(host->world, sql));
    return refuse_listed_names(host, functions, NULL, sql);
}
