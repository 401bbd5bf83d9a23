#include "world/host.h"

#include "world/trace.h"

sqecs_status sqe_world_prepare_change(sqecs_world *world)
{
    if (world->before_change & SQE_MUST_JOIN)
        SQE_TRY(world->host->join(world));
    return sqe_trace_catch_up(world);
}
