/* Running a pass: its tables' masks give the candidates of each page, and its routines take those
 * in batches. */
#include "native/run.h"

#include "native/fields.h"
#include "world/entity.h"
#include "world/events.h"

enum {
    FRAME_ALIGNMENT = 64, /* a cache line */
    PREFETCHED_LINES = 12,
    PIECES_BETWEEN_POLLS = 1024
};

static size_t frame_stride(const sqe_plan *plan)
{
    return sqe_align_up(plan->frame_size, FRAME_ALIGNMENT);
}

static unsigned char *frame_of(const sqe_plan *plan, uint32_t worker)
{
    uintptr_t start = (uintptr_t)plan->frames;
    return (unsigned char *)plan->frames + (sqe_align_up(start, FRAME_ALIGNMENT) - start) +
           worker * frame_stride(plan);
}

static sqecs_status reserve_frames(sqe_plan *plan)
{
    size_t wanted = (size_t)plan->world->settings.threads;
    if (plan->frame_count == wanted)
        return SQECS_OK;
    sqe_free(&plan->world->memory, plan->frames);
    plan->frames =
        sqe_alloc_zeroed(&plan->world->memory, 1, wanted * frame_stride(plan) + FRAME_ALIGNMENT);
    plan->frame_count = plan->frames ? wanted : 0;
    return plan->frames ? SQECS_OK : SQECS_NOMEM;
}

static bool run_routine(const sqe_routine *routine, const sqe_batch *batch)
{
    for (const sqe_instruction *step = routine->steps; step < routine->steps + routine->count;
         step++)
        if (!step->kernel(step, batch))
            return false;
    return true;
}

/* ---- Listing the pieces ---- */

static void clip_mask(sqe_mask *slots, uint32_t page_number, sqe_range range)
{
    for (uint32_t g = 0; g < SQE_PAGE_GROUPS; g++) {
        uint64_t first = sqe_index_at(page_number, g * SQE_GROUP_SLOTS);
        if (range.first >= first + SQE_GROUP_SLOTS || range.end <= first)
            slots->group[g] = 0;
        if (range.first > first)
            slots->group[g] &= ~sqe_bits_below((uint32_t)range.first);
        if (range.end < first + SQE_GROUP_SLOTS)
            slots->group[g] &= sqe_bits_below((uint32_t)range.end);
    }
}

static void find_candidates(const sqe_plan *plan, sqe_piece *piece, sqe_range range)
{
    const sqe_pass *pass = plan->pass;
    uint32_t number = piece->page_number;
    piece->slots = *sqe_table_mask(pass->required.items[0], number);
    for (size_t i = 1; i < pass->required.count; i++)
        sqe_mask_intersect(&piece->slots, sqe_table_mask(pass->required.items[i], number));
    for (size_t i = 0; i < pass->excluded.count; i++)
        sqe_mask_subtract(&piece->slots, sqe_table_mask(pass->excluded.items[i], number));
    if (pass->hides && plan->hidden)
        sqe_mask_subtract(&piece->slots, sqe_table_mask(plan->hidden, number));
    if (range.first > 0 || range.end < SQE_NO_INDEX)
        clip_mask(&piece->slots, number, range);
    piece->count = sqe_mask_count(&piece->slots);
    piece->odd = false;
    for (size_t i = 0; piece->count && i < pass->scanned.count; i++) {
        sqe_page *page = sqe_table_page(pass->scanned.items[i], number);
        if (page && !page->packed)
            sqe_page_tidy(page, pass->scanned.items[i]->row_size);
    }
}

static sqe_range range_to_scan(const sqe_plan *plan)
{
    const sqe_pass *pass = plan->pass;
    if (pass->event)
        return sqe_events_visible(plan->world, pass->event);
    if (!pass->pin)
        return (sqe_range){0, SQE_NO_INDEX};
    uint64_t index =
        sqe_index_of(sqe_lane_entity(*(const double *)(frame_of(plan, 0) + pass->pin)));
    return (sqe_range){index, index + 1};
}

