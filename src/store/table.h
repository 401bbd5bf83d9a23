/* A table maps 32-bit indices to rows, through its directory: a radix tree of branches, leaves and
 * pages. All of a world's state is in tables, so undo, checkpoints and catching up are each
 * implemented once.
 *
 * A bulk change is one that the table's field indexes are not told of row by row, such as a
 * rollback or a write through a pointer. It sets `bulk_stamp`, from which they catch up later.
 *
 * Unless its comment says otherwise, a call that fails leaves the rows as they were. */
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

/* The directory's entry for one page number. It outlives its page, so that code that catches up can
 * see that the rows were removed. Only sqe_table_prune frees entries. */
typedef struct sqe_entry {
    sqe_page *page;       /* may be NULL, or empty */
    uint64_t stamp;       /* when the page last changed */
    uint64_t bulk_stamp;  /* when the page last had a bulk change */
    uint64_t mark_serial; /* the serial of the mark under which the page was last journalled */
} sqe_entry;

typedef struct sqe_leaf {
    uint64_t stamp;   /* the latest stamp of its entries */
    uint64_t used;    /* a bit for each entry that has a page */
    uint64_t stamped; /* a bit for each entry that was ever stamped */
    sqe_entry entries[SQE_LEAF_PAGES];
    /* For each full or direct page its rows, so that a lookup needs no mask. Otherwise NULL. */
    unsigned char *full[SQE_LEAF_PAGES];
    /* A hint: a bit for each page that was loose when it lost its last row. */
    uint64_t emptied_loose;
} sqe_leaf;

typedef struct sqe_branch {
    uint32_t leaf_count;
    sqe_leaf *leaves[];
} sqe_branch;

/* The members that reading and opening a page need come first, to share cache lines. */
struct sqe_table {
    uint32_t row_size;
    uint32_t branch_count;
    size_t count; /* the number of rows */
    size_t page_count;
    uint64_t stamp; /* the latest `stamp` of any entry */
    sqe_store *store;
    const sqe_layout *layout;
    sqe_watch *watch;       /* may be NULL */
    const sqe_page *pinned; /* the page that a callback is writing in place: never copy it */
    /* A cache of the page that was stamped last, where the rows of new entities mostly go. */
    sqe_page *latest_page;
    uint32_t latest_number;
    uint32_t page_end;    /* no page has this number, or a higher one */
    uint32_t stamped_end; /* nor has any entry that was ever stamped */
    bool journalled;
    bool has_empty_leaf; /* a leaf other than the first lost its last page since the last prune */
    uint64_t bulk_stamp; /* the latest `bulk_stamp` of any entry */
    /* A cache of the first leaves, which are all that most worlds use: a lookup is a single
     * load. */
    sqe_leaf *near_leaves[SQE_NEAR_LEAVES];
    sqe_branch **branches;
    uint64_t pruned_stamp; /* the latest stamp of any entry that sqe_table_prune freed */
    uint64_t tidied;       /* the clock when sqe_store_tidy last saw the pages, or 0 */
    void *staging;         /* holds a row to insert while the rows of its page move */
    sqe_page_pool pool;
    sqe_table *next, *previous;
};

typedef enum sqe_durability {
    SQE_JOURNALLED,
    SQE_DERIVED /* never rolled back: for data that is rebuilt from stamps, or is only a hint */
} sqe_durability;

/* `layout` must outlive the table. */
void sqe_table_init(sqe_table *table, sqe_store *store, const sqe_layout *layout,
                    sqe_durability durability);

/* Neither the journal nor a version may still hold the table's pages. Ignores a zeroed table. */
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

/* Like sqe_table_leaf, but NULL for all but the first leaves. */
SQE_INLINE const sqe_leaf *sqe_table_near_leaf(const sqe_table *table, uint32_t page_number)
{
    return page_number / SQE_LEAF_PAGES < SQE_NEAR_LEAVES
               ? table->near_leaves[page_number / SQE_LEAF_PAGES]
               : NULL;
}

SQE_INLINE sqe_entry *sqe_table_entry(const sqe_table *table, uint32_t page_number)
{
    sqe_leaf *leaf = sqe_table_leaf(table, page_number);
    return leaf ? &leaf->entries[page_number % SQE_LEAF_PAGES] : NULL;
}

/* Returns the page, or NULL. It may be shared, so change it only with sqe_page_compact. */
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

/* Returns the rows of one of a leaf's pages if that page is full, so that a slot is an index into
 * them. Otherwise returns NULL. */
SQE_INLINE unsigned char *sqe_leaf_full_rows(const sqe_leaf *leaf, uint32_t page_number)
{
    return leaf->full[page_number % SQE_LEAF_PAGES];
}

