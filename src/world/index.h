/* Finding rows by the value of a field. An index is derived, not state: single changes update it
 * at once, and after a rollback or a write through a pointer it catches up from the pages' stamps
 * when next read. */
#ifndef SQE_INDEX_H
#define SQE_INDEX_H

#include "base/keymap.h"
#include "world/component.h"

/* Rows whose values have the same key form a ring. NULLs are left out. */
typedef struct sqe_link {
    uint64_t key;
    uint32_t previous, next;
} sqe_link;

struct sqe_index {
    const sqecs_field *field;
    sqe_table links;
    sqe_keymap rings; /* by key, the index + 1 of one of its rows */
    uint64_t caught_up;
    uint64_t swept;      /* when sweep.c last passed it over */
    size_t sweep_credit; /* in pages */
};

sqecs_status sqe_indexes_create(sqecs_world *world, sqe_component *component);
void sqe_indexes_free(sqecs_world *world, sqe_component *component);

/* Call after the row at `index` was added, changed or removed in its open page. */
void sqe_indexes_update(sqecs_world *world, sqe_component *component, uint32_t index);

/* NULL if the field has none. */
sqe_index *sqe_index_of_field(const sqe_component *component, const sqecs_field *field);

static inline bool sqe_index_lags(const sqe_component *component, const sqe_index *index)
{
    return component->rows.bulk_stamp >= index->caught_up;
}

/* Whether all the component's indexes are yet to catch up with the page. Then they need not be told
 * of a row that it loses, or that gets valid references. */
bool sqe_indexes_lag_behind(const sqecs_world *world, const sqe_component *component,
                            const sqe_entry *entry);

sqecs_status sqe_index_catch_up(sqecs_world *world, sqe_component *component, sqe_index *index);

/* Catches up, and appends the rows whose field equals `value`, in any order. */
sqecs_status sqe_index_collect(sqecs_world *world, sqe_component *component, sqe_index *index,
                               sqe_value value, sqe_indices *found);

/* The same, in order. */
sqecs_status sqe_index_find(sqecs_world *world, sqe_component *component, sqe_index *index,
                            sqe_value value, sqe_indices *found);

/* For an index that has caught up: whether a row has the value, and which. */
bool sqe_index_find_any(const sqe_component *component, const sqe_index *index, sqe_value value,
                        uint32_t *found);

/* The same for all such rows, in any order, of which it writes the first `room`. Gives their
 * number, but stops counting at `room` + 1. */
size_t sqe_index_list(const sqe_component *component, const sqe_index *index, sqe_value value,
                      uint32_t *rows, size_t room);

/* Catches up, and verifies that the index agrees with the rows. */
sqecs_status sqe_index_check(sqecs_world *world, sqe_component *component, sqe_index *index);

/* Whether the index is of an ENTITY field that must never dangle. */
static inline bool sqe_index_is_reference(const sqe_component *component, const sqe_index *index)
{
    return component->has_references && index->field->type == SQECS_ENTITY;
}

#endif
