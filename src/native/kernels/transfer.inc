/* The kernels that move values between rows and registers. Part of packed.inc. */

/* Whether each of the first `lanes` values has a magnitude below `limit`, or is NULL if
 * `nullable`. */
static inline PACKED_TARGET bool PACKED(all_below)(const PACK *values, size_t lanes, double limit,
                                                   bool nullable)
{
    PACK_BITS large = {0};
    SQE_UNROLL(4)
    for (size_t i = 0; i < (lanes + PACK_LANES - 1) / PACK_LANES; i++)
        large |=
            nullable ? MASK(MAGNITUDE(values[i]) >= limit) : ~MASK(MAGNITUDE(values[i]) < limit);
    return !ANY(large);
}

static PACKED_TARGET void PACKED(read_lanes)(sqecs_type type, const unsigned char *fields,
                                             double *lanes, size_t count)
{
#define READ_AS(type)                               \
    case type:                                      \
        sqe_lanes_read(type, fields, lanes, count); \
        break
    switch (type) {
        READ_AS(SQECS_INT64);
        READ_AS(SQECS_INT32);
        READ_AS(SQECS_INT16);
        READ_AS(SQECS_INT8);
        READ_AS(SQECS_UINT32);
        READ_AS(SQECS_UINT16);
        READ_AS(SQECS_UINT8);
        READ_AS(SQECS_BOOL);
        READ_AS(SQECS_FLOAT32);
        READ_AS(SQECS_ENTITY);
        READ_AS(SQECS_TEXT);
    default:
        sqe_lanes_read(SQECS_FLOAT64, fields, lanes, count);
    }
#undef READ_AS
}

/* AVX2 cannot convert 64-bit integers to doubles, so this uses SQE_INTEGER_BIAS, which works for
 * magnitudes below 2^51. Returns false if an integer was too large to convert. */
static inline PACKED_TARGET bool PACKED(read_small_integers)(const unsigned char *fields,
                                                             double *lanes, size_t count,
                                                             bool zero_is_null)
{
    PACK_WORDS large = {0};
    size_t i = 0;
    for (; i + PACK_LANES <= count; i += PACK_LANES) {
        PACK_WORDS integers = WORDS_AT(fields + i * sizeof(int64_t));
        large |= (integers + (1ULL << 51)) >> 52;
        PACK value = REALS(integers + sqe_lane_bits(SQE_INTEGER_BIAS)) - SQE_INTEGER_BIAS;
        *(PACK *)(lanes + i) = zero_is_null ? NULL_WHERE(MASK(value == 0), value) : value;
    }
    bool small = !ANY(MASK(large != 0));
    for (; i < count; i++) {
        lanes[i] =
            sqe_lane_read(zero_is_null ? SQECS_ENTITY : SQECS_INT64, fields + i * sizeof(int64_t));
        small &= !(fabs(lanes[i]) >= SQE_EXACT_LIMIT);
    }
    return small;
}

/* Loads the field at the offset `detail` of the rows a. */
static PACKED_TARGET bool PACKED(load)(const sqe_instruction *step, const sqe_batch *batch)
{
    sqecs_type type = step->operation.type;
    sqe_slice slice = sqe_slice_of(step, batch, 0, (uint32_t)step->operation.detail);
    sqe_slice_copy copy;
    double *out = sqe_output_of(step, batch);
    const unsigned char *fields =
        sqe_slice_gather(&slice, type == SQECS_FLOAT64 ? (void *)out : copy.bytes);
    size_t lanes = sqe_lanes_of(step, batch);
    bool wide = type == SQECS_INT64 || type == SQECS_ENTITY;
    bool small = wide && PACKED(read_small_integers)(fields, out, lanes, type == SQECS_ENTITY);
    if (!small && fields != (void *)out)
        PACKED(read_lanes)(type, fields, out, lanes);
    if (slice.rows->has_missing && type != SQECS_TEXT && step->operation.width == 1)
        sqe_lanes_null_missing(&slice, out, 1);
    else if (slice.rows->has_missing && type != SQECS_TEXT)
        sqe_lanes_null_missing(&slice, out, step->operation.width);
    sqe_pad_lanes(out, lanes);
    return !wide || small || PACKED(all_below)((const PACK *)out, lanes, SQE_EXACT_LIMIT, true);
}

