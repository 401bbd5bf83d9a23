#include "tables/automatic_index.h"

#include "world/index.h"
#include "world/spawn_order.h"

enum {
    MAX_RETAINED_INDEXES = 4,
    MIN_ROWS_TO_INDEX = 32
};

typedef struct chain_entry {
    uint32_t row;
    uint32_t hash;
    uint32_t next; /* the next entry of the bucket, plus 1; 0 at the end */
} chain_entry;

/* A chained hash table, shared by the index and the searches in progress. The entries are sorted by
 * row, and never change once built. */
struct sqe_hash_chains {
    size_t holders;
    uint32_t count;
    uint32_t bucket_mask;
    uint32_t *buckets; /* the first entry of each bucket, plus 1; 0 if it is empty */
    chain_entry entries[];
};

struct sqe_automatic_index {
    sqe_equalities key; /* the indexed columns; `key.hash` is unused */
    sqe_hash_chains *chains;
    uint64_t checked;     /* the store's clock when the chains last had every row */
    uint64_t max_horizon; /* the chains lack entities that scans with a later horizon see */
    uint64_t credit;      /* the cost of searches without the index, less its own upkeep */
    uint64_t last_cost;   /* the cost of the latest search without the index */
    sqe_automatic_index *next;
};

static bool have_same_columns(const sqe_equalities *a, const sqe_equalities *b)
{
    return a->count == b->count &&
           memcmp(a->columns, b->columns, a->count * sizeof *a->columns) == 0;
}

sqe_automatic_index *sqe_automatic_index_for(sqe_sql_table *table, const sqe_equalities *equalities)
{
    sqe_automatic_index *index = table->automatic_indexes;
    while (index && !have_same_columns(&index->key, equalities))
        index = index->next;
    if (index || table->rows->count < MIN_ROWS_TO_INDEX || !(index = sqlite3_malloc(sizeof *index)))
        return index;
    *index = (sqe_automatic_index){.key = *equalities, .next = table->automatic_indexes};
    return table->automatic_indexes = index;
}

void sqe_automatic_index_note_cost(sqe_automatic_index *index, uint64_t cost)
{
    index->credit += index->last_cost = cost;
}

static void release_chains(sqe_hash_chains **chains)
{
    if (*chains && --(*chains)->holders == 0)
        sqlite3_free(*chains);
    *chains = NULL;
}

/* Hashes every row of the table. Returns NULL if out of memory. */
static sqe_hash_chains *build_chains(const sqe_sql_table *table, const sqe_equalities *key)
{
    uint32_t count = (uint32_t)table->rows->count;
    uint64_t buckets = (uint64_t)2 << sqe_highest_bit(count | 1);
    sqe_hash_chains *chains = sqlite3_malloc64(
        sizeof *chains + (uint64_t)count * sizeof(chain_entry) + buckets * sizeof(uint32_t));
    if (!chains)
        return NULL;
    *chains =
        (sqe_hash_chains){1, count, (uint32_t)(buckets - 1), (uint32_t *)(chains->entries + count)};
    memset(chains->buckets, 0, (size_t)buckets * sizeof(uint32_t));
    chain_entry *entry = chains->entries;
    SQE_EACH_PAGE (number, table->rows) {
        SQE_EACH_SLOT (slot, sqe_table_mask(table->rows, number)) {
            entry->row = sqe_index_at(number, slot);
            entry->hash = sqe_equalities_hash_row(key, table->world, entry->row);
            entry++;
        }
    }
    while (entry-- > chains->entries) {
        uint32_t *bucket = &chains->buckets[entry->hash & chains->bucket_mask];
        entry->next = *bucket;
        *bucket = (uint32_t)(entry - chains->entries) + 1;
    }
    return chains;
}

/* Returns the first page at or after `from` in which a row may have been added, or a key field
 * changed, since the index was last checked. */
static uint32_t next_unchecked_page(const sqe_automatic_index *index, const sqe_sql_table *table,
                                    uint32_t from)
{
    uint32_t next = sqe_table_next_changed(table->rows, from, index->checked);
    for (size_t i = 0; i < index->key.count; i++) {
        const sqe_table *rows = &index->key.columns[i]->component->rows;
        uint32_t changed =
            rows == table->rows ? next : sqe_table_next_changed(rows, from, index->checked);
        next = SQE_MIN(next, changed);
    }
    return next;
}

static const chain_entry *first_entry_from(const sqe_hash_chains *chains, uint32_t row)
{
    uint32_t low = 0;
    for (uint32_t high = chains->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (chains->entries[middle].row < row)
            low = middle + 1;
        else
            high = middle;
    }
    return chains->entries + low;
}

