#include "views/text.h"

#include "sqlite/api.h"

#include <string.h>

#define GATE_OPENING "SELECT * FROM ("
#define GATE_CLOSING ") LIMIT (SELECT -1 FROM " SQE_VIEW_GATE "("

static bool excerpt_has_prefix(const char *at, const char *end, const char *prefix)
{
    return (size_t)(end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

void sqe_view_strip_gate(sqe_view_text *view)
{
    const char *end = view->select.text + view->select.length;
    if (!excerpt_has_prefix(view->select.text, end, GATE_OPENING))
        return;
    const char *start = view->select.text + strlen(GATE_OPENING);
    sqe_lexer lexer = sqe_lexer_over(start, (size_t)(end - start));
    sqe_excerpt inner;
    if (!sqe_lexer_take_balanced(&lexer, &inner) ||
        !excerpt_has_prefix(lexer.token.text, end, GATE_CLOSING))
        return;
    view->select = inner;
    view->is_gated = true;
}

static bool read_view_columns(sqe_lexer *lexer, sqe_excerpt *columns)
{
    const char *start = lexer->token.text;
    *columns = (sqe_excerpt){start, 0};
    if (!sqe_lexer_accept(lexer, "("))
        return true;
    do {
        if (!sqe_token_may_be_name(sqe_lexer_take(lexer)))
            return false;
    } while (sqe_lexer_accept(lexer, ","));
    columns->length = (size_t)(lexer->token.text + lexer->token.length - start);
    return sqe_lexer_accept(lexer, ")");
}

bool sqe_view_read_definition(sqe_excerpt definition, sqe_view_text *view)
{
    sqe_lexer lexer = sqe_lexer_over(definition.text, definition.length);
    *view = (sqe_view_text){.is_query = sqe_lexer_accept(&lexer, "USING"), .columns = {"", 0}};
    bool opens = view->is_query
                     ? sqe_token_spells(sqe_lexer_take(&lexer), SQE_QUERY_MODULE) &&
                           sqe_lexer_accept(&lexer, "(")
                     : read_view_columns(&lexer, &view->columns) && sqe_lexer_accept(&lexer, "AS");
    if (!opens || !sqe_lexer_take_balanced(&lexer, &view->select) ||
        (view->is_query && !sqe_lexer_accept(&lexer, ")")))
        return false;
    sqe_view_strip_gate(view);
    return lexer.token.kind == SQE_TOKEN_END;
}

/* SQLite stores a CREATE statement without TEMP, IF NOT EXISTS or the schema's name. */
const char *sqe_text_after_created_name(const char *stored)
{
    sqe_lexer lexer = sqe_lexer_over(stored, strlen(stored));
    bool creates = sqe_lexer_accept(&lexer, "CREATE") &&
                   (sqe_lexer_accept(&lexer, "VIEW") ||
                    (sqe_lexer_accept(&lexer, "VIRTUAL") && sqe_lexer_accept(&lexer, "TABLE")));
    return creates ? lexer.token.text + lexer.token.length : NULL;
}

bool sqe_view_read_statement(const char *stored, sqe_view_text *view)
{
    const char *rest = sqe_text_after_created_name(stored);
    if (!rest || !sqe_view_read_definition(sqe_excerpt_of(rest), view))
        return false;
    view->is_marked = excerpt_has_prefix(rest, rest + strlen(rest), " " SQE_VIEW_MARK);
    return true;
}

char *sqe_view_write_definition(const sqe_view_text *view, const char *gated_as)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_str_append(text, view->columns.text, (int)view->columns.length);
    sqlite3_str_appendall(text, view->is_query         ? "USING " SQE_QUERY_MODULE "("
                                : view->columns.length ? " AS "
                                                       : "AS ");
    sqlite3_str_appendall(text, gated_as ? GATE_OPENING : "");
    sqlite3_str_append(text, view->select.text, (int)view->select.length);
    if (gated_as)
        sqlite3_str_appendf(text, GATE_CLOSING "%Q))", gated_as);
    sqlite3_str_appendall(text, view->is_query ? ")" : "");
    return sqlite3_str_finish(text);
}
