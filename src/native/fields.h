/* Moving one field of many rows to and from a register. These are inlined into each instruction
 * set's kernels with a constant `type`, where the compiler turns them into vector loops. */
#ifndef SQE_NATIVE_FIELDS_H
#define SQE_NATIVE_FIELDS_H

#include "native/operations.h"

#include <math.h>

/* The least double that rounds to an infinite float. */
#define SQE_FLOAT_OVERFLOW 0x1.ffffffp127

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

SQE_INLINE const sqecs_blob *sqe_lane_text(double lane)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a lane holds the address's bits */
    return isnan(lane) ? NULL : (const sqecs_blob *)(uintptr_t)sqe_lane_bits(lane);
}

/* 0 if the value can be no id. */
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
    case SQECS_TEXT: {
        const sqecs_blob *text = *(const sqecs_blob *const *)member;
        return text ? sqe_lane_of_bits((uintptr_t)text) : NAN;
    }
    default:
        return *(const double *)member;
    }
}

/* The value fits. As in sqe_field_write, adding 0 turns -0.0 into 0. */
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
    case SQECS_INT16:
        *(uint16_t *)member = (uint16_t)(int32_t)value;
        break;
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
        *(const sqecs_blob **)member = sqe_lane_text(value);
        break;
    default:
        *(double *)member = value;
    }
}

SQE_INLINE bool sqe_rows_are_flat(const sqe_rows *rows, size_t bytes_of_each)
{
    return rows->first && rows->stride == bytes_of_each;
}

SQE_INLINE unsigned char *sqe_rows_at(const sqe_rows *rows, size_t i)
{
    return rows->first ? rows->first + i * rows->stride : rows->list[i];
}

/* Runs `move` with `member` at each of the step's fields in each row, and `lane` its lane. */
#define SQE_EACH_MEMBER(rows, step, batch, size, move)                                           \
    do {                                                                                         \
        size_t width_ = (step)->operation.width, count_ = (batch)->count;                        \
        size_t offset_ = (size_t)(step)->operation.detail, stride_ = (rows)->stride;             \
        unsigned char *first_ = (rows)->first;                                                   \
        if (sqe_rows_are_flat(rows, width_ * (size))) {                                          \
            for (size_t lane = 0; lane < count_ * width_; lane++) {                              \
                unsigned char *member = first_ + lane * (size);                                  \
                move;                                                                            \
            }                                                                                    \
            break;                                                                               \
        }                                                                                        \
        for (size_t field_ = 0; field_ < width_; field_++, offset_ += (size)) {                  \
            size_t lane = field_, spaced_ = first_ ? count_ : 0;                                 \
            _Pragma("GCC unroll 4") for (size_t i_ = 0; i_ < spaced_; i_++, lane += width_)      \
            {                                                                                    \
                unsigned char *member = first_ + offset_ + i_ * stride_;                         \
                move;                                                                            \
            }                                                                                    \
            _Pragma("GCC unroll 4") for (size_t i_ = spaced_; i_ < count_; i_++, lane += width_) \
            {                                                                                    \
                unsigned char *member = (rows)->list[i_] + offset_;                              \
                move;                                                                            \
            }                                                                                    \
        }                                                                                        \
    } while (0)

SQE_INLINE void sqe_lanes_load(sqecs_type type, const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_rows *rows = sqe_input_of(step, batch, 0);
    double *restrict out = sqe_output_of(step, batch);
    SQE_EACH_MEMBER(rows, step, batch, sqe_lane_field_size(type),
                    out[lane] = sqe_lane_read(type, member));
}

SQE_INLINE void sqe_lanes_store(sqecs_type type, const sqe_instruction *step,
                                const sqe_batch *batch)
{
    const double *restrict values = sqe_input_of(step, batch, 0);
    const sqe_rows *rows = sqe_input_of(step, batch, 1);
    const double uniform = values[0];
    if (step->varies[0])
        SQE_EACH_MEMBER(rows, step, batch, sqe_lane_field_size(type),
                        sqe_lane_write(type, member, values[lane]));
    else
        SQE_EACH_MEMBER(rows, step, batch, sqe_lane_field_size(type),
                        sqe_lane_write(type, member, uniform));
}

/* ADVANCE, a row at a time. */
SQE_INLINE bool sqe_lanes_advance(size_t width, const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_rows *from = sqe_input_of(step, batch, 0);
    const sqe_rows *rate = sqe_input_of(step, batch, 1);
    const sqe_rows *to = sqe_input_of(step, batch, 3);
    double factor = *(const double *)sqe_input_of(step, batch, 2);
    size_t offset = (uint32_t)step->operation.detail;
    size_t rate_offset = (size_t)(step->operation.detail >> 32);
    for (size_t i = 0; i < batch->count; i++) {
        const float *starts = (const float *)(sqe_rows_at(from, i) + offset);
        const float *rates = (const float *)(sqe_rows_at(rate, i) + rate_offset);
        float *ends = (float *)(sqe_rows_at(to, i) + offset);
        for (size_t field = 0; field < width; field++) {
            double sum = starts[field] + rates[field] * factor;
            if (SQE_UNLIKELY(!(fabs(sum) < SQE_FLOAT_OVERFLOW)) && !isinf(sum))
                return false;
            ends[field] = (float)sum + 0.0F;
        }
    }
    return true;
}

#endif
