/* Workspaces: the memory that a run works in. It is kept for the next run, which then usually
 * allocates nothing. */
#include "native/operators/execution.h"
#include "world/settings.h"

enum {
    REGION_ALIGNMENT = 16,
    MIN_REGION_BLOCK_BYTES = 1 << 14,
    INITIAL_BYTES_PER_WORKER = 1 << 18,
    RUNS_BETWEEN_TRIMS = 1024,
    /* If max_bytes is set, at most max_bytes divided by this is kept between runs. */
    KEPT_MEMORY_DIVISOR = 16
};

bool sqe_execution_check(sqe_execution *execution, sqecs_status status)
{
    if (status != SQECS_OK) {
        execution->status = status;
        execution->worker->stop = SQE_STOP_FAILED;
    }
    return status == SQECS_OK;
}

/* ---- Regions ---- */

typedef struct sqe_block_header {
    _Alignas(REGION_ALIGNMENT) struct sqe_block_header *next;
    size_t size; /* the number of bytes after the header */
} block_header;

static void free_spare_blocks(sqe_memory *memory, sqe_region *region)
{
    while (region->spare) {
        block_header *block = region->spare;
        region->spare = block->next;
        region->size -= block->size;
        sqe_free(memory, block);
    }
}

/* Keeps the blocks for reuse, smallest first, since memory that is new to the process is slow to
 * touch. If the run needed a new block, the blocks that it did not use are freed. */
static void reset_region(sqe_memory *memory, sqe_region *region)
{
    if (region->has_grown)
        free_spare_blocks(memory, region);
    while (region->used) {
        block_header *block = region->used;
        block_header **link = &region->spare;
        region->used = block->next;
        while (*link && (*link)->size < block->size)
            link = &(*link)->next;
        block->next = *link;
        *link = block;
    }
    *region = (sqe_region){.spare = region->spare, .size = region->size};
}

static void free_region(sqe_memory *memory, sqe_region *region)
{
    reset_region(memory, region);
    free_spare_blocks(memory, region);
}

/* Returns the smallest spare block that holds `size` bytes, or else a new one. */
static block_header *take_block(sqe_memory *memory, sqe_region *region, size_t size)
{
    for (block_header **link = &region->spare; *link; link = &(*link)->next) {
        block_header *block = *link;
        if (block->size >= size) {
            *link = block->next;
            return block;
        }
    }
    if (memory->max_bytes)
        free_spare_blocks(memory, region);
    size = SQE_MAX(size + size / 8, SQE_MAX(region->taken / 4, (size_t)MIN_REGION_BLOCK_BYTES));
    block_header *block = sqe_alloc(memory, sizeof *block + size);
    if (block) {
        block->size = size;
        region->size += size;
        region->has_grown = true;
    }
    return block;
}

bool sqe_worker_reserve(sqe_worker *worker, size_t size)
{
    sqe_region *region = &worker->region;
    if (size <= region->room)
        return true;
    if (worker->in_parallel) {
        worker->stop = SQE_STOP_POSTPONED;
        worker->lacked_memory = true;
        return false;
    }
    block_header *block = take_block(&worker->execution->world->memory, region, size);
    if (!block)
        return sqe_execution_check(worker->execution, SQECS_NOMEM);
    block->next = region->used;
    region->used = block;
    region->next = (unsigned char *)(block + 1);
    region->room = block->size;
    return true;
}

void *sqe_worker_alloc(sqe_worker *worker, size_t count, size_t size)
{
    sqe_region *region = &worker->region;
    size_t bytes = count <= SIZE_MAX / 4 / size
                       ? sqe_align_up(SQE_MAX(count, 1U) * size, REGION_ALIGNMENT)
                       : SIZE_MAX / 2;
    if (!sqe_worker_reserve(worker, bytes))
        return NULL;
    region->room -= bytes;
    region->taken += bytes;
    region->next += bytes;
    return region->next - bytes;
}

bool sqe_worker_alloc_optional(sqe_worker *worker, size_t bytes, void **block)
{
    /* A parallel worker that fails to allocate must postpone its morsel, so check first. */
    bool fits =
        !worker->in_parallel || sqe_align_up(bytes, REGION_ALIGNMENT) <= worker->region.room;
    *block = fits ? sqe_worker_alloc(worker, bytes, 1) : NULL;
    return *block || !fits;
}

void *sqe_worker_scratch(sqe_worker *worker, size_t count, size_t size)
{
    if (!worker->scratch || count > worker->scratch_size / size) {
        count = SQE_MAX(count, 2 * worker->scratch_size / size);
        worker->scratch = sqe_worker_alloc(worker, count, size);
        worker->scratch_size = worker->scratch ? count * size : 0;
    }
    return worker->scratch;
}

/* ---- Workspaces ---- */