static sqecs_status list_pieces(sqe_plan *plan)
{
    const sqe_table_set *required = &plan->pass->required;
    const sqe_table *smallest = required->items[0];
    for (size_t i = 1; i < required->count; i++)
        if (required->items[i]->page_count < smallest->page_count)
            smallest = required->items[i];
    sqe_range range = range_to_scan(plan);
    uint32_t number = (uint32_t)(range.first / SQE_PAGE_SLOTS);
    for (size_t left = smallest->page_count; left > 0; left--, number++) {
        number = sqe_table_next_page(smallest, number);
        if ((uint64_t)number * SQE_PAGE_SLOTS >= range.end)
            break;
        if (!SQE_RESERVE(&plan->world->memory, &plan->pieces, 1))
            return SQECS_NOMEM;
        sqe_piece *piece = &plan->pieces.items[plan->pieces.count];
        piece->page_number = number;
        find_candidates(plan, piece, range);
        plan->pieces.count += piece->count > 0;
    }
    return SQECS_OK;
}

sqecs_status sqe_scan_begin(sqe_plan *plan, const sqe_pass *pass)
{
    plan->pass = pass;
    plan->pieces.count = 0;
    SQE_TRY(reserve_frames(plan));
    unsigned char *frame = frame_of(plan, 0);
    sqe_batch batch = {.world = plan->world, .hidden = plan->hidden, .frame = frame, .count = 1};
    plan->odd = plan->odd || !run_routine(&pass->setup, &batch);
    if (plan->odd || !frame[pass->gate])
        return SQECS_OK;
    for (uint32_t worker = 1; worker < plan->frame_count; worker++)
        memcpy(frame_of(plan, worker), frame, pass->uniform_size);
    return list_pieces(plan);
}

/* ---- Running the routines ---- */

/* Makes the batch as many groups from `group` on as fit. False if no rows are left. */
static bool next_batch(sqe_batch *batch, uint32_t group, uint32_t most_rows)
{
    batch->count = 0;
    for (; group < SQE_PAGE_GROUPS; group++) {
        uint32_t count = sqe_popcount(batch->slots->group[group]);
        if (batch->count + count > most_rows)
            break;
        if (batch->count == 0)
            batch->first_group = group;
        if (count)
            batch->last_group = group;
        batch->count += count;
    }
    return batch->count > 0;
}

static sqe_batch batch_of(const sqe_plan *plan, sqe_piece *piece, uint32_t worker)
{
    return (sqe_batch){.world = plan->world,
                       .hidden = plan->hidden,
                       .frame = frame_of(plan, worker),
                       .page_number = piece->page_number,
                       .slots = &piece->slots};
}

void sqe_piece_filter(const sqe_plan *plan, sqe_piece *piece, uint32_t worker)
{
    const sqe_pass *pass = plan->pass;
    for (const sqe_routine *filter = pass->filters; filter < pass->filters + SQE_FILTER_STAGES;
         filter++) {
        if (filter->count == 0)
            continue;
        sqe_batch batch = batch_of(plan, piece, worker);
        for (uint32_t g = 0; !piece->odd && next_batch(&batch, g, pass->batch_rows);
             g = batch.last_group + 1)
            piece->odd = !run_routine(filter, &batch);
        piece->count = sqe_mask_count(&piece->slots);
    }
}

void sqe_piece_compute(const sqe_plan *plan, sqe_piece *piece, uint32_t worker)
{
    const sqe_pass *pass = plan->pass;
    sqe_batch batch = batch_of(plan, piece, worker);
    batch.record_size = pass->record_size;
    if (pass->record_size)
        batch.records = sqe_record_at(plan, piece->first_record);
    else
        batch.new_pages =
            plan->new_pages.items + (size_t)(piece - plan->pieces.items) * plan->write_count;
    for (uint32_t g = 0; !piece->odd && next_batch(&batch, g, pass->batch_rows);
         g = batch.last_group + 1) {
        for (size_t i = 0; pass->blank_record && i < batch.count; i++)
            sqe_copy_small(batch.records + i * batch.record_size, pass->blank_record,
                           batch.record_size);
        piece->odd = !run_routine(&pass->values, &batch);
        if (batch.records)
            batch.records += batch.count * batch.record_size;
    }
}

