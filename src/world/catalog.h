/* The catalog: the world's components, by id, handle and name. Changes to it are journalled, so a
 * rollback undoes them. Only sqe_catalog_publish also declares a table to the host. */
#ifndef SQE_CATALOG_H
#define SQE_CATALOG_H

#include "base/keymap.h"
#include "world/component.h"

typedef struct sqe_catalog {
    sqe_component **components; /* by id; NULL where an id is free */
    uint32_t end;               /* one past the highest id ever used */
    size_t capacity;
    sqe_keymap ids; /* maps the hash of a name to the component's id + 1 */
    uint64_t next_handle;
    uint64_t version; /* incremented when a component is added, dropped, renamed or observed */
    /* Linked lists of the events, the tracked components and those with references, so that a tick
     * or a destroy need not look at every component. */
    sqe_component *first_event, *first_tracked, *first_referring;
} sqe_catalog;

void sqe_catalog_init(sqecs_world *world);

/* Releases every component. */
void sqe_catalog_free(sqecs_world *world);

/* Adds a component to the catalog. Takes over the caller's hold on it, even on failure. */
sqecs_status sqe_catalog_register(sqecs_world *world, sqe_component *component);
sqecs_status sqe_catalog_drop(sqecs_world *world, sqe_component *component);
sqecs_status sqe_catalog_rename(sqecs_world *world, sqe_component *component, const char *name);

/* Like sqe_catalog_register, but reuses the id of `former`, which was just dropped, and its handle
 * too if `same_handle`. */
sqecs_status sqe_catalog_replace(sqecs_world *world, sqe_component *component,
                                 const sqe_component *former, bool same_handle);

/* Fails with SQECS_BUSY if a template or spatial index uses the component, or if any callback holds
 * row pointers. */
sqecs_status sqe_catalog_require_unused(sqecs_world *world, const sqe_component *component);

/* Registers the component and declares it as a SQL table, atomically and within the host's
 * transaction. Takes over the caller's hold on it. `handle` may be NULL. */
sqecs_status sqe_catalog_publish(sqecs_world *world, sqe_component *component,
                                 sqecs_component *handle);

/* Finds a user-defined component by name, ignoring case. Returns NULL if there is none. */
sqe_component *sqe_catalog_find(const sqecs_world *world, const char *name);

/* Returns the first user-defined component whose id is at least `id`, or NULL. */
sqe_component *sqe_catalog_next(const sqecs_world *world, uint32_t id);

#define SQE_EACH_COMPONENT(component, world)                                    \
    for (sqe_component * (component) = sqe_catalog_next(world, 0); (component); \
         (component) = sqe_catalog_next(world, (component)->id + 1))

/* Returns the handle's component, or NULL if it was dropped or the handle is from another world. */
SQE_INLINE sqe_component *sqe_catalog_resolve(const sqecs_world *world, sqecs_component handle)
{
    uint32_t id = (uint32_t)(handle % SQECS_MAX_COMPONENTS);
    sqe_component *component = SQE_LIKELY(id < SQE_NEAR_COMPONENTS) ? world->near_components[id]
                               : id < world->catalog->end           ? world->catalog->components[id]
                                                                    : NULL;
    return component && component->handle == handle ? component : NULL;
}

/* Like sqe_catalog_resolve, but fails with a message if there is no such component. */
SQE_INLINE sqecs_status sqe_catalog_require(sqecs_world *world, sqecs_component handle,
                                            sqe_component **component)
{
    *component = sqe_catalog_resolve(world, handle);
    if (SQE_LIKELY(*component))
        return SQECS_OK;
    SQE_TRY(sqe_world_require_not_guest(world));
    return SQE_REFUSE(world, SQECS_INVALID,
                      "the component handle is 0, of a dropped table, or from another world");
}

#endif
