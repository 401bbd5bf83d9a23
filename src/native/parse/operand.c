/* The operands of expressions: literals, columns, calls, CASE, CAST and subqueries. */
#include "native/parse/parser.h"

#include "base/text.h"

sqe_expr *sqe_expr_create(sqe_compiler *compiler, sqe_expr_kind kind, sqe_expr *a, sqe_expr *b)
{
    sqe_expr *expr = sqe_compiler_scratch(compiler, sizeof *expr);
    if (!expr)
        return NULL;
    expr->kind = kind;
    if (a)
        SQE_APPEND(compiler, &expr->args, a);
    if (b)
        SQE_APPEND(compiler, &expr->args, b);
    return compiler->stopped ? NULL : expr;
}

sqe_expr *sqe_parser_expr(sqe_parser *parser, sqe_expr_kind kind, sqe_expr *a, sqe_expr *b)
{
    sqe_expr *expr = sqe_expr_create(parser->compiler, kind, a, b);
    return expr ? expr : &parser->dummy_expr;
}

sqe_expr *sqe_parser_operator(sqe_parser *parser, const char *name, const char *form, sqe_expr *a,
                              sqe_expr *b)
{
    sqe_expr *expr = sqe_parser_expr(parser, SQE_EXPR_CALL, a, b);
    expr->name = name;
    expr->form = form;
    return expr;
}

static sqe_expr *literal_expr(sqe_parser *parser, sqe_value value)
{
    sqe_expr *expr = sqe_parser_expr(parser, SQE_EXPR_LITERAL, NULL, NULL);
    expr->value = value;
    return expr;
}

sqe_expr *sqe_parse_subquery(sqe_parser *parser, sqe_expr_kind kind, sqe_expr *operand)
{
    sqe_expr *expr = sqe_parser_expr(parser, kind, operand, NULL);
    expr->select = sqe_parse_select(parser);
    sqe_parser_expect(parser, ")");
    return expr;
}

static sqe_expr *parse_bracketed(sqe_parser *parser)
{
    if (sqe_parser_sees_select(parser))
        return sqe_parse_subquery(parser, SQE_EXPR_SUBQUERY, NULL);
    sqe_expr *row = sqe_parser_expr(parser, SQE_EXPR_ROW, NULL, NULL);
    sqe_parse_list(parser, &row->args);
    return row->args.count == 1 ? row->args.items[0] : row;
}

static sqe_expr *parse_case(sqe_parser *parser)
{
    sqe_expr *expr = sqe_parser_expr(parser, SQE_EXPR_CASE, NULL, NULL);
    sqe_expr *subject = sqe_parser_sees(parser, "WHEN") ? NULL : sqe_parse_expr(parser);
    while (sqe_parser_accept(parser, "WHEN")) {
        sqe_expr *condition = sqe_parse_expr(parser);
        if (subject)
            condition = sqe_parser_comparison(parser, SQE_EXPR_EQUAL, subject, condition);
        sqe_parser_expect(parser, "THEN");
        sqe_expr *value = sqe_parse_expr(parser);
        SQE_APPEND(parser->compiler, &expr->args, condition);
        SQE_APPEND(parser->compiler, &expr->args, value);
    }
    if (sqe_parser_accept(parser, "ELSE")) {
        sqe_expr *otherwise = sqe_parse_expr(parser);
        SQE_APPEND(parser->compiler, &expr->args, otherwise);
    }
    sqe_parser_expect(parser, "END");
    return expr;
}

static sqe_expr *parse_cast(sqe_parser *parser)
{
    static const char *const forms[] = {[SQE_AFFINITY_BLOB] = "CAST(# AS BLOB)",
                                        [SQE_AFFINITY_TEXT] = "CAST(# AS TEXT)",
                                        [SQE_AFFINITY_NUMERIC] = "CAST(# AS NUMERIC)",
                                        [SQE_AFFINITY_INTEGER] = "CAST(# AS INTEGER)",
                                        [SQE_AFFINITY_REAL] = "CAST(# AS REAL)"};
    sqe_parser_expect(parser, "(");
    sqe_expr *operand = sqe_parse_expr(parser);
    sqe_parser_expect(parser, "AS");
    const char *type = "";
    do
        type = sqe_compiler_format(parser->compiler, "%s %s", type, sqe_parse_name(parser));
    while (!parser->compiler->stopped && parser->lexer.token.kind == SQE_TOKEN_WORD);
    if (sqe_parser_accept(parser, "("))
        sqe_parser_skip_bracketed(parser);
    sqe_parser_expect(parser, ")");
    sqe_affinity affinity = sqe_affinity_of_type(type);
    sqe_expr *cast = sqe_parser_operator(parser, forms[affinity], forms[affinity], operand, NULL);
    cast->affinity = affinity;
    return cast;
}

static bool sees_word_then(const sqe_parser *parser, const char *word, const char *next)
{
    sqe_lexer ahead = parser->lexer;
    return sqe_lexer_accept(&ahead, word) && sqe_token_is(ahead.token, next);
}

