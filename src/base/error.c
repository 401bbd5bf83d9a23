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
}
