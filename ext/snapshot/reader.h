/* Reading the tables of a snapshot, which is untrusted and may have been edited by hand. */
#ifndef SQE_SNAPSHOT_READER_H
#define SQE_SNAPSHOT_READER_H

#include "snapshot/private.h"

enum {
    SQE_MAX_LEADING_COLUMNS = 3
};

typedef struct sqe_reading sqe_reading;

typedef struct sqe_snapshot {
    sqecs_world *world; /* the world being loaded into */
    sqe_private file;
    uint64_t value_bytes; /* the total size of the text and blobs read so far */
    size_t byte_ceiling;  /* the size to which the world may grow */
    sqe_reading *reading;
    uint64_t rows_taken; /* rows read so far from the current table */
} sqe_snapshot;

/* What to read from each row of a table. Columns match by name, in any letter case. */
typedef struct sqe_table_query {
    const char *table;
    /* Columns that are passed to `take` unconverted. One that the table lacks is passed as NULL. */
    const char *leading[SQE_MAX_LEADING_COLUMNS];
    /* Passes the rowid before the leading columns, or NULL if columns hide all of its names. */
    bool numbered;
    /* The fields to read, into a row that starts with the layout's defaults. May be NULL. */
    const sqe_layout *layout;
    /* If not NULL, it is called for each NULL in a field's column, and may refuse that. */
    sqecs_status (*check_null)(void *context, const sqecs_field *field);
    /* If not NULL, a column that is neither leading nor a field is an error, and this text ends the
     * message. */
    const char *unknown_advice;
    /* Called for each row. It may change the row's ENTITY fields. */
    sqecs_status (*take)(void *context, sqlite3_value **leading, void *row);
    void *context;
} sqe_table_query;

/* open.c: opens a snapshot, or converts a host database to a snapshot in memory. Call
 * sqe_snapshot_close even on failure. */
sqecs_status sqe_snapshot_open(sqe_snapshot *snapshot, sqe_connection *connection,
                               const char *path);
void sqe_snapshot_close(sqe_snapshot *snapshot);

/* Sets `*found` to whether the file has a table of that name. A SQL view does not count. */
sqecs_status sqe_snapshot_has(sqe_snapshot *snapshot, const char *table, bool *found);

/* Calls `take` for each row, in the order of the table's key. A missing table counts as empty. The
 * error message names the table. */
sqecs_status sqe_snapshot_read(sqe_snapshot *snapshot, const sqe_table_query *query);

/* Registers the SQL function that sqe_snapshot_read uses. Call it before the first read. */
sqecs_status sqe_snapshot_attach_reader(sqe_snapshot *snapshot);

/* Whether the table that is being read has the leading column at `position`. */
bool sqe_snapshot_has_leading(const sqe_snapshot *snapshot, size_t position);

#endif
