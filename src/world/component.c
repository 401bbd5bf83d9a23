/* Making and freeing a component. */
#include "world/component.h"

#include "base/text.h"
#include "world/changes.h"
#include "world/entity.h"
#include "world/events.h"
#include "world/grid.h"
#include "world/index.h"
#include "world/primary_key.h"
#include "world/spawn.h"
#include "world/tracker.h"

const char *sqe_kind_name(sqecs_kind kind)
{
    static const char *const names[] = {"component", "singleton", "event", "template",
                                        "spatial",   "relation",  "grid"};
    return names[kind];
}

sqecs_status sqe_component_require_kind(sqecs_world *world, const sqe_component *component,
                                        sqecs_kind kind)
{
    if (component->kind == kind)
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_INVALID, "%s is of the kind %s, where %s is needed",
                      component->name, sqe_kind_name(component->kind), sqe_kind_name(kind));
}

sqecs_status sqe_component_check_name(sqecs_world *world, const char *name)
{
    if (!name || !*name)
        return SQE_REFUSE(world, SQECS_INVALID, "a table needs a name");
    if (sqe_name_starts_with(name, "ecs_") || sqe_name_starts_with(name, "sqlite_"))
        return SQE_REFUSE(world, SQECS_INVALID,
                          "%s: names that start with ecs_ or sqlite_ are reserved", name);
    return SQECS_OK;
}

static const char *fault_in_field(const sqecs_field *field, sqecs_kind kind)
{
    if (kind == SQECS_KIND_COMPONENT && sqe_name_equals(field->name, "entity"))
        return "has the name of the key";
    if (kind == SQECS_KIND_EVENT && sqe_name_equals(field->name, "tick"))
        return "has the name of the hidden column that every event has";
    if ((kind == SQECS_KIND_SINGLETON || kind == SQECS_KIND_EVENT) &&
        (field->flags & SQECS_CASCADE))
        return "cascades, but only a component's row has an entity to destroy";
    if (kind == SQECS_KIND_SINGLETON && field->type == SQECS_ENTITY &&
        (field->flags & SQECS_NOT_NULL))
        return "is NOT NULL, but a singleton's ENTITY starts as NULL";
    if (kind == SQECS_KIND_GRID && field->type == SQECS_ENTITY && (field->flags & SQECS_NOT_NULL))
        return "is NOT NULL, but a cell's ENTITY starts as NULL";
    if (kind != SQECS_KIND_EVENT && field->type == SQECS_ENTITY &&
        (field->flags & (SQECS_NOT_NULL | SQECS_CASCADE)) == SQECS_NOT_NULL)
        return "is NOT NULL, so it needs ON DELETE CASCADE";
    return NULL;
}

static sqecs_status check_fields_for_kind(sqecs_world *world, const sqe_component *component)
{
    const sqe_layout *layout = &component->layout;
    if (component->tracked && component->kind != SQECS_KIND_COMPONENT)
        return SQE_REFUSE(world, SQECS_INVALID, "only a component can be tracked");
    bool starts_with_rows =
        component->kind == SQECS_KIND_SINGLETON || component->kind == SQECS_KIND_GRID;
    if ((starts_with_rows || component->kind == SQECS_KIND_RELATION) && layout->field_count == 0)
        return SQE_REFUSE(world, SQECS_INVALID, "a %s needs a field",
                          sqe_kind_name(component->kind));
    if (component->kind == SQECS_KIND_EVENT && layout->field_count == 0)
        return SQE_REFUSE(world, SQECS_INVALID, "an event needs a field");
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const sqecs_field *field = &layout->fields[i];
        const char *fault = fault_in_field(field, component->kind);
        if (fault)
            return SQE_REFUSE(world, SQECS_INVALID, "field %s %s", field->name, fault);
        if (starts_with_rows && (field->flags & SQECS_NOT_NULL) && sqe_type_is_blob(field->type) &&
            !sqe_row_blob(layout->defaults, field))
            return SQE_REFUSE(world, SQECS_INVALID,
                              "field %s is NOT NULL, so in a %s it needs a DEFAULT", field->name,
                              sqe_kind_name(component->kind));
    }
    return SQECS_OK;
}

void sqe_component_update_plain(sqe_component *component)
{
    component->plain = component->kind == SQECS_KIND_COMPONENT && !component->index_count &&
                       !component->layout.blob_count && !component->observers.count;
}

static sqecs_status set_up(sqecs_world *world, sqe_component *component,
                           const sqecs_component_desc *desc)
{
    if (desc->kind < SQECS_KIND_COMPONENT || desc->kind > SQECS_KIND_GRID)
        return SQE_REFUSE(world, SQECS_INVALID, "the kind is unknown");
    component->name = sqe_strdup(&world->memory, desc->name);
    if (!component->name)
        return SQECS_NOMEM;
    SQE_TRY(sqe_layout_create(&world->memory, desc, &component->layout));
    SQE_TRY(check_fields_for_kind(world, component));

    sqe_store *store = &world->store;
    bool event = desc->kind == SQECS_KIND_EVENT;
    sqe_table_init(&component->rows, store, &component->layout, SQE_JOURNALLED);
    sqe_table_init(&component->stamps, store,
                   event ? &sqe_event_stamp_layout : &sqe_change_stamp_layout, SQE_JOURNALLED);
    sqe_table_init(&component->removals, store, &sqe_removal_layout, SQE_JOURNALLED);
    if (component->tracked)
        SQE_TRY(sqe_tracker_create(world, component));
    if (desc->kind == SQECS_KIND_TEMPLATE) {
        component->spawner = sqe_alloc(&world->memory, sizeof *component->spawner);
        if (!component->spawner)
            return SQECS_NOMEM;
        sqe_spawner_init(component->spawner, store);
    }
    for (uint32_t i = 0; !event && i < component->layout.field_count; i++)
        component->has_references |= component->layout.fields[i].type == SQECS_ENTITY;
    SQE_TRY(sqe_indexes_create(world, component));
    sqe_component_update_plain(component);
    component->is_read_directly = sqe_component_is_read_by_entity(component);
    return SQECS_OK;
}

