/* ecs_ancestors and ecs_tree, which start from the entity a. Both output each entity, its parent
 * and its depth. */
#include "native/operators/expansion.h"

#include "world/entity.h"
#include "world/hierarchy.h"

typedef struct tree_walk {
    sqe_item_list nodes, children;
} tree_walk;

_Static_assert(sizeof(tree_walk) <= SQE_STATE_BYTES, "a walk is an instruction's state");

static sqe_tree_node tree_node_of(const sqecs_world *world, sqecs_entity entity, uint32_t depth)
{
    return (sqe_tree_node){entity, sqe_parent_at(world, sqe_index_of(entity)), depth};
}

static bool join_tree_node(sqe_expansion *joined, size_t row, sqe_tree_node node)
{
    sqe_expansion_set(joined, 1, (double)(int64_t)node.entity);
    sqe_expansion_set(joined, 2, node.parent ? (double)(int64_t)node.parent : NAN);
    sqe_expansion_set(joined, 3, node.depth);
    return sqe_expansion_add(joined, row);
}

bool sqe_kernel_ancestors(const sqe_instruction *step, const sqe_batch *batch)
{
    sqe_expansion joined = sqe_expansion_of(step, batch);
    for (size_t row = 0; row < batch->count; row++) {
        sqecs_entity entity = sqe_lane_entity(sqe_input_lane(step, batch, 0, row));
        for (uint32_t depth = 0; sqe_entity_is_alive(batch->world, entity); depth++) {
            sqe_tree_node node = tree_node_of(batch->world, entity, depth);
            if (!join_tree_node(&joined, row, node))
                return false;
            entity = node.parent;
        }
    }
    return sqe_expansion_flush(&joined);
}

static bool queue_tree_node(const sqe_batch *batch, tree_walk *walk, size_t *count,
                            sqe_tree_node node)
{
    if (!sqe_item_list_reserve(batch->worker, &walk->nodes, *count + 1, *count, sizeof node))
        return false;
    ((sqe_tree_node *)walk->nodes.items)[(*count)++] = node;
    return true;
}

/* Walks breadth first from the `count` nodes that are already queued. */
static bool join_descendants(sqe_expansion *joined, size_t row, tree_walk *walk, size_t count)
{
    const sqe_batch *batch = &joined->batch;
    const sqe_component *parents = batch->world->entities->parents;
    for (size_t next = 0; next < count; next++) {
        sqe_tree_node node = ((const sqe_tree_node *)walk->nodes.items)[next];
        size_t child_count = 0;
        if (!join_tree_node(joined, row, node) ||
            !sqe_index_join_list(batch->worker, parents, parents->indexes,
                                 sqe_integer((int64_t)node.entity), &walk->children, &child_count))
            return false;
        for (size_t i = 0; i < child_count; i++) {
            sqecs_entity child =
                sqe_entity_at(batch->world, ((const uint32_t *)walk->children.items)[i]);
            if (!queue_tree_node(batch, walk, &count,
                                 (sqe_tree_node){child, node.entity, node.depth + 1}))
                return false;
        }
    }
    return true;
}

static bool queue_all_roots(const sqe_batch *batch, tree_walk *walk, size_t *count)
{
    const sqecs_world *world = batch->world;
    SQE_EACH_ROW (index, &world->entities->alive) {
        sqe_tree_node node = tree_node_of(world, sqe_entity_at(world, (uint32_t)index), 0);
        if (!node.parent && !queue_tree_node(batch, walk, count, node))
            return false;
    }
    return true;
}

bool sqe_kernel_tree(const sqe_instruction *step, const sqe_batch *batch)
{
    const sqe_table_function_call *function = step->operation.subject;
    tree_walk *walk = (void *)(batch->frame + step->state);
    sqe_expansion joined = sqe_expansion_of(step, batch);
    if (!sqe_worker_prepare_index(batch->worker, function))
        return false;
    for (size_t row = 0; row < batch->count; row++) {
        sqecs_entity root = sqe_lane_entity(sqe_input_lane(step, batch, 0, row));
        size_t count = 0;
        if (function->arguments == 0 && !queue_all_roots(batch, walk, &count))
            return false;
        if (sqe_entity_is_alive(batch->world, root) &&
            !queue_tree_node(batch, walk, &count, tree_node_of(batch->world, root, 0)))
            return false;
        if (!join_descendants(&joined, row, walk, count))
            return false;
    }
    return sqe_expansion_flush(&joined);
}