/* One of a leaf's pages, or NULL. */
SQE_INLINE const sqe_page *sqe_leaf_page(const sqe_leaf *leaf, uint32_t page_number)
{
    return leaf->entries[page_number % SQE_LEAF_PAGES].page;
}

SQE_INLINE const sqe_entry *sqe_leaf_entry(const sqe_leaf *leaf, uint32_t page_number)
{
    return &leaf->entries[page_number % SQE_LEAF_PAGES];
}

/* Like sqe_table_row, for the leaf that covers `index`. */
SQE_INLINE const void *sqe_leaf_row(const sqe_leaf *leaf, uint32_t index, size_t row_size)
{
    const unsigned char *full = sqe_leaf_full_rows(leaf, sqe_page_of(index));
    return full ? full + sqe_slot_of(index) * row_size
                : sqe_page_find(sqe_leaf_page(leaf, sqe_page_of(index)), sqe_slot_of(index),
                                row_size);
}

/* Like sqe_table_row, for a caller that knows the size of a row. */
SQE_INLINE const void *sqe_table_row_sized(const sqe_table *table, uint32_t index, size_t row_size)
{
    const sqe_leaf *leaf = sqe_table_leaf(table, sqe_page_of(index));
    return leaf ? sqe_leaf_row(leaf, index, row_size) : NULL;
}

/* Returns NULL if there is no row at `index`. */
SQE_INLINE const void *sqe_table_row(const sqe_table *table, uint32_t index)
{
    return sqe_table_row_sized(table, index, table->row_size);
}

uint32_t sqe_table_seek_page(const sqe_table *table, uint32_t page_number);

/* Returns the number of the first page at or after `page_number`, or SQE_PAGE_LIMIT. */
static inline uint32_t sqe_table_next_page(const sqe_table *table, uint32_t page_number)
{
    return sqe_table_page(table, page_number) ? page_number
                                              : sqe_table_seek_page(table, page_number);
}

/* Like sqe_table_next_page, but finds only pages that were changed or removed at or after the stamp
 * `since`, which must not be 0. */
uint32_t sqe_table_next_changed(const sqe_table *table, uint32_t page_number, uint64_t since);

/* Returns the index of the first row at or after `index`, or SQE_NO_INDEX. */
uint64_t sqe_table_next(const sqe_table *table, uint64_t index);

/* Like sqe_table_next, but finds only the rows of the pages that sqe_table_next_changed finds. */
uint64_t sqe_table_next_of_changed(const sqe_table *table, uint64_t index, uint64_t since);

/* Like sqe_table_next, but passes over `count` rows first. */
uint64_t sqe_table_skip(const sqe_table *table, uint64_t index, uint64_t count);

/* The first index at or after `index` that has no row, or SQE_NO_INDEX. */
uint64_t sqe_table_next_gap(const sqe_table *table, uint64_t index);

/* Returns one past the index of the last row, or 0 for an empty table. */
uint64_t sqe_table_end(const sqe_table *table);

/* Returns the memory used by the directory, the pages, and their text and blobs. Old pages that the
 * journal or checkpoints hold are not counted. */
size_t sqe_table_bytes(const sqe_table *table);

/* Verifies the pages and the count of rows. A failure's message starts with `name`. */
sqecs_status sqe_table_check(const sqe_table *table, const char *name, sqe_error *error);

/* A faster way than SQE_EACH_PAGE, for a table that neither gains nor loses a page meanwhile:
 *     for (sqe_page_walk walk = sqe_page_walk_of(table); sqe_page_walk_next(&walk);) */
typedef struct sqe_page_walk {
    const sqe_table *table;
    const sqe_leaf *leaf;
    uint64_t unvisited; /* of the leaf's pages */
    size_t pages_left;
    uint32_t next_leaf_start;
    uint32_t number;
    sqe_page *page;
} sqe_page_walk;

SQE_INLINE sqe_page_walk sqe_page_walk_of(const sqe_table *table)
{
    return (sqe_page_walk){.table = table, .pages_left = table->page_count};
}

SQE_INLINE bool sqe_page_walk_next(sqe_page_walk *walk)
{
    if (walk->pages_left-- == 0)
        return false;
    if (!walk->unvisited) {
        while (!(walk->leaf = sqe_table_leaf(walk->table, walk->next_leaf_start)) ||
               !walk->leaf->used)
            walk->next_leaf_start = walk->next_leaf_start < SQE_NEAR_LEAVES * SQE_LEAF_PAGES
                                        ? walk->next_leaf_start + SQE_LEAF_PAGES
                                        : sqe_table_seek_page(walk->table, walk->next_leaf_start) /
                                              SQE_LEAF_PAGES * SQE_LEAF_PAGES;
        walk->unvisited = walk->leaf->used;
        walk->next_leaf_start += SQE_LEAF_PAGES;
    }
    uint32_t place = sqe_lowest_bit(walk->unvisited);
    walk->unvisited &= walk->unvisited - 1;
    walk->number = walk->next_leaf_start - SQE_LEAF_PAGES + place;
    walk->page = walk->leaf->entries[place].page;
    return true;
}

