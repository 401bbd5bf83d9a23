/* Entities: their ids, the tables that say which are alive, and destroying them. An id has the
 * entity's index in its low 32 bits, and its generation above them. */
#ifndef SQE_ENTITY_H
#define SQE_ENTITY_H

#include "store/version.h"
#include "world/component.h"
#include "world/running.h"

#include <inttypes.h>

enum {
    /* A slot whose generation reaches this is never used again, which keeps ids below 2^53. */
    SQE_RETIRED_GENERATION = 1 << 21
};

typedef struct sqe_entities {
    sqe_table alive; /* a tag for each live entity */
    /* A uint32_t for each slot whose generation is above 0. A free slot holds the generation of its
     * next entity. */
    sqe_table generations;

    /* Built-in components, which users cannot look up by name. */
    sqe_component *names;    /* each row is a const sqecs_blob * */
    sqe_component *parents;  /* each row is a sqecs_entity */
    sqe_component *disabled; /* a tag */
} sqe_entities;

/* Makes the tables, and registers the three built-in components, which the catalog then owns. */
sqecs_status sqe_entities_init(sqecs_world *world);
void sqe_entities_free(sqecs_world *world);

SQE_INLINE uint32_t sqe_index_of(sqecs_entity entity)
{
    return (uint32_t)entity;
}

SQE_INLINE uint32_t sqe_generation_at(const sqecs_world *world, uint32_t index)
{
    if (!world->entities->generations.count)
        return 0;
    const uint32_t *generation =
        sqe_table_row_sized(&world->entities->generations, index, sizeof *generation);
    return generation ? *generation : 0;
}

/* Call when an entity whose generation is above 0 comes to life in the page. */
SQE_INLINE void sqe_note_reused_slot(sqecs_world *world, uint32_t page_number)
{
    if (page_number / SQE_LEAF_PAGES < SQE_NEAR_LEAVES)
        world->reused_pages[page_number / SQE_LEAF_PAGES] |= sqe_bit(page_number);
}

/* Calls sqe_note_reused_slot if any of the page's live entities needs it. */
void sqe_note_reused_slots(sqecs_world *world, uint32_t page_number);

/* If this is false, each live entity of the page has the generation 0. */
SQE_INLINE bool sqe_page_may_reuse_slots(const sqecs_world *world, uint32_t page_number)
{
    return page_number / SQE_LEAF_PAGES >= SQE_NEAR_LEAVES ||
           (world->reused_pages[page_number / SQE_LEAF_PAGES] >> page_number % SQE_LEAF_PAGES & 1);
}

/* `generation` must be above 0. */
sqecs_status sqe_generation_set(sqecs_world *world, uint32_t index, uint32_t generation);

/* The id of the entity that is alive at `index`. */
SQE_INLINE sqecs_entity sqe_entity_at(const sqecs_world *world, uint32_t index)
{
    return (uint64_t)sqe_generation_at(world, index) << 32 | index;
}

/* Like sqe_entity_at, but for a version of the generations. */
static inline sqecs_entity sqe_former_entity_at(const sqe_version *generations, uint32_t index)
{
    const uint32_t *generation = sqe_version_row(generations, index);
    return (uint64_t)(generation ? *generation : 0) << 32 | index;
}

/* Whether the id has its slot's current generation. If the slot is known to have a row, that means
 * that the entity is alive. */
SQE_INLINE bool sqe_entity_is_current(const sqecs_world *world, sqecs_entity entity)
{
    return entity >> 32 == sqe_generation_at(world, sqe_index_of(entity));
}

SQE_INLINE bool sqe_entity_is_alive(const sqecs_world *world, sqecs_entity entity)
{
    return sqe_table_has(&world->entities->alive, sqe_index_of(entity)) &&
           sqe_entity_is_current(world, entity);
}

/* Whether the entity at `index` is disabled, and the running system skips disabled entities. */
SQE_INLINE bool sqe_entity_is_hidden(const sqecs_world *world, uint32_t index)
{
    return world->running->hides_disabled && sqe_table_has(&world->entities->disabled->rows, index);
}

/* Fails with SQECS_CONSTRAINT unless the entity is alive. */
sqecs_status sqe_entity_require(sqecs_world *world, sqecs_entity entity);

/* Returns the first page from `page_number` on in which an entity was spawned or destroyed at or
 * after the stamp `since`, or SQE_PAGE_LIMIT. */
uint32_t sqe_next_page_of_changed_ids(const sqecs_world *world, uint32_t page_number,
                                      uint64_t since);

#define SQE_EACH_PAGE_OF_CHANGED_IDS(number, world, since)                \
    for (uint32_t number = sqe_next_page_of_changed_ids(world, 0, since); \
         (number) < SQE_PAGE_LIMIT;                                       \
         (number) = sqe_next_page_of_changed_ids(world, (number) + 1, since))

/* Writes to `entities` the id in each of a page's `slots`, which must all be alive. */
void sqe_entities_of(const sqecs_world *world, uint32_t page_number, const sqe_mask *slots,
                     sqecs_entity *entities);

/* ---- destroy.c ---- */

/* Destroys an entity, its descendants and what cascades from them, and clears other references to
 * them. A dead id is no error. */
sqecs_status sqe_destroy(sqecs_world *world, sqecs_entity entity);

/* Like sqe_destroy, but for several entities, and without a mark of its own: the caller must roll
 * back after a failure. */
sqecs_status sqe_destroy_under_mark(sqecs_world *world, const sqecs_entity *entities, size_t count);

#endif
