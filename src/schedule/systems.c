/* The table of systems, and the runners that its rows hold. */
#include "schedule/schedule.h"
#include "world/counters.h"
#include "world/events.h"
#include "world/host.h"
#include "world/running.h"
#include "world/settings.h"

static const sqecs_field system_fields[] = {
    SQECS_FIELD(sqe_system, name, SQECS_TEXT),
    SQECS_FIELD(sqe_system, sql, SQECS_TEXT),
    SQECS_FIELD(sqe_system, phase, SQECS_TEXT),
    SQECS_FIELD(sqe_system, priority, SQECS_INT64),
    SQECS_FIELD(sqe_system, interval, SQECS_FLOAT64),
    SQECS_FIELD(sqe_system, every, SQECS_INT64),
    SQECS_FIELD(sqe_system, enabled, SQECS_BOOL),
    SQECS_FIELD(sqe_system, include_disabled, SQECS_BOOL),
    SQECS_FIELD(sqe_system, elapsed, SQECS_INT64),
    SQECS_FIELD(sqe_system, waited, SQECS_INT64),
    SQECS_FIELD(sqe_system, seen, SQECS_INT64),
    SQECS_FIELD(sqe_system, events_from, SQECS_INT64),
};

const sqe_layout sqe_system_layout = SQE_LAYOUT(sqe_system, system_fields, 3);

static void destroy_program(sqecs_world *world, sqe_program *program)
{
    if (program)
        program->destroy(world, program);
}

/* Takes ownership of `program`, which may be NULL. The caller gets the runner's one reference. */
static sqe_runner *create_runner(sqecs_world *world, sqe_program *program)
{
    sqe_runner *runner = sqe_alloc(&world->memory, sizeof *runner);
    if (!runner) {
        destroy_program(world, program);
        return NULL;
    }
    *runner =
        (sqe_runner){.program = program, .holders = 1, .serial = ++world->schedule->last_serial};
    return runner;
}

void sqe_runner_release(sqecs_world *world, sqe_runner *runner)
{
    if (!runner || --runner->holders > 0)
        return;
    destroy_program(world, runner->program);
    sqe_blob_release(runner->sql);
    sqe_blob_release(runner->name);
    sqe_free(&world->memory, runner);
}

static void release_recorded_runner(void *world, void *runner)
{
    sqe_runner_release(world, runner);
}

static void keep_recorded_runner(void *world, void *runner)
{
    (void)world;
    (void)runner;
}

/* Update a runner's reference count when a row of `systems` that points to it is added or removed.
 * Both are journalled, so call them under a mark. */
static sqecs_status note_runner_row_added(sqecs_world *world, sqe_runner *runner)
{
    static const sqe_undo_action row_added = {release_recorded_runner, NULL};
    SQE_TRY(sqe_journal_reserve(&world->store));
    runner->holders++;
    sqe_journal_record(&world->store, &row_added, world, runner);
    return SQECS_OK;
}

static sqecs_status note_runner_row_removed(sqecs_world *world, sqe_runner *runner)
{
    static const sqe_undo_action row_removed = {keep_recorded_runner, release_recorded_runner};
    SQE_TRY(sqe_journal_reserve(&world->store));
    sqe_journal_record(&world->store, &row_removed, world, runner);
    return SQECS_OK;
}

uint64_t sqe_system_find(const sqecs_world *world, const char *name)
{
    return sqe_schedule_find(&world->schedule->systems, name);
}

sqecs_status sqe_system_require(sqecs_world *world, const char *name, uint32_t *index)
{
    uint64_t found = sqe_system_find(world, name);
    if (found == SQE_NO_INDEX)
        return SQE_REFUSE(world, SQECS_NOT_FOUND, "no such system: %s (ecs_systems lists them)",
                          name ? name : "NULL");
    *index = (uint32_t)found;
    return SQECS_OK;
}

