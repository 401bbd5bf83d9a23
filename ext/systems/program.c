#include "systems/program.h"

#include "systems/sandbox.h"
#include "transaction.h"

static void unprepare_program(sqe_sql_program *program)
{
    sqecs_world *world = program->connection->world;
    for (size_t i = 0; i < program->statements.count; i++) {
        sqe_sql_statement *statement = &program->statements.items[i];
        sqlite3_finalize(statement->prepared);
        sqe_native_free(world, statement->plan);
        sqe_free(&world->memory, statement->detail);
    }
    program->statements.count = program->base.events.count = 0;
    program->base.stages = NULL;
    if (!program->runs_on)
        return;
    *(program->previous ? &program->previous->next : &program->runs_on->programs) = program->next;
    if (program->next)
        program->next->previous = program->previous;
    program->runs_on = NULL;
}

void sqe_programs_discard(sqe_connection *connection)
{
    for (sqe_sql_program *program = connection->programs, *next; program; program = next) {
        next = program->next;
        if (!program->running)
            unprepare_program(program);
    }
}

static sqecs_status begin_staged_plan(sqecs_world *world, sqe_program *base, size_t *items)
{
    sqe_sql_program *program = (sqe_sql_program *)base;
    if (program->runs_on->sandbox_of)
        SQE_TRY(sqe_sandbox_admit(program->runs_on, true));
    SQE_TRY(sqe_native_begin(world, program->statements.items->plan, items));
    program->running = true;
    return SQECS_OK;
}

static void work_on_staged_plan(sqe_program *base, size_t item, uint32_t worker)
{
    sqe_native_work(((sqe_sql_program *)base)->statements.items->plan, item, worker);
}

static sqecs_status end_staged_plan(sqecs_world *world, sqe_program *base, int64_t *rows)
{
    sqe_sql_program *program = (sqe_sql_program *)base;
    bool done = false;
    sqecs_status status = sqe_native_end(world, program->statements.items->plan, &done, rows);
    if (status == SQECS_OK && rows && !done)
        status = sqe_statement_interpret(program, program->statements.items, rows);
    program->running = false;
    return status;
}

/* A system that is one native UPDATE can run beside others. */
static void offer_stages(sqe_sql_program *program)
{
    static const sqe_stages stages = {begin_staged_plan, work_on_staged_plan, end_staged_plan};
    const sqe_plan *plan = program->statements.items->plan;
    if (program->statements.count == 1 && plan &&
        sqe_native_footprint(plan, &program->base.footprint))
        program->base.stages = &stages;
}

static bool program_is_current(const sqe_sql_program *program, const sqecs_world *world)
{
    return program->runs_on && program->catalog_version == world->catalog_version &&
           program->schema_epoch == program->connection->schema_epoch &&
           program->native == world->settings.native;
}

static sqecs_status prepare_sql_program(sqecs_world *world, sqe_program *base)
{
    sqe_sql_program *program = (sqe_sql_program *)base;
    if (program->running || program_is_current(program, world))
        return SQECS_OK;
    unprepare_program(program);
    sqe_connection *runs_on = program->connection;
    SQE_TRY(program->trusted ? sqe_sentinel_connect(runs_on)
                             : sqe_sandbox_open(program->connection, &runs_on));
    program->runs_on = runs_on;
    program->previous = NULL;
    program->next = runs_on->programs;
    if (program->next)
        program->next->previous = program;
    runs_on->programs = program;

    program->native = world->settings.native;
    program->catalog_version = world->catalog_version;
    program->schema_epoch = program->connection->schema_epoch;
    sqecs_status status = sqe_program_compile(program);
    if (status == SQECS_OK)
        offer_stages(program);
    else
        unprepare_program(program);
    return status;
}

static void bind_parameters(const sqecs_world *world, sqlite3_stmt *statement)
{
    for (int number = sqlite3_bind_parameter_count(statement); number > 0; number--) {
        sqe_parameter parameter = sqe_parameter_of(statement, number);
        if (parameter == SQE_PARAMETER_TICK)
            sqlite3_bind_int64(statement, number, sqe_counters_of(world)->tick);
        else
            sqlite3_bind_double(statement, number,
                                parameter == SQE_PARAMETER_DT ? world->running.dt
                                                              : world->running.time);
    }
}

