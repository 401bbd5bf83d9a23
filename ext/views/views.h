/* Keeping the world's SQL views and query tables in SQLite's schema, and keeping the world's own
 * list of them, in schedule/sql_views.h, up to date. */
#ifndef SQE_VIEWS_H
#define SQE_VIEWS_H

#include "connection/connection.h"
#include "views/text.h"

/* ---- schema.c ---- */

/* What one schema has under a name. */
typedef struct sqe_schema_entry {
    char *sql;    /* its CREATE statement, or NULL if the name is free. Free it with sqlite3_free */
    bool is_view; /* a view or a query table, which `view` describes */
    sqe_view_text view;
} sqe_schema_entry;

sqecs_status sqe_schema_entry_read(sqe_connection *connection, const char *schema, const char *name,
                                   sqe_schema_entry *entry);

static inline bool sqe_schema_entry_is_worlds(const sqe_schema_entry *entry)
{
    return entry->is_view && entry->view.is_marked;
}

/* Runs one statement, which is `head` followed by `tail`, and frees `head` with sqlite3_free. If
 * SQLite blames a place in `tail`, stores that in `*fault`, unless `fault` is NULL. */
sqecs_status sqe_statement_run_joined(sqe_connection *connection, char *head, sqe_excerpt tail,
                                      const char **fault);

/* Fails if the view or query table of that name in main does not compile. */
sqecs_status sqe_view_compile(sqe_connection *connection, const char *name);

/* The new form of a view or a query table. */
typedef struct sqe_view_change {
    const char *schema, *name;
    bool is_query;
    sqe_excerpt definition; /* if its text is NULL, the view is only dropped */
    const char **fault;     /* as for sqe_statement_run_joined */
} sqe_view_change;

/* Creates a view that is marked as the world's, in place of any view or query table of that name.
 * The old view's triggers carry over. Call it inside sqe_transaction_atomically. */
sqecs_status sqe_view_replace(sqe_connection *connection, sqe_view_change change);

/* Like sqe_view_replace in main, but with a gate around the SELECT. It need not compile yet. */
sqecs_status sqe_view_replace_gated(sqe_connection *connection, const char *name,
                                    const sqe_view_text *view);

/* Drops the view or query table of that name from the schema, if it is the world's. */
sqecs_status sqe_view_drop_if_worlds(sqe_connection *connection, const char *schema,
                                     const char *name);

/* ---- list.c ---- */

/* Updates the world's list of views from the schema of main. A view stays trusted while its
 * definition is unchanged. */
sqecs_status sqe_views_refresh(sqe_connection *connection);

/* Creates or drops the pending views. It is a task for sqe_transaction_atomically, and takes no
 * argument. A name that the host uses for something else stays as it is. */
sqecs_status sqe_views_declare_pending(sqecs_world *world, void *unused);

/* Fails if a view that is saved with the world may not have this name. */
sqecs_status sqe_view_check_name(sqecs_world *world, const char *name);

#endif
