/* Sets up the parts of a virtual table that depend on its component: the columns, their declaration
 * for SQLite, and the scratch rows for writes. */
#include "world/columns.h"
#include "tables/automatic_index.h"
#include "world/entity.h"

static sqecs_status add_scratch_rows(sqe_sql_table *table)
{
    sqe_memory *memory = &table->world->memory;
    const sqe_component *source = NULL;
    for (size_t i = 0; (source = sqe_column_source_at(table->world, table->component, i)); i++) {
        void *row =
            SQE_RESERVE(memory, &table->scratch, 1) ? sqe_alloc(memory, source->layout.size) : NULL;
        if (!row)
            return SQECS_NOMEM;
        table->scratch.items[table->scratch.count++] = row;
    }
    return SQECS_OK;
}

static void declare_column(sqlite3_str *text, const sqe_sql_column *column)
{
    sqlite3_str_appendf(text, "\"%w%s%w\" %s%s", column->prefix ? column->prefix : "",
                        column->prefix ? "_" : "", column->name, column->type,
                        column->hidden ? " HIDDEN" : "");
}

sqecs_status sqe_sql_table_attach(sqe_sql_table *table, sqe_component *component)
{
    table->component = component ? sqe_component_hold(component) : NULL;
    table->rows = !component ? &table->world->entities->alive
                  : component->kind == SQECS_KIND_SPATIAL
                      ? &component->parts.items[0].component->rows
                      : &component->rows;
    SQE_TRY(sqe_columns_list(table->world, component, &table->columns));
    table->keyed = table->columns.count && table->columns.items[0].role == SQE_COLUMN_KEY;
    SQE_TRY(add_scratch_rows(table));
    sqlite3_str *text = sqlite3_str_new(table->connection->db);
    for (size_t i = 0; i < table->columns.count; i++) {
        sqlite3_str_appendall(text, i ? ", " : "CREATE TABLE x(");
        declare_column(text, &table->columns.items[i]);
    }
    sqlite3_str_appendall(text, ")");
    return sqe_text_finish(&table->world->error, text, &table->declaration);
}

void sqe_sql_table_detach(sqe_sql_table *table)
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
