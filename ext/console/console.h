/* What a page can do to a world, in the inspector and in the playground alike: run SQL, pause and
 * travel through recent ticks, and exchange snapshots. Nothing that comes from the page is trusted.
 *
 * Its SQL runs on a console: a sandbox that may also tick, rewind, and edit tables and systems. So
 * the host's own connection keeps its authorizer and its prepared statements, and the page never
 * sees the host's tables, functions or files. */
#ifndef SQE_CONSOLE_H
#define SQE_CONSOLE_H

#include "console/playback.h"
#include "console/reply.h"

enum {
    SQE_MAX_CONSOLE_GROUPS = 16
};

typedef struct sqe_console {
    /* The owner sets these. A request stops after `max_seconds`, unless that is 0, or once
     * `is_stopped`, which may be NULL, returns true. */
    double max_seconds;
    bool (*is_stopped)(void);

    sqe_connection *host;
    sqe_connection *connection; /* NULL until the first statement */
    sqe_playback playback;

    /* The extension, with the playback's function and table added. */
    sqe_extension extension;
    const struct sqe_function *function_groups[SQE_MAX_CONSOLE_GROUPS];
    const struct sqe_table_function *table_function_groups[SQE_MAX_CONSOLE_GROUPS];

    /* The request that is running. */
    sqe_page_request request;
    double deadline, next_stop_check;
    bool was_stopped;
} sqe_console;

/* The console must not move while it is open. Closing one that is zeroed does nothing. */
sqecs_status sqe_console_open(sqe_console *console, sqecs_world *world);
void sqe_console_close(sqe_console *console);

/* Runs `task` as a page's request: all or nothing, and with any SQL that it stores confined. */
sqecs_status sqe_console_serve(sqe_console *console, sqe_task task, void *argument);

/* Returns the console whose request is running. */
sqe_console *sqe_console_serving(const sqecs_world *world);

/* ---- script.c and snapshots.c: each of these is one request ---- */

sqe_reply sqe_console_run(sqe_console *console, sqe_excerpt sql, sqe_reply_form form);

/* The reply is the bytes of a snapshot. */
sqe_reply sqe_console_save(sqe_console *console);

/* Loads a snapshot or a host database, as ecs_load does. It may change `bytes`. */
sqe_reply sqe_console_load(sqe_console *console, unsigned char *bytes, size_t size);

#endif
