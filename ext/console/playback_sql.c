/* The SQL through which a page pauses, steps and travels. Only a console has it. */
#include "console/console.h"

static sqe_playback *playback_of(const sqecs_world *world)
{
    return &sqe_console_serving(world)->playback;
}

static sqecs_status call_pause(sqe_call *call)
{
    sqe_playback *playback = playback_of(call->world);
    int64_t flag = 1;
    if (call->count)
        SQE_TRY(sqe_integer_argument(call->world, call->arguments[0], "the flag", &flag));
    if (flag)
        sqe_playback_record_present(playback);
    sqe_playback_pause(playback, NULL);
    playback->is_paused = flag;
    sqlite3_result_int64(call->context, sqecs_world_tick(call->world));
    return SQECS_OK;
}

static sqecs_status call_step(sqe_call *call)
{
    sqe_playback *playback = playback_of(call->world);
    int64_t count = 1;
    if (call->count)
        SQE_TRY(sqe_integer_argument(call->world, call->arguments[0], "count", &count));
    if (count < 0 || count > INT32_MAX)
        return SQE_REFUSE(call->world, SQECS_INVALID, "count must be from 0 to %d", INT32_MAX);
    int64_t pending = playback->steps;
    sqe_playback_record_present(playback);
    sqe_playback_pause(playback, NULL);
    playback->steps = SQE_MIN(pending + count, INT32_MAX);
    sqlite3_result_int64(call->context, sqecs_world_tick(call->world));
    return SQECS_OK;
}

static sqecs_status call_record_all(sqe_call *call)
{
    int64_t flag = 0;
    SQE_TRY(sqe_integer_argument(call->world, call->arguments[0], "the flag", &flag));
    playback_of(call->world)->records_all = flag;
    sqlite3_result_int(call->context, flag != 0);
    return SQECS_OK;
}

static sqecs_status call_travel(sqe_call *call)
{
    int64_t tick = 0;
    SQE_TRY(sqe_integer_argument(call->world, call->arguments[0], "the tick", &tick));
    SQE_TRY(sqe_playback_travel(playback_of(call->world), tick));
    sqlite3_result_int64(call->context, sqecs_world_tick(call->world));
    return SQECS_OK;
}

const sqe_function sqe_playback_functions[] = {
    {.name = "ecs_pause",
     .min_arguments = 0,
     .max_arguments = 1,
     .effect = SQE_SELF_MANAGED,
     .scope = SQE_HOST_ONLY,
     .in_console = true,
     .run = call_pause,
     .help = {"ecs_pause([flag])", "Pauses the game, or with 0 lets it go on. Returns the tick.",
              "SELECT ecs_pause()"}},
    {.name = "ecs_step",
     .min_arguments = 0,
     .max_arguments = 1,
     .effect = SQE_SELF_MANAGED,
     .scope = SQE_HOST_ONLY,
     .in_console = true,
     .run = call_step,
     .help = {"ecs_step([count])",
              "Pauses the game, but lets count more frames pass (default 1). Returns the tick.",
              "SELECT ecs_step(10)"}},
    {.name = "ecs_record_all",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_SELF_MANAGED,
     .scope = SQE_HOST_ONLY,
     .in_console = true,
     .run = call_record_all,
     .help = {"ecs_record_all(flag)",
              "With 1, no tick is left out of the recent ones, whatever that costs the game.",
              "SELECT ecs_record_all(1)"}},
    {.name = "ecs_travel",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_CHANGES,
     .scope = SQE_HOST_ONLY,
     .in_console = true,
     .run = call_travel,
     .help = {"ecs_travel(tick)",
              "Pauses the game, and takes the world to the latest recent tick that is not after "
              "this one. Returns that tick.",
              "SELECT ecs_travel(oldest) FROM ecs_playback"}},
    {0}};

static sqecs_status list_playback(sqe_table_call *call)
{
    const sqe_playback *playback = playback_of(call->world);
    size_t count = playback->recent_count;
    const char *reason = playback->reason.message;
    return SQE_RESULT_ROW(call, sqe_integer(playback->is_paused), sqe_integer(playback->steps),
                          sqe_text(*reason ? reason : NULL),
                          count ? sqe_integer(playback->recent[0].tick) : sqe_null(),
                          count ? sqe_integer(playback->recent[count - 1].tick) : sqe_null(),
                          sqe_integer((int64_t)count), sqe_integer(playback->records_all));
}

const sqe_table_function sqe_playback_tables[] = {
    {.name = "ecs_playback",
     .columns = "paused INTEGER, steps INTEGER, reason TEXT, oldest INTEGER, newest INTEGER, kept "
                "INTEGER, records_all INTEGER",
     .expected_rows = 1,
     .fill = list_playback,
     .help = {"ecs_playback(paused, steps, reason, oldest, newest, kept, records_all)",
              "One row: whether the game is paused, the frames that may yet pass, why it paused "
              "itself, and the range and number of the recent ticks.",
              "SELECT * FROM ecs_playback"}},
    {0}};
