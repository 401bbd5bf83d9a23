/* Choosing the rows of a join on the index: those that every required table has, and no excluded
 * one. Queries from C and the native executor's scans both choose their pages and slots this way.
 */
#ifndef SQE_JOIN_H
#define SQE_JOIN_H

#include "store/table.h"

typedef struct sqe_join {
    const sqe_table *const *required; /* at least one */
    const sqe_table *const *excluded;
    size_t required_count, excluded_count;
} sqe_join;

/* The required table with the fewest rows. Only its pages can hold a match. */
SQE_INLINE const sqe_table *sqe_join_driver(const sqe_join *join)
{
    const sqe_table *smallest = join->required[0];
    for (size_t i = 1; i < join->required_count; i++)
        if (join->required[i]->count < smallest->count)
            smallest = join->required[i];
    return smallest;
}

/* Keeps those of a page's `slots` that match. `known` is a required table that is known to have
 * them all, or NULL. Returns false, with `slots` unfinished, if a required table lacks the page. */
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
