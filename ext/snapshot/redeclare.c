/* A table's successor under a new declaration, filled from the old one. */
#include "schema/schema.h"
#include "snapshot/format.h"
#include "snapshot/snapshot.h"
#include "values.h"
#include "world/rows.h"

/* A row of a new table while it is filled. */
typedef struct row_conversion {
    sqe_component *table;
    const sqe_component *old;
    const sqecs_field **sources; /* for each field, the old one or NULL */
    void *row;
} row_conversion;

/* Text becomes a number, and a number text, as SQLite does it. */
static sqecs_status write_through_sqlite(sqe_connection *connection, const row_conversion *work,
                                         const sqecs_field *field, sqe_value value)
{
    sqecs_world *world = connection->world;
    sqlite3_stmt *echo = NULL;
    SQE_TRY(sqe_statement_borrow(connection, "SELECT ?1", &echo));
    int code = sqe_value_bind(echo, 1, value);
    sqecs_status status = sqe_sql_status(connection, code == SQLITE_OK ? sqlite3_step(echo) : code);
    if (status == SQECS_OK)
        status = sqe_value_for(&world->error, field->type, sqlite3_column_value(echo, 0), &value);
    if (status == SQECS_OK)
        status =
            sqe_saved_write(&world->memory, field, work->row, work->table->layout.defaults, value);
    sqe_statement_return(connection, echo);
    return status;
}

static sqecs_status convert_field(sqe_connection *connection, const row_conversion *work,
                                  const sqecs_field *field, sqe_value value)
{
    if (value.type != SQE_VALUE_NULL &&
        (value.type == SQE_VALUE_TEXT) != (field->type == SQECS_TEXT))
        return write_through_sqlite(connection, work, field, value);
    return sqe_saved_write(&connection->world->memory, field, work->row,
                           work->table->layout.defaults, value);
}

static sqecs_status convert_old_row(sqe_connection *connection, const row_conversion *work,
                                    uint32_t index)
{
    sqecs_world *world = connection->world;
    sqe_component *table = work->table;
    const void *old_row = sqe_table_row(&work->old->rows, index);
    sqecs_entity entity = sqe_component_is_keyed(table) ? sqe_entity_at(world, index) : 0;
    for (uint32_t i = 0; i < table->layout.field_count; i++) {
        const sqecs_field *field = &table->layout.fields[i];
        const sqecs_field *source = work->sources[i];
        sqecs_status status =
            source ? convert_field(connection, work, field, sqe_saved_read(source, old_row))
                   : SQECS_OK;
        if (status != SQECS_OK)
            return sqe_row_explain(world, status, table, field, entity);
    }
    SQE_TRY(sqe_row_check(world, table, entity, work->row));
    return sqe_row_store(world, table, index, work->row);
}

static sqecs_status convert_each_row(sqe_connection *connection, const row_conversion *work)
{
    const sqe_layout *layout = &work->table->layout;
    for (uint32_t i = 0; i < layout->field_count; i++)
        work->sources[i] = sqe_layout_find(&work->old->layout, layout->fields[i].name);
    SQE_EACH_ROW (index, &work->old->rows)
        SQE_TRY(convert_old_row(connection, work, (uint32_t)index));
    return SQECS_OK;
}

static sqecs_status convert_rows(sqe_connection *connection, sqe_component *table,
                                 const sqe_component *old)
{
    sqe_memory *memory = &connection->world->memory;
    const sqe_layout *layout = &table->layout;
    row_conversion work = {table, old,
                           sqe_alloc_zeroed(memory, layout->field_count, sizeof *work.sources),
                           sqe_row_duplicate(memory, layout, layout->defaults)};
    sqecs_status status =
        work.sources && work.row ? convert_each_row(connection, &work) : SQECS_NOMEM;
    sqe_row_free(memory, layout, work.row);
    sqe_free(memory, work.sources);
    return status;
}

static sqecs_status copy_table(sqe_table *table, const sqe_table *source)
{
    SQE_EACH_ROW (index, source)
        SQE_TRY(sqe_table_put(table, (uint32_t)index, sqe_table_row(source, (uint32_t)index)));
    return SQECS_OK;
}

static sqecs_status inherit_state(sqe_connection *connection, sqe_component *table,
                                  const sqe_component *old)
{
    SQE_TRY(convert_rows(connection, table, old));
    if (table->tracked || table->kind == SQECS_KIND_EVENT) {
        SQE_TRY(copy_table(&table->stamps, &old->stamps));
        SQE_TRY(copy_table(&table->removals, &old->removals));
    }
    if (old->spawner)
        SQE_EACH_ROW (number, &old->spawner->pages)
            SQE_TRY(sqe_spawner_claim(connection->world, table, (uint32_t)number));
    return SQECS_OK;
}

static sqecs_status require_all_fields(sqecs_world *world, const sqe_component *table,
                                       const sqe_component *old)
{
    for (uint32_t i = 0; i < old->layout.field_count; i++)
        if (!sqe_layout_find(&table->layout, old->layout.fields[i].name))
            return SQE_REFUSE(world, SQECS_CONSTRAINT,
                              "the new declaration lacks the field %s: list it, or pass "
                              "'drop_unknown' to lose its values",
                              old->layout.fields[i].name);
    return SQECS_OK;
}

/* C code keeps its handle and its observers as long as its struct still fits. */
static sqecs_status inherit_observers(sqecs_world *world, sqe_component *table,
                                      const sqe_component *old, bool same_struct)
{
    if (old->observers.count && !same_struct)
        return SQE_REFUSE(world, SQECS_BUSY,
                          "a C observer expects the old struct: remove the observer first");
    for (size_t i = 0; i < old->observers.count; i++)
        if (!SQE_PUSH(&world->memory, &table->observers, old->observers.items[i]))
            return SQECS_NOMEM;
    sqe_component_classify(table);
    return SQECS_OK;
}

sqecs_status sqe_table_redeclare(sqe_connection *connection, const sqe_component *old,
                                 const char *declaration, bool drop_unknown)
{
    sqecs_world *world = connection->world;
    sqe_component *table = NULL;
    SQE_TRY(sqe_schema_parse(connection, old->name, old->kind, declaration, &table));
    bool same_struct = sqe_layout_match(&table->layout, &old->layout, &(sqe_error){0}) == SQECS_OK;
    sqecs_status status = drop_unknown ? SQECS_OK : require_all_fields(world, table, old);
    if (status == SQECS_OK)
        status = inherit_observers(world, table, old, same_struct);
    if (status != SQECS_OK) {
        sqe_component_release(world, table);
        return status;
    }
    SQE_TRY(sqe_catalog_succeed(world, table, old, same_struct));
    return inherit_state(connection, table, old);
}
