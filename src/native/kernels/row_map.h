/* A row map is a flat array that says where a table's rows are. A pass that looks up many keys
 * builds one, and then finds each row in half the steps that the radix tree takes. */
#ifndef SQE_ROW_MAP_H
#define SQE_ROW_MAP_H

#include "native/kernels/operations.h"

/* The entry for one group of slots. `present` and `places` are as in sqe_page_group. */
typedef struct sqe_row_map_entry {
    uint64_t present, places;
    uintptr_t offset; /* the address one row before the group's first, minus SQE_MISSING_ROW */
} sqe_row_map_entry;

/* The map is the state of a FIND instruction. A prelude has no states, but its batch of one row
 * never uses a map. */
typedef struct sqe_row_map {
    const sqe_row_map_entry *entries; /* NULL until the map is built */
    uint32_t end;                     /* an entity index past all rows, which has an empty entry */
    size_t keys;                      /* how many keys were looked up so far */
} sqe_row_map;

/* Counts the batch's keys, and builds the map once there have been enough to pay for it. Returns
 * false if the pass must end. */
bool sqe_row_map_note_keys(sqe_row_map *map, const sqe_table *table, const sqe_batch *batch);

#endif
