/* Parsing SELECT, including FROM, compounds and WITH. */
#include "native/parse/parser.h"

sqe_select *sqe_parser_select(sqe_parser *parser)
{
    sqe_select *select = sqe_compiler_scratch(parser->compiler, sizeof *select);
    return select ? select : &parser->dummy_select;
}

static sqe_relation *new_relation(sqe_parser *parser)
{
    sqe_relation *relation = sqe_compiler_scratch(parser->compiler, sizeof *relation);
    return relation ? relation : &parser->dummy_relation;
}

sqe_select *sqe_select_all_of(sqe_compiler *compiler, sqe_relation *relation)
{
    sqe_select *select = sqe_compiler_scratch(compiler, sizeof *select);
    sqe_expr *star = sqe_expr_create(compiler, SQE_EXPR_STAR, NULL, NULL);
    if (!select || !star)
        return NULL;
    SQE_APPEND(compiler, &select->results, star);
    SQE_APPEND(compiler, &select->aliases, NULL);
    SQE_APPEND(compiler, &select->from, relation);
    return compiler->stopped ? NULL : select;
}

sqe_select *sqe_parser_select_all(sqe_parser *parser, sqe_relation *relation)
{
    sqe_select *select = sqe_select_all_of(parser->compiler, relation);
    return select ? select : &parser->dummy_select;
}

/* Returns NULL if no alias comes next. */
static const char *parse_alias(sqe_parser *parser)
{
    static const char *const keywords[] = {
        "FROM",   "WHERE", "GROUP",     "HAVING",  "WINDOW", "ORDER",    "LIMIT", "UNION",
        "EXCEPT", "ON",    "USING",     "JOIN",    "INNER",  "CROSS",    "LEFT",  "RIGHT",
        "FULL",   "OUTER", "NATURAL",   "INDEXED", "NOT",    "LIKE",     "GLOB",  "REGEXP",
        "MATCH",  "SET",   "INTERSECT", "COLLATE", "ESCAPE", "RETURNING"};
    sqe_token_kind kind = parser->lexer.token.kind;
    if (sqe_parser_accept(parser, "AS") || kind == SQE_TOKEN_QUOTED || kind == SQE_TOKEN_STRING)
        return sqe_parse_name(parser);
    for (size_t i = 0; i < SQE_COUNT_OF(keywords); i++)
        if (sqe_parser_sees(parser, keywords[i]))
            return NULL;
    return kind == SQE_TOKEN_WORD ? sqe_parse_name(parser) : NULL;
}

/* ---- FROM ---- */

sqe_relation *sqe_parse_table(sqe_parser *parser, bool is_target)
{
    sqe_relation *relation = new_relation(parser);
    relation->name = sqe_parse_name(parser);
    if (sqe_parser_accept(parser, ".")) {
        relation->schema = relation->name;
        relation->name = sqe_parse_name(parser);
    }
    relation->is_target = is_target;
    relation->is_call = !is_target && sqe_parser_accept(parser, "(");
    if (relation->is_call)
        sqe_parse_list(parser, &relation->args);
    return relation;
}

static sqe_relation *parse_from_item(sqe_parser *parser)
{
    sqe_relation *relation = NULL;
    if (sqe_parser_accept(parser, "(")) {
        if (!sqe_parser_sees_select(parser))
            SQE_DECLINE(parser->compiler,
                        "tables in brackets are not compiled; write (SELECT * FROM ...)");
        relation = new_relation(parser);
        relation->select = sqe_parse_select(parser);
        sqe_parser_expect(parser, ")");
    } else {
        relation = sqe_parse_table(parser, false);
    }
    relation->alias = parse_alias(parser);
    if (sqe_parser_accept(parser, "ON"))
        relation->on = sqe_parse_expr(parser);
    else if (sqe_parser_accept(parser, "USING"))
        sqe_parse_names(parser, &relation->using);
    return relation;
}

/* Parses a join operator. Returns false if none comes next. */
static bool parse_join(sqe_parser *parser, sqe_join_kind *join, bool *natural)
{
    *join = SQE_JOIN_INNER;
    *natural = sqe_parser_accept(parser, "NATURAL");
    if (sqe_parser_accept(parser, ",") || sqe_parser_accept(parser, "JOIN"))
        return true;
    if (sqe_parser_accept(parser, "LEFT"))
        *join = SQE_JOIN_LEFT;
    else if (sqe_parser_accept(parser, "CROSS"))
        *join = SQE_JOIN_CROSS;
    else if (!sqe_parser_accept(parser, "INNER"))
        return false;
    sqe_parser_accept(parser, "OUTER");
    sqe_parser_expect(parser, "JOIN");
    return true;
}

void sqe_parse_from(sqe_parser *parser, sqe_select *select)
{
    sqe_join_kind join = SQE_JOIN_INNER;
    bool natural = false;
    do {
        sqe_relation *relation = parse_from_item(parser);
        relation->join = join;
        relation->natural = natural;
        SQE_APPEND(parser->compiler, &select->from, relation);
    } while (parse_join(parser, &join, &natural));
}

/* ---- One SELECT, or VALUES ---- */

static void parse_results(sqe_parser *parser, sqe_select *select)
{
    select->distinct = sqe_parser_accept(parser, "DISTINCT");
    sqe_parser_accept(parser, "ALL");
    do {
        sqe_expr *result = sqe_parser_accept(parser, "*")
                               ? sqe_parser_expr(parser, SQE_EXPR_STAR, NULL, NULL)
                               : sqe_parse_expr(parser);
        const char *alias = parse_alias(parser);
        SQE_APPEND(parser->compiler, &select->results, result);
        SQE_APPEND(parser->compiler, &select->aliases, alias);
    } while (sqe_parser_accept(parser, ","));
}

