/* The read-only tables that describe the world. */
#include "world/catalog.h"
#include "base/text.h"
#include "schema/schema.h"
#include "table_functions/table_functions.h"
#include "world/columns.h"
#include "world/grid.h"
#include "world/primary_key.h"

static sqecs_status list_world(sqe_table_call *call)
{
    const sqecs_world *world = call->world;
    return SQE_RESULT_ROW(call, sqe_integer(sqecs_world_tick(world)),
                          sqe_real(sqecs_world_time(world)),
                          sqe_integer((int64_t)sqecs_world_entities(world)),
                          sqe_integer((int64_t)sqecs_world_bytes(world)));
}

static sqecs_status list_components(sqe_table_call *call)
{
    const sqecs_world *world = call->world;
    SQE_EACH_COMPONENT (component, world)
        SQE_TRY(SQE_RESULT_ROW(
            call, sqe_text(component->name), sqe_text(sqe_kind_name(component->kind)),
            sqe_integer(component->layout.size),
            sqe_integer((int64_t)sqecs_component_rows(world, component->handle)),
            sqe_integer((int64_t)sqecs_component_bytes(world, component->handle))));
    return SQECS_OK;
}

static sqecs_status list_field(sqe_table_call *call, const sqe_component *component,
                               const sqecs_field *field)
{
    sqlite3_str *builder = sqlite3_str_new(call->connection->db);
    char *type = NULL;
    sqe_field_type_render(builder, field);
    SQE_TRY(sqe_text_finish(&call->world->error, builder, &type));
    sqecs_status status = SQE_RESULT_ROW(call, sqe_text(component->name), sqe_text(field->name),
                                         sqe_text(type), sqe_integer((int64_t)field->offset),
                                         sqe_field_read(field, component->layout.defaults));
    sqlite3_free(type);
    return status;
}

static sqecs_status list_fields(sqe_table_call *call)
{
    SQE_EACH_COMPONENT (component, call->world)
        for (uint32_t i = 0; i < component->layout.field_count; i++)
            SQE_TRY(list_field(call, component, &component->layout.fields[i]));
    return SQECS_OK;
}

static sqecs_status list_column(sqe_table_call *call, const sqe_component *table,
                                const sqe_sql_column *column)
{
    sqecs_field field = {.type = column->role == SQE_COLUMN_KEY       ? SQECS_ENTITY
                                 : column->role == SQE_COLUMN_ENABLED ? SQECS_BOOL
                                 : column->role == SQE_COLUMN_AXIS    ? SQECS_UINT32
                                                                      : SQECS_INT64};
    bool is_key = column->role == SQE_COLUMN_KEY || column->role == SQE_COLUMN_AXIS ||
                  (table && sqe_primary_key_position(table->key, column->field) >= 0);
    sqlite3_str *builder = sqlite3_str_new(call->connection->db);
    char *type = NULL;
    sqe_field_type_render(builder, column->field ? column->field : &field);
    SQE_TRY(sqe_text_finish(&call->world->error, builder, &type));
    char *name = column->prefix ? sqlite3_mprintf("%s_%s", column->prefix, column->name)
                                : sqlite3_mprintf("%s", column->name);
    sqecs_status status = name ? SQE_RESULT_ROW(call, sqe_text(name), sqe_text(type),
                                                sqe_integer(is_key), sqe_integer(column->hidden))
                               : sqe_out_of_memory(&call->world->error);
    sqlite3_free(name);
    sqlite3_free(type);
    return status;
}

static sqecs_status list_columns_of_table(sqe_table_call *call)
{
    const char *name = NULL;
    sqe_component *table = NULL;
    SQE_TRY(sqe_text_argument(call->world, call->arguments[0], "the table", &name));
    if (!sqe_name_equals(name, "ecs_entities"))
        SQE_TRY(sqe_component_argument(call->world, call->arguments[0], "the table", &table));
    if (table && table->kind == SQECS_KIND_SPATIAL)
        return SQE_REFUSE(call->world, SQECS_INVALID, "%s is an index, which has no rows", name);
    sqe_sql_columns columns = {0};
    sqecs_status status = sqe_columns_list(call->world, table, &columns);
    for (size_t i = 0; status == SQECS_OK && i < columns.count; i++)
        status = list_column(call, table, &columns.items[i]);
    sqe_free(&call->world->memory, columns.items);
    return status;
}

