#include "world/check.h"

#include "world/catalog.h"
#include "world/changes.h"
#include "world/component_filter.h"
#include "world/counters.h"
#include "world/entity.h"
#include "world/events.h"
#include "world/grid.h"
#include "world/hierarchy.h"
#include "world/index.h"
#include "world/relation.h"
#include "world/spawn.h"

#define INCONSISTENT(world, ...) SQE_REFUSE(world, SQECS_CONSTRAINT, __VA_ARGS__)

static sqecs_status check_entities(sqecs_world *world)
{
    SQE_TRY(sqe_table_check(&world->entities->alive, "ecs_entities", &world->error));
    SQE_TRY(sqe_table_check(&world->entities->generations, "the generations", &world->error));
    if (sqe_table_has(&world->entities->alive, 0) ||
        sqe_table_has(&world->entities->generations, 0))
        return INCONSISTENT(world, "an entity has the index 0");
    SQE_EACH_ROW (index, &world->entities->generations) {
        uint32_t generation = sqe_generation_at(world, (uint32_t)index);
        bool alive = sqe_table_has(&world->entities->alive, (uint32_t)index);
        if (generation == 0 || generation > (uint32_t)(SQE_RETIRED_GENERATION - alive))
            return INCONSISTENT(world, "slot %" PRIu64 " has the impossible generation %u", index,
                                generation);
    }
    const sqe_counters *counters = sqe_counters_of(world);
    if (!counters || world->counters->rows.count != 1 || counters->tick < 0 ||
        counters->tick > SQE_MAX_COUNT || counters->time < 0 || counters->tick_run < 0 ||
        counters->run < counters->tick_run || counters->run > SQE_MAX_COUNT)
        return INCONSISTENT(world, "the tick, the time or the run is out of range");
    return SQECS_OK;
}

static sqecs_status check_spawner(sqecs_world *world, const sqe_component *kind)
{
    const sqe_spawner *spawner = sqe_spawner_of(world, kind);
    SQE_EACH_ROW (row, &spawner->pages) {
        uint32_t number = (uint32_t)row;
        if (!sqe_table_has(&world->spawners->owners, number) ||
            sqe_page_owner(world, number) != kind)
            return INCONSISTENT(world, "page %u of the ids has the wrong owner", number);
        if (sqe_table_has(&spawner->open, number))
            continue;
        const sqe_mask *alive = sqe_table_mask(&world->entities->alive, number);
        for (uint32_t slot = sqe_mask_next_gap(alive, number == 0); slot < SQE_PAGE_SLOTS;
             slot = sqe_mask_next_gap(alive, slot + 1))
            if (sqe_generation_at(world, sqe_index_at(number, slot)) < SQE_RETIRED_GENERATION)
                return INCONSISTENT(world, "page %u of the ids has a lost free slot", number);
    }
    return SQECS_OK;
}

static sqecs_status check_owners_are_alive(sqecs_world *world, const sqe_component *component)
{
    SQE_EACH_PAGE (number, &component->rows) {
        const sqe_mask *rows = sqe_table_mask(&component->rows, number);
        sqe_mask orphans = *rows;
        sqe_mask_subtract(&orphans, sqe_table_mask(&world->entities->alive, number));
        SQE_EACH_SLOT (slot, &orphans)
            return INCONSISTENT(world, "%s: entity %u has a row, but is not alive", component->name,
                                sqe_index_at(number, slot));
        SQE_EACH_USED_GROUP (slot, rows) {
            const sqe_component_filter *filter =
                sqe_component_filter_at(world, sqe_index_at(number, slot));
            if (!filter || !sqe_id_set_may_have(filter->holding, component->id))
                return INCONSISTENT(world, "%s: a destroy would miss its rows in page %u",
                                    component->name, number);
        }
    }
    return SQECS_OK;
}

static sqecs_status check_values(sqecs_world *world, const sqe_component *component)
{
    if (component->plain || component->layout.field_count == 0)
        return SQECS_OK;
    SQE_EACH_ROW (index, &component->rows) {
        const void *row = sqe_table_row(&component->rows, (uint32_t)index);
        sqecs_entity entity =
            sqe_component_is_keyed(component) ? sqe_entity_at(world, (uint32_t)index) : 0;
        SQE_TRY(sqe_row_check(world, component, entity, row));
        if (component == world->entities->names)
            SQE_TRY(sqe_hierarchy_check_row(world, component, entity, row));
    }
    return SQECS_OK;
}

static sqecs_status check_event_stamps(sqecs_world *world, const sqe_component *event)
{
    int64_t run = 0;
    bool valid = event->stamps.count == event->rows.count;
    SQE_EACH_ROW (index, &event->rows) {
        const sqe_event_stamp *stamp = sqe_table_row(&event->stamps, (uint32_t)index);
        valid = valid && stamp && stamp->run >= run && stamp->run <= sqe_counters_of(world)->run;
        run = valid ? stamp->run : run;
    }
    return valid ? SQECS_OK : INCONSISTENT(world, "%s: the events are out of order", event->name);
}

static sqecs_status check_change_stamps(sqecs_world *world, const sqe_component *component)
{
    bool valid = sqe_table_end(&component->removals) == component->removals.count;
    SQE_EACH_ROW (index, &component->stamps) {
        const sqe_change_stamp *stamp = sqe_table_row(&component->stamps, (uint32_t)index);
        valid = valid && sqe_index_of((sqecs_entity)stamp->entity) == index;
    }
    return valid ? SQECS_OK
                 : INCONSISTENT(world, "%s: the record of changes is malformed", component->name);
}

static sqecs_status check_component(sqecs_world *world, sqe_component *component)
{
    SQE_TRY(sqe_table_check(&component->rows, component->name, &world->error));
    SQE_TRY(sqe_table_check(&component->stamps, component->name, &world->error));
    if (sqe_component_is_keyed(component))
        SQE_TRY(check_owners_are_alive(world, component));
    if (component->kind == SQECS_KIND_SINGLETON &&
        (component->rows.count != 1 || !sqe_table_has(&component->rows, 0)))
        return INCONSISTENT(world, "%s: a singleton has exactly one row", component->name);
    SQE_TRY(component->kind == SQECS_KIND_EVENT ? check_event_stamps(world, component)
                                                : check_change_stamps(world, component));
    if (component->spawner)
        SQE_TRY(check_spawner(world, component));
    for (uint32_t i = 0; i < component->index_count; i++)
        SQE_TRY(sqe_index_check(world, component, &component->indexes[i]));
    if (component->kind == SQECS_KIND_RELATION)
        SQE_TRY(sqe_relation_check(world, component));
    if (component->grid)
        SQE_TRY(sqe_grid_check(world, component));
    return check_values(world, component);
}

sqecs_status sqe_world_check(sqecs_world *world)
{
    SQE_TRY(check_entities(world));
    SQE_TRY(check_spawner(world, NULL));
    for (uint32_t id = 0; id < world->catalog->end; id++)
        if (world->catalog->components[id])
            SQE_TRY(check_component(world, world->catalog->components[id]));
    return sqe_hierarchy_check(world);
}
