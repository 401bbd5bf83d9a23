/* The kernels that move values between rows and registers. Part of packed.inc. */

/* Whether each of the first lanes is smaller in size than `limit`, or is NULL if that is allowed.
 */
static inline PACKED_TARGET bool PACKED(all_below)(const PACK *values, size_t lanes, double limit,
                                                   bool nullable)
{
    PACK_BITS odd = {0};
    for (size_t i = 0; i * PACK_LANES < lanes; i++)
        odd |= nullable ? MAGNITUDE(values[i]) >= limit : ~(MAGNITUDE(values[i]) < limit);
    return !PACK_SIGNS((PACK)odd);
}

/* Loads the field at the offset `detail` of the rows a. */
static PACKED_TARGET bool PACKED(load)(const sqe_instruction *step, const sqe_batch *batch)
{
#define LOAD_AS(type)                      \
    case type:                             \
        sqe_lanes_load(type, step, batch); \
        break
    sqecs_type type = step->operation.type;
    switch (type) {
        LOAD_AS(SQECS_INT64);
        LOAD_AS(SQECS_INT32);
        LOAD_AS(SQECS_INT16);
        LOAD_AS(SQECS_INT8);
        LOAD_AS(SQECS_UINT32);
        LOAD_AS(SQECS_UINT16);
        LOAD_AS(SQECS_UINT8);
        LOAD_AS(SQECS_BOOL);
        LOAD_AS(SQECS_FLOAT32);
        LOAD_AS(SQECS_ENTITY);
        LOAD_AS(SQECS_TEXT);
    default:
        sqe_lanes_load(SQECS_FLOAT64, step, batch);
    }
#undef LOAD_AS
    const sqe_rows *rows = sqe_input_of(step, batch, 0);
    double *out = sqe_output_of(step, batch);
    size_t width = step->operation.width;
    for (size_t field = 0; rows->has_gaps && field < width; field++)
        for (size_t i = 0; i < batch->count; i++)
            out[i * width + field] =
                sqe_lane_of_bits(sqe_lane_bits(out[i * width + field]) |
                                 -(uint64_t)(rows->list[i] == SQE_MISSING_ROW));
    size_t lanes = sqe_lanes_of(step, batch);
    sqe_pad_lanes(out, lanes);
    return (type != SQECS_INT64 && type != SQECS_ENTITY) ||
           PACKED(all_below)((const PACK *)out, lanes, SQE_EXACT_LIMIT, true);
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

static inline PACKED_TARGET bool PACKED(fit)(const PACK *values, size_t lanes, sqecs_type type)
{
    if (sqe_type_is_real(type))
        return PACKED(fit_reals)(values, lanes,
                                 type == SQECS_FLOAT32 ? SQE_FLOAT_OVERFLOW : INFINITY);
    return type == SQECS_TEXT || type == SQE_RAW_VALUE || PACKED(fit_integers)(values, lanes, type);
}

/* Stores a in the field at the offset `detail` of the rows b. A value that doesn't fit is odd. */
static PACKED_TARGET bool PACKED(store)(const sqe_instruction *step, const sqe_batch *batch)
{
    sqecs_type type = step->operation.type;
    size_t lanes = step->varies[0] ? sqe_lanes_of(step, batch) : 1;
    if (!PACKED(fit)(sqe_input_of(step, batch, 0), lanes, type))
        return false;
#define STORE_AS(type)                      \
    case type:                              \
        sqe_lanes_store(type, step, batch); \
        break
    switch (type) {
        STORE_AS(SQECS_INT64);
        STORE_AS(SQECS_INT32);
        STORE_AS(SQECS_UINT32);
    case SQECS_UINT16:
        STORE_AS(SQECS_INT16);
    case SQECS_BOOL:
    case SQECS_UINT8:
        STORE_AS(SQECS_INT8);
        STORE_AS(SQECS_FLOAT32);
        STORE_AS(SQECS_FLOAT64);
        STORE_AS(SQECS_ENTITY);
        STORE_AS(SQECS_TEXT);
    default:
        sqe_lanes_store(SQE_RAW_VALUE, step, batch);
    }
#undef STORE_AS
    return true;
}

/* to = from + rate * factor, for `count` floats. Gives false if a result may not fit. */
static inline PACKED_TARGET bool
PACKED(advance_floats)(float *to, const float *from, const float *rate, double factor, size_t count)
{
    PACK_BITS fit = ~(PACK_BITS){0};
    size_t i = 0;
    _Pragma("GCC unroll 2") for (; i + PACK_LANES <= count; i += PACK_LANES)
    {
        PACK sum = PACK_WIDEN(from + i) + PACK_WIDEN(rate + i) * factor;
        fit &= MAGNITUDE(sum) < SQE_FLOAT_OVERFLOW;
        *(PACK_FLOATS *)(to + i) = __builtin_convertvector(sum, PACK_FLOATS) + 0.0F;
    }
    bool fits = !PACK_SIGNS((PACK)~fit);
    for (; i < count; i++) {
        double sum = from[i] + rate[i] * factor;
        fits &= fabs(sum) < SQE_FLOAT_OVERFLOW;
        to[i] = (float)sum + 0.0F;
    }
    return fits;
}

/* Stores a + b * c in the rows d. The low half of `detail` is the field's offset in a and d, and
 * the high half that in b. */
static PACKED_TARGET bool PACKED(advance)(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_rows *from = sqe_input_of(step, batch, 0);
    const sqe_rows *rate = sqe_input_of(step, batch, 1);
    const sqe_rows *to = sqe_input_of(step, batch, 3);
    double factor = *(const double *)sqe_input_of(step, batch, 2);
    size_t width = step->operation.width;
    size_t bytes = width * sizeof(float);
    if (from->has_gaps || rate->has_gaps)
        return false;
    if (sqe_rows_are_flat(from, bytes) && sqe_rows_are_flat(rate, bytes) &&
        sqe_rows_are_flat(to, bytes) &&
        PACKED(advance_floats)((float *)to->first, (const float *)from->first,
                               (const float *)rate->first, factor, sqe_lanes_of(step, batch)))
        return true;
    switch (width) {
    case 2:
        return sqe_lanes_advance(2, step, batch);
    case 3:
        return sqe_lanes_advance(3, step, batch);
    default:
        return sqe_lanes_advance(width, step, batch);
    }
}

/* Drops the rows outside the mask a from the batch's slots. */
static PACKED_TARGET bool PACKED(keep)(const sqe_instruction *step, const sqe_batch *batch)
{
    const double *mask = sqe_input_of(step, batch, 0);
    for (uint32_t g = batch->first_group; g <= batch->last_group; g++) {
        uint64_t slots = batch->slots->group[g];
        uint32_t count = sqe_popcount(slots);
        uint64_t kept = 0;
        _Pragma("GCC unroll 4") for (uint32_t i = 0; i < count; i += PACK_LANES) kept |=
            (uint64_t)PACK_SIGNS(*(const PACK *)(mask + i)) << i;
        batch->slots->group[g] = PACK_DEPOSIT(kept, slots);
        mask += count;
    }
    return true;
}
