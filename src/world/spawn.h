/* Spawning: choosing the next id. There is no free list, so the id depends on the state alone and
 * not on its history. In this module `kind` is a template, or NULL for a plain entity, which is one
 * without a template. */
#ifndef SQE_SPAWN_H
#define SQE_SPAWN_H

#include "world/entity.h"

/* Allocates the ids of one template, or of plain entities, from pages that it owns. Both tables are
 * tags, indexed by page number. */
struct sqe_spawner {
    sqe_table pages; /* the pages of ids that it owns */
    sqe_table open;  /* not state: includes each of `pages` that has a free slot */
    uint32_t hint;   /* no index below this is free in its pages; 0 if unknown */
    /* `hint` is valid until `alive` has a bulk change at or after this stamp. */
    uint64_t hint_stamp;
};

typedef struct sqe_spawners {
    sqe_spawner plain;
    sqe_table owners; /* not state: by page number, a uint16_t template id, or 0 for plain */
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

/* Spawns from a template, or a plain entity for NULL. `rows` overrides the template's values: see
 * sqe_template_row. */
sqecs_status sqe_spawn(sqecs_world *world, sqe_component *kind, const void *const *rows,
                       sqecs_entity *entity);

/* Like `count` calls of sqe_spawn with the template's own values, but fills a page at a time.
 * `entities` may be NULL. */
sqecs_status sqe_spawn_many(sqecs_world *world, sqe_component *kind, size_t count,
                            sqecs_entity *entities);

/* Spawns with a chosen id. Its slot must be free, and its generation at least that of the slot. */
sqecs_status sqe_spawn_at(sqecs_world *world, sqecs_entity entity);

/* Call before freeing the slot at `index`, so that the spawner that owns its page will reuse it. */
sqecs_status sqe_spawner_reopen(sqecs_world *world, uint32_t index);

#endif
