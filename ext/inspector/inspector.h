/* What the inspector's files share. */
#ifndef SQE_INSPECTOR_H
#define SQE_INSPECTOR_H

#include "console/console.h"
#include "sqecs_inspector.h"

#include <microhttpd.h>

enum {
    SQE_TOKEN_BYTES = 16,
    SQE_TOKEN_PATH_LENGTH = 2 * SQE_TOKEN_BYTES + 2
};

struct sqecs_inspector {
    sqe_console console;
    struct MHD_Daemon *daemon;
    uint16_t port;
    size_t max_upload_bytes;
    char address[80];
    const char *token_path; /* the end of `address`: the token between two slashes */
    size_t connections;
    bool was_busy;    /* the server's last turn had something to do */
    double next_turn; /* the stopwatch at which to give it another */
};

/* ---- The page, which the build turns into a C file ---- */

typedef struct sqe_page_file {
    const char *name; /* NULL after the last */
    const char *type;
    const unsigned char *bytes;
    size_t size;
} sqe_page_file;

extern const sqe_page_file sqe_inspector_files[];

/* ---- guards.c ---- */

/* Returns why the request may not be served, or NULL if it may. */
const char *sqe_reason_to_forbid(const sqecs_inspector *inspector,
                                 struct MHD_Connection *connection, const char *path, bool is_post);

/* ---- requests.c: the callbacks of libmicrohttpd ---- */

enum MHD_Result sqe_handle_request(void *inspector, struct MHD_Connection *connection,
                                   const char *path, const char *method, const char *version,
                                   const char *received, size_t *received_size, void **state);
void sqe_free_request(void *unused, struct MHD_Connection *connection, void **state,
                      enum MHD_RequestTerminationCode code);

#endif
