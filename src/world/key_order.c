/* Keeping a relation's rows listed in key order. */
#include "world/index.h"
#include "world/primary_key.h"
#include "world/relation.h"

#include <string.h>

enum {
    /* The list is given up once this many rows have changed, and half of its own number more. */
    MIN_CHANGES_TO_SORT_AGAIN = 64
};

void sqe_key_order_release(sqe_memory *memory, sqe_key_order *order)
{
    if (order && --order->holders == 0)
        sqe_free(memory, order);
}

static void forget_key_order(sqe_memory *memory, sqe_primary_key *key)
{
    sqe_key_order_release(memory, key->order);
    key->order = NULL;
    sqe_keymap_free(&key->changed, memory);
}

void sqe_key_order_note(sqe_memory *memory, sqe_primary_key *key, uint32_t index, uint64_t hashed,
                        bool gains)
{
    if (gains) {
        key->highest = SQE_MAX(key->highest, (int64_t)hashed);
    } else {
        key->knows_highest &= key->highest != (int64_t)hashed;
        key->first_free = SQE_MIN(key->first_free, index);
    }
    if (!key->order)
        return;
    if (key->changed.count < MIN_CHANGES_TO_SORT_AGAIN + key->order->count / 2 &&
        sqe_keymap_reserve(&key->changed, memory) == SQECS_OK)
        sqe_keymap_set(&key->changed, index, 1);
    else
        forget_key_order(memory, key);
}

bool sqe_key_order_lags(const sqe_component *relation)
{
    const sqe_primary_key *key = relation->key;
    return !key->order || key->changed.count || sqe_index_lags(relation, key->index);
}

/* Lists the rows that the order lacks or has in the wrong place, in key order. */
static sqecs_status list_unplaced_rows(sqecs_world *world, const sqe_component *relation,
                                       sqe_indices *unplaced)
{
    const sqe_primary_key *key = relation->key;
    const sqe_table *rows = &relation->rows;
    size_t most = key->order ? key->changed.count : rows->count;
    if (most == 0)
        return SQECS_OK;
    if (!SQE_RESERVE(&world->memory, unplaced, most))
        return SQECS_NOMEM;
    if (!key->order)
        SQE_EACH_ROW (index, rows)
            unplaced->items[unplaced->count++] = (uint32_t)index;
    for (size_t i = 0; i < key->changed.capacity; i++) {
        sqe_keymap_entry entry = key->changed.entries[i];
        if (entry.value && sqe_table_has(rows, (uint32_t)entry.key))
            unplaced->items[unplaced->count++] = (uint32_t)entry.key;
    }
    return sqe_relation_sort(world, relation, unplaced);
}

static bool has_room_at_both_ends(const sqe_key_order *order, size_t added)
{
    size_t before = (size_t)(order->indices - order->places);
    return before >= added && order->capacity - before - order->count >= added;
}

/* Gives the key a list that nobody else holds, with room for `added` more rows at its end. Unless
 * it is empty, it has that room at its start too. */
static sqecs_status own_key_order(sqe_memory *memory, sqe_primary_key *key, size_t added)
{
    sqe_key_order *old = key->order;
    if (old && old->holders == 1 && has_room_at_both_ends(old, added))
        return SQECS_OK;
    size_t kept = old ? old->count : 0;
    size_t after = added + kept / 4;
    size_t before = kept ? after : 0;
    size_t capacity = before + kept + after;
    sqe_key_order *order = sqe_alloc(memory, sizeof *order + capacity * sizeof *order->places);
    if (!order)
        return SQECS_NOMEM;
    *order = (sqe_key_order){1, kept, capacity, order->places + before};
    if (old)
        memcpy(order->indices, old->indices, kept * sizeof *order->indices);
    sqe_key_order_release(memory, old);
    key->order = order;
    return SQECS_OK;
}

/* Removes the changed rows from the list, which has `count` of them. */
static void remove_changed_rows(sqe_primary_key *key, size_t count)
{
    sqe_key_order *order = key->order;
    for (; count && sqe_keymap_get(&key->changed, order->indices[order->count - 1]); count--)
        order->count--;
    for (; count && sqe_keymap_get(&key->changed, order->indices[0]); count--) {
        order->indices++;
        order->count--;
    }
    size_t kept = 0;
    size_t next = 0;
    for (; next - kept < count; next++)
        if (!sqe_keymap_get(&key->changed, order->indices[next]))
            order->indices[kept++] = order->indices[next];
    if (count)
        memmove(order->indices + kept, order->indices + next,
                (order->count - next) * sizeof *order->indices);
    order->count -= count;
}

/* Returns how many of the list's first `end` rows come before `row`. */
static size_t count_keys_below(const sqe_component *relation, size_t end, const void *row)
{
    const uint32_t *indices = relation->key->order->indices;
    size_t low = 0;
    /* The first probe is at the end, where most new rows go. */
    for (size_t probe = end - 1; low < end; probe = low + (end - low) / 2) {
        const void *listed = sqe_table_row(&relation->rows, indices[probe]);
        if (sqe_primary_key_compare(relation->key, listed, row) < 0)
            low = probe + 1;
        else
            end = probe;
    }
    return low;
}

static bool all_go_first(const sqe_component *relation, const sqe_indices *added)
{
    return added->count && relation->key->order->count &&
           !count_keys_below(relation, 1,
                             sqe_table_row(&relation->rows, added->items[added->count - 1]));
}

/* Merges from the end, so that each listed row moves at most once. */
static void merge_into_order(const sqe_component *relation, const sqe_indices *added)
{
    sqe_key_order *order = relation->key->order;
    size_t end = order->count;
    if (all_go_first(relation, added)) {
        order->indices -= added->count;
        end = 0;
    }
    for (size_t left = added->count; left > 0; left--) {
        uint32_t index = added->items[left - 1];
        size_t before = count_keys_below(relation, end, sqe_table_row(&relation->rows, index));
        memmove(order->indices + before + left, order->indices + before,
                (end - before) * sizeof *order->indices);
        order->indices[before + left - 1] = index;
        end = before;
    }
    order->count += added->count;
}

sqecs_status sqe_key_order_catch_up(sqecs_world *world, sqe_component *relation)
{
    sqe_primary_key *key = relation->key;
    SQE_TRY(sqe_index_catch_up(world, relation, key->index));
    if (!sqe_key_order_lags(relation))
        return SQECS_OK;
    sqe_indices unplaced = {0};
    sqecs_status status = list_unplaced_rows(world, relation, &unplaced);
    if (status == SQECS_OK)
        status = own_key_order(&world->memory, key, unplaced.count);
    if (status == SQECS_OK) {
        remove_changed_rows(key, key->order->count + unplaced.count - relation->rows.count);
        merge_into_order(relation, &unplaced);
        sqe_keymap_free(&key->changed, &world->memory);
    }
    sqe_free(&world->memory, unplaced.items);
    return status;
}

size_t sqe_key_order_seek(const sqe_component *relation, sqe_value value, bool after)
{
    const sqe_primary_key *key = relation->key;
    size_t low = 0;
    for (size_t high = key->order->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const void *row = sqe_table_row(&relation->rows, key->order->indices[middle]);
        if (sqe_value_compare(sqe_field_read(key->fields[0], row), value) < (int)after)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
