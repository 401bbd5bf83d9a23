#include "store/page.h"

enum {
    MIN_CAPACITY = 2,
    MAX_PAGES_AHEAD = 63,
    MAX_BYTES_TOUCHED = 4096
};

static uint32_t group_count(const sqe_page *page, uint32_t group)
{
    return sqe_popcount(page->mask.group[group]);
}

static uint32_t capacity_for(uint32_t rows)
{
    uint32_t capacity = MIN_CAPACITY;
    while (capacity < rows && capacity < SQE_PAGE_SLOTS)
        capacity *= 2;
    return capacity;
}

static sqe_page *allocate_page(sqe_page_pool *pool, uint32_t capacity)
{
    size_t bytes = (size_t)capacity * pool->layout->size;
    size_t alignment = SQE_MAX(pool->layout->alignment, bytes >= 1024 ? SQE_CACHE_LINE : 1U);
    sqe_page *page = sqe_alloc(pool->memory, sizeof *page + alignment - 1 + bytes);
    if (!page)
        return NULL;
    page->rows = sqe_align_pointer((unsigned char *)(page + 1), alignment);
    page->capacity = (uint16_t)capacity;
    page->only_slot = 0;
    page->direct = page->remembered = page->idle = false;
    return page;
}

/* Tables that grow together would have their pages interleaved in memory, and be slower to scan. So
 * a large table allocates several pages at once, as spares. That costs at most a byte for each
 * row. */
static void allocate_pages_ahead(sqe_page_pool *pool)
{
    size_t table_pages = pool->spare_limit / SQE_SPARES_PER_PAGE;
    size_t count = SQE_MIN(table_pages / pool->layout->size, (size_t)MAX_PAGES_AHEAD);
    sqe_page **end = &pool->spare[sqe_lowest_bit(SQE_PAGE_SLOTS)];
    for (; count > 0 && (*end = allocate_page(pool, SQE_PAGE_SLOTS)); count--) {
        end = &(*end)->next_spare;
        pool->spare_count++;
    }
    *end = NULL;
}

/* Returns a spare page or a new one, with nothing set yet that describes its rows. */
static sqe_page *take_page(sqe_page_pool *pool, uint32_t capacity)
{
    sqe_page **spare = &pool->spare[sqe_lowest_bit(capacity)];
    sqe_page *page = *spare;
    if (page) {
        *spare = page->next_spare;
        pool->spare_count--;
        page->direct = page->idle = false;
    } else {
        page = allocate_page(pool, capacity);
        if (!page)
            return NULL;
        if (capacity == SQE_PAGE_SLOTS && pool->layout->size && !pool->memory->max_bytes)
            allocate_pages_ahead(pool);
    }
    page->references = 1;
    page->shape = page->hashes.steady = page->hashes.updated = 0;
    sqe_page_drop_hashes(page);
    return page;
}

/* Keeps the page as a spare, or frees it. The caller has released or moved its text and blobs. */
static void return_page(sqe_page_pool *pool, sqe_page *page)
{
    if (pool->spare_count >= pool->spare_limit) {
        sqe_free(pool->memory, page);
        return;
    }
    sqe_page **spare = &pool->spare[sqe_lowest_bit(page->capacity)];
    page->next_spare = *spare;
    *spare = page;
    pool->spare_count++;
}

void sqe_page_pool_drain(sqe_page_pool *pool)
{
    for (size_t i = 0; pool->spare_count && i < SQE_CAPACITY_CLASSES; i++) {
        while (pool->spare[i]) {
            sqe_page *page = pool->spare[i];
            pool->spare[i] = page->next_spare;
            pool->spare_count--;
            sqe_free(pool->memory, page);
        }
    }
}

void sqe_page_pool_trim(sqe_page_pool *pool)
{
    for (size_t i = 0; pool->spare_count && i < SQE_CAPACITY_CLASSES; i++) {
        for (sqe_page **link = &pool->spare[i], *page; (page = *link);) {
            if (page->idle) {
                *link = page->next_spare;
                pool->spare_count--;
                sqe_free(pool->memory, page);
            } else {
                page->idle = true;
                link = &page->next_spare;
            }
        }
    }
}

