/* The kernels that find rows: those of the batch's own slots, or those of any keys. */
#include "native/kernels/fields.h"
#include "world/entity.h"
#include "world/index.h"

const uint64_t sqe_missing_row[SQECS_MAX_ROW_SIZE / sizeof(uint64_t)] = {0};

/* ---- By slot ---- */

bool sqe_kernel_entity(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_page *generations = sqe_table_page(&batch->world->generations, batch->page_number);
    double *out = sqe_output_of(step, batch);
    for (uint32_t g = batch->first_group; g <= batch->last_group; g++) {
        uint64_t slots = batch->slots->group[g];
        double first = sqe_index_at(batch->page_number, g * SQE_GROUP_SLOTS);
        double *lane = out;
        if (slots == UINT64_MAX)
            for (int i = 0; i < SQE_GROUP_SLOTS; i++)
                *lane++ = first + i;
        else
            for (uint64_t bits = slots; bits; bits &= bits - 1)
                *lane++ = first + sqe_lowest_bit(bits);
        for (uint64_t aged = generations ? generations->mask.group[g] & slots : 0; aged;
             aged &= aged - 1) {
            uint32_t slot = g * SQE_GROUP_SLOTS + sqe_lowest_bit(aged);
            const uint32_t *generation =
                (const void *)sqe_page_row(generations, slot, sizeof *generation);
            out[sqe_popcount(slots & sqe_bits_below(slot))] += *generation * 0x1p32;
        }
        out = lane;
    }
    return sqe_pad_lanes(sqe_output_of(step, batch), batch->count);
}

static bool mask_of_table(const sqe_table *table, const sqe_instruction *step,
                          const sqe_batch *batch)
{
    const sqe_mask *present = table ? sqe_table_mask(table, batch->page_number) : &sqe_no_slots;
    double *out = sqe_output_of(step, batch);
    for (uint32_t g = batch->first_group; g <= batch->last_group; g++) {
        uint64_t has = present->group[g];
        for (uint64_t bits = batch->slots->group[g]; bits; bits &= bits - 1)
            *out++ = sqe_lane_of_bits(-(has >> sqe_lowest_bit(bits) & 1));
    }
    return sqe_pad_lanes(sqe_output_of(step, batch), batch->count);
}

bool sqe_kernel_has(const sqe_instruction *step, const sqe_batch *batch)
{
    return mask_of_table(step->operation.subject, step, batch);
}

bool sqe_kernel_hidden(const sqe_instruction *step, const sqe_batch *batch)
{
    return mask_of_table(batch->hidden, step, batch);
}

static void list_rows(const sqe_page *page, const sqe_batch *batch, sqe_rows *rows)
{
    unsigned char **next = rows->list;
    size_t stride = rows->stride;
    for (uint32_t g = batch->first_group; g <= batch->last_group; g++) {
        uint64_t bits = batch->slots->group[g];
        uint64_t present = page ? page->mask.group[g] : 0;
        uint64_t places = page ? sqe_page_places(page, g) : 0;
        unsigned char *first = page ? page->rows + page->start[g] * stride : NULL;
        if (bits & ~present)
            for (; bits; bits &= bits - 1)
                *next++ = present & bits & -bits
                              ? first + sqe_popcount(places & ~bits & (bits - 1)) * stride
                              : SQE_MISSING_ROW;
        else if (bits == places)
            for (size_t i = 0, count = sqe_popcount(bits); i < count; i++)
                *next++ = first + i * stride;
        else if (places == UINT64_MAX)
            for (; bits; bits &= bits - 1)
                *next++ = first + sqe_lowest_bit(bits) * stride;
        else
            for (; bits; bits &= bits - 1)
                *next++ = first + sqe_popcount(places & ~bits & (bits - 1)) * stride;
    }
}

void sqe_rows_locate(const sqe_page *page, const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table *table = step->operation.subject;
    const uint64_t *groups = batch->slots->group;
    uint64_t missing = !page;
    for (uint32_t g = batch->first_group; page && g <= batch->last_group; g++)
        missing |= groups[g] & ~page->mask.group[g];
    sqe_rows *rows = sqe_output_of(step, batch);
    *rows = (sqe_rows){.stride = table->row_size, .has_gaps = missing != 0};
    if (!missing) {
        uint32_t first = sqe_page_position(page, batch->first_group * SQE_GROUP_SLOTS +
                                                     sqe_lowest_bit(groups[batch->first_group]));
        uint32_t last = sqe_page_position(page, batch->last_group * SQE_GROUP_SLOTS +
                                                    sqe_highest_bit(groups[batch->last_group]));
        if (last - first + 1 == batch->count)
            rows->first = page->rows + first * rows->stride;
    }
    if (!rows->first)
        list_rows(page, batch, rows);
}

