/* Pausing and stepping a game, and travelling through its recent ticks. The game's own loop does
 * the ticking, and asks before each frame whether it may.
 *
 * While a page is open, recent ticks are kept as checkpoints. They cost the game time, so ticks are
 * left out once they take more than their share, unless the game is paused or the page wants all.
 */
#ifndef SQE_PLAYBACK_H
#define SQE_PLAYBACK_H

#include "registry/table_function.h"

#define SQE_RECENT_PREFIX "ecs_recent "

enum {
    SQE_MAX_RECENT_TICKS = 600
};

typedef struct sqe_recent_tick {
    int64_t tick;
    size_t bytes; /* of the pages that were written after it, which it alone keeps */
} sqe_recent_tick;

/* It starts as zeros, but for `world`. */
typedef struct sqe_playback {
    sqecs_world *world;
    bool is_paused;
    bool records_all;
    int64_t steps;       /* the frames that may yet pass while it is paused */
    sqe_error reason;    /* why the game paused itself; otherwise empty */
    double last_request; /* the stopwatch at the page's last request, or 0 */

    sqe_recent_tick recent[SQE_MAX_RECENT_TICKS]; /* oldest first */
    size_t recent_count;
    int64_t tick;       /* the world's tick, when last seen or travelled to */
    uint64_t stamp;     /* the store's clock when the newest was recorded, or 0 after a journey */
    uint64_t trace_end; /* the end of the trace at the last journey */
    double credit;      /* the seconds that recording may still take */
    /* The stopwatch, and the processor time of the process, when `credit` last grew. */
    double credited_time, credited_work;
    double idle_share; /* of the recent time, in which the process did not run */
    double last_frame; /* the stopwatch */
} sqe_playback;

/* Call both once a frame, between ticks. `now` is the stopwatch. The second returns whether the
 * game may tick in this frame. */
void sqe_playback_record(sqe_playback *playback, double now);
bool sqe_playback_admits_frame(sqe_playback *playback);

/* Returns the share of the time that the game has to spare, as when it waits for the screen. */
double sqe_playback_spare_share(const sqe_playback *playback);

/* `reason` may be NULL. */
void sqe_playback_pause(sqe_playback *playback, const char *reason);

/* Pauses, and rewinds to the latest recent tick that is not after `tick`. The trace leaves that
 * out. */
sqecs_status sqe_playback_travel(sqe_playback *playback, int64_t tick);

/* Adds the present to the recent ticks. If memory is short, it frees them instead. */
void sqe_playback_record_present(sqe_playback *playback);

/* Frees the recent ticks. */
void sqe_playback_forget(sqe_playback *playback);

/* ---- playback_sql.c ---- */

extern const sqe_function sqe_playback_functions[];
extern const sqe_table_function sqe_playback_tables[];

#endif
