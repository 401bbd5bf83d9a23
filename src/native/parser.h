/* The parser knows the part of SQLite's grammar that the executor can run, and declines the rest.
 * It need not find mistakes, since SQLite has accepted the text. */
#ifndef SQE_PARSER_H
#define SQE_PARSER_H

#include "native/syntax.h"
#include "sql/token.h"

/* A table of WITH. Its text is parsed again at each mention. */
typedef struct sqe_common_table {
    const char *name;
    sqe_names columns;
    sqe_lexer body;
} sqe_common_table;

typedef struct sqe_parser {
    sqe_compiler *compiler;
    sqe_lexer lexer;
    SQE_ARRAY(sqe_common_table) common_tables;
    /* What is given, and scribbled on, once the compiler has stopped. */
    sqe_expr spare_expr;
    sqe_select spare_select;
    sqe_relation spare_source;
} sqe_parser;

/* False for everything once the compiler has stopped, which ends every loop. */
static inline bool sqe_parser_sees(const sqe_parser *parser, const char *text)
{
    return !parser->compiler->stopped && sqe_token_is(parser->lexer.token, text);
}

static inline bool sqe_parser_accept(sqe_parser *parser, const char *text)
{
    return !parser->compiler->stopped && sqe_lexer_accept(&parser->lexer, text);
}

/* Declines the statement because of the current token. */
void sqe_parser_give_up(sqe_parser *parser);
void sqe_parser_expect(sqe_parser *parser, const char *text);

/* Takes a name, quoted or not. Never NULL. */
const char *sqe_parse_name(sqe_parser *parser);

/* Takes "(a, b, c)". */
void sqe_parse_names(sqe_parser *parser, sqe_names *names);

/* ---- parse_expression.c ---- */

/* Either operand may be NULL. */
sqe_expr *sqe_parser_expr(sqe_parser *parser, sqe_expr_kind kind, sqe_expr *a, sqe_expr *b);
sqe_expr *sqe_parse_expr(sqe_parser *parser);

/* Takes expressions with commas between, up to and with the closing bracket. */
void sqe_parse_list(sqe_parser *parser, sqe_exprs *list);

/* ---- parse_select.c ---- */

sqe_select *sqe_parser_select(sqe_parser *parser);
sqe_relation *sqe_parser_source(sqe_parser *parser);

/* "SELECT * FROM source". */
sqe_select *sqe_parser_select_all(sqe_parser *parser, sqe_relation *source);

sqe_select *sqe_parse_select(sqe_parser *parser);

/* Takes "[main.]table", or a table-valued function and its arguments. */
sqe_relation *sqe_parse_table(sqe_parser *parser, bool is_target);

/* Takes what follows FROM. */
void sqe_parse_from(sqe_parser *parser, sqe_select *select);

#endif