/* The table may change under these loops. Their `index` is a uint64_t. */
#define SQE_EACH_PAGE(number, table)                                                 \
    for (uint32_t number = sqe_table_next_page(table, 0); (number) < SQE_PAGE_LIMIT; \
         (number) = sqe_table_next_page(table, (number) + 1))
#define SQE_EACH_CHANGED_PAGE(number, table, since)                                            \
    for (uint32_t number = sqe_table_next_changed(table, 0, since); (number) < SQE_PAGE_LIMIT; \
         (number) = sqe_table_next_changed(table, (number) + 1, since))
#define SQE_EACH_CHANGED_ROW(index, table, since)                                             \
    for (uint64_t index = sqe_table_next_of_changed(table, 0, since); (index) < SQE_NO_INDEX; \
         (index) = sqe_table_next_of_changed(table, (index) + 1, since))
#define SQE_EACH_ROW(index, table)                                          \
    for (uint64_t index = sqe_table_next(table, 0); (index) < SQE_NO_INDEX; \
         (index) = sqe_table_next(table, (index) + 1))

/* ---- Writing ----
 *
 * A page must be opened with sqe_table_open before it is written, and stays open until the store's
 * clock advances. In an open page, editing a row, erasing one and inserting a reserved one cannot
 * fail. */

sqe_entry *sqe_table_open_slow(sqe_table *table, uint32_t page_number);

/* Returns the page if it exists and is open already, else NULL. */
SQE_INLINE sqe_page *sqe_table_page_if_open(const sqe_table *table, uint32_t page_number)
{
    const sqe_entry *entry = sqe_table_entry(table, page_number);
    return entry && entry->stamp == table->store->clock ? entry->page : NULL;
}

/* Like sqe_table_page_if_open, but finds only the page that was opened last, with fewer loads. */
SQE_INLINE sqe_page *sqe_table_page_if_latest(const sqe_table *table, uint32_t page_number)
{
    bool open = table->latest_number == page_number && table->stamp == table->store->clock;
    return open ? table->latest_page : NULL;
}

/* Opens a page for writing: journals it, copies it if it is shared, and stamps it. Returns its
 * entry, whose `page` is NULL if there is none. Returns NULL on failure. */
SQE_INLINE sqe_entry *sqe_table_open(sqe_table *table, uint32_t page_number)
{
    sqe_entry *entry = sqe_table_entry(table, page_number);
    if (SQE_LIKELY(entry && entry->stamp == table->store->clock))
        return entry;
    return sqe_table_open_slow(table, page_number);
}

/* Records a bulk change to an open page, so that the table's field indexes catch up with it
 * later. */
SQE_INLINE void sqe_table_note_bulk(sqe_table *table, sqe_entry *entry)
{
    entry->bulk_stamp = table->bulk_stamp = table->store->bulk_stamp = table->store->clock;
}

/* Returns the row, which must exist, for writing in place. Returns NULL on failure. */
SQE_INLINE void *sqe_table_edit(sqe_table *table, uint32_t index)
{
    sqe_entry *entry = sqe_table_open(table, sqe_page_of(index));
    return entry ? sqe_page_row(entry->page, sqe_slot_of(index), table->row_size) : NULL;
}

/* Updates the leaf's `full`. Call it when the page has become full, or is no longer full. */
SQE_INLINE void sqe_table_note_fullness(sqe_table *table, uint32_t page_number,
                                        const sqe_page *page)
{
    sqe_table_leaf(table, page_number)->full[page_number % SQE_LEAF_PAGES] =
        page && (page->count == SQE_PAGE_SLOTS || page->direct) ? page->rows : NULL;
}

sqe_page *sqe_table_reserve_slow(sqe_table *table, uint32_t index);

/* Opens the page and makes room for a row at `index`, which must have none. Returns the page, or
 * NULL on failure. */
SQE_INLINE sqe_page *sqe_table_reserve(sqe_table *table, uint32_t index)
{
    sqe_page *page = sqe_table_page_if_open(table, sqe_page_of(index));
    if (SQE_LIKELY(page && sqe_page_has_room(page, sqe_slot_of(index))))
        return page;
    return sqe_table_reserve_slow(table, index);
}

/* Inserts a copy of `row` in the page from sqe_table_reserve. `row` must not point into this
 * table. */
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

/* The fast path for inserting into an open page, which may be NULL. It handles only a small row
 * that shifts no other row, in a group that has a row already. `row` must hold no text or blob.
 * Returns false, with nothing changed, in every other case. */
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
    sqe_page_adjust_count(page, 1);
    table->count++;
    return true;
}

