/* The kernels that find a table's rows, either by the batch's own slots or by entity ids as keys.
 * Part of packed.inc. */

/* ---- By slot. These kernels write four lanes at a time, and registers have room for it. ---- */

static inline PACKED_TARGET bool
PACKED(mask_of_table)(const sqe_table *table, const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_mask *present = table ? sqe_table_mask(table, batch->page_number) : &sqe_no_slots;
    double *out = sqe_output_of(step, batch);
    PACK_WORDS lane_bits;
    for (int i = 0; i < PACK_LANES; i++)
        LANE(lane_bits, i) = 1U << i;
    for (uint32_t g = batch->first_group; g <= batch->last_group; g++) {
        uint64_t has = PACK_EXTRACT(sqe_mask_group(present, g), sqe_mask_group(batch->slots, g));
        uint32_t count = sqe_popcount(sqe_mask_group(batch->slots, g));
        for (uint32_t i = 0; i < count; i += PACK_LANES, has >>= PACK_LANES)
            *(PACK *)(out + i) = REALS(MASK((lane_bits & has) == lane_bits));
        out += count;
    }
    return sqe_pad_lanes(sqe_output_of(step, batch), batch->count);
}

static PACKED_TARGET bool PACKED(has)(const sqe_instruction *step, const sqe_batch *batch)
{
    return PACKED(mask_of_table)(step->operation.subject, step, batch);
}

static PACKED_TARGET bool PACKED(hidden)(const sqe_instruction *step, const sqe_batch *batch)
{
    return PACKED(mask_of_table)(batch->hidden, step, batch);
}

#if PACK_LANES > 1
typedef uintptr_t PACKED(addresses)
    __attribute__((vector_size(4 * sizeof(uintptr_t)), aligned(sizeof(uintptr_t)), may_alias));

static SQE_NOINLINE PACKED_TARGET void PACKED(list_all_rows)(const sqe_page *page,
                                                             const sqe_batch *batch, sqe_rows *rows)
{
    unsigned char **list = rows->list;
    size_t stride = rows->stride;
    PACKED(addresses) offsets[16];
    SQE_UNROLL(16)
    for (size_t nibble = 0; nibble < 16; nibble++) {
        const uint32_t *at = sqe_nibble_positions(nibble);
        offsets[nibble] = (PACKED(addresses)){at[0], at[1], at[2], at[3]} * (uint32_t)stride;
    }
    for (uint32_t g = batch->first_group, last = batch->last_group; g <= last; g++) {
        sqe_page_group group = sqe_page_group_at(page, g, stride);
        uint64_t chosen = PACK_EXTRACT(sqe_mask_group(batch->slots, g), group.places);
        PACKED(addresses) first = (PACKED(addresses)){0} + (uintptr_t)group.rows;
        SQE_UNROLL(4)
        for (uint32_t i = 0; i < SQE_GROUP_SLOTS; i += 4, chosen >>= 4, first += 4 * stride) {
            *(PACKED(addresses) *)list = first + offsets[chosen & 15];
            list += sqe_popcount(chosen & 15);
        }
    }
}
#endif

/* Lists the rows one by one, for a sparse batch or one in which some rows are missing. Unless
 * `stand_in` is NULL, it is listed for those. */
static SQE_NOINLINE PACKED_TARGET void PACKED(list_some_rows)(const sqe_page *page,
                                                              const sqe_batch *batch,
                                                              sqe_rows *rows,
                                                              unsigned char *stand_in)
{
    unsigned char **list = rows->list;
    size_t stride = rows->stride;
    for (size_t i = 0, count = batch->count; stand_in && i < count; i++)
        list[i] = stand_in;
    for (uint32_t g = batch->first_group; page && g <= batch->last_group; g++) {
        uint64_t slots = sqe_mask_group(batch->slots, g);
        sqe_page_group group = sqe_page_group_at(page, g, stride);
        for (uint64_t bits = slots & group.present; bits; bits &= bits - 1) {
            uint64_t below = ~bits & (bits - 1);
            list[sqe_popcount(slots & below)] =
                group.rows + sqe_popcount(group.places & below) * stride;
        }
        list += sqe_popcount(slots);
    }
}

