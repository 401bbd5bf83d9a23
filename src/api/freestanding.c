#include "api/freestanding.h"

#include "query/guest.h"
#include "world/catalog.h"
#include "world/defer.h"
#include "world/host.h"

sqecs_status sqe_require_readable(sqecs_world *world, sqecs_component handle, sqecs_kind kind,
                                  sqe_component **table)
{
    if (!world->is_guest)
        SQE_TRY(sqe_catalog_require(world, handle, table));
    else if (!(*table = sqe_guest_listed(world, handle)))
        return SQE_REFUSE(world, SQECS_BUSY,
                          "a parallel callback reads only the relations and grids that it lists");
    return sqe_component_require_kind(world, *table, kind);
}

sqecs_status sqe_require_writable(sqecs_world *world, sqecs_component handle, sqecs_kind kind,
                                  sqe_component **table)
{
    SQE_TRY(sqe_world_join(world));
    return sqe_require_readable(world, handle, kind, table);
}

sqecs_status sqecs_clear(sqecs_world *world, sqecs_component table)
{
    sqe_component *cleared = NULL;
    SQE_TRY(sqe_world_join(world));
    SQE_TRY(sqe_catalog_require(world, table, &cleared));
    if (!sqe_component_is_freestanding(cleared))
        return SQE_REFUSE(world, SQECS_INVALID,
                          "%s is of the kind %s, where a relation or a grid is needed",
                          cleared->name, sqe_kind_name(cleared->kind));
    return sqe_apply_or_defer(world, (sqe_command){.kind = SQE_COMMAND_CLEAR, .component = cleared},
                              NULL);
}
