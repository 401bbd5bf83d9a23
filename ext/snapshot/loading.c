#include "snapshot/loading.h"

#include "base/text.h"
#include "schedule/sql_views.h"
#include "schema/schema.h"
#include "sqlite/values.h"
#include "world/catalog.h"
#include "world/host.h"
#include "world/observers.h"

sqecs_status sqe_loading_read(sqe_loading *loading, sqe_table_query query)
{
    query.context = loading;
    return sqe_snapshot_read(&loading->snapshot, &query);
}

sqecs_status sqe_loading_read_rows(sqe_loading *loading, sqe_component *table,
                                   sqe_table_query query)
{
    if (table->transient)
        return SQECS_OK;
    loading->table = table;
    query.table = table->name;
    query.layout = &table->layout;
    query.unknown_advice = loading->unknown_advice;
    return sqe_loading_read(loading, query);
}

sqecs_status sqe_loading_page_number(sqe_loading *loading, sqlite3_value *given, uint32_t *number)
{
    int64_t page = 0;
    SQE_TRY(sqe_loading_number(loading, given, "page", SQE_PAGE_LIMIT - 1, &page));
    *number = (uint32_t)page;
    return SQECS_OK;
}

sqecs_status sqe_loading_page(sqe_loading *loading, sqlite3_value **leading, uint32_t *number,
                              sqe_component **owner)
{
    SQE_TRY(sqe_loading_page_number(loading, leading[0], number));
    *owner = NULL;
    if (sqlite3_value_type(leading[1]) == SQLITE_NULL)
        return SQECS_OK;
    const char *name = NULL;
    SQE_TRY(sqe_text_argument(loading->world, leading[1], "template", &name));
    sqe_component *named = sqe_catalog_find(loading->world, name);
    *owner = named && named->spawner ? named : NULL;
    return SQECS_OK;
}

/* A tag and a template both save just a list of entities, so a program may change one into the
 * other and still load its old files. */
static bool kind_has_entities(sqecs_kind kind)
{
    return kind == SQECS_KIND_COMPONENT || kind == SQECS_KIND_TEMPLATE;
}

static sqecs_status require_compatible_kind(sqecs_world *world, const sqe_component *ours,
                                            sqecs_kind theirs)
{
    if (ours->kind == theirs || (kind_has_entities(ours->kind) && kind_has_entities(theirs)))
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_CONSTRAINT,
                      "%s is of the kind %s in the file, but %s in the world", ours->name,
                      sqe_kind_name(theirs), sqe_kind_name(ours->kind));
}

static sqecs_status read_saved_kind(sqecs_world *world, sqlite3_value *given, sqecs_kind *kind)
{
    const char *module = NULL;
    *kind = SQECS_KIND_COMPONENT;
    if (sqlite3_value_type(given) == SQLITE_NULL)
        return SQECS_OK;
    SQE_TRY(sqe_text_argument(world, given, "kind", &module));
    if (sqe_schema_kind(module, kind))
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_INVALID, "the kind '%.80s' is unknown", module);
}

static sqecs_status parse_saved_declaration(sqecs_world *world, const char *name, sqecs_kind kind,
                                            sqlite3_value *given, sqe_component **table)
{
    const char *declaration = "";
    if (sqlite3_value_type(given) != SQLITE_NULL)
        SQE_TRY(sqe_text_argument(world, given, "declaration", &declaration));
    return sqe_schema_parse(world->host_context, name, kind, declaration, table);
}

/* Only the declaration tells which of the file's columns are axes. */
static sqecs_status keep_saved_grid(sqe_loading *loading, const char *name, sqlite3_value *given)
{
    sqe_component *grid = NULL;
    if (!SQE_RESERVE(&loading->world->memory, &loading->saved_grids, 1))
        return SQECS_NOMEM;
    SQE_TRY(parse_saved_declaration(loading->world, name, SQECS_KIND_GRID, given, &grid));
    loading->saved_grids.items[loading->saved_grids.count++] = grid;
    return SQECS_OK;
}

static sqecs_status define_from_file(sqe_loading *loading, const char *name, sqecs_kind kind,
                                     sqlite3_value *given)
{
    sqecs_world *world = loading->world;
    sqe_component *table = NULL;
    if (!SQE_RESERVE(&world->memory, &loading->defined, 1))
        return SQECS_NOMEM;
    SQE_TRY(parse_saved_declaration(world, name, kind, given, &table));
    SQE_TRY(sqe_catalog_register(world, table));
    loading->defined.items[loading->defined.count++] = table;
    return SQECS_OK;
}

