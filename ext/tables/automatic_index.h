/* A hash index on the fields that a plan compares for equality, as SQLite builds none for a virtual
 * table. It is built once searching without it has cost as much as building it would, and lasts
 * while the table has a cursor, or for good if all its fields are INDEXED. It is in SQLite's
 * memory.
 *
 * It may give too many rows, as SQLite checks the terms again, but never too few. */
#ifndef SQE_AUTOMATIC_INDEX_H
#define SQE_AUTOMATIC_INDEX_H

#include "tables/filter.h"

typedef struct sqe_hash_chains sqe_hash_chains;

/* The rows that one search found in an index, in order of index. All zeros is none. */
typedef struct sqe_matches {
    sqe_hash_chains *chains; /* held */
    uint32_t hash;
    uint32_t next; /* entry, plus 1 */
} sqe_matches;

/* The table's index for these equalities, not built at first. NULL if there is no memory for it. */
sqe_automatic_index *sqe_automatic_index_for(sqe_sql_table *table,
                                             const sqe_equalities *equalities);

/* Notes the cost of a search that went without the index, in rows that building it would hash. */
void sqe_automatic_index_note_cost(sqe_automatic_index *index, uint64_t cost);

/* Starts a search for a statement of that horizon. False if the index is not worth building yet. */
bool sqe_automatic_index_search(sqe_automatic_index *index, const sqe_sql_table *table,
                                uint64_t horizon, uint32_t hash, sqe_matches *matches);

/* SQE_NO_INDEX after the last. The row may have gone since. */
uint64_t sqe_matches_next(sqe_matches *matches);
void sqe_matches_release(sqe_matches *matches);

/* For a table with no cursor: frees those that are not to last, or all. */
void sqe_automatic_indexes_trim(sqe_sql_table *table);
void sqe_automatic_indexes_free(sqe_sql_table *table);

#endif
