/* Consuming tokens and names, and explaining why the parser declined. */
#include "native/parse/parser.h"

#include "base/text.h"

static const struct {
    const char *token;
    const char *advice;
} parser_advice[] = {
    {"RIGHT", "RIGHT JOIN is not compiled; swap the tables and write LEFT JOIN"},
    {"FULL", "FULL JOIN is not compiled; write two LEFT JOINs with UNION ALL"},
    {"COLLATE", "COLLATE is not compiled; compare lower() of both sides"},
    {"EXCLUDE", "EXCLUDE is not compiled; subtract the row's own value from the total"},
    {"RETURNING", "RETURNING is not compiled; leave it out, as nothing reads its rows"},
    {"INDEXED", "INDEXED BY is not compiled; leave it out"},
};

sqe_parser *sqe_parser_create(sqe_compiler *compiler, sqe_lexer lexer)
{
    sqe_parser *parser = compiler->stopped ? NULL : sqe_compiler_scratch(compiler, sizeof *parser);
    if (parser) {
        parser->compiler = compiler;
        parser->lexer = lexer;
    }
    return parser;
}

void sqe_parser_decline(sqe_parser *parser)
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
        sqe_parser_decline(parser);
}

const char *sqe_parse_name(sqe_parser *parser)
{
    sqe_token token = parser->lexer.token;
    if (!sqe_token_may_be_name(token) && token.kind != SQE_TOKEN_PARAMETER)
        sqe_parser_decline(parser);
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

void sqe_parser_skip_bracketed(sqe_parser *parser)
{
    for (size_t open = 1; open > 0 && parser->lexer.token.kind != SQE_TOKEN_END;) {
        sqe_token token = sqe_lexer_take(&parser->lexer);
        open += sqe_token_is(token, "(");
        open -= sqe_token_is(token, ")");
    }
}
