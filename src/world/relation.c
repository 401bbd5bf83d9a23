#include "world/relation.h"

#include "base/text.h"
#include "world/index.h"
#include "world/primary_key.h"
#include "world/rows.h"

enum {
    /* A relation without a key is renumbered once its last index is this many times its number of
     * rows, and at least MIN_INDICES_TO_RENUMBER. */
    INDICES_PER_ROW = 8,
    MIN_INDICES_TO_RENUMBER = 1 << 16
};

/* ---- Creating ---- */

static sqecs_status add_primary_key(sqecs_world *world, sqe_component *relation,
                                    const sqe_key_names *names)
{
    sqe_primary_key *key = relation->key = sqe_alloc_zeroed(&world->memory, 1, sizeof *key);
    if (!key)
        return SQECS_NOMEM;
    key->defaulted = names->defaulted;
    while (key->count < names->count) {
        const char *name = names->names[key->count];
        const sqecs_field *field = sqe_layout_find(&relation->layout, name);
        if (!field || sqe_primary_key_position(key, field) >= 0)
            return SQE_REFUSE(world, SQECS_INVALID, "%s: the PRIMARY KEY lists %s%s",
                              relation->name, name, field ? " twice" : ", which is not a field");
        if (sqe_field_has_default(field, relation->layout.defaults))
            key->defaulted |= 1U << key->count;
        key->fields[key->count++] = field;
    }
    sqe_index_add_key(world, relation);
    return SQECS_OK;
}

/* Returns a copy of the fields in which each ENTITY of the key cascades, or NULL on failure. */
static sqecs_field *with_cascading_key(sqecs_world *world, const sqecs_component_desc *desc,
                                       const sqe_key_names *key)
{
    sqecs_field *fields = sqe_alloc_zeroed(&world->memory, desc->field_count, sizeof *fields);
    for (size_t i = 0; fields && i < desc->field_count; i++) {
        fields[i] = desc->fields[i];
        if (fields[i].type == SQECS_ENTITY && fields[i].name &&
            sqe_name_is_among(fields[i].name, key->names, key->count))
            fields[i].flags |= SQECS_CASCADE;
    }
    return fields;
}

sqecs_status sqe_relation_create(sqecs_world *world, const sqecs_component_desc *desc,
                                 const sqe_key_names *key, sqe_component **relation)
{
    if (!key->count || !desc->fields || desc->field_count > SQECS_MAX_FIELDS)
        return sqe_component_create(world, desc, relation);
    sqecs_component_desc cascading = *desc;
    cascading.fields = with_cascading_key(world, desc, key);
    if (!cascading.fields)
        return SQECS_NOMEM;
    sqe_component *made = NULL;
    sqecs_status status = sqe_component_create(world, &cascading, &made);
    sqe_free(&world->memory, cascading.fields);
    if (status == SQECS_OK)
        status = add_primary_key(world, made, key);
    if (status == SQECS_OK)
        *relation = made;
    else
        sqe_component_release(world, made);
    return status;
}

/* ---- Reading ---- */

static uint64_t first_equal_row(const sqe_component *relation, const void *row)
{
    SQE_EACH_ROW (index, &relation->rows)
        if (sqe_row_equals(&relation->layout, sqe_table_row(&relation->rows, (uint32_t)index), row))
            return index;
    return SQE_NO_INDEX;
}

sqecs_status sqe_relation_find(sqecs_world *world, sqe_component *relation, const void *row,
                               uint64_t *index)
{
    if (!relation->key) {
        *index = first_equal_row(relation, row);
        return SQECS_OK;
    }
    sqe_value values[SQECS_MAX_KEY_FIELDS];
    sqe_primary_key_read(relation->key, row, values);
    SQE_TRY(sqe_index_catch_up(world, relation, relation->key->index));
    *index = sqe_index_find_key(relation, values);
    return SQECS_OK;
}

sqecs_status sqe_relation_sort(sqecs_world *world, const sqe_component *relation,
                               sqe_indices *indices)
{
    sqe_sort_indices(indices->items, indices->count);
    if (!relation->key || indices->count < 2)
        return SQECS_OK;
    sqe_sorted_row *scratch = sqe_alloc(&world->memory, indices->count * sizeof *scratch);
    if (!scratch)
        return SQECS_NOMEM;
    sqe_indices_sort_by_key(relation, indices->items, indices->count, scratch);
    sqe_free(&world->memory, scratch);
    return SQECS_OK;
}

