#include "world/derived.h"

#include "world/catalog.h"
#include "world/component_filter.h"
#include "world/component_sets.h"
#include "world/counters.h"
#include "world/entity.h"
#include "world/spawn.h"

/* `kind` is a template, or NULL for plain entities. */
static sqecs_status rebuild_spawner(sqecs_world *world, sqe_component *kind)
{
    sqe_spawner *spawner = sqe_spawner_of(world, kind);
    spawner->hint = 0;
    SQE_TRY(sqe_table_clear(&spawner->open));
    SQE_EACH_ROW (number, &spawner->pages)
        SQE_TRY(
            sqe_spawner_claim(world, kind, (uint32_t)SQE_MIN(number, (uint64_t)SQE_PAGE_LIMIT)));
    return SQECS_OK;
}

/* `component` is NULL for the table of live entities. */
static sqecs_status add_to_filters(sqecs_world *world, const sqe_component *component,
                                   uint64_t since)
{
    const sqe_table *table = component ? &component->rows : &world->entities->alive;
    SQE_EACH_CHANGED_PAGE (number, table, since) {
        const sqe_mask *slots = sqe_table_mask(table, number);
        SQE_EACH_USED_GROUP (slot, slots) {
            SQE_TRY(sqe_component_filter_reserve(world, sqe_index_at(number, slot)));
            if (component)
                sqe_component_filter_add(world, component, sqe_index_at(number, slot));
        }
    }
    return SQECS_OK;
}

static sqecs_status rebuild_filters(sqecs_world *world, uint64_t since)
{
    SQE_TRY(add_to_filters(world, NULL, since));
    for (uint32_t id = 0; id < world->catalog->end; id++) {
        const sqe_component *component = world->catalog->components[id];
        if (component && sqe_component_is_keyed(component))
            SQE_TRY(add_to_filters(world, component, since));
    }
    return SQECS_OK;
}

static sqecs_status rebuild_all_derived(sqecs_world *world)
{
    SQE_TRY(sqe_table_clear(&world->spawners->owners));
    SQE_TRY(rebuild_spawner(world, NULL));
    SQE_EACH_COMPONENT (component, world)
        if (component->spawner)
            SQE_TRY(rebuild_spawner(world, component));
    SQE_TRY(sqe_component_sets_rebuild(world));
    return rebuild_filters(world, SQE_FIRST_STAMP);
}

static bool owners_changed(sqecs_world *world, uint64_t since)
{
    SQE_EACH_COMPONENT (component, world)
        if (component->spawner && component->spawner->pages.stamp >= since)
            return true;
    return world->spawners->plain.pages.stamp >= since || world->sets->keys.stamp >= since;
}

sqecs_status sqe_rebuild_derived_since(sqecs_world *world, uint64_t since)
{
    SQE_EACH_PAGE_OF_CHANGED_IDS (number, world, since)
        sqe_note_reused_slots(world, number);
    if (owners_changed(world, since))
        return rebuild_all_derived(world);
    SQE_EACH_PAGE_OF_CHANGED_IDS (number, world, since)
        SQE_TRY(sqe_spawner_reopen(world, sqe_index_at(number, 0)));
    return rebuild_filters(world, since);
}

sqecs_status sqe_world_clear(sqecs_world *world)
{
    for (uint32_t id = 0; id < world->catalog->end; id++)
        if (world->catalog->components[id])
            SQE_TRY(sqe_component_clear(world->catalog->components[id]));
    SQE_TRY(sqe_table_clear(&world->entities->alive));
    SQE_TRY(sqe_table_clear(&world->entities->generations));
    SQE_TRY(sqe_table_clear(&world->spawners->plain.pages));
    SQE_TRY(sqe_table_clear(&world->sets->keys));
    SQE_TRY(sqe_counters_reset(world));
    return rebuild_all_derived(world);
}
