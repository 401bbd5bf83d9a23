#include "query/split.h"

#include "jobs/jobs.h"
#include "query/batch.h"
#include "world/references.h"
#include "world/running.h"

struct sqe_split_worker {
    sqe_scratch scratch; /* as large as any page needs, since a worker cannot allocate */
    int64_t rows;
    bool wrote_dead_id;
    sqecs_status status;
    size_t failed_item;
    sqe_error error;
};

/* A system, which is a query with memos, needs no backups inside a transaction: its failure rolls
 * back the whole tick. */
static uint32_t backups_needed_per_item(const sqecs_world *world, const sqe_query *query)
{
    if (query->memos && sqe_journal_is_open(&world->store))
        return 0;
    uint32_t count = 0;
    for (uint32_t c = 0; c < query->column_count; c++)
        count += query->columns[c].written;
    return count;
}

static sqecs_status add_backup(sqe_split *split, sqe_table *table, sqe_page *page)
{
    if (!SQE_RESERVE(&split->world->memory, &split->backups, 1))
        return SQECS_NOMEM;
    sqe_page *copy = page ? sqe_page_create_like(&table->pool, page) : NULL;
    if (page && !copy)
        return SQECS_NOMEM;
    split->backups.items[split->backups.count++] = (sqe_backup){table, page, copy, 0};
    return SQECS_OK;
}

static void back_up_item(const sqe_split *split, size_t item)
{
    for (uint32_t i = 0; i < split->backups_per_item; i++) {
        sqe_backup *backup = &split->backups.items[item * split->backups_per_item + i];
        if (backup->page)
            backup->bytes =
                sqe_page_back_up_rows(backup->copy, backup->page, backup->table->row_size);
    }
}

/* Frees the backups, after restoring those from `first_item` on. */
static void end_backups(sqe_split *split, size_t first_item)
{
    for (size_t i = split->backups.count; i-- > 0;) {
        const sqe_backup *backup = &split->backups.items[i];
        if (backup->bytes && i / split->backups_per_item >= first_item)
            sqe_page_restore_rows(backup->page, backup->copy, backup->bytes);
        sqe_page_release(&backup->table->pool, backup->copy);
    }
    sqe_free(&split->world->memory, split->backups.items);
}

static sqecs_status add_split_page(sqe_split *split, uint32_t page_number)
{
    for (uint32_t c = 0; c < split->query->column_count; c++) {
        const sqe_column *column = &split->query->columns[c];
        sqe_page *page = NULL;
        SQE_TRY(sqe_column_open(column, page_number, split->world->borrowed <= 1, &page));
        if (column->written && split->backups_per_item)
            SQE_TRY(add_backup(split, &column->component->rows, page));
    }
    return SQE_PUSH(&split->world->memory, &split->pages, page_number) ? SQECS_OK : SQECS_NOMEM;
}

static sqecs_status list_split_pages(sqe_split *split)
{
    if (split->query->required_count == 0)
        return add_split_page(split, 0);
    const sqe_table *driver = sqe_query_driver(split->query);
    SQE_EACH_PAGE (number, driver) {
        sqe_mask slots;
        if (sqe_query_select(split->query, number, &slots))
            SQE_TRY(add_split_page(split, number));
    }
    return SQECS_OK;
}

static sqecs_status allocate_split_workers(sqe_split *split)
{
    sqe_memory *memory = &split->world->memory;
    uint32_t count = sqe_jobs_workers(split->world);
    split->workers = sqe_alloc_zeroed(memory, count, sizeof *split->workers);
    if (!split->workers)
        return SQECS_NOMEM;
    split->worker_count = count;
    for (uint32_t i = 0; i < count; i++)
        if (!SQE_RESERVE(memory, &split->workers[i].scratch, sqe_query_max_scratch(split->query)))
            return SQECS_NOMEM;
    return SQECS_OK;
}

sqecs_status sqe_split_begin(sqecs_world *world, const sqe_query *query, sqe_split *split)
{
    *split = (sqe_split){.world = world,
                         .query = query,
                         .running = *world->running,
                         .world_bytes = world->memory.bytes,
                         .backups_per_item = backups_needed_per_item(world, query)};
    sqecs_status status = allocate_split_workers(split);
    if (status == SQECS_OK)
        status = list_split_pages(split);
    if (status != SQECS_OK)
        sqe_split_end(split, NULL);
    return status;
}

void sqe_split_work(void *split_pointer, size_t item, uint32_t worker_number)
{
    const sqe_split *split = split_pointer;
    const sqe_query *query = split->query;
    sqe_split_worker *worker = &split->workers[worker_number];
    if (worker->status != SQECS_OK)
        return;
    back_up_item(split, item);
    sqecs_batch batch;
    sqe_batch_init(&batch, split->world, query);
    batch.running = &split->running;
    batch.guest.world_bytes = &split->world_bytes;
    batch.error = &worker->error;
    batch.scratch = worker->scratch;
    batch.scratch.count = query->fixed_scratch;
    batch.page_number = split->pages.items[item];
    for (uint32_t c = 0; c < query->column_count; c++)
        batch.pages[c] = sqe_table_page(&query->columns[c].component->rows,
                                        sqe_column_page(&query->columns[c], batch.page_number));
    sqe_mask slots;
    bool any = query->required_count && sqe_query_select(query, batch.page_number, &slots);
    worker->status = sqe_batch_deliver(&batch, any ? &slots : NULL);
    worker->failed_item = item;
    worker->rows += batch.rows;
    worker->wrote_dead_id |= batch.wrote_dead_id;
}

sqecs_status sqe_split_end(sqe_split *split, int64_t *rows)
{
    sqecs_world *world = split->world;
    const sqe_split_worker *failed = NULL;
    for (uint32_t i = 0; i < split->worker_count; i++) {
        const sqe_split_worker *worker = &split->workers[i];
        sqe_free(&world->memory, worker->scratch.items);
        world->references->unchecked |= worker->wrote_dead_id;
        if (!rows)
            continue;
        *rows += worker->rows;
        if (worker->status != SQECS_OK && (!failed || worker->failed_item < failed->failed_item))
            failed = worker;
    }
    sqecs_status status =
        failed ? SQE_REFUSE(world, failed->status, "%s", failed->error.message) : SQECS_OK;
    end_backups(split, !rows ? 0 : failed ? failed->failed_item + 1 : split->pages.count);
    sqe_free(&world->memory, split->workers);
    sqe_free(&world->memory, split->pages.items);
    return status;
}