static PACKED_TARGET bool PACKED(fit_integers)(const PACK *values, size_t lanes, sqecs_type type)
{
    const sqe_type_info *info = sqe_type_describe(type);
    double least = SQE_MAX((double)info->min, 1 - SQE_EXACT_LIMIT);
    double most = SQE_MIN((double)info->max, SQE_EXACT_LIMIT - 1);
    int64_t nullable = type == SQECS_ENTITY ? -1 : 0;
    PACK_BITS fit = ~(PACK_BITS){0};
    for (size_t i = 0; i * PACK_LANES < lanes; i++) {
        PACK a = values[i];
        fit &=
            (MASK(a >= least) & MASK(a <= most) & MASK(PACK_TRUNC(a) == a)) | (NULLS(a) & nullable);
    }
    return !ANY(~fit);
}

/* Infinities fit, but finite numbers that would round to one do not. */
static PACKED_TARGET bool PACKED(fit_reals)(const PACK *values, size_t lanes, double limit)
{
    if (PACKED(all_below)(values, lanes, limit, false))
        return true;
    PACK_BITS fit = ~(PACK_BITS){0};
    for (size_t i = 0; i * PACK_LANES < lanes; i++)
        fit &= MASK(MAGNITUDE(values[i]) < limit) | MASK(MAGNITUDE(values[i]) == INFINITY);
    return !ANY(~fit);
}

static inline PACKED_TARGET bool PACKED(all_fit)(const PACK *values, size_t lanes, sqecs_type type)
{
    if (sqe_type_is_real(type))
        return PACKED(fit_reals)(values, lanes,
                                 type == SQECS_FLOAT32 ? SQE_FLOAT_OVERFLOW : INFINITY);
    return type == SQECS_TEXT || type == SQE_RAW_VALUE || PACKED(fit_integers)(values, lanes, type);
}

static PACKED_TARGET void PACKED(write_lanes)(sqecs_type type, unsigned char *fields,
                                              const double *lanes, size_t count)
{
#define WRITE_AS(type)                               \
    case type:                                       \
        sqe_lanes_write(type, fields, lanes, count); \
        break
    switch (type) {
        WRITE_AS(SQECS_INT64);
        WRITE_AS(SQECS_INT32);
        WRITE_AS(SQECS_UINT32);
    case SQECS_UINT16:
        WRITE_AS(SQECS_INT16);
    case SQECS_BOOL:
    case SQECS_UINT8:
        WRITE_AS(SQECS_INT8);
        WRITE_AS(SQECS_FLOAT32);
        WRITE_AS(SQECS_FLOAT64);
        WRITE_AS(SQECS_ENTITY);
        WRITE_AS(SQECS_TEXT);
    default:
        sqe_lanes_write(SQE_RAW_VALUE, fields, lanes, count);
    }
#undef WRITE_AS
}

/* Copies a, and falls back unless each value fits a field of the step's type. */
static PACKED_TARGET bool PACKED(fit)(const sqe_instruction *step, const sqe_batch *batch)
{
    return PACKED(copy)(step, batch) &&
           PACKED(all_fit)(sqe_output_of(step, batch), batch->count, step->operation.type);
}

