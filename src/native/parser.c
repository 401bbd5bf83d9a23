/* Taking tokens and names, and saying what stopped the parser. */
#include "native/parser.h"

#include "base/text.h"

static const struct {
    const char *token;
    const char *advice;
} parser_advice[] = {
    {"OVER", "window functions are not compiled; keep them in a system that runs seldom"},
    {"ORDER", "ORDER BY is not compiled; min() and max() in a subquery are"},
    {"LIMIT", "LIMIT is compiled only as LIMIT 1 in a subquery; choose rows with WHERE"},
    {"DISTINCT",
     "DISTINCT is not compiled; IN needs none, and elsewhere use INSERT OR IGNORE or GROUP BY"},
    {"UNION", "UNION is not compiled here; write x IN (SELECT ...) OR x IN (SELECT ...)"},
    {"EXCEPT", "EXCEPT is not compiled; write x IN (SELECT ...) AND x NOT IN (SELECT ...)"},
    {"INTERSECT", "INTERSECT is not compiled; write x IN (SELECT ...) AND x IN (SELECT ...)"},
    {"FILTER", "FILTER is not compiled; move the condition to WHERE, or into a CASE"},
    {"RECURSIVE", "WITH RECURSIVE is not compiled"},
    {"RIGHT", "RIGHT JOIN is not compiled; swap the tables and write LEFT JOIN"},
    {"LIKE", "LIKE is not compiled; text can be compared with =, <> and IN"},
    {"||", "|| is not compiled; text can only be compared, chosen and copied"},
};

void sqe_parser_give_up(sqe_parser *parser)
{
    sqe_token token = parser->lexer.token;
    for (size_t i = 0; i < SQE_COUNT_OF(parser_advice); i++)
        if (sqe_token_is(token, parser_advice[i].token))
            SQE_DECLINE(parser->compiler, "%s", parser_advice[i].advice);
    size_t rest = (size_t)(parser->lexer.end - token.text);
    SQE_DECLINE(parser->compiler, "the SQL from \"%.*s\" on is not compiled",
                (int)sqe_utf8_prefix(token.text, rest, 40), token.text);
}

void sqe_parser_expect(sqe_parser *parser, const char *text)
{
    if (!sqe_parser_accept(parser, text))
        sqe_parser_give_up(parser);
}

const char *sqe_parse_name(sqe_parser *parser)
{
    sqe_token token = parser->lexer.token;
    if (token.kind != SQE_TOKEN_WORD && token.kind != SQE_TOKEN_QUOTED &&
        token.kind != SQE_TOKEN_STRING && token.kind != SQE_TOKEN_PARAMETER)
        sqe_parser_give_up(parser);
    char *name =
        parser->compiler->stopped ? NULL : sqe_compiler_scratch(parser->compiler, token.length + 1);
    if (!name)
        return "";
    sqe_token_unquote(sqe_lexer_take(&parser->lexer), name);
    return name;
}

void sqe_parse_names(sqe_parser *parser, sqe_names *names)
{
    sqe_parser_expect(parser, "(");
    do
        SQE_APPEND(parser->compiler, names, sqe_parse_name(parser));
    while (sqe_parser_accept(parser, ","));
    sqe_parser_expect(parser, ")");
}
