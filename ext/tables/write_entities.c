/* INSERT, UPDATE and DELETE on ecs_entities. */
#include "connection/transaction.h"
#include "tables/write_properties.h"
#include "world/entity.h"
#include "world/spawn.h"

static sqecs_status store_entity(sqecs_world *world, void *argument)
{
    sqe_properties *properties = argument;
    sqecs_entity *key = &properties->entity;
    SQE_TRY(sqe_destroy(world, properties->displaced));
    if (!properties->exists) {
        sqecs_status status = *key ? sqe_spawn_at(world, *key) : sqe_spawn(world, NULL, NULL, key);
        if (status != SQECS_OK)
            return SQE_EXPLAIN(world, status, "%s", "ecs_entities.entity");
    }
    return sqe_properties_store(world, properties);
}

static sqecs_status write_entity(sqe_write *write, bool exists)
{
    sqe_properties properties;
    sqecs_status status = sqe_write_draft_properties(write, exists, &properties);
    if (status == SQECS_OK)
        status = sqe_write_properties_atomically(write->table->world, &properties, store_entity,
                                                 &properties);
    sqe_blob_release(properties.name);
    write->key = properties.entity;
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
