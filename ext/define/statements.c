/* Splitting the text into statements, and finding out what each defines. None reaches SQLite before
 * all are known to be allowed, because merely preparing a PRAGMA can run it. */
#include "define/defining.h"

#include "base/text.h"
#include "registry/function.h"
#include "schedule/sql_views.h"
#include "schema/schema.h"
#include "views/text.h"
#include "world/catalog.h"

enum {
    MAX_QUOTED_BYTES = 60
};

/* The state of reading one statement. The lexer ends before the semicolon. */
typedef struct statement_reader {
    sqe_defining *work;
    sqe_lexer lexer;
    sqe_definition definition;
    bool if_not_exists;
} statement_reader;

static int quoted_length(const char *text, const char *end)
{
    size_t length = 0;
    while (text + length < end && text[length] != '\n' && text[length] != '\r')
        length++;
    return (int)sqe_utf8_prefix(text, length, MAX_QUOTED_BYTES);
}

static sqecs_status refuse_statement(const statement_reader *reader)
{
    const char *text = reader->definition.head.text;
    return SQE_REFUSE(reader->work->world, SQECS_INVALID,
                      "the text may hold only CREATE VIRTUAL TABLE, CREATE VIEW, and INSERTs into "
                      "ecs_systems, ecs_phases and relations, not: %.*s",
                      quoted_length(text, reader->lexer.end), text);
}

static sqecs_status refuse_token(const statement_reader *reader, const char *expected)
{
    sqe_token token = reader->lexer.token;
    if (token.kind == SQE_TOKEN_END)
        return SQE_REFUSE(reader->work->world, SQECS_INVALID,
                          "syntax error: the statement ends where %s should be", expected);
    reader->work->fault = token.text;
    return SQE_REFUSE(reader->work->world, SQECS_INVALID, "syntax error: expected %s before %.*s",
                      expected, quoted_length(token.text, reader->lexer.end), token.text);
}

static sqecs_status take_unquoted(statement_reader *reader, const char *what, const char **name)
{
    sqe_token token = reader->lexer.token;
    if (!sqe_token_may_be_name(token))
        return refuse_token(reader, what);
    char *unquoted = sqe_arena_alloc(&reader->work->arena, token.length + 1);
    if (!unquoted)
        return SQECS_NOMEM;
    sqe_token_unquote(sqe_lexer_take(&reader->lexer), unquoted);
    *name = unquoted;
    return SQECS_OK;
}

/* Reads [schema.]name, which divides the statement into its head and its tail. */
static sqecs_status take_defined_name(statement_reader *reader)
{
    sqe_definition *definition = &reader->definition;
    sqe_lexer *lexer = &reader->lexer;
    definition->head.length = (size_t)(lexer->token.text - definition->head.text);
    SQE_TRY(take_unquoted(reader, "a name", &definition->name));
    if (sqe_lexer_accept(lexer, ".")) {
        definition->schema = definition->name;
        SQE_TRY(take_unquoted(reader, "a name", &definition->name));
    }
    definition->tail = (sqe_excerpt){lexer->token.text, (size_t)(lexer->end - lexer->token.text)};
    return SQECS_OK;
}

static sqecs_status take_table_arguments(statement_reader *reader)
{
    sqe_excerpt arguments = {"", 0};
    bool opens = sqe_lexer_accept(&reader->lexer, "(");
    if (opens && !(sqe_lexer_take_balanced(&reader->lexer, &arguments) &&
                   sqe_lexer_accept(&reader->lexer, ")")))
        return refuse_token(reader, "a closing bracket");
    if (reader->lexer.token.kind != SQE_TOKEN_END)
        return refuse_token(reader, "a semicolon");
    char *copy = sqe_arena_alloc(&reader->work->arena, arguments.length + 1);
    if (!copy)
        return SQECS_NOMEM;
    reader->definition.arguments = memcpy(copy, arguments.text, arguments.length);
    return SQECS_OK;
}

static sqecs_status take_module(statement_reader *reader)
{
    sqe_definition *definition = &reader->definition;
    const char *module = NULL;
    if (!sqe_lexer_accept(&reader->lexer, "USING"))
        return refuse_token(reader, "USING");
    SQE_TRY(take_unquoted(reader, "a module, such as component,", &module));
    definition->kind = sqe_schema_kind(module, &definition->table_kind) ? SQE_DEFINES_TABLE
                       : sqe_name_equals(module, SQE_QUERY_MODULE)      ? SQE_DEFINES_QUERY
                                                                        : SQE_DEFINES_FOREIGN_TABLE;
    return take_table_arguments(reader);
}

/* Another extension's table could reach files. A view in temp would have no gate. */
static sqecs_status confine_definition(statement_reader *reader)
{
    sqe_definition *definition = &reader->definition;
    if (definition->kind == SQE_DEFINES_FOREIGN_TABLE)
        return SQE_REFUSE(reader->work->world, SQECS_INVALID,
                          "%s: a page may use only the modules of the world, such as component",
                          definition->name);
    if (definition->kind != SQE_DEFINES_TABLE && sqe_name_equals(definition->schema, "temp"))
        definition->schema = "main";
    return SQECS_OK;
}

