/* The hash of a world's state. The hashes of pages, fields, systems and phases are summed, so their
 * order doesn't matter. Diffs store these hashes, so no release may change the results. */
#include "base/hash.h"
#include "history/history.h"
#include "history/page_hash.h"
#include "history/relation_hash.h"
#include "history/schedule_codec.h"
#include "schedule/schedule.h"
#include "world/catalog.h"
#include "world/grid.h"
#include "world/references.h"

static uint64_t hash_section(const sqe_view_section *section)
{
    if (!sqe_section_has_state(section))
        return 0;
    uint64_t sum = 0;
    uint64_t name = sqe_hash_name(0, section->name);
    const sqe_component *component = section->component;
    const sqe_version *rows = &section->tables[SQE_ROLE_ROWS];
    if (sqe_is_relation(component))
        return component->transient || !sqe_version_count(rows)
                   ? 0
                   : sqe_hash_word(name, sqe_relation_hash(component, rows));
    /* Which cell an index stands for depends on the sizes of the axes. */
    for (size_t axis = 0; component && component->grid && axis < SQE_GRID_AXES; axis++)
        name = sqe_hash_word(name, component->grid->axes[axis].size);
    for (sqe_role role = 0; role < SQE_ROLES; role++)
        if (sqe_role_is_saved(component, role))
            sum += sqe_pages_hash(&section->tables[role], name, role);
    return sum;
}

static uint64_t hash_schedule(const sqe_version *systems, const sqe_version *phases)
{
    uint64_t sum = 0;
    for (sqe_row_walk walk = {.version = systems}; sqe_walk_next(&walk);) {
        const sqe_system *system = walk.row;
        if (!sqe_system_has_state(system))
            continue;
        uint64_t hash = sqe_hash_name(1, system->name->bytes);
        hash = sqe_hash_word(hash, (uint64_t)system->elapsed);
        hash = sqe_hash_word(hash, (uint64_t)system->waited);
        hash = sqe_hash_word(hash, (uint64_t)system->seen);
        if (system->events_from)
            hash = sqe_hash_word(hash, (uint64_t)system->events_from);
        sum += sqe_hash_word(hash, system->enabled);
    }
    for (sqe_row_walk walk = {.version = phases}; sqe_walk_next(&walk);) {
        const sqe_phase *phase = walk.row;
        if (phase->elapsed)
            sum += sqe_hash_word(sqe_hash_name(2, phase->name->bytes), (uint64_t)phase->elapsed);
    }
    return sum;
}

uint64_t sqe_view_hash(const sqecs_view *view)
{
    uint64_t sum = hash_schedule(&view->systems, &view->phases);
    for (size_t place = 0; place < view->section_count; place++)
        sum += hash_section(&view->sections[place]);
    return sum;
}

static sqecs_status hash_live_schedule(sqecs_world *world, uint64_t *hash)
{
    sqe_version systems = {0};
    sqe_version phases = {0};
    sqecs_status status = sqe_version_capture(&systems, &world->schedule->systems);
    if (status == SQECS_OK)
        status = sqe_version_capture(&phases, &world->schedule->phases);
    *hash = hash_schedule(&systems, &phases);
    sqe_version_release(&systems);
    sqe_version_release(&phases);
    return status;
}

static sqecs_status update_section_hash(sqecs_world *world, size_t place, sqe_section_hash *cached)
{
    sqe_section live = sqe_section_at(world, place);
    bool is_current = cached->stamp != 0;
    for (sqe_role role = 0; role < SQE_ROLES; role++)
        is_current &= !live.tables[role] || live.tables[role]->stamp < cached->stamp;
    if (is_current)
        return SQECS_OK;
    sqe_view_section section = {.name = live.name, .component = live.component};
    sqecs_status status = sqe_view_section_capture(&section, &live);
    if (status == SQECS_OK)
        *cached = (sqe_section_hash){hash_section(&section), sqe_store_now(&world->store)};
    for (sqe_role role = 0; role < SQE_ROLES; role++)
        sqe_version_release(&section.tables[role]);
    return status;
}

sqecs_status sqe_hash(sqecs_world *world, uint64_t *hash)
{
    SQE_TRY(sqe_references_settle(world));
    sqe_history *history = world->history;
    if (history->hashed_catalog_version != world->catalog->version)
        history->section_hashes.count = 0;
    history->hashed_catalog_version = world->catalog->version;
    uint64_t sum = 0;
    SQE_TRY(hash_live_schedule(world, &sum));
    for (size_t place = 0; place < sqe_section_count(world); place++) {
        if (place == history->section_hashes.count &&
            !SQE_PUSH(&world->memory, &history->section_hashes, (sqe_section_hash){0}))
            return SQECS_NOMEM;
        SQE_TRY(update_section_hash(world, place, &history->section_hashes.items[place]));
        sum += history->section_hashes.items[place].hash;
    }
    *hash = sum;
    return SQECS_OK;
}
