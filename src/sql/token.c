#include "sql/token.h"

#include "base/compiler.h"
#include "base/text.h"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool starts_word(char c)
{
    return (sqe_lower(c) >= 'a' && sqe_lower(c) <= 'z') || c == '_' || (unsigned char)c >= 0x80;
}

static bool continues_word(char c)
{
    return starts_word(c) || is_digit(c) || c == '$';
}

static bool has_prefix(const char *at, const char *end, const char *prefix)
{
    size_t length = strlen(prefix);
    return (size_t)(end - at) >= length && memcmp(at, prefix, length) == 0;
}

/* Returns the position after the next `closer`, or `end` if there is none. */
static const char *skip_through(const char *at, const char *end, const char *closer)
{
    while (at < end && !has_prefix(at, end, closer))
        at++;
    return at < end ? at + strlen(closer) : end;
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end) {
        if (*at == ' ' || (*at >= '\t' && *at <= '\r'))
            at++;
        else if (has_prefix(at, end, "\xEF\xBB\xBF"))
            at += 3;
        else if (has_prefix(at, end, "--"))
            at = skip_through(at, end, "\n");
        else if (has_prefix(at, end, "/*"))
            at = skip_through(at + 2, end, "*/");
        else
            break;
    }
    return at;
}

static const char *skip_word(const char *at, const char *end)
{
    while (at < end && continues_word(*at))
        at++;
    return at;
}

static const char *skip_parameter_number(const char *at, const char *end)
{
    while (at < end && is_digit(*at))
        at++;
    return at;
}

/* Letters after the digits belong to the token, so that 0x1f, 1e5 and the invalid 12ab each stay
 * one token. */
static const char *skip_number(const char *start, const char *end)
{
    bool hex = end - start > 1 && sqe_lower(start[1]) == 'x';
    const char *at = skip_word(start, end);
    if (!hex && at < end && *at == '.')
        at = skip_word(at + 1, end);
    if (!hex && end - at > 1 && sqe_lower(at[-1]) == 'e' && (*at == '+' || *at == '-') &&
        is_digit(at[1]))
        at = skip_word(at + 1, end);
    return at;
}

/* Returns the position after the closing quote, or NULL if the quote at `at` is never closed. */
static const char *skip_quoted(const char *at, const char *end)
{
    char closer = (char)(*at == '[' ? ']' : *at);
    for (at++; at < end; at++) {
        if (*at != closer)
            continue;
        if (closer == ']' || at + 1 == end || at[1] != closer)
            return at + 1;
        at++;
    }
    return NULL;
}

static const char *skip_symbol(const char *at, const char *end)
{
    static const char *const long_symbols[] = {"->>", "->", "||", "<<", ">>",
                                               "<=",  ">=", "==", "!=", "<>"};
    for (size_t i = 0; i < SQE_COUNT_OF(long_symbols); i++)
        if (has_prefix(at, end, long_symbols[i]))
            return at + strlen(long_symbols[i]);
    return at + 1;
}

static sqe_token token_between(sqe_token_kind kind, const char *at, const char *after,
                               const char *end)
{
    return (sqe_token){after ? kind : SQE_TOKEN_UNFINISHED, at,
                       (size_t)((after ? after : end) - at)};
}

static sqe_token read_token(const char *at, const char *end)
{
    at = skip_blanks(at, end);
    if (at == end)
        return (sqe_token){SQE_TOKEN_END, at, 0};
    if (sqe_lower(*at) == 'x' && has_prefix(at + 1, end, "'"))
        return token_between(SQE_TOKEN_BLOB, at, skip_quoted(at + 1, end), end);
    if (starts_word(*at))
        return token_between(SQE_TOKEN_WORD, at, skip_word(at, end), end);
    if (is_digit(*at) || (*at == '.' && at + 1 < end && is_digit(at[1])))
        return token_between(SQE_TOKEN_NUMBER, at, skip_number(at, end), end);
    if (*at == '\'')
        return token_between(SQE_TOKEN_STRING, at, skip_quoted(at, end), end);
    if (*at == '"' || *at == '[' || *at == '`')
        return token_between(SQE_TOKEN_QUOTED, at, skip_quoted(at, end), end);
    if (*at == '?')
        return token_between(SQE_TOKEN_PARAMETER, at, skip_parameter_number(at + 1, end), end);
    if (*at == ':' || *at == '@' || *at == '$')
        return token_between(SQE_TOKEN_PARAMETER, at, skip_word(at + 1, end), end);
    return token_between(SQE_TOKEN_SYMBOL, at, skip_symbol(at, end), end);
}

