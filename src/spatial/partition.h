/* Keeping a spatial index's forests and grids up to date with the components' rows. */
#ifndef SQE_PARTITION_H
#define SQE_PARTITION_H

#include "spatial/hash_grid.h"
#include "world/entity.h"
#include "world/running.h"

#include <stdatomic.h>

/* Either the enabled or the disabled members of an index. The two are kept apart so that a pool of
 * disabled entities costs systems nothing. */
typedef struct sqe_spatial_partition {
    sqe_forest forest;
    bool disabled;
    uint64_t caught_up; /* the store's clock at the last catch-up; 0 forces a rebuild */
    sqe_table places;   /* maps an entity index to its body's place in the forest (uint32_t) */
    uint32_t placed;    /* `places` is up to date for this many of the forest's bodies */
    /* The position and body pages that a callback was writing at the last catch-up, or
     * SQE_PAGE_LIMIT. They may have changed since without a new stamp. */
    uint32_t pinned_pages[2];

    /* Searches work without the trees or without the grid, but some are then slower. The missing
     * structure is built once slow searches have lost about the time that building it takes. */
    sqe_hash_grid grid;
    bool has_grid;
    atomic_size_t slow_searches;
    size_t rebuild_threshold; /* build at this many slow searches; SIZE_MAX for never */
    /* How often a small change was handled by gathering all bodies again, to avoid building trees.
     * It is reset when many bodies move. */
    uint32_t tree_builds_skipped;
} sqe_spatial_partition;

/* What the `attachment` of a spatial index's component points to. */
typedef struct sqe_spatial {
    sqe_spatial_definition definition;
    sqe_spatial_partition partitions[2];
    sqe_overlaps unsorted; /* scratch for sqe_spatial_overlaps */
} sqe_spatial;

/* The forests of an index that the running system may see. */
typedef struct sqe_forest_list {
    const sqe_forest *forests[2];
    uint32_t count;
} sqe_forest_list;

void sqe_spatial_partition_init(sqe_spatial_partition *partition, sqe_store *store, bool disabled);
void sqe_spatial_partition_free(sqe_spatial_partition *partition, sqe_memory *memory);

static inline sqe_forest_list sqe_spatial_visible_forests(const sqecs_world *world,
                                                          const sqe_component *index)
{
    const sqe_spatial *spatial = index->attachment;
    bool sees_disabled = !world->running->hides_disabled && world->entities->disabled->rows.count;
    return (sqe_forest_list){{&spatial->partitions[0].forest, &spatial->partitions[1].forest},
                             sees_disabled ? 2 : 1};
}

/* Catches up the forests that the running system may see, puts all their bodies in trees, and lists
 * them in `visible`. */
sqecs_status sqe_spatial_catch_up(sqecs_world *world, sqe_component *index,
                                  sqe_forest_list *visible);

/* ---- stale.c ---- */

/* Returns the first page from `from` on in which anything that the index reads may have been
 * written since the partition caught up, or SQE_PAGE_LIMIT. */
uint32_t sqe_spatial_partition_next_written(const sqecs_world *world, const sqe_component *index,
                                            const sqe_spatial_partition *partition, uint32_t from);

/* Like sqe_spatial_partition_next_written, but skips pages whose writes cannot have changed a
 * body. */
uint32_t sqe_spatial_partition_next_stale(const sqecs_world *world, const sqe_component *index,
                                          const sqe_spatial_partition *partition, uint32_t from);

/* Estimates from a sample whether gathering all bodies again costs less than replacing those that
 * moved. */
bool sqe_much_has_moved(const sqecs_world *world, const sqe_spatial_definition *definition,
                        const sqe_forest *forest);

/* ---- gather.c ---- */

/* Finds the slots of a page that belong in the partition, whatever their coordinates. */
void sqe_spatial_partition_slots(const sqecs_world *world, const sqe_component *index,
                                 const sqe_spatial_partition *partition, uint32_t page_number,
                                 sqe_mask *slots);

/* Reads the bodies of `slots` into `bodies`, and returns their number. A body with a coordinate
 * that is not finite is left out, and its slot is removed from `slots`. */
uint32_t sqe_gather_bodies(const sqecs_world *world, const sqe_spatial_definition *definition,
                           uint32_t page_number, sqe_mask *slots, sqe_body *bodies);

SQE_INLINE bool sqe_body_equals(const sqe_body *a, const sqe_body *b)
{
    return a->at[0] == b->at[0] && a->at[1] == b->at[1] && a->at[2] == b->at[2] &&
           a->radius == b->radius && a->entity == b->entity;
}

/* Whether the rows of the body's entity still have the body's coordinates and radius. */
bool sqe_body_is_current(const sqecs_world *world, const sqe_spatial_definition *definition,
                         const sqe_body *body);

#endif
