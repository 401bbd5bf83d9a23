/* Merging a file's phases, systems and SQL views with the world's. The world's definitions win, and
 * the file supplies the timers. */
#include "base/hash.h"
#include "base/keymap.h"
#include "schedule/schedule.h"
#include "schedule/sql_views.h"
#include "snapshot/loading.h"
#include "views/views.h"
#include "world/counters.h"

/* The state of merging the phases or the systems. Order of creation breaks ties in the schedule, so
 * a row that the file adds is placed before the file's next row that the world also defines. The
 * world's own rows keep their order. */
typedef struct schedule_merge {
    sqecs_world *world;
    sqe_table *table;
    uint64_t first_added; /* the first added row that is not yet placed, or SQE_NO_INDEX */
    sqe_keymap listed;    /* the hashes of the names that the file lists */
} schedule_merge;

/* Moves a row whose definition comes from the file to the end of the table. */
static sqecs_status place_added(schedule_merge *merge, uint32_t index)
{
    if (index + (uint64_t)1 < sqe_table_end(merge->table))
        SQE_TRY(sqe_schedule_move_to_end(merge->world, merge->table, index, &index));
    merge->first_added = SQE_MIN(merge->first_added, index);
    return SQECS_OK;
}

/* Places a row that keeps the world's definition. If added rows are waiting to be placed, this row
 * and the world's later ones move behind them. */
static sqecs_status place_kept(schedule_merge *merge, uint64_t index)
{
    uint64_t end = merge->first_added;
    merge->first_added = SQE_NO_INDEX;
    for (; end != SQE_NO_INDEX && index < end; index = sqe_table_next(merge->table, index))
        SQE_TRY(sqe_schedule_move_to_end(merge->world, merge->table, (uint32_t)index, NULL));
    return SQECS_OK;
}

static sqecs_status note_listed(schedule_merge *merge, const sqecs_blob *name)
{
    if (!name)
        return SQE_REFUSE(merge->world, SQECS_CONSTRAINT, "a row has no name");
    uint64_t key = sqe_hash_name(0, name->bytes);
    if (sqe_keymap_get(&merge->listed, key))
        return SQE_REFUSE(merge->world, SQECS_CONSTRAINT, "%s is there twice", name->bytes);
    SQE_TRY(sqe_keymap_reserve(&merge->listed, &merge->world->memory));
    sqe_keymap_set(&merge->listed, key, 1);
    return SQECS_OK;
}

static bool is_listed(const schedule_merge *merge, const sqecs_blob *name)
{
    return sqe_keymap_get(&merge->listed, sqe_hash_name(0, name->bytes)) != 0;
}

/* Merges one phase. A predefined phase that the world has not changed does not count as the world's
 * own definition, so the file's replaces it. */
static sqecs_status take_phase(void *context, sqlite3_value **leading, void *row)
{
    (void)leading;
    schedule_merge *merge = context;
    sqecs_world *world = merge->world;
    const sqe_phase *saved = row;
    SQE_TRY(note_listed(merge, saved->name));
    uint64_t index = sqe_phase_find(world, saved->name->bytes);
    const sqe_phase *ours = index == SQE_NO_INDEX ? NULL : sqe_phase_at(world, (uint32_t)index);
    bool kept = ours && !sqe_phase_is_predefined(ours);
    sqe_phase phase = kept ? *ours : *saved;
    phase.elapsed = saved->elapsed;
    uint32_t stored = 0;
    SQE_TRY(sqe_phase_put(world, index, &phase, &stored));
    return kept ? place_kept(merge, stored) : place_added(merge, stored);
}

static sqe_system with_timers_of(sqe_system system, const sqe_system *timed)
{
    system.enabled = timed->enabled;
    sqe_system_copy_timers(&system, timed);
    return system;
}

/* Merges one system. A C system that has no callback, because only an earlier load named it, does
 * not count as the world's own definition. A system that the file defines is untrusted. */
