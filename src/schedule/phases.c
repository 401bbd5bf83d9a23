/* The table of phases. */
#include "base/text.h"
#include "schedule/schedule.h"

static const sqecs_field phase_fields[] = {
    SQECS_FIELD(sqe_phase, name, SQECS_TEXT),
    SQECS_FIELD(sqe_phase, priority, SQECS_INT64),
    SQECS_FIELD(sqe_phase, interval, SQECS_FLOAT64),
    SQECS_FIELD(sqe_phase, elapsed, SQECS_INT64),
};

const sqe_layout sqe_phase_layout = SQE_LAYOUT(sqe_phase, phase_fields, 1);

uint64_t sqe_phase_find(const sqecs_world *world, const char *name)
{
    return sqe_schedule_find(&world->schedule->phases, name);
}

/* Returns the first system at or after `index` that is in the phase, or SQE_NO_INDEX. */
static uint64_t next_system_in_phase(const sqecs_world *world, uint32_t phase, uint64_t index)
{
    const char *name = sqe_phase_at(world, phase)->name->bytes;
    for (; (index = sqe_table_next(&world->schedule->systems, index)) < SQE_NO_INDEX; index++)
        if (sqe_name_equals(sqe_system_at(world, (uint32_t)index)->phase->bytes, name))
            break;
    return index;
}

typedef struct phase_change {
    uint32_t index;
    sqe_phase phase;
} phase_change;

static sqecs_status replace_phase(sqecs_world *world, void *argument)
{
    const phase_change *change = argument;
    for (uint64_t index = next_system_in_phase(world, change->index, 0); index < SQE_NO_INDEX;
         index = next_system_in_phase(world, change->index, index + 1)) {
        sqe_system member = *sqe_system_at(world, (uint32_t)index);
        member.phase = change->phase.name;
        SQE_TRY(sqe_table_put(&world->schedule->systems, (uint32_t)index, &member));
    }
    return sqe_table_put(&world->schedule->phases, change->index, &change->phase);
}

sqecs_status sqe_phase_put(sqecs_world *world, uint64_t index, const sqe_phase *phase,
                           uint32_t *stored)
{
    sqe_schedule *schedule = world->schedule;
    SQE_TRY(sqe_schedule_check_name(world, &schedule->phases, index, phase->name, "phase"));
    sqecs_status status = sqe_schedule_check_timer(world, phase->interval, phase->elapsed);
    if (status != SQECS_OK)
        return SQE_EXPLAIN(world, status, "phase %s", phase->name->bytes);

    schedule->order_stamp = 0;
    phase_change change = {(uint32_t)index, *phase};
    if (index == SQE_NO_INDEX)
        return sqe_table_append(&schedule->phases, &change.phase, stored);
    if (stored)
        *stored = change.index;
    if (!sqe_phase_at(world, change.index))
        return sqe_table_put(&schedule->phases, change.index, &change.phase);
    return sqe_world_attempt(world, replace_phase, &change);
}

sqecs_status sqe_phase_require(sqecs_world *world, const char *name, uint32_t *index)
{
    uint64_t found = sqe_phase_find(world, name);
    if (found == SQE_NO_INDEX)
        return SQE_REFUSE(world, SQECS_NOT_FOUND, "no such phase: %s", name ? name : "NULL");
    *index = (uint32_t)found;
    return SQECS_OK;
}

sqecs_status sqe_phase_remove_if_unused(sqecs_world *world, uint32_t index)
{
    return next_system_in_phase(world, index, 0) == SQE_NO_INDEX ? sqe_phase_remove(world, index)
                                                                 : SQECS_OK;
}

sqecs_status sqe_phase_remove(sqecs_world *world, uint32_t index)
{
    if (!sqe_phase_at(world, index))
        return SQECS_OK;
    uint64_t member = next_system_in_phase(world, index, 0);
    if (member != SQE_NO_INDEX)
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "phase %s has the system %s: move or delete that first",
                          sqe_phase_at(world, index)->name->bytes,
                          sqe_system_at(world, (uint32_t)member)->name->bytes);
    world->schedule->order_stamp = 0;
    return sqe_table_erase(&world->schedule->phases, index);
}
