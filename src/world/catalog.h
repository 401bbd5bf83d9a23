/* The catalog: the world's components, by id, handle and name. Its changes obey the journal. Only
 * sqe_catalog_publish tells the host of them. */
#ifndef SQE_CATALOG_H
#define SQE_CATALOG_H

#include "base/keymap.h"
#include "world/component.h"

typedef struct sqe_catalog {
    sqe_component **components; /* by id; NULL where an id is free */
    uint32_t end;               /* one past the highest id ever used */
    size_t capacity;
    sqe_keymap ids; /* by the hash of the name, the id + 1 */
    uint64_t next_handle;
    uint64_t version; /* moves on when a component comes, goes, or is renamed or observed */
    /* Linked lists, so that a tick or a destroy need not look at every component. */
    sqe_component *first_event, *first_tracked, *first_referring;
} sqe_catalog;

void sqe_catalog_init(sqecs_world *world);

/* Releases every component. */
void sqe_catalog_free(sqecs_world *world);

/* Takes over the caller's hold, also on failure. */
sqecs_status sqe_catalog_register(sqecs_world *world, sqe_component *component);
sqecs_status sqe_catalog_drop(sqecs_world *world, sqe_component *component);
sqecs_status sqe_catalog_rename(sqecs_world *world, sqe_component *component, const char *name);

/* Registers it with the id of `former`, which was just dropped, and if asked with its handle. */
sqecs_status sqe_catalog_replace(sqecs_world *world, sqe_component *component,
                                 const sqe_component *former, bool same_handle);

/* Refuses to drop or rename what a template, an index or a callback uses. */
sqecs_status sqe_catalog_require_unused(sqecs_world *world, const sqe_component *component);

/* Joins the host, registers the component and makes it a SQL table. Takes over the hold. */
sqecs_status sqe_catalog_publish(sqecs_world *world, sqe_component *component,
                                 sqecs_component *handle);

/* In any letter case; NULL if there is none. */
sqe_component *sqe_catalog_find(const sqecs_world *world, const char *name);

/* The first user's component whose id is at least `id`, or NULL. */
sqe_component *sqe_catalog_next(const sqecs_world *world, uint32_t id);

#define SQE_EACH_COMPONENT(component, world)                                    \
    for (sqe_component * (component) = sqe_catalog_next(world, 0); (component); \
         (component) = sqe_catalog_next(world, (component)->id + 1))

/* NULL for a handle that is stale or foreign. */
SQE_INLINE sqe_component *sqe_catalog_resolve(const sqecs_world *world, sqecs_component handle)
{
    uint32_t id = (uint32_t)(handle % SQECS_MAX_COMPONENTS);
    sqe_component *component = SQE_LIKELY(id < SQE_NEAR_COMPONENTS) ? world->near_components[id]
                               : id < world->catalog->end           ? world->catalog->components[id]
                                                                    : NULL;
    return component && component->handle == handle ? component : NULL;
}

/* The same, with a message. */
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