sqecs_status sqe_component_create_builtin(sqecs_world *world, const sqecs_component_desc *desc,
                                          sqe_component **component)
{
    sqe_component *made = sqe_alloc(&world->memory, sizeof *made);
    if (!made)
        return SQECS_NOMEM;
    *made = (sqe_component){.kind = desc->kind,
                            .tracked = desc->tracked,
                            .transient = desc->transient,
                            .builtin = true,
                            .holders = 1};
    sqecs_status status = set_up(world, made, desc);
    if (status != SQECS_OK) {
        sqe_component_release(world, made);
        return SQE_EXPLAIN(world, status, "%s", desc->name);
    }
    *component = made;
    return SQECS_OK;
}

sqecs_status sqe_component_create(sqecs_world *world, const sqecs_component_desc *desc,
                                  sqe_component **component)
{
    SQE_TRY(sqe_component_check_name(world, desc->name));
    SQE_TRY(sqe_component_create_builtin(world, desc, component));
    (*component)->builtin = false;
    return SQECS_OK;
}

sqe_part *sqe_component_find_part(const sqe_component *owner, const sqe_component *used)
{
    for (size_t i = 0; i < owner->parts.count; i++)
        if (owner->parts.items[i].component == used)
            return &owner->parts.items[i];
    return NULL;
}

static void free_part(sqecs_world *world, const sqe_part *part)
{
    sqe_row_free(&world->memory, &part->component->layout, part->values);
    sqe_free(&world->memory, part->overridden);
    sqe_component_release(world, part->component);
}

sqe_part *sqe_component_add_part(sqecs_world *world, sqe_component *owner, sqe_component *used)
{
    sqe_part *found = sqe_component_find_part(owner, used);
    if (found)
        return found;
    sqe_memory *memory = &world->memory;
    sqe_part part = {sqe_component_hold(used),
                     sqe_row_duplicate(memory, &used->layout, used->layout.defaults),
                     sqe_alloc_zeroed(memory, used->layout.field_count, sizeof(bool))};
    if (!part.values || !part.overridden || !SQE_PUSH(memory, &owner->parts, part)) {
        free_part(world, &part);
        return NULL;
    }
    return &owner->parts.items[owner->parts.count - 1];
}

void sqe_component_free(sqecs_world *world, sqe_component *component)
{
    sqe_memory *memory = &world->memory;
    if (component->attachment)
        component->free_attachment(world, component->attachment);
    for (size_t i = 0; i < component->parts.count; i++)
        free_part(world, &component->parts.items[i]);
    if (component->spawner)
        sqe_spawner_free(component->spawner);
    sqe_tracker_free(world, component->tracker);
    sqe_indexes_free(world, component);
    sqe_primary_key_free(memory, component->key);
    sqe_grid_free(memory, component->grid);
    sqe_table_free(&component->rows);
    sqe_table_free(&component->stamps);
    sqe_table_free(&component->removals);
    sqe_layout_free(memory, &component->layout);
    sqe_free(memory, component->spawner);
    sqe_free(memory, component->parts.items);
    sqe_free(memory, component->observers.items);
    sqe_free(memory, component->name);
    sqe_free(memory, component);
}

bool sqe_component_same_addressing(const sqe_component *a, const sqe_component *b)
{
    return a->kind == b->kind && sqe_primary_key_equals(a->key, b->key) &&
           (!a->grid || sqe_grid_same_axes(a->grid, b->grid));
}

sqecs_status sqe_component_clear(sqe_component *component)
{
    SQE_TRY(sqe_table_clear(&component->rows));
    SQE_TRY(sqe_table_clear(&component->stamps));
    SQE_TRY(sqe_table_clear(&component->removals));
    if (component->spawner)
        SQE_TRY(sqe_table_clear(&component->spawner->pages));
    if (component->kind == SQECS_KIND_SINGLETON)
        return sqe_singleton_fill(component);
    return SQECS_OK;
}

size_t sqe_component_bytes(const sqe_component *component)
{
    size_t bytes = sqe_table_bytes(&component->rows) + sqe_table_bytes(&component->stamps) +
                   sqe_table_bytes(&component->removals);
    for (uint32_t i = 0; i < component->index_count; i++)
        bytes += sqe_table_bytes(&component->indexes[i].links) +
                 sqe_block_bytes(component->indexes[i].rings.entries);
    return bytes + sqe_primary_key_bytes(component->key);
}
