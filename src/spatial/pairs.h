/* Putting overlaps in an order that does not show how they were found. */
#ifndef SQE_PAIRS_H
#define SQE_PAIRS_H

#include "spatial/spatial.h"

/* Writes `count` pairs to `sorted`, in order of a's slot and then b's, and spoils `pairs`. */
sqecs_status sqe_sort_pairs(sqe_memory *memory, sqecs_overlap *pairs, size_t count,
                            sqecs_overlap *sorted);

#endif
