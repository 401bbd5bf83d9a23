/* The names of entities, and the tree that their parents form. */
#ifndef SQE_HIERARCHY_H
#define SQE_HIERARCHY_H

#include "world/entity.h"
#include "world/rows.h"

typedef struct sqe_tree_node {
    sqecs_entity entity;
    sqecs_entity parent;
    uint32_t depth;
} sqe_tree_node;

typedef SQE_ARRAY(sqe_tree_node) sqe_tree;

/* Returns the parent of the entity at `index`, or 0 if it has none. */
static inline sqecs_entity sqe_parent_at(const sqecs_world *world, uint32_t index)
{
    const sqecs_entity *parent = sqe_table_row(&world->entities->parents->rows, index);
    return parent ? *parent : 0;
}

/* Sets `*entity` to the entity with that name, or to 0. */
sqecs_status sqe_entity_named(sqecs_world *world, sqe_value name, sqecs_entity *entity);

/* Checks a row about to be stored in `names` or `parents`. Fails if the name is in use, or if the
 * parent would make a cycle. */
sqecs_status sqe_hierarchy_check_row(sqecs_world *world, const sqe_component *component,
                                     sqecs_entity entity, const void *row);

/* Fills an empty tree with `root` and its descendants. A `root` of 0 gives every entity, and a dead
 * one gives none. */
sqecs_status sqe_tree_collect(sqecs_world *world, sqecs_entity root, sqe_tree *tree);

/* Sets `*count` to the number of entities in the tree of `root`, which is 0 unless it is alive. */
sqecs_status sqe_tree_count(sqecs_world *world, sqecs_entity root, size_t *count);

/* Enables or disables `root` and its descendants, atomically, and counts them as sqe_tree_count
 * does. */
sqecs_status sqe_tree_set_enabled(sqecs_world *world, sqecs_entity root, bool enabled,
                                  size_t *count);

/* Fails if a name or a parent in a page written at or after `since` is a duplicate, or makes a
 * cycle. No name may be NULL. Takes at most time linear in the number of entities. */
sqecs_status sqe_hierarchy_check(sqecs_world *world, uint64_t since);

#endif
