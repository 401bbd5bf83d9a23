/* Splitting a selection of slots into runs. Here a run is a sequence of selected rows that is
 * contiguous in each of several pages at once, so that a callback can work on it in place. */
#ifndef SQE_RUNS_H
#define SQE_RUNS_H

#include "store/page.h"

/* What can separate two selected rows, in any of the pages added so far. Start with a zeroed
 * struct. */
typedef struct sqe_run_breaks {
    sqe_mask places;     /* the slots that take up room */
    uint32_t group_gaps; /* a bit for each group that has spare room before it */
} sqe_run_breaks;

SQE_INLINE void sqe_run_breaks_add(sqe_run_breaks *breaks, const sqe_page *page)
{
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++)
        breaks->places.group[g] |= sqe_page_places(page, g);
    for (uint32_t g = 1; !page->packed && g < SQE_PAGE_GROUPS; g++)
        if (page->start[g] != page->start[g - 1] + sqe_popcount(sqe_page_places(page, g - 1)))
            breaks->group_gaps |= 1U << g;
}

/* Finds the selected slots that start a run: the first, and each that comes after an unselected row
 * or after spare room. */
SQE_INLINE void sqe_run_starts(const sqe_run_breaks *breaks, const sqe_mask *selected,
                               sqe_mask *starts)
{
    /* The addition does the search. `unselected` has a block of ones between two selected slots.
     * Adding the bit of any row in that block overflows it, and carries into the next selected
     * slot. */
    uint64_t carry = 1;
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
        uint64_t unselected = ~selected->group[g];
        uint64_t sum = unselected + (breaks->places.group[g] & unselected);
        uint64_t carried = sum + (carry | ((breaks->group_gaps >> g) & 1));
        carry = sum < unselected || carried < sum;
        starts->group[g] = carried & ~unselected;
    }
}

#endif
