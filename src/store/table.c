/* Changing a table. */
#include "store/table.h"

enum {
    MIN_SPARE_LIMIT = 4,
    MIN_DIRECT_ROWS = 32
};

void sqe_table_init(sqe_table *table, sqe_store *store, const sqe_layout *layout,
                    sqe_durability durability)
{
    *table = (sqe_table){
        .row_size = layout->size,
        .store = store,
        .layout = layout,
        .journalled = durability == SQE_JOURNALLED,
        .pool = {.memory = store->memory, .layout = layout, .spare_limit = MIN_SPARE_LIMIT},
        .next = store->tables};
    if (store->tables)
        store->tables->previous = table;
    store->tables = table;
    store->table_count++;
}

void sqe_table_free(sqe_table *table)
{
    if (!table->store)
        return;
    sqe_memory *memory = table->store->memory;
    SQE_EACH_PAGE (number, table)
        sqe_page_release(&table->pool, sqe_table_page(table, number));
    sqe_page_pool_drain(&table->pool);
    for (uint32_t b = 0; b < table->branch_count; b++) {
        sqe_branch *branch = table->branches[b];
        for (uint32_t leaf = 0; branch && leaf < branch->leaf_count; leaf++)
            sqe_free(memory, branch->leaves[leaf]);
        sqe_free(memory, branch);
    }
    sqe_free(memory, table->branches);
    sqe_free(memory, table->staging);
    *(table->previous ? &table->previous->next : &table->store->tables) = table->next;
    if (table->next)
        table->next->previous = table->previous;
    if (table->store->next_to_tidy == table)
        table->store->next_to_tidy = table->next;
    table->store->table_count--;
    *table = (sqe_table){0};
}

/* Like realloc, but zeroes the added bytes. On failure it returns NULL and keeps `old`. */
static void *enlarge(sqe_memory *memory, void *old, size_t old_size, size_t size)
{
    void *block = sqe_alloc_zeroed(memory, 1, size);
    if (block && old) {
        memcpy(block, old, old_size);
        sqe_free(memory, old);
    }
    return block;
}

static size_t branch_size(uint32_t leaf_count)
{
    return sizeof(sqe_branch) + leaf_count * sizeof(sqe_leaf *);
}

static sqe_leaf *make_leaf(sqe_table *table, uint32_t page_number)
{
    sqe_memory *memory = table->store->memory;
    uint32_t b = page_number / SQE_BRANCH_PAGES;
    if (b >= table->branch_count) {
        sqe_branch **branches =
            enlarge(memory, table->branches, table->branch_count * sizeof(sqe_branch *),
                    (b + 1) * sizeof(sqe_branch *));
        if (!branches)
            return NULL;
        table->branches = branches;
        table->branch_count = b + 1;
    }
    sqe_branch *branch = table->branches[b];
    uint32_t leaf = page_number / SQE_LEAF_PAGES % SQE_BRANCH_LEAVES;
    uint32_t leaf_count = branch ? branch->leaf_count : 0;
    if (leaf >= leaf_count) {
        branch = enlarge(memory, branch, branch_size(leaf_count), branch_size(leaf + 1));
        if (!branch)
            return NULL;
        branch->leaf_count = leaf + 1;
        table->branches[b] = branch;
    }
    branch->leaves[leaf] = sqe_alloc_zeroed(memory, 1, sizeof(sqe_leaf));
    if (page_number / SQE_LEAF_PAGES < SQE_NEAR_LEAVES)
        table->near_leaves[leaf] = branch->leaves[leaf];
    return branch->leaves[leaf];
}

sqecs_status sqe_table_reserve_entry(sqe_table *table, uint32_t page_number)
{
    return sqe_table_leaf(table, page_number) || make_leaf(table, page_number) ? SQECS_OK
                                                                               : SQECS_NOMEM;
}

SQE_INLINE void stamp_page(sqe_table *table, sqe_leaf *leaf, uint32_t page_number)
{
    sqe_entry *entry = &leaf->entries[page_number % SQE_LEAF_PAGES];
    table->latest_page = entry->page;
    table->latest_number = page_number;
    entry->stamp = leaf->stamp = table->stamp = table->store->clock;
    if (table->watch)
        sqe_watch_alert(table->store, table->watch);
}

/* Puts `page`, which may be NULL, in the directory and stamps its entry. It changes no reference
 * count, of either the old page or the new. */
