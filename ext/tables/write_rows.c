/* INSERT, UPDATE and DELETE on components, singletons and event queues. */
#include "tables/write.h"
#include "world/events.h"

static sqecs_status add_or_replace(const sqe_write *write, const void *row)
{
    sqecs_world *world = write->table->world;
    sqe_component *component = write->table->component;
    if (!write->key)
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "NOT NULL constraint failed: %s.entity: a row needs a live entity, such "
                          "as a new one from ecs_spawn()",
                          component->name);
    if (!sqe_entity_is_alive(world, write->key))
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "%s.entity: entity %" PRIu64 " is not alive: spawn one with ecs_spawn(), "
                          "or choose the id with INSERT INTO ecs_entities(entity)",
                          component->name, write->key);
    if (write->conflict != SQLITE_REPLACE && sqe_row_get(world, component, write->key))
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "UNIQUE constraint failed: %s.entity: entity %" PRIu64
                          " has this component already%s: use UPDATE, or INSERT OR REPLACE",
                          component->name, write->key,
                          sqe_entity_is_hidden(world, sqe_index_of(write->key))
                              ? ", though the system doesn't see it, as the entity is disabled"
                              : "");
    return sqe_row_set(world, component, write->key, row);
}

static sqecs_status insert_component_row(sqe_write *write)
{
    const sqe_sql_table *table = write->table;
    if (write->conflict == SQLITE_IGNORE && sqe_row_get(table->world, table->component, write->key))
        return SQECS_CONSTRAINT;
    sqe_draft draft = sqe_draft_of(write, NULL);
    sqecs_status status = sqe_draft_fill(write, &draft);
    if (status == SQECS_OK)
        status = add_or_replace(write, draft.row);
    sqe_draft_discard(&draft);
    write->rowid = (int64_t)write->key;
    return status;
}

static sqecs_status remove_component_row(sqe_write *write)
{
    return sqe_row_remove(write->table->world, write->table->component, (sqecs_entity)write->rowid);
}

static sqecs_status move_component_row(sqecs_world *world, void *write)
{
    (void)world;
    SQE_TRY(add_or_replace(write, ((sqe_write *)write)->table->scratch.items[0]));
    return remove_component_row(write);
}

static sqecs_status update_component_row(sqe_write *write)
{
    sqecs_world *world = write->table->world;
    sqecs_entity entity = (sqecs_entity)write->rowid;
    const void *old = sqe_row_get(world, write->table->component, entity);
    if (!old)
        return SQECS_OK;
    sqe_draft draft = sqe_draft_of(write, old);
    sqecs_status status = sqe_draft_fill(write, &draft);
    if (status == SQECS_OK && write->key != entity)
        status = sqe_write_atomically(world, move_component_row, write);
    else if (status == SQECS_OK && draft.changed)
        status = sqe_row_set(world, draft.component, entity, draft.row);
    sqe_draft_discard(&draft);
    return status;
}

const sqe_table_writer sqe_component_writer = {insert_component_row, update_component_row,
                                               remove_component_row};

static sqecs_status refuse_singleton_write(sqe_write *write)
{
    return SQE_REFUSE(write->table->world, SQECS_INVALID,
                      "%s is a singleton, which always has one row: use UPDATE",
                      write->table->component->name);
}

static sqecs_status update_singleton(sqe_write *write)
{
    SQE_TRY(sqe_write_check_read_only(write, sqe_integer(write->rowid), sqe_null()));
    sqe_draft draft = sqe_draft_of(write, sqe_table_row(write->table->rows, 0));
    sqecs_status status = sqe_draft_fill(write, &draft);
    if (status == SQECS_OK && draft.changed)
        status = sqe_row_set(write->table->world, draft.component, 0, draft.row);
    sqe_draft_discard(&draft);
    return status;
}

const sqe_table_writer sqe_singleton_writer = {refuse_singleton_write, update_singleton,
                                               refuse_singleton_write};

static sqecs_status insert_event(sqe_write *write)
{
    SQE_TRY(sqe_write_check_read_only(write, sqe_null(), sqe_null()));
    uint32_t index = 0;
    sqe_draft draft = sqe_draft_of(write, NULL);
    sqecs_status status = sqe_draft_fill(write, &draft);
    if (status == SQECS_OK)
        status = sqe_event_emit(write->table->world, draft.component, draft.row, &index);
    sqe_draft_discard(&draft);
    write->rowid = (int64_t)index + 1;
    return status;
}

static sqecs_status update_event(sqe_write *write)
{
    sqecs_world *world = write->table->world;
    sqe_component *event = write->table->component;
    uint32_t index = (uint32_t)(write->rowid - 1);
    const sqe_event_stamp *stamp = sqe_table_row(&event->stamps, index);
    if (!stamp)
        return SQECS_OK;
    SQE_TRY(sqe_write_check_read_only(write, sqe_integer(write->rowid), sqe_integer(stamp->tick)));
    sqe_draft draft = sqe_draft_of(write, sqe_table_row(&event->rows, index));
    sqecs_status status = sqe_draft_fill(write, &draft);
    if (status == SQECS_OK)
        status = sqe_row_check(world, event, 0, draft.row);
    if (status == SQECS_OK)
        status = sqe_row_store(world, event, index, draft.row);
    sqe_draft_discard(&draft);
    return status;
}

static sqecs_status remove_event(sqe_write *write)
{
    return sqe_event_remove(write->table->world, write->table->component,
                            (uint32_t)(write->rowid - 1));
}

const sqe_table_writer sqe_event_writer = {insert_event, update_event, remove_event};
