/* Parsing operators, with SQLite's precedence. Comparisons are reduced to =, <, IS and NOT. */
#include "native/parse/parser.h"

typedef enum binding_power {
    BINDS_OR = 1,
    BINDS_AND,
    BINDS_NOT,
    BINDS_EQUALITY,
    BINDS_ORDER,
    BINDS_BITS,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_CONCATENATION,
    BINDS_PREFIX
} binding_power;

static sqe_expr *parse_binding(sqe_parser *parser, binding_power min_power);

static sqe_expr *negated_if(sqe_parser *parser, bool negated, sqe_expr *expr)
{
    return negated ? sqe_parser_expr(parser, SQE_EXPR_NOT, expr, NULL) : expr;
}

sqe_expr *sqe_parser_member(sqe_parser *parser, sqe_expr *row, size_t position, size_t count)
{
    if (count == 1)
        return row;
    if (row->kind == SQE_EXPR_ROW && row->args.count == count)
        return row->args.items[position];
    if (row->kind != SQE_EXPR_SUBQUERY)
        sqe_parser_decline(parser);
    sqe_expr *member = sqe_parser_expr(parser, SQE_EXPR_SUBQUERY, NULL, NULL);
    member->select = row->select;
    member->position = position;
    member->is_member = true;
    return member;
}

/* Two row values are equal if all their members are. The first members that differ decide their
 * order. */
sqe_expr *sqe_parser_comparison(sqe_parser *parser, sqe_expr_kind kind, sqe_expr *a, sqe_expr *b)
{
    size_t count = a->kind == SQE_EXPR_ROW   ? a->args.count
                   : b->kind == SQE_EXPR_ROW ? b->args.count
                                             : 1;
    sqe_expr *rest = NULL;
    for (size_t i = count; i-- > 0;) {
        sqe_expr *left = sqe_parser_member(parser, a, i, count);
        sqe_expr *right = sqe_parser_member(parser, b, i, count);
        sqe_expr *test = sqe_parser_expr(parser, kind, left, right);
        test->is_member = count > 1;
        if (rest && kind == SQE_EXPR_LESS) {
            sqe_expr *equal = sqe_parser_expr(parser, SQE_EXPR_EQUAL, left, right);
            rest = sqe_parser_expr(parser, SQE_EXPR_AND, equal, rest);
        }
        rest = !rest ? test
                     : sqe_parser_expr(parser, kind == SQE_EXPR_LESS ? SQE_EXPR_OR : SQE_EXPR_AND,
                                       test, rest);
    }
    return rest ? rest : &parser->dummy_expr;
}

static sqe_expr *at_most_expr(sqe_parser *parser, sqe_expr *low, sqe_expr *high)
{
    return negated_if(parser, true, sqe_parser_comparison(parser, SQE_EXPR_LESS, high, low));
}

void sqe_parse_exprs(sqe_parser *parser, sqe_exprs *list)
{
    do {
        sqe_expr *item = sqe_parse_expr(parser);
        SQE_APPEND(parser->compiler, list, item);
    } while (sqe_parser_accept(parser, ","));
}

void sqe_parse_list(sqe_parser *parser, sqe_exprs *list)
{
    if (!sqe_parser_sees(parser, ")"))
        sqe_parse_exprs(parser, list);
    sqe_parser_expect(parser, ")");
}

/* x IN (a, b) becomes x = +a OR x = +b. The unary plus removes each item's affinity, as SQLite
 * does. */
static sqe_expr *parse_in(sqe_parser *parser, sqe_expr *left)
{
    if (!sqe_parser_accept(parser, "(")) {
        sqe_expr *in = sqe_parser_expr(parser, SQE_EXPR_IN, left, NULL);
        in->select = sqe_parser_select_all(parser, sqe_parse_table(parser, false));
        return in;
    }
    if (sqe_parser_sees_select(parser))
        return sqe_parse_subquery(parser, SQE_EXPR_IN, left);
    sqe_expr *any = sqe_parser_expr(parser, SQE_EXPR_OR, NULL, NULL);
    sqe_parse_list(parser, &any->args);
    if (any->args.count == 1 && any->args.items[0]->kind == SQE_EXPR_SUBQUERY)
        SQE_DECLINE(parser->compiler, "IN ((SELECT ...)) is not compiled; drop a pair of brackets");
    for (size_t i = 0; i < any->args.count && !parser->compiler->stopped; i++) {
        sqe_expr *item = any->args.items[i];
        if (item->kind != SQE_EXPR_ROW && item->kind != SQE_EXPR_LITERAL)
            item = sqe_parser_operator(parser, "+", "+ #", item, NULL);
        any->args.items[i] = sqe_parser_comparison(parser, SQE_EXPR_EQUAL, left, item);
    }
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
    return negated_if(parser, negated, sqe_parser_comparison(parser, SQE_EXPR_IS, left, right));
}

/* "text LIKE pattern" becomes like(pattern, text). Returns NULL unless LIKE, GLOB or REGEXP comes
 * next. */
static sqe_expr *parse_pattern_test(sqe_parser *parser, sqe_expr *left)
{
    static const char *const names[] = {"like", "glob", "regexp"};
    for (size_t i = 0; i < SQE_COUNT_OF(names); i++) {
        if (!sqe_parser_accept(parser, names[i]))
            continue;
        sqe_expr *call =
            sqe_parser_operator(parser, names[i], NULL, parse_binding(parser, BINDS_ORDER), left);
        if (sqe_parser_accept(parser, "ESCAPE")) {
            sqe_expr *escape = parse_binding(parser, BINDS_ORDER);
            SQE_APPEND(parser->compiler, &call->args, escape);
        }
        return call;
    }
    return NULL;
}

