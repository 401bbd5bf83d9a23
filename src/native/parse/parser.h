/* The parser knows the part of SQLite's grammar that the executor can run, and declines the rest.
 * It need not detect syntax errors, since SQLite has already accepted the text. */
#ifndef SQE_PARSER_H
#define SQE_PARSER_H

#include "native/parse/syntax.h"

typedef struct sqe_parser {
    sqe_compiler *compiler;
    sqe_lexer lexer;
    /* Returned in place of real nodes once the compiler has stopped. Callers may overwrite them. */
    sqe_expr dummy_expr;
    sqe_select dummy_select;
    sqe_relation dummy_relation;
    sqe_window dummy_window;
} sqe_parser;

/* Returns NULL on failure. */
sqe_parser *sqe_parser_create(sqe_compiler *compiler, sqe_lexer lexer);

/* Returns whether the current token is `text`. Always false once the compiler has stopped, which
 * ends every loop of the parser. */
static inline bool sqe_parser_sees(const sqe_parser *parser, const char *text)
{
    return !parser->compiler->stopped && sqe_token_is(parser->lexer.token, text);
}

static inline bool sqe_parser_accept(sqe_parser *parser, const char *text)
{
    return !parser->compiler->stopped && sqe_lexer_accept(&parser->lexer, text);
}

static inline bool sqe_parser_sees_select(const sqe_parser *parser)
{
    return sqe_parser_sees(parser, "SELECT") || sqe_parser_sees(parser, "VALUES") ||
           sqe_parser_sees(parser, "WITH");
}

/* Declines the statement because of the current token. */
void sqe_parser_decline(sqe_parser *parser);
void sqe_parser_expect(sqe_parser *parser, const char *text);

/* Parses a name, quoted or not. Never returns NULL. */
const char *sqe_parse_name(sqe_parser *parser);

/* Parses "(a, b, c)". */
void sqe_parse_names(sqe_parser *parser, sqe_names *names);

/* Skips past the bracket that closes the one just consumed. */
void sqe_parser_skip_bracketed(sqe_parser *parser);

/* ---- operand.c ---- */

/* Like sqe_expr_create, but returns a dummy instead of NULL. */
sqe_expr *sqe_parser_expr(sqe_parser *parser, sqe_expr_kind kind, sqe_expr *a, sqe_expr *b);

/* Creates a call of `name`. `form` is an operator's SQL, such as "# + #", or NULL for a
 * function. */
sqe_expr *sqe_parser_operator(sqe_parser *parser, const char *name, const char *form, sqe_expr *a,
                              sqe_expr *b);

sqe_expr *sqe_parse_operand(sqe_parser *parser);

/* Parses a select and its closing bracket. */
sqe_expr *sqe_parse_subquery(sqe_parser *parser, sqe_expr_kind kind, sqe_expr *operand);

/* ---- expression.c ---- */

sqe_expr *sqe_parse_expr(sqe_parser *parser);

/* These parse the operand of NOT, and the operand of a unary -, + or ~. */
sqe_expr *sqe_parse_negated(sqe_parser *parser);
sqe_expr *sqe_parse_signed(sqe_parser *parser);

/* These parse comma-separated expressions. sqe_parse_list also accepts an empty list, and consumes
 * the closing bracket. */
void sqe_parse_exprs(sqe_parser *parser, sqe_exprs *list);
void sqe_parse_list(sqe_parser *parser, sqe_exprs *list);

/* Creates a = b, a IS b or a < b. Row values are expanded into comparisons of their members. */
sqe_expr *sqe_parser_comparison(sqe_parser *parser, sqe_expr_kind kind, sqe_expr *a, sqe_expr *b);

/* Returns member `position` of `row`, a row value or a subquery that has `count` columns. */
sqe_expr *sqe_parser_member(sqe_parser *parser, sqe_expr *row, size_t position, size_t count);

/* ---- select.c ---- */

sqe_select *sqe_parser_select(sqe_parser *parser);
sqe_select *sqe_parser_select_all(sqe_parser *parser, sqe_relation *relation);
sqe_select *sqe_parse_select(sqe_parser *parser);

/* Parses a WITH clause, if one comes next. */
void sqe_parse_with(sqe_parser *parser, sqe_common_tables *tables);

/* Parses "[schema.]table", or a table-valued function and its arguments. */
sqe_relation *sqe_parse_table(sqe_parser *parser, bool is_target);

/* Parses the tables and joins after the keyword FROM. */
void sqe_parse_from(sqe_parser *parser, sqe_select *select);

/* ---- window.c ---- */

/* Parses an ORDER BY clause, if one comes next. */
void sqe_parse_order(sqe_parser *parser, sqe_orderings *order);

/* Parses a window's name, or its definition in brackets. */
sqe_window *sqe_parse_window(sqe_parser *parser);

#endif
