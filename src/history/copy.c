/* Copying an entity with its descendants from one world to another. */
#include "history/history.h"
#include "history/mend.h"
#include "world/defer.h"
#include "world/hierarchy.h"
#include "world/observers.h"
#include "world/residents.h"

typedef struct transfer_plan {
    sqecs_world *source;
    sqe_tree originals;
    sqe_keymap copies;   /* by original */
    sqe_keymap matching; /* by a source component's id, the id + 1 of ours */
} transfer_plan;

static sqecs_status require_room_for(sqecs_world *world, const sqe_component *ours,
                                     const sqe_component *theirs)
{
    if (!ours)
        return SQE_REFUSE(world, SQECS_NOT_FOUND, "no such table: %s", theirs->name);
    SQE_TRY(sqe_component_require_kind(world, ours, theirs->kind));
    for (uint32_t i = 0; i < theirs->layout.field_count; i++)
        if (!sqe_layout_find(&ours->layout, theirs->layout.fields[i].name))
            return SQE_REFUSE(world, SQECS_INVALID, "%s has no field %s", ours->name,
                              theirs->layout.fields[i].name);
    return SQECS_OK;
}

static sqecs_status match_component(sqecs_world *world, transfer_plan *plan,
                                    const sqe_component *theirs, sqe_component **ours)
{
    uint64_t known = sqe_keymap_get(&plan->matching, theirs->id);
    if (known || theirs->builtin) {
        *ours = world->components[known ? known - 1 : theirs->id];
        return SQECS_OK;
    }
    *ours = sqe_catalog_find(world, theirs->name);
    SQE_TRY(require_room_for(world, *ours, theirs));
    SQE_TRY(sqe_keymap_reserve(&plan->matching, &world->memory));
    sqe_keymap_set(&plan->matching, theirs->id, (uint64_t)(*ours)->id + 1);
    return SQECS_OK;
}

/* The copy comes from the pages of the template whose page the original is in. */
static sqecs_status spawn_counterpart(sqecs_world *world, transfer_plan *plan,
                                      sqecs_entity original)
{
    const sqe_component *owner = sqe_page_owner(plan->source, sqe_page_of(sqe_index_of(original)));
    sqe_component *kind = owner ? sqe_catalog_find(world, owner->name) : NULL;
    sqecs_entity copy = 0;
    SQE_TRY(sqe_spawn_bare(world, kind && kind->spawner ? kind : NULL, &copy));
    SQE_TRY(sqe_keymap_reserve(&plan->copies, &world->memory));
    sqe_keymap_set(&plan->copies, original, copy);
    return SQECS_OK;
}

static sqecs_status transfer_row(sqecs_world *world, transfer_plan *plan,
                                 const sqe_component *theirs, sqecs_entity original)
{
    sqe_component *ours = NULL;
    SQE_TRY(match_component(world, plan, theirs, &ours));
    void *row = sqe_row_duplicate(&world->memory, &ours->layout, ours->layout.defaults);
    if (!row)
        return SQECS_NOMEM;
    sqe_component_settle(theirs);
    sqecs_status status = sqe_row_convert(world, ours, row, &theirs->layout,
                                          sqe_row_get(plan->source, theirs, original), original);
    sqe_row_redirect(&ours->layout, row, &plan->copies, false);
    if (status == SQECS_OK)
        status = sqe_row_check(world, ours, original, row);
    if (status == SQECS_OK)
        status =
            sqe_row_store(world, ours, sqe_index_of(sqe_keymap_get(&plan->copies, original)), row);
    sqe_row_free(&world->memory, &ours->layout, row);
    return status;
}

static sqecs_status transfer_entity(sqecs_world *world, transfer_plan *plan, sqe_tree_node node)
{
    const sqecs_world *source = plan->source;
    uint32_t index = sqe_index_of(node.entity);
    sqe_id_cursor cursor = sqe_components_of(source, index);
    for (const sqe_component *theirs; (theirs = sqe_components_next(&cursor, source, index));) {
        bool left_behind = theirs->transient || theirs == source->names ||
                           (theirs == source->parents && node.depth == 0);
        if (!left_behind)
            SQE_TRY(transfer_row(world, plan, theirs, node.entity));
    }
    return SQECS_OK;
}

static sqecs_status transfer_tree(sqecs_world *world, void *argument)
{
    transfer_plan *plan = argument;
    const sqe_tree *originals = &plan->originals;
    for (size_t i = 0; i < originals->count; i++)
        SQE_TRY(spawn_counterpart(world, plan, originals->items[i].entity));
    for (size_t i = 0; i < originals->count; i++)
        SQE_TRY(transfer_entity(world, plan, originals->items[i]));
    sqe_defer_begin(world);
    for (size_t i = 0; world->observer_count && i < originals->count; i++)
        sqe_observers_tell_spawned(world,
                                   sqe_keymap_get(&plan->copies, originals->items[i].entity));
    return sqe_defer_end(world, SQECS_OK);
}

sqecs_status sqe_copy(sqecs_world *world, sqecs_world *source, sqecs_entity entity,
                      sqecs_entity *copy)
{
    SQE_TRY(sqe_world_require_idle(world, "copying from another world"));
    transfer_plan plan = {.source = source};
    sqecs_status status = sqe_entity_require(source, entity);
    if (status == SQECS_OK)
        status = sqe_tree_collect(source, entity, &plan.originals);
    if (status != SQECS_OK)
        sqe_error_set(&world->error, "in the source world: %s", source->error.message);
    else
        status = sqe_world_attempt(world, transfer_tree, &plan);
    if (status == SQECS_OK)
        *copy = sqe_keymap_get(&plan.copies, entity);
    sqe_free(&source->memory, plan.originals.items);
    sqe_keymap_free(&plan.copies, &world->memory);
    sqe_keymap_free(&plan.matching, &world->memory);
    return status;
}
