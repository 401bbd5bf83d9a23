/* Updating the world's catalog from sqlite_schema, which is the authority for table definitions. */
#include "base/text.h"
#include "connection/statements.h"
#include "host/host_store.h"
#include "schedule/schedule.h"
#include "schema/alter.h"
#include "schema/schema.h"
#include "sqlite/values.h"
#include "views/views.h"
#include "world/catalog.h"
#include "world/spawn.h"

typedef struct table_declaration {
    char *name;
    char *arguments;
    sqecs_kind kind;
    bool defined;                   /* the world has the table, as declared */
    const sqe_component *old_table; /* the dropped table whose rows the new one inherits, or NULL */
} table_declaration;

typedef SQE_ARRAY(table_declaration) table_declarations;

/* Finds the kind in CREATE VIRTUAL TABLE name USING module(arguments), and leaves the lexer after
 * the module's name. Returns false for a module that declares no table of the world. */
static bool read_module(sqe_lexer *lexer, sqecs_kind *kind)
{
    while (lexer->token.kind != SQE_TOKEN_END && !sqe_lexer_accept(lexer, "USING"))
        sqe_lexer_take(lexer);
    sqe_token module = sqe_lexer_take(lexer);
    char name[16];
    if (module.kind == SQE_TOKEN_END || module.kind == SQE_TOKEN_UNFINISHED ||
        module.length >= sizeof name)
        return false;
    sqe_token_unquote(module, name);
    return sqe_schema_kind(name, kind);
}

/* Returns a copy of the text between the brackets, which is empty if there are no brackets. */
static char *copy_arguments(sqe_lexer lexer)
{
    const char *start = sqe_lexer_take(&lexer).text;
    const char *end = start;
    while (lexer.token.kind != SQE_TOKEN_END)
        end = sqe_lexer_take(&lexer).text;
    return end > start ? sqlite3_mprintf("%.*s", (int)(end - start - 1), start + 1)
                       : sqlite3_mprintf("");
}

static sqecs_status add_declaration(sqe_connection *connection, sqlite3_stmt *row,
                                    table_declarations *list)
{
    sqecs_world *world = connection->world;
    const char *name = (const char *)sqlite3_column_text(row, 0);
    const char *sql = (const char *)sqlite3_column_text(row, 1);
    if (!name || !sql)
        return sqe_out_of_memory(&world->error);
    const char *created = connection->store->created;
    table_declaration found = {0};
    sqe_lexer lexer = sqe_lexer_over(sql, strlen(sql));
    if (!read_module(&lexer, &found.kind) || (created && sqe_name_equals(name, created)))
        return SQECS_OK;
    if (!SQE_RESERVE(&world->memory, list, 1))
        return SQECS_NOMEM;
    found.name = sqlite3_mprintf("%s", name);
    found.arguments = copy_arguments(lexer);
    list->items[list->count++] = found;
    return found.name && found.arguments ? SQECS_OK : sqe_out_of_memory(&world->error);
}

static sqecs_status list_declarations(sqe_connection *connection, table_declarations *list)
{
    sqlite3_stmt *statement = NULL;
    SQE_TRY(
        sqe_statement_borrow(connection,
                             "SELECT name, sql FROM main.sqlite_schema WHERE type = 'table' AND "
                             "rootpage = 0 AND name NOT NULL AND sql NOT NULL",
                             &statement));
    sqecs_status status = SQECS_OK;
    for (int code = SQLITE_ROW; status == SQECS_OK && code == SQLITE_ROW;) {
        code = sqlite3_step(statement);
        status = code == SQLITE_ROW ? add_declaration(connection, statement, list)
                                    : sqe_sql_status(connection, code);
    }
    sqe_statement_return(connection, statement);
    return status;
}

/* Sets `declared->defined` if the world's table matches the declaration. The text that created the
 * table is recognised by its hash, so differences in parsing literals cannot cause a mismatch. Text
 * that does not parse is a mismatch and not an error, since it may name a table that is not defined
 * yet. */
