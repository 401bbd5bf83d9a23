/* The world's tick, time and seed. They are stored as a table's only row, so that undo and saves
 * cover them. */
#ifndef SQE_COUNTERS_H
#define SQE_COUNTERS_H

#include "world/world.h"

#define SQE_TIME_UNITS_PER_SECOND 705600000

/* The limit on counts of ticks and runs, so that a count read from a file cannot overflow. */
#define SQE_MAX_COUNT (INT64_MAX / 2)

/* The row of the counter table. */
typedef struct sqe_counters {
    int64_t tick;
    int64_t time; /* in units of 1 / SQE_TIME_UNITS_PER_SECOND seconds */
    int64_t seed;
    /* Incremented when a tick or a system starts. Events and changes record the run that made
     * them. */
    int64_t run;
    int64_t tick_run;    /* `run` when the last tick began */
    uint64_t tick_stamp; /* the store's clock when the last tick began, or 0; never saved */
} sqe_counters;

typedef struct sqe_counter_table {
    sqe_table rows;
} sqe_counter_table;

sqecs_status sqe_counters_init(sqecs_world *world);
void sqe_counters_free(sqecs_world *world);

/* Sets every counter to 0. */
sqecs_status sqe_counters_reset(sqecs_world *world);

SQE_INLINE const sqe_counters *sqe_counters_of(const sqecs_world *world)
{
    return sqe_table_row(&world->counters->rows, 0);
}

/* Returns the counters for writing, or NULL on failure. */
SQE_INLINE sqe_counters *sqe_counters_edit(sqecs_world *world)
{
    return sqe_table_edit(&world->counters->rows, 0);
}

static inline double sqe_seconds(int64_t time_units)
{
    return (double)time_units / SQE_TIME_UNITS_PER_SECOND;
}

#endif
