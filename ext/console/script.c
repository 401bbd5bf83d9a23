/* Running a page's statements. A console has no schema of its own, so CREATE and DROP act on the
 * world instead. No other kind of statement reaches SQLite unless it only reads or writes rows. */
#include "console/console.h"

#include "base/text.h"
#include "connection/transaction.h"
#include "define/define.h"
#include "registry/function.h"
#include "sandbox/sandbox.h"
#include "schedule/sql_views.h"
#include "views/views.h"
#include "world/catalog.h"
#include "world/trace.h"

enum {
    MAX_DROPPED_NAME = 1000
};

typedef struct console_script {
    sqe_console *console;
    sqe_excerpt text;
    sqe_reply_writer reply;
    const char *fault; /* the place that a failure is reported at */
} console_script;

/* ---- Reading and writing rows ---- */

static sqecs_status explain_missing_function(const sqe_connection *console, sqecs_status status)
{
    static const char prefix[] = "no such function: ";
    sqecs_world *world = console->world;
    const char *message = world->error.message;
    if (!sqe_name_starts_with(message, prefix) ||
        !sqe_function_find(console, message + sizeof prefix - 1))
        return status;
    return SQE_REFUSE(world, status, "a page may not call %s, which reaches files",
                      message + sizeof prefix - 1);
}

static sqecs_status prepare_and_step(console_script *script, sqe_excerpt sql, int *code)
{
    sqe_connection *console = script->console->connection;
    sqlite3_stmt *statement = NULL;
    *code = sqlite3_prepare_v2(console->db, sql.text, (int)sql.length, &statement, NULL);
    if (*code != SQLITE_OK) {
        script->fault += SQE_MAX(sqlite3_error_offset(console->db), 0);
        return explain_missing_function(console, sqe_sql_status(console, *code));
    }
    sqecs_status status =
        sqlite3_bind_parameter_count(statement)
            ? SQE_REFUSE(console->world, SQECS_INVALID,
                         "a parameter has no value here: :dt, :tick and :time are for systems")
            : sqe_reply_add_result(&script->reply, statement, code);
    sqlite3_finalize(statement);
    if (*code == SQLITE_ABORT)
        return SQE_REFUSE(console->world, status, "it alters a table that it is still reading");
    return status;
}

static sqecs_status run_on_console(console_script *script, sqe_excerpt sql)
{
    sqe_console *console = script->console;
    sqecs_world *world = console->host->world;
    int code = SQLITE_OK;
    SQE_TRY(sqe_sandbox_enter_console(console->host, &console->connection));
    sqe_memory_set_ceiling(&world->memory, sqe_sandbox_world_bytes(world));
    sqecs_status status =
        sqe_memory_lift_ceiling(&world->memory, prepare_and_step(script, sql, &code));
    sqe_spawning_finish(console->connection);
    return sqe_sandbox_leave(console->connection, code, status);
}

/* ---- CREATE and DROP ---- */

static sqecs_status create_in_world(sqecs_world *world, sqe_lexer lexer, sqe_excerpt sql)
{
    if (!sqe_lexer_accept(&lexer, "TEMP"))
        sqe_lexer_accept(&lexer, "TEMPORARY");
    if (sqe_token_is(lexer.token, "VIRTUAL") || sqe_token_is(lexer.token, "VIEW"))
        return sqe_define(world, &(sqe_define_request){sql, .only_creates = true});
    return SQE_REFUSE(world, SQECS_INVALID,
                      "a page may create only views and the world's tables: for a table of plain "
                      "rows, write CREATE VIRTUAL TABLE name USING relation(...)");
}

static sqecs_status drop_named(sqecs_world *world, const char *name, bool if_exists)
{
    const sqe_component *table = sqe_catalog_find(world, name);
    if (table)
        return sqecs_component_drop(world, table->handle);
    if (!sqe_sql_view_find(world, name))
        return if_exists ? SQECS_OK
                         : SQE_REFUSE(world, SQECS_NOT_FOUND,
                                      "the world has no such table or view: %s", name);
    SQE_TRY(sqe_view_drop_if_worlds(world->host_context, "temp", name));
    SQE_TRY(sqe_view_drop_if_worlds(world->host_context, "main", name));
    return sqe_views_refresh(world->host_context);
}

