/* The matching rows of a page reach the callback in one of three ways: in place as one array, in
 * place run by run, or, where runs are short, gathered into scratch arrays and scattered back. */
#include "query/batch.h"

#include "store/runs.h"
#include "world/entity.h"

enum {
    /* Gathering up to this many bytes is faster than counting the runs. */
    ALWAYS_GATHERED_BYTES = 1024
};

bool sqe_query_select(const sqe_query *query, uint32_t page_number, sqe_mask *slots)
{
    sqe_join join = sqe_query_join(query);
    *slots = *sqe_table_mask(join.required[0], page_number);
    return sqe_join_filter(&join, page_number, join.required[0], slots) &&
           !sqe_mask_equals(slots, &sqe_no_slots);
}

bool sqe_batch_select_roots(const sqecs_batch *batch, uint32_t page_number, sqe_mask *slots)
{
    if (!sqe_query_select(batch->query, page_number, slots))
        return false;
    if (!batch->query->parents_first)
        return true;
    sqe_mask_subtract(slots, sqe_table_mask(&batch->world->entities->parents->rows, page_number));
    return !sqe_mask_equals(slots, &sqe_no_slots);
}

sqecs_status sqe_batch_failure(sqecs_batch *batch, sqecs_status status, uint32_t serial)
{
    if (status == SQECS_OK && !batch->guest.had_forbidden_get)
        return SQE_REFUSE(batch->world, SQECS_FAILED,
                          "the world was rolled back under a running query");
    return batch->query->parallel ? sqe_guest_status(&batch->guest, status, batch->error)
                                  : sqe_error_of_callback(batch->error, status, serial);
}

void sqe_batch_find_runs(const sqecs_batch *batch, const sqe_selection *selected, sqe_mask *starts)
{
    sqe_run_breaks breaks = {0};
    for (sqe_column_set set = selected->fragmented; set; set &= set - 1)
        sqe_run_breaks_add(&breaks, batch->pages[sqe_lowest_bit(set)]);
    sqe_run_starts(&breaks, selected->slots, starts);
}

/* The columns that are delivered run by run. */
typedef struct run_columns {
    uint32_t count;
    struct {
        void **array;
        const sqe_page *page;
        size_t row_size;
    } items[SQECS_MAX_TERMS];
} run_columns;

/* `are_full` says that each page has a row in every slot, so that a slot is a position. */
SQE_INLINE sqecs_status deliver_run(sqecs_batch *batch, const run_columns *columns, bool are_full,
                                    uint32_t slot, uint32_t end)
{
    for (uint32_t i = 0; i < columns->count; i++) {
        const sqe_page *page = columns->items[i].page;
        size_t row_size = columns->items[i].row_size;
        *columns->items[i].array =
            are_full ? sqe_page_rows(page) + slot * row_size : sqe_page_row(page, slot, row_size);
    }
    sqecs_status status = sqe_batch_call(batch, end - batch->first);
    batch->first = end;
    return status;
}

/* Each run is delivered once the start of the next has been found. */
static SQE_NOINLINE sqecs_status deliver_runs(sqecs_batch *batch, const sqe_selection *selected)
{
    run_columns columns;
    columns.count = 0;
    bool are_full = true;
    for (sqe_column_set set = selected->present; set; set &= set - 1, columns.count++) {
        const sqe_column *column = &batch->query->columns[sqe_lowest_bit(set)];
        const sqe_page *page = columns.items[columns.count].page =
            batch->pages[sqe_lowest_bit(set)];
        columns.items[columns.count].array = &batch->arrays[column->term];
        columns.items[columns.count].row_size = column->row_size;
        are_full &= sqe_page_count(page) == SQE_PAGE_SLOTS;
    }
    sqe_mask starts;
    sqe_batch_find_runs(batch, selected, &starts);
    sqe_mask_remove(&starts, selected->first);
    uint32_t slot = selected->first;
    for (uint32_t g = 0, before = 0; g < SQE_PAGE_GROUPS; g++) {
        uint64_t slots = sqe_mask_group(selected->slots, g);
        for (uint64_t bits = sqe_mask_group(&starts, g); bits; bits &= bits - 1) {
            uint32_t end = before + sqe_popcount(slots & ~bits & (bits - 1));
            SQE_TRY(deliver_run(batch, &columns, are_full, slot, end));
            slot = g * SQE_GROUP_SLOTS + sqe_lowest_bit(bits);
        }
        before += sqe_popcount(slots);
    }
    return deliver_run(batch, &columns, are_full, slot, selected->count);
}

