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

/* The indices from `first` up to, but not including, `end`. Some may have no row. */
typedef struct sqe_range {
    uint64_t first, end;
} sqe_range;

/* Appends an event. `row` is NULL for the defaults. `index` receives its index, and may be NULL. */
sqecs_status sqe_event_emit(sqecs_world *world, sqe_component *event, const void *row,
                            uint32_t *index);

/* Returns the events that the running system has not seen, or all stored events outside a
 * system. */
sqe_range sqe_events_visible(const sqecs_world *world, const sqe_component *event);

/* Removes the event at `index`. It is not an error if there is none. */
sqecs_status sqe_event_remove(sqecs_world *world, sqe_component *event, uint32_t index);

/* Drops the events made before the run `run`. */
sqecs_status sqe_events_drop_before(sqecs_world *world, sqe_component *event, int64_t run);

/* Frees the directory leaves that a queue no longer uses. They pile up if it is never empty, as its
 * indices then keep rising. Worth calling when `event->rows.has_empty_leaf` is set. */
sqecs_status sqe_events_prune(sqecs_world *world, sqe_component *event);

/* Whether any queue may hold an event from the runs `since` up to, but not including, `until`. The
 * answer must depend only on the state, so a transient queue always counts as if it did. */
bool sqe_events_kept_between(const sqecs_world *world, int64_t since, int64_t until);

#endif