/* Returns whether the chains hold every row of the page under its current hash. Entries for removed
 * rows are harmless. Rows spawned after `horizon` may be missing, as the scan skips them. */
static bool chains_cover_page(sqe_automatic_index *index, const sqe_sql_table *table,
                              uint64_t horizon, uint32_t number)
{
    const chain_entry *entry = first_entry_from(index->chains, sqe_index_at(number, 0));
    const chain_entry *end = index->chains->entries + index->chains->count;
    SQE_EACH_SLOT (slot, sqe_table_mask(table->rows, number)) {
        uint32_t row = sqe_index_at(number, slot);
        while (entry < end && entry->row < row)
            entry++;
        if (table->keyed && sqe_spawned_after(table->world, row, horizon))
            index->max_horizon = SQE_MIN(index->max_horizon, horizon);
        else if (entry == end || entry->row != row ||
                 entry->hash != sqe_equalities_hash_row(&index->key, table->world, row))
            return false;
    }
    return true;
}

/* Checks the chains against the pages written since the last check, and frees them if they are out
 * of date. Returns false without checking if the check would cost more than the credit. */
static bool chains_are_current(sqe_automatic_index *index, const sqe_sql_table *table,
                               uint64_t horizon)
{
    uint32_t first = next_unchecked_page(index, table, 0);
    uint64_t cost = 0;
    for (uint32_t number = first; number < SQE_PAGE_LIMIT && cost <= index->credit;
         number = next_unchecked_page(index, table, number + 1))
        cost += sqe_mask_count(sqe_table_mask(table->rows, number));
    if (cost > index->credit)
        return false;
    index->credit -= cost;
    bool current = horizon <= index->max_horizon;
    for (uint32_t number = first; current && number < SQE_PAGE_LIMIT;
         number = next_unchecked_page(index, table, number + 1))
        current = chains_cover_page(index, table, horizon, number);
    if (!current)
        release_chains(&index->chains);
    else if (first < SQE_PAGE_LIMIT)
        index->checked = sqe_store_now(&table->world->store);
    return current;
}

static bool build_if_enough_credit(sqe_automatic_index *index, const sqe_sql_table *table)
{
    if (index->chains || index->credit < table->rows->count)
        return false;
    index->credit -= table->rows->count;
    index->chains = build_chains(table, &index->key);
    index->checked = sqe_store_now(&table->world->store);
    index->max_horizon = UINT64_MAX;
    return index->chains != NULL;
}

/* The index is not used while a C callback holds row pointers, because the callback may write at
 * any moment without updating a page's stamp. */
bool sqe_automatic_index_search(sqe_automatic_index *index, const sqe_sql_table *table,
                                uint64_t horizon, uint32_t hash, sqe_matches *matches)
{
    if (table->world->borrowed)
        return false;
    if (!(index->chains && chains_are_current(index, table, horizon)) &&
        !build_if_enough_credit(index, table))
        return false;
    index->credit = SQE_MIN(index->credit + index->last_cost, table->rows->count);
    sqe_hash_chains *chains = index->chains;
    chains->holders++;
    *matches = (sqe_matches){chains, hash, chains->buckets[hash & chains->bucket_mask]};
    return true;
}

uint64_t sqe_matches_next(sqe_matches *matches)
{
    while (matches->next) {
        const chain_entry *entry = &matches->chains->entries[matches->next - 1];
        matches->next = entry->next;
        if (entry->hash == matches->hash)
            return entry->row;
    }
    return SQE_NO_INDEX;
}

void sqe_matches_release(sqe_matches *matches)
{
    release_chains(&matches->chains);
}

static bool can_retain_index(const sqe_automatic_index *index)
{
    for (size_t i = 0; i < index->key.count; i++)
        if (!sqe_index_of_field(index->key.columns[i]->component, index->key.columns[i]->field))
            return false;
    return true;
}

static void retain_automatic_indexes(sqe_sql_table *table, size_t most)
{
    for (sqe_automatic_index **link = &table->automatic_indexes; *link;) {
        sqe_automatic_index *index = *link;
        if (most > 0 && can_retain_index(index)) {
            most--;
            link = &index->next;
            continue;
        }
        *link = index->next;
        release_chains(&index->chains);
        sqlite3_free(index);
    }
}

void sqe_automatic_indexes_trim(sqe_sql_table *table)
{
    retain_automatic_indexes(table, MAX_RETAINED_INDEXES);
}

void sqe_automatic_indexes_free(sqe_sql_table *table)
{
    retain_automatic_indexes(table, 0);
}