sqe_page *sqe_page_create(sqe_page_pool *pool, uint32_t rows)
{
    bool tag = pool->layout->size == 0;
    sqe_page *page = take_page(pool, tag ? SQE_PAGE_SLOTS : capacity_for(rows));
    if (!page)
        return NULL;
    page->count = 0;
    page->loose = page->shifts = 0;
    page->packed = page->settled = false;
    page->mask = (sqe_mask){0};
    for (uint32_t g = 0; g <= SQE_PAGE_GROUPS; g++)
        page->start[g] = (uint16_t)(tag ? g * SQE_GROUP_SLOTS : 0);
    return page;
}

sqe_page *sqe_page_create_like(sqe_page_pool *pool, const sqe_page *page)
{
    return sqe_page_create(pool, page->capacity);
}

void sqe_page_copy_packed(sqe_page *page, const sqe_page *source, size_t row_size, bool with_rows)
{
    page->mask = source->mask;
    page->count = source->count;
    page->packed = page->settled = true;
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++)
        page->start[g + 1] = (uint16_t)(page->start[g] + group_count(source, g));
    if (!with_rows)
        return;
    if (source->packed)
        memcpy(page->rows, source->rows, source->count * row_size);
    else
        sqe_page_gather(source, &source->mask, row_size, page->rows);
}

void sqe_page_discard(sqe_page_pool *pool, sqe_page *page)
{
    return_page(pool, page);
}

size_t sqe_page_back_up_rows(sqe_page *backup, const sqe_page *page, size_t row_size)
{
    size_t bytes = sqe_page_bytes_in_use(page, row_size);
    memcpy(backup->rows, page->rows, bytes);
    return bytes;
}

void sqe_page_restore_rows(sqe_page *page, const sqe_page *backup, size_t bytes)
{
    memcpy(page->rows, backup->rows, bytes);
}

static void visit_rows(const sqe_layout *layout, const sqe_page *page,
                       void (*visit)(const sqe_layout *, const void *, size_t))
{
    if (layout->blob_count)
        SQE_EACH_SPAN (span, page, 0, layout->size)
            visit(layout, span.rows, span.count);
}

static void copy_contents(sqe_page *copy, const sqe_page *page, size_t row_size)
{
    copy->count = page->count;
    copy->loose = page->loose;
    copy->shifts = page->shifts;
    copy->packed = page->packed;
    copy->settled = page->settled;
    copy->direct = page->direct;
    copy->mask = page->mask;
    copy->shape = page->shape;
    memcpy(copy->start, page->start, sizeof copy->start);
    memcpy(copy->rows, page->rows, sqe_page_bytes_in_use(page, row_size));
}

sqe_page *sqe_page_copy(sqe_page_pool *pool, const sqe_page *page)
{
    sqe_page *copy = take_page(pool, page->capacity);
    if (!copy)
        return NULL;
    copy_contents(copy, page, pool->layout->size);
    visit_rows(pool->layout, copy, sqe_rows_retain);
    return copy;
}

void sqe_page_free(sqe_page_pool *pool, sqe_page *page)
{
    visit_rows(pool->layout, page, sqe_rows_release);
    return_page(pool, page);
}

static void move_group(sqe_page *page, uint32_t group, uint32_t start, size_t row_size)
{
    if (start != page->start[group] && page->mask.group[group])
        memmove(page->rows + start * row_size, page->rows + page->start[group] * row_size,
                group_count(page, group) * row_size);
    page->start[group] = (uint16_t)start;
}

/* Ends a page's loose state, by moving each group's rows together at the start of the group. */
static void close_groups(sqe_page *page, size_t row_size)
{
    SQE_EACH_SPAN (span, page, 0, row_size) {
        uint64_t before = page->mask.group[span.first_slot / SQE_GROUP_SLOTS] &
                          sqe_bits_below(sqe_lowest_bit(span.slots));
        unsigned char *place = page->rows + (span.first_slot + sqe_popcount(before)) * row_size;
        if (place != span.rows)
            memmove(place, span.rows, span.count * row_size);
    }
    page->loose = page->shape = 0;
}