/* Parses the keyword operators that have the precedence of =, such as IS, IN and BETWEEN. Returns
 * NULL if none comes next. */
static sqe_expr *parse_test(sqe_parser *parser, sqe_expr *left)
{
    if (sqe_parser_accept(parser, "IS"))
        return parse_is(parser, left);
    bool negated = sqe_parser_accept(parser, "NOT") || sqe_parser_sees(parser, "NOTNULL");
    if (sqe_parser_accept(parser, "ISNULL") || sqe_parser_accept(parser, "NOTNULL") ||
        (negated && sqe_parser_accept(parser, "NULL"))) {
        sqe_expr *null = sqe_parser_expr(parser, SQE_EXPR_LITERAL, NULL, NULL);
        return negated_if(parser, negated, sqe_parser_expr(parser, SQE_EXPR_IS, left, null));
    }
    sqe_expr *test = sqe_parser_accept(parser, "IN")        ? parse_in(parser, left)
                     : sqe_parser_accept(parser, "BETWEEN") ? parse_between(parser, left)
                                                            : parse_pattern_test(parser, left);
    if (negated && !test)
        sqe_parser_decline(parser);
    return test ? negated_if(parser, negated, test) : NULL;
}

typedef struct infix_operator {
    const char *text;
    const char *form; /* the SQL of a SQE_EXPR_CALL, with # for each operand */
    binding_power power;
    sqe_expr_kind kind;
    bool swapped, negated;
} infix_operator;

#define INFIX_CALL(text, power)                                  \
    {                                                            \
        text, "# " text " #", power, SQE_EXPR_CALL, false, false \
    }

static const infix_operator infix_operators[] = {
    {"OR", NULL, BINDS_OR, SQE_EXPR_OR, false, false},
    {"AND", NULL, BINDS_AND, SQE_EXPR_AND, false, false},
    {"=", NULL, BINDS_EQUALITY, SQE_EXPR_EQUAL, false, false},
    {"==", NULL, BINDS_EQUALITY, SQE_EXPR_EQUAL, false, false},
    {"<>", NULL, BINDS_EQUALITY, SQE_EXPR_EQUAL, false, true},
    {"!=", NULL, BINDS_EQUALITY, SQE_EXPR_EQUAL, false, true},
    {"<", NULL, BINDS_ORDER, SQE_EXPR_LESS, false, false},
    {">", NULL, BINDS_ORDER, SQE_EXPR_LESS, true, false},
    {">=", NULL, BINDS_ORDER, SQE_EXPR_LESS, false, true},
    {"<=", NULL, BINDS_ORDER, SQE_EXPR_LESS, true, true},
    INFIX_CALL("&", BINDS_BITS),
    INFIX_CALL("|", BINDS_BITS),
    INFIX_CALL("<<", BINDS_BITS),
    INFIX_CALL(">>", BINDS_BITS),
    INFIX_CALL("+", BINDS_SUM),
    INFIX_CALL("-", BINDS_SUM),
    INFIX_CALL("*", BINDS_PRODUCT),
    INFIX_CALL("/", BINDS_PRODUCT),
    INFIX_CALL("%", BINDS_PRODUCT),
    INFIX_CALL("||", BINDS_CONCATENATION),
    INFIX_CALL("->", BINDS_CONCATENATION),
    INFIX_CALL("->>", BINDS_CONCATENATION),
};

static sqe_expr *apply_infix(sqe_parser *parser, const infix_operator *infix, sqe_expr *left,
                             sqe_expr *right)
{
    if (infix->kind == SQE_EXPR_CALL)
        return sqe_parser_operator(parser, infix->text, infix->form, left, right);
    if (infix->kind == SQE_EXPR_EQUAL || infix->kind == SQE_EXPR_LESS)
        return negated_if(parser, infix->negated,
                          sqe_parser_comparison(parser, infix->kind, infix->swapped ? right : left,
                                                infix->swapped ? left : right));
    /* A chain of AND or OR stays one level deep. */
    if (left->kind != infix->kind)
        return sqe_parser_expr(parser, infix->kind, left, right);
    SQE_APPEND(parser->compiler, &left->args, right);
    return left;
}

/* Applies the next operator to `left`. Returns NULL if none follows that binds tightly enough. */
static sqe_expr *parse_operator(sqe_parser *parser, sqe_expr *left, binding_power min_power)
{
    for (size_t i = 0; i < SQE_COUNT_OF(infix_operators); i++) {
        const infix_operator *infix = &infix_operators[i];
        if (infix->power >= min_power && sqe_parser_accept(parser, infix->text))
            return apply_infix(parser, infix, left, parse_binding(parser, infix->power + 1));
    }
    return min_power <= BINDS_EQUALITY ? parse_test(parser, left) : NULL;
}

static sqe_expr *parse_binding(sqe_parser *parser, binding_power min_power)
{
    if (!sqe_compiler_enter(parser->compiler))
        return &parser->dummy_expr;
    sqe_expr *expr = sqe_parse_operand(parser);
    for (sqe_expr *longer; (longer = parse_operator(parser, expr, min_power));)
        expr = longer;
    sqe_compiler_leave(parser->compiler);
    return expr;
}

sqe_expr *sqe_parse_expr(sqe_parser *parser)
{
    return parse_binding(parser, BINDS_OR);
}

sqe_expr *sqe_parse_negated(sqe_parser *parser)
{
    return parse_binding(parser, BINDS_NOT);
}

sqe_expr *sqe_parse_signed(sqe_parser *parser)
{
    return parse_binding(parser, BINDS_PREFIX);
}
