/* The public calls on entities. */
#include "api/requests.h"
#include "world/catalog.h"
#include "world/copy.h"
#include "world/defer.h"
#include "world/entity.h"
#include "world/hierarchy.h"
#include "world/host.h"
#include "world/spawn.h"
#include "world/spawn_with.h"
#include "world/template.h"

static sqecs_status require_result(sqecs_world *world, const sqecs_entity *entity)
{
    return entity ? SQECS_OK : SQE_REFUSE(world, SQECS_INVALID, "the place for the id is NULL");
}

sqecs_status sqecs_spawn(sqecs_world *world, sqecs_entity *entity)
{
    SQE_TRY(require_result(world, entity));
    SQE_TRY(sqe_world_join(world));
    return sqe_spawn_bare(world, NULL, entity);
}

sqecs_status sqecs_spawn_at(sqecs_world *world, sqecs_entity entity)
{
    SQE_TRY(sqe_world_join(world));
    return sqe_spawn_at(world, entity);
}

typedef struct bare_spawns {
    sqe_component *kind;
    size_t count;
    sqe_command *commands; /* reserved room in the deferred queue, used to hold the new ids */
} bare_spawns;

static sqecs_status spawn_all_bare(sqecs_world *world, void *argument)
{
    const bare_spawns *spawns = argument;
    for (size_t i = 0; i < spawns->count; i++)
        SQE_TRY(sqe_spawn_bare(world, spawns->kind, &spawns->commands[i].entity));
    return SQECS_OK;
}

static sqecs_status defer_spawns(sqecs_world *world, sqe_component *kind, size_t count,
                                 sqecs_entity *entities)
{
    SQE_TRY(sqe_template_check(world, kind, NULL));
    SQE_TRY(sqe_defer_reserve(world, count, 0));
    bare_spawns spawns = {kind, count,
                          world->deferred->commands.items + world->deferred->commands.count};
    SQE_TRY(count == 1 ? spawn_all_bare(world, &spawns)
                       : sqe_world_attempt(world, spawn_all_bare, &spawns));
    sqe_command command = {.kind = SQE_COMMAND_INSTANTIATE, .component = kind};
    for (size_t i = 0; i < count; i++) {
        command.entity = spawns.commands[i].entity;
        if (entities)
            entities[i] = command.entity;
        SQE_TRY(sqe_defer(world, command, NULL));
    }
    return SQECS_OK;
}

sqecs_status sqecs_spawn_many(sqecs_world *world, sqecs_component kind, size_t count,
                              sqecs_entity *entities)
{
    sqe_component *template = NULL;
    SQE_TRY(sqe_world_join(world));
    if (kind) {
        SQE_TRY(sqe_catalog_require(world, kind, &template));
        SQE_TRY(sqe_component_require_kind(world, template, SQECS_KIND_TEMPLATE));
    }
    return template && count && world->deferring ? defer_spawns(world, template, count, entities)
                                                 : sqe_spawn_many(world, template, count, entities);
}

sqecs_status sqecs_spawn_with(sqecs_world *world, const sqecs_spawn_part *parts, size_t part_count,
                              size_t count, sqecs_entity *entities)
{
    SQE_TRY(sqe_world_join(world));
    if (part_count && !parts)
        return SQE_REFUSE(world, SQECS_INVALID, "part_count is set, but parts is NULL");
    return part_count ? sqe_spawn_with(world, parts, part_count, count, entities)
                      : sqe_spawn_many(world, NULL, count, entities);
}

sqecs_status sqecs_clone(sqecs_world *world, sqecs_entity entity, sqecs_entity *copy)
{
    SQE_TRY(require_result(world, copy));
    SQE_TRY(sqe_world_join(world));
    if (!world->deferring)
        return sqe_clone(world, entity, copy);
    SQE_TRY(sqe_entity_require(world, entity));
    SQE_TRY(sqe_defer_reserve(world, 1, 0));
    SQE_TRY(sqe_spawn_for_copy(world, world, entity, copy));
    return sqe_defer(
        world, (sqe_command){.kind = SQE_COMMAND_CLONE, .entity = *copy, .argument = entity}, NULL);
}

static sqecs_status defer_destroy(sqecs_world *world, sqecs_entity entity)
{
    if (!sqe_entity_is_alive(world, entity))
        return SQECS_OK;
    return sqe_defer(world, (sqe_command){.kind = SQE_COMMAND_DESTROY, .entity = entity}, NULL);
}

