/* Expressions, with SQLite's precedence. Comparisons are reduced to =, <, IS and NOT. */
#include "native/parser.h"

#include "base/text.h"

typedef enum binding_power {
    BINDS_OR = 1,
    BINDS_AND,
    BINDS_NOT,
    BINDS_EQUALITY,
    BINDS_ORDER,
    BINDS_BITS,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_PREFIX
} binding_power;

static sqe_expr *parse_binding(sqe_parser *parser, binding_power least);

sqe_expr *sqe_parser_expr(sqe_parser *parser, sqe_expr_kind kind, sqe_expr *a, sqe_expr *b)
{
    sqe_expr *expr = sqe_compiler_scratch(parser->compiler, sizeof *expr);
    if (!expr)
        return &parser->spare_expr;
    expr->kind = kind;
    if (a)
        SQE_APPEND(parser->compiler, &expr->args, a);
    if (b)
        SQE_APPEND(parser->compiler, &expr->args, b);
    return expr;
}

static sqe_expr *literal_expr(sqe_parser *parser, sqe_value value)
{
    sqe_expr *expr = sqe_parser_expr(parser, SQE_EXPR_LITERAL, NULL, NULL);
    expr->value = value;
    return expr;
}

static sqe_expr *call_expr(sqe_parser *parser, const char *name, sqe_expr *a, sqe_expr *b)
{
    sqe_expr *expr = sqe_parser_expr(parser, SQE_EXPR_CALL, a, b);
    expr->name = name;
    return expr;
}

static sqe_expr *negated_if(sqe_parser *parser, bool negated, sqe_expr *expr)
{
    return negated ? sqe_parser_expr(parser, SQE_EXPR_NOT, expr, NULL) : expr;
}

/* Two rows are equal if all their members are. */
static sqe_expr *equality_expr(sqe_parser *parser, sqe_expr_kind kind, sqe_expr *a, sqe_expr *b)
{
    if (a->kind != SQE_EXPR_ROW || b->kind != SQE_EXPR_ROW || a->args.count != b->args.count)
        return sqe_parser_expr(parser, kind, a, b);
    sqe_expr *all = sqe_parser_expr(parser, SQE_EXPR_AND, NULL, NULL);
    for (size_t i = 0; i < a->args.count; i++) {
        sqe_expr *equal = sqe_parser_expr(parser, kind, a->args.items[i], b->args.items[i]);
        SQE_APPEND(parser->compiler, &all->args, equal);
    }
    return all;
}

static sqe_expr *at_most_expr(sqe_parser *parser, sqe_expr *low, sqe_expr *high)
{
    return negated_if(parser, true, sqe_parser_expr(parser, SQE_EXPR_LESS, high, low));
}

void sqe_parse_list(sqe_parser *parser, sqe_exprs *list)
{
    if (sqe_parser_accept(parser, ")"))
        return;
    do {
        sqe_expr *item = sqe_parse_expr(parser);
        SQE_APPEND(parser->compiler, list, item);
    } while (sqe_parser_accept(parser, ","));
    sqe_parser_expect(parser, ")");
}

/* ---- Operands ---- */

/* The opening bracket was taken. */
static sqe_expr *parse_subquery(sqe_parser *parser, sqe_expr_kind kind, sqe_expr *operand)
{
    sqe_expr *expr = sqe_parser_expr(parser, kind, operand, NULL);
    expr->select = sqe_parse_select(parser);
    sqe_parser_expect(parser, ")");
    return expr;
}