static sqecs_status list_keys(sqe_table_call *call)
{
    SQE_EACH_COMPONENT (table, call->world) {
        for (uint32_t i = 0; table->key && i < table->key->count; i++)
            SQE_TRY(SQE_RESULT_ROW(call, sqe_text(table->name), sqe_integer(i),
                                   sqe_text(table->key->fields[i]->name), sqe_null()));
        for (uint32_t i = 0; table->grid && i < table->grid->dimensions; i++)
            SQE_TRY(SQE_RESULT_ROW(call, sqe_text(table->name), sqe_integer(i),
                                   sqe_text(table->grid->axes[i].name),
                                   sqe_integer(table->grid->axes[i].size)));
    }
    return SQECS_OK;
}

static sqecs_status list_template_components(sqe_table_call *call)
{
    SQE_EACH_COMPONENT (kind, call->world)
        for (size_t i = 0; kind->kind == SQECS_KIND_TEMPLATE && i < kind->parts.count; i++)
            SQE_TRY(SQE_RESULT_ROW(call, sqe_text(kind->name),
                                   sqe_text(kind->parts.items[i].component->name)));
    return SQECS_OK;
}

const sqe_table_function sqe_catalog_table_functions[] = {
    {.name = "ecs_world",
     .columns = "tick INTEGER, time REAL, entities INTEGER, bytes INTEGER",
     .expected_rows = 1,
     .fill = list_world,
     .help =
         {"ecs_world(tick, time, entities, bytes)",
          "One row: the last tick, the seconds simulated, the live entities and the memory used.",
          "SELECT * FROM ecs_world"}},
    {.name = "ecs_components",
     .columns = "name TEXT COLLATE NOCASE, kind TEXT, size INTEGER, rows INTEGER, bytes INTEGER",
     .expected_rows = 30,
     .fill = list_components,
     .help = {"ecs_components(name, kind, size, rows, bytes)",
              "Every table of the world, with the size of a row and the memory that it uses.",
              "SELECT name, rows FROM ecs_components ORDER BY bytes DESC"}},
    {.name = "ecs_fields",
     .columns = "component TEXT COLLATE NOCASE, name TEXT COLLATE NOCASE, type TEXT, "
                "\"offset\" INTEGER, default_value",
     .expected_rows = 100,
     .fill = list_fields,
     .help = {"ecs_fields(component, name, type, offset, default_value)",
              "Every field, with its offset in the C struct.",
              "SELECT * FROM ecs_fields WHERE component = 'position'"}},
    {.name = "ecs_columns",
     .columns = "name TEXT COLLATE NOCASE, type TEXT, is_key INTEGER, hidden INTEGER",
     .min_arguments = 1,
     .max_arguments = 1,
     .expected_rows = 10,
     .fill = list_columns_of_table,
     .help = {"ecs_columns(table)",
              "The columns of one table of the world, each with its type as ecs_pack takes it, and "
              "whether it is part of the key.",
              "SELECT name, type FROM ecs_columns('rock') WHERE NOT hidden"}},
    {.name = "ecs_keys",
     .columns =
         "component TEXT COLLATE NOCASE, position INTEGER, name TEXT COLLATE NOCASE, size INTEGER",
     .expected_rows = 10,
     .fill = list_keys,
     .help =
         {"ecs_keys(component, position, name, size)",
          "The fields of each relation's primary key, and the axes of each grid with their sizes.",
          "SELECT name, size FROM ecs_keys WHERE component = 'tile'"}},
    {.name = "ecs_template_components",
     .columns = "template TEXT COLLATE NOCASE, component TEXT COLLATE NOCASE",
     .expected_rows = 30,
     .fill = list_template_components,
     .help = {"ecs_template_components(template, component)",
              "The components and templates that each template includes, directly or indirectly.",
              "SELECT component FROM ecs_template_components WHERE template = 'rock'"}},
    {0}};