static void set_page(sqe_table *table, uint32_t page_number, sqe_page *page)
{
    sqe_leaf *leaf = sqe_table_leaf(table, page_number);
    sqe_entry *entry = &leaf->entries[page_number % SQE_LEAF_PAGES];
    if (entry->page) {
        table->count -= entry->page->count;
        table->page_count--;
        table->pool.spare_limit -= SQE_SPARES_PER_PAGE;
        leaf->used &= ~sqe_bit(page_number);
    }
    if (page) {
        table->count += page->count;
        table->page_count++;
        table->pool.spare_limit += SQE_SPARES_PER_PAGE;
        leaf->used |= sqe_bit(page_number);
        table->page_end = SQE_MAX(table->page_end, page_number + 1);
    } else if (!leaf->used) {
        table->has_empty_leaf |= page_number >= SQE_LEAF_PAGES;
        table->page_end = table->page_count ? table->page_end : 0;
    }
    entry->page = page;
    leaf->stamped |= sqe_bit(page_number);
    table->stamped_end = SQE_MAX(table->stamped_end, page_number + 1);
    sqe_table_note_fullness(table, page_number, page);
    stamp_page(table, leaf, page_number);
}

/* Records the page in the journal, unless that was done already under the innermost mark. Returns
 * its directory entry, or NULL on failure. */
static sqe_entry *journal_page(sqe_table *table, uint32_t page_number)
{
    if (sqe_table_reserve_entry(table, page_number) != SQECS_OK)
        return NULL;
    sqe_entry *entry = sqe_table_entry(table, page_number);
    sqe_store *store = table->store;
    if (!table->journalled || !sqe_journal_is_open(store))
        return entry;
    uint64_t serial = store->levels.items[store->levels.count - 1].serial;
    if (entry->mark_serial >= serial || (entry->page && entry->page == table->pinned))
        return entry;
    sqe_record record = {NULL, table, entry->page, entry->mark_serial, page_number};
    if (!SQE_PUSH(store->memory, &store->records, record))
        return NULL;
    entry->mark_serial = serial;
    if (entry->page)
        entry->page->references++;
    return entry;
}

sqe_entry *sqe_table_open_slow(sqe_table *table, uint32_t page_number)
{
    sqe_leaf *leaf = sqe_table_leaf(table, page_number);
    sqe_entry *entry = leaf ? &leaf->entries[page_number % SQE_LEAF_PAGES] : NULL;
    if (entry && entry->page && entry->page->references == 1 &&
        !sqe_journal_is_open(table->store)) {
        sqe_page_drop_hashes(entry->page);
        stamp_page(table, leaf, page_number);
        return entry;
    }
    if (!(entry = journal_page(table, page_number)))
        return NULL;
    sqe_page *page = entry->page;
    if (page && page->references > 1 && page != table->pinned) {
        page = sqe_page_copy(&table->pool, page);
        if (!page)
            return NULL;
        entry->page->references--;
    }
    if (page)
        sqe_page_drop_hashes(page);
    set_page(table, page_number, page);
    return entry;
}

/* Guesses how many rows a new page will get. A page that was emptied by many removals tends to fill
 * up again, and any other tends to get as many rows as the page before it. */
static uint32_t expected_rows(const sqe_table *table, uint32_t page_number)
{
    if (sqe_table_leaf(table, page_number)->emptied_loose & sqe_bit(page_number) &&
        !table->store->memory->max_bytes)
        return SQE_PAGE_SLOTS;
    const sqe_page *before = page_number ? sqe_table_page(table, page_number - 1) : NULL;
    return before ? before->count : 1;
}

sqe_page *sqe_table_reserve_slow(sqe_table *table, uint32_t index)
{
    uint32_t number = sqe_page_of(index);
    sqe_entry *entry = sqe_table_open(table, number);
    if (!entry)
        return NULL;
    sqe_page *page = entry->page;
    if (!page) {
        page = sqe_page_create(&table->pool, expected_rows(table, number));
        if (!page)
            return NULL;
        set_page(table, number, page);
    }
    if (!sqe_page_has_room(page, sqe_slot_of(index)) &&
        sqe_page_make_room(&table->pool, &entry->page, sqe_slot_of(index)) != SQECS_OK)
        return NULL;
    table->latest_number = number;
    return table->latest_page = entry->page;
}

/* Returns `row`, or a copy of it if it lies in `page`, whose rows are about to move. Returns NULL
 * on failure. */
static const void *stage_row(sqe_table *table, const sqe_page *page, const void *row)
{
    if (!page || !sqe_page_contains(page, row, table->row_size))
        return row;
    if (!table->staging)
        table->staging = sqe_alloc(table->store->memory, table->row_size);
    return table->staging ? memcpy(table->staging, row, table->row_size) : NULL;
}

static sqecs_status replace_row(sqe_table *table, uint32_t index, const void *row)
{
    if (!row || table->row_size == 0)
        return SQECS_OK;
    void *place = sqe_table_edit(table, index);
    if (!place)
        return SQECS_NOMEM;
    if (table->layout->blob_count) {
        sqe_rows_retain(table->layout, row, 1);
        sqe_rows_release(table->layout, place, 1);
    }
    if (place != row)
        sqe_copy_small(place, row, table->row_size);
    return SQECS_OK;
}

