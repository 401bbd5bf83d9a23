/* Reading the systems and phases that schedule_write.c wrote. */
#include "base/keymap.h"
#include "base/text.h"
#include "history/schedule_format.h"
#include "schedule/schedule.h"

/* The state of reading either the systems or the phases. */
typedef struct schedule_table_reader {
    const char *what;
    sqe_table *table;
    sqe_field_list fields;
    uint64_t (*find)(const sqecs_world *world, const char *name);
    sqecs_status (*put)(sqecs_world *world, uint64_t index, void *row, uint32_t *stored);
    bool complete;     /* the stream lists every row, in order of creation */
    uint64_t end;      /* one past the index of the row that was listed last */
    sqe_keymap listed; /* the set of indices of the rows listed so far */
} schedule_table_reader;

static sqecs_status put_read_phase(sqecs_world *world, uint64_t index, void *row, uint32_t *stored)
{
    return sqe_phase_put(world, index, row, stored);
}

static sqecs_status put_read_system(sqecs_world *world, uint64_t index, void *row, uint32_t *stored)
{
    sqe_system *system = row;
    const sqe_system *old = index == SQE_NO_INDEX ? NULL : sqe_system_at(world, (uint32_t)index);
    system->trusted = old && old->trusted && sqe_blob_equals(old->sql, system->sql);
    system->seen_stamp = 0;
    return sqe_system_put(world, index, system, stored);
}

/* Notes that a row was listed, and moves it to the end if it precedes one listed earlier. */
static sqecs_status keep_in_order(sqecs_world *world, schedule_table_reader *list, uint32_t index)
{
    if (index < list->end)
        SQE_TRY(sqe_schedule_move_to_end(world, list->table, index, &index));
    list->end = (uint64_t)index + 1;
    SQE_TRY(sqe_keymap_reserve(&list->listed, &world->memory));
    sqe_keymap_set(&list->listed, index, 1);
    return SQECS_OK;
}

/* Reads a record's members into `row`, and stores the row. An existing row takes only the members
 * that are marked as changed; the others are read into `discarded`. */
static sqecs_status read_members(sqe_reader *reader, sqecs_world *world,
                                 schedule_table_reader *list, const char *name, uint64_t index,
                                 void *row, void *discarded)
{
    uint64_t all = sqe_all_members(list->fields);
    uint64_t required = sqe_required_members(list->fields);
    uint64_t changed = sqe_read_varint(reader, all);
    uint64_t given = sqe_read_varint(reader, all);
    uint64_t wanted = index == SQE_NO_INDEX ? given : changed;
    for (uint32_t i = 0; i < list->fields.count; i++)
        if (given & sqe_bit(i))
            SQE_TRY(sqe_read_member(reader, &world->memory, &list->fields.items[i],
                                    wanted & sqe_bit(i) ? row : discarded));
    SQE_TRY(sqe_reader_status(reader, &world->error));
    if (index == SQE_NO_INDEX && (required & ~given))
        return SQE_REFUSE(world, SQECS_NOT_FOUND, "no such %s: %s", list->what, name);
    const sqecs_field name_member = {"name", SQECS_TEXT, 0, sizeof(void *), 0};
    if (!(required & ~wanted))
        SQE_TRY(sqe_field_write(&world->memory, &name_member, row, sqe_text(name)));
    uint32_t stored = 0;
    SQE_TRY(list->put(world, index, row, &stored));
    return list->complete ? keep_in_order(world, list, stored) : SQECS_OK;
}

static sqecs_status read_put(sqe_reader *reader, sqecs_world *world, schedule_table_reader *list,
                             const char *name)
{
    const sqe_layout *layout = list->table->layout;
    uint64_t index = list->find(world, name);
    const void *old = index == SQE_NO_INDEX ? NULL : sqe_table_row(list->table, (uint32_t)index);
    void *row = sqe_row_duplicate(&world->memory, layout, old);
    void *discarded = row ? sqe_row_duplicate(&world->memory, layout, NULL) : NULL;
    if (row && list->complete && list->table == &world->schedule->systems)
        ((sqe_system *)row)->events_from = 0;
    sqecs_status status =
        discarded ? read_members(reader, world, list, name, index, row, discarded) : SQECS_NOMEM;
    sqe_row_free(&world->memory, layout, row);
    sqe_row_free(&world->memory, layout, discarded);
    return status;
}

