#include "world/sweep.h"

#include "world/catalog.h"
#include "world/entity.h"
#include "world/observers.h"
#include "world/references.h"

enum {
    /* Catching up with a page takes about as long as sweeping it this often. */
    SWEEPS_PER_CATCHING_UP = 6,
    SIEVE_WORDS = 512
};

/* Each page that was written since earns the index some sweeping, and each sweep spends it. So an
 * index that lags for long catches up, having lost at most about the time that this takes. */
static bool earns_sweep(sqecs_world *world, const sqe_component *holder, sqe_index *index)
{
    const sqe_table *rows = &holder->rows;
    if (!sqe_index_lags(holder, index) || (index->field->flags & SQECS_CASCADE) ||
        holder->kind != SQECS_KIND_COMPONENT)
        return false;
    uint64_t since = SQE_MAX(index->swept, index->caught_up);
    size_t credit = index->swept > index->caught_up ? index->sweep_credit : 0;
    SQE_EACH_CHANGED_PAGE (number, rows, since)
        credit += sqe_table_entry(rows, number)->bulk_stamp >= since ? SWEEPS_PER_CATCHING_UP : 0;
    if (credit < rows->page_count || rows->page_count == 0)
        return false;
    index->sweep_credit =
        SQE_MIN(credit, SWEEPS_PER_CATCHING_UP * rows->page_count) - rows->page_count;
    index->swept = sqe_store_now(&world->store);
    return true;
}

sqecs_status sqe_sweep_prepare(sqecs_world *world, bool *sweeps)
{
    *sweeps = false;
    if (world->store.bulk_stamp < world->references->caught_up || world->observers->count ||
        world->borrowed)
        return SQECS_OK;
    for (sqe_component *holder = world->catalog->first_referring; holder;
         holder = holder->next_referring) {
        for (sqe_index *index = holder->indexes; index < holder->indexes + holder->index_count;
             index++) {
            if (!sqe_index_is_reference(holder, index))
                continue;
            if (earns_sweep(world, holder, index))
                *sweeps = true;
            else
                SQE_TRY(sqe_index_catch_up(world, holder, index));
        }
    }
    return SQECS_OK;
}

/* Has a bit for each of the dead, which many other entities share. */
typedef struct sieve {
    uint64_t words[SIEVE_WORDS];
} sieve;

SQE_INLINE size_t word_of(sqecs_entity entity)
{
    return sqe_index_of(entity) / 64 % SIEVE_WORDS;
}

static sqe_mask holders_in_page(const sqe_page *page, size_t row_size, size_t offset,
                                const sieve *suspects, const sqe_keymap *is_dead)
{
    sqe_mask holders = {{0}};
    SQE_EACH_SPAN (span, page, 0, row_size) {
        const unsigned char *field = span.rows + offset;
        for (uint64_t bits = span.slots; bits; bits &= bits - 1, field += row_size) {
            sqecs_entity target = *(const sqecs_entity *)(const void *)field;
            if (SQE_UNLIKELY(suspects->words[word_of(target)] & sqe_bit(sqe_index_of(target))) &&
                sqe_keymap_get(is_dead, target))
                sqe_mask_add(&holders, span.first_slot + sqe_lowest_bit(bits));
        }
    }
    return holders;
}

static sqecs_status sweep_field(sqecs_world *world, sqe_component *holder, const sqe_index *index,
                                const sieve *suspects, const sqe_keymap *is_dead)
{
    sqe_table *rows = &holder->rows;
    size_t offset = index->field->offset;
    SQE_EACH_PAGE (number, rows) {
        sqe_mask holders = holders_in_page(sqe_table_page(rows, number), rows->row_size, offset,
                                           suspects, is_dead);
        bool is_linked = sqe_table_entry(rows, number)->bulk_stamp < index->caught_up;
        SQE_EACH_SLOT (slot, &holders) {
            char *row = sqe_table_edit(rows, sqe_index_at(number, slot));
            if (!row)
                return SQECS_NOMEM;
            memset(row + offset, 0, sizeof(sqecs_entity));
            if (is_linked)
                sqe_indexes_update(world, holder, sqe_index_at(number, slot));
        }
    }
    return SQECS_OK;
}

sqecs_status sqe_sweep_references(sqecs_world *world, const sqe_ids *dead,
                                  const sqe_keymap *is_dead)
{
    sieve suspects = {{0}};
    for (size_t i = 0; i < dead->count; i++)
        suspects.words[word_of(dead->items[i])] |= sqe_bit(sqe_index_of(dead->items[i]));
    for (sqe_component *holder = world->catalog->first_referring; holder;
         holder = holder->next_referring)
        for (sqe_index *index = holder->indexes; index < holder->indexes + holder->index_count;
             index++)
            if (sqe_index_is_reference(holder, index) && sqe_index_lags(holder, index))
                SQE_TRY(sweep_field(world, holder, index, &suspects, is_dead));
    return SQECS_OK;
}
