#include "world/index.h"

#include "world/component_filter.h"
#include "world/entity.h"
#include "world/primary_key.h"
#include "world/references.h"

static const sqe_layout link_layout = SQE_OPAQUE_LAYOUT(sqe_link);

static bool needs_index(const sqe_component *component, const sqecs_field *field)
{
    return (field->flags & SQECS_INDEXED) ||
           (component->has_references && field->type == SQECS_ENTITY);
}

static sqe_index *append_index(sqecs_world *world, sqe_component *component,
                               const sqecs_field *field)
{
    sqe_index *index = &component->indexes[component->index_count++];
    index->field = field;
    index->caught_up = SQE_FIRST_STAMP;
    sqe_table_init(&index->links, &world->store, &link_layout, SQE_DERIVED);
    return index;
}

/* A relation gets room for one more index, in case it has a key. */
sqecs_status sqe_indexes_create(sqecs_world *world, sqe_component *component)
{
    const sqe_layout *layout = &component->layout;
    size_t count = component->kind == SQECS_KIND_RELATION;
    for (uint32_t i = 0; i < layout->field_count; i++)
        count += needs_index(component, &layout->fields[i]);
    if (count == 0)
        return SQECS_OK;
    component->indexes = sqe_alloc_zeroed(&world->memory, count, sizeof(sqe_index));
    if (!component->indexes)
        return SQECS_NOMEM;
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (needs_index(component, &layout->fields[i]))
            append_index(world, component, &layout->fields[i]);
    return SQECS_OK;
}

void sqe_index_add_key(sqecs_world *world, sqe_component *relation)
{
    static const sqecs_field several = {"the key", SQECS_BLOB, SIZE_MAX, 0, 0};
    sqe_primary_key *key = relation->key;
    const sqecs_field *field = key->count == 1 ? key->fields[0] : &several;
    key->index = sqe_index_of_field(relation, field);
    if (!key->index)
        key->index = append_index(world, relation, field);
    key->index->key = key;
}

void sqe_indexes_free(sqecs_world *world, sqe_component *component)
{
    for (uint32_t i = 0; i < component->index_count; i++) {
        sqe_table_free(&component->indexes[i].links);
        sqe_keymap_free(&component->indexes[i].rings, &world->memory);
    }
    sqe_free(&world->memory, component->indexes);
}

sqe_index *sqe_index_of_field(const sqe_component *component, const sqecs_field *field)
{
    for (uint32_t i = 0; i < component->index_count; i++)
        if (component->indexes[i].field == field)
            return &component->indexes[i];
    return NULL;
}

/* An integer is its own key, so two integers never collide. Any other value is hashed. */
SQE_INLINE uint64_t key_of_value(sqe_value value)
{
    int64_t integer = value.integer;
    return value.type == SQE_VALUE_INTEGER || sqe_value_as_integer(value, &integer)
               ? (uint64_t)integer
               : sqe_value_hash(0, value);
}

static uint64_t key_of_values(const sqe_value *values, uint32_t count)
{
    if (count == 1)
        return key_of_value(values[0]);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++)
        hash = sqe_value_hash(hash, values[i]);
    return hash;
}

/* Returns the value by which a row is linked. For several fields, that is their hash. */
SQE_INLINE sqe_value linked_value(const sqe_index *index, const void *row)
{
    if (SQE_LIKELY(!index->key || index->key->count == 1))
        return sqe_field_read(index->field, row);
    sqe_value values[SQECS_MAX_KEY_FIELDS];
    sqe_primary_key_read(index->key, row, values);
    return sqe_integer((int64_t)key_of_values(values, index->key->count));
}

/* The pages of `links` are never shared or journalled, so a link may be written in place. */
SQE_INLINE sqe_link *link_at(const sqe_index *index, uint32_t row)
{
    return (sqe_link *)sqe_table_row(&index->links, row);
}

static void leave_ring(sqecs_world *world, sqe_index *index, uint32_t row, sqe_link link)
{
    if (index->key)
        sqe_key_order_note(&world->memory, index->key, row, link.key, false);
    if (link.next != row) {
        link_at(index, link.previous)->next = link.next;
        link_at(index, link.next)->previous = link.previous;
    }
    sqe_keymap_set(&index->rings, link.key, link.next == row ? 0 : (uint64_t)link.next + 1);
}

