/* Joining tables on the entity index: a slot matches if every required table has a row there and no
 * excluded table does. C queries and the native executor's scans both use this. */
#ifndef SQE_JOIN_H
#define SQE_JOIN_H

#include "store/table.h"

typedef struct sqe_join {
    const sqe_table *const *required; /* at least one */
    const sqe_table *const *excluded;
    size_t required_count, excluded_count;
} sqe_join;

/* Returns the required table with the fewest rows. A scan need only visit that table's pages. */
SQE_INLINE const sqe_table *sqe_join_driver(const sqe_join *join)
{
    const sqe_table *smallest = join->required[0];
    for (size_t i = 1; i < join->required_count; i++)
        if (join->required[i]->count < smallest->count)
            smallest = join->required[i];
    return smallest;
}

/* Removes from a page's `slots` those that don't match. `known` is a required table that is known
 * to have them all, or NULL. Returns false if a required table lacks the page: nothing matches
 * then, and `slots` is meaningless. */
SQE_INLINE bool sqe_join_filter(const sqe_join *join, uint32_t page_number, const sqe_table *known,
                                sqe_mask *slots)
{
    for (size_t i = 0; i < join->required_count; i++) {
        if (join->required[i] == known)
            continue;
        const sqe_page *page = sqe_table_page(join->required[i], page_number);
        if (!page)
            return false;
        sqe_mask_intersect(slots, &page->mask);
    }
    for (size_t i = 0; i < join->excluded_count; i++) {
        const sqe_page *page = sqe_table_page(join->excluded[i], page_number);
        if (page)
            sqe_mask_subtract(slots, &page->mask);
    }
    return true;
}

#endif
