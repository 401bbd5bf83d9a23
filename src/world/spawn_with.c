#include "world/spawn_with.h"

#include "world/catalog.h"
#include "world/component_filter.h"
#include "world/component_sets.h"
#include "world/defer.h"
#include "world/observers.h"
#include "world/rows.h"
#include "world/spawn.h"

typedef struct set_spawn {
    const sqecs_spawn_part *parts;
    size_t part_count;
    size_t count;
    sqecs_entity *entities; /* may be NULL, unless the rows are deferred or observed */
    uint64_t key;
    size_t observed_parts;
    size_t largest_row;
} set_spawn;

SQE_INLINE sqe_component *component_of_part(const sqecs_world *world, const sqecs_spawn_part *part)
{
    return world->catalog->components[part->component % SQECS_MAX_COMPONENTS];
}

/* Returns the row that the `nth` entity gets. */
SQE_INLINE const void *row_of_part(const sqecs_spawn_part *part, const sqe_component *component,
                                   size_t nth)
{
    if (part->values)
        return (const char *)part->values + nth * component->layout.size;
    return part->value ? part->value : component->layout.defaults;
}

/* Checks the part and its rows, and adds it to the spawn's key and sizes. */
SQE_INLINE sqecs_status admit_part(sqecs_world *world, set_spawn *spawn,
                                   const sqecs_spawn_part *part)
{
    sqe_component *component = NULL;
    SQE_TRY(sqe_catalog_require(world, part->component, &component));
    if (component->kind != SQECS_KIND_COMPONENT)
        return sqe_component_require_kind(world, component, SQECS_KIND_COMPONENT);
    if (part->value && part->values)
        return SQE_REFUSE(world, SQECS_INVALID, "%s has both `value` and `values`: give one",
                          component->name);
    for (const sqecs_spawn_part *earlier = spawn->parts; earlier < part; earlier++)
        if (earlier->component == part->component)
            return SQE_REFUSE(world, SQECS_INVALID, "%s is listed twice", component->name);
    size_t rows = part->values ? spawn->count : SQE_MIN(spawn->count, 1U);
    for (size_t i = 0; !component->plain && i < rows; i++)
        SQE_TRY(sqe_row_check(world, component, 0, row_of_part(part, component, i)));
    spawn->key += component->name_hash;
    spawn->observed_parts += sqe_is_observed(world, component);
    spawn->largest_row = SQE_MAX(spawn->largest_row, component->layout.size);
    return SQECS_OK;
}

/* Like sqe_set_find_free_id, but claims pages as needed. Call it under a mark. */
static sqecs_status find_or_claim_id(sqecs_world *world, uint64_t key, sqecs_entity *entity)
{
    SQE_TRY(sqe_set_find_free_id(world, key, entity));
    while (!*entity) {
        SQE_TRY(sqe_set_grow(world, key));
        SQE_TRY(sqe_set_find_free_id(world, key, entity));
    }
    return SQECS_OK;
}

static sqecs_status occupy_ids_of_set(sqecs_world *world, void *argument)
{
    const set_spawn *spawn = argument;
    for (size_t i = 0; i < spawn->count; i++) {
        SQE_TRY(find_or_claim_id(world, spawn->key, &spawn->entities[i]));
        SQE_TRY(sqe_slot_occupy(world, sqe_index_of(spawn->entities[i])));
    }
    return SQECS_OK;
}

/* Opens a mark only to claim a page, since a mark costs a copy of each page that is written. */
sqecs_status sqe_spawn_bare_in_set(sqecs_world *world, uint64_t key, sqecs_entity *entity)
{
    sqecs_entity id = 0;
    SQE_TRY(sqe_set_find_free_id(world, key, &id));
    SQE_TRY(id ? sqe_slot_occupy(world, sqe_index_of(id))
               : sqe_world_attempt(world, occupy_ids_of_set,
                                   &(set_spawn){.count = 1, .entities = &id, .key = key}));
    *entity = id;
    return SQECS_OK;
}

/* Gives the part's rows, from the `first` on, to the new entities in `slots`. */
static sqecs_status fill_part(sqecs_world *world, const sqecs_spawn_part *part,
                              uint32_t page_number, const sqe_mask *slots, size_t first)
{
    sqe_component *component = component_of_part(world, part);
    const void *rows = row_of_part(part, component, first);
    SQE_TRY(sqe_rows_fill(world, component, page_number, slots, rows));
    if (!part->values || !component->layout.size)
        return SQECS_OK;
    if (component->layout.blob_count) {
        SQE_EACH_SLOT (slot, slots)
            SQE_TRY(sqe_table_put(&component->rows, sqe_index_at(page_number, slot),
                                  row_of_part(part, component, first++)));
        return SQECS_OK;
    }
    const sqe_entry *entry = sqe_table_open(&component->rows, page_number);
    if (!entry)
        return SQECS_NOMEM;
    sqe_page_scatter(entry->page, slots, component->layout.size, rows);
    return SQECS_OK;
}

static sqecs_status notify_of_spawn(sqecs_world *world, const set_spawn *spawn)
{
    sqe_defer_begin(world);
    for (size_t i = 0; i < spawn->count; i++)
        for (size_t p = 0; p < spawn->part_count; p++) {
            sqe_component *component = sqe_catalog_resolve(world, spawn->parts[p].component);
            if (component && sqe_is_observed(world, component))
                sqe_observers_notify(world, component, SQECS_ADDED, spawn->entities[i]);
        }
    return sqe_defer_end(world, SQECS_OK);
}