/* Inserts `link`, the link of `row`, in the ring for `key`. `rings` must have room for the key. */
static void join_ring(sqe_index *index, uint32_t row, sqe_link *link, uint64_t key)
{
    uint32_t next = (uint32_t)(sqe_keymap_add(&index->rings, key, (uint64_t)row + 1) - 1);
    *link = (sqe_link){key, row, next};
    if (next == row)
        return;
    sqe_link *after = link_at(index, next);
    link->previous = after->previous;
    link_at(index, link->previous)->next = after->previous = row;
}

/* Adds the component to the `referring` set of the target's filter. The target may not be alive
 * yet, as during a load. */
static sqecs_status note_reference(sqecs_world *world, const sqe_component *component,
                                   sqecs_entity target)
{
    SQE_TRY(sqe_component_filter_reserve(world, sqe_index_of(target)));
    sqe_id_set_add(&sqe_component_filter_at(world, sqe_index_of(target))->referring, component->id);
    if (!sqe_entity_is_alive(world, target))
        world->references->has_dead_ids = world->references->unchecked = true;
    return SQECS_OK;
}

static bool reference_is_noted(const sqecs_world *world, const sqe_component *component,
                               sqecs_entity target)
{
    const sqe_component_filter *filter = sqe_component_filter_at(world, sqe_index_of(target));
    return filter && sqe_id_set_may_have(filter->referring, component->id);
}

/* Makes `link`, the link at index `place`, agree with `row`. Either may be NULL. */
SQE_INLINE sqecs_status relink_row(sqecs_world *world, const sqe_component *component,
                                   sqe_index *index, uint32_t place, const void *row,
                                   sqe_link *link)
{
    sqe_value value = row ? linked_value(index, row) : sqe_null();
    if (value.type == SQE_VALUE_NULL) {
        if (!link)
            return SQECS_OK;
        leave_ring(world, index, place, *link);
        sqe_table_erase_open(&index->links, sqe_table_entry(&index->links, sqe_page_of(place)),
                             place);
        return SQECS_OK;
    }
    uint64_t key = key_of_value(value);
    if (link && link->key == key)
        return SQECS_OK;
    if (sqe_index_is_reference(component, index))
        SQE_TRY(note_reference(world, component, (sqecs_entity)value.integer));
    SQE_TRY(sqe_keymap_reserve(&index->rings, &world->memory));
    if (link)
        leave_ring(world, index, place, *link);
    else
        SQE_TRY(sqe_table_put(&index->links, place, &(sqe_link){0}));
    join_ring(index, place, link ? link : link_at(index, place), key);
    if (index->key)
        sqe_key_order_note(&world->memory, index->key, place, key, true);
    return SQECS_OK;
}

/* Never true for an event queue, whose directory entries are pruned along with their stamps. */
bool sqe_indexes_lag_behind(const sqecs_world *world, const sqe_component *component,
                            const sqe_entry *entry)
{
    bool all_lag = entry->bulk_stamp >= world->references->caught_up &&
                   component->kind == SQECS_KIND_COMPONENT;
    for (uint32_t i = 0; all_lag && i < component->index_count; i++)
        all_lag = entry->bulk_stamp >= component->indexes[i].caught_up;
    return all_lag;
}

void sqe_indexes_update(sqecs_world *world, sqe_component *component, uint32_t index)
{
    sqe_table *rows = &component->rows;
    const void *row = sqe_table_row(rows, index);
    for (uint32_t i = 0; i < component->index_count; i++) {
        sqe_index *field_index = &component->indexes[i];
        /* If memory runs out, record a bulk change, so that the index catches up later. */
        if (relink_row(world, component, field_index, index, row, link_at(field_index, index)) !=
            SQECS_OK)
            sqe_table_note_bulk(rows, sqe_table_entry(rows, sqe_page_of(index)));
    }
}

/* Copies the eight bytes at `offset` in each row to words[slot]. */
static void copy_words_by_slot(const sqe_page *page, size_t row_size, size_t offset,
                               uint64_t *words)
{
    SQE_EACH_SPAN (span, page, 0, row_size) {
        const unsigned char *field = span.rows + offset;
        for (uint64_t slots = span.slots; slots; slots &= slots - 1, field += row_size)
            memcpy(&words[span.first_slot + sqe_lowest_bit(slots)], field, sizeof *words);
    }
}

