/* SQL values in the graph. SQL is dynamically typed: min(x, 20) is an integer in some rows and a
 * real in others. So a value is four nodes, called its lanes. `number` is a double, or NaN for NULL
 * and text. `integer` is the mask of the rows in which that is an integer. `error` is what rounding
 * a 64-bit integer to `number` lost. `text` is a string, or none. A lane that is the same in all
 * rows is a constant, and costs nothing. */
#ifndef SQE_TYPED_H
#define SQE_TYPED_H

#include "native/expression/graph.h"

/* The `bound` of an entity id, and the largest `bound` in a plan that is not wide. */
#define SQE_MAX_EXACT (SQE_EXACT_LIMIT - 1)

typedef struct sqe_typed {
    union {
        sqe_ref lanes[SQE_VALUE_LANES];
        struct {
            sqe_ref number, integer, error, text;
        };
    };
    double bound; /* an upper bound on the magnitude of its integer values */
    bool live;    /* the value is always NULL or the id of a live entity */
    bool never_null;
    bool collated; /* its text may have a collation other than BINARY */
    /* A whole number may be an integer or a real, because the value passed through a column whose
     * affinity SQLite applies in some of its plans and not in others. */
    bool ambiguous_type;
} sqe_typed;

static inline sqe_typed sqe_typed_real(sqe_ref number)
{
    return (sqe_typed){.lanes = {number, SQE_REF_FALSE, SQE_REF_FALSE, SQE_REF_FALSE}};
}

/* `bound` must be below 2^53. */
static inline sqe_typed sqe_typed_integer(sqe_ref number, double bound)
{
    return (sqe_typed){.lanes = {number, SQE_REF_TRUE, SQE_REF_FALSE, SQE_REF_FALSE},
                       .bound = bound};
}

static inline sqe_typed sqe_typed_entity(sqe_ref number, bool live)
{
    sqe_typed entity = sqe_typed_integer(number, SQE_MAX_EXACT);
    entity.live = live;
    return entity;
}

static inline sqe_typed sqe_typed_text(sqe_ref text)
{
    return (sqe_typed){.lanes = {SQE_REF_NULL, SQE_REF_TRUE, SQE_REF_FALSE, text}};
}

static inline sqe_typed sqe_typed_null(void)
{
    sqe_typed null = sqe_typed_integer(SQE_REF_NULL, 0);
    null.live = true;
    return null;
}

static inline bool sqe_may_be_number(sqe_typed value)
{
    return value.number != SQE_REF_NULL;
}

static inline bool sqe_may_be_text(sqe_typed value)
{
    return value.text != SQE_REF_FALSE;
}

static inline bool sqe_is_surely_real(sqe_typed value)
{
    return value.integer == SQE_REF_FALSE && !value.ambiguous_type;
}

/* ---- typed.c ---- */

/* Returns whether integers up to `bound` must be computed in 64 bits. If the plan is not wide, it
 * returns false and notes that a run may need a wide plan; the caller must check the values. */
bool sqe_needs_wide(sqe_compiler *compiler, double bound);

sqe_typed sqe_typed_literal(sqe_compiler *compiler, sqe_value value);

/* Returns the value that SQLite supplies in SQE_VALUE_LANES outputs of `node`, from `first` on. */
sqe_typed sqe_typed_outputs(sqe_compiler *compiler, sqe_ref node, size_t first,
                            sqe_value_class class);

/* Converts a condition to a value: 1 or 0, or NULL where neither mask is set. */
sqe_typed sqe_typed_truth(sqe_compiler *compiler, sqe_ref is_true, sqe_ref is_false);

/* Returns `a` with its bound and flags weakened so that they also hold for `b`. */
sqe_typed sqe_typed_merge(sqe_typed a, sqe_typed b);

sqe_typed sqe_typed_pick(sqe_compiler *compiler, sqe_ref mask, sqe_typed then, sqe_typed otherwise);

/* Returns the innermost loop of the value's lanes. */
const sqe_loop *sqe_typed_loop(const sqe_compiler *compiler, sqe_typed value);

/* These require a number, or text. A row that SQLite would have to convert hands the statement back
 * to SQLite, and a value that always has the wrong type is declined. */
sqe_typed sqe_typed_as_number(sqe_compiler *compiler, sqe_typed value);
sqe_typed sqe_typed_as_text(sqe_compiler *compiler, sqe_typed value);

/* Declines the statement if the value has `ambiguous_type`. */
void sqe_typed_require_known_type(sqe_compiler *compiler, sqe_typed value);

/* Returns the mask of the rows in which `id` is the id of a live entity. */
sqe_ref sqe_typed_is_alive(sqe_compiler *compiler, sqe_typed id);

/* ---- compare.c ---- */

sqe_ref sqe_typed_is_null(sqe_compiler *compiler, sqe_typed value);
sqe_ref sqe_typed_is_not_null(sqe_compiler *compiler, sqe_typed value);

/* These return the mask of the rows in which the comparison's result is `wanted`. A comparison with
 * NULL is neither true nor false. */
sqe_ref sqe_typed_equal(sqe_compiler *compiler, sqe_typed a, sqe_typed b, bool wanted);
sqe_ref sqe_typed_less(sqe_compiler *compiler, sqe_typed a, sqe_typed b, bool wanted);

typedef struct sqe_key_lane {
    sqe_ref ref;
    bool is_text;
    bool descending;
} sqe_key_lane;

typedef SQE_ARRAY(sqe_key_lane) sqe_key_lanes;

/* Appends key lanes that are equal exactly where two values are, with NULL equal to NULL. `other`
 * is the value that it will be compared with, so that both get the same set of lanes. */
void sqe_typed_equality_keys(sqe_compiler *compiler, sqe_typed value, sqe_typed other,
                             sqe_key_lanes *keys);

/* Appends key lanes that sort as the value does. */
void sqe_typed_order_keys(sqe_compiler *compiler, sqe_typed value, bool descending,
                          bool nulls_opposite, sqe_key_lanes *keys);

/* ---- arithmetic.c: the operands are numbers ---- */

sqe_typed sqe_typed_arithmetic(sqe_compiler *compiler, sqe_integer_operator which, sqe_typed a,
                               sqe_typed b);
sqe_typed sqe_typed_negation(sqe_compiler *compiler, sqe_typed number);

/* CAST(number AS INTEGER). */
sqe_typed sqe_typed_truncated(sqe_compiler *compiler, sqe_typed number);

/* These convert a number to a lane of 64-bit integers, and back. Converting back yields NULL
 * outside the mask `present`. */
sqe_ref sqe_typed_to_integers(sqe_compiler *compiler, sqe_typed number);
sqe_typed sqe_typed_of_integers(sqe_compiler *compiler, sqe_ref integers, sqe_ref present);

#endif
