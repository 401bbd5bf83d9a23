/* The scan: its tables' masks give the candidates of each page, which go through the pass's routine
 * in batches. */
#include "native/operators/execution.h"

#include "jobs/jobs.h"
#include "store/join.h"
#include "world/events.h"

enum {
    /* A restriction is used only if it leaves at most one row in this many. */
    ROWS_PER_RESTRICTED_ROW = 32,
    /* If each row costs this much, a page may be split into morsels of SPLIT_GROUPS groups, so that
     * more threads can share it. */
    SPLIT_COST = 400,
    SPLIT_GROUPS = 2,
    ENOUGH_PAGES_PER_WORKER = 4
};

static sqe_range range_to_scan(const sqe_execution *execution, const sqe_scan *scan)
{
    return scan->event ? sqe_events_visible(execution->world, scan->event)
                       : (sqe_range){0, SQE_NO_INDEX};
}

SQE_INLINE sqe_join join_of_scan(const sqe_scan *scan)
{
    return (sqe_join){scan->required.items, scan->excluded.items, scan->required.count,
                      scan->excluded.count};
}

static const sqe_table *driver_of_scan(const sqe_scan *scan)
{
    sqe_join join = join_of_scan(scan);
    return sqe_join_driver(&join);
}

bool sqe_scan_is_empty(const sqe_execution *execution, const sqe_scan *scan)
{
    if (driver_of_scan(scan)->count == 0)
        return !scan->cells.grid;
    sqe_range range = range_to_scan(execution, scan);
    return scan->event && sqe_table_next(&scan->event->rows, range.first) >= range.end;
}

/* ---- Listing the morsels ---- */

/* Keeps the slots whose indices are in the range. The range must not end before the page. */
static void clip_mask(sqe_mask *slots, uint32_t page_number, sqe_range range)
{
    uint64_t first = sqe_index_at(page_number, 0);
    sqe_mask_keep_range(slots, (uint32_t)(SQE_MAX(range.first, first) - first),
                        (uint32_t)SQE_MIN(range.end - first, (uint64_t)SQE_PAGE_SLOTS));
}

SQE_INLINE bool add_morsel(sqe_execution *execution, uint32_t page_number, const sqe_mask *slots)
{
    sqe_workspace *workspace = execution->workspace;
    uint32_t count = sqe_mask_count(slots);
    if (count == 0)
        return true;
    if (!SQE_RESERVE(&execution->world->memory, &workspace->morsels, 1))
        return sqe_execution_check(execution, SQECS_NOMEM);
    sqe_morsel *morsel = &workspace->morsels.items[workspace->morsels.count++];
    morsel->slots = *slots;
    morsel->page_number = page_number;
    morsel->count = count;
    morsel->shares_pages = false;
    execution->morsel_count++;
    execution->row_count += count;
    return true;
}

static bool has_too_few_pages(const sqe_execution *execution)
{
    size_t workers = sqe_jobs_workers(execution->world);
    const sqe_scan *scan = &execution->pass->scan;
    uint64_t pages = scan->cells.grid ? execution->cells_in_box / SQE_PAGE_SLOTS
                                      : driver_of_scan(scan)->page_count;
    return workers > 1 && !execution->pass->is_serial && pages < workers * ENOUGH_PAGES_PER_WORKER;
}

/* Adds the morsels of one page. `slots` are its possible candidates. If `source` is not NULL, they
 * are all known to have a row in that table. */
SQE_INLINE bool add_page(sqe_execution *execution, uint32_t number, sqe_mask *slots,
                         const sqe_table *source)
{
    const sqe_pass *pass = execution->pass;
    const sqe_scan *scan = &pass->scan;
    sqe_join join = join_of_scan(scan);
    if (!sqe_join_filter(&join, number, source, slots))
        return true;
    if (scan->skips_hidden && execution->hidden)
        sqe_mask_subtract(slots, sqe_table_mask(execution->hidden, number));
    for (size_t i = 0; i < scan->read.count; i++) {
        sqe_page *page = sqe_table_page(scan->read.items[i], number);
        if (page)
            sqe_page_compact(page, scan->read.items[i]->row_size);
    }
    if (pass->cost < SPLIT_COST || (!pass->collects && !has_too_few_pages(execution)))
        return add_morsel(execution, number, slots);
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g += SPLIT_GROUPS) {
        sqe_mask part = {{0}};
        for (uint32_t i = g; i < g + SPLIT_GROUPS; i++)
            sqe_mask_set_group(&part, i, sqe_mask_group(slots, i));
        if (!add_morsel(execution, number, &part))
            return false;
    }
    return true;
}

