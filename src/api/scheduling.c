/* The public calls that define and change systems and phases. */
#include "base/descriptor.h"
#include "schedule/schedule.h"
#include "world/host.h"

typedef struct system_definition {
    const sqecs_system_desc *desc;
    sqe_system system;
    sqe_program *program; /* owned here until a runner takes it */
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
    return SQECS_OK;
}

static sqecs_status read_system_and_code(sqecs_world *world, system_definition *definition)
{
    const sqecs_system_desc *desc = definition->desc;
    SQE_TRY(read_system(world, definition));
    if (!desc->sql == !desc->callback || (desc->sql && desc->terms[0].component))
        return SQE_REFUSE(world, SQECS_INVALID, "give either a callback with its terms, or sql");
    return desc->sql ? SQECS_OK : read_c_system(world, definition);
}

/* Looks for a system of the same name that came from a file: untrusted SQL, or a C system without
 * its callback. Copies its state to `system` and returns its index, or returns SQE_NO_INDEX. */
static uint64_t adopt_saved_system(const sqecs_world *world, sqe_system *system)
{
    uint64_t index = sqe_system_find(world, sqe_blob_data(system->name));
    const sqe_system *saved = index == SQE_NO_INDEX ? NULL : sqe_system_at(world, (uint32_t)index);
    if (!saved || (saved->sql ? saved->trusted : saved->runner->program != NULL))
        return SQE_NO_INDEX;
    system->enabled = saved->enabled;
    sqe_system_inherit_timers(world, system, saved);
    return index;
}

static sqecs_status store_definition(sqecs_world *world, void *argument)
{
    system_definition *definition = argument;
    uint32_t index = 0;
    uint64_t place = adopt_saved_system(world, &definition->system);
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
    sqecs_status status = read_system_and_code(world, &definition);
    if (status == SQECS_OK)
        status = sqe_world_attempt(world, store_definition, &definition);
    else if (given.name)
        status = SQE_EXPLAIN(world, status, "system %s", given.name);
    if (definition.program)
        definition.program->destroy(world, definition.program);
    sqe_rows_release(&sqe_system_layout, &definition.system, 1);
    return status;
}

/* Unchanged SQL keeps its trust, so passing back the text from sqecs_system_describe doesn't make
 * it trusted. */
static sqecs_status store_update(sqecs_world *world, void *argument)
{
    system_definition *definition = argument;
    sqe_system *system = &definition->system;
    uint32_t index = 0;
    SQE_TRY(sqe_system_require(world, definition->desc->name, &index));
    SQE_TRY(read_system(world, definition));
    const sqe_system *old = sqe_system_at(world, index);
    if (definition->desc->callback || !old->sql != !system->sql)
        return SQE_REFUSE(world, SQECS_INVALID,
                          "system %s: a SQL system needs its sql, and a C system keeps its "
                          "callback; for other code, remove it and define it again",
                          definition->desc->name);
    sqe_system_inherit_timers(world, system, old);
    bool new_sql = !sqe_blob_equals(old->sql, system->sql);
    system->trusted = old->trusted || new_sql;
    SQE_TRY(sqe_system_put(world, index, system, NULL));
    return new_sql ? sqe_system_prepare(world, index) : SQECS_OK;
}

sqecs_status sqecs_system_update(sqecs_world *world, const sqecs_system_desc *desc)
{
    sqecs_system_desc given;
    SQE_READ_DESCRIPTOR(sqecs_system_desc, parallel, &given, desc);
    SQE_TRY(sqe_world_join(world));
    system_definition definition = {.desc = &given};
    sqecs_status status = sqe_world_attempt(world, store_update, &definition);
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
    sqe_system old = *system;
    system->enabled = enabled;
    sqe_system_inherit_timers(world, system, &old);
    return SQECS_OK;
}

sqecs_status sqecs_system_remove(sqecs_world *world, const char *name)
{
    uint32_t index = 0;
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(sqe_system_require(world, name, &index));
    return sqe_system_remove(world, index);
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
    sqe_blob_release(phase.name);
    return status;
}

sqecs_status sqecs_phase_remove(sqecs_world *world, const char *name)
{
    uint32_t index = 0;
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(sqe_phase_require(world, name, &index));
    return sqe_phase_remove(world, index);
}
