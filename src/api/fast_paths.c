/* The fast paths of the public calls that a game makes most often. Cases that need more than a few
 * instructions go to the slow paths in component_rows.c. */
#include "api/requests.h"
#include "world/catalog.h"
#include "world/entity.h"
#include "world/rows.h"

SQE_INLINE bool allows_fast_path(const sqecs_world *world, const sqe_component *table)
{
    return table && table->plain && !(world->deferring | world->before_change);
}

/* Returns the entity's page of a plain component if it can be changed directly, or else NULL. */
SQE_INLINE sqe_page *page_for_fast_path(const sqecs_world *world, const sqe_component *table,
                                        sqecs_entity entity)
{
    if (SQE_UNLIKELY(!allows_fast_path(world, table)))
        return NULL;
    return sqe_table_page_if_open(&table->rows, sqe_page_of(sqe_index_of(entity)));
}

/* sqe_table_try_insert and its like succeed only in a group that already has a row, so the group's
 * component filter needs no update. */
static SQE_NOINLINE sqecs_status add_to_any_entity(sqecs_world *world, sqecs_entity entity,
                                                   sqecs_component component, const void *value)
{
    sqe_component *table = sqe_catalog_resolve(world, component);
    sqe_page *page = page_for_fast_path(world, table, entity);
    uint32_t index = sqe_index_of(entity);
    if (SQE_UNLIKELY(!page || !sqe_entity_is_alive(world, entity)))
        return sqe_add_with_checks(world, entity, component, value);
    if (table->rows.row_size ? sqe_table_try_insert(&table->rows, page, index, value)
                             : sqe_table_try_insert_tag(&table->rows, page, index))
        return SQECS_OK;
    if (sqe_page_has(page, sqe_slot_of(index)) ||
        sqe_page_contains(page, value, table->layout.size))
        return sqe_add_with_checks(world, entity, component, value);
    return sqe_row_add_plain(world, table, index, value ? value : table->layout.defaults);
}

sqecs_status sqecs_add(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                       const void *value)
{
    if (entity != world->newest || world->newest_stamp != world->store.clock)
        return add_to_any_entity(world, entity, component, value);
    sqe_component *table = sqe_catalog_resolve(world, component);
    uint32_t index = sqe_index_of(entity);
    if (SQE_LIKELY(allows_fast_path(world, table) &&
                   sqe_table_try_insert(&table->rows,
                                        sqe_table_page_if_latest(&table->rows, sqe_page_of(index)),
                                        index, value)))
        return SQECS_OK;
    return add_to_any_entity(world, entity, component, value);
}

sqecs_status sqecs_set(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                       const void *value)
{
    sqe_component *table = sqe_catalog_resolve(world, component);
    const sqe_page *page = page_for_fast_path(world, table, entity);
    if (SQE_UNLIKELY(!page || !value || !sqe_is_small(table->rows.row_size)))
        return sqe_set_with_checks(world, entity, component, value);
    void *row = sqe_page_find(page, sqe_slot_of(sqe_index_of(entity)), table->rows.row_size);
    if (!row || row == value || !sqe_entity_is_current(world, entity))
        return sqe_set_with_checks(world, entity, component, value);
    sqe_copy_words(row, value, table->rows.row_size);
    return SQECS_OK;
}

static SQE_NOINLINE sqecs_status remove_from_any_slot(sqe_table *rows, sqe_page *page,
                                                      uint32_t index)
{
    sqe_table_erase_plain(rows, page, index);
    return SQECS_OK;
}

sqecs_status sqecs_remove(sqecs_world *world, sqecs_entity entity, sqecs_component component)
{
    sqe_component *table = sqe_catalog_resolve(world, component);
    sqe_page *page = page_for_fast_path(world, table, entity);
    uint32_t slot = sqe_slot_of(sqe_index_of(entity));
    if (SQE_UNLIKELY(!page || sqe_page_count(page) <= 1))
        return sqe_remove_with_checks(world, entity, component);
    if (!sqe_page_has(page, slot) || !sqe_entity_is_current(world, entity))
        return SQECS_OK;
    if (sqe_table_try_erase_plain(&table->rows, page, sqe_index_of(entity)))
        return SQECS_OK;
    return remove_from_any_slot(&table->rows, page, sqe_index_of(entity));
}

static SQE_NOINLINE const void *get_of_any_generation(const sqecs_world *world, sqecs_entity entity,
                                                      const sqe_component *table)
{
    return sqe_row_get(world, table, entity);
}

/* With random access every instruction here counts, since it delays the next cache miss. So this
 * covers only the first leaves, and the pages of generations that are read without a mask. */
SQE_INLINE const void *get_near_row(const sqecs_world *world, sqecs_entity entity,
                                    const sqe_component *table, const sqe_leaf *leaf)
{
    uint32_t index = sqe_index_of(entity);
    uint32_t number = sqe_page_of(index);
    uint32_t generation = 0;
    if (sqe_page_may_reuse_slots(world, number)) {
        const sqe_leaf *generations = sqe_table_near_leaf(&world->entities->generations, number);
        const uint32_t *direct =
            generations ? (void *)sqe_leaf_full_rows(generations, number) : NULL;
        if (SQE_UNLIKELY(!direct))
            return get_of_any_generation(world, entity, table);
        generation = direct[sqe_slot_of(index)];
    }
    if (SQE_UNLIKELY(entity >> 32 != generation))
        return NULL;
    return sqe_leaf_row(leaf, index, table->rows.row_size);
}

const void *sqecs_get(const sqecs_world *world, sqecs_entity entity, sqecs_component component)
{
    const sqe_component *table = sqe_catalog_resolve(world, component);
    if (SQE_UNLIKELY(!table || !table->is_read_directly))
        return sqe_get_with_checks(world, entity, component);
    const sqe_leaf *leaf = sqe_table_near_leaf(&table->rows, sqe_page_of(sqe_index_of(entity)));
    return SQE_LIKELY(leaf) ? get_near_row(world, entity, table, leaf)
                            : get_of_any_generation(world, entity, table);
}

/* A plain component has no index to tell, so a row of an open page can simply be handed out. */
void *sqecs_get_mut(sqecs_world *world, sqecs_entity entity, sqecs_component component)
{
    const sqe_component *table = sqe_catalog_resolve(world, component);
    if (SQE_UNLIKELY(!table || !table->plain || table->gathered || table->readers ||
                     world->before_change))
        return sqe_get_mut_with_checks(world, entity, component);
    uint32_t number = sqe_page_of(sqe_index_of(entity));
    const sqe_leaf *leaf = sqe_table_near_leaf(&table->rows, number);
    const void *row = leaf && sqe_leaf_entry(leaf, number)->stamp == world->store.clock
                          ? get_near_row(world, entity, table, leaf)
                          : NULL;
    return SQE_LIKELY(row) ? (void *)row : sqe_get_mut_with_checks(world, entity, component);
}
