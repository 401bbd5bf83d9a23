/* Sorting overlaps, so that their order doesn't depend on how they were found. */
#ifndef SQE_PAIRS_H
#define SQE_PAIRS_H

#include "spatial/spatial.h"

/* Writes `count` pairs to `sorted`, in order of a's slot and then b's. Uses `pairs` as scratch. */
sqecs_status sqe_sort_pairs(sqe_memory *memory, sqecs_overlap *pairs, size_t count,
                            sqecs_overlap *sorted);

#endif
