/* One table of a view, as a stream of rows in the order of their keys. Comparing two views merges
 * two such streams. */
#ifndef SQE_ROW_STREAM_H
#define SQE_ROW_STREAM_H

#include "history/view.h"
#include "world/difference.h"
#include "world/primary_key.h"

typedef struct sqe_row_stream {
    const sqecs_view *view;
    const sqe_view_section *section; /* NULL if the view lacks the table */
    /* The other stream. Pages that both have are skipped, if their rows have the same keys. */
    const struct sqe_row_stream *other;
    /* Opening sets these from the section. `table` is NULL for ecs_entities. */
    const sqe_component *table;
    const sqe_layout *layout;
    sqe_row_walk walk;
    SQE_ARRAY(sqe_sorted_row) sorted; /* the rows of a relation that has a key */
    size_t position;                  /* how many rows have been read */

    /* The current row, which is NULL after the last. */
    const void *row;
    uint32_t index;
    sqe_entity_row entity_row;
    /* What identifies the row: a relation's key or position, a cell's coordinates with the last
     * axis first, or else the index. */
    sqe_value key[SQECS_MAX_KEY_FIELDS];
    size_t key_count;
} sqe_row_stream;

/* Moves to the first row. Both streams must have their `view`, `section` and `other`, and otherwise
 * be zeroed. Close the stream even after a failure. */
sqecs_status sqe_row_stream_open(sqe_row_stream *stream);
void sqe_row_stream_next(sqe_row_stream *stream);
void sqe_row_stream_close(sqe_row_stream *stream);

#endif
