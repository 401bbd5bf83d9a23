/* Runs a program's statements, natively if they are compiled, and updates their profiles. */
#include "systems/program.h"

#include "base/stopwatch.h"
#include "connection/collect.h"
#include "connection/transaction.h"
#include "sandbox/sandbox.h"
#include "schedule/schedule.h"
#include "world/catalog.h"
#include "world/settings.h"
#include "world/trace.h"

/* Reading the clock would take a large share of a short run. So until a statement exceeds
 * MAX_UNTIMED_OPERATIONS in one run, only a sample of its runs is timed. */
enum {
    MAX_UNTIMED_OPERATIONS = 20000,
    UNTIMED_RUNS_PER_TIMING = 32
};

static sqecs_status interpret_statement(sqe_sql_program *program,
                                        const sqe_sql_statement *statement, int64_t *rows)
{
    sqe_connection *runs_on = program->runs_on;
    SQE_TRY(sqe_parameters_bind(&program->executor, statement->prepared));
    if (runs_on->sandbox_of)
        SQE_TRY(sqe_sandbox_enter(runs_on, true));
    int code = SQLITE_OK;
    sqecs_status status =
        program->executor.packing
            ? sqe_packing_collect(program, statement->prepared, &code)
            : sqe_statement_collect(runs_on, statement->prepared,
                                    program->is_query ? program->executor.delivered : NULL, &code);
    sqlite3_reset(statement->prepared);
    if (!program->is_query)
        sqe_spawning_finish(runs_on);
    SQE_TRY(runs_on->sandbox_of ? sqe_sandbox_leave(runs_on, code, status) : status);
    if (!sqlite3_stmt_readonly(statement->prepared))
        *rows += sqlite3_changes64(runs_on->db);
    return SQECS_OK;
}

static sqecs_status run_host_insert(sqe_sql_program *program, const sqe_sql_statement *statement,
                                    bool *done, int64_t *rows)
{
    sqe_value_list delivered = {0};
    program->executor.delivered = &delivered;
    sqecs_status status = sqe_native_run(statement->compiled, done, rows);
    program->executor.delivered = NULL;
    if (status == SQECS_OK && *done)
        status =
            sqe_host_insert_run(&program->executor, statement->host_insert, &delivered,
                                sqe_native_host_insert(statement->compiled)->column_count, rows);
    sqe_value_list_free(&program->runs_on->world->memory, &delivered);
    return status;
}

static sqecs_status run_compiled(sqe_sql_program *program, const sqe_sql_statement *statement,
                                 bool *done, int64_t *rows)
{
    sqe_connection *runs_on = program->runs_on;
    if (statement->host_insert)
        return run_host_insert(program, statement, done, rows);
    if (!runs_on->sandbox_of)
        return sqe_native_run(statement->compiled, done, rows);
    SQE_TRY(sqe_sandbox_enter(runs_on, sqe_native_is_mixed(statement->compiled)));
    sqecs_status status = sqe_native_run(statement->compiled, done, rows);
    return sqe_sandbox_leave(runs_on, status == SQECS_INTERRUPTED ? SQLITE_INTERRUPT : SQLITE_OK,
                             status);
}

/* Runs the native plan, or falls back to SQLite. The plan is skipped if the catalog has changed
 * since it was compiled, as a host function called by an earlier statement can cause. */
static sqecs_status run_on_either_executor(sqe_sql_program *program, size_t number, int64_t *rows)
{
    const sqe_sql_statement *statement = &program->statements.items[number];
    bool done = false;
    if (statement->compiled &&
        program->catalog_version == program->runs_on->world->catalog->version)
        SQE_TRY(run_compiled(program, statement, &done, rows));
    if (done)
        return SQECS_OK;
    program->profiles.items[number].stats.fallbacks += statement->compiled != NULL;
    program->profiles.items[number].is_timed = true;
    return interpret_statement(program, statement, rows);
}

static sqecs_status run_sandboxed(sqe_sql_program *program, size_t number, int64_t *rows)
{
    sqe_memory *memory = &program->runs_on->world->memory;
    SQE_TRY(sqe_sandbox_admit(program->runs_on));
    sqe_memory_set_ceiling(memory, program->runs_on->budget.world_bytes);
    return sqe_memory_lift_ceiling(memory, run_on_either_executor(program, number, rows));
}

static sqecs_status run_and_profile(sqe_sql_program *program, size_t number, int64_t *rows)
{
    sqe_statement_profile *profile = &program->profiles.items[number];
    bool is_timed = profile->is_timed || profile->stats.runs % UNTIMED_RUNS_PER_TIMING == 0 ||
                    program->connection->world->settings->times_every_run;
    double start = is_timed ? sqe_stopwatch() : 0;
    int64_t changed = 0;
    program->executor.operations = 0;
    SQE_TRY((program->trusted ? run_on_either_executor : run_sandboxed)(program, number, &changed));
    profile->is_timed |= program->executor.operations > MAX_UNTIMED_OPERATIONS;
    sqe_profile_count_run(&profile->stats, changed,
                          is_timed ? sqe_stopwatch() - start : profile->stats.last_seconds);
    *rows += changed;
    return program->is_query ? SQECS_OK : sqe_trace_catch_up(program->connection->world);
}

sqecs_status sqe_program_run(sqecs_world *world, sqe_program *base, int64_t *rows)
{
    sqe_sql_program *program = (sqe_sql_program *)base;
    sqecs_status status = SQECS_OK;
    size_t count = 0;
    program->running = true;
    while (status == SQECS_OK && count < program->statements.count)
        status = run_and_profile(program, count++, rows);
    program->running = false;
    if (status != SQECS_OK && program->statements.count > 1)
        return SQE_EXPLAIN(world, status, "statement %zu", count);
    return status;
}

/* ---- Running concurrently with other systems (sqe_stages) ---- */

static sqecs_status begin_staged_plan(sqecs_world *world, sqe_program *base, size_t *items)
{
    (void)world;
    sqe_sql_program *program = (sqe_sql_program *)base;
    SQE_TRY(sqe_native_begin(program->statements.items->compiled, items));
    program->running = true;
    return SQECS_OK;
}

static void work_on_staged_plan(sqe_program *base, size_t item, uint32_t worker)
{
    sqe_native_work(((sqe_sql_program *)base)->statements.items->compiled, item, worker);
}

static sqecs_status end_staged_plan(sqecs_world *world, sqe_program *base, int64_t *rows)
{
    sqe_sql_program *program = (sqe_sql_program *)base;
    sqe_profile *stats = &program->profiles.items->stats;
    bool done = false;
    int64_t changed = 0;
    sqecs_status status =
        sqe_native_end(program->statements.items->compiled, &done, rows ? &changed : NULL);
    if (status == SQECS_OK && rows && !done) {
        stats->fallbacks++;
        status = interpret_statement(program, program->statements.items, &changed);
    }
    program->running = false;
    if (status == SQECS_OK && rows) {
        sqe_profile_count_run(stats, changed, world->schedule->active->last_seconds);
        *rows += changed;
    }
    return status;
}

const sqe_stages sqe_program_stages = {begin_staged_plan, work_on_staged_plan, end_staged_plan};
