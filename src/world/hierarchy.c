#include "world/hierarchy.h"

#include "world/entity.h"
#include "world/index.h"

sqecs_status sqe_entity_named(sqecs_world *world, sqe_value name, sqecs_entity *entity)
{
    sqe_component *names = world->entities->names;
    uint32_t index = 0;
    SQE_TRY(sqe_index_catch_up(world, names, names->indexes));
    *entity =
        sqe_index_find_any(names, names->indexes, name, &index) ? sqe_entity_at(world, index) : 0;
    return SQECS_OK;
}

static sqecs_status refuse_taken_name(sqecs_world *world, sqecs_entity owner, sqe_value name)
{
    return SQE_REFUSE(world, SQECS_CONSTRAINT,
                      "UNIQUE constraint failed: ecs_entities.name: entity %" PRIu64
                      " is named '%s' already",
                      owner, (const char *)name.bytes);
}

static sqecs_status require_unique_name(sqecs_world *world, sqecs_entity entity, const void *row)
{
    sqe_value name = sqe_field_read(world->entities->names->layout.fields, row);
    sqecs_entity owner = 0;
    SQE_TRY(sqe_entity_named(world, name, &owner));
    return !owner || owner == entity ? SQECS_OK : refuse_taken_name(world, owner, name);
}

/* An entity without children cannot be its new parent's ancestor. Skipping the walk for it lets a
 * deep tree be built in linear time. */
static sqecs_status require_no_cycle(sqecs_world *world, sqecs_entity entity, sqecs_entity parent)
{
    sqe_component *parents = world->entities->parents;
    uint32_t child = 0;
    SQE_TRY(sqe_index_catch_up(world, parents, parents->indexes));
    bool has_children =
        sqe_index_find_any(parents, parents->indexes, sqe_integer((int64_t)entity), &child);
    sqecs_entity ancestor = parent;
    while (has_children && ancestor && ancestor != entity)
        ancestor = sqe_parent_at(world, sqe_index_of(ancestor));
    if (ancestor != entity)
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_CONSTRAINT,
                      "ecs_entities.parent of entity %" PRIu64 ": %" PRIu64 " would make a cycle",
                      entity, parent);
}

sqecs_status sqe_hierarchy_check_row(sqecs_world *world, const sqe_component *component,
                                     sqecs_entity entity, const void *row)
{
    if (component == world->entities->names)
        return require_unique_name(world, entity, row);
    if (component == world->entities->parents)
        return require_no_cycle(world, entity, *(const sqecs_entity *)row);
    return SQECS_OK;
}

static sqecs_status append_children(sqecs_world *world, sqe_tree *tree, sqe_tree_node node,
                                    sqe_indices *children)
{
    children->count = 0;
    SQE_TRY(sqe_index_find(world, world->entities->parents, world->entities->parents->indexes,
                           sqe_integer((int64_t)node.entity), children));
    if (!SQE_RESERVE(&world->memory, tree, children->count))
        return SQECS_NOMEM;
    for (size_t i = 0; i < children->count; i++)
        tree->items[tree->count++] =
            (sqe_tree_node){sqe_entity_at(world, children->items[i]), node.entity, node.depth + 1};
    return SQECS_OK;
}

/* Appends the descendants of the tree's nodes, breadth first, siblings in order of index. */
static sqecs_status append_descendants(sqecs_world *world, sqe_tree *tree)
{
    sqe_indices children = {0};
    sqecs_status status = SQECS_OK;
    for (size_t i = 0;
         world->entities->parents->rows.count && status == SQECS_OK && i < tree->count; i++)
        status = append_children(world, tree, tree->items[i], &children);
    sqe_free(&world->memory, children.items);
    return status;
}

