/* Converting between fields and lanes. The loops are inlined into each instruction set's kernels
 * with a constant `type`, where the compiler vectorises them. */
#ifndef SQE_NATIVE_FIELDS_H
#define SQE_NATIVE_FIELDS_H

#include "native/kernels/operations.h"

#include <math.h>

/* The least double that rounds to an infinite float. */
#define SQE_FLOAT_OVERFLOW 0x1.ffffffp127

/* A double whose lowest bit is worth 1. Adding an integer of magnitude below 2^51 to its bits adds
 * the same amount to its value. */
#define SQE_INTEGER_BIAS 0x1.8p52

SQE_INLINE size_t sqe_lane_field_size(sqecs_type type)
{
    switch (type) {
    case SQECS_INT8:
    case SQECS_UINT8:
    case SQECS_BOOL:
        return 1;
    case SQECS_INT16:
    case SQECS_UINT16:
        return 2;
    case SQECS_INT32:
    case SQECS_UINT32:
    case SQECS_FLOAT32:
        return 4;
    case SQECS_TEXT:
        return sizeof(void *);
    default:
        return 8;
    }
}

SQE_INLINE double sqe_lane_of_bits(uint64_t bits)
{
    double lane = 0;
    memcpy(&lane, &bits, sizeof lane);
    return lane;
}

SQE_INLINE uint64_t sqe_lane_bits(double lane)
{
    uint64_t bits = 0;
    memcpy(&bits, &lane, sizeof bits);
    return bits;
}

/* Converts an integer below 2^51 to a double, in a way that can be vectorised. */
SQE_INLINE double sqe_small_integer_lane(uint64_t integer)
{
    return sqe_lane_of_bits(sqe_lane_bits(SQE_INTEGER_BIAS) + integer) - SQE_INTEGER_BIAS;
}

SQE_INLINE const sqecs_blob *sqe_lane_text(uint64_t lane)
{
    return (const sqecs_blob *)(uintptr_t)lane;
}

