/* Where a table's rows are, as one flat array. A pass that looks up many keys makes one, and then
 * finds each row in half the steps. */
#ifndef SQE_ROW_MAP_H
#define SQE_ROW_MAP_H

#include "native/kernels/operations.h"

/* For one group of slots. */
typedef struct sqe_row_map_entry {
    uint64_t present, places;
    uintptr_t offset; /* from SQE_MISSING_ROW, of where a row before its first would be */
} sqe_row_map_entry;

/* An instruction's state, so a prelude, whose batch is one row, has none. */
typedef struct sqe_row_map {
    const sqe_row_map_entry *entries; /* NULL until it is made */
    uint32_t end;                     /* an index past all rows, which has an entry too */
    size_t keys;                      /* that were looked up so far */
} sqe_row_map;

/* Counts the batch's keys, and makes the map once that pays. False if the pass is to end. */
bool sqe_row_map_note_keys(sqe_row_map *map, const sqe_table *table, const sqe_batch *batch);

#endif
