/* The public calls that list and describe systems and phases. */
#include "base/descriptor.h"
#include "schedule/schedule.h"

static const char *name_after(const sqe_table *table, const char *previous)
{
    uint64_t index = sqe_table_next(table, previous ? sqe_schedule_find(table, previous) + 1 : 0);
    if (index >= SQE_NO_INDEX)
        return NULL;
    return sqe_name_of_row(sqe_table_row(table, (uint32_t)index))->bytes;
}

const char *sqecs_system_next(const sqecs_world *world, const char *previous)
{
    return name_after(&world->schedule->systems, previous);
}

const char *sqecs_phase_next(const sqecs_world *world, const char *previous)
{
    return name_after(&world->schedule->phases, previous);
}

static sqecs_status require_descriptor(sqecs_world *world, const void *desc)
{
    SQE_TRY(sqe_world_require_not_guest(world));
    return desc ? SQECS_OK : SQE_REFUSE(world, SQECS_INVALID, "the descriptor to fill is NULL");
}

sqecs_status sqecs_system_describe(sqecs_world *world, const char *name, sqecs_system_desc *desc)
{
    uint32_t index = 0;
    SQE_TRY(require_descriptor(world, desc));
    SQE_TRY(sqe_system_require(world, name, &index));
    const sqe_system *system = sqe_system_at(world, index);
    sqecs_system_desc filled = {.name = sqe_blob_data(system->name),
                                .sql = sqe_blob_data(system->sql),
                                .phase = sqe_blob_data(system->phase),
                                .priority = system->priority,
                                .interval = system->interval,
                                .every = system->every,
                                .disabled = !system->enabled,
                                .include_disabled = system->include_disabled};
    SQE_WRITE_DESCRIPTOR(sqecs_system_desc, parallel, desc, &filled);
    return SQECS_OK;
}

sqecs_status sqecs_phase_describe(sqecs_world *world, const char *name, sqecs_phase_desc *desc)
{
    uint32_t index = 0;
    SQE_TRY(require_descriptor(world, desc));
    SQE_TRY(sqe_phase_require(world, name, &index));
    const sqe_phase *phase = sqe_phase_at(world, index);
    sqecs_phase_desc filled = {.name = sqe_blob_data(phase->name),
                               .priority = phase->priority,
                               .interval = phase->interval};
    SQE_WRITE_DESCRIPTOR(sqecs_phase_desc, interval, desc, &filled);
    return SQECS_OK;
}

sqecs_status sqecs_system_statistics(sqecs_world *world, const char *name,
                                     sqecs_system_stats *stats)
{
    SQE_TRY(sqe_world_require_not_guest(world));
    uint32_t index = 0;
    SQE_TRY(sqe_system_require(world, name, &index));
    if (!stats)
        return SQE_REFUSE(world, SQECS_INVALID, "the statistics to fill are NULL");
    const sqe_runner *runner = sqe_system_at(world, index)->runner;
    sqecs_system_stats filled = {
        .runs = runner->runs, .rows = runner->rows, .seconds = runner->seconds};
    SQE_TRY(sqe_system_engine(world, index, &filled.engine));
    SQE_WRITE_DESCRIPTOR(sqecs_system_stats, seconds, stats, &filled);
    return SQECS_OK;
}
