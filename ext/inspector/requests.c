/* Answering HTTP requests. A path only ever selects a row of a table: none reaches a file. */
#include "inspector/inspector.h"

#include "base/stopwatch.h"

#include <stdlib.h>

#define JSON_TYPE "application/json"
#define BYTES_TYPE "application/octet-stream"

typedef struct posted_body posted_body;

typedef struct inspector_action {
    const char *name;
    const char *type; /* of a reply that is no failure */
    bool takes_snapshot;
    sqe_reply (*run)(sqe_console *console, posted_body *body);
} inspector_action;

struct posted_body {
    const inspector_action *action;
    size_t size, received;
    unsigned char bytes[];
};

static sqe_excerpt sql_of_body(const posted_body *body)
{
    return (sqe_excerpt){(const char *)body->bytes, body->received};
}

static sqe_reply run_for_rows(sqe_console *console, posted_body *body)
{
    return sqe_console_run(console, sql_of_body(body), SQE_REPLY_ROWS);
}

static sqe_reply run_for_blob(sqe_console *console, posted_body *body)
{
    return sqe_console_run(console, sql_of_body(body), SQE_REPLY_BLOB);
}

static sqe_reply save_for_page(sqe_console *console, posted_body *body)
{
    (void)body;
    return sqe_console_save(console);
}

static sqe_reply load_from_page(sqe_console *console, posted_body *body)
{
    return sqe_console_load(console, body->bytes, body->received);
}

static const inspector_action inspector_actions[] = {{"rows", JSON_TYPE, false, run_for_rows},
                                                     {"blob", BYTES_TYPE, false, run_for_blob},
                                                     {"save", BYTES_TYPE, false, save_for_page},
                                                     {"load", BYTES_TYPE, true, load_from_page}};

/* ---- Responses ---- */

