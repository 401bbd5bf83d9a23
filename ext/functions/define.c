/* ecs_define, which makes the world's definitions those of a text. */
#include "define/define.h"
#include "functions/functions.h"
#include "systems/program.h"

static bool statement_calls_define(sqlite3_stmt *statement)
{
    const char *sql = sqlite3_stmt_busy(statement) ? sqlite3_sql(statement) : NULL;
    for (sqe_lexer lexer = sqe_lexer_over(sql ? sql : "", sql ? strlen(sql) : 0);
         lexer.token.kind != SQE_TOKEN_END; sqe_lexer_take(&lexer))
        if (sqe_lexer_is_at_call(lexer, "ecs_define"))
            return true;
    return false;
}

/* SQLite lets a TEMP view or trigger call even a DIRECTONLY function. So the call must be written
 * out in a running statement, and that must be the host's own, not one of a program. */
static sqecs_status require_direct_call(const sqe_call *call)
{
    sqlite3 *db = call->connection->db;
    bool is_direct = false;
    for (sqlite3_stmt *statement = sqlite3_next_stmt(db, NULL); statement && !is_direct;
         statement = sqlite3_next_stmt(db, statement))
        is_direct = statement_calls_define(statement);
    for (const sqe_sql_program *program = call->connection->programs; program;
         program = program->next)
        is_direct &= !program->running;
    if (is_direct)
        return SQECS_OK;
    return SQE_REFUSE(call->world, SQECS_INVALID,
                      "unsafe use: it is not possible inside a system, query, view or trigger");
}

/* A BLOB is taken as UTF-8, whatever the database's encoding. */
static sqecs_status read_definitions_argument(const sqe_call *call, sqe_excerpt *text)
{
    sqlite3_value *given = call->arguments[0];
    int type = sqlite3_value_type(given);
    if (type == SQLITE_NULL)
        return SQE_REFUSE(call->world, SQECS_INVALID,
                          "the SQL must be text or a BLOB, not NULL, which is what readfile gives "
                          "for a missing file");
    const char *bytes =
        type == SQLITE_BLOB ? sqlite3_value_blob(given) : (const char *)sqlite3_value_text(given);
    *text = (sqe_excerpt){bytes ? bytes : "", (size_t)sqlite3_value_bytes(given)};
    if (!bytes && (type != SQLITE_BLOB || text->length))
        return sqe_out_of_memory(&call->world->error);
    return SQECS_OK;
}

static sqecs_status call_define(sqe_call *call)
{
    sqe_define_request request = {0};
    SQE_TRY(require_direct_call(call));
    SQE_TRY(read_definitions_argument(call, &request.text));
    SQE_TRY(sqe_drop_unknown_argument(call, 1, &request.drop_unknown));
    SQE_TRY(sqe_define(call->world, &request));
    sqlite3_result_int64(call->context, (sqlite3_int64)request.changes);
    return SQECS_OK;
}

const sqe_function sqe_define_functions[] = {
    {.name = "ecs_define",
     .min_arguments = 1,
     .max_arguments = 2,
     .effect = SQE_RUNS_SQL,
     .scope = SQE_GUARDED,
     .in_console = true,
     .run = call_define,
     .help =
         {"ecs_define(sql [, 'drop_unknown'])",
          "Makes the world's tables, views, phases and SQL systems those of a text, such as "
          "readfile('game.sql'), and keeps the rows. Returns the number of definitions changed.",
          "SELECT ecs_define('CREATE VIRTUAL TABLE mana USING component(points INT)')"}},
    {0}};