/* The mark keeps the old pages, so the values may be rows of the very tables that are filled. */
static sqecs_status spawn_set_by_pages(sqecs_world *world, void *argument)
{
    const set_spawn *spawn = argument;
    for (size_t done = 0; done < spawn->count;) {
        sqecs_entity lowest = 0;
        SQE_TRY(find_or_claim_id(world, spawn->key, &lowest));
        uint32_t number = sqe_page_of(sqe_index_of(lowest));
        sqe_mask slots = sqe_free_slots(world, number, spawn->count - done);
        SQE_TRY(sqe_slots_occupy(world, number, &slots));
        for (size_t p = 0; p < spawn->part_count; p++)
            SQE_TRY(fill_part(world, &spawn->parts[p], number, &slots, done));
        if (spawn->entities)
            sqe_entities_of(world, number, &slots, spawn->entities + done);
        done += sqe_mask_count(&slots);
    }
    return spawn->observed_parts ? notify_of_spawn(world, spawn) : SQECS_OK;
}

/* Whether making room at `index` could move a row that the spawn is to copy. */
static bool values_may_move(const sqecs_world *world, const set_spawn *spawn, uint32_t index)
{
    for (size_t p = 0; p < spawn->part_count; p++) {
        const sqe_table *rows = &component_of_part(world, &spawn->parts[p])->rows;
        const sqe_page *page = sqe_table_page(rows, sqe_page_of(index));
        for (const sqecs_spawn_part *part = spawn->parts;
             page && part < spawn->parts + spawn->part_count; part++)
            if (sqe_page_contains(page, part->values ? part->values : part->value, rows->row_size))
                return true;
    }
    return false;
}

/* Spawns one entity with no mark, by making room for every row first. */
static sqecs_status spawn_set_in_place(sqecs_world *world, const set_spawn *spawn,
                                       sqecs_entity entity)
{
    uint32_t index = sqe_index_of(entity);
    for (size_t p = 0; p < spawn->part_count; p++)
        if (!sqe_table_reserve(&component_of_part(world, &spawn->parts[p])->rows, index))
            return SQECS_NOMEM;
    SQE_TRY(sqe_slot_occupy(world, index));
    for (size_t p = 0; p < spawn->part_count; p++) {
        sqe_component *component = component_of_part(world, &spawn->parts[p]);
        sqe_row_place_reserved(world, component, index,
                               row_of_part(&spawn->parts[p], component, 0));
    }
    if (spawn->entities)
        *spawn->entities = entity;
    return SQECS_OK;
}

static sqecs_status spawn_set_now(sqecs_world *world, set_spawn *spawn)
{
    sqecs_entity entity = 0;
    if (spawn->count == 1 && !spawn->observed_parts)
        SQE_TRY(sqe_set_find_free_id(world, spawn->key, &entity));
    if (entity && !values_may_move(world, spawn, sqe_index_of(entity)))
        return spawn_set_in_place(world, spawn, entity);
    return sqe_world_attempt(world, spawn_set_by_pages, spawn);
}

static sqecs_status defer_rows_of_set(sqecs_world *world, const set_spawn *spawn, size_t nth)
{
    sqe_command command = {.kind = SQE_COMMAND_ADD_QUIETLY, .entity = spawn->entities[nth]};
    for (size_t p = 0; p < spawn->part_count; p++) {
        command.component = component_of_part(world, &spawn->parts[p]);
        SQE_TRY(sqe_defer(world, command, row_of_part(&spawn->parts[p], command.component, nth)));
    }
    command.kind = SQE_COMMAND_NOTIFY_ADDED;
    for (size_t p = 0; spawn->observed_parts && p < spawn->part_count; p++) {
        command.component = component_of_part(world, &spawn->parts[p]);
        if (sqe_is_observed(world, command.component))
            SQE_TRY(sqe_defer(world, command, NULL));
    }
    return SQECS_OK;
}

static sqecs_status spawn_set_deferred(sqecs_world *world, set_spawn *spawn)
{
    SQE_TRY(sqe_defer_reserve(world, spawn->count * (spawn->part_count + spawn->observed_parts),
                              spawn->largest_row));
    SQE_TRY(spawn->count == 1 ? sqe_spawn_bare_in_set(world, spawn->key, spawn->entities)
                              : sqe_world_attempt(world, occupy_ids_of_set, spawn));
    for (size_t i = 0; i < spawn->count; i++)
        SQE_TRY(defer_rows_of_set(world, spawn, i));
    return SQECS_OK;
}

sqecs_status sqe_spawn_with(sqecs_world *world, const sqecs_spawn_part *parts, size_t part_count,
                            size_t count, sqecs_entity *entities)
{
    set_spawn spawn = {parts, part_count, count, entities, 0, 0, 0};
    SQE_TRY(sqe_require_room_for_entities(world, count));
    for (size_t p = 0; p < part_count; p++) {
        sqecs_status status = admit_part(world, &spawn, &parts[p]);
        if (status != SQECS_OK)
            return SQE_EXPLAIN(world, status, "part %zu", p);
    }
    if (count == 0)
        return SQECS_OK;
    spawn.key |= 1;
    sqecs_entity *unwanted = NULL;
    if (!entities && (world->deferring || spawn.observed_parts) &&
        !(spawn.entities = unwanted = sqe_alloc_zeroed(&world->memory, count, sizeof *unwanted)))
        return SQECS_NOMEM;
    sqecs_status status =
        world->deferring ? spawn_set_deferred(world, &spawn) : spawn_set_now(world, &spawn);
    sqe_free(&world->memory, unwanted);
    return status;
}
