/* What the stages of compiling share: parsing, binding names, lowering to a graph of vector
 * operations, and ordering those into routines.
 *
 * The first refusal or failure stops the compiler. From then on each function gives a harmless
 * stand-in, so callers look at `stopped` only where they would otherwise go wrong. */
#ifndef SQE_NATIVE_COMPILER_H
#define SQE_NATIVE_COMPILER_H

#include "native/arena.h"
#include "native/native.h"

enum {
    SQE_NATIVE_MAX_DEPTH = 120,  /* of any recursion */
    SQE_NATIVE_MAX_WORK = 50000, /* recursive calls in all */
    SQE_NATIVE_MAX_SOURCES = 64  /* mentions of tables */
};

typedef struct sqe_graph_node sqe_graph_node;

/* A node of the graph. */
typedef uint32_t sqe_ref;

typedef struct sqe_compiler {
    sqecs_world *world;
    const sqe_native_host *host;
    sqe_plan *plan;
    sqe_arena scratch; /* freed when compiling ends */
    sqe_error *detail;
    sqecs_status status;
    bool stopped;
    uint32_t depth;
    uint32_t work;
    uint32_t source_count;
    SQE_ARRAY(sqe_component *) reads;
    SQE_ARRAY(sqe_graph_node) nodes;
    uint32_t in_joins; /* above 0 while what chooses rows is lowered */
    uint32_t guarding; /* above 0 within an abs() there */
    uint64_t tallied;  /* the sources whose rows are summed up, and no longer at hand */
    bool driver_hides; /* the pass being lowered never stands on a hidden entity */
} sqe_compiler;

/* Leaves the statement to SQLite, and says why. */
#define SQE_DECLINE(compiler, ...)                                                   \
    ((compiler)->stopped ? (void)0 : sqe_error_set((compiler)->detail, __VA_ARGS__), \
     (void)((compiler)->stopped = true))

/* Stops the compiler unless `status` is SQECS_OK. Gives whether it is. */
bool sqe_compiler_check(sqe_compiler *compiler, sqecs_status status);

/* Zeroed memory that lasts while compiling, or as long as the plan. NULL on failure. */
void *sqe_compiler_scratch(sqe_compiler *compiler, size_t size);
void *sqe_compiler_keep(sqe_compiler *compiler, size_t size);

/* Comes first in each recursive function. If it gives true, call sqe_compiler_leave afterwards. */
bool sqe_compiler_enter(sqe_compiler *compiler);

static inline void sqe_compiler_leave(sqe_compiler *compiler)
{
    compiler->depth--;
}

/* Appends to a SQE_ARRAY whose items are in the scratch arena. Does nothing on failure. */
#define SQE_APPEND(compiler, array, item)                                               \
    (sqe_compiler_grow((compiler), &(array)->items, &(array)->capacity, (array)->count, \
                       sizeof((array)->items[0]))                                       \
         ? (void)((array)->items[(array)->count++] = (item))                            \
         : (void)0)

bool sqe_compiler_grow(sqe_compiler *compiler, void *items_address, size_t *capacity, size_t count,
                       size_t item_size);

#endif
