/* SELECT and FROM. */
#include "native/parser.h"

#include "base/text.h"

sqe_select *sqe_parser_select(sqe_parser *parser)
{
    sqe_select *select = sqe_compiler_scratch(parser->compiler, sizeof *select);
    return select ? select : &parser->spare_select;
}

sqe_relation *sqe_parser_source(sqe_parser *parser)
{
    sqe_relation *source = sqe_compiler_scratch(parser->compiler, sizeof *source);
    return source ? source : &parser->spare_source;
}

sqe_select *sqe_parser_select_all(sqe_parser *parser, sqe_relation *source)
{
    sqe_select *select = sqe_parser_select(parser);
    sqe_expr *star = sqe_parser_expr(parser, SQE_EXPR_STAR, NULL, NULL);
    SQE_APPEND(parser->compiler, &select->results, star);
    SQE_APPEND(parser->compiler, &select->aliases, NULL);
    SQE_APPEND(parser->compiler, &select->from, source);
    return select;
}

/* NULL if there is none. */
static const char *parse_alias(sqe_parser *parser)
{
    static const char *const followers[] = {
        "FROM",   "WHERE", "GROUP",     "HAVING",  "WINDOW", "ORDER",    "LIMIT", "UNION",
        "EXCEPT", "ON",    "USING",     "JOIN",    "INNER",  "CROSS",    "LEFT",  "RIGHT",
        "FULL",   "OUTER", "NATURAL",   "INDEXED", "NOT",    "LIKE",     "GLOB",  "REGEXP",
        "MATCH",  "SET",   "INTERSECT", "COLLATE", "ESCAPE", "RETURNING"};
    sqe_token_kind kind = parser->lexer.token.kind;
    if (sqe_parser_accept(parser, "AS") || kind == SQE_TOKEN_QUOTED || kind == SQE_TOKEN_STRING)
        return sqe_parse_name(parser);
    for (size_t i = 0; i < SQE_COUNT_OF(followers); i++)
        if (sqe_parser_sees(parser, followers[i]))
            return NULL;
    return kind == SQE_TOKEN_WORD ? sqe_parse_name(parser) : NULL;
}

/* If the source names a table of WITH, makes it that subquery. */
static void expand_common_table(sqe_parser *parser, sqe_relation *source)
{
    for (size_t i = 0; i < parser->common_tables.count && source->name; i++) {
        const sqe_common_table *common = &parser->common_tables.items[i];
        if (!sqe_name_equals(common->name, source->name))
            continue;
        sqe_lexer resume = parser->lexer;
        parser->lexer = common->body;
        source->select = sqe_parse_select(parser);
        sqe_parser_expect(parser, ")");
        parser->lexer = resume;
        source->select->labels = common->columns;
        source->alias = source->name;
        source->name = NULL;
    }
}

sqe_relation *sqe_parse_table(sqe_parser *parser, bool is_target)
{
    sqe_relation *source = sqe_parser_source(parser);
    source->name = sqe_parse_name(parser);
    bool qualified = sqe_parser_accept(parser, ".");
    if (qualified) {
        if (!sqe_name_equals(source->name, "main"))
            SQE_DECLINE(parser->compiler,
                        "it uses the schema %s; only the world's tables, in main, are compiled",
                        source->name);
        source->name = sqe_parse_name(parser);
    }
    source->is_target = is_target;
    if (is_target)
        return source;
    source->is_call = sqe_parser_accept(parser, "(");
    if (source->is_call)
        sqe_parse_list(parser, &source->args);
    else if (!qualified)
        expand_common_table(parser, source);
    return source;
}

static sqe_relation *parse_source(sqe_parser *parser)
{
    sqe_relation *source = NULL;
    if (sqe_parser_accept(parser, "(")) {
        source = sqe_parser_source(parser);
        source->select = sqe_parse_select(parser);
        sqe_parser_expect(parser, ")");
    } else {
        source = sqe_parse_table(parser, false);
    }
    const char *alias = parse_alias(parser);
    if (alias)
        source->alias = alias;
    if (sqe_parser_accept(parser, "ON"))
        source->on = sqe_parse_expr(parser);
    else if (sqe_parser_accept(parser, "USING"))
        sqe_parse_names(parser, &source->using);
    return source;
}

/* False if no source follows. */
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
        sqe_relation *source = parse_source(parser);
        source->join = join;
        source->natural = natural;
        SQE_APPEND(parser->compiler, &select->from, source);
    } while (parse_join(parser, &join, &natural));
}

static void parse_results(sqe_parser *parser, sqe_select *select)
{
    if (sqe_parser_sees(parser, "DISTINCT"))
        sqe_parser_give_up(parser);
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

static void parse_grouping(sqe_parser *parser, sqe_select *select)
{
    sqe_parser_expect(parser, "BY");
    select->group = sqe_parse_expr(parser);
    if (sqe_parser_sees(parser, ","))
        SQE_DECLINE(parser->compiler, "GROUP BY is compiled for one key only");
    if (sqe_parser_accept(parser, "HAVING"))
        select->having = sqe_parse_expr(parser);
}

static bool accept_limit_of_one(sqe_parser *parser)
{
    sqe_lexer ahead = parser->lexer;
    if (!sqe_lexer_accept(&ahead, "LIMIT"))
        return false;
    sqe_token count = sqe_lexer_take(&ahead);
    if (count.length != 1 || count.text[0] != '1' || !sqe_token_is(ahead.token, ")"))
        return false;
    parser->lexer = ahead;
    return true;
}

static sqe_select *parse_values_table(sqe_parser *parser)
{
    sqe_relation *source = sqe_parser_source(parser);
    do {
        sqe_exprs row = {0};
        sqe_parser_expect(parser, "(");
        sqe_parse_list(parser, &row);
        SQE_APPEND(parser->compiler, &source->rows, row);
    } while (sqe_parser_accept(parser, ","));
    return sqe_parser_select_all(parser, source);
}

static sqe_select *parse_plain_select(sqe_parser *parser)
{
    sqe_select *select = sqe_parser_select(parser);
    sqe_parser_expect(parser, "SELECT");
    parse_results(parser, select);
    if (sqe_parser_accept(parser, "FROM"))
        sqe_parse_from(parser, select);
    if (sqe_parser_accept(parser, "WHERE"))
        select->where = sqe_parse_expr(parser);
    if (sqe_parser_accept(parser, "GROUP"))
        parse_grouping(parser, select);
    select->first_only = accept_limit_of_one(parser);
    return select;
}

sqe_select *sqe_parse_select(sqe_parser *parser)
{
    if (!sqe_compiler_enter(parser->compiler))
        return &parser->spare_select;
    sqe_select *select = sqe_parser_accept(parser, "VALUES") ? parse_values_table(parser)
                                                             : parse_plain_select(parser);
    sqe_compiler_leave(parser->compiler);
    return select;
}
