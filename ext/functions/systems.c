/* Running systems and statements. */
#include "functions/functions.h"
#include "systems/program.h"
#include "world/host.h"

static sqecs_status tick_function(sqe_call *call)
{
    double dt = 0;
    int64_t count = 1;
    SQE_TRY(sqe_real_argument(call->world, call->arguments[0], "dt", &dt));
    if (call->count > 1)
        SQE_TRY(sqe_integer_argument(call->world, call->arguments[1], "count", &count));
    SQE_TRY(sqe_tick(call->world, dt, count));
    sqlite3_result_int64(call->context, sqecs_world_tick(call->world));
    return SQECS_OK;
}

static sqecs_status run_system_function(sqe_call *call)
{
    const char *name = NULL;
    double dt = 0;
    int64_t rows = 0;
    SQE_TRY(sqe_text_argument(call->world, call->arguments[0], "the name", &name));
    if (call->count > 1)
        SQE_TRY(sqe_real_argument(call->world, call->arguments[1], "dt", &dt));
    SQE_TRY(sqe_run(call->world, name, dt, &rows));
    sqlite3_result_int64(call->context, rows);
    return SQECS_OK;
}

static sqecs_status exec_function(sqe_call *call)
{
    const char *sql = NULL;
    int64_t rows = 0;
    SQE_TRY(sqe_text_argument(call->world, call->arguments[0], "the SQL", &sql));
    SQE_TRY(sqe_program_execute(call->connection, sql, &rows));
    sqlite3_result_int64(call->context, rows);
    return SQECS_OK;
}

static sqecs_status fail_function(sqe_call *call)
{
    const char *message = NULL;
    SQE_TRY(sqe_text_argument(call->world, call->arguments[0], "the message", &message));
    return sqecs_fail(call->world, message);
}

const sqe_function sqe_system_functions[] = {
    {.name = "ecs_tick",
     .min_arguments = 1,
     .max_arguments = 2,
     .effect = SQE_RUNS_SQL,
     .scope = SQE_HOST_ONLY,
     .run = tick_function,
     .help = {"ecs_tick(dt [, count])",
              "Runs count ticks (default 1) of dt seconds, and returns the number of the last. If "
              "one fails, all are rolled back.",
              "SELECT ecs_tick(1.0 / 60, 600)"}},
    {.name = "ecs_run",
     .min_arguments = 1,
     .max_arguments = 2,
     .effect = SQE_RUNS_SQL,
     .scope = SQE_HOST_ONLY,
     .run = run_system_function,
     .help = {"ecs_run(name [, dt])",
              "Runs one system now, without advancing time. Returns the number of rows changed.",
              "SELECT ecs_run('move', 0.5)"}},
    {.name = "ecs_exec",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_RUNS_SQL,
     .scope = SQE_GUARDED,
     .run = exec_function,
     .help = {"ecs_exec(sql)",
              "Runs statements once, natively if possible. Returns the number of rows changed.",
              "SELECT ecs_exec('UPDATE position SET y = y + 1')"}},
    {.name = "ecs_fail",
     .min_arguments = 1,
     .max_arguments = 1,
     .effect = SQE_SELF_MANAGED,
     .scope = SQE_ANYWHERE,
     .run = fail_function,
     .help = {"ecs_fail(message)",
              "Fails the statement, and any tick that is running it, with this message.",
              "SELECT ecs_fail('entity ' || entity || ' has no hp') FROM health WHERE hp < 0"}},
    {0}};
