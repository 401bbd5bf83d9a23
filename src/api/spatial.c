/* The public calls on spatial indexes. */
#include "spatial/spatial.h"
#include "base/descriptor.h"
#include "jobs/jobs.h"
#include "query/guest.h"
#include "world/catalog.h"
#include "world/defer.h"
#include "world/spawn_order.h"

static sqecs_status bind_spatial(sqecs_world *world, const sqe_component *existing,
                                 const sqe_component *wanted, sqecs_component *index)
{
    SQE_TRY(sqe_component_require_kind(world, existing, SQECS_KIND_SPATIAL));
    if (!sqe_spatial_same_definition(existing, wanted))
        return SQE_REFUSE(
            world, SQECS_CONSTRAINT,
            "the spatial index %s exists with other axes, radius or components, or another wrap",
            existing->name);
    if (index)
        *index = existing->handle;
    return SQECS_OK;
}

sqecs_status sqecs_spatial_define(sqecs_world *world, const sqecs_spatial_desc *desc,
                                  sqecs_component *index)
{
    return sqecs_spatial_define_wrapped(world, desc, NULL, index);
}

sqecs_status sqecs_spatial_define_wrapped(sqecs_world *world, const sqecs_spatial_desc *desc,
                                          const double *wrap, sqecs_component *index)
{
    SQE_TRY(sqe_world_require_not_guest(world));
    sqecs_spatial_desc whole;
    SQE_READ_DESCRIPTOR(sqecs_spatial_desc, required_count, &whole, desc);
    sqe_component *made = NULL;
    SQE_TRY(sqe_spatial_create(world, &whole, wrap, &made));
    const sqe_component *existing = sqe_catalog_find(world, whole.name);
    if (!existing)
        return sqe_catalog_publish(world, made, index);
    sqecs_status status = bind_spatial(world, existing, made, index);
    sqe_component_release(world, made);
    return status;
}

/* ---- Searches. `world` may be the guest of a parallel callback. ---- */

static SQE_NOINLINE sqecs_status refuse_as_index(sqecs_world *world, const sqe_component *table)
{
    return table ? sqe_component_require_kind(world, table, SQECS_KIND_SPATIAL)
                 : SQE_REFUSE(world, SQECS_INVALID,
                              "the index's handle is 0, of a dropped table, or from another world");
}

SQE_INLINE sqecs_status require_spatial(sqecs_world *world, sqecs_component handle,
                                        sqe_component **index)
{
    *index = sqe_catalog_resolve(sqe_real_world(world), handle);
    if (SQE_UNLIKELY(!*index || (*index)->kind != SQECS_KIND_SPATIAL))
        return refuse_as_index(world, *index);
    return world->is_guest ? sqe_guest_require_searchable(world, *index) : SQECS_OK;
}

/* Call these around a visitor, to defer its changes. A guest refuses changes anyway. */
SQE_INLINE uint32_t begin_visit(sqecs_world *world)
{
    sqe_defer_begin(world);
    return world->error.serial;
}

SQE_INLINE sqecs_status end_visit(sqecs_world *world, sqecs_status status, uint32_t error_serial)
{
    if (status != SQECS_OK)
        status = sqe_error_of_callback(&world->error, status, error_serial);
    return sqe_defer_end(world, status);
}

static void free_found(sqecs_world *world, void *items)
{
    sqecs_world *real = sqe_real_world(world);
    sqe_jobs_lock(real);
    sqe_free(&real->memory, items);
    sqe_jobs_unlock(real);
}

SQE_INLINE void copy_point(double *to, const double *from, uint32_t dimensions)
{
    to[0] = from[0];
    to[1] = from[1];
    to[2] = dimensions == 3 ? from[2] : 0;
}

/* `search` has its kind, radius and limit. A search with one point passes it twice. */
static sqecs_status visit_found(sqecs_world *world, sqecs_component handle, sqe_search *search,
                                const double *point, const double *end, sqecs_neighbours_fn visit,
                                void *context)
{
    sqe_component *index = NULL;
    SQE_TRY(require_spatial(world, handle, &index));
    if (!point || !end || !visit)
        return SQE_REFUSE(world, SQECS_INVALID, "the point or the function to call is NULL");
    uint32_t dimensions = sqe_spatial_definition_of(index)->dimensions;
    copy_point(search->point, point, dimensions);
    copy_point(search->end, end, dimensions);
    search->horizon = sqe_real_world(world)->spawn_order->last;

    sqe_search_results results;
    sqe_search_results_init(&results);
    sqecs_status status = world->is_guest ? sqe_spatial_find_in_parallel(sqe_guest_searcher(world),
                                                                         index, search, &results)
                                          : sqe_spatial_find(world, index, search, &results);
    if (status == SQECS_OK && results.found.count) {
        uint32_t serial = begin_visit(world);
        status = visit(world, results.found.count, results.found.items, context);
        status = end_visit(world, status, serial);
    }
    if (!sqe_search_results_are_local(&results))
        free_found(world, results.found.items);
    return status;
}

sqecs_status sqecs_within(sqecs_world *world, sqecs_component index, double radius,
                          const double *point, sqecs_neighbours_fn visit, void *context)
{
    sqe_search search = {SQE_SEARCH_WITHIN, .radius = radius};
    return visit_found(world, index, &search, point, point, visit, context);
}

sqecs_status sqecs_nearest(sqecs_world *world, sqecs_component index, size_t k, const double *point,
                           sqecs_neighbours_fn visit, void *context)
{
    sqe_search search = {SQE_SEARCH_NEAREST, .limit = k};
    return visit_found(world, index, &search, point, point, visit, context);
}

sqecs_status sqecs_touching(sqecs_world *world, sqecs_component index, double radius,
                            const double *point, sqecs_neighbours_fn visit, void *context)
{
    sqe_search search = {SQE_SEARCH_TOUCHING, .radius = radius};
    return visit_found(world, index, &search, point, point, visit, context);
}

sqecs_status sqecs_in_box(sqecs_world *world, sqecs_component index, const double *low,
                          const double *high, sqecs_neighbours_fn visit, void *context)
{
    sqe_search search = {.kind = SQE_SEARCH_BOX};
    return visit_found(world, index, &search, low, high, visit, context);
}

sqecs_status sqecs_raycast(sqecs_world *world, sqecs_component index, double radius,
                           const double *from, const double *to, sqecs_neighbours_fn visit,
                           void *context)
{
    sqe_search search = {SQE_SEARCH_RAY, .radius = radius};
    return visit_found(world, index, &search, from, to, visit, context);
}

sqecs_status sqecs_overlaps(sqecs_world *world, sqecs_component index, sqecs_component other,
                            sqecs_overlaps_fn visit, void *context)
{
    sqe_component *ours = NULL;
    sqe_component *theirs = NULL;
    SQE_TRY(require_spatial(world, index, &ours));
    if (other)
        SQE_TRY(require_spatial(world, other, &theirs));
    if (!visit)
        return SQE_REFUSE(world, SQECS_INVALID, "the function to call is NULL");

    sqe_overlaps found = {0};
    sqecs_status status =
        world->is_guest
            ? sqe_spatial_overlaps_in_parallel(sqe_guest_searcher(world), ours, theirs, &found)
            : sqe_spatial_overlaps(world, ours, theirs, &found);
    if (status == SQECS_OK && found.count) {
        uint32_t serial = begin_visit(world);
        status = end_visit(world, visit(world, found.count, found.items, context), serial);
    }
    free_found(world, found.items);
    return status;
}
