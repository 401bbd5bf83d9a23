/* Writing systems and phases as portable bytes. */
#include "base/text.h"
#include "history/schedule_format.h"
#include "schedule/schedule.h"

static const sqecs_field stored_phase_members[] = {
    SQECS_FIELD(sqe_phase, priority, SQECS_INT64),
    SQECS_FIELD(sqe_phase, interval, SQECS_FLOAT64),
    SQECS_FIELD(sqe_phase, elapsed, SQECS_INT64),
};

/* The members that change at every tick come first, so that their bit set fits one byte. */
static const sqecs_field stored_system_members[] = {
    SQECS_FIELD(sqe_system, seen, SQECS_INT64),
    SQECS_FIELD(sqe_system, elapsed, SQECS_INT64),
    SQECS_FIELD(sqe_system, waited, SQECS_INT64),
    SQECS_FIELD(sqe_system, enabled, SQECS_BOOL),
    SQECS_FIELD(sqe_system, sql, SQECS_TEXT),
    SQECS_FIELD(sqe_system, phase, SQECS_TEXT),
    SQECS_FIELD(sqe_system, priority, SQECS_INT64),
    SQECS_FIELD(sqe_system, interval, SQECS_FLOAT64),
    SQECS_FIELD(sqe_system, every, SQECS_INT64),
    SQECS_FIELD(sqe_system, include_disabled, SQECS_BOOL),
    SQECS_FIELD(sqe_system, events_from, SQECS_INT64),
};

const sqe_field_list sqe_stored_phase_fields = {stored_phase_members,
                                                SQE_COUNT_OF(stored_phase_members)};
const sqe_field_list sqe_stored_system_fields = {stored_system_members,
                                                 SQE_COUNT_OF(stored_system_members)};

/* Returns the index of the row of that name, trying `hint` first, or SQE_NO_INDEX. */
static uint64_t named_index(const sqe_version *version, uint32_t hint, const sqecs_blob *name)
{
    const void *likely = sqe_version_row(version, hint);
    if (likely && sqe_name_equals(sqe_name_of_row(likely)->bytes, name->bytes))
        return hint;
    for (sqe_row_walk walk = {.version = version}; sqe_walk_next(&walk);)
        if (sqe_name_equals(sqe_name_of_row(walk.row)->bytes, name->bytes))
            return walk.index;
    return SQE_NO_INDEX;
}

const void *sqe_named_row(const sqe_version *version, uint32_t hint, const sqecs_blob *name)
{
    uint64_t index = named_index(version, hint, name);
    return index == SQE_NO_INDEX ? NULL : sqe_version_row(version, (uint32_t)index);
}

/* Returns the set of members in which the rows differ, which is all of them if `old` is NULL. */
static uint64_t changed_members(sqe_field_list fields, const void *old, const void *row)
{
    uint64_t changed = 0;
    for (uint32_t i = 0; i < fields.count; i++)
        if (!old || !sqe_value_equals(sqe_field_read(&fields.items[i], old),
                                      sqe_field_read(&fields.items[i], row)))
            changed |= sqe_bit(i);
    return changed;
}

/* Writes a system or phase, with two sets of members. A reader that lacks the row takes all the
 * `given` members, and a reader that has it takes only the `changed` ones. */
static void write_put(sqe_writer *writer, sqe_schedule_record record, const void *row,
                      uint64_t changed, bool whole)
{
    sqe_field_list fields =
        record == SQE_PUT_PHASE ? sqe_stored_phase_fields : sqe_stored_system_fields;
    uint64_t given = whole ? sqe_required_members(fields) : changed;
    if (whole && record == SQE_PUT_SYSTEM && ((const sqe_system *)row)->events_from)
        given = sqe_all_members(fields);
    sqe_write_varint(writer, record);
    sqe_write_name(writer, sqe_name_of_row(row)->bytes);
    sqe_write_varint(writer, changed & given);
    sqe_write_varint(writer, given);
    for (; given; given &= given - 1)
        sqe_write_member(writer, &fields.items[sqe_lowest_bit(given)], row);
}

