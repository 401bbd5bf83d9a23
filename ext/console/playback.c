#include "console/playback.h"

#include "base/stopwatch.h"
#include "history/history.h"
#include "world/settings.h"
#include "world/trace.h"

#include <inttypes.h>
#include <time.h>

/* A browser lets a page that is long hidden ask only once a minute. */
#define SECONDS_UNTIL_PAGE_IS_GONE 90.0
/* Recording may take this share of all the time, and this of the game's spare time. */
#define RECORDING_SHARE 0.02
#define RECORDING_SHARE_OF_SPARE 0.33
/* A busy game waits too, when other programs take its processor. Only what it waits beyond this
 * share is spare. */
#define INVOLUNTARY_IDLE_SHARE 0.25
#define SECONDS_OF_IDLE_AVERAGE 0.5
/* Frames that come faster than this would notice the bookkeeping. */
#define SHORT_FRAME_SECONDS 1e-3
#define MAX_CREDIT_SECONDS 0.005
/* What it costs a game to write to fresh memory, as it must once a checkpoint keeps the old. */
#define SECONDS_PER_KEPT_BYTE 8e-10
#define MAX_RECENT_BYTES ((size_t)128 << 20)

typedef struct recent_name {
    char text[sizeof SQE_RECENT_PREFIX + 20];
} recent_name;

static recent_name name_of_recent(int64_t tick)
{
    recent_name name;
    sqlite3_snprintf(sizeof name.text, name.text, SQE_RECENT_PREFIX "%lld", (long long)tick);
    return name;
}

/* The page or the game may have forgotten the checkpoints already. */
static void forget_recent(sqe_playback *playback, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        (void)sqe_forget(playback->world, name_of_recent(playback->recent[i].tick).text);
    memmove(&playback->recent[first], &playback->recent[end],
            (playback->recent_count - end) * sizeof *playback->recent);
    playback->recent_count -= end - first;
}

void sqe_playback_forget(sqe_playback *playback)
{
    forget_recent(playback, 0, playback->recent_count);
}

/* Returns how many of the recent ticks are not after `tick`. */
static size_t count_recent_up_to(const sqe_playback *playback, int64_t tick)
{
    size_t count = playback->recent_count;
    while (count > 0 && playback->recent[count - 1].tick > tick)
        count--;
    return count;
}

static bool is_in_the_past(const sqe_playback *playback)
{
    return count_recent_up_to(playback, playback->tick) < playback->recent_count;
}

/* ---- Recording ---- */

static size_t bytes_written_since(const sqecs_world *world, uint64_t stamp)
{
    size_t bytes = 0;
    for (const sqe_table *table = world->store.tables; table; table = table->next)
        if (table->journalled && table->stamp >= stamp)
            SQE_EACH_CHANGED_PAGE (number, table, stamp)
                bytes += sizeof(sqe_mask) +
                         (size_t)sqe_mask_count(sqe_table_mask(table, number)) * table->row_size;
    return bytes;
}

static void weigh_newest_recent(sqe_playback *playback)
{
    if (!playback->stamp || !playback->recent_count)
        return;
    sqe_recent_tick *newest = &playback->recent[playback->recent_count - 1];
    size_t bytes = bytes_written_since(playback->world, playback->stamp);
    playback->credit -= ((double)bytes - (double)newest->bytes) * SECONDS_PER_KEPT_BYTE;
    newest->bytes = bytes;
}

/* Under max_bytes, the recent ticks leave most of the room to the game. The newest always stays. */
static void make_room_for_recent(sqe_playback *playback)
{
    size_t max_bytes = playback->world->memory.max_bytes;
    size_t room = max_bytes ? SQE_MIN(max_bytes / 8, MAX_RECENT_BYTES) : MAX_RECENT_BYTES;
    size_t most = SQE_MIN(playback->recent_count, SQE_MAX_RECENT_TICKS - 1);
    size_t kept = 0;
    for (size_t bytes = 0; kept < most; kept++) {
        bytes += playback->recent[playback->recent_count - 1 - kept].bytes;
        if (kept > 0 && bytes > room)
            break;
    }
    forget_recent(playback, 0, playback->recent_count - kept);
}

static sqecs_status record_current_tick(sqe_playback *playback)
{
    size_t earlier = count_recent_up_to(playback, playback->tick - 1);
    forget_recent(playback, earlier, playback->recent_count);
    make_room_for_recent(playback);
    SQE_TRY(sqe_checkpoint(playback->world, name_of_recent(playback->tick).text));
    playback->recent[playback->recent_count++] = (sqe_recent_tick){playback->tick, 0};
    playback->stamp = playback->world->store.clock;
    return SQECS_OK;
}

static void erase_abandoned_trace(const sqe_playback *playback)
{
    sqe_table *changes = &playback->world->trace->changes;
    SQE_EACH_ROW (index, changes)
        if (index < playback->trace_end &&
            sqe_traced_change_read(sqe_table_row(changes, (uint32_t)index)).tick > playback->tick)
            (void)sqe_table_erase(changes, (uint32_t)index);
}