/* Orders text as SQLite's BINARY collation does, with NULL first. */
SQE_INLINE int sqe_text_compare(const sqecs_blob *a, const sqecs_blob *b)
{
    if (a == b || !a || !b)
        return (a != NULL) - (b != NULL);
    int order = memcmp(a->bytes, b->bytes, SQE_MIN(a->size, b->size));
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

/* The inverse of the KEY kernel. */
SQE_INLINE double sqe_real_of_key(uint64_t key)
{
    return sqe_lane_of_bits(key >> 63 ? key & INT64_MAX : ~key);
}

/* Rebuilds a 64-bit integer from its nearest real and the `error` by which that real misses it. Any
 * other real is converted as by SQLite's CAST, and NULL gives 0. */
SQE_INLINE int64_t sqe_integer_of(double real, double error)
{
    if (real >= 0x1p63)
        return error < 0 ? INT64_MAX + ((int64_t)error + 1) : INT64_MAX;
    return real > -0x1p63 ? (int64_t)real + (int64_t)error
           : real < 0     ? INT64_MIN + (int64_t)error
                          : 0;
}

SQE_INLINE double sqe_rounding_error(int64_t integer)
{
    double real = (double)integer;
    return (double)(real >= 0x1p63 ? integer - INT64_MAX - 1 : integer - (int64_t)real);
}

/* A SQL value of any type takes these lanes. */
enum {
    SQE_LANE_NUMBER,  /* the number as a real; NULL for text */
    SQE_LANE_INTEGER, /* a mask: the number is an integer */
    SQE_LANE_ERROR,   /* an integer's rounding error, as in sqe_integer_of; otherwise 0 */
    SQE_LANE_TEXT,
    SQE_VALUE_LANES
};

/* The text in a lane, or NULL. */
SQE_INLINE sqe_value sqe_value_of_text_lane(uint64_t lane)
{
    const sqecs_blob *text = sqe_lane_text(lane);
    return text ? (sqe_value){.type = SQE_VALUE_TEXT, .bytes = text->bytes, .size = text->size}
                : sqe_null();
}

SQE_INLINE sqe_value sqe_value_of_lanes(const uint64_t lanes[SQE_VALUE_LANES])
{
    double number = sqe_lane_of_bits(lanes[SQE_LANE_NUMBER]);
    if (lanes[SQE_LANE_TEXT])
        return sqe_value_of_text_lane(lanes[SQE_LANE_TEXT]);
    if (isnan(number) || !lanes[SQE_LANE_INTEGER])
        return sqe_real(number);
    return sqe_integer(sqe_integer_of(number, sqe_lane_of_bits(lanes[SQE_LANE_ERROR])));
}

/* Returns 0 if the value cannot be an entity id. */
SQE_INLINE sqecs_entity sqe_lane_entity(double lane)
{
    int64_t id = lane >= 1 && lane < SQE_EXACT_LIMIT ? (int64_t)lane : 0;
    return (double)id == lane ? (sqecs_entity)id : 0;
}

SQE_INLINE double sqe_lane_read(sqecs_type type, const void *member)
{
    switch (type) {
    case SQECS_INT64:
        return (double)*(const int64_t *)member;
    case SQECS_INT32:
        return *(const int32_t *)member;
    case SQECS_INT16:
        return *(const int16_t *)member;
    case SQECS_INT8:
        return *(const int8_t *)member;
    case SQECS_UINT32:
        return *(const uint32_t *)member;
    case SQECS_UINT16:
        return *(const uint16_t *)member;
    case SQECS_UINT8:
        return *(const uint8_t *)member;
    case SQECS_BOOL:
        return *(const uint8_t *)member != 0;
    case SQECS_FLOAT32:
        return *(const float *)member;
    case SQECS_ENTITY:
        return *(const int64_t *)member ? (double)*(const int64_t *)member : NAN;
    case SQECS_TEXT:
        return sqe_lane_of_bits((uintptr_t) * (const sqecs_blob *const *)member);
    default:
        return *(const double *)member;
    }
}

/* The value must fit the type. As in sqe_field_write, adding 0 turns -0.0 into 0. */
SQE_INLINE void sqe_lane_write(sqecs_type type, void *member, double value)
{
    switch (type) {
    case SQECS_INT64:
        *(int64_t *)member = (int64_t)value;
        break;
    case SQECS_ENTITY:
        *(int64_t *)member = isnan(value) ? 0 : (int64_t)value;
        break;
    case SQECS_UINT32:
        *(uint32_t *)member = (uint32_t)value;
        break;
    case SQECS_INT32:
        *(int32_t *)member = (int32_t)value;
        break;
    case SQECS_UINT16:
    case SQECS_INT16:
        *(uint16_t *)member = (uint16_t)(int32_t)value;
        break;
    case SQECS_BOOL:
    case SQECS_UINT8:
    case SQECS_INT8:
        *(uint8_t *)member = (uint8_t)(int32_t)value;
        break;
    case SQECS_FLOAT32:
        *(float *)member = (float)value + 0.0F;
        break;
    case SQECS_FLOAT64:
        *(double *)member = value + 0.0;
        break;
    case SQECS_TEXT:
        *(const sqecs_blob **)member = sqe_lane_text(sqe_lane_bits(value));
        break;
    default:
        memcpy(member, &value, sizeof value);
    }
}

SQE_INLINE void sqe_lanes_read(sqecs_type type, const unsigned char *restrict fields,
                               double *restrict lanes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        lanes[i] = sqe_lane_read(type, fields + i * sqe_lane_field_size(type));
}

SQE_INLINE void sqe_lanes_write(sqecs_type type, unsigned char *restrict fields,
                                const double *restrict lanes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sqe_lane_write(type, fields + i * sqe_lane_field_size(type), lanes[i]);
}

/* ---- fields.c ---- */

/* A slice is the same range of bytes in each row of a batch: one field, or several adjacent
 * ones. */
typedef struct sqe_slice {
    const sqe_rows *rows;
    size_t offset, size;
    size_t count;
} sqe_slice;

/* Room for a slice as one contiguous array. */
typedef union sqe_slice_copy {
    unsigned char bytes[SQE_MAX_BATCH_LANES * sizeof(double)];
    double alignment;
} sqe_slice_copy;

/* Returns the slice's own memory if it is contiguous, which it is if it covers whole adjacent rows.
 * Otherwise returns `copy`. */
SQE_INLINE unsigned char *sqe_slice_array(const sqe_slice *slice, unsigned char *copy)
{
    const sqe_rows *rows = slice->rows;
    return rows->first && rows->stride == slice->size ? rows->first : copy;
}

/* Returns the slice of the step's fields, starting at `offset`, in the rows of one of its
 * inputs. */
SQE_INLINE sqe_slice sqe_slice_of(const sqe_instruction *step, const sqe_batch *batch, size_t input,
                                  uint32_t offset)
{
    size_t size = step->operation.width * sqe_lane_field_size(step->operation.type);
    return (sqe_slice){sqe_input_of(step, batch, input), offset, size, batch->count};
}

/* Sets the `width` lanes of each missing row to NULL. */
SQE_INLINE void sqe_lanes_null_missing(const sqe_slice *slice, double *restrict lanes, size_t width)
{
    unsigned char *const *list = slice->rows->list;
    for (size_t i = 0, count = slice->count; i < count; i++)
        for (size_t lane = i * width; lane < (i + 1) * width; lane++)
            lanes[lane] = sqe_lane_of_bits(sqe_lane_bits(lanes[lane]) |
                                           -(uint64_t)(list[i] == SQE_MISSING_ROW));
}

/* Returns sqe_slice_array, after copying the slice into `copy` if it is not contiguous. */
const unsigned char *sqe_slice_gather(const sqe_slice *slice, unsigned char *copy);

/* Writes `copy` back to the rows, unless the slice is contiguous and so was written in place. */
void sqe_slice_scatter(const sqe_slice *slice, unsigned char *copy);

#endif