/* Like sqe_table_try_insert, for a tag. */
SQE_INLINE bool sqe_table_try_insert_tag(sqe_table *table, sqe_page *page, uint32_t index)
{
    uint64_t *bits = &page->mask.group[sqe_group_of(index)];
    if (SQE_UNLIKELY(!*bits || (*bits & sqe_bit(index)) || page->count == SQE_PAGE_SLOTS - 1))
        return false;
    *bits |= sqe_bit(index);
    sqe_page_adjust_count(page, 1);
    table->count++;
    return true;
}

/* The fast path for inserting into a tag table, in the page from sqe_table_reserve. It doesn't
 * reset the page's shape, so use it only for a table that no query names. `group` is the group of
 * `index`: a caller often knows it sooner than the index, which saves the processor a stall. */
SQE_INLINE void sqe_table_insert_tag(sqe_table *table, sqe_page *page, uint32_t group,
                                     uint32_t index)
{
    page->mask.group[group] |= sqe_bit(index);
    page->count++;
    table->count++;
}

/* Inserts or replaces a row. `row` may point into this table, and may be NULL only for a tag. */
sqecs_status sqe_table_put(sqe_table *table, uint32_t index, const void *row);

/* Adds a copy of `row` after the last row. `index` receives its index, and may be NULL. */
sqecs_status sqe_table_append(sqe_table *table, const void *row, uint32_t *index);

/* Inserts a copy of `row` in each of `slots`, which must all be empty. This is a bulk change. */
sqecs_status sqe_table_fill(sqe_table *table, uint32_t page_number, const sqe_mask *slots,
                            const void *row);

/* Removes an existing row that holds no text or blob from an open page. The page stays in the table
 * even if it is then empty. */
SQE_INLINE void sqe_table_erase_plain(sqe_table *table, sqe_page *page, uint32_t index)
{
    if (SQE_UNLIKELY(page->count == SQE_PAGE_SLOTS))
        sqe_table_note_fullness(table, sqe_page_of(index), NULL);
    table->count--;
    sqe_page_erase(page, sqe_slot_of(index), table->row_size);
}

/* Like sqe_table_erase_plain, but only if no row shifts, as in a loose page or a tag's, and
 * the page is not full. Returns whether it removed the row. */
SQE_INLINE bool sqe_table_try_erase_plain(sqe_table *table, sqe_page *page, uint32_t index)
{
    if ((!page->loose && table->row_size) || page->count == SQE_PAGE_SLOTS)
        return false;
    sqe_mask_remove(&page->mask, sqe_slot_of(index));
    sqe_page_adjust_count(page, -1);
    table->count--;
    return true;
}

/* Removes an existing row from its open page, and removes the page if it is then empty. */
void sqe_table_erase_open(sqe_table *table, sqe_entry *entry, uint32_t index);

/* Removes the row if there is one. */
sqecs_status sqe_table_erase(sqe_table *table, uint32_t index);

/* Replaces a whole page with `page`, which is from this table's pool or NULL, and takes a new
 * reference to it. This is a bulk change. */
sqecs_status sqe_table_install(sqe_table *table, uint32_t page_number, sqe_page *page);

/* Like sqe_table_install, but for a new page: on success it takes over the caller's reference,
 * which must be the only one. The page is then open, and this is not a bulk change. */
sqecs_status sqe_table_replace(sqe_table *table, uint32_t page_number, sqe_page *page);

/* Makes the directory's entry for a page, so that sqe_table_replace needs only room in the
 * journal. */
sqecs_status sqe_table_reserve_entry(sqe_table *table, uint32_t page_number);

/* For a table in which a missing row means the same as one of zeros. Makes an open page direct if
 * it has enough rows, and memory allows: it is then loose, with zeros in its gaps, and is read like
 * a full one. So sqe_table_row returns a row for each of its slots. The table must never be
 * compacted, and hold no text or blob. */
void sqe_table_make_direct(sqe_table *table, uint32_t page_number);

/* Removes every row. A failure may leave some, so call it under a mark. It cannot fail for a table
 * that is SQE_DERIVED. */
sqecs_status sqe_table_clear(sqe_table *table);

/* For a table whose indices keep rising, such as an event queue: frees the leaves that have no
 * page, and the journal's records of pages that were both added and removed. sqe_table_next_changed
 * no longer finds those pages, so a reader that has not caught up since `pruned_stamp` must treat
 * every missing page as removed. */
void sqe_table_prune(sqe_table *table);

/* For a rollback: puts an old page back, and takes over the journal's reference to it. */
void sqe_table_restore(sqe_table *table, uint32_t page_number, sqe_page *page,
                       uint64_t mark_serial);

#endif
