/* The public calls on spatial indexes. */
#include "spatial/spatial.h"
#include "base/descriptor.h"
#include "world/catalog.h"
#include "world/defer.h"
#include "world/spawn_order.h"

#include <math.h>

static sqecs_status bind_spatial(sqecs_world *world, const sqe_component *existing,
                                 const sqe_component *wanted, sqecs_component *index)
{
    SQE_TRY(sqe_component_require_kind(world, existing, SQECS_KIND_SPATIAL));
    if (!sqe_spatial_same_definition(existing, wanted))
        return SQE_REFUSE(world, SQECS_CONSTRAINT,
                          "the spatial index %s exists with other axes, radius or components",
                          existing->name);
    if (index)
        *index = existing->handle;
    return SQECS_OK;
}

sqecs_status sqecs_spatial_define(sqecs_world *world, const sqecs_spatial_desc *desc,
                                  sqecs_component *index)
{
    SQE_TRY(sqe_world_require_not_guest(world));
    sqecs_spatial_desc whole;
    SQE_READ_DESCRIPTOR(sqecs_spatial_desc, required_count, &whole, desc);
    sqe_component *made = NULL;
    SQE_TRY(sqe_spatial_create(world, &whole, &made));
    const sqe_component *existing = sqe_catalog_find(world, whole.name);
    if (!existing)
        return sqe_catalog_publish(world, made, index);
    sqecs_status status = bind_spatial(world, existing, made, index);
    sqe_component_release(world, made);
    return status;
}

static sqecs_status require_spatial(sqecs_world *world, sqecs_component handle,
                                    sqe_component **index)
{
    SQE_TRY(sqe_catalog_require(world, handle, index));
    return sqe_component_require_kind(world, *index, SQECS_KIND_SPATIAL);
}

static sqecs_status visit_neighbours(sqecs_world *world, sqecs_component handle,
                                     sqe_neighbour_query probe, const double *point,
                                     sqecs_neighbours_fn visit, void *context)
{
    sqe_component *index = NULL;
    SQE_TRY(require_spatial(world, handle, &index));
    if (!point || !visit)
        return SQE_REFUSE(world, SQECS_INVALID, "the point or the function to call is NULL");
    memcpy(probe.point, point, sqe_spatial_definition_of(index)->dimensions * sizeof *point);
    probe.horizon = world->spawn_order->last;

    sqe_neighbours found = {0};
    sqecs_status status = sqe_spatial_neighbours(world, index, &probe, &found);
    if (status == SQECS_OK && found.count) {
        uint32_t serial = world->error.serial;
        sqe_defer_begin(world);
        status = visit(world, found.count, found.items, context);
        status = sqe_defer_end(world, sqe_error_of_callback(&world->error, status, serial));
    }
    sqe_free(&world->memory, found.items);
    return status;
}

sqecs_status sqecs_within(sqecs_world *world, sqecs_component index, double radius,
                          const double *point, sqecs_neighbours_fn visit, void *context)
{
    return visit_neighbours(world, index,
                            (sqe_neighbour_query){.radius = radius, .limit = SIZE_MAX}, point,
                            visit, context);
}

sqecs_status sqecs_nearest(sqecs_world *world, sqecs_component index, size_t k, const double *point,
                           sqecs_neighbours_fn visit, void *context)
{
    return visit_neighbours(world, index, (sqe_neighbour_query){.radius = INFINITY, .limit = k},
                            point, visit, context);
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
    sqecs_status status = sqe_spatial_overlaps(world, ours, theirs, &found);
    if (status == SQECS_OK && found.count) {
        uint32_t serial = world->error.serial;
        sqe_defer_begin(world);
        status = visit(world, found.count, found.items, context);
        status = sqe_defer_end(world, sqe_error_of_callback(&world->error, status, serial));
    }
    sqe_free(&world->memory, found.items);
    return status;
}
