/* Spawning: choosing the next id. There is no free list, so the id follows from the state alone. */
#ifndef SQE_SPAWN_H
#define SQE_SPAWN_H

#include "world/entity.h"

/* Hands out the ids of one template, or of plain entities, from pages of their own. Both tables
 * are tags, indexed by page number. */
struct sqe_spawner {
    sqe_table pages;
    sqe_table open;      /* not state: includes each of `pages` that has a free slot */
    uint32_t hint;       /* no lower index is free; 0 if unknown */
    uint64_t hint_stamp; /* the hint holds until `alive` is rolled back or replaced */
};

typedef struct sqe_spawners {
    sqe_spawner plain;
    sqe_table owners; /* not state: by page number, uint16_t, a template's id or 0 for plain */
} sqe_spawners;

void sqe_spawners_init(sqecs_world *world);
void sqe_spawners_free(sqecs_world *world);

void sqe_spawner_init(sqe_spawner *spawner, sqe_store *store);
void sqe_spawner_free(sqe_spawner *spawner);

/* The spawner of a template, or the plain one for NULL. */
static inline sqe_spawner *sqe_spawner_of(sqecs_world *world, const sqe_component *kind)
{
    return kind ? kind->spawner : &world->spawners->plain;
}

/* The template that owns the page; NULL for a plain page, and for one without an owner. */
sqe_component *sqe_page_owner(const sqecs_world *world, uint32_t page_number);

/* Leaves a template's pages without an owner, as when it is dropped. Call it under a mark. */
sqecs_status sqe_spawner_disown(sqecs_world *world, const sqe_spawner *spawner);

/* Gives an unowned page to a template, or to plain spawns for NULL. Call it under a mark. */
sqecs_status sqe_spawner_claim(sqecs_world *world, sqe_component *kind, uint32_t page_number);

/* Spawns an entity without components, in the lowest free slot of the pages of `kind`, else in
 * the lowest unowned page. Page 0 is kept for plain spawns. */
sqecs_status sqe_spawn_bare(sqecs_world *world, sqe_component *kind, sqecs_entity *entity);

/* Spawns from a template, or a plain entity for NULL. `rows` is as for sqe_template_instantiate. */
sqecs_status sqe_spawn(sqecs_world *world, sqe_component *kind, const void *const *rows,
                       sqecs_entity *entity);

/* As `count` calls of sqe_spawn with the template's own values, but a page at a time. */
sqecs_status sqe_spawn_many(sqecs_world *world, sqe_component *kind, size_t count,
                            sqecs_entity *entities);

/* Spawns with a chosen id, which must be free and not older than its slot. */
sqecs_status sqe_spawn_at(sqecs_world *world, sqecs_entity entity);

/* Makes the slot at `index`, about to be freed, one that its page's owner will find. */
sqecs_status sqe_spawner_reopen(sqecs_world *world, uint32_t index);

#endif
