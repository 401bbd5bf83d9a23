/* The public calls that run systems. */
#include "schedule/schedule.h"
#include "world/host.h"

typedef struct run_request {
    const char *name;
    double dt;
    int64_t count;
    int64_t *rows;
} run_request;

static sqecs_status tick_as_requested(sqecs_world *world, void *argument)
{
    const run_request *request = argument;
    return sqe_tick(world, request->dt, request->count);
}

static sqecs_status run_as_requested(sqecs_world *world, void *argument)
{
    const run_request *request = argument;
    return sqe_run(world, request->name, request->dt, request->rows);
}

/* SQL may write the host's tables, so it runs atomically through the host. C systems alone are
 * undone on failure only if a transaction is open. */
static sqecs_status run_with_undo_if_needed(sqecs_world *world, bool runs_sql, sqe_task task,
                                            run_request *request)
{
    if (runs_sql)
        return sqe_world_atomically(world, task, request);
    return sqe_journal_is_open(&world->store) ? sqe_world_attempt(world, task, request)
                                              : task(world, request);
}

static bool has_enabled_sql(const sqecs_world *world)
{
    SQE_EACH_ROW (index, &world->schedule->systems) {
        const sqe_system *system = sqe_system_at(world, (uint32_t)index);
        if (system->sql && system->enabled)
            return true;
    }
    return false;
}

sqecs_status sqecs_tick(sqecs_world *world, double dt, int64_t count)
{
    SQE_TRY(sqe_world_require_idle(world, "a tick"));
    SQE_TRY(sqe_world_join(world));
    return run_with_undo_if_needed(world, world->host && has_enabled_sql(world), tick_as_requested,
                                   &(run_request){.dt = dt, .count = count});
}

sqecs_status sqecs_run(sqecs_world *world, const char *name, double dt, int64_t *rows)
{
    uint32_t index = 0;
    SQE_TRY(sqe_world_require_idle(world, "running a system"));
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(sqe_system_require(world, name, &index));
    return run_with_undo_if_needed(world, sqe_system_at(world, index)->sql, run_as_requested,
                                   &(run_request){.name = name, .dt = dt, .rows = rows});
}
