/* INSERT, UPDATE and DELETE on a template. Each SQL row is an entity, and a write builds one draft
 * row for each of the template's parts, and the entity's properties from the hidden columns. */
#include "connection/transaction.h"
#include "tables/write_properties.h"
#include "world/defer.h"
#include "world/spawn.h"
#include "world/template.h"

static void discard_drafts(const sqe_sql_table *table, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sqe_draft_discard(&(sqe_draft){.component = table->component->parts.items[i].component,
                                       .row = table->scratch.items[i]});
}

/* Validates one part of an UPDATE. The entity may have lost that component since it was spawned. */
static sqecs_status check_update(const sqe_write *write, const sqe_draft *draft)
{
    sqecs_world *world = write->table->world;
    if (!draft->changed)
        return SQECS_OK;
    if (draft->updating)
        return sqe_row_check(world, draft->component, write->key, draft->row);
    return SQE_REFUSE(world, SQECS_CONSTRAINT,
                      "%s: entity %" PRIu64 " has lost its %s: insert that row first",
                      write->table->component->name, write->key, draft->component->name);
}

/* Fills the table's scratch rows. The caller must discard the drafts only if this succeeds. */
static sqecs_status draft_parts(const sqe_write *write, bool updating)
{
    const sqe_sql_table *table = write->table;
    sqlite3_value **values = write->values + 1;
    for (size_t i = 0; i < table->component->parts.count; i++) {
        const sqe_part *part = &table->component->parts.items[i];
        const void *old = updating ? sqe_row_get(table->world, part->component, write->key) : NULL;
        sqe_draft draft = {.component = part->component,
                           .row = table->scratch.items[i],
                           .base = old ? old : part->values,
                           .values = values,
                           .updating = old != NULL};
        sqecs_status status = sqe_draft_fill(write, &draft);
        if (status == SQECS_OK && updating)
            status = check_update(write, &draft);
        if (status != SQECS_OK) {
            discard_drafts(table, i + 1);
            return status;
        }
        values += part->component->layout.field_count;
    }
    return SQECS_OK;
}

static sqecs_status spawn_drafts(const sqe_sql_table *table, sqe_properties *properties)
{
    sqecs_world *world = table->world;
    sqe_template_spawn spawn = {table->component, (const void *const *)table->scratch.items,
                                properties};
    if (!properties->entity && !properties->name && !properties->parent && properties->enabled)
        return sqe_spawn(world, spawn.kind, spawn.rows, &properties->entity);
    if (sqe_entity_is_alive(world, properties->entity))
        return SQE_REFUSE(
            world, SQECS_CONSTRAINT,
            "%s.entity: entity %" PRIu64
            " exists already, and a template spawns its own: leave out the column entity",
            spawn.kind->name, properties->entity);
    return sqe_write_properties_atomically(world, properties, sqe_spawn_with_properties, &spawn);
}

static sqecs_status insert_from_template(sqe_write *write)
{
    sqe_sql_table *table = write->table;
    SQE_TRY(draft_parts(write, false));
    uint64_t horizon = sqe_statement_horizon(table->connection);
    sqe_properties properties;
    sqecs_status status = sqe_write_draft_properties(write, false, &properties);
    if (status == SQECS_OK)
        status = spawn_drafts(table, &properties);
    sqe_spawning_end_scan(table->connection, horizon, status == SQECS_OK);
    sqe_blob_release(properties.name);
    discard_drafts(table, table->component->parts.count);
    write->rowid = (int64_t)properties.entity;
    return status;
}

static sqecs_status store_changed_parts(sqecs_world *world, const sqe_write *write)
{
    const sqe_sql_table *table = write->table;
    for (size_t i = 0; i < table->component->parts.count; i++) {
        sqe_component *component = table->component->parts.items[i].component;
        const void *old = sqe_row_get(world, component, write->key);
        if (old && !sqe_row_equals(&component->layout, old, table->scratch.items[i]))
            SQE_TRY(sqe_row_set(world, component, write->key, table->scratch.items[i]));
    }
    return SQECS_OK;
}

typedef struct template_update {
    const sqe_write *write;
    sqe_properties properties;
} template_update;

/* The properties go first, so that the parts' observers see them. But the drafts may refer to a
 * displaced entity, so they are stored before its death clears such references. */
static sqecs_status store_template_update(sqecs_world *world, const template_update *update)
{
    if (!update->properties.displaced) {
        SQE_TRY(sqe_properties_store(world, &update->properties));
        return store_changed_parts(world, update->write);
    }
    SQE_TRY(store_changed_parts(world, update->write));
    SQE_TRY(sqe_destroy(world, update->properties.displaced));
    return sqe_properties_store(world, &update->properties);
}

/* Defers observers' changes until the last part is stored, or a later draft would overwrite
 * them. */
static sqecs_status store_template_deferring(sqecs_world *world, void *update)
{
    sqe_defer_begin(world);
    return sqe_defer_end(world, store_template_update(world, update));
}

static sqecs_status update_from_template(sqe_write *write)
{
    sqe_sql_table *table = write->table;
    SQE_TRY(sqe_write_require_same_key(write));
    if (!sqe_entity_is_alive(table->world, write->key))
        return SQECS_OK;
    SQE_TRY(draft_parts(write, true));
    template_update update = {.write = write};
    sqecs_status status = sqe_write_draft_properties(write, true, &update.properties);
    if (status == SQECS_OK)
        status = sqe_write_properties_atomically(table->world, &update.properties,
                                                 store_template_deferring, &update);
    sqe_blob_release(update.properties.name);
    discard_drafts(table, table->component->parts.count);
    return status;
}

const sqe_table_writer sqe_template_writer = {insert_from_template, update_from_template,
                                              sqe_write_destroy};
