/* Destroying an entity and all that depends on it, without recursion. */
#include "base/keymap.h"
#include "world/component_filter.h"
#include "world/defer.h"
#include "world/entity.h"
#include "world/hierarchy.h"
#include "world/index.h"
#include "world/observers.h"
#include "world/references.h"
#include "world/spawn.h"
#include "world/sweep.h"

/* The first of an entity's components, so that most entities need only one search for them. */
enum {
    REMEMBERED_COMPONENTS = 16
};

/* Opens every page first, so that the entity goes wholly or not at all. */
static sqecs_status erase_entity(sqecs_world *world, sqecs_entity entity)
{
    uint32_t index = sqe_index_of(entity);
    uint32_t number = sqe_page_of(index);
    sqe_component *components[REMEMBERED_COMPONENTS];
    sqe_entry *entries[REMEMBERED_COMPONENTS];
    size_t count = 0;
    sqe_id_cursor cursor = sqe_components_of(world, index);
    sqe_id_cursor rest = cursor;
    for (sqe_component *component; (component = sqe_components_next(&cursor, world, index));) {
        sqe_entry *entry = sqe_table_open(&component->rows, number);
        if (!entry)
            return SQECS_NOMEM;
        sqe_page_prefetch_tail(entry->page, sqe_slot_of(index), component->layout.size);
        if (count < REMEMBERED_COMPONENTS) {
            components[count] = component;
            entries[count++] = entry;
            rest = cursor;
        }
    }
    sqe_entry *alive = sqe_table_open(&world->entities->alive, number);
    if (!alive)
        return SQECS_NOMEM;
    SQE_TRY(sqe_spawner_reopen(world, index));
    uint32_t next_generation = (uint32_t)(entity >> 32) + 1;
    SQE_TRY(sqe_table_put(&world->entities->generations, index, &next_generation));

    world->newest_stamp = 0;
    sqe_table_erase_open(&world->entities->alive, alive, index);
    for (size_t i = 0; i < count; i++)
        sqe_row_erase_open(world, components[i], entries[i], index);
    for (sqe_component *component;
         count == REMEMBERED_COMPONENTS && (component = sqe_components_next(&rest, world, index));)
        sqe_row_erase_open(world, component, sqe_table_entry(&component->rows, number), index);
    return SQECS_OK;
}

/* Walks the reference fields that may hold an entity's id. */
typedef struct reference_cursor {
    sqe_id_cursor components;
    sqe_component *component;
    uint32_t next_index;
} reference_cursor;

static reference_cursor references_to(const sqecs_world *world, sqecs_entity entity)
{
    sqe_id_set referring = sqe_component_filter_at(world, sqe_index_of(entity))->referring;
    return (reference_cursor){.components = sqe_id_cursor_over(referring)};
}

static sqe_index *next_reference(reference_cursor *cursor, const sqecs_world *world)
{
    for (;;) {
        while (cursor->component && cursor->next_index < cursor->component->index_count) {
            sqe_index *index = &cursor->component->indexes[cursor->next_index++];
            if (sqe_index_is_reference(cursor->component, index))
                return index;
        }
        cursor->component = sqe_id_cursor_next(&cursor->components, world);
        cursor->next_index = 0;
        if (!cursor->component)
            return NULL;
    }
}

static bool is_referred_to(const sqecs_world *world, sqecs_entity entity)
{
    reference_cursor cursor = references_to(world, entity);
    uint32_t holder = 0;
    for (const sqe_index *index; (index = next_reference(&cursor, world));)
        if (sqe_index_find_any(cursor.component, index, sqe_integer((int64_t)entity), &holder))
            return true;
    return false;
}

typedef struct demolition {
    sqe_ids roots;   /* the entities that were named, then the holders that cascade */
    sqe_ids victims; /* children before parents */
    sqe_keymap doomed;
    sqe_indices holders; /* scratch */
    bool sweeps;         /* the references whose index has not caught up */
} demolition;

static sqecs_status find_holders(sqecs_world *world, demolition *work, reference_cursor *cursor,
                                 sqe_index *index, sqecs_entity target)
{
    work->holders.count = 0;
    return sqe_index_find(world, cursor->component, index, sqe_integer((int64_t)target),
                          &work->holders);
}

static sqecs_status doom(sqecs_world *world, demolition *work, sqecs_entity entity)
{
    if (sqe_keymap_get(&work->doomed, entity))
        return SQECS_OK;
    SQE_TRY(sqe_keymap_reserve(&work->doomed, &world->memory));
    sqe_keymap_set(&work->doomed, entity, 1);
    return SQE_PUSH(&world->memory, &work->victims, entity) ? SQECS_OK : SQECS_NOMEM;
}

/* Dooms the victim's children, and queues the other holders that cascade from it. */
static sqecs_status doom_dependents(sqecs_world *world, demolition *work, sqecs_entity victim)
{
    reference_cursor cursor = references_to(world, victim);
    for (sqe_index *index; (index = next_reference(&cursor, world));) {
        if (!(index->field->flags & SQECS_CASCADE))
            continue;
        SQE_TRY(find_holders(world, work, &cursor, index, victim));
        for (size_t i = 0; i < work->holders.count; i++) {
            sqecs_entity holder = sqe_entity_at(world, work->holders.items[i]);
            if (cursor.component == world->entities->parents)
                SQE_TRY(doom(world, work, holder));
            else if (!SQE_PUSH(&world->memory, &work->roots, holder))
                return SQECS_NOMEM;
        }
    }
    return SQECS_OK;
}

