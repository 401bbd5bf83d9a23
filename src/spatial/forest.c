#include "spatial/forest.h"

#include <math.h>

enum {
    /* A tree is merged into the new one unless it is more than this many times as large. */
    TREE_SIZE_RATIO = 8
};

void sqe_forest_clear(sqe_forest *forest)
{
    forest->bodies.count = forest->nodes.count = 0;
    forest->tree_count = forest->bodies_in_trees = forest->removed = 0;
}

void sqe_forest_free(sqe_forest *forest, sqe_memory *memory)
{
    sqe_free(memory, forest->bodies.items);
    sqe_free(memory, forest->nodes.items);
    sqe_free(memory, forest->scratch.items);
    sqe_free(memory, forest->cells.items);
    *forest = (sqe_forest){0};
}

size_t sqe_forest_bytes(const sqe_forest *forest)
{
    return sqe_block_bytes(forest->bodies.items) + sqe_block_bytes(forest->nodes.items) +
           sqe_block_bytes(forest->scratch.items) + sqe_block_bytes(forest->cells.items);
}

/* Removed bodies need no test: NaN loses each comparison, and id 0 - 1 wraps to the highest. */
static void fit_leaf(sqe_node *node, const sqe_body *bodies)
{
    sqe_box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    double radius = 0;
    sqecs_entity below_lowest = UINT64_MAX - 1;
    for (const sqe_body *body = bodies; body < bodies + node->count; body++) {
        for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++) {
            box.low[axis] = SQE_MIN(body->at[axis], box.low[axis]);
            box.high[axis] = SQE_MAX(body->at[axis], box.high[axis]);
        }
        radius = SQE_MAX(body->radius, radius);
        below_lowest = SQE_MIN(body->entity - 1, below_lowest);
    }
    node->box = box;
    node->radius = radius;
    node->lowest_id = below_lowest + 1;
}

static void fit_branch(sqe_node *node, const sqe_node *left, const sqe_node *right)
{
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++) {
        node->box.low[axis] = SQE_MIN(left->box.low[axis], right->box.low[axis]);
        node->box.high[axis] = SQE_MAX(left->box.high[axis], right->box.high[axis]);
    }
    node->radius = SQE_MAX(left->radius, right->radius);
    node->lowest_id = SQE_MIN(left->lowest_id, right->lowest_id);
}

void sqe_node_fit(const sqe_forest *forest, sqe_node *node)
{
    if (sqe_node_is_leaf(node))
        fit_leaf(node, &forest->bodies.items[node->first]);
    else
        fit_branch(node, &forest->nodes.items[node->first], &forest->nodes.items[node->first + 1]);
}

/* Pops the trees that are to be merged with the pending bodies: the small ones, or all if over half
 * their bodies are removed. Returns the first body of the merged range. */
static uint32_t pop_trees_to_merge(sqe_forest *forest)
{
    uint32_t first = forest->bodies_in_trees;
    bool wasteful = forest->removed > forest->bodies_in_trees / 2;
    while (forest->tree_count > 0) {
        sqe_box_tree last = forest->trees[forest->tree_count - 1];
        size_t merged = forest->bodies.count - first;
        if (!wasteful && first - last.first_body > merged * TREE_SIZE_RATIO)
            break;
        first = last.first_body;
        forest->nodes.count = last.root;
        forest->tree_count--;
    }
    return first;
}

static void drop_removed_bodies(sqe_forest *forest, uint32_t first)
{
    sqe_body *bodies = forest->bodies.items;
    size_t kept = first;
    for (size_t place = first; place < forest->bodies.count; place++)
        if (bodies[place].entity)
            bodies[kept++] = bodies[place];
    forest->removed -= (uint32_t)(forest->bodies.count - kept);
    forest->bodies.count = kept;
}

sqecs_status sqe_forest_build_pending(sqe_forest *forest, sqe_memory *memory, uint32_t *first_moved)
{
    uint32_t first = *first_moved = pop_trees_to_merge(forest);
    if (forest->removed)
        drop_removed_bodies(forest, first);
    forest->bodies_in_trees = (uint32_t)forest->bodies.count;
    if (first == forest->bodies_in_trees)
        return SQECS_OK;
    if (!SQE_RESERVE(memory, &forest->nodes, 1))
        return SQECS_NOMEM;
    uint32_t root = (uint32_t)forest->nodes.count++;
    forest->trees[forest->tree_count++] = (sqe_box_tree){.root = root, .first_body = first};
    return sqe_box_tree_build(forest, memory, root, first);
}

/* Refits the nodes on the path to a body. `offset` counts from the node's first body. */
static void refit_down_to(sqe_forest *forest, sqe_node *node, uint32_t offset)
{
    if (!sqe_node_is_leaf(node)) {
        sqe_node *left = &forest->nodes.items[node->first];
        if (offset < left->count)
            refit_down_to(forest, left, offset);
        else
            refit_down_to(forest, left + 1, offset - left->count);
    }
    sqe_node_fit(forest, node);
}

void sqe_forest_remove(sqe_forest *forest, uint32_t place)
{
    forest->bodies.items[place] = (sqe_body){.at = {NAN, NAN, NAN}};
    forest->removed++;
    const sqe_box_tree *tree = &forest->trees[forest->tree_count - 1];
    while (tree->first_body > place)
        tree--;
    refit_down_to(forest, &forest->nodes.items[tree->root], place - tree->first_body);
}

/* Moves `*next_body` past the node's bodies, which must start there. */
static bool tree_node_is_valid(const sqe_forest *forest, const sqe_node *node, uint32_t *next_body)
{
    sqe_node fitted = *node;
    sqe_node_fit(forest, &fitted);
    bool valid = fitted.radius == node->radius && fitted.lowest_id == node->lowest_id;
    for (uint32_t axis = 0; axis < SQE_MAX_AXES; axis++)
        valid &= fitted.box.low[axis] == node->box.low[axis] &&
                 fitted.box.high[axis] == node->box.high[axis];
    if (sqe_node_is_leaf(node)) {
        *next_body += node->count;
        return valid && node->first + node->count == *next_body;
    }
    const sqe_node *left = &forest->nodes.items[node->first];
    return valid && left[0].count + left[1].count == node->count &&
           tree_node_is_valid(forest, left, next_body) &&
           tree_node_is_valid(forest, left + 1, next_body);
}

bool sqe_forest_is_valid(const sqe_forest *forest)
{
    uint32_t next_body = 0;
    for (const sqe_box_tree *tree = forest->trees; tree < forest->trees + forest->tree_count;
         tree++)
        if (tree->first_body != next_body ||
            !tree_node_is_valid(forest, &forest->nodes.items[tree->root], &next_body))
            return false;
    return next_body == forest->bodies.count;
}
