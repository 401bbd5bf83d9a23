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
    atomic_bool has_grid;
    atomic_bool has_trees; /* no body is pending */
    atomic_size_t slow_searches;
    atomic_size_t rebuild_threshold; /* build at this many slow searches; SIZE_MAX for never */
    /* How often a small change was handled by gathering all bodies again, to avoid building trees.
     * It is reset when many bodies move. */
    uint32_t tree_builds_skipped;

    uint32_t freezes; /* while above 0, the partition doesn't catch up */
} sqe_spatial_partition;

/* What the `attachment` of a spatial index's component points to. */
typedef struct sqe_spatial {
    sqe_spatial_definition definition;
    sqe_spatial_partition partitions[2];
    sqe_overlaps unsorted; /* scratch for sqe_spatial_overlaps */
    /* How many partitions are frozen for parallel callbacks, and the next index that has any. */
    atomic_uint shared_partitions;
    struct sqe_spatial *next_shared;
} sqe_spatial;

void sqe_spatial_partition_init(sqe_spatial_partition *partition, sqe_store *store, bool disabled);
void sqe_spatial_partition_free(sqe_spatial_partition *partition, sqe_memory *memory);

/* Returns how many of an index's partitions the running system may see. `world` may be a guest. */
static inline uint32_t sqe_visible_partitions(const sqecs_world *world)
{
    return !world->running->hides_disabled && world->entities->disabled->rows.count ? 2 : 1;
}

/* Whether the kind of search can use a grid. The others always need trees. */
static inline bool sqe_search_uses_grid(sqe_search_kind kind)
{
    return kind == SQE_SEARCH_WITHIN || kind == SQE_SEARCH_NEAREST;
}

/* Reads what has changed in the rows, unless the partition is frozen. */
sqecs_status sqe_spatial_partition_catch_up(sqecs_world *world, const sqe_component *index,
                                            sqe_spatial_partition *partition);

/* Puts all the bodies in trees. */
sqecs_status sqe_spatial_partition_build_trees(sqecs_world *world,
                                               sqe_spatial_partition *partition);

/* Builds the grid or, if there is one, the trees. */
sqecs_status sqe_spatial_partition_build_missing(sqecs_world *world, const sqe_component *index,
                                                 sqe_spatial_partition *partition);

/* ---- prepare.c: `visible` is from sqe_visible_partitions ---- */

/* Catches the partitions up, and puts all their bodies in trees. */
sqecs_status sqe_spatial_prepare_trees(sqecs_world *world, sqe_component *index, uint32_t visible);

sqecs_status sqe_spatial_prepare_partitions(sqecs_world *world, sqe_component *index,
                                            uint32_t visible, sqe_search_kind kind);

/* Whether searches of the first partition have lost about the time that
 * sqe_spatial_partition_build_missing takes. */
static inline bool sqe_spatial_is_worth_building(const sqe_spatial *spatial, sqe_search_kind kind)
{
    return spatial->partitions->slow_searches >= spatial->partitions->rebuild_threshold &&
           sqe_search_uses_grid(kind);
}

/* ---- overlaps.c ---- */

sqecs_status sqe_spatial_overlaps_in(sqecs_world *world, sqe_component *index, sqe_component *other,
                                     uint32_t visible, sqe_overlaps *found);

/* ---- stale.c ---- */

/* Whether nothing that the index reads has been written since the partition caught up. Every search
 * asks this. */
SQE_INLINE bool sqe_spatial_partition_is_current(const sqecs_world *world,
                                                 const sqe_component *index,
                                                 const sqe_spatial_partition *partition)
{
    uint64_t latest =
        SQE_MAX(world->entities->disabled->rows.stamp, world->entities->generations.stamp);
    for (size_t i = 0; i < index->parts.count; i++)
        latest = SQE_MAX(latest, index->parts.items[i].component->rows.stamp);
    return latest < partition->caught_up && partition->pinned_pages[0] == SQE_PAGE_LIMIT &&
           partition->pinned_pages[1] == SQE_PAGE_LIMIT;
}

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
