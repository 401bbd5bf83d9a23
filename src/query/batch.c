/* The matching rows of a page reach the callback in one of three ways: in place as one array, in
 * place run by run, or, where runs are short, gathered into scratch arrays and scattered back. */
#include "query/batch.h"

#include "world/hierarchy.h"

/* One more call of the callback takes about as long as gathering this many bytes. */
enum {
    BYTES_PER_CALL = 256
};

/* A set of a query's columns, a bit for each. */
typedef uint32_t column_set;

/* Slots that agree in which of the optional columns they have. */
typedef struct selection {
    const sqe_mask *slots;
    uint32_t count;
    uint32_t first, last; /* slots */
    column_set present;   /* without singletons */
    column_set broken;    /* those whose rows are not one array */
} selection;

bool sqe_query_select(const sqe_query *query, uint32_t page_number, sqe_mask *slots)
{
    *slots = *sqe_table_mask(query->required[0], page_number);
    for (uint32_t i = 1; i < query->required_count; i++) {
        const sqe_page *page = sqe_table_page(query->required[i], page_number);
        if (!page)
            return false;
        sqe_mask_intersect(slots, &page->mask);
    }
    for (uint32_t i = 0; i < query->excluded_count; i++) {
        const sqe_page *page = sqe_table_page(query->excluded[i], page_number);
        if (page)
            sqe_mask_subtract(slots, &page->mask);
    }
    return !sqe_mask_equals(slots, &sqe_no_slots);
}

SQE_INLINE sqecs_status call_back(sqecs_batch *batch, uint32_t count)
{
    sqecs_world *world = batch->world;
    const sqe_query *query = batch->query;
    uint32_t serial = batch->error->serial;
    sqecs_status status = query->callback(batch, count, batch->arrays, query->context);
    batch->rows += count;
    if (SQE_UNLIKELY(status != SQECS_OK || batch->guest.trespassed))
        return query->parallel ? sqe_guest_verdict(&batch->guest, status, batch->error)
                               : sqe_error_of_callback(batch->error, status, serial);
    if (SQE_UNLIKELY(world->store.rollbacks != batch->rollbacks))
        return SQE_REFUSE(world, SQECS_FAILED, "the world was rolled back under a running query");
    return SQECS_OK;
}

static const void *parent_row(const sqecs_batch *batch, const sqe_column *column, uint32_t slot)
{
    sqecs_entity parent = sqe_parent_at(batch->world, sqe_index_at(batch->page_number, slot));
    return parent ? sqe_table_row(&column->component->rows, sqe_index_of(parent)) : NULL;
}

/* Points the arrays of the `columns` at the rows of `slot`. */
SQE_INLINE void aim_arrays(sqecs_batch *batch, column_set columns, uint32_t slot)
{
    for (; columns; columns &= columns - 1) {
        uint32_t c = sqe_lowest_bit(columns);
        const sqe_column *column = &batch->query->columns[c];
        batch->arrays[column->term] = sqe_page_row(batch->pages[c], slot, column->row_size);
    }
}

/* The selected slots that follow a row which is not selected, or spare room, in a broken column. */
static void find_run_starts(const sqecs_batch *batch, const selection *selected, sqe_mask *starts)
{
    sqe_mask skipped = {0};
    uint32_t gaps = 0; /* a bit for each group that spare room comes before */
    for (column_set set = selected->broken; set; set &= set - 1) {
        const sqe_page *page = batch->pages[sqe_lowest_bit(set)];
        sqe_mask_unite(&skipped, &page->mask);
        for (uint32_t g = 1; !page->packed && g < SQE_PAGE_GROUPS; g++)
            if (page->start[g] != page->start[g - 1] + sqe_popcount(page->mask.group[g - 1]))
                gaps |= 1U << g;
    }
    /* Adding a skipped slot to the stretch of unselected ones around it carries into the next
     * selected slot. */
    uint64_t carry = 1;
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
        uint64_t unselected = ~selected->slots->group[g];
        uint64_t sum = unselected + (skipped.group[g] & unselected);
        uint64_t carried = sum + (carry | ((gaps >> g) & 1));
        carry = sum < unselected || carried < sum;
        starts->group[g] = carried & ~unselected;
    }
}

