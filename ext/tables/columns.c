/* Which columns each kind of table has. */
#include "schema/schema.h"
#include "tables/automatic_index.h"
#include "world/entity.h"

static sqecs_status add_column(sqe_sql_table *table, sqe_column_role role, sqe_component *component,
                               const sqecs_field *field)
{
    sqe_sql_column column = {role, component, field};
    return SQE_PUSH(&table->world->memory, &table->columns, column) ? SQECS_OK : SQECS_NOMEM;
}

static sqecs_status add_fields_of(sqe_sql_table *table, sqe_component *component)
{
    sqe_memory *memory = &table->world->memory;
    for (uint32_t i = 0; i < component->layout.field_count; i++)
        SQE_TRY(add_column(table, SQE_COLUMN_FIELD, component, &component->layout.fields[i]));
    void *row =
        SQE_RESERVE(memory, &table->scratch, 1) ? sqe_alloc(memory, component->layout.size) : NULL;
    if (!row)
        return SQECS_NOMEM;
    table->scratch.items[table->scratch.count++] = row;
    return SQECS_OK;
}

static sqecs_status add_columns(sqe_sql_table *table)
{
    sqecs_world *world = table->world;
    sqe_component *component = table->component;
    if (table->keyed)
        SQE_TRY(add_column(table, SQE_COLUMN_KEY, NULL, NULL));
    if (!component) {
        SQE_TRY(add_fields_of(table, world->entities->names));
        SQE_TRY(add_fields_of(table, world->entities->parents));
        return add_column(table, SQE_COLUMN_ENABLED, NULL, NULL);
    }
    if (component->kind != SQECS_KIND_TEMPLATE)
        SQE_TRY(add_fields_of(table, component));
    for (size_t i = 0; component->kind == SQECS_KIND_TEMPLATE && i < component->parts.count; i++)
        SQE_TRY(add_fields_of(table, component->parts.items[i].component));
    return component->kind == SQECS_KIND_EVENT ? add_column(table, SQE_COLUMN_TICK, NULL, NULL)
                                               : SQECS_OK;
}

static void declare_column(sqlite3_str *text, const sqe_sql_table *table,
                           const sqe_sql_column *column)
{
    static const char *const fixed[] = {[SQE_COLUMN_KEY] = "entity INTEGER",
                                        [SQE_COLUMN_TICK] = "tick INTEGER HIDDEN",
                                        [SQE_COLUMN_ENABLED] = "enabled INTEGER"};
    if (column->role != SQE_COLUMN_FIELD)
        sqlite3_str_appendall(text, fixed[column->role]);
    else if (sqe_sql_table_is(table, SQECS_KIND_TEMPLATE))
        sqlite3_str_appendf(text, "\"%w_%w\" %s", column->component->name, column->field->name,
                            sqe_schema_column_type(column->field));
    else
        sqlite3_str_appendf(text, "\"%w\" %s", column->field->name,
                            sqe_schema_column_type(column->field));
}

sqecs_status sqe_sql_table_shape(sqe_sql_table *table, sqe_component *component)
{
    table->component = component ? sqe_component_hold(component) : NULL;
    table->keyed = !sqe_sql_table_is(table, SQECS_KIND_SINGLETON) &&
                   !sqe_sql_table_is(table, SQECS_KIND_EVENT);
    table->rows = !component ? &table->world->entities->alive
                  : component->kind == SQECS_KIND_SPATIAL
                      ? &component->parts.items[0].component->rows
                      : &component->rows;
    SQE_TRY(add_columns(table));
    sqlite3_str *text = sqlite3_str_new(table->connection->db);
    for (size_t i = 0; i < table->columns.count; i++) {
        sqlite3_str_appendall(text, i ? ", " : "CREATE TABLE x(");
        declare_column(text, table, &table->columns.items[i]);
    }
    sqlite3_str_appendall(text, ")");
    return sqe_text_finish(&table->world->error, text, &table->declaration);
}

void sqe_sql_table_unshape(sqe_sql_table *table)
{
    sqe_memory *memory = &table->world->memory;
    sqe_automatic_indexes_free(table);
    for (size_t i = 0; i < table->scratch.count; i++)
        sqe_free(memory, table->scratch.items[i]);
    sqe_free(memory, table->scratch.items);
    sqe_free(memory, table->columns.items);
    sqlite3_free(table->declaration);
    sqe_component_release(table->world, table->component);
}
