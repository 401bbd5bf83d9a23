/* Altering a table. The table, and the templates and spatial indexes that use it, are dropped and
 * declared again. Each new table is filled from the old one, which the journal still holds. */
#include "schema/alter.h"
#include "schema/schema.h"
#include "sqlite/values.h"
#include "world/catalog.h"
#include "world/host.h"
#include "world/index.h"
#include "world/references.h"

typedef struct alteration {
    sqe_connection *connection;
    sqecs_world *world;
    const sqe_alter_request *request;
    SQE_ARRAY(sqe_component *) tables; /* the altered table, then those that depend on it */
    SQE_ARRAY(char *) declarations;    /* the new declaration of each of `tables` */
} alteration;

/* Whether `table` is a part of `user`, directly or through a template. */
static bool depends_on(const sqe_component *user, const sqe_component *table)
{
    for (size_t i = 0; i < user->parts.count; i++) {
        const sqe_component *part = user->parts.items[i].component;
        if (part == table || sqe_component_find_part(part, table))
            return true;
    }
    return false;
}

static sqecs_status list_affected(alteration *work, sqe_component *altered)
{
    sqecs_world *world = work->world;
    SQE_EACH_COMPONENT (table, world) {
        if (table != altered && !depends_on(table, altered))
            continue;
        if (!SQE_PUSH(&world->memory, &work->tables, table))
            return SQECS_NOMEM;
    }
    sqe_sort_for_declaring(work->tables.items, work->tables.count);
    return SQECS_OK;
}

static sqecs_status render_declarations(alteration *work)
{
    if (!SQE_RESERVE(&work->world->memory, &work->declarations, work->tables.count))
        return SQECS_NOMEM;
    for (size_t i = 0; i < work->tables.count; i++) {
        sqlite3_str *text = sqlite3_str_new(NULL);
        if (i == 0)
            sqlite3_str_appendall(text, work->request->declaration);
        else
            sqe_schema_render(text, work->tables.items[i], NULL);
        SQE_TRY(sqe_text_finish(&work->world->error, text, &work->declarations.items[i]));
        work->declarations.count++;
    }
    return SQECS_OK;
}

static sqecs_status replace_in_catalog(alteration *work)
{
    sqecs_world *world = work->world;
    sqe_component **tables = work->tables.items;
    for (size_t i = work->tables.count; i-- > 0;)
        SQE_TRY(sqe_catalog_drop(world, tables[i]));
    for (size_t i = 0; i < work->tables.count; i++) {
        sqecs_status status = sqe_table_redeclare(
            work->connection, tables[i], work->declarations.items[i], work->request->drop_unknown);
        if (status != SQECS_OK && i > 0)
            return SQE_EXPLAIN(world, status, "the %s %s would not fit, so change or drop it first",
                               tables[i]->spawner ? "template" : "spatial index", tables[i]->name);
        SQE_TRY(status);
    }
    return SQECS_OK;
}

static sqecs_status alter_tables(alteration *work)
{
    sqecs_world *world = work->world;
    SQE_TRY(sqe_world_require_idle(world, "altering a table"));
    sqe_component *altered = sqe_catalog_find(world, work->request->name);
    if (!altered)
        return SQE_REFUSE(world, SQECS_NOT_FOUND, "no such table; ecs_components lists them");
    if (altered->kind == SQECS_KIND_TEMPLATE)
        SQE_TRY(
            sqe_template_require_no_cycle(work->connection, altered, work->request->declaration));
    SQE_TRY(sqe_references_repair(world));
    SQE_TRY(list_affected(work, altered));
    SQE_TRY(render_declarations(work));
    SQE_TRY(replace_in_catalog(work));
    for (size_t i = 0; i < work->tables.count; i++) {
        const char *name = work->tables.items[i]->name;
        SQE_TRY(sqe_schema_drop_table(work->connection, work->tables.items[i]));
        SQE_TRY(sqe_schema_create_table(work->connection, sqe_catalog_find(world, name)));
    }
    return SQECS_OK;
}

sqecs_status sqe_alter(sqecs_world *world, void *alter_request)
{
    alteration work = {world->host_context, world, .request = alter_request};
    sqecs_status status = alter_tables(&work);
    for (size_t i = 0; i < work.declarations.count; i++)
        sqlite3_free(work.declarations.items[i]);
    sqe_free(&world->memory, work.declarations.items);
    sqe_free(&world->memory, work.tables.items);
    if (status == SQECS_OK)
        return status;
    return SQE_EXPLAIN(world, status, "cannot alter %s", work.request->name);
}
