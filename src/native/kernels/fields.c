#include "native/kernels/fields.h"

SQE_INLINE void move_field(unsigned char *member, unsigned char *item, size_t size, bool to_rows)
{
    memcpy(to_rows ? member : item, to_rows ? item : member, size);
}

SQE_INLINE void move_sized_stripe(sqe_stripe stripe, unsigned char *array, size_t size,
                                  bool to_rows)
{
    unsigned char *first = stripe.rows->first;
    unsigned char *const *list = stripe.rows->list;
    size_t stride = stripe.rows->stride;
    if (first) {
#pragma GCC unroll 8
        for (size_t i = 0; i < stripe.count; i++)
            move_field(first + stripe.offset + i * stride, array + i * size, size, to_rows);
    } else {
#pragma GCC unroll 8
        for (size_t i = 0; i < stripe.count; i++)
            move_field(list[i] + stripe.offset, array + i * size, size, to_rows);
    }
}

/* The common sizes get a loop of their own, in which a row is one or two moves. */
SQE_INLINE void move_stripe(const sqe_stripe *stripe, unsigned char *array, bool to_rows)
{
    switch (stripe->size) {
    case 1:
        move_sized_stripe(*stripe, array, 1, to_rows);
        break;
    case 2:
        move_sized_stripe(*stripe, array, 2, to_rows);
        break;
    case 4:
        move_sized_stripe(*stripe, array, 4, to_rows);
        break;
    case 8:
        move_sized_stripe(*stripe, array, 8, to_rows);
        break;
    case 12:
        move_sized_stripe(*stripe, array, 12, to_rows);
        break;
    case 16:
        move_sized_stripe(*stripe, array, 16, to_rows);
        break;
    default:
        move_sized_stripe(*stripe, array, stripe->size, to_rows);
    }
}

const unsigned char *sqe_stripe_gather(const sqe_stripe *stripe, unsigned char *copy)
{
    unsigned char *array = sqe_stripe_array(stripe, copy);
    if (array == copy)
        move_stripe(stripe, array, false);
    return array;
}

void sqe_stripe_scatter(const sqe_stripe *stripe, unsigned char *copy)
{
    if (sqe_stripe_array(stripe, copy) == copy)
        move_stripe(stripe, copy, true);
}