sqecs_status sqe_batch_deliver_selected(sqecs_batch *batch, const sqe_selection *selected)
{
    sqe_batch_start_selection(batch, selected);
    if (selected->route == SQE_GATHERED)
        return sqe_batch_deliver_gathered(batch, selected);
    if (selected->route == SQE_IN_RUNS)
        return deliver_runs(batch, selected);
    sqe_batch_point_arrays(batch, selected->present, selected->first);
    return sqe_batch_call(batch, selected->count);
}

static sqe_route choose_route(const sqecs_batch *batch, const sqe_selection *selected)
{
    if (!selected->fragmented)
        return SQE_IN_ONE_ARRAY;
    size_t moved_bytes = 0;
    for (sqe_column_set set = selected->fragmented; set; set &= set - 1) {
        const sqe_column *column = &batch->query->columns[sqe_lowest_bit(set)];
        if (column->of_parent)
            return SQE_GATHERED;
        moved_bytes += ((size_t)column->row_size << column->written) * selected->count;
    }
    if (moved_bytes <= ALWAYS_GATHERED_BYTES)
        return SQE_GATHERED;
    sqe_mask starts;
    sqe_batch_find_runs(batch, selected, &starts);
    return (size_t)sqe_mask_count(&starts) * SQE_BYTES_PER_CALL <= moved_bytes ? SQE_IN_RUNS
                                                                               : SQE_GATHERED;
}

/* Selects slots that all lack the optional columns in `absent`, and have all the others. */
static void select_uniform_slots(sqecs_batch *batch, const sqe_mask *slots, sqe_column_set absent)
{
    const sqe_query *query = batch->query;
    sqe_selection *selected = &batch->selected;
    *selected = (sqe_selection){
        .slots = slots, .count = sqe_mask_count(slots), .first = sqe_mask_next(slots, 0)};
    uint32_t last = sqe_mask_last(slots);
    for (uint32_t c = 0; c < query->column_count; c++) {
        const sqe_column *column = &query->columns[c];
        const sqe_page *page = batch->pages[c];
        batch->arrays[column->term] = NULL;
        if (column->singleton || (absent >> c & 1))
            continue;
        selected->present |= 1U << c;
        if (column->of_parent ||
            (column->row_size &&
             !sqe_page_is_one_array(page, selected->first, last, selected->count)))
            selected->fragmented |= 1U << c;
    }
    selected->route = choose_route(batch, selected);
}

/* Returns those of `slots` that have the same optional columns as the first, and sets `*absent` to
 * the columns that they lack. */
static sqe_mask slots_like_the_first(const sqecs_batch *batch, const sqe_mask *slots,
                                     sqe_column_set *absent)
{
    const sqe_query *query = batch->query;
    uint32_t first = sqe_mask_next(slots, 0);
    sqe_mask uniform = *slots;
    *absent = 0;
    for (uint32_t c = 0; c < query->column_count; c++) {
        if (!query->columns[c].optional)
            continue;
        sqe_mask of_parents;
        const sqe_mask *having = sqe_page_slots(batch->pages[c]);
        if (query->columns[c].of_parent) {
            sqe_batch_find_parents(batch, c, &uniform, &of_parents);
            having = &of_parents;
        }
        if (sqe_mask_has(having, first)) {
            sqe_mask_intersect(&uniform, having);
        } else {
            sqe_mask_subtract(&uniform, having);
            *absent |= 1U << c;
        }
    }
    return uniform;
}

void sqe_batch_select_next(sqecs_batch *batch, sqe_mask *remaining, sqe_mask *uniform)
{
    sqe_column_set absent = 0;
    *uniform = slots_like_the_first(batch, remaining, &absent);
    sqe_mask_subtract(remaining, uniform);
    select_uniform_slots(batch, uniform, absent);
}

/* Divides the slots by which optional columns they have, and delivers each set separately. */
static SQE_NOINLINE sqecs_status deliver_by_optional_columns(sqecs_batch *batch,
                                                             const sqe_mask *slots)
{
    for (sqe_mask remaining = *slots; !sqe_mask_equals(&remaining, &sqe_no_slots);) {
        sqe_mask uniform;
        sqe_batch_select_next(batch, &remaining, &uniform);
        SQE_TRY(sqe_batch_deliver_selected(batch, &batch->selected));
    }
    return SQECS_OK;
}

sqecs_status sqe_batch_deliver(sqecs_batch *batch, const sqe_mask *slots)
{
    static const sqe_selection nothing = {.slots = &sqe_no_slots};
    if (!slots)
        return sqe_batch_deliver_selected(batch, &nothing);
    if (batch->query->has_optional)
        return deliver_by_optional_columns(batch, slots);
    select_uniform_slots(batch, slots, 0);
    return sqe_batch_deliver_selected(batch, &batch->selected);
}