static PACKED_TARGET bool PACKED(rows)(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table *table = step->operation.subject;
    const sqe_page *page = sqe_table_page(table, batch->page_number);
    const sqe_mask *slots = batch->slots;
    sqe_rows *rows = sqe_output_of(step, batch);
    uint64_t missing = !page;
    for (uint32_t g = batch->first_group; page && g <= batch->last_group; g++)
        missing |= sqe_mask_group(slots, g) & ~sqe_mask_group(sqe_page_slots(page), g);
    bool has_defaults = step->operation.detail == SQE_ROWS_OR_DEFAULTS;
    unsigned char *stand_in = has_defaults ? (void *)table->layout->defaults : SQE_MISSING_ROW;
    *rows = (sqe_rows){.stride = table->row_size, .has_missing = missing && !has_defaults};
    if (!missing && sqe_batch_is_one_array(batch, page))
        rows->first = sqe_page_row(page, sqe_batch_first_slot(batch), rows->stride);
#if PACK_LANES > 1
    else if (!missing && batch->count >= 12 * (batch->last_group - batch->first_group + 2))
        PACKED(list_all_rows)(page, batch, rows);
#endif
    else
        PACKED(list_some_rows)(page, batch, rows, missing ? stand_in : NULL);
    return true;
}

/* ---- By key ---- */

/* Lists the row of each index, and returns whether any is missing. That is unpredictable, so it is
 * handled without a branch. */
static inline PACKED_TARGET bool PACKED(find_rows)(const sqe_table *table, const uint32_t *indices,
                                                   size_t count, bool expects_full,
                                                   unsigned char **list)
{
    static const sqe_leaf no_leaf = {0};
    static const sqe_page no_page = {0};
    size_t row_size = table->row_size;
    uint64_t all_present = 1;
    for (size_t i = 0; i < count;) {
        uint32_t leaf_number = sqe_page_of(indices[i]) / SQE_LEAF_PAGES;
        const sqe_leaf *leaf = sqe_table_leaf(table, sqe_page_of(indices[i]));
        leaf = leaf ? leaf : &no_leaf;
        for (; i < count && sqe_page_of(indices[i]) / SQE_LEAF_PAGES == leaf_number; i++) {
            uint32_t number = sqe_page_of(indices[i]);
            uint32_t slot = sqe_slot_of(indices[i]);
            if (expects_full && SQE_LIKELY(sqe_leaf_full_rows(leaf, number))) {
                list[i] = sqe_leaf_full_rows(leaf, number) + slot * row_size;
                continue;
            }
            const sqe_page *page =
                sqe_leaf_page(leaf, number) ? sqe_leaf_page(leaf, number) : &no_page;
            uintptr_t row = sqe_page_row_address(page, slot, row_size);
            uint64_t present = sqe_page_has(page, slot);
            list[i] = (unsigned char *)((uintptr_t)SQE_MISSING_ROW +
                                        ((row - (uintptr_t)SQE_MISSING_ROW) & -present));
            all_present &= present;
        }
    }
    return !all_present;
}

static inline PACKED_TARGET bool PACKED(find_in_map)(const sqe_row_map *map, size_t row_size,
                                                     const uint32_t *indices, size_t count,
                                                     unsigned char **restrict list)
{
    const sqe_row_map_entry *entries = map->entries;
    uintptr_t missing = (uintptr_t)SQE_MISSING_ROW;
    SQE_UNROLL(4)
    for (size_t i = 0; i < count; i++) {
        const sqe_row_map_entry *entry = &entries[indices[i] / SQE_GROUP_SLOTS];
        uint32_t shift = ~indices[i] % SQE_GROUP_SLOTS;
        uintptr_t offset = entry->offset + sqe_popcount(entry->places << shift) * row_size;
        list[i] =
            (unsigned char *)(missing +
                              (offset & (uintptr_t)((int64_t)(entry->present << shift) >> 63)));
    }
    uintptr_t has_missing = 0;
    for (size_t i = 0; i < count; i++)
        has_missing |= -(uintptr_t)(list[i] == SQE_MISSING_ROW);
    return has_missing;
}

