/* What systems and phases share: their tables, their names, and the order of a tick. */
#include "schedule/schedule.h"

#include "base/number.h"
#include "base/text.h"
#include "schedule/sql_views.h"
#include "world/counters.h"

#include <stdlib.h>

static const struct {
    const char *name;
    int64_t priority;
} predefined_phases[] = {{"input", 100}, {SQE_DEFAULT_PHASE, 200}, {"render", 300}};

bool sqe_phase_is_predefined(const sqe_phase *phase)
{
    for (size_t i = 0; i < SQE_COUNT_OF(predefined_phases); i++)
        if (sqe_name_equals(phase->name->bytes, predefined_phases[i].name))
            return phase->priority == predefined_phases[i].priority && phase->interval == 0;
    return false;
}

bool sqe_phase_name_is_predefined(const char *name)
{
    for (size_t i = 0; i < SQE_COUNT_OF(predefined_phases); i++)
        if (sqe_name_equals(name, predefined_phases[i].name))
            return true;
    return false;
}

static sqecs_status add_predefined_phase(sqecs_world *world, const char *name, int64_t priority)
{
    sqe_phase phase = {.priority = priority};
    SQE_TRY(sqe_blob_from_text(&world->memory, name, &phase.name));
    sqecs_status status = sqe_table_append(&world->schedule->phases, &phase, NULL);
    sqe_blob_release(phase.name);
    return status;
}

sqecs_status sqe_schedule_init(sqecs_world *world)
{
    sqe_schedule *schedule = world->schedule;
    sqe_table_init(&schedule->systems, &world->store, &sqe_system_layout, SQE_JOURNALLED);
    sqe_table_init(&schedule->phases, &world->store, &sqe_phase_layout, SQE_JOURNALLED);
    sqe_table_init(&schedule->sql_views, &world->store, &sqe_sql_view_layout, SQE_JOURNALLED);
    for (size_t i = 0; i < SQE_COUNT_OF(predefined_phases); i++)
        SQE_TRY(
            add_predefined_phase(world, predefined_phases[i].name, predefined_phases[i].priority));
    return SQECS_OK;
}

void sqe_schedule_free(sqecs_world *world)
{
    sqe_schedule *schedule = world->schedule;
    SQE_EACH_ROW (index, &schedule->systems)
        sqe_runner_release(world, sqe_system_at(world, (uint32_t)index)->runner);
    sqe_table_free(&schedule->systems);
    sqe_table_free(&schedule->phases);
    sqe_table_free(&schedule->sql_views);
    sqe_free(&world->memory, schedule->order.items);
}

uint64_t sqe_schedule_find(const sqe_table *table, const char *name)
{
    if (!name)
        return SQE_NO_INDEX;
    SQE_EACH_ROW (index, table)
        if (sqe_name_equals(sqe_name_of_row(sqe_table_row(table, (uint32_t)index))->bytes, name))
            return index;
    return SQE_NO_INDEX;
}

sqecs_status sqe_schedule_move_to_end(sqecs_world *world, sqe_table *table, uint32_t index,
                                      uint32_t *moved)
{
    world->schedule->order_stamp = 0;
    SQE_TRY(sqe_table_append(table, sqe_table_row(table, index), moved));
    return sqe_table_erase(table, index);
}

sqecs_status sqe_schedule_check_name(sqecs_world *world, const sqe_table *table, uint64_t index,
                                     const sqecs_blob *name, const char *what)
{
    if (!name || name->size == 0 || strlen(name->bytes) != name->size)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "a %s needs a name, with no NUL in it", what);
    uint64_t found = sqe_schedule_find(table, name->bytes);
    if (found != SQE_NO_INDEX && found != index)
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "UNIQUE constraint failed: ecs_%ss.name: there is a %s %s already", what,
                          what, name->bytes);
    if (index == SQE_NO_INDEX && table->count >= SQECS_MAX_SYSTEMS)
        return SQE_REFUSE(world, SQECS_LIMIT, "a world has at most %d %ss", SQECS_MAX_SYSTEMS,
                          what);
    return SQECS_OK;
}

