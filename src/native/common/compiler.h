/* What the stages of compiling share.
 *
 * The first refusal or failure stops the compiler. From then on each function gives a harmless
 * stand-in, so callers look at `stopped` only where they would otherwise go wrong. */
#ifndef SQE_NATIVE_COMPILER_H
#define SQE_NATIVE_COMPILER_H

#include "native/common/host.h"
#include "world/world.h"

enum {
    SQE_NATIVE_MAX_DEPTH = 120,  /* of any recursion */
    SQE_NATIVE_MAX_WORK = 50000, /* recursive calls in all */
    SQE_NATIVE_MAX_SOURCES = 64  /* mentions of tables */
};

typedef struct sqe_plan sqe_plan;
typedef struct sqe_graph sqe_graph;

typedef struct sqe_compiler {
    sqecs_world *world;
    const sqe_native_host *host;
    sqe_plan *plan;
    sqe_graph *graph;
    sqe_arena scratch; /* freed when compiling ends */
    sqe_arena *kept;   /* the plan's */
    sqe_error *reason;
    sqecs_status status;
    bool stopped;
    /* Integers have all 64 bits. Otherwise they are taken to be below 2^53 in size, which is
     * faster, and a run that meets a larger one starts again with a wide plan. */
    bool wide;
    bool must_be_wide; /* it stopped because of a large literal */
    uint32_t depth;
    uint32_t work;
} sqe_compiler;

/* Leaves the statement to SQLite, and says why. */
#define SQE_DECLINE(compiler, ...)                                                   \
    ((compiler)->stopped ? (void)0 : sqe_error_set((compiler)->reason, __VA_ARGS__), \
     (void)((compiler)->stopped = true))

/* Stops the compiler unless `status` is SQECS_OK. Gives whether it is. */
bool sqe_compiler_check(sqe_compiler *compiler, sqecs_status status);

/* SQE_ASK(compiler, searches, sql, &does) calls the host, unless the compiler has stopped. */
#define SQE_ASK(compiler, hook, ...) \
    (!(compiler)->stopped &&         \
     sqe_compiler_check(compiler, (compiler)->host->hook((compiler)->host->context, __VA_ARGS__)))

/* Zeroed memory that lasts while compiling, or as long as the plan. NULL on failure. */
void *sqe_compiler_scratch(sqe_compiler *compiler, size_t size);
void *sqe_compiler_keep(sqe_compiler *compiler, size_t size);

/* A copy that lasts as long as the plan. NULL on failure. */
void *sqe_compiler_keep_copy(sqe_compiler *compiler, const void *items, size_t size);

#define SQE_KEEP_ITEMS(compiler, array) \
    sqe_compiler_keep_copy(compiler, (array)->items, (array)->count * sizeof((array)->items[0]))

/* Text that lasts while compiling. Empty on failure. */
const char *sqe_compiler_format(sqe_compiler *compiler, const char *format, ...) SQE_PRINTF(2, 3);

/* The same for a name, in double quotes. */
const char *sqe_compiler_quote(sqe_compiler *compiler, const char *name);

/* A copy that lasts as long as the plan. Empty on failure. */
const char *sqe_compiler_keep_text(sqe_compiler *compiler, const char *text);

/* Comes first in each recursive function. If it gives true, call sqe_compiler_leave afterwards. */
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