/* ---- Writing ---- */

static sqecs_status find_highest_key(sqecs_world *world, sqe_component *relation)
{
    sqe_primary_key *key = relation->key;
    SQE_TRY(sqe_index_catch_up(world, relation, key->index));
    if (key->knows_highest)
        return SQECS_OK;
    SQE_TRY(sqe_key_order_catch_up(world, relation));
    const void *last = sqe_table_row(&relation->rows, key->order->indices[key->order->count - 1]);
    key->highest = sqe_field_read(key->fields[0], last).integer;
    key->knows_highest = true;
    return SQECS_OK;
}

sqecs_status sqe_relation_number_row(sqecs_world *world, sqe_component *relation, void *row)
{
    const sqecs_field *field = relation->key->fields[0];
    if (relation->rows.count)
        SQE_TRY(find_highest_key(world, relation));
    int64_t highest = relation->rows.count ? relation->key->highest : 0;
    if (highest < sqe_type_describe(field->type)->max)
        return sqe_field_write(&world->memory, field, row, sqe_integer(highest + 1));
    return SQE_REFUSE(world, SQECS_CONSTRAINT,
                      "%s.%s: the highest key is the largest %s, so give the new row a key",
                      relation->name, field->name, sqe_type_describe(field->type)->name);
}

sqecs_status sqe_relation_check_row(sqecs_world *world, const sqe_component *relation,
                                    const void *row)
{
    for (uint32_t i = 0; relation->key && i < relation->key->count; i++)
        if (sqe_field_read(relation->key->fields[i], row).type == SQE_VALUE_NULL)
            return sqe_refuse_null_key(world, relation, relation->key->fields[i]);
    return sqe_row_check(world, relation, 0, row);
}

sqecs_status sqe_refuse_null_key(sqecs_world *world, const sqe_component *table,
                                 const sqecs_field *field)
{
    return SQE_REFUSE(world, SQECS_CONSTRAINT,
                      "NOT NULL constraint failed: %s.%s, which is part of the key", table->name,
                      field->name);
}

/* Names the columns as SQLite does, and then their values. */
static sqecs_status refuse_duplicate_key(sqecs_world *world, const sqe_component *relation,
                                         const void *row)
{
    sqe_error names = {0};
    sqe_error values = {0};
    for (uint32_t i = relation->key->count; i-- > 0;) {
        const sqecs_field *field = relation->key->fields[i];
        const char *comma = *names.message ? ", " : "";
        sqe_error later = names;
        sqe_error_set(&names, "%s.%s%s%s", relation->name, field->name, comma, later.message);
        later = values;
        sqe_error_set(&values, "%s%s%s", sqe_value_show(sqe_field_read(field, row)).text, comma,
                      later.message);
    }
    return SQE_REFUSE(world, SQECS_CONSTRAINT,
                      "UNIQUE constraint failed: %s: another row has the key (%s)", names.message,
                      values.message);
}

static sqecs_status renumber_relation(sqecs_world *world, void *argument)
{
    sqe_component *relation = argument;
    uint32_t next = 0;
    SQE_EACH_ROW (old, &relation->rows) {
        if (old != next) {
            SQE_TRY(sqe_row_store(world, relation, next,
                                  sqe_table_row(&relation->rows, (uint32_t)old)));
            SQE_TRY(sqe_row_erase(world, relation, (uint32_t)old));
        }
        next++;
    }
    return SQECS_OK;
}

/* Without a key, the indices of a relation that is never empty keep rising and its pages thin out.
 * So its rows are moved together now and then, unless a cursor would lose its place. */
static sqecs_status index_for_new_row(sqecs_world *world, sqe_component *relation, uint64_t *index)
{
    const sqe_table *rows = &relation->rows;
    *index =
        relation->key ? sqe_table_next_gap(rows, relation->key->first_free) : sqe_table_end(rows);
    if (relation->key) {
        relation->key->first_free = (uint32_t)*index;
    } else if (*index >= MIN_INDICES_TO_RENUMBER && *index / INDICES_PER_ROW >= rows->count &&
               !relation->cursors) {
        SQE_TRY(sqe_world_attempt(world, renumber_relation, relation));
        *index = rows->count;
    }
    return *index < SQE_NO_INDEX
               ? SQECS_OK
               : SQE_REFUSE(world, SQECS_LIMIT, "the relation %s is full", relation->name);
}