/* In a scan of a grid, only the indices of cells in `box` count. */
static bool add_pages_of(sqe_execution *execution, const uint32_t *indices, size_t count,
                         const sqe_cell_range *box)
{
    const sqe_component *grid = execution->pass->scan.cells.grid;
    for (size_t i = 0; i < count;) {
        uint32_t number = sqe_page_of(indices[i]);
        sqe_mask slots = {{0}};
        i += sqe_mask_add_leading(&slots, indices + i, count - i);
        if (grid) {
            sqe_mask inside = sqe_cell_range_slots(grid->grid, box, number);
            sqe_mask_intersect(&slots, &inside);
        }
        if (!add_page(execution, number, &slots, grid ? &grid->rows : NULL))
            return false;
    }
    return true;
}

/* Sets `*indices` to the candidates of the first restriction that leaves few of the scan's `rows`,
 * or else to NULL. */
static bool list_restricted(sqe_execution *execution, size_t rows, uint32_t **indices,
                            size_t *count)
{
    const sqe_scan *scan = &execution->pass->scan;
    *indices = NULL;
    for (size_t i = 0; !*indices && i < scan->restrictions.count; i++)
        if ((i == 0 || !scan->restrictions.items[i - 1].has_alternative) &&
            !sqe_restriction_list(execution, &scan->restrictions.items[i],
                                  rows / ROWS_PER_RESTRICTED_ROW, indices, count))
            return false;
    return true;
}

static bool add_pages_of_cells(sqe_execution *execution, const sqe_cell_scan *scan)
{
    sqe_worker *worker = execution->worker;
    const sqe_grid *grid = scan->grid->grid;
    const sqe_table *written = &scan->grid->rows;
    bool takes_unwritten = worker->frame[scan->takes_unwritten];
    sqe_cell_range box = sqe_all_cells(grid);
    for (size_t axis = 0; axis < grid->dimensions; axis++)
        sqe_cell_range_narrow(&box, axis, sqe_uniform_real(worker, scan->low[axis]),
                              sqe_uniform_real(worker, scan->high[axis]));
    execution->cells_in_box = sqe_cell_range_count(&box);
    uint32_t *indices = NULL;
    size_t count = 0;
    if (!list_restricted(execution,
                         takes_unwritten ? (size_t)execution->cells_in_box : written->count,
                         &indices, &count))
        return false;
    if (indices)
        return add_pages_of(execution, indices, count, &box);
    for (uint32_t number = 0;; number++) {
        uint64_t end = 0;
        number = takes_unwritten ? number : sqe_table_next_page(written, number);
        uint64_t first = sqe_cell_range_next(grid, &box, (uint64_t)number * SQE_PAGE_SLOTS, &end);
        if (first == SQE_NO_INDEX)
            return true;
        number = sqe_page_of((uint32_t)first);
        sqe_mask slots = sqe_cell_range_slots(grid, &box, number);
        if (!takes_unwritten)
            sqe_mask_intersect(&slots, sqe_table_mask(written, number));
        if (!add_page(execution, number, &slots, written) ||
            !sqe_worker_count_work(worker, SQE_PAGE_GROUPS))
            return false;
    }
}