sqecs_status sqecs_destroy(sqecs_world *world, sqecs_entity entity)
{
    SQE_TRY(sqe_world_join(world));
    return world->deferring ? defer_destroy(world, entity) : sqe_destroy(world, entity);
}

typedef struct entity_batch {
    size_t count;
    const sqecs_entity *entities;
} entity_batch;

static sqecs_status destroy_batch(sqecs_world *world, void *argument)
{
    const entity_batch *batch = argument;
    for (size_t i = 0; i < batch->count; i++)
        SQE_TRY(sqe_destroy(world, batch->entities[i]));
    return SQECS_OK;
}

sqecs_status sqecs_destroy_many(sqecs_world *world, size_t count, const sqecs_entity *entities)
{
    if (count && !entities)
        return SQE_REFUSE(world, SQECS_INVALID, "count is set, but entities is NULL");
    SQE_TRY(sqe_world_join(world));
    if (!world->deferring)
        return sqe_world_attempt(world, destroy_batch, &(entity_batch){count, entities});
    SQE_TRY(sqe_defer_reserve(world, count, 0));
    for (size_t i = 0; i < count; i++)
        SQE_TRY(defer_destroy(world, entities[i]));
    return SQECS_OK;
}

bool sqecs_alive(const sqecs_world *world, sqecs_entity entity)
{
    return sqe_entity_is_alive(world, entity);
}

/* Sets a live entity's row of a built-in component, or removes it if `row` is NULL. */
static sqecs_status set_builtin(sqecs_world *world, sqe_component *builtin, sqecs_entity entity,
                                const void *row)
{
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(sqe_entity_require(world, entity));
    return row ? sqe_request_set(world, builtin, entity, row)
               : sqe_request_remove(world, builtin, entity);
}

sqecs_status sqecs_set_name(sqecs_world *world, sqecs_entity entity, const char *name)
{
    SQE_TRY(sqe_world_require_not_guest(world));
    const sqecs_blob *text = NULL;
    SQE_TRY(sqe_blob_from_text(&world->memory, name, &text));
    sqecs_status status = set_builtin(world, world->entities->names, entity, text ? &text : NULL);
    sqe_blob_release(text);
    return status;
}

const char *sqecs_name(const sqecs_world *world, sqecs_entity entity)
{
    const sqecs_blob *const *name = sqe_row_get(world, world->entities->names, entity);
    return name ? (*name)->bytes : NULL;
}

sqecs_entity sqecs_named(sqecs_world *world, const char *name)
{
    sqecs_entity entity = 0;
    if (!name || sqe_world_require_not_guest(world) != SQECS_OK)
        return 0;
    return sqe_entity_named(world, sqe_text(name), &entity) == SQECS_OK ? entity : 0;
}

sqecs_status sqecs_set_parent(sqecs_world *world, sqecs_entity entity, sqecs_entity parent)
{
    return set_builtin(world, world->entities->parents, entity, parent ? &parent : NULL);
}

sqecs_entity sqecs_parent(const sqecs_world *world, sqecs_entity entity)
{
    const sqecs_entity *parent = sqe_row_get(world, world->entities->parents, entity);
    return parent ? *parent : 0;
}

sqecs_status sqecs_set_enabled(sqecs_world *world, sqecs_entity entity, bool enabled)
{
    return set_builtin(world, world->entities->disabled, entity,
                       enabled ? NULL : world->entities->disabled->layout.defaults);
}

static sqecs_status defer_enable_tree(sqecs_world *world, sqecs_entity root, bool enabled,
                                      size_t *count)
{
    SQE_TRY(sqe_tree_count(world, root, count));
    sqe_command command = {.kind = SQE_COMMAND_ENABLE_TREE, .entity = root, .argument = enabled};
    return *count ? sqe_defer(world, command, NULL) : SQECS_OK;
}

sqecs_status sqecs_enable_tree(sqecs_world *world, sqecs_entity root, bool enabled, size_t *count)
{
    size_t entities = 0;
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(world->deferring ? defer_enable_tree(world, root, enabled, &entities)
                             : sqe_tree_set_enabled(world, root, enabled, &entities));
    if (count)
        *count = entities;
    return SQECS_OK;
}

bool sqecs_enabled(const sqecs_world *world, sqecs_entity entity)
{
    return sqe_entity_is_alive(world, entity) &&
           !sqe_table_has(&world->entities->disabled->rows, sqe_index_of(entity));
}
