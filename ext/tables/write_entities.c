/* INSERT, UPDATE and DELETE on ecs_entities. */
#include "connection/transaction.h"
#include "tables/write.h"
#include "world/entity.h"
#include "world/hierarchy.h"
#include "world/spawn.h"

/* An entity's new properties, which are validated before anything changes. */
typedef struct entity_draft {
    sqe_write *write;
    bool exists;
    const sqecs_blob *name;
    sqecs_entity parent;
    bool enabled;
    sqecs_entity displaced; /* another entity with this name, which OR REPLACE destroys */
} entity_draft;

static sqecs_status read_property(const entity_draft *draft, int column, const sqecs_field *field,
                                  void *member)
{
    sqecs_world *world = draft->write->table->world;
    sqlite3_value *given = draft->write->values[column];
    sqe_value value;
    if (sqlite3_value_nochange(given))
        return SQECS_OK;
    SQE_TRY(sqe_value_for(&world->error, field->type, given, &value));
    /* Empty text, as from an empty cell of a CSV file, counts as NULL. */
    if (value.type == SQE_VALUE_TEXT && value.size == 0)
        value = sqe_null();
    bool defaults = !draft->exists || draft->write->conflict == SQLITE_REPLACE;
    if (value.type == SQE_VALUE_NULL && field->type == SQECS_BOOL && defaults)
        value = sqe_integer(1);
    sqecs_status status = sqe_field_write(&world->memory, field, member, value);
    if (status != SQECS_OK)
        return sqe_row_explain(world, status, world->entities->names, field, draft->write->key);
    return SQECS_OK;
}

static sqecs_status check_name(sqecs_world *world, entity_draft *draft)
{
    if (!draft->name)
        return SQECS_OK;
    if (strlen(sqecs_blob_data(draft->name)) != sqecs_blob_size(draft->name))
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "ecs_entities.name holds a NUL character");
    if (draft->write->conflict != SQLITE_REPLACE)
        return sqe_hierarchy_check_row(world, world->entities->names, draft->write->key,
                                       &draft->name);
    SQE_TRY(sqe_entity_named(world, sqe_text(sqecs_blob_data(draft->name)), &draft->displaced));
    if (draft->displaced == draft->write->key)
        draft->displaced = 0;
    return SQECS_OK;
}

static sqecs_status fill_entity_draft(sqecs_world *world, entity_draft *draft)
{
    static const sqecs_field enabled_field = {"enabled", SQECS_BOOL, 0, sizeof(bool), 0};
    sqecs_entity key = draft->write->key;
    SQE_TRY(read_property(draft, SQE_ENTITIES_NAME, world->entities->names->layout.fields,
                          &draft->name));
    SQE_TRY(read_property(draft, SQE_ENTITIES_PARENT, world->entities->parents->layout.fields,
                          &draft->parent));
    SQE_TRY(read_property(draft, SQE_ENTITIES_ENABLED, &enabled_field, &draft->enabled));
    SQE_TRY(check_name(world, draft));
    if (!draft->parent ||
        (draft->exists && draft->parent == sqe_parent_at(world, sqe_index_of(key))))
        return SQECS_OK;
    SQE_TRY(sqe_row_check(world, world->entities->parents, key, &draft->parent));
    return draft->exists
               ? sqe_hierarchy_check_row(world, world->entities->parents, key, &draft->parent)
               : SQECS_OK;
}

static sqecs_status set_property(sqecs_world *world, sqe_component *component, sqecs_entity entity,
                                 const void *row, bool present)
{
    const void *old = sqe_row_get(world, component, entity);
    if (!present)
        return sqe_row_remove(world, component, entity);
    if (old && sqe_row_equals(&component->layout, old, row))
        return SQECS_OK;
    return sqe_row_set(world, component, entity, row);
}

static sqecs_status store_entity_draft(sqecs_world *world, void *argument)
{
    const entity_draft *draft = argument;
    sqecs_entity *key = &draft->write->key;
    SQE_TRY(sqe_destroy(world, draft->displaced));
    if (!draft->exists) {
        sqecs_status status = *key ? sqe_spawn_at(world, *key) : sqe_spawn(world, NULL, NULL, key);
        if (status != SQECS_OK)
            return SQE_EXPLAIN(world, status, "%s", "ecs_entities.entity");
    }
    SQE_TRY(set_property(world, world->entities->names, *key, &draft->name, draft->name != NULL));
    SQE_TRY(
        set_property(world, world->entities->parents, *key, &draft->parent, draft->parent != 0));
    return set_property(world, world->entities->disabled, *key, NULL, !draft->enabled);
}

static sqecs_status write_entity(sqe_write *write, bool exists)
{
    sqecs_world *world = write->table->world;
    entity_draft draft = {.write = write, .exists = exists, .enabled = true};
    if (exists) {
        const sqecs_blob *const *name = sqe_row_get(world, world->entities->names, write->key);
        draft.name = name ? sqe_blob_retain(*name) : NULL;
        draft.parent = sqe_parent_at(world, sqe_index_of(write->key));
        draft.enabled = !sqe_row_get(world, world->entities->disabled, write->key);
    }
    sqecs_status status = fill_entity_draft(world, &draft);
    if (status == SQECS_OK)
        status = draft.displaced ? sqe_world_attempt(world, store_entity_draft, &draft)
                                 : sqe_write_atomically(world, store_entity_draft, &draft);
    sqecs_blob_release(draft.name);
    return status;
}

/* OR REPLACE on a live id keeps the entity and its components. It can't delete and insert, because
 * a dead id is never reused. */
static sqecs_status insert_entity(sqe_write *write)
{
    sqe_sql_table *table = write->table;
    bool exists =
        write->conflict == SQLITE_REPLACE && sqe_entity_is_alive(table->world, write->key);
    uint64_t horizon = sqe_statement_horizon(table->connection);
    sqecs_status status = write_entity(write, exists);
    sqe_spawning_end_scan(table->connection, horizon, status == SQECS_OK);
    write->rowid = (int64_t)write->key;
    return status;
}

static sqecs_status update_entity(sqe_write *write)
{
    SQE_TRY(sqe_write_require_same_key(write));
    return sqe_entity_is_alive(write->table->world, write->key) ? write_entity(write, true)
                                                                : SQECS_OK;
}

const sqe_table_writer sqe_entities_writer = {insert_entity, update_entity, sqe_write_destroy};
