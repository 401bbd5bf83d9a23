/* The public calls on systems and phases. */
#include "base/descriptor.h"
#include "schedule/schedule.h"

typedef struct system_definition {
    const sqecs_system_desc *desc;
    sqe_system system;
    sqe_program *program; /* until a runner takes it */
} system_definition;

static sqecs_status read_c_system(sqecs_world *world, system_definition *definition)
{
    const sqecs_system_desc *desc = definition->desc;
    sqecs_query_desc query = {
        .callback = desc->callback, .context = desc->context, .parallel = desc->parallel};
    memcpy(query.terms, desc->terms, sizeof query.terms);
    return sqe_c_program_create(world, &query, &definition->program);
}

static sqecs_status read_system(sqecs_world *world, system_definition *definition)
{
    const sqecs_system_desc *desc = definition->desc;
    sqe_system *system = &definition->system;
    *system = (sqe_system){.priority = desc->priority,
                           .interval = desc->interval,
                           .every = desc->every,
                           .enabled = !desc->disabled,
                           .include_disabled = desc->include_disabled,
                           .trusted = true};
    SQE_TRY(sqe_blob_from_text(&world->memory, desc->name, &system->name));
    SQE_TRY(sqe_blob_from_text(&world->memory, desc->sql, &system->sql));
    SQE_TRY(sqe_blob_from_text(&world->memory, desc->phase, &system->phase));
    if (!desc->sql == !desc->callback || (desc->sql && desc->terms[0].component))
        return SQE_REFUSE(world, SQECS_INVALID, "give either a callback with its terms, or sql");
    return desc->sql ? SQECS_OK : read_c_system(world, definition);
}

/* The index of the C system of that name which a load left without code, or SQE_NO_INDEX. The
 * system takes over its state. */
static uint64_t adopt_placeholder(const sqecs_world *world, sqe_system *system)
{
    uint64_t index = sqe_system_find(world, sqecs_blob_data(system->name));
    const sqe_system *saved = index == SQE_NO_INDEX ? NULL : sqe_system_at(world, (uint32_t)index);
    if (!saved || saved->sql || saved->runner->program)
        return SQE_NO_INDEX;
    system->enabled = saved->enabled;
    system->elapsed = saved->elapsed;
    system->waited = saved->waited;
    system->seen = saved->seen;
    return index;
}

static sqecs_status store_definition(sqecs_world *world, void *argument)
{
    system_definition *definition = argument;
    uint32_t index = 0;
    uint64_t place = adopt_placeholder(world, &definition->system);
    SQE_TRY(sqe_system_put(world, place, &definition->system, &index));
    sqe_program *program = definition->program;
    definition->program = NULL;
    return program ? sqe_system_set_program(world, index, program)
                   : sqe_system_prepare(world, index);
}

sqecs_status sqecs_system_define(sqecs_world *world, const sqecs_system_desc *desc)
{
    sqecs_system_desc given;
    SQE_READ_DESCRIPTOR(sqecs_system_desc, parallel, &given, desc);
    SQE_TRY(sqe_world_join(world));
    system_definition definition = {.desc = &given};
    sqecs_status status = read_system(world, &definition);
    if (status == SQECS_OK)
        status = sqe_world_attempt(world, store_definition, &definition);
    else if (given.name)
        status = SQE_EXPLAIN(world, status, "system %s", given.name);
    if (definition.program)
        definition.program->destroy(world, definition.program);
    sqe_rows_release(&sqe_system_layout, &definition.system, 1);
    return status;
}

sqecs_status sqecs_system_enable(sqecs_world *world, const char *name, bool enabled)
{
    uint32_t index = 0;
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(sqe_system_require(world, name, &index));
    sqe_system *system = sqe_table_edit(&world->schedule->systems, index);
    if (!system)
        return SQECS_NOMEM;
    system->enabled = enabled;
    return SQECS_OK;
}

sqecs_status sqecs_system_remove(sqecs_world *world, const char *name)
{
    uint32_t index = 0;
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(sqe_system_require(world, name, &index));
    return sqe_system_remove(world, index);
}

sqecs_status sqecs_system_statistics(sqecs_world *world, const char *name,
                                     sqecs_system_stats *stats)
{
    SQE_TRY(sqe_world_require_real(world));
    uint32_t index = 0;
    SQE_TRY(sqe_system_require(world, name, &index));
    if (!stats)
        return SQE_REFUSE(world, SQECS_INVALID, "the statistics to fill are NULL");
    const sqe_runner *runner = sqe_system_at(world, index)->runner;
    sqecs_system_stats filled = {
        .runs = runner->runs, .rows = runner->rows, .seconds = runner->seconds};
    filled.engine = sqe_system_engine(world, index);
    SQE_WRITE_DESCRIPTOR(sqecs_system_stats, seconds, stats, &filled);
    return SQECS_OK;
}

sqecs_status sqecs_phase_define(sqecs_world *world, const sqecs_phase_desc *desc)
{
    sqecs_phase_desc given;
    SQE_READ_DESCRIPTOR(sqecs_phase_desc, interval, &given, desc);
    SQE_TRY(sqe_world_join(world));
    uint64_t index = sqe_phase_find(world, given.name);
    sqe_phase phase = {.priority = given.priority, .interval = given.interval};
    if (index != SQE_NO_INDEX)
        phase.elapsed = sqe_phase_at(world, (uint32_t)index)->elapsed;
    SQE_TRY(sqe_blob_from_text(&world->memory, given.name, &phase.name));
    sqecs_status status = sqe_phase_put(world, index, &phase, NULL);
    sqecs_blob_release(phase.name);
    return status;
}

sqecs_status sqecs_phase_remove(sqecs_world *world, const char *name)
{
    SQE_TRY(sqe_world_join(world));
    uint64_t index = sqe_phase_find(world, name);
    if (index == SQE_NO_INDEX)
        return SQE_REFUSE(world, SQECS_NOT_FOUND, "no such phase: %s", name ? name : "NULL");
    return sqe_phase_remove(world, (uint32_t)index);
}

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

/* SQL needs the host's undo. C alone keeps none, unless a transaction is open. */
static sqecs_status run_with_fitting_undo(sqecs_world *world, bool runs_sql, sqe_task task,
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
    return run_with_fitting_undo(world, world->host && has_enabled_sql(world), tick_as_requested,
                                 &(run_request){.dt = dt, .count = count});
}

sqecs_status sqecs_run(sqecs_world *world, const char *name, double dt, int64_t *rows)
{
    uint32_t index = 0;
    SQE_TRY(sqe_world_require_idle(world, "running a system"));
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(sqe_system_require(world, name, &index));
    return run_with_fitting_undo(world, sqe_system_at(world, index)->sql, run_as_requested,
                                 &(run_request){.name = name, .dt = dt, .rows = rows});
}