static sqecs_status drop_from_world(sqecs_world *world, sqe_lexer lexer)
{
    char name[MAX_DROPPED_NAME];
    bool has_kind = sqe_lexer_accept(&lexer, "TABLE") || sqe_lexer_accept(&lexer, "VIEW");
    bool if_exists = sqe_lexer_accept(&lexer, "IF") && sqe_lexer_accept(&lexer, "EXISTS");
    sqe_token token = sqe_lexer_take(&lexer);
    if ((sqe_token_spells(token, "main") || sqe_token_spells(token, "temp")) &&
        sqe_lexer_accept(&lexer, "."))
        token = sqe_lexer_take(&lexer);
    if (!has_kind || !sqe_token_may_be_name(token) || token.length >= sizeof name ||
        lexer.token.kind != SQE_TOKEN_END)
        return SQE_REFUSE(world, SQECS_INVALID, "write DROP TABLE name, or DROP VIEW name");
    sqe_token_unquote(token, name);
    return drop_named(world, name, if_exists);
}

/* ---- Statements ---- */

typedef struct refused_statement {
    const char *first_word;
    const char *reason;
} refused_statement;

static const char *reason_to_refuse(sqe_token first)
{
    static const char one_transaction[] = "each run is one transaction already";
    static const char reaches_host[] = "a page has only the world's tables, and no files";
    static const refused_statement refused[] = {
        {"BEGIN", one_transaction},
        {"COMMIT", one_transaction},
        {"END", one_transaction},
        {"ROLLBACK", one_transaction},
        {"SAVEPOINT", one_transaction},
        {"RELEASE", one_transaction},
        {"ATTACH", reaches_host},
        {"DETACH", reaches_host},
        {"VACUUM", reaches_host},
        {"PRAGMA", reaches_host},
        {"ANALYZE", reaches_host},
        {"REINDEX", reaches_host},
        {"ALTER", "write SELECT ecs_alter(name, fields)"},
        {".", "such commands belong to the sqlite3 shell; ecs_components lists the tables"}};
    for (size_t i = 0; i < SQE_COUNT_OF(refused); i++)
        if (sqe_token_is(first, refused[i].first_word))
            return refused[i].reason;
    return NULL;
}

static sqecs_status run_console_statement(console_script *script, sqe_excerpt sql)
{
    sqecs_world *world = script->console->host->world;
    sqe_lexer lexer = sqe_lexer_over(sql.text, sql.length);
    sqe_token first = sqe_lexer_take(&lexer);
    const char *reason = reason_to_refuse(first);
    if (reason)
        return SQE_REFUSE(world, SQECS_INVALID, "\"%.*s\" is not possible here: %s",
                          (int)first.length, first.text, reason);
    if (!sqe_token_is(first, "CREATE") && !sqe_token_is(first, "DROP"))
        return run_on_console(script, sql);
    SQE_TRY(sqe_token_is(first, "DROP") ? drop_from_world(world, lexer)
                                        : create_in_world(world, lexer, sql));
    sqe_reply_add_empty_result(&script->reply);
    return sqe_reply_check(&script->reply);
}

static sqecs_status run_console_script(sqecs_world *world, void *script_pointer)
{
    console_script *script = script_pointer;
    const char *nul = memchr(script->text.text, '\0', script->text.length);
    if (nul) {
        script->fault = nul;
        return SQE_REFUSE(world, SQECS_INVALID, "the SQL has a NUL character");
    }
    SQE_TRY(sqe_trace_catch_up(world));
    for (sqe_lexer lexer = sqe_lexer_over(script->text.text, script->text.length);
         lexer.token.kind != SQE_TOKEN_END;) {
        if (sqe_lexer_accept(&lexer, ";"))
            continue;
        sqe_excerpt sql;
        sqe_lexer_take_statement(&lexer, &sql);
        script->fault = sql.text;
        SQE_TRY(sqe_connection_check_page_request(script->console->host));
        SQE_TRY(run_console_statement(script, sql));
        SQE_TRY(sqe_trace_catch_up(world));
    }
    return SQECS_OK;
}

sqe_reply sqe_console_run(sqe_console *console, sqe_excerpt sql, sqe_reply_form form)
{
    console_script script = {console, sql, sqe_reply_begin(console->host, form, true), sql.text};
    sqecs_status status = sqe_console_serve(console, run_console_script, &script);
    return sqe_reply_finish(&script.reply, status, (size_t)(script.fault - sql.text));
}
