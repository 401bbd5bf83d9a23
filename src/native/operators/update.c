/* UPDATE computes into new pages, which then replace the old ones. The journal keeps the old pages
 * for undo, so each page is written once, instead of being copied and then changed. */
#include "native/operators/execution.h"

#include "world/index.h"
#include "world/tracker.h"

/* A grid's new page has a row for every cell until it is committed. Any other has the rows of the
 * old page, which can be missing, because a template's entities may have lost a component. */
static bool alloc_new_pages(sqe_execution *execution, const sqe_morsel *morsel)
{
    const sqe_plan *plan = execution->plan;
    for (size_t w = 0; w < plan->writes.count; w++) {
        sqe_component *component = plan->writes.items[w].component;
        const sqe_page *old = sqe_table_page(&component->rows, morsel->page_number);
        if (morsel->new_pages[w] || (!old && !component->grid))
            continue;
        morsel->new_pages[w] = component->grid
                                   ? sqe_page_create(&component->rows.pool, SQE_PAGE_SLOTS)
                                   : sqe_page_create_like(&component->rows.pool, old);
        if (!morsel->new_pages[w])
            return sqe_execution_check(execution, SQECS_NOMEM);
    }
    return true;
}

static void prefetch_next_pages(const sqe_execution *execution, const sqe_morsel *morsel)
{
    const sqe_morsel *end = execution->workspace->morsels.items + execution->morsel_count;
    for (size_t w = 0; morsel + 1 < end && w < execution->plan->writes.count; w++)
        sqe_page_prefetch(morsel[1].new_pages[w], SQE_PREFETCHED_LINES);
}

static bool initialise_new_pages(sqe_worker *worker, sqe_morsel *morsel)
{
    sqe_execution *execution = worker->execution;
    if (!worker->in_parallel && !alloc_new_pages(execution, morsel))
        return false;
    for (size_t w = 0; w < execution->plan->writes.count; w++) {
        const sqe_write_target *write = &execution->plan->writes.items[w];
        const sqe_table *table = &write->component->rows;
        const sqe_page *old = sqe_table_page(table, morsel->page_number);
        bool overwrites_rows = execution->pass->is_flat &&
                               write->assigned_bytes == table->row_size && !morsel->shares_pages;
        if (write->component->grid)
            sqe_page_copy_padded(morsel->new_pages[w], old, table->row_size,
                                 overwrites_rows && morsel->count == SQE_PAGE_SLOTS
                                     ? NULL
                                     : table->layout->defaults);
        else if (old)
            sqe_page_copy_packed(morsel->new_pages[w], old, table->row_size,
                                 !overwrites_rows || morsel->count != sqe_page_count(old));
    }
    morsel->has_initialised_pages = true;
    return true;
}

/* Parallel workers cannot allocate, so their new pages are allocated here. So are the pages of an
 * UPDATE that changes every row, which lets them be prefetched. */
bool sqe_update_begin(sqe_execution *execution, bool in_parallel)
{
    sqe_workspace *workspace = execution->workspace;
    size_t write_count = execution->plan->writes.count;
    size_t count = execution->morsel_count * write_count;
    if (!SQE_RESERVE(&execution->world->memory, &workspace->new_pages, count))
        return sqe_execution_check(execution, SQECS_NOMEM);
    for (; workspace->new_pages.count < count; workspace->new_pages.count++)
        workspace->new_pages.items[workspace->new_pages.count] = NULL;
    bool takes_all =
        in_parallel || (execution->pass->is_flat && !execution->pass->scan.filter.count);
    for (size_t i = 0; i < execution->morsel_count; i++) {
        sqe_morsel *morsel = &workspace->morsels.items[i];
        morsel->new_pages = workspace->new_pages.items + i * write_count;
        if (i > 0 && morsel->page_number == morsel[-1].page_number) {
            morsel->new_pages = morsel[-1].new_pages;
            morsel->shares_pages = true;
            if (!morsel[-1].shares_pages && !initialise_new_pages(execution->worker, morsel))
                return false;
            morsel[-1].shares_pages = true;
        } else if (takes_all && !alloc_new_pages(execution, morsel)) {
            return false;
        }
    }
    return true;
}