/* Lists the slots whose reference differs from the key of their link, and prefetches the rings of
 * both. Returns the number of slots. */
static uint32_t list_changed_references(const sqe_page *page, size_t row_size,
                                        const sqe_index *index, const sqe_page *links,
                                        uint16_t *slots)
{
    uint64_t linked[SQE_PAGE_SLOTS] = {0};
    uint64_t held[SQE_PAGE_SLOTS] = {0};
    if (links)
        copy_words_by_slot(links, sizeof(sqe_link), offsetof(sqe_link, key), linked);
    copy_words_by_slot(page, row_size, index->field->offset, held);
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < SQE_PAGE_SLOTS; slot++) {
        slots[count] = (uint16_t)slot;
        count += held[slot] != linked[slot];
    }
    for (uint32_t i = 0; i < count; i++) {
        sqe_keymap_prefetch(&index->rings, held[slots[i]]);
        sqe_keymap_prefetch(&index->rings, linked[slots[i]]);
    }
    return count;
}

static sqecs_status relink_page(sqecs_world *world, const sqe_component *component,
                                sqe_index *index, uint32_t number)
{
    const sqe_page *page = sqe_table_page(&component->rows, number);
    uint16_t slots[SQE_PAGE_SLOTS];
    uint32_t count = 0;
    if (page && index->field->type == SQECS_ENTITY) {
        count = list_changed_references(page, component->layout.size, index,
                                        sqe_table_page(&index->links, number), slots);
    } else {
        sqe_mask either = *sqe_table_mask(&index->links, number);
        sqe_mask_unite(&either, sqe_table_mask(&component->rows, number));
        SQE_EACH_SLOT (slot, &either)
            slots[count++] = (uint16_t)slot;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = slots[i];
        uint32_t place = sqe_index_at(number, slot);
        SQE_TRY(relink_row(world, component, index, place,
                           sqe_page_find(page, slot, component->layout.size),
                           link_at(index, place)));
    }
    return SQECS_OK;
}

sqecs_status sqe_index_catch_up(sqecs_world *world, sqe_component *component, sqe_index *index)
{
    const sqe_table *rows = &component->rows;
    uint64_t since = index->caught_up;
    if (!sqe_index_lags(component, index))
        return SQECS_OK;
    sqe_component_write_back(component);
    SQE_EACH_CHANGED_PAGE (number, rows, since)
        if (sqe_table_entry(rows, number)->bulk_stamp >= since)
            SQE_TRY(relink_page(world, component, index, number));
    /* A callback may write its pinned page again at any moment, so the index still lags. The
     * query learns from the clock that the page was read. */
    uint64_t now = sqe_store_now(&world->store);
    if (!rows->pinned)
        index->caught_up = now;
    return SQECS_OK;
}

/* Whether every row in the value's ring has that value. Only integers are sure not to share a
 * key. */
static bool has_own_ring(const sqe_index *index, sqe_value value)
{
    return value.type == SQE_VALUE_INTEGER && sqe_type_describe(index->field->type)->max;
}

static bool holds_value(const sqe_component *component, const sqe_index *index, uint32_t row,
                        sqe_value value)
{
    return sqe_value_equals(sqe_field_read(index->field, sqe_table_row(&component->rows, row)),
                            value);
}

/* Returns the row after `row` in the ring that starts at `ring`, or 0 after the last. Both
 * arguments and the result are a row's index + 1. */
SQE_INLINE uint64_t next_in_ring(const sqe_index *index, uint64_t ring, uint64_t row)
{
    uint64_t next = (uint64_t)link_at(index, (uint32_t)(row - 1))->next + 1;
    return next == ring ? 0 : next;
}

bool sqe_index_find_any(const sqe_component *component, const sqe_index *index, sqe_value value,
                        uint32_t *found)
{
    uint64_t ring = sqe_keymap_get(&index->rings, key_of_value(value));
    for (uint64_t row = ring; row; row = next_in_ring(index, ring, row)) {
        *found = (uint32_t)(row - 1);
        if (has_own_ring(index, value) || holds_value(component, index, *found, value))
            return true;
    }
    return false;
}

