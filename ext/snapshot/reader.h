/* Reading the tables of a file that nobody vouches for, and that may have been edited by hand. */
#ifndef SQE_SNAPSHOT_READER_H
#define SQE_SNAPSHOT_READER_H

#include "snapshot/private.h"

enum {
    SQE_MAX_LEADING_COLUMNS = 3
};

typedef struct sqe_reading sqe_reading;

typedef struct sqe_snapshot {
    sqecs_world *world; /* that it is read into */
    sqe_private file;
    uint64_t value_bytes; /* of all text and blobs in the rows taken */
    size_t byte_ceiling;  /* what the world may grow to */
    sqe_reading *reading;
    uint64_t rows_taken; /* so far, from the table that is being read */
} sqe_snapshot;

/* What to read from each row of a table. Columns match by name, in any letter case. */
typedef struct sqe_table_query {
    const char *table;
    /* Passed on as they are, or as NULL where the table lacks one. */
    const char *leading[SQE_MAX_LEADING_COLUMNS];
    bool numbered; /* the rowid comes before them, or NULL if columns have taken its names */
    /* Its fields are read into a row that starts as the defaults. May be NULL. */
    const sqe_layout *layout;
    /* If not NULL, completes the refusal of a column that is neither leading nor a field. */
    const char *unknown_advice;
    /* May change the row's ENTITY fields. */
    sqecs_status (*take)(void *context, sqlite3_value **leading, void *row);
    void *context;
} sqe_table_query;

/* open.c: opens a snapshot, or makes one in memory from a host database. Close it also on
 * failure. */
sqecs_status sqe_snapshot_open(sqe_snapshot *snapshot, sqe_connection *connection,
                               const char *path);
void sqe_snapshot_close(sqe_snapshot *snapshot);

/* Whether the file has a table, and not a view, of that name. */
sqecs_status sqe_snapshot_has(sqe_snapshot *snapshot, const char *table, bool *found);

/* Calls `take` for each row, in the order of the table's key. A missing table has no rows. A
 * failure names the table. */
sqecs_status sqe_snapshot_read(sqe_snapshot *snapshot, const sqe_table_query *query);

/* Comes before the first read on a connection. */
sqecs_status sqe_snapshot_attach_reader(sqe_snapshot *snapshot);

#endif
