/* The context that the parser, the binder and the planner share.
 *
 * To decline a statement is to leave all of it to SQLite, with a reason for the user. The first
 * decline or failure stops the compiler. After that, functions return harmless dummy values, so
 * callers need to check `stopped` only where a dummy would cause trouble. */
#ifndef SQE_NATIVE_COMPILER_H
#define SQE_NATIVE_COMPILER_H

#include "native/common/host.h"
#include "world/world.h"

enum {
    SQE_NATIVE_MAX_DEPTH = 120,  /* the deepest that the compiler may recurse */
    SQE_NATIVE_MAX_WORK = 50000, /* the most recursive calls for one statement */
    SQE_NATIVE_MAX_SOURCES = 64  /* the most tables that one statement may mention */
};

typedef struct sqe_plan sqe_plan;
typedef struct sqe_graph sqe_graph;

typedef struct sqe_compiler {
    sqecs_world *world;
    const sqe_native_host *host;
    sqe_plan *plan;
    sqe_graph *graph;
    sqe_arena scratch; /* freed when compiling ends */
    sqe_arena *kept;   /* the plan's arena, which outlives the compiler */
    sqe_error *reason;
    sqecs_status status;
    bool stopped;
    /* A wide plan computes integers in 64 bits. Any other holds them in doubles, which is faster
     * but exact only below 2^53. A run that meets a larger one restarts with a wide plan. */
    bool wide;
    bool must_be_wide; /* the compiler stopped at an integer literal that needs a wide plan */
    uint32_t depth;
    uint32_t work;
} sqe_compiler;

/* Stops the compiler and leaves the statement to SQLite. Only the first reason is kept. */
#define SQE_DECLINE(compiler, ...)                                                   \
    ((compiler)->stopped ? (void)0 : sqe_error_set((compiler)->reason, __VA_ARGS__), \
     (void)((compiler)->stopped = true))

/* Returns whether `status` is SQECS_OK, and stops the compiler if it is not. */
bool sqe_compiler_check(sqe_compiler *compiler, sqecs_status status);

/* Calls a hook of the host, as in SQE_CALL_HOST(compiler, searches, sql, &result), unless the
 * compiler has stopped. Returns whether the hook ran and succeeded. */
#define SQE_CALL_HOST(compiler, hook, ...) \
    (!(compiler)->stopped &&               \
     sqe_compiler_check(compiler, (compiler)->host->hook((compiler)->host->context, __VA_ARGS__)))

/* These return zeroed memory, or NULL on failure. Scratch memory lasts until compiling ends, and
 * kept memory as long as the plan. */
void *sqe_compiler_scratch(sqe_compiler *compiler, size_t size);
void *sqe_compiler_keep(sqe_compiler *compiler, size_t size);

/* Returns a copy that lasts as long as the plan, or NULL on failure. */
void *sqe_compiler_keep_copy(sqe_compiler *compiler, const void *items, size_t size);

#define SQE_KEEP_ITEMS(compiler, array) \
    sqe_compiler_keep_copy(compiler, (array)->items, (array)->count * sizeof((array)->items[0]))

/* Formats text in scratch memory. Returns "" on failure. */
const char *sqe_compiler_format(sqe_compiler *compiler, const char *format, ...) SQE_PRINTF(2, 3);

/* Returns `name` as a quoted SQL identifier in scratch memory, or "" on failure. */
const char *sqe_compiler_quote(sqe_compiler *compiler, const char *name);

/* Returns a copy of `text` that lasts as long as the plan, or "" on failure. */
const char *sqe_compiler_keep_text(sqe_compiler *compiler, const char *text);

/* Limits recursion: call it first in each recursive function. If it returns true, call
 * sqe_compiler_leave before returning. */
bool sqe_compiler_enter(sqe_compiler *compiler);

static inline void sqe_compiler_leave(sqe_compiler *compiler)
{
    compiler->depth--;
}

/* Appends to a SQE_ARRAY whose items are in the scratch arena. Does nothing on failure. `item` must
 * not change the array. */
#define SQE_APPEND(compiler, array, item)                                               \
    (sqe_compiler_grow((compiler), &(array)->items, &(array)->capacity, (array)->count, \
                       sizeof((array)->items[0]))                                       \
         ? (void)((array)->items[(array)->count++] = (item))                            \
         : (void)0)

bool sqe_compiler_grow(sqe_compiler *compiler, void *items_address, size_t *capacity, size_t count,
                       size_t item_size);

#endif