/* NEW_ROWS: outputs where the rows a lie in the new page of the write target `detail`. Unless the
 * pass is flat, b holds their entities. */
bool sqe_kernel_new_rows(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table *table = step->operation.subject;
    const sqe_rows *old_rows = sqe_input_of(step, batch, 0);
    if (old_rows->has_missing)
        return false;
    if (!batch->morsel->has_initialised_pages) {
        if (!initialise_new_pages(batch->worker, batch->morsel))
            return false;
        prefetch_next_pages(batch->worker->execution, batch->morsel);
    }
    const sqe_page *old = sqe_table_page(table, batch->page_number);
    const sqe_page *page = batch->morsel->new_pages[step->operation.detail];
    sqe_rows *rows = sqe_output_of(step, batch);
    *rows = (sqe_rows){.stride = table->row_size};
    bool same_positions =
        !batch->worker->execution->pass->scan.cells.grid && sqe_page_is_packed(old);
    if (same_positions && old_rows->first) {
        rows->first = sqe_page_rows(page) + (old_rows->first - sqe_page_rows(old));
    } else if (same_positions) {
        unsigned char *new_start = sqe_page_rows(page);
        const unsigned char *old_start = sqe_page_rows(old);
        for (size_t i = 0, count = batch->count; i < count; i++)
            rows->list[i] = new_start + (old_rows->list[i] - old_start);
    } else if (step->in[1]) {
        const double *entities = sqe_input_of(step, batch, 1);
        for (size_t i = 0; i < batch->count; i++)
            rows->list[i] =
                sqe_page_row(page, sqe_slot_of((uint32_t)(int64_t)entities[i]), table->row_size);
    } else if (sqe_batch_is_one_array(batch, page)) {
        rows->first = sqe_page_row(page, sqe_batch_first_slot(batch), table->row_size);
    } else {
        unsigned char **next = rows->list;
        for (uint32_t g = batch->first_group; g <= batch->last_group; g++)
            for (uint64_t bits = sqe_mask_group(batch->slots, g); bits; bits &= bits - 1)
                *next++ =
                    sqe_page_row(page, g * SQE_GROUP_SLOTS + sqe_lowest_bit(bits), table->row_size);
    }
    return true;
}

/* If much of a page changed, its indexes are left to catch up when they are next read. */
static void notify_indexes(sqecs_world *world, sqe_component *component, const sqe_morsel *morsel)
{
    sqe_entry *entry = sqe_table_entry(&component->rows, morsel->page_number);
    if (morsel->count > sqe_mask_count(sqe_page_slots(entry->page)) / 4U)
        sqe_table_note_bulk(&component->rows, entry);
    else if (!sqe_indexes_lag_behind(world, component, entry))
        SQE_EACH_SLOT (slot, &morsel->slots)
            sqe_indexes_update(world, component, sqe_index_at(morsel->page_number, slot));
}

/* An old page may hold the last reference to text that a later new page uses, so the text of all
 * new pages is retained before any page is replaced. */
static void retain_new_rows(const sqe_execution *execution)
{
    for (size_t w = 0; w < execution->plan->writes.count; w++) {
        const sqe_layout *layout = &execution->plan->writes.items[w].component->layout;
        for (size_t i = 0; layout->blob_count && i < execution->morsel_count; i++) {
            const sqe_morsel *morsel = &execution->workspace->morsels.items[i];
            if (morsel->count && morsel->new_pages[w])
                sqe_rows_retain(layout, sqe_page_rows(morsel->new_pages[w]),
                                sqe_page_count(morsel->new_pages[w]));
        }
    }
}

