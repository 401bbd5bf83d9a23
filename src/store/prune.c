/* Freeing the leaves and branches of a table's directory that no longer have pages. */
#include "store/table.h"

/* Whether undoing the record would change nothing, because the page did not exist at the record's
 * mark and is gone again. `next_serial` is the serial of the next inner mark. */
static bool record_is_no_op(const sqe_table *table, const sqe_record *record, uint64_t next_serial)
{
    if (record->action || record->subject != table || record->detail)
        return false;
    const sqe_entry *entry = sqe_table_entry(table, record->page_number);
    return !entry->page && entry->mark_serial < next_serial;
}

static void drop_no_op_records(sqe_table *table)
{
    sqe_store *store = table->store;
    size_t remaining = 0;
    for (size_t depth = 0, next = 0; depth < store->levels.count; depth++) {
        sqe_level *level = &store->levels.items[depth];
        bool innermost = depth + 1 == store->levels.count;
        size_t end = innermost ? store->records.count : level[1].first_record;
        level->first_record = remaining;
        for (; next < end; next++) {
            sqe_record record = store->records.items[next];
            if (record_is_no_op(table, &record, innermost ? UINT64_MAX : level[1].serial))
                sqe_table_entry(table, record.page_number)->mark_serial = record.mark_serial;
            else
                store->records.items[remaining++] = record;
        }
    }
    store->records.count = remaining;
}

/* Whether the leaf has a page, or a rollback may put one back. */
static bool leaf_is_needed(const sqe_store *store, const sqe_leaf *leaf)
{
    bool needed = leaf->used != 0;
    for (uint32_t i = 0; !needed && sqe_journal_is_open(store) && i < SQE_LEAF_PAGES; i++)
        needed = leaf->entries[i].mark_serial >= store->levels.items[0].serial;
    return needed;
}

/* Keeps the table's first leaf, since an event queue restarts at index 0 whenever it is empty. */
static void prune_branch(sqe_table *table, uint32_t number)
{
    sqe_branch *branch = table->branches[number];
    bool needed = number == 0;
    for (uint32_t i = number == 0; i < branch->leaf_count; i++) {
        sqe_leaf *leaf = branch->leaves[i];
        if (!leaf || leaf_is_needed(table->store, leaf)) {
            needed |= leaf != NULL;
            continue;
        }
        table->pruned_stamp = SQE_MAX(table->pruned_stamp, leaf->stamp);
        sqe_free(table->store->memory, leaf);
        branch->leaves[i] = NULL;
        if (number == 0 && i < SQE_NEAR_LEAVES)
            table->near_leaves[i] = NULL;
    }
    if (needed)
        return;
    sqe_free(table->store->memory, branch);
    table->branches[number] = NULL;
}

void sqe_table_prune(sqe_table *table)
{
    if (!table->has_empty_leaf)
        return;
    table->has_empty_leaf = false;
    drop_no_op_records(table);
    for (uint32_t number = 0; number < table->branch_count; number++)
        if (table->branches[number])
            prune_branch(table, number);
    /* Advance the clock: an entry stamped with its current value would count as already
     * journalled. */
    sqe_store_now(table->store);
}