void sqe_system_copy_timers(sqe_system *system, const sqe_system *source)
{
    static const sqe_system never_run = {0};
    source = source ? source : &never_run;
    system->elapsed = source->elapsed;
    system->waited = source->waited;
    system->seen = source->seen;
    system->events_from = source->events_from;
    system->seen_stamp = source->seen_stamp;
}

/* `events_from` is set only if there is an event to skip, because setting it changes the hash. */
void sqe_system_inherit_timers(const sqecs_world *world, sqe_system *system, const sqe_system *old)
{
    sqe_system_copy_timers(system, old);
    if ((old->interval > 0) != (system->interval > 0))
        system->elapsed = system->waited = 0;
    int64_t tick_run = sqe_counters_of(world)->tick_run;
    if (system->enabled && !old->enabled &&
        sqe_events_kept_between(world, sqe_system_event_cursor(old), tick_run))
        system->events_from = tick_run;
}

typedef struct system_change {
    uint32_t index;
    const sqe_system *system; /* NULL to remove it */
} system_change;

/* Adds, removes or replaces a system's row, and updates the runners' reference counts. */
static sqecs_status exchange_system(sqecs_world *world, void *argument)
{
    const system_change *change = argument;
    sqe_table *systems = &world->schedule->systems;
    const sqe_system *old = sqe_system_at(world, change->index);
    world->schedule->order_stamp = 0;
    if (old)
        SQE_TRY(note_runner_row_removed(world, old->runner));
    if (!change->system)
        return sqe_table_erase(systems, change->index);
    SQE_TRY(note_runner_row_added(world, change->system->runner));
    return sqe_table_put(systems, change->index, change->system);
}

static sqecs_status store_with_program(sqecs_world *world, uint32_t index, sqe_system system,
                                       sqe_program *program)
{
    system.runner = create_runner(world, program);
    if (!system.runner)
        return SQECS_NOMEM;
    sqecs_status status =
        sqe_world_attempt(world, exchange_system, &(system_change){index, &system});
    sqe_runner_release(world, system.runner);
    return status;
}

/* Validates a system, fills in its defaults, and gives its phase's name the phase's own
 * spelling. */
static sqecs_status check_system(sqecs_world *world, sqe_system *system)
{
    const char *phase_name = system->phase ? system->phase->bytes : SQE_DEFAULT_PHASE;
    uint64_t phase = sqe_phase_find(world, phase_name);
    if (phase == SQE_NO_INDEX)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "no such phase: %s (ecs_phases lists them)",
                          phase_name);
    system->phase = sqe_phase_at(world, (uint32_t)phase)->name;
    SQE_TRY(sqe_schedule_check_timer(world, system->interval, system->elapsed));
    if (system->every < 0)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "every must be 1 or more");
    system->every = SQE_MAX(system->every, 1);
    if (system->every > 1 && system->interval > 0)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "set interval or every, not both");
    if (system->waited < 0 || system->seen < 0 || system->events_from < 0)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "a counter is negative");
    return SQECS_OK;
}

/* Only a trusted system can store SQL, even in a tick that a page has asked for. */
bool sqe_sql_is_confined(const sqecs_world *world)
{
    return world->settings->serves_page && !world->running->name;
}

/* A page can neither grant trust nor take it from SQL that it leaves as it is. */
static void settle_trust(const sqecs_world *world, sqe_system *system, const sqe_system *old)
{
    bool is_unchanged = old && sqe_blob_equals(old->sql, system->sql);
    if (sqe_sql_is_confined(world))
        system->trusted = is_unchanged && old->trusted;
    system->confined =
        !system->trusted && (is_unchanged ? old->confined : sqe_sql_is_confined(world));
}

