#include "tables/write_properties.h"

static sqecs_status draft_property(const sqe_write *write, sqe_properties *properties,
                                   sqe_property property, sqlite3_value *given)
{
    sqecs_world *world = write->table->world;
    if (sqlite3_value_nochange(given) ||
        (!properties->exists && sqlite3_value_type(given) == SQLITE_NULL))
        return SQECS_OK;
    sqe_value value;
    SQE_TRY(sqe_value_for(&world->error, sqe_property_field(world, property)->type, given, &value));
    bool takes_default = !properties->exists || write->conflict == SQLITE_REPLACE;
    if (value.type == SQE_VALUE_NULL && property == SQE_PROPERTY_ENABLED && takes_default)
        value = sqe_integer(1);
    return sqe_property_write(world, properties, property, value);
}

sqecs_status sqe_write_draft_properties(const sqe_write *write, bool exists,
                                        sqe_properties *properties)
{
    const sqe_sql_table *table = write->table;
    size_t count = table->columns.count;
    *properties = sqe_properties_of(table->world, table->component, write->key, exists);
    sqe_blob_retain(properties->name);
    /* The properties are among the last columns. */
    for (size_t i = count - SQE_MIN(count, (size_t)SQE_PROPERTY_COUNT); i < count; i++) {
        sqe_property property = sqe_property_of_column(table->world, &table->columns.items[i]);
        if (property != SQE_PROPERTY_COUNT)
            SQE_TRY(draft_property(write, properties, property, write->values[i]));
    }
    return sqe_properties_check(table->world, properties, write->conflict == SQLITE_REPLACE);
}

sqecs_status sqe_write_properties_atomically(sqecs_world *world, const sqe_properties *properties,
                                             sqe_task task, void *argument)
{
    return properties->displaced ? sqe_world_attempt(world, task, argument)
                                 : sqe_write_atomically(world, task, argument);
}
