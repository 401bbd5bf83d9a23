/* The public calls of sqecs_inspector.h. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif

#include "inspector/inspector.h"

#include "base/descriptor.h"
#include "base/stopwatch.h"

#include <errno.h>
#include <netinet/in.h>
#include <sys/random.h>

enum {
    DEFAULT_MAX_UPLOAD_BYTES = 256000000,
    MAX_CONNECTIONS = 32,
    SECONDS_UNTIL_CONNECTION_IS_IDLE = 30,
    BYTES_PER_CONNECTION = 128 * 1024
};

#define DEFAULT_MAX_SECONDS 2.0

/* A turn of the server is a system call, which a game with very short frames would notice. */
#define SECONDS_BETWEEN_TURNS 0.001
#define SECONDS_BETWEEN_TURNS_UNCONNECTED 0.02
/* Once a poll has taken this long, it leaves the remaining requests to the next. */
#define MAX_POLL_SECONDS 0.004

static void count_connection(void *inspector_pointer, struct MHD_Connection *connection,
                             void **socket_state, enum MHD_ConnectionNotificationCode code)
{
    (void)connection, (void)socket_state;
    sqecs_inspector *inspector = inspector_pointer;
    inspector->was_busy = true;
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        inspector->connections++;
    else
        inspector->connections--;
}

static sqecs_status listen_on_loopback(sqecs_world *world, sqecs_inspector *inspector,
                                       uint16_t port)
{
    struct sockaddr_in loopback = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    inspector->daemon = MHD_start_daemon(
        MHD_USE_AUTO, port, NULL, NULL, sqe_handle_request, inspector, /* then pairs of options */
        MHD_OPTION_SOCK_ADDR, (struct sockaddr *)&loopback, MHD_OPTION_NOTIFY_COMPLETED,
        sqe_free_request, NULL, MHD_OPTION_NOTIFY_CONNECTION, count_connection, inspector,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)SECONDS_UNTIL_CONNECTION_IS_IDLE, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
        (size_t)BYTES_PER_CONNECTION, MHD_OPTION_END);
    if (!inspector->daemon)
        return SQE_REFUSE(world, SQECS_IO, "the inspector cannot listen on port %d: %s", port,
                          strerror(errno));
    inspector->port = MHD_get_daemon_info(inspector->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    return SQECS_OK;
}

/* SQLite's own random numbers won't do, since a program may have seeded them. */
static sqecs_status make_address(sqecs_world *world, sqecs_inspector *inspector)
{
    sqlite3_uint64 token[SQE_TOKEN_BYTES / sizeof(sqlite3_uint64)];
    if (getentropy(token, sizeof token) != 0)
        return SQE_REFUSE(world, SQECS_IO, "the system has no random numbers for a token: %s",
                          strerror(errno));
    sqlite3_snprintf(sizeof inspector->address, inspector->address,
                     "http://127.0.0.1:%d/%016llx%016llx/", inspector->port, token[0], token[1]);
    inspector->token_path = strchr(inspector->address, '\0') - SQE_TOKEN_PATH_LENGTH;
    return SQECS_OK;
}

static sqecs_status open_inspector(sqecs_world *world, const sqecs_inspector_desc *desc,
                                   sqecs_inspector *inspector)
{
    SQE_TRY(sqe_console_open(&inspector->console, world));
    inspector->console.max_seconds =
        desc->max_seconds > 0 ? desc->max_seconds : DEFAULT_MAX_SECONDS;
    inspector->max_upload_bytes = desc->max_upload_bytes
                                      ? SQE_MIN(desc->max_upload_bytes, (size_t)INT32_MAX)
                                      : DEFAULT_MAX_UPLOAD_BYTES;
    SQE_TRY(listen_on_loopback(world, inspector, desc->port));
    return make_address(world, inspector);
}

sqecs_status sqecs_inspector_start(sqecs_world *world, const sqecs_inspector_desc *desc,
                                   sqecs_inspector **inspector)
{
    sqecs_inspector_desc given;
    SQE_READ_DESCRIPTOR(sqecs_inspector_desc, max_upload_bytes, &given, desc);
    if (!inspector)
        return SQE_REFUSE(world, SQECS_INVALID, "`inspector` is NULL");
    *inspector = NULL;
    if (!(given.max_seconds >= 0))
        return SQE_REFUSE(world, SQECS_INVALID, "max_seconds must be 0 or more");
    sqecs_inspector *made = sqlite3_malloc(sizeof *made);
    if (!made)
        return sqe_out_of_memory(&world->error);
    *made = (sqecs_inspector){0};
    sqecs_status status = open_inspector(world, &given, made);
    if (status == SQECS_OK)
        *inspector = made;
    else
        sqecs_inspector_stop(made);
    return status;
}

const char *sqecs_inspector_address(const sqecs_inspector *inspector)
{
    return inspector ? inspector->address : "";
}

static void serve_requests(sqecs_inspector *inspector, double start)
{
    do {
        inspector->was_busy = false;
        (void)MHD_run(inspector->daemon);
    } while (inspector->was_busy && sqe_stopwatch() < start + MAX_POLL_SECONDS);
    inspector->next_turn = start + (inspector->connections ? SECONDS_BETWEEN_TURNS
                                                           : SECONDS_BETWEEN_TURNS_UNCONNECTED);
}

/* The tick is recorded first, so that the page finds it among the recent ones. */
bool sqecs_inspector_poll(sqecs_inspector *inspector)
{
    if (!inspector)
        return true;
    sqe_playback *playback = &inspector->console.playback;
    if (!sqe_world_is_idle(playback->world) || inspector->console.host->page_request)
        return !playback->is_paused;
    double now = sqe_stopwatch();
    sqe_playback_record(playback, now);
    if (now >= inspector->next_turn)
        serve_requests(inspector, now);
    return sqe_playback_admits_frame(playback);
}

void sqecs_inspector_pause(sqecs_inspector *inspector, const char *reason)
{
    if (inspector)
        sqe_playback_pause(&inspector->console.playback, reason);
}

void sqecs_inspector_stop(sqecs_inspector *inspector)
{
    if (!inspector)
        return;
    if (inspector->daemon)
        MHD_stop_daemon(inspector->daemon);
    sqe_console_close(&inspector->console);
    sqlite3_free(inspector);
}
