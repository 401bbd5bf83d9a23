/* The message that goes with a failed status. */
#ifndef SQE_ERROR_H
#define SQE_ERROR_H

#include "base/compiler.h"
#include "sqecs.h"

typedef struct sqe_error {
    char message[1024];
    uint32_t serial; /* incremented each time a message is set */
    int host_code;   /* the host's result code if the failure came from the host, else 0 */
} sqe_error;

/* Returns from the calling function if `call` fails. */
#define SQE_TRY(call)                         \
    do {                                      \
        sqecs_status tried_ = (call);         \
        if (SQE_UNLIKELY(tried_ != SQECS_OK)) \
            return tried_;                    \
    } while (0)

/* Sets the message and evaluates to `status`. The arguments may point into the old message. */
#define SQE_FAIL(error, status, ...) (sqe_error_set((error), __VA_ARGS__), (sqecs_status)(status))

void sqe_error_set(sqe_error *error, const char *format, ...) SQE_PRINTF(2, 3);

/* Prefixes the message with the formatted text and a colon, and keeps `host_code`. */
void sqe_error_explain(sqe_error *error, const char *format, ...) SQE_PRINTF(2, 3);

/* Returns `status`, the result of a user's callback. If the callback failed without setting a
 * message, sets a generic one. `before` is the error's serial from before the call. */
sqecs_status sqe_error_of_callback(sqe_error *error, sqecs_status status, uint32_t before);

#endif
