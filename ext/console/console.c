#include "console/console.h"

#include "base/stopwatch.h"
#include "connection/transaction.h"
#include "sandbox/sandbox.h"
#include "world/settings.h"

#include <math.h>

/* Asking the page takes about a millisecond. */
#define SECONDS_BETWEEN_STOP_CHECKS 0.1

static sqecs_status check_console_request(void *console_pointer)
{
    sqe_console *console = console_pointer;
    sqecs_world *world = console->host->world;
    double now = sqe_stopwatch();
    if (console->is_stopped && !console->was_stopped && now > console->next_stop_check) {
        console->was_stopped = console->is_stopped();
        console->next_stop_check = now + SECONDS_BETWEEN_STOP_CHECKS;
    }
    if (console->was_stopped)
        return SQE_REFUSE(world, SQECS_LIMIT, "it was stopped, and nothing has changed");
    if (now > console->deadline)
        return SQE_REFUSE(world, SQECS_LIMIT,
                          "it was interrupted after %g s, the most that a request may take, and "
                          "nothing has changed",
                          console->max_seconds);
    return SQECS_OK;
}

/* `groups` ends with NULL, and so does `extended`, after `added`. */
#define EXTEND_GROUPS(extended, groups, added)                                 \
    do {                                                                       \
        size_t count = 0;                                                      \
        for (; (groups)[count] && count + 2 < SQE_COUNT_OF(extended); count++) \
            (extended)[count] = (groups)[count];                               \
        (extended)[count] = (added);                                           \
    } while (0)

sqecs_status sqe_console_open(sqe_console *console, sqecs_world *world)
{
    *console = (sqe_console){.playback = {.world = world}};
    sqe_connection *host = NULL;
    SQE_TRY(sqe_connection_of(world, "the inspector", &host));
    console->host = sqe_connection_hold(host);
    const sqe_extension *extension = console->host->extension;
    EXTEND_GROUPS(console->function_groups, extension->function_groups, sqe_playback_functions);
    EXTEND_GROUPS(console->table_function_groups, extension->table_function_groups,
                  sqe_playback_tables);
    console->extension = *extension;
    console->extension.is_console = true;
    console->extension.function_groups = console->function_groups;
    console->extension.table_function_groups = console->table_function_groups;
    console->request = (sqe_page_request){&console->extension, check_console_request, console};
    return SQECS_OK;
}

void sqe_console_close(sqe_console *console)
{
    if (!console->host)
        return;
    sqe_sandbox_close(&console->connection);
    sqe_playback_forget(&console->playback);
    console->host->world->settings->times_every_run = false;
    sqe_connection_release(console->host);
    console->host = NULL;
}

sqecs_status sqe_console_serve(sqe_console *console, sqe_task task, void *argument)
{
    sqe_connection *host = console->host;
    double now = sqe_stopwatch();
    SQE_TRY(sqe_world_require_idle(host->world, "a page's request"));
    console->deadline = console->max_seconds > 0 ? now + console->max_seconds : INFINITY;
    console->next_stop_check = now + SECONDS_BETWEEN_STOP_CHECKS;
    console->was_stopped = false;
    console->playback.last_request = now;
    host->page_request = &console->request;
    host->world->settings->serves_page = true;
    sqecs_status status = sqe_transaction_atomically(host, task, argument);
    host->world->settings->serves_page = false;
    host->page_request = NULL;
    return status;
}

sqe_console *sqe_console_serving(const sqecs_world *world)
{
    return ((const sqe_connection *)world->host_context)->page_request->context;
}