/* A game that goes on from the past, or rewinds itself, abandons the ticks that came after. */
static void follow_world_tick(sqe_playback *playback)
{
    int64_t tick = sqecs_world_tick(playback->world);
    if (tick == playback->tick)
        return;
    if (is_in_the_past(playback))
        erase_abandoned_trace(playback);
    else
        weigh_newest_recent(playback);
    forget_recent(playback, count_recent_up_to(playback, SQE_MIN(playback->tick, tick - 1)),
                  playback->recent_count);
    playback->tick = tick;
}

static bool is_present_recorded(const sqe_playback *playback)
{
    return playback->recent_count &&
           playback->recent[playback->recent_count - 1].tick >= playback->tick;
}

void sqe_playback_record_present(sqe_playback *playback)
{
    follow_world_tick(playback);
    if (!is_present_recorded(playback) && record_current_tick(playback) != SQECS_OK)
        sqe_playback_forget(playback);
}

double sqe_playback_spare_share(const sqe_playback *playback)
{
    return SQE_MAX(playback->idle_share - INVOLUNTARY_IDLE_SHARE, 0);
}

/* WebAssembly has no clock of processor time, and then none of the time counts as idle. */
static void earn_credit(sqe_playback *playback, double now)
{
    clock_t used = clock();
    double work = used == (clock_t)-1 ? now : (double)used / CLOCKS_PER_SEC;
    double passed = now - playback->credited_time;
    double idle = SQE_MAX(passed - (work - playback->credited_work), 0);
    if (playback->credited_time > 0)
        playback->idle_share = (playback->idle_share * SECONDS_OF_IDLE_AVERAGE + idle) /
                               (SECONDS_OF_IDLE_AVERAGE + passed);
    playback->credit +=
        passed * (RECORDING_SHARE + sqe_playback_spare_share(playback) * RECORDING_SHARE_OF_SPARE);
    playback->credit = SQE_MIN(playback->credit, MAX_CREDIT_SECONDS);
    playback->credited_time = now;
    playback->credited_work = work;
}

static void record_if_affordable(sqe_playback *playback, double now)
{
    bool is_wanted = playback->is_paused || playback->records_all;
    if (!is_wanted && now < playback->credited_time + SHORT_FRAME_SECONDS)
        return;
    earn_credit(playback, now);
    follow_world_tick(playback);
    if (is_wanted)
        playback->credit = MAX_CREDIT_SECONDS;
    if (playback->credit <= 0 || is_present_recorded(playback))
        return;
    double start = sqe_stopwatch();
    sqe_playback_record_present(playback);
    playback->credit -= sqe_stopwatch() - start;
}

void sqe_playback_record(sqe_playback *playback, double now)
{
    bool has_page =
        playback->last_request > 0 && now < playback->last_request + SECONDS_UNTIL_PAGE_IS_GONE;
    playback->world->settings->times_every_run =
        has_page && now > playback->last_frame + SHORT_FRAME_SECONDS;
    playback->last_frame = now;
    if (has_page || playback->is_paused)
        record_if_affordable(playback, now);
    else if (playback->recent_count)
        sqe_playback_forget(playback);
}

/* ---- Pausing and travelling ---- */

bool sqe_playback_admits_frame(sqe_playback *playback)
{
    bool has_step = playback->steps > 0;
    playback->steps -= has_step;
    return has_step || !playback->is_paused;
}

void sqe_playback_pause(sqe_playback *playback, const char *reason)
{
    playback->is_paused = true;
    playback->steps = 0;
    sqe_error_set(&playback->reason, "%s", reason ? reason : "");
}

static sqecs_status rewind_without_tracing(sqe_playback *playback, int64_t tick)
{
    sqecs_world *world = playback->world;
    sqe_table *changes = &world->trace->changes;
    SQE_TRY(sqe_trace_catch_up(world));
    playback->trace_end = sqe_table_end(changes);
    SQE_TRY(sqe_rewind(world, name_of_recent(tick).text));
    SQE_TRY(sqe_trace_catch_up(world));
    while (sqe_table_end(changes) > playback->trace_end)
        SQE_TRY(sqe_table_erase(changes, (uint32_t)(sqe_table_end(changes) - 1)));
    return SQECS_OK;
}

/* The present is recorded anew before it is left, so that it keeps what was edited in it. */
sqecs_status sqe_playback_travel(sqe_playback *playback, int64_t tick)
{
    follow_world_tick(playback);
    if (!is_in_the_past(playback))
        SQE_TRY(record_current_tick(playback));
    size_t count = count_recent_up_to(playback, tick);
    if (!count)
        return SQE_REFUSE(playback->world, SQECS_NOT_FOUND,
                          "tick %" PRId64 " is no longer kept: the oldest is %" PRId64, tick,
                          playback->recent[0].tick);
    SQE_TRY(rewind_without_tracing(playback, playback->recent[count - 1].tick));
    playback->tick = playback->recent[count - 1].tick;
    playback->stamp = 0;
    sqe_playback_pause(playback, NULL);
    return SQECS_OK;
}
