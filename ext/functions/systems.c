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

/* Lists the arguments from `first` on. Free `values->items` with sqe_free, even after a failure. */
static sqecs_status read_bound_values(const sqe_call *call, int first, sqe_bound_values *values)
{
    size_t count = (size_t)(call->count - first);
    sqe_value *items = count ? sqe_alloc(&call->world->memory, count * sizeof *items) : NULL;
    *values = (sqe_bound_values){items, count};
    if (count && !items)
        return SQECS_NOMEM;
    for (size_t i = 0; i < count; i++)
        SQE_TRY(sqe_value_read(&call->world->error, call->arguments[(size_t)first + i], &items[i]));
    return SQECS_OK;
}

static sqecs_status exec_function(sqe_call *call)
{
    const char *sql = NULL;
    sqe_bound_values values;
    int64_t rows = 0;
    SQE_TRY(sqe_text_argument(call->world, call->arguments[0], "the SQL", &sql));
    sqecs_status status = read_bound_values(call, 1, &values);
    if (status == SQECS_OK)
        status = sqe_program_execute(call->connection, sql, values, &rows);
    sqe_free(&call->world->memory, values.items);
    if (status == SQECS_OK)
        sqlite3_result_int64(call->context, rows);
    return status;
}

static sqecs_status pack_function(sqe_call *call)
{
    sqe_pack_request request = {0};
    void *rows = NULL;
    size_t count = 0;
    size_t row_size = 0;
    SQE_TRY(sqe_text_argument(call->world, call->arguments[0], "the SELECT", &request.select));
    SQE_TRY(sqe_text_argument(call->world, call->arguments[1], "the types", &request.types));
    sqecs_status status = read_bound_values(call, 2, &request.values);
    if (status == SQECS_OK)
        status = sqe_pack(call->connection, &request, &rows, &count, &row_size);
    sqe_free(&call->world->memory, request.values.items);
    if (rows)
        sqlite3_result_blob64(call->context, rows, count * row_size, sqlite3_free);
    else if (status == SQECS_OK)
        sqlite3_result_blob(call->context, "", 0, SQLITE_STATIC);
    return status;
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
     .in_console = true,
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
     .in_console = true,
     .run = run_system_function,
     .help = {"ecs_run(name [, dt])",
              "Runs one system now, without advancing time. Returns the number of rows changed.",
              "SELECT ecs_run('move', 0.5)"}},
    {.name = "ecs_exec",
     .min_arguments = 1,
     .max_arguments = 1,
     .takes_values = true,
     .effect = SQE_RUNS_SQL,
     .scope = SQE_GUARDED,
     .in_console = true,
     .run = exec_function,
     .help = {"ecs_exec(sql [, value, ...])",
              "Runs statements once, natively if possible, with the values as ?1, ?2 and so on. "
              "Returns the number of rows changed.",
              "SELECT ecs_exec('UPDATE position SET y = y + ?1', 0.5)"}},
    {.name = "ecs_pack",
     .min_arguments = 2,
     .max_arguments = 2,
     .takes_values = true,
     .effect = SQE_SELF_MANAGED,
     .scope = SQE_GUARDED,
     .in_console = true,
     .run = pack_function,
     .help = {"ecs_pack(select, types [, value, ...])",
              "Runs a SELECT, natively if possible, and returns its rows as one BLOB: an array of "
              "C structs with those types. A single type stands for all columns.",
              "SELECT length(ecs_pack('SELECT entity, x, y FROM position', "
              "'ENTITY, FLOAT32, FLOAT32'))"}},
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
