/* Relations: tables of any number of rows, which belong to no entity.
 *
 * Without a key, rows are appended, so their indices are in the order of insertion. With a key, a
 * row takes any free index, and primary_key.h keeps the order. Either way the indices depend on the
 * table's history, so they are no part of the state: hashes, diffs and snapshots go by the order.
 */
#ifndef SQE_RELATION_H
#define SQE_RELATION_H

#include "world/component.h"

/* The key of a relation that is being created. */
typedef struct sqe_key_names {
    const char *names[SQECS_MAX_KEY_FIELDS];
    uint32_t count;
    uint32_t defaulted; /* as in sqe_primary_key */
} sqe_key_names;

/* Makes a relation that is not yet in the catalog. */
sqecs_status sqe_relation_create(sqecs_world *world, const sqecs_component_desc *desc,
                                 const sqe_key_names *key, sqe_component **relation);

/* Sets `*index` to the row that has the same key as `row`, or to SQE_NO_INDEX. In a relation
 * without a key, that is the first row that equals it in every field. */
sqecs_status sqe_relation_find(sqecs_world *world, sqe_component *relation, const void *row,
                               uint64_t *index);

/* Sorts the indices of existing rows into the order of a scan. */
sqecs_status sqe_relation_sort(sqecs_world *world, const sqe_component *relation,
                               sqe_indices *indices);

/* Sets the automatic key of `row` to the relation's highest plus one, or to 1 if it is empty. */
sqecs_status sqe_relation_number_row(sqecs_world *world, sqe_component *relation, void *row);

/* Like sqe_row_check, but also fails if a part of the key is NULL. */
sqecs_status sqe_relation_check_row(sqecs_world *world, const sqe_component *relation,
                                    const void *row);

/* Fails with SQECS_CONSTRAINT, and a message that the field of the key must not be NULL. */
sqecs_status sqe_refuse_null_key(sqecs_world *world, const sqe_component *table,
                                 const sqecs_field *field);

/* Checks a row and adds it. If another row has its key, that is replaced if `replaces`, and
 * otherwise an error. `index` receives the row's index, and may be NULL. */
sqecs_status sqe_relation_insert(sqecs_world *world, sqe_component *relation, const void *row,
                                 bool replaces, uint32_t *index);

/* Like sqe_relation_insert, but gives a copy of `row` the next automatic key, which `*number`
 * receives. */
sqecs_status sqe_relation_insert_numbered(sqecs_world *world, sqe_component *relation,
                                          const void *row, int64_t *number);

/* Like sqe_relation_insert, but with no checks. */
sqecs_status sqe_relation_append(sqecs_world *world, sqe_component *relation, const void *row,
                                 uint32_t *index);

/* Checks `row` and stores it over the row at `index`. If another row has its key, that is removed
 * if `replaces`, and otherwise an error. */
sqecs_status sqe_relation_update(sqecs_world *world, sqe_component *relation, uint32_t index,
                                 const void *row, bool replaces);

/* Removes the row that sqe_relation_find finds, if any. */
sqecs_status sqe_relation_remove(sqecs_world *world, sqe_component *relation, const void *row);

/* For a relation whose key is nowhere NULL. The first verifies that no key in a page written at or
 * after `since` occurs twice, and the second that the order agrees with the rows. */
sqecs_status sqe_relation_check_keys(sqecs_world *world, sqe_component *relation, uint64_t since);
sqecs_status sqe_relation_check_order(sqecs_world *world, sqe_component *relation);

#endif