bool sqe_kernel_rows(const sqe_instruction *step, const sqe_batch *batch)
{
    sqe_rows_locate(sqe_table_page(step->operation.subject, batch->page_number), step, batch);
    return true;
}

bool sqe_kernel_single_row(const sqe_instruction *step, const sqe_batch *batch)
{
    sqe_rows *rows = sqe_output_of(step, batch);
    *rows = (sqe_rows){.first = (unsigned char *)sqe_table_row(step->operation.subject, 0)};
    return rows->first != NULL;
}

/* ---- By key ---- */

/* Neighbouring keys mostly share a leaf of the directory, which covers 65,536 slots. */
SQE_INLINE bool find_rows_by_key(const sqe_table *table, const double *keys, size_t count,
                                 bool live, unsigned char **list)
{
    static const sqe_leaf no_leaf = {0};
    const sqe_leaf *leaf = &no_leaf;
    uint32_t leaf_number = UINT32_MAX;
    size_t row_size = table->row_size;
    bool has_gaps = false;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = (uint32_t)(live ? (int64_t)(keys[i] > 0 ? keys[i] : 0)
                                         : (int64_t)sqe_lane_entity(keys[i]));
        uint32_t number = sqe_page_of(index);
        if (SQE_UNLIKELY(number / SQE_LEAF_PAGES != leaf_number)) {
            leaf_number = number / SQE_LEAF_PAGES;
            leaf = sqe_table_leaf(table, number);
            leaf = leaf ? leaf : &no_leaf;
        }
        unsigned char *row = sqe_page_find(leaf->entries[number % SQE_LEAF_PAGES].page,
                                           sqe_slot_of(index), row_size);
        list[i] = row ? row : SQE_MISSING_ROW;
        has_gaps |= !row;
    }
    return has_gaps;
}

/* No entity has the index 0, so a key that is no id finds nothing there. */
bool sqe_kernel_find(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table *table = step->operation.subject;
    const sqe_table *hidden = step->operation.detail & SQE_FIND_VISIBLE ? batch->hidden : NULL;
    bool live = step->operation.detail & SQE_FIND_LIVE;
    const double *keys = sqe_input_of(step, batch, 0);
    sqe_rows *rows = sqe_output_of(step, batch);
    rows->first = NULL;
    rows->has_gaps = live ? find_rows_by_key(table, keys, batch->count, true, rows->list)
                          : find_rows_by_key(table, keys, batch->count, false, rows->list);
    for (size_t i = 0; (hidden || !live) && i < batch->count; i++) {
        sqecs_entity entity = sqe_lane_entity(keys[i]);
        if (step->operation.detail & SQE_FIND_SPAWNING && rows->list[i] == SQE_MISSING_ROW &&
            sqe_index_of(entity) && sqe_entity_is_current(batch->world, entity))
            return false;
        if ((!live && !sqe_entity_is_current(batch->world, entity)) ||
            (hidden && sqe_table_has(hidden, sqe_index_of(entity)))) {
            rows->list[i] = SQE_MISSING_ROW;
            rows->has_gaps = true;
        }
    }
    return true;
}

bool sqe_kernel_found(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_rows *rows = sqe_input_of(step, batch, 0);
    double *out = sqe_output_of(step, batch);
    for (size_t i = 0, count = batch->count; i < count; i++)
        out[i] = sqe_lane_of_bits(-(uint64_t)(!rows->has_gaps || rows->list[i] != SQE_MISSING_ROW));
    return sqe_pad_lanes(out, batch->count);
}

/* The entity that has the name a. The index of names has caught up. */
bool sqe_kernel_named(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_component *names = batch->world->names;
    const uint64_t *texts = sqe_input_of(step, batch, 0);
    double *out = sqe_output_of(step, batch);
    for (size_t i = 0; i < batch->count; i++) {
        sqe_value name = sqe_value_of_lanes(
            (uint64_t[SQE_VALUE_LANES]){sqe_lane_bits(NAN), [SQE_LANE_TEXT] = texts[i]});
        uint32_t index = 0;
        bool found = texts[i] && sqe_index_find_any(names, names->indexes, name, &index);
        out[i] = found ? (double)sqe_entity_at(batch->world, index) : NAN;
    }
    return sqe_pad_lanes(out, batch->count);
}