/* Moves each row to the position of its own slot. Rows only move to higher addresses, so it works
 * backwards, a range of consecutive slots at a time. */
static void loosen(sqe_page *page, size_t row_size)
{
    for (uint32_t g = SQE_PAGE_GROUPS; g-- > 0;) {
        for (uint64_t left = page->mask.group[g]; left;) {
            uint64_t gaps = ~left & sqe_bits_below(sqe_highest_bit(left));
            uint32_t first = gaps ? sqe_highest_bit(gaps) + 1 : 0;
            uint32_t slot = g * SQE_GROUP_SLOTS + first;
            memmove(page->rows + slot * row_size, sqe_page_row(page, slot, row_size),
                    sqe_popcount(left >> first) * row_size);
            left &= sqe_bits_below(first);
        }
        page->start[g] = (uint16_t)(g * SQE_GROUP_SLOTS);
    }
    page->start[SQE_PAGE_GROUPS] = SQE_PAGE_SLOTS;
    page->loose = UINT64_MAX;
}

void sqe_page_shift(sqe_page *page, uint32_t slot, size_t row_size)
{
    unsigned char *row = sqe_page_row(page, slot, row_size);
    size_t gained = sqe_mask_has(&page->mask, slot) ? row_size : 0;
    memmove(row + gained, row + row_size - gained,
            sqe_popcount(sqe_page_tail(page, slot)) * row_size);
    if (page->capacity == SQE_PAGE_SLOTS && ++page->shifts >= SQE_SHIFTS_UNTIL_LOOSE)
        loosen(page, row_size);
}

/* Removes the spare room between groups. The page must not be loose. */
static void pack(sqe_page *page, size_t row_size)
{
    uint32_t end = 0;
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
        move_group(page, g, end, row_size);
        end += group_count(page, g);
    }
    page->start[SQE_PAGE_GROUPS] = (uint16_t)end;
    page->packed = true;
    page->shape = 0;
}

void sqe_page_compact_slow(sqe_page *page, size_t row_size)
{
    if (page->references > 1U + page->remembered || row_size == 0)
        return;
    if (page->loose)
        close_groups(page, row_size);
    if (page->settled)
        pack(page, row_size);
    page->settled = true;
    page->shifts = 0;
}

void sqe_page_touch_spare_room(const sqe_page *page, size_t row_size)
{
    size_t used = page->start[SQE_PAGE_GROUPS] * row_size;
    size_t end = page->capacity * row_size;
    const volatile unsigned char *bytes = page->rows;
    for (size_t offset = used; end - used <= MAX_BYTES_TOUCHED && offset < end;
         offset += SQE_CACHE_LINE)
        (void)bytes[offset];
    if (used < end)
        (void)bytes[end - 1];
}

/* Distributes a packed page's spare room among its groups. `full_group`, which is about to get a
 * row, also gets what is left over. */
static void spread(sqe_page *page, uint32_t full_group, size_t row_size)
{
    uint32_t free_rows = (uint32_t)(page->capacity - page->count);
    uint32_t share =
        page->capacity == SQE_PAGE_SLOTS ? SQE_GROUP_SLOTS : (free_rows - 1) / SQE_PAGE_GROUPS;
    uint32_t room[SQE_PAGE_GROUPS];
    uint32_t end = 0;
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
        room[g] = SQE_MIN(group_count(page, g) + share, (uint32_t)SQE_GROUP_SLOTS);
        end += room[g];
    }
    uint32_t more = SQE_MIN(page->capacity - end, SQE_GROUP_SLOTS - room[full_group]);
    room[full_group] += more;
    end += more;

    page->start[SQE_PAGE_GROUPS] = (uint16_t)end;
    for (uint32_t g = SQE_PAGE_GROUPS; g-- > 0;) {
        end -= room[g];
        move_group(page, g, end, row_size);
    }
}

/* Makes room for `group` directly after the page's last row, so that a page filled in order stays
 * one array. No later group may have rows. Returns false if the last row is at the page's end. */
