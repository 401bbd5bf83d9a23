/* Walking a table's directory. */
#include "store/table.h"

const sqe_mask sqe_no_slots = {{0}};

/* Returns the first leaf that covers `*page_number` or a later page, and advances the number into
 * that leaf. Returns NULL if there is none. */
static const sqe_leaf *next_leaf(const sqe_table *table, uint32_t *page_number)
{
    uint32_t number = *page_number;
    const sqe_leaf *cached = sqe_table_near_leaf(table, number);
    if (cached)
        return cached;
    while (number / SQE_BRANCH_PAGES < table->branch_count) {
        const sqe_branch *branch = table->branches[number / SQE_BRANCH_PAGES];
        uint32_t leaf = number / SQE_LEAF_PAGES % SQE_BRANCH_LEAVES;
        if (!branch || leaf >= branch->leaf_count) {
            number = (number / SQE_BRANCH_PAGES + 1) * SQE_BRANCH_PAGES;
        } else if (!branch->leaves[leaf]) {
            number = (number / SQE_LEAF_PAGES + 1) * SQE_LEAF_PAGES;
        } else {
            *page_number = number;
            return branch->leaves[leaf];
        }
    }
    return NULL;
}

uint32_t sqe_table_seek_page(const sqe_table *table, uint32_t page_number)
{
    for (const sqe_leaf *leaf; (leaf = next_leaf(table, &page_number));) {
        uint32_t first = page_number / SQE_LEAF_PAGES * SQE_LEAF_PAGES;
        uint64_t later = leaf->used & ~sqe_bits_below(page_number);
        if (later)
            return first + sqe_lowest_bit(later);
        page_number = first + SQE_LEAF_PAGES;
    }
    return SQE_PAGE_LIMIT;
}

uint32_t sqe_table_next_changed(const sqe_table *table, uint32_t page_number, uint64_t since)
{
    if (table->stamp < since)
        return SQE_PAGE_LIMIT;
    for (const sqe_leaf *leaf;
         page_number < table->stamped_end && (leaf = next_leaf(table, &page_number));) {
        uint32_t first = page_number / SQE_LEAF_PAGES * SQE_LEAF_PAGES;
        uint64_t later = leaf->stamp >= since ? leaf->stamped & ~sqe_bits_below(page_number) : 0;
        for (; later; later &= later - 1)
            if (leaf->entries[sqe_lowest_bit(later)].stamp >= since)
                return first + sqe_lowest_bit(later);
        page_number = first + SQE_LEAF_PAGES;
    }
    return SQE_PAGE_LIMIT;
}

uint64_t sqe_table_next(const sqe_table *table, uint64_t index)
{
    if (index >= SQE_NO_INDEX)
        return SQE_NO_INDEX;
    uint32_t number = sqe_page_of((uint32_t)index);
    uint32_t slot = sqe_mask_next(sqe_table_mask(table, number), sqe_slot_of((uint32_t)index));
    while (slot == SQE_PAGE_SLOTS) {
        number = sqe_table_next_page(table, number + 1);
        if (number == SQE_PAGE_LIMIT)
            return SQE_NO_INDEX;
        slot = sqe_mask_next(sqe_table_mask(table, number), 0);
    }
    return sqe_index_at(number, slot);
}

uint64_t sqe_table_next_of_changed(const sqe_table *table, uint64_t index, uint64_t since)
{
    for (; index < SQE_NO_INDEX; index = (index / SQE_PAGE_SLOTS + 1) * SQE_PAGE_SLOTS) {
        uint32_t number = sqe_table_next_changed(table, sqe_page_of((uint32_t)index), since);
        if (number == SQE_PAGE_LIMIT)
            break;
        index = SQE_MAX(index, sqe_index_at(number, 0));
        uint32_t slot = sqe_mask_next(sqe_table_mask(table, number), sqe_slot_of((uint32_t)index));
        if (slot < SQE_PAGE_SLOTS)
            return sqe_index_at(number, slot);
    }
    return SQE_NO_INDEX;
}

uint64_t sqe_table_skip(const sqe_table *table, uint64_t index, uint64_t count)
{
    for (index = sqe_table_next(table, index); count > 0 && index < SQE_NO_INDEX;) {
        uint32_t number = sqe_page_of((uint32_t)index);
        const sqe_page *page = sqe_table_page(table, number);
        uint32_t left = page->count - sqe_mask_rank(&page->mask, sqe_slot_of((uint32_t)index));
        bool leaves_page = count >= left;
        index = sqe_table_next(table,
                               leaves_page ? ((uint64_t)number + 1) * SQE_PAGE_SLOTS : index + 1);
        count -= leaves_page ? left : 1;
    }
    return index;
}

uint64_t sqe_table_next_gap(const sqe_table *table, uint64_t index)
{
    while (index < SQE_NO_INDEX) {
        uint32_t number = sqe_page_of((uint32_t)index);
        uint32_t slot =
            sqe_mask_next_gap(sqe_table_mask(table, number), sqe_slot_of((uint32_t)index));
        index = (uint64_t)number * SQE_PAGE_SLOTS + slot;
        if (slot < SQE_PAGE_SLOTS)
            break;
    }
    return index;
}

static uint64_t leaf_end(const sqe_leaf *leaf, uint32_t first_page)
{
    for (uint64_t used = leaf ? leaf->used : 0; used; used &= ~sqe_bit(sqe_highest_bit(used))) {
        const sqe_page *page = leaf->entries[sqe_highest_bit(used)].page;
        if (page->count)
            return (uint64_t)sqe_index_at(first_page + sqe_highest_bit(used),
                                          sqe_mask_last(&page->mask)) +
                   1;
    }
    return 0;
}

uint64_t sqe_table_end(const sqe_table *table)
{
    for (uint32_t end = table->page_end; table->count && end > 0;) {
        uint32_t last = end - 1;
        bool has_branch = table->branches[last / SQE_BRANCH_PAGES] != NULL;
        end = last - last % (has_branch ? SQE_LEAF_PAGES : SQE_BRANCH_PAGES);
        uint64_t found = leaf_end(sqe_table_leaf(table, last), end);
        if (found)
            return found;
    }
    return 0;
}

static size_t blob_bytes(const sqe_layout *layout, const sqe_page *page)
{
    size_t bytes = 0;
    for (uint32_t f = 0; layout->blob_count && f < layout->field_count; f++) {
        if (!sqe_type_is_blob(layout->fields[f].type))
            continue;
        SQE_EACH_SLOT (slot, &page->mask)
            bytes += sqe_block_bytes(
                sqe_row_blob(sqe_page_row(page, slot, layout->size), &layout->fields[f]));
    }
    return bytes;
}

size_t sqe_table_bytes(const sqe_table *table)
{
    size_t bytes = sqe_block_bytes(table->branches);
    for (uint32_t b = 0; b < table->branch_count; b++) {
        const sqe_branch *branch = table->branches[b];
        bytes += sqe_block_bytes(branch);
        for (uint32_t leaf = 0; branch && leaf < branch->leaf_count; leaf++)
            bytes += sqe_block_bytes(branch->leaves[leaf]);
    }
    SQE_EACH_PAGE (number, table) {
        const sqe_page *page = sqe_table_page(table, number);
        bytes += sqe_block_bytes(page) + blob_bytes(table->layout, page);
    }
    return bytes;
}
