#include "base/error.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void sqe_error_set(sqe_error *error, const char *format, ...)
{
    char text[sizeof error->message + 1] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    size_t length = sqe_utf8_prefix(text, strlen(text), sizeof error->message - 1);
    memcpy(error->message, text, length);
    error->message[length] = '\0';
    error->serial++;
    error->host_code = 0;
}

void sqe_error_explain(sqe_error *error, const char *format, ...)
{
    char words[sizeof error->message + 1] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);

    int host_code = error->host_code;
    sqe_error_set(error, "%s: %s", words, error->message);
    error->host_code = host_code;
}

sqecs_status sqe_error_of_callback(sqe_error *error, sqecs_status status, uint32_t before)
{
    if (status == SQECS_OK || error->serial != before)
        return status;
    return SQE_FAIL(error, status, "the callback returned status %d", (int)status);
}