/* `response` may be NULL, for lack of memory. The connection is then closed. */
static enum MHD_Result send_response(struct MHD_Connection *connection, unsigned code,
                                     const char *type, struct MHD_Response *response)
{
    const char *const headers[][2] = {
        {MHD_HTTP_HEADER_CONTENT_TYPE, type},
        {MHD_HTTP_HEADER_CACHE_CONTROL, "no-store"},
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src "
         "'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
        {"Referrer-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"}};
    if (!response)
        return MHD_NO;
    enum MHD_Result result = MHD_YES;
    for (size_t i = 0; result == MHD_YES && i < SQE_COUNT_OF(headers); i++)
        result = MHD_add_response_header(response, headers[i][0], headers[i][1]);
    if (result == MHD_YES)
        result = MHD_queue_response(connection, code, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result refuse_request(struct MHD_Connection *connection, unsigned code,
                                      const char *reason)
{
    return send_response(
        connection, code, "text/plain; charset=utf-8",
        MHD_create_response_from_buffer(strlen(reason), (void *)reason, MHD_RESPMEM_MUST_COPY));
}

static enum MHD_Result send_page_file(struct MHD_Connection *connection, const char *name)
{
    for (const sqe_page_file *file = sqe_inspector_files; file->name; file++)
        if (strcmp(file->name, *name ? name : "index.html") == 0)
            return send_response(connection, MHD_HTTP_OK, file->type,
                                 MHD_create_response_from_buffer(file->size, (void *)file->bytes,
                                                                 MHD_RESPMEM_PERSISTENT));
    return refuse_request(connection, MHD_HTTP_NOT_FOUND, "The inspector has no such page.");
}

/* The page paces its requests by the time that they took, and that the game has to spare. */
static enum MHD_Result run_action(sqecs_inspector *inspector, struct MHD_Connection *connection,
                                  posted_body *body)
{
    double start = sqe_stopwatch();
    sqe_reply reply = body->action->run(&inspector->console, body);
    char timing[80];
    sqlite3_snprintf(sizeof timing, timing, "game;dur=%.3f, spare;desc=%.2f",
                     (sqe_stopwatch() - start) * 1e3,
                     sqe_playback_spare_share(&inspector->console.playback));
    struct MHD_Response *response =
        MHD_create_response_from_buffer_with_free_callback(reply.size, reply.bytes, sqlite3_free);
    if (response)
        (void)MHD_add_response_header(response, "Server-Timing", timing);
    else
        sqlite3_free(reply.bytes);
    return reply.failed
               ? send_response(connection, MHD_HTTP_UNPROCESSABLE_CONTENT, JSON_TYPE, response)
               : send_response(connection, MHD_HTTP_OK, body->action->type, response);
}

/* ---- Requests ---- */

static const inspector_action *find_action(const char *name)
{
    for (size_t i = 0; i < SQE_COUNT_OF(inspector_actions); i++)
        if (strcmp(inspector_actions[i].name, name) == 0)
            return &inspector_actions[i];
    return NULL;
}

/* A body must state its size, so that one that is too large is refused before it is read. */
static enum MHD_Result begin_post(const sqecs_inspector *inspector,
                                  struct MHD_Connection *connection, const char *name, void **state)
{
    const inspector_action *action = find_action(name);
    const char *length =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (!action)
        return refuse_request(connection, MHD_HTTP_NOT_FOUND, "The inspector has no such action.");
    if (!length ||
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_TRANSFER_ENCODING))
        return refuse_request(connection, MHD_HTTP_LENGTH_REQUIRED,
                              "The request must have a Content-Length.");
    unsigned long long size = strtoull(length, NULL, 10);
    unsigned long long most =
        action->takes_snapshot ? inspector->max_upload_bytes : SQECS_INSPECTOR_MAX_SQL_BYTES;
    if (size > most) {
        char reason[120];
        sqlite3_snprintf(sizeof reason, reason,
                         "The request has %,llu bytes, and the inspector takes at most %,llu.",
                         size, most);
        return refuse_request(connection, MHD_HTTP_CONTENT_TOO_LARGE, reason);
    }
    posted_body *body = sqlite3_malloc64(sizeof *body + size);
    if (!body)
        return refuse_request(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
                              "The game has too little memory for this request.");
    *body = (posted_body){action, (size_t)size, 0};
    *state = body;
    return MHD_YES;
}

static enum MHD_Result begin_request(const sqecs_inspector *inspector,
                                     struct MHD_Connection *connection, const char *path,
                                     const char *method, void **state)
{
    bool is_post = strcmp(method, MHD_HTTP_METHOD_POST) == 0;
    const char *reason = sqe_reason_to_forbid(inspector, connection, path, is_post);
    if (reason)
        return refuse_request(connection, MHD_HTTP_FORBIDDEN, reason);
    if (is_post)
        return begin_post(inspector, connection, path + SQE_TOKEN_PATH_LENGTH, state);
    if (strcmp(method, MHD_HTTP_METHOD_GET) == 0)
        return send_page_file(connection, path + SQE_TOKEN_PATH_LENGTH);
    return refuse_request(connection, MHD_HTTP_METHOD_NOT_ALLOWED,
                          "The inspector takes only GET and POST.");
}

enum MHD_Result sqe_handle_request(void *inspector, struct MHD_Connection *connection,
                                   const char *path, const char *method, const char *version,
                                   const char *received, size_t *received_size, void **state)
{
    (void)version;
    posted_body *body = *state;
    ((sqecs_inspector *)inspector)->was_busy = true;
    if (!body)
        return begin_request(inspector, connection, path, method, state);
    if (!*received_size)
        return run_action(inspector, connection, body);
    if (*received_size > body->size - body->received)
        return MHD_NO;
    memcpy(body->bytes + body->received, received, *received_size);
    body->received += *received_size;
    *received_size = 0;
    return MHD_YES;
}

void sqe_free_request(void *unused, struct MHD_Connection *connection, void **state,
                      enum MHD_RequestTerminationCode code)
{
    (void)unused, (void)connection, (void)code;
    sqlite3_free(*state);
    *state = NULL;
}
