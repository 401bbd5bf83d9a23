/* Splits a system's SQL into statements, prepares each, and compiles it natively if possible. */
#include "base/text.h"
#include "sandbox/sandbox.h"
#include "sql/token.h"
#include "systems/program.h"

/* Call this before SQLite sees the text, because merely preparing a PRAGMA can run it. */
static sqecs_status check_first_word(sqecs_world *world, sqe_token word)
{
    static const char *const allowed[] = {"INSERT", "REPLACE", "UPDATE", "DELETE",
                                          "SELECT", "VALUES",  "WITH"};
    for (size_t i = 0; i < SQE_COUNT_OF(allowed); i++)
        if (sqe_token_is(word, allowed[i]))
            return SQECS_OK;
    return SQE_REFUSE(world, SQECS_INVALID,
                      "a statement must be an INSERT, UPDATE, DELETE or SELECT, not %.*s",
                      (int)sqe_utf8_prefix(word.text, word.length, 40), word.text);
}

/* Discards the statement's native plan, so that SQLite runs it, and records the reason. */
static void discard_native_plan(sqe_sql_statement *statement, sqe_error *reason, const char *why)
{
    sqe_native_free(statement->compiled);
    statement->compiled = NULL;
    sqe_error_set(reason, "%s", why);
}

static sqecs_status compile_statement(sqe_sql_program *program, sqe_sql_statement *statement,
                                      sqe_error *reason)
{
    sqecs_world *world = program->connection->world;
    sqe_native_host host = sqe_executor_hooks(&program->executor);
    host.wants_select_rows = program->is_query;
    SQE_TRY(sqe_native_compile(world, &host, statement->text, statement->length,
                               &statement->compiled, reason));
    if (statement->compiled &&
        sqlite3_stmt_readonly(statement->prepared) != sqe_native_is_select(statement->compiled))
        discard_native_plan(statement, reason, "the host's authorizer makes SQLite ignore it");
    const sqe_host_insert *insert =
        statement->compiled ? sqe_native_host_insert(statement->compiled) : NULL;
    sqecs_status status =
        insert ? sqe_host_insert_prepare(program->runs_on, insert, &statement->host_insert)
               : SQECS_OK;
    if (status != SQECS_OK)
        discard_native_plan(statement, reason, world->error.message);
    return sqe_status_aborts_transaction(status) ? status : SQECS_OK;
}

static sqecs_status plan_statement(sqe_sql_program *program, sqe_sql_statement *statement)
{
    sqe_error reason = {0};
    if (!program->native)
        sqe_error_set(&reason, "the setting native is 0: ecs_config('native', 1) turns it on");
    else if (program->counts_changes)
        sqe_error_set(&reason, "last_insert_rowid(), changes() and total_changes() only reflect "
                               "statements that SQLite runs, so SQLite runs every statement of a "
                               "system that calls one; ecs_spawn() returns a new id");
    else
        SQE_TRY(compile_statement(program, statement, &reason));
    statement->reason = sqe_strdup(&program->connection->world->memory, reason.message);
    return statement->reason ? SQECS_OK : SQECS_NOMEM;
}

static bool lacks_a_colon(const char *message)
{
    static const char prefix[] = "no such column: ";
    return sqe_name_starts_with(message, prefix) &&
           sqe_parameter_named(message + sizeof prefix - 1) != SQE_PARAMETER_UNKNOWN;
}

static sqecs_status prepare_statement(sqe_sql_program *program, sqe_sql_statement *statement)
{
    sqe_connection *runs_on = program->runs_on;
    sqe_program *outer = runs_on->program_being_prepared;
    runs_on->program_being_prepared = &program->base;
    int code = sqlite3_prepare_v3(runs_on->db, statement->text, (int)statement->length,
                                  SQLITE_PREPARE_PERSISTENT, &statement->prepared, NULL);
    runs_on->program_being_prepared = outer;
    sqecs_status status = sqe_sql_status(runs_on, code);
    if (status == SQECS_FAILED && runs_on->sandbox_of && sqe_trust_would_help(runs_on->world))
        return sqe_sandbox_explain(runs_on->world, status);
    if (status == SQECS_FAILED && lacks_a_colon(runs_on->world->error.message))
        return SQE_REFUSE(runs_on->world, status, "%s; write :dt, :tick or :time, with the colon",
                          runs_on->world->error.message);
    SQE_TRY(status);
    SQE_TRY(sqe_parameters_check(&program->executor, statement->prepared));
    if (program->executor.packing)
        SQE_TRY(sqe_packing_lay_out(program, statement->prepared));
    return plan_statement(program, statement);
}

/* Reads and prepares the next statement. It ends at the first semicolon, because none of the
 * allowed kinds of statement can contain one. */
static sqecs_status take_statement(sqe_sql_program *program, sqe_lexer *lexer)
{
    sqecs_world *world = program->connection->world;
    sqe_excerpt sql;
    SQE_TRY(check_first_word(world, lexer->token));
    sqe_lexer_take_statement(lexer, &sql);
    sqe_sql_statement statement = {.text = sql.text, .length = sql.length};
    if (program->profiles.count == program->statements.count &&
        !SQE_PUSH(&world->memory, &program->profiles, (sqe_statement_profile){0}))
        return SQECS_NOMEM;
    if (!SQE_PUSH(&world->memory, &program->statements, statement))
        return SQECS_NOMEM;
    return prepare_statement(program, &program->statements.items[program->statements.count - 1]);
}

static const char *engine_of(const sqe_sql_program *program)
{
    const char *engine = sqe_statement_engine(program->statements.items);
    for (size_t i = 1; i < program->statements.count; i++)
        if (strcmp(sqe_statement_engine(&program->statements.items[i]), engine) != 0)
            return "mixed";
    return engine;
}

/* Looks for function calls that affect how the whole program must run. */
static void note_calls(sqe_sql_program *program, sqe_lexer lexer)
{
    for (; lexer.token.kind != SQE_TOKEN_END; sqe_lexer_take(&lexer)) {
        program->counts_changes |= sqe_lexer_is_at_call(lexer, "last_insert_rowid") ||
                                   sqe_lexer_is_at_call(lexer, "changes") ||
                                   sqe_lexer_is_at_call(lexer, "total_changes");
        program->base.reads_any_event |=
            sqe_lexer_is_at_call(lexer, "ecs_exec") || sqe_lexer_is_at_call(lexer, "ecs_pack");
    }
}

sqecs_status sqe_program_compile(sqe_sql_program *program)
{
    sqecs_world *world = program->connection->world;
    sqe_lexer lexer = sqe_lexer_over(program->sql, strlen(program->sql));
    note_calls(program, lexer);
    while (lexer.token.kind != SQE_TOKEN_END) {
        if (sqe_lexer_accept(&lexer, ";"))
            continue;
        size_t number = program->statements.count + 1;
        sqecs_status status = take_statement(program, &lexer);
        if (status != SQECS_OK)
            return number > 1 ? SQE_EXPLAIN(world, status, "statement %zu", number) : status;
    }
    if (program->statements.count == 0)
        return SQE_REFUSE(world, SQECS_INVALID, "the SQL has no statement");
    program->base.engine = engine_of(program);
    return SQECS_OK;
}