/* Each root's tree is listed breadth first and then reversed. A later root is either doomed
 * already or no descendant of an earlier one, so children always come before their parents. */
static sqecs_status list_victims(sqecs_world *world, demolition *work)
{
    for (size_t root = 0; root < work->roots.count; root++) {
        size_t first = work->victims.count;
        SQE_TRY(doom(world, work, work->roots.items[root]));
        for (size_t i = first; i < work->victims.count; i++)
            SQE_TRY(doom_dependents(world, work, work->victims.items[i]));
        for (size_t last = work->victims.count; first + 1 < last; first++, last--) {
            sqecs_entity swapped = work->victims.items[first];
            work->victims.items[first] = work->victims.items[last - 1];
            work->victims.items[last - 1] = swapped;
        }
    }
    return SQECS_OK;
}

static sqecs_status clear_references(sqecs_world *world, demolition *work, sqecs_entity dead)
{
    reference_cursor cursor = references_to(world, dead);
    for (sqe_index *index; (index = next_reference(&cursor, world));) {
        if (work->sweeps && sqe_index_lags(cursor.component, index))
            continue;
        SQE_TRY(find_holders(world, work, &cursor, index, dead));
        for (size_t i = 0; i < work->holders.count; i++) {
            uint32_t holder = work->holders.items[i];
            void *row = sqe_table_edit(&cursor.component->rows, holder);
            if (!row)
                return SQECS_NOMEM;
            memset((char *)row + index->field->offset, 0, sizeof dead);
            sqe_indexes_update(world, cursor.component, holder);
        }
        for (size_t i = 0; sqe_is_observed(world, cursor.component) && i < work->holders.count; i++)
            sqe_observers_notify(world, cursor.component, SQECS_CHANGED,
                                 sqe_entity_at(world, work->holders.items[i]));
    }
    return SQECS_OK;
}

static sqecs_status demolish(sqecs_world *world, demolition *work)
{
    SQE_TRY(list_victims(world, work));
    const sqe_ids *victims = &work->victims;
    for (size_t i = 0; world->observers->count && i < victims->count; i++)
        sqe_observers_notify_all(world, SQECS_REMOVED, victims->items[i]);
    if (!work->sweeps)
        SQE_TRY(sqe_references_catch_up(world));
    for (size_t i = 0; i < victims->count; i++)
        if (sqe_entity_is_alive(world, victims->items[i]))
            SQE_TRY(erase_entity(world, victims->items[i]));
    for (size_t i = 0; i < victims->count; i++)
        SQE_TRY(clear_references(world, work, victims->items[i]));
    return work->sweeps && victims->count ? sqe_sweep_references(world, victims, &work->doomed)
                                          : SQECS_OK;
}

static sqecs_status demolish_all(sqecs_world *world, const sqecs_entity *entities, size_t count,
                                 bool sweeps)
{
    demolition work = {.sweeps = sweeps};
    if (!SQE_RESERVE(&world->memory, &work.roots, count))
        return SQECS_NOMEM;
    for (size_t i = 0; i < count; i++)
        if (sqe_entity_is_alive(world, entities[i]))
            work.roots.items[work.roots.count++] = entities[i];
    sqe_defer_begin(world);
    sqecs_status status = demolish(world, &work);
    sqe_free(&world->memory, work.roots.items);
    sqe_free(&world->memory, work.victims.items);
    sqe_free(&world->memory, work.holders.items);
    sqe_keymap_free(&work.doomed, &world->memory);
    return sqe_defer_end(world, status);
}

static sqecs_status destroy_with_dependents(sqecs_world *world, void *entity)
{
    return demolish_all(world, entity, 1, false);
}

static bool has_observed_component(const sqecs_world *world, uint32_t index)
{
    sqe_id_cursor cursor = sqe_components_of(world, index);
    for (const sqe_component *component; (component = sqe_components_next(&cursor, world, index));)
        if (sqe_is_observed(world, component))
            return true;
    return false;
}

SQE_INLINE sqecs_status destroy_entity(sqecs_world *world, sqecs_entity entity, bool needs_mark)
{
    if (!sqe_entity_is_alive(world, entity))
        return SQECS_OK;
    SQE_TRY(sqe_references_catch_up(world));
    uint32_t index = sqe_index_of(entity);
    if ((sqe_component_filter_at(world, index)->referring.high && is_referred_to(world, entity)) ||
        (world->observers->count && has_observed_component(world, index)))
        return needs_mark ? sqe_world_attempt(world, destroy_with_dependents, &entity)
                          : destroy_with_dependents(world, &entity);
    return erase_entity(world, entity);
}

sqecs_status sqe_destroy(sqecs_world *world, sqecs_entity entity)
{
    return destroy_entity(world, entity, true);
}

sqecs_status sqe_destroy_under_mark(sqecs_world *world, const sqecs_entity *entities, size_t count)
{
    bool sweeps = false;
    SQE_TRY(sqe_sweep_prepare(world, &sweeps));
    if (sweeps)
        return demolish_all(world, entities, count, true);
    for (size_t i = 0; i < count; i++)
        SQE_TRY(destroy_entity(world, entities[i], false));
    return SQECS_OK;
}
