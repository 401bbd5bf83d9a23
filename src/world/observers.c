#include "world/observers.h"

#include "base/keymap.h"
#include "world/catalog.h"
#include "world/component_filter.h"
#include "world/defer.h"
#include "world/entity.h"
#include "world/rows.h"

#include <stdlib.h>

static sqecs_observer_fn callback_for(const sqecs_observer_desc *observer, sqecs_change change)
{
    if (change == SQECS_ADDED)
        return observer->on_add;
    return change == SQECS_CHANGED ? observer->on_set : observer->on_remove;
}

/* Reports the row that `page` has for the entity. The page is held, since a callback may write the
 * table or roll it back. */
static void report(sqecs_world *world, sqe_component *component, sqecs_change change,
                   sqecs_entity entity, const sqe_page *page)
{
    const void *row =
        sqe_page_find(page, sqe_slot_of(sqe_index_of(entity)), component->layout.size);
    if (!row)
        return;
    sqe_page *held = (sqe_page *)page;
    sqe_page_hold(held);
    sqe_component_hold(component);
    world->borrowed++;
    component->readers++;
    for (size_t i = 0; i < component->observers.count; i++) {
        const sqecs_observer_desc *observer = &component->observers.items[i];
        sqecs_observer_fn callback = callback_for(observer, change);
        if (callback)
            callback(world, entity, row, observer->context);
    }
    component->readers--;
    world->borrowed--;
    sqe_page_release(&component->rows.pool, held);
    sqe_component_release(world, component);
}

void sqe_observers_notify(sqecs_world *world, sqe_component *component, sqecs_change change,
                          sqecs_entity entity)
{
    report(world, component, change, entity,
           sqe_table_page(&component->rows, sqe_page_of(sqe_index_of(entity))));
}

void sqe_observers_notify_all(sqecs_world *world, sqecs_change change, sqecs_entity entity)
{
    uint32_t index = sqe_index_of(entity);
    sqe_id_cursor cursor = sqe_components_of(world, index);
    for (sqe_component *component; (component = sqe_components_next(&cursor, world, index));)
        if (sqe_is_observed(world, component))
            sqe_observers_notify(world, component, change, entity);
}

/* Whether a page has the same rows as in `before`, and unless `generations` is NULL the same ids
 * too. */
static bool page_is_as_before(const sqecs_world *world, const sqe_version *before,
                              const sqe_version *generations, uint32_t number)
{
    return sqe_table_page(before->table, number) == sqe_version_page_at(before, number) &&
           (!generations || sqe_table_page(&world->entities->generations, number) ==
                                sqe_version_page_at(generations, number));
}

/* Reports the rows that were added or changed since `before`. `generations` is the version of the
 * generations from that time, or NULL if the entities are still the same. */
static void notify_added_and_changed(sqecs_world *world, sqe_component *component,
                                     const sqe_version *before, const sqe_version *generations)
{
    SQE_EACH_PAGE (number, &component->rows) {
        if (page_is_as_before(world, before, generations, number))
            continue;
        SQE_EACH_SLOT (slot, sqe_table_mask(&component->rows, number)) {
            uint32_t index = sqe_index_at(number, slot);
            sqecs_entity entity = sqe_entity_at(world, index);
            const void *old = sqe_version_row(before, index);
            if (!old || (generations && sqe_former_entity_at(generations, index) != entity))
                sqe_observers_notify(world, component, SQECS_ADDED, entity);
            else if (!sqe_row_equals(&component->layout, old,
                                     sqe_table_row(&component->rows, index)))
                sqe_observers_notify(world, component, SQECS_CHANGED, entity);
        }
    }
}

void sqe_observers_notify_writes(sqecs_world *world, sqe_component *component,
                                 const sqe_version *before)
{
    notify_added_and_changed(world, component, before, NULL);
}

typedef struct observed_table {
    sqe_component *component;
    sqe_version rows;
} observed_table;

typedef struct removed_row {
    uint64_t depth;
    sqecs_entity entity;
    size_t table;
} removed_row;

/* The state of sqe_run_then_notify: what observers could see of the world before the task ran. */
typedef struct former_world {
    sqe_task task;
    void *argument;
    sqe_version generations, parents;
    SQE_ARRAY(observed_table) tables;
    SQE_ARRAY(removed_row) removed_rows;
    sqe_keymap depths; /* maps an entity's index to its depth in the old tree + 1 */
} former_world;

