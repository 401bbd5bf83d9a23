#include "world/catalog.h"

#include "base/hash.h"
#include "base/text.h"
#include "world/host.h"
#include "world/observers.h"
#include "world/references.h"
#include "world/spawn.h"
#include "world/tracker.h"

#include <time.h>

void sqe_catalog_init(sqecs_world *world)
{
    /* Start the handles at a number that differs between worlds, so that another world's handles
     * don't match. */
    world->catalog->next_handle = sqe_hash_word((uintptr_t)world, (uint64_t)clock()) >> 14;
}

void sqe_catalog_free(sqecs_world *world)
{
    for (uint32_t id = 0; id < world->catalog->end; id++)
        sqe_component_release(world, world->catalog->components[id]);
    sqe_free(&world->memory, world->catalog->components);
    sqe_keymap_free(&world->catalog->ids, &world->memory);
}

static uint64_t name_key(const char *name)
{
    return sqe_hash_name(0, name);
}

sqe_component *sqe_catalog_find(const sqecs_world *world, const char *name)
{
    uint64_t found = name ? sqe_keymap_get(&world->catalog->ids, name_key(name)) : 0;
    sqe_component *component = found ? world->catalog->components[found - 1] : NULL;
    return component && !component->builtin && sqe_name_equals(component->name, name) ? component
                                                                                      : NULL;
}

sqe_component *sqe_catalog_next(const sqecs_world *world, uint32_t id)
{
    for (; id < world->catalog->end; id++)
        if (world->catalog->components[id] && !world->catalog->components[id]->builtin)
            return world->catalog->components[id];
    return NULL;
}

/* Rebuilds the catalog's linked lists and the count of observers, after the catalog has changed. */
static void relink(sqecs_world *world)
{
    world->catalog->first_event = world->catalog->first_tracked = world->catalog->first_referring =
        NULL;
    world->observers->count = 0;
    world->references->caught_up = 0;
    world->catalog->version++;
    for (uint32_t id = world->catalog->end; id-- > 0;) {
        sqe_component *component = world->catalog->components[id];
        if (!component)
            continue;
        world->observers->count += component->observers.count;
        if (component->kind == SQECS_KIND_EVENT) {
            component->next_event = world->catalog->first_event;
            world->catalog->first_event = component;
        }
        if (component->tracked) {
            component->next_tracked = world->catalog->first_tracked;
            world->catalog->first_tracked = component;
        }
        if (component->has_references) {
            component->next_referring = world->catalog->first_referring;
            world->catalog->first_referring = component;
        }
    }
}

static void set_component(sqecs_world *world, uint32_t id, sqe_component *component)
{
    world->catalog->components[id] = component;
    if (id < SQE_NEAR_COMPONENTS)
        world->near_components[id] = component;
}

/* Also undoes a drop, so it must not fail. Undo runs in reverse order, so by then the id and the
 * name are free again, and `ids` has room. */
static void enter_catalog(void *world_pointer, void *component_pointer)
{
    sqecs_world *world = world_pointer;
    sqe_component *component = component_pointer;
    component->dropped = false;
    if (component->tracker)
        sqe_watch_alert(&world->store, &component->tracker->watch);
    set_component(world, component->id, component);
    component->name_hash = name_key(component->name);
    sqe_keymap_set(&world->catalog->ids, component->name_hash, component->id + 1);
    for (size_t i = 0; i < component->parts.count; i++)
        component->parts.items[i].component->dependents++;
    relink(world);
}

static void leave_catalog(sqecs_world *world, sqe_component *component)
{
    component->dropped = true;
    set_component(world, component->id, NULL);
    sqe_keymap_set(&world->catalog->ids, component->name_hash, 0);
    for (size_t i = 0; i < component->parts.count; i++)
        component->parts.items[i].component->dependents--;
    relink(world);
}

static void undo_register(void *world, void *component)
{
    leave_catalog(world, component);
    sqe_component_release(world, component);
}

static void commit_drop(void *world, void *component)
{
    sqe_component_release(world, component);
}

static sqecs_status require_free_name(sqecs_world *world, const char *name,
                                      const sqe_component *renamed)
{
    uint64_t found = sqe_keymap_get(&world->catalog->ids, name_key(name));
    if (found && world->catalog->components[found - 1] != renamed)
        return SQE_REFUSE(world, SQECS_CONSTRAINT, "the world has a table %s already", name);
    return sqe_keymap_reserve(&world->catalog->ids, &world->memory);
}

static sqecs_status reserve_id(sqecs_world *world, uint32_t *id)
{
    for (*id = 0; *id < world->catalog->end; ++*id)
        if (!world->catalog->components[*id])
            return SQECS_OK;
    if (*id == SQECS_MAX_COMPONENTS)
        return SQE_REFUSE(world, SQECS_LIMIT,
                          "a world has at most %d tables, three of them built in",
                          SQECS_MAX_COMPONENTS);
    if (*id == world->catalog->capacity &&
        !sqe_grow(&world->memory, &world->catalog->components, &world->catalog->capacity, *id, 1,
                  sizeof(sqe_component *)))
        return SQECS_NOMEM;
    world->catalog->components[world->catalog->end++] = NULL;
    return SQECS_OK;
}

