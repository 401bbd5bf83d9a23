/* Returning to a checkpoint's state, while keeping the present definitions. */
#include "history/carry_over.h"
#include "history/history.h"
#include "history/schedule_codec.h"
#include "schedule/schedule.h"
#include "world/check.h"
#include "world/convert.h"
#include "world/derived.h"
#include "world/entity.h"
#include "world/observers.h"

/* Only a page written since the view was captured can differ from it, unless pruning has dropped
 * the stamps of some. */
static sqecs_status restore_pages(const sqe_version *version, uint64_t since)
{
    sqe_table *table = version->table;
    if (table->pruned_stamp >= since)
        return sqe_version_restore(version);
    SQE_EACH_CHANGED_PAGE (number, table, since)
        SQE_TRY(sqe_table_install(table, number, (sqe_page *)sqe_version_page_at(version, number)));
    return SQECS_OK;
}

static sqecs_status put_converted_rows(const sqe_conversion *conversion, const sqe_version *old)
{
    sqe_table *rows = &conversion->component->rows;
    bool keyed = sqe_component_is_keyed(conversion->component);
    for (sqe_row_walk walk = {.version = old}; sqe_walk_next(&walk);) {
        SQE_TRY(sqe_row_convert(conversion, walk.row,
                                keyed ? sqe_entity_at(conversion->world, walk.index) : 0));
        SQE_TRY(sqe_table_put(rows, walk.index, conversion->row));
        sqe_table_note_bulk(rows, sqe_table_entry(rows, sqe_page_of(walk.index)));
    }
    return SQECS_OK;
}

/* Fills a table by converting the rows of the dropped table that had its name. */
static sqecs_status convert_section(sqecs_world *world, const sqe_section *live,
                                    const sqe_view_section *old)
{
    const sqe_version *rows = &old->tables[SQE_ROLE_ROWS];
    sqe_conversion conversion = {world, live->component, .source_layout = &old->component->layout};
    sqecs_status status = sqe_conversion_begin(&conversion);
    if (status == SQECS_OK)
        status = sqe_component_is_freestanding(old->component)
                     ? sqe_carry_rows_over(&conversion, old->component, rows, true)
                     : put_converted_rows(&conversion, rows);
    sqe_conversion_end(&conversion);
    SQE_TRY(status);
    for (sqe_role role = SQE_ROLE_STAMPS; role < SQE_ROLES; role++)
        for (sqe_row_walk walk = {.version = &old->tables[role]};
             live->tables[role] && sqe_walk_next(&walk);)
            SQE_TRY(sqe_table_put(live->tables[role], walk.index, walk.row));
    return SQECS_OK;
}

static sqecs_status restore_section(sqecs_world *world, const sqecs_view *view, size_t place,
                                    bool *converted)
{
    sqe_section live = sqe_section_at(world, place);
    if (!live.name)
        return SQECS_OK;
    bool same = !live.component || sqe_view_section_of(view, live.component);
    for (sqe_role role = 0; role < SQE_ROLES; role++)
        if (live.tables[role])
            SQE_TRY(same ? restore_pages(&view->sections[place].tables[role], view->stamp)
                         : sqe_section_reset(&live, role));
    const sqe_view_section *old = same ? NULL : sqe_view_section_named(view, live.name);
    if (!old || !old->component->dropped || old->component->kind != live.component->kind)
        return SQECS_OK;
    *converted = true;
    return convert_section(world, &live, old);
}

/* A system that was defined after the checkpoint gets the timers of one that never ran. */
static sqecs_status restore_system(sqecs_world *world, const sqecs_view *view, uint32_t index)
{
    sqe_system system = *sqe_system_at(world, index);
    const sqe_system *old = sqe_named_row(&view->systems, index, system.name);
    const sqe_system fresh = {.enabled = system.enabled};
    old = old ? old : &fresh;
    sqe_system_copy_timers(&system, old);
    system.enabled = old->enabled;
    if (sqe_row_equals(&sqe_system_layout, &system, sqe_system_at(world, index)))
        return SQECS_OK;
    return sqe_system_put(world, index, &system, NULL);
}

static sqecs_status restore_phase(sqecs_world *world, const sqecs_view *view, uint32_t index)
{
    sqe_phase phase = *sqe_phase_at(world, index);
    const sqe_phase *old = sqe_named_row(&view->phases, index, phase.name);
    int64_t elapsed = old ? old->elapsed : 0;
    if (phase.elapsed == elapsed)
        return SQECS_OK;
    phase.elapsed = elapsed;
    return sqe_phase_put(world, index, &phase, NULL);
}

static sqecs_status restore_view(sqecs_world *world, void *argument)
{
    const sqecs_view *view = argument;
    uint64_t since = sqe_store_now(&world->store);
    bool converted = false;
    for (size_t place = 0; place < sqe_section_count(world); place++)
        SQE_TRY(restore_section(world, view, place, &converted));
    SQE_EACH_ROW (index, &world->schedule->phases)
        SQE_TRY(restore_phase(world, view, (uint32_t)index));
    SQE_EACH_ROW (index, &world->schedule->systems)
        SQE_TRY(restore_system(world, view, (uint32_t)index));
    SQE_TRY(sqe_rebuild_derived_since(world, since));
    return converted ? sqe_world_check(world) : SQECS_OK;
}

sqecs_status sqe_rewind(sqecs_world *world, const char *name)
{
    sqecs_view *view = NULL;
    SQE_TRY(sqe_world_require_idle(world, "a rewind"));
    SQE_TRY(sqe_checkpoint_open(world, name, &view));
    sqecs_status status = sqe_run_then_notify(world, restore_view, view);
    sqe_view_release(view);
    return status == SQECS_OK ? status : SQE_EXPLAIN(world, status, "cannot rewind to %s", name);
}
