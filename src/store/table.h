/* A table maps 32-bit indices to rows, through a radix tree of pages. All of a world's state is in
 * tables, so undo, checkpoints and catching up are each written once.
 *
 * A call that can fail leaves the rows as they were. */
#ifndef SQE_TABLE_H
#define SQE_TABLE_H

#include "store/store.h"

enum {
    SQE_LEAF_PAGES = 64,
    SQE_BRANCH_LEAVES = 256,
    SQE_NEAR_LEAVES = 32,
    SQE_BRANCH_PAGES = SQE_LEAF_PAGES * SQE_BRANCH_LEAVES
};

/* One past the last index. */
#define SQE_NO_INDEX ((uint64_t)1 << 32)

/* An entry outlives its page, so that those who catch up learn that the rows went. Only
 * sqe_table_prune frees entries. */
typedef struct sqe_entry {
    sqe_page *page;      /* may be NULL, or empty */
    uint64_t stamp;      /* of the last change */
    uint64_t bulk_stamp; /* of the last change that field indexes were not told of */
    uint64_t kept;       /* the serial of the mark for which the journal last took the page */
} sqe_entry;

typedef struct sqe_leaf {
    uint64_t stamp; /* the latest of its entries' */
    uint64_t used;  /* a bit for each entry that has a page */
    sqe_entry entries[SQE_LEAF_PAGES];
    /* The rows of pages that have one in every slot, so that finding one needs no mask. */
    unsigned char *full[SQE_LEAF_PAGES];
    uint64_t drained; /* a hint: the entries whose page was loose when it lost its last row */
} sqe_leaf;

typedef struct sqe_branch {
    uint32_t leaf_count;
    sqe_leaf *leaves[];
} sqe_branch;

struct sqe_table {
    uint32_t row_size;
    uint32_t branch_count;
    size_t count; /* of rows */
    /* The entry that was stamped last, which is where the rows of new entities mostly go. */
    uint32_t latest_number;
    sqe_page *latest_page;
    /* The first leaves again, which most worlds never leave: finding one takes a single load. */
    sqe_leaf *near_leaves[SQE_NEAR_LEAVES];
    sqe_branch **branches;
    size_t page_count;
    uint32_t page_end;     /* no page has this number, or a higher one */
    bool has_empty_leaf;   /* a leaf other than the first lost its last page since the last prune */
    uint64_t pruned_stamp; /* the latest of the entries that were freed */
    sqe_store *store;
    const sqe_layout *layout;
    uint64_t stamp;
    uint64_t bulk_stamp;
    bool journalled;
    const sqe_page *pinned; /* a callback is writing this page in place, so it must not be copied */
    void *staging;          /* holds a row while its neighbours move */
    sqe_page_pool pool;
    sqe_table *next, *previous;
};

typedef enum sqe_durability {
    SQE_JOURNALLED,
    SQE_DERIVED /* never rolled back: for what is rebuilt from stamps, or only a hint */
} sqe_durability;

/* `layout` outlives the table. */
void sqe_table_init(sqe_table *table, sqe_store *store, const sqe_layout *layout,
                    sqe_durability durability);

/* Neither the journal nor a version holds its pages. Ignores a table that is all zeros. */
void sqe_table_free(sqe_table *table);

/* ---- Reading ---- */

SQE_INLINE sqe_leaf *sqe_table_leaf(const sqe_table *table, uint32_t page_number)
{
    if (SQE_LIKELY(page_number / SQE_LEAF_PAGES < SQE_NEAR_LEAVES))
        return table->near_leaves[page_number / SQE_LEAF_PAGES];
    if (SQE_LIKELY(page_number / SQE_BRANCH_PAGES >= table->branch_count))
        return NULL;
    const sqe_branch *branch = table->branches[page_number / SQE_BRANCH_PAGES];
    uint32_t leaf = page_number / SQE_LEAF_PAGES % SQE_BRANCH_LEAVES;
    return branch && leaf < branch->leaf_count ? branch->leaves[leaf] : NULL;
}

