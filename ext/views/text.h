/* The text of a SQL view or a query table that is saved with the world.
 *
 * Its definition is what follows the name in its CREATE statement: `[(columns)] AS select` or
 * `USING query(select)`. In sqlite_schema, a comment after the name marks it as the world's, and
 * the SELECT may be wrapped in a gate, which sandbox/view_gate.h explains. */
#ifndef SQE_VIEWS_TEXT_H
#define SQE_VIEWS_TEXT_H

#include "sql/token.h"

#define SQE_VIEW_MARK "/* ecs_define */"
#define SQE_VIEW_GATE "ecs_view_gate"
#define SQE_QUERY_MODULE "query"

/* A definition, taken apart. The excerpts point into the text that was read. */
typedef struct sqe_view_text {
    bool is_query;
    bool is_marked; /* only sqe_view_read_statement sets it */
    bool is_gated;
    sqe_excerpt columns; /* with the brackets; empty if there are none */
    sqe_excerpt select;  /* without the gate */
} sqe_view_text;

/* These return false if the text is of another form. The brackets in `select` are balanced, and it
 * has no semicolon, so it can safely be wrapped. */
bool sqe_view_read_definition(sqe_excerpt definition, sqe_view_text *view);
bool sqe_view_read_statement(const char *stored, sqe_view_text *view);

/* Takes the gate off `view->select`, if it has one, and sets `is_gated`. */
void sqe_view_strip_gate(sqe_view_text *view);

/* Returns the definition, or NULL if memory ran out. Free it with sqlite3_free. Unless `gated_as`
 * is NULL, the SELECT is wrapped in the gate of the view of that name. */
char *sqe_view_write_definition(const sqe_view_text *view, const char *gated_as);

/* Returns the position after the name in a CREATE VIEW or CREATE VIRTUAL TABLE from sqlite_schema,
 * or NULL for any other statement. */
const char *sqe_text_after_created_name(const char *stored);

#endif
