/* From a system's text to its statements. */
#include "base/text.h"
#include "functions/functions.h"
#include "schema/parser.h"
#include "systems/program.h"
#include "systems/sandbox.h"

/* The native executor's questions about one statement. */
typedef struct inquiry {
    sqe_connection *connection;
    sqecs_status failure; /* the first grave one */
} inquiry;

/* False also if the question cannot be answered, which leaves the statement to SQLite. */
static bool has_no_namesake(inquiry *asking, const char *sql, const char *name)
{
    if (asking->connection->sandbox_of || asking->failure != SQECS_OK)
        return asking->failure == SQECS_OK;
    bool found = false;
    sqecs_status status = sqe_statement_finds(asking->connection, sql, name, &found);
    if (sqe_status_is_grave(status))
        asking->failure = status;
    return status == SQECS_OK && !found;
}

static bool means_component(void *asking, const sqe_component *component)
{
    return has_no_namesake(asking,
                           "SELECT 1 FROM temp.sqlite_schema "
                           "WHERE name = ?1 COLLATE NOCASE AND type IN ('table', 'view')",
                           component->name);
}

static bool table_is_stock(void *asking, const char *name)
{
    return has_no_namesake(asking, "SELECT 1 FROM main.pragma_table_list(?1)", name);
}

static bool function_is_stock(void *asking, const char *name)
{
    const sqe_function *ours = sqe_function_find(name);
    if (ours)
        return sqe_function_is_in_place(((inquiry *)asking)->connection, ours);
    return has_no_namesake(
        asking,
        "SELECT 1 FROM main.pragma_function_list WHERE NOT builtin AND name = ?1 COLLATE NOCASE",
        name);
}

static sqecs_status read_number(void *asking, const char *text, size_t length, sqe_value *value)
{
    sqlite3_stmt *holder = NULL;
    sqecs_status status = sqe_literal_evaluate(((inquiry *)asking)->connection,
                                               (sqe_token){SQE_TOKEN_NUMBER, text, length},
                                               SQECS_FLOAT64, value, &holder);
    sqlite3_finalize(holder);
    return status;
}

static sqe_parameter parameter_named(const char *name)
{
    static const char *const names[] = {"dt", "tick", "time"};
    sqe_parameter parameter = SQE_PARAMETER_DT;
    while (parameter < SQE_PARAMETER_UNKNOWN && !sqe_name_equals(name, names[parameter]))
        parameter++;
    return parameter;
}

sqe_parameter sqe_parameter_of(sqlite3_stmt *statement, int number)
{
    const char *name = sqlite3_bind_parameter_name(statement, number);
    return name ? parameter_named(name + 1) : SQE_PARAMETER_UNKNOWN;
}

static sqecs_status check_parameters(sqecs_world *world, sqlite3_stmt *statement)
{
    for (int number = 1; number <= sqlite3_bind_parameter_count(statement); number++) {
        const char *name = sqlite3_bind_parameter_name(statement, number);
        if (sqe_parameter_of(statement, number) == SQE_PARAMETER_UNKNOWN)
            return SQE_REFUSE(world, SQECS_INVALID,
                              "no such parameter: %s; there are :dt, :tick and :time",
                              name ? name : "?");
    }
    return SQECS_OK;
}

/* This comes before SQLite sees the text, as merely preparing a PRAGMA can run it. */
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

static sqecs_status plan_statement(sqe_sql_program *program, sqe_sql_statement *statement)
{
    sqecs_world *world = program->connection->world;
    inquiry asking = {program->runs_on, SQECS_OK};
    sqe_native_host host = {&asking, means_component, table_is_stock, function_is_stock,
                            read_number};
    sqe_error detail = {0};
    if (!program->native)
        sqe_error_set(&detail, "the setting native is 0: ecs_config('native', 1) turns it on");
    else if (program->counts_changes)
        sqe_error_set(
            &detail, "last_insert_rowid(), changes() and total_changes() tell only of what SQLite "
                     "runs, so it runs all of a system that calls one; ecs_spawn() gives a new id");
    else
        SQE_TRY(sqe_native_compile(world, &host, statement->text, statement->length,
                                   &statement->plan, &detail));
    SQE_TRY(asking.failure);
    statement->detail = sqe_strdup(&world->memory, detail.message);
    return statement->detail ? SQECS_OK : SQECS_NOMEM;
}

static bool lacks_a_colon(const char *message)
{
    static const char prefix[] = "no such column: ";
    return sqe_name_starts_with(message, prefix) &&
           parameter_named(message + sizeof prefix - 1) != SQE_PARAMETER_UNKNOWN;
}

static sqecs_status prepare_statement(sqe_sql_program *program, sqe_sql_statement *statement)
{
    sqe_connection *runs_on = program->runs_on;
    sqe_program *noting = runs_on->noting;
    runs_on->noting = &program->base;
    int code = sqlite3_prepare_v3(runs_on->db, statement->text, (int)statement->length,
                                  SQLITE_PREPARE_PERSISTENT, &statement->prepared, NULL);
    runs_on->noting = noting;
    sqecs_status status = sqe_sql_status(runs_on, code);
    if (status == SQECS_FAILED && runs_on->sandbox_of)
        return sqe_sandbox_explain(runs_on->world, status);
    if (status == SQECS_FAILED && lacks_a_colon(runs_on->world->error.message))
        return SQE_REFUSE(runs_on->world, status, "%s; write :dt, :tick or :time, with the colon",
                          runs_on->world->error.message);
    SQE_TRY(status);
    SQE_TRY(check_parameters(runs_on->world, statement->prepared));
    return plan_statement(program, statement);
}

/* None of the statements allowed has a semicolon inside it. */
static sqecs_status take_statement(sqe_sql_program *program, sqe_lexer *lexer)
{
    sqecs_world *world = program->connection->world;
    sqe_sql_statement statement = {.text = lexer->token.text};
    SQE_TRY(check_first_word(world, lexer->token));
    while (lexer->token.kind != SQE_TOKEN_END && !sqe_token_is(lexer->token, ";")) {
        sqe_token token = sqe_lexer_take(lexer);
        statement.length = (size_t)(token.text + token.length - statement.text);
    }
    if (!SQE_PUSH(&world->memory, &program->statements, statement))
        return SQECS_NOMEM;
    return prepare_statement(program, &program->statements.items[program->statements.count - 1]);
}

static const char *engine_of(const sqe_sql_program *program)
{
    size_t planned = 0;
    for (size_t i = 0; i < program->statements.count; i++)
        planned += program->statements.items[i].plan != NULL;
    return planned == 0 ? "sqlite" : planned == program->statements.count ? "native" : "mixed";
}

/* Notes the calls that bear on more than their own statement. */
static void note_calls(sqe_sql_program *program, sqe_lexer lexer)
{
    for (; lexer.token.kind != SQE_TOKEN_END; sqe_lexer_take(&lexer)) {
        program->counts_changes |= sqe_lexer_sees_call(lexer, "last_insert_rowid") ||
                                   sqe_lexer_sees_call(lexer, "changes") ||
                                   sqe_lexer_sees_call(lexer, "total_changes");
        program->base.reads_any_event |= sqe_lexer_sees_call(lexer, "ecs_exec");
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