sqecs_status sqe_table_put(sqe_table *table, uint32_t index, const void *row)
{
    sqe_page *page = sqe_table_page(table, sqe_page_of(index));
    if (page && sqe_mask_has(&page->mask, sqe_slot_of(index)))
        return replace_row(table, index, row);
    if (row && !(row = stage_row(table, page, row)))
        return SQECS_NOMEM;
    page = sqe_table_reserve(table, index);
    if (!page)
        return SQECS_NOMEM;
    sqe_table_insert_reserved(table, page, index, row);
    return SQECS_OK;
}

sqecs_status sqe_table_append(sqe_table *table, const void *row, uint32_t *index)
{
    uint64_t end = sqe_table_end(table);
    if (end == SQE_NO_INDEX)
        return SQE_FAIL(table->store->memory->error, SQECS_LIMIT, "the table is full");
    if (index)
        *index = (uint32_t)end;
    return sqe_table_put(table, (uint32_t)end, row);
}

sqecs_status sqe_table_install(sqe_table *table, uint32_t page_number, sqe_page *page)
{
    if (sqe_table_page(table, page_number) == page)
        return SQECS_OK;
    sqe_entry *entry = journal_page(table, page_number);
    if (!entry)
        return SQECS_NOMEM;
    if (page)
        page->references++;
    sqe_table_restore(table, page_number, page, entry->mark_serial);
    sqe_store_now(table->store);
    return SQECS_OK;
}

sqecs_status sqe_table_replace(sqe_table *table, uint32_t page_number, sqe_page *page)
{
    sqe_entry *entry = journal_page(table, page_number);
    if (!entry)
        return SQECS_NOMEM;
    sqe_page *replaced = entry->page;
    set_page(table, page_number, page);
    sqe_page_release(&table->pool, replaced);
    return SQECS_OK;
}

sqecs_status sqe_table_fill(sqe_table *table, uint32_t page_number, const sqe_mask *slots,
                            const void *row)
{
    sqe_page *page = sqe_page_filled(&table->pool, sqe_table_page(table, page_number), slots, row);
    if (!page)
        return SQECS_NOMEM;
    sqecs_status status = sqe_table_install(table, page_number, page);
    sqe_page_release(&table->pool, page);
    return status;
}

void sqe_table_restore(sqe_table *table, uint32_t page_number, sqe_page *page, uint64_t mark_serial)
{
    sqe_entry *entry = sqe_table_entry(table, page_number);
    sqe_page *replaced = entry->page;
    set_page(table, page_number, page);
    sqe_table_note_bulk(table, entry);
    entry->mark_serial = mark_serial;
    sqe_page_release(&table->pool, replaced);
}

void sqe_table_erase_open(sqe_table *table, sqe_entry *entry, uint32_t index)
{
    sqe_page *page = entry->page;
    uint32_t slot = sqe_slot_of(index);
    if (SQE_UNLIKELY(table->layout->blob_count))
        sqe_rows_release(table->layout, sqe_page_row(page, slot, table->row_size), 1);
    sqe_table_erase_plain(table, page, index);
    if (SQE_UNLIKELY(page->direct)) {
        page->direct = false;
        sqe_table_note_fullness(table, sqe_page_of(index), NULL);
    }
    if (page->count > 0)
        return;
    uint32_t number = sqe_page_of(index);
    sqe_leaf *leaf = sqe_table_leaf(table, number);
    leaf->emptied_loose =
        (leaf->emptied_loose & ~sqe_bit(number)) | (page->loose & sqe_bit(number));
    set_page(table, number, NULL);
    sqe_page_release(&table->pool, page);
}

sqecs_status sqe_table_erase(sqe_table *table, uint32_t index)
{
    if (!sqe_table_has(table, index))
        return SQECS_OK;
    sqe_entry *entry = sqe_table_open(table, sqe_page_of(index));
    if (!entry)
        return SQECS_NOMEM;
    sqe_table_erase_open(table, entry, index);
    return SQECS_OK;
}

void sqe_table_make_direct(sqe_table *table, uint32_t page_number)
{
    sqe_page *page = sqe_table_page(table, page_number);
    if (page->direct || page->count < MIN_DIRECT_ROWS || page->count == SQE_PAGE_SLOTS ||
        table->store->memory->max_bytes)
        return;
    sqe_page *direct = sqe_page_create(&table->pool, SQE_PAGE_SLOTS);
    if (!direct)
        return;
    sqe_page_copy_direct(direct, page, table->row_size);
    set_page(table, page_number, direct);
    sqe_page_release(&table->pool, page);
}

sqecs_status sqe_table_clear(sqe_table *table)
{
    SQE_EACH_PAGE (number, table)
        SQE_TRY(sqe_table_install(table, number, NULL));
    return SQECS_OK;
}
