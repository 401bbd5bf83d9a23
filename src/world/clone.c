/* Copying an entity with its descendants. */
#include "world/defer.h"
#include "world/hierarchy.h"
#include "world/observers.h"
#include "world/residents.h"

typedef struct cloning {
    sqe_tree originals;
    sqe_keymap copies; /* by original */
} cloning;

static sqecs_status spawn_copies(sqecs_world *world, cloning *work, sqecs_entity root_copy)
{
    for (size_t i = 0; i < work->originals.count; i++) {
        sqecs_entity original = work->originals.items[i].entity;
        sqecs_entity copy = root_copy;
        if (i > 0)
            SQE_TRY(sqe_spawn_bare(
                world, sqe_page_owner(world, sqe_page_of(sqe_index_of(original))), &copy));
        SQE_TRY(sqe_keymap_reserve(&work->copies, &world->memory));
        sqe_keymap_set(&work->copies, original, copy);
    }
    return SQECS_OK;
}

void sqe_row_redirect(const sqe_layout *layout, void *row, const sqe_keymap *copies,
                      bool keep_others)
{
    for (uint32_t f = 0; f < layout->field_count; f++) {
        if (layout->fields[f].type != SQECS_ENTITY)
            continue;
        sqecs_entity *target = (void *)((char *)row + layout->fields[f].offset);
        sqecs_entity redirected = sqe_keymap_get(copies, *target);
        if (redirected || !keep_others)
            *target = redirected;
    }
}

static sqecs_status copy_row(sqecs_world *world, const cloning *work, sqe_component *component,
                             sqecs_entity original)
{
    const sqe_layout *layout = &component->layout;
    char *row = sqe_row_duplicate(&world->memory, layout, sqe_row_get(world, component, original));
    if (!row)
        return SQECS_NOMEM;
    sqe_row_redirect(layout, row, &work->copies, true);
    sqecs_status status =
        sqe_row_store(world, component, sqe_index_of(sqe_keymap_get(&work->copies, original)), row);
    sqe_row_free(&world->memory, layout, row);
    return status;
}

static sqecs_status copy_rows(sqecs_world *world, const cloning *work, sqecs_entity original)
{
    uint32_t index = sqe_index_of(original);
    sqe_id_cursor cursor = sqe_components_of(world, index);
    for (sqe_component *component; (component = sqe_components_next(&cursor, world, index));)
        if (component != world->names)
            SQE_TRY(copy_row(world, work, component, original));
    return SQECS_OK;
}

static sqecs_status copy_tree(sqecs_world *world, cloning *work, sqecs_entity source,
                              sqecs_entity copy)
{
    SQE_TRY(sqe_tree_collect(world, source, &work->originals));
    SQE_TRY(spawn_copies(world, work, copy));
    for (size_t i = 0; i < work->originals.count; i++)
        SQE_TRY(copy_rows(world, work, work->originals.items[i].entity));
    sqe_defer_begin(world);
    for (size_t i = 0; world->observer_count && i < work->originals.count; i++)
        sqe_observers_tell_spawned(world,
                                   sqe_keymap_get(&work->copies, work->originals.items[i].entity));
    return sqe_defer_end(world, SQECS_OK);
}

sqecs_status sqe_clone_into(sqecs_world *world, sqecs_entity source, sqecs_entity copy)
{
    cloning work = {0};
    sqecs_status status = copy_tree(world, &work, source, copy);
    sqe_free(&world->memory, work.originals.items);
    sqe_keymap_free(&work.copies, &world->memory);
    return status;
}

static sqecs_status spawn_and_clone(sqecs_world *world, void *argument)
{
    sqecs_entity *entity = argument;
    sqecs_entity source = *entity;
    SQE_TRY(
        sqe_spawn_bare(world, sqe_page_owner(world, sqe_page_of(sqe_index_of(source))), entity));
    return sqe_clone_into(world, source, *entity);
}

sqecs_status sqe_clone(sqecs_world *world, sqecs_entity source, sqecs_entity *copy)
{
    SQE_TRY(sqe_entity_require(world, source));
    SQE_TRY(sqe_world_attempt(world, spawn_and_clone, &source));
    *copy = source;
    return SQECS_OK;
}
