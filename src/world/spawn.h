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
    /* Not state: by page number, a uint16_t template id, 0 for plain, or SQE_OWNED_BY_SET. */
    sqe_table owners;
} sqe_spawners;

/* The owner of a page that belongs to a set of components: see component_sets.h. */
enum {
    SQE_OWNED_BY_SET = UINT16_MAX
};

void sqe_spawners_init(sqecs_world *world);
void sqe_spawners_free(sqecs_world *world);

void sqe_spawner_init(sqe_spawner *spawner, sqe_store *store);
void sqe_spawner_free(sqe_spawner *spawner);

/* The spawner of a template, or the plain one for NULL. */
static inline sqe_spawner *sqe_spawner_of(sqecs_world *world, const sqe_component *kind)
{
    return kind ? kind->spawner : &world->spawners->plain;
}

/* The template that owns the page; NULL if no template does. */
sqe_component *sqe_page_owner(const sqecs_world *world, uint32_t page_number);

/* Leaves a template's pages without an owner, as when it is dropped. Call it under a mark. */
sqecs_status sqe_spawner_disown(sqecs_world *world, const sqe_spawner *spawner);

/* Enters an unowned page in `owners`. Call it under a mark. */
sqecs_status sqe_page_claim(sqecs_world *world, uint16_t owner, uint32_t page_number);

static inline uint32_t sqe_lowest_unowned_page(const sqecs_world *world, uint32_t first)
{
    return (uint32_t)sqe_table_next_gap(&world->spawners->owners, first);
}

/* Returns the id for the page's lowest free slot, or 0 if there is none. */
sqecs_entity sqe_lowest_free_id(const sqecs_world *world, uint32_t page_number);

/* The lowest `wanted` free slots of a page, or all that it has. */
sqe_mask sqe_free_slots(const sqecs_world *world, uint32_t page_number, size_t wanted);

/* These make free slots live. Call the second under a mark. */
sqecs_status sqe_slot_occupy(sqecs_world *world, uint32_t index);
sqecs_status sqe_slots_occupy(sqecs_world *world, uint32_t page_number, const sqe_mask *slots);

/* Fails with SQECS_LIMIT unless the world can have `count` more entities. */
sqecs_status sqe_require_room_for_entities(sqecs_world *world, size_t count);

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