sqecs_status sqe_system_put(sqecs_world *world, uint64_t index, const sqe_system *system,
                            uint32_t *stored)
{
    sqe_table *systems = &world->schedule->systems;
    sqe_system row = *system;
    SQE_TRY(sqe_schedule_check_name(world, systems, index, row.name, "system"));
    sqecs_status status = check_system(world, &row);
    if (status != SQECS_OK)
        return SQE_EXPLAIN(world, status, "system %s", row.name->bytes);
    if (index == SQE_NO_INDEX && (index = sqe_table_end(systems)) == SQE_NO_INDEX)
        return SQE_REFUSE(world, SQECS_LIMIT, "the table of systems is full");
    if (stored)
        *stored = (uint32_t)index;

    /* A system that changes between C and SQL gets a new runner, because compiling SQL replaces a
     * runner's program and a rollback doesn't restore it. */
    const sqe_system *old = sqe_system_at(world, (uint32_t)index);
    settle_trust(world, &row, old);
    if (!old || !old->sql != !row.sql)
        return store_with_program(world, (uint32_t)index, row, NULL);
    row.runner = old->runner;
    world->schedule->order_stamp = 0;
    return sqe_table_put(systems, (uint32_t)index, &row);
}

sqecs_status sqe_system_remove(sqecs_world *world, uint32_t index)
{
    return sqe_world_attempt(world, exchange_system, &(system_change){index, NULL});
}

sqecs_status sqe_system_set_program(sqecs_world *world, uint32_t index, sqe_program *program)
{
    return store_with_program(world, index, *sqe_system_at(world, index), program);
}

static sqecs_status prepare_program(sqecs_world *world, sqe_program *program)
{
    return program && program->prepare ? program->prepare(world, program) : SQECS_OK;
}

static sqecs_status recompile(sqecs_world *world, sqe_runner *runner, const sqecs_blob *sql,
                              bool trusted)
{
    if (!world->host)
        return SQE_REFUSE(world, SQECS_INVALID, "SQL needs a world that a connection owns");
    sqe_program *program = NULL;
    SQE_TRY(world->host->compile(world, sql->bytes, trusted, &program));
    sqecs_status status = prepare_program(world, program);
    /* A system that rewrites itself has the new text checked, and finishes its run with the old. */
    if (status != SQECS_OK || runner == world->schedule->active) {
        destroy_program(world, program);
        return status;
    }
    destroy_program(world, runner->program);
    sqe_blob_release(runner->sql);
    runner->program = program;
    runner->sql = sqe_blob_retain(sql);
    runner->trusted = trusted;
    return SQECS_OK;
}

sqecs_status sqe_system_prepare(sqecs_world *world, uint32_t index)
{
    const sqe_system *system = sqe_system_at(world, index);
    sqe_runner *runner = system->runner;
    const sqecs_blob *name = sqe_blob_retain(system->name);
    const sqecs_blob *sql = sqe_blob_retain(system->sql);
    bool trusted = system->trusted || (world->settings->trust && !system->confined);
    runner->confined = system->confined;
    sqecs_status status = SQECS_OK;
    runner->holders++;
    if (sql && (runner->trusted != trusted || !sqe_blob_equals(sql, runner->sql)))
        status = recompile(world, runner, sql, trusted);
    else if (runner != world->schedule->active)
        status = prepare_program(world, runner->program);
    if (status != SQECS_OK)
        status = SQE_EXPLAIN(world, status, "system %s", name->bytes);
    sqe_runner_release(world, runner);
    sqe_blob_release(sql);
    sqe_blob_release(name);
    return status;
}

sqecs_status sqe_system_engine(sqecs_world *world, uint32_t index, const char **engine)
{
    *engine = "c";
    if (!sqe_system_at(world, index)->sql)
        return SQECS_OK;
    size_t marks = world->store.levels.count;
    sqecs_status status = sqe_system_prepare(world, index);
    const sqe_system *system = status == SQECS_OK ? sqe_system_at(world, index) : NULL;
    *engine = system && system->runner->program ? system->runner->program->engine : NULL;
    return world->store.levels.count < marks ? status : SQECS_OK;
}