sqecs_status sqe_relation_append(sqecs_world *world, sqe_component *relation, const void *row,
                                 uint32_t *index)
{
    uint64_t place = 0;
    SQE_TRY(index_for_new_row(world, relation, &place));
    if (index)
        *index = (uint32_t)place;
    return sqe_row_store(world, relation, (uint32_t)place, row);
}

/* Checks a row that is to be stored at `own`, and finds the other row that it would replace. */
static sqecs_status find_conflict(sqecs_world *world, sqe_component *relation, const void *row,
                                  uint64_t own, bool replaces, uint64_t *other)
{
    *other = SQE_NO_INDEX;
    SQE_TRY(sqe_relation_check_row(world, relation, row));
    if (relation->key)
        SQE_TRY(sqe_relation_find(world, relation, row, other));
    if (*other == own)
        *other = SQE_NO_INDEX;
    return *other == SQE_NO_INDEX || replaces ? SQECS_OK
                                              : refuse_duplicate_key(world, relation, row);
}

sqecs_status sqe_relation_insert(sqecs_world *world, sqe_component *relation, const void *row,
                                 bool replaces, uint32_t *index)
{
    uint64_t other = 0;
    SQE_TRY(find_conflict(world, relation, row, SQE_NO_INDEX, replaces, &other));
    if (other == SQE_NO_INDEX)
        return sqe_relation_append(world, relation, row, index);
    if (index)
        *index = (uint32_t)other;
    return sqe_row_store(world, relation, (uint32_t)other, row);
}

sqecs_status sqe_relation_insert_numbered(sqecs_world *world, sqe_component *relation,
                                          const void *row, int64_t *number)
{
    SQE_TRY(sqe_row_check(world, relation, 0, row));
    void *numbered = sqe_row_duplicate(&world->memory, &relation->layout, row);
    if (!numbered)
        return SQECS_NOMEM;
    sqecs_status status = sqe_relation_number_row(world, relation, numbered);
    if (status == SQECS_OK)
        status = sqe_relation_append(world, relation, numbered, NULL);
    *number = sqe_field_read(relation->key->fields[0], numbered).integer;
    sqe_row_free(&world->memory, &relation->layout, numbered);
    return status;
}

sqecs_status sqe_relation_remove(sqecs_world *world, sqe_component *relation, const void *row)
{
    uint64_t index = 0;
    SQE_TRY(sqe_relation_find(world, relation, row, &index));
    return index == SQE_NO_INDEX ? SQECS_OK : sqe_row_erase(world, relation, (uint32_t)index);
}

/* Opens both pages first, so that it changes both rows or neither. */
sqecs_status sqe_relation_update(sqecs_world *world, sqe_component *relation, uint32_t index,
                                 const void *row, bool replaces)
{
    uint64_t other = 0;
    SQE_TRY(find_conflict(world, relation, row, index, replaces, &other));
    if (other != SQE_NO_INDEX && !sqe_table_open(&relation->rows, sqe_page_of((uint32_t)other)))
        return SQECS_NOMEM;
    SQE_TRY(sqe_row_store(world, relation, index, row));
    return other == SQE_NO_INDEX ? SQECS_OK : sqe_row_erase(world, relation, (uint32_t)other);
}

/* ---- Checking ---- */

sqecs_status sqe_relation_check_keys(sqecs_world *world, sqe_component *relation, uint64_t since)
{
    SQE_TRY(sqe_index_catch_up(world, relation, relation->key->index));
    SQE_EACH_CHANGED_ROW (index, &relation->rows, since)
        if (sqe_index_find_twin(relation, relation->key->index, (uint32_t)index) != SQE_NO_INDEX)
            return refuse_duplicate_key(world, relation,
                                        sqe_table_row(&relation->rows, (uint32_t)index));
    return SQECS_OK;
}

sqecs_status sqe_relation_check_order(sqecs_world *world, sqe_component *relation)
{
    const sqe_table *rows = &relation->rows;
    SQE_TRY(sqe_key_order_catch_up(world, relation));
    const sqe_key_order *order = relation->key->order;
    const void *previous = NULL;
    for (size_t i = 0; i < order->count; i++) {
        const void *row = sqe_table_row(rows, order->indices[i]);
        int direction = !row       ? 1
                        : previous ? sqe_primary_key_compare(relation->key, previous, row)
                                   : -1;
        if (direction >= 0)
            return SQE_REFUSE(world, SQECS_CONSTRAINT, "the order of %s disagrees with the rows",
                              relation->name);
        previous = row;
    }
    return SQECS_OK;
}
