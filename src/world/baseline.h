/* What must be known of a consistent world, to check it again after its tables were written
 * directly, as by a diff. */
#ifndef SQE_BASELINE_H
#define SQE_BASELINE_H

#include "store/version.h"
#include "world/counters.h"
#include "world/entity.h"

typedef struct sqe_baseline {
    uint64_t stamp; /* every later change has this stamp or a later one */
    int64_t run;
    sqe_version alive, generations;
} sqe_baseline;

/* Release the baseline even after a failure. */
static inline sqecs_status sqe_baseline_capture(sqecs_world *world, sqe_baseline *baseline)
{
    *baseline = (sqe_baseline){sqe_store_now(&world->store), sqe_counters_of(world)->run, {0}, {0}};
    SQE_TRY(sqe_version_capture(&baseline->alive, &world->entities->alive));
    return sqe_version_capture(&baseline->generations, &world->entities->generations);
}

static inline void sqe_baseline_release(sqe_baseline *baseline)
{
    sqe_version_release(&baseline->alive);
    sqe_version_release(&baseline->generations);
}

#endif
