/* Replacing a table by one with a new declaration, and converting its rows. */
#include "connection/statements.h"
#include "history/carry_over.h"
#include "schema/alter.h"
#include "schema/schema.h"
#include "sqlite/saved_values.h"
#include "sqlite/values.h"
#include "world/catalog.h"
#include "world/convert.h"
#include "world/rows.h"
#include "world/spawn.h"

/* Writes a value to a field, and lets SQLite convert between text and numbers. */
static sqecs_status write_through_sqlite(const sqe_conversion *conversion, const sqecs_field *field,
                                         sqe_value value)
{
    sqe_connection *connection = conversion->context;
    sqecs_world *world = connection->world;
    sqlite3_stmt *statement = NULL;
    SQE_TRY(sqe_statement_borrow(connection, "SELECT ?1", &statement));
    int code = sqe_value_bind(statement, 1, value);
    sqecs_status status =
        sqe_sql_status(connection, code == SQLITE_OK ? sqlite3_step(statement) : code);
    if (status == SQECS_OK)
        status =
            sqe_value_for(&world->error, field->type, sqlite3_column_value(statement, 0), &value);
    if (status == SQECS_OK)
        status = sqe_saved_write(&world->memory, field, conversion->row,
                                 conversion->component->layout.defaults, value);
    sqe_statement_return(connection, statement);
    return status;
}

/* Sets the field to the value that it would have after a save under the old declaration and a load
 * under the new one. Unlike a rewind, this converts between text and numbers. */
static sqecs_status convert_as_loaded(const sqe_conversion *conversion, const sqecs_field *field,
                                      const sqecs_field *from, const void *source)
{
    sqe_value value = sqe_saved_read(from, source);
    if (value.type != SQE_VALUE_NULL &&
        (value.type == SQE_VALUE_TEXT) != (field->type == SQECS_TEXT))
        return write_through_sqlite(conversion, field, value);
    return sqe_saved_write(&conversion->world->memory, field, conversion->row,
                           conversion->component->layout.defaults, value);
}

static sqecs_status store_converted_rows(const sqe_conversion *conversion,
                                         const sqe_table *old_rows)
{
    sqe_component *table = conversion->component;
    sqecs_world *world = conversion->world;
    SQE_EACH_ROW (place, old_rows) {
        uint32_t index = (uint32_t)place;
        sqecs_entity entity = sqe_component_is_keyed(table) ? sqe_entity_at(world, index) : 0;
        SQE_TRY(sqe_row_convert(conversion, sqe_table_row(old_rows, index), entity));
        SQE_TRY(sqe_row_check(world, table, entity, conversion->row));
        SQE_TRY(sqe_row_store(world, table, index, conversion->row));
    }
    return SQECS_OK;
}

static sqecs_status carry_table_over(const sqe_conversion *conversion, const sqe_component *old,
                                     bool drop_unknown)
{
    sqe_version rows;
    SQE_TRY(sqe_version_capture(&rows, (sqe_table *)&old->rows));
    sqecs_status status = sqe_carry_rows_over(conversion, old, &rows, drop_unknown);
    sqe_version_release(&rows);
    return status;
}

static sqecs_status convert_rows(sqe_connection *connection, sqe_component *table,
                                 const sqe_component *old, bool drop_unknown)
{
    sqe_conversion conversion = {connection->world, table, &old->layout, convert_as_loaded,
                                 .context = connection};
    sqecs_status status = sqe_conversion_begin(&conversion);
    if (status == SQECS_OK)
        status = sqe_component_is_freestanding(old)
                     ? carry_table_over(&conversion, old, drop_unknown)
                     : store_converted_rows(&conversion, &old->rows);
    sqe_conversion_end(&conversion);
    return status;
}

static sqecs_status copy_table(sqe_table *table, const sqe_table *source)
{
    SQE_EACH_ROW (index, source)
        SQE_TRY(sqe_table_put(table, (uint32_t)index, sqe_table_row(source, (uint32_t)index)));
    return SQECS_OK;
}

static sqecs_status inherit_state(sqe_connection *connection, sqe_component *table,
                                  const sqe_component *old, bool drop_unknown)
{
    SQE_TRY(convert_rows(connection, table, old, drop_unknown));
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

/* Copies the old table's C observers to the new one. Fails with SQECS_BUSY if there are any and the
 * row's struct has changed. */
static sqecs_status inherit_observers(sqecs_world *world, sqe_component *table,
                                      const sqe_component *old, bool same_struct)
{
    if (old->observers.count && !same_struct)
        return SQE_REFUSE(world, SQECS_BUSY,
                          "a C observer expects the old struct: remove the observer first");
    for (size_t i = 0; i < old->observers.count; i++)
        if (!SQE_PUSH(&world->memory, &table->observers, old->observers.items[i]))
            return SQECS_NOMEM;
    sqe_component_update_plain(table);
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
    SQE_TRY(sqe_catalog_replace(world, table, old, same_struct));
    return inherit_state(connection, table, old, drop_unknown);
}
