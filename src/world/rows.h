/* Changing one row of a component, with its checks, indexes and observers. */
#ifndef SQE_ROWS_H
#define SQE_ROWS_H

#include "world/component_filter.h"
#include "world/entity.h"

/* NULL if the entity is dead or lacks the component. */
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

/* Puts the table, the field (if not NULL) and the entity (if not 0) in front of the message. */
sqecs_status sqe_row_explain(sqecs_world *world, sqecs_status status,
                             const sqe_component *component, const sqecs_field *field,
                             sqecs_entity entity);

/* Refuses a dead reference, a NULL where NOT NULL stands, and another world's text. */
sqecs_status sqe_row_check(sqecs_world *world, const sqe_component *component, sqecs_entity entity,
                           const void *row);

/* Adds the row of a live entity that has none. `row` is NULL for the defaults. */
sqecs_status sqe_row_add(sqecs_world *world, sqe_component *component, sqecs_entity entity,
                         const void *row);

/* The same with no check, for a plain component and a `row` that is not one of its own. */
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

/* Adds or replaces. For a singleton, `entity` is 0. */
sqecs_status sqe_row_set(sqecs_world *world, sqe_component *component, sqecs_entity entity,
                         const void *row);

/* Adds or replaces the row at `index` with no check, and without telling observers. */
sqecs_status sqe_row_store(sqecs_world *world, sqe_component *component, uint32_t index,
                           const void *row);

/* Sets one field of a row that exists. */
sqecs_status sqe_row_set_field(sqecs_world *world, sqe_component *component, sqecs_entity entity,
                               const sqecs_field *field, sqe_value value);

/* No error if the entity is dead or lacks the component. */
sqecs_status sqe_row_remove(sqecs_world *world, sqe_component *component, sqecs_entity entity);

/* Removes the row at `index`, which exists, from its open page, without telling observers. */
void sqe_row_erase_open(sqecs_world *world, sqe_component *component, sqe_entry *entry,
                        uint32_t index);

#endif
