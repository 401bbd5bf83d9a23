/* The public calls on single rows. */
#include "api/requests.h"
#include "query/guest.h"
#include "world/catalog.h"
#include "world/defer.h"
#include "world/entity.h"
#include "world/hierarchy.h"
#include "world/host.h"
#include "world/references.h"

/* Joins the host's transaction, and finds a table whose rows the caller may add or replace. */
static sqecs_status require_settable(sqecs_world *world, sqecs_component handle,
                                     sqecs_entity entity, sqe_component **component)
{
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(sqe_catalog_require(world, handle, component));
    const char *name = (*component)->name;
    switch ((*component)->kind) {
    case SQECS_KIND_COMPONENT:
        return SQECS_OK;
    case SQECS_KIND_SINGLETON:
        return entity ? SQE_REFUSE(world, SQECS_INVALID,
                                   "%s is a singleton, whose row belongs to entity 0", name)
                      : SQECS_OK;
    case SQECS_KIND_TEMPLATE:
        return SQE_REFUSE(world, SQECS_INVALID,
                          "%s is a template: an entity has it from sqecs_spawn_many until it dies",
                          name);
    default:
        return sqe_component_require_kind(world, *component, SQECS_KIND_COMPONENT);
    }
}

/* Like require_settable, but refuses a singleton, whose row cannot be added or removed. */
static sqecs_status require_addable(sqecs_world *world, sqecs_component handle,
                                    sqe_component **component)
{
    SQE_TRY(require_settable(world, handle, 0, component));
    return sqe_component_require_kind(world, *component, SQECS_KIND_COMPONENT);
}

static sqecs_status require_live_owner(sqecs_world *world, const sqe_component *component,
                                       sqecs_entity entity)
{
    if (component->kind == SQECS_KIND_SINGLETON || sqe_entity_is_alive(world, entity))
        return SQECS_OK;
    return sqe_row_explain(world, sqe_entity_require(world, entity), component, NULL, 0);
}

/* Makes the checks that are possible now for a change that will be applied later. */
static sqecs_status check_before_deferring(sqecs_world *world, const sqe_component *component,
                                           sqecs_entity entity, const void *row)
{
    SQE_TRY(require_live_owner(world, component, entity));
    if (!row)
        row = component->layout.defaults;
    SQE_TRY(sqe_row_check(world, component, entity, row));
    return component == world->entities->parents
               ? sqe_hierarchy_check_row(world, component, entity, row)
               : SQECS_OK;
}

static sqecs_status defer_row(sqecs_world *world, sqe_command_kind kind, sqe_component *component,
                              sqecs_entity entity, const void *row)
{
    SQE_TRY(check_before_deferring(world, component, entity, row));
    return sqe_defer(world, (sqe_command){.kind = kind, .entity = entity, .component = component},
                     row);
}

sqecs_status sqe_request_set(sqecs_world *world, sqe_component *component, sqecs_entity entity,
                             const void *row)
{
    return world->deferring ? defer_row(world, SQE_COMMAND_SET, component, entity, row)
                            : sqe_row_set(world, component, entity, row);
}

sqecs_status sqe_request_remove(sqecs_world *world, sqe_component *component, sqecs_entity entity)
{
    if (!world->deferring)
        return sqe_row_remove(world, component, entity);
    if (!sqe_entity_is_alive(world, entity))
        return SQECS_OK;
    return sqe_defer(
        world, (sqe_command){.kind = SQE_COMMAND_REMOVE, .entity = entity, .component = component},
        NULL);
}

sqecs_status sqe_add_with_checks(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                                 const void *value)
{
    sqe_component *table = NULL;
    SQE_TRY(require_addable(world, component, &table));
    return world->deferring ? defer_row(world, SQE_COMMAND_ADD, table, entity, value)
                            : sqe_row_add(world, table, entity, value);
}

typedef struct row_batch {
    sqe_component *component;
    size_t count;
    const sqecs_entity *entities;
    const char *values;
} row_batch;

static const void *row_in_batch(const row_batch *batch, size_t i)
{
    return batch->values ? batch->values + i * batch->component->layout.size : NULL;
}

static sqecs_status add_batch(sqecs_world *world, void *argument)
{
    const row_batch *batch = argument;
    sqecs_status status = SQECS_OK;
    sqe_defer_begin(world);
    for (size_t i = 0; status == SQECS_OK && i < batch->count; i++)
        status = sqe_row_add(world, batch->component, batch->entities[i], row_in_batch(batch, i));
    return sqe_defer_end(world, status);
}

static sqecs_status defer_batch(sqecs_world *world, const row_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        SQE_TRY(check_before_deferring(world, batch->component, batch->entities[i],
                                       row_in_batch(batch, i)));
    SQE_TRY(sqe_defer_reserve(world, batch->count, batch->component->layout.size));
    sqe_command command = {.kind = SQE_COMMAND_ADD, .component = batch->component};
    for (size_t i = 0; i < batch->count; i++) {
        command.entity = batch->entities[i];
        SQE_TRY(sqe_defer(world, command, row_in_batch(batch, i)));
    }
    return SQECS_OK;
}