SQE_INLINE sqe_entry *sqe_table_entry(const sqe_table *table, uint32_t page_number)
{
    sqe_leaf *leaf = sqe_table_leaf(table, page_number);
    return leaf ? &leaf->entries[page_number % SQE_LEAF_PAGES] : NULL;
}

/* May be NULL. Only sqe_page_compact may change a page got this way. */
SQE_INLINE sqe_page *sqe_table_page(const sqe_table *table, uint32_t page_number)
{
    const sqe_entry *entry = sqe_table_entry(table, page_number);
    return entry ? entry->page : NULL;
}

SQE_INLINE const sqe_mask *sqe_table_mask(const sqe_table *table, uint32_t page_number)
{
    return sqe_page_slots(sqe_table_page(table, page_number));
}

SQE_INLINE bool sqe_table_has(const sqe_table *table, uint32_t index)
{
    const sqe_page *page = sqe_table_page(table, sqe_page_of(index));
    return page && sqe_mask_has(&page->mask, sqe_slot_of(index));
}

/* A leaf's rows for one of its pages, if that page is full: a row is then at its slot's number.
 * Otherwise NULL. */
SQE_INLINE unsigned char *sqe_leaf_full_rows(const sqe_leaf *leaf, uint32_t page_number)
{
    return leaf->full[page_number % SQE_LEAF_PAGES];
}

/* One of a leaf's pages, or NULL. */
SQE_INLINE const sqe_page *sqe_leaf_page(const sqe_leaf *leaf, uint32_t page_number)
{
    return leaf->entries[page_number % SQE_LEAF_PAGES].page;
}

/* NULL if there is no row. */
SQE_INLINE const void *sqe_table_row(const sqe_table *table, uint32_t index)
{
    const sqe_leaf *leaf = sqe_table_leaf(table, sqe_page_of(index));
    if (!leaf)
        return NULL;
    uint32_t place = sqe_page_of(index) % SQE_LEAF_PAGES;
    if (leaf->full[place])
        return leaf->full[place] + (size_t)sqe_slot_of(index) * table->row_size;
    return sqe_page_find(leaf->entries[place].page, sqe_slot_of(index), table->row_size);
}

uint32_t sqe_table_seek_page(const sqe_table *table, uint32_t page_number);

/* The first page at or after `page_number`, or SQE_PAGE_LIMIT. */
static inline uint32_t sqe_table_next_page(const sqe_table *table, uint32_t page_number)
{
    return sqe_table_page(table, page_number) ? page_number
                                              : sqe_table_seek_page(table, page_number);
}

/* The same among the pages changed, or removed, at or after the stamp `since`, which is not 0. */
uint32_t sqe_table_next_changed(const sqe_table *table, uint32_t page_number, uint64_t since);

/* The first row at or after `index`, or SQE_NO_INDEX. */
uint64_t sqe_table_next(const sqe_table *table, uint64_t index);

/* The first index at or after `index` that has no row, or SQE_NO_INDEX. */
uint64_t sqe_table_next_gap(const sqe_table *table, uint64_t index);

/* One past the last row; 0 for an empty table. */
uint64_t sqe_table_end(const sqe_table *table);

/* The directory, the pages and their text and blobs; not what undo or checkpoints hold. */
size_t sqe_table_bytes(const sqe_table *table);

/* Verifies the pages and the count of rows. A failure's message starts with `name`. */
sqecs_status sqe_table_check(const sqe_table *table, const char *name, sqe_error *error);

/* The table may change under these loops. SQE_EACH_ROW's `index` is a uint64_t. */
#define SQE_EACH_PAGE(number, table)                                                 \
    for (uint32_t number = sqe_table_next_page(table, 0); (number) < SQE_PAGE_LIMIT; \
         (number) = sqe_table_next_page(table, (number) + 1))
#define SQE_EACH_CHANGED_PAGE(number, table, since)                                            \
    for (uint32_t number = sqe_table_next_changed(table, 0, since); (number) < SQE_PAGE_LIMIT; \
         (number) = sqe_table_next_changed(table, (number) + 1, since))
