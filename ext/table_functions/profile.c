/* ecs_explain and ecs_profile: how each statement of a system runs, and how long it takes. */
#include "connection/statements.h"
#include "sandbox/query_guard.h"
#include "schedule/schedule.h"
#include "systems/program.h"
#include "table_functions/host_writes.h"
#include "table_functions/table_functions.h"
#include "world/host.h"

/* A rowid of ecs_profile is the system's index times this, plus the statement's number from 1. */
#define ROWIDS_PER_SYSTEM ((int64_t)SQE_MAX_SQL_BYTES)

static sqe_value text_of_statement(const sqe_sql_statement *statement)
{
    return (sqe_value){.type = SQE_VALUE_TEXT, .bytes = statement->text, .size = statement->length};
}

static sqecs_status append_host_write_warning(sqlite3_str *detail, const sqe_sql_program *program,
                                              const sqe_sql_statement *statement)
{
    char *table = NULL;
    SQE_TRY(sqe_find_written_host_table(program->runs_on, statement->prepared, &table));
    if (table)
        sqlite3_str_appendf(detail,
                            "warning: it writes the ordinary table %s, which a rewind won't undo, "
                            "and which saves and the hash leave out; declare that table USING "
                            "relation or USING grid\n",
                            table);
    sqlite3_free(table);
    return SQECS_OK;
}

static sqecs_status append_plan(sqlite3_str *detail, const sqe_sql_program *program,
                                const sqe_sql_statement *statement)
{
    char *plan = NULL;
    SQE_TRY(append_host_write_warning(detail, program, statement));
    if (statement->compiled)
        SQE_TRY(sqe_native_describe(statement->compiled, &plan));
    sqlite3_str_appendall(detail, plan ? plan : statement->reason);
    sqe_free(&program->connection->world->memory, plan);
    return SQECS_OK;
}

static sqecs_status list_plan(sqe_table_call *call, const sqe_sql_program *program,
                              const sqe_sql_statement *statement)
{
    sqlite3_str *builder = sqlite3_str_new(call->connection->db);
    sqecs_status status = append_plan(builder, program, statement);
    if (status != SQECS_OK) {
        sqlite3_free(sqlite3_str_finish(builder));
        return status;
    }
    char *detail = NULL;
    SQE_TRY(sqe_text_finish(&call->world->error, builder, &detail));
    status = SQE_RESULT_ROW(call, text_of_statement(statement),
                            sqe_text(sqe_statement_engine(statement)), sqe_text(detail));
    sqlite3_free(detail);
    return status;
}

static sqecs_status list_plans_of_program(sqe_table_call *call, sqe_sql_program *program)
{
    sqecs_status status = SQECS_OK;
    program->running = true;
    for (size_t i = 0; status == SQECS_OK && i < program->statements.count; i++)
        status = list_plan(call, program, &program->statements.items[i]);
    program->running = false;
    return status;
}

static sqecs_status names_a_query(sqe_connection *connection, const char *name, bool *does)
{
    sqe_arena arena = {.memory = &connection->world->memory};
    sqe_resolved_table resolved = {0};
    sqecs_status status = sqe_executor_find_table(&(sqe_executor){.connection = connection}, NULL,
                                                  name, &arena, &resolved);
    *does = status == SQECS_OK && resolved.definition &&
            sqe_module_is(resolved.definition, SQE_QUERY_MODULE);
    sqe_arena_free(&arena);
    return sqe_status_aborts_transaction(status) ? status : SQECS_OK;
}

/* A query table is compiled into the statement that reads it, so the plan of SELECT * is the
 * query's own plan. */
static sqecs_status list_plan_of_query(sqe_table_call *call, const char *name)
{
    sqe_program *program = NULL;
    char *sql = sqlite3_mprintf("SELECT * FROM \"%w\"", name);
    if (!sql)
        return sqe_out_of_memory(&call->world->error);
    sqecs_status status = sqe_program_create_query(call->connection, sql, false, &program);
    sqlite3_free(sql);
    SQE_TRY(status);
    status = program->prepare(call->world, program);
    if (status == SQECS_OK)
        status = list_plans_of_program(call, (sqe_sql_program *)program);
    program->destroy(call->world, program);
    return status;
}