sqecs_status sqecs_add_many(sqecs_world *world, size_t count, const sqecs_entity *entities,
                            sqecs_component component, const void *values)
{
    row_batch batch = {NULL, count, entities, values};
    SQE_TRY(require_addable(world, component, &batch.component));
    if (count && !entities)
        return SQE_REFUSE(world, SQECS_INVALID, "count is set, but entities is NULL");
    return world->deferring ? defer_batch(world, &batch)
                            : sqe_world_attempt(world, add_batch, &batch);
}

sqecs_status sqe_set_with_checks(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                                 const void *value)
{
    sqe_component *table = NULL;
    SQE_TRY(require_settable(world, component, entity, &table));
    return sqe_request_set(world, table, entity, value);
}

static sqecs_status defer_field(sqecs_world *world, sqe_component *component, sqecs_entity entity,
                                const sqecs_field *field, sqe_value value)
{
    SQE_TRY(require_live_owner(world, component, entity));
    void *row = sqe_row_duplicate(&world->memory, &component->layout, NULL);
    if (!row)
        return SQECS_NOMEM;
    sqe_command command = {.kind = SQE_COMMAND_SET_FIELD,
                           .entity = entity,
                           .component = component,
                           .argument = (uint64_t)(field - component->layout.fields)};
    sqecs_status status = sqe_field_write(&world->memory, field, row, value);
    if (status == SQECS_OK)
        status = sqe_defer(world, command, row);
    sqe_row_free(&world->memory, &component->layout, row);
    return status;
}

sqecs_status sqecs_set_bytes(sqecs_world *world, sqecs_entity entity, sqecs_component component,
                             const char *field, const void *bytes, size_t size)
{
    sqe_component *table = NULL;
    SQE_TRY(require_settable(world, component, entity, &table));
    const sqecs_field *member = field ? sqe_layout_find(&table->layout, field) : NULL;
    if (!member || !sqe_type_is_blob(member->type))
        return SQE_REFUSE(world, SQECS_INVALID, "%s has no TEXT or BLOB field %s", table->name,
                          field ? field : "NULL");
    sqe_value value = {.type = member->type == SQECS_TEXT ? SQE_VALUE_TEXT : SQE_VALUE_BLOB,
                       .bytes = bytes,
                       .size = size};
    if (!bytes && (member->flags & SQECS_NOT_NULL))
        return sqe_row_explain(world,
                               SQE_REFUSE(world, SQECS_CONSTRAINT, "NOT NULL constraint failed"),
                               table, member, entity);
    if (!bytes)
        value = sqe_null();
    return world->deferring ? defer_field(world, table, entity, member, value)
                            : sqe_row_set_field(world, table, entity, member, value);
}

sqecs_status sqe_remove_with_checks(sqecs_world *world, sqecs_entity entity,
                                    sqecs_component component)
{
    sqe_component *table = NULL;
    SQE_TRY(require_addable(world, component, &table));
    return sqe_request_remove(world, table, entity);
}

/* Returns the gathered copy of the entity's row that a running callback is writing, or NULL. */
static void *gathered_row_of(const sqe_component *component, sqecs_entity entity)
{
    const sqe_gathered_rows *gathered = component->gathered;
    uint32_t slot = sqe_slot_of(sqe_index_of(entity));
    if (gathered->page_number != sqe_page_of(sqe_index_of(entity)) ||
        !sqe_mask_has(gathered->slots, slot))
        return NULL;
    return gathered->rows + (size_t)sqe_mask_rank(gathered->slots, slot) * component->layout.size;
}

const void *sqe_get_with_checks(const sqecs_world *world, sqecs_entity entity,
                                sqecs_component component)
{
    const sqe_component *table = sqe_readable_table(world, component);
    const void *row =
        table && sqe_component_is_read_by_entity(table) ? sqe_row_get(world, table, entity) : NULL;
    const void *copy =
        row && !world->is_guest && table->gathered ? gathered_row_of(table, entity) : NULL;
    return copy ? copy : row;
}

static sqecs_status open_for_pointer(sqecs_world *world, sqe_component *component,
                                     sqecs_entity entity)
{
    if (!sqe_row_get(world, component, entity))
        return SQE_REFUSE(world, SQECS_NOT_FOUND, "entity %" PRIu64 " has no %s", entity,
                          component->name);
    if (component->readers)
        return SQE_REFUSE(world, SQECS_BUSY,
                          "a running query or observer only reads %s: list it as SQECS_WRITE, or "
                          "use sqecs_set",
                          component->name);
    sqe_entry *entry = sqe_table_open(&component->rows, sqe_page_of(sqe_index_of(entity)));
    if (!entry)
        return SQECS_NOMEM;
    sqe_table_note_bulk(&component->rows, entry);
    world->references->unchecked |= component->has_references;
    /* A query learns from the clock that its page may be written other than through its arrays. */
    if (component->has_references && entry->page == component->rows.pinned)
        sqe_store_now(&world->store);
    return SQECS_OK;
}

void *sqe_get_mut_with_checks(sqecs_world *world, sqecs_entity entity, sqecs_component component)
{
    sqe_component *table = NULL;
    if (require_settable(world, component, entity, &table) != SQECS_OK ||
        open_for_pointer(world, table, entity) != SQECS_OK)
        return NULL;
    void *copy = table->gathered ? gathered_row_of(table, entity) : NULL;
    return copy ? copy : (void *)sqe_table_row(&table->rows, sqe_index_of(entity));
}
