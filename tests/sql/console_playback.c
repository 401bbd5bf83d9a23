/* Pausing, stepping, and travelling through recent ticks. */
#include "base/stopwatch.h"
#include "console.h"

CONSOLE_SUITE(console_playback);

/* The time as the playback is told it. */
static double seconds_ahead;

/* Plays as a game does, with frames of a second, in which recording is always affordable. */
static void play_frames(int count)
{
    for (; count > 0; count--) {
        page.console.playback.last_request += page.console.playback.last_request > 0;
        sqe_playback_record(&page.console.playback, sqe_stopwatch() + ++seconds_ahead);
        if (sqe_playback_admits_frame(&page.console.playback))
            assert_ok(page.world, sqecs_tick(page.world, 1, 1));
    }
}

#define STATE "SELECT tick, hp, paused, oldest, newest FROM ecs_world, health, ecs_playback"

Test(console_playback, nothing_is_recorded_without_a_page)
{
    play_frames(5);
    expect_rows(page.db, "0", "SELECT count(*) FROM ecs_checkpoints");
    page_rows("SELECT 1");
    play_frames(3);
    expect_rows(page.db, "5,6,7", "SELECT group_concat(tick) FROM ecs_checkpoints");
    seconds_ahead += 1000;
    play_frames(1);
    expect_rows(page.db, "0", "SELECT count(*) FROM ecs_checkpoints");
}

Test(console_playback, a_paused_game_runs_only_its_steps)
{
    page_rows("SELECT ecs_pause()");
    play_frames(3);
    page_rows("SELECT ecs_step(), ecs_step(2)");
    play_frames(9);
    expect_page_rows("[[3,97,1,0,3]]", STATE);
    page_rows("SELECT ecs_pause(0)");
    play_frames(2);
    sqe_playback_pause(&page.console.playback, "a breakpoint");
    play_frames(2);
    expect_page_rows("[[5,\"a breakpoint\"]]", "SELECT tick, reason FROM ecs_world, ecs_playback");
    expect_page_refused("count must be", "SELECT ecs_step(-1)");
    expect_failure(page.db, "no such function", "SELECT ecs_pause()");
}

Test(console_playback, a_journey_keeps_the_present_and_leaves_no_trace)
{
    page_rows("SELECT ecs_watch(1)");
    play_frames(10);
    page_rows("SELECT ecs_pause(); UPDATE health SET hp = 500; SELECT ecs_travel(4)");
    play_frames(2);
    expect_page_rows("[[4,96,1,0,10]]", STATE);
    expect_page_rows("[[96,500]]",
                     "SELECT old, new FROM ecs_differences('ecs_recent 4', 'ecs_recent 10')");
    expect_page_rows("[[10,500,1,0,10]]", "SELECT ecs_travel(99);" STATE);
    expect_page_rows("[[11]]", "SELECT count(*) FROM ecs_trace");
    expect_page_refused("tick -1 is no longer kept", "SELECT ecs_travel(-1)");
}

Test(console_playback, going_on_from_the_past_drops_what_came_after)
{
    page_rows("SELECT ecs_watch(1)");
    play_frames(10);
    page_rows("SELECT ecs_travel(2); UPDATE health SET hp = 10; SELECT ecs_step()");
    play_frames(2);
    expect_page_rows("[[3,9,1,0,3]]", STATE);
    expect_page_rows("[[1,99],[2,98],[2,10],[3,9]]", "SELECT tick, new FROM ecs_trace");
}

Test(console_playback, only_the_last_ticks_are_kept)
{
    run_sql(page.db, "SELECT ecs_config('sync', 'manual'), ecs_checkpoint('own')");
    page_rows("SELECT 1");
    play_frames(700);
    expect_page_rows("[[101,-1,1,101,700]]", "SELECT ecs_travel(101);" STATE);
    sqe_playback_forget(&page.console.playback);
    expect_rows(page.db, "own", "SELECT name FROM ecs_checkpoints");
}

/* Plays with frames of a tenth of a millisecond. */
static void play_busy_frames(int count)
{
    for (; count > 0; count--) {
        seconds_ahead += 1e-4;
        sqe_playback_record(&page.console.playback,
                            page.console.playback.last_request + seconds_ahead);
        assert_ok(page.world, sqecs_tick(page.world, 1, 1));
    }
}

Test(console_playback, ticks_are_left_out_when_recording_is_too_costly)
{
    run_sql(page.db, "SELECT ecs_config('sync', 'manual'), ecs_exec('INSERT INTO health "
                     "SELECT ecs_spawn(), 0 FROM generate_series(1, 50000)')");
    page_rows("SELECT 1");
    play_busy_frames(100);
    size_t recorded = page.console.playback.recent_count;
    cr_expect(recorded > 0 && recorded < 50, "%zu ticks", recorded);
    page_rows("SELECT ecs_record_all(1)");
    play_busy_frames(100);
    cr_expect_eq(page.console.playback.recent_count, recorded + 100);
}
