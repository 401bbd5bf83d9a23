/* A hash index on the fields that a plan compares for equality. SQLite builds such automatic
 * indexes for ordinary tables, but not for virtual ones.
 *
 * Take a join on `b.team = a.team`. The first searches of `b` are scans, and each adds its cost to
 * the index's credit. Once the credit covers hashing every row, the index is built, in SQLite's
 * memory. It lasts until the table's last cursor closes, or longer if all its fields are INDEXED.
 *
 * A search may return too many rows, as SQLite checks the terms again, but never too few. */
#ifndef SQE_AUTOMATIC_INDEX_H
#define SQE_AUTOMATIC_INDEX_H

#include "tables/filter.h"

typedef struct sqe_hash_chains sqe_hash_chains;

/* An iterator over the rows that one search finds, in order of row index. All zeros means empty. */
typedef struct sqe_matches {
    sqe_hash_chains *chains; /* a counted reference */
    uint32_t hash;
    uint32_t next; /* the next entry to examine, plus 1; 0 at the end */
} sqe_matches;

/* Returns the table's index on these columns, adding an unbuilt one if there is none. Returns NULL
 * instead of adding one if the table is too small, or if out of memory. */
sqe_automatic_index *sqe_automatic_index_for(sqe_sql_table *table,
                                             const sqe_equalities *equalities);

/* Adds the cost of a search without the index to its credit. The unit is hashing one row. */
void sqe_automatic_index_note_cost(sqe_automatic_index *index, uint64_t cost);

/* Starts a search for a scan with that horizon, building the index if it has enough credit. Returns
 * false if the caller must search without the index. */
bool sqe_automatic_index_search(sqe_automatic_index *index, const sqe_sql_table *table,
                                uint64_t horizon, uint32_t hash, sqe_matches *matches);

/* Returns the index of the next row, or SQE_NO_INDEX after the last. The row may have been removed
 * since the index was built. */
uint64_t sqe_matches_next(sqe_matches *matches);
void sqe_matches_release(sqe_matches *matches);

/* Call these only while the table has no cursor. Trimming keeps a few indexes whose fields are all
 * INDEXED, and frees the rest. */
void sqe_automatic_indexes_trim(sqe_sql_table *table);
void sqe_automatic_indexes_free(sqe_sql_table *table);

#endif
