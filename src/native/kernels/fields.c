#include "native/kernels/fields.h"

SQE_INLINE void move_field(unsigned char *member, unsigned char *item, size_t size, bool to_rows)
{
    memcpy(to_rows ? member : item, to_rows ? item : member, size);
}

SQE_INLINE void move_sized_slice(sqe_slice slice, unsigned char *array, size_t size, bool to_rows)
{
    unsigned char *first = slice.rows->first;
    unsigned char *const *list = slice.rows->list;
    size_t stride = slice.rows->stride;
    if (first) {
        SQE_UNROLL(8)
        for (size_t i = 0; i < slice.count; i++)
            move_field(first + slice.offset + i * stride, array + i * size, size, to_rows);
    } else {
        SQE_UNROLL(8)
        for (size_t i = 0; i < slice.count; i++)
            move_field(list[i] + slice.offset, array + i * size, size, to_rows);
    }
}

/* The common sizes get a loop of their own, in which a row is one or two moves. */
SQE_INLINE void move_slice(const sqe_slice *slice, unsigned char *array, bool to_rows)
{
    switch (slice->size) {
    case 1:
        move_sized_slice(*slice, array, 1, to_rows);
        break;
    case 2:
        move_sized_slice(*slice, array, 2, to_rows);
        break;
    case 4:
        move_sized_slice(*slice, array, 4, to_rows);
        break;
    case 8:
        move_sized_slice(*slice, array, 8, to_rows);
        break;
    case 12:
        move_sized_slice(*slice, array, 12, to_rows);
        break;
    case 16:
        move_sized_slice(*slice, array, 16, to_rows);
        break;
    default:
        move_sized_slice(*slice, array, slice->size, to_rows);
    }
}

const unsigned char *sqe_slice_gather(const sqe_slice *slice, unsigned char *copy)
{
    unsigned char *array = sqe_slice_array(slice, copy);
    if (array == copy)
        move_slice(slice, array, false);
    return array;
}

void sqe_slice_scatter(const sqe_slice *slice, unsigned char *copy)
{
    if (sqe_slice_array(slice, copy) == copy)
        move_slice(slice, copy, true);
}
