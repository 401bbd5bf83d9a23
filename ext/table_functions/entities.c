/* The table functions that list entities' components, the hierarchy and tracked changes. */
#include "functions/functions.h"
#include "table_functions/table_functions.h"
#include "world/changes.h"
#include "world/entity.h"
#include "world/hierarchy.h"
#include "world/spawn_order.h"

static sqecs_status list_components_at(sqe_table_call *call, uint32_t index)
{
    const sqecs_world *world = call->world;
    if (sqe_spawned_after(world, index, call->horizon))
        return SQECS_OK;
    for (const sqe_component *component = NULL;
         (component = sqe_component_after(world, index, component));)
        SQE_TRY(SQE_RESULT_ROW(call, sqe_entity_value(sqe_entity_at(world, index)),
                               sqe_text(component->name),
                               sqe_integer((int64_t)index * SQECS_MAX_COMPONENTS + component->id)));
    return SQECS_OK;
}

/* Lists one page of entities per call. `call->resume` is the page to continue from. */
static sqecs_status list_entity_components(sqe_table_call *call)
{
    const sqecs_world *world = call->world;
    if (call->key) {
        sqecs_entity entity = sqe_entity_from(call->key);
        return sqe_entity_is_alive(world, entity) ? list_components_at(call, sqe_index_of(entity))
                                                  : SQECS_OK;
    }
    uint32_t number = sqe_table_next_page(&world->entities->alive, (uint32_t)call->resume);
    call->resume = number + 1 < SQE_PAGE_LIMIT ? number + 1 : 0;
    if (number < SQE_PAGE_LIMIT)
        SQE_EACH_SLOT (slot, sqe_table_mask(&world->entities->alive, number))
            SQE_TRY(list_components_at(call, sqe_index_at(number, slot)));
    return SQECS_OK;
}

static sqecs_status list_ancestors(sqe_table_call *call)
{
    sqecs_entity entity = 0;
    SQE_TRY(sqe_entity_argument(call->world, call->arguments[0], &entity));
    for (int64_t depth = 0; sqe_entity_is_alive(call->world, entity); depth++) {
        sqecs_entity parent = sqe_parent_at(call->world, sqe_index_of(entity));
        SQE_TRY(SQE_RESULT_ROW(call, sqe_entity_value(entity), sqe_entity_value(parent),
                               sqe_integer(depth)));
        entity = parent;
    }
    return SQECS_OK;
}

static sqecs_status list_tree(sqe_table_call *call)
{
    sqecs_entity root = 0;
    if (call->count)
        SQE_TRY(sqe_entity_argument(call->world, call->arguments[0], &root));
    if (call->count && !root)
        return SQECS_OK;
    /* The statement may have spawned the root itself, as in ecs_tree(ecs_clone(e)). */
    bool is_new = root && sqe_spawned_after(call->world, sqe_index_of(root), call->horizon);
    sqe_tree tree = {0};
    sqecs_status status = sqe_tree_collect(call->world, root, &tree);
    for (size_t i = 0; status == SQECS_OK && i < tree.count; i++) {
        sqe_tree_node node = tree.items[i];
        if (is_new || !sqe_spawned_after(call->world, sqe_index_of(node.entity), call->horizon))
            status = SQE_RESULT_ROW(call, sqe_entity_value(node.entity),
                                    sqe_entity_value(node.parent), sqe_integer(node.depth));
    }
    sqe_free(&call->world->memory, tree.items);
    return status;
}

static sqecs_status list_changes(sqe_table_call *call, sqecs_change change)
{
    sqecs_world *world = call->world;
    sqe_component *component = NULL;
    SQE_TRY(sqe_component_argument(world, call->arguments[0], "the name", &component));
    sqe_ids entities = {0};
    sqecs_status status = sqe_changes_collect(world, component, change, &entities);
    for (size_t i = 0; status == SQECS_OK && i < entities.count; i++)
        if (change == SQECS_REMOVED ||
            !sqe_spawned_after(world, sqe_index_of(entities.items[i]), call->horizon))
            status = SQE_RESULT_ROW(call, sqe_entity_value(entities.items[i]));
    sqe_free(&world->memory, entities.items);
    return status;
}

static sqecs_status list_added(sqe_table_call *call)
{
    return list_changes(call, SQECS_ADDED);
}

static sqecs_status list_changed(sqe_table_call *call)
{
    return list_changes(call, SQECS_CHANGED);
}

static sqecs_status list_removed(sqe_table_call *call)
{
    return list_changes(call, SQECS_REMOVED);
}

#define TREE_COLUMNS "entity INTEGER, parent INTEGER, depth INTEGER"
#define CHANGE_TABLE_MEMBERS                                                                   \
    .columns = "entity INTEGER", .min_arguments = 1, .max_arguments = 1, .expected_rows = 100, \
    .by_entity = true

const sqe_table_function sqe_entity_table_functions[] = {
    {.name = "ecs_entity_components",
     .columns = "entity INTEGER, component TEXT COLLATE NOCASE",
     .expected_rows = 100000,
     .keyed = true,
     .fill = list_entity_components,
     .help = {"ecs_entity_components(entity, component)",
              "The components, tags and templates that each entity has.",
              "SELECT component FROM ecs_entity_components WHERE entity = 1"}},
    {.name = "ecs_ancestors",
     .columns = TREE_COLUMNS,
     .min_arguments = 1,
     .max_arguments = 1,
     .expected_rows = 4,
     .fill = list_ancestors,
     .help = {"ecs_ancestors(e)", "The entity at depth 0, then its parent, and so on to the root.",
              "SELECT sum(x) FROM ecs_ancestors(1) JOIN position USING (entity)"}},
    {.name = "ecs_tree",
     .columns = TREE_COLUMNS,
     .max_arguments = 1,
     .expected_rows = 10,
     .by_entity = true,
     .fill = list_tree,
     .help = {"ecs_tree([e])", "The entity and its descendants, or every entity, parents first.",
              "SELECT entity, parent, depth FROM ecs_tree(1)"}},
    {.name = "ecs_added",
     CHANGE_TABLE_MEMBERS,
     .fill = list_added,
     .help = {"ecs_added(name)",
              "The entities whose row of a tracked component was added since the system's previous "
              "run or, outside a system, since the last tick began.",
              "SELECT entity FROM ecs_added('health')"}},
    {.name = "ecs_changed",
     CHANGE_TABLE_MEMBERS,
     .fill = list_changed,
     .help = {"ecs_changed(name)",
              "Like ecs_added, but also lists the entities whose row has a different value.",
              "SELECT hp FROM ecs_changed('health') JOIN health USING (entity)"}},
    {.name = "ecs_removed",
     CHANGE_TABLE_MEMBERS,
     .fill = list_removed,
     .help = {"ecs_removed(name)",
              "Like ecs_added, but lists the entities that lost the component or were destroyed.",
              "SELECT entity FROM ecs_removed('health')"}},
    {0}};
