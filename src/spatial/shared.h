/* Searching from parallel callbacks. Nothing may write an index's positions or radii meanwhile,
 * unless it was frozen before the callbacks began.
 *
 * The first search of an index catches it up and freezes it. Its grid and its trees are each built
 * by the first search that needs them. These steps hold the job's lock, and a structure is not read
 * until it is complete. All other searches only read, and take no lock. */
#ifndef SQE_SHARED_H
#define SQE_SHARED_H

#include "spatial/spatial.h"

/* The indexes that parallel callbacks have frozen. All zeros is none. */
typedef struct sqe_shared_indexes {
    struct sqe_spatial *first;
} sqe_shared_indexes;

typedef struct sqe_parallel_searcher {
    sqecs_world *world;
    sqecs_world *guest; /* decides which members are visible, and gets the message of a failure */
    sqe_shared_indexes *shared;
} sqe_parallel_searcher;

/* Like sqe_spatial_find and sqe_spatial_overlaps. Overlaps are found by one thread at a time. Free
 * the results under the job's lock. */
sqecs_status sqe_spatial_find_in_parallel(sqe_parallel_searcher searcher, sqe_component *index,
                                          const sqe_search *search, sqe_search_results *results);
sqecs_status sqe_spatial_overlaps_in_parallel(sqe_parallel_searcher searcher, sqe_component *index,
                                              sqe_component *other, sqe_overlaps *found);

/* Thaws the indexes. Call it once no parallel callback is running. */
void sqe_shared_indexes_release(sqe_shared_indexes *shared);

#endif
