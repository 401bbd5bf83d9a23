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
    SQE_MAX_MATCHES = 4096, /* in total, for one batch of balls */
    SQE_LOCAL_RESULTS = 256
};

typedef struct sqe_spatial_definition {
    sqe_component *position;
    const sqecs_field *axes[SQE_MAX_AXES];
    uint32_t dimensions;
    sqe_component *body; /* NULL for points */
    const sqecs_field *radius;
    size_t first_required;        /* the parts from this one on must be present, but are not read */
    bool wraps;                   /* any axis does */
    double periods[SQE_MAX_AXES]; /* the size at which each axis wraps; INFINITY if it is flat */
} sqe_spatial_definition;

typedef SQE_ARRAY(sqecs_neighbour) sqe_neighbours;
typedef SQE_ARRAY(sqecs_overlap) sqe_overlaps;

typedef enum sqe_search_kind {
    SQE_SEARCH_WITHIN,   /* the centres within `radius` of `point` */
    SQE_SEARCH_NEAREST,  /* the `limit` centres nearest to `point` */
    SQE_SEARCH_TOUCHING, /* the bodies that touch the ball of `radius` around `point` */
    SQE_SEARCH_BOX,      /* the centres in the box from `point` up to `end`, all at distance 0 */
    SQE_SEARCH_RAY       /* the bodies that a ball of `radius` touches from `point` to `end` */
} sqe_search_kind;

/* Coordinates that the index lacks are 0, as is a radius that the kind doesn't use. */
typedef struct sqe_search {
    sqe_search_kind kind;
    double point[SQE_MAX_AXES], end[SQE_MAX_AXES];
    double radius;
    size_t limit;
    uint64_t horizon; /* hides later spawns: the scan's, or spawn_order->last */
} sqe_search;

/* In SQL, a search takes the index, then a radius or a count unless it is for a box, and then the
 * coordinates of its points. Returns the position of the first coordinate. */
static inline uint32_t sqe_search_first_coordinate(sqe_search_kind kind)
{
    return kind == SQE_SEARCH_BOX ? 1 : 2;
}

static inline uint32_t sqe_search_point_count(sqe_search_kind kind)
{
    return kind == SQE_SEARCH_BOX || kind == SQE_SEARCH_RAY ? 2 : 1;
}

/* Fails unless `count` is the number of coordinates that the kind of search needs in the index. */
sqecs_status sqe_search_check_coordinates(sqe_error *error, const sqe_component *index,
                                          sqe_search_kind kind, size_t count);

/* A search's results. Most fit in `local`, so that a search seldom allocates. */
typedef struct sqe_search_results {
    sqe_neighbours found;
    sqecs_neighbour local[SQE_LOCAL_RESULTS];
} sqe_search_results;

static inline void sqe_search_results_init(sqe_search_results *results)
{
    results->found = (sqe_neighbours){results->local, 0, SQE_LOCAL_RESULTS};
}

static inline bool sqe_search_results_are_local(const sqe_search_results *results)
{
    return results->found.items == results->local;
}

static inline void sqe_search_results_free(sqe_memory *memory, sqe_search_results *results)
{
    if (!sqe_search_results_are_local(results))
        sqe_free(memory, results->found.items);
}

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

/* Creates an index, without adding it to the catalog. `desc` has all of this release's members.
 * `wrap` has a size for each axis, or is NULL. */
sqecs_status sqe_spatial_create(sqecs_world *world, const sqecs_spatial_desc *desc,
                                const double *wrap, sqe_component **index);

const sqe_spatial_definition *sqe_spatial_definition_of(const sqe_component *index);

/* Whether two indexes read the same fields, require the same components and wrap alike. */
bool sqe_spatial_same_definition(const sqe_component *index, const sqe_component *other);

/* Fails unless two indexes have the same number of axes and wrap alike, as overlaps need. */
sqecs_status sqe_spatial_require_same_space(sqe_error *error, const sqe_component *index,
                                            const sqe_component *other);

/* Finds the slots of a page that have all the index's parts, disabled or not. */
void sqe_spatial_members(const sqe_component *index, uint32_t page_number, sqe_mask *members);

size_t sqe_spatial_count(const sqe_component *index);
size_t sqe_spatial_bytes(const sqe_component *index);

/* Catches up, and verifies that the index agrees with the rows. */
sqecs_status sqe_spatial_check(sqecs_world *world, sqe_component *index);

/* Brings up to date what the running system may see of the index, for one kind of search. */
sqecs_status sqe_spatial_prepare(sqecs_world *world, sqe_component *index, sqe_search_kind kind);

/* Whether such searches have lost so much time for want of a tree or a grid that it pays to prepare
 * the index again. Any thread may ask. */
bool sqe_spatial_needs_rebuild(const sqe_component *index, sqe_search_kind kind);

/* Reads what has changed in the rows, as far as the running system may see them. */
sqecs_status sqe_spatial_catch_up(sqecs_world *world, sqe_component *index);

/* From a freeze to its thaw, searches ignore writes to the rows. Freeze right after
 * sqe_spatial_catch_up, and thaw in the same system. Freezes nest. */
void sqe_spatial_freeze(const sqecs_world *world, sqe_component *index);
void sqe_spatial_thaw(const sqecs_world *world, sqe_component *index);

/* ---- Searches: each gives results that the running system may see ---- */

/* Finds members in order of distance, and then of id. The caller initialises `results`, and frees
 * them even after a failure. */
sqecs_status sqe_spatial_find(sqecs_world *world, sqe_component *index, const sqe_search *search,
                              sqe_search_results *results);

/* Like sqe_spatial_find, but needs sqe_spatial_prepare first. It changes no body and allocates
 * nothing, so any thread may call it. Returns false if `found` lacks the capacity. */
bool sqe_spatial_search(const sqecs_world *world, const sqe_component *index,
                        const sqe_search *search, sqe_neighbours *found);

/* Whether the search is a ray that goes so often round a torus that it may test every member. */
bool sqe_search_may_test_all(const sqe_component *index, const sqe_search *search);

/* Searches a prepared index within 1 to SQE_MAX_BATCH_BALLS balls, faster than one by one. Returns
 * how many of the leading balls it searched. If that is 0, use sqe_spatial_search for the first. */
size_t sqe_spatial_search_batch(const sqecs_world *world, const sqe_component *index,
                                const sqe_ball *balls, size_t count, sqe_ball_matches *matches);

/* Finds the members of `index` that overlap members of `other`, in order of a's slot and then b's.
 * If `other` is NULL, it finds each pair within `index` once. */
sqecs_status sqe_spatial_overlaps(sqecs_world *world, sqe_component *index, sqe_component *other,
                                  sqe_overlaps *found);

#endif