/* Does the steps of registering that can fail. The component gets the id of `former` if that is
 * free, and otherwise the lowest free id. */
static sqecs_status prepare_entry(sqecs_world *world, sqe_component *component,
                                  const sqe_component *former)
{
    SQE_TRY(require_free_name(world, component->name, NULL));
    if (former && !world->catalog->components[former->id])
        component->id = former->id;
    else
        SQE_TRY(reserve_id(world, &component->id));
    if (component->kind == SQECS_KIND_SINGLETON) {
        /* The journal must not hold pages of a table that undoing its definition frees. */
        component->rows.journalled = false;
        SQE_TRY(sqe_singleton_fill(component));
        component->rows.journalled = true;
    }
    return sqe_journal_reserve(&world->store);
}

sqecs_status sqe_catalog_replace(sqecs_world *world, sqe_component *component,
                                 const sqe_component *former, bool same_handle)
{
    static const sqe_undo_action registering = {undo_register, NULL};
    sqecs_status status = prepare_entry(world, component, former);
    if (status != SQECS_OK) {
        sqe_component_release(world, component);
        return status;
    }
    component->serial = ++world->catalog->next_handle;
    component->handle = same_handle && former && former->id == component->id
                            ? former->handle
                            : component->serial * SQECS_MAX_COMPONENTS + component->id;
    enter_catalog(world, component);
    sqe_journal_record(&world->store, &registering, world, component);
    return SQECS_OK;
}

sqecs_status sqe_catalog_register(sqecs_world *world, sqe_component *component)
{
    return sqe_catalog_replace(world, component, NULL, false);
}

sqecs_status sqe_catalog_require_unused(sqecs_world *world, const sqe_component *component)
{
    SQE_TRY(sqe_world_require_unborrowed(world));
    if (!component->dependents)
        return SQECS_OK;
    const char *user_name = "";
    SQE_EACH_COMPONENT (user, world)
        if (sqe_component_find_part(user, component))
            user_name = user->name;
    return SQE_REFUSE(world, SQECS_BUSY, "%s is used by %s: drop that first", component->name,
                      user_name);
}

static sqecs_status drop_under_mark(sqecs_world *world, void *component_pointer)
{
    static const sqe_undo_action dropping = {enter_catalog, commit_drop};
    sqe_component *component = component_pointer;
    if (component->spawner)
        SQE_TRY(sqe_spawner_disown(world, component->spawner));
    SQE_TRY(sqe_journal_reserve(&world->store));
    leave_catalog(world, component);
    sqe_journal_record(&world->store, &dropping, world, component);
    return SQECS_OK;
}

sqecs_status sqe_catalog_drop(sqecs_world *world, sqe_component *component)
{
    SQE_TRY(sqe_catalog_require_unused(world, component));
    return sqe_world_attempt(world, drop_under_mark, component);
}

typedef struct renaming {
    sqe_component *component;
    char *other_name;
} renaming;

static void swap_names(sqecs_world *world, renaming *change)
{
    char *name = change->other_name;
    leave_catalog(world, change->component);
    change->other_name = change->component->name;
    change->component->name = name;
    enter_catalog(world, change->component);
}

static void forget_renaming(void *world, void *change)
{
    sqe_memory *memory = &((sqecs_world *)world)->memory;
    sqe_free(memory, ((renaming *)change)->other_name);
    sqe_free(memory, change);
}

static void undo_renaming(void *world, void *change)
{
    swap_names(world, change);
    forget_renaming(world, change);
}

sqecs_status sqe_catalog_rename(sqecs_world *world, sqe_component *component, const char *name)
{
    static const sqe_undo_action action = {undo_renaming, forget_renaming};
    SQE_TRY(sqe_component_check_name(world, name));
    SQE_TRY(sqe_catalog_require_unused(world, component));
    SQE_TRY(require_free_name(world, name, component));
    SQE_TRY(sqe_journal_reserve(&world->store));
    renaming *change = sqe_alloc(&world->memory, sizeof *change);
    if (!change)
        return SQECS_NOMEM;
    *change = (renaming){component, sqe_strdup(&world->memory, name)};
    if (!change->other_name) {
        forget_renaming(world, change);
        return SQECS_NOMEM;
    }
    swap_names(world, change);
    sqe_journal_record(&world->store, &action, world, change);
    return SQECS_OK;
}

static sqecs_status register_and_declare(sqecs_world *world, void *component)
{
    SQE_TRY(sqe_catalog_register(world, sqe_component_hold(component)));
    return world->host ? world->host->declare(world, component) : SQECS_OK;
}

sqecs_status sqe_catalog_publish(sqecs_world *world, sqe_component *component,
                                 sqecs_component *handle)
{
    sqecs_status status = sqe_world_require_unborrowed(world);
    if (status == SQECS_OK)
        status = sqe_world_atomically(world, register_and_declare, component);
    if (status == SQECS_OK && handle)
        *handle = component->handle;
    sqe_component_release(world, component);
    return status;
}
