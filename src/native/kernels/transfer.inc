/* The kernels that move values between rows and registers. Part of packed.inc. */

/* Whether each of the first lanes is smaller in size than `limit`, or is NULL if that is allowed.
 */
static inline PACKED_TARGET bool PACKED(all_below)(const PACK *values, size_t lanes, double limit,
                                                   bool nullable)
{
    PACK_BITS large = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < (lanes + PACK_LANES - 1) / PACK_LANES; i++)
        large |= nullable ? MAGNITUDE(values[i]) >= limit : ~(MAGNITUDE(values[i]) < limit);
    return !PACK_SIGNS((PACK)large);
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

/* AVX2 cannot convert 64-bit integers, but those below 2^51 in size fit in the low bits of
 * SQE_INTEGER_BIAS. Gives false if any is larger. */
static inline PACKED_TARGET bool PACKED(read_small_integers)(const unsigned char *fields,
                                                             double *lanes, size_t count,
                                                             bool zero_is_null)
{
    PACK_WORDS large = {0};
    size_t i = 0;
    for (; i + PACK_LANES <= count; i += PACK_LANES) {
        PACK_WORDS integers = (PACK_WORDS) * (const PACK *)(fields + i * sizeof(int64_t));
        large |= (integers + (1ULL << 51)) >> 52;
        PACK value = (PACK)(integers + (PACK_WORDS)EVERY(SQE_INTEGER_BIAS)) - SQE_INTEGER_BIAS;
        *(PACK *)(lanes + i) = zero_is_null ? NULL_WHERE(value == 0, value) : value;
    }
    bool small = !PACK_SIGNS((PACK)(large != 0));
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
    sqe_stripe stripe = sqe_stripe_of(step, batch, 0, (uint32_t)step->operation.detail);
    sqe_stripe_copy copy;
    double *out = sqe_output_of(step, batch);
    const unsigned char *fields =
        sqe_stripe_gather(&stripe, type == SQECS_FLOAT64 ? (void *)out : copy.bytes);
    size_t lanes = sqe_lanes_of(step, batch);
    bool wide = type == SQECS_INT64 || type == SQECS_ENTITY;
    bool small = wide && PACKED(read_small_integers)(fields, out, lanes, type == SQECS_ENTITY);
    if (!small && fields != (void *)out)
        PACKED(read_lanes)(type, fields, out, lanes);
    if (stripe.rows->has_gaps && type != SQECS_TEXT && step->operation.width == 1)
        sqe_lanes_null_gaps(&stripe, out, 1);
    else if (stripe.rows->has_gaps && type != SQECS_TEXT)
        sqe_lanes_null_gaps(&stripe, out, step->operation.width);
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
        fit &= ((a >= least) & (a <= most) & (PACK_TRUNC(a) == a)) | (NULLS(a) & nullable);
    }
    return !PACK_SIGNS((PACK)~fit);
}

/* Infinities fit, but not the numbers that would become one. */
static PACKED_TARGET bool PACKED(fit_reals)(const PACK *values, size_t lanes, double limit)
{
    if (PACKED(all_below)(values, lanes, limit, false))
        return true;
    PACK_BITS fit = ~(PACK_BITS){0};
    for (size_t i = 0; i * PACK_LANES < lanes; i++)
        fit &= (MAGNITUDE(values[i]) < limit) | (MAGNITUDE(values[i]) == INFINITY);
    return !PACK_SIGNS((PACK)~fit);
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

/* Passes a on, if each value fits a field of the step's type. */
static PACKED_TARGET bool PACKED(fit)(const sqe_instruction *step, const sqe_batch *batch)
{
    return PACKED(copy)(step, batch) &&
           PACKED(all_fit)(sqe_output_of(step, batch), batch->count, step->operation.type);
}

/* Stores a in the field at the offset `detail` of the rows b, if each value fits. */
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
    sqe_stripe stripe = sqe_stripe_of(step, batch, 1, (uint32_t)step->operation.detail);
    sqe_stripe_copy copy;
    PACKED(write_lanes)
    (type, sqe_stripe_array(&stripe, copy.bytes),
     (const double *)(step->varies[0] ? values : repeated), lanes);
    sqe_stripe_scatter(&stripe, copy.bytes);
    return true;
}

/* to = from + rate * factor, for `count` floats. Gives false if a result doesn't fit. */
static inline PACKED_TARGET bool
PACKED(advance_floats)(float *to, const float *from, const float *rate, double factor, size_t count)
{
    PACK_BITS fit = ~(PACK_BITS){0};
    size_t packed = count - count % PACK_LANES;
#pragma GCC unroll 4
    for (size_t i = 0; i < packed; i += PACK_LANES) {
        PACK sum = PACK_WIDEN(from + i) + PACK_WIDEN(rate + i) * factor;
        fit &= MAGNITUDE(sum) < SQE_FLOAT_OVERFLOW;
        *(PACK_FLOATS *)(to + i) = __builtin_convertvector(sum, PACK_FLOATS) + 0.0F;
    }
    for (size_t i = PACK_SIGNS((PACK)~fit) ? 0 : packed; i < count; i++) {
        double sum = from[i] + rate[i] * factor;
        if (!(fabs(sum) < SQE_FLOAT_OVERFLOW) && !isinf(sum))
            return false;
        to[i] = (float)sum + 0.0F;
    }
    return true;
}

/* Stores a + b * c in the rows d. The low half of `detail` is the field's offset in a and d, and
 * the high half that in b. */
static PACKED_TARGET bool PACKED(advance)(const sqe_instruction *step, const sqe_batch *batch)
{
    sqe_stripe from = sqe_stripe_of(step, batch, 0, (uint32_t)step->operation.detail);
    sqe_stripe rate = sqe_stripe_of(step, batch, 1, (uint32_t)(step->operation.detail >> 32));
    sqe_stripe to = sqe_stripe_of(step, batch, 3, (uint32_t)step->operation.detail);
    sqe_stripe_copy copies[3];
    if (from.rows->has_gaps || rate.rows->has_gaps ||
        !PACKED(advance_floats)((float *)sqe_stripe_array(&to, copies[2].bytes),
                                (const float *)sqe_stripe_gather(&from, copies[0].bytes),
                                (const float *)sqe_stripe_gather(&rate, copies[1].bytes),
                                *(const double *)sqe_input_of(step, batch, 2),
                                sqe_lanes_of(step, batch)))
        return false;
    sqe_stripe_scatter(&to, copies[2].bytes);
    return true;
}

/* Drops the rows outside the mask a from the batch's slots. */
static PACKED_TARGET bool PACKED(keep)(const sqe_instruction *step, const sqe_batch *batch)
{
    const double *mask = sqe_input_of(step, batch, 0);
    for (uint32_t g = batch->first_group; g <= batch->last_group; g++) {
        uint64_t slots = sqe_mask_group(batch->slots, g);
        uint32_t count = sqe_popcount(slots);
        uint64_t kept = 0;
        _Pragma("GCC unroll 4") for (uint32_t i = 0; i < count; i += PACK_LANES) kept |=
            (uint64_t)PACK_SIGNS(*(const PACK *)(mask + i)) << i;
        sqe_mask_set_group(batch->slots, g, PACK_DEPOSIT(kept, slots));
        mask += count;
    }
    return true;
}
