/* A relation's primary key: comparing and hashing rows by it, and the order that it gives them.
 *
 * Rows stay at the index where they were stored, so the order is derived data: a sorted list of
 * their indices. The key's field index reports each row whose key comes, goes or changes, and the
 * list takes those rows in when it is next read. */
#ifndef SQE_PRIMARY_KEY_H
#define SQE_PRIMARY_KEY_H

#include "base/keymap.h"
#include "world/component.h"

/* The indices of a relation's rows, in key order. A list that has several holders never changes. */
typedef struct sqe_key_order {
    size_t holders;
    size_t count, capacity;
    uint32_t *indices; /* points into `places`, so that either end can grow and shrink cheaply */
    uint32_t places[];
} sqe_key_order;

struct sqe_primary_key {
    uint32_t count;
    const sqecs_field *fields[SQECS_MAX_KEY_FIELDS];
    /* A bit for each of `fields` that has a DEFAULT, even of 0. The others must be given. */
    uint32_t defaulted;
    sqe_index *index; /* finds a row by its whole key */

    sqe_key_order *order; /* NULL until it is needed, and after many changes */
    sqe_keymap changed;   /* the set of rows whose key has changed since `order` was sorted */
    uint32_t first_free;  /* a hint: the indices below this have rows */
    bool knows_highest;
    int64_t highest; /* the highest key, if that is one integer and `knows_highest` is set */
};

/* These accept NULL, which stands for no key. Equal keys have fields of the same names. */
void sqe_primary_key_free(sqe_memory *memory, sqe_primary_key *key);
size_t sqe_primary_key_bytes(const sqe_primary_key *key);
bool sqe_primary_key_equals(const sqe_primary_key *a, const sqe_primary_key *b);

/* Returns the field's position in the key, or -1 if it has none or `key` is NULL. */
int sqe_primary_key_position(const sqe_primary_key *key, const sqecs_field *field);

/* Returns the number, among all the relation's fields, of the one at `position` of its key. */
static inline size_t sqe_key_field_number(const sqe_component *relation, uint32_t position)
{
    return (size_t)(relation->key->fields[position] - relation->layout.fields);
}

/* Whether the key is one field that SQL sees as an integer, which then is also the rowid. */
static inline bool sqe_primary_key_is_integer(const sqe_primary_key *key)
{
    return key && key->count == 1 && sqe_type_describe(key->fields[0]->type)->max;
}

/* Whether a key that an INSERT leaves out becomes the highest plus one. */
static inline bool sqe_primary_key_is_automatic(const sqe_primary_key *key)
{
    return sqe_primary_key_is_integer(key) && key->fields[0]->type != SQECS_ENTITY;
}

/* Whether an INSERT must give a value for the field at `position` of the key. */
static inline bool sqe_primary_key_needs_value(const sqe_primary_key *key, int position)
{
    return !sqe_primary_key_is_automatic(key) && !(key->defaulted >> position & 1);
}

/* Reads the values of a row's key into `values`. */
void sqe_primary_key_read(const sqe_primary_key *key, const void *row, sqe_value *values);

/* Orders two rows by their keys, with a result like that of sqe_value_compare. */
int sqe_primary_key_compare(const sqe_primary_key *key, const void *a, const void *b);

/* A row to be sorted. Each carries the key, because qsort passes no context. */
typedef struct sqe_sorted_row {
    const sqe_primary_key *key;
    const void *row;
    uint32_t index;
} sqe_sorted_row;

/* Sorts rows by key. Any thread may call this. */
void sqe_rows_sort(sqe_sorted_row *rows, size_t count);

/* Sorts the indices of existing rows by key, with `count` items of `scratch`. Any thread may call
 * this. */
void sqe_indices_sort_by_key(const sqe_component *relation, uint32_t *indices, size_t count,
                             sqe_sorted_row *scratch);

/* ---- key_order.c ---- */

/* The key's index calls this when the row at `index` gains a key, or loses one. `hashed` is that
 * key as the index has it. */
void sqe_key_order_note(sqe_memory *memory, sqe_primary_key *key, uint32_t index, uint64_t hashed,
                        bool gains);

bool sqe_key_order_lags(const sqe_component *relation);

/* Brings the key's index and `order` up to date. */
sqecs_status sqe_key_order_catch_up(sqecs_world *world, sqe_component *relation);

/* Drops a hold on the list, which may be NULL. */
void sqe_key_order_release(sqe_memory *memory, sqe_key_order *order);

/* Returns the position in the order of the first row whose first key field is at least `value`, or
 * above it if `after`. The order must have caught up. */
size_t sqe_key_order_seek(const sqe_component *relation, sqe_value value, bool after);

#endif