typedef struct piece_slice {
    sqe_plan *plan;
    sqe_job_fn work;
    size_t first;
} piece_slice;

/* Pages are not adjacent, so the processor cannot guess the next. */
static void prefetch_piece(const sqe_plan *plan, size_t item)
{
    const sqe_table_set *scanned = &plan->pass->scanned;
    for (size_t i = 0; item < plan->pieces.count && i < scanned->count; i++) {
        const char *page =
            (const char *)sqe_table_page(scanned->items[i], plan->pieces.items[item].page_number);
        for (size_t line = 0; page && line < PREFETCHED_LINES; line++)
            SQE_PREFETCH(page + line * FRAME_ALIGNMENT);
    }
}

static void work_on_slice(void *context, size_t item, uint32_t worker)
{
    const piece_slice *slice = context;
    prefetch_piece(slice->plan, slice->first + item + 1);
    slice->work(slice->plan, slice->first + item, worker);
}

sqecs_status sqe_scan_work(sqe_plan *plan, sqe_job_fn work)
{
    piece_slice slice = {plan, work, 0};
    for (; !plan->odd && slice.first < plan->pieces.count; slice.first += PIECES_BETWEEN_POLLS) {
        size_t count = SQE_MIN(plan->pieces.count - slice.first, (size_t)PIECES_BETWEEN_POLLS);
        for (size_t i = 0; plan->searches && i < count; i++)
            work_on_slice(&slice, i, 0);
        if (!plan->searches)
            sqe_jobs_run(plan->world, count, work_on_slice, &slice);
        for (size_t i = 0; i < count; i++)
            plan->odd |= plan->pieces.items[slice.first + i].odd;
        if (count == PIECES_BETWEEN_POLLS)
            SQE_TRY(sqe_world_poll(plan->world));
    }
    return SQECS_OK;
}

static void filter_item(void *context, size_t item, uint32_t worker)
{
    sqe_plan *plan = context;
    sqe_piece_filter(plan, &plan->pieces.items[item], worker);
}

static void compute_item(void *context, size_t item, uint32_t worker)
{
    sqe_plan *plan = context;
    if (plan->pieces.items[item].count)
        sqe_piece_compute(plan, &plan->pieces.items[item], worker);
}

sqecs_status sqe_scan_choose(sqe_plan *plan, const sqe_pass *pass)
{
    SQE_TRY(sqe_scan_begin(plan, pass));
    bool filters = pass->filters[0].count || pass->filters[1].count;
    return filters ? sqe_scan_work(plan, filter_item) : SQECS_OK;
}

sqecs_status sqe_scan_collect(sqe_plan *plan, const sqe_pass *pass)
{
    SQE_TRY(sqe_scan_choose(plan, pass));
    size_t words = pass->record_size / sizeof(uint64_t);
    size_t before = plan->record_count;
    for (size_t i = 0; i < plan->pieces.count; i++) {
        plan->pieces.items[i].first_record = plan->record_count;
        plan->record_count += plan->pieces.items[i].count;
    }
    if (plan->odd || plan->record_count == before)
        return SQECS_OK;
    plan->records.count = before * words;
    uint64_t more = (uint64_t)(plan->record_count - before) * words;
    if (!SQE_RESERVE(&plan->world->memory, &plan->records, (size_t)SQE_MIN(more, SIZE_MAX / 2)))
        return SQECS_NOMEM;
    return sqe_scan_work(plan, compute_item);
}
