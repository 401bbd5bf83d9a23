/* Creates, connects, renames and drops virtual tables. SQLite may reconnect a table at any time,
 * and may have several objects for one table. So the world owns the data, and each object only
 * points to it. */
#include "tables/table.h"

#include "base/text.h"
#include "host/host.h"
#include "schema/schema.h"
#include "world/catalog.h"

/* The arguments of xCreate and xConnect. */
typedef struct table_request {
    sqe_connection *connection;
    const char *module, *schema, *name;
    int count;
    const char *const *arguments;
} table_request;

static table_request read_request(void *connection, int count, const char *const *given)
{
    return (table_request){connection, given[0], given[1], given[2], count - 3, given + 3};
}

static int disconnect_table(sqlite3_vtab *base)
{
    sqe_sql_table *table = (sqe_sql_table *)base;
    /* After sqlite3_deserialize, this may be our only chance to notice the new file before SQLite
     * next parses a statement. */
    if (table->connection->sentinel_connected)
        (void)sqe_connection_detect_reopen(table->connection);
    sqe_sql_table_detach(table);
    sqe_connection_release(table->connection);
    sqlite3_free(base->zErrMsg);
    sqlite3_free(table);
    return SQLITE_OK;
}

static sqecs_status make_table(sqe_connection *connection, sqe_component *component,
                               sqlite3_vtab **made)
{
    sqe_sql_table *table = sqlite3_malloc(sizeof *table);
    if (!table)
        return sqe_out_of_memory(&connection->world->error);
    *table =
        (sqe_sql_table){.connection = sqe_connection_hold(connection), .world = connection->world};
    sqecs_status status = sqe_sql_table_attach(table, component);
    if (status == SQECS_OK)
        status =
            sqe_sql_status(connection, sqlite3_declare_vtab(connection->db, table->declaration));
    if (status != SQECS_OK) {
        disconnect_table(&table->base);
        return component ? SQE_EXPLAIN(connection->world, status, "%s", component->name) : status;
    }
    sqlite3_vtab_config(connection->db, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
    sqlite3_vtab_config(connection->db, SQLITE_VTAB_INNOCUOUS);
    *made = &table->base;
    return SQECS_OK;
}

static sqecs_status require_main_schema(const table_request *request)
{
    if (sqe_name_equals(request->schema, "main"))
        return SQECS_OK;
    return SQE_REFUSE(request->connection->world, SQECS_INVALID,
                      "%s.%s: a connection has one world, whose tables are in main; read another "
                      "file's world with ecs_load",
                      request->schema, request->name);
}

/* While `syncing_schema`, our own DDL is updating SQLite's schema to match the catalog. A table
 * that such a DROP connects gets its old component, because SQLite keeps it if the DROP fails. */
static sqecs_status find_and_connect(const table_request *request, sqlite3_vtab **made)
{
    sqe_connection *connection = request->connection;
    SQE_TRY(require_main_schema(request));
    if (!connection->syncing_schema)
        SQE_TRY(sqe_connection_refresh(connection));
    sqe_component *component = connection->being_dropped;
    if (!component || !sqe_name_equals(component->name, request->name))
        component = sqe_catalog_find(connection->world, request->name);
    if (!component)
        return SQE_REFUSE(connection->world, SQECS_NOT_FOUND, "the world has no table %s",
                          request->name);
    return make_table(connection, component, made);
}

static int connect_table(sqlite3 *db, void *connection, int count, const char *const *given,
                         sqlite3_vtab **made, char **message)
{
    (void)db;
    table_request request = read_request(connection, count, given);
    return sqe_host_report(request.connection, message, find_and_connect(&request, made));
}

static int connect_entities(sqlite3 *db, void *connection, int count, const char *const *given,
                            sqlite3_vtab **made, char **message)
{
    (void)db;
    table_request request = read_request(connection, count, given);
    return sqe_report(request.connection->world, message, make_table(connection, NULL, made));
}

static sqecs_status join_arguments(const table_request *request, char **text)
{
    sqlite3_str *builder = sqlite3_str_new(request->connection->db);
    for (int i = 0; i < request->count; i++)
        sqlite3_str_appendf(builder, "%s%s", i ? "," : "", request->arguments[i]);
    return sqe_text_finish(&request->connection->world->error, builder, text);
}

static sqecs_status define_and_connect(const table_request *request, const char *arguments,
                                       sqlite3_vtab **made)
{
    sqe_connection *connection = request->connection;
    sqe_component *component = NULL;
    sqecs_kind kind = SQECS_KIND_COMPONENT;
    sqe_schema_kind(request->module, &kind);
    SQE_TRY(require_main_schema(request));
    SQE_TRY(sqe_world_require_unborrowed(connection->world));
    SQE_TRY(sqe_host_join_for_ddl(connection, request->name));
    SQE_TRY(sqe_schema_parse(connection, request->name, kind, arguments, &component));
    sqecs_status status = make_table(connection, component, made);
    if (status != SQECS_OK) {
        sqe_component_release(connection->world, component);
        return status;
    }
    status = sqe_catalog_register(connection->world, component);
    if (status != SQECS_OK)
        disconnect_table(*made);
    return status;
}

static sqecs_status create_as_requested(const table_request *request, sqlite3_vtab **made)
{
    char *arguments = NULL;
    SQE_TRY(join_arguments(request, &arguments));
    sqecs_status status = request->connection->syncing_schema
                              ? find_and_connect(request, made)
                              : define_and_connect(request, arguments, made);
    sqe_component *component = status == SQECS_OK ? ((sqe_sql_table *)*made)->component : NULL;
    if (component)
        component->declaration_hash = sqe_schema_hash(arguments);
    sqlite3_free(arguments);
    return status;
}

static int create_table(sqlite3 *db, void *connection, int count, const char *const *given,
                        sqlite3_vtab **made, char **message)
{
    (void)db;
    table_request request = read_request(connection, count, given);
    return sqe_report(request.connection->world, message, create_as_requested(&request, made));
}

/* Whether the plans that were made for `table` work on `next`. */
static bool suits_prepared_plans(const sqe_sql_table *table, const sqe_sql_table *next)
{
    bool has_own_plans = sqe_component_is_freestanding(table->component) ||
                         sqe_component_is_freestanding(next->component);
    return strcmp(next->declaration, table->declaration) == 0 &&
           (!has_own_plans || sqe_component_same_addressing(table->component, next->component));
}

sqecs_status sqe_sql_table_revalidate(sqe_sql_table *table)
{
    if (!table->component || !table->component->dropped)
        return SQECS_OK;
    sqe_component *successor =
        table->cursors ? NULL : sqe_catalog_find(table->world, table->component->name);
    sqe_sql_table next = {table->base, table->connection, table->world, .component = NULL};
    sqecs_status status = successor ? sqe_sql_table_attach(&next, successor) : SQECS_OK;
    if (status == SQECS_OK && (!successor || !suits_prepared_plans(table, &next)))
        status = SQE_REFUSE(table->world, SQECS_NOT_FOUND,
                            "%s was dropped or altered under this statement: run it again",
                            table->component->name);
    sqe_sql_table_detach(status == SQECS_OK ? table : &next);
    if (status == SQECS_OK)
        *table = next;
    return status;
}

static sqecs_status join_for_ddl(sqe_sql_table *table)
{
    SQE_TRY(sqe_host_join_for_ddl(table->connection, NULL));
    return sqe_sql_table_revalidate(table);
}

static int destroy_table(sqlite3_vtab *base)
{
    sqe_sql_table *table = (sqe_sql_table *)base;
    if (table->connection->syncing_schema)
        return disconnect_table(base);
    sqecs_status status = join_for_ddl(table);
    if (status == SQECS_OK)
        status = sqe_catalog_drop(table->world, table->component);
    /* SQLite shows only the standard text of the result code, and "constraint failed" is the
     * closest to "still in use". */
    if (status == SQECS_BUSY)
        return SQLITE_CONSTRAINT;
    return status == SQECS_OK ? disconnect_table(base) : sqe_code_of(table->world, status);
}

static int rename_sql_table(sqlite3_vtab *base, const char *name)
{
    sqe_sql_table *table = (sqe_sql_table *)base;
    sqecs_status status = join_for_ddl(table);
    if (status == SQECS_OK)
        status = sqe_catalog_rename(table->world, table->component, name);
    return sqe_sql_table_report(table, status);
}

#define TABLE_METHODS                                                                            \
    .xBestIndex = sqe_sql_table_plan, .xDisconnect = disconnect_table, .xOpen = sqe_cursor_open, \
    .xClose = sqe_cursor_close, .xFilter = sqe_cursor_start, .xNext = sqe_cursor_next,           \
    .xEof = sqe_cursor_ended, .xColumn = sqe_cursor_column, .xRowid = sqe_cursor_rowid,          \
    .xUpdate = sqe_sql_table_write

int sqe_entities_register(sqe_connection *connection)
{
    static const sqlite3_module entities = {.xConnect = connect_entities, TABLE_METHODS};
    return sqe_module_register(connection, "ecs_entities", &entities);
}

/* A sandbox has no schema, so each of the world's tables is registered there as an eponymous
 * module. */
int sqe_tables_register(sqe_connection *connection)
{
    static const sqlite3_module declared = {.xCreate = create_table,
                                            .xConnect = connect_table,
                                            .xDestroy = destroy_table,
                                            .xRename = rename_sql_table,
                                            TABLE_METHODS};
    static const sqlite3_module eponymous = {.xConnect = connect_table, TABLE_METHODS};
    int code = SQLITE_OK;
    if (connection->sandbox_of) {
        SQE_EACH_COMPONENT (component, connection->world)
            if (code == SQLITE_OK)
                code = sqe_module_register(connection, component->name, &eponymous);
        return code;
    }
    for (sqecs_kind kind = 0; code == SQLITE_OK && kind <= SQECS_KIND_GRID; kind++)
        code = sqe_module_register(connection, sqe_kind_name(kind), &declared);
    return code;
}