static sqecs_status list_plans(sqe_table_call *call)
{
    sqecs_world *world = call->world;
    const char *name = NULL;
    uint32_t index = 0;
    bool is_query = false;
    SQE_TRY(sqe_text_argument(world, call->arguments[0], "the name", &name));
    SQE_TRY(sqe_connection_detect_schema_change(world->host_context));
    if (sqe_system_find(world, name) == SQE_NO_INDEX && !call->connection->sandbox_of)
        SQE_TRY(names_a_query(call->connection, name, &is_query));
    if (is_query)
        return list_plan_of_query(call, name);
    SQE_TRY(sqe_system_require(world, name, &index));
    SQE_TRY(sqe_system_prepare(world, index));
    const sqe_system *system = sqe_system_at(world, index);
    if (!system->sql)
        return SQE_RESULT_ROW(call, sqe_null(), sqe_text("c"),
                              sqe_text(system->runner->program
                                           ? "a C callback"
                                           : "a C callback that this program has not defined"));
    sqe_sql_program *program = (sqe_sql_program *)system->runner->program;
    if (program->running)
        return SQE_REFUSE(world, SQECS_BUSY, "system %s cannot explain itself while it runs", name);
    return list_plans_of_program(call, program);
}

static sqecs_status add_profile_row(sqe_table_call *call, uint32_t index, size_t number,
                                    sqe_value statement, const char *engine,
                                    const sqe_profile *stats)
{
    return SQE_RESULT_ROW(call, sqe_text(sqecs_blob_data(sqe_system_at(call->world, index)->name)),
                          statement, sqe_text(engine), sqe_integer(stats->runs),
                          sqe_integer(stats->rows), sqe_real(stats->seconds),
                          sqe_real(stats->last_seconds), sqe_real(stats->max_seconds),
                          sqe_integer(stats->fallbacks),
                          sqe_integer(index * ROWIDS_PER_SYSTEM + (int64_t)number + 1));
}

/* A system whose SQL no longer compiles has no statements to list. */
static sqecs_status list_profiles(sqe_table_call *call)
{
    sqecs_world *world = call->world;
    SQE_TRY(sqe_connection_detect_schema_change(world->host_context));
    SQE_EACH_ROW (index, &world->schedule->systems) {
        const char *engine = NULL;
        SQE_TRY(sqe_system_engine(world, (uint32_t)index, &engine));
        const sqe_system *system = sqe_system_at(world, (uint32_t)index);
        if (system && !system->sql)
            SQE_TRY(add_profile_row(call, (uint32_t)index, 0, sqe_null(), "c",
                                    &system->runner->profile));
        if (!system || !system->sql || !engine)
            continue;
        const sqe_sql_program *program = (const sqe_sql_program *)system->runner->program;
        for (size_t i = 0; i < program->statements.count; i++) {
            const sqe_sql_statement *statement = &program->statements.items[i];
            SQE_TRY(add_profile_row(call, (uint32_t)index, i, text_of_statement(statement),
                                    sqe_statement_engine(statement),
                                    &program->profiles.items[i].stats));
        }
    }
    return SQECS_OK;
}

static sqecs_status clear_profile(sqecs_world *world, void *argument)
{
    const sqe_edit *edit = argument;
    if (edit->values)
        return SQE_REFUSE(world, SQECS_INVALID,
                          "ecs_profile is read-only, but DELETE sets its figures to zero");
    const sqe_system *system = sqe_system_at(world, (uint32_t)(edit->rowid / ROWIDS_PER_SYSTEM));
    size_t number = (size_t)(edit->rowid % ROWIDS_PER_SYSTEM) - 1;
    sqe_sql_program *program =
        system && system->sql ? (sqe_sql_program *)system->runner->program : NULL;
    if (program && number < program->profiles.count)
        program->profiles.items[number].stats = (sqe_profile){0};
    else if (system)
        system->runner->profile = (sqe_profile){0};
    return SQECS_OK;
}

const sqe_table_function sqe_profile_table_functions[] = {
    {.name = "ecs_explain",
     .columns = "statement TEXT, engine TEXT, detail TEXT",
     .min_arguments = 1,
     .max_arguments = 1,
     .expected_rows = 2,
     .fill = list_plans,
     .help = {"ecs_explain(name)",
              "For each statement of a system or query table: the native plan, or the reason why "
              "SQLite runs it.",
              "SELECT engine, detail FROM ecs_explain('move')"}},
    {.name = "ecs_profile",
     .columns =
         "system TEXT COLLATE NOCASE, statement TEXT, engine TEXT, runs INTEGER, rows INTEGER, "
         "seconds REAL, last_seconds REAL, max_seconds REAL, fallbacks INTEGER",
     .expected_rows = 60,
     .fill = list_profiles,
     .edit = clear_profile,
     .help =
         {"ecs_profile(system, statement, engine, runs, rows, seconds, last_seconds, max_seconds, "
          "fallbacks)",
          "The runs, rows and time of each statement or C system. DELETE resets the figures.",
          "SELECT system, engine, seconds FROM ecs_profile ORDER BY seconds DESC"}},
    {0}};
