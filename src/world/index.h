/* Field indexes: finding rows by the value of a field. An index is derived data. A change to a
 * single row updates it at once. After a bulk change, such as a rollback or a write through a
 * pointer, it lags, and catches up from the pages' stamps when it is next read. */
#ifndef SQE_INDEX_H
#define SQE_INDEX_H

#include "base/keymap.h"
#include "world/component.h"

/* A node of a ring: the circular, doubly linked list of the rows whose values have the same key. A
 * row whose value is NULL has no link. */
typedef struct sqe_link {
    uint64_t key;
    uint32_t previous, next;
} sqe_link;

struct sqe_index {
    const sqecs_field *field;
    /* If set, the index is that of this primary key. If it has several fields, `field` is only a
     * stand-in with a name. */
    sqe_primary_key *key;
    sqe_table links;     /* a sqe_link at the same index as each row */
    sqe_keymap rings;    /* maps a key to 1 + the index of one row in its ring */
    uint64_t caught_up;  /* the store's clock when the index last caught up */
    uint64_t swept;      /* the store's clock when sweep.c last chose to let the index lag */
    size_t sweep_credit; /* how many more pages sweep.c may scan instead of catching up */
};

sqecs_status sqe_indexes_create(sqecs_world *world, sqe_component *component);
void sqe_indexes_free(sqecs_world *world, sqe_component *component);

/* Gives a new relation's primary key its index. */
void sqe_index_add_key(sqecs_world *world, sqe_component *relation);

/* Call after the row at `index` was added, changed or removed in its open page. */
void sqe_indexes_update(sqecs_world *world, sqe_component *component, uint32_t index);

/* Returns NULL if the field has no index. */
sqe_index *sqe_index_of_field(const sqe_component *component, const sqecs_field *field);

static inline bool sqe_index_lags(const sqe_component *component, const sqe_index *index)
{
    return component->rows.bulk_stamp >= index->caught_up;
}

/* Whether all the component's indexes have yet to catch up with the entry's page. If so, the caller
 * may skip sqe_indexes_update for a row that it removes, or writes with valid references. */
bool sqe_indexes_lag_behind(const sqecs_world *world, const sqe_component *component,
                            const sqe_entry *entry);

sqecs_status sqe_index_catch_up(sqecs_world *world, sqe_component *component, sqe_index *index);

/* Catches up, and appends the rows whose field equals `value`, in any order. */
sqecs_status sqe_index_collect(sqecs_world *world, sqe_component *component, sqe_index *index,
                               sqe_value value, sqe_indices *found);

/* Like sqe_index_collect, but appends the rows in ascending order. */
sqecs_status sqe_index_find(sqecs_world *world, sqe_component *component, sqe_index *index,
                            sqe_value value, sqe_indices *found);

/* Returns whether any row has the value, and sets `*found` to one that does. The index must have
 * caught up. */
bool sqe_index_find_any(const sqe_component *component, const sqe_index *index, sqe_value value,
                        uint32_t *found);

/* Returns the row whose primary key has these values, or SQE_NO_INDEX. The key's index must have
 * caught up. */
uint64_t sqe_index_find_key(const sqe_component *relation, const sqe_value *values);

/* Returns another row that has the same value as `row`, or in the index of a primary key the same
 * key, or else SQE_NO_INDEX. The value must not be NULL, and the index must have caught up. */
uint64_t sqe_index_find_twin(const sqe_component *component, const sqe_index *index, uint32_t row);

/* Writes up to `room` of the rows that have the value, in any order. Returns how many have it, but
 * stops counting at `room` + 1. The index must have caught up. */
size_t sqe_index_list(const sqe_component *component, const sqe_index *index, sqe_value value,
                      uint32_t *rows, size_t room);

/* Catches up, and verifies that the index agrees with the rows. */
sqecs_status sqe_index_check(sqecs_world *world, sqe_component *component, sqe_index *index);

/* Whether the index is of a reference: an ENTITY field that must never hold a dead id. */
static inline bool sqe_index_is_reference(const sqe_component *component, const sqe_index *index)
{
    return component->has_references && index->field->type == SQECS_ENTITY;
}

#endif
