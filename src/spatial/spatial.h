/* Spatial indexes. One is a component of the kind SQECS_KIND_SPATIAL that has no rows: its parts
 * are what its members have, and all else is derived from their pages when a search needs it.
 *
 * Results depend on the state alone. A search may move the store's clock. */
#ifndef SQE_SPATIAL_H
#define SQE_SPATIAL_H

#include "world/component.h"

enum {
    SQE_MAX_AXES = 3,
    SQE_MOST_JOINT_PROBES = 16,
    SQE_MOST_CANDIDATES = 2048 /* that those find at once */
};

typedef struct sqe_spatial_definition {
    sqe_component *position;
    const sqecs_field *axes[SQE_MAX_AXES];
    uint32_t dimensions;
    sqe_component *body; /* NULL for points */
    const sqecs_field *radius;
    size_t first_required; /* the index's parts from this one on are only required */
} sqe_spatial_definition;

typedef SQE_ARRAY(sqecs_neighbour) sqe_neighbours;
typedef SQE_ARRAY(sqecs_overlap) sqe_overlaps;

/* A search for the members around a point. */
typedef struct sqe_probe {
    double point[SQE_MAX_AXES]; /* 0 for an axis that the index lacks */
    double radius;              /* may be INFINITY */
    size_t limit;               /* may be SIZE_MAX */
    uint64_t age;               /* of the scan that asks, or the world's last_birth */
    bool any_order;       /* the results may come in one that does not follow from the state */
    double likely_radius; /* with a limit: a guess at one that holds so many, or 0. It only saves
                             time */
} sqe_probe;

/* Makes an index that is not yet in the catalog. `desc` is a whole descriptor of this release. */
sqecs_status sqe_spatial_create(sqecs_world *world, const sqecs_spatial_desc *desc,
                                sqe_component **index);

const sqe_spatial_definition *sqe_spatial_definition_of(const sqe_component *index);

/* Whether both read the same fields and require the same components. */
bool sqe_spatial_same_definition(const sqe_component *index, const sqe_component *other);

/* The slots of a page that have all the index's parts, disabled or not. */
void sqe_spatial_members(const sqe_component *index, uint32_t page_number, sqe_mask *members);

size_t sqe_spatial_count(const sqe_component *index);
size_t sqe_spatial_bytes(const sqe_component *index);

/* Catches up, and verifies that the index agrees with the rows. */
sqecs_status sqe_spatial_check(sqecs_world *world, sqe_component *index);

/* Brings up to date what the running system may see of the index. */
sqecs_status sqe_spatial_prepare(sqecs_world *world, sqe_component *index);

/* These replace the contents of `found` with what the running system may see. */

/* Nearest first; ties go to the lower id. */
sqecs_status sqe_spatial_neighbours(sqecs_world *world, sqe_component *index,
                                    const sqe_probe *probe, sqe_neighbours *found);

/* The same for an index that is prepared. It only reads, so any thread may call it. Gives false if
 * `found` lacks the room. */
bool sqe_spatial_search(const sqecs_world *world, const sqe_component *index,
                        const sqe_probe *probe, sqe_neighbours *found);

/* Answers up to SQE_MOST_JOINT_PROBES probes of an index that is prepared, faster than one by one.
 * Each gets a part of the room of `found` as its answer. Gives a bit for each probe that it leaves
 * to sqe_spatial_search. */
uint32_t sqe_spatial_search_jointly(const sqecs_world *world, const sqe_component *index,
                                    const sqe_probe *probes, size_t count,
                                    const sqe_neighbours *found, sqe_neighbours *answers);

/* With NULL for `other`, each pair within `index` once. In order of a's slot, then of b's. */
sqecs_status sqe_spatial_overlaps(sqecs_world *world, sqe_component *index, sqe_component *other,
                                  sqe_overlaps *found);

#endif
