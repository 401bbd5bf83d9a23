/* UPDATE, DELETE and INSERT. */
#include "native/parser.h"

static void skip_to_closing_bracket(sqe_parser *parser)
{
    for (size_t open = 1; open > 0 && parser->lexer.token.kind != SQE_TOKEN_END;) {
        sqe_token token = sqe_lexer_take(&parser->lexer);
        open += sqe_token_is(token, "(");
        open -= sqe_token_is(token, ")");
    }
}

static void parse_with(sqe_parser *parser)
{
    if (sqe_parser_sees(parser, "RECURSIVE"))
        sqe_parser_give_up(parser);
    do {
        sqe_common_table common = {.name = sqe_parse_name(parser)};
        if (sqe_parser_sees(parser, "("))
            sqe_parse_names(parser, &common.columns);
        sqe_parser_expect(parser, "AS");
        sqe_parser_accept(parser, "NOT");
        sqe_parser_accept(parser, "MATERIALIZED");
        sqe_parser_expect(parser, "(");
        common.body = parser->lexer;
        skip_to_closing_bracket(parser);
        SQE_APPEND(parser->compiler, &parser->common_tables, common);
    } while (sqe_parser_accept(parser, ","));
}

/* ABORT, FAIL and ROLLBACK differ only once a row has failed, and then SQLite takes over. */
static sqe_conflict parse_conflict(sqe_parser *parser)
{
    if (!sqe_parser_accept(parser, "OR"))
        return SQE_CONFLICT_FAILS;
    if (sqe_parser_accept(parser, "IGNORE"))
        return SQE_CONFLICT_IGNORE;
    if (sqe_parser_accept(parser, "REPLACE"))
        return SQE_CONFLICT_REPLACE;
    sqe_parse_name(parser);
    return SQE_CONFLICT_FAILS;
}

static void parse_target(sqe_parser *parser, sqe_statement *statement)
{
    statement->target = sqe_parse_table(parser, true);
    if (sqe_parser_accept(parser, "AS"))
        statement->target->alias = sqe_parse_name(parser);
}

static sqe_select *select_from_target(sqe_parser *parser, sqe_statement *statement)
{
    sqe_select *select = sqe_parser_select(parser);
    parse_target(parser, statement);
    SQE_APPEND(parser->compiler, &select->from, statement->target);
    SQE_APPEND(parser->compiler, &statement->selects, select);
    return select;
}

/* What `value` gives the column `position` of the `count` in "SET (a, b) = value". */
static sqe_expr *assigned_member(sqe_parser *parser, sqe_expr *value, size_t position, size_t count)
{
    if (count == 1)
        return value;
    if (value->kind == SQE_EXPR_ROW && value->args.count == count)
        return value->args.items[position];
    sqe_expr *member = sqe_parser_expr(parser, SQE_EXPR_SUBQUERY, NULL, NULL);
    if (value->kind != SQE_EXPR_SUBQUERY)
        sqe_parser_give_up(parser);
    member->select = value->select;
    member->position = position;
    member->is_member = true;
    return member;
}

static void parse_assignment(sqe_parser *parser, sqe_statement *statement, sqe_select *select)
{
    size_t first = statement->columns.count;
    if (sqe_parser_sees(parser, "("))
        sqe_parse_names(parser, &statement->columns);
    else
        SQE_APPEND(parser->compiler, &statement->columns, sqe_parse_name(parser));
    if (!sqe_parser_accept(parser, "=="))
        sqe_parser_expect(parser, "=");
    sqe_expr *value = sqe_parse_expr(parser);
    size_t count = statement->columns.count - first;
    for (size_t i = 0; i < count; i++) {
        sqe_expr *member = assigned_member(parser, value, i, count);
        SQE_APPEND(parser->compiler, &select->results, member);
        SQE_APPEND(parser->compiler, &select->aliases, NULL);
    }
}

