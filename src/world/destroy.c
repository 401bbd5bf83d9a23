/* Destroying an entity and all that depends on it, without recursion.
 *
 * An entity that nothing refers to or observes is simply erased. Otherwise there are four steps.
 * First list the entity, its descendants, and the entities that cascade from them. Then notify
 * observers, while the rows still exist. Then erase each listed entity. Last, clear the references
 * to them that remain. */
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

/* erase_entity remembers this many of an entity's components, so that for most entities it searches
 * for them only once. */
enum {
    REMEMBERED_COMPONENTS = 16
};

/* Opens every page first, so that the entity is erased completely or not at all. */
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
    SQE_TRY(sqe_generation_set(world, index, (uint32_t)(entity >> 32) + 1));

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
    uint32_t referrer = 0;
    for (const sqe_index *index; (index = next_reference(&cursor, world));)
        if (sqe_index_find_any(cursor.component, index, sqe_integer((int64_t)entity), &referrer))
            return true;
    return false;
}

typedef struct destroy_plan {
    sqe_ids roots;         /* the entities asked for, then those that cascade from them */
    sqe_ids targets;       /* every entity to destroy, children before parents */
    sqe_keymap listed;     /* the set of `targets` */
    sqe_indices referrers; /* scratch space for the rows that refer to one entity */
    bool sweeps;           /* whether references whose index lags are cleared by a sweep */
} destroy_plan;

static sqecs_status find_referrers(sqecs_world *world, destroy_plan *work, reference_cursor *cursor,
                                   sqe_index *index, sqecs_entity target)
{
    work->referrers.count = 0;
    return sqe_index_find(world, cursor->component, index, sqe_integer((int64_t)target),
                          &work->referrers);
}

static sqecs_status add_destroy_target(sqecs_world *world, destroy_plan *work, sqecs_entity entity)
{
    if (sqe_keymap_get(&work->listed, entity))
        return SQECS_OK;
    SQE_TRY(sqe_keymap_reserve(&work->listed, &world->memory));
    sqe_keymap_set(&work->listed, entity, 1);
    return SQE_PUSH(&world->memory, &work->targets, entity) ? SQECS_OK : SQECS_NOMEM;
}

/* Adds the target's children to the targets. Any other entity that cascades from it becomes a
 * root. */
static sqecs_status add_dependent_targets(sqecs_world *world, destroy_plan *work,
                                          sqecs_entity target)
{
    reference_cursor cursor = references_to(world, target);
    for (sqe_index *index; (index = next_reference(&cursor, world));) {
        if (!(index->field->flags & SQECS_CASCADE) || !sqe_component_is_keyed(cursor.component))
            continue;
        SQE_TRY(find_referrers(world, work, &cursor, index, target));
        for (size_t i = 0; i < work->referrers.count; i++) {
            sqecs_entity referrer = sqe_entity_at(world, work->referrers.items[i]);
            if (cursor.component == world->entities->parents)
                SQE_TRY(add_destroy_target(world, work, referrer));
            else if (!SQE_PUSH(&world->memory, &work->roots, referrer))
                return SQECS_NOMEM;
        }
    }
    return SQECS_OK;
}

/* Lists each root's tree breadth first, and then reverses it. A later root is either listed already
 * or not a descendant of an earlier one, so children always come before their parents. */
static sqecs_status list_destroy_targets(sqecs_world *world, destroy_plan *work)
{
    for (size_t root = 0; root < work->roots.count; root++) {
        size_t first = work->targets.count;
        SQE_TRY(add_destroy_target(world, work, work->roots.items[root]));
        for (size_t i = first; i < work->targets.count; i++)
            SQE_TRY(add_dependent_targets(world, work, work->targets.items[i]));
        for (size_t last = work->targets.count; first + 1 < last; first++, last--) {
            sqecs_entity swapped = work->targets.items[first];
            work->targets.items[first] = work->targets.items[last - 1];
            work->targets.items[last - 1] = swapped;
        }
    }
    return SQECS_OK;
}

static sqecs_status clear_references(sqecs_world *world, destroy_plan *work, sqecs_entity dead)
{
    reference_cursor cursor = references_to(world, dead);
    for (sqe_index *index; (index = next_reference(&cursor, world));) {
        if (work->sweeps && sqe_index_lags(cursor.component, index))
            continue;
        SQE_TRY(find_referrers(world, work, &cursor, index, dead));
        for (size_t i = 0; i < work->referrers.count; i++) {
            uint32_t referrer = work->referrers.items[i];
            SQE_TRY(sqe_reference_clear(cursor.component, index->field, referrer));
            sqe_indexes_update(world, cursor.component, referrer);
        }
        for (size_t i = 0; sqe_is_observed(world, cursor.component) && i < work->referrers.count;
             i++)
            sqe_observers_notify(world, cursor.component, SQECS_CHANGED,
                                 sqe_entity_at(world, work->referrers.items[i]));
    }
    return SQECS_OK;
}

static sqecs_status run_destroy_plan(sqecs_world *world, destroy_plan *work)
{
    SQE_TRY(list_destroy_targets(world, work));
    const sqe_ids *targets = &work->targets;
    for (size_t i = 0; world->observers->count && i < targets->count; i++)
        sqe_observers_notify_all(world, SQECS_REMOVED, targets->items[i]);
    if (!work->sweeps)
        SQE_TRY(sqe_references_catch_up(world));
    for (size_t i = 0; i < targets->count; i++)
        if (sqe_entity_is_alive(world, targets->items[i]))
            SQE_TRY(erase_entity(world, targets->items[i]));
    for (size_t i = 0; i < targets->count; i++)
        SQE_TRY(clear_references(world, work, targets->items[i]));
    return work->sweeps && targets->count ? sqe_sweep_references(world, targets, &work->listed)
                                          : SQECS_OK;
}

static sqecs_status destroy_all_with_dependents(sqecs_world *world, const sqecs_entity *entities,
                                                size_t count, bool sweeps)
{
    destroy_plan work = {.sweeps = sweeps};
    if (!SQE_RESERVE(&world->memory, &work.roots, count))
        return SQECS_NOMEM;
    for (size_t i = 0; i < count; i++)
        if (sqe_entity_is_alive(world, entities[i]))
            work.roots.items[work.roots.count++] = entities[i];
    sqe_defer_begin(world);
    sqecs_status status = run_destroy_plan(world, &work);
    sqe_free(&world->memory, work.roots.items);
    sqe_free(&world->memory, work.targets.items);
    sqe_free(&world->memory, work.referrers.items);
    sqe_keymap_free(&work.listed, &world->memory);
    return sqe_defer_end(world, status);
}

static sqecs_status destroy_with_dependents(sqecs_world *world, void *entity)
{
    return destroy_all_with_dependents(world, entity, 1, false);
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
        return destroy_all_with_dependents(world, entities, count, true);
    for (size_t i = 0; i < count; i++)
        SQE_TRY(destroy_entity(world, entities[i], false));
    return SQECS_OK;
}