static void write_removals(sqe_writer *writer, sqe_schedule_record record, const sqe_version *base,
                           const sqe_version *now)
{
    for (sqe_row_walk walk = {.version = base}; sqe_walk_next(&walk);) {
        if (sqe_named_row(now, walk.index, sqe_name_of_row(walk.row)))
            continue;
        sqe_write_varint(writer, record);
        sqe_write_name(writer, sqe_name_of_row(walk.row)->bytes);
    }
}

/* Records changes to the order of creation, which breaks ties in priority. The first row that is
 * out of the old order, and every row after it, is moved to the end. */
static void write_moves(sqe_writer *writer, sqe_schedule_record record, const sqe_version *base,
                        const sqe_version *now)
{
    uint64_t previous = 0;
    bool moving = false;
    for (sqe_row_walk walk = {.version = now}; sqe_walk_next(&walk);) {
        uint64_t old = named_index(base, walk.index, sqe_name_of_row(walk.row));
        moving |= old < previous;
        previous = old;
        if (!moving)
            continue;
        sqe_write_varint(writer, record);
        sqe_write_name(writer, sqe_name_of_row(walk.row)->bytes);
    }
}

/* A system without state doesn't affect the hash, so a world with the right base hash may lack it.
 * Such a system is therefore written whole, and so is its phase. */
static void write_system_changes(sqe_writer *writer, const sqecs_view *base, const sqecs_view *now)
{
    for (sqe_row_walk walk = {.version = &now->systems}; sqe_walk_next(&walk);) {
        const sqe_system *system = walk.row;
        const sqe_system *old = sqe_named_row(&base->systems, walk.index, system->name);
        uint64_t changed = changed_members(sqe_stored_system_fields, old, system);
        if (!changed)
            continue;
        bool whole = !old || !sqe_system_has_state(old);
        if (whole || !sqe_blob_equals(old->phase, system->phase))
            write_put(writer, SQE_PUT_PHASE, sqe_named_row(&now->phases, 0, system->phase), 0,
                      true);
        write_put(writer, SQE_PUT_SYSTEM, system, changed, whole);
    }
}

void sqe_schedule_write_changes(sqe_writer *writer, const sqecs_view *base, const sqecs_view *now)
{
    for (sqe_row_walk walk = {.version = &now->phases}; sqe_walk_next(&walk);) {
        const void *old = sqe_named_row(&base->phases, walk.index, sqe_name_of_row(walk.row));
        uint64_t changed = changed_members(sqe_stored_phase_fields, old, walk.row);
        if (changed)
            write_put(writer, SQE_PUT_PHASE, walk.row, changed, true);
    }
    write_system_changes(writer, base, now);
    write_removals(writer, SQE_REMOVE_SYSTEM, &base->systems, &now->systems);
    write_removals(writer, SQE_REMOVE_PHASE, &base->phases, &now->phases);
    write_moves(writer, SQE_MOVE_SYSTEM, &base->systems, &now->systems);
    write_moves(writer, SQE_MOVE_PHASE, &base->phases, &now->phases);
    sqe_sql_views_write_changes(writer, &base->sql_views, &now->sql_views);
    sqe_write_varint(writer, SQE_SCHEDULE_END);
}

void sqe_schedule_write_all(sqe_writer *writer, const sqecs_world *world)
{
    const sqe_schedule *schedule = world->schedule;
    SQE_EACH_ROW (index, &schedule->phases)
        write_put(writer, SQE_PUT_PHASE, sqe_table_row(&schedule->phases, (uint32_t)index),
                  UINT64_MAX, true);
    SQE_EACH_ROW (index, &schedule->systems)
        write_put(writer, SQE_PUT_SYSTEM, sqe_system_at(world, (uint32_t)index), UINT64_MAX, true);
    sqe_write_varint(writer, SQE_SCHEDULE_END);
}
