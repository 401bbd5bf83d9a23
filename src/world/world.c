#include "world/world.h"

#include "world/running.h"

sqecs_status sqe_world_require_not_guest(sqecs_world *world)
{
    if (!world->is_guest)
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_BUSY,
                      "a parallel callback may only write its arrays, search, and read "
                      "single entities: make this call from a system or query without `parallel`");
}

sqecs_status sqe_world_require_unborrowed(sqecs_world *world)
{
    if (!world->borrowed)
        return SQECS_OK;
    return SQE_REFUSE(
        world, SQECS_BUSY,
        "not possible while a C query, system or observer is using the world's rows: do it "
        "after the callback, or for a change use a C call that is deferred, such as sqecs_set");
}

bool sqe_world_is_idle(const sqecs_world *world)
{
    return !world->running->name && !world->deferring;
}

sqecs_status sqe_world_require_idle(sqecs_world *world, const char *what)
{
    if (sqe_world_is_idle(world))
        return SQECS_OK;
    return SQE_REFUSE(world, SQECS_BUSY, "%s is not possible inside a system, query or observer",
                      what);
}

sqecs_status sqe_world_attempt(sqecs_world *world, sqe_task task, void *argument)
{
    sqe_mark mark;
    SQE_TRY(sqe_journal_mark(&world->store, &mark));
    return sqe_journal_finish(&world->store, mark, task(world, argument));
}
