/* What saves change tracking from hashing every row of a page that was written. A tracker remembers
 * each page as it was when its stamps were last brought up to date. The next write then copies the
 * page, and only the rows that differ from the copy can have changed. */
#ifndef SQE_TRACKER_H
#define SQE_TRACKER_H

#include "world/component.h"

struct sqe_tracker {
    sqe_watch watch; /* on the component's rows and stamps; must come first */
    sqe_component *component;
    uint64_t caught_up;   /* the store's clock when the stamps were last brought up to date */
    sqe_table remembered; /* derived: by page number, the pages of rows and of generations */
};

/* Gives a new component its tracker. */
sqecs_status sqe_tracker_create(sqecs_world *world, sqe_component *component);

/* Call it before the component's tables are freed. Ignores NULL. */
void sqe_tracker_free(sqecs_world *world, sqe_tracker *tracker);

/* Returns the slots of a page whose stamp may be out of date. */
sqe_mask sqe_tracker_suspects(const sqecs_world *world, const sqe_tracker *tracker,
                              uint32_t page_number);

/* Call once the page's stamps are up to date. */
sqecs_status sqe_tracker_remember(sqecs_world *world, sqe_tracker *tracker, uint32_t page_number);

/* Saves comparing two pages: `page` is about to replace one of the component's, from which it
 * differs at most in the rows of `slots`. It is shared afterwards, so advance the clock once it is
 * in place. */
void sqe_tracker_note_update(sqe_tracker *tracker, uint32_t page_number, sqe_page *page,
                             const sqe_mask *slots);

#endif
