/* What lower layers need to know about the running system: its name, its time step, and which
 * changes and events it has yet to see. The scheduler fills this in. */
#ifndef SQE_RUNNING_H
#define SQE_RUNNING_H

#include "world/world.h"

/* How long a system's last run took, which decides whether waking threads is worthwhile. */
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
    int64_t step; /* how many times the system has already run in this tick */
    double dt;
    double time;
    int64_t since, until; /* the runs whose changes the system sees, `until` excluded */
    int64_t events_since; /* the first run whose events the system sees */
    uint64_t since_stamp; /* the store's clock at the run `since`, or 0 */
} sqe_running;

#endif
