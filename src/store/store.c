#include "store/store.h"

#include "store/table.h"

/* In a world that sqe_store_tidy doesn't visit, spare pages are freed once they were not used for
 * this many commits. */
enum {
    SPARE_TRIM_INTERVAL = 256
};

void sqe_store_init(sqe_store *store, sqe_memory *memory)
{
    *store = (sqe_store){.clock = SQE_FIRST_STAMP, .memory = memory};
}

void sqe_store_free(sqe_store *store)
{
    sqe_free(store->memory, store->levels.items);
    sqe_free(store->memory, store->records.items);
}

void sqe_store_trim(sqe_store *store)
{
    for (sqe_table *table = store->tables; table; table = table->next)
        sqe_page_pool_drain(&table->pool);
}

static void trim_unused_spares(sqe_store *store)
{
    store->commits_since_trim = 0;
    for (sqe_table *table = store->tables; table; table = table->next)
        sqe_page_pool_trim(&table->pool);
}

void sqe_watch_dismiss(sqe_store *store, sqe_watch *watch)
{
    if (!watch->is_listed)
        return;
    sqe_watch **link = &store->alerted;
    while (*link != watch)
        link = &(*link)->next;
    *link = watch->next;
    watch->is_listed = false;
}

sqecs_status sqe_journal_mark(sqe_store *store, sqe_mark *mark)
{
    sqe_level level = {sqe_store_now(store), store->records.count};
    *mark = (sqe_mark){store->levels.count, level.serial};
    return SQE_PUSH(store->memory, &store->levels, level) ? SQECS_OK : SQECS_NOMEM;
}

bool sqe_mark_is_open(const sqe_store *store, sqe_mark mark)
{
    return mark.depth < store->levels.count &&
           store->levels.items[mark.depth].serial == mark.serial;
}

bool sqe_journal_is_clean(const sqe_store *store, sqe_mark mark)
{
    return sqe_mark_is_open(store, mark) &&
           store->records.count == store->levels.items[mark.depth].first_record;
}

sqecs_status sqe_journal_reserve(sqe_store *store)
{
    return SQE_RESERVE(store->memory, &store->records, 1) ? SQECS_OK : SQECS_NOMEM;
}

static void commit_record(const sqe_record *record)
{
    if (!record->action)
        sqe_page_release(&((sqe_table *)record->subject)->pool, record->detail);
    else if (record->action->commit)
        record->action->commit(record->subject, record->detail);
}

void sqe_journal_record(sqe_store *store, const sqe_undo_action *action, void *subject,
                        void *detail)
{
    sqe_record record = {.action = action, .subject = subject, .detail = detail};
    if (sqe_journal_is_open(store))
        store->records.items[store->records.count++] = record;
    else
        commit_record(&record);
}

/* Frees all spare pages once half of max_bytes is in use, so that one table's spares don't make
 * another table run out of memory. */
static void trim_if_low_on_memory(sqe_store *store)
{
    if (store->memory->max_bytes && store->memory->bytes > store->memory->max_bytes / 2)
        sqe_store_trim(store);
}

void sqe_journal_release(sqe_store *store, sqe_mark mark)
{
    if (!sqe_mark_is_open(store, mark))
        return;
    size_t remaining = store->levels.items[mark.depth].first_record;
    store->levels.count = mark.depth;
    for (size_t i = remaining; i < store->records.count; i++) {
        const sqe_record *record = &store->records.items[i];
        /* The enclosing mark needs only a page's oldest copy, so long transactions don't grow. */
        bool needed =
            mark.depth > 0 &&
            (record->action || record->mark_serial < store->levels.items[mark.depth - 1].serial);
        if (needed)
            store->records.items[remaining++] = *record;
        else
            commit_record(record);
    }
    store->records.count = remaining;
    if (mark.depth == 0 && ++store->commits_since_trim == SPARE_TRIM_INTERVAL)
        trim_unused_spares(store);
    if (mark.depth == 0)
        trim_if_low_on_memory(store);
}

static void secure_loan(sqe_loan *loan)
{
    while (loan->page_number < SQE_PAGE_LIMIT && loan->held_count < loan->table_count) {
        sqe_page *page = sqe_table_page(loan->tables[loan->held_count], loan->page_number);
        loan->held[loan->held_count++] = page;
        if (page)
            sqe_page_hold(page);
    }
}

void sqe_loan_settle(sqe_loan *loan)
{
    for (uint32_t i = 0; i < loan->held_count; i++)
        sqe_page_release(&((sqe_table *)loan->tables[i])->pool, loan->held[i]);
    loan->held_count = 0;
}

void sqe_journal_rollback(sqe_store *store, sqe_mark mark)
{
    if (!sqe_mark_is_open(store, mark))
        return;
    size_t first = store->levels.items[mark.depth].first_record;
    for (sqe_loan *loan = store->loans; loan; loan = loan->outer)
        secure_loan(loan);
    store->levels.count = mark.depth + 1;
    store->rollbacks += store->records.count > first;
    store->rollbacks_under_query +=
        store->records.count > first && mark.serial <= store->query_start;
    while (store->records.count > first) {
        const sqe_record *record = &store->records.items[--store->records.count];
        if (record->action)
            record->action->undo(record->subject, record->detail);
        else
            sqe_table_restore(record->subject, record->page_number, record->detail,
                              record->mark_serial);
    }
    trim_if_low_on_memory(store);
    sqe_store_now(store);
}

sqecs_status sqe_journal_finish(sqe_store *store, sqe_mark mark, sqecs_status status)
{
    if (status != SQECS_OK)
        sqe_journal_rollback(store, mark);
    sqe_journal_release(store, mark);
    return status;
}
