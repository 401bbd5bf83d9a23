/* The rules on rows are checked in the pages written at or after a stamp `since`, which is
 * SQE_FIRST_STAMP for all. Only a full check also verifies the pages and the derived data. */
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
#include "world/references.h"
#include "world/relation.h"
#include "world/spawn.h"

#define INCONSISTENT(world, ...) SQE_REFUSE(world, SQECS_CONSTRAINT, __VA_ARGS__)

static sqecs_status check_generations(sqecs_world *world, uint32_t page_number)
{
    SQE_EACH_SLOT (slot, sqe_table_mask(&world->entities->generations, page_number)) {
        uint32_t index = sqe_index_at(page_number, slot);
        uint32_t generation = sqe_generation_at(world, index);
        bool alive = sqe_table_has(&world->entities->alive, index);
        if (generation == 0 || generation > (uint32_t)(SQE_RETIRED_GENERATION - alive))
            return INCONSISTENT(world, "slot %u has the impossible generation %u", index,
                                generation);
        if (alive && !sqe_page_may_reuse_slots(world, page_number))
            return INCONSISTENT(world, "a lookup would miss the generation of slot %u", index);
    }
    return SQECS_OK;
}

static sqecs_status check_entities(sqecs_world *world, uint64_t since)
{
    if (sqe_table_has(&world->entities->alive, 0) ||
        sqe_table_has(&world->entities->generations, 0))
        return INCONSISTENT(world, "an entity has the index 0");
    SQE_EACH_PAGE_OF_CHANGED_IDS (number, world, since)
        SQE_TRY(check_generations(world, number));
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

static sqecs_status check_owners_in_page(sqecs_world *world, const sqe_component *component,
                                         uint32_t number)
{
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
    return SQECS_OK;
}

static sqecs_status check_owners_are_alive(sqecs_world *world, const sqe_component *component,
                                           uint64_t since)
{
    SQE_EACH_CHANGED_PAGE (number, &component->rows, since)
        SQE_TRY(check_owners_in_page(world, component, number));
    if (since != SQE_FIRST_STAMP && component->rows.count)
        SQE_EACH_CHANGED_PAGE (number, &world->entities->alive, since)
            SQE_TRY(check_owners_in_page(world, component, number));
    return SQECS_OK;
}

static sqecs_status check_values(sqecs_world *world, const sqe_component *component, uint64_t since)
{
    if (component->plain || component->layout.field_count == 0)
        return SQECS_OK;
    SQE_EACH_CHANGED_ROW (index, &component->rows, since) {
        const void *row = sqe_table_row(&component->rows, (uint32_t)index);
        sqecs_entity entity =
            sqe_component_is_keyed(component) ? sqe_entity_at(world, (uint32_t)index) : 0;
        SQE_TRY(sqe_is_relation(component) ? sqe_relation_check_row(world, component, row)
                                           : sqe_row_check(world, component, entity, row));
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

static sqecs_status check_change_stamps(sqecs_world *world, const sqe_component *component,
                                        uint64_t since)
{
    bool valid = sqe_table_end(&component->removals) == component->removals.count;
    SQE_EACH_CHANGED_ROW (index, &component->stamps, since) {
        const sqe_change_stamp *stamp = sqe_table_row(&component->stamps, (uint32_t)index);
        valid = valid && sqe_index_of((sqecs_entity)stamp->entity) == index;
    }
    return valid ? SQECS_OK
                 : INCONSISTENT(world, "%s: the record of changes is malformed", component->name);
}

static sqecs_status check_rows(sqecs_world *world, sqe_component *component, uint64_t since)
{
    if (sqe_component_is_keyed(component))
        SQE_TRY(check_owners_are_alive(world, component, since));
    if (component->kind == SQECS_KIND_SINGLETON &&
        (component->rows.count != 1 || !sqe_table_has(&component->rows, 0)))
        return INCONSISTENT(world, "%s: a singleton has exactly one row", component->name);
    SQE_TRY(component->kind == SQECS_KIND_EVENT ? check_event_stamps(world, component)
                                                : check_change_stamps(world, component, since));
    if (component->grid)
        SQE_TRY(sqe_grid_check(world, component, since));
    SQE_TRY(check_values(world, component, since));
    return component->key ? sqe_relation_check_keys(world, component, since) : SQECS_OK;
}

static sqecs_status check_state(sqecs_world *world, uint64_t since)
{
    SQE_TRY(check_entities(world, since));
    for (uint32_t id = 0; id < world->catalog->end; id++)
        if (world->catalog->components[id])
            SQE_TRY(check_rows(world, world->catalog->components[id], since));
    return sqe_hierarchy_check(world, since);
}

static sqecs_status check_storage(sqecs_world *world, sqe_component *component)
{
    SQE_TRY(sqe_table_check(&component->rows, component->name, &world->error));
    SQE_TRY(sqe_table_check(&component->stamps, component->name, &world->error));
    if (component->spawner)
        SQE_TRY(check_spawner(world, component));
    for (uint32_t i = 0; i < component->index_count; i++)
        SQE_TRY(sqe_index_check(world, component, &component->indexes[i]));
    return component->key ? sqe_relation_check_order(world, component) : SQECS_OK;
}

sqecs_status sqe_world_check(sqecs_world *world)
{
    SQE_TRY(sqe_table_check(&world->entities->alive, "ecs_entities", &world->error));
    SQE_TRY(sqe_table_check(&world->entities->generations, "the generations", &world->error));
    SQE_TRY(check_state(world, SQE_FIRST_STAMP));
    SQE_TRY(check_spawner(world, NULL));
    for (uint32_t id = 0; id < world->catalog->end; id++)
        if (world->catalog->components[id])
            SQE_TRY(check_storage(world, world->catalog->components[id]));
    return SQECS_OK;
}

/* Fails as check_values would for a row that still refers to an entity that is gone. */
static sqecs_status check_not_referred_to(sqecs_world *world, sqecs_entity gone)
{
    SQE_EACH_REFERENCE (referrer, index, world) {
        uint32_t place = 0;
        if (sqe_index_find_any(referrer, index, sqe_integer((int64_t)gone), &place))
            return sqe_row_check(world, referrer,
                                 sqe_component_is_keyed(referrer) ? sqe_entity_at(world, place) : 0,
                                 sqe_table_row(&referrer->rows, place));
    }
    return SQECS_OK;
}

static sqecs_status check_entities_that_went(sqecs_world *world, const sqe_baseline *baseline,
                                             uint32_t number)
{
    const sqe_mask *were_alive = sqe_page_slots(sqe_version_page_at(&baseline->alive, number));
    sqe_mask gone = *were_alive;
    sqe_mask_subtract(&gone, sqe_table_mask(&world->entities->alive, number));
    sqe_mask replaced = sqe_page_differences(sqe_version_page_at(&baseline->generations, number),
                                             sqe_table_page(&world->entities->generations, number),
                                             sizeof(uint32_t));
    sqe_mask_intersect(&replaced, were_alive);
    sqe_mask_unite(&gone, &replaced);
    SQE_EACH_SLOT (slot, &gone)
        SQE_TRY(check_not_referred_to(
            world, sqe_former_entity_at(&baseline->generations, sqe_index_at(number, slot))));
    return SQECS_OK;
}

sqecs_status sqe_world_check_changes(sqecs_world *world, const sqe_baseline *baseline)
{
    SQE_TRY(check_state(world, baseline->stamp));
    SQE_EACH_PAGE_OF_CHANGED_IDS (number, world, baseline->stamp) {
        SQE_TRY(sqe_references_catch_up(world));
        SQE_TRY(check_entities_that_went(world, baseline, number));
    }
    return SQECS_OK;
}