sqecs_status sqe_statement_interpret(sqe_sql_program *program, const sqe_sql_statement *statement,
                                     int64_t *rows)
{
    sqe_connection *runs_on = program->runs_on;
    bind_parameters(runs_on->world, statement->prepared);
    if (runs_on->sandbox_of)
        SQE_TRY(sqe_sandbox_enter(runs_on));
    int code = sqe_statement_finish(statement->prepared);
    sqecs_status status = sqe_sql_status(runs_on, code);
    sqlite3_reset(statement->prepared);
    sqe_spawning_forget(runs_on);
    SQE_TRY(runs_on->sandbox_of ? sqe_sandbox_leave(runs_on, code, status) : status);
    if (!sqlite3_stmt_readonly(statement->prepared))
        *rows += sqlite3_changes64(runs_on->db);
    return SQECS_OK;
}

/* A host function that an earlier statement called may have changed the catalog. */
static sqecs_status run_statement(sqecs_world *world, sqe_sql_program *program,
                                  const sqe_sql_statement *statement, int64_t *rows)
{
    bool done = false;
    if (statement->plan && program->catalog_version == world->catalog_version)
        SQE_TRY(sqe_native_run(world, statement->plan, &done, rows));
    return done ? SQECS_OK : sqe_statement_interpret(program, statement, rows);
}

static sqecs_status run_confined(sqecs_world *world, sqe_sql_program *program,
                                 const sqe_sql_statement *statement, int64_t *rows)
{
    SQE_TRY(sqe_sandbox_admit(program->runs_on, statement->plan != NULL));
    sqe_memory_confine(&world->memory, program->runs_on->allowance.world_bytes);
    return sqe_memory_unconfine(&world->memory, run_statement(world, program, statement, rows));
}

static sqecs_status run_sql_program(sqecs_world *world, sqe_program *base, int64_t *rows)
{
    sqe_sql_program *program = (sqe_sql_program *)base;
    sqecs_status status = SQECS_OK;
    size_t count = 0;
    program->running = true;
    while (status == SQECS_OK && count < program->statements.count)
        status = (program->trusted ? run_statement : run_confined)(
            world, program, &program->statements.items[count++], rows);
    program->running = false;
    if (status != SQECS_OK && program->statements.count > 1)
        return SQE_EXPLAIN(world, status, "statement %zu", count);
    return status;
}

static void destroy_sql_program(sqecs_world *world, sqe_program *base)
{
    sqe_sql_program *program = (sqe_sql_program *)base;
    unprepare_program(program);
    sqe_free(&world->memory, program->statements.items);
    sqe_free(&world->memory, program->base.events.items);
    sqe_free(&world->memory, program->sql);
    sqe_free(&world->memory, program);
}

sqecs_status sqe_program_create(sqe_connection *connection, const char *sql, bool trusted,
                                sqe_program **program)
{
    sqecs_world *world = connection->world;
    if (strlen(sql) > SQE_MAX_SQL_BYTES)
        return SQE_REFUSE(world, SQECS_LIMIT, "the SQL has more than %d bytes", SQE_MAX_SQL_BYTES);
    char *copy = sqe_strdup(&world->memory, sql);
    sqe_sql_program *made = copy ? sqe_alloc(&world->memory, sizeof *made) : NULL;
    if (!made) {
        sqe_free(&world->memory, copy);
        return SQECS_NOMEM;
    }
    *made = (sqe_sql_program){.base = {.prepare = prepare_sql_program,
                                       .run = run_sql_program,
                                       .destroy = destroy_sql_program},
                              .connection = connection,
                              .sql = copy,
                              .trusted = trusted};
    *program = &made->base;
    return SQECS_OK;
}

sqecs_status sqe_program_execute(sqe_connection *connection, const char *sql, int64_t *rows)
{
    sqe_program *program = NULL;
    SQE_TRY(sqe_program_create(connection, sql, true, &program));
    sqecs_status status = sqe_program_run_once(connection->world, program, rows);
    destroy_sql_program(connection->world, program);
    return status;
}
