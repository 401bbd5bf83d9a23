/* The SQL views that are saved with the world, because its systems may read them. The host's schema
 * is the authority, and this table is a copy of it that snapshots and diffs can be made from. It is
 * journalled, and is in order of creation. Like other definitions, it is not hashed or rewound. */
#ifndef SQE_SQL_VIEWS_H
#define SQE_SQL_VIEWS_H

#include "schedule/schedule.h"

typedef struct sqe_sql_view {
    const sqecs_blob *name;
    /* What follows the name in its CREATE statement. NULL for a pending removal. */
    const sqecs_blob *definition;

    /* The remaining members are not saved. */
    bool trusted;  /* the host gave this definition on this connection */
    bool confined; /* a page gave it, and the setting `trust` doesn't cover it */
    bool pending;  /* it came from a file or a diff, and the host's schema has yet to follow */
} sqe_sql_view;

extern const sqe_layout sqe_sql_view_layout;

static inline const sqe_sql_view *sqe_sql_view_at(const sqecs_world *world, uint32_t index)
{
    return sqe_table_row(&world->schedule->sql_views, index);
}

/* Returns the view that has the name in any letter case, or NULL. */
const sqe_sql_view *sqe_sql_view_find(const sqecs_world *world, const char *name);

/* Adds a view, or replaces the one that has its name. `stored` may be NULL. */
sqecs_status sqe_sql_view_put(sqecs_world *world, const sqe_sql_view *view, uint32_t *stored);

/* Records a view from a file or a diff as pending, unless the world has that very definition. A
 * NULL `definition` removes the view. */
sqecs_status sqe_sql_view_receive(sqecs_world *world, const sqecs_blob *name,
                                  const sqecs_blob *definition);

/* Has the host create or drop the pending views, all or nothing. Call it under the mark that
 * covers sqe_sql_view_receive, as the last step that can fail. */
sqecs_status sqe_sql_views_declare(sqecs_world *world);

/* Returns a number that changes when a name or a definition does. */
uint64_t sqe_sql_views_hash(const sqecs_world *world);

#endif