static sqe_expr *parse_bracketed(sqe_parser *parser)
{
    if (sqe_parser_sees(parser, "SELECT"))
        return parse_subquery(parser, SQE_EXPR_SUBQUERY, NULL);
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
            condition = equality_expr(parser, SQE_EXPR_EQUAL, subject, condition);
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

/* SQLite's rules of affinity, in their order. */
static const char *cast_for_type(const char *type)
{
    static const char *const casts[][2] = {{"INT", "CAST AS INTEGER"}, {"CHAR", "CAST AS TEXT"},
                                           {"CLOB", "CAST AS TEXT"},   {"TEXT", "CAST AS TEXT"},
                                           {"BLOB", "CAST AS BLOB"},   {"REAL", "CAST AS REAL"},
                                           {"FLOA", "CAST AS REAL"},   {"DOUB", "CAST AS REAL"}};
    for (size_t i = 0; i < SQE_COUNT_OF(casts); i++)
        for (const char *at = type; *at; at++)
            if (sqe_name_starts_with(at, casts[i][0]))
                return casts[i][1];
    return "CAST AS NUMERIC";
}

static sqe_expr *parse_cast(sqe_parser *parser)
{
    sqe_parser_expect(parser, "(");
    sqe_expr *operand = sqe_parse_expr(parser);
    sqe_parser_expect(parser, "AS");
    const char *cast = cast_for_type(sqe_parse_name(parser));
    sqe_parser_accept(parser, "PRECISION");
    sqe_parser_expect(parser, ")");
    return call_expr(parser, cast, operand, NULL);
}

static sqe_expr *parse_call(sqe_parser *parser, const char *name)
{
    sqe_expr *call = call_expr(parser, name, NULL, NULL);
    if (sqe_parser_sees(parser, "DISTINCT"))
        sqe_parser_give_up(parser);
    sqe_parser_accept(parser, "*");
    sqe_parse_list(parser, &call->args);
    if (sqe_parser_sees(parser, "OVER") || sqe_parser_sees(parser, "FILTER"))
        sqe_parser_give_up(parser);
    return call;
}

static sqe_expr *parse_named(sqe_parser *parser)
{
    bool bare = parser->lexer.token.kind == SQE_TOKEN_WORD;
    if (sqe_parser_sees(parser, "CURRENT_TIME") || sqe_parser_sees(parser, "CURRENT_DATE") ||
        sqe_parser_sees(parser, "CURRENT_TIMESTAMP") || sqe_parser_sees(parser, "WITH") ||
        sqe_parser_sees(parser, "VALUES"))
        sqe_parser_give_up(parser);
    const char *name = sqe_parse_name(parser);
    if (sqe_parser_accept(parser, "("))
        return parse_call(parser, name);
    sqe_expr *column = sqe_parser_expr(parser, SQE_EXPR_COLUMN, NULL, NULL);
    column->name = name;
    /* Every table is in `main`, so a schema's name says nothing more. */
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

static sqe_expr *parse_number(sqe_parser *parser)
{
    const sqe_native_host *host = parser->compiler->host;
    sqe_token token = sqe_lexer_take(&parser->lexer);
    sqe_value value = sqe_null();
    sqe_compiler_check(parser->compiler,
                       host->read_number(host->context, token.text, token.length, &value));
    /* With a minus in front, SQLite may take such a number for an integer after all. */
    if (value.type == SQE_VALUE_REAL && value.real == 0x1p63)
        value = sqe_integer(INT64_MAX);
    return literal_expr(parser, value);
}

static sqe_expr *parse_operand(sqe_parser *parser)
{
    sqe_token_kind kind = parser->lexer.token.kind;
    if (kind == SQE_TOKEN_NUMBER)
        return parse_number(parser);
    if (kind == SQE_TOKEN_STRING)
        return literal_expr(parser, sqe_text(sqe_parse_name(parser)));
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
        return parse_subquery(parser, SQE_EXPR_EXISTS, NULL);
    }
    if (sqe_parser_accept(parser, "NOT"))
        return negated_if(parser, true, parse_binding(parser, BINDS_NOT));
    static const char *const prefixes[] = {"-", "+", "~"};
    for (size_t i = 0; i < SQE_COUNT_OF(prefixes); i++)
        if (sqe_parser_accept(parser, prefixes[i]))
            return call_expr(parser, prefixes[i], parse_binding(parser, BINDS_PREFIX), NULL);
    return parse_named(parser);
}

/* ---- Operators ---- */

static sqe_expr *parse_in(sqe_parser *parser, sqe_expr *left)
{
    if (!sqe_parser_accept(parser, "(")) {
        sqe_expr *in = sqe_parser_expr(parser, SQE_EXPR_IN, left, NULL);
        in->select = sqe_parser_select_all(parser, sqe_parse_table(parser, false));
        return in;
    }
    if (sqe_parser_sees(parser, "SELECT"))
        return parse_subquery(parser, SQE_EXPR_IN, left);
    sqe_expr *any = sqe_parser_expr(parser, SQE_EXPR_OR, NULL, NULL);
    sqe_parse_list(parser, &any->args);
    if (any->args.count == 1 && any->args.items[0]->kind == SQE_EXPR_SUBQUERY)
        SQE_DECLINE(parser->compiler, "IN ((SELECT ...)) is not compiled; drop a pair of brackets");
    for (size_t i = 0; i < any->args.count && !parser->compiler->stopped; i++)
        any->args.items[i] = equality_expr(parser, SQE_EXPR_EQUAL, left, any->args.items[i]);
    return any;
}

static sqe_expr *parse_between(sqe_parser *parser, sqe_expr *left)
{
    sqe_expr *above = at_most_expr(parser, parse_binding(parser, BINDS_NOT), left);
    sqe_parser_expect(parser, "AND");
    sqe_expr *below = at_most_expr(parser, left, parse_binding(parser, BINDS_ORDER));
    return sqe_parser_expr(parser, SQE_EXPR_AND, above, below);
}

static sqe_expr *parse_is(sqe_parser *parser, sqe_expr *left)
{
    bool negated = sqe_parser_accept(parser, "NOT");
    if (sqe_parser_accept(parser, "DISTINCT")) {
        sqe_parser_expect(parser, "FROM");
        negated = !negated;
    }
    sqe_expr *right = parse_binding(parser, BINDS_ORDER);
    return negated_if(parser, negated, equality_expr(parser, SQE_EXPR_IS, left, right));
}

/* The operators that are words and bind as = does. NULL if none comes next. */
static sqe_expr *parse_test(sqe_parser *parser, sqe_expr *left)
{
    if (sqe_parser_accept(parser, "IS"))
        return parse_is(parser, left);
    bool negated = sqe_parser_accept(parser, "NOT") || sqe_parser_sees(parser, "NOTNULL");
    if (sqe_parser_accept(parser, "ISNULL") || sqe_parser_accept(parser, "NOTNULL") ||
        (negated && sqe_parser_accept(parser, "NULL"))) {
        sqe_expr *null = literal_expr(parser, sqe_null());
        return negated_if(parser, negated, sqe_parser_expr(parser, SQE_EXPR_IS, left, null));
    }
    if (sqe_parser_accept(parser, "IN"))
        return negated_if(parser, negated, parse_in(parser, left));
    if (sqe_parser_accept(parser, "BETWEEN"))
        return negated_if(parser, negated, parse_between(parser, left));
    if (negated)
        sqe_parser_give_up(parser);
    return NULL;
}

typedef struct infix_operator {
    const char *text;
    binding_power power;
    sqe_expr_kind kind;
    bool swapped, negated;
} infix_operator;

static const infix_operator infix_operators[] = {
    {"OR", BINDS_OR, SQE_EXPR_OR, false, false},
    {"AND", BINDS_AND, SQE_EXPR_AND, false, false},
    {"=", BINDS_EQUALITY, SQE_EXPR_EQUAL, false, false},
    {"==", BINDS_EQUALITY, SQE_EXPR_EQUAL, false, false},
    {"<>", BINDS_EQUALITY, SQE_EXPR_EQUAL, false, true},
    {"!=", BINDS_EQUALITY, SQE_EXPR_EQUAL, false, true},
    {"<", BINDS_ORDER, SQE_EXPR_LESS, false, false},
    {">", BINDS_ORDER, SQE_EXPR_LESS, true, false},
    {">=", BINDS_ORDER, SQE_EXPR_LESS, false, true},
    {"<=", BINDS_ORDER, SQE_EXPR_LESS, true, true},
    {"&", BINDS_BITS, SQE_EXPR_CALL, false, false},
    {"|", BINDS_BITS, SQE_EXPR_CALL, false, false},
    {"<<", BINDS_BITS, SQE_EXPR_CALL, false, false},
    {">>", BINDS_BITS, SQE_EXPR_CALL, false, false},
    {"+", BINDS_SUM, SQE_EXPR_CALL, false, false},
    {"-", BINDS_SUM, SQE_EXPR_CALL, false, false},
    {"*", BINDS_PRODUCT, SQE_EXPR_CALL, false, false},
    {"/", BINDS_PRODUCT, SQE_EXPR_CALL, false, false},
    {"%", BINDS_PRODUCT, SQE_EXPR_CALL, false, false},
};

static sqe_expr *apply_infix(sqe_parser *parser, const infix_operator *infix, sqe_expr *left,
                             sqe_expr *right)
{
    if (infix->kind == SQE_EXPR_CALL)
        return call_expr(parser, infix->text, left, right);
    if (infix->kind == SQE_EXPR_EQUAL)
        return negated_if(parser, infix->negated, equality_expr(parser, infix->kind, left, right));
    /* A chain of AND or OR stays one level deep. */
    if (infix->kind != SQE_EXPR_LESS && left->kind == infix->kind) {
        SQE_APPEND(parser->compiler, &left->args, right);
        return left;
    }
    return negated_if(parser, infix->negated,
                      sqe_parser_expr(parser, infix->kind, infix->swapped ? right : left,
                                      infix->swapped ? left : right));
}

/* Applies the next operator to `left`. NULL if none follows that binds tightly enough. */
static sqe_expr *parse_operator(sqe_parser *parser, sqe_expr *left, binding_power least)
{
    for (size_t i = 0; i < SQE_COUNT_OF(infix_operators); i++) {
        const infix_operator *infix = &infix_operators[i];
        if (infix->power >= least && sqe_parser_accept(parser, infix->text))
            return apply_infix(parser, infix, left, parse_binding(parser, infix->power + 1));
    }
    return least <= BINDS_EQUALITY ? parse_test(parser, left) : NULL;
}

static sqe_expr *parse_binding(sqe_parser *parser, binding_power least)
{
    if (!sqe_compiler_enter(parser->compiler))
        return &parser->spare_expr;
    sqe_expr *expr = parse_operand(parser);
    for (sqe_expr *longer; (longer = parse_operator(parser, expr, least));)
        expr = longer;
    sqe_compiler_leave(parser->compiler);
    return expr;
}

sqe_expr *sqe_parse_expr(sqe_parser *parser)
{
    return parse_binding(parser, BINDS_OR);
}