bool sqe_scan_list_morsels(sqe_execution *execution)
{
    const sqe_scan *scan = &execution->pass->scan;
    const sqe_table *driver = driver_of_scan(scan);
    execution->workspace->morsels.count = 0;
    if (scan->cells.grid)
        return add_pages_of_cells(execution, &scan->cells);
    uint32_t *indices = NULL;
    size_t count = 0;
    if (!list_restricted(execution, driver->count, &indices, &count))
        return false;
    if (indices)
        return add_pages_of(execution, indices, count, NULL);
    sqe_range range = range_to_scan(execution, scan);
    uint32_t number = (uint32_t)(range.first / SQE_PAGE_SLOTS);
    for (size_t left = driver->page_count; left > 0; left--, number++) {
        number = sqe_table_next_page(driver, number);
        if ((uint64_t)number * SQE_PAGE_SLOTS >= range.end)
            break;
        sqe_mask slots = *sqe_table_mask(driver, number);
        if (scan->event)
            clip_mask(&slots, number, range);
        if (!add_page(execution, number, &slots, driver))
            return false;
    }
    return sqe_worker_count_work(execution->worker, driver->page_count * SQE_PAGE_GROUPS);
}

/* ---- Running a morsel ---- */

/* Makes the next batch from whole groups, starting at `group`, with up to `most_rows` rows. It
 * always takes one non-empty group, so there must be one left. */
SQE_INLINE void next_batch(sqe_batch *batch, uint32_t group, uint32_t most_rows)
{
    const sqe_mask *slots = batch->slots;
    while (!sqe_mask_group(slots, group))
        group++;
    batch->first_group = batch->last_group = group;
    uint32_t count = sqe_popcount(sqe_mask_group(slots, group));
    for (group++; count < most_rows && group < SQE_PAGE_GROUPS; group++) {
        uint32_t more = sqe_popcount(sqe_mask_group(slots, group));
        if (count + more > most_rows)
            break;
        batch->last_group = more ? group : batch->last_group;
        count += more;
    }
    batch->count = count;
}

SQE_INLINE bool run_on_slots(const sqe_routine *routine, sqe_batch *batch, uint32_t most_rows)
{
    uint32_t left = routine->count ? batch->morsel->count : 0;
    for (uint32_t g = 0; left > 0; g = batch->last_group + 1, left -= batch->count) {
        next_batch(batch, g, SQE_MIN(left, most_rows));
        if (!sqe_routine_run(routine, batch))
            return false;
    }
    return true;
}

/* CHOOSE: records that the rows of the entities a are to be updated or deleted. */
bool sqe_kernel_choose(const sqe_instruction *step, const sqe_batch *batch)
{
    const double *entities = sqe_input_of(step, batch, 0);
    for (size_t i = 0; i < batch->count; i++)
        sqe_mask_add(batch->morsel->chosen, sqe_slot_of((uint32_t)(int64_t)entities[i]));
    batch->morsel->matches += batch->count;
    return true;
}

/* Runs the pass on one morsel. For an UPDATE or a DELETE, the morsel is left with the chosen
 * slots. */
bool sqe_scan_run_morsel(sqe_batch *batch, size_t number)
{
    const sqe_execution *execution = batch->worker->execution;
    const sqe_pass *pass = execution->pass;
    sqe_morsel *morsel = &execution->workspace->morsels.items[number];
    for (size_t i = 0; number + 1 < execution->morsel_count && i < pass->scan.read.count; i++)
        sqe_page_prefetch(sqe_table_page(pass->scan.read.items[i], morsel[1].page_number),
                          SQE_PREFETCHED_LINES);
    batch->page_number = morsel->page_number;
    batch->slots = &morsel->slots;
    batch->morsel = morsel;
    morsel->has_initialised_pages = morsel->shares_pages;
    if (pass->scan.filter.count) {
        bool filtered = run_on_slots(&pass->scan.filter, batch, pass->batch_rows);
        morsel->count = sqe_mask_count(&morsel->slots);
        if (!filtered)
            return false;
    }
    morsel->matches = morsel->count;
    if (pass->is_flat || pass->collects)
        return run_on_slots(&pass->routine, batch, pass->batch_rows);
    sqe_mask chosen = {{0}};
    morsel->chosen = &chosen;
    morsel->matches = 0;
    bool finished = run_on_slots(&pass->routine, batch, pass->batch_rows);
    morsel->chosen = NULL;
    if (finished) {
        morsel->slots = chosen;
        morsel->count = sqe_mask_count(&chosen);
    }
    return finished;
}
