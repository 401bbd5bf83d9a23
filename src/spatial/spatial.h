/* Spatial indexes. An index is a component of the kind SQECS_KIND_SPATIAL that has no rows. Its
 * members are the entities that have all of its parts, and its trees and grid are derived from the
 * parts' pages when a search needs them.
 *
 * Results depend only on the world's state. A search may advance the store's clock. */
#ifndef SQE_SPATIAL_H
#define SQE_SPATIAL_H

#include "world/component.h"

enum {
    SQE_MAX_AXES = 3,
    SQE_MAX_BATCH_BALLS = 32,
    SQE_MAX_MATCHES = 4096 /* in total, for one batch of balls */
};

typedef struct sqe_spatial_definition {
    sqe_component *position;
    const sqecs_field *axes[SQE_MAX_AXES];
    uint32_t dimensions;
    sqe_component *body; /* NULL for points */
    const sqecs_field *radius;
    size_t first_required; /* the parts from this one on must be present, but are not read */
} sqe_spatial_definition;

typedef SQE_ARRAY(sqecs_neighbour) sqe_neighbours;
typedef SQE_ARRAY(sqecs_overlap) sqe_overlaps;

/* A search for the members around a point. */
typedef struct sqe_neighbour_query {
    double point[SQE_MAX_AXES]; /* 0 for an axis that the index lacks */
    double radius;              /* may be INFINITY */
    size_t limit;               /* may be SIZE_MAX */
    uint64_t horizon;           /* hides later spawns: the scan's, or spawn_order->last */
} sqe_neighbour_query;

typedef struct sqe_ball {
    double centre[SQE_MAX_AXES];
    double radius;
} sqe_ball;

/* The members within several balls: ball by ball, and otherwise in any order. */
typedef struct sqe_ball_matches {
    size_t count;
    double entities[SQE_MAX_MATCHES]; /* every id is exact as a double */
    double distances[SQE_MAX_MATCHES];
    uint8_t balls[SQE_MAX_MATCHES];
} sqe_ball_matches;

/* Creates an index, without adding it to the catalog. `desc` has all of this release's members. */
sqecs_status sqe_spatial_create(sqecs_world *world, const sqecs_spatial_desc *desc,
                                sqe_component **index);

const sqe_spatial_definition *sqe_spatial_definition_of(const sqe_component *index);

/* Whether two indexes read the same fields and require the same components. */
bool sqe_spatial_same_definition(const sqe_component *index, const sqe_component *other);

/* Finds the slots of a page that have all the index's parts, disabled or not. */
void sqe_spatial_members(const sqe_component *index, uint32_t page_number, sqe_mask *members);

size_t sqe_spatial_count(const sqe_component *index);
size_t sqe_spatial_bytes(const sqe_component *index);

/* Catches up, and verifies that the index agrees with the rows. */
sqecs_status sqe_spatial_check(sqecs_world *world, sqe_component *index);

/* Brings up to date what the running system may see of the index. */
sqecs_status sqe_spatial_prepare(sqecs_world *world, sqe_component *index);

/* Whether searches have lost so much time for want of a tree or a grid that it pays to prepare the
 * index again. Any thread may ask. */
bool sqe_spatial_needs_rebuild(const sqe_component *index);

/* ---- Searches: each replaces `found` with results that the running system may see ---- */

/* Finds the members around a point, nearest first. Ties go to the lower id. */
sqecs_status sqe_spatial_neighbours(sqecs_world *world, sqe_component *index,
                                    const sqe_neighbour_query *probe, sqe_neighbours *found);

/* Like sqe_spatial_neighbours, but needs sqe_spatial_prepare first. It changes no body and
 * allocates nothing, so any thread may call it. Returns false if `found` lacks the capacity. */
bool sqe_spatial_search(const sqecs_world *world, const sqe_component *index,
                        const sqe_neighbour_query *probe, sqe_neighbours *found);

/* Searches a prepared index within 1 to SQE_MAX_BATCH_BALLS balls, faster than one by one. Returns
 * how many of the leading balls it searched. If that is 0, use sqe_spatial_search for the first. */
size_t sqe_spatial_search_batch(const sqecs_world *world, const sqe_component *index,
                                const sqe_ball *balls, size_t count, sqe_ball_matches *matches);

/* Finds the members of `index` that overlap members of `other`, in order of a's slot and then b's.
 * If `other` is NULL, it finds each pair within `index` once. */
sqecs_status sqe_spatial_overlaps(sqecs_world *world, sqe_component *index, sqe_component *other,
                                  sqe_overlaps *found);

#endif
