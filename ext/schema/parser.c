#include "schema/parser.h"

#include "base/number.h"
#include "base/text.h"
#include "world/catalog.h"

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
    if (!sqe_token_may_be_name(token))
        return sqe_arguments_unexpected(arguments, what);
    char *text =
        SQE_RESERVE(memory, &arguments->names, 1) ? sqe_alloc(memory, token.length + 1) : NULL;
    if (!text)
        return SQECS_NOMEM;
    sqe_token_unquote(sqe_lexer_take(&arguments->lexer), text);
    *name = arguments->names.items[arguments->names.count++] = text;
    return SQECS_OK;
}

sqecs_status sqe_arguments_count(sqe_arguments *arguments, const char *what, uint64_t most,
                                 uint64_t *count)
{
    sqe_token token = arguments->lexer.token;
    bool digits = token.kind == SQE_TOKEN_NUMBER;
    *count = 0;
    for (size_t i = 0; digits && i < token.length; i++) {
        digits = token.text[i] >= '0' && token.text[i] <= '9';
        *count =
            *count < UINT64_MAX / 10 ? *count * 10 + (uint64_t)(token.text[i] - '0') : UINT64_MAX;
    }
    if (!digits || *count > most)
        return sqe_arguments_unexpected(arguments, what);
    sqe_lexer_take(&arguments->lexer);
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

/* Returns a SELECT of the literal. A quoted name counts as text, as it does after DEFAULT in an
 * ordinary table. */
static char *select_literal(sqe_token literal)
{
    if (literal.kind != SQE_TOKEN_QUOTED)
        return sqlite3_mprintf("SELECT %.*s", (int)literal.length, literal.text);
    char *text = sqlite3_malloc64(literal.length + 1);
    if (!text)
        return NULL;
    sqe_token_unquote(literal, text);
    char *sql = sqlite3_mprintf("SELECT %Q", text);
    sqlite3_free(text);
    return sql;
}

sqecs_status sqe_literal_evaluate(sqe_connection *connection, sqe_token literal, sqecs_type type,
                                  sqe_value *value, sqlite3_stmt **holder)
{
    char *sql = select_literal(literal);
    *holder = NULL;
    int code = sql ? sqlite3_prepare_v2(connection->db, sql, -1, holder, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    SQE_TRY(sqe_sql_status(connection, code == SQLITE_OK ? sqlite3_step(*holder) : code));
    return sqe_value_for(&connection->world->error, type, sqlite3_column_value(*holder, 0), value);
}

sqecs_status sqe_declared_literal_value(sqe_connection *connection, sqe_declared_literal literal,
                                        sqecs_type type, sqe_value *value, sqlite3_stmt **holder)
{
    double real = 0;
    *holder = NULL;
    if (sqe_type_is_real(type) &&
        sqe_numeral_read(literal.token.text, literal.token.length, &real)) {
        *value = sqe_real(real);
        return SQECS_OK;
    }
    SQE_TRY(sqe_literal_evaluate(connection, literal.token, type, value, holder));
    if (literal.cast_to_text)
        value->type = SQE_VALUE_TEXT;
    return SQECS_OK;
}

static bool is_literal_token(sqe_token token)
{
    return token.kind == SQE_TOKEN_NUMBER || token.kind == SQE_TOKEN_STRING ||
           token.kind == SQE_TOKEN_QUOTED || token.kind == SQE_TOKEN_BLOB ||
           sqe_token_is(token, "NULL") || sqe_token_is(token, "TRUE") ||
           sqe_token_is(token, "FALSE");
}

/* Consumes CAST(x'...' AS TEXT). For anything else, consumes nothing and returns false. */
static bool take_cast_blob(sqe_lexer *lexer, sqe_declared_literal *literal)
{
    sqe_lexer ahead = *lexer;
    if (!sqe_lexer_accept(&ahead, "CAST") || !sqe_lexer_accept(&ahead, "("))
        return false;
    sqe_token blob = sqe_lexer_take(&ahead);
    if (blob.kind != SQE_TOKEN_BLOB || !sqe_lexer_accept(&ahead, "AS") ||
        !sqe_lexer_accept(&ahead, "TEXT") || !sqe_lexer_accept(&ahead, ")"))
        return false;
    *lexer = ahead;
    *literal = (sqe_declared_literal){blob, .cast_to_text = true};
    return true;
}

static sqecs_status take_signed_token(sqe_arguments *arguments, sqe_declared_literal *literal)
{
    sqe_lexer *lexer = &arguments->lexer;
    const char *start = lexer->token.text;
    bool has_sign = sqe_lexer_accept(lexer, "-") || sqe_lexer_accept(lexer, "+");
    if (has_sign ? lexer->token.kind != SQE_TOKEN_NUMBER : !is_literal_token(lexer->token))
        return sqe_arguments_unexpected(arguments, "a literal, such as 1.5, 'text' or NULL");
    sqe_token last = sqe_lexer_take(lexer);
    *literal = (sqe_declared_literal){
        .token = {last.kind, start, (size_t)(last.text + last.length - start)}};
    return SQECS_OK;
}

sqecs_status sqe_arguments_literal(sqe_arguments *arguments, sqe_declared_literal *literal)
{
    sqe_lexer *lexer = &arguments->lexer;
    bool bracketed = sqe_lexer_accept(lexer, "(");
    if (!take_cast_blob(lexer, literal))
        SQE_TRY(take_signed_token(arguments, literal));
    if (!bracketed || sqe_lexer_accept(lexer, ")"))
        return SQECS_OK;
    return sqe_arguments_unexpected(arguments, "a literal, not an expression");
}