sqe_lexer sqe_lexer_over(const char *text, size_t length)
{
    return (sqe_lexer){read_token(text, text + length), text + length};
}

sqe_token sqe_lexer_take(sqe_lexer *lexer)
{
    sqe_token taken = lexer->token;
    lexer->token = read_token(taken.text + taken.length, lexer->end);
    return taken;
}

bool sqe_token_is(sqe_token token, const char *text)
{
    if (token.kind != SQE_TOKEN_WORD && token.kind != SQE_TOKEN_SYMBOL)
        return false;
    for (size_t i = 0; i < token.length; i++)
        if (!text[i] || sqe_lower(token.text[i]) != sqe_lower(text[i]))
            return false;
    return text[token.length] == '\0';
}

bool sqe_lexer_accept(sqe_lexer *lexer, const char *text)
{
    if (!sqe_token_is(lexer->token, text))
        return false;
    sqe_lexer_take(lexer);
    return true;
}

void sqe_token_unquote(sqe_token token, char *text)
{
    bool quoted = token.kind == SQE_TOKEN_QUOTED || token.kind == SQE_TOKEN_STRING;
    const char *end = token.text + token.length - quoted;
    for (const char *at = token.text + quoted; at < end; at++) {
        *text++ = *at;
        if (quoted && *at == *end)
            at++;
    }
    *text = '\0';
}

bool sqe_token_spells(sqe_token token, const char *name)
{
    if (!sqe_token_may_be_name(token))
        return false;
    bool quoted = token.kind != SQE_TOKEN_WORD;
    const char *end = token.text + token.length - quoted;
    for (const char *at = token.text + quoted; at < end; at++, name++) {
        if (!*name || sqe_lower(*at) != sqe_lower(*name))
            return false;
        at += quoted && *at == *end;
    }
    return !*name;
}

bool sqe_lexer_take_balanced(sqe_lexer *lexer, sqe_excerpt *taken)
{
    size_t depth = 0;
    *taken = (sqe_excerpt){lexer->token.text, 0};
    while (lexer->token.kind != SQE_TOKEN_END && (depth || !sqe_token_is(lexer->token, ")"))) {
        if (lexer->token.kind == SQE_TOKEN_UNFINISHED || sqe_token_is(lexer->token, ";"))
            return false;
        sqe_token token = sqe_lexer_take(lexer);
        depth += sqe_token_is(token, "(");
        depth -= sqe_token_is(token, ")");
        taken->length = (size_t)(token.text + token.length - taken->text);
    }
    return depth == 0;
}

sqe_token sqe_lexer_take_statement(sqe_lexer *lexer, sqe_excerpt *taken)
{
    sqe_token last = lexer->token;
    *taken = (sqe_excerpt){last.text, 0};
    while (lexer->token.kind != SQE_TOKEN_END && !sqe_token_is(lexer->token, ";")) {
        last = sqe_lexer_take(lexer);
        taken->length = (size_t)(last.text + last.length - taken->text);
    }
    return last;
}

bool sqe_lexer_is_at_call(sqe_lexer lexer, const char *function)
{
    sqe_token word = sqe_lexer_take(&lexer);
    return sqe_token_is(lexer.token, "(") && sqe_token_spells(word, function);
}

static bool tokens_are_equivalent(sqe_token a, sqe_token b)
{
    if (a.kind != b.kind || a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (a.kind == SQE_TOKEN_STRING ? a.text[i] != b.text[i]
                                       : sqe_lower(a.text[i]) != sqe_lower(b.text[i]))
            return false;
    return true;
}

bool sqe_sql_is_equivalent(sqe_excerpt a, sqe_excerpt b)
{
    sqe_lexer left = sqe_lexer_over(a.text, a.length);
    sqe_lexer right = sqe_lexer_over(b.text, b.length);
    while (left.token.kind != SQE_TOKEN_END)
        if (!tokens_are_equivalent(sqe_lexer_take(&left), sqe_lexer_take(&right)))
            return false;
    return right.token.kind == SQE_TOKEN_END;
}
