#include "world/copy.h"

#include "base/keymap.h"
#include "world/catalog.h"
#include "world/component_filter.h"
#include "world/component_sets.h"
#include "world/convert.h"
#include "world/defer.h"
#include "world/hierarchy.h"
#include "world/observers.h"
#include "world/spawn.h"
#include "world/spawn_with.h"

typedef struct tree_copy {
    sqecs_world *source;
    bool is_clone;          /* follow the rules of sqe_clone, not those of sqe_copy */
    sqecs_entity root_copy; /* the copy of the root, if the caller has spawned it; else 0 */
    sqe_tree originals;
    sqe_keymap copies;                     /* maps each original to its copy */
    SQE_ARRAY(sqe_conversion) conversions; /* one for each source component met so far */
    sqe_keymap conversion_places; /* maps a source component's id to 1 + its place in that list */
} tree_copy;

/* Replaces each id in the row's ENTITY fields with its value in `copies`. An id that is not in
 * `copies` becomes NULL, unless `keep_others`. */
static void redirect_references(const sqe_layout *layout, void *row, const sqe_keymap *copies,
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

sqecs_status sqe_spawn_for_copy(sqecs_world *world, const sqecs_world *source,
                                sqecs_entity original, sqecs_entity *copy)
{
    uint32_t page_number = sqe_page_of(sqe_index_of(original));
    uint64_t set = sqe_set_of_page(source, page_number);
    if (set)
        return sqe_spawn_bare_in_set(world, set, copy);
    sqe_component *kind = sqe_page_owner(source, page_number);
    if (kind && source != world)
        kind = sqe_catalog_find(world, kind->name);
    return sqe_spawn_bare(world, kind && kind->spawner ? kind : NULL, copy);
}

static sqecs_status spawn_copies(sqecs_world *world, tree_copy *work)
{
    for (size_t i = 0; i < work->originals.count; i++) {
        sqecs_entity original = work->originals.items[i].entity;
        sqecs_entity copy = i == 0 ? work->root_copy : 0;
        if (!copy)
            SQE_TRY(sqe_spawn_for_copy(world, work->source, original, &copy));
        SQE_TRY(sqe_keymap_reserve(&work->copies, &world->memory));
        sqe_keymap_set(&work->copies, original, copy);
    }
    return SQECS_OK;
}

/* Redirects the references in `row`, and gives it to the copy of `original`. */
static sqecs_status store_copied_row(sqecs_world *world, const tree_copy *work,
                                     sqe_component *component, sqecs_entity original, void *row)
{
    redirect_references(&component->layout, row, &work->copies, work->is_clone);
    if (!work->is_clone)
        SQE_TRY(sqe_row_check(world, component, original, row));
    return sqe_row_store(world, component, sqe_index_of(sqe_keymap_get(&work->copies, original)),
                         row);
}

/* Copies every byte, also those of the struct that no field covers. */
static sqecs_status clone_row(sqecs_world *world, const tree_copy *work, sqe_component *component,
                              sqecs_entity original)
{
    const sqe_layout *layout = &component->layout;
    void *row = sqe_row_duplicate(&world->memory, layout, sqe_row_get(world, component, original));
    if (!row)
        return SQECS_NOMEM;
    sqecs_status status = store_copied_row(world, work, component, original, row);
    sqe_row_free(&world->memory, layout, row);
    return status;
}

static sqecs_status require_matching_table(sqecs_world *world, const sqe_component *ours,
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

/* Finds the component of `world` that matches a source component, and prepares to convert its rows.
 */
static sqecs_status add_conversion(sqecs_world *world, tree_copy *work, const sqe_component *theirs)
{
    sqe_component *ours = theirs->builtin ? world->catalog->components[theirs->id]
                                          : sqe_catalog_find(world, theirs->name);
    SQE_TRY(require_matching_table(world, ours, theirs));
    SQE_TRY(sqe_keymap_reserve(&work->conversion_places, &world->memory));
    sqe_conversion conversion = {world, ours, .source_layout = &theirs->layout};
    if (!SQE_PUSH(&world->memory, &work->conversions, conversion))
        return SQECS_NOMEM;
    sqe_keymap_set(&work->conversion_places, theirs->id, work->conversions.count);
    return sqe_conversion_begin(&work->conversions.items[work->conversions.count - 1]);
}

static sqecs_status copy_row_by_name(sqecs_world *world, tree_copy *work,
                                     const sqe_component *theirs, sqecs_entity original)
{
    if (!sqe_keymap_get(&work->conversion_places, theirs->id))
        SQE_TRY(add_conversion(world, work, theirs));
    const sqe_conversion *conversion =
        &work->conversions.items[sqe_keymap_get(&work->conversion_places, theirs->id) - 1];
    sqe_component_write_back(theirs);
    SQE_TRY(sqe_row_convert(conversion, sqe_row_get(work->source, theirs, original), original));
    return store_copied_row(world, work, conversion->component, original, conversion->row);
}

static bool is_excluded_from_copy(const tree_copy *work, const sqe_component *component,
                                  sqe_tree_node node)
{
    const sqe_entities *entities = work->source->entities;
    if (component == entities->names)
        return true;
    return !work->is_clone &&
           (component->transient || (component == entities->parents && node.depth == 0));
}

static sqecs_status copy_rows(sqecs_world *world, tree_copy *work, sqe_tree_node node)
{
    uint32_t index = sqe_index_of(node.entity);
    sqe_id_cursor cursor = sqe_components_of(work->source, index);
    for (sqe_component *component; (component = sqe_components_next(&cursor, work->source, index));)
        if (!is_excluded_from_copy(work, component, node))
            SQE_TRY(work->is_clone ? clone_row(world, work, component, node.entity)
                                   : copy_row_by_name(world, work, component, node.entity));
    return SQECS_OK;
}

/* A sqe_task that takes a tree_copy whose `originals` are filled in. */
static sqecs_status copy_tree(sqecs_world *world, void *argument)
{
    tree_copy *work = argument;
    const sqe_tree *originals = &work->originals;
    SQE_TRY(spawn_copies(world, work));
    for (size_t i = 0; i < originals->count; i++)
        SQE_TRY(copy_rows(world, work, originals->items[i]));
    sqe_defer_begin(world);
    for (size_t i = 0; world->observers->count && i < originals->count; i++)
        sqe_observers_notify_spawned(world,
                                     sqe_keymap_get(&work->copies, originals->items[i].entity));
    return sqe_defer_end(world, SQECS_OK);
}

static void free_tree_copy(sqecs_world *world, tree_copy *work)
{
    sqe_free(&work->source->memory, work->originals.items);
    sqe_keymap_free(&work->copies, &world->memory);
    for (size_t i = 0; i < work->conversions.count; i++)
        sqe_conversion_end(&work->conversions.items[i]);
    sqe_free(&world->memory, work->conversions.items);
    sqe_keymap_free(&work->conversion_places, &world->memory);
}

sqecs_status sqe_clone_into(sqecs_world *world, sqecs_entity source, sqecs_entity copy)
{
    tree_copy work = {.source = world, .is_clone = true, .root_copy = copy};
    sqecs_status status = sqe_tree_collect(world, source, &work.originals);
    if (status == SQECS_OK)
        status = copy_tree(world, &work);
    free_tree_copy(world, &work);
    return status;
}

static sqecs_status spawn_and_clone(sqecs_world *world, void *argument)
{
    sqecs_entity *entity = argument;
    sqecs_entity source = *entity;
    SQE_TRY(sqe_spawn_for_copy(world, world, source, entity));
    return sqe_clone_into(world, source, *entity);
}

sqecs_status sqe_clone(sqecs_world *world, sqecs_entity source, sqecs_entity *copy)
{
    SQE_TRY(sqe_entity_require(world, source));
    SQE_TRY(sqe_world_attempt(world, spawn_and_clone, &source));
    *copy = source;
    return SQECS_OK;
}

sqecs_status sqe_copy(sqecs_world *world, sqecs_world *source, sqecs_entity entity,
                      sqecs_entity *copy)
{
    SQE_TRY(sqe_world_require_idle(world, "copying from another world"));
    tree_copy work = {.source = source};
    sqecs_status status = sqe_entity_require(source, entity);
    if (status == SQECS_OK)
        status = sqe_tree_collect(source, entity, &work.originals);
    if (status != SQECS_OK)
        sqe_error_set(&world->error, "in the source world: %s", source->error.message);
    else
        status = sqe_world_attempt(world, copy_tree, &work);
    if (status == SQECS_OK)
        *copy = sqe_keymap_get(&work.copies, entity);
    free_tree_copy(world, &work);
    return status;
}
