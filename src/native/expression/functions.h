/* The functions and operators that have kernels. */
#ifndef SQE_NATIVE_FUNCTIONS_H
#define SQE_NATIVE_FUNCTIONS_H

#include "native/expression/typed.h"

typedef enum sqe_builtin_kind {
    SQE_BUILTIN_SCALAR,
    SQE_BUILTIN_COALESCE, /* these two spare the arguments that they don't need */
    SQE_BUILTIN_IIF,

    SQE_BUILTIN_COUNT, /* the aggregates */
    SQE_BUILTIN_SUM,
    SQE_BUILTIN_TOTAL,
    SQE_BUILTIN_AVG,
    SQE_BUILTIN_MIN,
    SQE_BUILTIN_MAX,

    SQE_BUILTIN_ROW_NUMBER, /* the functions of windows alone */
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

/* What a scalar function is called with. */
typedef struct sqe_application {
    sqe_compiler *compiler;
    const sqe_builtin *builtin;
    const sqe_typed *args;
    size_t count;
} sqe_application;

struct sqe_builtin {
    const char *name;
    size_t least, most; /* arguments */
    sqe_typed (*apply)(sqe_application call);
    sqe_op op;
    sqe_integer_operator which;
    sqe_math math;
    sqe_builtin_kind kind;
    bool takes_text; /* else its arguments are numbers */
};

/* Whether it calls the C library for each row that is not NULL. */
static inline bool sqe_builtin_is_costly(const sqe_builtin *builtin)
{
    return builtin->op == SQE_OP_MATH || builtin->op == SQE_OP_MATH_OF_TWO;
}

/* NULL if there is none. No host can replace an operator. */
const sqe_builtin *sqe_builtin_operator(const char *name, size_t arguments);
const sqe_builtin *sqe_builtin_function(const char *name, size_t arguments);

/* What a function of SQLite's that has no kernel gives. */
sqe_value_class sqe_class_of_function(const char *name);

#endif