static void parse_update(sqe_parser *parser, sqe_statement *statement)
{
    statement->verb = SQE_UPDATE;
    statement->conflict = parse_conflict(parser);
    sqe_select *select = select_from_target(parser, statement);
    sqe_parser_expect(parser, "SET");
    do
        parse_assignment(parser, statement, select);
    while (sqe_parser_accept(parser, ","));
    if (sqe_parser_accept(parser, "FROM"))
        sqe_parse_from(parser, select);
    if (sqe_parser_accept(parser, "WHERE"))
        select->where = sqe_parse_expr(parser);
}

static void parse_delete(sqe_parser *parser, sqe_statement *statement)
{
    statement->verb = SQE_DELETE;
    sqe_parser_expect(parser, "FROM");
    sqe_select *select = select_from_target(parser, statement);
    if (sqe_parser_accept(parser, "WHERE"))
        select->where = sqe_parse_expr(parser);
}

static sqe_select *parse_values_row(sqe_parser *parser)
{
    sqe_select *row = sqe_parser_select(parser);
    sqe_parser_expect(parser, "(");
    sqe_parse_list(parser, &row->results);
    for (size_t i = 0; i < row->results.count; i++)
        SQE_APPEND(parser->compiler, &row->aliases, NULL);
    return row;
}

/* Gives "SELECT * FROM (select)", since aggregates are compiled in subqueries. Binding opens up
 * one that has none. */
static sqe_select *parse_inserted_select(sqe_parser *parser)
{
    sqe_relation *source = sqe_parser_source(parser);
    source->select = sqe_parse_select(parser);
    return sqe_parser_select_all(parser, source);
}

static bool accept_union_all(sqe_parser *parser)
{
    if (!sqe_parser_accept(parser, "UNION"))
        return false;
    if (!sqe_parser_accept(parser, "ALL"))
        SQE_DECLINE(parser->compiler, "UNION is not compiled, but UNION ALL is");
    return true;
}

static void parse_insert(sqe_parser *parser, sqe_statement *statement, sqe_conflict conflict)
{
    statement->verb = SQE_INSERT;
    statement->conflict = conflict;
    sqe_parser_expect(parser, "INTO");
    parse_target(parser, statement);
    if (sqe_parser_sees(parser, "("))
        sqe_parse_names(parser, &statement->columns);
    statement->default_values = sqe_parser_accept(parser, "DEFAULT");
    if (!parser->common_tables.count && sqe_parser_accept(parser, "WITH"))
        parse_with(parser);
    bool values = sqe_parser_accept(parser, "VALUES");
    do {
        sqe_select *select = statement->default_values ? sqe_parser_select(parser)
                             : values                  ? parse_values_row(parser)
                                                       : parse_inserted_select(parser);
        SQE_APPEND(parser->compiler, &statement->selects, select);
    } while (values ? sqe_parser_accept(parser, ",") : accept_union_all(parser));
}

void sqe_parse_statement(sqe_compiler *compiler, const char *sql, size_t length,
                         sqe_statement *statement)
{
    sqe_parser *parser = sqe_compiler_scratch(compiler, sizeof *parser);
    if (!parser)
        return;
    parser->compiler = compiler;
    parser->lexer = sqe_lexer_over(sql, length);
    while (sqe_parser_accept(parser, ";"))
        ;
    if (sqe_parser_accept(parser, "WITH"))
        parse_with(parser);
    if (sqe_parser_accept(parser, "UPDATE"))
        parse_update(parser, statement);
    else if (sqe_parser_accept(parser, "DELETE"))
        parse_delete(parser, statement);
    else if (sqe_parser_accept(parser, "INSERT"))
        parse_insert(parser, statement, parse_conflict(parser));
    else if (sqe_parser_accept(parser, "REPLACE"))
        parse_insert(parser, statement, SQE_CONFLICT_REPLACE);
    else
        SQE_DECLINE(compiler, "only UPDATE, DELETE and INSERT are compiled; to destroy, DELETE "
                              "FROM ecs_entities, and to spawn, INSERT into a template");
    if (!sqe_parser_accept(parser, ";") && parser->lexer.token.kind != SQE_TOKEN_END)
        sqe_parser_give_up(parser);
}