sqecs_status sqe_tree_collect(sqecs_world *world, sqecs_entity root, sqe_tree *tree)
{
    if (!root) {
        SQE_EACH_ROW (index, &world->entities->alive) {
            sqe_tree_node node = {sqe_entity_at(world, (uint32_t)index), 0, 0};
            if (!sqe_parent_at(world, (uint32_t)index) && !SQE_PUSH(&world->memory, tree, node))
                return SQECS_NOMEM;
        }
    } else if (sqe_entity_is_alive(world, root)) {
        sqe_tree_node node = {root, sqe_parent_at(world, sqe_index_of(root)), 0};
        if (!SQE_PUSH(&world->memory, tree, node))
            return SQECS_NOMEM;
    }
    return append_descendants(world, tree);
}

sqecs_status sqe_tree_count(sqecs_world *world, sqecs_entity root, size_t *count)
{
    sqe_tree tree = {0};
    sqecs_status status = root ? sqe_tree_collect(world, root, &tree) : SQECS_OK;
    sqe_free(&world->memory, tree.items);
    *count = tree.count;
    return status;
}

typedef struct tree_enabling {
    sqe_tree tree;
    bool enabled;
} tree_enabling;

static sqecs_status set_nodes_enabled(sqecs_world *world, void *argument)
{
    const tree_enabling *enabling = argument;
    sqe_component *disabled = world->entities->disabled;
    for (size_t i = 0; i < enabling->tree.count; i++) {
        sqecs_entity entity = enabling->tree.items[i].entity;
        if (enabling->enabled)
            SQE_TRY(sqe_row_remove(world, disabled, entity));
        else if (!sqe_row_get(world, disabled, entity))
            SQE_TRY(sqe_row_set(world, disabled, entity, NULL));
    }
    return SQECS_OK;
}

sqecs_status sqe_tree_set_enabled(sqecs_world *world, sqecs_entity root, bool enabled,
                                  size_t *count)
{
    tree_enabling enabling = {.enabled = enabled};
    sqecs_status status = root ? sqe_tree_collect(world, root, &enabling.tree) : SQECS_OK;
    if (status == SQECS_OK)
        status = sqe_world_attempt(world, set_nodes_enabled, &enabling);
    sqe_free(&world->memory, enabling.tree.items);
    *count = enabling.tree.count;
    return status;
}

static sqecs_status check_names_are_unique(sqecs_world *world, uint64_t since)
{
    sqe_component *names = world->entities->names;
    SQE_TRY(sqe_index_catch_up(world, names, names->indexes));
    SQE_EACH_CHANGED_ROW (index, &names->rows, since) {
        uint64_t twin = sqe_index_find_twin(names, names->indexes, (uint32_t)index);
        if (twin != SQE_NO_INDEX)
            return refuse_taken_name(
                world, sqe_entity_at(world, (uint32_t)twin),
                sqe_field_read(names->layout.fields, sqe_table_row(&names->rows, (uint32_t)twin)));
    }
    return SQECS_OK;
}

/* A new cycle includes a row that was written. This walks up from each of those, and gives up once
 * it has taken about as long as walking down the whole tree would. */
static bool written_children_reach_roots(const sqecs_world *world, uint64_t since)
{
    const sqe_table *parents = &world->entities->parents->rows;
    size_t steps_left = 8 * parents->count;
    SQE_EACH_CHANGED_ROW (index, parents, since)
        for (sqecs_entity above = sqe_parent_at(world, (uint32_t)index); above;
             above = sqe_parent_at(world, sqe_index_of(above)))
            if (steps_left-- == 0)
                return false;
    return true;
}

/* An entity in a cycle, or below one, is not reachable from any root, so the tree would lack it. */
sqecs_status sqe_hierarchy_check(sqecs_world *world, uint64_t since)
{
    SQE_TRY(check_names_are_unique(world, since));
    if (written_children_reach_roots(world, since))
        return SQECS_OK;
    sqe_tree tree = {0};
    sqecs_status status = sqe_tree_collect(world, 0, &tree);
    sqe_free(&world->memory, tree.items);
    if (status == SQECS_OK && tree.count != world->entities->alive.count)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "ecs_entities.parent has a cycle");
    return status;
}
