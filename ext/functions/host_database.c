/* Writing the world to the host database, and reading it back. */
#include "functions/functions.h"
#include "host/host.h"
#include "world/counters.h"

static sqecs_status call_sync(sqe_call *call)
{
    sqlite3_result_int64(call->context, sqe_counters_of(call->world)->tick);
    return sqe_host_request_sync(call->world, call->connection);
}

static sqecs_status call_reload(sqe_call *call)
{
    SQE_TRY(sqe_host_reload(call->connection));
    sqlite3_result_int64(call->context, sqe_counters_of(call->world)->tick);
    return SQECS_OK;
}

const sqe_function sqe_host_functions[] = {
    {.name = "ecs_sync",
     .min_arguments = 0,
     .max_arguments = 0,
     .effect = SQE_CHANGES,
     .scope = SQE_HOST_ONLY,
     .run = call_sync,
     .help = {"ecs_sync()",
              "Writes the world to the host database, even if the setting sync is 'manual'. "
              "Returns the tick.",
              "SELECT ecs_sync()"}},
    {.name = "ecs_reload",
     .min_arguments = 0,
     .max_arguments = 0,
     .effect = SQE_SELF_MANAGED,
     .scope = SQE_HOST_ONLY,
     .run = call_reload,
     .help = {"ecs_reload()",
              "Rereads the world from the host database, discarding unwritten changes. Returns the "
              "tick.",
              "SELECT ecs_reload()"}},
    {0}};
