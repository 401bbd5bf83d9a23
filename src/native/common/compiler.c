#include "native/common/compiler.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool sqe_compiler_check(sqe_compiler *compiler, sqecs_status status)
{
    if (status == SQECS_FAILED) {
        SQE_DECLINE(compiler, "%s", compiler->world->error.message);
    } else if (status != SQECS_OK) {
        compiler->status = status;
        compiler->stopped = true;
    }
    return status == SQECS_OK;
}

static void *take_or_stop(sqe_compiler *compiler, sqe_arena *arena, size_t size)
{
    void *block = sqe_arena_alloc(arena, size);
    sqe_compiler_check(compiler, block ? SQECS_OK : SQECS_NOMEM);
    return block;
}

void *sqe_compiler_scratch(sqe_compiler *compiler, size_t size)
{
    return take_or_stop(compiler, &compiler->scratch, size);
}

void *sqe_compiler_keep(sqe_compiler *compiler, size_t size)
{
    return take_or_stop(compiler, compiler->kept, size);
}

void *sqe_compiler_keep_copy(sqe_compiler *compiler, const void *items, size_t size)
{
    void *copy = sqe_compiler_keep(compiler, size);
    return copy && size ? memcpy(copy, items, size) : copy;
}

const char *sqe_compiler_keep_text(sqe_compiler *compiler, const char *text)
{
    const char *copy = sqe_compiler_keep_copy(compiler, text, strlen(text) + 1);
    return copy ? copy : "";
}

const char *sqe_compiler_format(sqe_compiler *compiler, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = compiler->stopped ? NULL : sqe_compiler_scratch(compiler, size);
    if (!text)
        return "";
    va_start(arguments, format);
    (void)vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

const char *sqe_compiler_quote(sqe_compiler *compiler, const char *name)
{
    char *quoted = sqe_compiler_scratch(compiler, 2 * strlen(name) + 3);
    if (!quoted)
        return "";
    char *next = quoted;
    for (*next++ = '"'; *name; *next++ = *name++)
        if (*name == '"')
            *next++ = '"';
    *next = '"';
    return quoted;
}

bool sqe_compiler_enter(sqe_compiler *compiler)
{
    if (compiler->depth == SQE_NATIVE_MAX_DEPTH || ++compiler->work > SQE_NATIVE_MAX_WORK)
        SQE_DECLINE(compiler, "it is too long or too deeply nested; split it into several");
    compiler->depth += !compiler->stopped;
    return !compiler->stopped;
}

bool sqe_compiler_grow(sqe_compiler *compiler, void *items_address, size_t *capacity, size_t count,
                       size_t item_size)
{
    if (count < *capacity)
        return true;
    size_t wanted = count ? count * 2 : 2;
    void *grown = sqe_compiler_scratch(compiler, wanted * item_size);
    if (!grown)
        return false;
    void *items = NULL;
    memcpy(&items, items_address, sizeof items);
    if (count)
        memcpy(grown, items, count * item_size);
    memcpy(items_address, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}
