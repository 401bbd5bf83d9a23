/* Keeping an index's forests and grids equal to the rows. */
#ifndef SQE_PARTITION_H
#define SQE_PARTITION_H

#include "spatial/hash_grid.h"
#include "world/entity.h"
#include "world/running.h"

#include <stdatomic.h>

/* The members of an index that are enabled, or those that are not. They are kept apart so that a
 * pool of parked entities costs systems nothing. */
typedef struct sqe_spatial_partition {
    sqe_forest forest;
    bool disabled;
    uint64_t caught_up;     /* 0: the forest is to be made anew */
    sqe_table places;       /* by entity index, uint32_t: where its body is */
    uint32_t placed;        /* `places` is right for the bodies before this one */
    uint32_t lent_pages[2]; /* of the position and the body: a callback may have written on */

    /* Searches work with either the trees or the grid missing, but some are slower. What is missing
     * is made once those have lost about the time that this takes. */
    sqe_hash_grid grid;
    bool has_grid;
    atomic_size_t slow_searches;
    size_t patience;           /* how many of them that is */
    uint32_t spared_plantings; /* by gathering it whole, since much last moved */
} sqe_spatial_partition;

/* An index's attachment. */
typedef struct sqe_spatial {
    sqe_spatial_definition definition;
    sqe_spatial_partition partitions[2];
    sqe_overlaps unsorted; /* room to search in */
} sqe_spatial;

/* The forests of an index that the running system may see. */
typedef struct sqe_woods {
    const sqe_forest *forests[2];
    uint32_t count;
} sqe_woods;

void sqe_spatial_partition_init(sqe_spatial_partition *partition, sqe_store *store, bool disabled);
void sqe_spatial_partition_free(sqe_spatial_partition *partition, sqe_memory *memory);

static inline sqe_woods sqe_spatial_woods(const sqecs_world *world, const sqe_component *index)
{
    const sqe_spatial *spatial = index->attachment;
    bool sees_disabled = !world->running->hides_disabled && world->entities->disabled->rows.count;
    return (sqe_woods){{&spatial->partitions[0].forest, &spatial->partitions[1].forest},
                       sees_disabled ? 2 : 1};
}

/* Catches up, and plants all bodies in trees. */
sqecs_status sqe_spatial_catch_up(sqecs_world *world, sqe_component *index, sqe_woods *woods);

/* ---- stale.c ---- */

/* The first page from `from` on in which anything that the index reads was written, or
 * SQE_PAGE_LIMIT. */
uint32_t sqe_spatial_partition_next_written(const sqecs_world *world, const sqe_component *index,
                                            const sqe_spatial_partition *partition, uint32_t from);

/* The same, passing over those where that cannot have changed a body. */
uint32_t sqe_spatial_partition_next_stale(const sqecs_world *world, const sqe_component *index,
                                          const sqe_spatial_partition *partition, uint32_t from);

/* Whether, by a sample, gathering all bodies anew costs less than replanting those that moved. */
bool sqe_much_has_moved(const sqecs_world *world, const sqe_spatial_definition *definition,
                        const sqe_forest *forest);

/* ---- gather.c ---- */

/* The slots of a page that belong in the partition, wherever they are. */
void sqe_spatial_partition_slots(const sqecs_world *world, const sqe_component *index,
                                 const sqe_spatial_partition *partition, uint32_t page_number,
                                 sqe_mask *slots);

/* Writes the bodies of `slots`, and gives their number. Those with a coordinate that is not finite
 * are left out, and taken from `slots`. */
uint32_t sqe_gather_bodies(const sqecs_world *world, const sqe_spatial_definition *definition,
                           uint32_t page_number, sqe_mask *slots, sqe_body *bodies);

SQE_INLINE bool sqe_body_equals(const sqe_body *a, const sqe_body *b)
{
    return a->at[0] == b->at[0] && a->at[1] == b->at[1] && a->at[2] == b->at[2] &&
           a->radius == b->radius && a->entity == b->entity;
}

/* Whether the rows still give the body's entity that place and radius. */
bool sqe_body_is_current(const sqecs_world *world, const sqe_spatial_definition *definition,
                         const sqe_body *body);

#endif
