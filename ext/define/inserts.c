/* Running the text's INSERTs, so that they find ecs_systems, ecs_phases and their relations as a
 * new world has them. */
#include "define/defining.h"

#include "base/text.h"
#include "connection/collect.h"
#include "connection/statements.h"
#include "sandbox/sandbox.h"
#include "schedule/redefinition.h"
#include "views/views.h"
#include "world/catalog.h"

/* ---- Relations ---- */

static sqecs_status read_relation(sqe_defining *work, const char *name, sqe_value_list *rows)
{
    sqlite3_stmt *scan = NULL;
    SQE_TRY(sqe_statement_format(work->connection, &scan, "SELECT * FROM main.\"%w\"", name));
    sqecs_status status = sqe_statement_collect(work->connection, scan, rows, NULL);
    sqlite3_finalize(scan);
    return status;
}

static bool is_refilled(const sqe_defining *work, const char *name)
{
    for (size_t i = 0; i < work->refills.count; i++)
        if (sqe_name_equals(work->refills.items[i].first_insert->name, name))
            return true;
    return false;
}

static sqecs_status require_relation(sqe_defining *work, const char *name)
{
    const sqe_component *table = sqe_catalog_find(work->world, name);
    const sqe_definition *created = sqe_defining_find(work, name);
    if (created ? created->kind == SQE_DEFINES_TABLE && created->table_kind == SQECS_KIND_RELATION
                : table && table->kind == SQECS_KIND_RELATION)
        return SQECS_OK;
    return SQE_REFUSE(work->world, SQECS_INVALID,
                      "%s%s: the text may insert only into ecs_systems, ecs_phases and relations",
                      created || table ? "this is not a relation: " : "no such relation: ", name);
}

static sqecs_status empty_relation(sqe_defining *work, const sqe_definition *insert)
{
    sqecs_world *world = work->world;
    SQE_TRY(require_relation(work, insert->name));
    const sqe_component *table = sqe_catalog_find(world, insert->name);
    if (!SQE_PUSH(&world->memory, &work->refills, ((sqe_refill){.first_insert = insert})))
        return SQECS_NOMEM;
    if (!table || table->kind != SQECS_KIND_RELATION)
        return SQECS_OK;
    SQE_TRY(
        read_relation(work, insert->name, &work->refills.items[work->refills.count - 1].old_rows));
    return sqe_execute(&world->error, work->connection->db, "DELETE FROM main.\"%w\"",
                       insert->name);
}

sqecs_status sqe_defining_empty_relations(sqe_defining *work)
{
    SQE_EACH_DEFINITION (definition, work) {
        sqe_defining_enter(work, definition);
        if (definition->kind == SQE_DEFINES_ROWS && !is_refilled(work, definition->name))
            SQE_TRY(empty_relation(work, definition));
    }
    return SQECS_OK;
}

static bool value_lists_are_equal(const sqe_value_list *a, const sqe_value_list *b)
{
    if (a->values.count != b->values.count)
        return false;
    for (size_t i = 0; i < a->values.count; i++)
        if (!sqe_value_equals(sqe_value_list_at(a, i), sqe_value_list_at(b, i)))
            return false;
    return true;
}

/* A relation counts once, even if both its declaration and its rows have changed. */
static sqecs_status count_refill(sqe_defining *work, const sqe_refill *refill)
{
    const char *name = refill->first_insert->name;
    const sqe_definition *created = sqe_defining_find(work, name);
    if (created && created->is_counted)
        return SQECS_OK;
    sqe_value_list rows = {0};
    sqe_defining_enter(work, refill->first_insert);
    sqecs_status status = read_relation(work, name, &rows);
    work->request->changes += !value_lists_are_equal(&rows, &refill->old_rows);
    sqe_value_list_free(&work->world->memory, &rows);
    return status;
}

/* ---- Running ---- */

/* Whether the message is about the system or phase that the string names: "system NAME: ...". */
static bool message_is_about(const char *message, sqe_token string)
{
    const char *name = strchr(message, ' ');
    size_t length = string.length - 2;
    return (sqe_name_starts_with(message, "system ") || sqe_name_starts_with(message, "phase ")) &&
           strncmp(name + 1, string.text + 1, length) == 0 && name[1 + length] == ':';
}

/* One INSERT often holds all of a game's systems, so this finds the row that the error is about.
 * The name usually starts its row; elsewhere, the same string may name a phase. */
static const char *find_failed_row(const char *message, sqe_excerpt insert)
{
    const char *found = NULL;
    bool starts_row = false;
    for (sqe_lexer lexer = sqe_lexer_over(insert.text, insert.length);
         lexer.token.kind != SQE_TOKEN_END; starts_row = sqe_token_is(sqe_lexer_take(&lexer), "("))
        if (lexer.token.kind == SQE_TOKEN_STRING && message_is_about(message, lexer.token) &&
            (starts_row || !found))
            found = lexer.token.text;
    return found;
}

/* The target is named with its schema, so that a TEMP table can't hide it. */
static sqecs_status run_insert(sqe_defining *work, sqe_connection *runs_on,
                               const sqe_definition *insert)
{
    sqe_defining_enter(work, insert);
    sqecs_status status =
        sqe_statement_run_joined(runs_on,
                                 sqlite3_mprintf("%.*s main.\"%w\" ", (int)insert->head.length,
                                                 insert->head.text, insert->name),
                                 insert->tail, &work->fault);
    if (status != SQECS_OK && !work->fault)
        work->fault = find_failed_row(work->world->error.message, insert->tail);
    return status;
}

static sqecs_status run_inserts_on(sqe_defining *work, sqe_connection *runs_on)
{
    SQE_EACH_DEFINITION (definition, work)
        if (definition->kind == SQE_DEFINES_SCHEDULE || definition->kind == SQE_DEFINES_ROWS)
            SQE_TRY(run_insert(work, runs_on, definition));
    return SQECS_OK;
}

/* The console that called ecs_define lacks the new tables, so this opens another. */
static sqecs_status run_inserts_in_console(sqe_defining *work)
{
    sqe_connection *console = NULL;
    sqecs_status status = sqe_sandbox_enter_console(work->connection, &console);
    if (status == SQECS_OK) {
        status = run_inserts_on(work, console);
        status = sqe_sandbox_leave(
            console, status == SQECS_INTERRUPTED ? SQLITE_INTERRUPT : SQLITE_OK, status);
    }
    sqe_sandbox_close(&console);
    return status;
}

static sqecs_status run_inserts(sqe_defining *work)
{
    SQE_TRY(sqe_connection_detect_schema_change(work->connection));
    SQE_TRY(sqe_sql_is_confined(work->world) ? run_inserts_in_console(work)
                                             : run_inserts_on(work, work->connection));
    for (size_t i = 0; i < work->refills.count; i++)
        SQE_TRY(count_refill(work, &work->refills.items[i]));
    work->statement = NULL;
    return sqe_redefinition_finish(work->world, &work->request->changes);
}

sqecs_status sqe_defining_inserts(sqe_defining *work)
{
    sqe_redefinition redefinition = {0};
    sqecs_status status = sqe_redefinition_open(work->world, &redefinition);
    if (status == SQECS_OK)
        status = run_inserts(work);
    sqe_redefinition_close(work->world, &redefinition);
    return status;
}
