/* The pages of ids that belong to sets of components, so that entities that sqecs_spawn_with gave
 * the same components lie side by side. A set is known by its key, which is made from the names of
 * its components, and is never 0. */
#ifndef SQE_COMPONENT_SETS_H
#define SQE_COMPONENT_SETS_H

#include "base/keymap.h"
#include "world/world.h"

typedef struct sqe_component_set {
    sqe_indices open; /* includes each of its pages that has a free slot; the lowest comes last */
} sqe_component_set;

typedef struct sqe_component_sets {
    sqe_table keys; /* by page number, the uint64_t key of the set that owns the page */

    /* Derived, and listed again when next needed after a rollback. */
    SQE_ARRAY(sqe_component_set) sets;
    sqe_keymap places;  /* maps a key to its position in `sets` + 1 */
    uint64_t rollbacks; /* the store's count when the sets were listed */
    bool listed;
} sqe_component_sets;

void sqe_component_sets_init(sqecs_world *world);
void sqe_component_sets_free(sqecs_world *world);

/* The key of the set that owns the page, or 0. */
uint64_t sqe_set_of_page(const sqecs_world *world, uint32_t page_number);

/* Gives an unowned page to a set. Call it under a mark. */
sqecs_status sqe_set_claim(sqecs_world *world, uint64_t key, uint32_t page_number);

/* Gives a set whose pages are full one more: the lowest that another set owns and has no entity in,
 * or else the lowest unowned one. Call it under a mark. */
sqecs_status sqe_set_grow(sqecs_world *world, uint64_t key);

/* Sets `*entity` to the lowest free id in the set's pages, or to 0 if all are full. */
sqecs_status sqe_set_find_free_id(sqecs_world *world, uint64_t key, sqecs_entity *entity);

/* Call before freeing a slot in a page that a set owns, so that the set will reuse it. */
sqecs_status sqe_set_reopen(sqecs_world *world, uint32_t page_number);

/* Enters the sets' pages in the emptied table of owners, after `keys` was written directly. */
sqecs_status sqe_component_sets_rebuild(sqecs_world *world);

#endif
