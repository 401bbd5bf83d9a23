/* INSERT, UPDATE and DELETE. Each write of a row must be atomic by itself, because SQLite opens no
 * savepoint for a statement that writes only one row. */
#ifndef SQE_WRITE_H
#define SQE_WRITE_H

#include "tables/table.h"

typedef struct sqe_write {
    sqe_sql_table *table;
    int conflict;             /* SQLITE_REPLACE, SQLITE_IGNORE and so on */
    int64_t rowid;            /* the row's rowid before the write; an INSERT sets it */
    sqlite3_value *new_rowid; /* NULL for a DELETE */
    sqlite3_value **values;   /* the new values, by column; NULL for a DELETE */
    sqecs_entity key;         /* the entity id that the statement gives the row, or 0 */
} sqe_write;

typedef struct sqe_table_writer {
    sqecs_status (*insert)(sqe_write *write);
    sqecs_status (*update)(sqe_write *write);
    sqecs_status (*remove)(sqe_write *write);
} sqe_table_writer;

extern const sqe_table_writer sqe_component_writer, sqe_singleton_writer, sqe_event_writer,
    sqe_template_writer, sqe_entities_writer, sqe_relation_writer, sqe_grid_writer;

/* A new row that is built in a scratch buffer before it is stored. It starts as a copy of
 * `base`. */
typedef struct sqe_draft {
    sqe_component *component;
    void *row;
    const void *base;
    sqlite3_value **values; /* the statement's values, by field */
    bool updating;
    bool changed; /* `row` differs from `base` */
} sqe_draft;

/* Returns a draft for the table's own component, based on the row `old`, or on the defaults if
 * `old` is NULL. */
sqe_draft sqe_draft_of(const sqe_write *write, const void *old);

/* Copies `base` into `row`, and writes the values over it. Call sqe_draft_discard afterwards, even
 * on failure. */
sqecs_status sqe_draft_fill(const sqe_write *write, sqe_draft *draft);

static inline void sqe_draft_discard(const sqe_draft *draft)
{
    if (draft->component->layout.blob_count)
        sqe_rows_release(&draft->component->layout, draft->row, 1);
}

/* Runs a task of several steps, all already validated, so that it is atomic. A mark costs a copy of
 * each page written, so one is opened only if there are observers or `max_bytes` is set. Otherwise
 * a step can fail only when memory runs out, and SQLite then rolls back by itself. */
sqecs_status sqe_write_atomically(sqecs_world *world, sqe_task task, void *argument);

/* Fails with SQECS_CONSTRAINT if an UPDATE changes the row's entity id. */
sqecs_status sqe_write_require_same_key(const sqe_write *write);

/* Fails if the statement changes a column that the world assigns: a rowid that is no entity, or an
 * event's tick. `rowid` and `tick` are the values that they must have. */
sqecs_status sqe_write_check_read_only(const sqe_write *write, sqe_value rowid, sqe_value tick);

/* Implements DELETE for ecs_entities and templates, by destroying the entity. */
sqecs_status sqe_write_destroy(sqe_write *write);

#endif
