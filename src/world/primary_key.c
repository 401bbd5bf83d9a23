#include "world/primary_key.h"

#include "base/text.h"

#include <stdlib.h>

void sqe_primary_key_free(sqe_memory *memory, sqe_primary_key *key)
{
    if (!key)
        return;
    sqe_key_order_release(memory, key->order);
    sqe_keymap_free(&key->changed, memory);
    sqe_free(memory, key);
}

size_t sqe_primary_key_bytes(const sqe_primary_key *key)
{
    return key ? sqe_block_bytes(key->order) + sqe_block_bytes(key->changed.entries) : 0;
}

bool sqe_primary_key_equals(const sqe_primary_key *a, const sqe_primary_key *b)
{
    if (!a || !b || a->count != b->count)
        return a == b;
    for (uint32_t i = 0; i < a->count; i++)
        if (!sqe_name_equals(a->fields[i]->name, b->fields[i]->name))
            return false;
    return true;
}

int sqe_primary_key_position(const sqe_primary_key *key, const sqecs_field *field)
{
    for (uint32_t i = 0; key && i < key->count; i++)
        if (key->fields[i] == field)
            return (int)i;
    return -1;
}

void sqe_primary_key_read(const sqe_primary_key *key, const void *row, sqe_value *values)
{
    for (uint32_t i = 0; i < key->count; i++)
        values[i] = sqe_field_read(key->fields[i], row);
}

/* NOLINTBEGIN(clang-analyzer-core.NullDereference): only existing rows are sorted */
static int compare_key_field(const sqecs_field *field, const char *a, const char *b)
{
    if (field->type != SQECS_INT64 && field->type != SQECS_ENTITY)
        return sqe_value_compare(sqe_field_read(field, a), sqe_field_read(field, b));
    int64_t left = *(const int64_t *)(const void *)(a + field->offset);
    int64_t right = *(const int64_t *)(const void *)(b + field->offset);
    return (left > right) - (left < right);
}
/* NOLINTEND(clang-analyzer-core.NullDereference) */

int sqe_primary_key_compare(const sqe_primary_key *key, const void *a, const void *b)
{
    int order = 0;
    for (uint32_t i = 0; order == 0 && i < key->count; i++)
        order = compare_key_field(key->fields[i], a, b);
    return order;
}

static int by_primary_key(const void *a, const void *b)
{
    const sqe_sorted_row *left = a;
    return sqe_primary_key_compare(left->key, left->row, ((const sqe_sorted_row *)b)->row);
}

/* Rows are often stored in key order, which one pass confirms. */
void sqe_rows_sort(sqe_sorted_row *rows, size_t count)
{
    size_t in_order = 1;
    while (in_order < count && by_primary_key(&rows[in_order - 1], &rows[in_order]) <= 0)
        in_order++;
    if (in_order < count)
        qsort(rows, count, sizeof *rows, by_primary_key);
}

void sqe_indices_sort_by_key(const sqe_component *relation, uint32_t *indices, size_t count,
                             sqe_sorted_row *scratch)
{
    for (size_t i = 0; i < count; i++)
        scratch[i] =
            (sqe_sorted_row){relation->key, sqe_table_row(&relation->rows, indices[i]), indices[i]};
    sqe_rows_sort(scratch, count);
    for (size_t i = 0; i < count; i++)
        indices[i] = scratch[i].index;
}
