#include "schema/parser.h"

#include "base/text.h"

sqecs_status sqe_arguments_unexpected(sqe_arguments *arguments, const char *wanted)
{
    sqe_token token = arguments->lexer.token;
    if (token.kind == SQE_TOKEN_END)
        return SQE_REFUSE(arguments->world, SQECS_INVALID, "expected %s, but found nothing more",
                          wanted);
    return SQE_REFUSE(arguments->world, SQECS_INVALID, "expected %s, but found %.*s", wanted,
                      (int)sqe_utf8_prefix(token.text, token.length, 80), token.text);
}

sqecs_status sqe_arguments_expect(sqe_arguments *arguments, const char *token)
{
    if (sqe_lexer_accept(&arguments->lexer, token))
        return SQECS_OK;
    return sqe_arguments_unexpected(arguments, token);
}

sqecs_status sqe_arguments_next(sqe_arguments *arguments)
{
    if (sqe_arguments_ended(arguments) || sqe_lexer_accept(&arguments->lexer, ","))
        return SQECS_OK;
    return sqe_arguments_unexpected(arguments, "a comma");
}

sqecs_status sqe_arguments_name(sqe_arguments *arguments, const char *what, const char **name)
{
    sqe_token token = arguments->lexer.token;
    sqe_memory *memory = &arguments->world->memory;
    if (token.kind != SQE_TOKEN_WORD && token.kind != SQE_TOKEN_QUOTED &&
        token.kind != SQE_TOKEN_STRING)
        return sqe_arguments_unexpected(arguments, what);
    char *text =
        SQE_RESERVE(memory, &arguments->names, 1) ? sqe_alloc(memory, token.length + 1) : NULL;
    if (!text)
        return SQECS_NOMEM;
    sqe_token_unquote(sqe_lexer_take(&arguments->lexer), text);
    *name = arguments->names.items[arguments->names.count++] = text;
    return SQECS_OK;
}

sqecs_status sqe_arguments_component(sqe_arguments *arguments, sqe_component **component)
{
    const char *name = "";
    SQE_TRY(sqe_arguments_name(arguments, "the name of a component", &name));
    if (sqe_name_equals(name, "main") && sqe_lexer_accept(&arguments->lexer, "."))
        SQE_TRY(sqe_arguments_name(arguments, "the name of a component", &name));
    *component = sqe_catalog_find(arguments->world, name);
    if (*component)
        return SQECS_OK;
    return SQE_REFUSE(arguments->world, SQECS_NOT_FOUND,
                      "no such component: %s; create it first, with USING component", name);
}

sqecs_status sqe_arguments_field(sqe_arguments *arguments, const sqe_component *component,
                                 const sqecs_field **field)
{
    const char *name = "";
    SQE_TRY(sqe_arguments_name(arguments, "the name of a field", &name));
    *field = sqe_layout_find(&component->layout, name);
    if (*field)
        return SQECS_OK;
    return SQE_REFUSE(arguments->world, SQECS_NOT_FOUND, "%s has no field %s", component->name,
                      name);
}

/* Takes over `sql`, which is NULL if SQLite ran out of memory. */
static sqecs_status evaluate_select(sqe_connection *connection, char *sql, sqlite3_value **literal)
{
    sqlite3_stmt *statement = NULL;
    *literal = NULL;
    int code = sql ? sqlite3_prepare_v2(connection->db, sql, -1, &statement, NULL) : SQLITE_NOMEM;
    if (code == SQLITE_OK)
        code = sqlite3_step(statement);
    if (code == SQLITE_ROW)
        *literal = sqlite3_value_dup(sqlite3_column_value(statement, 0));
    sqecs_status status = sqe_sql_status(connection, code);
    sqlite3_finalize(statement);
    sqlite3_free(sql);
    return status == SQECS_OK && !*literal ? sqe_out_of_memory(&connection->world->error) : status;
}

sqecs_status sqe_literal_evaluate(sqe_connection *connection, const char *text, size_t length,
                                  sqlite3_value **literal)
{
    return evaluate_select(connection, sqlite3_mprintf("SELECT %.*s", (int)length, text), literal);
}

static bool is_literal_token(sqe_token token)
{
    return token.kind == SQE_TOKEN_NUMBER || token.kind == SQE_TOKEN_STRING ||
           token.kind == SQE_TOKEN_BLOB || sqe_token_is(token, "NULL") ||
           sqe_token_is(token, "TRUE") || sqe_token_is(token, "FALSE");
}

static sqecs_status take_bare_literal(sqe_arguments *arguments, sqlite3_value **literal)
{
    sqe_lexer *lexer = &arguments->lexer;
    if (lexer->token.kind == SQE_TOKEN_QUOTED) {
        const char *text = "";
        SQE_TRY(sqe_arguments_name(arguments, "a literal", &text));
        return evaluate_select(arguments->connection, sqlite3_mprintf("SELECT %Q", text), literal);
    }
    const char *start = lexer->token.text;
    bool has_sign = sqe_lexer_accept(lexer, "-") || sqe_lexer_accept(lexer, "+");
    if (has_sign ? lexer->token.kind != SQE_TOKEN_NUMBER : !is_literal_token(lexer->token))
        return sqe_arguments_unexpected(arguments, "a literal, such as 1.5, 'text' or NULL");
    sqe_token last = sqe_lexer_take(lexer);
    return sqe_literal_evaluate(arguments->connection, start,
                                (size_t)(last.text + last.length - start), literal);
}

sqecs_status sqe_arguments_literal(sqe_arguments *arguments, sqlite3_value **literal)
{
    *literal = NULL;
    bool bracketed = sqe_lexer_accept(&arguments->lexer, "(");
    SQE_TRY(take_bare_literal(arguments, literal));
    if (!bracketed || sqe_lexer_accept(&arguments->lexer, ")"))
        return SQECS_OK;
    sqlite3_value_free(*literal);
    *literal = NULL;
    return sqe_arguments_unexpected(arguments, "a literal, not an expression");
}