static sqe_expr *parse_call(sqe_parser *parser, const char *name)
{
    sqe_expr *call = sqe_parser_operator(parser, name, NULL, NULL, NULL);
    call->distinct = sqe_parser_accept(parser, "DISTINCT");
    sqe_parser_accept(parser, "ALL");
    sqe_parser_accept(parser, "*");
    sqe_parse_list(parser, &call->args);
    if (sees_word_then(parser, "FILTER", "(")) {
        sqe_parser_expect(parser, "FILTER");
        sqe_parser_expect(parser, "(");
        sqe_parser_expect(parser, "WHERE");
        call->filter = sqe_parse_expr(parser);
        sqe_parser_expect(parser, ")");
    }
    if (sqe_parser_accept(parser, "OVER"))
        call->window = sqe_parse_window(parser);
    return call;
}

static sqe_expr *parse_named(sqe_parser *parser)
{
    bool bare = parser->lexer.token.kind == SQE_TOKEN_WORD;
    if (sqe_parser_sees(parser, "CURRENT_TIME") || sqe_parser_sees(parser, "CURRENT_DATE") ||
        sqe_parser_sees(parser, "CURRENT_TIMESTAMP"))
        sqe_parser_decline(parser);
    const char *name = sqe_parse_name(parser);
    if (sqe_parser_accept(parser, "("))
        return parse_call(parser, name);
    sqe_expr *column = sqe_parser_expr(parser, SQE_EXPR_COLUMN, NULL, NULL);
    column->name = name;
    /* A schema's name can be dropped, because the binder declines a column that two tables
     * match. */
    while (sqe_parser_accept(parser, ".")) {
        column->table = column->name;
        if (sqe_parser_accept(parser, "*"))
            column->kind = SQE_EXPR_STAR;
        else
            column->name = sqe_parse_name(parser);
    }
    column->bare = bare && !column->table;
    return column;
}

static sqe_expr *number_expr(sqe_parser *parser, const char *text)
{
    sqe_value value = sqe_null();
    (void)SQE_CALL_HOST(parser->compiler, read_number, text, strlen(text), &value);
    return literal_expr(parser, value);
}

static sqe_expr *parse_number(sqe_parser *parser)
{
    sqe_token token = sqe_lexer_take(&parser->lexer);
    const char *text = sqe_compiler_format(parser->compiler, "%.*s", (int)token.length, token.text);
    sqe_expr *number = number_expr(parser, text);
    number->name = text;
    return number;
}

static bool is_unary_plus(const sqe_expr *expr)
{
    return expr->kind == SQE_EXPR_CALL && expr->args.count == 1 && expr->form &&
           expr->name[0] == '+';
}

/* -x is 0 - x, except that a minus before a real literal is part of the literal. That matters for
 * -0.0 and the least integer. SQLite parses those two itself, because its versions disagree about a
 * plus after the minus. */
static sqe_expr *negation_of(sqe_parser *parser, sqe_expr *operand)
{
    const sqe_expr *literal = operand;
    while (is_unary_plus(literal))
        literal = literal->args.items[0];
    if (literal->kind != SQE_EXPR_LITERAL || !literal->name ||
        literal->value.type != SQE_VALUE_REAL)
        return sqe_parser_operator(parser, "-", "- #", operand, NULL);
    if (literal->value.real != 0 && literal->value.real != 0x1p63)
        return literal_expr(parser, sqe_real(-literal->value.real));
    return number_expr(parser, sqe_compiler_format(parser->compiler, "-%s%s",
                                                   literal == operand ? "" : "+", literal->name));
}

sqe_expr *sqe_parse_operand(sqe_parser *parser)
{
    sqe_token_kind kind = parser->lexer.token.kind;
    if (kind == SQE_TOKEN_NUMBER)
        return parse_number(parser);
    if (kind == SQE_TOKEN_STRING)
        return literal_expr(parser, sqe_text(sqe_parse_name(parser)));
    if (kind == SQE_TOKEN_BLOB)
        SQE_DECLINE(parser->compiler, "it has a BLOB; numbers, ids and text are compiled");
    if (kind == SQE_TOKEN_PARAMETER) {
        sqe_expr *parameter = sqe_parser_expr(parser, SQE_EXPR_PARAMETER, NULL, NULL);
        parameter->name = sqe_parse_name(parser);
        return parameter;
    }
    if (sqe_parser_accept(parser, "NULL"))
        return literal_expr(parser, sqe_null());
    if (sqe_parser_accept(parser, "("))
        return parse_bracketed(parser);
    if (sqe_parser_accept(parser, "CASE"))
        return parse_case(parser);
    if (sqe_parser_accept(parser, "CAST"))
        return parse_cast(parser);
    if (sqe_parser_accept(parser, "EXISTS")) {
        sqe_parser_expect(parser, "(");
        return sqe_parse_subquery(parser, SQE_EXPR_EXISTS, NULL);
    }
    if (sqe_parser_accept(parser, "NOT"))
        return sqe_parser_expr(parser, SQE_EXPR_NOT, sqe_parse_negated(parser), NULL);
    if (sqe_parser_accept(parser, "-"))
        return negation_of(parser, sqe_parse_signed(parser));
    if (sqe_parser_accept(parser, "+"))
        return sqe_parser_operator(parser, "+", "+ #", sqe_parse_signed(parser), NULL);
    if (sqe_parser_accept(parser, "~"))
        return sqe_parser_operator(parser, "~", "~ #", sqe_parse_signed(parser), NULL);
    return parse_named(parser);
}