static void parse_named_windows(sqe_parser *parser, sqe_select *select)
{
    do {
        const char *name = sqe_parse_name(parser);
        sqe_parser_expect(parser, "AS");
        sqe_window *window = sqe_parse_window(parser);
        window->name = name;
        SQE_APPEND(parser->compiler, &select->named_windows, window);
    } while (sqe_parser_accept(parser, ","));
}

static sqe_select *parse_values(sqe_parser *parser)
{
    sqe_relation *rows = new_relation(parser);
    do {
        sqe_select *row = sqe_parser_select(parser);
        sqe_parser_expect(parser, "(");
        sqe_parse_list(parser, &row->results);
        SQE_APPEND(parser->compiler, &rows->arms, row);
    } while (sqe_parser_accept(parser, ","));
    return sqe_parser_select_all(parser, rows);
}

static sqe_select *parse_arm(sqe_parser *parser)
{
    if (sqe_parser_accept(parser, "VALUES"))
        return parse_values(parser);
    sqe_select *select = sqe_parser_select(parser);
    sqe_parser_expect(parser, "SELECT");
    parse_results(parser, select);
    if (sqe_parser_accept(parser, "FROM"))
        sqe_parse_from(parser, select);
    if (sqe_parser_accept(parser, "WHERE"))
        select->where = sqe_parse_expr(parser);
    if (sqe_parser_accept(parser, "GROUP")) {
        sqe_parser_expect(parser, "BY");
        sqe_parse_exprs(parser, &select->groups);
    }
    if (sqe_parser_accept(parser, "HAVING"))
        select->having = sqe_parse_expr(parser);
    if (sqe_parser_accept(parser, "WINDOW"))
        parse_named_windows(parser, select);
    return select;
}

/* ---- Compounds ---- */

static bool parse_set_operator(sqe_parser *parser, sqe_set_operator *set_operator)
{
    if (sqe_parser_accept(parser, "UNION"))
        *set_operator = sqe_parser_accept(parser, "ALL") ? SQE_SET_UNION_ALL : SQE_SET_UNION;
    else if (sqe_parser_accept(parser, "INTERSECT"))
        *set_operator = SQE_SET_INTERSECT;
    else if (sqe_parser_accept(parser, "EXCEPT"))
        *set_operator = SQE_SET_EXCEPT;
    else
        return false;
    return true;
}

/* Set operators are left-associative. A sequence of UNIONs, or of UNION ALLs, is one compound. */
static sqe_select *parse_compound(sqe_parser *parser)
{
    sqe_select *select = parse_arm(parser);
    sqe_relation *compound = NULL;
    for (sqe_set_operator next; parse_set_operator(parser, &next);) {
        if (!compound || next != compound->set_operator || next > SQE_SET_UNION) {
            compound = new_relation(parser);
            compound->set_operator = next;
            SQE_APPEND(parser->compiler, &compound->arms, select);
            select = sqe_parser_select_all(parser, compound);
        }
        sqe_select *arm = parse_arm(parser);
        SQE_APPEND(parser->compiler, &compound->arms, arm);
    }
    return select;
}

static void parse_limit(sqe_parser *parser, sqe_select *select)
{
    select->limit = sqe_parse_expr(parser);
    if (sqe_parser_accept(parser, "OFFSET")) {
        select->offset = sqe_parse_expr(parser);
    } else if (sqe_parser_accept(parser, ",")) {
        select->offset = select->limit;
        select->limit = sqe_parse_expr(parser);
    }
}

void sqe_parse_with(sqe_parser *parser, sqe_common_tables *tables)
{
    if (!sqe_parser_accept(parser, "WITH"))
        return;
    sqe_parser_accept(parser, "RECURSIVE");
    do {
        sqe_common_table common = {.name = sqe_parse_name(parser)};
        if (sqe_parser_sees(parser, "("))
            sqe_parse_names(parser, &common.columns);
        sqe_parser_expect(parser, "AS");
        bool negated = sqe_parser_accept(parser, "NOT");
        common.materialized = sqe_parser_accept(parser, "MATERIALIZED") && !negated;
        sqe_parser_expect(parser, "(");
        common.body = parser->lexer;
        sqe_parser_skip_bracketed(parser);
        SQE_APPEND(parser->compiler, tables, common);
    } while (sqe_parser_accept(parser, ","));
}

sqe_select *sqe_parse_select(sqe_parser *parser)
{
    if (!sqe_compiler_enter(parser->compiler))
        return &parser->dummy_select;
    const char *text = parser->lexer.token.text;
    sqe_common_tables with = {0};
    sqe_parse_with(parser, &with);
    sqe_select *select = parse_compound(parser);
    sqe_parse_order(parser, &select->order);
    if (sqe_parser_accept(parser, "LIMIT"))
        parse_limit(parser, select);
    select->with = with;
    select->text = text;
    select->length = (size_t)(parser->lexer.token.text - text);
    sqe_compiler_leave(parser->compiler);
    return select;
}

sqe_select *sqe_parse_common_table(sqe_compiler *compiler, const sqe_common_table *table)
{
    sqe_parser *parser = sqe_parser_create(compiler, table->body);
    if (!parser)
        return NULL;
    sqe_select *select = sqe_parse_select(parser);
    sqe_parser_expect(parser, ")");
    return compiler->stopped ? NULL : select;
}
