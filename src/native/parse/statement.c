/* Parsing whole statements, and the definitions of views. */
#include "native/parse/parser.h"

#include "base/text.h"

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
    statement->select = sqe_parser_select(parser);
    parse_target(parser, statement);
    SQE_APPEND(parser->compiler, &statement->select->from, statement->target);
    return statement->select;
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
        sqe_expr *member = sqe_parser_member(parser, value, i, count);
        SQE_APPEND(parser->compiler, &select->results, member);
        SQE_APPEND(parser->compiler, &select->aliases, NULL);
    }
}

static void parse_update(sqe_parser *parser, sqe_statement *statement)
{
    statement->kind = SQE_UPDATE;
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
    statement->kind = SQE_DELETE;
    sqe_parser_expect(parser, "FROM");
    sqe_select *select = select_from_target(parser, statement);
    if (sqe_parser_accept(parser, "WHERE"))
        select->where = sqe_parse_expr(parser);
}

static const char *text_between(sqe_parser *parser, const char *start, const char *end)
{
    return sqe_compiler_format(parser->compiler, "%.*s", (int)(end - start), start);
}

/* Only a host table accepts ON CONFLICT, so the clause is kept as text for SQLite. */
static void parse_upsert(sqe_parser *parser, sqe_statement *statement)
{
    if (statement->with.count)
        SQE_DECLINE(parser->compiler,
                    "ON CONFLICT is compiled only if WITH comes after the INSERT's columns");
    statement->insert.tail = text_between(parser, parser->lexer.token.text, parser->lexer.end);
    while (parser->lexer.token.kind != SQE_TOKEN_END)
        sqe_lexer_take(&parser->lexer);
}

static void parse_insert(sqe_parser *parser, sqe_statement *statement)
{
    const char *start = parser->lexer.token.text;
    statement->kind = SQE_INSERT;
    statement->conflict =
        sqe_parser_accept(parser, "REPLACE") ? SQE_CONFLICT_REPLACE : SQE_CONFLICT_FAILS;
    if (sqe_parser_accept(parser, "INSERT"))
        statement->conflict = parse_conflict(parser);
    sqe_parser_expect(parser, "INTO");
    parse_target(parser, statement);
    if (sqe_parser_sees(parser, "("))
        sqe_parse_names(parser, &statement->columns);
    statement->insert.head = text_between(parser, start, parser->lexer.token.text);
    statement->insert.tail = "";
    statement->default_values = sqe_parser_accept(parser, "DEFAULT");
    if (statement->default_values)
        sqe_parser_expect(parser, "VALUES");
    statement->select =
        statement->default_values ? sqe_parser_select(parser) : sqe_parse_select(parser);
    if (sqe_parser_sees(parser, "ON"))
        parse_upsert(parser, statement);
}

static bool only_destroys(const sqe_select *select)
{
    const sqe_expr *call = select->results.count == 1 ? select->results.items[0] : NULL;
    return call && call->kind == SQE_EXPR_CALL && sqe_name_equals(call->name, "ecs_destroy") &&
           call->args.count == 1 && !call->window && !call->filter && !select->distinct &&
           !(select->aliases.count && select->aliases.items[0]);
}

static void parse_query(sqe_parser *parser, sqe_statement *statement)
{
    sqe_compiler *compiler = parser->compiler;
    statement->kind = SQE_SELECT;
    statement->select = sqe_parse_select(parser);
    if (compiler->host->wants_select_rows || compiler->stopped)
        return;
    statement->calls_destroy = only_destroys(statement->select);
    if (statement->calls_destroy)
        statement->select->results.items[0] = statement->select->results.items[0]->args.items[0];
    else
        SQE_DECLINE(compiler, "a SELECT in a system only calls functions; to spawn, INSERT into a "
                              "template, and to destroy, DELETE FROM ecs_entities");
}

static void expect_end(sqe_parser *parser)
{
    if (!sqe_parser_accept(parser, ";") && parser->lexer.token.kind != SQE_TOKEN_END)
        sqe_parser_decline(parser);
}

void sqe_parse_statement(sqe_compiler *compiler, const char *sql, size_t length,
                         sqe_statement *statement)
{
    sqe_parser *parser = sqe_parser_create(compiler, sqe_lexer_over(sql, length));
    if (!parser)
        return;
    sqe_parse_with(parser, &statement->with);
    if (sqe_parser_accept(parser, "UPDATE"))
        parse_update(parser, statement);
    else if (sqe_parser_accept(parser, "DELETE"))
        parse_delete(parser, statement);
    else if (sqe_parser_sees(parser, "INSERT") || sqe_parser_sees(parser, "REPLACE"))
        parse_insert(parser, statement);
    else
        parse_query(parser, statement);
    expect_end(parser);
}

/* SQLite stores a CREATE statement without TEMP, IF NOT EXISTS or the schema's name. */
sqe_select *sqe_parse_view(sqe_compiler *compiler, const char *definition, sqe_names *columns)
{
    sqe_parser *parser =
        sqe_parser_create(compiler, sqe_lexer_over(definition, strlen(definition)));
    if (!parser)
        return NULL;
    sqe_parser_expect(parser, "CREATE");
    bool is_table = sqe_parser_accept(parser, "VIRTUAL");
    sqe_parser_expect(parser, is_table ? "TABLE" : "VIEW");
    sqe_parse_name(parser);
    if (is_table) {
        sqe_parser_expect(parser, "USING");
        sqe_parse_name(parser);
    } else if (sqe_parser_sees(parser, "(")) {
        sqe_parse_names(parser, columns);
    }
    sqe_parser_expect(parser, is_table ? "(" : "AS");
    sqe_select *select = sqe_parse_select(parser);
    if (is_table)
        sqe_parser_expect(parser, ")");
    expect_end(parser);
    return compiler->stopped ? NULL : select;
}