static bool holds_key(const sqe_component *relation, uint32_t index, const sqe_value *values)
{
    const void *row = sqe_table_row(&relation->rows, index);
    for (uint32_t i = 0; i < relation->key->count; i++)
        if (sqe_value_compare(sqe_field_read(relation->key->fields[i], row), values[i]) != 0)
            return false;
    return true;
}

uint64_t sqe_index_find_key(const sqe_component *relation, const sqe_value *values)
{
    const sqe_index *index = relation->key->index;
    uint64_t ring = sqe_keymap_get(&index->rings, key_of_values(values, relation->key->count));
    for (uint64_t row = ring; row; row = next_in_ring(index, ring, row))
        if (has_own_ring(index, values[0]) || holds_key(relation, (uint32_t)(row - 1), values))
            return row - 1;
    return SQE_NO_INDEX;
}

uint64_t sqe_index_find_twin(const sqe_component *component, const sqe_index *index, uint32_t row)
{
    const void *own = sqe_table_row(&component->rows, row);
    for (uint32_t other = link_at(index, row)->next; other != row;
         other = link_at(index, other)->next)
        if (index->key ? sqe_primary_key_compare(index->key, own,
                                                 sqe_table_row(&component->rows, other)) == 0
                       : holds_value(component, index, other, sqe_field_read(index->field, own)))
            return other;
    return SQE_NO_INDEX;
}

size_t sqe_index_list(const sqe_component *component, const sqe_index *index, sqe_value value,
                      uint32_t *rows, size_t room)
{
    uint64_t ring = sqe_keymap_get(&index->rings, key_of_value(value));
    bool all_hold = has_own_ring(index, value);
    size_t count = 0;
    for (uint64_t row = ring; row && count <= room; row = next_in_ring(index, ring, row))
        if ((all_hold || holds_value(component, index, (uint32_t)(row - 1), value)) &&
            count++ < room)
            rows[count - 1] = (uint32_t)(row - 1);
    return count;
}

sqecs_status sqe_index_collect(sqecs_world *world, sqe_component *component, sqe_index *index,
                               sqe_value value, sqe_indices *found)
{
    SQE_TRY(sqe_index_catch_up(world, component, index));
    uint64_t ring = sqe_keymap_get(&index->rings, key_of_value(value));
    bool all_hold = ring && has_own_ring(index, value);
    for (uint64_t row = ring; row; row = next_in_ring(index, ring, row))
        if ((all_hold || holds_value(component, index, (uint32_t)(row - 1), value)) &&
            !SQE_PUSH(&world->memory, found, (uint32_t)(row - 1)))
            return SQECS_NOMEM;
    return SQECS_OK;
}

sqecs_status sqe_index_find(sqecs_world *world, sqe_component *component, sqe_index *index,
                            sqe_value value, sqe_indices *found)
{
    size_t first = found->count;
    SQE_TRY(sqe_index_collect(world, component, index, value, found));
    if (found->count > first)
        sqe_sort_indices(found->items + first, found->count - first);
    return SQECS_OK;
}

sqecs_status sqe_index_check(sqecs_world *world, sqe_component *component, sqe_index *index)
{
    SQE_TRY(sqe_index_catch_up(world, component, index));
    size_t non_null = 0;
    bool agrees = true;
    SQE_EACH_ROW (row, &component->rows) {
        sqe_value value = linked_value(index, sqe_table_row(&component->rows, (uint32_t)row));
        const sqe_link *link = link_at(index, (uint32_t)row);
        non_null += value.type != SQE_VALUE_NULL;
        agrees &= value.type == SQE_VALUE_NULL || (link && link->key == key_of_value(value));
        if (value.type != SQE_VALUE_NULL && sqe_index_is_reference(component, index))
            agrees &= reference_is_noted(world, component, (sqecs_entity)value.integer);
    }
    size_t in_rings = 0;
    for (size_t i = 0; agrees && i < index->rings.capacity; i++) {
        sqe_keymap_entry ring = index->rings.entries[i];
        for (uint64_t row = ring.value; row && in_rings++ <= non_null;
             row = next_in_ring(index, ring.value, row))
            agrees &= link_at(index, (uint32_t)(row - 1))->key == ring.key;
    }
    if (agrees && in_rings == non_null && index->links.count == non_null)
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_CONSTRAINT, "the index of %s.%s disagrees with the rows",
                      component->name, index->field->name);
}