static sqecs_status read_create(statement_reader *reader)
{
    sqe_lexer *lexer = &reader->lexer;
    bool is_temp = sqe_lexer_accept(lexer, "TEMP") || sqe_lexer_accept(lexer, "TEMPORARY");
    bool is_view = sqe_lexer_accept(lexer, "VIEW");
    if (!is_view &&
        (is_temp || !sqe_lexer_accept(lexer, "VIRTUAL") || !sqe_lexer_accept(lexer, "TABLE")))
        return refuse_statement(reader);
    sqe_lexer ahead = *lexer;
    reader->if_not_exists = sqe_lexer_accept(&ahead, "IF") && sqe_lexer_accept(&ahead, "NOT") &&
                            sqe_lexer_accept(&ahead, "EXISTS");
    if (reader->if_not_exists)
        *lexer = ahead;
    reader->definition.kind = SQE_DEFINES_VIEW;
    reader->definition.schema = is_temp ? "temp" : "main";
    SQE_TRY(take_defined_name(reader));
    if (!is_view)
        SQE_TRY(take_module(reader));
    return sqe_sql_is_confined(reader->work->world) ? confine_definition(reader) : SQECS_OK;
}

/* Advances to the word that starts the statement proper. A table may be named "replace". */
static void skip_with_clause(sqe_lexer *lexer)
{
    for (; lexer->token.kind != SQE_TOKEN_END; sqe_lexer_take(lexer)) {
        sqe_lexer ahead = *lexer;
        if (sqe_token_is(lexer->token, "INSERT") ||
            (sqe_lexer_accept(&ahead, "REPLACE") && sqe_token_is(ahead.token, "INTO")))
            return;
    }
}

/* Such a call would tick, save or load a world that is half defined. */
static sqecs_status refuse_host_only_calls(const statement_reader *reader)
{
    sqe_defining *work = reader->work;
    const char *start = reader->definition.head.text;
    sqe_lexer lexer = sqe_lexer_over(start, (size_t)(reader->lexer.end - start));
    while (lexer.token.kind != SQE_TOKEN_END) {
        char name[MAX_QUOTED_BYTES];
        sqe_token token = sqe_lexer_take(&lexer);
        if (!sqe_token_is(lexer.token, "(") || !sqe_token_may_be_name(token) ||
            token.length >= sizeof name)
            continue;
        sqe_token_unquote(token, name);
        const sqe_function *function = sqe_function_find(work->connection, name);
        if (function && function->scope != SQE_ANYWHERE) {
            work->fault = token.text;
            return SQE_REFUSE(work->world, SQECS_INVALID,
                              "a definition may not call %s: call it before or after",
                              function->name);
        }
    }
    return SQECS_OK;
}

static sqecs_status read_insert(statement_reader *reader)
{
    sqe_definition *definition = &reader->definition;
    sqe_lexer *lexer = &reader->lexer;
    if (sqe_lexer_accept(lexer, "WITH"))
        skip_with_clause(lexer);
    if (!sqe_lexer_accept(lexer, "REPLACE") && !sqe_lexer_accept(lexer, "INSERT"))
        return refuse_statement(reader);
    if (sqe_lexer_accept(lexer, "OR"))
        sqe_lexer_take(lexer);
    if (!sqe_lexer_accept(lexer, "INTO"))
        return refuse_token(reader, "INTO");
    definition->schema = "main";
    SQE_TRY(take_defined_name(reader));
    if (!sqe_name_equals(definition->schema, "main"))
        return refuse_statement(reader);
    bool is_schedule = sqe_name_equals(definition->name, "ecs_systems") ||
                       sqe_name_equals(definition->name, "ecs_phases");
    definition->kind = is_schedule ? SQE_DEFINES_SCHEDULE : SQE_DEFINES_ROWS;
    return refuse_host_only_calls(reader);
}

static bool is_create(const sqe_definition *definition)
{
    return definition->kind != SQE_DEFINES_SCHEDULE && definition->kind != SQE_DEFINES_ROWS;
}

sqe_definition *sqe_defining_find(const sqe_defining *work, const char *name)
{
    SQE_EACH_DEFINITION (definition, work)
        if (is_create(definition) && sqe_name_equals(definition->name, name))
            return definition;
    return NULL;
}

static sqecs_status read_definition_statement(sqe_defining *work, sqe_excerpt text)
{
    statement_reader reader = {work, sqe_lexer_over(text.text, text.length), {.head = text}, false};
    const sqe_definition *definition = &reader.definition;
    SQE_TRY(sqe_lexer_accept(&reader.lexer, "CREATE") ? read_create(&reader)
                                                      : read_insert(&reader));
    bool is_taken =
        work->request->only_creates && (sqe_catalog_find(work->world, definition->name) ||
                                        sqe_sql_view_find(work->world, definition->name));
    if (!is_taken && (!is_create(definition) || !sqe_defining_find(work, definition->name)))
        return SQE_PUSH(&work->world->memory, &work->definitions, *definition) ? SQECS_OK
                                                                               : SQECS_NOMEM;
    if (reader.if_not_exists)
        return SQECS_OK;
    return SQE_REFUSE(work->world, SQECS_INVALID, "%s already exists%s", definition->name,
                      is_taken ? "" : ": the text defines it twice");
}

sqecs_status sqe_defining_read(sqe_defining *work)
{
    sqe_excerpt text = work->request->text;
    work->statement = memchr(text.text, '\0', text.length);
    if (work->statement)
        return SQE_REFUSE(work->world, SQECS_INVALID,
                          "the text has a NUL character; if it is UTF-16, save it as UTF-8");
    sqe_lexer lexer = sqe_lexer_over(text.text, text.length);
    while (lexer.token.kind != SQE_TOKEN_END) {
        if (sqe_lexer_accept(&lexer, ";"))
            continue;
        sqe_excerpt statement;
        sqe_token last = sqe_lexer_take_statement(&lexer, &statement);
        work->statement = statement.text;
        if (last.kind == SQE_TOKEN_UNFINISHED) {
            work->fault = last.text;
            return SQE_REFUSE(work->world, SQECS_INVALID, "syntax error: a quote is never closed");
        }
        SQE_TRY(read_definition_statement(work, statement));
    }
    work->statement = NULL;
    return SQECS_OK;
}
