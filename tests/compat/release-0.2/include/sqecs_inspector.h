/* The inspector shows a running game in a browser. It is a library of its own: link
 * libsqecs-inspector.a before libsqecs.a, and libmicrohttpd after it.
 *
 *     sqecs_inspector *inspector = NULL;
 *     if (sqecs_inspector_start(world, NULL, &inspector) == SQECS_OK)
 *         puts(sqecs_inspector_address(inspector));
 *     while (playing) {
 *         if (sqecs_inspector_poll(inspector))
 *             sqecs_tick(world, dt, 1);
 *         draw();
 *     }
 *     sqecs_inspector_stop(inspector);
 *
 * It starts no thread. Make every call on the world's thread. Each accepts a NULL inspector. */
#ifndef SQECS_INSPECTOR_H
#define SQECS_INSPECTOR_H

#include "sqecs.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SQECS_INSPECTOR_MAX_SQL_BYTES = 2000000
};

typedef struct sqecs_inspector sqecs_inspector;

typedef struct sqecs_inspector_desc {
    size_t struct_size;
    uint16_t port;           /* on 127.0.0.1; default: any that is free */
    double max_seconds;      /* how long a request's SQL may hold up the game; default: 2 */
    size_t max_upload_bytes; /* the largest snapshot that it accepts; default: 256,000,000 */
} sqecs_inspector_desc;

/* Starts listening. The world must belong to a SQLite connection, and `desc` may be NULL. On
 * failure, `*inspector` is NULL. */
SQECS_API sqecs_status sqecs_inspector_start(sqecs_world *world, const sqecs_inspector_desc *desc,
                                             sqecs_inspector **inspector);

/* Returns the address to open in a browser. It holds a secret: whoever knows it can read and change
 * the world. */
SQECS_API const char *sqecs_inspector_address(const sqecs_inspector *inspector);

/* Answers the requests that have come in, which may change the world. Call it once a frame, outside
 * any system or callback. Returns whether the game may tick in this frame: false while the page has
 * paused it, except for a step. */
SQECS_API bool sqecs_inspector_poll(sqecs_inspector *inspector);

/* Pauses the game as the page does, and shows `reason` there unless it is NULL. Use it when a tick
 * fails, or as a breakpoint. Only the page can let the game go on. */
SQECS_API void sqecs_inspector_pause(sqecs_inspector *inspector, const char *reason);

/* Stops listening, and frees the inspector. Once the connection is closed, make no call but this.
 */
SQECS_API void sqecs_inspector_stop(sqecs_inspector *inspector);

#ifdef __cplusplus
}
#endif

#endif
