/* What the code under a system needs to know of it: its name, its time step, and which changes and
 * events it has yet to see. The scheduler sets this. */
#ifndef SQE_RUNNING_H
#define SQE_RUNNING_H

#include "world/world.h"

/* How long a system's last run took, which tells whether threads are worth waking. */
typedef enum sqe_duration {
    SQE_DURATION_UNKNOWN,
    SQE_DURATION_BRIEF,
    SQE_DURATION_LONG
} sqe_duration;

/* The system that is running, if `name` is not NULL. */
typedef struct sqe_running {
    const char *name;
    uint64_t name_hash;
    bool hides_disabled;
    sqe_duration last_duration;
    int64_t step; /* which of its runs within this tick, from 0 */
    double dt;
    double time;
    int64_t since, until; /* it sees the changes of these runs, `until` excluded */
    int64_t events_since; /* and the events from this run on */
    uint64_t since_stamp; /* the store's clock at `since`, or 0 */
} sqe_running;

#endif
