/* The cursor that reads a table. It keeps a row index rather than a pointer, so rows may be added,
 * moved or removed while it is open. */
#ifndef SQE_CURSOR_H
#define SQE_CURSOR_H

#include "tables/automatic_index.h"
#include "tables/filter.h"
#include "world/primary_key.h"

typedef struct sqe_sql_cursor {
    sqlite3_vtab_cursor base;
    sqe_sql_table *table;
    uint64_t horizon;
    uint64_t index; /* the current row, or SQE_NO_INDEX at the end */
    sqecs_entity entity;
    uint64_t end;
    bool is_lookup; /* the rows come from `found` rather than from a scan */
    size_t next_found;
    sqe_indices found;
    sqe_filters filters;
    sqe_matches matches; /* if `matches.chains` is set, the rows come from this iterator */
    /* The automatic index that this search couldn't use yet, or NULL. It is credited the cost. */
    sqe_automatic_index *pending_index;
    uint64_t rows_scanned, rows_visited; /* the cost of this search so far */

    /* A scan of a relation that has a key takes the rows of `order` from position `next_ordered` up
     * to `end_ordered`. The cursor holds that list, so a row that takes the index of a removed one
     * is met in that one's place. */
    sqe_key_order *order;
    size_t next_ordered, end_ordered;
    bool backwards;
    /* The current row's rowid, if the relation has a key. The statement may remove the row before
     * it asks, and an integer key could then no longer be read. */
    int64_t rowid;

    /* A scan of a grid is within a stretch of consecutive cells that ends at `end_of_cells`. */
    uint64_t end_of_cells;
    bool written_cells_only; /* the defaults don't match */
} sqe_sql_cursor;

/* ---- cursor_keys.c ---- */

/* Finds the row of a relation whose key is `arguments`, or the cell of a grid that has those
 * coordinates. `*index` is SQE_NO_INDEX if there is none. Clears `*is_exact` if other rows may
 * equal the arguments too. */
sqecs_status sqe_find_by_address(const sqe_sql_table *table, sqlite3_value **arguments,
                                 uint64_t *index, bool *is_exact);

/* Whether the filters leave only one value for the first field of a relation's key. */
bool sqe_cursor_fixes_key_prefix(const sqe_sql_cursor *cursor);

/* Start a scan of a relation that has a key, and move to its next row. */
sqecs_status sqe_ordered_scan_start(sqe_sql_cursor *cursor);
void sqe_ordered_scan_next(sqe_sql_cursor *cursor);

/* Moves a scan of a grid to the first cell at or after `index` that the filters keep. */
void sqe_cell_scan_from(sqe_sql_cursor *cursor, uint64_t index);

#endif
