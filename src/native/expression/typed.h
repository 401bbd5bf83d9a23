/* SQL values in the graph. Types belong to values, so min(x, 20) is an integer in some rows and a
 * real in others. A lane that is the same in all rows is a constant, and costs nothing. */
#ifndef SQE_TYPED_H
#define SQE_TYPED_H

#include "native/expression/graph.h"

/* The `bound` of an id, and of any integer in a plan that is not wide. */
#define SQE_MAX_EXACT (SQE_EXACT_LIMIT - 1)

typedef struct sqe_typed {
    union {
        sqe_ref lanes[SQE_VALUE_LANES];
        struct {
            sqe_ref number, integer, error, text;
        };
    };
    double bound; /* no integer among its values is larger in size */
    bool live;    /* NULL, or the id of a live entity */
    bool never_null;
    bool collated; /* SQLite may compare its text in a way of its own */
    /* It has passed through a column whose affinity SQLite applies in some plans and not in others,
     * so a whole number may be an integer or a real. */
    bool unsure;
} sqe_typed;

static inline sqe_typed sqe_typed_real(sqe_ref number)
{
    return (sqe_typed){.lanes = {number, SQE_REF_FALSE, SQE_REF_FALSE, SQE_REF_FALSE}};
}

/* `bound` is below 2^53. */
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
    return value.integer == SQE_REF_FALSE && !value.unsure;
}

/* ---- typed.c ---- */

/* Whether integers of this size need their `error`. A plan that is not wide must check them. */
bool sqe_needs_wide(sqe_compiler *compiler, double bound);

sqe_typed sqe_typed_literal(sqe_compiler *compiler, sqe_value value);

/* The SQE_VALUE_LANES outputs of `node` from `first` on, in which SQLite gives a value. */
sqe_typed sqe_typed_outputs(sqe_compiler *compiler, sqe_ref node, size_t first,
                            sqe_value_class class);

/* 1 or 0, or NULL where neither mask holds. */
sqe_typed sqe_typed_truth(sqe_compiler *compiler, sqe_ref is_true, sqe_ref is_false);

/* What holds of a value that is either of the two; its lanes are those of the first. */
sqe_typed sqe_typed_merge(sqe_typed a, sqe_typed b);

sqe_typed sqe_typed_pick(sqe_compiler *compiler, sqe_ref mask, sqe_typed then, sqe_typed otherwise);

/* The innermost loop of its lanes. */
const sqe_loop *sqe_typed_loop(const sqe_compiler *compiler, sqe_typed value);

/* These hand the statement back for a value that SQLite would have to convert. */
sqe_typed sqe_typed_as_number(sqe_compiler *compiler, sqe_typed value);
sqe_typed sqe_typed_as_text(sqe_compiler *compiler, sqe_typed value);

/* Declines a value that is `unsure`. */
void sqe_typed_must_be_sure(sqe_compiler *compiler, sqe_typed value);

/* The mask of the rows in which the number is the id of a live entity. */
sqe_ref sqe_typed_is_alive(sqe_compiler *compiler, sqe_typed id);

/* ---- compare.c ---- */

sqe_ref sqe_typed_is_null(sqe_compiler *compiler, sqe_typed value);
sqe_ref sqe_typed_is_set(sqe_compiler *compiler, sqe_typed value);

/* The mask of the rows in which the comparison is true, or false. With NULL it is neither. */
sqe_ref sqe_typed_equal(sqe_compiler *compiler, sqe_typed a, sqe_typed b, bool wanted);
sqe_ref sqe_typed_less(sqe_compiler *compiler, sqe_typed a, sqe_typed b, bool wanted);

typedef struct sqe_key_lane {
    sqe_ref ref;
    bool is_text;
    bool descending;
} sqe_key_lane;

typedef SQE_ARRAY(sqe_key_lane) sqe_key_lanes;

/* Appends lanes that are equal just where two values are, with NULL equal to NULL. `other` is what
 * the value is to be compared with, so that both get the same lanes. */
void sqe_typed_equality_keys(sqe_compiler *compiler, sqe_typed value, sqe_typed other,
                             sqe_key_lanes *keys);

/* Appends lanes that sort as the value does. */
void sqe_typed_order_keys(sqe_compiler *compiler, sqe_typed value, bool descending,
                          bool nulls_opposite, sqe_key_lanes *keys);

/* ---- arithmetic.c: the operands are numbers ---- */

sqe_typed sqe_typed_arithmetic(sqe_compiler *compiler, sqe_integer_operator which, sqe_typed a,
                               sqe_typed b);
sqe_typed sqe_typed_negation(sqe_compiler *compiler, sqe_typed number);

/* CAST(number AS INTEGER). */
sqe_typed sqe_typed_truncated(sqe_compiler *compiler, sqe_typed number);

/* The lane of 64-bit integers, and back. Outside the mask `present` the result is NULL. */
sqe_ref sqe_typed_to_integers(sqe_compiler *compiler, sqe_typed number);
sqe_typed sqe_typed_of_integers(sqe_compiler *compiler, sqe_ref integers, sqe_ref present);

#endif
