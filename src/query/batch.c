/* The matching rows of a page reach the callback in one of three ways: in place as one array, in
 * place run by run, or, where runs are short, gathered into scratch arrays and scattered back. */
#include "query/batch.h"

#include "store/runs.h"

enum {
    /* One more call of the callback takes about as long as gathering this many bytes. */
    BYTES_PER_CALL = 256,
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

sqecs_status sqe_batch_outcome(sqecs_batch *batch, sqecs_status status, uint32_t serial)
{
    if (SQE_UNLIKELY(status != SQECS_OK || batch->guest.had_forbidden_get))
        return batch->query->parallel ? sqe_guest_status(&batch->guest, status, batch->error)
                                      : sqe_error_of_callback(batch->error, status, serial);
    if (SQE_UNLIKELY(batch->world->store.rollbacks_under_query != batch->rollbacks_under_query))
        return SQE_REFUSE(batch->world, SQECS_FAILED,
                          "the world was rolled back under a running query");
    return SQECS_OK;
}

SQE_INLINE sqecs_status invoke_batch_callback(sqecs_batch *batch, uint32_t count)
{
    const sqe_query *query = batch->query;
    uint32_t serial = batch->error->serial;
    if (SQE_UNLIKELY(query->referring))
        sqe_batch_save_ids(batch, count);
    sqecs_status status = query->callback(batch, count, batch->arrays, query->context);
    batch->rows += count;
    if (SQE_UNLIKELY(query->referring))
        sqe_batch_compare_ids(batch, count);
    return sqe_batch_outcome(batch, status, serial);
}

/* Points the arrays of the `columns` at the rows of `slot`. */
SQE_INLINE void point_arrays_at(sqecs_batch *batch, sqe_column_set columns, uint32_t slot)
{
    for (; columns; columns &= columns - 1) {
        uint32_t c = sqe_lowest_bit(columns);
        const sqe_column *column = &batch->query->columns[c];
        batch->arrays[column->term] = sqe_page_row(batch->pages[c], slot, column->row_size);
    }
}

/* Finds the selected slots that start a run: in some fragmented column, they follow a gap or a row
 * that is not selected. */
static void find_run_starts(const sqecs_batch *batch, const sqe_selection *selected,
                            sqe_mask *starts)
{
    sqe_run_breaks breaks = {0};
    for (sqe_column_set set = selected->fragmented; set; set &= set - 1)
        sqe_run_breaks_add(&breaks, batch->pages[sqe_lowest_bit(set)]);
    sqe_run_starts(&breaks, selected->slots, starts);
}

SQE_INLINE sqecs_status deliver_run(sqecs_batch *batch, sqe_column_set columns, uint32_t slot,
                                    uint32_t end)
{
    point_arrays_at(batch, columns, slot);
    sqecs_status status = invoke_batch_callback(batch, end - batch->first);
    batch->first = end;
    return status;
}

/* Each run is delivered once the start of the next has been found. */
static SQE_NOINLINE sqecs_status deliver_runs(sqecs_batch *batch, const sqe_selection *selected)
{
    sqe_mask starts;
    find_run_starts(batch, selected, &starts);
    sqe_mask_remove(&starts, selected->first);
    uint32_t slot = selected->first;
    for (uint32_t g = 0, before = 0; g < SQE_PAGE_GROUPS; g++) {
        uint64_t slots = sqe_mask_group(selected->slots, g);
        for (uint64_t bits = sqe_mask_group(&starts, g); bits; bits &= bits - 1) {
            uint32_t end = before + sqe_popcount(slots & ~bits & (bits - 1));
            SQE_TRY(deliver_run(batch, selected->present, slot, end));
            slot = g * SQE_GROUP_SLOTS + sqe_lowest_bit(bits);
        }
        before += sqe_popcount(slots);
    }
    return deliver_run(batch, selected->present, slot, selected->count);
}

static size_t scratch_for(const sqe_column *column, size_t count)
{
    return (column->row_size + sizeof(uint16_t)) * (count + SQE_POSITIONS_SLACK) +
           SQECS_MAX_ALIGNMENT + 1;
}

size_t sqe_query_max_scratch(const sqe_query *query)
{
    size_t bytes = query->fixed_scratch;
    for (uint32_t c = 0; c < query->column_count; c++) {
        /* Wide rows are never gathered a whole page at a time: they are delivered run by run. */
        uint32_t row_size = SQE_MAX(query->columns[c].row_size, 1U);
        bytes += scratch_for(&query->columns[c],
                             SQE_MIN(SQE_PAGE_SLOTS, SQE_PAGE_SLOTS * BYTES_PER_CALL / row_size));
    }
    return bytes;
}

SQE_INLINE unsigned char *align_pointer(unsigned char *pointer, size_t alignment)
{
    return pointer + (sqe_align_up((uintptr_t)pointer, alignment) - (uintptr_t)pointer);
}

/* Gathers a column into the scratch at `*space`, and advances `*space`. `positions` may be NULL. */
SQE_INLINE sqe_gathered_rows gather_column(sqecs_batch *batch, uint32_t c,
                                           const sqe_selection *selected, const uint16_t *positions,
                                           unsigned char **space)
{
    const sqe_column *column = &batch->query->columns[c];
    if (!positions && !column->of_parent) {
        uint16_t *found = (void *)align_pointer(*space, sizeof *found);
        *space = (void *)(found + sqe_page_positions(batch->pages[c], selected->slots, found));
        positions = found;
    }
    unsigned char *rows = align_pointer(
        *space, SQE_MAX(column->component->layout.alignment, (uint32_t)SQE_CACHE_LINE));
    *space = rows + (size_t)column->row_size * selected->count;
    batch->arrays[column->term] = rows;
    if (column->of_parent)
        sqe_batch_gather_parents(batch, c, selected->slots, rows);
    else
        sqe_page_gather_at(batch->pages[c], positions, selected->count, column->row_size, rows);
    return (sqe_gathered_rows){batch->page_number, selected->count, batch->pages[c],
                               selected->slots,    positions,       rows};
}

static sqecs_status deliver_gathered(sqecs_batch *batch, const sqe_selection *selected)
{
    const sqe_query *query = batch->query;
    size_t bytes = 0;
    for (sqe_column_set set = selected->fragmented; set; set &= set - 1)
        bytes += scratch_for(&query->columns[sqe_lowest_bit(set)], selected->count);
    if (!SQE_RESERVE(&batch->world->memory, &batch->scratch, bytes))
        return SQECS_NOMEM;

    sqe_gathered_rows gathered[SQECS_MAX_TERMS];
    sqe_column_set to_write_back = 0;
    unsigned char *space = batch->scratch.items + batch->scratch.count;
    const uint16_t *positions = selected->positions;
    for (sqe_column_set set = selected->fragmented; set; set &= set - 1) {
        uint32_t c = sqe_lowest_bit(set);
        gathered[c] = gather_column(batch, c, selected, positions, &space);
        positions = positions ? positions + selected->count : NULL;
        to_write_back |= (sqe_column_set)query->columns[c].written << c;
        if (query->columns[c].written && !query->parallel)
            query->columns[c].component->gathered = &gathered[c];
    }
    point_arrays_at(batch, selected->present & ~selected->fragmented, selected->first);
    sqecs_status status = invoke_batch_callback(batch, selected->count);
    for (; to_write_back; to_write_back &= to_write_back - 1) {
        sqe_component *component = query->columns[sqe_lowest_bit(to_write_back)].component;
        sqe_gathered_rows_write_back(&gathered[sqe_lowest_bit(to_write_back)],
                                     component->layout.size);
        if (!query->parallel)
            component->gathered = NULL;
    }
    return status;
}

sqecs_status sqe_batch_deliver_selected(sqecs_batch *batch, const sqe_selection *selected)
{
    batch->slots = selected->slots;
    batch->first = 0;
    batch->ids_known = false;
    point_arrays_at(batch, batch->query->singletons, 0);
    if (selected->route == SQE_GATHERED)
        return deliver_gathered(batch, selected);
    if (selected->route == SQE_IN_RUNS)
        return deliver_runs(batch, selected);
    point_arrays_at(batch, selected->present, selected->first);
    return invoke_batch_callback(batch, selected->count);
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
    find_run_starts(batch, selected, &starts);
    return (size_t)sqe_mask_count(&starts) * BYTES_PER_CALL <= moved_bytes ? SQE_IN_RUNS
                                                                           : SQE_GATHERED;
}

/* Delivers slots that all lack the optional columns in `absent`, and have all the others. */
static sqecs_status deliver_uniform_slots(sqecs_batch *batch, const sqe_mask *slots,
                                          sqe_column_set absent)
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
    return sqe_batch_deliver_selected(batch, selected);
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

/* Divides the slots by which optional columns they have, and delivers each set separately. */
static SQE_NOINLINE sqecs_status deliver_by_optional_columns(sqecs_batch *batch,
                                                             const sqe_mask *slots)
{
    for (sqe_mask remaining = *slots; !sqe_mask_equals(&remaining, &sqe_no_slots);) {
        sqe_column_set absent = 0;
        sqe_mask uniform = slots_like_the_first(batch, &remaining, &absent);
        sqe_mask_subtract(&remaining, &uniform);
        SQE_TRY(deliver_uniform_slots(batch, &uniform, absent));
    }
    return SQECS_OK;
}

sqecs_status sqe_batch_deliver(sqecs_batch *batch, const sqe_mask *slots)
{
    static const sqe_selection nothing = {.slots = &sqe_no_slots};
    if (!slots)
        return sqe_batch_deliver_selected(batch, &nothing);
    return batch->query->has_optional ? deliver_by_optional_columns(batch, slots)
                                      : deliver_uniform_slots(batch, slots, 0);
}