/* Marks as missing the rows of hidden entities, and those whose key has a stale generation. */
static bool PACKED(check_found)(const sqe_instruction *step, const sqe_batch *batch,
                                const sqe_table *hidden)
{
    const double *keys = sqe_input_of(step, batch, 0);
    sqe_rows *rows = sqe_output_of(step, batch);
    bool live = step->operation.detail & SQE_FIND_LIVE;
    for (size_t i = 0; i < batch->count; i++) {
        sqecs_entity entity = sqe_lane_entity(keys[i]);
        if (step->operation.detail & SQE_FIND_SPAWNING && rows->list[i] == SQE_MISSING_ROW &&
            sqe_index_of(entity) && sqe_entity_is_current(batch->world, entity))
            return false;
        if ((!live && !sqe_entity_is_current(batch->world, entity)) ||
            (hidden && sqe_table_has(hidden, sqe_index_of(entity)))) {
            rows->list[i] = SQE_MISSING_ROW;
            rows->has_missing = true;
        }
    }
    return true;
}

/* A key that is not a valid id becomes the index 0, which no entity has. */
static inline PACKED_TARGET void PACKED(indices_of_keys)(const double *keys, size_t count,
                                                         bool are_live, uint32_t *indices)
{
    SQE_UNROLL(2)
    for (size_t i = 0; i < count; i += PACK_LANES) {
        PACK key = *(const PACK *)(keys + i);
        PACK_BITS is_id = MASK(key > 0);
        if (!are_live)
            is_id &= MASK(key < SQE_EXACT_LIMIT) & MASK(PACK_TRUNC(key) == key);
        PACK_BITS low_bits =
            BITS(key + REALS(MASK(key < 0x1p52) & BITS(BROADCAST(0x1p52)))) & is_id;
        for (size_t lane = 0; lane < PACK_LANES; lane++)
            indices[i + lane] = (uint32_t)LANE(low_bits, lane);
    }
}

/* Finishes a FIND with SQE_FIND_INDEX, which has looked up the index 0 for each NULL key. */
static inline PACKED_TARGET void
PACKED(fill_in_defaults)(const sqe_table *table, const double *keys, size_t count, sqe_rows *rows)
{
    unsigned char *defaults = (void *)table->layout->defaults;
    unsigned char **restrict list = rows->list;
    uintptr_t has_null = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned char *row = list[i] == SQE_MISSING_ROW ? defaults : list[i];
        list[i] = keys[i] == keys[i] ? row : SQE_MISSING_ROW;
        has_null |= -(uintptr_t)(keys[i] != keys[i]);
    }
    rows->has_missing = has_null;
}

static PACKED_TARGET bool PACKED(find)(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table *table = step->operation.subject;
    const sqe_table *hidden = step->operation.detail & SQE_FIND_VISIBLE ? batch->hidden : NULL;
    const double *keys = sqe_input_of(step, batch, 0);
    uint32_t indices[SQE_MAX_BATCH_ROWS];
    if (step->operation.detail & SQE_FIND_LIVE)
        PACKED(indices_of_keys)(keys, batch->count, true, indices);
    else
        PACKED(indices_of_keys)(keys, batch->count, false, indices);
    sqe_rows *rows = sqe_output_of(step, batch);
    sqe_row_map *map = (void *)(batch->frame + step->state);
    rows->first = NULL;
    if (table->count > table->page_count * (SQE_PAGE_SLOTS - SQE_GROUP_SLOTS / 2)) {
        rows->has_missing = PACKED(find_rows)(table, indices, batch->count, true, rows->list);
    } else if (batch->count > 1 && !sqe_row_map_note_keys(map, table, batch)) {
        return false;
    } else if (batch->count > 1 && map->entries) {
        for (size_t i = 0, count = batch->count; i < count; i++)
            indices[i] = SQE_MIN(indices[i], map->end);
        rows->has_missing =
            PACKED(find_in_map)(map, table->row_size, indices, batch->count, rows->list);
    } else {
        rows->has_missing = PACKED(find_rows)(table, indices, batch->count, false, rows->list);
    }
    if (step->operation.detail & SQE_FIND_INDEX)
        PACKED(fill_in_defaults)(table, keys, batch->count, rows);
    return (!hidden && (step->operation.detail & SQE_FIND_LIVE)) ||
           PACKED(check_found)(step, batch, hidden);
}

static PACKED_TARGET bool PACKED(found)(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_rows *rows = sqe_input_of(step, batch, 0);
    uint64_t *restrict out = sqe_output_of(step, batch);
    size_t count = batch->count;
    if (!rows->has_missing)
        memset(out, 0xff, count * sizeof *out);
    else
        for (size_t i = 0; i < count; i++)
            out[i] = -(uint64_t)(rows->list[i] != SQE_MISSING_ROW);
    return sqe_pad_lanes(out, count);
}
