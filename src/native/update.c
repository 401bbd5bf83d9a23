/* UPDATE computes into new pages, which then take the place of the old. The journal keeps those
 * for undo, so a page is written once, and not copied and then changed. */
#include "native/run.h"

#include "world/index.h"

static sqe_page **new_pages_of(const sqe_plan *plan, size_t item)
{
    return plan->new_pages.items + item * plan->write_count;
}

/* A template's entity may have lost a component, and even the page may be missing. */
static sqecs_status take_new_pages(const sqe_plan *plan, size_t item)
{
    for (size_t w = 0; w < plan->write_count; w++) {
        sqe_table *table = &plan->writes[w].component->rows;
        const sqe_page *old = sqe_table_page(table, plan->pieces.items[item].page_number);
        if (old && !(new_pages_of(plan, item)[w] = sqe_page_create(&table->pool, old->capacity)))
            return SQECS_NOMEM;
    }
    return SQECS_OK;
}

sqecs_status sqe_update_begin(sqe_plan *plan)
{
    SQE_TRY(sqe_scan_begin(plan, plan->passes));
    size_t count = plan->pieces.count * plan->write_count;
    if (!SQE_RESERVE(&plan->world->memory, &plan->new_pages, count))
        return SQECS_NOMEM;
    for (; plan->new_pages.count < count; plan->new_pages.count++)
        plan->new_pages.items[plan->new_pages.count] = NULL;
    for (size_t item = 0; !plan->allocates && item < plan->pieces.count; item++)
        SQE_TRY(take_new_pages(plan, item));
    return SQECS_OK;
}

/* Gives the page the rows of `old`, packed. Their text and blobs are not retained yet. */
static void copy_old_page(sqe_page *page, const sqe_page *old, size_t row_size, bool overwritten)
{
    page->mask = old->mask;
    page->count = old->count;
    page->packed = page->settled = true;
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++)
        page->start[g + 1] = (uint16_t)(page->start[g] + sqe_popcount(old->mask.group[g]));
    if (overwritten)
        return;
    if (old->packed)
        memcpy(page->rows, old->rows, old->count * row_size);
    else
        sqe_page_gather(old, &old->mask, row_size, page->rows);
}

void sqe_update_work(void *context, size_t item, uint32_t worker)
{
    sqe_plan *plan = context;
    sqe_piece *piece = &plan->pieces.items[item];
    sqe_piece_filter(plan, piece, worker);
    if (piece->odd || piece->count == 0)
        return;
    if (plan->allocates && take_new_pages(plan, item) != SQECS_OK) {
        plan->status = SQECS_NOMEM;
        piece->odd = true;
        return;
    }
    for (size_t w = 0; w < plan->write_count; w++) {
        const sqe_table *table = &plan->writes[w].component->rows;
        const sqe_page *old = sqe_table_page(table, piece->page_number);
        if (old)
            copy_old_page(new_pages_of(plan, item)[w], old, table->row_size,
                          plan->writes[w].assigned_bytes == table->row_size &&
                              piece->count == old->count);
    }
    sqe_piece_compute(plan, piece, worker);
}

/* Where much of a page changed, its indexes catch up only if someone reads them. */
static void tell_indexes(sqecs_world *world, sqe_component *component, const sqe_piece *piece)
{
    sqe_entry *entry = sqe_table_entry(&component->rows, piece->page_number);
    if (piece->count > entry->page->count / 4U)
        sqe_table_note_bulk(&component->rows, entry);
    else
        SQE_EACH_SLOT (slot, &piece->slots)
            sqe_indexes_update(world, component, sqe_index_at(piece->page_number, slot));
}

/* An old page may hold the last reference to text that a later new page has, so all are retained
 * before any is replaced. */
static void retain_new_rows(const sqe_plan *plan)
{
    for (size_t w = 0; w < plan->write_count; w++) {
        const sqe_layout *layout = &plan->writes[w].component->layout;
        for (size_t item = 0; layout->blob_count && item < plan->pieces.count; item++) {
            const sqe_page *page = new_pages_of(plan, item)[w];
            if (page)
                sqe_rows_retain(layout, page->rows, page->count);
        }
    }
}

/* With room in the journal for every page, nothing after the first step can fail. */
sqecs_status sqe_update_commit(sqe_plan *plan, int64_t *rows)
{
    sqe_store *store = &plan->world->store;
    if (sqe_journal_is_open(store) &&
        !SQE_RESERVE(store->memory, &store->records, plan->new_pages.count))
        return SQECS_NOMEM;
    retain_new_rows(plan);
    for (size_t item = 0; item < plan->pieces.count; item++) {
        const sqe_piece *piece = &plan->pieces.items[item];
        sqe_page **pages = new_pages_of(plan, item);
        for (size_t w = 0; piece->count && w < plan->write_count; w++) {
            sqe_component *component = plan->writes[w].component;
            SQE_TRY(sqe_table_replace(&component->rows, piece->page_number, pages[w]));
            pages[w] = NULL;
            if (plan->writes[w].indexed)
                tell_indexes(plan->world, component, piece);
        }
        *rows += piece->count;
    }
    return SQECS_OK;
}

void sqe_update_discard(sqe_plan *plan)
{
    for (size_t i = 0; i < plan->new_pages.count; i++) {
        sqe_page *page = plan->new_pages.items[i];
        if (!page)
            continue;
        page->mask = sqe_no_slots; /* it holds no references */
        sqe_page_release(&plan->writes[i % plan->write_count].component->rows.pool, page);
    }
    plan->new_pages.count = 0;
}
