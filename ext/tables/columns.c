/* Sets up the parts of a virtual table that depend on its component: the columns, their declaration
 * for SQLite, the scratch rows for writes, and what a rowid means. */
#include "world/columns.h"
#include "tables/automatic_index.h"
#include "world/entity.h"
#include "world/index.h"
#include "world/primary_key.h"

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

/* SQLite finds min() by the key's order only if it knows that the column is never NULL. */
static void declare_column(sqlite3_str *text, const sqe_sql_column *column)
{
    bool is_in_key =
        column->component && sqe_primary_key_position(column->component->key, column->field) >= 0;
    sqlite3_str_appendf(text, "\"%w%s%w\" %s%s%s", column->prefix ? column->prefix : "",
                        column->prefix ? "_" : "", column->name, column->type,
                        column->hidden ? " HIDDEN" : "", is_in_key ? " NOT NULL" : "");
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

int64_t sqe_sql_table_rowid(const sqe_sql_table *table, uint32_t index)
{
    const sqe_primary_key *key = table->component->key;
    if (!sqe_primary_key_is_integer(key))
        return (int64_t)index + 1;
    const void *row = sqe_table_row(table->rows, index);
    return row ? sqe_field_read(key->fields[0], row).integer : 0;
}

sqecs_status sqe_sql_table_find_rowid(const sqe_sql_table *table, int64_t rowid, uint64_t *index)
{
    sqecs_entity id = rowid > 0 ? (sqecs_entity)rowid : 0;
    sqe_component *component = table->component;
    if (table->keyed) {
        *index = sqe_entity_is_current(table->world, id) ? sqe_index_of(id) : SQE_NO_INDEX;
    } else if (sqe_primary_key_is_integer(component->key)) {
        SQE_TRY(sqe_index_catch_up(table->world, component, component->key->index));
        *index = sqe_index_find_key(component, &(sqe_value){SQE_VALUE_INTEGER, .integer = rowid});
    } else {
        *index = SQE_MIN(id - 1, SQE_NO_INDEX);
    }
    return SQECS_OK;
}