/* Merges the chosen slots of each page's morsels into the last of them. */
static void merge_morsels_of_pages(const sqe_execution *execution)
{
    for (size_t i = 1; i < execution->morsel_count; i++) {
        sqe_morsel *morsel = &execution->workspace->morsels.items[i];
        if (morsel->page_number != morsel[-1].page_number)
            continue;
        sqe_mask_unite(&morsel->slots, &morsel[-1].slots);
        morsel->count += morsel[-1].count;
        morsel->matches += morsel[-1].matches;
        morsel[-1].matches = morsel[-1].count = 0;
    }
}

/* Takes the cells that hold the defaults out of a grid's new pages. A morsel is left with no rows
 * if its page had no other cells, and still has none. */
static sqecs_status thin_out_new_pages(const sqe_execution *execution, sqe_table *grid)
{
    for (size_t i = 0; i < execution->morsel_count; i++) {
        sqe_morsel *morsel = &execution->workspace->morsels.items[i];
        if (!morsel->count)
            continue;
        SQE_TRY(sqe_page_drop_defaults(&grid->pool, morsel->new_pages));
        if (morsel->new_pages[0])
            SQE_TRY(sqe_table_reserve_entry(grid, morsel->page_number));
        else if (!sqe_table_page(grid, morsel->page_number))
            morsel->count = 0;
    }
    return SQECS_OK;
}

/* Tells those who would otherwise have to read the whole new page what has changed in it. */
static void describe_new_page(const sqe_write_target *write, const sqe_morsel *morsel,
                              sqe_page *page)
{
    const sqe_component *component = write->component;
    if (!page || component->grid)
        return;
    sqe_page_inherit_hash(page, sqe_table_page(&component->rows, morsel->page_number),
                          write->assigned_fields);
    if (component->tracker && morsel->count <= sqe_page_count(page) / 4)
        sqe_tracker_note_update(component->tracker, morsel->page_number, page, &morsel->slots);
}

/* Reserves room in the journal for every page first, so that nothing can fail midway. */
bool sqe_update_commit(sqe_execution *execution, int64_t *rows)
{
    const sqe_plan *plan = execution->plan;
    sqe_store *store = &execution->world->store;
    if (sqe_journal_is_open(store) &&
        !SQE_RESERVE(store->memory, &store->records, execution->workspace->new_pages.count))
        return sqe_execution_check(execution, SQECS_NOMEM);
    merge_morsels_of_pages(execution);
    if (plan->target->grid &&
        !sqe_execution_check(execution, thin_out_new_pages(execution, &plan->target->rows)))
        return false;
    retain_new_rows(execution);
    for (size_t i = 0; i < execution->morsel_count; i++) {
        const sqe_morsel *morsel = &execution->workspace->morsels.items[i];
        for (size_t w = 0; morsel->count && w < plan->writes.count; w++) {
            sqe_component *component = plan->writes.items[w].component;
            describe_new_page(&plan->writes.items[w], morsel, morsel->new_pages[w]);
            if (!sqe_execution_check(
                    execution,
                    sqe_table_replace(&component->rows, morsel->page_number, morsel->new_pages[w])))
                return false;
            morsel->new_pages[w] = NULL;
            if (plan->writes.items[w].indexed)
                notify_indexes(execution->world, component, morsel);
        }
        *rows += (int64_t)morsel->matches;
    }
    sqe_store_now(store);
    return true;
}

void sqe_update_discard(sqe_execution *execution)
{
    const sqe_plan *plan = execution->plan;
    sqe_workspace *workspace = execution->workspace;
    for (size_t i = 0; i < workspace->new_pages.count; i++) {
        sqe_page *page = workspace->new_pages.items[i];
        if (page)
            sqe_page_discard(&plan->writes.items[i % plan->writes.count].component->rows.pool,
                             page);
    }
    workspace->new_pages.count = 0;
}
