/* Loading a file's entities and their components. A load keeps their ids, and an import assigns new
 * ones. */
#include "snapshot/loading.h"
#include "world/catalog.h"
#include "world/entity.h"
#include "world/hierarchy.h"
#include "world/rows.h"
#include "world/spawn.h"

typedef struct saved_entity {
    const sqecs_blob *name;
    sqecs_entity parent;
    bool enabled;
} saved_entity;

static const sqecs_field saved_entity_fields[] = {SQECS_FIELD(saved_entity, name, SQECS_TEXT),
                                                  SQECS_FIELD(saved_entity, parent, SQECS_ENTITY),
                                                  SQECS_FIELD(saved_entity, enabled, SQECS_BOOL)};

/* Converts an id in the file to the id in the world. Fails if the file has no such entity. */
SQE_INLINE sqecs_status resolve_saved_id(const sqe_loading *loading, sqecs_entity *entity)
{
    sqecs_entity saved = *entity;
    if (loading->importing ? (*entity = sqe_keymap_get(&loading->new_ids, saved)) != 0
                           : sqe_entity_is_alive(loading->world, saved))
        return SQECS_OK;
    return SQE_REFUSE(loading->world, SQECS_CONSTRAINT,
                      "entity %" PRId64 " is not in ecs_saved_entities", (int64_t)saved);
}

/* Names the entity. An imported entity stays unnamed if another entity already has the name. */
static sqecs_status name_saved_entity(sqe_loading *loading, sqecs_entity entity,
                                      const saved_entity *saved)
{
    sqecs_world *world = loading->world;
    sqecs_entity name_owner = 0;
    if (loading->importing)
        SQE_TRY(sqe_entity_named(world, sqe_field_read(saved_entity_fields, saved), &name_owner));
    return name_owner ? SQECS_OK : sqe_row_set(world, world->entities->names, entity, &saved->name);
}

/* Loads a row of ecs_saved_entities. The hierarchy is checked later, once all entities exist. */
static sqecs_status take_entity(void *context, sqlite3_value **leading, void *row)
{
    sqe_loading *loading = context;
    sqecs_world *world = loading->world;
    saved_entity *saved = row;
    int64_t id = 0;
    SQE_TRY(sqe_loading_number(loading, leading[0], "entity", INT64_MAX, &id));
    sqecs_entity entity = (sqecs_entity)id;
    SQE_TRY(loading->importing ? resolve_saved_id(loading, &entity) : sqe_spawn_at(world, entity));
    loading->request->entities++;
    if (saved->name)
        SQE_TRY(name_saved_entity(loading, entity, saved));
    if (saved->parent && loading->importing)
        SQE_TRY(resolve_saved_id(loading, &saved->parent));
    if (saved->parent)
        SQE_TRY(
            sqe_row_store(world, world->entities->parents, sqe_index_of(entity), &saved->parent));
    return saved->enabled
               ? SQECS_OK
               : sqe_row_store(world, world->entities->disabled, sqe_index_of(entity), NULL);
}

sqecs_status sqe_loading_entities(sqe_loading *loading)
{
    sqe_layout layout = SQE_LAYOUT(saved_entity, saved_entity_fields, 1);
    layout.defaults = &(saved_entity){.enabled = true};
    return sqe_loading_read(
        loading, (sqe_table_query){
                     "ecs_saved_entities", {"entity"}, .layout = &layout, .take = take_entity});
}

static sqecs_status resolve_references(sqe_loading *loading, sqecs_entity saved, char *row)
{
    const sqe_layout *layout = &loading->table->layout;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const sqecs_field *field = &layout->fields[i];
        sqecs_entity *target = field->type == SQECS_ENTITY ? (void *)(row + field->offset) : NULL;
        sqecs_status status = target && *target ? resolve_saved_id(loading, target) : SQECS_OK;
        if (status != SQECS_OK)
            return sqe_row_explain(loading->world, status, loading->table, field, saved);
    }
    return SQECS_OK;
}

static sqecs_status take_component_row(void *context, sqlite3_value **leading, void *row)
{
    sqe_loading *loading = context;
    sqecs_world *world = loading->world;
    sqe_component *table = loading->table;
    int64_t saved = 0;
    SQE_TRY(sqe_loading_number(loading, leading[0], "entity", INT64_MAX, &saved));
    sqecs_entity entity = (sqecs_entity)saved;
    SQE_TRY(resolve_saved_id(loading, &entity));
    if (sqe_table_has(&table->rows, sqe_index_of(entity)))
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "entity %" PRId64 " has two rows", saved);
    if (table->has_references)
        SQE_TRY(resolve_references(loading, (sqecs_entity)saved, row));
    if (table->plain)
        return sqe_row_add_plain(world, table, sqe_index_of(entity), row);
    SQE_TRY(sqe_row_check(world, table, (sqecs_entity)saved, row));
    return sqe_row_store(world, table, sqe_index_of(entity), row);
}

sqecs_status sqe_loading_components(sqe_loading *loading)
{
    SQE_EACH_COMPONENT (table, loading->world)
        if (sqe_component_is_keyed(table))
            SQE_TRY(sqe_loading_read_rows(
                loading, table,
                (sqe_table_query){.leading = {"entity"}, .take = take_component_row}));
    return SQECS_OK;
}
