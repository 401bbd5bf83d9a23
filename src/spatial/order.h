/* The order of a search's results: by distance, and then by id. */
#ifndef SQE_ORDER_H
#define SQE_ORDER_H

#include "spatial/hash_grid.h"

SQE_INLINE bool sqe_neighbour_precedes(sqecs_neighbour a, sqecs_neighbour b)
{
    return a.distance < b.distance || (a.distance == b.distance && a.entity < b.entity);
}

/* Inserts `item` among the first `count` items, which are sorted. */
SQE_INLINE void sqe_insert_neighbour(sqecs_neighbour *items, size_t count, sqecs_neighbour item)
{
    for (; count > 0 && sqe_neighbour_precedes(item, items[count - 1]); count--)
        items[count] = items[count - 1];
    items[count] = item;
}

/* For a heap that has the farthest neighbour first: sifts `item` down from `hole`. */
void sqe_sift_neighbour(sqecs_neighbour *heap, size_t count, size_t hole, sqecs_neighbour item);
void sqe_heapify_neighbours(sqecs_neighbour *items, size_t count);

void sqe_sort_neighbours(sqecs_neighbour *items, size_t count);

/* Writes the matches to `sorted`, which must have room for one more than their count. */
void sqe_sort_matches(sqe_grid_matches *matches, sqecs_neighbour *sorted);

#endif
