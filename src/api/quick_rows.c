/* The public calls that a game makes most often, for the cases that need no more than a few
 * instructions. All others go on to component_rows.c. */
#include "api/requests.h"
#include "world/rows.h"

/* The entity's page of a plain component, if a change can be made there at once; else NULL. */
SQE_INLINE sqe_page *page_for_quick_change(const sqecs_world *world, const sqe_component *table,
                                           sqecs_entity entity)
{
    if (SQE_UNLIKELY(!table || !table->plain || world->deferring || world->must_join))
        return NULL;
    return sqe_table_page_if_open(&table->rows, sqe_page_of(sqe_index_of(entity)));
}

static SQE_NOINLINE sqecs_status add_among_rows(sqecs_world *world, sqecs_entity entity,
                                                sqecs_component component, const void *value)
{
    sqe_component *table = sqe_catalog_resolve(world, component);
    sqe_page *page = page_for_quick_change(world, table, entity);
    uint32_t slot = sqe_slot_of(sqe_index_of(entity));
    /* A group that has a row lists the component among its residents already. */
    if (SQE_UNLIKELY(!page || !page->mask.group[slot / SQE_GROUP_SLOTS] ||
                     sqe_mask_has(&page->mask, slot) || !sqe_page_has_room(page, slot) ||
                     !sqe_entity_is_alive(world, entity) ||
                     sqe_page_holds(page, value, table->layout.size)))
        return sqe_add_with_checks(world, entity, component, value);
    sqe_table_place(&table->rows, page, sqe_index_of(entity),
                    value ? value : table->layout.defaults);
    return SQECS_OK;
}

/* A new entity's row mostly comes after the last of its group, where nothing has to move. */
sqecs_status sqecs_add(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                       const void *value)
{
    if (entity != world->newest || world->newest_stamp != world->store.clock || !value)
        return add_among_rows(world, entity, component, value);
    sqe_component *table = sqe_catalog_resolve(world, component);
    sqe_page *page = page_for_quick_change(world, table, entity);
    if (SQE_UNLIKELY(!page))
        return add_among_rows(world, entity, component, value);
    uint32_t group = sqe_slot_of(sqe_index_of(entity)) / SQE_GROUP_SLOTS;
    uint64_t bits = page->mask.group[group];
    uint32_t position = page->start[group] + sqe_popcount(bits);
    size_t size = table->rows.row_size;
    if (SQE_UNLIKELY(!bits || bits >> (entity % SQE_GROUP_SLOTS) ||
                     position >= page->start[group + 1] || page->count == SQE_PAGE_SLOTS - 1 ||
                     !sqe_is_small(size)))
        return add_among_rows(world, entity, component, value);
    page->mask.group[group] = bits | sqe_bit(sqe_index_of(entity));
    sqe_page_reshape(page, 1);
    table->rows.count++;
    sqe_copy_words(page->rows + position * size, value, size);
    return SQECS_OK;
}

sqecs_status sqecs_set(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                       const void *value)
{
    sqe_component *table = sqe_catalog_resolve(world, component);
    const sqe_page *page = page_for_quick_change(world, table, entity);
    if (SQE_UNLIKELY(!page || !value || !sqe_is_small(table->rows.row_size)))
        return sqe_set_with_checks(world, entity, component, value);
    void *row = sqe_page_find(page, sqe_slot_of(sqe_index_of(entity)), table->rows.row_size);
    if (!row || row == value || !sqe_entity_is_current(world, entity))
        return sqe_set_with_checks(world, entity, component, value);
    sqe_copy_words(row, value, table->rows.row_size);
    return SQECS_OK;
}

sqecs_status sqecs_remove(sqecs_world *world, sqecs_entity entity, sqecs_component component)
{
    sqe_component *table = sqe_catalog_resolve(world, component);
    sqe_page *page = page_for_quick_change(world, table, entity);
    uint32_t slot = sqe_slot_of(sqe_index_of(entity));
    if (SQE_UNLIKELY(!page || page->count <= 1))
        return sqe_remove_with_checks(world, entity, component);
    if (sqe_mask_has(&page->mask, slot) && sqe_entity_is_current(world, entity))
        sqe_table_displace(&table->rows, page, sqe_index_of(entity));
    return SQECS_OK;
}

static SQE_NOINLINE const void *get_of_any_generation(const sqecs_world *world, sqecs_entity entity,
                                                      const sqe_component *table)
{
    return sqe_row_get(world, table, entity);
}

/* In random order each instruction here counts, since it keeps the next cache miss from starting.
 */
const void *sqecs_get(const sqecs_world *world, sqecs_entity entity, sqecs_component component)
{
    const sqe_component *table = sqe_catalog_resolve(world, component);
    if (SQE_UNLIKELY(!table || table->loan || table->kind == SQECS_KIND_EVENT))
        return sqe_get_with_checks(world, entity, component);
    if (entity >> 32 | world->generations.count)
        return get_of_any_generation(world, entity, table);
    return sqe_table_row(&table->rows, sqe_index_of(entity));
}