#define SQE_EACH_ROW(index, table)                                          \
    for (uint64_t index = sqe_table_next(table, 0); (index) < SQE_NO_INDEX; \
         (index) = sqe_table_next(table, (index) + 1))

/* ---- Writing ----
 *
 * Once a page is open, and until the store's clock moves, editing, erasing and inserting a
 * reserved row there cannot fail. */

sqe_entry *sqe_table_open_slow(sqe_table *table, uint32_t page_number);

/* The page, if there is one and it is open already. */
SQE_INLINE sqe_page *sqe_table_page_if_open(const sqe_table *table, uint32_t page_number)
{
    const sqe_entry *entry = sqe_table_entry(table, page_number);
    return entry && entry->stamp == table->store->clock ? entry->page : NULL;
}

/* The same, but only if it is the one that was opened last. That takes fewer loads. */
SQE_INLINE sqe_page *sqe_table_page_if_latest(const sqe_table *table, uint32_t page_number)
{
    bool open = table->latest_number == page_number && table->stamp == table->store->clock;
    return open ? table->latest_page : NULL;
}

/* Makes the page, if there is one, private, journalled and stamped. NULL on failure. */
SQE_INLINE sqe_entry *sqe_table_open(sqe_table *table, uint32_t page_number)
{
    sqe_entry *entry = sqe_table_entry(table, page_number);
    if (SQE_LIKELY(entry && entry->stamp == table->store->clock))
        return entry;
    return sqe_table_open_slow(table, page_number);
}

/* Notes that an open page is written behind the back of the table's field indexes. */
SQE_INLINE void sqe_table_note_bulk(sqe_table *table, sqe_entry *entry)
{
    entry->bulk_stamp = table->bulk_stamp = table->store->bulk_stamp = table->store->clock;
}

/* The row, which exists, to write in place. NULL on failure. */
SQE_INLINE void *sqe_table_edit(sqe_table *table, uint32_t index)
{
    sqe_entry *entry = sqe_table_open(table, sqe_page_of(index));
    return entry ? sqe_page_row(entry->page, sqe_slot_of(index), table->row_size) : NULL;
}

/* Call when the page has become full, or is full no longer. */
SQE_INLINE void sqe_table_note_fullness(sqe_table *table, uint32_t page_number,
                                        const sqe_page *page)
{
    sqe_table_leaf(table, page_number)->full[page_number % SQE_LEAF_PAGES] =
        page && page->count == SQE_PAGE_SLOTS ? page->rows : NULL;
}

sqe_page *sqe_table_reserve_slow(sqe_table *table, uint32_t index);

/* Opens the page and makes room for a row at `index`, which has none. NULL on failure. */
SQE_INLINE sqe_page *sqe_table_reserve(sqe_table *table, uint32_t index)
{
    sqe_page *page = sqe_table_page_if_open(table, sqe_page_of(index));
    if (SQE_LIKELY(page && sqe_page_has_room(page, sqe_slot_of(index))))
        return page;
    return sqe_table_reserve_slow(table, index);
}

/* Inserts a copy of `row`, which is not in this table, in the page that sqe_table_reserve gave. */
SQE_INLINE void sqe_table_insert_reserved(sqe_table *table, sqe_page *page, uint32_t index,
                                          const void *row)
{
    size_t row_size = table->row_size;
    table->count++;
    unsigned char *place = sqe_page_insert(page, sqe_slot_of(index), row_size);
    if (SQE_UNLIKELY(page->count == SQE_PAGE_SLOTS))
        sqe_table_note_fullness(table, sqe_page_of(index), page);
    if (!row)
        return;
    sqe_copy_small(place, row, row_size);
    if (SQE_UNLIKELY(table->layout->blob_count))
        sqe_rows_retain(table->layout, place, 1);
}

/* The quick way to insert, into an open page that may be NULL. It succeeds only for a small row
 * that no other has to make way for, in a group of 64 slots that has a row already. `row` holds no
 * text or blob. Returns false, with nothing changed, in every other case. */