static sqecs_status deliver_runs(sqecs_batch *batch, const selection *selected,
                                 const sqe_mask *starts)
{
    for (uint32_t slot = selected->first, next; slot < SQE_PAGE_SLOTS; slot = next) {
        next = sqe_mask_next(starts, slot + 1);
        uint32_t end =
            next < SQE_PAGE_SLOTS ? sqe_mask_rank(selected->slots, next) : selected->count;
        aim_arrays(batch, selected->present, slot);
        SQE_TRY(call_back(batch, end - batch->first));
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

size_t sqe_query_most_scratch(const sqe_query *query)
{
    size_t row_bytes = 0;
    for (uint32_t c = 0; c < query->column_count; c++)
        row_bytes += query->columns[c].row_size;
    return SQE_MIN(row_bytes, (size_t)BYTES_PER_CALL) * SQE_PAGE_SLOTS +
           (size_t)query->column_count * SQECS_MAX_ALIGNMENT;
}

static sqecs_status gather_columns(sqecs_batch *batch, const selection *selected)
{
    const sqe_column *columns = batch->query->columns;
    size_t bytes = 0;
    for (column_set set = selected->broken; set; set &= set - 1)
        bytes += columns[sqe_lowest_bit(set)].row_size * selected->count + SQECS_MAX_ALIGNMENT;
    if (!SQE_RESERVE(&batch->world->memory, &batch->scratch, bytes))
        return SQECS_NOMEM;

    unsigned char *rows = batch->scratch.items;
    for (column_set set = selected->broken; set; set &= set - 1) {
        uint32_t c = sqe_lowest_bit(set);
        size_t alignment = SQE_MAX(columns[c].component->layout.alignment, 64U);
        rows += sqe_align_up((uintptr_t)rows, alignment) - (uintptr_t)rows;
        if (columns[c].of_parent)
            gather_parents(batch, &columns[c], selected->slots, rows);
        else
            sqe_page_gather(batch->pages[c], selected->slots, columns[c].row_size, rows);
        batch->arrays[columns[c].term] = rows;
        rows += columns[c].row_size * selected->count;
    }
    return SQECS_OK;
}

static sqecs_status deliver_gathered(sqecs_batch *batch, const selection *selected)
{
    SQE_TRY(gather_columns(batch, selected));
    aim_arrays(batch, selected->present & ~selected->broken, selected->first);
    sqe_loan loans[SQECS_MAX_TERMS];
    sqe_component *lenders[SQECS_MAX_TERMS];
    uint32_t loan_count = 0;
    for (column_set set = selected->broken; set; set &= set - 1) {
        uint32_t c = sqe_lowest_bit(set);
        const sqe_column *column = &batch->query->columns[c];
        if (!column->written)
            continue;
        loans[loan_count] = (sqe_loan){batch->page_number, batch->pages[c], selected->slots,
                                       batch->arrays[column->term]};
        lenders[loan_count] = column->component;
        if (!batch->query->parallel)
            column->component->loan = &loans[loan_count];
        loan_count++;
    }
    sqecs_status status = call_back(batch, selected->count);
    for (uint32_t i = 0; i < loan_count; i++) {
        sqe_page_scatter(loans[i].page, loans[i].slots, lenders[i]->layout.size, loans[i].rows);
        if (!batch->query->parallel)
            lenders[i]->loan = NULL;
    }
    return status;
}

/* `absent` are the optional columns that these slots lack. */
static sqecs_status deliver_alike(sqecs_batch *batch, const sqe_mask *slots, column_set absent)
{
    const sqe_query *query = batch->query;
    selection selected = {.slots = slots,
                          .count = sqe_mask_count(slots),
                          .first = sqe_mask_next(slots, 0),
                          .last = sqe_mask_last(slots)};
    size_t moved_bytes = 0;
    bool must_gather = false;
    for (uint32_t c = 0; c < query->column_count; c++) {
        const sqe_column *column = &query->columns[c];
        const sqe_page *page = batch->pages[c];
        if (column->single || (absent >> c & 1)) {
            batch->arrays[column->term] =
                column->single ? sqe_page_row(page, 0, column->row_size) : NULL;
            continue;
        }
        selected.present |= 1U << c;
        if (column->of_parent ||
            (column->row_size &&
             sqe_page_position(page, selected.last) - sqe_page_position(page, selected.first) >=
                 selected.count)) {
            selected.broken |= 1U << c;
            moved_bytes += (size_t)column->row_size << column->written;
            must_gather |= column->of_parent;
        }
    }
    batch->slots = slots;
    batch->first = 0;
    batch->ids_known = false;
    if (!selected.broken) {
        aim_arrays(batch, selected.present, selected.first);
        return call_back(batch, selected.count);
    }
    if (!must_gather) {
        sqe_mask starts;
        find_run_starts(batch, &selected, &starts);
        if ((size_t)sqe_mask_count(&starts) * BYTES_PER_CALL <= selected.count * moved_bytes)
            return deliver_runs(batch, &selected, &starts);
    }
    return deliver_gathered(batch, &selected);
}

/* Which of `slots` have the optional column numbered `c`. */
static void find_holders_of(const sqecs_batch *batch, uint32_t c, const sqe_mask *slots,
                            sqe_mask *holders)
{
    const sqe_column *column = &batch->query->columns[c];
    *holders = batch->pages[c] ? batch->pages[c]->mask : sqe_no_slots;
    if (!column->of_parent)
        return;
    sqe_mask children = *sqe_table_mask(&batch->world->parents->rows, batch->page_number);
    sqe_mask_intersect(&children, slots);
    SQE_EACH_SLOT (slot, &children)
        if (parent_row(batch, column, slot))
            sqe_mask_add(holders, slot);
}

static SQE_NOINLINE sqecs_status deliver_in_parts(sqecs_batch *batch, const sqe_mask *slots)
{
    const sqe_query *query = batch->query;
    sqe_mask holders[SQECS_MAX_TERMS];
    column_set optional = 0;
    for (uint32_t c = 0; c < query->column_count; c++) {
        if (query->columns[c].optional) {
            find_holders_of(batch, c, slots, &holders[c]);
            optional |= 1U << c;
        }
    }
    sqe_mask remaining = *slots;
    SQE_EACH_SLOT (slot, &remaining) {
        sqe_mask alike = remaining;
        column_set absent = 0;
        for (column_set set = optional; set; set &= set - 1) {
            uint32_t c = sqe_lowest_bit(set);
            if (sqe_mask_has(&holders[c], slot)) {
                sqe_mask_intersect(&alike, &holders[c]);
            } else {
                sqe_mask_subtract(&alike, &holders[c]);
                absent |= 1U << c;
            }
        }
        sqe_mask_subtract(&remaining, &alike);
        SQE_TRY(deliver_alike(batch, &alike, absent));
    }
    return SQECS_OK;
}

static sqecs_status deliver_no_rows(sqecs_batch *batch)
{
    for (uint32_t c = 0; c < batch->query->column_count; c++)
        if (batch->query->columns[c].single)
            aim_arrays(batch, 1U << c, 0);
    batch->slots = &sqe_no_slots;
    batch->first = 0;
    batch->ids_known = true;
    return call_back(batch, 0);
}

sqecs_status sqe_batch_deliver(sqecs_batch *batch, const sqe_mask *slots)
{
    if (!slots)
        return deliver_no_rows(batch);
    return batch->query->has_optional ? deliver_in_parts(batch, slots)
                                      : deliver_alike(batch, slots, 0);
}

sqecs_world *sqecs_batch_world(const sqecs_batch *batch)
{
    if (!batch->query->parallel)
        return batch->world;
    return sqe_guest_world((sqe_guest *)&batch->guest, batch->world, batch->running);
}

const sqecs_entity *sqecs_batch_entities(sqecs_batch *batch)
{
    if (!batch->ids_known)
        sqe_entities_of(batch->world, batch->page_number, batch->slots, batch->ids);
    batch->ids_known = true;
    return batch->ids + batch->first;
}

double sqecs_batch_dt(const sqecs_batch *batch)
{
    return batch->running->dt;
}

double sqecs_batch_time(const sqecs_batch *batch)
{
    return batch->running->name ? batch->running->time
                                : sqe_seconds(sqe_counters_of(batch->world)->time);
}
