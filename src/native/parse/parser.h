/* The parser knows the part of SQLite's grammar that the executor can run, and declines the rest.
 * It need not find mistakes, since SQLite has accepted the text. */
#ifndef SQE_PARSER_H
#define SQE_PARSER_H

#include "native/parse/syntax.h"

typedef struct sqe_parser {
    sqe_compiler *compiler;
    sqe_lexer lexer;
    /* What is given, and scribbled on, once the compiler has stopped. */
    sqe_expr spare_expr;
    sqe_select spare_select;
    sqe_relation spare_relation;
    sqe_window spare_window;
} sqe_parser;

/* NULL on failure. */
sqe_parser *sqe_parser_create(sqe_compiler *compiler, sqe_lexer lexer);

/* False for everything once the compiler has stopped, which ends every loop. */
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
void sqe_parser_give_up(sqe_parser *parser);
void sqe_parser_expect(sqe_parser *parser, const char *text);

/* Takes a name, quoted or not. Never NULL. */
const char *sqe_parse_name(sqe_parser *parser);

/* Takes "(a, b, c)". */
void sqe_parse_names(sqe_parser *parser, sqe_names *names);

/* Takes all up to and with the bracket that closes the one just taken. */
void sqe_parser_skip_bracketed(sqe_parser *parser);

/* ---- operand.c ---- */

/* As sqe_expr_create, but never NULL. */
sqe_expr *sqe_parser_expr(sqe_parser *parser, sqe_expr_kind kind, sqe_expr *a, sqe_expr *b);

/* A call of the operator `name`, which SQL writes as `form`. */
sqe_expr *sqe_parser_operator(sqe_parser *parser, const char *name, const char *form, sqe_expr *a,
                              sqe_expr *b);

sqe_expr *sqe_parse_operand(sqe_parser *parser);

/* Takes a select and the closing bracket. */
sqe_expr *sqe_parse_subquery(sqe_parser *parser, sqe_expr_kind kind, sqe_expr *operand);

/* ---- expression.c ---- */

sqe_expr *sqe_parse_expr(sqe_parser *parser);

/* Takes what NOT applies to, or what a sign does. */
sqe_expr *sqe_parse_negated(sqe_parser *parser);
sqe_expr *sqe_parse_signed(sqe_parser *parser);

/* Takes expressions with commas between; the second also the closing bracket. */
void sqe_parse_exprs(sqe_parser *parser, sqe_exprs *list);
void sqe_parse_list(sqe_parser *parser, sqe_exprs *list);

/* a = b, a IS b or a < b, also of row values. */
sqe_expr *sqe_parser_comparison(sqe_parser *parser, sqe_expr_kind kind, sqe_expr *a, sqe_expr *b);

/* The column `position` of a row value of `count`, which may be a subquery. */
sqe_expr *sqe_parser_member(sqe_parser *parser, sqe_expr *row, size_t position, size_t count);

/* ---- select.c ---- */

sqe_select *sqe_parser_select(sqe_parser *parser);
sqe_select *sqe_parser_select_all(sqe_parser *parser, sqe_relation *relation);
sqe_select *sqe_parse_select(sqe_parser *parser);

/* Takes a WITH clause, if one comes next. */
void sqe_parse_with(sqe_parser *parser, sqe_common_tables *tables);

/* Takes "[schema.]table", or a table-valued function and its arguments. */
sqe_relation *sqe_parse_table(sqe_parser *parser, bool is_target);

/* Takes what follows FROM. */
void sqe_parse_from(sqe_parser *parser, sqe_select *select);

/* ---- window.c ---- */

/* Takes an ORDER BY clause, if one comes next. */
void sqe_parse_order(sqe_parser *parser, sqe_orderings *order);

/* Takes a window's name, or its definition in brackets. */
sqe_window *sqe_parse_window(sqe_parser *parser);

#endif