sqecs_status sqe_time_units(sqecs_world *world, const char *what, double seconds, int64_t *units)
{
    if (!(seconds >= 0 && seconds < sqe_seconds(SQE_MAX_TIME_UNITS)))
        return SQE_REFUSE(world, SQECS_INVALID,
                          "%s must be a number of seconds from 0 to a century, not %s", what,
                          sqe_numeral_of_double(seconds).text);
    *units = sqe_round_to_units(seconds);
    return SQECS_OK;
}

sqecs_status sqe_schedule_check_timer(sqecs_world *world, double interval, int64_t elapsed)
{
    int64_t units = 0;
    if (sqe_time_units(world, "interval", interval, &units) != SQECS_OK)
        return SQECS_CONSTRAINT;
    if (interval > 0 && units == 0)
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "interval %s is below the unit of time, which is 1/%d of a second",
                          sqe_numeral_of_double(interval).text, SQE_TIME_UNITS_PER_SECOND);
    if (elapsed < 0 || elapsed > SQE_MAX_TIME_UNITS)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "the elapsed time is out of range");
    return SQECS_OK;
}

static int compare_turns(const void *a, const void *b)
{
    const sqe_turn *left = a;
    const sqe_turn *right = b;
    if (left->phase_priority != right->phase_priority)
        return left->phase_priority < right->phase_priority ? -1 : 1;
    if (left->phase != right->phase)
        return left->phase < right->phase ? -1 : 1;
    if (left->priority != right->priority)
        return left->priority < right->priority ? -1 : 1;
    return (left->system > right->system) - (left->system < right->system);
}

static sqecs_status add_turn(sqecs_world *world, uint32_t index)
{
    const sqe_system *system = sqe_system_at(world, index);
    uint64_t phase = sqe_phase_find(world, sqe_blob_data(system->phase));
    if (phase == SQE_NO_INDEX)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "system %s has no phase", system->name->bytes);
    sqe_turn turn = {.phase_priority = sqe_phase_at(world, (uint32_t)phase)->priority,
                     .phase = (uint32_t)phase,
                     .priority = system->priority,
                     .system = index,
                     .runner = system->runner->serial};
    return SQE_PUSH(&world->memory, &world->schedule->order, turn) ? SQECS_OK : SQECS_NOMEM;
}

sqecs_status sqe_schedule_sort(sqecs_world *world)
{
    sqe_schedule *schedule = world->schedule;
    if (schedule->systems.bulk_stamp < schedule->order_stamp &&
        schedule->phases.bulk_stamp < schedule->order_stamp)
        return SQECS_OK;
    schedule->order_stamp = 0;
    schedule->order.count = 0;
    SQE_EACH_ROW (index, &schedule->systems)
        SQE_TRY(add_turn(world, (uint32_t)index));
    if (schedule->order.count)
        qsort(schedule->order.items, schedule->order.count, sizeof(sqe_turn), compare_turns);
    schedule->order_stamp = sqe_store_now(&world->store);
    return SQECS_OK;
}

sqecs_status sqe_schedule_check(sqecs_world *world)
{
    const sqe_schedule *schedule = world->schedule;
    SQE_EACH_ROW (index, &schedule->phases) {
        const sqe_phase *phase = sqe_phase_at(world, (uint32_t)index);
        SQE_TRY(sqe_schedule_check_name(world, &schedule->phases, index, phase->name, "phase"));
        SQE_TRY(sqe_schedule_check_timer(world, phase->interval, phase->elapsed));
    }
    SQE_EACH_ROW (index, &schedule->systems) {
        const sqe_system *system = sqe_system_at(world, (uint32_t)index);
        SQE_TRY(sqe_schedule_check_name(world, &schedule->systems, index, system->name, "system"));
        SQE_TRY(sqe_schedule_check_timer(world, system->interval, system->elapsed));
        if (sqe_phase_find(world, sqe_blob_data(system->phase)) == SQE_NO_INDEX ||
            !system->runner || system->seen < 0 || system->seen > sqe_counters_of(world)->run)
            return SQE_REFUSE(world, SQECS_CONSTRAINT,
                              "system %s has no phase, or has seen a run that is yet to come",
                              system->name->bytes);
    }
    return SQECS_OK;
}