static void free_workspace(sqe_memory *memory, sqe_workspace *workspace)
{
    for (size_t i = 0; i < workspace->worker_count; i++)
        free_region(memory, &workspace->workers[i].region);
    sqe_free(memory, workspace->workers);
    sqe_free(memory, workspace->frames.items);
    sqe_free(memory, workspace->local_buffers.items);
    sqe_free(memory, workspace->morsels.items);
    sqe_free(memory, workspace->new_pages.items);
    sqe_free(memory, workspace->texts.items);
    sqe_free(memory, workspace);
}

void sqe_workspaces_free(sqe_memory *memory, sqe_workspace **spare)
{
    while (*spare) {
        sqe_workspace *workspace = *spare;
        *spare = workspace->next;
        free_workspace(memory, workspace);
    }
}

static sqe_workspace *create_workspace(sqe_memory *memory, size_t worker_count)
{
    sqe_workspace *workspace = sqe_alloc_zeroed(memory, 1, sizeof *workspace);
    sqe_worker *workers =
        workspace ? sqe_alloc_zeroed(memory, worker_count, sizeof *workers) : NULL;
    if (!workers) {
        sqe_free(memory, workspace);
        return NULL;
    }
    workspace->workers = workers;
    workspace->worker_count = worker_count;
    workspace->bytes_per_worker = INITIAL_BYTES_PER_WORKER;
    return workspace;
}

sqecs_status sqe_workspace_take(sqe_execution *execution)
{
    sqe_memory *memory = &execution->world->memory;
    sqe_workspace **spare = execution->host->spare_workspaces;
    size_t worker_count = (size_t)execution->world->settings->threads;
    if (*spare && (*spare)->worker_count != worker_count)
        sqe_workspaces_free(memory, spare);
    sqe_workspace *workspace = *spare ? *spare : create_workspace(memory, worker_count);
    if (!workspace)
        return SQECS_NOMEM;
    size_t stride = sqe_align_up(execution->plan->frame_size, SQE_CACHE_LINE);
    *spare = workspace;
    if (!SQE_RESERVE(memory, &workspace->frames, worker_count * stride + SQE_CACHE_LINE))
        return SQECS_NOMEM;
    *spare = workspace->next;
    uintptr_t start = (uintptr_t)workspace->frames.items;
    unsigned char *frame = workspace->frames.items + (sqe_align_up(start, SQE_CACHE_LINE) - start);
    for (sqe_worker *worker = workspace->workers; worker < workspace->workers + worker_count;
         worker++, frame += stride) {
        worker->execution = execution;
        worker->frame = frame;
        worker->stop = SQE_STOP_FALLBACK;
        worker->scratch = NULL;
        worker->scratch_size = 0;
    }
    execution->workspace = workspace;
    execution->worker = workspace->workers;
    return SQECS_OK;
}

static size_t bytes_held_by(const sqe_workspace *workspace)
{
    size_t held = workspace->morsels.capacity * sizeof(sqe_morsel) +
                  workspace->local_buffers.capacity +
                  workspace->texts.capacity * sizeof(sqecs_blob *);
    for (size_t i = 0; i < workspace->worker_count; i++)
        held += workspace->workers[i].region.size;
    return held;
}

/* Whether the workspace holds far more than the runs since the last call needed. */
static bool has_outlived_its_peak(sqe_workspace *workspace)
{
    size_t peak = workspace->peak;
    workspace->peak = workspace->runs = 0;
    return bytes_held_by(workspace) >
           4 * peak + 2 * workspace->worker_count * workspace->bytes_per_worker;
}

static bool is_oversized(const sqe_memory *memory, sqe_workspace *workspace)
{
    if (memory->max_bytes && bytes_held_by(workspace) + workspace->frames.capacity >
                                 memory->max_bytes / KEPT_MEMORY_DIVISOR)
        return true;
    return ++workspace->runs == RUNS_BETWEEN_TRIMS && has_outlived_its_peak(workspace);
}

void sqe_workspaces_tidy(sqe_memory *memory, sqe_workspace **spare)
{
    for (sqe_workspace *workspace; (workspace = *spare);) {
        if (has_outlived_its_peak(workspace)) {
            *spare = workspace->next;
            free_workspace(memory, workspace);
        } else {
            spare = &workspace->next;
        }
    }
}

void sqe_workspace_return(sqe_execution *execution)
{
    sqe_memory *memory = &execution->world->memory;
    sqe_workspace *workspace = execution->workspace;
    size_t taken = workspace->morsels.count * sizeof(sqe_morsel) +
                   workspace->texts.count * sizeof(sqecs_blob *);
    while (workspace->texts.count)
        sqe_blob_release(workspace->texts.items[--workspace->texts.count]);
    for (size_t i = 0; i < workspace->worker_count; i++) {
        sqe_region *region = &workspace->workers[i].region;
        taken += region->taken;
        reset_region(memory, region);
    }
    workspace->peak = SQE_MAX(workspace->peak, taken);
    execution->workspace = NULL;
    if (execution->status != SQECS_OK || is_oversized(memory, workspace)) {
        free_workspace(memory, workspace);
        return;
    }
    workspace->next = *execution->host->spare_workspaces;
    *execution->host->spare_workspaces = workspace;
}