static sqecs_status take_definition(void *context, sqlite3_value **leading, void *row)
{
    (void)row;
    sqe_loading *loading = context;
    sqecs_world *world = loading->world;
    const char *name = NULL;
    sqecs_kind kind;
    SQE_TRY(sqe_text_argument(world, leading[0], "name", &name));
    SQE_TRY(read_saved_kind(world, leading[1], &kind));
    const sqe_component *ours = sqe_catalog_find(world, name);
    if (loading->importing && !kind_has_entities(kind) && !(ours && kind_has_entities(ours->kind)))
        return SQECS_OK;
    if (ours) {
        SQE_TRY(require_compatible_kind(world, ours, kind));
        return ours->grid && loading->postponing ? keep_saved_grid(loading, name, leading[2])
                                                 : SQECS_OK;
    }
    sqecs_status status = define_from_file(loading, name, kind, leading[2]);
    if (status != SQECS_NOT_FOUND || !loading->postponing)
        return status;
    loading->postponed = true;
    return SQECS_OK;
}

/* Defines the file's tables that the world lacks. A save lists each table after those that it uses,
 * but someone who edits the file appends new ones, so the list may need a second reading. */
static sqecs_status add_definitions(sqe_loading *loading)
{
    sqe_table_query query = {
        "ecs_saved_components", {"name", "kind", "declaration"}, .take = take_definition};
    loading->postponing = true;
    SQE_TRY(sqe_loading_read(loading, query));
    loading->postponing = false;
    return loading->postponed ? sqe_loading_read(loading, query) : SQECS_OK;
}

static sqecs_status take_schema_row(void *context, sqlite3_value **leading, void *row)
{
    (void)row;
    sqecs_world *world = ((sqe_loading *)context)->world;
    const char *type = NULL;
    const char *name = NULL;
    SQE_TRY(sqe_text_argument(world, leading[0], "type", &type));
    if (sqlite3_value_int64(leading[2]) != 0 || sqe_name_equals(type, "trigger"))
        return SQECS_OK;
    SQE_TRY(sqe_text_argument(world, leading[1], "name", &name));
    const sqe_component *ours = sqe_catalog_find(world, name);
    if (ours ? ours->kind == SQECS_KIND_SPATIAL : !sqe_name_starts_with(name, "ecs_saved_"))
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_INVALID,
                      "%s is a view or a virtual table, and only ordinary tables are read", name);
}

/* Fails if a table to be loaded is a SQL view or a virtual table in the file. Skipping it would
 * silently lose its rows. */
static sqecs_status require_ordinary_tables(sqe_loading *loading)
{
    return sqe_loading_read(
        loading,
        (sqe_table_query){"sqlite_master", {"type", "name", "rootpage"}, .take = take_schema_row});
}

/* Creates the SQL tables last, because rolling back a CREATE makes SQLite read the whole schema
 * again. */
static sqecs_status define_and_fill(sqecs_world *world, void *argument)
{
    sqe_loading *loading = argument;
    SQE_TRY(add_definitions(loading));
    SQE_TRY(require_ordinary_tables(loading));
    SQE_TRY(loading->fill(loading));
    sqe_snapshot_close(&loading->snapshot);
    for (size_t i = 0; i < loading->defined.count; i++)
        SQE_TRY(sqe_schema_create_table(world->host_context, loading->defined.items[i]));
    return sqe_sql_views_declare(world);
}

sqecs_status sqe_loading_run(sqe_loading *loading)
{
    sqecs_world *world = loading->world;
    const char *path = loading->request->path;
    sqecs_status status =
        sqe_world_require_idle(world, loading->importing ? "an import" : "a load");
    if (status == SQECS_OK)
        status = sqe_snapshot_open(&loading->snapshot, world->host_context, path);
    if (status == SQECS_OK)
        status = sqe_run_then_notify(world, define_and_fill, loading);
    sqe_snapshot_close(&loading->snapshot);
    sqe_free(&world->memory, loading->defined.items);
    for (size_t i = 0; i < loading->saved_grids.count; i++)
        sqe_component_release(world, loading->saved_grids.items[i]);
    sqe_free(&world->memory, loading->saved_grids.items);
    sqe_keymap_free(&loading->new_ids, &world->memory);
    sqe_keymap_free(&loading->page_owners, &world->memory);
    sqe_keymap_free(&loading->page_sets, &world->memory);
    sqe_keymap_free(&loading->event_positions, &world->memory);
    if (status == SQECS_OK)
        return status;
    return SQE_EXPLAIN(world, status, "cannot %s '%.600s'", loading->importing ? "import" : "load",
                       path ? path : "");
}