/* Stores a in the field at the offset `detail` of the rows b. Falls back unless each value fits. */
static PACKED_TARGET bool PACKED(store)(const sqe_instruction *step, const sqe_batch *batch)
{
    sqecs_type type = step->operation.type;
    const PACK *values = sqe_input_of(step, batch, 0);
    size_t lanes = sqe_lanes_of(step, batch);
    if (!PACKED(all_fit)(values, step->varies[0] ? lanes : 1, type))
        return false;
    PACK repeated[SQE_MAX_BATCH_LANES / PACK_LANES];
    for (size_t i = 0; !step->varies[0] && i * PACK_LANES < lanes; i++)
        repeated[i] = values[0];
    sqe_slice slice = sqe_slice_of(step, batch, 1, (uint32_t)step->operation.detail);
    sqe_slice_copy copy;
    PACKED(write_lanes)
    (type, sqe_slice_array(&slice, copy.bytes),
     (const double *)(step->varies[0] ? values : repeated), lanes);
    sqe_slice_scatter(&slice, copy.bytes);
    return true;
}

/* Computes to = from + rate * factor for `count` floats. Returns false if a result doesn't fit. */
static inline PACKED_TARGET bool
PACKED(advance_floats)(float *to, const float *from, const float *rate, double factor, size_t count)
{
    PACK_BITS fit = ~(PACK_BITS){0};
    size_t packed = count - count % PACK_LANES;
    SQE_UNROLL(4)
    for (size_t i = 0; i < packed; i += PACK_LANES) {
        PACK sum = PACK_WIDEN(from + i) + PACK_WIDEN(rate + i) * factor;
        fit &= MASK(MAGNITUDE(sum) < SQE_FLOAT_OVERFLOW);
        STORE_FLOATS(to + i, sum);
    }
    for (size_t i = ANY(~fit) ? 0 : packed; i < count; i++) {
        double sum = from[i] + rate[i] * factor;
        if (!(fabs(sum) < SQE_FLOAT_OVERFLOW) && !isinf(sum))
            return false;
        to[i] = (float)sum + 0.0F;
    }
    return true;
}

/* A fused load, multiply-add and store, as for x = x + vx * :dt. Stores a + b * c in the rows d,
 * where a and b are rows too and c is uniform. The low 32 bits of `detail` are the field's offset
 * in a and d, and the high 32 bits are its offset in b. */
static PACKED_TARGET bool PACKED(multiply_add_store)(const sqe_instruction *step,
                                                     const sqe_batch *batch)
{
    sqe_slice from = sqe_slice_of(step, batch, 0, (uint32_t)step->operation.detail);
    sqe_slice rate = sqe_slice_of(step, batch, 1, (uint32_t)(step->operation.detail >> 32));
    sqe_slice to = sqe_slice_of(step, batch, 3, (uint32_t)step->operation.detail);
    sqe_slice_copy copies[3];
    if (from.rows->has_missing || rate.rows->has_missing ||
        !PACKED(advance_floats)((float *)sqe_slice_array(&to, copies[2].bytes),
                                (const float *)sqe_slice_gather(&from, copies[0].bytes),
                                (const float *)sqe_slice_gather(&rate, copies[1].bytes),
                                *(const double *)sqe_input_of(step, batch, 2),
                                sqe_lanes_of(step, batch)))
        return false;
    sqe_slice_scatter(&to, copies[2].bytes);
    return true;
}

/* Removes the rows where the mask a is false from the batch's slots. */
static PACKED_TARGET bool PACKED(keep)(const sqe_instruction *step, const sqe_batch *batch)
{
    const double *mask = sqe_input_of(step, batch, 0);
    for (uint32_t g = batch->first_group; g <= batch->last_group; g++) {
        uint64_t slots = sqe_mask_group(batch->slots, g);
        uint32_t count = sqe_popcount(slots);
        uint64_t kept = 0;
        SQE_UNROLL(4)
        for (uint32_t i = 0; i < count; i += PACK_LANES)
            kept |= (uint64_t)PACK_SIGN_BITS(*(const PACK *)(mask + i)) << i;
        sqe_mask_set_group(batch->slots, g, PACK_DEPOSIT(kept, slots));
        mask += count;
    }
    return true;
}