SQE_INLINE bool sqe_table_try_insert(sqe_table *table, sqe_page *page, uint32_t index,
                                     const void *row)
{
    if (SQE_UNLIKELY(!page || !row || page->count == SQE_PAGE_SLOTS - 1))
        return false;
    size_t group = sqe_group_of(index);
    uint64_t bits = page->mask.group[group];
    uint64_t bit = sqe_bit(index);
    size_t position = page->start[group];
    if (SQE_LIKELY(!page->loose && bits && bits < bit))
        position += sqe_popcount(bits);
    else if (page->loose && bits && !(bits & bit))
        position += index % SQE_GROUP_SLOTS;
    else
        return false;
    size_t size = table->row_size;
    if (SQE_UNLIKELY(position >= page->start[group + 1] || !sqe_is_small(size)))
        return false;
    sqe_copy_words(page->rows + position * size, row, size);
    page->mask.group[group] = bits | bit;
    sqe_page_reshape(page, 1);
    table->count++;
    return true;
}

/* The quick way to insert into a table whose rows have no bytes, in the page that sqe_table_reserve
 * gave. It leaves the page's shape as it was, so it is only for a table that no query names.
 * `group` is that of `index`. A caller who knows it before the index saves the processor a wait. */
SQE_INLINE void sqe_table_insert_tag(sqe_table *table, sqe_page *page, uint32_t group,
                                     uint32_t index)
{
    page->mask.group[group] |= sqe_bit(index);
    page->count++;
    table->count++;
}

/* Inserts or replaces. `row` may be one of the table's own, and is NULL only for a tag. */
sqecs_status sqe_table_put(sqe_table *table, uint32_t index, const void *row);

/* Adds a copy of `row` after the last. */
sqecs_status sqe_table_append(sqe_table *table, const void *row, uint32_t *index);

/* Inserts a copy of `row` in each of `slots`, none of which has one. A bulk change. */
sqecs_status sqe_table_fill(sqe_table *table, uint32_t page_number, const sqe_mask *slots,
                            const void *row);

/* Removes the row, which exists and holds no text or blob, from an open page that it leaves there.
 */
SQE_INLINE void sqe_table_erase_plain(sqe_table *table, sqe_page *page, uint32_t index)
{
    if (SQE_UNLIKELY(page->count == SQE_PAGE_SLOTS))
        sqe_table_note_fullness(table, sqe_page_of(index), NULL);
    table->count--;
    sqe_page_erase(page, sqe_slot_of(index), table->row_size);
}

/* The same, but only if that is quick because no other row moves. Returns whether it did. */
SQE_INLINE bool sqe_table_try_erase_plain(sqe_table *table, sqe_page *page, uint32_t index)
{
    if (!page->loose || page->count == SQE_PAGE_SLOTS)
        return false;
    sqe_mask_remove(&page->mask, sqe_slot_of(index));
    sqe_page_reshape(page, -1);
    table->count--;
    return true;
}

/* Removes the row, which exists, from its open page. */
void sqe_table_erase_open(sqe_table *table, sqe_entry *entry, uint32_t index);

/* Removes the row if there is one. */
sqecs_status sqe_table_erase(sqe_table *table, uint32_t index);

/* Replaces a whole page with one of this table's pool, or with NULL, and takes a reference of its
 * own. A bulk change. */
sqecs_status sqe_table_install(sqe_table *table, uint32_t page_number, sqe_page *page);

/* The same with a new page, whose only reference it takes over on success. The page is then open,
 * and the change is not noted as a bulk one. */
sqecs_status sqe_table_replace(sqe_table *table, uint32_t page_number, sqe_page *page);

/* Removes every row. On failure some remain, so call it under a mark. A derived table's cannot
 * fail. */
sqecs_status sqe_table_clear(sqe_table *table);

/* For a table whose indices keep rising: frees the leaves that have no page, and the journal's
 * records of pages that came and went. sqe_table_next_changed then misses those pages, so whoever
 * has not caught up since `pruned_stamp` must take every missing page for removed. */
void sqe_table_prune(sqe_table *table);

/* For the journal: puts an old page back, with the journal's reference. */
void sqe_table_restore(sqe_table *table, uint32_t page_number, sqe_page *page, uint64_t kept);

#endif