static sqecs_status compare_declaration(sqe_connection *connection, table_declaration *declared,
                                        const sqe_component *present)
{
    declared->defined = present->declaration_hash == sqe_schema_hash(declared->arguments);
    if (declared->defined)
        return SQECS_OK;
    sqe_component *parsed = NULL;
    char *ours = NULL;
    char *theirs = NULL;
    sqecs_status status =
        sqe_schema_parse(connection, declared->name, declared->kind, declared->arguments, &parsed);
    if (status != SQECS_OK)
        return status == SQECS_NOMEM || status == SQECS_INTERRUPTED ? status : SQECS_OK;
    status = sqe_schema_text(&connection->world->error, present, NULL, &ours);
    if (status == SQECS_OK)
        status = sqe_schema_text(&connection->world->error, parsed, NULL, &theirs);
    declared->defined = status == SQECS_OK && strcmp(ours, theirs) == 0;
    sqlite3_free(ours);
    sqlite3_free(theirs);
    sqe_component_release(connection->world, parsed);
    return status;
}

/* Sets `current[id]` for each component that can stay: it matches its declaration, and so do all of
 * its parts. */
static sqecs_status find_current(sqe_connection *connection, table_declarations *list,
                                 bool *current)
{
    sqecs_world *world = connection->world;
    for (size_t i = 0; i < list->count; i++) {
        const sqe_component *present = sqe_catalog_find(world, list->items[i].name);
        if (!present || present->kind != list->items[i].kind)
            continue;
        SQE_TRY(compare_declaration(connection, &list->items[i], present));
        current[present->id] = list->items[i].defined;
    }
    for (bool changed = true; changed;) {
        changed = false;
        SQE_EACH_COMPONENT (user, world)
            for (size_t i = 0; current[user->id] && i < user->parts.count; i++)
                if (!current[user->parts.items[i].component->id]) {
                    current[user->id] = false;
                    changed = true;
                }
    }
    return SQECS_OK;
}

static bool holds_state(const sqe_component *component)
{
    return !component->transient &&
           (component->rows.count || component->stamps.count || component->removals.count ||
            (component->spawner && component->spawner->pages.count));
}

static table_declaration *declaration_named(const table_declarations *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (sqe_name_equals(list->items[i].name, name))
            return &list->items[i];
    return NULL;
}

static bool is_stored(sqe_connection *connection, sqe_component *component)
{
    sqe_section section = sqe_section_of(component);
    return sqe_directory_entry(&connection->store->committed.directory, &section).number;
}

static sqecs_status refuse_to_lose(sqe_connection *connection, const char *who, const char *name)
{
    connection->store->diverged = true;
    return SQE_REFUSE(connection->world, SQECS_FAILED,
                      "%s has altered, renamed or dropped %s while the world here has changes that "
                      "are not written: keep them with ecs_save, or give them up with ecs_reload",
                      who, name);
}

/* Decides what happens to an outdated table's rows before it is dropped, and fails if unwritten
 * rows would be lost. A table that was never written may be lost if this connection has restored a
 * backup that does not declare it. */
static sqecs_status prepare_to_drop_table(sqe_connection *connection, table_declarations *list,
                                          sqe_catalog_refresh *catalog_refresh,
                                          sqe_component *component)
{
    table_declaration *declared = declaration_named(list, component->name);
    sqe_outdated_rows rows = catalog_refresh->rows;
    if (rows != SQE_ROWS_DISCARDED && component->transient && component->rows.count && declared &&
        declared->kind == component->kind)
        declared->old_table = component;
    if (!holds_state(component))
        return SQECS_OK;
    if (rows == SQE_ROWS_IN_CONFLICT)
        return refuse_to_lose(connection, "another connection", component->name);
    if (rows == SQE_ROWS_UNWRITTEN && (declared || is_stored(connection, component)))
        return refuse_to_lose(connection, "a restore or an edit of sqlite_schema", component->name);
    catalog_refresh->must_read_state |= rows != SQE_ROWS_UNWRITTEN;
    return SQECS_OK;
}

