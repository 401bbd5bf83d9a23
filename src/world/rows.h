/* Changing one row of a component, with its checks, indexes and observers. */
#ifndef SQE_ROWS_H
#define SQE_ROWS_H

#include "world/component_filter.h"
#include "world/entity.h"

/* Returns NULL if the entity is dead or lacks the component. */
SQE_INLINE const void *sqe_row_get(const sqecs_world *world, const sqe_component *component,
                                   sqecs_entity entity)
{
    const void *row = sqe_table_row(&component->rows, sqe_index_of(entity));
    return row && sqe_entity_is_current(world, entity) ? row : NULL;
}

/* A field as SQL sees it: a dead id that was written through a pointer reads as NULL. */
static inline sqe_value sqe_row_read(const sqecs_world *world, const sqe_component *component,
                                     const sqecs_field *field, const void *row)
{
    sqe_value value = sqe_field_read(field, row);
    bool dangles = field->type == SQECS_ENTITY && component->has_references &&
                   value.type == SQE_VALUE_INTEGER &&
                   !sqe_entity_is_alive(world, (sqecs_entity)value.integer);
    return dangles ? sqe_null() : value;
}

/* Prefixes the message with the table, the field (if not NULL) and the entity (if not 0). Returns
 * `status`. */
sqecs_status sqe_row_explain(sqecs_world *world, sqecs_status status,
                             const sqe_component *component, const sqecs_field *field,
                             sqecs_entity entity);

/* Fails if the row has a reference to a dead entity, a NULL in a NOT NULL field, or a text or blob
 * from another world. */
sqecs_status sqe_row_check(sqecs_world *world, const sqe_component *component, sqecs_entity entity,
                           const void *row);

/* Adds a row to a live entity, and fails if it has one already. `row` is NULL for the defaults. */
sqecs_status sqe_row_add(sqecs_world *world, sqe_component *component, sqecs_entity entity,
                         const void *row);

/* Like sqe_row_add, but with no checks. The component must be `plain`, and `row` must not point
 * into its table. */
SQE_INLINE sqecs_status sqe_row_add_plain(sqecs_world *world, sqe_component *table, uint32_t index,
                                          const void *row)
{
    sqe_page *page = sqe_table_reserve(&table->rows, index);
    if (!page)
        return SQECS_NOMEM;
    sqe_table_insert_reserved(&table->rows, page, index, row);
    sqe_component_filter_add(world, table, index);
    return SQECS_OK;
}

/* Adds or replaces the entity's row. For a singleton, `entity` is 0. */
sqecs_status sqe_row_set(sqecs_world *world, sqe_component *component, sqecs_entity entity,
                         const void *row);

/* Adds or replaces the row at `index`, with no checks and without notifying observers. */
sqecs_status sqe_row_store(sqecs_world *world, sqe_component *component, uint32_t index,
                           const void *row);

/* Like sqe_row_store, but for a live entity that has no row, after sqe_table_reserve. */
void sqe_row_place_reserved(sqecs_world *world, sqe_component *component, uint32_t index,
                            const void *row);

/* Gives a copy of `row` to the live entities in `slots`, which have none, as a bulk change. */
sqecs_status sqe_rows_fill(sqecs_world *world, sqe_component *component, uint32_t page_number,
                           const sqe_mask *slots, const void *row);

/* Sets one field of a row that exists. */
sqecs_status sqe_row_set_field(sqecs_world *world, sqe_component *component, sqecs_entity entity,
                               const sqecs_field *field, sqe_value value);

/* Removes the entity's row. It is not an error if the entity is dead or has none. */
sqecs_status sqe_row_remove(sqecs_world *world, sqe_component *component, sqecs_entity entity);

/* Removes the row at `index` if there is one, without notifying observers. */
sqecs_status sqe_row_erase(sqecs_world *world, sqe_component *component, uint32_t index);

/* Removes the existing row at `index` from its open page, without notifying observers. */
void sqe_row_erase_open(sqecs_world *world, sqe_component *component, sqe_entry *entry,
                        uint32_t index);

#endif