static bool extend_tail(sqe_page *page, uint32_t group, size_t row_size)
{
    uint32_t last = sqe_mask_last(&page->mask);
    uint32_t end = page->count ? sqe_page_position(page, last) + 1 : 0;
    if (end == page->capacity)
        return false;
    for (uint32_t g = page->count ? last / SQE_GROUP_SLOTS + 1 : 0; g <= group; g++)
        move_group(page, g, end, row_size);
    uint32_t limit = page->start[group] + (uint32_t)SQE_GROUP_SLOTS;
    for (uint32_t g = group + 1; g <= SQE_PAGE_GROUPS; g++)
        page->start[g] = (uint16_t)SQE_MIN(limit, page->capacity);
    return true;
}

sqecs_status sqe_page_make_room(sqe_page_pool *pool, sqe_page **page, uint32_t slot)
{
    (*page)->shape = 0;
    (*page)->packed = false;
    size_t row_size = pool->layout->size;
    uint32_t group = slot / SQE_GROUP_SLOTS;
    bool at_tail = sqe_mask_next(&(*page)->mask, (group + 1) * SQE_GROUP_SLOTS) == SQE_PAGE_SLOTS;
    if (at_tail && extend_tail(*page, group, row_size))
        return SQECS_OK;

    uint32_t capacity = capacity_for((*page)->count + (*page)->count / 8U + 1);
    if (capacity > (*page)->capacity) {
        sqe_page *grown = take_page(pool, capacity);
        if (!grown)
            return SQECS_NOMEM;
        copy_contents(grown, *page, row_size);
        return_page(pool, *page);
        *page = grown;
    }
    pack(*page, row_size);
    (*page)->packed = false;
    if (at_tail)
        extend_tail(*page, group, row_size);
    else
        spread(*page, group, row_size);
    return SQECS_OK;
}

/* Doubles the filled part at each step. */
void sqe_rows_repeat(unsigned char *rows, const void *row, size_t row_size, size_t count)
{
    size_t bytes = row_size * count;
    memcpy(rows, row, row_size);
    for (size_t done = row_size; done < bytes; done *= 2)
        memcpy(rows + done, rows, SQE_MIN(done, bytes - done));
}

static void copy_rows_among(sqe_page *filled, const sqe_page *page, const sqe_mask *added,
                            size_t row_size)
{
    SQE_EACH_SPAN (old, page, 0, row_size) {
        const unsigned char *row = old.rows;
        if (!added->group[old.first_slot / SQE_GROUP_SLOTS]) {
            memcpy(sqe_page_row(filled, old.first_slot + sqe_lowest_bit(old.slots), row_size), row,
                   old.count * row_size);
            continue;
        }
        for (uint64_t bits = old.slots; bits; bits &= bits - 1, row += row_size)
            memcpy(sqe_page_row(filled, old.first_slot + sqe_lowest_bit(bits), row_size), row,
                   row_size);
    }
}

sqe_page *sqe_page_create_packed(sqe_page_pool *pool, const sqe_mask *slots)
{
    uint32_t count = sqe_mask_count(slots);
    sqe_page *page = sqe_page_create(pool, count);
    if (!page)
        return NULL;
    page->mask = *slots;
    page->count = (uint16_t)count;
    page->packed = pool->layout->size && count;
    for (uint32_t g = 0; page->packed && g < SQE_PAGE_GROUPS; g++)
        page->start[g + 1] = (uint16_t)(page->start[g] + group_count(page, g));
    return page;
}

sqe_page *sqe_page_filled(sqe_page_pool *pool, const sqe_page *page, const sqe_mask *added,
                          const void *row)
{
    size_t row_size = pool->layout->size;
    sqe_mask mask = *added;
    sqe_mask_unite(&mask, sqe_page_slots(page));
    sqe_page *filled = sqe_page_create_packed(pool, &mask);
    if (!filled || !filled->packed)
        return filled;
    sqe_rows_repeat(filled->rows, row, row_size, filled->count);
    if (page)
        copy_rows_among(filled, page, added, row_size);
    visit_rows(pool->layout, filled, sqe_rows_retain);
    return filled;
}
