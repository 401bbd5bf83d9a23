#include "native/kernels/row_map.h"

enum {
    /* A larger map would miss the cache as often as the pages do. */
    MAX_MAPPED_PAGES = 1024
};

_Static_assert(sizeof(sqe_row_map) <= SQE_STATE_BYTES, "it is an instruction's state");

static sqe_row_map_entry entry_of_group(const sqe_page *page, uint32_t group, size_t row_size)
{
    if (!page)
        return (sqe_row_map_entry){0};
    sqe_page_group found = sqe_page_group_at(page, group, row_size);
    return (sqe_row_map_entry){found.present, found.places,
                               (uintptr_t)found.rows - row_size - (uintptr_t)SQE_MISSING_ROW};
}

bool sqe_row_map_note_keys(sqe_row_map *map, const sqe_table *table, const sqe_batch *batch)
{
    size_t group_count = (size_t)table->page_end * SQE_PAGE_GROUPS;
    map->keys += batch->count;
    if (map->entries || map->keys < 2 * group_count || table->page_end > MAX_MAPPED_PAGES)
        return true;
    void *block = NULL;
    if (!batch->alloc_optional(batch->worker, (group_count + 1) * sizeof(sqe_row_map_entry),
                               &block))
        return false;
    sqe_row_map_entry *entries = block;
    if (!entries)
        return true;
    map->entries = entries;
    map->end = table->page_end * SQE_PAGE_SLOTS;
    for (uint32_t number = 0; number < table->page_end; number++) {
        const sqe_page *page = sqe_table_page(table, number);
        for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++)
            *entries++ = entry_of_group(page, g, table->row_size);
    }
    *entries = (sqe_row_map_entry){0};
    return true;
}
