/* Entities: their ids, and how they are spawned and destroyed. */
#ifndef SQE_ENTITY_H
#define SQE_ENTITY_H

#include "world/component.h"

#include <inttypes.h>

enum {
    /* Ids stay below 2^53. A slot whose generation reaches this is never used again. */
    SQE_RETIRED_GENERATION = 1 << 21
};

SQE_INLINE uint32_t sqe_index_of(sqecs_entity entity)
{
    return (uint32_t)entity;
}

SQE_INLINE uint32_t sqe_generation_at(const sqecs_world *world, uint32_t index)
{
    if (!world->generations.count)
        return 0;
    const uint32_t *generation =
        sqe_page_find(sqe_table_page(&world->generations, sqe_page_of(index)), sqe_slot_of(index),
                      sizeof *generation);
    return generation ? *generation : 0;
}

/* The id of the entity that is alive at `index`. */
SQE_INLINE sqecs_entity sqe_entity_at(const sqecs_world *world, uint32_t index)
{
    return (uint64_t)sqe_generation_at(world, index) << 32 | index;
}

/* Enough to tell that an entity is alive, once its slot is known to have a row. */
SQE_INLINE bool sqe_entity_is_current(const sqecs_world *world, sqecs_entity entity)
{
    return entity >> 32 == sqe_generation_at(world, sqe_index_of(entity));
}

SQE_INLINE bool sqe_entity_is_alive(const sqecs_world *world, sqecs_entity entity)
{
    return sqe_table_has(&world->alive, sqe_index_of(entity)) &&
           sqe_entity_is_current(world, entity);
}

/* Whether the running system is not to see the entity at `index`. */
SQE_INLINE bool sqe_entity_is_hidden(const sqecs_world *world, uint32_t index)
{
    return world->running.hides_disabled && sqe_table_has(&world->disabled->rows, index);
}

/* A constraint error, unless the entity is alive. */
sqecs_status sqe_entity_require(sqecs_world *world, sqecs_entity entity);

/* Writes the ids of the live `slots` of a page. */
void sqe_entities_of(const sqecs_world *world, uint32_t page_number, const sqe_mask *slots,
                     sqecs_entity *entities);

/* ---- spawn.c ---- */

void sqe_spawner_init(sqe_spawner *spawner, sqe_store *store);
void sqe_spawner_free(sqe_spawner *spawner);

/* The spawner of a template, or the plain one for NULL. */
static inline sqe_spawner *sqe_spawner_of(sqecs_world *world, const sqe_component *kind)
{
    return kind ? kind->spawner : &world->plain;
}

/* The template that owns the page; NULL for a plain page, and for one without an owner. */
sqe_component *sqe_page_owner(const sqecs_world *world, uint32_t page_number);

/* Gives an unowned page to a template, or to plain spawns for NULL. Call it under a mark. */
sqecs_status sqe_spawner_claim(sqecs_world *world, sqe_component *kind, uint32_t page_number);

/* Spawns an entity without components, in the lowest free slot of the pages of `kind`, else in
 * the lowest unowned page. Page 0 is kept for plain spawns. */
sqecs_status sqe_spawn_bare(sqecs_world *world, sqe_component *kind, sqecs_entity *entity);

/* Spawns from a template, or a plain entity for NULL. `rows` is as for sqe_template_dress. */
sqecs_status sqe_spawn(sqecs_world *world, sqe_component *kind, const void *const *rows,
                       sqecs_entity *entity);

/* As `count` calls of sqe_spawn with the template's own values, but a page at a time. */
sqecs_status sqe_spawn_many(sqecs_world *world, sqe_component *kind, size_t count,
                            sqecs_entity *entities);

/* Spawns with a chosen id, which must be free and not older than its slot. */
sqecs_status sqe_spawn_at(sqecs_world *world, sqecs_entity entity);

/* Makes the slot at `index`, about to be freed, one that its page's owner will find. */
sqecs_status sqe_spawner_reopen(sqecs_world *world, uint32_t index);

/* ---- destroy.c ---- */

/* Destroys an entity, its descendants and what cascades from them, and clears other references to
 * them. A dead id is no error. */
sqecs_status sqe_destroy(sqecs_world *world, sqecs_entity entity);

/* The same for each of several, and for a caller that rolls back after a failure. */
sqecs_status sqe_destroy_under_mark(sqecs_world *world, const sqecs_entity *entities, size_t count);

#endif