static sqecs_status take_system(void *context, sqlite3_value **leading, void *row)
{
    (void)leading;
    schedule_merge *merge = context;
    sqecs_world *world = merge->world;
    const sqe_system *saved = row;
    SQE_TRY(note_listed(merge, saved->name));
    if (saved->waited > SQE_MAX_COUNT)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "system %s has waited too long",
                          saved->name->bytes);
    uint64_t index = sqe_system_find(world, saved->name->bytes);
    const sqe_system *ours = index == SQE_NO_INDEX ? NULL : sqe_system_at(world, (uint32_t)index);
    bool kept = ours && (ours->sql || ours->runner->program);
    sqe_system system = kept ? with_timers_of(*ours, saved) : *saved;
    uint32_t stored = 0;
    SQE_TRY(sqe_system_put(world, index, &system, &stored));
    return kept ? place_kept(merge, stored) : place_added(merge, stored);
}

static sqecs_status reset_unlisted_systems(const schedule_merge *systems)
{
    sqecs_world *world = systems->world;
    SQE_EACH_ROW (index, systems->table) {
        const sqe_system *ours = sqe_system_at(world, (uint32_t)index);
        sqe_system fresh = with_timers_of(*ours, &(sqe_system){.enabled = ours->enabled});
        if (!is_listed(systems, ours->name))
            SQE_TRY(sqe_system_put(world, index, &fresh, NULL));
    }
    return SQECS_OK;
}

/* Resets the timers of the phases that the file does not list. If the file has a table of phases, a
 * predefined phase that it omits was removed, so it is removed here too unless a system uses it. */
static sqecs_status reset_unlisted_phases(sqe_snapshot *snapshot, const schedule_merge *phases)
{
    bool complete = false;
    SQE_TRY(sqe_snapshot_has(snapshot, "ecs_saved_phases", &complete));
    SQE_EACH_ROW (index, phases->table) {
        sqe_phase fresh = *sqe_phase_at(phases->world, (uint32_t)index);
        fresh.elapsed = 0;
        if (is_listed(phases, fresh.name))
            continue;
        SQE_TRY(sqe_phase_put(phases->world, index, &fresh, NULL));
        if (complete && sqe_phase_is_predefined(&fresh))
            SQE_TRY(sqe_phase_remove_if_unused(phases->world, (uint32_t)index));
    }
    return SQECS_OK;
}

/* A view that only the file has stays pending until the tables that it may read exist in SQL. */
static sqecs_status take_sql_view(void *world, sqlite3_value **leading, void *row)
{
    (void)leading;
    const sqe_sql_view *saved = row;
    if (!saved->name || !saved->definition)
        return SQE_REFUSE((sqecs_world *)world, SQECS_CONSTRAINT,
                          "a row has no name or no definition");
    return sqe_sql_view_find(world, saved->name->bytes)
               ? SQECS_OK
               : sqe_sql_view_receive(world, saved->name, saved->definition);
}

static sqecs_status merge_sql_views(sqe_snapshot *snapshot)
{
    SQE_TRY(sqe_views_refresh(snapshot->world->host_context));
    return sqe_snapshot_read(snapshot,
                             &(sqe_table_query){"ecs_saved_views", .layout = &sqe_sql_view_layout,
                                                .take = take_sql_view, .context = snapshot->world});
}

static sqecs_status merge_schedule(sqe_snapshot *snapshot, schedule_merge *phases,
                                   schedule_merge *systems)
{
    sqe_layout system_layout = sqe_system_layout;
    system_layout.defaults = &(sqe_system){.enabled = true};
    SQE_TRY(sqe_snapshot_read(snapshot,
                              &(sqe_table_query){"ecs_saved_phases", .layout = &sqe_phase_layout,
                                                 .take = take_phase, .context = phases}));
    SQE_TRY(sqe_snapshot_read(snapshot,
                              &(sqe_table_query){"ecs_saved_systems", .layout = &system_layout,
                                                 .take = take_system, .context = systems}));
    SQE_TRY(merge_sql_views(snapshot));
    SQE_TRY(reset_unlisted_phases(snapshot, phases));
    return reset_unlisted_systems(systems);
}

sqecs_status sqe_loading_schedule(sqe_loading *loading)
{
    sqecs_world *world = loading->world;
    schedule_merge phases = {world, &world->schedule->phases, .first_added = SQE_NO_INDEX};
    schedule_merge systems = {world, &world->schedule->systems, .first_added = SQE_NO_INDEX};
    sqecs_status status = merge_schedule(&loading->snapshot, &phases, &systems);
    sqe_keymap_free(&phases.listed, &world->memory);
    sqe_keymap_free(&systems.listed, &world->memory);
    return status;
}
