/* Event queues. Each event carries the run that made it, and a system remembers the run in which it
 * last started, so no queue needs a cursor for each reader. */
#ifndef SQE_EVENTS_H
#define SQE_EVENTS_H

#include "world/component.h"

typedef struct sqe_event_stamp {
    int64_t tick;
    int64_t run;
} sqe_event_stamp;

extern const sqe_layout sqe_event_stamp_layout;

/* Indices from `first` up to `end`, not all of which need have a row. */
typedef struct sqe_range {
    uint64_t first, end;
} sqe_range;

/* `row` is NULL for the defaults, and `index` may be NULL. */
sqecs_status sqe_event_emit(sqecs_world *world, sqe_component *event, const void *row,
                            uint32_t *index);

/* What the running system has not seen, or outside a system all that is kept. */
sqe_range sqe_events_visible(const sqecs_world *world, const sqe_component *event);

/* No error if there is no such event. */
sqecs_status sqe_event_remove(sqecs_world *world, sqe_component *event, uint32_t index);

/* Drops the events made before the run `run`. */
sqecs_status sqe_events_drop_before(sqecs_world *world, sqe_component *event, int64_t run);

/* Frees what a queue that is never empty leaves behind as its numbers rise. Worth calling when its
 * rows have `has_empty_leaf`. */
sqecs_status sqe_events_prune(sqecs_world *world, sqe_component *event);

/* Whether a queue may hold an event made from the run `since` up to `until`. The answer follows
 * from the state, so a transient queue always may. */
bool sqe_events_kept_between(const sqecs_world *world, int64_t since, int64_t until);

#endif
