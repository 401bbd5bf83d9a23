/* Adding up a subquery's records by key. */
#include "native/run.h"

#include "native/fields.h"
#include "world/entity.h"

#include <stdlib.h>

/* 0 and -0.0 are one key. */
static uint64_t key_bits(double key)
{
    return sqe_lane_bits(key + 0.0);
}

sqe_total *sqe_tally_find(const sqe_tally *tally, double key)
{
    uint64_t place = isnan(key) ? 0 : sqe_keymap_get(&tally->places, key_bits(key));
    return place ? tally->totals.items + (place - 1) : NULL;
}

/* NULL on failure. */
static sqe_total *add_key(sqecs_world *world, sqe_tally *tally, double key)
{
    if (sqe_keymap_reserve(&tally->places, &world->memory) != SQECS_OK ||
        !SQE_RESERVE(&world->memory, &tally->totals, tally->column_count + 1))
        return NULL;
    sqecs_entity entity = tally->entities.store ? sqe_lane_entity(key) : 0;
    if (entity && sqe_entity_is_current(world, entity) &&
        sqe_table_put(&tally->entities, sqe_index_of(entity), NULL) != SQECS_OK)
        return NULL;
    sqe_keymap_set(&tally->places, key_bits(key), tally->totals.count + 1);
    sqe_total *totals = tally->totals.items + tally->totals.count;
    for (size_t i = 0; i < tally->column_count; i++)
        totals[i] = (sqe_total){NAN, 0};
    tally->totals.count += tally->column_count;
    return totals;
}

/* False if the total might depend on the order of the rows. */
static bool add_value(sqe_tally *tally, sqe_total_kind kind, sqe_total *total, double value)
{
    if (kind != SQE_TOTAL_FIRST && isnan(value))
        return true;
    bool is_first = total->count++ == 0;
    if (is_first || (kind == SQE_TOTAL_MIN && value < total->value) ||
        (kind == SQE_TOTAL_MAX && value > total->value))
        total->value = value;
    else if (kind == SQE_TOTAL_SUM)
        total->value += value;
    if (kind == SQE_TOTAL_SUM)
        return (tally->magnitude += fabs(value)) < SQE_EXACT_LIMIT;
    if (kind == SQE_TOTAL_FIRST)
        return is_first || tally->ordered;
    return kind == SQE_TOTAL_COUNT || value != 0 || !signbit(value);
}

static sqecs_status empty_tally(sqe_tally *tally)
{
    if (tally->places.count)
        memset(tally->places.entries, 0, tally->places.capacity * sizeof(sqe_keymap_entry));
    tally->places.count = tally->totals.count = 0;
    tally->null_keys = tally->magnitude = 0;
    SQE_TRY(sqe_table_clear(&tally->keys));
    return sqe_table_clear(&tally->entities);
}

static sqecs_status count_chosen_rows(sqe_plan *plan, sqe_tally *tally)
{
    SQE_TRY(sqe_scan_choose(plan, &tally->pass));
    size_t count = 0;
    for (size_t i = 0; i < plan->pieces.count; i++)
        count += plan->pieces.items[i].count;
    tally->record_count = (double)count;
    if (count == 0)
        return SQECS_OK;
    sqe_total *totals = add_key(plan->world, tally, 0);
    for (size_t i = 0; totals && i < tally->column_count; i++)
        totals[i].count = tally->record_count;
    return totals ? SQECS_OK : SQECS_NOMEM;
}

static int compare_keys(const void *a, const void *b)
{
    double left = sqe_lane_of_bits(*(const uint64_t *)a);
    double right = sqe_lane_of_bits(*(const uint64_t *)b);
    return (left > right) - (left < right);
}

/* The records are spent, and there are no more keys than records, so the keys are sorted there. */
static sqecs_status list_keys(sqe_plan *plan, sqe_tally *tally)
{
    plan->odd |= tally->null_keys > 0; /* NULL would be a group too */
    uint64_t *keys = plan->records.items;
    size_t count = 0;
    for (size_t i = 0; i < tally->places.capacity; i++)
        if (tally->places.entries[i].value)
            keys[count++] = tally->places.entries[i].key;
    if (count > 1)
        qsort(keys, count, sizeof *keys, compare_keys);
    return sqe_fill_from_array(&tally->keys, keys, count);
}

sqecs_status sqe_tally_fill(sqe_plan *plan, sqe_tally *tally)
{
    SQE_TRY(empty_tally(tally));
    if (tally->only_counts)
        return count_chosen_rows(plan, tally);
    plan->record_count = 0;
    SQE_TRY(sqe_scan_collect(plan, &tally->pass));
    tally->record_count = (double)plan->record_count;
    sqe_total *totals = NULL;
    double key = NAN;
    for (size_t r = 0; !plan->odd && r < plan->record_count; r++) {
        const double *record = (const void *)sqe_record_at(plan, r);
        if (isnan(record[0])) {
            tally->null_keys++;
            continue;
        }
        if (!totals || record[0] != key) {
            key = record[0];
            totals = sqe_tally_find(tally, key);
            if (!totals && !(totals = add_key(plan->world, tally, key)))
                return SQECS_NOMEM;
        }
        for (size_t i = 0; i < tally->column_count; i++)
            plan->odd |= !add_value(tally, tally->columns[i].kind, &totals[i], record[i + 1]);
    }
    return tally->keys.store ? list_keys(plan, tally) : SQECS_OK;
}
