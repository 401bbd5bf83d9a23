/* The matching rows of a page reach the callback in one of three ways: in place as one array, in
 * place run by run, or, where runs are short, gathered into scratch arrays and scattered back. */
#include "query/batch.h"

#include "store/runs.h"
#include "world/entity.h"
#include "world/hierarchy.h"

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

SQE_INLINE sqecs_status invoke_batch_callback(sqecs_batch *batch, uint32_t count)
{
    sqecs_world *world = batch->world;
    const sqe_query *query = batch->query;
    uint32_t serial = batch->error->serial;
    sqecs_status status = query->callback(batch, count, batch->arrays, query->context);
    batch->rows += count;
    if (SQE_UNLIKELY(status != SQECS_OK || batch->guest.had_forbidden_get))
        return query->parallel ? sqe_guest_status(&batch->guest, status, batch->error)
                               : sqe_error_of_callback(batch->error, status, serial);
    if (SQE_UNLIKELY(world->store.rollbacks_under_query != batch->rollbacks_under_query))
        return SQE_REFUSE(world, SQECS_FAILED, "the world was rolled back under a running query");
    return SQECS_OK;
}

static const void *parent_row(const sqecs_batch *batch, const sqe_column *column, uint32_t slot)
{
    sqecs_entity parent = sqe_parent_at(batch->world, sqe_index_at(batch->page_number, slot));
    return parent ? sqe_table_row(&column->component->rows, sqe_index_of(parent)) : NULL;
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

static SQE_NOINLINE sqecs_status deliver_runs(sqecs_batch *batch, const sqe_selection *selected)
{
    sqe_mask starts;
    find_run_starts(batch, selected, &starts);
    for (uint32_t slot = selected->first, next; slot < SQE_PAGE_SLOTS; slot = next) {
        next = sqe_mask_next(&starts, slot + 1);
        uint32_t end =
            next < SQE_PAGE_SLOTS ? sqe_mask_rank(selected->slots, next) : selected->count;
        point_arrays_at(batch, selected->present, slot);
        SQE_TRY(invoke_batch_callback(batch, end - batch->first));
        batch->first = end;
    }
    return SQECS_OK;
}

static void gather_parents(const sqecs_batch *batch, const sqe_column *column,
                           const sqe_mask *slots, unsigned char *rows)
{
    SQE_EACH_SLOT (slot, slots) {
        sqe_copy_small(rows, parent_row(batch, column, slot), column->row_size);
        rows += column->row_size;
    }
}

static size_t scratch_for(const sqe_column *column, size_t count)
{
    return (column->row_size + sizeof(uint16_t)) * (count + SQE_POSITIONS_SLACK) +
           SQECS_MAX_ALIGNMENT + 1;
}

size_t sqe_query_max_scratch(const sqe_query *query)
{
    size_t bytes = 0;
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
        gather_parents(batch, column, selected->slots, rows);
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
    unsigned char *space = batch->scratch.items;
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

/* Finds the slots that have optional column `c`. The result is exact only within `slots`. */
static void find_slots_with_column(const sqecs_batch *batch, uint32_t c, const sqe_mask *slots,
                                   sqe_mask *having)
{
    const sqe_column *column = &batch->query->columns[c];
    *having = *sqe_page_slots(batch->pages[c]);
    if (!column->of_parent)
        return;
    sqe_mask children = *sqe_table_mask(&batch->world->entities->parents->rows, batch->page_number);
    sqe_mask_intersect(&children, slots);
    SQE_EACH_SLOT (slot, &children)
        if (parent_row(batch, column, slot))
            sqe_mask_add(having, slot);
}

/* Divides the slots by which optional columns they have, and delivers each set separately. */
static SQE_NOINLINE sqecs_status deliver_by_optional_columns(sqecs_batch *batch,
                                                             const sqe_mask *slots)
{
    const sqe_query *query = batch->query;
    sqe_mask having[SQECS_MAX_TERMS];
    sqe_column_set optional = 0;
    for (uint32_t c = 0; c < query->column_count; c++) {
        if (query->columns[c].optional) {
            find_slots_with_column(batch, c, slots, &having[c]);
            optional |= 1U << c;
        }
    }
    sqe_mask remaining = *slots;
    SQE_EACH_SLOT (slot, &remaining) {
        sqe_mask uniform = remaining;
        sqe_column_set absent = 0;
        for (sqe_column_set set = optional; set; set &= set - 1) {
            uint32_t c = sqe_lowest_bit(set);
            if (sqe_mask_has(&having[c], slot)) {
                sqe_mask_intersect(&uniform, &having[c]);
            } else {
                sqe_mask_subtract(&uniform, &having[c]);
                absent |= 1U << c;
            }
        }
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
