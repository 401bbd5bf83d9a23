#include "world/sweep.h"

#include "world/entity.h"
#include "world/observers.h"
#include "world/references.h"

enum {
    /* Catching up with a page takes about as long as sweeping it this many times. */
    SWEEPS_PER_CATCH_UP = 6,
    DEAD_FILTER_WORDS = 512
};

/* Decides whether to sweep a reference instead of catching its index up. Each page with a bulk
 * change since the last decision earns credit, and each sweep spends a page of credit for each page
 * of the table. So an index whose field is no longer rewritten soon runs out and catches up, having
 * wasted at most about the time that catching up takes. */
static bool choose_sweep(sqecs_world *world, const sqe_component *referrer, sqe_index *index)
{
    const sqe_table *rows = &referrer->rows;
    if (!sqe_index_lags(referrer, index) || (index->field->flags & SQECS_CASCADE) ||
        referrer->kind != SQECS_KIND_COMPONENT)
        return false;
    uint64_t since = SQE_MAX(index->swept, index->caught_up);
    size_t credit = index->swept > index->caught_up ? index->sweep_credit : 0;
    SQE_EACH_CHANGED_PAGE (number, rows, since)
        credit += sqe_table_entry(rows, number)->bulk_stamp >= since ? SWEEPS_PER_CATCH_UP : 0;
    if (credit < rows->page_count || rows->page_count == 0)
        return false;
    index->sweep_credit =
        SQE_MIN(credit, SWEEPS_PER_CATCH_UP * rows->page_count) - rows->page_count;
    index->swept = sqe_store_now(&world->store);
    return true;
}

sqecs_status sqe_sweep_prepare(sqecs_world *world, bool *sweeps)
{
    *sweeps = false;
    if (world->store.bulk_stamp < world->references->caught_up || world->observers->count ||
        world->borrowed)
        return SQECS_OK;
    SQE_EACH_REFERENCE (referrer, index, world) {
        if (choose_sweep(world, referrer, index))
            *sweeps = true;
        else
            SQE_TRY(sqe_index_catch_up(world, referrer, index));
    }
    return SQECS_OK;
}

/* A Bloom filter of the dead entities, with one bit for each, which saves most hash lookups. */
typedef struct dead_id_filter {
    uint64_t words[DEAD_FILTER_WORDS];
} dead_id_filter;

SQE_INLINE size_t word_of(sqecs_entity entity)
{
    return sqe_index_of(entity) / 64 % DEAD_FILTER_WORDS;
}

static sqe_mask referrers_in_page(const sqe_page *page, size_t row_size, size_t offset,
                                  const dead_id_filter *filter, const sqe_keymap *is_dead)
{
    sqe_mask referrers = {{0}};
    SQE_EACH_SPAN (span, page, 0, row_size) {
        const unsigned char *field = span.rows + offset;
        for (uint64_t bits = span.slots; bits; bits &= bits - 1, field += row_size) {
            sqecs_entity target = *(const sqecs_entity *)(const void *)field;
            if (SQE_UNLIKELY(filter->words[word_of(target)] & sqe_bit(sqe_index_of(target))) &&
                sqe_keymap_get(is_dead, target))
                sqe_mask_add(&referrers, span.first_slot + sqe_lowest_bit(bits));
        }
    }
    return referrers;
}

static sqecs_status sweep_field(sqecs_world *world, sqe_component *referrer, const sqe_index *index,
                                const dead_id_filter *filter, const sqe_keymap *is_dead)
{
    sqe_table *rows = &referrer->rows;
    size_t offset = index->field->offset;
    SQE_EACH_PAGE (number, rows) {
        sqe_mask referrers = referrers_in_page(sqe_table_page(rows, number), rows->row_size, offset,
                                               filter, is_dead);
        bool is_linked = sqe_table_entry(rows, number)->bulk_stamp < index->caught_up;
        SQE_EACH_SLOT (slot, &referrers) {
            SQE_TRY(sqe_reference_clear(referrer, index->field, sqe_index_at(number, slot)));
            if (is_linked)
                sqe_indexes_update(world, referrer, sqe_index_at(number, slot));
        }
    }
    return SQECS_OK;
}

sqecs_status sqe_sweep_references(sqecs_world *world, const sqe_ids *dead,
                                  const sqe_keymap *is_dead)
{
    dead_id_filter filter = {{0}};
    for (size_t i = 0; i < dead->count; i++)
        filter.words[word_of(dead->items[i])] |= sqe_bit(sqe_index_of(dead->items[i]));
    SQE_EACH_REFERENCE (referrer, index, world)
        if (sqe_index_lags(referrer, index))
            SQE_TRY(sweep_field(world, referrer, index, &filter, is_dead));
    return SQECS_OK;
}
