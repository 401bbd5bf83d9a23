#include "store/revision.h"

enum {
    MAX_CHAIN_DELTAS = 128,
    /* A chain's deltas take at most this many times the memory of its page. */
    MAX_CHAIN_PAGES = 2,
    /* If this many rows from all over a page differ, the rest is not compared. */
    SAMPLED_ROWS = 8
};

/* A delta is followed by the rows that it writes, their slots, and the slots that it removes. */
struct sqe_revision {
    sqe_revision *base; /* NULL unless it is a delta */
    union {
        sqe_page *page;
        uint64_t hash; /* of a delta: the hash that its page had cached */
    };
    uint32_t references;
    uint32_t chain_bytes, chain_deltas; /* of the deltas from the whole page up to this one */
    uint16_t written, removed;
};

static unsigned char *rows_of_delta(const sqe_revision *delta)
{
    return (unsigned char *)(delta + 1);
}

static uint16_t *slots_of_delta(const sqe_revision *delta, size_t row_size)
{
    return (void *)(rows_of_delta(delta) + sqe_align_up(delta->written * row_size, 2));
}

static bool samples_all_differ(const sqe_page *a, const sqe_page *b, size_t row_size)
{
    for (uint32_t i = 0; i < SAMPLED_ROWS; i++) {
        /* The step is a prime, so that the samples don't fall in with a pattern of the changes. */
        uint32_t slot = sqe_mask_next(&a->mask, i * 127);
        if (slot == SQE_PAGE_SLOTS)
            return false;
        const void *other = sqe_page_find(b, slot, row_size);
        if (other && memcmp(sqe_page_row(a, slot, row_size), other, row_size) == 0)
            return false;
    }
    return true;
}

static sqe_revision *create_whole_revision(sqe_page_pool *pool, sqe_page *page)
{
    sqe_revision *whole = sqe_alloc(pool->memory, sizeof *whole);
    if (!whole)
        return NULL;
    *whole = (sqe_revision){.page = page, .references = 1};
    sqe_page_hold(page);
    return whole;
}

static void fill_delta(sqe_revision *delta, const sqe_layout *layout, const sqe_page *page,
                       const sqe_mask *written, const sqe_mask *removed)
{
    sqe_page_gather(page, written, layout->size, rows_of_delta(delta));
    sqe_rows_retain(layout, rows_of_delta(delta), delta->written);
    uint16_t *next = slots_of_delta(delta, layout->size);
    SQE_EACH_SLOT (slot, written)
        *next++ = (uint16_t)slot;
    SQE_EACH_SLOT (slot, removed)
        *next++ = (uint16_t)slot;
}

sqe_revision *sqe_revision_create(sqe_page_pool *pool, sqe_page *page, sqe_revision *base,
                                  const sqe_page *base_page)
{
    size_t row_size = pool->layout->size;
    if (!base || (page != base_page && samples_all_differ(page, base_page, row_size)))
        return create_whole_revision(pool, page);
    sqe_mask written =
        page == base_page ? sqe_no_slots : sqe_page_differences(page, base_page, row_size);
    if (sqe_mask_equals(&written, &sqe_no_slots)) {
        base->references++;
        return base;
    }
    sqe_mask removed = written;
    sqe_mask_subtract(&removed, &page->mask);
    sqe_mask_intersect(&written, &page->mask);
    sqe_revision head = {.base = base,
                         .hash = sqe_page_cached_hash(page),
                         .references = 1,
                         .chain_deltas = base->chain_deltas + 1,
                         .written = (uint16_t)sqe_mask_count(&written),
                         .removed = (uint16_t)sqe_mask_count(&removed)};
    size_t bytes = sizeof head + sqe_align_up(head.written * row_size, 2) +
                   (size_t)(head.written + head.removed) * sizeof(uint16_t);
    size_t page_bytes = sqe_block_bytes(page);
    if (bytes > page_bytes / 2 || base->chain_bytes + bytes > MAX_CHAIN_PAGES * page_bytes ||
        head.chain_deltas > MAX_CHAIN_DELTAS)
        return create_whole_revision(pool, page);
    sqe_revision *delta = sqe_alloc(pool->memory, bytes);
    if (!delta)
        return NULL;
    *delta = head;
    delta->chain_bytes = base->chain_bytes + (uint32_t)bytes;
    base->references++;
    fill_delta(delta, pool->layout, page, &written, &removed);
    return delta;
}

/* Finds the slots that a delta's page has, and in `touched` those that its chain writes or removes.
 * Returns the page that the chain starts from. */
static const sqe_page *trace_chain(const sqe_revision *revision, size_t row_size, sqe_mask *present,
                                   sqe_mask *touched)
{
    *present = *touched = sqe_no_slots;
    for (; revision->base; revision = revision->base) {
        const uint16_t *slots = slots_of_delta(revision, row_size);
        for (uint32_t i = 0; i < (uint32_t)revision->written + revision->removed; i++) {
            if (i < revision->written && !sqe_mask_has(touched, slots[i]))
                sqe_mask_add(present, slots[i]);
            sqe_mask_add(touched, slots[i]);
        }
    }
    sqe_mask kept = revision->page->mask;
    sqe_mask_subtract(&kept, touched);
    sqe_mask_unite(present, &kept);
    return revision->page;
}

static void copy_common_rows(sqe_page *page, const sqe_page *first, size_t row_size)
{
    if (sqe_mask_equals(&page->mask, &first->mask)) {
        sqe_page_gather(first, &first->mask, row_size, page->rows);
        return;
    }
    sqe_mask common = page->mask;
    sqe_mask_intersect(&common, &first->mask);
    SQE_EACH_SLOT (slot, &common)
        sqe_copy_small(sqe_page_row(page, slot, row_size), sqe_page_row(first, slot, row_size),
                       row_size);
}

sqe_page *sqe_revision_restore(sqe_page_pool *pool, const sqe_revision *revision)
{
    if (!revision->base) {
        sqe_page_hold(revision->page);
        return revision->page;
    }
    size_t row_size = pool->layout->size;
    sqe_mask present;
    sqe_mask unwritten;
    const sqe_page *first = trace_chain(revision, row_size, &present, &unwritten);
    sqe_page *page = sqe_page_create_packed(pool, &present);
    if (!page)
        return NULL;
    sqe_page_cache_hash(page, revision->hash);
    copy_common_rows(page, first, row_size);
    sqe_mask_intersect(&unwritten, &present);
    for (; revision->base; revision = revision->base) {
        const uint16_t *slots = slots_of_delta(revision, row_size);
        for (uint32_t i = 0; i < revision->written; i++) {
            if (sqe_mask_has(&unwritten, slots[i]))
                sqe_copy_small(sqe_page_row(page, slots[i], row_size),
                               rows_of_delta(revision) + i * row_size, row_size);
            sqe_mask_remove(&unwritten, slots[i]);
        }
    }
    sqe_rows_retain(pool->layout, page->rows, page->count);
    return page;
}

void sqe_revision_release(sqe_page_pool *pool, sqe_revision *revision)
{
    while (revision && --revision->references == 0) {
        sqe_revision *base = revision->base;
        if (base)
            sqe_rows_release(pool->layout, rows_of_delta(revision), revision->written);
        else
            sqe_page_release(pool, revision->page);
        sqe_free(pool->memory, revision);
        revision = base;
    }
}