static sqecs_status drop_outdated(sqe_connection *connection, table_declarations *list,
                                  sqe_catalog_refresh *catalog_refresh)
{
    sqecs_world *world = connection->world;
    bool current[SQECS_MAX_COMPONENTS] = {0};
    SQE_TRY(find_current(connection, list, current));
    for (bool dropped = true; dropped;) {
        dropped = false;
        for (uint32_t id = world->catalog->end; id-- > 0;) {
            sqe_component *component = world->catalog->components[id];
            if (!component || component->builtin || current[id] || component->dependents)
                continue;
            SQE_TRY(prepare_to_drop_table(connection, list, catalog_refresh, component));
            SQE_TRY(sqe_catalog_drop(world, component));
            dropped = true;
        }
    }
    for (size_t i = 0; i < list->count; i++)
        list->items[i].defined = sqe_catalog_find(world, list->items[i].name) != NULL;
    return SQECS_OK;
}

static void note_defined(table_declaration *declared, sqe_component *component)
{
    component->declaration_hash = sqe_schema_hash(declared->arguments);
    declared->defined = true;
}

/* The database has no copy of transient rows, so they move into the altered table. */
static sqecs_status carry_transient_rows(sqe_connection *connection, table_declaration *declared)
{
    sqecs_world *world = connection->world;
    sqecs_status status =
        sqe_table_redeclare(connection, declared->old_table, declared->arguments, true);
    if (status == SQECS_OK) {
        note_defined(declared, sqe_catalog_find(world, declared->name));
        return SQECS_OK;
    }
    connection->store->diverged = !sqe_status_aborts_transaction(status);
    return SQE_EXPLAIN(world, status,
                       "%s was altered, and its transient rows cannot follow; ecs_reload gives "
                       "them up",
                       declared->name);
}

static sqecs_status define_declared(sqe_connection *connection, table_declaration *declared)
{
    sqe_component *component = NULL;
    SQE_TRY(sqe_schema_parse(connection, declared->name, declared->kind, declared->arguments,
                             &component));
    SQE_TRY(sqe_catalog_register(connection->world, component));
    note_defined(declared, component);
    return SQECS_OK;
}

/* Defines the declared tables that the world lacks. A table may be listed before one that it uses,
 * so failures are retried until no more succeed. */
static sqecs_status define_missing(sqe_connection *connection, table_declarations *list)
{
    for (;;) {
        sqecs_status failure = SQECS_OK;
        bool progressed = false;
        for (size_t i = 0; i < list->count; i++) {
            if (list->items[i].defined)
                continue;
            sqecs_status status = define_declared(connection, &list->items[i]);
            if (status == SQECS_NOMEM || status == SQECS_LIMIT || status == SQECS_INTERRUPTED)
                return status;
            progressed |= status == SQECS_OK;
            failure = status == SQECS_OK ? failure : status;
        }
        if (failure == SQECS_OK || !progressed)
            return failure;
    }
}

sqecs_status sqe_host_refresh_catalog(sqe_connection *connection,
                                      sqe_catalog_refresh *catalog_refresh)
{
    table_declarations list = {0};
    sqecs_status status = list_declarations(connection, &list);
    if (status == SQECS_OK)
        status = drop_outdated(connection, &list, catalog_refresh);
    for (size_t i = 0; status == SQECS_OK && i < list.count; i++)
        if (list.items[i].old_table)
            status = carry_transient_rows(connection, &list.items[i]);
    if (status == SQECS_OK)
        status = define_missing(connection, &list);
    if (status == SQECS_OK)
        status = sqe_views_refresh(connection);
    for (size_t i = 0; i < list.count; i++) {
        sqlite3_free(list.items[i].name);
        sqlite3_free(list.items[i].arguments);
    }
    sqe_free(&connection->world->memory, list.items);
    return status;
}
