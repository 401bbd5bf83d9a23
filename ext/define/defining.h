/* The state and the steps of one call of ecs_define. A failing step leaves partial changes, which
 * the caller rolls back. */
#ifndef SQE_DEFINING_H
#define SQE_DEFINING_H

#include "base/arena.h"
#include "define/define.h"
#include "sqlite/value_list.h"

typedef enum sqe_definition_kind {
    SQE_DEFINES_TABLE,         /* a table of the world */
    SQE_DEFINES_VIEW,          /* a SQL view */
    SQE_DEFINES_QUERY,         /* a query table */
    SQE_DEFINES_FOREIGN_TABLE, /* a virtual table of another extension */
    SQE_DEFINES_SCHEDULE,      /* an INSERT into ecs_systems or ecs_phases */
    SQE_DEFINES_ROWS           /* any other INSERT, which must be into a relation */
} sqe_definition_kind;

/* One statement of the text. */
typedef struct sqe_definition {
    sqe_definition_kind kind;
    sqe_excerpt head; /* all that precedes the name and its schema */
    const char *schema, *name;
    sqe_excerpt tail; /* all that follows the name, up to the semicolon */

    sqecs_kind table_kind; /* for a table of the world */
    const char *arguments; /* for a table of the world: the text between its brackets */
    bool is_counted;       /* it differs from what the world had */
    bool is_created;       /* for a view: it was created, or created again */
} sqe_definition;

/* A relation that the text inserts into. */
typedef struct sqe_refill {
    const sqe_definition *first_insert;
    sqe_value_list old_rows;
} sqe_refill;

typedef struct sqe_defining {
    sqe_connection *connection;
    sqecs_world *world;
    sqe_define_request *request;
    sqe_arena arena;
    SQE_ARRAY(sqe_definition) definitions;
    SQE_ARRAY(sqe_refill) refills;
    bool has_changed_schema;

    /* Where a failure is reported: the start of the statement, and a closer place in it. Either may
     * be NULL. */
    const char *statement, *fault;
} sqe_defining;

#define SQE_EACH_DEFINITION(definition, work)                                                  \
    for (sqe_definition * (definition) = (work)->definitions.items;                            \
         (definition) && (definition) < (work)->definitions.items + (work)->definitions.count; \
         (definition)++)

/* Makes later failures refer to the definition's line. */
static inline void sqe_defining_enter(sqe_defining *work, const sqe_definition *definition)
{
    work->statement = definition->head.text;
    work->fault = NULL;
}

/* ---- statements.c ---- */

/* Fills `definitions` from the text, and refuses the statements that it may not hold. */
sqecs_status sqe_defining_read(sqe_defining *work);

/* Returns the CREATE statement for that name, or NULL. */
sqe_definition *sqe_defining_find(const sqe_defining *work, const char *name);

/* ---- tables.c and views.c: these create or alter what the text declares ---- */

sqecs_status sqe_defining_tables(sqe_defining *work);
sqecs_status sqe_defining_views(sqe_defining *work);

/* ---- inserts.c ---- */

/* Empties the relations that the text inserts into, and keeps their rows in `refills`. This comes
 * before the tables are altered, so that rows which will be replaced need not fit. */
sqecs_status sqe_defining_empty_relations(sqe_defining *work);

/* Runs the INSERTs, and counts the systems, phases and relations that they changed. */
sqecs_status sqe_defining_inserts(sqe_defining *work);

#endif
