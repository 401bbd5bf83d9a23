/* The functions and operators that have kernels. */
#ifndef SQE_NATIVE_FUNCTIONS_H
#define SQE_NATIVE_FUNCTIONS_H

#include "native/expression/typed.h"

typedef enum sqe_builtin_kind {
    SQE_BUILTIN_SCALAR,
    SQE_BUILTIN_COALESCE, /* COALESCE and IIF evaluate their arguments lazily */
    SQE_BUILTIN_IIF,

    SQE_BUILTIN_COUNT, /* the aggregates */
    SQE_BUILTIN_SUM,
    SQE_BUILTIN_TOTAL,
    SQE_BUILTIN_AVG,
    SQE_BUILTIN_MIN,
    SQE_BUILTIN_MAX,

    SQE_BUILTIN_ROW_NUMBER, /* the window functions that are not aggregates */
    SQE_BUILTIN_RANK,
    SQE_BUILTIN_DENSE_RANK,
    SQE_BUILTIN_PERCENT_RANK,
    SQE_BUILTIN_CUME_DIST,
    SQE_BUILTIN_NTILE,
    SQE_BUILTIN_LAG,
    SQE_BUILTIN_LEAD,
    SQE_BUILTIN_FIRST_VALUE,
    SQE_BUILTIN_LAST_VALUE,
    SQE_BUILTIN_NTH_VALUE
} sqe_builtin_kind;

typedef struct sqe_builtin sqe_builtin;

/* A call of a scalar built-in, whose arguments are already planned. */
typedef struct sqe_builtin_call {
    sqe_compiler *compiler;
    const sqe_builtin *builtin;
    const sqe_typed *args;
    size_t count;
} sqe_builtin_call;

struct sqe_builtin {
    const char *name;
    size_t min_args, max_args;
    sqe_typed (*apply)(sqe_builtin_call call);
    sqe_op op;
    sqe_integer_operator which;
    sqe_math math;
    sqe_builtin_kind kind;
    bool takes_text; /* if false, the arguments must be numbers */
};

/* Returns whether the built-in calls the C library for each row that is not NULL. */
static inline bool sqe_builtin_is_costly(const sqe_builtin *builtin)
{
    return builtin->op == SQE_OP_MATH || builtin->op == SQE_OP_MATH_OF_TWO;
}

/* These return NULL if there is no such built-in. The host may redefine a function, but never an
 * operator. */
const sqe_builtin *sqe_builtin_operator(const char *name, size_t arguments);
const sqe_builtin *sqe_builtin_function(const char *name, size_t arguments);

/* Returns the class of values that a SQLite function without a kernel returns. */
sqe_value_class sqe_class_of_function(const char *name);

#endif
