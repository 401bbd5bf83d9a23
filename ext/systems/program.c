#include "systems/program.h"

#include "connection/statements.h"
#include "sandbox/query_guard.h"
#include "sandbox/sandbox.h"
#include "sandbox/view_gate.h"
#include "world/catalog.h"
#include "world/references.h"
#include "world/settings.h"

static void unprepare_program(sqe_sql_program *program)
{
    sqecs_world *world = program->connection->world;
    for (size_t i = 0; i < program->statements.count; i++) {
        sqe_sql_statement *statement = &program->statements.items[i];
        sqlite3_finalize(statement->prepared);
        sqlite3_finalize(statement->host_insert);
        sqe_native_free(statement->compiled);
        sqe_free(&world->memory, statement->reason);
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

/* Finalizing a statement may disconnect a query table, which frees that table's program. So the
 * walk starts again after each program. */
void sqe_programs_discard(sqe_connection *connection)
{
    for (sqe_sql_program *program = connection->programs; program;) {
        if (program->running) {
            program = program->next;
            continue;
        }
        unprepare_program(program);
        program = connection->programs;
    }
}

/* Lets the scheduler run the system concurrently with others, if it is a single native UPDATE.
 * Sandboxed systems are excluded, because their work must be charged to a budget. */
static void enable_staged_run(sqe_sql_program *program)
{
    const sqe_compiled *compiled = program->statements.items->compiled;
    if (program->statements.count == 1 && compiled && program->trusted &&
        sqe_native_read_write_set(compiled, &program->base.read_write_set))
        program->base.stages = &sqe_program_stages;
}

static bool program_is_current(const sqe_sql_program *program, const sqecs_world *world)
{
    return program->runs_on && program->catalog_version == world->catalog->version &&
           program->schema_epoch == program->connection->schema_epoch &&
           program->native == world->settings->native && program->trust == world->settings->trust;
}

static sqecs_status prepare_sql_program(sqecs_world *world, sqe_program *base)
{
    sqe_sql_program *program = (sqe_sql_program *)base;
    if (program->running || program_is_current(program, world))
        return SQECS_OK;
    unprepare_program(program);
    SQE_TRY(sqe_program_guard(base));
    sqe_connection *runs_on = program->connection;
    SQE_TRY(program->trusted ? sqe_sentinel_connect(runs_on)
                             : sqe_sandbox_open(program->connection, &runs_on));
    program->runs_on = program->executor.connection = runs_on;
    program->previous = NULL;
    program->next = runs_on->programs;
    if (program->next)
        program->next->previous = program;
    runs_on->programs = program;

    program->native = world->settings->native;
    program->trust = world->settings->trust;
    program->catalog_version = world->catalog->version;
    program->schema_epoch = program->connection->schema_epoch;
    sqecs_status status = sqe_program_compile(program);
    if (status == SQECS_OK)
        enable_staged_run(program);
    else
        unprepare_program(program);
    return status;
}

static void destroy_sql_program(sqecs_world *world, sqe_program *base)
{
    sqe_sql_program *program = (sqe_sql_program *)base;
    unprepare_program(program);
    sqe_free(&world->memory, program->statements.items);
    sqe_free(&world->memory, program->profiles.items);
    sqe_free(&world->memory, program->base.events.items);
    sqe_free(&world->memory, program->sql);
    sqe_free(&world->memory, program->gated_as);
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
                                       .run = sqe_program_run,
                                       .destroy = destroy_sql_program},
                              .connection = connection,
                              .sql = copy,
                              .trusted = trusted};
    *program = &made->base;
    return SQECS_OK;
}

sqecs_status sqe_program_create_query(sqe_connection *connection, const char *sql, bool is_guarded,
                                      sqe_program **program)
{
    SQE_TRY(sqe_program_create(connection, sql, true, program));
    ((sqe_sql_program *)*program)->is_query = true;
    ((sqe_sql_program *)*program)->is_guarded = is_guarded;
    return SQECS_OK;
}

sqecs_status sqe_program_set_gate(sqe_program *query, const char *name)
{
    sqe_sql_program *program = (sqe_sql_program *)query;
    program->gated_as = sqe_strdup(&program->connection->world->memory, name);
    return program->gated_as ? SQECS_OK : SQECS_NOMEM;
}

sqecs_status sqe_program_guard(const sqe_program *query)
{
    const sqe_sql_program *program = (const sqe_sql_program *)query;
    if (program->gated_as)
        SQE_TRY(sqe_view_admit(program->connection, program->gated_as));
    return program->is_guarded ? sqe_query_guard(program->connection, program->sql) : SQECS_OK;
}

sqecs_status sqe_program_query(sqe_program *query, size_t column_count, sqe_value_list *rows)
{
    sqe_sql_program *program = (sqe_sql_program *)query;
    sqecs_world *world = program->connection->world;
    if (program->running)
        return SQE_REFUSE(world, SQECS_INVALID, "the query reads itself");
    SQE_TRY(sqe_connection_refresh(program->connection));
    SQE_TRY(sqe_connection_detect_schema_change(program->connection));
    SQE_TRY(prepare_sql_program(world, query));
    sqlite3_stmt *select = program->statements.items->prepared;
    if (program->statements.count > 1 || !sqlite3_stmt_readonly(select) ||
        (size_t)sqlite3_column_count(select) != column_count)
        return SQE_REFUSE(world, SQECS_INVALID,
                          "the query is not a SELECT of the columns that it was declared with: "
                          "drop it, and create it again");
    int64_t changed = 0;
    program->executor.delivered = rows;
    sqecs_status status = sqe_program_run(world, query, &changed);
    program->executor.delivered = NULL;
    return status;
}

sqecs_status sqe_program_create_for_call(sqe_connection *connection, const char *sql,
                                         sqe_bound_values values, sqe_program **program)
{
    char *renamed = NULL;
    SQE_TRY(sqe_parameters_rename(connection, sql, values.count, &renamed));
    sqecs_status status = sqe_program_create(connection->world->host_context, renamed,
                                             !connection->sandbox_of, program);
    sqlite3_free(renamed);
    if (status == SQECS_OK)
        ((sqe_sql_program *)*program)->executor.values = values;
    return status;
}

sqecs_status sqe_program_execute(sqe_connection *connection, const char *sql,
                                 sqe_bound_values values, int64_t *rows)
{
    sqe_program *program = NULL;
    SQE_TRY(sqe_references_settle(connection->world));
    SQE_TRY(sqe_program_create_for_call(connection, sql, values, &program));
    sqecs_status status = sqe_program_run_once(connection->world, program, rows);
    destroy_sql_program(connection->world, program);
    return status;
}
