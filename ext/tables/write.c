#include "tables/write.h"

#include "connection/transaction.h"
#include "world/grid.h"
#include "world/observers.h"
#include "world/trace.h"

static sqecs_status draft_field(const sqe_write *write, sqe_draft *draft, uint32_t number)
{
    sqecs_world *world = write->table->world;
    const sqe_layout *layout = &draft->component->layout;
    const sqecs_field *field = &layout->fields[number];
    sqlite3_value *given = draft->values[number];
    bool unchanged = draft->updating && sqlite3_value_nochange(given);
    if (unchanged && field->type != SQECS_ENTITY)
        return SQECS_OK;
    sqe_value old =
        draft->updating ? sqe_row_read(world, draft->component, field, draft->base) : sqe_null();
    sqe_value value = old;
    if (!unchanged)
        SQE_TRY(sqe_value_for(&world->error, field->type, given, &value));
    /* An UPDATE always writes an ENTITY field, which clears a dead id that C stored through a row
     * pointer. */
    if (sqe_value_equals(value, old) && !(draft->updating && field->type == SQECS_ENTITY))
        return SQECS_OK;
    draft->changed |= !sqe_value_equals(value, old);
    if (value.type == SQE_VALUE_NULL && write->conflict == SQLITE_REPLACE &&
        sqe_field_refuses_null(field)) {
        sqe_field_copy(field, draft->row, layout->defaults);
        return SQECS_OK;
    }
    return sqe_field_write(&world->memory, field, draft->row, value);
}

sqe_draft sqe_draft_of(const sqe_write *write, const void *old)
{
    const sqe_sql_table *table = write->table;
    const sqe_grid *grid = table->component->grid;
    return (sqe_draft){.component = table->component,
                       .row = table->scratch.items[0],
                       .base = old ? old : table->component->layout.defaults,
                       .values = write->values + (grid ? grid->dimensions : table->keyed),
                       .updating = old != NULL};
}

sqecs_status sqe_draft_fill(const sqe_write *write, sqe_draft *draft)
{
    const sqe_layout *layout = &draft->component->layout;
    sqe_copy_small(draft->row, draft->base, layout->size);
    if (layout->blob_count)
        sqe_rows_retain(layout, draft->row, 1);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        sqecs_status status = draft_field(write, draft, i);
        if (status != SQECS_OK)
            return sqe_row_explain(write->table->world, status, draft->component,
                                   &layout->fields[i], write->key);
    }
    return SQECS_OK;
}

sqecs_status sqe_write_atomically(sqecs_world *world, sqe_task task, void *argument)
{
    return world->observers->count || world->memory.max_bytes
               ? sqe_world_attempt(world, task, argument)
               : task(world, argument);
}

static const char *written_name(const sqe_sql_table *table)
{
    return table->component ? table->component->name : "ecs_entities";
}

sqecs_status sqe_write_require_same_key(const sqe_write *write)
{
    if (write->key == (sqecs_entity)write->rowid)
        return SQECS_OK;
    return SQE_REFUSE(write->table->world, SQECS_CONSTRAINT,
                      "%s.entity: the id of entity %" PRId64 " cannot change",
                      written_name(write->table), write->rowid);
}

sqecs_status sqe_write_check_read_only(const sqe_write *write, sqe_value rowid, sqe_value tick)
{
    const sqe_sql_table *table = write->table;
    sqlite3_value *last = write->values[table->columns.count - 1];
    bool keeps_tick = !sqe_sql_table_is(table, SQECS_KIND_EVENT) || sqlite3_value_nochange(last) ||
                      sqe_value_equals(sqe_number_from(last), tick);
    if (keeps_tick && sqe_value_equals(sqe_number_from(write->new_rowid), rowid))
        return SQECS_OK;
    return SQE_REFUSE(table->world, SQECS_INVALID, "%s.%s is read-only", table->component->name,
                      keeps_tick ? "rowid" : "tick");
}

sqecs_status sqe_write_destroy(sqe_write *write)
{
    return sqe_destroy(write->table->world, (sqecs_entity)write->rowid);
}

/* A statement may name the key as `entity` or as `rowid`. */
static sqecs_status read_key(sqe_write *write, bool inserting)
{
    static const sqecs_field key_field = {"entity", SQECS_ENTITY, 0, sizeof(sqecs_entity), 0};
    sqecs_world *world = write->table->world;
    sqe_value unset = inserting ? sqe_null() : sqe_integer(write->rowid);
    sqe_value key = unset;
    if (inserting || !sqlite3_value_nochange(write->values[0]))
        SQE_TRY(sqe_value_for(&world->error, SQECS_ENTITY, write->values[0], &key));
    if (sqe_value_equals(key, unset))
        SQE_TRY(sqe_value_for(&world->error, SQECS_ENTITY, write->new_rowid, &key));
    sqecs_status status = sqe_field_write(&world->memory, &key_field, &write->key, key);
    return status == SQECS_OK ? status
                              : SQE_EXPLAIN(world, status, "%s.entity", written_name(write->table));
}

static const sqe_table_writer *writer_of(const sqe_sql_table *table)
{
    static const sqe_table_writer *const writers[] = {
        [SQECS_KIND_COMPONENT] = &sqe_component_writer,
        [SQECS_KIND_SINGLETON] = &sqe_singleton_writer,
        [SQECS_KIND_EVENT] = &sqe_event_writer,
        [SQECS_KIND_TEMPLATE] = &sqe_template_writer,
        [SQECS_KIND_SPATIAL] = NULL,
        [SQECS_KIND_RELATION] = &sqe_relation_writer,
        [SQECS_KIND_GRID] = &sqe_grid_writer};
    return table->component ? writers[table->component->kind] : &sqe_entities_writer;
}

static sqecs_status dispatch_table_write(sqe_write *write, bool inserting)
{
    sqe_sql_table *table = write->table;
    if (table->world->borrowed)
        return sqe_world_require_unborrowed(table->world);
    if (!table->connection->joined)
        SQE_TRY(sqe_transaction_join(table->connection));
    if (sqe_world_is_traced(table->world))
        SQE_TRY(sqe_transaction_trace_statement(table->connection));
    SQE_TRY(sqe_sql_table_revalidate(table));
    const sqe_table_writer *writer = writer_of(table);
    if (!writer)
        return SQE_REFUSE(table->world, SQECS_INVALID,
                          "%s is a spatial index, which follows its components: write to those",
                          written_name(table));
    if (!write->values)
        return writer->remove(write);
    if (table->keyed)
        SQE_TRY(read_key(write, inserting));
    return inserting ? writer->insert(write) : writer->update(write);
}

int sqe_sql_table_write(sqlite3_vtab *base, int count, sqlite3_value **arguments,
                        sqlite3_int64 *rowid)
{
    sqe_sql_table *table = (sqe_sql_table *)base;
    bool inserting = count > 1 && sqlite3_value_type(arguments[0]) == SQLITE_NULL;
    sqe_write write = {.table = table,
                       .conflict = sqlite3_vtab_on_conflict(table->connection->db),
                       .rowid = sqlite3_value_int64(arguments[0]),
                       .new_rowid = count > 1 ? arguments[1] : NULL,
                       .values = count > 1 ? arguments + 2 : NULL};
    sqecs_status status = dispatch_table_write(&write, inserting);
    if (status == SQECS_OK && inserting)
        *rowid = write.rowid;
    if (status == SQECS_CONSTRAINT && write.conflict == SQLITE_IGNORE)
        return SQLITE_CONSTRAINT;
    return sqe_sql_table_report(table, status);
}
