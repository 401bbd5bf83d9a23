/* INSERT, UPDATE and DELETE. Each call is all or nothing, as SQLite gives a statement that writes
 * one row no savepoint. */
#ifndef SQE_WRITE_H
#define SQE_WRITE_H

#include "tables/table.h"

typedef struct sqe_write {
    sqe_sql_table *table;
    int conflict;             /* SQLITE_REPLACE, SQLITE_IGNORE and so on */
    int64_t rowid;            /* of the row as it is; an INSERT sets it */
    sqlite3_value *new_rowid; /* these two are NULL for a DELETE */
    sqlite3_value **values;   /* by column */
    sqecs_entity key;         /* that the statement gives the row, or 0 for none */
} sqe_write;

typedef struct sqe_table_writer {
    sqecs_status (*insert)(sqe_write *write);
    sqecs_status (*update)(sqe_write *write);
    sqecs_status (*remove)(sqe_write *write);
} sqe_table_writer;

extern const sqe_table_writer sqe_component_writer, sqe_singleton_writer, sqe_event_writer,
    sqe_template_writer, sqe_entities_writer;

/* A row on its way into a component. It starts as a copy of `base`. */
typedef struct sqe_draft {
    sqe_component *component;
    void *row;
    const void *base;
    sqlite3_value **values; /* by field */
    bool updating;
    bool changed; /* set if it came to differ from `base` */
} sqe_draft;

/* Copies the base and writes the values. Afterwards, whatever the status, discard the draft. */
sqecs_status sqe_draft_fill(const sqe_write *write, sqe_draft *draft);

static inline void sqe_draft_discard(const sqe_draft *draft)
{
    if (draft->component->layout.blob_count)
        sqe_rows_release(&draft->component->layout, draft->row, 1);
}

/* Runs a task of several steps, each of which is known to be valid. A mark, which costs a copy of
 * each page written, is only needed if one can still be refused: when memory runs out, SQLite
 * rolls back by itself. */
sqecs_status sqe_write_steps(sqecs_world *world, sqe_task task, void *argument);

/* Refuses an UPDATE that gives the row another id. */
sqecs_status sqe_write_require_same_key(const sqe_write *write);

/* The DELETE of the tables whose rows are entities. */
sqecs_status sqe_write_destroy(sqe_write *write);

#endif