static sqecs_status capture_observed(sqecs_world *world, former_world *former)
{
    SQE_TRY(sqe_version_capture(&former->generations, &world->entities->generations));
    SQE_TRY(sqe_version_capture(&former->parents, &world->entities->parents->rows));
    SQE_EACH_COMPONENT (component, world) {
        if (!component->observers.count)
            continue;
        if (!SQE_RESERVE(&world->memory, &former->tables, 1))
            return SQECS_NOMEM;
        observed_table *table = &former->tables.items[former->tables.count++];
        table->component = sqe_component_hold(component);
        SQE_TRY(sqe_version_capture(&table->rows, &component->rows));
    }
    return SQECS_OK;
}

static uint32_t former_parent(const former_world *former, uint32_t index)
{
    const sqecs_entity *parent = sqe_version_row(&former->parents, index);
    return parent ? sqe_index_of(*parent) : 0;
}

/* Finds an entity's depth in the old tree. It caches each depth on the way, so that a long chain is
 * walked only once. */
static sqecs_status former_depth(sqecs_world *world, former_world *former, uint32_t index,
                                 uint64_t *depth)
{
    uint32_t top = index;
    uint64_t steps = 0;
    for (; !sqe_keymap_get(&former->depths, top) && former_parent(former, top); steps++)
        top = former_parent(former, top);
    uint64_t known = sqe_keymap_get(&former->depths, top);
    *depth = steps + (known ? known - 1 : 0);
    for (uint64_t step = 0; step < steps; step++, index = former_parent(former, index)) {
        SQE_TRY(sqe_keymap_reserve(&former->depths, &world->memory));
        sqe_keymap_set(&former->depths, index, *depth - step + 1);
    }
    return SQECS_OK;
}

static sqecs_status list_removed_rows(sqecs_world *world, former_world *former, size_t table)
{
    const observed_table *observed = &former->tables.items[table];
    for (size_t p = 0; p < observed->rows.page_count; p++) {
        const sqe_version_page *old = &observed->rows.pages[p];
        if (page_is_as_before(world, &observed->rows, &former->generations, old->number))
            continue;
        SQE_EACH_SLOT (slot, sqe_page_slots(old->page)) {
            uint32_t index = sqe_index_at(old->number, slot);
            removed_row gone = {0, sqe_former_entity_at(&former->generations, index), table};
            if (sqe_row_get(world, observed->component, gone.entity))
                continue;
            SQE_TRY(former_depth(world, former, index, &gone.depth));
            if (!SQE_PUSH(&world->memory, &former->removed_rows, gone))
                return SQECS_NOMEM;
        }
    }
    return SQECS_OK;
}

static int deepest_first(const void *a, const void *b)
{
    const removed_row *left = a;
    const removed_row *right = b;
    if (left->depth != right->depth)
        return left->depth > right->depth ? -1 : 1;
    if (left->entity != right->entity)
        return left->entity < right->entity ? -1 : 1;
    return (left->table > right->table) - (left->table < right->table);
}

static sqecs_status run_muted_and_notify(sqecs_world *world, void *argument)
{
    former_world *former = argument;
    SQE_TRY(capture_observed(world, former));
    world->observers->muted = true;
    sqecs_status status = former->task(world, former->argument);
    world->observers->muted = false;
    SQE_TRY(status);
    for (size_t i = 0; i < former->tables.count; i++)
        SQE_TRY(list_removed_rows(world, former, i));
    if (former->removed_rows.count)
        qsort(former->removed_rows.items, former->removed_rows.count, sizeof(removed_row),
              deepest_first);

    sqe_defer_begin(world);
    for (size_t i = 0; i < former->removed_rows.count; i++) {
        const removed_row *gone = &former->removed_rows.items[i];
        observed_table *table = &former->tables.items[gone->table];
        report(world, table->component, SQECS_REMOVED, gone->entity,
               sqe_version_page_at(&table->rows, sqe_page_of(sqe_index_of(gone->entity))));
    }
    for (size_t i = 0; i < former->tables.count; i++)
        notify_added_and_changed(world, former->tables.items[i].component,
                                 &former->tables.items[i].rows, &former->generations);
    return sqe_defer_end(world, SQECS_OK);
}

sqecs_status sqe_run_then_notify(sqecs_world *world, sqe_task task, void *argument)
{
    if (!world->observers->count || world->observers->muted)
        return sqe_world_attempt(world, task, argument);
    former_world former = {.task = task, .argument = argument};
    sqecs_status status = sqe_world_attempt(world, run_muted_and_notify, &former);
    for (size_t i = 0; i < former.tables.count; i++) {
        sqe_version_release(&former.tables.items[i].rows);
        sqe_component_release(world, former.tables.items[i].component);
    }
    sqe_version_release(&former.generations);
    sqe_version_release(&former.parents);
    sqe_keymap_free(&former.depths, &world->memory);
    sqe_free(&world->memory, former.tables.items);
    sqe_free(&world->memory, former.removed_rows.items);
    return status;
}