static sqecs_status read_records(sqe_reader *reader, sqecs_world *world,
                                 schedule_table_reader *phases, schedule_table_reader *systems)
{
    uint64_t last = systems->complete ? SQE_REMOVE_PHASE : SQE_SET_VIEW;
    for (uint64_t record; (record = sqe_read_varint(reader, last));) {
        if (record == SQE_SET_VIEW) {
            SQE_TRY(sqe_sql_view_read(reader, world));
            continue;
        }
        bool of_phase =
            record == SQE_PUT_PHASE || record == SQE_REMOVE_PHASE || record == SQE_MOVE_PHASE;
        schedule_table_reader *list = of_phase ? phases : systems;
        const char *name = sqe_read_name(reader);
        uint64_t index = list->find(world, name);
        if (record == SQE_PUT_PHASE || record == SQE_PUT_SYSTEM)
            SQE_TRY(read_put(reader, world, list, name));
        else if (index != SQE_NO_INDEX && record >= SQE_MOVE_SYSTEM)
            SQE_TRY(sqe_schedule_move_to_end(world, list->table, (uint32_t)index, NULL));
        else if (index != SQE_NO_INDEX)
            SQE_TRY(of_phase ? sqe_phase_remove_if_unused(world, (uint32_t)index)
                             : sqe_system_remove(world, (uint32_t)index));
    }
    return sqe_reader_status(reader, &world->error);
}

static sqecs_status remove_unlisted(sqecs_world *world, const schedule_table_reader *phases,
                                    const schedule_table_reader *systems)
{
    SQE_EACH_ROW (index, systems->table) {
        sqe_system system = *sqe_system_at(world, (uint32_t)index);
        bool listed = sqe_keymap_get(&systems->listed, index);
        if (listed && !sqe_keymap_get(&phases->listed, sqe_phase_find(world, system.phase->bytes)))
            return SQE_REFUSE(world, SQECS_CONSTRAINT, "system %s: no such phase: %s",
                              system.name->bytes, system.phase->bytes);
        if (listed)
            continue;
        sqe_system_copy_timers(&system, NULL);
        bool has_callback = !system.sql && system.runner->program;
        SQE_TRY(has_callback ? put_read_system(world, index, &system, NULL)
                             : sqe_system_remove(world, (uint32_t)index));
    }
    SQE_EACH_ROW (index, phases->table)
        if (!sqe_keymap_get(&phases->listed, index))
            SQE_TRY(sqe_phase_remove_if_unused(world, (uint32_t)index));
    return SQECS_OK;
}

static sqecs_status read_schedule(sqe_reader *reader, sqecs_world *world, bool complete)
{
    schedule_table_reader phases = {.what = "phase",
                                    .table = &world->schedule->phases,
                                    .fields = sqe_stored_phase_fields,
                                    .find = sqe_phase_find,
                                    .put = put_read_phase,
                                    .complete = complete};
    schedule_table_reader systems = {.what = "system",
                                     .table = &world->schedule->systems,
                                     .fields = sqe_stored_system_fields,
                                     .find = sqe_system_find,
                                     .put = put_read_system,
                                     .complete = complete};
    sqecs_status status = read_records(reader, world, &phases, &systems);
    if (status == SQECS_OK && complete)
        status = remove_unlisted(world, &phases, &systems);
    sqe_keymap_free(&phases.listed, &world->memory);
    sqe_keymap_free(&systems.listed, &world->memory);
    return status;
}

sqecs_status sqe_schedule_read_changes(sqe_reader *reader, sqecs_world *world)
{
    return read_schedule(reader, world, false);
}

sqecs_status sqe_schedule_read_all(sqe_reader *reader, sqecs_world *world)
{
    return read_schedule(reader, world, true);
}
